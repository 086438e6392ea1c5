"""Emits the loop AST as `scf` ops around `polly.copy` ops."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from xdsl.dialects import arith, gpu
from xdsl.dialects.builtin import IntegerAttr, UnitAttr
from xdsl.ir import Block, Operation, Region, SSAValue

from vdialects import polly

from ...builder import INDEX
from ...isl.linear import Linear, number, variable
from ...isl.sets import Constraint
from ...loop_hints import UNROLL_COUNT
from ...values import get_constant_integer
from ..scop.indices import Clauses, IndexEmitter
from ..scop.model import collect_used_names
from .alignment import emit_aligned_start, emit_alignment_test
from .allocation import ArrayAllocator
from .control_flow import open_for, open_if, open_if_else
from .grids import BlockRange, open_launch
from .loops import (
    Barrier,
    Code,
    Copy,
    For,
    Grid,
    If,
    IfAligned,
    Let,
    LoopRange,
    SplitLoop,
    Unrolled,
    WorkEstimate,
    collect_copies,
)

_INFINITY = 1 << 60

Offsets = Mapping[str, Linear]
"""The values of the enclosing unrolled loops, and of the names that a `Let` defines."""


def _substitute_offsets(clauses: Clauses, offsets: Offsets) -> Clauses:
    return [[replace(c, value=c.value.substitute(offsets)) for c in clause] for clause in clauses]


def _evaluate_constraint(constraint: Constraint) -> bool | None:
    value = constraint.value
    if value.terms:
        return None
    return value.constant == 0 if constraint.is_equality else value.constant >= 0


class LoopEmitter:
    def __init__(self, allocator: ArrayAllocator) -> None:
        self.allocator = allocator

    def emit_code(self, code: Code, emitter: IndexEmitter, offsets: Offsets) -> None:
        for node in code:
            match node:
                case Copy():
                    self._emit_copy(node, [], emitter, offsets)
                case Unrolled():
                    self._emit_unrolled(node, emitter, offsets)
                case IfAligned():
                    test = emit_alignment_test(node.body, self.allocator.arrays, emitter, offsets)
                    op = self._emit_branches(node, test, emitter, offsets)
                    op.attributes[polly.ALIGNED_ATTR] = UnitAttr()
                case Let():
                    inner = dict(offsets)
                    for name, value in node.values.items():
                        inner[name] = value.substitute(inner)
                    self.emit_code(node.body, emitter, inner)
                case Barrier():
                    emitter.build.op(gpu.BarrierOp)
                case Grid():
                    self._emit_grid(node, emitter, offsets)
                case If():
                    self._emit_if(node, emitter, offsets)
                case For(work=WorkEstimate() as work):
                    self._emit_parallel(node, work, emitter, offsets)
                case For():
                    start, stop = _emit_bounds(node.ranges, emitter, offsets)
                    self._emit_loop(node, start, stop, emitter, offsets)
                case SplitLoop():
                    self._emit_split_loop(node, emitter, offsets)

    def _emit_if(self, node: If, emitter: IndexEmitter, offsets: Offsets) -> None:
        """Emit `node`, folding constant conditions, because a branch prevents load reuse."""
        clauses = _substitute_offsets(node.condition, offsets)
        clauses = [clause for clause in clauses if False not in map(_evaluate_constraint, clause)]
        if any(all(map(_evaluate_constraint, clause)) for clause in clauses):
            self.emit_code(node.body, emitter, offsets)
        elif not clauses:
            self.emit_code(node.otherwise, emitter, offsets)
        elif node.otherwise:
            self._emit_branches(node, emitter.emit_condition(clauses), emitter, offsets)
        else:
            self.emit_code(node.body, open_if(emitter.emit_condition(clauses), emitter), offsets)

    def _emit_branches(
        self, node: If, condition: SSAValue, emitter: IndexEmitter, offsets: Offsets
    ) -> Operation:
        op, then, otherwise = open_if_else(condition, emitter)
        self.emit_code(node.body, then, offsets)
        self.emit_code(node.otherwise, otherwise, offsets)
        return op

    def _emit_grid(self, grid: Grid, emitter: IndexEmitter, offsets: Offsets) -> None:
        ranges: dict[str, BlockRange] = {
            name: (*_emit_bounds(spans, emitter, offsets), _count_constant_range(spans))
            for name, spans in grid.blocks.items()
        }
        inner, buffers = open_launch(grid, ranges, emitter)
        shared = dict(zip(grid.shared_arrays, buffers, strict=True))
        with self.allocator.open_scope(grid.body, inner, shared=shared) as inside:
            self.emit_code(grid.body, inside, offsets)

    def _emit_unrolled(self, node: Unrolled, emitter: IndexEmitter, offsets: Offsets) -> None:
        nest = [node]
        while len(body := nest[-1].body) == 1 and isinstance(body[0], Unrolled):
            nest.append(body[0])
        names = [loop.name for loop in nest]
        if len(body) == 1 and isinstance(copy := body[0], Copy):
            values = [c.value for clause in copy.mask or () for c in clause]
            is_linear = all(value.is_linear_in(*names) for value in copy.iterators.values())
            if is_linear and not any(value.has_variable(*names) for value in values):
                return self._emit_copy(copy, nest, emitter, offsets)
        for offset in range(node.count):
            self.emit_code(node.body, emitter, {**offsets, node.name: number(offset)})

    def _emit_copy(
        self, copy: Copy, nest: Sequence[Unrolled], emitter: IndexEmitter, offsets: Offsets
    ) -> None:
        names = collect_used_names(copy.statement.op, copy.staged)
        values = [copy.iterators.get(name, variable(name)).substitute(offsets) for name in names]
        first = {name: number(0) for name in (copy.lane, *(loop.name for loop in nest))}
        operands = [emitter(value.substitute(first)) for value in values]
        lanes = [copy.lane_count, *(x[copy.lane] for x in values)] if copy.lane_count else None
        unroll = [[loop.count, *(value[loop.name] for value in values)] for loop in nest]
        mask = None
        if copy.mask is not None:
            clauses = _substitute_offsets(copy.mask, offsets)
            mask = emitter.emit_condition(clauses, copy.lane, copy.lane_count)
        name, disjoint = copy.statement.name, copy.disjoint_accesses
        op = polly.CopyOp(name, names, operands, lanes, unroll, mask, copy.staged, disjoint)
        emitter.build.insert(op).location = copy.statement.op.location

    def _emit_loop(
        self, loop: For, start: SSAValue, stop: SSAValue, emitter: IndexEmitter, offsets: Offsets
    ) -> None:
        # Hoisting a mask out of the loop lets its masked accumulators stay in registers.
        for copy in collect_copies(loop.body):
            mask = _substitute_offsets(copy.mask or (), offsets)
            names = {name for clause in mask for c in clause for name in c.value.names}
            if mask and all(variable(name) in emitter.values for name in names - {copy.lane}):
                emitter.emit_condition(mask, copy.lane, copy.lane_count)
        op, inner = open_for(start, stop, emitter, loop.step)
        counter = op.body.block.args[0]
        counter.name_hint = loop.name.replace("__", "_")
        inner.bind_name(loop.name, counter)
        ends = [abs(end) for end in map(get_constant_integer, (start, stop)) if end is not None]
        if emitter.magnitudes and len(ends) == 2:
            inner.magnitudes[loop.name] = max(ends)
        if loop.is_nonempty:
            op.attributes[polly.NONZERO_TRIP_ATTR] = UnitAttr()
        if loop.unroll_count:
            op.attributes[UNROLL_COUNT] = IntegerAttr(loop.unroll_count, 64)
        if loop.prefetch:
            op.attributes[polly.PREFETCH_ATTR] = UnitAttr()
        self.emit_code(loop.body, inner, offsets)

    def _emit_parallel(
        self, loop: For, work: WorkEstimate, emitter: IndexEmitter, offsets: Offsets
    ) -> None:
        sides = (_emit_bounds([side], emitter, offsets) for side in work.box)
        lengths = [emitter.build(arith.SubiOp, stop, start) for start, stop in sides]
        cycles = emitter.reduce_values(arith.MuliOp, [*lengths, emitter(number(work.cycles))])
        if work.serial_condition:
            is_serial = emitter.emit_condition(_substitute_offsets(work.serial_condition, offsets))
            cycles = emitter.build.select(is_serial, emitter(number(0)), cycles)
        bounds = _emit_bounds(loop.ranges, emitter, offsets)
        operands = *bounds, emitter.build(arith.ShRSIOp, cycles, emitter(number(4)))
        body = Block(arg_types=[INDEX, INDEX])
        emitter.build.insert(polly.ParallelOp.build(operands=operands, regions=[Region(body)]))
        with self.allocator.open_scope(loop.body, emitter.enter_block(body)) as private:
            start, stop = body.args
            self._emit_loop(replace(loop, is_nonempty=False), start, stop, private, offsets)

    def _emit_split_loop(self, node: SplitLoop, emitter: IndexEmitter, offsets: Offsets) -> None:
        build = emitter.build
        cursor, stop = _emit_bounds(node.ranges, emitter, offsets)
        spans: list[tuple[SSAValue, SSAValue]] = []
        gaps: list[tuple[SSAValue, SSAValue]] = []
        for main in node.main_loops:
            low, high = _emit_bounds(main.ranges, emitter, offsets)
            low = build(arith.MaxSIOp, low, cursor)
            if node.aligned:
                low = emit_aligned_start(main, low, high, emitter, offsets)
            is_nonempty = build.compare("slt", low, high)
            if main.step > 1:
                high = _emit_rounded_stop(low, high, main.step, emitter)
            low, high = (build.select(is_nonempty, end, cursor) for end in (low, high))
            gaps.append((cursor, low))
            spans.append((low, cursor := high))
        gaps.append((cursor, stop))

        def emit_main(index: int, guard: SSAValue | None, target: IndexEmitter) -> None:
            condition = target.build.compare("slt", *spans[index])
            if guard is not None:
                condition = target.build(arith.AndIOp, condition, guard)
            inner = open_if(condition, target)
            self._emit_loop(node.main_loops[index], *spans[index], inner, offsets)

        def emit_rest(low: SSAValue, high: SSAValue, target: IndexEmitter) -> None:
            last = target.build(arith.SubiOp, high, target(number(1)))
            inner = open_if(target.build.compare("slt", low, high), target)
            inner.bind_name(node.first, low)
            inner.bind_name(node.last, last)
            self.emit_code(node.rest, inner, offsets)

        phases = list(range(node.starts_with_main, len(gaps)))
        if not node.rest or len(phases) == 1:
            for index in range(len(spans)):
                emit_main(index, None, emitter)
            return emit_rest(*gaps[-1], emitter) if node.rest else None
        if node.starts_with_main:
            emit_main(0, None, emitter)
        op, inner = open_for(emitter(number(phases[0])), emitter(number(len(gaps))), emitter)
        counter = op.body.block.args[0]
        is_phase = {k: inner.build.compare("eq", counter, inner(number(k))) for k in phases[:-1]}
        low, high = gaps[-1]
        for phase, is_current in is_phase.items():
            pairs = zip(gaps[phase], (low, high), strict=True)
            low, high = (inner.build.select(is_current, *pair) for pair in pairs)
        emit_rest(low, high, inner)
        for phase, is_current in is_phase.items():
            emit_main(phase, is_current, inner)


def _count_constant_range(ranges: Sequence[LoopRange]) -> int | None:
    match ranges:
        case [LoopRange([low], [high], None)] if not (high - low).terms:
            return (high - low).constant + 1
        case _:
            return None


def _emit_bounds(
    ranges: Sequence[LoopRange], emitter: IndexEmitter, offsets: Offsets
) -> tuple[SSAValue, SSAValue]:
    """Emit the inclusive start and the exclusive stop of the hull of `ranges`."""
    starts: list[SSAValue] = []
    stops: list[SSAValue] = []
    for span in ranges:
        start = emitter.emit_maximum(bound.substitute(offsets) for bound in span.lower)
        stop = emitter.emit_minimum(bound.substitute(offsets) + 1 for bound in span.upper)
        if span.guard is not None:
            is_nonempty = emitter.emit_condition(_substitute_offsets(span.guard, offsets))
            start = emitter.build.select(is_nonempty, start, emitter(number(_INFINITY)))
            stop = emitter.build.select(is_nonempty, stop, emitter(number(-_INFINITY)))
        starts.append(start)
        stops.append(stop)
    return emitter.reduce_values(arith.MinSIOp, starts), emitter.reduce_values(arith.MaxSIOp, stops)


def _emit_rounded_stop(
    start: SSAValue, stop: SSAValue, size: int, emitter: IndexEmitter
) -> SSAValue:
    """Emit `stop`, rounded up to `start` plus a multiple of `size`."""
    bounds = IndexEmitter(emitter.build, {"start": start, "stop": stop})
    length = variable("stop") - variable("start")
    return bounds(variable("start") + (length + size - 1) // size * size)
