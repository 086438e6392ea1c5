"""Random programs on tensors, compared with what MLIR's own bufferisation computes."""
