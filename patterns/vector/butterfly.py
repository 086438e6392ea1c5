"""Finds the cheapest butterfly network that transposes, interleaves or deinterleaves vectors.

Such a network permutes the bits of each element's address, which consists of a vector index and a
lane index. A stage shuffles pairs of vectors, and exchanges one bit of each index.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from .costs import CostTable, Mask, estimate_shuffle_cost

Layout = tuple[int, ...]
"""The origin of each lane index bit, lowest first.

`k` is bit k of the source's lane index, and `~k` is bit k of the source's vector index.
"""

_BEAM_WIDTH = 48


class Stage(NamedTuple):
    bit: int
    """The bit of the vector index in which the two vectors of a pair differ."""
    masks: tuple[Mask, ...]
    """The results of each pair: two of the same width, or one of twice the width."""


@lru_cache(maxsize=1024)
def _compute_stage_masks(
    index_bit_count: int, removed_bit: int | None, inserted_bit: int
) -> tuple[Mask, ...]:
    """Return masks that drop index bit `removed_bit` and select the operand by `inserted_bit`."""

    def get_source_lane(lane: int, result: int) -> int:
        bits = [lane >> k & 1 for k in range(index_bit_count + 1)]
        operand = bits.pop(inserted_bit)
        if removed_bit is not None:
            bits.insert(removed_bit, result)
        return sum(bit << k for k, bit in enumerate([*bits[:index_bit_count], operand]))

    if removed_bit is None:
        return (tuple(get_source_lane(lane, 0) for lane in range(2 << index_bit_count)),)
    return tuple(
        tuple(get_source_lane(lane, result) for lane in range(1 << index_bit_count))
        for result in (0, 1)
    )


def _enumerate_next_stages(layout: Layout, target_layout: Layout) -> Iterator[tuple[Layout, Stage]]:
    """Yield each next layout and its stage. No stage reorders bits, so each enters in order."""
    unused_bits = [k for k, label in enumerate(layout) if label not in target_layout]
    for removed_bit in [None] if len(layout) < len(target_layout) else unused_bits:
        kept_bits = tuple(label for k, label in enumerate(layout) if k != removed_bit)
        for label in target_layout:
            for inserted_bit in () if label in layout else range(len(kept_bits) + 1):
                new_layout = (*kept_bits[:inserted_bit], label, *kept_bits[inserted_bit:])
                if [x for x in new_layout if x in target_layout] == [
                    x for x in target_layout if x in new_layout
                ]:
                    yield (
                        new_layout,
                        Stage(~label, _compute_stage_masks(len(layout), removed_bit, inserted_bit)),
                    )


@lru_cache(maxsize=256)
def find_cheapest_stages(
    table: CostTable, index_bit_count: int, target_layout: Layout, bit_width: int
) -> tuple[Stage, ...]:
    """Return the stages from sources of `2**index_bit_count` lanes to `target_layout`, or `()`."""
    paths: dict[Layout, tuple[float, tuple[Stage, ...]]] = {tuple(range(index_bit_count)): (0, ())}
    for _ in range(sum(label < 0 for label in target_layout)):
        extended_paths: dict[Layout, tuple[float, tuple[Stage, ...]]] = {}
        for layout in sorted(paths, key=lambda layout: paths[layout][0])[:_BEAM_WIDTH]:
            path_cost, stages = paths[layout]
            widths = (1 << len(layout),) * 2
            for new_layout, stage in _enumerate_next_stages(layout, target_layout):
                pair_cost = sum(
                    estimate_shuffle_cost(table, mask, widths, bit_width) for mask in stage.masks
                )
                cost = path_cost + pair_cost / widths[0]
                if new_layout not in extended_paths or cost < extended_paths[new_layout][0]:
                    extended_paths[new_layout] = cost, (*stages, stage)
        paths = extended_paths
    return paths[target_layout][1] if target_layout in paths else ()
