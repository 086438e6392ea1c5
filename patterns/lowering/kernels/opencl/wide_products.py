"""Computes extended products from 32-bit halves, before they are lowered to over 64 bits."""

from xdsl.dialects import arith
from xdsl.dialects.builtin import ModuleOp, i64
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects.upstream.types import get_element_bit_width

from ....builder import OpBuilder
from ....llvm_builder.lanes import Lanes

_LOW_MASK = (1 << 32) - 1


def _get_upper_half(x: Lanes) -> Lanes:
    return x.apply_op(arith.ShRUIOp, 32)


def _multiply_add(x: Lanes, y: Lanes, addend: Lanes) -> Lanes:
    return x.apply_op(arith.MuliOp, y).apply_op(arith.AddiOp, addend)


def _build_high_word(x: Lanes, y: Lanes, *, is_signed: bool) -> Lanes:
    """Return the upper 64 bits of the product of two 64-bit integers."""
    (x_low, x_high), (y_low, y_high) = ((z & _LOW_MASK, _get_upper_half(z)) for z in (x, y))
    first = _multiply_add(x_high, y_low, _get_upper_half(x_low.apply_op(arith.MuliOp, y_low)))
    second = _multiply_add(x_low, y_high, first & _LOW_MASK)
    carries = _get_upper_half(first).apply_op(arith.AddiOp, _get_upper_half(second))
    high = _multiply_add(x_high, y_high, carries)
    for lhs, rhs in ((x, y), (y, x)) if is_signed else ():
        high = high.apply_op(arith.SubiOp, lhs.apply_op(arith.ShRSIOp, 63) & rhs)
    return high


def split_wide_products(module: ModuleOp) -> None:
    for op in list(module.walk()):
        if not isinstance(op, arith.MulSIExtendedOp | arith.MulUIExtendedOp):
            continue
        if not 32 < (bit_width := get_element_bit_width(op.lhs.type)) <= 64:
            continue
        build = OpBuilder.at(InsertPoint.before(op), op.location)
        x, y = (Lanes(operand, build) for operand in op.operands)
        is_signed = isinstance(op, arith.MulSIExtendedOp)
        if bit_width == 64:
            high = _build_high_word(x, y, is_signed=is_signed)
        else:  # Scaling one factor moves the upper half of the product to the upper word.
            extension = arith.ExtSIOp if is_signed else arith.ExtUIOp
            wide_x, wide_y = (z.apply_op(extension, element=i64) for z in (x, y))
            scaled = wide_x.apply_op(arith.ShLIOp, 64 - bit_width)
            high = _build_high_word(scaled, wide_y, is_signed=is_signed).convert_to(x.element_type)
        Rewriter.replace_op(op, (), [x.apply_op(arith.MuliOp, y).value, high.value])
