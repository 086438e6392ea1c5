"""The prover refutes wrong rules and accepts their right twins."""

import re

import numpy as np
import pytest
from support.commands import run_command
from xdsl.dialects import arith, func, math, memref, vector
from xdsl.dialects.builtin import f16, f32, i1, i8
from xdsl.ir import Block

from vdialects.amdgpu_lib import FUNCTION_OPS
from vdialects.patterns.builder import OpBuilder
from vdialects.patterns.engine import (
    Op,
    const,
    element_is,
    has_flags,
    integer_in,
    python,
    rule,
    variables,
)
from vdialects.tools.prove.arithmetic import ARITHMETIC_SEMANTICS
from vdialects.tools.prove.check import check_rule
from vdialects.tools.prove.domain import Format
from vdialects.tools.prove.evaluation import evaluate_block, has_supported_types
from vdialects.tools.prove.sampled import SampledDomain, decode_floats, round_to_format
from vdialects.tools.prove.samples import generate_samples
from vdialects.tools.prove.symbolic import SymbolicDomain, z3

x, y, z, n, mask, outer = variables("x y z n mask outer")
add, sub, mul, div = map(Op, (arith.AddfOp, arith.SubfOp, arith.MulfOp, arith.DivfOp))
fma, power, sqrt = Op(math.FmaOp), Op(math.PowFOp), Op(math.SqrtOp)
addi, muli, shli, divsi, shrsi = map(
    Op, (arith.AddiOp, arith.MuliOp, arith.ShLIOp, arith.DivSIOp, arith.ShRSIOp)
)
shuffle = Op(vector.ShuffleOp, "mask")
pown = Op(FUNCTION_OPS["amdgpu_lib.pown"])
FAST = arith.FastMathFlagsAttr("fast")
NSZ = arith.FastMathFlagsAttr([arith.FastMathFlag("nsz")])
NINF = arith.FastMathFlagsAttr([arith.FastMathFlag("ninf")])
NSW = arith.IntegerOverflowAttr([arith.IntegerOverflowFlag.NSW])


def composed(x, y, mask, outer):
    return shuffle(x, y, [mask[k] if k >= 0 else -1 for k in outer])


def chain(x, n):
    return x if n == 1 else mul(chain(x, n - 1), x)


def case(name, pattern, result, expected, when=None):
    return pytest.param(rule(pattern, when=when, name=name)(result), expected, id=name)


reads_first = python(lambda mask, outer: max(outer) < len(mask))
WRONG = [
    case("fma of +0", fma(x, y, 0.0), lambda x, y: mul(x, y), "was 0.0 and is now -0.0"),
    case("unguarded pow", power(x, 0.5), lambda x: sqrt(x), "%x = -0.0: the result was 0.0"),
    case("pow of -inf", power(x, 0.5), lambda x: sqrt(x), "%x = -inf", has_flags("nsz")),
    case(
        "mask composed backwards",
        shuffle(shuffle(x, y, mask), z, outer),
        lambda x, y, mask, outer: shuffle(x, y, [outer[k] if k >= 0 else -1 for k in mask]),
        r"lane \d of the results was",
        python(lambda mask, outer: max(*mask, *outer) < len(mask) == len(outer)),
    ),
    case(
        "a lane dropped from the mask",
        shuffle(x, y, mask),
        lambda x, y, mask: shuffle(x, y, (-1, *mask[1:])),
        "is now poison",
    ),
    case("one third", div(x, 3), lambda x: mul(x, 1 / 3), "the result was"),
    case("x - x", sub(x, x), lambda: 0, "was nan and is now 0.0"),
    case("reassociation", add(add(x, y), z), lambda x, y, z: add(x, add(y, z)), "the result was"),
    case(
        "wrong algebra",
        sub(sub(x, y), z),
        lambda x, y, z: sub(x, sub(y, z)),
        "was",
        has_flags("reassoc", "nsz"),
    ),
    case("invented flags", add(x, y), lambda x, y: add(y, x, fastmath=FAST), "gains afn"),
    case(
        "invented nsz", add(x, y), lambda x, y: add(y, x, fastmath=NSZ), "was 0.0 and is now -0.0"
    ),
    case(
        "ninf on a step",
        div(x, y),
        lambda x, y: div(x, div(1, div(1, y, fastmath=NINF))),
        "is now poison",
        has_flags("ninf", "arcp"),
    ),
    case("invented nsw", muli(x, 2), lambda x: addi(x, x, overflowFlags=NSW), "is now poison"),
    case("shift for division", divsi(x, 2), lambda x: shrsi(x, 1), "%x = -1"),
    case(
        "one input in four billion",
        Op(arith.MinUIOp)(x, -1),
        lambda x, build: build.select(
            build.compare("eq", x, build.constant(123456789, x.type)), build.constant(0, x.type), x
        ),
        r"%x(\[\d\])? = 123456789",
        ~element_is(x, i8, i1),
    ),
    case(
        "long f16 chain",
        pown(x, const(n)),
        chain,
        "ULP off, where 4 are allowed",
        integer_in(n, 2, 20) & element_is(x, f16),
    ),
    case(
        "one predicate of ten",
        Op(arith.SelectOp)(Op(arith.CmpiOp, "predicate")(x, y, n), z, outer),
        lambda x, y: Op(arith.MinSIOp)(x, y),
        "results? was",
        python(lambda x, y, z, outer, n: (x, y) == (z, outer) and n in (2, 3, 6)),
    ),
    case("wrong type", add(x, y), lambda x: Op(arith.AddfOp)(x, x, type=i8), "invalid arith.addf"),
    case("crash", shuffle(x, y, mask), lambda mask: mask[99], "it raises IndexError"),
]
RIGHT = [
    case("x / 2", div(x, 2), lambda x: mul(x, 0.5), "proved", element_is(x, f16)),
    case("x - x", sub(x, x), lambda: 0, "proved", has_flags("nnan")),
    case("x + 0", add(x, 0), lambda x: x, "proved", has_flags("nsz")),
    case("x * 8", muli(x, 8), lambda x: shli(x, 3), "proved"),
    case(
        "composed mask",
        shuffle(shuffle(x, y, mask), z, outer),
        composed,
        "sampled.* mask of vector.shuffle is not tried at every value",
        reads_first,
    ),
    case("fma of -0", fma(x, y, -0.0), lambda x, y: mul(x, y), "proved|sampled"),
    case("reciprocal", div(x, 3), lambda x: mul(x, 1 / 3), "sampled", has_flags("arcp")),
    case(
        "guarded pow",
        power(x, 0.5),
        lambda x: sqrt(x),
        "sampled.* 1 on every value",
        has_flags("nsz", "ninf"),
    ),
    case("a load", memref.LoadOp, lambda: None, "out of reach: no semantics for memref.load"),
    case("never", add(x, y), lambda: None, "out of reach: its guard or its code declined"),
]


@pytest.mark.parametrize(("wrong", "expected"), WRONG)
def test_a_wrong_rule_is_refuted(wrong, expected):
    verdict = check_rule(wrong)
    assert verdict.outcome == "refuted"
    assert re.search(expected, verdict.detail.splitlines()[0]), verdict.detail


@pytest.mark.parametrize(("right", "expected"), RIGHT)
def test_a_right_rule_is_not(right, expected):
    verdict = check_rule(right)
    assert re.match(expected, f"{verdict.outcome}: {verdict.detail}"), verdict.detail


def test_rounding_and_bits_agree_with_numpy():
    bits, half = np.arange(1 << 16), Format.from_type(f16)
    with np.errstate(all="ignore"):
        values = decode_floats(bits.astype(object), half)
        np.testing.assert_array_equal(values, bits.astype(np.uint16).view(np.float16))
        between = np.concatenate([(values[1:] + values[:-1]) / 2, values * 1.0007])
        np.testing.assert_array_equal(round_to_format(between, half), between.astype(np.float16))


EXACT_OPS = [
    op for op in (*arith.Arith.operations, *math.Math.operations) if op.name in ARITHMETIC_SEMANTICS
]


@pytest.mark.parametrize("cls", EXACT_OPS, ids=lambda cls: cls.name)
def test_samples_and_z3_give_an_op_one_meaning(cls):
    i16 = type(i8)(16)
    pairs = [(a, b) for a in (f16, i8, f32, i16) for b in (a, i1, f16, f32, i8, i16)]
    source, target = next(
        pair for pair in pairs if has_supported_types(cls.name, pair[:1], pair[1:])
    )
    predicates = {"arith.cmpi": range(10), "arith.cmpf": range(16)}.get(cls.name, [None])
    block = Block(arg_types=[source] * len(cls.get_irdl_definition().operands))
    for argument, name in zip(block.args, "abc", strict=False):
        argument.name_hint = name
    build = OpBuilder(None).into(block)
    results = [build(cls, *block.args, type=target, predicate=p) for p in predicates]
    block.add_op(func.ReturnOp(*results))

    inputs = generate_samples(
        {f"%{argument.name_hint}": Format.from_type(source) for argument in block.args}
    )
    count, symbolic = len(inputs["%a"].value), SymbolicDomain()
    with np.errstate(all="ignore"):
        sampled = evaluate_block(block, SampledDomain(inputs, count))
    terms = evaluate_block(block, symbolic)
    for k in range(0, count, 1 + count * len(results) // 80):
        given = []
        for name, lane in symbolic.arguments.items():
            number = symbolic.make_constant(inputs[name].value[k], Format.from_type(source))
            given += [(lane.value, number), (lane.poison, z3.BoolVal(bool(inputs[name].poison[k])))]
        for term, lane in zip(terms, sampled, strict=True):
            same = term.value == symbolic.make_constant(lane.value[k], Format.from_type(target))
            claim = term.poison if lane.poison[k] else ~term.poison & same
            assert z3.is_true(z3.simplify(z3.substitute(claim, *given))), given


USER_RULES = '''
from xdsl.dialects import arith
from vdialects.patterns.engine import Op, has_flags, rule, variables

(x,) = variables("x")
add = Op(arith.AddfOp)

@rule(add(x, 0), when=has_flags("nsz"))
def right(x):
    """Only the sign of a zero can change."""
    return x

@rule(add(x, 0))
def wrong(x):
    return x
'''


def test_the_command_prints_a_counterexample_and_fails(tmp_path):
    (path := tmp_path / "mine.py").write_text(USER_RULES)
    run = run_command("vd-rules", "prove", path)
    assert run.returncode == 1
    assert "refuted       wrong: with %x = -0.0: the result was 0.0 and is now -0.0" in run.stdout
    assert "arith.addf %x" in run.stdout
    assert run.stdout.endswith("1 proved, 1 refuted\n")


def test_the_command_lists_rules(tmp_path):
    (path := tmp_path / "mine.py").write_text(USER_RULES)
    assert run_command("vd-rules", "list", path, "--only", "r*").stdout.splitlines() == [
        "mine",
        "  right: Only the sign of a zero can change.",
        "    matches arith.addf(x, 0)",
        "    when flags nsz",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "mine.py: No such file or directory"),
        ("", "mine.py holds no rule"),
        ("def (", "cannot import .*mine.py: SyntaxError"),
        (USER_RULES.replace("def wrong(x)", "def wrong(y)"), "mine.py:13: rule wrong: it takes y"),
    ],
    ids=["missing", "empty", "not python", "malformed"],
)
def test_a_bad_module_gets_one_line(tmp_path, text, message):
    if text is not None:
        (tmp_path / "mine.py").write_text(text)
    run = run_command("vd-rules", "prove", tmp_path / "mine.py")
    assert run.returncode == 1
    assert re.fullmatch(f"error: .*{message}.*\n", run.stderr), run.stderr
