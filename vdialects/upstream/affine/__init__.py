"""The ops and syntax of MLIR's `affine` dialect that xDSL lacks."""
