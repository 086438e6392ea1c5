"""Splits vectors into the registers that an intrinsic takes, and joins its results."""

from collections.abc import Sequence

from xdsl.dialects import vector
from xdsl.dialects.builtin import VectorType
from xdsl.ir import Attribute, SSAValue

from vdialects.upstream.types import get_element_bit_width, get_element_type, get_lane_count

from ...builder import OpBuilder


def select_lanes(
    first: SSAValue, second: SSAValue, lanes: Sequence[int], build: OpBuilder
) -> SSAValue:
    type = VectorType(get_element_type(first.type), [len(lanes)])
    return build(vector.ShuffleOp, first, second, type=type, mask=list(lanes))


def extract_part(value: SSAValue, start: int, count: int, build: OpBuilder) -> SSAValue:
    """Return `count` lanes of `value` from `start`, with zeros beyond its end."""
    if count == (length := get_lane_count(value.type)):
        return value
    lanes = [min(lane, length) for lane in range(start, start + count)]
    return select_lanes(value, build.constant(0, value.type), lanes, build)


def bitcast_lanes(value: SSAValue, element: Attribute, build: OpBuilder) -> SSAValue:
    type = VectorType(element, [count_bits(value) // get_element_bit_width(element)])
    return value if type == value.type else build(vector.BitcastOp, value, type=type)


def count_bits(value: SSAValue) -> int:
    return get_lane_count(value.type) * get_element_bit_width(value.type)


def concatenate_parts(parts: Sequence[SSAValue], build: OpBuilder) -> SSAValue:
    """Concatenate `parts`, whose count is a power of two."""
    while len(parts) > 1:
        lanes = range(2 * get_lane_count(parts[0].type))
        parts = [
            select_lanes(parts[k], parts[k + 1], lanes, build) for k in range(0, len(parts), 2)
        ]
    return parts[0]
