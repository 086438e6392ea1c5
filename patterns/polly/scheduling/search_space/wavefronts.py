"""Enumerates wavefronts: kernels for a band of two dimensions that both carry a dependence.

Each lane or jammed copy scans one row, and lags the previous one, so that they are independent:

    for i:                          for i step 4:
        for j:               =>         for t:
            S(i, j)                         S(i, t), S(i + 1, t - 1), S(i + 2, t - 2), ...
"""

from collections.abc import Iterator
from dataclasses import replace

from .bands import BandAnalysis, Dimensions, Group, ScheduleDimension
from .hazards import HazardAnalysis
from .kernel import MAX_TRANSPOSE_SIZE, MAX_UNROLLED_OPS, Kernel
from .kernel_body import KernelBody

_JAM_FACTORS = (4, 6, 8)
_MIN_LANE_COUNT = 4


def generate_wavefronts(
    bands: BandAnalysis,
    hazards: HazardAnalysis,
    group: Group,
    body: KernelBody,
    fixed: Dimensions,
    band: Dimensions,
) -> Iterator[Kernel]:
    """Yield the wavefronts whose rows are the outer dimension, or the inner one if it is short."""
    outer, inner = band
    choices = [(outer, inner)]
    if not inner.skew and body.get_extent(inner) <= 4 * body.native_lanes < body.get_extent(outer):
        choices.append((inner, outer))
    for row, column in choices:
        # After one more skew, the rows are independent within an iteration.
        skewed = column.skew_by(row, 1)
        if order := bands.sort_topologically(group, (*fixed, row, skewed)):
            kernel = Kernel(order, body, (row,), skewed)
            max_factor = body.get_extent(skewed) / (2 * dict(skewed.skew)[row])
            yield from (
                replace(kernel, jam=row, jam_factor=n) for n in _JAM_FACTORS if n <= max_factor
            )
        # Lanes need no more skew if each only reads what the next one then overwrites.
        for loop in (column, skewed) if column.skew else (skewed,):
            others = (*fixed, loop)
            order = bands.sort_topologically(group, others)
            if order and not any(hazards.get_hazards(s, row, others) for s in body.statements):
                yield from _generate_vector_wavefronts(Kernel(order, body, (row,), loop), row)
                break


def _generate_vector_wavefronts(kernel: Kernel, row: ScheduleDimension) -> Iterator[Kernel]:
    kernel, body, native = replace(kernel, vector=row), kernel.body, kernel.body.native_lanes
    # Once unrolled by the lag, a lane loads what the previous lane had in the previous iteration.
    unroll = dict(kernel.loop.skew)[row]
    if kernel.find_transposed_statements():
        unroll = min(native, MAX_TRANSPOSE_SIZE)
    if body.per_lane_op_count or native < 2 or unroll > MAX_UNROLLED_OPS // body.op_count:
        return
    for lane_count in (native // 2, native, 2 * native):
        if min(native, _MIN_LANE_COUNT) <= lane_count <= body.get_extent(row):
            yield replace(kernel, lane_count=lane_count, unroll=unroll)
