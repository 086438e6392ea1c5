"""Recognises `if c: A[k++] = x` and `if c: x = A[k++]`, whose active lanes are consecutive."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from xdsl.dialects import arith
from xdsl.ir import SSAValue

from vdialects import polly
from vdialects.upstream.types import get_element_bit_width, get_memref_type

from ...isl.sets import collect_names, parse_subscripts
from ...values import get_constant_integer
from .decisions import Outcome, collect_atoms, enumerate_outcomes
from .graph import Node, StatementGraph, get_guards, get_op
from .state import State

_MIN_COUNTER_BIT_WIDTH = 32
"""A narrower counter may wrap inside an array, as that of a ring buffer does."""
_BIT_WIDTHS = (8, 16, 32, 64)


@dataclass(frozen=True, eq=False)
class Counter:
    """A state that grows by one in exactly the iterations that perform `accesses`."""

    state: State
    accesses: dict[polly.AccessOp, int]
    """The offset of each one's last subscript from the old value."""
    nodes: Collection[Node]
    """The loads and the store of `state`, and the ops that compute the subscripts."""


def _evaluate_sum(outcome: Outcome, value: SSAValue, state: State) -> tuple[int, int] | None:
    """Return `a` and `b` such that `value` is `a * old + b`."""
    value = outcome.resolve_value(value)
    if value in state.loaded:
        return 1, 0
    if (constant := get_constant_integer(value)) is not None:
        return 0, constant
    op = outcome.graph.find_op(value)
    if isinstance(op, arith.IndexCastOp | arith.ExtSIOp):
        is_wide = get_element_bit_width(value.type) >= get_element_bit_width(op.input.type)
        return _evaluate_sum(outcome, op.input, state) if is_wide else None
    if isinstance(op, arith.AddiOp) and get_element_bit_width(value.type) >= _MIN_COUNTER_BIT_WIDTH:
        lhs, rhs = (_evaluate_sum(outcome, operand, state) for operand in op.operands)
        return lhs and rhs and (lhs[0] + rhs[0], lhs[1] + rhs[1])
    return None


def _collect_sum_conditions(graph: StatementGraph, value: SSAValue) -> list[SSAValue]:
    """Return the conditions that `_evaluate_sum` may meet."""
    conditions: list[SSAValue] = []
    pending = [value]
    for each in pending:
        inputs: Sequence[SSAValue] = ()
        if choice := graph.find_choice(each):
            conditions.append(choice[0])
            inputs = choice[1:]
        elif isinstance(
            op := graph.find_op(each), arith.IndexCastOp | arith.ExtSIOp | arith.AddiOp
        ):
            inputs = op.operands
        pending += [x for x in inputs if x not in pending]
    return conditions


def _is_along_row(op: polly.AccessOp, iterator: str) -> bool:
    """Return whether only the last subscript of `op` varies, over adjacent elements."""
    type = get_memref_type(op.array)
    return (
        len(op.indirect) == 1
        and op.local is None
        and parse_subscripts(op.subscripts.data)[-1] is None
        and iterator not in collect_names(op.subscripts.data)
        and tuple(type.get_strides() or ())[-1:] == (1,)
        and get_element_bit_width(type.element_type) in _BIT_WIDTHS
    )


def match_counter(graph: StatementGraph, state: State, iterator: str) -> Counter | None:
    """Match a counter that is used for nothing but the subscripts of its accesses."""
    if state.kind != "element" or not state.is_updated_once:
        return None
    store, users = state.stores[0], graph.collect_users(state.loaded)
    accesses = [op for op in graph.accesses if not users.isdisjoint(op.indirect)]
    if get_guards(store) or not accesses or not all(_is_along_row(a, iterator) for a in accesses):
        return None
    roots = [store.value, *(op.indirect[0] for op in accesses)]
    conditions = [c for root in roots for c in _collect_sum_conditions(graph, root)]
    conditions += (condition for op in accesses for condition, _ in get_guards(op))
    if not users.isdisjoint(conditions):
        return None
    offsets: dict[polly.AccessOp, int] = {}
    for outcome in enumerate_outcomes(graph, collect_atoms(graph, conditions)):
        new_value = _evaluate_sum(outcome, store.value, state)
        for op in accesses:
            if new_value != (1, is_executed := outcome.is_executed(op)):
                return None
            if is_executed:
                factor, offset = _evaluate_sum(outcome, op.indirect[0], state) or (0, 0)
                if factor != 1 or offsets.setdefault(op, offset) != offset:
                    return None
    nodes = {store, *state.loaded, *graph.collect_slice(roots, users.__contains__)}
    uses = (
        value
        for node in graph.nodes
        if node not in nodes
        for value in graph.get_inputs(node)
        if not (get_op(node) in offsets and value in roots[1:] and value not in _get_stored(node))
    )
    is_valid = len(offsets) == len(accesses) and nodes.isdisjoint(uses)
    return Counter(state, offsets, nodes) if is_valid else None


def _get_stored(node: Node) -> Sequence[SSAValue]:
    return [node.value] if isinstance(node, polly.StoreOp) else ()
