"""Builds types, ops, symbols and memref descriptors of the LLVM dialect."""
