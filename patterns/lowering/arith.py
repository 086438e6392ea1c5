"""Lowers `arith` ops on scalars and vectors to `llvm`."""

from typing import Any

from xdsl.dialects import arith, llvm, ub
from xdsl.dialects.builtin import (
    DenseIntOrFPElementsAttr,
    IntegerAttr,
    IntegerType,
    UnrealizedConversionCastOp,
    i32,
)
from xdsl.ir import Attribute, Operation, SSAValue

from vdialects.upstream import arith as more_arith
from vdialects.upstream.llvm.ops import FreezeOp
from vdialects.upstream.types import get_element_bit_width, match_memref, replace_element_type

from ..builder import OpBuilder
from ..checks import is_checked
from ..engine import RuleSet, python, rule
from ..llvm_builder.descriptor import unpack_value
from ..llvm_builder.ops import (
    build_constant,
    build_intrinsic_call,
    build_poison,
    convert_fast_math_flags,
)
from ..llvm_builder.types import get_llvm_type
from ..values import get_constant_lanes, get_constant_log2

OpMapping = dict[type[Operation], type[Operation]]

_WRAPPING_OPS: OpMapping = {
    arith.AddiOp: llvm.AddOp,
    arith.SubiOp: llvm.SubOp,
    arith.MuliOp: llvm.MulOp,
    arith.ShLIOp: llvm.ShlOp,
}
_FLOAT_OPS: OpMapping = {
    arith.AddfOp: llvm.FAddOp,
    arith.SubfOp: llvm.FSubOp,
    arith.MulfOp: llvm.FMulOp,
    arith.DivfOp: llvm.FDivOp,
    arith.NegfOp: llvm.FNegOp,
    more_arith.RemfOp: llvm.FRemOp,
}
_FLAGLESS_OPS: OpMapping = {
    arith.DivSIOp: llvm.SDivOp,
    arith.DivUIOp: llvm.UDivOp,
    arith.RemSIOp: llvm.SRemOp,
    arith.RemUIOp: llvm.URemOp,
    arith.AndIOp: llvm.AndOp,
    arith.OrIOp: llvm.OrOp,
    arith.XOrIOp: llvm.XOrOp,
    arith.ShRSIOp: llvm.AShrOp,
    arith.ShRUIOp: llvm.LShrOp,
    arith.SelectOp: llvm.SelectOp,
    arith.BitcastOp: llvm.BitcastOp,
    arith.ExtFOp: llvm.FPExtOp,
    arith.TruncFOp: llvm.FPTruncOp,
    arith.ExtSIOp: llvm.SExtOp,
    arith.ExtUIOp: llvm.ZExtOp,
    arith.TruncIOp: llvm.TruncOp,
    arith.SIToFPOp: llvm.SIToFPOp,
    arith.UIToFPOp: llvm.UIToFPOp,
    arith.FPToSIOp: llvm.FPToSIOp,
    arith.FPToUIOp: llvm.FPToUIOp,
}
_INTRINSICS: dict[type[Operation], str] = {
    arith.MinSIOp: "smin",
    arith.MaxSIOp: "smax",
    arith.MinUIOp: "umin",
    arith.MaxUIOp: "umax",
}
_LLVM_OPS = {op.name: new for op, new in (_WRAPPING_OPS | _FLOAT_OPS | _FLAGLESS_OPS).items()}
_OVERFLOW_BITS = {arith.IntegerOverflowFlag.NSW: 1, arith.IntegerOverflowFlag.NUW: 2}
_OVERFLOW_FLAGS = [IntegerAttr(bits, i32) for bits in range(4)]


def get_result_type(op: Operation) -> Attribute:
    return get_llvm_type(op.results[0].type)


def freeze_if_checked(value: SSAValue, root: Operation, build: OpBuilder) -> SSAValue:
    """Freeze `value` in checked code, because LLVM may compile a branch on poison to a crash."""
    return build(FreezeOp, value, type=value.type) if is_checked(root) else value


@rule(arith.ConstantOp)
def lower_constant(root: arith.ConstantOp, build: OpBuilder):
    """The value is unchanged. An `index` constant becomes an i64 constant."""
    type = get_result_type(root)
    if type == root.result.type:
        return build(llvm.ConstantOp, type=type, value=root.value)
    lanes = get_constant_lanes(root.result)
    assert lanes is not None
    is_dense = isinstance(root.value, DenseIntOrFPElementsAttr)
    return build_constant(lanes if is_dense else lanes[0], build, type)


@rule(ub.PoisonOp)
def lower_poison(root: ub.PoisonOp, build: OpBuilder):
    """Poison has the same semantics in LLVM. Checked code freezes it, in case of a branch on it."""
    value = freeze_if_checked(build_poison(get_result_type(root), build), root, build)
    return unpack_value(value, root.result.type, build)


def _get_overflow_flags(op: arith.SignlessIntegerBinaryOperationWithOverflow) -> Attribute:
    return _OVERFLOW_FLAGS[sum(_OVERFLOW_BITS[flag] for flag in op.overflow_flags.data)]


@rule(*_WRAPPING_OPS)
def lower_wrapping_op(root: arith.SignlessIntegerBinaryOperationWithOverflow, build: OpBuilder):
    """LLVM has the same op, with the same overflow flags."""
    flags = _get_overflow_flags(root)
    return build(
        _LLVM_OPS[root.name], *root.operands, type=get_result_type(root), overflowFlags=flags
    )


@rule(*_FLOAT_OPS)
def lower_float_op(root: Operation, build: OpBuilder):
    """LLVM has the same op, with the same fast-math flags."""
    return build(_LLVM_OPS[root.name], *root.operands, fastmathFlags=convert_fast_math_flags(root))


@rule(*_FLAGLESS_OPS)
def lower_plain_op(root: Operation, build: OpBuilder):
    """LLVM has the same op. A select of memrefs is left to `select_memref`."""
    if match_memref(root.results[0].type) is not None:
        return None
    return build(_LLVM_OPS[root.name], *root.operands, type=get_result_type(root))


@python
def is_unbounded_checked_shift(root: Operation) -> bool:
    amounts, bit_width = (
        get_constant_lanes(root.operands[1]),
        get_element_bit_width(root.results[0].type),
    )
    return not (amounts and all(0 <= amount < bit_width for amount in amounts)) and is_checked(root)


@rule(arith.ShLIOp, arith.ShRSIOp, arith.ShRUIOp, when=is_unbounded_checked_shift, benefit=1)
def lower_checked_shift(root: Operation, build: OpBuilder):
    """Any result refines poison. The clamp folds away for a constant amount or a scalar shift."""
    (value, amount), type = root.operands, get_result_type(root)
    bit_width, properties = get_element_bit_width(type), dict[str, Any]()
    clamp_class = arith.AndIOp if bit_width.bit_count() == 1 else arith.MinUIOp
    amount = build(clamp_class, amount, build_constant(bit_width - 1, build, type), type=type)
    if isinstance(root, arith.ShLIOp):
        properties = {"overflowFlags": _get_overflow_flags(root)}
    return build(_LLVM_OPS[root.name], value, amount, type=type, **properties)


@rule(*_INTRINSICS)
def lower_min_or_max(root: Operation, build: OpBuilder):
    """LLVM has an equivalent intrinsic for each op."""
    return build_intrinsic_call(
        _INTRINSICS[type(root)], root.operands, get_result_type(root), build
    )


@rule(arith.CmpiOp, arith.CmpfOp)
def lower_compare(root: Operation, build: OpBuilder):
    """Both dialects use the same predicate numbers."""
    type, predicate = get_result_type(root), root.properties["predicate"]
    if root.name == arith.CmpiOp.name:
        return build(llvm.ICmpOp, *root.operands, type=type, predicate=predicate)
    flags = convert_fast_math_flags(root)
    return build(llvm.FCmpOp, *root.operands, type=type, predicate=predicate, fastmathFlags=flags)


@rule(arith.IndexCastOp, more_arith.IndexCastUIOp)
def lower_index_cast(root: Operation, build: OpBuilder):
    """An index is an i64, so the cast truncates, extends or does nothing."""
    source, type = root.operands[0], get_result_type(root)
    if get_element_bit_width(source.type) == get_element_bit_width(type):
        return source
    extend = llvm.SExtOp if root.name == arith.IndexCastOp.name else llvm.ZExtOp
    return build(
        llvm.TruncOp
        if get_element_bit_width(type) < get_element_bit_width(source.type)
        else extend,
        source,
        type=type,
    )


def _is_inexact(quotient: SSAValue, root: Operation, build: OpBuilder) -> SSAValue:
    dividend, divisor = root.operands
    return build.compare("ne", build(arith.MuliOp, quotient, divisor), dividend)


@rule(arith.FloorDivSIOp, arith.CeilDivSIOp)
def lower_rounded_division(root: Operation, build: OpBuilder):
    """The truncated quotient is corrected by one. Negating an operand instead could overflow."""
    is_floor = root.name == arith.FloorDivSIOp.name
    dividend, divisor = root.operands
    type = get_result_type(root)
    if is_floor and (shift := get_constant_log2(divisor)) is not None:
        return build(arith.ShRSIOp, dividend, build.constant(shift, type), type=type)
    quotient = build(arith.DivSIOp, dividend, divisor, type=type)
    signs = build(arith.XOrIOp, dividend, divisor, type=type)
    is_misrounded = build.compare("slt" if is_floor else "sge", signs, build.constant(0, type))
    needs_adjustment = build(arith.AndIOp, is_misrounded, _is_inexact(quotient, root, build))
    adjusted = build(arith.AddiOp, quotient, build.constant(-1 if is_floor else 1, type))
    return build.select(needs_adjustment, adjusted, quotient)


@rule(arith.CeilDivUIOp)
def lower_unsigned_ceiling(root: Operation, build: OpBuilder):
    """The ceiling is the quotient plus one, unless the division is exact."""
    type = get_result_type(root)
    quotient = build(arith.DivUIOp, *root.operands, type=type)
    incremented = build(arith.AddiOp, quotient, build.constant(1, type))
    return build.select(_is_inexact(quotient, root, build), incremented, quotient)


@rule(arith.AddUIExtendedOp)
def lower_add_with_carry(root: Operation, build: OpBuilder):
    """An unsigned sum has wrapped exactly if it is less than an operand."""
    total = build(arith.AddiOp, *root.operands, type=get_result_type(root))
    return total, build.compare("ult", total, root.operands[0])


@rule(arith.MulSIExtendedOp, arith.MulUIExtendedOp)
def lower_extended_product(root: Operation, build: OpBuilder):
    """The product is exact at twice the width."""
    type = get_result_type(root)
    wide_type = replace_element_type(type, IntegerType(2 * get_element_bit_width(type)))
    extend = llvm.SExtOp if root.name == arith.MulSIExtendedOp.name else llvm.ZExtOp
    low = build(arith.MuliOp, *(build(extend, factor, type=wide_type) for factor in root.operands))
    high = build(arith.ShRUIOp, low, build.constant(get_element_bit_width(type), wide_type))
    return [build(llvm.TruncOp, half, type=type) for half in (low, high)]


@rule(UnrealizedConversionCastOp)
def drop_cast_within_one_type(root: Operation):
    """Both types convert to the same LLVM type, as `index` and i64 do in partly lowered IR."""
    if len(root.operands) != 1 or len(root.results) != 1:
        return None
    types = root.operands[0].type, root.results[0].type
    if get_llvm_type(types[0]) != get_llvm_type(types[1]) or any(map(match_memref, types)):
        return None
    return root.operands[0]


RULES = RuleSet.of_module(globals())
