"""The rewrite rules. `vd-rules prove pixels.rules` reads the ops' semantics from `MEANINGS`."""

from vdialects.patterns.engine import RuleSet, const, rule, single_use, variables, yields

from .meanings import MEANINGS, add, brightest, invert, on_negative

__all__ = ["MEANINGS", "RULES"]

x, c, d, inner, values, negative = variables("x c d inner values negative")


@rule(invert(invert(x)))
def cancel_inversions(x):
    """255 - (255 - x) is x."""
    return x


@rule(add(x, 0))
def add_black(x):
    """Adding 0 cannot saturate."""
    return x


@rule(add(add(x, const(c)).named(inner), const(d)), when=single_use(inner))
def merge_additions(x, c, d):
    """Once a sum saturates it stays at 255. Constants are captured as signed numbers."""
    return add(x, min(c % 256 + d % 256, 255))


@rule(brightest(*values))
def drop_repeated_operands(values):
    """A maximum does not depend on how often an operand occurs."""
    distinct = list(dict.fromkeys(values))
    if len(distinct) == 1:
        return distinct[0]
    return brightest(*distinct) if len(distinct) < len(values) else None


@rule(on_negative(x, yields(invert(negative), args=[negative])))
def invert_on_negative(x):
    """Two of the three inversions cancel."""
    return invert(x)


RULES = RuleSet(
    [cancel_inversions, add_black, merge_additions, drop_repeated_operands, invert_on_negative]
)
