"""Reshapes, slices and concatenates vectors of any rank by one-dimensional shuffles."""

from collections.abc import Iterable, Sequence
from itertools import product
from math import prod

from xdsl.dialects import vector
from xdsl.dialects.builtin import VectorType
from xdsl.ir import Attribute, SSAValue

from vdialects.upstream.types import flatten_vector_type, get_element_type, get_lane_count
from vdialects.upstream.vector import layout

from ..builder import OpBuilder


def reshape_vector(value: SSAValue, type: Attribute, build: OpBuilder) -> SSAValue:
    if isinstance(value.owner, layout.ShapeCastOp):
        value = value.owner.source
    return value if value.type == type else build(layout.ShapeCastOp, value, type=type)


def flatten_vector(value: SSAValue, build: OpBuilder) -> SSAValue:
    return reshape_vector(value, flatten_vector_type(value.type), build)


def compute_row_major_strides(shape: Sequence[int]) -> list[int]:
    return [prod(shape[dim + 1 :]) for dim in range(len(shape))]


def list_strided_lanes(sizes: Sequence[int], strides: Sequence[int], start: int = 0) -> list[int]:
    """Return the lane indices of a strided slice that begins at `start`, in row-major order."""
    axes = ([k * stride for k in range(size)] for size, stride in zip(sizes, strides, strict=True))
    return [start + sum(offsets) for offsets in product(*axes)]


def shuffle_flat_lanes(
    sources: Sequence[SSAValue], lanes: Iterable[int], type: Attribute, build: OpBuilder
) -> SSAValue:
    """Build a value of `type` from `lanes` of one or two flattened, concatenated `sources`."""
    mask, operands = list(lanes), [flatten_vector(source, build) for source in sources]
    if mask == list(range(get_lane_count(sources[0].type))):
        return reshape_vector(operands[0], type, build)
    flat_result_type = VectorType(get_element_type(type), [len(mask)])
    shuffled = build(vector.ShuffleOp, operands[0], operands[-1], type=flat_result_type, mask=mask)
    return reshape_vector(shuffled, type, build)


def insert_flat_lanes(
    destination: SSAValue, lanes: Sequence[int], source: SSAValue, build: OpBuilder
) -> SSAValue:
    """Build a copy of `destination` with the lanes of `source` at the flat indices `lanes`."""
    mask = list(range(get_lane_count(destination.type)))
    for source_index, lane in enumerate(lanes, len(mask)):
        mask[lane] = source_index
    return shuffle_flat_lanes([destination, source], mask, destination.type, build)


def concatenate_vectors(rows: Sequence[SSAValue], build: OpBuilder) -> SSAValue:
    if len(rows) == 1:
        return rows[0]
    middle = (len(rows) + 1) // 2
    halves = concatenate_vectors(rows[:middle], build), concatenate_vectors(rows[middle:], build)
    lane_count = sum(get_lane_count(half.type) for half in halves)
    return shuffle_flat_lanes(
        halves, range(lane_count), VectorType(get_element_type(rows[0].type), [lane_count]), build
    )
