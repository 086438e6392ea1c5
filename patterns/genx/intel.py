"""Reproduces the load sequences of Intel's compiler, which uses the first applicable strategy."""

from collections.abc import Iterator
from functools import cache

from vdialects.genx.bit_encoding import (
    Lanes,
    Packing,
    bitcast_lanes,
    get_defined_lanes,
    is_splat,
    to_signed,
    to_unsigned,
)
from vdialects.genx.devices import Device

from .classification import Constant, PackedEncoding, find_packed_encoding, is_legal_size
from .plan import Packed, Plan, Read, Splat, Step, floor_power_of_two
from .region_writes import Region, group_lanes_by_value, make_region


def compute_intel_plan(constant: Constant, device: Device) -> Plan:
    lanes, bit_width = constant.lanes, constant.bit_width
    loader = _Loader(device)
    if constant.is_packed_float(device) and len(lanes) in (2, 4, 8) and not is_splat(lanes):
        steps = [
            Step(32, start, len(part), Packed(Packing.VF, part))
            for start, part in _split_lanes(lanes, 4)
        ]
        return loader.make_plan(lanes, bit_width, steps)
    return loader.make_plan(
        lanes, bit_width, loader.plan_load(lanes, bit_width, constant.is_integer)
    )


def _split_lanes(lanes: Lanes, max_lane_count: int) -> Iterator[tuple[int, Lanes]]:
    """Yield the start and lanes of each chunk, sized to the largest power of two that fits."""
    start = 0
    while start < len(lanes):
        lane_count = min(floor_power_of_two(len(lanes) - start), max_lane_count)
        yield start, lanes[start : start + lane_count]
        start += lane_count


class _Loader:
    def __init__(self, device: Device) -> None:
        self.device = device

    def make_plan(self, lanes: Lanes, bit_width: int, steps: list[Step]) -> Plan:
        return Plan.from_steps(len(lanes) * bit_width // 8, steps, self.device)

    def plan_load(self, lanes: Lanes, bit_width: int, is_integer: bool) -> list[Step]:
        """Return the steps of the first strategy that applies to `lanes`."""
        values, lane_count = get_defined_lanes(lanes), len(lanes)
        if not values:
            return []
        is_legal = is_legal_size(lane_count, bit_width, self.device)
        if is_legal and is_splat(lanes) and lane_count > 1 and bit_width > 8:
            scalar = self.make_plan(
                (values[0],), bit_width, [Step(bit_width, 0, 1, Splat(values[0]))]
            )
            return [Step(bit_width, 0, lane_count, Read(scalar, bit_width, vstride=0))]
        if is_legal and is_integer and not is_splat(lanes):
            encoding = find_packed_encoding(lanes, bit_width, self.device)
            if encoding is not None:
                return self.plan_packed_or_fill(lanes, bit_width, encoding)
        if bit_width < 32 and lane_count * bit_width % 32 == 0:
            return self.plan_load(bitcast_lanes(lanes, bit_width, 32), 32, is_integer=True)
        if not is_legal:
            max_lane_count = min(
                self.device.operand_bytes * 8 // bit_width, self.device.max_simd_width
            )
            return [
                step.shift_by_bytes(start * bit_width // 8)
                for start, chunk in _split_lanes(lanes, max_lane_count)
                for step in self.plan_chunk(
                    chunk, bit_width, is_integer, lane_count * bit_width % 32 == 0
                )
            ]
        if is_splat(lanes):
            return [Step(bit_width, 0, lane_count, Splat(values[0]))]
        return (
            self.plan_by_groups(lanes, bit_width)
            if is_integer and lane_count > 8
            else _fill_with_splats(lanes, bit_width)
        )

    def plan_chunk(
        self, lanes: Lanes, bit_width: int, is_integer: bool, can_view_as_i32: bool
    ) -> list[Step]:
        """Plan a chunk. Unless `can_view_as_i32`, steps of another width use a new register."""
        if is_splat(lanes):
            return [
                Step(bit_width, 0, len(lanes), Splat(lane)) for lane in get_defined_lanes(lanes)[:1]
            ]
        steps = self.plan_load(lanes, bit_width, is_integer)
        if can_view_as_i32 or all(step.bit_width == bit_width for step in steps):
            return steps
        return [
            Step(bit_width, 0, len(lanes), Read(self.make_plan(lanes, bit_width, steps), bit_width))
        ]

    def plan_packed_or_fill(
        self, lanes: Lanes, bit_width: int, encoding: PackedEncoding
    ) -> list[Step]:
        packed = self.plan_packed(lanes, bit_width, encoding)
        if len(lanes) > 8 and len(set(get_defined_lanes(lanes))) < len(packed):
            return min(packed, _fill_with_splats(lanes, bit_width), key=len)
        return packed

    def plan_packed(self, lanes: Lanes, bit_width: int, encoding: PackedEncoding) -> list[Step]:
        """Plan `lanes` as packed nibbles, times the scale, plus the addend, in at most 32 bits."""
        scale, addend = encoding
        packing = Packing.UV
        if encoding == (1, -8):
            packing, addend = Packing.V, 0
        narrow_width, lane_count = min(bit_width, 32), len(lanes)
        nibbles = tuple(
            0
            if lane is None
            else to_unsigned((to_signed(lane, bit_width) - addend) // scale, narrow_width)
            for lane in lanes
        )
        steps = [
            Step(narrow_width, start, len(part), Packed(packing, part))
            for start, part in _split_lanes(nibbles, 8)
        ]
        if scale != 1:
            scaled = Read(
                None, narrow_width, operator="mul", operand=to_unsigned(scale, narrow_width)
            )
            steps.append(Step(narrow_width, 0, lane_count, scaled))
        if addend != 0:
            added = Read(
                None, narrow_width, operator="add", operand=to_unsigned(addend, narrow_width)
            )
            steps.append(Step(narrow_width, 0, lane_count, added))
        if narrow_width == bit_width:
            return steps
        return [
            Step(
                bit_width, 0, lane_count, Read(self.make_plan(lanes, 32, steps), 32, is_signed=True)
            )
        ]

    def plan_by_groups(self, lanes: Lanes, bit_width: int) -> list[Step]:
        """Write each group of eight lanes that has a packed encoding, then fill in the others."""
        steps: list[Step] = []
        written_mask = 0
        for start, group in _split_lanes(lanes, 8):
            if (encoding := find_packed_encoding(group, bit_width, self.device)) is not None:
                steps += (
                    s.shift_by_bytes(start * bit_width // 8)
                    for s in self.plan_packed(group, bit_width, encoding)
                )
                written_mask |= 0xFF << start
        return steps + _fill_with_splats(lanes, bit_width, written_mask)


def _fill_with_splats(lanes: Lanes, bit_width: int, written_mask: int = 0) -> list[Step]:
    """Repeatedly write the value with the largest region, or else the highest remaining lane."""
    masks = group_lanes_by_value(lanes)
    written_mask &= sum(masks.values())
    remaining_mask = sum(masks.values()) & ~written_mask
    groups = {value: mask for value, mask in masks.items() if mask & mask - 1}
    best_regions: dict[int, Region] = {}
    steps: list[Step] = []
    while remaining_mask:
        for value, mask in groups.items():
            protected_mask = written_mask & ~mask
            if mask & remaining_mask and (
                value not in best_regions or best_regions[value].mask & protected_mask
            ):
                best_regions[value] = _find_best_region(
                    mask & remaining_mask, protected_mask, len(lanes)
                )
        value = max(best_regions, key=lambda value: best_regions[value].lane_count, default=None)
        if value is None or best_regions[value].lane_count < 2:
            highest = remaining_mask.bit_length() - 1
            value, chosen_region = lanes[highest] or 0, Region(1 << highest, highest, 1, 1)
        else:
            chosen_region = best_regions[value]
        if not written_mask:
            chosen_region = make_region(0, len(lanes))
        best_regions.pop(value, None)
        steps.append(
            Step(
                bit_width,
                chosen_region.start,
                chosen_region.lane_count,
                Splat(value),
                chosen_region.stride,
            )
        )
        written_mask |= chosen_region.mask & masks[value]
        remaining_mask &= ~written_mask
    return steps


@cache
def _list_candidate_regions(span: int, lane_count: int) -> tuple[Region, ...]:
    """Return the regions that Intel tries. Each spans `width` indices, not `width` lanes."""
    return tuple(
        make_region(start, width // stride, stride)
        for stride in (1, 2, 4)
        for width in (32, 16, 8, 4, 2)
        if stride < width <= span // stride
        for start in range(lane_count - width + 1)
    )


def _find_best_region(required_mask: int, protected_mask: int, lane_count: int) -> Region:
    highest, lowest = (
        required_mask.bit_length() - 1,
        (required_mask & -required_mask).bit_length() - 1,
    )
    max_covered, best = 1, Region(1 << highest, highest, 1, 1)
    for candidate in _list_candidate_regions(1 << (highest - lowest).bit_length(), lane_count):
        mask = candidate[0]
        if (
            not mask & protected_mask
            and (covered := (mask & required_mask).bit_count()) > max_covered
        ):
            max_covered, best = covered, candidate
            if not required_mask & ~mask:
                break
    return best
