"""MLIR's `linalg` ops, on tensors and on memrefs."""
