"""The ops and syntax of MLIR's `vector` dialect that xDSL lacks."""
