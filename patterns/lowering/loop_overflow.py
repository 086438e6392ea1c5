"""Decides whether the increment after a loop's last iteration can overflow its counter."""

from functools import cache
from math import prod

from xdsl.dialects import arith, scf
from xdsl.ir import BlockArgument, SSAValue

from vdialects.upstream.types import get_element_bit_width

from ..values import get_constant_integer

_MAX_TRIP_COUNT = 1 << 48
"""A loop with this trip count would run for more than a day."""
_MAX_DEPTH = 12
_MAGNITUDE_REDUCING_OPS = arith.FloorDivSIOp, arith.CeilDivSIOp, arith.DivSIOp, arith.ShRSIOp


def _compute_max_magnitude(root: SSAValue) -> int:
    """Return an upper bound on the absolute value of `root`, read as signed."""

    @cache
    def bound_value(value: SSAValue, depth: int) -> int:
        if (number := get_constant_integer(value)) is not None:
            return abs(number)
        limit = 1 << get_element_bit_width(value.type) - 1
        return min(limit, bound_definition(value, depth - 1) or limit) if depth else limit

    def bound_definition(value: SSAValue, depth: int) -> int | None:
        if isinstance(value, BlockArgument):
            loop = value.block.parent_op()
            if not isinstance(loop, scf.ForOp) or value is not loop.body.blocks[0].args[0]:
                return None
            start, stop, step = (bound_value(x, depth) for x in (loop.lb, loop.ub, loop.step))
            return min(max(start, stop), start + step * _MAX_TRIP_COUNT)
        match op := value.owner:
            case arith.AddiOp() | arith.SubiOp():
                return sum(bound_value(operand, depth) for operand in op.operands)
            case arith.MuliOp():
                return prod(bound_value(operand, depth) for operand in op.operands)
            case arith.MinSIOp() | arith.MaxSIOp() | arith.SelectOp():
                return max(bound_value(operand, depth) for operand in op.operands[-2:])
            case arith.RemSIOp():
                return min(bound_value(operand, depth) for operand in op.operands)
            case arith.AndIOp() if (mask := get_constant_integer(op.rhs)) is not None:
                return mask if mask >= 0 else bound_value(op.lhs, depth) - mask
            case arith.IndexCastOp() | arith.ExtSIOp():
                return bound_value(op.input, depth)
            case _:
                return (
                    bound_value(op.lhs, depth) if isinstance(op, _MAGNITUDE_REDUCING_OPS) else None
                )

    return bound_value(root, _MAX_DEPTH)


def can_last_step_overflow(loop: scf.ForOp) -> bool:
    step = _compute_max_magnitude(loop.step)
    if step == 1:
        return False
    last = min(
        _compute_max_magnitude(loop.ub) - 1,
        _compute_max_magnitude(loop.lb) + step * _MAX_TRIP_COUNT,
    )
    return last + step >= 1 << get_element_bit_width(loop.lb.type) - 1
