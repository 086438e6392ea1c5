"""Decides which ops can run where the source does not run them."""

from xdsl.dialects import arith, memref
from xdsl.dialects.builtin import UnrankedMemRefType
from xdsl.ir import Operation, SSAValue

from vdialects.upstream.types import get_element_bit_width

from ...analysis.op_costs import get_op_cost
from ...analysis.purity import can_move
from ...analysis.slices import collect_backward_slice
from ...analysis.user_ops import is_user_op
from ...engine import get_fast_math_flags
from ...values import get_constant_integer

_POISON_SOURCES = frozenset(
    ["arith.fptosi", "arith.fptoui", "llvm.mlir.poison", "llvm.mlir.undef", "ub.poison"]
)
_SHIFTS = ("arith.shli", "arith.shrsi", "arith.shrui")


def _can_create_poison(op: Operation) -> bool:
    """Return whether `op` may create poison other than through its overflow flags."""
    if op.name in _SHIFTS:
        shift, bit_width = op.operands[1], get_element_bit_width(op.result_types[0])
        if get_constant_integer(shift) not in range(bit_width):
            return True
    has_assumptions = not get_fast_math_flags(op).isdisjoint(("nnan", "ninf"))
    if is_user_op(op):
        return can_move(op) and bool(op.operands)  # No trait says that it creates none.
    return has_assumptions or op.name in _POISON_SOURCES or "isExact" in op.properties


def can_speculate(op: Operation) -> bool:
    """Return whether `op`, without its overflow flags, is defined for all operands."""
    if not can_move(op) or any(isinstance(type, UnrankedMemRefType) for type in op.operand_types):
        return False
    if is_user_op(op):
        return not get_op_cost(op).can_trap
    if isinstance(op, memref.DimOp):
        return get_constant_integer(op.index) is not None
    if get_op_cost(op).can_trap and (get_constant_integer(op.operands[1]) or 0) <= 0:
        return False
    return not op.operands or not _can_create_poison(op)


def drop_overflow_flags(op: Operation) -> None:
    if "overflowFlags" in op.properties:
        op.properties["overflowFlags"] = arith.IntegerOverflowAttr("none")


def try_remove_poison(value: SSAValue) -> bool:
    """Drop the overflow flags that may make `value` poison. Return False if others remain.

    A new use needs this: in the source, `value` may be poison on the paths that do not use it.
    """
    # The slice stops at loads, calls and block arguments, which are taken to be defined.
    ops = collect_backward_slice([value], lambda op: can_move(op) or not op.operands).ops
    if any(map(_can_create_poison, ops)):
        return False
    for op in ops:
        drop_overflow_flags(op)
    return True
