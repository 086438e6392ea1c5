"""Classifies all states of a statement, and orders the steps that run its lanes as one vector."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from xdsl.dialects import scf
from xdsl.ir import Operation, SSAValue

from vdialects import polly

from ...analysis.op_costs import is_cheap
from .compaction import Counter, match_counter
from .extrema import match_selected_extremum
from .graph import Node, StatementGraph, get_guards, get_op
from .scans import Scan, match_scan
from .serial import SerialUpdate, collect_tested_values, find_change_tests, match_serial_update
from .state import State, find_states

_MAX_NODE_COUNT = 200
_MIN_VECTOR_OP_COUNT = 5
"""Fewer cheap ops do not pay for passing their results to scalar code."""

type Carrier = Scan | Counter | SerialUpdate
type Step = Node | Carrier


@dataclass(frozen=True, eq=False)
class CarriedPlan:
    """How consecutive iterations of a statement's innermost loop run as lanes."""

    graph: StatementGraph
    iterator: str
    states: Sequence[State]
    steps: Sequence[Step]
    """Each follows those that it needs. A node stands for its op on vectors."""

    @cached_property
    def carriers(self) -> list[Carrier]:
        return [step for step in self.steps if isinstance(step, Scan | Counter | SerialUpdate)]

    @cached_property
    def states_by_access(self) -> dict[Operation, State]:
        return {op: state for state in self.states for op in state.accesses}

    def is_float_extremum(self, access: Operation) -> bool:
        """Return whether `access` is to a float that only a select of the extremum updates."""
        state = self.states_by_access.get(access)
        if state is None or not state.is_updated_once:
            return False
        test = match_selected_extremum(self.graph, state.stores[0].value, state.loaded)
        return test is not None and test.is_float


def list_scalar_nodes(graph: StatementGraph, update: SerialUpdate) -> list[Node]:
    """Return the nodes of `update`, and those that are cheaper to repeat than to extract."""

    def is_repeated(node: Node) -> bool:
        if node in update.nodes:
            return True
        if isinstance(op := get_op(node), polly.LoadOp):
            return op.array not in graph.written_arrays and not op.indirect
        return (
            not op.operands or "cast" in op.name or op.name.startswith(("arith.ext", "arith.cmp"))
        )

    return list(graph.sort_nodes(graph.collect_slice(update.nodes, is_repeated)))


def collect_scalar_inputs(graph: StatementGraph, nodes: Sequence[Node]) -> list[SSAValue]:
    """Return the values that scalar code for `nodes`, with the branches around them, is given."""
    inputs = [value for node in nodes for value in graph.get_inputs(node)]
    inputs += (c for node in nodes for c, _ in get_guards(get_op(node)) if c in graph.nodes)
    return [value for value in dict.fromkeys(inputs) if value not in nodes]


def _group_states(graph: StatementGraph, states: Sequence[State]) -> Iterator[list[State]]:
    """Group the states that one reads from another, or that change under the same conditions."""
    groups: list[tuple[list[State], set[Node]]] = []
    for state in states:
        nodes = {*graph.collect_users(state.loaded), *state.stores}
        nodes.update(collect_tested_values(find_change_tests(graph, state)))
        joined = [group for group in groups if group[1] & nodes]
        groups = [group for group in groups if group not in joined]
        members = [member for group, _ in joined for member in group]
        groups.append(([*members, state], nodes.union(*(other for _, other in joined))))
    return (group for group, _ in groups)


def _classify_states(
    graph: StatementGraph, states: Sequence[State], iterator: str
) -> list[Carrier]:
    """Return a carrier for each state, or none at all."""
    carriers: list[Carrier] = []
    remaining = list(states)
    for state in states:
        if counter := match_counter(graph, state, iterator):
            tables = [s for s in remaining if not counter.accesses.keys().isdisjoint(s.accesses)]
            if all(len(table.accesses) == 1 for table in tables):
                carriers.append(counter)
                remaining = [s for s in remaining if s is not state and s not in tables]

    def needs_scan(state: State) -> bool:
        """Return whether a vector needs the value of `state` in each lane."""
        serial = {store for other in remaining for store in other.stores}
        stores = (x for x in graph.collect_users(state.loaded) if isinstance(x, polly.StoreOp))
        return state.kind == "previous" or not serial.issuperset(stores)

    def prefers_scan(state: State) -> bool:
        return True in find_change_tests(graph, state) and match_scan(graph, state) is not None

    while state := next((s for s in remaining if needs_scan(s) or prefers_scan(s)), None):
        if (scan := match_scan(graph, state)) is None:
            return []
        carriers.append(scan)
        remaining.remove(state)
    for group in _group_states(graph, remaining):
        if (update := match_serial_update(graph, group)) is None:
            return []
        carriers.append(update)
    return carriers


class _StepSorter:
    """Orders the steps that the stores need, and keeps the order of the accesses to each array."""

    def __init__(self, graph: StatementGraph, carriers: Sequence[Carrier]) -> None:
        self.graph = graph
        self.steps: dict[Step, None] = {}
        self._visiting: set[Step] = set()
        self.has_cycle = False
        self.owners: dict[Node, Carrier] = {}
        """The nodes that are no steps, as a carrier defines or replaces them."""
        for carrier in carriers:
            nodes: Collection[Node] = carrier.nodes
            if isinstance(carrier, Scan):
                state, value = carrier.state, carrier.state.stores[0].value
                nodes = [*state.loaded, *[value] * (value in nodes)]
                nodes += state.stores if state.kind == "element" else ()
            self.owners |= dict.fromkeys(nodes, carrier)

    def _list_inputs(self, step: Step) -> Sequence[Node]:
        graph = self.graph
        if isinstance(step, Scan):
            return step.inputs
        if isinstance(step, Counter):
            return [condition for condition, _ in get_guards(next(iter(step.accesses)))]
        if isinstance(step, SerialUpdate):
            tested = graph.collect_slice(collect_tested_values(step.tests), step.nodes.__contains__)
            inputs = [x for node in tested & {*step.nodes} for x in graph.get_inputs(node)]
            inputs += collect_scalar_inputs(graph, list_scalar_nodes(graph, step))
            return list(graph.sort_nodes({*tested, *inputs}.difference(step.nodes)))
        if not isinstance(op := get_op(step), polly.AccessOp):
            return graph.get_inputs(step)
        earlier = (
            other if isinstance(other, polly.StoreOp) else other.results[0]
            for other in graph.accesses[: graph.accesses.index(op)]
            if other.array is op.array and polly.StoreOp in (type(other), type(op))
        )
        return [*graph.get_inputs(step), *(node for node in earlier if node not in self.owners)]

    def add_step(self, step: Step) -> None:
        if isinstance(step, SSAValue | Operation):
            if step not in self.graph.nodes:
                return
            step = self.owners.get(step, step)
        if step in self._visiting:
            self.has_cycle |= step not in self.steps
            return
        self._visiting.add(step)
        for node in self._list_inputs(step):
            self.add_step(node)
        self.steps[step] = None


def _has_vector_work(plan: CarriedPlan) -> bool:
    if not all(isinstance(each, SerialUpdate) and each.lanes == "all" for each in plan.carriers):
        return True
    if all(state.kind != "table" for state in plan.states):
        return False  # The search splits the expensive part off a scalar recurrence.
    ops = [get_op(step) for step in plan.steps if isinstance(step, SSAValue)]
    ops = [op for op in ops if op.operands and not isinstance(op, polly.LoadOp | scf.IfOp)]
    return len(ops) >= _MIN_VECTOR_OP_COUNT or not all(map(is_cheap, ops))


def plan_lanes(statement: polly.StatementOp, reduced: Collection[Operation]) -> CarriedPlan | None:
    """Return the plan of a statement whose ops all have vector forms, if it has states.

    `reduced` holds the accesses of its reductions, which need no plan.
    """
    iterator, graph = statement.iterators.data[-1].data, StatementGraph(statement)
    states = list(find_states(graph.accesses, iterator, reduced))
    if len(graph.nodes) > _MAX_NODE_COUNT:
        return None
    if not (carriers := _classify_states(graph, states, iterator)):
        return None
    sorter = _StepSorter(graph, carriers)
    for node in graph.nodes:
        if isinstance(node, polly.StoreOp):
            sorter.add_step(node)
    plan = CarriedPlan(graph, iterator, states, list(sorter.steps))
    return plan if not sorter.has_cycle and _has_vector_work(plan) else None
