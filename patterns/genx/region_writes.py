"""Fills a register greedily with immediates, each written over a strided region."""

from collections.abc import Iterator, Sequence
from functools import cache
from heapq import heapify, heappop, heappush
from typing import NamedTuple

from vdialects.genx.bit_encoding import Lanes, Packing
from vdialects.genx.devices import Device

from .plan import PACKED_ALIGNMENT, Packed, Splat, Step, compute_max_lane_count, floor_power_of_two


class Region(NamedTuple):
    mask: int
    start: int
    lane_count: int
    stride: int


def make_region(start: int, lane_count: int, stride: int = 1) -> Region:
    return Region(
        sum(1 << start + k * stride for k in range(lane_count)), start, lane_count, stride
    )


@cache
def _list_legal_regions(total_count: int, bit_width: int, device: Device) -> tuple[Region, ...]:
    """Return every region of two or more lanes that one instruction can write, largest first."""
    return tuple(
        make_region(start, lane_count, stride)
        for lane_count in (32, 16, 8, 4, 2)
        for stride in (1, 2, 4)
        for start in range(total_count - (lane_count - 1) * stride)
        if lane_count <= compute_max_lane_count(bit_width, start, stride, device)
    )


def group_lanes_by_value(lanes: Lanes) -> dict[int, int]:
    """Map each value in `lanes` to the bit mask of the lanes that hold it."""
    masks: dict[int, int] = {}
    for index, lane in enumerate(lanes):
        if lane is not None:
            masks[lane] = masks.get(lane, 0) | 1 << index
    return masks


def get_supported_packings(bit_width: int, device: Device) -> tuple[Packing, ...]:
    """Return the packings that one instruction can write to lanes of `bit_width` bits."""
    if bit_width == 32 and device.has_packed_floats:
        return Packing.V, Packing.UV, Packing.VF
    return (Packing.V, Packing.UV) if bit_width in (16, 32) else ()


def compute_min_write_count(lanes: Lanes, bit_width: int, device: Device) -> int:
    """Return a lower bound on the writes: each value that cannot be packed needs its own."""
    values = set(lanes) - {None}
    for packing in get_supported_packings(bit_width, device):
        values = values.difference(packing.get_codes(bit_width).keys() & values)
    return len(values)


class _RegionWrite(NamedTuple):
    source: Splat | Packed
    matching_mask: int
    """The bit mask of the lanes whose value `source` matches."""
    regions: Sequence[Region]


def _generate_packed_writes(lanes: Lanes, bit_width: int, device: Device) -> Iterator[_RegionWrite]:
    window_size = PACKED_ALIGNMENT * 8 // bit_width
    for packing in get_supported_packings(bit_width, device):
        codes = packing.get_codes(bit_width)
        if not any(lane in codes for lane in lanes):
            continue
        for start in range(0, len(lanes), window_size):
            lane_count = floor_power_of_two(min(window_size, len(lanes) - start))
            packable_lanes = tuple(
                lane if lane in codes else None for lane in lanes[start : start + lane_count]
            )
            if len(set(packable_lanes) - {None}) > 1:
                matching_mask = sum(
                    1 << start + k for k, lane in enumerate(packable_lanes) if lane is not None
                )
                full_region = Region((1 << lane_count) - 1 << start, start, lane_count, 1)
                yield _RegionWrite(Packed(packing, packable_lanes), matching_mask, (full_region,))


def _find_best_region(write: _RegionWrite, correct_mask: int) -> tuple[int, Region]:
    """Return the gain and the region that sets most lanes and clobbers no correct one."""
    required_mask, protected_mask = (
        write.matching_mask & ~correct_mask,
        correct_mask & ~write.matching_mask,
    )
    best_gain, best, max_gain = 1, write.regions[0], required_mask.bit_count()
    if max_gain > 1:
        for candidate in write.regions:
            mask = candidate[0]
            if mask & protected_mask:
                continue
            if candidate[2] <= best_gain:
                break
            if (gain := (mask & required_mask).bit_count()) > best_gain:
                best_gain, best = gain, candidate
                if gain == max_gain:
                    break
    return best_gain, best


def fill_register(
    lanes: Lanes, bit_width: int, device: Device, correct_mask: int = 0
) -> list[Step]:
    """Return steps that set every defined lane outside `correct_mask`, and preserve those in it."""
    regions = _list_legal_regions(len(lanes), bit_width, device)
    writes = [
        _RegionWrite(Splat(lane), mask, regions)
        for lane, mask in group_lanes_by_value(lanes).items()
        if mask & mask - 1
    ]
    writes += _generate_packed_writes(lanes, bit_width, device)
    # A write's gain never increases, so a queued gain is an upper bound, recomputed when popped.
    queue = [
        (-(write.matching_mask & ~correct_mask).bit_count(), k) for k, write in enumerate(writes)
    ]
    heapify(queue)
    steps: list[Step] = []
    while queue:
        _, k = heappop(queue)
        gain, best = _find_best_region(writes[k], correct_mask)
        if gain < 2:
            continue
        if not queue or gain >= -queue[0][0]:
            steps.append(
                Step(bit_width, best.start, best.lane_count, writes[k].source, best.stride)
            )
            correct_mask |= best.mask & writes[k].matching_mask
        heappush(queue, (-gain, k))
    for index, lane in enumerate(lanes):
        if lane is not None and not correct_mask >> index & 1:
            steps.append(Step(bit_width, index, 1, Splat(lane)))
    return steps
