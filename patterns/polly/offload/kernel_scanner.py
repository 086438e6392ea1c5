"""Generates the loop AST of a `polly.launch`: its grid, and the code of one thread.

for i threads 64 repeat 2: S(i)   =>   for block, thread in the grid:
                                           i = 128 * block + thread
                                           if i + 64 < n: S(i); S(i + 64)
                                           else: if i < n: S(i)
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from math import prod

from xdsl.ir import Operation, SSAValue

from vdialects import polly

from ...isl.linear import number, variable
from ...isl.sets import Constraint, Set
from ..loop_generation.loops import (
    Barrier,
    Code,
    Copy,
    For,
    Grid,
    If,
    IfAligned,
    Let,
    LoopRange,
    collect_copies,
    walk_code,
)
from ..loop_generation.scanner import (
    InstanceSet,
    Pending,
    ScanContext,
    Scanner,
    compute_ranges,
    get_guard,
    wrap_in_guard,
)
from ..scop.dependences import Dependences
from ..scop.model import Statement
from ..scop.op_kinds import estimate_op_count
from ..scop.tree import Band, Launch, Node, Run, Tree, walk_tree
from ..scop.tree_dependences import constrain_to_path
from .staging import MAX_SHARED_BYTES, SharedTile, find_staged_values, is_total
from .storage import Element, KernelStorage
from .tiles import (
    THREAD,
    Axis,
    Spans,
    compute_coordinates,
    constrain_coordinates,
    constrain_to_spans,
    count_threads,
    create_counted_loop,
    find_full_condition,
    project_onto_loops,
    repeat_code,
    spread_instances,
)

_MAX_UNROLL_COUNT = 16
_MAX_STAGED_LOOP_OPS = 2048
_MAX_LOOP_OPS = 64
"""Limits the unrolling of a loop that is not staged, whose loads each take a register."""
_LARGE_REGISTER_TILE = 16
_MIN_RESIDENT_THREADS = 512
"""Fewer cannot hide the barriers of a large register tile."""

type _Scan = Callable[[Pending, ScanContext], Code]


class GpuScanner(Scanner):
    """Scans the host's loops, and makes a kernel of each launch."""

    def _scan_node(self, node: Node, pending: Pending, context: ScanContext) -> Code:
        if isinstance(node, Launch):
            return _BlockScanner(self.dependences, node).scan_kernel(pending, context)
        return super()._scan_node(node, pending, context)


def _has_stage(node: Node) -> bool:
    return any(isinstance(inner, Band) and inner.stage for inner in walk_tree((node,)))


def _choose_unroll_count(body: Code, value_count: int, op_limit: int) -> int:
    op_count = sum(estimate_op_count(copy.statement.op.body.block) for copy in collect_copies(body))
    count = max(1, min(_MAX_UNROLL_COUNT, op_limit // max(1, op_count * value_count)))
    return 1 << count.bit_length() - 1


class _ThreadScanner(Scanner):
    """Scans the instances of one thread. Its values on `axes` are jammed into each statement."""

    def __init__(
        self,
        storage: KernelStorage,
        axes: Sequence[Axis],
        thread_count: int,
        staged: Mapping[SSAValue, Element] = {},
    ) -> None:
        super().__init__(storage.scop, storage.dependences)
        self.storage, self.axes, self.thread_count = storage, axes, thread_count
        self.staged = staged
        self.repeated = [axis for axis in axes if axis.value_count > 1]
        self.value_count = prod(axis.value_count for axis in axes)
        self._rewritten: dict[Statement, Statement] = {}

    def scan_tree(self, tree: Tree, pending: Pending, context: ScanContext) -> Code:
        def scan(instances: Pending, inner: ScanContext) -> Code:
            return self._scan_sequence(tree, instances, inner)

        return self._scan_versions(scan, scan, {}, pending, context)

    def scan_stage(self, band: Band, axis: Axis, pending: Pending, context: ScanContext) -> Code:
        """Scan the iterations of `band` in the current tile of `axis`. `pending` is inside it."""
        spans = {axis.name: axis.tile_span}

        def scan_full(instances: Pending, inner: ScanContext) -> Code:
            body = self._scan_sequence(band.body, instances, inner.enter_node(band))
            count = _choose_unroll_count(body, self.value_count, _MAX_STAGED_LOOP_OPS)
            iteration = Let({axis.name: axis.start + variable(axis.counter)}, body)
            count = min(count, axis.size)
            return [create_counted_loop(axis.counter, axis.size, count, [iteration])]

        def scan_partial(instances: Pending, inner: ScanContext) -> Code:
            values = {p.statement.name: variable(axis.name) for p in instances}
            clipped = [replace(p, points=p.points & constrain_to_spans(spans)) for p in instances]
            return self._scan_loop(replace(band, values=values), clipped, inner)

        return self._scan_versions(scan_full, scan_partial, spans, pending, context)

    def _scan_versions(
        self,
        scan_full: _Scan,
        scan_partial: _Scan,
        loop: Spans,
        pending: Pending,
        outer: ScanContext,
    ) -> Code:
        """Scan a version without guards for where all values of the thread and `loop` run."""
        spans = {axis.name: axis.thread_span for axis in self.axes}
        context = outer.enter_node(
            None, constrain_coordinates(self.axes), constrain_to_spans(spans)
        )
        pending = spread_instances(pending, [axis.name for axis in self.repeated])
        varying = [*(axis.name for axis in self.repeated), *loop]
        hulls = (project_onto_loops(p).compute_hull() for p in pending if varying)
        constraints = (c for hull in hulls for c in hull.get_constraints())
        live = Set.from_constraints(c for c in constraints if c.value.has_variable(*varying))
        full = find_full_condition(live, {**spans, **loop}) & context.known
        inside = context.enter_node(None, full, live, constrain_to_spans(loop))
        code: Code
        if not full:
            code = scan_partial(pending, context)
        elif (guard := get_guard(full.compute_gist(context.known))) is None:
            code = scan_full(pending, inside)
        else:
            code = [If(guard, scan_full(pending, inside), scan_partial(pending, context))]
        single = (axis for axis in self.axes if axis.value_count == 1)
        values = compute_coordinates(self.axes) | {x.name: x.get_value(number(0)) for x in single}
        code = [Let(values, code)] if code else []
        if (count := count_threads(self.axes)) < self.thread_count and code:
            return [If([[Constraint(number(count - 1) - variable(THREAD))]], code)]
        return code

    def _scan_loop(self, band: Band, pending: Pending, context: ScanContext) -> Code:
        code = super()._scan_loop(band, pending, context)
        if not any(isinstance(node, Band) for node in walk_tree(band.body)):
            for loop in (x for x in walk_code(code) if isinstance(x, For) and x.name == band.loop):
                loop.unroll_count = _choose_unroll_count(loop.body, self.value_count, _MAX_LOOP_OPS)
        return code

    def _scan_run(self, pending: InstanceSet, context: ScanContext) -> Code:
        code = super()._scan_run(spread_instances([pending], ())[0], context)
        statement = pending.statement
        if statement not in self._rewritten:
            self._rewritten[statement] = self.storage.rewrite_statement(statement, self.staged)
        for copy in collect_copies(code):
            copy.statement = self._rewritten[statement]
        match code, self.repeated:
            case [Copy() as copy], [*outer, last] if last.lane_count > 1:
                lanes = replace(copy, lane=last.counter, lane_count=last.lane_count)
                scalars = create_counted_loop(last.counter, last.lane_count, last.lane_count, code)
                value = {last.name: last.get_value(variable(last.counter))}
                return repeat_code(outer, [Let(value, [IfAligned([[]], [lanes], [scalars])])])
            case _:
                return repeat_code(self.repeated, code)


class _BlockScanner(Scanner):
    """Scans what all threads of a block run together: the staged loops, and those around them."""

    def __init__(self, dependences: Dependences, launch: Launch) -> None:
        super().__init__(dependences.scop, dependences)
        self.launch, self.bands = launch, launch.grid_bands
        self.axes = list(map(Axis.from_band, self.bands))
        self.storage = KernelStorage(dependences, self.axes)
        self.spans = {axis.name: axis.tile_span for axis in self.axes}
        self.shared_byte_count = 0

    def scan_kernel(self, pending: Pending, context: ScanContext) -> Code:
        blocks: dict[str, list[LoopRange]] = {}
        condition, inner = Set.from_text("true"), context
        for band, axis in zip(self.bands, self.axes, strict=True):
            tiles = Band(axis.tile, band.values, (), tile=axis.size)
            entered = [p.enter_band(tiles) for p in pending]
            blocks[axis.tile], guard, constraints = compute_ranges(tiles, entered, context)
            condition, inner = condition & guard, inner.enter_node(None, guard, constraints)
        for band in self.bands:
            pending = [p.enter_band(band) for p in pending]
        tree, storage = self.bands[-1].body if self.bands else self.launch.body, self.storage
        storage.privatize_temporaries(pending)
        if any(isinstance(node, Band) for node in walk_tree(tree)):
            storage.promote_elements(pending)
        copies = storage.copies_in, storage.copies_out
        before, after = (tuple(Run(p.statement.name) for p in group) for group in copies)
        pending = spread_instances([*copies[0], *pending, *copies[1]], list(self.spans))
        tile = constrain_to_spans(self.spans)
        used = (replace(p, points=p.points & tile & inner.known) for p in pending)
        nonempty = Set.from_union(p.compute_iterations() for p in used).compute_hull()
        body = self._scan_sequence(before + tree + after, pending, inner.enter_node(None, nonempty))
        if not (body := wrap_in_guard(nonempty, inner, body)):
            return []
        arrays = storage.shared_arrays, storage.private_arrays
        grid = Grid(blocks, THREAD, self.launch.threads, storage.initialization + body, *arrays)
        if prod(axis.value_count for axis in self.axes) >= _LARGE_REGISTER_TILE:
            grid.min_block_count = _MIN_RESIDENT_THREADS // self.launch.threads
        return wrap_in_guard(condition, context, [grid])

    def _create_thread_scanner(
        self, axes: Sequence[Axis], staged: Mapping[SSAValue, Element] = {}
    ) -> _ThreadScanner:
        return _ThreadScanner(self.storage, axes, self.launch.threads, staged)

    def _scan_sequence(self, tree: Tree, pending: Pending, context: ScanContext) -> Code:
        code: Code = []
        for is_staged, group in groupby(tree, _has_stage):
            nodes = tuple(group)
            if is_staged:
                code += super()._scan_sequence(nodes, pending, context)
                continue
            names = {node.statement for node in walk_tree(nodes) if isinstance(node, Run)}
            if present := [p for p in pending if p.statement.name in names]:
                code += self._create_thread_scanner(self.axes).scan_tree(nodes, present, context)
        return code

    def _scan_loop(self, band: Band, pending: Pending, context: ScanContext) -> Code:
        tile = constrain_to_spans(self.spans)
        if not band.stage:
            return super()._scan_loop(band, [_restrict(p, tile) for p in pending], context)
        axis = Axis(band.loop, band.stage, band.stage)
        tiles = Band(axis.tile, band.values, (), tile=band.stage)
        entered = [_restrict(p, tile).enter_band(tiles) for p in pending]
        ranges, condition, _ = compute_ranges(tiles, entered, context)
        inner = context.enter_node(None, condition)
        pending = [p.enter_band(band) for p in pending]
        fetches: Code = []
        commits: Code = []
        staged: dict[SSAValue, Element] = {}
        for shared in self._select_tiles(axis, pending, context):
            fetch, commit, element = shared.create_statements(self.storage, [axis, *self.axes])
            staged[shared.staged.value], scanner = (
                element,
                self._create_thread_scanner(shared.fill_axes),
            )
            fetches += scanner.scan_tree((Run(fetch.statement.name),), [fetch], inner)
            commits += scanner.scan_tree((Run(commit.statement.name),), [commit], inner)
        pending = [self._extend_to_unused_registers(p, staged) for p in pending]
        body = self._create_thread_scanner(self.axes, staged).scan_stage(band, axis, pending, inner)
        if staged:
            next_tile = Let({axis.tile: variable(axis.tile) + 1}, fetches)
            body = [*commits, Barrier(), next_tile, *body, Barrier()]
            ranges = [replace(x, lower=tuple(low - 1 for low in x.lower)) for x in ranges]
        return wrap_in_guard(condition, context, [For(axis.tile, ranges, body, unroll_count=1)])

    def _select_tiles(self, axis: Axis, pending: Pending, context: ScanContext) -> list[SharedTile]:
        """Return the values to stage, as far as shared memory holds them."""
        tiles: list[SharedTile] = []
        thread_count = self.launch.threads
        for reader in pending:
            stable = self._find_stable_loads(reader.statement, pending, context)
            for staged in find_staged_values(reader, stable, [axis, *self.axes], thread_count):
                tile = SharedTile(staged, thread_count)
                if self.shared_byte_count + tile.byte_count <= MAX_SHARED_BYTES:
                    self.shared_byte_count += tile.byte_count
                    tiles.append(tile)
        return tiles

    def _find_stable_loads(
        self, reader: Statement, pending: Pending, context: ScanContext
    ) -> set[Operation]:
        """Return the loads of `reader` from memory that see no store of this run of its loop."""

        def has_flow(writer: Statement, load: polly.AccessOp) -> bool:
            flows = self.dependences.find_value_flows(writer, reader, load.results[0])
            return bool(flows and flows & constrain_to_path(context.path, writer, reader))

        return {
            access.op
            for access in reader.accesses
            if access.is_must_access
            and not access.is_write
            and access.op not in self.storage.redirections
            and not any(has_flow(p.statement, access.op) for p in pending)
        }

    def _extend_to_unused_registers(
        self, pending: InstanceSet, staged: Mapping[SSAValue, Element]
    ) -> InstanceSet:
        """Drop the guards of a partial tile, if extra instances only change unused registers."""
        statement, live_points = pending.statement, self.storage.live_points
        if not pending.solved.keys() >= {*statement.iterators}:
            return pending
        live_ops: set[Operation] = set()
        for op in reversed(list(statement.op.body.ops)):
            users = (use.operation for x in op.results if x not in staged for use in x.uses)
            if not op.results or op.regions or any(user in live_ops for user in users):
                live_ops.add(op)
        if not all(op in live_points or is_total(op) for op in live_ops):
            return pending
        used = Set.from_union(live_points[op] for op in live_ops if op in live_points)
        return replace(pending, points=pending.points.compute_gist(used.compute_hull()))


def _restrict(pending: InstanceSet, points: Set) -> InstanceSet:
    return replace(pending, points=pending.points & points)
