"""Replaces the element and vector types that LLVM's back ends miscompile or reject."""
