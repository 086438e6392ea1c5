"""Reduces lowered kernels to the scalar subset of LLVM IR that translates to SPIR-V."""
