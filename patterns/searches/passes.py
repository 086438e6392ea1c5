"""Implements `vd-vectorize-searches`.

k = 0                              k = 0
while k < n and A[k] != x:   =>    while k + 16 <= n and all(A[k:k + 16] != x): k += 16
    k += 1                         k += the first lane in which A[k:k + 16] == x
                                   while k < n and A[k] != x: k += 1

The vector code only skips iterations that would step the counters and change nothing else. The
source's loop then gives all results, and raises any error.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects import scf
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Region, SSAValue
from xdsl.passes import ModulePass
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects.upstream.types import get_element_bit_width

from ..builder import OpBuilder
from ..kernels.launches import is_device_code
from ..machine import Machine
from ..polly.detection.searches import Search, find_search
from ..remarks import add_remark
from .lookahead import Lookahead
from .short_ranges import SearchRanges

_REGISTERS_PER_STEP = 2
_MIN_LANE_COUNT = 4
_MAX_LANE_COUNT = 64
"""A mask becomes the bits of one integer."""
_NARROW_DIVISOR = 4
"""A range that is too short for the main vectors takes this fraction of their lanes."""
_SHORT_REMARK = "left to LLVM: the search is too short for a vector"

type _Values = Sequence[SSAValue]


def _copy_region(region: Region, arguments: _Values, build: OpBuilder) -> list[SSAValue]:
    """Emit one run of `region`, and return the operands of its terminator."""
    copies = dict[SSAValue, SSAValue](zip(region.block.args, arguments, strict=True))
    *ops, terminator = region.ops
    for op in ops:
        build.builder.insert(op.clone(copies))
    return [copies.get(value, value) for value in terminator.operands]


def _emit_if_continuing(
    loop: scf.WhileOp,
    state: _Values,
    emit_rest: Callable[[_Values, OpBuilder], _Values],
    build: OpBuilder,
) -> _Values:
    """Emit the results of `loop` from `state`. If it goes on, `emit_rest` continues it."""
    condition, *forwarded = _copy_region(loop.before_region, state, build)
    inside = build.into(taken := Block())
    inside.op(scf.YieldOp, emit_rest(forwarded, inside))
    regions = Region(taken), Region(Block([scf.YieldOp(*forwarded)]))
    return build.insert(scf.IfOp(condition, loop.result_types, *regions)).results


def _choose_lane_counts(search: Search, machine: Machine) -> list[int]:
    rows = (load for load, steps in search.loads.items() if any(steps))
    bit_width = max(get_element_bit_width(load.res.type) for load in rows)
    widest = min(_MAX_LANE_COUNT, _REGISTERS_PER_STEP * machine.vector_bits // bit_width)
    return sorted({max(_MIN_LANE_COUNT, n) for n in (widest // _NARROW_DIVISOR, widest)})


def _insert_lookahead(search: Search, lane_counts: Sequence[int]) -> None:
    """Peel one iteration, so that a search that ends at once pays nothing, and then look ahead."""
    loop = search.loop

    def emit_after_first(forwarded: _Values, build: OpBuilder) -> _Values:
        state = _copy_region(loop.after_region, forwarded, build)

        def emit_lookahead(_: _Values, build: OpBuilder) -> _Values:
            skipped = Lookahead(search, state, build).skip_iterations(lane_counts)
            (rest := loop.clone()).set_operands(skipped)
            return build.builder.insert(rest).results

        return _emit_if_continuing(loop, state, emit_lookahead, build)

    build = OpBuilder.at(InsertPoint.before(loop), loop.location)
    results = _emit_if_continuing(loop, list(loop.operands), emit_after_first, build)
    Rewriter.replace_op(loop, (), results)


@dataclass(frozen=True)
class VectorizeSearchesPass(ModulePass):
    """Test a vector of iterations at once in each loop that scans arrays for an early exit."""

    name = "vd-vectorize-searches"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        locations: set[object] = set()
        for loop in [inner for inner in op.walk() if isinstance(inner, scf.WhileOp)]:
            machine = Machine.from_op(loop)
            if not (machine.is_gpu or is_device_code(loop)) and (search := find_search(loop)):
                lane_counts, ranges = _choose_lane_counts(search, machine), SearchRanges(search)
                is_short = ranges.is_always_short(lane_counts[0])
                if loop.location not in locations:  # A scop has several copies of its loops.
                    add_remark(loop, _SHORT_REMARK if is_short else "search vectorised")
                locations.add(loop.location)
                if not is_short:
                    ranges.unswitch_nest(lane_counts[0])
                    _insert_lookahead(search, lane_counts)
