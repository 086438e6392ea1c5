"""Random differential tests: generated programs, compared with MLIR's own lowering at -O0."""
