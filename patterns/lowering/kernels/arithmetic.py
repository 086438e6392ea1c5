"""Replaces the arithmetic that a device would compute with other bits than a CPU."""

from functools import partial

from xdsl.dialects import llvm
from xdsl.dialects.builtin import ModuleOp, f32, f64
from xdsl.ir import SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects.upstream.types import get_fraction_bit_width

from ...builder import OpBuilder
from ...engine import get_fast_math_flags
from ...llvm_builder.lanes import Lanes, map_lanes
from ...llvm_builder.ops import get_fast_math_attribute
from ...runtime.library import call_runtime


def _format_remainder(bit_width: int, fraction_bits: int) -> str:
    """Return the source of an exact `fmod`, which subtracts `|y|` scaled by powers of two.

    Each step subtracts at least half of the remainder, so by Sterbenz's lemma it is exact.
    """
    float, integer, one = f"f{bit_width}", f"i{bit_width}", 1 << fraction_bits
    magnitude_mask = (1 << bit_width - 1) - 1
    return f"""
func.func private @vd.fmod.{float}(%x: {float}, %y: {float}) -> {float} {{
  %mask = arith.constant {magnitude_mask} : {integer}
  %infinity = arith.constant {magnitude_mask & -one} : {integer}
  %nan = arith.constant {magnitude_mask & -(one >> 1)} : {integer}
  %zero = arith.constant 0 : {integer}
  %half = arith.constant 0.5 : {float}
  %x_bits = arith.bitcast %x : {float} to {integer}
  %y_bits = arith.bitcast %y : {float} to {integer}
  %x_size = arith.andi %x_bits, %mask : {integer}
  %y_size = arith.andi %y_bits, %mask : {integer}
  %dividend = arith.bitcast %x_size : {integer} to {float}
  %divisor = arith.bitcast %y_size : {integer} to {float}
  %is_finite = arith.cmpi ult, %x_size, %infinity : {integer}
  %is_nonzero = arith.cmpi ne, %y_size, %zero : {integer}
  %is_number = arith.cmpi ule, %y_size, %infinity : {integer}
  %is_divisor = arith.andi %is_nonzero, %is_number : i1
  %is_defined = arith.andi %is_finite, %is_divisor : i1
  cf.cond_br %is_defined, ^grow(%divisor : {float}), ^done(%nan : {integer})
^grow(%small: {float}):
  %double = arith.addf %small, %small : {float}
  %can_grow = arith.cmpf ole, %double, %dividend : {float}
  cf.cond_br %can_grow, ^grow(%double : {float}), ^subtract(%dividend, %small : {float}, {float})
^subtract(%rest: {float}, %step: {float}):
  %fits = arith.cmpf oge, %rest, %step : {float}
  %difference = arith.subf %rest, %step : {float}
  %left = arith.select %fits, %difference, %rest : {float}
  %left_bits = arith.bitcast %left : {float} to {integer}
  %next = arith.mulf %step, %half : {float}
  %has_next = arith.cmpf ogt, %step, %divisor : {float}
  cf.cond_br %has_next, ^subtract(%left, %next : {float}, {float}), ^done(%left_bits : {integer})
^done(%size: {integer}):
  %sign = arith.xori %x_bits, %x_size : {integer}
  %bits = arith.ori %size, %sign : {integer}
  %result = arith.bitcast %bits : {integer} to {float}
  return %result : {float}
}}"""


SOURCES = {
    f"vd.fmod.{type}": _format_remainder(type.bitwidth, get_fraction_bit_width(type))
    for type in (f32, f64)
}


def _build_remainder(operands: list[SSAValue], build: OpBuilder) -> list[SSAValue]:
    type = operands[0].type
    if type in (f32, f64):
        return list(call_runtime(f"vd.fmod.{type}", operands, type, build))
    wide = [build(llvm.FPExtOp, operand, type=f32) for operand in operands]
    return [build(llvm.FPTruncOp, *_build_remainder(wide, build), type=type)]


def legalize_arithmetic(module: ModuleOp) -> None:
    """Make remainders exact and divisions correctly rounded in the lowered `module`."""
    for op in list(module.walk()):
        if isinstance(op, llvm.FRemOp):
            build = OpBuilder.at(InsertPoint.before(op), op.location)
            operands = [Lanes(operand, build) for operand in op.operands]
            (result,) = map_lanes(operands, partial(_build_remainder, build=build))
            Rewriter.replace_op(op, (), [result.value])
        elif isinstance(op, llvm.FDivOp) and (flags := get_fast_math_flags(op)):
            # PTX's approximate division gives zero for a divisor above 2^126.
            op.properties["fastmathFlags"] = get_fast_math_attribute(flags - {"afn"})
        elif isinstance(op, llvm.IntToPtrOp) and isinstance(op.input.owner, llvm.PtrToIntOp):
            # An atomic update takes its address this way, which would hide the address space.
            Rewriter.replace_op(op, (), op.input.owner.operands)
