"""Lowering to the LLVM dialect."""
