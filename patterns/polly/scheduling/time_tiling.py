"""Sizes the time tiles of a stencil, which run many steps on a block of data that stays cached.

for t: for i: S   =>   for tt: for ii: for t in tt: for i with i + t in ii: S
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from math import prod

from .cost.traffic import TrafficModel
from .search_space.bands import Dimensions, Group
from .search_space.extents import Extents

_STEP_COUNTS = (2, 4, 8, 16, 32)
_TILE_SIZES = (4, 8, 16, 32, 64, 128, 256, 512, 1024, 4096, 16384)
_MAX_THREADED_SLAB_STEPS = 4
"""Threads run slabs of different time tiles, so a short time loop needs short tiles."""
_MAX_FOOTPRINT_GROWTH = 1.5
"""Two time steps may access this many times the data of one. Above it, they share too little."""
_MAX_L2_TRAFFIC = 1 / 3
"""An L2 tile with more of the untiled traffic is mostly skew, as in 3-D. Then L3 is tried."""


@dataclass(frozen=True)
class TimeTile:
    sizes: Sequence[int]
    """For each dimension of the band, time first."""
    step_extents: Extents
    """The extents of one time step of the tile."""
    footprint: float


@dataclass(frozen=True)
class _Tiler:
    band: Dimensions
    group: Group
    extents: Extents
    traffic: TrafficModel

    @property
    def lengths(self) -> list[int]:
        return [self.extents.get_extent(dim, self.group) for dim in self.band]

    def _limit_extents(self, count: int, sizes: Sequence[int], skew_steps: int) -> Extents:
        limited = self.extents.limit_extent(self.band[0], count, self.group)
        for dim, size in zip(self.band[1:], sizes, strict=False):
            size += skew_steps * sum(factor for _, factor in dim.skew)
            limited = limited.limit_extent(dim, size, self.group)
        return limited

    def compute_footprint(self, count: int, *sizes: int) -> float:
        return self.traffic.compute_footprint(self.group, self._limit_extents(count, sizes, count))

    def estimate_traffic(self, sizes: Sequence[int]) -> float:
        """Return the bytes that a tile loads for each instance, with the cost of its short rows."""
        added_entries = len(self.group) * (1 / sizes[-1] - 1 / self.lengths[-1])
        entry_bytes = self.traffic.hardware.row_entry_bytes * added_entries
        return self.compute_footprint(*sizes) / prod(sizes) + entry_bytes

    def _list_block_sizes(self, tiled_count: int) -> list[tuple[int, ...]]:
        """Return the blocks that split only the first `tiled_count` dimensions of space."""
        options = (
            [*(n for n in _TILE_SIZES if n < length and axis < tiled_count), length]
            for axis, length in enumerate(self.lengths[1:])
        )
        return list(product(*options))

    def find_l2_sizes(self) -> tuple[int, ...] | None:
        """Return the best tile of which one step fits in L2."""
        count, capacity = min(_STEP_COUNTS[-1], self.lengths[0]), self.traffic.capacities[1]
        blocks = self._list_block_sizes(len(self.band))
        tiles = ((count, *x) for x in blocks if self.compute_footprint(1, *x) <= capacity)
        return min(tiles, key=self.estimate_traffic, default=None)

    def find_l3_sizes(self, max_traffic: float, max_count: int) -> tuple[int, ...] | None:
        """Return a tile that fits in L3 as a whole, with the longest contiguous segments."""
        counts = [n for n in _STEP_COUNTS if n <= min(max_count, self.lengths[0])]
        capacity = self.traffic.capacities[2]
        for tiled_count in range(1, len(self.band) - 1):
            tiles = ((n, *x) for n in counts for x in self._list_block_sizes(tiled_count))
            fitting = (sizes for sizes in tiles if self.compute_footprint(*sizes) <= capacity)
            best = min(fitting, key=self.estimate_traffic, default=None)
            if best and self.estimate_traffic(best) <= max_traffic:
                return best
        return None

    def create_tile(self, sizes: Sequence[int]) -> TimeTile:
        return TimeTile(sizes, self._limit_extents(1, sizes[1:], 0), self.compute_footprint(*sizes))


def choose_time_tile(
    band: Dimensions, group: Group, extents: Extents, traffic: TrafficModel
) -> TimeTile | None:
    """Return the tile with the least traffic per instance, or None if no tile saves any."""
    tiler = _Tiler(band, group, extents, traffic)
    step_bytes = tiler.compute_footprint(1)
    is_reused = tiler.compute_footprint(2) <= _MAX_FOOTPRINT_GROWTH * step_bytes
    if band[0].skew or step_bytes <= traffic.capacities[1] or not is_reused:
        return None
    untiled_traffic, sizes = step_bytes / prod(tiler.lengths[1:]), tiler.find_l2_sizes()
    is_efficient = sizes and tiler.estimate_traffic(sizes) <= _MAX_L2_TRAFFIC * untiled_traffic
    exceeds_l3 = step_bytes > traffic.capacities[2] / traffic.hardware.l3_usable_fraction
    if not is_efficient and exceeds_l3:
        max_count = _MAX_THREADED_SLAB_STEPS if traffic.thread_count > 1 else _STEP_COUNTS[-1]
        sizes = tiler.find_l3_sizes(untiled_traffic, max_count) or sizes
    return tiler.create_tile(sizes) if sizes else None
