"""Decides, from their static layouts, whether views of one buffer overlap."""

from collections.abc import Collection
from dataclasses import dataclass

from xdsl.dialects import memref
from xdsl.dialects.builtin import DYNAMIC_INDEX
from xdsl.ir import Operation, SSAValue

from vdialects.upstream.types import get_allocation_size, get_memref_type

from ..aliases import walk_view_chain
from ..values import get_constant_integer

_ORIGIN_PRESERVING_OPS = (
    "memref.assume_alignment",
    "memref.cast",
    "memref.collapse_shape",
    "memref.expand_shape",
    "memref.reshape",
    "memref.transpose",
)


@dataclass(frozen=True)
class _ByteRange:
    start: int
    end: int
    is_complete: bool
    """If not, a size or a stride is dynamic, and the array may reach further."""

    def intersects(self, other: _ByteRange) -> bool:
        return self.start < other.end and other.start < self.end


def find_byte_shift(array: SSAValue) -> int | None:
    """Return the distance from the root's aligned pointer to that of `array`, if it is constant."""
    ops = (view.owner for view in walk_view_chain(array))
    shifts = [get_constant_integer(op.byte_shift) for op in ops if isinstance(op, memref.ViewOp)]
    return None if None in shifts else sum(filter(None, shifts))


def _find_byte_range(array: SSAValue) -> _ByteRange | None:
    type = get_memref_type(array)
    offset, shift, strides = type.get_offset(), find_byte_shift(array), type.get_strides()
    if offset is None or shift is None or strides is None:
        return None
    axes = list(zip(type.get_shape(), strides, strict=True))
    spans = [(n - 1) * k for n, k in axes if n != DYNAMIC_INDEX and k is not None]
    first, last = (offset + sum(bound(span, 0) for span in spans) for bound in (min, max))
    size = get_allocation_size(type.element_type)
    return _ByteRange(shift + first * size, shift + (last + 1) * size, len(spans) == len(axes))


def _find_origin(array: SSAValue) -> SSAValue:
    """Return the earliest array in the view chain of `array` that has the same first element."""
    while isinstance(op := array.owner, Operation) and op.name in _ORIGIN_PRESERVING_OPS:
        array = op.operands[0]
    return array


def find_overlap(first: SSAValue, second: SSAValue) -> bool | None:
    """Return whether the address ranges of two views of one root intersect, or None if unknown."""
    if _find_origin(first) is _find_origin(second):
        return True
    if (lhs := _find_byte_range(first)) is None or (rhs := _find_byte_range(second)) is None:
        return None
    return lhs.intersects(rhs) or (False if lhs.is_complete and rhs.is_complete else None)


def has_interleaved_axes(array: SSAValue, axes: Collection[int]) -> bool:
    """Return whether a static stride among `axes` is within the span of the smaller ones."""
    type = get_memref_type(array)
    pairs = enumerate(zip(type.get_shape(), type.get_strides() or (), strict=False))
    spans = {
        axis: (abs(stride), abs(stride) * (1 if size == DYNAMIC_INDEX else size - 1))
        for axis, (size, stride) in pairs
        if stride is not None and axis in axes and size not in (0, 1)
    }
    return any(
        stride <= sum(span for k, (other, span) in spans.items() if k != axis and other <= stride)
        for axis, (stride, _) in spans.items()
    )


def has_unknown_last_stride(array: SSAValue) -> bool:
    """Return whether the last stride of `array` is dynamic."""
    return None in (get_memref_type(array).get_strides() or ())[-1:]


def can_overlap_itself(array: SSAValue) -> bool:
    """Return True for strides, and after a `reinterpret_cast`, whose rows a subscript may leave."""
    return get_memref_type(array).layout.name != "none" or any(
        isinstance(view.owner, memref.ReinterpretCastOp) for view in walk_view_chain(array)
    )
