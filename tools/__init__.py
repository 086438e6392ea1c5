"""The user-facing layer: the xDSL plugin, the commands, LLVM IR emission and the JIT."""
