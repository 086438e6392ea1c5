"""Computes the signed range of integers, and provides the guards that test it."""

from collections.abc import Callable, Mapping, Sequence
from itertools import product

from xdsl.ir import Operation, SSAValue

from vdialects.upstream.types import get_element_bit_width

from ..engine import Guard, Variable, get_analysis
from ..engine.conditions import AnalysisTest, Expression
from ..values import get_constant_integer
from .index_reader import IndexReader

type Interval = tuple[int, int]
"""The least and the greatest value."""

_MONOTONE_OPS: dict[str, Callable[[int, int], int]] = {
    "arith.addi": int.__add__,
    "arith.subi": int.__sub__,
    "arith.muli": int.__mul__,
    "arith.minsi": min,
    "arith.maxsi": max,
}
_SIGNED_EQUIVALENTS = {
    "arith.minui": "arith.minsi",
    "arith.maxui": "arith.maxsi",
    "arith.divui": "arith.divsi",
    "arith.shrui": "arith.shrsi",
}
"""They are equivalent if no operand is negative."""


def get_signed_range(width: int) -> Interval:
    return -(1 << width - 1), (1 << width - 1) - 1


def get_unsigned_range(width: int) -> Interval:
    return 0, (1 << width) - 1


def is_subrange(inner: Interval, outer: Interval) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def _is_integer(value: SSAValue) -> bool:
    return value.type.name in ("integer_type", "index")


class RangeAnalysis(IndexReader[Interval]):
    """Bounds scalar integers by interval arithmetic, starting from the `assumed` ranges."""

    def __init__(self, assumed: Mapping[SSAValue, Interval] = {}) -> None:
        super().__init__()
        self.forms.update(assumed)

    def is_within(self, value: SSAValue, limits: Interval) -> bool:
        interval = self.read_value(value)
        return interval is not None and is_subrange(interval, limits)

    def can_read(self, op: Operation) -> bool:
        is_elementwise = op.dialect_name() in ("arith", "math") and len(op.results) == 1
        return is_elementwise and bool(op.operands) and _is_integer(op.results[0])

    def read_leaf(self, value: SSAValue) -> Interval | None:
        if not _is_integer(value):
            return None
        if (constant := get_constant_integer(value)) is not None:
            return constant, constant
        return get_signed_range(get_element_bit_width(value.type))

    def apply_op(self, op: Operation, operands: Sequence[Interval]) -> Interval | None:
        width = get_element_bit_width(op.results[0].type)
        interval = _compute_unwrapped_range(op, operands, width)
        return interval if interval and is_subrange(interval, get_signed_range(width)) else None


def _compute_unwrapped_range(
    op: Operation, operands: Sequence[Interval], width: int
) -> Interval | None:
    name, (low, high), (rhs_low, rhs_high) = op.name, operands[0], operands[-1]
    if low >= 0 and rhs_low >= 0:
        name = _SIGNED_EQUIVALENTS.get(name, name)
    if name in _MONOTONE_OPS:
        corners = [_MONOTONE_OPS[name](*pair) for pair in product(*operands)]
        return min(corners), max(corners)
    is_constant_shift = 0 <= rhs_low == rhs_high < width
    match name:
        case "arith.extsi" | "arith.trunci" | "arith.index_cast":
            return low, high
        case "arith.extui" | "arith.index_castui":
            source_width = get_element_bit_width(op.operands[0].type)
            return (low, high) if low >= 0 else get_unsigned_range(source_width)
        case "math.absi":
            return 0, max(abs(low), abs(high))
        case "arith.select":
            return min(*operands[1], *operands[2]), max(*operands[1], *operands[2])
        case "arith.andi":
            return min(((0, most) for least, most in operands if least >= 0), default=None)
        case "arith.ori" | "arith.xori" if low >= 0 and rhs_low >= 0:
            return get_unsigned_range(max(high, rhs_high).bit_length())
        case "arith.divsi" if rhs_low > 0:
            return -(max(0, -low) // rhs_low), max(0, high) // rhs_low
        case "arith.shli" if is_constant_shift:
            return low << rhs_low, high << rhs_low
        case "arith.shrsi" if is_constant_shift:
            return low >> rhs_low, high >> rhs_low
        case "arith.shrui" if is_constant_shift:
            return get_unsigned_range(width - rhs_low)
        case _:
            return None


def is_within(
    value: Variable, low: Expression | int, high: Expression | int, text: str = ""
) -> Guard:
    """Return a guard that requires `value`, read as signed, to lie in `low..high` at run time."""
    test = AnalysisTest(text or f"{value} is in {low}..{high}", value.name, low, high)
    return test.to_guard(
        lambda c: get_analysis(RangeAnalysis).is_within(c[value.name], test.get_bounds(c))
    )


def fits_signed(value: Variable, width: Expression | int) -> Guard:
    """Return a guard that requires `value` to fit a signed integer of `width` bits."""
    limit = 1 << width - 1
    return is_within(value, -limit, limit - 1, f"{value} fits {width} signed bits")


def fits_unsigned(value: Variable, width: Expression | int) -> Guard:
    """Return a guard that requires `value` to fit an unsigned integer of `width` bits."""
    return is_within(value, 0, (1 << width) - 1, f"{value} fits {width} unsigned bits")
