"""The ops and syntax of MLIR's `llvm` dialect that xDSL lacks."""
