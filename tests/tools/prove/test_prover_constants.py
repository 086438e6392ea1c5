"""A rule is "proved" only if it holds for every value of its constants and properties."""

import operator
import re
from dataclasses import replace
from random import Random

import pytest
from xdsl.dialects import arith
from xdsl.dialects.builtin import I32, IntegerAttr, f16, i8, i32
from xdsl.irdl import (
    IRDLOperation,
    irdl_op_definition,
    operand_def,
    prop_def,
    result_def,
    var_operand_def,
)

from vdialects.patterns.engine import (
    Op,
    RuleSet,
    const,
    element_is,
    get_fast_math_flags,
    integer_in,
    python,
    rule,
    single_use,
    variables,
)
from vdialects.patterns.values import get_constant_integer
from vdialects.tools.prove.check import check_rule
from vdialects.tools.prove.concolic import SymbolicInteger, explore_paths
from vdialects.tools.prove.symbolic import z3
from vdialects.upstream.types import get_element_bit_width

x, y, a, b, inner = variables("x y a b inner")
add, sub, xor, shift = map(Op, (arith.AddiOp, arith.SubiOp, arith.XOrIOp, arith.ShRUIOp))
two_shifts = shift(shift(x, const(a)), const(b))
RARE = 987654


@irdl_op_definition
class DecrementOp(IRDLOperation):
    name = "test.decrement"
    value = operand_def(i32)
    amount = prop_def(IntegerAttr[I32])
    result = result_def(i32)


@irdl_op_definition
class LastOp(IRDLOperation):
    name = "test.last"
    first = operand_def(i32)
    others = var_operand_def(i32)
    result = result_def(i32)


decrement = Op(DecrementOp, "amount")
MEANINGS = RuleSet(
    [rule(decrement(x, a))(lambda x, a: sub(x, a)), rule(LastOp)(lambda root: root.operands[-1])]
)


def merge_shifts_in_range(x, a, b):
    return shift(x, a + b) if min(a, b) >= 0 and a + b < get_element_bit_width(x.type) else None


def keep_overflow_flags(root, x, a, b):
    return add(x, a + b, overflowFlags=root.overflow_flags)


def negate_on_rare_flags(root, x):
    is_rare = get_fast_math_flags(root) == {"ninf", "arcp", "contract", "afn"}
    return Op(arith.NegfOp)(x) if is_rare else x


def merge_decrements(error):
    return lambda x, a, b: decrement(x, IntegerAttr(a + b + error * (a == 11 == b - 2), i32))


negation = Op(arith.NegfOp)
small_amounts = integer_in(a, 10, 14) & integer_in(b, 10, 14)
# Each case gives a pattern, a guard, a result and the start of the verdict.
CASES = {
    "shifts past the width": (two_shifts, None, lambda x, a, b: shift(x, a + b), "refuted"),
    "shifts in range": (two_shifts, element_is(x, i8, i32), merge_shifts_in_range, "proved"),
    "sums": (add(add(x, const(a)), const(b)), None, lambda x, a, b: add(x, a + b), "proved"),
    "sums that keep nsw": (add(add(x, const(a)), const(b)), None, keep_overflow_flags, "refuted"),
    "one wrong constant": (xor(x, const(a)), None, lambda x, a: xor(x, a + (a == RARE)), "refuted"),
    "one constant that raises": (
        xor(x, const(a)),
        None,
        lambda x, a: xor(x, a + 0 // (a - RARE)),
        "refuted: it raises ZeroDivisionError",
    ),
    "a hash of the constant": (
        xor(x, const(a)),
        element_is(x, i32),
        lambda x, a: xor(x, {RARE: 0}.get(a, a)),
        "sampled.* too many paths",
    ),
    "a table of every byte": (
        xor(x, const(a)),
        element_is(x, i8),
        lambda x, a: xor(x, list(range(256))[a]),
        "proved: 256 cases",
    ),
    "an operand that is inspected": (
        xor(x, y),
        None,
        lambda x, y: x if get_constant_integer(y) == RARE else xor(y, x),
        "sampled.* inspects the ops that define its operands",
    ),
    "an operand that a guard inspects": (
        xor(x, y),
        python(lambda y: get_constant_integer(y) in (0, RARE)),
        lambda x: x,
        "sampled",
    ),
    "a float constant": (
        negation(negation(const(a))),
        None,
        lambda a: 0.0 if a == 1000.5 else a,
        "sampled.* a is not tried at every float",
    ),
    "one wrong set of flags": (
        Op(arith.AddfOp)(x, -0.0),
        element_is(x, f16),
        negate_on_rare_flags,
        "refuted",
    ),
    "false commutativity": (
        Op(arith.SubiOp, commutative=True)(x, 0),
        None,
        lambda x: x,
        "refuted",
    ),
    "wrong only with a second use": (
        xor(xor(x, y).named(inner), y),
        ~single_use(inner),
        lambda y: y,
        "refuted",
    ),
    "properties": (decrement(decrement(x, a), b), small_amounts, merge_decrements(0), "proved"),
    "one wrong property": (
        decrement(decrement(x, a), b),
        small_amounts,
        merge_decrements(1),
        "refuted",
    ),
    "variadic operands": (LastOp, None, lambda root: root.first, "refuted"),
    "last variadic operand": (
        LastOp,
        None,
        lambda root: root.operands[-1],
        "sampled.* number of operands",
    ),
    "unbounded properties": (decrement(x, a), None, lambda x, a: add(x, -a), "sampled"),
}


@pytest.mark.parametrize(("pattern", "guard", "result", "expected"), CASES.values(), ids=CASES)
def test_verdict(pattern, guard, result, expected, monkeypatch):
    monkeypatch.setattr("vdialects.tools.prove.exhaustive._MAX_PATHS", 260)
    verdict = check_rule(rule(pattern, when=guard)(result), MEANINGS)
    assert re.match(expected, f"{verdict.outcome}: {verdict.detail}"), verdict


def test_a_verdict_does_not_depend_on_the_name():
    sampled = rule(xor(x, y))(lambda x, y: x if get_constant_integer(y) == 0 else None)
    assert len({check_rule(replace(sampled, name=f"name{index}")) for index in range(3)}) == 1


OPERATORS = "add sub mul floordiv mod lshift rshift and_ or_ xor lt le eq ne"


@pytest.mark.parametrize("name", OPERATORS.split())
def test_a_symbolic_integer_computes_as_python_does(name):
    function, generator, terms = getattr(operator, name), Random(0), z3.BitVecs("p q", 8)
    for _ in range(40):
        left = generator.choice((-128, 127, generator.randrange(-128, 128)))
        right = generator.randrange(65) if "shift" in name else generator.choice((-128, -7, -1, 5))
        conditions = []
        result = function(
            *map(SymbolicInteger, (left, right), terms, [conditions] * 2, strict=True)
        )
        if type(result) is SymbolicInteger:
            conditions.append(z3.SignExt(200, result.term) == function(left, right))
        assert result == function(left, right)
        values = zip(terms, (z3.BitVecVal(n, 8) for n in (left, right)), strict=True)
        assert z3.is_true(z3.simplify(z3.substitute(z3.And(*conditions), *values)))


def test_exploration_reaches_each_path_once():
    paths = explore_paths({"n": z3.BitVec("n", 64)})
    outcomes = [n["n"] < 0 or (n["n"] < 3 and str(n["n"])) for n, _ in paths]
    assert sorted(map(str, outcomes)) == ["0", "1", "2", "False", "True"]
