"""Divides vectors of narrow integers as floats, since CPUs have no vector integer division."""

from xdsl.dialects import arith
from xdsl.dialects.builtin import f32, f64
from xdsl.ir import Operation, SSAValue

from vdialects.upstream.types import get_element_bit_width, get_lane_count, replace_element_type

from ...analysis.op_costs import is_float_division
from ...analysis.slices import collect_backward_slice
from ...builder import OpBuilder
from ...engine import RuleSet, python, rule
from ...machine import Machine

_MAX_SINGLE_BIT_WIDTH = 16
_MIN_LANE_COUNT = 4
_SPLAT_OPS = ("vector.broadcast", "llvm.insertelement", "llvm.shufflevector")
_CONSTANT_OPS = ("arith.constant", "llvm.mlir.constant", "llvm.mlir.poison", "llvm.mlir.undef")


def _is_constant(divisor: SSAValue) -> bool:
    """Return whether `divisor` is made of constants, perhaps by a broadcast that is lowered."""
    leaves = collect_backward_slice([divisor], lambda op: op.name in _SPLAT_OPS).leaves
    return all(isinstance(x.owner, Operation) and x.owner.name in _CONSTANT_OPS for x in leaves)


@python
def is_narrow_vector_division(root: Operation) -> bool:
    is_vector = get_lane_count(root.results[0].type) >= _MIN_LANE_COUNT
    is_variable = is_vector and is_float_division(root) and not _is_constant(root.operands[1])
    return is_variable and not Machine.from_op(root).is_gpu


@rule(
    *(arith.DivSIOp, arith.DivUIOp, arith.RemSIOp, arith.RemUIOp),
    when=is_narrow_vector_division,
    benefit=3,
)
def divide_as_floats(root: Operation, build: OpBuilder):
    """An inexact `a / b` lies at least `1 / b` from an integer, and rounding moves it less."""
    (dividend, divisor), type = root.operands, root.results[0].type
    is_narrow = get_element_bit_width(type) <= _MAX_SINGLE_BIT_WIDTH
    float_type = replace_element_type(type, f32 if is_narrow else f64)
    to_float, to_integer = (
        (arith.SIToFPOp, arith.FPToSIOp)
        if root.name.endswith("si")
        else (arith.UIToFPOp, arith.FPToUIOp)
    )
    floats = (build(to_float, operand, type=float_type) for operand in root.operands)
    quotient = build(to_integer, build(arith.DivfOp, *floats), type=type)
    if isinstance(root, arith.DivSIOp | arith.DivUIOp):
        return quotient
    return build(arith.SubiOp, dividend, build(arith.MuliOp, quotient, divisor))


RULES = RuleSet.of_module(globals())
