"""The prover generates instances of a user's ops from their definitions, or takes them from IR."""

from functools import reduce
from textwrap import dedent

import pytest
from xdsl.dialects import arith
from xdsl.dialects.builtin import IntegerAttr, TensorType, UnitAttr, f32, i16, i32, i64
from xdsl.irdl import (
    AttrSizedOperandSegments,
    IRDLOperation,
    RangeOf,
    attr_def,
    irdl_op_definition,
    irdl_to_attr_constraint,
    operand_def,
    opt_operand_def,
    opt_prop_def,
    prop_def,
    region_def,
    result_def,
    traits_def,
    var_operand_def,
)
from xdsl.traits import IsTerminator, Pure, RecursiveMemoryEffect
from xdsl.utils.exceptions import VerifyException

from vdialects.errors import InputError
from vdialects.patterns.engine import Op, RuleSet, inline_block, rule, variables, yields
from vdialects.tools.commands.rules import main
from vdialects.tools.prove.check import check_rule


@irdl_op_definition
class CopyOp(IRDLOperation):
    name = "signal.copy"
    value, result = operand_def(i32), result_def(i32)
    invert = opt_prop_def(UnitAttr)
    traits = traits_def(Pure())


@irdl_op_definition
class OffsetOp(IRDLOperation):
    name = "signal.offset"
    value, result = operand_def(i16), result_def(i16)
    amount = attr_def(IntegerAttr[i16])
    traits = traits_def(Pure())


@irdl_op_definition
class ScaleOp(IRDLOperation):
    name = "signal.scale"
    value, result = operand_def(i32), result_def(i32)
    factor = prop_def(IntegerAttr[i32])
    traits = traits_def(Pure())


@irdl_op_definition
class MixOp(IRDLOperation):
    """The sum of `terms`, less `bias`."""

    name = "signal.mix"
    terms, bias, result = var_operand_def(i32), opt_operand_def(i32), result_def(i32)
    irdl_options = (AttrSizedOperandSegments(),)
    traits = traits_def(Pure())


@irdl_op_definition
class SplitOp(IRDLOperation):
    name = "signal.split"
    value, low, whole = operand_def(i32), result_def(i16), result_def(i32)
    traits = traits_def(Pure())


@irdl_op_definition
class ApplyOp(IRDLOperation):
    name = "signal.apply"
    value, result = operand_def(i32), result_def(i32)
    body = region_def("single_block", entry_args=RangeOf(irdl_to_attr_constraint(i32)).of_length(1))
    traits = traits_def(RecursiveMemoryEffect())


@irdl_op_definition
class YieldOp(IRDLOperation):
    name = "signal.yield"
    value = operand_def(i32)
    traits = traits_def(IsTerminator(), Pure())


@irdl_op_definition
class KeyedOp(IRDLOperation):
    name = "signal.keyed"
    value, result = operand_def(i32), result_def(i32)
    key = prop_def(IntegerAttr[i64])
    traits = traits_def(Pure())

    def verify_(self):
        if self.key.value.data != 48271:
            raise VerifyException("the key must be 48271")


@irdl_op_definition
class RectifyOp(IRDLOperation):
    name = "signal.rectify"
    value, result = operand_def(TensorType.constr(f32)), result_def(TensorType.constr(f32))


x, y, a, terms, bias, argument, body = variables("x y a terms bias argument body")
add, sub = Op(arith.AddiOp), Op(arith.SubiOp)


def lower_apply(x, y, argument, body, build):
    argument.replace_all_uses_with(x)
    inline_block(body, build)
    return x if y is argument else y


def lower_mix(root):
    return reduce(sub, [root.bias] if root.bias else [], reduce(add, root.terms, 0))


MEANINGS = RuleSet(
    [
        rule(CopyOp)(lambda root: Op(arith.XOrIOp)(root.value, -1) if root.invert else root.value),
        rule(Op(OffsetOp)(x, amount=a))(lambda x, a: add(x, a)),
        rule(Op(ScaleOp)(x, factor=a))(lambda x, a: Op(arith.MuliOp)(x, a)),
        rule(MixOp)(lower_mix),
        rule(Op(SplitOp)(x))(lambda x: [Op(arith.TruncIOp)(x), x]),
        rule(Op(ApplyOp)(x, yields(y, args=[argument], block=body)))(lower_apply),
        rule(Op(KeyedOp)(x))(lambda x: x),
        rule(Op(RectifyOp)(x))(lambda x: Op(arith.MaximumfOp)(x, 0.0)),
    ]
)
PATTERNS = {
    "optional property": (Op(CopyOp)(x), "refuted"),
    "attribute": (Op(OffsetOp)(x, amount=a), "refuted"),
    "zero attribute": (Op(OffsetOp)(x, amount=0), "proved"),
    "i32 literal": (Op(ScaleOp)(x, factor=2), "refuted"),
    "i32 literal of one": (Op(ScaleOp)(x, factor=1), "proved"),
    "variadic operand": (Op(MixOp)([x, *terms], []), "refuted"),
    "optional operand": (Op(MixOp)([x], [*bias]), "refuted"),
    "one term": (Op(MixOp)([x], []), "proved"),
    "type in the pattern": (add(x, y, type=i16), "refuted"),
    "second result": (add(Op(SplitOp)(x).result(1), 1), "refuted"),
    "second result and zero": (add(Op(SplitOp)(x).result(1), 0), "proved"),
    "tensor": (Op(RectifyOp)(x), "refuted"),
    "any region": (Op(ApplyOp)(x, yields(y, args=[argument], block=body)), "refuted"),
    "identity region": (Op(ApplyOp)(x, yields(argument, args=[argument])), "sampled"),
}


@pytest.mark.parametrize(("pattern", "expected"), PATTERNS.values(), ids=PATTERNS)
def test_replacing_op_by_its_operand(pattern, expected):
    verdict = check_rule(rule(pattern)(lambda x: x), MEANINGS, effort=0.1)
    assert verdict.outcome == expected, verdict.detail


def test_out_of_reach_gives_reason():
    verdict = check_rule(rule(Op(KeyedOp)(x))(lambda x: x), MEANINGS, effort=0.1)
    assert "no valid instance" in verdict.detail
    verdict = check_rule(rule(Op(CopyOp)(x))(lambda: None), MEANINGS, effort=0.1)
    assert verdict.detail.startswith("its guard or its code declined all")
    verdict = check_rule(rule(Op(CopyOp)(x))(lambda x: x), effort=0.1)
    assert verdict.detail == "no semantics for signal.copy"


def test_error_in_meaning_names_it():
    meanings = RuleSet([rule(Op(CopyOp)(x), name="lower_copy")(lambda x: x.missing)])
    with pytest.raises(InputError, match=r"dialects.py:\d+: the meaning lower_copy raises Attr"):
        check_rule(rule(Op(CopyOp)(x))(lambda x: x), meanings)


def test_user_instances_reach_rule_and_require_fails_without_them(tmp_path, capsys):
    rules, instances = tmp_path / "keyed_rules.py", tmp_path / "instances.mlir"
    rules.write_text(
        dedent(f"""
        from {__name__} import MEANINGS, KeyedOp, Op, rule, x
        drop_keyed = rule(Op(KeyedOp)(x), name="drop_keyed")(lambda x: x)
        zero_keyed = rule(Op(KeyedOp)(x), name="zero_keyed")(lambda: 0)
        """)
    )
    instances.write_text("""func.func @f(%A: memref<i32>) -> i32 {
      %x = memref.load %A[] : memref<i32>
      %y = "signal.keyed"(%x) <{key = 48271 : i64}> : (i32) -> i32
      return %y : i32 }""")
    command = ["prove", str(rules), "--require", "sampled", "--only"]
    with pytest.raises(SystemExit, match="--require sampled does not hold for drop_keyed"):
        main([*command, "drop_*"])
    assert "the key must be 48271); give IR on which it fires" in capsys.readouterr().out
    main([*command, "drop_*", "--instances", str(instances)])
    assert capsys.readouterr().out.endswith("1 sampled\n")
    with pytest.raises(SystemExit):
        main([*command, "zero_*", "--instances", str(instances)])
    assert capsys.readouterr().out.endswith("1 refuted\n")
