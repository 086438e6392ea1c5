"""`vd-apply-pdl` against xDSL's `apply-pdl`, and `vd-rules` on PDL files."""

import random

import pytest
from xdsl.parser import Parser
from xdsl.transforms.apply_pdl import ApplyPDLPass as InterpretedPDLPass

from vdialects.errors import InputError, UnsupportedError
from vdialects.patterns.engine import RuleError
from vdialects.patterns.pdl.passes import ApplyPDLPass
from vdialects.tools.commands.rules import main
from vdialects.tools.frontend import create_full_context

CONTEXT = create_full_context()
OP_NAMES = ("addi", "muli", "subi")


def apply_pass(cls, text, **options):
    module = Parser(CONTEXT, text).parse_module()
    cls(**options).apply(CONTEXT, module)
    module.verify()
    return str(module)


def format_pattern(lhs, rhs, name="", benefit=1):
    """Format terms, which are "x", "y", a number, or a tuple of an op name and two operands."""
    lines = ["%t = pdl.type", *(f"%{v} = pdl.operand" for v in "xy" if repr(v) in repr(lhs))]

    def emit_term(term, is_root=False):
        if isinstance(term, str):
            return f"%{term}"
        if isinstance(term, int):
            lines.append(f"%a{len(lines)} = pdl.attribute = {term} : i32")
            text = f'"arith.constant" {{"value" = %a{len(lines) - 1}}}'
        else:
            operands = ", ".join(map(emit_term, term[1:]))
            text = f'"arith.{term[0]}" ({operands} : !pdl.value, !pdl.value)'
        op = "%root" if is_root else f"%o{len(lines)}"
        lines.append(f"{op} = pdl.operation {text} -> (%t : !pdl.type)")
        lines.extend([] if is_root else [f"{op}r = pdl.result 0 of {op}"])
        return f"{op}r"

    emit_term(lhs, is_root=True)
    lines.append("pdl.rewrite %root {")
    lines.append(f"pdl.replace %root with ({emit_term(rhs)} : !pdl.value)")
    return f"pdl.pattern {name} : benefit({benefit}) {{\n" + "\n".join(lines) + "}}\n"


def draw_term(rng, op_count, leaves):
    if op_count == 0:
        return rng.choice(leaves)
    left_count = rng.randrange(op_count)
    operands = (draw_term(rng, n, leaves) for n in (left_count, op_count - 1 - left_count))
    return (rng.choice(OP_NAMES), *operands)


@pytest.mark.parametrize("seed", range(4))
def test_overlapping_patterns_give_the_results_of_apply_pdl(seed):
    rng, patterns = random.Random(seed), []
    for _ in range(16):
        lhs = draw_term(rng, op_count := rng.randint(2, 3), ["x", "y", "x", "y", 1])
        leaves = [2, *(v for v in "xy" if repr(v) in repr(lhs))]
        # Each replacement has fewer ops, so that the patterns converge.
        rhs = draw_term(rng, rng.randrange(min(op_count, 2)), leaves)
        patterns.append(format_pattern(lhs, rhs, benefit=rng.randrange(4)))
    values, lines = ["%p", "%k"], ["%k = arith.constant 1 : i32"]
    for index in range(80):
        operands = ", ".join(rng.choices(values[:2] + values[-3:] * 2, k=2))
        lines.append(f"%v{index} = arith.{rng.choice(OP_NAMES)} {operands} : i32")
        lines += [f'"test.op"(%v{index}) : (i32) -> ()'] * (index % 3 == 0)
        values.append(f"%v{index}")
    function = "func.func @f(%p: i32) {\n" + "\n".join(lines) + "\nreturn }\n"
    actual = apply_pass(ApplyPDLPass, function + "".join(patterns))
    assert actual == apply_pass(InterpretedPDLPass, function + "".join(patterns))
    assert not actual.startswith(apply_pass(InterpretedPDLPass, function).removesuffix("}"))


TWO_RESULTS = """
%a:2 = "test.op"() {kind = 0 : i32} : () -> (i32, i32)
%b:2 = "test.op"() {kind = 0 : i32} : () -> (i32, i32)
%c:2 = "test.op"() {kind = 0 : i64} : () -> (i32, i32)
%d:3 = "test.op"() {kind = 0 : i32} : () -> (i32, i32, i32)
%e:2 = "test.op"() : () -> (i32, i32)
"test.op"(%a#0, %a#1) : (i32, i32) -> ()
"test.op"(%b#0, %c#1) : (i32, i32) -> ()
"test.op"(%c#0, %c#1) : (i32, i32) -> ()
"test.op"(%d#0, %d#1) : (i32, i32) -> ()
"test.op"(%e#0, %e#1) : (i32, i32) -> ()
pdl.pattern : benefit(1) {
  %t = pdl.type
  %kind = pdl.attribute : %t
  %pair = pdl.operation "test.op" {"kind" = %kind} -> (%t, %t : !pdl.type, !pdl.type)
  %low = pdl.result 0 of %pair
  %high = pdl.result 1 of %pair
  %root = pdl.operation "test.op" (%low, %high : !pdl.value, !pdl.value)
  pdl.rewrite %root {
    %new = pdl.operation "test.op" {"merged" = %kind, "prop1" = %kind}
    pdl.erase %root
    pdl.erase %pair
  }
}"""


def test_shared_op_attribute_types_and_erasure_match_apply_pdl():
    actual = apply_pass(ApplyPDLPass, TWO_RESULTS)
    assert actual == apply_pass(InterpretedPDLPass, TWO_RESULTS)
    assert actual.count("merged = 0 : i32") == 1


@pytest.mark.parametrize(
    ("match", "rewrite", "message"),
    [
        ("%r = pdl.operation", "pdl.erase %r", "has no op name"),
        ('%r = pdl.operation "arith.nope"', "pdl.erase %r", "there is no op arith.nope"),
        ('%r = pdl.operation "arith.addi"', "pdl.erase %r", "takes 2 operands, not 0"),
        ('%r = pdl.operation "test.op"', '%n = pdl.operation "test.op"', "would fire forever"),
        (
            '%v = pdl.operands\n%r = pdl.operation "test.op" (%v : !pdl.range<value>)',
            "pdl.erase %r",
            "pdl.operands is not supported",
        ),
        (
            '%r = pdl.operation "test.op"\npdl.apply_native_constraint "f"(%r : !pdl.operation)',
            "pdl.erase %r",
            "pdl.apply_native_constraint is not supported",
        ),
    ],
)
def test_pattern_that_cannot_be_compiled_is_refused(match, rewrite, message):
    text = f"pdl.pattern @p : benefit(1) {{ {match}\n pdl.rewrite %r {{ {rewrite} }} }}"
    with pytest.raises(UnsupportedError, match=f"cannot compile p: .*{message}"):
        apply_pass(ApplyPDLPass, text)


SUM = '%p = "test.op"() : () -> i32\n%s = arith.addi %p, %p : i32\n"test.op"(%s) : (i32) -> ()\n'


def test_cycle_is_reported():
    swap = format_pattern(("addi", "x", "y"), ("addi", "y", "x"), "@swap")
    with pytest.raises(RuleError, match="do not converge: swap -> swap"):
        apply_pass(ApplyPDLPass, SUM + swap)


def test_missing_file_is_named():
    with pytest.raises(InputError, match=r"absent\.mlir: No such file"):
        apply_pass(ApplyPDLPass, SUM, pdl_file="absent.mlir")


def test_patterns_of_a_file_are_listed_and_proved(tmp_path, capsys):
    path = tmp_path / "patterns.mlir"
    path.write_text(
        format_pattern(("muli", "x", 2), ("addi", "x", "x"), "@double")
        + format_pattern(("subi", 0, "x"), "x", "@wrong")
    )
    main(["list", str(path)])
    assert "matches arith.muli(x, arith.constant(value=2 : i32)" in capsys.readouterr().out
    with pytest.raises(SystemExit, match="1"):
        main(["prove", str(path)])
    verdicts = capsys.readouterr().out
    assert "proved        double" in verdicts
    assert "refuted       wrong" in verdicts
