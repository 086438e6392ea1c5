"""Expands an `arith.truncf` with a rounding mode into one that rounds to nearest even.

    y = truncf(x, downward)    ==>    y = truncf(x); if y > x: y = the next float below y

Adding 1 to the bits of a float gives its neighbour away from zero, up to infinity.
"""

from xdsl.dialects import arith, math
from xdsl.dialects.builtin import IntegerType, ModuleOp, bf16, f16, f32, i1
from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects.upstream.arith import ROUNDING_MODES
from vdialects.upstream.types import get_element_bit_width, get_element_type, replace_element_type

from ...attributes import read_attribute
from ...builder import OpBuilder


def _build_rounded(op: Operation, mode: str, build: OpBuilder) -> SSAValue:
    (source,), (type,) = op.operands, op.result_types
    nearest = build(arith.TruncFOp, source, type=type)
    if mode == "to_nearest_even":
        return nearest

    def compare(predicate: str, lhs: SSAValue, rhs: SSAValue) -> SSAValue:
        index = arith.CMPF_COMPARISON_OPERATIONS.index(predicate)
        return build(arith.CmpfOp, lhs, rhs, type=replace_element_type(type, i1), predicate=index)

    def build_magnitude(value: SSAValue) -> SSAValue:
        return build(math.AbsFOp, build(arith.ExtFOp, value, type=source.type))

    def build_neighbor(step: int) -> SSAValue:
        bits_type = replace_element_type(type, IntegerType(get_element_bit_width(type)))
        bits = build(arith.BitcastOp, nearest, type=bits_type)
        neighbor = build(arith.AddiOp, bits, build.constant(step, bits_type))
        return build(arith.BitcastOp, neighbor, type=type)

    exact, rounded = build(math.AbsFOp, source), build_magnitude(nearest)
    if mode == "to_nearest_away":
        larger = build_neighbor(1)
        below = build(arith.SubfOp, exact, rounded)
        above = build(arith.SubfOp, build_magnitude(larger), exact)
        return build.select(compare("oeq", below, above), larger, nearest)
    inward = build.select(compare("ogt", rounded, exact), build_neighbor(-1), nearest)
    if mode == "toward_zero":
        return inward
    outward = build.select(compare("olt", rounded, exact), build_neighbor(1), nearest)
    zero = build.constant(0, source.type)
    return build.select(
        compare("ogt" if mode == "upward" else "olt", source, zero), outward, inward
    )


def expand_rounding_modes(module: ModuleOp) -> None:
    """Expand the truncations to f16, bf16 and f32 that have a rounding mode."""
    for op in [op for op in module.walk() if "roundingmode" in op.properties]:
        if op.name == arith.TruncFOp.name and get_element_type(op.result_types[0]) in (
            f16,
            bf16,
            f32,
        ):
            mode = ROUNDING_MODES[int(read_attribute(op.properties["roundingmode"]))]
            build = OpBuilder.at(InsertPoint.before(op), op.location)
            Rewriter.replace_op(op, (), [_build_rounded(op, mode, build)])
