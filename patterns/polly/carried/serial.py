"""Recognises states that scalar code updates, in the lanes that a vector test selects."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

from xdsl.dialects import arith
from xdsl.ir import Operation, SSAValue

from vdialects import polly
from vdialects.upstream.types import get_element_bit_width

from ...analysis.reduction_kinds import get_reduction_kind
from ...combining import get_identity
from ...isl.sets import collect_names
from ...values import get_constant_integer
from .decisions import Outcome, collect_atoms, collect_conditions, enumerate_outcomes
from .extrema import Extremum, match_comparison, match_selected_extremum
from .graph import Node, StatementGraph, get_guards, get_op
from .state import State

_ARITHMETIC_OPS = frozenset(f"arith.{name}" for name in "addi subi addf subf mulf".split())
_SPECULATED_OPS = _ARITHMETIC_OPS.union(
    (f"arith.{name}" for name in "cmpi cmpf select andi ori xori negf".split()),
    (f"arith.{name}" for name in "extsi extui extf index_cast minsi maxsi minui maxui".split()),
    ("scf.if", "math.absf", "math.absi"),
)
"""These give no poison, and may therefore see an old value that the source never gives them."""
_MIN_SKIPPED_REGISTERS = 8
_EXTREMUM_ORDERS = {"max": "gt", "min": "lt"}


@dataclass(frozen=True, eq=False)
class Branch:
    condition: SSAValue
    if_true: Test
    if_false: Test


@dataclass(frozen=True, eq=False)
class Improves:
    """The integer `test.key` is beyond `old`, so that their minimum or maximum is the key."""

    test: Extremum
    old: SSAValue


type Test = bool | Branch | Improves
"""Whether a lane may change a state."""


def _make_branch(condition: SSAValue, if_true: Test, if_false: Test) -> Test:
    return if_true if if_true is if_false else Branch(condition, if_true, if_false)


def find_change_tests(graph: StatementGraph, state: State) -> list[Test]:
    """Return a test for each store of `state`. Where all are false, the state keeps its bits."""
    old_values = state.loaded if state.is_updated_once else ()

    @cache
    def test_differs(value: SSAValue, identity: float) -> Test:
        if choice := graph.find_choice(value):
            return _make_branch(choice[0], *(test_differs(x, identity) for x in choice[1:]))
        return get_constant_integer(value) != identity

    @cache
    def test_changes(value: SSAValue) -> Test:
        if choice := graph.find_choice(value):
            return _make_branch(choice[0], *map(test_changes, choice[1:]))
        kind = (op := graph.find_op(value)) and get_reduction_kind(op)
        if op is None or kind is None or isinstance(op, arith.SubiOp):
            return value not in old_values
        old, term = op.operands if op.operands[0] in old_values else reversed(op.operands)
        if old not in old_values or not isinstance(op, arith.SignlessIntegerBinaryOperation):
            return True
        if order := _EXTREMUM_ORDERS.get(kind[:3]):
            return Improves(Extremum(term, kind[3], order, is_float=False), old)
        return test_differs(term, get_identity(kind, value.type))

    def test_store(store: polly.StoreOp) -> Test:
        test = test_changes(store.value)
        for condition, side in reversed(get_guards(store)):
            test = _make_branch(condition, *((test, False) if side else (False, test)))
        return test

    return list(map(test_store, state.stores))


def collect_tested_values(tests: Sequence[Test]) -> list[SSAValue]:
    values: list[SSAValue] = []
    pending = list(tests)
    for test in pending:
        if isinstance(test, Branch):
            values.append(test.condition)
            pending += [side for side in (test.if_true, test.if_false) if side not in pending]
        elif isinstance(test, Improves):
            values += [test.test.key, test.old]
    return values


@dataclass(frozen=True, eq=False)
class ArgReduction:
    """A key replaces `leader` if it passes `test`, and then all other states are overwritten."""

    leader: State
    test: Extremum
    comparisons: Sequence[SSAValue]
    when: bool
    """The value of `comparisons` for which `test` holds."""
    has_payload: bool

    def skips_vectors(self, lane_count: int, vector_bits: int) -> bool:
        """Return whether a branch skips the vectors without a better key.

        It is predictable only late in a long loop, and if equal keys are unlikely to pass.
        """
        is_wide = (
            lane_count * get_element_bit_width(self.test.key.type)
            >= _MIN_SKIPPED_REGISTERS * vector_bits
        )
        return is_wide and (self.test.is_strict or self.test.is_float) and self.is_always_loaded

    @property
    def is_always_loaded(self) -> bool:
        return not all(get_guards(get_op(old)) for old in self.leader.loaded)

    @property
    def is_key_only(self) -> bool:
        """Whether the only state is a float extremum, which every iteration stores."""
        is_unconditional = self.is_always_loaded and not get_guards(self.leader.stores[0])
        return not self.has_payload and self.test.is_float and is_unconditional


@dataclass(frozen=True, eq=False)
class SerialUpdate:
    """States that no other value of the statement depends on, and the ops that update them."""

    states: Sequence[State]
    nodes: Collection[Node]
    """The stores, and the values between them and the loads."""
    lanes: Literal["all", "selected", "last", "best", "remaining"]
    """The lanes that run `nodes`. But for `all`, those for which one of `tests` holds; the last of
    those; the one with the best key; or all from the first of those, if `tests` read the states."""
    tests: Sequence[Test] = ()
    reduction: ArgReduction | None = None


def _can_speculate(graph: StatementGraph, node: Node, states: Sequence[State]) -> bool:
    """Return whether `node` may run in all lanes with the states that the first lane sees."""
    if not isinstance(op := get_op(node), polly.LoadOp):
        return op.name in _SPECULATED_OPS
    if owner := next((state for state in states if op in state.accesses), None):
        return owner.is_updated_once and not all(get_guards(get_op(x)) for x in owner.loaded)
    # As in `A[best]`: the first lane loads the same element in the source.
    iterator = graph.statement.iterators.data[-1].data
    own = {access for state in states for access in state.accesses}

    def is_varying(op: Operation) -> bool:
        if isinstance(op, polly.IndexOp):
            return iterator in collect_names(op.expression.data)
        if not isinstance(op, polly.LoadOp) or op in own:
            return False
        return op.array in graph.written_arrays or iterator in collect_names(op.subscripts.data)

    return not get_guards(op) and not any(
        is_varying(get_op(x)) for x in graph.collect_slice([node])
    )


class _WinnerAnalysis:
    """Decides whether one lane of a vector determines the new values of all `states`."""

    def __init__(self, graph: StatementGraph, states: Sequence[State]) -> None:
        self.graph, self.states = graph, states
        loaded = [value for state in states for value in state.loaded]
        self.users = graph.collect_users(loaded)
        self.data_users: set[Node] = set(loaded)
        """Unlike `users`, without the loads that depend on the states through their guards only."""
        for node in graph.sort_nodes(self.users):
            choice = isinstance(node, SSAValue) and graph.find_choice(node)
            if not self.data_users.isdisjoint(choice or get_op(node).operands):
                self.data_users.add(node)
        stores = [state.stores[0] for state in states]
        conditions = [c for store in stores for c in collect_conditions(graph, store.value)]
        conditions += (condition for store in stores for condition, _ in get_guards(store))
        self.atoms = collect_atoms(graph, conditions)
        self.dependent_atoms = [atom for atom in self.atoms.values() if atom in self.users]

    def _find_new_value(self, state: State, outcome: Outcome) -> SSAValue | None:
        store = state.stores[0]
        value = outcome.resolve_value(store.value) if outcome.is_executed(store) else None
        return None if value in state.loaded else value

    def _are_all_or_none(self, values: Sequence[SSAValue | None]) -> bool:
        return not any(values) or all(x and x not in self.data_users for x in values)

    def is_overwrite(self) -> bool:
        """Return whether each iteration keeps all states or sets all, without reading them."""
        outcomes = list(enumerate_outcomes(self.graph, self.atoms))
        rows = ([self._find_new_value(state, each) for state in self.states] for each in outcomes)
        return bool(outcomes) and not self.dependent_atoms and all(map(self._are_all_or_none, rows))

    def find_arg_reduction(self) -> ArgReduction | None:
        """Return the test under which a key replaces one state, and other values all the others."""
        if len(self.dependent_atoms) != 1:
            return None
        number = self.graph.get_number(self.dependent_atoms[0])
        values = (x for x in self.graph.sort_nodes(self.users) if isinstance(x, SSAValue))
        comparisons = [value for value in values if self.graph.get_number(value) == number]
        for leader in self.states:
            test = match_comparison(self.graph.find_op(self.dependent_atoms[0]), leader.loaded)
            if test is not None and test.key not in self.users:
                for expected, oriented in ((True, test), (False, test.negate_test())):
                    if self._is_arg_reduction(leader, oriented, expected):
                        return ArgReduction(
                            leader, oriented, comparisons, expected, len(self.states) > 1
                        )
        return None

    def _is_arg_reduction(self, leader: State, test: Extremum, expected: bool) -> bool:
        """`test` holds if the dependent atom has the value `expected`."""
        graph, rows = self.graph, list[list[SSAValue | None]]()
        key_number = graph.get_number(test.key)
        for outcome in enumerate_outcomes(graph, self.atoms):
            is_better = outcome.evaluate_condition(self.dependent_atoms[0]) == expected
            key = self._find_new_value(leader, outcome)
            if key and (op := graph.find_op(key)) and get_reduction_kind(op) == test.combining_kind:
                numbers = {graph.get_number(x) for x in op.operands if x not in leader.loaded}
                if numbers == {key_number} and key in self.users and not test.is_float:
                    key = test.key if is_better else None
            is_compared = is_better and outcome.is_executed(get_op(self.dependent_atoms[0]))
            if key and not (is_compared and graph.get_number(key) == key_number):
                return False
            others = (self._find_new_value(s, outcome) for s in self.states if s is not leader)
            rows.append([key, *others])
        return bool(rows) and all(map(self._are_all_or_none, rows))


def _is_rarely_updated(graph: StatementGraph, states: Sequence[State], nodes: set[Node]) -> bool:
    """Return whether `nodes` compare with a best value so far, or with the element at its index."""
    indexed = [x for x in nodes if isinstance(op := get_op(x), polly.LoadOp) and op.indirect]
    return any(
        match_comparison(get_op(node), [x for x in indexed if isinstance(x, SSAValue)])
        or any(match_selected_extremum(graph, node, state.loaded) for state in states)
        or (get_reduction_kind(get_op(node)) or "")[:3] in _EXTREMUM_ORDERS
        for node in nodes
        if isinstance(node, SSAValue)
    )


def match_serial_update(graph: StatementGraph, states: Sequence[State]) -> SerialUpdate | None:
    """Return the update of `states`, with the fewest lanes that give the source's result."""
    loaded = [value for state in states for value in state.loaded]
    users = graph.collect_users(loaded)
    nodes = graph.collect_slice((s for state in states for s in state.stores), users.__contains__)
    # The scalar code runs apart from the vector accesses, so it shares no written array with them.
    own = {op for state in states for op in state.accesses}
    loads = (op for op in map(get_op, nodes) if isinstance(op, polly.LoadOp) and op not in own)
    if any(op.array in graph.written_arrays for op in loads):
        return None
    tests = [test for state in states for test in find_change_tests(graph, state)]
    speculated = graph.collect_slice(collect_tested_values(tests)) & users
    if True in tests or not all(_can_speculate(graph, node, states) for node in speculated):
        return SerialUpdate(states, nodes, "all")
    if all(state.is_updated_once for state in states):
        winner = _WinnerAnalysis(graph, states)
        branches = [test for test in tests if isinstance(test, Branch)]
        if winner.is_overwrite():
            return SerialUpdate(states, nodes, "last", tests[:1])
        if (reduction := winner.find_arg_reduction()) and (
            exact := list(filter(_is_exact, branches))
        ):
            return SerialUpdate(states, nodes, "best", exact[:1], reduction)
    if not speculated:
        return SerialUpdate(states, nodes, "selected", tests)
    # A key that is computed from a state, as in a running best sum, improves all the time.
    has_computed_key = any(get_op(node).name in _ARITHMETIC_OPS for node in speculated)
    if not has_computed_key and _is_rarely_updated(graph, states, nodes):
        return SerialUpdate(states, nodes, "remaining", tests)
    return SerialUpdate(states, nodes, "all")


def _is_exact(test: Test) -> bool:
    """Return whether `test` only follows conditions. `Improves` is false for an equal key."""
    if isinstance(test, Branch):
        return _is_exact(test.if_true) and _is_exact(test.if_false)
    return isinstance(test, bool)
