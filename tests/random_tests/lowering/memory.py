"""A model of memory that is exact to the bit, and knows which bits are unspecified."""

from dataclasses import dataclass, field, replace

import numpy as np

from .elements import I1, Element, Inexact, require_condition


@dataclass(frozen=True)
class Contents:
    """The bits of a buffer, as one little-endian integer."""

    bits: int = 0
    known_mask: int = 0
    inexact_lanes: dict = field(default_factory=dict)
    """By bit offset, the element type and the lane. Their bits are not in `known_mask`."""

    def read(self, bit_offset, element):
        if element is I1:
            require_condition(self.known_mask >> bit_offset & 255 == 255)
            return int(self.bits >> bit_offset & 255 != 0)
        if self.known_mask >> bit_offset & element.mask == element.mask:
            return self.bits >> bit_offset & element.mask
        stored_element, lane = self.inexact_lanes.get(bit_offset, (None, None))
        require_condition(stored_element is element)
        return lane

    def with_unknown_bits(self, start, stop):
        kept = ~((1 << stop) - (1 << start))
        lanes = {
            offset: entry
            for offset, entry in self.inexact_lanes.items()
            if offset >= stop or offset + entry[0].bit_width <= start
        }
        return Contents(self.bits & kept, self.known_mask & kept, lanes)

    def with_lane(self, bit_offset, element, lane):
        width = 8 if element is I1 else element.bit_width
        cleared = self.with_unknown_bits(bit_offset, bit_offset + width)
        if isinstance(lane, Inexact):
            cleared.inexact_lanes[bit_offset] = element, lane
            return cleared
        known_mask = cleared.known_mask | (1 << width) - 1 << bit_offset
        return Contents(cleared.bits | lane << bit_offset, known_mask, cleared.inexact_lanes)


@dataclass(frozen=True, eq=False)
class Buffer:
    byte_count: int
    initial_contents: Contents = field(default_factory=Contents)
    arena_offset: int | None = None
    is_constant: bool = False


@dataclass(frozen=True)
class View:
    """The run-time value of a memref. `offset` and `strides` count elements from `byte_shift`."""

    buffer: Buffer
    element: Element
    shape: tuple
    strides: tuple
    offset: int = 0
    byte_shift: int = 0

    def contains(self, indices):
        return all(0 <= index < size for index, size in zip(indices, self.shape, strict=True))

    def compute_offset(self, indices):
        return self.offset + sum(i * s for i, s in zip(indices, self.strides, strict=True))

    def compute_bit_offset(self, indices):
        require_condition(self.contains(indices))
        return 8 * (self.byte_shift + self.compute_offset(indices) * self.element.byte_stride)

    def with_layout(self, shape, strides, offset):
        return replace(self, shape=tuple(shape), strides=tuple(strides), offset=offset)


def compute_dense_strides(shape):
    return tuple(int(np.prod(shape[axis + 1 :])) for axis in range(len(shape)))


class Memory(dict):
    """The `Contents` of each `Buffer`. A copy of the dictionary is a snapshot."""

    def __missing__(self, buffer):
        return buffer.initial_contents

    @staticmethod
    def _locate_row(view, indices, lane_count):
        """Return the bit offsets of the lanes: packed as in LLVM, but a byte for each `i1`."""
        start = view.compute_bit_offset(indices)
        require_condition(
            lane_count == 1 or view.contains([*indices[:-1], indices[-1] + lane_count - 1])
        )
        stride = 8 if view.element is I1 else view.element.bit_width
        return range(start, start + lane_count * stride, stride)

    def load_row(self, view, indices, lane_count):
        contents, offsets = self[view.buffer], self._locate_row(view, indices, lane_count)
        # LLVM defines a load of part of a byte only after a store of the same type.
        require_condition(contents.bits >> offsets.stop & (1 << -offsets.stop % 8) - 1 == 0)
        return [contents.read(offset, view.element) for offset in offsets]

    def store_row(self, view, indices, lanes):
        require_condition(not view.buffer.is_constant)
        contents, offsets = self[view.buffer], self._locate_row(view, indices, len(lanes))
        for offset, lane in zip(offsets, lanes, strict=True):
            contents = contents.with_lane(offset, view.element, lane)
        if view.element.has_padding:
            element_stop = offsets.start + 8 * view.element.byte_stride
            stop = max(offsets.stop + -offsets.stop % 8, element_stop)
            contents = contents.with_unknown_bits(offsets.stop, stop)
        self[view.buffer] = contents

    def load(self, view, indices):
        return self.load_row(view, indices, 1)[0]

    def store(self, view, indices, lane):
        self.store_row(view, indices, [lane])
