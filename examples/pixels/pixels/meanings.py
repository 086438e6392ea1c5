"""The semantics of each op, as a lowering to `arith`."""

from functools import reduce

from xdsl.dialects import arith

from vdialects.patterns.engine import Op, RuleSet, inline_block, rule, variables, yields

from .dialect import AddOp, BrightestOp, InvertOp, OnNegativeOp

x, y, values, negative, body = variables("x y values negative body")
invert, add = Op(InvertOp), Op(AddOp, commutative=True)
brightest, on_negative = Op(BrightestOp), Op(OnNegativeOp)
addi, xori, minui = Op(arith.AddiOp), Op(arith.XOrIOp), Op(arith.MinUIOp)


@rule(invert(x))
def lower_invert(x):
    """255 has every bit set, so subtracting from it flips each one."""
    return xori(x, -1)


@rule(add(x, y))
def lower_add(x, y):
    """`invert(x)` is 255 - x, so clamping `y` to it saturates the sum without overflow."""
    return addi(x, minui(y, invert(x)))


@rule(brightest(*values))
def lower_brightest(values):
    """Intensities are unsigned."""
    return reduce(Op(arith.MaxUIOp), values)


@rule(on_negative(x, yields(y, args=[negative], block=body)))
def lower_on_negative(x, y, negative, body, build):
    """The region runs exactly once."""
    inverted = build(InvertOp, x)
    negative.replace_all_uses_with(inverted)
    inline_block(body, build)
    return invert(inverted if y is negative else y)


MEANINGS = RuleSet([lower_invert, lower_add, lower_brightest, lower_on_negative])
