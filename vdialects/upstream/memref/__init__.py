"""The ops and syntax of MLIR's `memref` dialect that xDSL lacks."""
