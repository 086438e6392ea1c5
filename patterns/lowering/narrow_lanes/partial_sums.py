"""Lowers `polly.partial_sum` to the target's dot products, or else to plain arithmetic.

LLVM finds x86's instructions in portable IR only while the extensions lie next to the product. It
hoists invariant ones out of loops and reassociates the sums, so x86 gets intrinsics instead.
"""

from collections.abc import Sequence

from xdsl.dialects import arith
from xdsl.dialects.builtin import VectorType, i32, i64
from xdsl.ir import Attribute, SSAValue

from vdialects import polly
from vdialects.upstream.types import (
    get_element_bit_width,
    get_element_type,
    get_lane_count,
    replace_element_type,
)

from ...builder import OpBuilder
from ...engine import RuleSet, rule
from ...lane_intrinsics import Intrinsics, find_dot_intrinsics
from ...llvm_builder.ops import build_intrinsic_call
from ...machine import Machine
from .registers import bitcast_lanes, concatenate_parts, count_bits, extract_part, select_lanes

_NEON_BITS = 128
_PAIR_BIAS = (1 << 31) - 1
"""Makes a sum of two 16-bit products unsigned. That sum may be 2^31, which `pmaddwd` wraps."""


def _call_for_each_register(
    intrinsics: Intrinsics, operands: Sequence[SSAValue], element: Attribute, build: OpBuilder
) -> SSAValue:
    """Apply an instruction whose result has lanes of `element`, and its operands' size."""
    total_bits = count_bits(operands[0])
    bits = min(max(intrinsics), max(min(intrinsics), total_bits))
    type, parts = VectorType(element, [bits // get_element_bit_width(element)]), list[SSAValue]()
    counts = [bits // get_element_bit_width(x.type) for x in operands]
    for index in range(max(1, total_bits // bits)):
        pairs = zip(operands, counts, strict=True)
        registers = [extract_part(x, index * count, count, build) for x, count in pairs]
        parts += build_intrinsic_call(intrinsics[bits], registers, type, build)
    count = total_bits // get_element_bit_width(element)
    return extract_part(concatenate_parts(parts, build), 0, count, build)


def _widen_pairs(sums: SSAValue, bias: int, build: OpBuilder) -> SSAValue:
    """Add adjacent 32-bit `sums` in 64 bits. With `bias`, each is an unsigned integer."""
    biased = build(arith.AddiOp, sums, build.constant(bias, sums.type))
    pairs = bitcast_lanes(biased, i64, build)
    low = build(arith.AndIOp, pairs, build.constant((1 << 32) - 1, pairs.type))
    high = build(arith.ShRUIOp, pairs, build.constant(32, pairs.type))
    return build(arith.SubiOp, build(arith.AddiOp, low, high), build.constant(2 * bias, pairs.type))


def _lower_for_x86(root: polly.PartialSumOp, intrinsics: Intrinsics, build: OpBuilder) -> SSAValue:
    operands, element = [root.lhs, root.rhs], get_element_type(root.result.type)
    if root.kind.data == "distance":
        # Each sum is small, so it is also a pair of 32-bit lanes with the same total.
        sums = _call_for_each_register(intrinsics, operands, i64, build)
        return build(arith.AddiOp, root.accumulator, bitcast_lanes(sums, element, build))
    if root.kind.data == "mixed":
        if element == i32:
            return _call_for_each_register(intrinsics, [root.accumulator, *operands], i32, build)
        operands.insert(0, build.constant(0, VectorType(i32, [count_bits(root.lhs) // 32])))
    sums = _call_for_each_register(intrinsics, operands, i32, build)
    is_square = root.kind.data == "signed" and root.lhs is root.rhs
    sums = sums if element == i32 else _widen_pairs(sums, 0 if is_square else _PAIR_BIAS, build)
    return build(arith.AddiOp, root.accumulator, sums)


def _build_terms(
    root: polly.PartialSumOp, operands: Sequence[SSAValue], build: OpBuilder
) -> SSAValue:
    """Build the term of each lane of `operands`, in the element type of the result."""
    type = replace_element_type(operands[0].type, get_element_type(root.result.type))
    if root.kind.data == "distance":
        extremes = (build(cls, *operands) for cls in (arith.MaxUIOp, arith.MinUIOp))
        return build(arith.ExtUIOp, build(arith.SubiOp, *extremes), type=type)
    pairs = zip(operands, polly.SIGNED_OPERANDS[root.kind.data], strict=True)
    factors = (build(arith.ExtSIOp if s else arith.ExtUIOp, x, type=type) for x, s in pairs)
    return build(arith.MuliOp, *factors)


def _lower_for_aarch64(root: polly.PartialSumOp, build: OpBuilder) -> SSAValue:
    """LLVM selects a dot product for a partial reduction, unless that spans many registers."""
    part_count, parts = max(1, count_bits(root.lhs) // _NEON_BITS), list[SSAValue]()
    for index in range(part_count):
        sizes = ((x, get_lane_count(x.type) // part_count) for x in root.operands)
        total, *operands = (extract_part(x, index * size, size, build) for x, size in sizes)
        operands = [total, _build_terms(root, operands, build)]
        parts += build_intrinsic_call("vector.partial.reduce.add", operands, total.type, build)
    return concatenate_parts(parts, build)


@rule(polly.PartialSumOp)
def lower_partial_sum(root: polly.PartialSumOp, build: OpBuilder):
    """Each form adds every term to exactly one lane of the accumulator."""
    machine, type = Machine.from_op(root), root.result.type
    key = root.kind.data, get_element_bit_width(root.lhs.type)
    if intrinsics := find_dot_intrinsics(machine).get(key):
        return _lower_for_x86(root, intrinsics, build)
    if machine.architecture == "aarch64":
        return _lower_for_aarch64(root, build)
    terms = _build_terms(root, [root.lhs, root.rhs], build)
    while (count := get_lane_count(terms.type)) > get_lane_count(type):
        halves = (select_lanes(terms, terms, range(k, count, 2), build) for k in (0, 1))
        terms = build(arith.AddiOp, *halves)
    return build(arith.AddiOp, root.accumulator, terms)


RULES = RuleSet.of_module(globals())
