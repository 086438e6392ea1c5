"""Raises `llvm` ops on scalars to the `arith` and `math` ops that give the same bits."""

from typing import Any

from xdsl.dialects import arith, llvm, math
from xdsl.dialects.builtin import AnyFloat, IntegerType, bf16
from xdsl.ir import Attribute, Operation

from vdialects.upstream import load_op_classes
from vdialects.upstream.arith import RemfOp

from ...builder import OpBuilder
from ...engine import RuleSet, get_fast_math_flags, python, rule
from ...engine.flags import make_flag_properties

_INTRINSICS = load_op_classes("llvm")
_OPS: dict[type[Operation], type[Operation]] = {
    llvm.AddOp: arith.AddiOp,
    llvm.SubOp: arith.SubiOp,
    llvm.MulOp: arith.MuliOp,
    llvm.SDivOp: arith.DivSIOp,
    llvm.UDivOp: arith.DivUIOp,
    llvm.SRemOp: arith.RemSIOp,
    llvm.URemOp: arith.RemUIOp,
    llvm.AndOp: arith.AndIOp,
    llvm.OrOp: arith.OrIOp,
    llvm.XOrOp: arith.XOrIOp,
    llvm.ShlOp: arith.ShLIOp,
    llvm.AShrOp: arith.ShRSIOp,
    llvm.LShrOp: arith.ShRUIOp,
    llvm.SMinOp: arith.MinSIOp,
    llvm.SMaxOp: arith.MaxSIOp,
    llvm.UMinOp: arith.MinUIOp,
    llvm.UMaxOp: arith.MaxUIOp,
    llvm.FAddOp: arith.AddfOp,
    llvm.FSubOp: arith.SubfOp,
    llvm.FMulOp: arith.MulfOp,
    llvm.FDivOp: arith.DivfOp,
    llvm.FRemOp: RemfOp,
    llvm.FNegOp: arith.NegfOp,
    llvm.FMinimumOp: arith.MinimumfOp,
    llvm.FMaximumOp: arith.MaximumfOp,
    llvm.FAbsOp: math.AbsFOp,
    llvm.FCeilOp: math.CeilOp,
    llvm.FFloorOp: math.FloorOp,
    llvm.FCopySignOp: math.CopySignOp,
    llvm.FMAOp: math.FmaOp,
    llvm.FSqrtOp: math.SqrtOp,
    _INTRINSICS["llvm.intr.abs"]: math.AbsIOp,
    _INTRINSICS["llvm.intr.ctlz"]: math.CountLeadingZerosOp,
    _INTRINSICS["llvm.intr.cttz"]: math.CountTrailingZerosOp,
    _INTRINSICS["llvm.intr.ctpop"]: math.CtPopOp,
    _INTRINSICS["llvm.intr.round"]: math.RoundOp,
    _INTRINSICS["llvm.intr.roundeven"]: math.RoundEvenOp,
    _INTRINSICS["llvm.intr.trunc"]: math.TruncOp,
    llvm.SelectOp: arith.SelectOp,
    llvm.SExtOp: arith.ExtSIOp,
    llvm.ZExtOp: arith.ExtUIOp,
    llvm.TruncOp: arith.TruncIOp,
    llvm.FPExtOp: arith.ExtFOp,
    llvm.FPTruncOp: arith.TruncFOp,
    llvm.SIToFPOp: arith.SIToFPOp,
    llvm.UIToFPOp: arith.UIToFPOp,
    llvm.FPToSIOp: arith.FPToSIOp,
    llvm.FPToUIOp: arith.FPToUIOp,
    llvm.BitcastOp: arith.BitcastOp,
    llvm.ICmpOp: arith.CmpiOp,
    llvm.FCmpOp: arith.CmpfOp,
}
_OPS_BY_NAME = {source.name: target for source, target in _OPS.items()}


def is_signless_scalar(type: Attribute) -> bool:
    if isinstance(type, IntegerType):
        return type == IntegerType(type.bitwidth)
    return isinstance(type, AnyFloat)


@python
def has_scalar_types(root: Operation) -> bool:
    return all(map(is_signless_scalar, (*root.operand_types, *root.result_types)))


@python
def rounds_like_llvm(root: Operation) -> bool:
    """LLVM rounds a bf16 result twice."""
    return bf16 not in root.result_types


def _build_with_flags(cls: type[Operation], root: Operation, build: OpBuilder):
    properties: dict[str, Any] = dict(make_flag_properties(cls, get_fast_math_flags(root)))
    if "predicate" in root.properties:  # The dialects number the predicates alike.
        properties["predicate"] = root.properties["predicate"]
    return build(cls, *root.operands, type=root.result_types[0], **properties)


@rule(*_OPS, when=has_scalar_types & rounds_like_llvm)
def raise_llvm_op(root: Operation, build: OpBuilder):
    """The op is the same, but for integer flags such as `nsw`, which only create poison."""
    return _build_with_flags(_OPS_BY_NAME[root.name], root, build)


@rule(llvm.ConstantOp, when=has_scalar_types)
def raise_llvm_constant(root: Any, build: OpBuilder):
    """The value is unchanged, unless its attribute has another type than the result."""
    type = root.result_types[0]
    is_typed = getattr(root.value, "type", None) == type
    return build(arith.ConstantOp, type=type, value=root.value) if is_typed else None


RULES = RuleSet.of_module(globals())


@rule(_INTRINSICS["llvm.intr.fmuladd"], when=has_scalar_types)
def raise_llvm_fmuladd(root: Operation, build: OpBuilder):
    """LLVM fuses the op in f32 and f64, on a CPU that has the instruction."""
    is_fused = root.result_types[0].name in ("f32", "f64")
    return _build_with_flags(math.FmaOp, root, build) if is_fused else None


FUSED_RULES = RULES + RuleSet([raise_llvm_fmuladd])
"""For a CPU with fused multiply-add."""
