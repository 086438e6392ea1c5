"""Reads the comparisons that a condition implies, and the direction of a while loop's counters."""

from collections.abc import Iterator
from dataclasses import dataclass

from xdsl.dialects import arith, scf
from xdsl.ir import BlockArgument, OpResult, SSAValue

from vdialects.upstream.types import INDEX_BITS, get_element_bit_width

from ..values import get_constant_integer

_MAX_DEPTH = 8
_MAX_STEP = 256
"""With such steps, a 64-bit counter that starts below 2^62 would take months to wrap."""


@dataclass(frozen=True)
class Inequality:
    """The signed condition `lesser + gap <= greater`."""

    lesser: SSAValue
    greater: SSAValue
    gap: int


def _get_alternatives(value: SSAValue) -> tuple[SSAValue, SSAValue, SSAValue] | None:
    """Return `c`, `x` and `y` if `value` is `c ? x : y`, as a select or as a branch."""
    if isinstance(op := value.owner, arith.SelectOp):
        return op.cond, op.lhs, op.rhs
    if not isinstance(op, scf.IfOp) or not isinstance(value, OpResult):
        return None
    if_true, if_false = (list(region.ops)[-1].operands[value.index] for region in op.regions)
    return op.cond, if_true, if_false


def split_condition(
    condition: SSAValue, holds: bool, depth: int = _MAX_DEPTH
) -> Iterator[Inequality | SSAValue]:
    """Yield what follows if `condition` equals `holds`: inequalities, and the other operands."""
    op, parts = condition.owner, tuple[SSAValue, ...]()
    if isinstance(op, arith.AndIOp if holds else arith.OrIOp):
        parts = op.lhs, op.rhs
    elif choice := _get_alternatives(condition):
        # `a && b` is `a ? b : false`, and `a || b` is `a ? true : b`.
        constant = get_constant_integer(choice[1 + holds])
        if constant is not None and bool(constant) != holds:
            parts = choice[0], choice[2 - holds]
    elif isinstance(op, arith.CmpiOp):
        predicate = arith.CMPI_COMPARISON_OPERATIONS[op.predicate.value.data]
        if predicate.startswith("s"):
            operands = (op.lhs, op.rhs) if (predicate[1] == "l") == holds else (op.rhs, op.lhs)
            yield Inequality(*operands, gap=int((predicate[2] == "t") == holds))
            return
    if not parts or not depth:
        yield condition
    for part in parts if depth else ():
        yield from split_condition(part, holds, depth - 1)


def _collect_steps(value: SSAValue, counter: SSAValue, depth: int) -> list[int] | None:
    """Return the possible values of `value - counter`, or None if they are not constants."""
    if value is counter or not depth:
        return [0] if value is counter else None
    if choice := _get_alternatives(value):
        first, second = (_collect_steps(x, counter, depth - 1) for x in choice[1:])
        return first and second and list(dict.fromkeys(first + second))
    if not isinstance(op := value.owner, arith.AddiOp | arith.SubiOp):
        return None
    step, steps = get_constant_integer(op.rhs), _collect_steps(op.lhs, counter, depth - 1)
    if step is None or steps is None:
        return None
    return [other + (step if isinstance(op, arith.AddiOp) else -step) for other in steps]


def find_counter_start(value: SSAValue) -> tuple[SSAValue, int] | None:
    """Return the initial value of a monotonic `scf.while` argument, and the sign of its steps."""
    if not isinstance(value, BlockArgument) or get_element_bit_width(value.type) != INDEX_BITS:
        return None
    loop = value.block.parent_op()
    if not isinstance(loop, scf.WhileOp) or value.block is not loop.before_region.block:
        return None
    before, after = (list(region.ops)[-1] for region in loop.regions)
    for forwarded, counter in zip(before.operands[1:], loop.after_region.block.args, strict=True):
        steps = _collect_steps(after.operands[value.index], counter, _MAX_DEPTH)
        if forwarded is value and steps and max(map(abs, steps)) <= _MAX_STEP:
            sign = 1 if min(steps) >= 0 else -1 if max(steps) <= 0 else 0
            return (loop.arguments[value.index], sign) if sign else None
    return None
