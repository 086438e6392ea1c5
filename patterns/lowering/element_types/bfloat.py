"""Computes bf16 in wider floats, and converts it with integer ops.

LLVM would round twice when converting an integer or a fused product, and with AVX-512 it rounds
with `vcvtneps2bf16`, which flushes subnormals. So it receives no bf16 arithmetic.
"""

from xdsl.dialects import arith, math
from xdsl.dialects.builtin import bf16, f32, f64, i16, i32
from xdsl.ir import Operation

from vdialects.upstream.arith import RemfOp
from vdialects.upstream.types import get_element_bit_width, get_element_type

from ...amdgpu_lib.terms import list_op_classes
from ...builder import OpBuilder
from ...engine import RuleSet, python, rule
from ...llvm_builder.lanes import Lanes

_F32_PRECISION = 24
_SIGN_MASK = -1 << 15


@python
def has_bf16_result(root: Operation) -> bool:
    return get_element_type(root.results[0].type) == bf16


@python
def has_bf16_operand(root: Operation) -> bool:
    return get_element_type(root.operands[0].type) == bf16


def _get_operands(root: Operation, build: OpBuilder) -> list[Lanes]:
    return [Lanes(operand, build) for operand in root.operands]


def _round_to_odd(rounded: Lanes, error: Lanes) -> Lanes:
    """Return the float adjacent to `rounded + error` whose least significant bit is set.

    Rounding it to a type at least two bits narrower equals rounding the exact value.
    """
    bits = rounded.bitcast_to_int()
    overshoots = error.compare_with("olt", 0.0).apply_op(arith.XOrIOp, bits.compare_with("slt", 0))
    odd = bits.replace_where(overshoots, bits.apply_op(arith.SubiOp, 1)) | 1
    result_bits = bits.replace_where(error.compare_with("one", 0.0), odd)
    return result_bits.apply_op(arith.BitcastOp, element=rounded.element_type)


@rule(*list_op_classes("fma", "mad"), when=has_bf16_result, benefit=2)
def fuse_bf16_in_f64(root: Operation, build: OpBuilder):
    """The product is exact in f64, and Knuth's TwoSum gives the error of the sum."""
    x, y, addend = (operand.convert_to(f64) for operand in _get_operands(root, build))
    product = x * y
    total = product + addend
    added = total - product
    error = (product - (total - added)) + (addend - added)
    return _round_to_odd(total, error).convert_to(bf16).value


@rule(arith.SIToFPOp, arith.UIToFPOp, when=has_bf16_result, benefit=1)
def convert_integer_to_bf16(root: Operation, build: OpBuilder):
    """The bits that f32 cannot hold are folded into a sticky bit, so only one step rounds."""
    (x,) = _get_operands(root, build)
    if (excess_bits := get_element_bit_width(x.type) - _F32_PRECISION) > 0:
        magnitude = x.apply_op(math.AbsIOp) if root.name == arith.SIToFPOp.name else x
        leading_zeros = magnitude.apply_op(math.CountLeadingZerosOp).apply_op(
            arith.MinUIOp, excess_bits
        )
        kept_mask = x.convert_operand(-1).apply_op(
            arith.ShLIOp, x.convert_operand(excess_bits).apply_op(arith.SubiOp, leading_zeros)
        )
        dropped_mask = kept_mask.apply_op(arith.XOrIOp, -1)
        x = (x | (x & dropped_mask).apply_op(arith.AddiOp, dropped_mask)) & kept_mask
    return x.apply_op(type(root), element=f32).convert_to(bf16).value


SINGLE_ROUNDING_RULES = RuleSet([fuse_bf16_in_f64, convert_integer_to_bf16])
"""The rules that GPU targets also need."""


@rule(arith.TruncFOp, when=has_bf16_result, benefit=1)
def round_to_bf16(root: Operation, build: OpBuilder):
    """Adding just under half a ULP, plus the lowest retained bit, rounds ties to even."""
    (x,) = _get_operands(root, build)
    if x.element_type == f64:
        x = _round_to_odd(nearest := x.convert_to(f32), x - nearest.convert_to(f64))
    bits = x.bitcast_to_int()
    odd = bits.apply_op(arith.ShRUIOp, 16) & 1
    rounded = bits.apply_op(arith.AddiOp, 0x7FFF).apply_op(arith.AddiOp, odd)
    is_nan = (bits & 0x7FFFFFFF).compare_with("ugt", 0x7F800000)
    upper = rounded.replace_where(is_nan, bits | 1 << 22).apply_op(arith.ShRUIOp, 16)
    return upper.convert_to(i16).apply_op(arith.BitcastOp, element=bf16).value


@rule(arith.ExtFOp, when=has_bf16_operand, benefit=1)
def extend_bf16(root: Operation, build: OpBuilder):
    """A bf16 is the upper half of an f32."""
    (x,) = _get_operands(root, build)
    bits = x.bitcast_to_int().apply_op(arith.ExtUIOp, element=i32).apply_op(arith.ShLIOp, 16)
    return (
        bits.apply_op(arith.BitcastOp, element=f32)
        .convert_to(get_element_type(root.results[0].type))
        .value
    )


@rule(arith.NegfOp, *list_op_classes("fabs", "copysign"), when=has_bf16_result, benefit=2)
def change_sign_of_bf16(root: Operation, build: OpBuilder):
    """Only the sign bit changes, even in a signalling NaN."""
    bits, *signs = (operand.bitcast_to_int() for operand in _get_operands(root, build))
    bits = (
        bits.apply_op(arith.XOrIOp, _SIGN_MASK)
        if root.name == arith.NegfOp.name
        else bits & ~_SIGN_MASK
    )
    for sign in signs:
        bits |= sign & _SIGN_MASK
    return bits.apply_op(arith.BitcastOp, element=bf16).value


_ARITHMETIC_OPS = arith.AddfOp, arith.SubfOp, arith.MulfOp, arith.DivfOp, RemfOp
_CONSUMER_OPS = arith.CmpfOp, arith.FPToSIOp, arith.FPToUIOp


@rule(*_ARITHMETIC_OPS, *_CONSUMER_OPS, *list_op_classes(), when=has_bf16_operand, benefit=1)
def compute_bf16_in_f32(root: Operation, build: OpBuilder):
    """Double rounding equals single rounding, because f32 has over twice the precision of bf16."""
    operands = [
        x.convert_to(f32) if x.element_type == bf16 else x for x in _get_operands(root, build)
    ]
    types = [operands[0].type if get_element_type(t) == bf16 else t for t in root.result_types]
    wide_op = build.op(type(root), [x.value for x in operands], types, **root.properties)
    pairs = zip(wide_op.results, root.result_types, strict=True)
    return [Lanes(result, build).convert_to(get_element_type(type)).value for result, type in pairs]


RULES = RuleSet.of_module(globals())
