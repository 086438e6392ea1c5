"""Converts between floats and integers of over 128 bits, through 64 significant bits.

LLVM 22 cannot compile these for AArch64, and for x86 it wraps an exponent that overflows.
"""

from xdsl.dialects import arith, llvm, math
from xdsl.dialects.builtin import f64, i64
from xdsl.ir import Operation

from vdialects.upstream.types import get_element_bit_width, get_element_type

from ...builder import OpBuilder
from ...engine import RuleSet, python, rule
from ...llvm_builder.lanes import Lanes

_MAX_NATIVE_BIT_WIDTH = 128
_FRACTION_BITS, _BIAS = 52, 1023
_SIGNED_TO_FLOAT = arith.SIToFPOp, llvm.SIToFPOp
_TO_INTEGER = arith.FPToSIOp, arith.FPToUIOp, llvm.FPToSIOp, llvm.FPToUIOp


@python
def is_wide_integer_conversion(root: Operation) -> bool:
    return (
        max(
            get_element_bit_width(root.operands[0].type),
            get_element_bit_width(root.results[0].type),
        )
        > _MAX_NATIVE_BIT_WIDTH
    )


@rule(*_SIGNED_TO_FLOAT, arith.UIToFPOp, llvm.UIToFPOp, when=is_wide_integer_conversion, benefit=3)
def convert_wide_integer_to_float(root: Operation, build: OpBuilder):
    """The bits below the leading 64 are folded into a sticky bit, so only one step rounds."""
    x, element = Lanes(root.operands[0], build), get_element_type(root.results[0].type)
    is_signed = root.name in (op.name for op in _SIGNED_TO_FLOAT)
    excess_bits = get_element_bit_width(x.type) - 64
    magnitude = x.apply_op(math.AbsIOp) if is_signed else x
    leading_zeros = magnitude.apply_op(math.CountLeadingZerosOp).apply_op(
        arith.MinUIOp, excess_bits
    )
    shift = x.convert_operand(excess_bits).apply_op(arith.SubiOp, leading_zeros)
    leading = magnitude.apply_op(arith.ShRUIOp, shift)
    is_inexact = leading.apply_op(arith.ShLIOp, shift).compare_with("ne", magnitude)
    leading = leading.apply_op(arith.TruncIOp, element=i64)
    rounded = leading.replace_where(is_inexact, leading | 1).apply_op(
        arith.UIToFPOp, element=element
    )
    exponent = shift.apply_op(arith.TruncIOp, element=i64).apply_op(arith.AddiOp, _BIAS)
    scale = exponent.apply_op(arith.ShLIOp, _FRACTION_BITS).apply_op(arith.BitcastOp, element=f64)
    result = rounded.convert_to(f64) * scale
    if is_signed:
        result = result.replace_where(x.compare_with("slt", 0), result.apply_op(arith.NegfOp))
    return result.convert_to(element).value


@rule(*_TO_INTEGER, when=is_wide_integer_conversion, benefit=3)
def convert_float_to_wide_integer(root: Operation, build: OpBuilder):
    """The significand is shifted by the exponent, which drops the fraction."""
    bits, element = (
        Lanes(root.operands[0], build).convert_to(f64).bitcast_to_int(),
        get_element_type(root.results[0].type),
    )
    exponent = bits.apply_op(arith.ShRUIOp, _FRACTION_BITS) & 2 * _BIAS + 1
    exponent = exponent.apply_op(arith.SubiOp, _BIAS + _FRACTION_BITS)
    left_shift = exponent.apply_op(arith.MaxSIOp, 0)
    right_shift = left_shift.apply_op(arith.SubiOp, exponent).apply_op(arith.MinUIOp, 63)
    significand = (bits & (1 << _FRACTION_BITS) - 1) | 1 << _FRACTION_BITS
    wide = significand.apply_op(arith.ShRUIOp, right_shift).apply_op(arith.ExtUIOp, element=element)
    left_shift = left_shift.apply_op(arith.MinUIOp, get_element_bit_width(element) - 1).apply_op(
        arith.ExtUIOp, element=element
    )
    magnitude = wide.apply_op(arith.ShLIOp, left_shift)
    return magnitude.replace_where(
        bits.compare_with("slt", 0), wide.convert_operand(0).apply_op(arith.SubiOp, magnitude)
    ).value


RULES = RuleSet.of_module(globals())
