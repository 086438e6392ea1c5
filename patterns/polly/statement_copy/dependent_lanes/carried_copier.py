"""Copies a statement whose lanes depend on each other, by the steps of its `CarriedPlan`."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import partial, reduce

from xdsl.dialects import arith, scf
from xdsl.dialects.builtin import VectorType, i1
from xdsl.ir import Block, Operation, Region, SSAValue

from vdialects import polly

from ....analysis.op_costs import get_op_cost
from ....builder import INDEX, OpBuilder
from ....isl.linear import number, variable
from ...carried.compaction import Counter
from ...carried.graph import Node, StatementGraph, get_guards, get_op
from ...carried.plan import CarriedPlan, collect_scalar_inputs, list_scalar_nodes
from ...carried.scans import Scan
from ...carried.serial import Branch, SerialUpdate, Test, collect_tested_values
from ...carried.state import State
from ...recipes.lane_ops import build_any_lane, build_zero
from ...scop.carried_plans import find_carried_plan
from ...scop.indices import IndexEmitter, cast_to_index
from ...scop.lanes import LANE
from ...scop.reductions import find_reductions
from ..copier import StatementCopier
from .arg_reductions import ArgReductionEmitter
from .compaction import (
    CompactAccess,
    count_set_bits,
    emit_branch,
    pack_mask,
)
from .lane_selection import (
    LaneEmitter,
    find_end_lane,
    make_lane_reader,
    run_active_lanes,
    run_lane_range,
)
from .scans import ScanEmitter

_SCALAR_LANE = "scalar__lane"
"""The variable for a lane index that is known only at run time."""

type _Guards = tuple[tuple[SSAValue, bool], ...]


def _drop_overflow_flags(value: SSAValue) -> None:
    if "overflowFlags" in (properties := get_op(value).properties):
        properties["overflowFlags"] = arith.IntegerOverflowAttr("none")


@dataclass
class CarriedCopier(StatementCopier):
    _masks: dict[_Guards, SSAValue] = field(default_factory=dict[_Guards, SSAValue])
    _compact_starts: dict[Operation, SSAValue] = field(default_factory=dict[Operation, SSAValue])

    def copy_statement(self) -> None:
        """Follow the plan if the lanes are consecutive iterations of the innermost loop."""
        *outer, innermost = [self.names[x.data][LANE] for x in self.statement.iterators] or [0]
        if innermost == 1 and not any(outer) and (plan := find_carried_plan(self.statement)):
            self._follow_plan(plan)
        else:
            super().copy_statement()

    def _follow_plan(self, plan: CarriedPlan) -> None:
        if self.mask is not None or self.grouped:
            return self._scalarize_ops(*self._collect_live_ops(self.statement.body.block))
        reductions = {
            r.store: r for r in find_reductions(self.statement) if not any(self._get_steps(r.store))
        }
        skipped = {op for r in reductions.values() for op in (r.load, r.combine)}
        for step in plan.steps:
            if isinstance(step, Scan):
                self._emit_scan(step)
            elif isinstance(step, Counter):
                self._emit_counter(step)
            elif isinstance(step, SerialUpdate):
                self._emit_serial_update(step, plan.graph)
            elif isinstance(step, polly.StoreOp) and step in reductions:
                self._emit_reduction(reductions[step])
            elif get_op(step) not in skipped:
                self._emit_node(step, plan.graph)

    def _emit_flags(self, value: bool) -> SSAValue:
        return self.build.constant(int(value), VectorType(i1, [self.lane_count]))

    def _get_mask(self, guards: _Guards) -> SSAValue:
        if not guards:
            return self._emit_flags(True)
        if guards not in self._masks:
            (condition, side), inactive = guards[-1], self._emit_flags(False)
            mask = self.get_vector(condition)
            mask = mask if side else self.build(arith.XOrIOp, mask, self._emit_flags(True))
            # An inactive lane may hold poison, which `and` would propagate.
            outer = self._get_mask(guards[:-1]) if guards[:-1] else None
            self._masks[guards] = self.build.select(outer, mask, inactive) if outer else mask
        return self._masks[guards]

    def _emit_node(self, node: Node, graph: StatementGraph) -> None:
        op, guards = get_op(node), tuple(get_guards(get_op(node)))
        self.build.location = op.location
        if isinstance(op, polly.AccessOp) and op in self._compact_starts:
            self._emit_compact_access(op, self._get_mask(guards))
        elif isinstance(op, scf.IfOp) and isinstance(node, SSAValue):
            lanes = map(self.get_vector, graph.find_choice(node) or ())
            self.define_value(node, self.build.select(*lanes), is_uniform=False)
        elif graph.is_speculable_load(op):
            self._copy_op(op)
        elif guards and (isinstance(op, polly.AccessOp) or get_op_cost(op).can_trap):
            replace(self, mask=self._get_mask(guards), is_conditional=True)._copy_op(op)
        else:
            self._copy_op(op)

    def _load_state(self, state: State) -> SSAValue:
        """Load the value that the first lane sees."""
        if not state.loaded:
            return build_zero(state.stores[0].value.type, self.build)
        return self._copy_lane([get_op(state.loaded[0])], 0, {}, self.build)[0]

    def _store_state(self, state: State, value: SSAValue) -> None:
        self._copy_lane(state.stores, 0, {state.stores[0].value: value}, self.build)

    def _emit_scan(self, scan: Scan) -> None:
        state, stored = scan.state, scan.state.stores[0].value
        self.build.location = state.stores[0].location
        type = VectorType(stored.type, [self.lane_count])
        emitter = ScanEmitter(scan, type, self.get_vector, self.build)
        before, after, last = emitter.emit_scan(self._load_state(state))
        for old in state.loaded:
            self.define_value(old, before, is_uniform=False)
        if stored in scan.nodes and stored not in state.loaded:
            self.define_value(stored, after, is_uniform=False)
        if state.kind == "element":
            self._store_state(state, last)

    def _emit_counter(self, counter: Counter) -> None:
        build, old = self.build, self._load_state(counter.state)
        for op, offset in counter.accesses.items():
            start = cast_to_index(old, build)  # The source may add `offset` in more bits.
            self._compact_starts[op] = build(arith.AddiOp, start, build.constant(offset))
        mask = self._get_mask(tuple(get_guards(next(iter(counter.accesses)))))
        count = count_set_bits(pack_mask(mask, build), build)
        count = count if old.type == INDEX else build(arith.IndexCastOp, count, type=old.type)
        self._store_state(counter.state, build(arith.AddiOp, old, count))

    def _emit_compact_access(self, op: polly.AccessOp, mask: SSAValue) -> None:
        subscripts = [*self._emit_subscripts(op, 0, -1), self._compact_starts[op]]
        access = CompactAccess(op.local or op.array, subscripts, mask, self.machine, op)
        if isinstance(op, polly.StoreOp):
            access.emit_store(self.get_vector(op.value), self.build)
        else:
            self.define_value(op.results[0], access.emit_load(self.build), is_uniform=False)

    def _emit_test(self, test: Test) -> SSAValue:
        if isinstance(test, bool):
            return self._emit_flags(test)
        if isinstance(test, Branch):
            sides = map(self._emit_test, (test.if_true, test.if_false))
            return self.build.select(self.get_vector(test.condition), *sides)
        operands = map(self.get_vector, (test.test.key, test.old))
        return self.build.compare(test.test.predicate, *operands)

    def _emit_selection(self, update: SerialUpdate, graph: StatementGraph) -> SSAValue:
        """Emit the tests of `update`, with the states that the first lane sees in every lane."""
        tested = graph.collect_slice(collect_tested_values(update.tests), update.nodes.__contains__)
        loaded = {old for state in update.states for old in state.loaded}
        if update.reduction:  # Its test selects the lanes that compete, whatever their keys.
            for comparison in update.reduction.comparisons:
                self.define_value(
                    comparison, self._emit_flags(update.reduction.when), is_uniform=False
                )
            loaded.update(update.reduction.comparisons)
        for state in (
            s for s in update.states if not (update.reduction or tested.isdisjoint(s.loaded))
        ):
            value = self._load_state(state)
            for old in state.loaded:
                self.define_value(old, value, is_uniform=True)
        for node in graph.sort_nodes(tested.intersection(update.nodes) - loaded):
            self._emit_node(node, graph)
            if isinstance(node, SSAValue) and "overflowFlags" in get_op(node).properties:
                _drop_overflow_flags(self.get_vector(node))  # The source has other operands.
        return reduce(partial(self.build, arith.OrIOp), map(self._emit_test, update.tests))

    def _emit_serial_update(self, update: SerialUpdate, graph: StatementGraph) -> None:
        self.build.location = update.states[0].stores[0].location
        nodes = list_scalar_nodes(graph, update)
        inputs = collect_scalar_inputs(graph, nodes)
        if update.lanes == "all":
            for lane in range(self.lane_count):
                scalars = ((x, self.get_scalar(x, lane)) for x in inputs)
                self._copy_scalar_nodes(nodes, self.emitter(number(lane)), scalars, self.build)
            return
        mask = self._emit_selection(update, graph)
        vectors = {x: self.get_vector(x) for x in inputs}

        def prepare_lanes(is_buffered: bool, build: OpBuilder) -> LaneEmitter[None]:
            readers = {x: make_lane_reader(v, is_buffered, build) for x, v in vectors.items()}

            def emit_lane(lane: SSAValue, build: OpBuilder) -> None:
                scalars = ((x, read_lane(lane, build)) for x, read_lane in readers.items())
                self._copy_scalar_nodes(nodes, lane, scalars, build)

            return emit_lane

        def run_lanes(build: OpBuilder) -> None:
            is_last = update.lanes == "last"
            lane = find_end_lane(mask, build, is_last=is_last)
            emit_lane = prepare_lanes(not is_last, build)
            if is_last:
                emit_lane(lane, build)
            else:
                run_lane_range(lane, self.lane_count, emit_lane, build)

        if reduction := update.reduction:
            (store,) = reduction.leader.stores
            ArgReductionEmitter(
                reduction,
                mask,
                prepare_lanes,
                lambda: self._load_state(reduction.leader),
                lambda key, build: self._copy_lane([store], 0, {store.value: key}, build),
            ).emit_update(self.get_vector(reduction.test.key), self.machine.vector_bits, self.build)
        elif update.lanes == "selected":
            # Under a branch, LLVM would pass a wide mask to its buffer lane by lane.
            run_active_lanes(mask, prepare_lanes(True, self.build), self.build)
        else:
            emit_branch(build_any_lane(mask, self.build), run_lanes, lambda _: None, self.build)

    def _copy_scalar_nodes(
        self,
        nodes: Collection[Node],
        lane: SSAValue,
        scalars: Iterable[tuple[SSAValue, SSAValue]],
        build: OpBuilder,
    ) -> None:
        """Copy `nodes` for `lane`, in their branches. `scalars` gives the values that they read."""
        emitter = IndexEmitter(build, {_SCALAR_LANE: lane}, outer=self.emitter)
        renaming = {LANE: variable(_SCALAR_LANE)}
        names = {name: value.substitute(renaming) for name, value in self.names.items()}
        copier = replace(self, names=names, emitter=emitter, values={}, lane_count=1)
        for old, new in scalars:
            copier.define_value(old, new, is_uniform=True)
        copier._copy_scalar_block(self.statement.body.ops, set(nodes))

    def _copy_scalar_block(self, ops: Iterable[Operation], nodes: set[Node]) -> None:
        for op in ops:
            if all(nodes.isdisjoint((inner, *inner.results)) for inner in op.walk()):
                continue
            if not isinstance(op, scf.IfOp):
                self._copy_op(op)
                continue
            results, blocks = [x for x in op.results if x in nodes], (Block(), Block())
            for region, block in zip(op.regions, blocks, strict=True):
                inner = replace(
                    self, emitter=self.emitter.enter_block(block), values={**self.values}
                )
                inner._copy_scalar_block(members := polly.get_region_ops(region), nodes)
                yielded = (members[-1].operands[result.index] for result in results)
                inner.build.op(scf.YieldOp, [inner.get_scalar(value, 0) for value in yielded])
            types, condition = [x.type for x in results], self.get_scalar(op.cond, 0)
            branch = self.build.insert(
                scf.IfOp(condition, types, Region(blocks[0]), Region(blocks[1]))
            )
            for old, new in zip(results, branch.results, strict=True):
                self.define_value(old, new, is_uniform=True)
