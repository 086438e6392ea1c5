"""Terms on a user's dialect: declared properties and types, regions, and errors."""

from enum import StrEnum, auto

import pytest
from xdsl.context import Context
from xdsl.dialects import arith, builtin, func, memref, scf, test
from xdsl.dialects.builtin import (
    ArrayAttr,
    DenseArrayBase,
    FloatAttr,
    IndexType,
    IntegerAttr,
    IntegerType,
    UnitAttr,
    VectorType,
    f32,
    i8,
    i32,
    i64,
)
from xdsl.dialects.utils import EnumAttribute
from xdsl.ir import Dialect, SpacedOpaqueSyntaxAttribute
from xdsl.irdl import (
    IRDLOperation,
    attr_def,
    irdl_attr_definition,
    irdl_op_definition,
    operand_def,
    opt_prop_def,
    prop_def,
    region_def,
    result_def,
    traits_def,
)
from xdsl.parser import Parser
from xdsl.pattern_rewriter import PatternRewriteWalker
from xdsl.traits import Pure

from vdialects.patterns.engine import (
    Op,
    RuleError,
    RuleSet,
    apply_greedily,
    const,
    rule,
    type_like,
    variables,
    yields,
)


class Rounding(StrEnum):
    UP = auto()
    DOWN = auto()


@irdl_attr_definition
class RoundingAttr(EnumAttribute[Rounding], SpacedOpaqueSyntaxAttribute):
    name = "dsp.rounding"


@irdl_op_definition
class ShiftOp(IRDLOperation):
    name = "dsp.shift"
    value, result = operand_def(i32), result_def(i32)
    amount = prop_def(IntegerAttr[i8])
    saturate = opt_prop_def(UnitAttr)
    traits = traits_def(Pure())


@irdl_op_definition
class FilterOp(IRDLOperation):
    name = "dsp.filter"
    value, result = operand_def(i32), result_def(f32)
    delay = attr_def(IntegerAttr[IndexType])
    gain = prop_def(FloatAttr[builtin.Float32Type])
    taps = prop_def(DenseArrayBase[builtin.I32])
    axes = prop_def(ArrayAttr[IntegerAttr[i32]])
    rounding = prop_def(RoundingAttr)
    any_width = prop_def(IntegerAttr)
    traits = traits_def(Pure())


@irdl_op_definition
class MapOp(IRDLOperation):
    name = "dsp.map"
    value, result, body = operand_def(), result_def(), region_def()
    traits = traits_def(Pure())


x, y, a, b, n, t, rest = variables("x y a b n t rest")
shift, filter_, map_ = Op(ShiftOp, "amount"), Op(FilterOp), Op(MapOp)
addi, addf, negf, select = Op(arith.AddiOp), Op(arith.AddfOp), Op(arith.NegfOp), Op(arith.SelectOp)
DSP = Dialect("dsp", [ShiftOp, FilterOp, MapOp], [RoundingAttr])


def parse_body(text):
    context = Context()
    for dialect in (
        builtin.Builtin,
        arith.Arith,
        func.Func,
        memref.MemRef,
        scf.Scf,
        test.Test,
        DSP,
    ):
        context.load_dialect(dialect)
    arguments = "%c: i1, %x: i32, %f: f32, %v: vector<4x2xf32>, %m: memref<4xi32>, %i: index"
    return Parser(context, f"func.func @f({arguments}) {{\n{text}\nreturn }}").parse_module()


def rewrite(text, type, *rules):
    """Return the op that defines %r, which has `type`, after `rules` have run on `text`."""
    module = parse_body(f'{text}\n"test.op"(%r) : ({type}) -> ()')
    apply_greedily(RuleSet(rules), module)
    module.verify()
    return module.ops.first.body.block.last_op.prev_op.operands[0].owner


def format_shift(amount, extra=""):
    return f'%r = "dsp.shift"(%x) <{{amount = {amount} : i8{extra}}}> : (i32) -> i32'


FILTER = """%r = "dsp.filter"(%x) <{gain = 0.1 : f32, taps = array<i32: 1, 2>, axes = [3 : i32],
  rounding = #dsp<rounding up>, any_width = 5 : i16}> {delay = 7 : index} : (i32) -> f32"""


def test_python_values_match_and_build_as_declared():
    @rule(filter_(x, delay=7, gain=0.1, taps=[1, 2], axes=[3], rounding="up", any_width=n))
    def retune(x, n):
        return filter_(x, delay=8, gain=2, taps=[3], axes=(1, 2), rounding="down", any_width=n + 1)

    op = rewrite(FILTER, "f32", retune)
    assert op.attributes == {"delay": IntegerAttr(8, IndexType())}
    assert op.properties == {
        "gain": FloatAttr(2.0, f32),
        "taps": DenseArrayBase.from_list(i32, [3]),
        "axes": ArrayAttr([IntegerAttr(1, i32), IntegerAttr(2, i32)]),
        "rounding": RoundingAttr(Rounding.DOWN),
        "any_width": IntegerAttr(6, 16),
    }


@pytest.mark.parametrize(("extra", "amount"), [(", saturate", 1), ("", 33)])
def test_unit_flag_is_a_bool(extra, amount):
    unset = rule(shift(x, 33, saturate=True))(lambda x: shift(x, 1, saturate=False))
    op = rewrite(format_shift(33, extra), "i32", unset)
    assert op.properties == {"amount": IntegerAttr(amount, i8)}


def test_builder_converts_properties():
    @rule(addi(x, x))
    def double(x, build):
        return build(ShiftOp, x, amount=1, saturate=True)

    op = rewrite("%r = arith.addi %x, %x : i32", "i32", double)
    assert op.properties == {"amount": IntegerAttr(1, i8), "saturate": UnitAttr()}


def test_inner_term_takes_its_declared_type():
    @rule(Op(arith.SIToFPOp)(x))
    def through_filter(x):
        return addf(filter_(x, delay=0, gain=1, taps=[], axes=[], rounding="up", any_width=0), 1)

    op = rewrite("%r = arith.sitofp %x : i32 to f32", "f32", through_filter)
    assert op.operand_types == (f32, f32)


def test_lost_property_is_refused_at_the_definition():
    with pytest.raises(
        RuleError, match=r"py:\d+: rule wrap: .* without the matched one's saturate"
    ):
        rule(shift(x, 33), name="wrap")(lambda x: shift(x, 1))


def test_property_may_be_dropped_on_request():
    wrap = rule(shift(x, 33))(lambda x: shift(x, 1, saturate=None))
    assert rewrite(format_shift(33, ", saturate"), "i32", wrap).saturate is None


def test_lost_property_is_refused_at_the_rewrite_if_the_function_needs_values():
    @rule(shift(x, a))
    def wrap(x, a):
        return shift(x, a % 32) if a > 31 else None

    assert rewrite(format_shift(33), "i32", wrap).amount == IntegerAttr(1, i8)
    with pytest.raises(RuleError, match=r"rule wrap returned .* the matched one's saturate"):
        rewrite(format_shift(33, ", saturate"), "i32", wrap)


def test_rebuilt_access_keeps_its_cache_hint():
    load = Op(memref.LoadOp)
    through_cast = rule(load(Op(memref.CastOp)(x), *rest))(lambda x, rest: load(x, *rest))
    text = """%w = "memref.cast"(%m) : (memref<4xi32>) -> memref<?xi32>
    %r = "memref.load"(%w, %i) <{nontemporal = true}> : (memref<?xi32>, index) -> i32"""
    op = rewrite(text, "i32", through_cast)
    assert (op.memref.name_hint, bool(op.nontemporal.value.data)) == ("m", True)


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        (shift(x, 300), "amount of dsp.shift cannot be 300"),
        (shift(x, "one"), "amount of dsp.shift cannot be 'one'"),
        (shift(x, 0.5), "amount of dsp.shift cannot be 0.5"),
        (shift(x, IntegerAttr(1, i64)), "amount of dsp.shift cannot be"),
        (filter_(x, rounding="near"), "cannot be 'near'; it takes up, down"),
        (shift(x, a, type=f32), "the result of dsp.shift cannot have type f32"),
        (shift(x, a, type="i32"), "a type is an attribute"),
        (shift(x, a, type=type_like(VectorType)), "cannot have type vector"),
        (shift(x.of_type(i64), a), "operand 0 of dsp.shift cannot be x : i64"),
        (shift(filter_(x), a), r"operand 0 of dsp.shift cannot be dsp.filter\(x\)"),
        (addi(x, 0.5), "operand 1 of arith.addi cannot be 0.5"),
        (addi(x, y, type=(t, t)), "has 1 results, not 2"),
        (addi(x, Op(memref.DeallocOp)(y)), "has no result, so it cannot be an operand"),
        (Op(scf.IfOp)(1), "write True or False"),
        (negf(x, type=type_like(VectorType, lanes=n)), "has no parameter lanes; it has"),
    ],
)
def test_pattern_that_cannot_match_is_refused(pattern, message):
    with pytest.raises(RuleError, match=message):
        rule(pattern)(lambda: None)


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (lambda x: shift(x, 300), r"invalid dsp.shift \{amount = 300 : i64\} : \(i32\) -> \(i32\)"),
        (lambda x: Op(ShiftOp)(x), "invalid dsp.shift .* 'amount' expected"),
        (lambda x: addi(x, const(1, i64)), r"invalid arith.addi .* \(i32, i64\)"),
        (lambda x, build: build(arith.NegfOp, x), "invalid arith.negf"),
        (lambda x: shift(x, object()), "as amount of dsp.shift"),
    ],
)
def test_rule_that_builds_an_invalid_op_is_named(result, message):
    bad = rule(Op(arith.MuliOp)(x, x), name="bad")(result)
    text = "%r = arith.muli %x, %x : i32"
    with pytest.raises(RuleError, match=f"rule bad .*{message}"):
        rewrite(text, "i32", bad)
    with pytest.raises(Exception, match=f"rule bad .*{message}"):
        PatternRewriteWalker(RuleSet([bad])).rewrite_module(parse_body(text))


def test_required_lowering_may_convert_types_in_steps():
    widen = rule(Op(arith.MuliOp)(x, x), name="widen")(lambda x: addi(x, const(1, i64)))
    narrow = rule(addi(x, const(1, i64)), name="narrow")(lambda x: addi(x, 1))
    module = parse_body('%r = arith.muli %x, %x : i32\n"test.op"(%r) : (i32) -> ()')
    assert apply_greedily(RuleSet([widen, narrow]).require(), module) == {"widen": 1, "narrow": 1}
    module.verify()


@pytest.mark.parametrize(
    ("type", "captures"),
    [
        (type_like(VectorType, element_type=t, shape=[n, *rest]), {"t": f32, "n": 4, "rest": (2,)}),
        (type_like(VectorType, shape=n), {"n": (4, 2)}),
        (type_like(VectorType, shape=[4, n], element_type=f32), {"n": 2}),
        (type_like(VectorType, shape=[n, n]), None),
        (type_like(VectorType, shape=[n]), None),
        (type_like(VectorType, element_type=type_like(IntegerType, width=n)), None),
    ],
    ids=str,
)
def test_parts_of_a_type_are_captured(type, captures):
    seen = []
    record = eval(f"lambda {', '.join(captures or ())}: seen.append(locals())", {"seen": seen})
    rewrite(
        "%r = arith.negf %v : vector<4x2xf32>", "vector<4x2xf32>", rule(negf(x, type=type))(record)
    )
    assert seen == ([captures] if captures else [])


@pytest.mark.parametrize(("high", "name"), [("%high", "arith.muli"), ("%other", "arith.addi")])
def test_results_of_one_term_belong_to_one_op(high, name):
    pair = Op(arith.MulUIExtendedOp)(x, y, type=(t, t))
    merge = rule(addi(pair, pair.result(1)))(lambda x, y: Op(arith.MuliOp)(x, y))
    text = f"""%low, %high = arith.mului_extended %x, %x : i32
    %unused, %other = arith.mului_extended %x, %x : i32
    %r = arith.addi %low, {high} : i32"""
    assert rewrite(text, "i32", merge).name == name


def test_boolean_literals_match_i1_only():
    @rule(select(x, True, False))
    def drop_select(x):
        return x

    text = "%t = arith.constant -1 : T\n%z = arith.constant 0 : T\n%r = arith.select %c, %t, %z : T"
    assert rewrite(text.replace("T", "i32"), "i32", drop_select).name == "arith.select"
    assert rewrite(text.replace("T", "i1"), "i1", drop_select).args[0].name_hint == "c"


MAP = """%r = "dsp.map"(%v) ({ ^bb0(%e: f32):
  %n = arith.negf %e : f32
  "test.termop"(%n) : (f32) -> ()
}) : (vector<4x2xf32>) -> vector<4x2xf32>"""


@pytest.mark.parametrize("is_captured", [False, True])
def test_region_is_built_with_arguments(is_captured):
    @rule(map_(x, yields(negf(y), args=[y])))
    def subtract_from_zero(x, y):
        argument = y if is_captured else a.of_type(f32)
        return map_(x, yields(Op(arith.SubfOp)(-0.0, argument), args=[argument]))

    block = rewrite(MAP, "vector<4x2xf32>", subtract_from_zero).body.block
    assert [op.name for op in block.ops] == ["arith.constant", "arith.subf", "test.termop"]
    assert block.last_op.prev_op.rhs is block.args[0]


def test_value_that_leaves_its_region_is_refused():
    leak = rule(map_(x, yields(negf(y))), name="leak")(lambda x, y: map_(x, yields(y)))
    with pytest.raises(RuleError, match=r"rule leak returned %e outside its region of dsp\.map"):
        rewrite(MAP, "vector<4x2xf32>", leak)


def test_captured_constant_moves_out_of_its_region():
    to_select = rule(Op(scf.IfOp)(a, yields(x), yields(y)))(lambda a, x, y: select(a, x, y))
    text = """%r = scf.if %c -> (i32) { %k = arith.constant 3 : i32
      scf.yield %k : i32 } else { scf.yield %x : i32 }"""
    op = rewrite(text, "i32", to_select)
    assert op.lhs.owner.next_op is op
