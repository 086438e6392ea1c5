"""The `gpu` dialect, as MLIR 22 prints it."""
