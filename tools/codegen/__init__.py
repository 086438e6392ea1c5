"""Emits LLVM IR, and runs LLVM's optimiser and back ends on it."""
