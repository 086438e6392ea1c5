"""Folds integer constants and identities, so that equal subscripts and bounds are equal values."""

from xdsl.dialects import arith
from xdsl.dialects.builtin import i1, i32
from xdsl.ir import SSAValue

from ...builder import INDEX
from ...engine import Op, RuleSet, const, element_is, rule, variables

x, y, c, d = variables("x y c d")
addi, muli = Op(arith.AddiOp, commutative=True), Op(arith.MuliOp, commutative=True)
subi, minsi, maxsi = Op(arith.SubiOp), Op(arith.MinSIOp), Op(arith.MaxSIOp)
index_cast, cmpi = Op(arith.IndexCastOp), Op(arith.CmpiOp, "predicate")
extsi, extui, trunci = Op(arith.ExtSIOp), Op(arith.ExtUIOp), Op(arith.TruncIOp)
select = Op(arith.SelectOp)
_DIVISIONS = (arith.DivSIOp, arith.DivUIOp, arith.FloorDivSIOp)


@rule(addi(const(c), const(d)))
def fold_constant_sum(c: int, d: int):
    """The sum wraps to the result type."""
    return c + d


@rule(subi(const(c), const(d)))
def fold_constant_difference(c: int, d: int):
    """The difference wraps to the result type."""
    return c - d


@rule(muli(const(c), const(d)))
def fold_constant_product(c: int, d: int):
    """The product wraps to the result type."""
    return c * d


@rule(Op(arith.CeilDivUIOp)(const(c), const(d)), when=(c >= 0) & (d > 0))
def fold_constant_ceiling(c: int, d: int):
    """Non-negative numbers are the same, signed or unsigned."""
    return -(-c // d)


@rule(*(Op(cls)(const(c), const(d)) for cls in _DIVISIONS), when=(c >= 0) & (d > 0))
def fold_constant_quotient(c: int, d: int):
    """Non-negative numbers round alike in each of these."""
    return c // d


@rule(
    *(Op(cls)(const(c), const(d)) for cls in (arith.RemSIOp, arith.RemUIOp)),
    when=(c >= 0) & (d > 0),
)
def fold_constant_remainder(c: int, d: int):
    """Non-negative numbers are the same, signed or unsigned."""
    return c % d


@rule(minsi(const(c), const(d)))
def fold_constant_minimum(c: int, d: int):
    """Constants are captured as signed numbers."""
    return min(c, d)


@rule(maxsi(const(c), const(d)))
def fold_constant_maximum(c: int, d: int):
    """Constants are captured as signed numbers."""
    return max(c, d)


@rule(index_cast(const(c)), extsi(const(c)), trunci(const(c)))
def fold_constant_cast(c: int):
    """A signed number keeps its value in a wider type, and wraps in a narrower one."""
    return c


@rule(addi(x, 0), subi(x, 0), muli(x, 1))
def drop_identity_operand(x: SSAValue):
    """0 is the identity of addition, and 1 of multiplication."""
    return x


@rule(
    *(Op(cls, commutative=True)(x, 0) for cls in (arith.OrIOp, arith.XOrIOp)),
    *(Op(cls)(x, 0) for cls in (arith.ShLIOp, arith.ShRUIOp, arith.ShRSIOp)),
)
def drop_zero_bit_operand(x: SSAValue):
    """No bit is set, flipped or moved."""
    return x


@rule(Op(arith.CeilDivUIOp)(x, 1))
def drop_unit_divisor(x: SSAValue):
    """The quotient is exact. Subscripts may hold the other divisions as they are."""
    return x


@rule(select(True, x, y), select(False, y, x), select(y, x, x))
def fold_select(x: SSAValue):
    """The condition is known, or makes no difference."""
    return x


@rule(muli(x, 0), subi(x, x), Op(arith.AndIOp, commutative=True)(x, 0))
def fold_to_zero():
    """The result is 0 for every defined operand."""
    return 0


@rule(addi(x, subi(y, x)), subi(addi(x, y), x))
def cancel_addend(y: SSAValue):
    """Wrapping addition and subtraction are inverses."""
    return y


@rule(index_cast(index_cast(x, type=INDEX), type=i32), when=element_is(x, i32))
def drop_index_round_trip(x: SSAValue):
    """An `index` holds every i32."""
    return x


@rule(cmpi(extui(x), 0, "ne"), when=element_is(x, i1))
def drop_boolean_round_trip(x: SSAValue):
    """C widens a comparison to `int`, which is nonzero exactly if the comparison holds."""
    return x


RULES = RuleSet.of_module(globals())
