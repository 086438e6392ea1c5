"""Builds intrinsics from simpler ops, for back ends that lack them."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import pairwise

from xdsl.dialects import llvm
from xdsl.dialects.builtin import IntegerType, i1
from xdsl.ir import SSAValue

from vdialects.upstream.types import (
    get_element_bit_width,
    get_element_type,
    get_fraction_bit_width,
    replace_element_type,
)

from ..builder import OpBuilder
from .ops import build_constant, build_intrinsic_call

_INTEGER_PREDICATES = [flag.value for flag in llvm.ICmpPredicateFlag]
_REDUCTION_OPS = {
    op.name.removeprefix("llvm."): op
    for op in (llvm.AddOp, llvm.MulOp, llvm.AndOp, llvm.OrOp, llvm.XOrOp, llvm.FAddOp, llvm.FMulOp)
}
_REDUCTION_INTRINSICS = {
    "fmax": "maxnum",
    "fmin": "minnum",
    "fmaximum": "maximum",
    "fminimum": "minimum",
}


def build_lane_reduction(kind: str, lanes: Sequence[SSAValue], build: OpBuilder) -> SSAValue:
    """Build `llvm.vector.reduce.<kind>` on the scalars `lanes`, in their order."""

    def combine(total: SSAValue, lane: SSAValue) -> SSAValue:
        if kind in _REDUCTION_OPS:
            return build(_REDUCTION_OPS[kind], total, lane)
        name = _REDUCTION_INTRINSICS.get(kind, kind)
        return build_intrinsic_call(name, [total, lane], lane.type, build)[0]

    return reduce(combine, lanes)


def build_integer_comparison(
    predicate: str, lhs: SSAValue, rhs: SSAValue, build: OpBuilder
) -> SSAValue:
    type, number = replace_element_type(lhs.type, i1), _INTEGER_PREDICATES.index(predicate)
    return build(llvm.ICmpOp, lhs, rhs, type=type, predicate=number)


def build_float_class_test(value: SSAValue, mask: int, build: OpBuilder) -> SSAValue:
    """Build `llvm.is.fpclass` for the classes in `mask`, as range tests on the bits of `value`."""
    bit_width = get_element_bit_width(value.type)
    one, sign = 1 << get_fraction_bit_width(get_element_type(value.type)), 1 << bit_width - 1
    type = replace_element_type(value.type, IntegerType(bit_width))
    bits = build(llvm.BitcastOp, value, type=type)
    magnitude, infinity = build(llvm.AndOp, bits, build_constant(sign - 1, build, type)), sign - one

    def generate_ranges() -> Iterator[tuple[SSAValue, int, int]]:
        if mask & 0b11:  # Bit 0 selects signalling NaNs, and bit 1 quiet ones.
            quiet = infinity + one // 2
            yield magnitude, infinity + 1 if mask & 1 else quiet, sign if mask & 2 else quiet
        # Zero, subnormal, normal and infinity: bits 6 to 9 if positive, and 5 to 2 if negative.
        for k, (low, high) in enumerate(pairwise((0, 1, one, infinity, infinity + 1))):
            is_positive, is_negative = mask >> 6 + k & 1, mask >> 5 - k & 1
            if is_positive and is_negative:
                yield magnitude, low, high
            elif is_positive or is_negative:
                yield bits, low + sign * is_negative, high + sign * is_negative

    def build_range_test(number: SSAValue, low: int, high: int) -> SSAValue:
        offset = build(llvm.SubOp, number, build_constant(low, build, type))
        size = build_constant(high - low, build, type)
        return build_integer_comparison("ult", offset, size, build)

    tests = [build_range_test(*bounds) for bounds in generate_ranges()]
    return build_lane_reduction("or", tests or [build_range_test(bits, 0, 0)], build)
