"""Defines a plan: the instructions that load a constant, and their cost on a device."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from vdialects.genx.bit_encoding import Lanes, Packing, to_signed
from vdialects.genx.devices import Device

PACKED_ALIGNMENT = 16
"""The destination alignment of a packed immediate in bytes. Otherwise it takes a second move."""

Operator = Literal["mov", "add", "mul", "convert", "fadd", "fmul"]


class Splat(NamedTuple):
    lane: int


class Packed(NamedTuple):
    """A packed immediate, which repeats if the step has more lanes."""

    packing: Packing
    lanes: Lanes


class Read(NamedTuple):
    """A region of a register, resized to the step's bit width and passed to one operator."""

    register: Plan | None
    """The plan of the source register, or None for the destination register itself."""
    bit_width: int
    start: int = 0
    vstride: int = 1
    width: int = 1
    stride: int = 0
    is_signed: bool = False
    operator: Operator = "mov"
    operand: int = 0
    """The bit pattern of the operator's immediate operand."""


class Step(NamedTuple):
    """Writes `lane_count` lanes of `bit_width` bits each, starting at lane `start`."""

    bit_width: int
    start: int
    lane_count: int
    source: Splat | Packed | Read
    stride: int = 1

    def shift_by_bytes(self, byte_offset: int) -> Step:
        """Return this step with its accesses to the destination shifted by `byte_offset`."""
        bit_width, start, lane_count, source, stride = self
        if isinstance(source, Read) and source.register is None:
            source = source._replace(start=source.start + byte_offset * 8 // source.bit_width)
        return Step(bit_width, start + byte_offset * 8 // bit_width, lane_count, source, stride)


@dataclass(frozen=True, eq=False, slots=True)
class Plan:
    """Ordered steps that write a register of `byte_size` bytes, each at its own lane width."""

    byte_size: int
    steps: tuple[Step, ...]
    cost: int
    """The number of machine instructions, including those that load the source registers."""

    @staticmethod
    def from_steps(byte_size: int, steps: Iterable[Step], device: Device) -> Plan:
        """Return a plan of `steps`, each split into parts that one instruction can write."""
        legal_steps: list[Step] = []
        source_plans: set[Plan] = set()
        cost = 0
        for step in steps:
            if isinstance(step.source, Read) and step.source.register is not None:
                source_plans.add(step.source.register)
            for legal_step in _legalize_step(step, device) if step.lane_count > 1 else (step,):
                legal_steps.append(legal_step)
                cost += _count_instructions(legal_step, device)
        return Plan(
            byte_size,
            tuple(legal_steps),
            cost + sum(source_plan.cost for source_plan in source_plans),
        )


def floor_power_of_two(number: int) -> int:
    return 1 << number.bit_length() - 1


def compute_max_lane_count(bit_width: int, start: int, stride: int, device: Device) -> int:
    """Return the maximum number of lanes that one instruction can write from lane `start`."""
    lane_byte_size = bit_width // 8
    span_bytes = (
        device.register_bytes
        if lane_byte_size == 1 and device.register_bytes > 32
        else device.operand_bytes
    )
    capacity = (span_bytes - start * lane_byte_size % device.register_bytes) // lane_byte_size
    return floor_power_of_two(min((capacity - 1) // stride + 1, device.max_simd_width))


def _legalize_step(step: Step, device: Device) -> Iterator[Step]:
    bit_width, start, total_count, source, stride = step
    written_count = 0
    while written_count < total_count:
        first = start + written_count * stride
        lane_count = min(
            floor_power_of_two(total_count - written_count),
            compute_max_lane_count(bit_width, first, stride, device),
        )
        if isinstance(source, Read) and written_count % source.width:
            lane_count = min(lane_count, written_count & -written_count)
        if lane_count == total_count:
            yield step
        else:
            yield Step(
                bit_width,
                first,
                lane_count,
                _slice_source(source, written_count, lane_count),
                stride,
            )
        written_count += lane_count


def _slice_source(
    source: Splat | Packed | Read, first: int, lane_count: int
) -> Splat | Packed | Read:
    if isinstance(source, Packed):
        period = len(source.lanes)
        lanes = (source.lanes[(first + k) % period] for k in range(min(lane_count, period)))
        return Packed(source.packing, tuple(lanes))
    if isinstance(source, Read):
        row, column = divmod(first, source.width)
        start = source.start + row * source.vstride + column * source.stride
        return source._replace(start=start, width=min(source.width, lane_count))
    return source


def _count_instructions(step: Step, device: Device) -> int:
    """Return how many instructions Intel's finaliser emits for `step`, measured with `ocloc`."""
    bit_width, start, lane_count, source, stride = step
    part_count = 2 if bit_width == 64 and device.i64_support == "emulated" else 1
    has_wide_registers = device.register_bytes > 32
    if isinstance(source, Splat):
        if bit_width < 64 or device.i64_support == "native":
            return 1
        if part_count == 2:
            # The splat is split into a constant of dwords, which needs its own load.
            return 4
        is_dword = to_signed(source.lane, 64).bit_length() <= 32
        is_leading_pair = lane_count == 2 and start * 8 % device.register_bytes == 0
        return 1 + (is_dword and lane_count > 1 and (stride > 1 or is_leading_pair))
    if isinstance(source, Packed):
        is_aligned = stride == 1 and start * bit_width // 8 % PACKED_ALIGNMENT == 0
        if is_aligned and (bit_width == 16 or (bit_width == 32 and lane_count <= 4)):
            return 1
        return 1 + part_count + (has_wide_registers and bit_width in (8, 64))
    is_full_register = (
        source.register is not None and lane_count * bit_width == source.register.byte_size * 8
    )
    if is_full_register and stride == 1 and source == Read(source.register, bit_width):
        # The finaliser coalesces the source register with the destination.
        return 0
    cost = part_count
    is_float = source.operator in ("convert", "fadd", "fmul")
    if (
        source.operator == "mul"
        and not -(1 << 15) <= to_signed(source.operand, bit_width) < 1 << 15
    ):
        cost += 1
    if source.operator == "mul" and source.bit_width == 32 and device.i64_support != "native":
        cost += to_signed(source.operand, bit_width).bit_length() > 15
    if bit_width == 8:
        cost += (source.operator != "mov") + has_wide_registers
    if source.bit_width == 8 and bit_width == 16 and source.operator != "mov":
        cost += has_wide_registers or source.operator == "mul"
    if source.bit_width == 8 and bit_width == 64:
        cost += 1
    if bit_width == 64 and to_signed(source.operand, 64).bit_length() > 31:
        cost += 1
    if device.aligns_float_operands and (is_float or (bit_width == 64 and part_count == 1)):
        misalignment = (
            (source.start * source.bit_width - start * bit_width) // 8 % device.register_bytes
        )
        cost += (
            source.bit_width != bit_width
            or bool(misalignment)
            or bit_width == 16
            or source.width > 1
        )
    if source.operator == "convert" and bit_width == 16:
        # The f16 results are written to dwords, and are then packed.
        return (cost + 1) * -(-lane_count * 4 // device.operand_bytes)
    return cost
