"""Terms with variadic operands, several results, type variables and regions."""

import pytest
from xdsl.context import Context
from xdsl.dialects import arith, builtin, func, memref, scf
from xdsl.dialects.builtin import i1
from xdsl.parser import Parser

from vdialects.patterns.engine import (
    Op,
    RuleError,
    RuleSet,
    apply_greedily,
    bit_width,
    const,
    equals,
    inline_block,
    is_invariant,
    rule,
    variables,
    yields,
)

x, y, c, t, m, rest, body, other = variables("x y c t m rest body other")
load, store, addi = Op(memref.LoadOp), Op(memref.StoreOp), Op(arith.AddiOp, commutative=True)
if_, for_, select = Op(scf.IfOp), Op(scf.ForOp), Op(arith.SelectOp)


def rewrite(text, *rules):
    """Return the firing count and the op names of a function with the body `text`."""
    context = Context()
    for dialect in (builtin.Builtin, arith.Arith, func.Func, memref.MemRef, scf.Scf):
        context.load_dialect(dialect)
    module = Parser(
        context,
        "func.func @f(%c: i1, %x: i32, %y: i32, %i: index, %j: index, %m: memref<4x4xi32>) -> i32 {"
        f"{text}\n return %r : i32 }}",
    ).parse_module()
    count = apply_greedily(RuleSet(rules), module).total()
    module.verify()
    return count, " ".join(op.name.partition(".")[2] for op in list(module.walk())[2:-1])


def test_variadic_operands_are_matched_and_built_for_an_op_without_results():
    @rule(store(x, Op(memref.CastOp)(m), *rest))
    def store_through_cast(x, m, rest):
        return store(x, m, *rest)

    text = """%v = "memref.cast"(%m) : (memref<4x4xi32>) -> memref<?x?xi32>
    memref.store %x, %v[%i, %j] : memref<?x?xi32>
    %r = arith.addi %x, %y : i32"""
    assert rewrite(text, store_through_cast) == (1, "store addi")


@pytest.mark.parametrize(("subscripts", "count"), [("%i, %j", 1), ("%j, %i", 0)])
def test_repeated_variadic_matches_the_same_values(subscripts, count):
    @rule(store(load(m, *rest), m, *rest))
    def drop_store():
        return ()

    text = f"""%r = memref.load %m[%i, %j] : memref<4x4xi32>
    memref.store %r, %m[{subscripts}] : memref<4x4xi32>"""
    assert rewrite(text, drop_store)[0] == count


def test_lists_match_operand_segments():
    @rule(load(Op(memref.SubviewOp)(m, [x, y], [], [*other]), *rest))
    def load_origin(m, x, y, other):
        assert other == ()
        return load(m, x, y)

    type = "memref<1x1xi32, strided<[4, 1], offset: ?>>"
    text = f"""%v = memref.subview %m[%i, %j] [1, 1] [1, 1] : memref<4x4xi32> to {type}
    %r = memref.load %v[%i, %i] : {type}"""
    assert rewrite(text, load_origin) == (1, "load")


@pytest.mark.parametrize(("result", "count"), [("%low", 0), ("%high", 1)])
def test_result_index_selects_one_result(result, count):
    multiply = Op(arith.MulUIExtendedOp)

    @rule(addi(multiply(x, y).result(1), x))
    def swap(x, y):
        product = multiply(y, x, type=(x.type, x.type))
        return Op(arith.SubiOp)(product.result(1), product)

    text = f"""%low, %high = arith.mului_extended %x, %y : i32
    %r = arith.addi {result}, %x : i32"""
    assert rewrite(text, swap) == (count, f"mului_extended {'subi' if count else 'addi'}")


@pytest.mark.parametrize(("source", "count"), [("%x : i32", 1), ("%c : i1", 0)])
def test_type_variable_matches_equal_types(source, count):
    @rule(Op(arith.TruncIOp)(Op(arith.ExtSIOp)(x.of_type(t)), type=t))
    def drop_casts(x):
        return x

    text = f"%w = arith.extsi {source} to i64\n%r = arith.trunci %w : i64 to i32"
    assert rewrite(text, drop_casts)[0] == count


BRANCH = """%r = scf.if %c -> (i32) {{ {}
  %s = arith.addi %x, %y : i32
  scf.yield %s : i32
}} else {{ scf.yield %x : i32 }}"""
STORE = "memref.store %x, %m[%i, %j] : memref<4x4xi32>"


def test_region_matches_only_if_the_pattern_covers_its_ops():
    @rule(if_(c, yields(addi(x, y)), yields(x)))
    def hoist_addition(c, x, y):
        return addi(x, if_(c, yields(y), yields(0)))

    assert rewrite(BRANCH.format(""), hoist_addition) == (1, "if yield constant yield addi")
    assert rewrite(BRANCH.format(STORE), hoist_addition)[0] == 0


def test_captured_blocks_move_to_the_new_op():
    @rule(if_(c, yields(addi(x, y), block=body), yields(x, block=other)))
    def hoist_addition(c, x, y, body, other):
        return addi(x, if_(c, yields(y, block=body), yields(0, block=other)))

    expected = "if store yield constant yield addi"
    assert rewrite(BRANCH.format(STORE), hoist_addition) == (1, expected)


def test_captured_block_is_inlined():
    @rule(if_(c, yields(x, block=body), yields(y)))
    def speculate(c, x, y, body, build):
        inline_block(body, build)
        return select(c, x, y)

    assert rewrite(BRANCH.format(""), speculate) == (1, "addi select")


def test_rewrite_in_a_region_requeues_its_op():
    @rule(addi(x, y))
    def drop_addition(x):
        return x

    @rule(if_(c, yields(x), yields(x)))
    def drop_branch(x):
        return x

    assert rewrite(BRANCH.format(""), drop_addition, drop_branch) == (2, "")


@pytest.mark.parametrize(("step", "count"), [("%y", 1), ("%a", 0)])
def test_block_arguments_are_captured(step, count):
    @rule(for_(*rest, c, yields(addi(x, y), args=[other, x])), when=is_invariant(y))
    def drop_loop(c):
        return c

    text = f"""%r = scf.for %k = %i to %j step %i iter_args(%a = %x) -> (i32) {{
      %s = arith.addi %a, {step} : i32
      scf.yield %s : i32 }}"""
    assert rewrite(text, drop_loop)[0] == count


@pytest.mark.parametrize(("number", "count"), [(2, 1), (3, 0), (16, 0), (0, 0)])
def test_comparisons_of_captures_are_guards(number, count):
    guard = (c > 0) & (c * 2 < bit_width(x)) & equals(c % 2, 0)
    assert guard.text == "c > 0 and (c * 2) < width(x) and (c % 2) == 0"

    @rule(addi(x, const(c)), when=guard)
    def clamp(x):
        return Op(arith.SubiOp)(x, select(Op(arith.CmpiOp)(x, 0, predicate="slt"), 0, x))

    text = f"%k = arith.constant {number} : i32\n%r = arith.addi %x, %k : i32"
    assert rewrite(text, clamp)[0] == count


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        (load(m, *rest, *other), "two variadic patterns"),
        (addi(x, y).result(1), "has no result 1"),
        (addi(x, y, yields()), "has 0 regions, not 1"),
        (Op(memref.SubviewOp)(m, [x]), "takes 4 operands or lists, not 2"),
        (addi(x, y, type=x), "x captures both"),
    ],
)
def test_malformed_pattern_is_refused(pattern, message):
    with pytest.raises(RuleError, match=message):
        rule(pattern)(lambda: None)


def test_unknown_predicate_is_refused():
    with pytest.raises(RuleError, match="has no predicate lt; it has eq"):
        rule(Op(arith.CmpiOp)(x, y, predicate="lt", type=i1))(lambda x: x)
