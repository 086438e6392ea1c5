"""Explanations, rewrite limits, and the rule options of a pipeline."""

from dataclasses import dataclass

import numpy as np
import pytest
from xdsl.context import Context
from xdsl.dialects import arith, math
from xdsl.dialects.builtin import f64

from vdialects.errors import InputError
from vdialects.patterns.engine import (
    Op,
    RuleError,
    RulePass,
    RuleSet,
    apply_greedily,
    apply_repeatedly,
    const,
    debug_rules,
    explain_mismatch,
    has_flags,
    python,
    rule,
    single_use,
    variables,
)
from vdialects.patterns.pipelines import OptimizePass
from vdialects.tools.frontend import load_module
from vdialects.tools.host import SetTargetPass
from vdialects.tools.jit import compile_module

x, y, c, inner = variables("x y c inner")
add, mul = Op(arith.AddfOp, commutative=True), Op(arith.MulfOp, commutative=True)
sub, neg = Op(arith.SubfOp), Op(arith.NegfOp)
PROGRAM = """func.func @f(%a: f32, %b: f32) -> (f32, f32) {
  %two = arith.constant 2.0 : f32
  %m = arith.mulf %a, %two fastmath<nsz> : f32
  %s = arith.addf %b, %m : f32
  %n = arith.negf %s : f32
  %r = arith.negf %n : f32
  return %r, %m : f32, f32
}"""
double_to_sum = rule(mul(x, 2), name="double_to_sum")(lambda x: add(x, x))
drop_negations = rule(neg(neg(x)), name="drop_negations")(lambda x: x)
decline = rule(neg(x), name="decline", benefit=1)(lambda: None)
shadowed = rule(mul(x, const(c)), name="shadowed")(lambda x: x)


def load_program():
    return load_module(PROGRAM, "dir/k.mlir")


@pytest.mark.parametrize(
    ("pattern", "guard", "expected"),
    [
        (add(mul(x, 2), y), None, None),
        (sub(x, y), None, "the rule matches arith.subf, not arith.addf"),
        (add(mul(x, 3), y), None, "in arith.mulf(x, 3), operand 1 is 2.0; expected 3"),
        (
            Op(arith.AddfOp)(x, neg(y)),
            None,
            "operand 1 is (%m, arith.mulf %a, %two fastmath<nsz> : f32); expected arith.negf(y)",
        ),
        (
            add(mul(x, 2), x),
            None,
            "is (block argument %a : f32); expected x = (block argument %b : f32)",
        ),
        (add(x, y, type=f64), None, "result is f32; expected f64"),
        (add(mul(x, const(c)), y), (c > 0) & (c > 4), "the guard `c > 4` is false, with c = 2.0"),
        (add(mul(x, c).named(inner), y), single_use(inner), "2 uses of inner"),
        (add(mul(x, c).named(inner), y), has_flags("nnan", of=inner), "inner's flags <nsz>"),
        (add(x, y), has_flags("nnan"), "`flags nnan` is false, with the op's flags <>"),
    ],
)
def test_explanation_names_the_failed_part_and_its_values(pattern, guard, expected):
    (op,) = (op for op in load_program().walk() if op.name == "arith.addf")
    actual = explain_mismatch(rule(pattern, when=guard)(lambda: None), op)
    assert actual is None if expected is None else actual.endswith(expected)


@dataclass(frozen=True)
class TwoStepPass(RulePass):
    name = "two-step"

    def apply(self, ctx, op):
        first, second = RuleSet([double_to_sum, shadowed]), RuleSet([drop_negations, decline])
        self.apply_rules(first, op, all_rules=first + second)
        self.apply_rules(second, op, all_rules=first + second)


def run_pass(capsys, **options):
    """Return the names of the remaining ops, and the messages."""
    TwoStepPass(**options).apply(Context(), module := load_program())
    names = " ".join(op.name.partition(".")[2] for op in list(module.walk())[2:-1])
    return names, capsys.readouterr().err.replace("two-step: ", "").splitlines()


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"explain": "double_to_sum"}, "dir/k.mlir:3:3: %m = arith.mulf: double_to_sum fired"),
        ({"explain": "shadowed"}, "it matches, but double_to_sum is tried first and fired"),
        ({"explain": "shadowed", "disable": ("shadowed",)}, "it matches, but is disabled"),
        ({"explain": "shadowed", "max_rewrites": 0}, "it matches, but max_rewrites is reached"),
        ({"explain": "decline", "explain_at": 6}, "it matches, but its function returned None"),
        ({"explain": "decline", "explain_at": 3}, "it met no live op of its kind at 3"),
    ],
)
def test_pass_explains_a_rule(options, expected, capsys):
    (message,) = run_pass(capsys, **options)[1]
    assert message.endswith(expected)


@pytest.mark.parametrize(
    ("position", "count"),
    [("5", 1), ("5:3", 1), ("k.mlir:5", 1), ("dir/k.mlir:5:3", 1), ("%n", 1), ("@f", 2), (None, 2)],
)
def test_position_selects_the_explained_ops(position, count, capsys):
    messages = run_pass(capsys, explain="drop_negations", explain_at=position)[1]
    assert len(messages) == count
    assert messages[0].startswith("dir/k.mlir:5:3: %n = arith.negf: drop_negations did not fire")


@pytest.mark.parametrize(
    ("limit", "names", "message"),
    [
        (0, "constant mulf addf negf negf", None),
        (1, "addf addf negf negf", "stopped after rewrite 1: double_to_sum at dir/k.mlir:3:3"),
        (2, "addf addf", "stopped after rewrite 2: drop_negations at dir/k.mlir:6:3"),
        (3, "addf addf", "finished after 2 rewrites"),
    ],
)
def test_rewrite_limit_spans_the_runs_of_a_pass(limit, names, message, capsys):
    actual, messages = run_pass(capsys, max_rewrites=limit)
    assert actual == names
    assert [text[: len(message)] for text in messages] == ([message] if message else [])


def test_required_rule_ignores_the_limit():
    rules = RuleSet([double_to_sum]).require() + RuleSet([drop_negations])
    with debug_rules(max_rewrites=0):
        assert apply_greedily(rules, load_program()) == {"double_to_sum": 1}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_rewrites": -1}, "max_rewrites must be at least 0, got -1"),
        ({"explain_at": 3}, "explain_at needs explain="),
        ({"explain": "shadowd"}, "no rule shadowd; did you mean shadowed"),
    ],
)
def test_invalid_option_is_refused(options, message, capsys):
    with pytest.raises(InputError, match=message):
        run_pass(capsys, **options)


def test_repeated_application_sees_changes_outside_the_pattern():
    def has_no_negation(root):
        return not any(op.name == "arith.negf" for op in root.parent.ops)

    late = rule(mul(x, 2), when=python(has_no_negation), name="late")(lambda x: add(x, x))
    rules, cleanups = RuleSet([late, drop_negations]), []
    assert apply_greedily(rules, load_program()) == {"drop_negations": 1}
    counts = apply_repeatedly(rules, load_program(), lambda: cleanups.append(None))
    assert (counts, len(cleanups)) == ({"drop_negations": 1, "late": 1}, 2)


def test_repeated_application_detects_a_cycle_with_its_cleanup():
    module, to_sqrt = load_program(), rule(neg(x), name="to_sqrt")(lambda x: Op(math.SqrtOp)(x))
    undo = RuleSet([rule(Op(math.SqrtOp)(x))(lambda x: neg(x))])
    with pytest.raises(RuleError, match="do not converge: to_sqrt"):
        apply_repeatedly(RuleSet([to_sqrt]), module, lambda: apply_greedily(undo, module))


KERNEL = """func.func @f(%A: memref<64xi32>, %B: memref<128xi32>) {
  %zero = arith.constant 0 : i32
  affine.for %i = 0 to 64 {
    %b = affine.load %B[%i * 2] : memref<128xi32>
    %s = arith.addi %b, %zero : i32
    %negative = arith.cmpi slt, %s, %zero : i32
    %r = arith.select %negative, %zero, %s : i32
    affine.store %r, %A[%i] : memref<64xi32>
  }
  return
}"""


def optimize(capsys, **options):
    SetTargetPass(cpu="haswell").apply(Context(), module := load_module(KERNEL))
    OptimizePass(**options).apply(Context(), module)
    return module, capsys.readouterr().err


@pytest.mark.parametrize("limit", [0, 1, 3])
def test_pipeline_is_correct_when_stopped(limit, capsys):
    module, messages = optimize(capsys, max_rewrites=limit)
    assert (f"stopped after rewrite {limit}: " in messages) == (limit > 0)
    assert ("%s = arith.addi" in str(module)) == (limit < 3)
    module.attributes.pop("vd.target")
    actual, source = np.zeros(64, np.int32), np.arange(-60, 68, dtype=np.int32)
    compile_module(module, optimize=False).f(actual, source)
    assert (actual == np.maximum(source[::2], 0)).all()


def test_pipeline_disables_and_reports_the_rules_of_its_stages(capsys):
    _, messages = optimize(capsys, report=True, disable=("drop_identity_operand",))
    assert "vd-optimize: generate_loops fired 1" in messages
    assert "drop_identity_operand" not in messages


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("generate_loops", "cannot disable generate_loops: later stages require"),
        ("fold_selec", "has no rule fold_selec; did you mean fold_select"),
    ],
)
def test_pipeline_refuses_to_disable_a_required_or_unknown_rule(name, message, capsys):
    with pytest.raises(InputError, match=message):
        optimize(capsys, disable=(name,))


def test_stopped_compile_stays_out_of_the_disk_cache(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("VD_NO_CACHE", "0")
    monkeypatch.setenv("VD_CACHE_DIR", str(tmp_path))
    with debug_rules(max_rewrites=1):
        compile_module(KERNEL)
    assert "the pipeline: stopped after rewrite 1" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []
