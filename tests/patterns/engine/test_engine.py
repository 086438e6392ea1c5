"""Matching, guards, result building and the greedy driver of the rule engine."""

import random
import re
from dataclasses import dataclass

import pytest
from support.commands import ROOT
from xdsl.context import Context
from xdsl.dialects import arith, builtin, func, math, test, vector
from xdsl.dialects.builtin import FileLineColLoc, IntAttr, StringAttr, f32, f64
from xdsl.parser import Parser
from xdsl.pattern_rewriter import PatternRewriteWalker

from vdialects.errors import InputError
from vdialects.patterns.engine import (
    Op,
    RuleError,
    RulePass,
    RuleSet,
    apply_greedily,
    const,
    element_is,
    get_fast_math_flags,
    has_flags,
    integer_in,
    python,
    rule,
    single_use,
    variables,
)

x, y, z, c, inner, mask = variables("x y z c inner mask")
add, mul = Op(arith.AddfOp, commutative=True), Op(arith.MulfOp, commutative=True)
sub, div, neg = Op(arith.SubfOp), Op(arith.DivfOp), Op(arith.NegfOp)
fma, sqrt = Op(math.FmaOp, commutative=True), Op(math.SqrtOp)
shuffle = Op(vector.ShuffleOp, "mask")


def parse_function(body, type="f32"):
    """Parse `body` as a function of %a, %b and %c that returns %r. `T` stands for `type`."""
    context = Context()
    for dialect in (builtin.Builtin, arith.Arith, func.Func, math.Math, vector.Vector, test.Test):
        context.load_dialect(dialect)
    text = f"func.func @f(%a: T, %b: T, %c: T) -> T {{\n{body}\nreturn %r : T\n}}"
    return Parser(context, re.sub(r"\bT\b", type, text)).parse_module()


def get_returned_value(module):
    return module.ops.first.body.block.last_op.operands[0]


def format_expression(value):
    op = value.owner
    if not hasattr(op, "results"):
        return "abc"[value.index]
    if op.name == "arith.constant":
        return str(op.value.value.data)
    flags = f"<{','.join(sorted(get_fast_math_flags(op)))}>" if get_fast_math_flags(op) else ""
    return f"{op.name.split('.')[1]}{flags}({', '.join(map(format_expression, op.operands))})"


def rewrite_and_format(body, *rules, type="f32"):
    module = parse_function(body, type)
    apply_greedily(RuleSet(rules), module)
    module.verify()
    return format_expression(get_returned_value(module))


@rule(mul(x, 1))
def fold_times_one(x):
    return x


@rule(add(x, -0.0))
def fold_plus_zero(x):
    return x


@rule(neg(neg(x)))
def fold_double_negation(x):
    return x


@rule(add(mul(x, y).named(inner), z), when=single_use(inner))
def fuse_multiply_add(x, y, z):
    return fma(x, y, z)


@pytest.mark.parametrize(
    ("type", "one"),
    [
        ("f16", "%k = arith.constant 1.0 : T"),
        ("f64", "%k = arith.constant 1.0 : T"),
        ("vector<4xf32>", "%k = arith.constant dense<1.0> : T"),
        ("vector<4xf32>", "%s = arith.constant 1.0 : f32\n%k = vector.broadcast %s : f32 to T"),
    ],
)
@pytest.mark.parametrize("operands", ["%a, %k", "%k, %a"])
def test_constant_matches_any_type_on_either_side(type, one, operands):
    assert (
        rewrite_and_format(f"{one}\n%r = arith.mulf {operands} : T", fold_times_one, type=type)
        == "a"
    )


@pytest.mark.parametrize("lanes", ["[1.0, 2.0]", "[0.0, -0.0]", "[-0.0, 0.0]", "0.0"])
def test_other_constants_do_not_match(lanes):
    body = f"%k = arith.constant dense<{lanes}> : T\n%m = arith.mulf %a, %k : T"
    module = parse_function(f"{body}\n%r = arith.addf %m, %k : T", "vector<2xf32>")
    assert not apply_greedily(RuleSet([fold_times_one, fold_plus_zero]), module)


@pytest.mark.parametrize(
    ("first", "second", "should_fire"),
    [("2.0", "2.0", True), ("0.0", "-0.0", False), ("0x7FC00000", "0x7FC00000", True)],
)
def test_repeated_constant_capture_requires_equal_bits(first, second, should_fire):
    repeated = rule(sub(const(c), const(c)))(lambda: 7.0)
    body = f"%p = arith.constant {first} : T\n%q = arith.constant {second} : T"
    assert (
        rewrite_and_format(f"{body}\n%r = arith.subf %p, %q : T", repeated) == "7.0"
    ) == should_fire


def test_repeated_variable_requires_same_value():
    repeated = rule(sub(x, x))(lambda: 0)
    assert rewrite_and_format("%r = arith.subf %a, %a : T", repeated) == "0.0"
    assert rewrite_and_format("%r = arith.subf %a, %b : T", repeated) == "subf(a, b)"


def test_only_first_two_operands_commute():
    unit_factor = rule(fma(1, x, y))(lambda x, y: add(x, y))
    one = "%k = arith.constant 1.0 : T\n"
    assert rewrite_and_format(one + "%r = math.fma %a, %k, %b : T", unit_factor) == "addf(a, b)"
    assert rewrite_and_format(one + "%r = math.fma %a, %b, %k : T", unit_factor) == "fma(a, b, 1.0)"


def test_properties_are_matched_captured_and_built():
    swap = rule(shuffle(x, y, (2, 3)))(lambda y: y)
    flip = rule(shuffle(x, y, mask), when=python(lambda mask: mask[0] > mask[1]))(
        lambda x, y, mask: shuffle(x, y, mask[::-1])
    )
    body = "%r = vector.shuffle %a, %b [3, 2] : T, T"
    assert rewrite_and_format(body, swap, flip, type="vector<2xf32>") == "b"


def test_term_matches_only_first_result():
    forwarding = rule(neg(Op(test.TestOp)(x)))(lambda x: x)
    body = '%p, %q = "test.op"(%a) : (T) -> (T, T)\n%r = arith.negf {} : T'
    assert rewrite_and_format(body.format("%p"), forwarding) == "a"
    assert rewrite_and_format(body.format("%q"), forwarding) == "negf(op(a))"


def test_rule_may_have_several_patterns():
    two_patterns = rule(mul(x, 1), div(x, 1))(lambda x: x)
    body = "%k = arith.constant 1.0 : T\n%m = arith.mulf %a, %k : T\n%r = arith.divf %m, %k : T"
    assert rewrite_and_format(body, two_patterns) == "a"


@pytest.mark.parametrize(
    ("guard", "should_fire"),
    [
        (has_flags("nnan"), True),
        (has_flags("nnan", "nsz"), False),
        (has_flags("arcp", of=inner), True),
        (has_flags("nnan", of=inner), False),
        (element_is(x, f32), True),
        (element_is(x, f64), False),
        (integer_in(c, 3, 4), True),
        (integer_in(c, 4, 5), False),
        (has_flags("nsz") | has_flags("nnan"), True),
        (has_flags("nnan") & has_flags("nsz"), False),
        (~has_flags("nsz"), True),
    ],
    ids=lambda value: getattr(value, "text", None),
)
def test_guard_decides_whether_rule_fires(guard, should_fire):
    guarded = rule(sub(neg(x).named(inner), const(c)), when=guard)(lambda x: x)
    body = """%k = arith.constant 3.0 : T
        %n = arith.negf %a fastmath<arcp> : T
        %r = arith.subf %n, %k fastmath<nnan> : T"""
    assert (rewrite_and_format(body, guarded) == "a") == should_fire


def test_single_use_refuses_shared_value():
    body = "%m = arith.mulf %a, %b : T\n%s = arith.addf %c, %m : T\n%r = arith.subf %s, %m : T"
    assert rewrite_and_format(body, fuse_multiply_add) == "subf(addf(c, mulf(a, b)), mulf(a, b))"


def test_op_is_revisited_when_operand_becomes_single_use():
    first = rule(sub(x, y))(lambda x: x)
    body = "%m = arith.mulf %a, %b : T\n%s = arith.addf %c, %m : T\n%r = arith.subf %s, %m : T"
    assert rewrite_and_format(body, fuse_multiply_add, first) == "fma(a, b, c)"


def test_root_is_revisited_when_nested_operand_changes():
    nested = rule(sqrt(sqrt(neg(x))))(lambda x: x)
    negate = rule(sub(x, y))(lambda x: neg(x))
    module = parse_function(
        "%s = arith.subf %a, %b : T\n%q = math.sqrt %s : T\n%r = math.sqrt %q : T"
    )
    apply_greedily(RuleSet([nested, negate]), module, reverse=True)
    assert format_expression(get_returned_value(module)) == "a"


def test_rules_are_tried_by_benefit_then_definition_order():
    first, second = (rule(sub(x, y))(result) for result in (lambda x: x, lambda y: y))
    high_benefit = rule(sub(x, y), benefit=1)(lambda: 3)
    declining = rule(sub(x, y), benefit=2)(lambda: None)
    body = "%r = arith.subf %a, %b : T"
    assert rewrite_and_format(body, first, second) == "a"
    assert rewrite_and_format(body, second, first) == "b"
    assert rewrite_and_format(body, first, high_benefit, declining) == "3.0"


def test_rule_set_preserves_rule_order():
    """A `RuleSet` tries the same rules, in the same order, as applying each alone would."""
    rng = random.Random(3)

    def draw_pattern(depth):
        if depth == 0 or rng.random() < 0.3:
            return rng.choice([x, y, z, z, 1, const(c)])
        if rng.random() < 0.3:
            return neg(draw_pattern(depth - 1))
        return rng.choice([add, sub])(draw_pattern(depth - 1), draw_pattern(depth - 1))

    def make_recorder(index, log):
        return lambda: log.append(index)

    log = []
    rules = [
        rule(add(draw_pattern(2), draw_pattern(1)))(make_recorder(index, log))
        for index in range(60)
    ]
    names, lines = ["%a", "%b", "%k"], ["%k = arith.constant 1.0 : T"]
    for index in range(200):
        kind = rng.choice(["addf", "addf", "subf", "negf"])
        operands = rng.choices(names[:3] + names[-3:], k=1 if kind == "negf" else 2)
        lines.append(f"%v{index} = arith.{kind} {', '.join(operands)} : T")
        names.append(f"%v{index}")
    ops = list(parse_function("\n".join(lines) + "\n%r = arith.negf %a : T").walk())
    rule_set = RuleSet(rules)
    for op in ops:
        rule_set.apply_first_match(op, None)
    rule_set_log = log.copy()
    log.clear()
    for op in ops:
        for member in rules:
            RuleSet([member]).apply_first_match(op, None)
    assert rule_set_log == log
    assert len(set(log)) > 20


def test_dead_ops_are_erased_unless_they_have_effects():
    module = parse_function("""%e = "test.op"() : () -> T
        %n = arith.negf %e : T
        %unused = arith.negf %n : T
        %p = arith.negf %a : T
        %r = arith.negf %p : T""")
    assert apply_greedily(RuleSet([fold_double_negation]), module) == {"fold_double_negation": 1}
    assert [op.name for op in module.walk()][2:] == ["test.op", "func.return"]


def test_rewrite_preserves_locations_and_name_hints():
    module = parse_function("%r = arith.subf %a, %b : T")
    location = get_returned_value(module).op.location = FileLineColLoc(
        StringAttr("f"), IntAttr(3), IntAttr(1)
    )
    apply_greedily(RuleSet([rule(sub(x, y))(lambda x, y: add(x, neg(y)))]), module)
    result = get_returned_value(module)
    assert (result.op.name, result.name_hint) == ("arith.addf", "r")
    assert result.op.location == result.op.operands[1].op.location == location


def test_driver_result_matches_xdsl_walker():
    body = """%k = arith.constant 1.0 : T
        %m = arith.mulf %k, %a : T
        %p = arith.mulf %m, %m : T
        %s = arith.addf %p, %m : T
        %r = arith.subf %s, %s : T"""
    rules, actual, expected = (
        RuleSet([fold_times_one]) + RuleSet([fuse_multiply_add]),
        parse_function(body),
        parse_function(body),
    )
    apply_greedily(rules, actual)
    PatternRewriteWalker(rules).rewrite_module(expected)
    assert (
        format_expression(get_returned_value(actual))
        == format_expression(get_returned_value(expected))
        == "subf(fma(a, a, a), fma(a, a, a))"
    )
    block = actual.ops.first.body.block
    assert list(reversed(block.ops)) == list(block.ops)[::-1]
    for value in (*block.args, *(result for op in block.ops for result in op.results)):
        uses = [(op, k) for op in block.ops for k, v in enumerate(op.operands) if v is value]
        assert {(use.operation, use.index) for use in value.uses} == set(uses)


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        (lambda x, y: mul(x, y), "mulf<afn,ninf,nnan,nsz>(a, b)"),
        (lambda x: div(1, x), "divf<afn,ninf,nnan,nsz>(1.0, a)"),
        (lambda x, y: div(1, mul(x, y)), "divf<afn,nsz>(1.0, mulf<afn>(a, b))"),
        (lambda x: mul(x, float("inf")), "mulf<afn,nsz>(a, inf)"),
        (lambda x: neg(x, fastmath=arith.FastMathFlagsAttr("none")), "negf(a)"),
    ],
)
def test_poison_generating_flags_do_not_propagate_to_new_values(result, expected):
    body = "%r = arith.subf %a, %b fastmath<nnan,ninf,nsz,afn> : T"
    assert rewrite_and_format(body, rule(sub(x, y))(result)) == expected


def test_result_flags_are_intersection_of_matched_flags():
    body = """%m = arith.mulf %a, %b fastmath<contract,afn> : T
        %r = arith.addf %m, %c fastmath<contract,reassoc> : T"""
    assert rewrite_and_format(body, fuse_multiply_add) == "fma<contract>(a, b, c)"


def test_cycle_error_names_its_rules():
    enter = rule(div(x, y), name="enter")(lambda x, y: sub(x, y))
    there = rule(sub(x, y), name="there")(lambda x, y: add(x, y))
    back = rule(add(x, y), name="back")(lambda x, y: sub(x, y))
    with pytest.raises(RuleError, match=r"^@f: .* do not converge: back -> there -> back$"):
        rewrite_and_format("%r = arith.divf %a, %b : T", enter, there, back)


def test_rule_may_expand_one_op_into_thousands():
    @rule(arith.SubfOp)
    def expand(root, build):
        value = root.lhs
        for _ in range(24_000):
            value = build(arith.NegfOp, value)
        return value

    assert rewrite_and_format("%r = arith.subf %a, %b : T", expand, fold_double_negation) == "a"


@pytest.mark.parametrize(
    ("patterns", "guard", "message"),
    [
        ((), None, "it needs a pattern"),
        ((x,), None, "a pattern is a term or an op class"),
        ((neg(y),), None, r"it takes x, which arith.negf\(y\) does not capture"),
        ((neg(x), arith.AddfOp), None, "it takes x, which arith.addf does not capture"),
        ((neg(x, y),), None, "arith.negf takes 1 operands, not 2"),
        ((neg(x, fast=y),), None, "arith.negf has no property fast; it has fastmath"),
        ((sub(x, const(x)),), None, "x captures both a value and a number"),
        ((sub(x, "y"),), None, "an operand of arith.subf is 'y'"),
        ((sub(x, *variables("root")),), None, "no variable may be called root"),
        ((neg(x),), single_use(y), "its guard reads y"),
        ((neg(x),), lambda x: True, "`when` takes a guard"),
    ],
)
def test_malformed_rule_fails_at_definition(patterns, guard, message):
    with pytest.raises(RuleError, match=rf"test_engine.py:\d+: rule broken: {message}"):

        @rule(*patterns, when=guard)
        def broken(x):
            return x


def test_malformed_guard_fails_at_definition():
    with pytest.raises(ValueError, match="nan is not one of the fast-math flags"):
        has_flags("nan")
    with pytest.raises(TypeError, match="join guards with &"):
        rule(neg(x), when=has_flags("nsz") and has_flags("nnan"))


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (lambda x: (x, x), "2 values for 1 results"),
        (lambda root: root.result, "the op's own result"),
        (lambda root: root, "which is not a value, term or number"),
        (lambda: sqrt(x), r"Variable\(name='x'\), which is not a value"),
    ],
)
def test_invalid_result_error_names_rule(result, message):
    with pytest.raises(RuleError, match=f"(?s)rule bad returned .*{message}"):
        rewrite_and_format("%r = arith.negf %a : T", rule(neg(x), name="bad")(result))


@dataclass(frozen=True)
class CleanupPass(RulePass):
    name = "cleanup"

    def apply(self, ctx, op):
        self.apply_rules(RuleSet([fold_times_one, fold_double_negation]), op)


REDUNDANT_BODY = """%k = arith.constant 1.0 : T
    %m = arith.mulf %a, %k : T
    %n = arith.negf %m : T
    %r = arith.negf %n : T"""


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "a"),
        ({"enable": ("fold_times_one",)}, "negf(negf(a))"),
        ({"disable": ("fold_times_one",)}, "mulf(a, 1.0)"),
    ],
)
def test_options_select_rules(options, expected):
    module = parse_function(REDUNDANT_BODY)
    CleanupPass(**options).apply(Context(), module)
    assert format_expression(get_returned_value(module)) == expected


def test_unknown_rule_is_refused():
    with pytest.raises(
        InputError, match="cleanup has no rule fold_time_one; did you mean fold_times_one"
    ):
        CleanupPass(disable=("fold_time_one",)).apply(Context(), parse_function(REDUNDANT_BODY))


def test_firings_are_reported(capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("VD_RULE_REPORT", str(tmp_path / "report"))
    CleanupPass(report=True, disable=("fold_double_negation",)).apply(
        Context(), parse_function(REDUNDANT_BODY)
    )
    assert capsys.readouterr().err == "cleanup: fold_times_one fired 1\n"
    assert (tmp_path / "report").read_text() == "1 test_engine.fold_times_one\n"


def test_documented_example_rule_fires():
    manual = (ROOT / "docs/writing-rules.md").read_text()
    exec(re.search(r"```python\n(.*?)```", manual, re.S)[1], scope := {"__name__": __name__})
    module = parse_function("""%m = arith.mulf %a, %b fastmath<contract> : T
        %r = arith.addf %c, %m fastmath<contract> : T""")
    scope["TidyPass"]().apply(Context(), module)
    assert format_expression(get_returned_value(module)) == "fma<contract>(a, b, c)"
