"""Raises the select sequences for `min`, `max` and rounding divisions to the ops they compute.

The division idioms are those to which MLIR lowers `affine` expressions.
"""

from xdsl.dialects import arith
from xdsl.ir import SSAValue

from vdialects.upstream.types import get_element_bit_width

from ..engine import Op, RuleSet, bit_width, const, rule, variables

x, y, c, predicate, condition, quotient, remainder = variables(
    "x y c predicate condition quotient remainder"
)
select, cmpi = Op(arith.SelectOp), Op(arith.CmpiOp, "predicate")
addi, subi = Op(arith.AddiOp, commutative=True), Op(arith.SubiOp)
divsi, floordivsi = Op(arith.DivSIOp), Op(arith.FloorDivSIOp)

_EXTREMES = {
    "sl": arith.MinSIOp,
    "sg": arith.MaxSIOp,
    "ul": arith.MinUIOp,
    "ug": arith.MaxUIOp,
}
"""The op that `x <predicate> y ? x : y` computes, by the predicate's first two letters."""
is_ordering = predicate > arith.CMPI_COMPARISON_OPERATIONS.index("ne")
is_positive_divisor = (c > 0) & (bit_width(x) > 1)


@rule(select(cmpi(x, y, predicate), x, y), when=is_ordering)
def select_to_min_or_max(x: SSAValue, y: SSAValue, predicate: int):
    """Selecting one of two integers by comparing them gives their minimum or maximum."""
    return Op(_EXTREMES[arith.CMPI_COMPARISON_OPERATIONS[predicate][:2]])(x, y)


@rule(select(cmpi(x, y, predicate), y, x), when=is_ordering)
def swapped_select_to_min_or_max(x: SSAValue, y: SSAValue, predicate: int):
    """`x < y ? y : x` is the maximum, and `x > y ? y : x` the minimum."""
    signedness, order = arith.CMPI_COMPARISON_OPERATIONS[predicate][:2]
    return Op(_EXTREMES[signedness + ("g" if order == "l" else "l")])(x, y)


@rule(
    select(
        cmpi(x, 0, "slt").named(condition),
        subi(-1, divsi(select(condition, subi(-1, x), x), const(c)).named(quotient)),
        quotient,
    ),
    when=is_positive_divisor,
)
def raise_floor_division(x: SSAValue, c: int):
    """For a negative `x`, `-1 - x` is not negative, and `floor(x / c) = -1 - (-1 - x) / c`."""
    return floordivsi(x, c)


@rule(
    select(
        cmpi(x, 0, "sle").named(condition),
        subi(0, divsi(select(condition, subi(0, x), subi(x, 1)), const(c)).named(quotient)),
        addi(quotient, 1),
    ),
    when=is_positive_divisor,
)
def raise_ceiling_division(x: SSAValue, c: int):
    """`ceil(x / c)` is `-(-x / c)` or `(x - 1) / c + 1`, unless `-x` wraps to itself."""
    magnitude = 1 << get_element_bit_width(x.type) - 1
    return select(cmpi(x, -magnitude, "eq"), magnitude // c, Op(arith.CeilDivSIOp)(x, c))


@rule(
    select(
        cmpi(Op(arith.RemSIOp)(x, const(c)).named(remainder), 0, "slt"),
        addi(remainder, const(c)),
        remainder,
    ),
    when=is_positive_divisor,
)
def raise_modulo(x: SSAValue, c: int):
    """The remainder that is never negative is that of the floor division."""
    if not c & c - 1:
        return Op(arith.AndIOp)(x, c - 1)
    return subi(x, Op(arith.MuliOp)(floordivsi(x, c), c))


@rule(Op(arith.XOrIOp, commutative=True)(Op(arith.AndIOp)(x, 1).named(remainder), 1))
def raise_flipped_parity(remainder: SSAValue):
    """`x & 1` is 0 or 1, so flipping its bit subtracts it from 1, which is affine."""
    return subi(1, remainder)


RULES = RuleSet.of_module(globals())
