"""The identities that xDSL's `arith`, `memref` and `scf` canonicalise by, written as term rules.

xDSL has none for `vector`. Hoisting the constants out of an `scf.for` is absent, because no term
matches an arbitrary op of a block.
"""

import operator

import numpy as np
import pytest
from xdsl.context import Context
from xdsl.dialects import arith, builtin, func, memref, scf, test
from xdsl.parser import Parser

from vdialects.patterns.engine import (
    Op,
    RuleSet,
    Term,
    apply_greedily,
    const,
    empty_region,
    has_flags,
    inline_block,
    is_constant,
    python,
    rule,
    satisfies,
    single_use,
    variables,
    yields,
)

x, y, c, d, p, step, inner, rest, inits, body, other = variables(
    "x y c d p step inner rest inits body other"
)
OPS = {cls.name.removeprefix("arith."): cls for cls in arith.Arith.operations}
select, if_, for_ = Op(arith.SelectOp), Op(scf.IfOp), Op(scf.ForOp)
cmpi, cmpf = Op(arith.CmpiOp, "predicate"), Op(arith.CmpfOp, "predicate")
subview = Op(memref.SubviewOp, "static_offsets", "static_sizes", "static_strides")
CASES = {}
"""For each identity: its rule, a program, and the expression that %r then has."""


def identity(name, text, expected, *patterns, when=None):
    def add_case(result):
        CASES[name] = (rule(*patterns, when=when, name=name)(result), text, expected)

    return add_case


def format_binary(name, lhs, rhs, type="i32"):
    """Return `%r = name(lhs, rhs)`, where each operand is a value's name or a number."""
    lines, operands = [], []
    for index, operand in enumerate((lhs, rhs)):
        if not isinstance(operand, str):
            lines.append(f"%k{index} = arith.constant {operand} : {type}")
        operands.append(operand if isinstance(operand, str) else f"%k{index}")
    return "\n".join([*lines, f"%r = arith.{name} {', '.join(operands)} : {type}"])


def add_integer_identities():
    units = dict.fromkeys("addi subi ori xori shli shrui shrsi".split(), 0)
    units |= dict.fromkeys("muli divui divsi floordivsi ceildivsi ceildivui".split(), 1)
    for name, unit in units.items():
        text = format_binary(name, "%x", unit)
        identity(f"{name}_unit", text, "x", Op(OPS[name])(x, unit))(lambda x: x)
    for name in ("muli", "andi"):
        identity(f"{name}_zero", format_binary(name, "%x", 0), "0", Op(OPS[name])(x, 0))(lambda: 0)
    add_integer_fold("addi", operator.add, "-2147483641")
    add_integer_fold("subi", operator.sub, "2147483635")
    add_integer_fold("muli", operator.mul, "-30")
    add_integer_fold("andi", operator.and_, "8")
    add_integer_fold("ori", operator.or_, "2147483647")
    add_integer_fold("xori", operator.xor, "2147483639")


def add_integer_fold(name, function, expected):
    op, text = Op(OPS[name]), format_binary(name, 2**31 - 3, 10)
    identity(f"{name}_fold", text, expected, op(const(c), const(d)))(lambda c, d: function(c, d))
    if name != "subi":
        text, pattern = format_binary(name, 7, "%x"), op(const(c), x)
        add_case = identity(f"{name}_swap", text, f"{name}(x, 7)", pattern, when=~is_constant(x))
        add_case(lambda x, c: op(x, c))


def add_float_identities(name, function, expected, reassociated=None):
    op = Op(OPS[name], commutative=reassociated is not None)

    @identity(
        f"{name}_fold", format_binary(name, -3.0, 0.0, "f32"), expected, op(const(c), const(d))
    )
    def fold(c, d):
        with np.errstate(all="ignore"):
            return float(function(np.float64(c), np.float64(d)))

    if reassociated is not None:
        text = f"""%a = arith.constant 3.0 : f32
        %b = arith.constant 5.0 : f32
        %s = arith.{name} %a, %f fastmath<reassoc> : f32
        %r = arith.{name} %s, %b fastmath<reassoc> : f32"""
        guard = has_flags("reassoc") & has_flags("reassoc", of=inner) & single_use(inner)
        pattern = op(op(const(c), x).named(inner), const(d))
        add_case = identity(f"{name}_reassociate", text, reassociated, pattern, when=guard)
        add_case(lambda x, c, d: op(function(c, d), x))


def add_extreme_identity(name, predicates):
    text = f"""%t = arith.cmpf {predicates[1]}, %f, %g fastmath<nnan,nsz> : f32
    %r = arith.select %t, %f, %g : f32"""
    patterns = [select(cmpf(x, y, predicate).named(inner), x, y) for predicate in predicates]
    guard = has_flags("nnan", "nsz", of=inner)
    identity(name, text, f"{name}(f, g)", *patterns, when=guard)(lambda x, y: Op(OPS[name])(x, y))


def add_comparison_identity(holds, predicates):
    text, patterns = (
        f"%r = arith.cmpi {predicates[1]}, %x, %x : i32",
        [cmpi(x, x, p) for p in predicates],
    )
    identity(f"cmpi_{holds}".lower(), text, str(-holds), *patterns)(lambda: holds)


add_integer_identities()
add_float_identities("addf", operator.add, "-3.0", "addf(8.0, f)")
add_float_identities("mulf", operator.mul, "-0.0", "mulf(15.0, f)")
add_float_identities("subf", operator.sub, "-3.0")
add_float_identities("divf", operator.truediv, "-inf")
add_extreme_identity("maximumf", ["ogt", "oge", "ugt", "uge"])
add_extreme_identity("minimumf", ["olt", "ole", "ult", "ule"])
add_comparison_identity(True, ["eq", "sle", "sge", "ule", "uge"])
add_comparison_identity(False, ["ne", "slt", "sgt", "ult", "ugt"])

SELECT = "%r = arith.select {} : {}"
identity("select_true", SELECT.format("%true, %x, %y", "i32"), "x", select(True, x, y))(lambda x: x)
identity("select_false", SELECT.format("%false, %x, %y", "i32"), "y", select(False, x, y))(
    lambda y: y
)
identity("select_same", SELECT.format("%p, %x, %x", "i32"), "x", select(p, x, x))(lambda x: x)
identity("select_condition", SELECT.format("%p, %true, %false", "i1"), "p", select(p, True, False))(
    lambda p: p
)


@identity(
    "select_negation",
    SELECT.format("%p, %false, %true", "i1"),
    "xori(p, -1)",
    select(p, False, True),
)
def negate_condition(p):
    return Op(arith.XOrIOp)(p, True)


OUTER, INNER = (f"memref<{n}xi32, strided<[1], offset: {k}>>" for n, k in ((8, 2), (4, 5)))


@identity(
    "subview_of_subview",
    f"""%v = memref.subview %m[2] [8] [1] : memref<16xi32> to {OUTER}
    %r = memref.subview %v[3] [4] [1] : {OUTER} to {INNER}""",
    "subview[5](m)",
    subview(subview(x, c, other, step), d, rest, step),
    when=satisfies("{} are all 1", lambda strides: set(strides) == {1}, step),
)
def merge_subviews(x, c, d, rest, step):
    return subview(x, [first + second for first, second in zip(c, d, strict=True)], rest, step)


alloc = Op(memref.AllocOp)(*rest).named(inner)


@identity(
    "unused_alloc",
    "%a = memref.alloc() : memref<4xi32>\nmemref.dealloc %a : memref<4xi32>",
    "",
    Op(memref.DeallocOp)(alloc),
    alloc,
    when=python(lambda inner, root: all(use.operation is root for use in inner.uses)),
)
def erase_unused_buffer():
    return ()


LOOP = """%end = arith.constant {} : i32
%two = arith.constant 2 : i32
%r = scf.for %i = %two to %end step %two iter_args(%s = %x) -> (i32) : i32 {{
  %t = arith.muli %s, %i : i32
  scf.yield %t : i32
}}"""
loop_body = yields(*rest, block=body)
identity(
    "empty_loop",
    LOOP.format(2),
    "x",
    for_(const(c), const(d), step, *inits, loop_body),
    when=c >= d,
)(lambda inits: inits)


@identity(
    "single_iteration",
    LOOP.format(4),
    "muli(x, 2)",
    for_(const(c, p), const(d), const(step), *inits, loop_body),
    when=(c < d) & (d - c <= step),
)
def inline_loop(c, p, inits, body, build):
    return inline_block(body, build, [build.constant(c, p), *inits])


def inline_body(body, build):
    return inline_block(body, build)


BRANCH = """%r = scf.if {} -> (i32) {{
  %s = arith.addi %x, %y : i32
  scf.yield %s : i32
}} else {{ scf.yield %y : i32 }}"""
any_block = yields(*inits, block=other)
identity("if_true", BRANCH.format("%true"), "addi(x, y)", if_(True, loop_body))(inline_body)
identity("if_false", BRANCH.format("%false"), "y", if_(False, any_block, loop_body))(inline_body)
identity(
    "if_false_without_else",
    'scf.if %false { "test.op"() : () -> () }',
    "",
    if_(False, any_block, empty_region()),
)(lambda: ())
identity(
    "execute_region",
    "%r = scf.execute_region -> i32 { %s = arith.subi %x, %y : i32\n scf.yield %s : i32 }",
    "subi(x, y)",
    Op(scf.ExecuteRegionOp)(loop_body),
)(inline_body)


def format_expression(value):
    if not hasattr(op := value.owner, "results"):
        return value.name_hint
    if op.name == "arith.constant":
        return str(op.value.value.data)
    offsets = list(op.static_offsets.get_values()) if op.name == "memref.subview" else ""
    return f"{op.name.partition('.')[2]}{offsets}({', '.join(map(format_expression, op.operands))})"


@pytest.mark.parametrize("name", CASES)
def test_identity_fires_as_a_term_rule(name):
    member, text, expected = CASES[name]
    context = Context()
    for dialect in (builtin.Builtin, arith.Arith, func.Func, memref.MemRef, scf.Scf, test.Test):
        context.load_dialect(dialect)
    module = Parser(
        context,
        f"""func.func @f(%x: i32, %y: i32, %f: f32, %g: f32, %p: i1, %m: memref<16xi32>) {{
        %true = arith.constant true
        %false = arith.constant false
        {text}
        return }}""",
    ).parse_module()
    block = module.ops.first.body.block
    use = test.TestOp(block.last_op.prev_op.results)
    block.insert_op_before(use, block.last_op)
    assert all(isinstance(pattern, Term) for pattern in member.patterns)
    assert apply_greedily(RuleSet([member]), module).keys() == {name}
    module.verify()
    assert "".join(map(format_expression, use.operands)) == expected
    assert expected or block.first_op is use
