"""Answers how the lanes of an access lie in memory."""

from collections.abc import Sequence

from xdsl.dialects.builtin import AnyFloat, IndexType, IntegerType
from xdsl.ir import Attribute, SSAValue

from vdialects import polly
from vdialects.upstream.types import (
    get_element_bit_width,
    get_lane_count,
    get_memref_type,
)

from ...isl.sets import Subscripts

LANE = "lane"
"""The variable for the lane index in an expression."""
MAX_RECORD_LENGTH = 8
MAX_SHUFFLE_STRIDE = 4
"""Up to this stride, one wide access and a shuffle beat an access for each lane."""
CACHE_LINE_BYTES = 64
MIN_LINES_TO_ALIGN = 3
"""A loop over fewer cache lines does not amortise the peeled block that aligns it."""


def is_lane_type(type: Attribute) -> bool:
    return isinstance(type, IndexType | IntegerType | AnyFloat)


def is_contiguous(array: SSAValue) -> bool:
    """Return whether a vector access can run along the last axis. Vectors of i1 are bit-packed."""
    type = get_memref_type(array)
    bit_width = is_lane_type(type.element_type) and get_element_bit_width(type.element_type)
    return bit_width in (8, 16, 32, 64) and tuple(type.get_strides() or ())[-1:] == (1,)


def is_along_row(steps: Sequence[int]) -> bool:
    """Return whether `steps` advance the last subscript by 1, and no other."""
    return tuple(steps[-1:]) == (1,) and not any(steps[:-1])


def get_row_stride(array: SSAValue, steps: Sequence[int]) -> int | None:
    """Return the element distance of `steps`, if it is along a row or a row of short records."""
    *outer, records, fields = (0, 0, *steps)
    if not records and not fields:
        return None if any(outer) else 0
    record_length = (None, *(get_memref_type(array).get_strides() or ()))[-2] if records else 0
    is_record = record_length is not None and 0 <= record_length <= MAX_RECORD_LENGTH
    if any(outer) or not is_record or not is_contiguous(array):
        return None
    return records * (record_length or 0) + fields or None


def get_element_stride(array: SSAValue, steps: Sequence[int]) -> int | None:
    """Return the absolute element distance of `steps`, or None if a stride is dynamic."""
    strides = get_memref_type(array).get_strides() or ()
    pairs = [(step, stride) for step, stride in zip(steps, strides, strict=False) if step]
    known = [step * stride for step, stride in pairs if stride is not None]
    return abs(sum(known)) if len(known) == len(pairs) else None


def get_row_offset(array: SSAValue, first: Subscripts, second: Subscripts) -> int | None:
    """Return the element offset from `first` to `second`, if it is constant and within a row."""
    offsets = [b - a for a, b in zip(first, second, strict=True) if a is not None and b is not None]
    if len(offsets) < len(first) or any(offset.terms for offset in offsets):
        return None
    return get_row_stride(array, [offset.constant for offset in offsets])


def has_constant_offset(first: Subscripts, second: Subscripts) -> bool:
    """Return whether the subscripts differ, and only in their constants."""
    return first != second and all(
        a is not None and b is not None and a.terms == b.terms
        for a, b in zip(first, second, strict=True)
    )


def count_access_lanes(access: polly.StridedOp) -> int:
    """Return the lane count, or 0 for an access to one element, even if that is a vector."""
    type = access.value.type if isinstance(access, polly.StridedStoreOp) else access.results[0].type
    return 0 if type == get_memref_type(access.array).element_type else get_lane_count(type)
