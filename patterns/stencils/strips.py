"""Runs the stages that feed one stage strip by strip, so that their temps stay in a cache.

    for i in -1..n + 1: T[i] = f(A, i)            for s in 0..n step 16:
    for i in 0..n: B[i] = T[i - 1] + T[i + 1]  =>     for i in s - 1..s + 17: T[i - s] = f(A, i)
                                                      for i in s..s + 16: B[i] = ...

Each strip computes the rows at its borders again, so the strips are independent.
"""

from dataclasses import dataclass
from functools import cached_property
from math import prod

from xdsl.dialects import arith, scf, stencil
from xdsl.ir import Block, Region, SSAValue
from xdsl.rewriter import InsertPoint

from ..builder import INDEX, OpBuilder
from .boxes import Box
from .stages import MAX_CACHED_CELLS, StagePlan, is_in_time_loop, is_movable, list_stores

_MIN_ROWS_PER_BORDER_ROW = 8


@dataclass
class Strips:
    """The loop over strips of `box`, which holds the cells of `consumer`."""

    consumer: stencil.ApplyOp
    box: Box
    producers: dict[stencil.ApplyOp, Box]

    def _count_border_rows(self, box: Box) -> int:
        return box.shape[0] - self.box.shape[0]

    @cached_property
    def row_count(self) -> int:
        boxes = self.producers.values()
        cached_rows = MAX_CACHED_CELLS // sum(prod(box.shape[1:]) for box in boxes)
        border_rows = max(map(self._count_border_rows, boxes))
        return max(1, cached_rows, _MIN_ROWS_PER_BORDER_ROW * border_rows)

    @cached_property
    def body(self) -> Block:
        """The body of the loop. Its argument is the distance from the first strip."""
        build = OpBuilder.at(InsertPoint.before(self.consumer), self.consumer.location)
        start, stop, step = map(build.constant, (0, self.box.shape[0], self.row_count))
        body = Block([scf.YieldOp()], arg_types=[INDEX])
        body.args[0].name_hint = "strip"
        build.insert(scf.ForOp(start, stop, step, [], Region(body)))
        return body

    def get_first_strip(self, box: Box) -> Box:
        """Return the part of `box`, the cells of some stage, that the first strip computes."""
        return Box((box.axes[0][: self.row_count + self._count_border_rows(box)], *box.axes[1:]))

    def build_row_stop(self, box: Box, build: OpBuilder) -> SSAValue:
        """Build the end of the current strip's rows of `box`, as if it were the first strip."""
        stop = build.constant(self.get_first_strip(box).axes[0].stop)
        if self.box.shape[0] % self.row_count == 0:
            return stop
        remaining = build(arith.SubiOp, build.constant(box.axes[0].stop), self.body.args[0])
        return build(arith.MinSIOp, stop, remaining)


def find_strips(plan: StagePlan) -> dict[stencil.ApplyOp, Strips]:
    """Return the strips of each stage that runs in some."""
    groups: dict[stencil.ApplyOp, Strips] = {}
    for apply, box in plan.boxes.items():  # Readers come first.
        reads = [read for temp in apply.res for read in plan.reads[temp]]
        consumers = {groups[read.stage].consumer for read in reads}
        groups[apply] = Strips(apply, box, {})
        if (
            len(consumers) == 1
            and all(read.offset is not None for read in reads)
            and not any(map(list_stores, apply.res))
            and is_movable(apply)
            and (consumer := consumers.pop()).parent is apply.parent
            and is_movable(consumer)
            and not is_in_time_loop(apply)
        ):
            groups[apply] = groups[consumer]
            groups[apply].producers[apply] = box
    return {
        apply: strips
        for apply, strips in groups.items()
        if strips.producers and 2 * strips.row_count <= strips.box.shape[0]
    }
