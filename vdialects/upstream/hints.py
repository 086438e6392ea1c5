"""Hints for error messages, which name the pass or op that replaces unsupported IR."""

SCALABLE_VECTOR_HINT = "scalable vectors are not supported; vectorise with fixed sizes first"
CLANG_HINT = "compile its function with mlir-translate and Clang, and call that as a C function"

_HINTS_BY_NAME = {
    **{
        f"{dialect}.dma_{step}": "use memref.copy instead"
        for dialect in ("affine", "memref")
        for step in ("start", "wait")
    },
    **{
        f"linalg.winograd_{operand}_transform": "use the linalg convolution that it came from"
        for operand in ("filter", "input", "output")
    },
    "arith.scaling_extf": "run mlir-opt --arith-expand first",
    "arith.scaling_truncf": "run mlir-opt --arith-expand first",
    "bufferization.dealloc": "run mlir-opt --bufferization-lower-deallocations first",
    "complex": "run mlir-opt --convert-complex-to-standard first",
    "index": "run mlir-opt --convert-index-to-llvm first",
    "linalg.fill_rng_2d": "run mlir-opt --linalg-generalize-named-ops first",
    "llvm": CLANG_HINT,
    "llvm.intr": "call the intrinsic with llvm.call_intrinsic instead",
    "ml_program.global_load": "run mlir-opt --one-shot-bufferize first",
    "ml_program.global_store": "run mlir-opt --one-shot-bufferize first",
    **dict.fromkeys(
        ("ml_program.func", "ml_program.subgraph", "ml_program.return", "ml_program.output"),
        "use func.func and func.return instead",
    ),
    **dict.fromkeys(
        ("ml_program.token", "ml_program.global_load_graph", "ml_program.global_store_graph"),
        "drop the tokens, and use ml_program.global_load and global_store in a func.func, in order",
    ),
    "polygeist": "lower Polygeist's own ops with polygeist-opt first",
    "ub.unreachable": "run mlir-opt --convert-ub-to-llvm first",
    "vector.extractelement": "MLIR replaced it with vector.extract",
    "vector.insertelement": "MLIR replaced it with vector.insert",
    "vector.scalable.extract": SCALABLE_VECTOR_HINT,
    "vector.scalable.insert": SCALABLE_VECTOR_HINT,
    "vector.splat": "MLIR replaced it with vector.broadcast",
    "vector.vscale": SCALABLE_VECTOR_HINT,
}


def format_op_hint(name: str) -> str:
    """Return the error message suffix `; <hint>` for the op `name`, or an empty string."""
    prefixes = (name, *(".".join(name.split(".")[:count]) for count in (2, 1)))
    hint = next(filter(None, map(_HINTS_BY_NAME.get, prefixes)), None)
    return f"; {hint}" if hint else ""
