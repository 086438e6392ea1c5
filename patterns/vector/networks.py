"""Finds a cheaper way to compute the results of a network of moves."""

from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cache
from operator import is_
from typing import NamedTuple, cast

from xdsl.ir import Attribute, Operation, OpResult, SSAValue

from vdialects.upstream.types import get_element_type, match_vector

from ..analysis.op_costs import get_op_cost
from ..machine import Machine
from .costs import get_cost_table
from .elementwise import can_merge, create_template, estimate_elementwise_cost, is_elementwise
from .moves import find_move, get_constant_lane_bytes, get_vector_width, is_uniform
from .planner import Planner, collect_sources
from .plans import LaneOrigin, Lanes, Plan, sum_plan_costs, walk_plans
from .tracer import Tracer, collect_source_moves

_MAX_ELEMENTWISE_CHAINS = 2
"""The maximum number of separate chains of elementwise ops that a permutation may cross."""
_MAX_ELEMENTWISE_DEPTH = 64
"""The maximum number of consecutive elementwise ops that a permutation may cross."""


class Network(NamedTuple):
    """A connected set of moves in one block, which use each other or share a source."""

    members: list[OpResult]
    results: list[OpResult]
    """The members that have a use outside the network."""

    @staticmethod
    def from_value(start: OpResult, lane_type: Attribute) -> Network:
        """Return the network of moves of `lane_type` that contains `start`."""
        members: dict[OpResult, None] = {}
        seen: set[SSAValue] = {start}
        pending: list[SSAValue] = [start]
        is_member: dict[Operation, bool] = {}
        while pending:
            value = pending.pop()
            producer = [value.op] if isinstance(value, OpResult) else []
            for op in (*producer, *(use.operation for use in value.uses)):
                if op in is_member or op.parent is not start.op.parent:
                    continue
                moves = [move for result in op.results if (move := find_move(result))]
                is_member[op] = (
                    bool(moves) and moves[0].lane_type == lane_type and moves[0].kind != "poison"
                )
                if is_member[op]:
                    members |= dict.fromkeys(op.results)
                    linked = dict.fromkeys(
                        (*op.results, *filter(_is_connecting_source, moves[0].sources))
                    )
                    pending += [other for other in linked if other not in seen]
                    seen.update(linked)
        results = [m for m in members if any(not is_member.get(use.operation) for use in m.uses)]
        # Moves that an earlier rewrite left dead must not count as a saving.
        live, unvisited = dict.fromkeys(results), list(results)
        while unvisited:
            for source in unvisited.pop().op.operands:
                if isinstance(source, OpResult) and source in members and source not in live:
                    live[source] = None
                    unvisited.append(source)
        return Network(list(live), results)


def _is_connecting_source(source: SSAValue) -> bool:
    """Return whether `source` joins its users in one network. Constants and undef do not."""
    is_undefined = isinstance(source, OpResult) and source.op.name.endswith((".poison", ".undef"))
    return not is_undefined and get_constant_lane_bytes(source) is None


def has_llvm_op(values: Iterable[OpResult]) -> bool:
    return any(value.op.dialect_name() == "llvm" for value in values)


class _PlanningAttempt:
    """Plans results from the sources that `tracer` finds, permuting across the `crossable` ops."""

    def __init__(
        self, tracer: Tracer, crossable: Container[Plan], machine: Machine, as_llvm: bool
    ) -> None:
        self.tracer = tracer
        self.crossable = crossable
        self.machine = machine
        self.as_llvm = as_llvm
        self.planners: dict[Attribute, Planner] = {}
        self.plans_by_lanes: dict[Lanes, Plan] = {}
        self.scalar_plans: dict[LaneOrigin, Plan] = {}

    def get_planner(self, lane_type: Attribute) -> Planner:
        if lane_type not in self.planners:
            self.planners[lane_type] = Planner(
                lane_type, self.machine, self.as_llvm, self.tracer.ranks
            )
        return self.planners[lane_type]

    def plan_results(self, results: Sequence[SSAValue], lane_type: Attribute) -> list[Plan]:
        required_lanes = [self.tracer.trace_lanes(result, lane_type) for result in results]
        vectors = [
            lanes for r, lanes in zip(results, required_lanes, strict=True) if r.type != lane_type
        ]
        plans = iter(self._plan_vectors(vectors, lane_type, 0))
        return [
            self._plan_scalar(lanes[0], lane_type, 0) if result.type == lane_type else next(plans)
            for result, lanes in zip(results, required_lanes, strict=True)
        ]

    def plan_results_in_place(
        self, results: Sequence[SSAValue], lane_type: Attribute
    ) -> list[Plan] | None:
        """Plan moves of ops that compute only the required lanes, or None if all are required."""
        required_lanes = [self.tracer.trace_lanes(result, lane_type) for result in results]
        origins = dict.fromkeys(origin for lanes in required_lanes for origin in lanes)
        planner, new_sources = self.get_planner(lane_type), dict[Plan, Plan]()
        for source in filter(self.crossable.__contains__, collect_sources(tuple(origins))):
            lanes = [(source, i) for i in range(planner.get_width(source))]
            if not all(lane in origins for lane in lanes):
                partial_lanes = tuple(lane if lane in origins else None for lane in lanes)
                (new_sources[source],) = self._plan_vectors([partial_lanes], lane_type, 0)
        if not new_sources:
            return None
        plans: list[Plan] = []
        for result, old_lanes in zip(results, required_lanes, strict=True):
            new_lanes = tuple(
                old and (new_sources.get(old[0], old[0]), old[1]) for old in old_lanes
            )
            is_scalar = result.type == lane_type
            plans.append(
                planner.plan_scalar(new_lanes[0]) if is_scalar else planner.plan_vector(new_lanes)
            )
        return plans

    def _plan_scalar(self, lane: LaneOrigin, lane_type: Attribute, depth: int) -> Plan:
        """Plan `extract(op(a, b))` as `op(extract(a), extract(b))`, if `op` is crossable."""
        planner = self.get_planner(lane_type)
        if lane is None or not isinstance(source := lane[0], OpResult):
            return planner.plan_scalar(lane)
        op = source.op
        if (
            source not in self.crossable
            or depth == _MAX_ELEMENTWISE_DEPTH
            or op.name == "vector.fma"
            or not can_merge([op], 1)
        ):
            return planner.plan_scalar(lane)
        if lane not in self.scalar_plans:
            operands: list[Plan] = []
            for operand in op.operands:
                type = get_element_type(operand.type)
                origin = (
                    (operand, 0)
                    if type == operand.type
                    else self.tracer.trace_lanes(operand, type)[lane[1]]
                )
                operands.append(self._plan_scalar(origin, type, depth + 1))
            cost = estimate_elementwise_cost(planner.table, op, 1)
            self.scalar_plans[lane] = planner.plan_elementwise(op, operands, None, cost)
        return self.scalar_plans[lane]

    def _plan_vectors(
        self, required_lanes: Sequence[Lanes], lane_type: Attribute, depth: int
    ) -> list[Plan]:
        groups: dict[tuple[int, frozenset[Plan]], list[Lanes]] = {}
        for lanes in dict.fromkeys(required_lanes):
            if lanes not in self.plans_by_lanes and any(lanes):
                groups.setdefault((len(lanes), frozenset(collect_sources(lanes))), []).append(lanes)
        planner = self.get_planner(lane_type)
        for group in groups.values():
            plans = self._plan_across_elementwise(group, planner, depth) or planner.plan_vectors(
                group
            )
            self.plans_by_lanes |= zip(group, plans, strict=True)
        return [
            self.plans_by_lanes[w] if any(w) else planner.plan_poison(len(w))
            for w in required_lanes
        ]

    def _plan_across_elementwise(
        self, group: Sequence[Lanes], planner: Planner, depth: int
    ) -> list[Plan] | None:
        """Plan `shuffle(op(a, b))` as `op(shuffle(a), shuffle(b))`, if the source ops can merge."""
        sources, width = collect_sources(group[0]), len(group[0])
        ops = [s.op for s in sources if isinstance(s, OpResult) and s in self.crossable]
        if depth == _MAX_ELEMENTWISE_DEPTH or len(ops) < len(sources) or not can_merge(ops, width):
            return None
        if get_op_cost(ops[0]).can_trap:
            # A division by poison may trap, so a poison lane repeats a division of the program.
            source_width = planner.get_width(sources[0])
            group = [
                tuple(lane or (sources[0], i % source_width) for i, lane in enumerate(lanes))
                for lanes in group
            ]
        operand_plans: list[list[Plan]] = []
        for operand_index, operand in enumerate(ops[0].operands):
            if match_vector(operand.type) is None:
                operand_plans.append([operand] * len(group))
                continue
            lane_type = get_element_type(operand.type)
            traced: dict[Plan, Lanes] = {
                op.results[0]: self.tracer.trace_lanes(op.operands[operand_index], lane_type)
                for op in ops
            }
            required_lanes = [
                tuple(origin and traced[origin[0]][origin[1]] for origin in lanes)
                for lanes in group
            ]
            operand_plans.append(self._plan_vectors(required_lanes, lane_type, depth + 1))
        template, cost = (
            create_template(ops),
            estimate_elementwise_cost(planner.table, ops[0], width),
        )
        return [
            planner.plan_elementwise(template, operands, width, cost)
            for operands in zip(*operand_plans, strict=True)
        ]


class NetworkSearch:
    """Compares the cost of alternative plans for a network with that of the ops they make dead."""

    def __init__(self, network: Network, lane_type: Attribute) -> None:
        self.network = network
        self.lane_type = lane_type
        self.block = network.results[0].op.parent
        self.machine = Machine.from_op(network.results[0].op)
        self.as_llvm = has_llvm_op(network.results)
        self.read_move = cache(find_move)

    def find_cheaper_plans(self) -> list[Plan] | None:
        """Return a plan for each result, or None if no attempt is cheaper than the existing ops."""
        best_plans, best_gain = None, 0.0
        for plans in self._generate_plans():
            gain = sum(
                map(self._estimate_cost, self._find_dead_values(set(walk_plans(plans))))
            ) - sum_plan_costs(plans)
            if gain > best_gain:
                best_plans, best_gain = plans, gain
        return best_plans

    def _generate_plans(self) -> Iterator[list[Plan]]:
        """Yield plans that trace the nearest moves, all removable ones, and shared ones too."""
        members, dead_values = self.network.members, self._find_dead_values(())
        operands = [operand for value in dead_values for operand in value.op.operands]
        removable_moves = frozenset(filter(self.read_move, dead_values))
        nearest_moves = removable_moves & {
            *members,
            *(operand for m in members for operand in m.op.operands),
        }
        all_moves = removable_moves.union(
            collect_source_moves((o for o in operands if o not in dead_values), self.read_move)
        )
        crossable = self._find_crossable_values(dead_values)
        for traceable in dict.fromkeys((nearest_moves, removable_moves, all_moves)):
            tracer = Tracer(traceable, self.read_move)
            problem = self.network.results, self.lane_type
            yield _PlanningAttempt(tracer, (), self.machine, self.as_llvm).plan_results(*problem)
            if crossable:
                attempt = _PlanningAttempt(tracer, crossable, self.machine, self.as_llvm)
                yield attempt.plan_results(*problem)
                if (plans := attempt.plan_results_in_place(*problem)) is not None:
                    yield plans

    def _find_dead_values(self, live_values: Container[Plan]) -> dict[OpResult, int]:
        """Map each value that replacing the network makes dead to its elementwise chain count.

        `live_values` stay live. Other blocks are excluded, because they may execute far less often.
        """
        dead_values = dict.fromkeys(self.network.members, 0)

        def is_dead(op: Operation) -> bool:
            used_results = [result for result in op.results if result.first_use is not None]
            return bool(used_results) and all(result in dead_values for result in used_results)

        pending = list(dead_values)
        while pending:
            user = pending.pop()
            for value in user.op.operands:
                if not isinstance(value, OpResult) or value.op.parent is not self.block:
                    continue
                is_move = self.read_move(value) is not None
                chain_count = dead_values[user] + (not is_move and self.read_move(user) is not None)
                if (
                    value in dead_values
                    or value in live_values
                    or chain_count > _MAX_ELEMENTWISE_CHAINS
                ):
                    continue
                if (is_move or is_elementwise(value)) and all(
                    is_dead(use.operation) for use in value.uses
                ):
                    dead_values[value] = chain_count
                    pending.append(value)
        return dead_values

    def _find_crossable_values(self, dead_values: Iterable[OpResult]) -> set[Plan]:
        """Return the elementwise values through which a move may cancel or fold."""
        elementwise_values: set[Plan] = {
            v for v in dead_values if self.read_move(v) is None and has_llvm_op([v]) == self.as_llvm
        }
        pending = [
            value
            for value in elementwise_values
            if isinstance(value, OpResult) and self._can_absorb_move(value.op)
        ]
        crossable: set[Plan] = set(pending)
        while pending:
            for use in pending.pop().uses:
                for result in use.operation.results:
                    if result in elementwise_values and result not in crossable:
                        crossable.add(result)
                        pending.append(result)
        return crossable.union(*map(self._find_similar_operands, self.network.members))

    def _can_absorb_move(self, op: Operation) -> bool:
        """Return whether moving the lanes of the operands of `op` may remove a move."""
        vectors = [operand for operand in op.operands if match_vector(operand.type) is not None]
        moves = {operand: move for operand in vectors if (move := self.read_move(operand))}
        if any(move.kind == "shuffle" or not is_uniform(value) for value, move in moves.items()):
            return True
        # A splat of a scalar saves a move only if one lane is required, or nothing else moves.
        if moves and all(result.type == self.lane_type for result in self.network.results):
            return True
        return all(operand in moves or get_constant_lane_bytes(operand) for operand in vectors)

    def _find_similar_operands(self, member: OpResult) -> Sequence[SSAValue]:
        """Return the two operands of a shuffle, if like ops compute them from a common value."""
        if len(values := member.op.operands) != 2 or not all(map(is_elementwise, values)):
            return ()
        first, second = (cast(OpResult, value).op for value in values)
        is_similar = (
            first is not second
            and first.name == second.name
            and first.parent is second.parent is self.block
            and (first.dialect_name() == "llvm") == self.as_llvm
            and any(map(is_, first.operands, second.operands, strict=False))
        )
        return values if is_similar else ()

    def _estimate_cost(self, value: OpResult) -> float:
        table = get_cost_table(self.machine)
        if (move := self.read_move(value)) is not None:
            return move.estimate_cost(table)
        return estimate_elementwise_cost(table, value.op, get_vector_width(value.type))
