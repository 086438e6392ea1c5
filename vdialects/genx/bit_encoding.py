"""Constants as per-lane bit patterns, and their encoding as packed immediates."""

import struct
from collections.abc import Iterable, Sequence
from enum import StrEnum

from xdsl.dialects.builtin import IntegerType, bf16, f16, f32, f64, i1, i8, i16, i32, i64
from xdsl.ir import Attribute

from ..upstream.types import get_element_type, match_vector

Lanes = tuple[int | None, ...]
"""Each lane's bits as an unsigned number, or None where the lane is undefined."""

FLOAT_TYPES: dict[int, Attribute] = {16: f16, 32: f32, 64: f64}
_FLOAT_FORMATS = {16: "<e", 32: "<f", 64: "<d"}


def is_register_type(type: Attribute) -> bool:
    """Return whether `type` is a scalar or fixed 1-D vector whose element type the GPU supports."""
    vector, element = match_vector(type), get_element_type(type)
    if vector is not None and (
        vector.get_num_dims() != 1 or vector.get_num_scalable_dims() or not vector.element_count()
    ):
        return False
    return element in (i1, i8, i16, i32, i64, f16, bf16, f32, f64)


def to_signed(lane: int, bit_width: int) -> int:
    return lane - (lane >> (bit_width - 1) << bit_width)


def to_unsigned(number: int, bit_width: int) -> int:
    return number & ((1 << bit_width) - 1)


def bitcast_to_float(lane: int, bit_width: int) -> float:
    return struct.unpack(_FLOAT_FORMATS[bit_width], lane.to_bytes(bit_width // 8, "little"))[0]


def bitcast_from_float(number: float, bit_width: int) -> int:
    return int.from_bytes(struct.pack(_FLOAT_FORMATS[bit_width], number), "little")


def get_defined_lanes(lanes: Iterable[int | None]) -> list[int]:
    return [lane for lane in lanes if lane is not None]


def is_splat(lanes: Lanes) -> bool:
    """Return whether all defined `lanes` are equal."""
    return len(set(lanes) - {None}) <= 1


def bitcast_lanes(lanes: Lanes, bit_width: int, new_bit_width: int) -> Lanes:
    """Bitcast `lanes` to `new_bit_width`, in little-endian order.

    A merged lane is undefined only if all of its source lanes are.
    """
    if new_bit_width == bit_width:
        return lanes
    if new_bit_width < bit_width:
        shifts, mask = range(0, bit_width, new_bit_width), (1 << new_bit_width) - 1
        return tuple([None if v is None else v >> shift & mask for v in lanes for shift in shifts])
    pairs = zip(lanes[::2], lanes[1::2], strict=True)
    merged = [
        None if a is None and b is None else (a or 0) | (b or 0) << bit_width for a, b in pairs
    ]
    return bitcast_lanes(tuple(merged), bit_width * 2, new_bit_width)


class Packing(StrEnum):
    """Enumerates the encodings of several lanes in one 32-bit immediate."""

    V = "v"
    """Eight integers in -8..7."""
    UV = "uv"
    """Eight integers in 0..15."""
    VF = "vf"
    """Four floats, each a sign, three bits of exponent and four of fraction."""

    @property
    def capacity(self) -> int:
        return 4 if self is Packing.VF else 8

    def get_codes(self, bit_width: int) -> dict[int, int]:
        """Return the code of each lane value of `bit_width` bits that this packing can encode."""
        return _CODES.get((self, bit_width), {})

    def can_encode(self, lanes: Lanes, bit_width: int) -> bool:
        codes = self.get_codes(bit_width)
        return len(lanes) <= self.capacity and all(
            lane in codes for lane in get_defined_lanes(lanes)
        )

    def pack_lanes(self, lanes: Lanes, bit_width: int) -> int:
        """Encode `lanes`, lane 0 in the low bits. Undefined lanes are 0; short lists repeat."""
        codes, field_width = self.get_codes(bit_width), 32 // self.capacity
        repeated = (lanes * self.capacity)[: self.capacity]
        return sum(codes[lane or 0] << field_width * k for k, lane in enumerate(repeated))

    def unpack_lanes(self, word: int, lane_count: int, bit_width: int) -> Lanes:
        lanes, field_width = list(self.get_codes(bit_width)), 32 // self.capacity
        return tuple(
            lanes[to_unsigned(word >> field_width * k, field_width)] for k in range(lane_count)
        )


def _decode_restricted_float(code: int) -> int:
    """Return the f32 bits of the 8-bit float `code`. The encodings of ±0.125 stand for ±0."""
    sign, magnitude = code >> 7 << 31, code & 0x7F
    return sign | (magnitude + (124 << 4)) << 19 if magnitude else sign


def _assign_codes(lanes: Sequence[int]) -> dict[int, int]:
    return {lane: code for code, lane in enumerate(lanes)}


_CODES = {
    (Packing.VF, 32): _assign_codes([_decode_restricted_float(code) for code in range(256)]),
    **{(Packing.UV, bits): _assign_codes(range(16)) for bits in (8, 16, 32, 64)},
    **{
        (Packing.V, bits): _assign_codes(
            [to_unsigned(to_signed(code, 4), bits) for code in range(16)]
        )
        for bits in (8, 16, 32, 64)
    },
}


def get_packings(type: Attribute) -> tuple[Packing, ...]:
    """Return the packings that can encode the element type of `type`."""
    element = get_element_type(type)
    if isinstance(element, IntegerType):
        return (Packing.V, Packing.UV) if element.bitwidth > 1 else ()
    return (Packing.VF,) if element == f32 else ()


def is_immediate(lanes: Lanes, bit_width: int, type: Attribute) -> bool:
    """Return whether `lanes` can be encoded as one immediate operand on at least one device."""
    return is_splat(lanes) or any(
        packing.can_encode(lanes, bit_width) for packing in get_packings(type)
    )
