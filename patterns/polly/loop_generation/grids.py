"""Emits the `gpu.launch` of a grid, and the host loops that keep it within a device's limits."""

from collections.abc import Mapping, Sequence

from xdsl.dialects import arith
from xdsl.dialects.builtin import IntegerAttr, UnitAttr
from xdsl.ir import SSAValue

from vdialects.upstream.types import get_memref_type

from ...isl.linear import number, variable
from ...kernels import MIN_BLOCKS
from ...kernels.launches import build_launch
from ...loop_hints import NO_ALIAS_REGION
from ..scop.indices import IndexEmitter
from .control_flow import open_for
from .loops import Grid

_MAX_BLOCK_COUNTS = (1 << 31) - 1, 65535, 65535
"""CUDA's limits along x, y and z."""

type BlockRange = tuple[SSAValue, SSAValue, int | None]
"""The start and the stop of an axis of blocks, and their difference if it is a constant."""


def open_launch(
    grid: Grid, ranges: Mapping[str, BlockRange], emitter: IndexEmitter
) -> tuple[IndexEmitter, Sequence[SSAValue]]:
    """Return an emitter inside the launch of `grid` with its names bound, and its shared buffers.

    The last two axes of `ranges` are x and y. All others share z.
    """
    names, build = list(ranges)[::-1], emitter.build
    groups = [group for group in (names[:1], names[1:2], names[2:]) if group]
    counts: dict[str, SSAValue] = {}
    for name, (start, stop, count) in ranges.items():
        counts[name] = (
            build(arith.MaxSIOp, build(arith.SubiOp, stop, start), emitter(number(0)))
            if count is None
            else emitter(number(max(count, 0)))
        )
    sizes: list[SSAValue] = []
    bases: list[SSAValue | None] = []
    for group, limit in zip(groups, _MAX_BLOCK_COUNTS, strict=False):
        total = emitter.reduce_values(arith.MuliOp, (counts[name] for name in group))
        base, max_total = None, 1
        for name in group:
            max_total *= limit + 1 if (count := ranges[name][2]) is None else count
        if not 0 < max_total <= limit:
            loop, emitter = open_for(emitter(number(0)), total, emitter, limit)
            remaining = emitter.build(arith.SubiOp, total, base := loop.body.block.args[0])
            total = emitter.build(arith.MinSIOp, remaining, emitter(number(limit)))
        sizes.append(total)
        bases.append(base)
    types = list(map(get_memref_type, grid.shared_arrays))
    launch = build_launch(emitter.build, sizes, [grid.thread_count], types)
    launch.op.attributes[NO_ALIAS_REGION] = UnitAttr()
    if grid.min_block_count:
        launch.op.attributes[MIN_BLOCKS] = IntegerAttr(grid.min_block_count, 64)
    inner, build = IndexEmitter(launch.build, outer=emitter), launch.build
    inner.values[variable(grid.thread)] = launch.thread_ids[0]
    inner.magnitudes[grid.thread] = grid.thread_count
    for group, base, index in zip(groups, bases, launch.block_ids, strict=False):
        index = index if base is None else build(arith.AddiOp, base, index)
        for name in group:
            position = index
            if name != group[-1]:
                position = build(arith.RemUIOp, index, counts[name])
                index = build(arith.DivUIOp, index, counts[name])
            inner.bind_name(name, build(arith.AddiOp, ranges[name][0], position))
    return inner, launch.workgroup_buffers
