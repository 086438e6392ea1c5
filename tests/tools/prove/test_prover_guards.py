"""The prover on range guards, heuristics, type variables and `scf.if`."""

from dataclasses import replace

import pytest
from xdsl.dialects import arith, scf

from vdialects.patterns.analysis.ranges import fits_signed, fits_unsigned, is_within
from vdialects.patterns.engine import Op, bit_width, const, is_profitable, rule, variables, yields
from vdialects.patterns.normalize import idioms
from vdialects.patterns.normalize.statements import narrowing, subscripts
from vdialects.tools.prove.check import check_rule

x, y, c, t = variables("x y c t")
if_, addi, muli, maxsi = Op(scf.IfOp), Op(arith.AddiOp), Op(arith.MuliOp), Op(arith.MaxSIOp)
width = bit_width(t)
is_never_profitable = is_profitable("never", lambda: False)


@pytest.mark.parametrize(
    ("guard", "outcome"),
    [
        (is_within(x, 0, 100), "proved"),
        (is_within(x, -1, 100), "refuted"),
        (is_within(x, 0, 100) & is_never_profitable, "proved"),
        (is_within(x, 0, 100) | is_never_profitable, "refuted"),
        (is_within(x, 0, 100) | is_within(x, -77, -77), "refuted"),
        (~is_within(x, -100, -1), "refuted"),
        (is_never_profitable, "refuted"),
    ],
    ids=lambda value: getattr(value, "text", value),
)
def test_range_is_a_precondition_and_heuristic_is_not(guard, outcome):
    drop_maximum = rule(maxsi(x, 0), when=guard)(lambda x: x)
    assert check_rule(drop_maximum, effort=0.25).outcome == outcome


@pytest.mark.parametrize(
    ("shipped", "guard"),
    [
        (narrowing.narrow_signed_extreme, fits_signed(x, width)),
        (narrowing.narrow_signed_extreme, narrowing.are_unsigned),
        (narrowing.narrow_unsigned_extreme, narrowing.are_signed),
        (narrowing.narrow_signed_shift, narrowing.is_shift_amount & fits_signed(x, width + 1)),
        (narrowing.narrow_signed_division, (c > 0) & (c < 100) & fits_unsigned(x, width)),
        (narrowing.narrow_left_shift, c >= 0),
        (subscripts.move_offset_after_cast, subscripts.is_subscript(x)),
        (idioms.raise_modulo, c < 0),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_shipped_rule_with_a_weaker_guard_is_refuted(shipped, guard):
    assert check_rule(replace(shipped, guard=guard)).outcome == "refuted"


def test_ceiling_idiom_is_not_a_ceiling_division():
    """They differ only for the least integer."""
    naive = replace(idioms.raise_ceiling_division, result=lambda x, c: Op(arith.CeilDivSIOp)(x, c))
    assert check_rule(naive).outcome == "refuted"


@pytest.mark.parametrize(("identity", "outcome"), [(1, "sampled"), (0, "refuted")])
def test_branch_has_semantics(identity, outcome):
    @rule(if_(c, yields(muli(x, y)), yields(x)))
    def hoist_product(c, x, y):
        return muli(x, if_(c, yields(y), yields(identity)))

    assert check_rule(hoist_product, effort=0.1).outcome == outcome


def test_poison_in_the_side_that_does_not_run_is_harmless():
    @rule(if_(c, yields(addi(x, y)), yields(x)))
    def mask_term(c, x, y):
        return addi(x, muli(y, Op(arith.SelectOp)(c, const(1, x.type), 0)))

    assert "is now poison" in check_rule(mask_term).detail
