"""Lowers kernels to the LLVM dialect of a device."""
