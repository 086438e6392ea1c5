"""Turns launches into kernels, and lowers kernels to the LLVM dialect of a device."""
