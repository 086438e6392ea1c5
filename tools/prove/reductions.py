"""Describes each reduction of a vector by the elementwise op that combines two of its lanes."""

from typing import Any, cast

from xdsl.ir import Operation

from vdialects.upstream.types import is_float

_LLVM_KINDS = {
    **{kind: kind for kind in ("add", "mul", "and", "or", "xor")},
    **{"fadd": "add", "fmul": "mul"},
    **{"smax": "maxsi", "smin": "minsi", "umax": "maxui", "umin": "minui"},
}
REDUCTION_OPS = ("vector.reduction", *(f"llvm.intr.vector.reduce.{kind}" for kind in _LLVM_KINDS))


def get_combiner_name(op: Operation) -> str:
    """Return the name of the `arith` op that the reduction `op` applies."""
    kind: str = _LLVM_KINDS.get(op.name.rpartition(".")[2]) or cast(Any, op).kind.data.value
    if kind.startswith(("min", "max")):
        return f"arith.{kind}"
    return f"arith.{kind}{'f' if is_float(op.results[0].type) else 'i'}"
