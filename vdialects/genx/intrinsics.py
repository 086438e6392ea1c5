"""Recognises a load or a region access, as a `genx` op or as a call of its `llvm.genx` intrinsic.

Imported LLVM IR holds the calls. Both forms have the vector, and then the written value, first.
"""

from typing import Any, cast

from xdsl.ir import Operation

from ..upstream.types import get_element_bit_width, get_lane_count
from .literals import find_constant_lanes
from .ops import ConstantOp, ConstantPredOp, RdRegionOp, WrConstRegionOp, WrRegionOp

CALL_OPS = ("func.call", "llvm.call")
_WRITE_OPERAND_COUNT = 8


def get_intrinsic_name(op: Operation) -> str:
    """Return the name of the intrinsic that `op` calls, minus `llvm.`, plus a final dot, or ''."""
    if op.name == "llvm.call_intrinsic":
        name: str = cast(Any, op.properties["intrin"]).data
    elif op.name in CALL_OPS:
        name = str(op.properties.get("callee"))[1:]
    else:
        name = op.name.replace(".intr.", ".") if op.name.startswith("llvm.intr.") else ""
    return name.removeprefix("llvm.") + "." if name.startswith("llvm.") else ""


def _is_call_of(op: Operation, operand_count: int, *prefixes: str) -> bool:
    has_signature = (len(op.operands), len(op.results)) == (operand_count, 1)
    return has_signature and get_intrinsic_name(op).startswith(prefixes)


def is_constant_load(op: Operation) -> bool:
    return isinstance(op, ConstantOp | ConstantPredOp) or (
        _is_call_of(op, 1, "genx.constanti.", "genx.constantf.", "genx.constantpred.")
        and op.operand_types == op.result_types
    )


def is_region_read(op: Operation) -> bool:
    return isinstance(op, RdRegionOp) or _is_call_of(op, 6, "genx.rdregioni.", "genx.rdregionf.")


def is_immediate_write(op: Operation) -> bool:
    return isinstance(op, WrConstRegionOp) or _is_call_of(
        op, _WRITE_OPERAND_COUNT, "genx.wrconstregion."
    )


def is_region_write(op: Operation) -> bool:
    return (
        isinstance(op, WrRegionOp)
        or _is_call_of(op, _WRITE_OPERAND_COUNT, "genx.wrregioni.", "genx.wrregionf.")
        or is_immediate_write(op)
    )


def collect_overwritten_lanes(write: Operation) -> set[int]:
    """Return the indices of the old vector's lanes that the region `write` is sure to replace."""
    new_type = write.operands[1].type
    if isinstance(write, WrRegionOp | WrConstRegionOp):
        return set(write.compute_lane_indices(new_type) if len(write.operands) == 2 else ())
    *region_operands, _, mask = write.operands[2:]
    numbers = [lane for value in region_operands for lane in find_constant_lanes(value) or (None,)]
    match numbers, set(find_constant_lanes(mask) or ()) == {1}:
        case [int(vstride), int(width), int(stride), int(offset)], True if width:
            start, remainder = divmod(offset * 8, get_element_bit_width(new_type))
            lanes = range(0 if remainder else get_lane_count(new_type))
            return {start + k // width * vstride + k % width * stride for k in lanes}
        case _:
            return set()
