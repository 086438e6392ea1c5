"""Classifies constants as immediate operands or not, by the rules of Intel's compiler."""

from collections.abc import Container
from itertools import pairwise
from math import gcd
from typing import NamedTuple

from xdsl.dialects.builtin import IntegerType, f32
from xdsl.ir import Attribute, Operation, SSAValue

from vdialects.genx.bit_encoding import (
    Lanes,
    Packing,
    bitcast_lanes,
    get_defined_lanes,
    is_splat,
    to_signed,
)
from vdialects.genx.devices import Device
from vdialects.genx.intrinsics import is_constant_load, is_region_write
from vdialects.genx.literals import find_constant_lanes
from vdialects.upstream.types import (
    get_element_bit_width,
    get_element_type,
    get_lane_count,
    match_vector,
)

_LOGIC_OPS = ["arith.andi", "arith.ori", "arith.xori", "llvm.and", "llvm.or", "llvm.xor"]
_ARITH_MNEMONICS = (
    "addi subi muli divsi divui remsi remui shli shrsi shrui addf subf mulf divf remf"
)
_LLVM_MNEMONICS = "add sub mul sdiv udiv srem urem shl ashr lshr fadd fsub fmul fdiv frem"
BINARY_OPS = frozenset(
    [
        *_LOGIC_OPS,
        *(f"arith.{n}" for n in _ARITH_MNEMONICS.split()),
        *(f"llvm.{n}" for n in _LLVM_MNEMONICS.split()),
    ]
)


class PackedEncoding(NamedTuple):
    """Encodes each lane as `scale * nibble + addend`, for a nibble in 0..15."""

    scale: int
    addend: int

    @property
    def is_direct(self) -> bool:
        """Whether one packed immediate suffices. The signed form `:v` implies an addend of -8."""
        return self.scale == 1 and self.addend in (0, -8)


def find_packed_encoding(lanes: Lanes, bit_width: int, device: Device) -> PackedEncoding | None:
    """Return the encoding of `lanes` that Intel's packed-integer analysis selects, if any."""
    values = [to_signed(lane, bit_width) for lane in get_defined_lanes(lanes)]
    if len(lanes) * bit_width > device.operand_bytes * 8 or len(values) < 2 or len(set(lanes)) == 1:
        return None
    low, high = min(values), max(values)
    if low < -(1 << 31) or high >= 1 << 31:
        return None
    if high - low <= 15:
        if low >= 0 and high <= 15:
            return PackedEncoding(1, 0)
        return PackedEncoding(1, -8 if low >= -8 and high <= 7 else low)
    scale = gcd(*(b - a for a, b in pairwise(values)))
    if high - low > 15 * scale:
        return None
    if low % scale == 0:
        if low >= 0 and high <= 15 * scale:
            return PackedEncoding(scale, 0)
        if -15 * scale <= low < -8 * scale and high <= 0:
            return PackedEncoding(-scale, 0)
    return PackedEncoding(scale, low)


def is_legal_size(lane_count: int, bit_width: int, device: Device) -> bool:
    return (
        lane_count.bit_count() == 1
        and lane_count <= 32
        and lane_count * bit_width <= device.operand_bytes * 8
    )


class Constant(NamedTuple):
    type: Attribute
    lanes: Lanes

    @staticmethod
    def from_value(value: SSAValue) -> Constant | None:
        lanes = find_constant_lanes(value)
        return None if lanes is None else Constant(value.type, lanes)

    @property
    def bit_width(self) -> int:
        return get_element_bit_width(self.type)

    @property
    def is_integer(self) -> bool:
        return isinstance(get_element_type(self.type), IntegerType)

    @property
    def is_predicate(self) -> bool:
        return self.bit_width == 1

    @property
    def is_undefined(self) -> bool:
        return not get_defined_lanes(self.lanes)

    def with_undefined_lanes(self, indices: Container[int]) -> Constant:
        lanes = (None if index in indices else lane for index, lane in enumerate(self.lanes))
        return Constant(self.type, tuple(lanes))

    def is_splat_of(self, lane: int) -> bool:
        return set(self.lanes) == {lane}

    @property
    def is_simple_at_legal_size(self) -> bool:
        """Whether the constant is a predicate or a splat, which is simple if its size is legal."""
        return self.is_predicate or is_splat(self.lanes)

    def is_packed_float(self, device: Device) -> bool:
        return (
            device.has_packed_floats
            and get_element_type(self.type) == f32
            and len(self.lanes) <= 8
            and len(set(self.lanes)) > 1
            and all(Packing.VF.can_encode((lane,), 32) for lane in self.lanes)
        )

    def is_simple(self, device: Device, user: Operation | None = None) -> bool:
        """Return whether the constant can be an immediate operand of `user`."""
        if self.is_undefined or (self.is_predicate and self.is_splat_of(1)):
            return True
        if user is not None and user.name in BINARY_OPS and self.is_splat_of(0):
            return True
        if not is_legal_size(get_lane_count(self.type), self.bit_width, device):
            return False
        if self.is_simple_at_legal_size:
            return True
        if not self.is_integer:
            return len(self.lanes) <= 4 and self.is_packed_float(device)
        is_move = user is None or is_constant_load(user) or is_region_write(user)
        if len(self.lanes) > 8 or not (
            is_move or (user and self.bit_width == 16 and user.name not in _LOGIC_OPS)
        ):
            return False
        encoding = find_packed_encoding(self.lanes, self.bit_width, device)
        return encoding is not None and encoding.is_direct

    @property
    def bitcast_key(self) -> object:
        """A key that is equal for constants that differ only by a bitcast. +0.0 is not -0.0."""
        if self.is_predicate:
            return self
        return match_vector(self.type) is None, bitcast_lanes(self.lanes, self.bit_width, 8)
