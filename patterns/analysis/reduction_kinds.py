"""Classifies the ops whose steps may be reordered in a reduction."""

from xdsl.dialects import arith
from xdsl.ir import Operation

from ..combining import KINDS_BY_OP_NAME
from ..engine import get_fast_math_flags

SUBTRACTIONS = (arith.SubiOp.name, arith.SubfOp.name)
ROUNDING_OPS = (arith.AddfOp.name, arith.SubfOp.name, arith.MulfOp.name)


def get_reduction_kind(op: Operation) -> str | None:
    """Return the kind of a reduction by `op`, or None if its steps must not be reordered."""
    if op.name in ROUNDING_OPS and "reassoc" not in get_fast_math_flags(op):
        return None
    return "add" if op.name in SUBTRACTIONS else KINDS_BY_OP_NAME.get(op.name)
