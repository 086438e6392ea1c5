"""Lowers `genx` ops to the `vector` and `arith` dialects."""

from xdsl.dialects import arith, vector
from xdsl.dialects.builtin import IntegerType, VectorType, i16
from xdsl.ir import Attribute, SSAValue

from vdialects import genx
from vdialects.genx.literals import LiteralOp, PackedOp
from vdialects.upstream.types import (
    get_element_bit_width,
    get_element_type,
    get_lane_count,
    is_float,
    match_vector,
    replace_element_type,
)

from ..builder import INDEX, OpBuilder
from ..engine import RuleSet, rule, satisfies
from .terms import (
    CONSTANT_LOADS,
    LITERALS,
    REGION_READ,
    REGION_WRITES,
    get_indirect_and_mask,
    new,
    old,
    rdregion,
    source,
    type,
    wrconstregion,
    wrregion,
)

LaneIndex = int | SSAValue


def _build_constant_from_bits(lanes: list[int], type: Attribute, build: OpBuilder) -> SSAValue:
    """Build a constant. Floats are bitcast from integers, as reparsing may change a NaN."""
    integer_type = (
        replace_element_type(type, IntegerType(get_element_bit_width(type)))
        if is_float(type)
        else type
    )
    constant = build.constant(lanes[0] if match_vector(type) is None else lanes, integer_type)
    return build(arith.BitcastOp, constant, type=type) if is_float(type) else constant


@rule(*LITERALS)
def lower_literal(type: Attribute, root: LiteralOp | PackedOp, build: OpBuilder):
    """An undefined lane may hold any value, so zero is valid."""
    return _build_constant_from_bits([lane or 0 for lane in root.lanes], type, build)


@rule(*CONSTANT_LOADS)
def lower_constant_load(value: SSAValue):
    """A constant load returns its operand unchanged."""
    return value


def _build_shuffle(a: SSAValue, b: SSAValue, mask: list[int], build: OpBuilder) -> SSAValue:
    return build(
        vector.ShuffleOp, a, b, type=VectorType(get_element_type(a.type), [len(mask)]), mask=mask
    )


def _extract_lane(value: SSAValue, index: LaneIndex, build: OpBuilder) -> SSAValue:
    if match_vector(value.type) is None:
        return value
    return build.insert(vector.ExtractOp(value, [index], get_element_type(value.type))).results[0]


def _build_lane_indices(
    root: genx.RegionOp, part_type: Attribute, indirect: SSAValue | None, build: OpBuilder
) -> list[LaneIndex]:
    static_indices = root.compute_lane_indices(part_type, indirect)
    if indirect is None:
        return list(static_indices)
    lane_byte_size = build.constant(get_element_bit_width(part_type) // 8, i16)
    offsets = [_extract_lane(indirect, row, build) for row in range(get_lane_count(indirect.type))]
    rows = [
        build(arith.IndexCastOp, build(arith.DivSIOp, o, lane_byte_size), type=INDEX)
        for o in offsets
    ]
    lanes_per_row = len(static_indices) // len(rows)
    return [
        build(arith.AddiOp, rows[k // lanes_per_row], build.constant(p))
        for k, p in enumerate(static_indices)
    ]


def _is_vector(type: Attribute) -> bool:
    return match_vector(type) is not None


_is_vector_region = satisfies("{} is a vector", _is_vector, type)


@rule(rdregion(source, type=type), when=_is_vector_region)
def lower_fixed_read(source: SSAValue, type: Attribute, root: genx.RegionOp, build: OpBuilder):
    """The region's lane indices are constant, so they form a shuffle mask."""
    return _build_shuffle(source, source, root.compute_lane_indices(type), build)


@rule(
    wrregion(old, new.of_type(type), [], []),
    wrconstregion(old, new.of_type(type)),
    when=_is_vector_region,
)
def lower_fixed_write(old: SSAValue, new: SSAValue, root: genx.RegionOp, build: OpBuilder):
    """Lanes in the region come from `new`, and the rest from `old`."""
    mask = list(range(get_lane_count(old.type)))
    for lane, index in enumerate(root.compute_lane_indices(new.type), len(mask)):
        mask[index] = lane
    return _build_shuffle(old, new, mask, build)


@rule(REGION_READ)
def lower_read_by_lanes(source: SSAValue, type: Attribute, root: genx.RdRegionOp, build: OpBuilder):
    """Each lane of the result is extracted from its index in the region."""
    lanes = [
        _extract_lane(source, p, build)
        for p in _build_lane_indices(root, type, root.indirect, build)
    ]
    if match_vector(type) is None:
        return lanes[0]
    full_vector = build(vector.BroadcastOp, lanes[0], type=type)
    for index, lane in enumerate(lanes[1:], 1):
        full_vector = build.insert(vector.InsertOp(lane, full_vector, [index])).results[0]
    return full_vector


@rule(*REGION_WRITES)
def lower_write_by_lanes(old: SSAValue, new: SSAValue, root: genx.RegionOp, build: OpBuilder):
    """Each lane is inserted at its index, which may be out of bounds only if it is masked off."""
    indirect, mask = get_indirect_and_mask(root)
    full_vector = old
    for lane, index in enumerate(_build_lane_indices(root, new.type, indirect, build)):
        insert = vector.InsertOp(_extract_lane(new, lane, build), full_vector, [index])
        written = build.insert(insert).results[0]
        full_vector = (
            written
            if mask is None
            else build.select(_extract_lane(mask, lane, build), written, full_vector)
        )
    return full_vector


RULES = RuleSet.of_module(globals())
