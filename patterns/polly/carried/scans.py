"""Recognises a state whose value in every lane follows from a parallel prefix computation."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache

from xdsl.dialects import arith
from xdsl.ir import SSAValue

from vdialects.upstream.types import get_element_bit_width

from ...analysis.reduction_kinds import ROUNDING_OPS, get_reduction_kind
from ...values import get_constant_integer
from .extrema import Extremum, match_selected_extremum
from .graph import Node, StatementGraph, get_guards, get_op
from .state import State


@dataclass(frozen=True)
class Keep:
    """The old value."""


@dataclass(frozen=True)
class Reset:
    value: SSAValue


@dataclass(frozen=True, eq=False)
class Combine:
    """`inner op term`, with the operator of the scan."""

    inner: Update
    term: SSAValue
    is_subtraction: bool = False


@dataclass(frozen=True, eq=False)
class Choose:
    condition: SSAValue
    if_true: Update
    if_false: Update


@dataclass(frozen=True, eq=False)
class Affine:
    """`factor * old`, plus each of `terms` times its coefficient, as in a polynomial hash."""

    factor: int
    terms: Mapping[SSAValue, int]


type Update = Keep | Reset | Combine | Choose | Affine
"""The new value as a function of the old one. None of its SSA values depends on the old one."""


@dataclass(frozen=True, eq=False)
class Scan:
    """A state that each iteration resets, or combines with a term by one associative operator."""

    state: State
    update: Update
    kind: str | None
    """The combining kind of the operator. Without one, the state holds its last reset value."""
    extremum: Extremum | None
    """The test that stands for the operator, if that is a select."""
    nodes: Collection[Node]
    """The loads, the store, and the ops between them."""

    @property
    def parts(self) -> list[Update]:
        parts: list[Update] = [self.update]
        for part in parts:
            if isinstance(part, Combine):
                parts += [part.inner] * (part.inner not in parts)
            elif isinstance(part, Choose):
                parts += [side for side in (part.if_true, part.if_false) if side not in parts]
        return parts

    @property
    def inputs(self) -> list[SSAValue]:
        if isinstance(self.update, Affine):
            return list(self.update.terms)
        fields = (field for part in self.parts for field in vars(part).values())
        return [field for field in fields if isinstance(field, SSAValue)]

    @property
    def factor(self) -> int:
        return self.update.factor if isinstance(self.update, Affine) else 1

    @property
    def is_delay(self) -> bool:
        """Whether the state is a value of the previous iteration, as in `previous = A[i]`."""
        return isinstance(self.update, Reset)

    @property
    def is_segmented(self) -> bool:
        accepts_nan = self.extremum is not None and self.extremum.accepts_nan
        return accepts_nan or any(isinstance(part, Reset) for part in self.parts)


def _match_affine(state: State, users: Collection[Node]) -> Affine | None:
    """Match an integer update that is linear in the old value, with a constant factor."""
    stored = state.stores[0].value

    @cache
    def read_sum(value: SSAValue) -> Mapping[SSAValue, int] | None:
        if value not in users or value in state.loaded:
            return {state.loaded[0] if value in users else value: 1}
        op = get_op(value)
        if isinstance(op, arith.AddiOp | arith.SubiOp):
            parts = [(op.lhs, 1), (op.rhs, 1 if isinstance(op, arith.AddiOp) else -1)]
        elif isinstance(op, arith.MuliOp):
            scaled, factor = (op.lhs, op.rhs) if op.lhs in users else (op.rhs, op.lhs)
            parts = [(scaled, get_constant_integer(factor))]
        elif isinstance(op, arith.ShLIOp):
            shift = get_constant_integer(op.rhs)
            is_valid = shift is not None and 0 <= shift < get_element_bit_width(value.type)
            parts = [(op.lhs, 1 << (shift or 0) if is_valid else None)]
        else:
            return None
        total: dict[SSAValue, int] = {}
        for operand, coefficient in parts:
            if coefficient is None or (terms := read_sum(operand)) is None:
                return None
            total |= {x: total.get(x, 0) + coefficient * k for x, k in terms.items()}
        return total

    if (terms := read_sum(stored)) is None:
        return None
    old = state.loaded[0]
    return Affine(terms[old], {x: k for x, k in terms.items() if x is not old})


def match_scan(graph: StatementGraph, state: State) -> Scan | None:
    if not state.is_updated_once or get_guards(store := state.stores[0]):
        return None
    # The first lane must load the previous element in the source too.
    if state.kind == "previous" and all(get_guards(get_op(old)) for old in state.loaded):
        return None
    users = graph.collect_users(state.loaded)
    operators: set[str | Extremum] = set()

    @cache
    def read_update(value: SSAValue) -> Update | None:
        if value not in users:
            return Reset(value)
        if value in state.loaded:
            return Keep()
        if test := match_selected_extremum(graph, value, state.loaded):
            operators.add(test)
            # No key leaves a NaN in place if the test accepts it, so no lane may skip the test.
            is_valid = test.key not in users and (value is store.value or not test.accepts_nan)
            return Combine(Keep(), test.key) if is_valid else None
        if choice := graph.find_choice(value):
            if_true, if_false = map(read_update, choice[1:])
            if choice[0] in users or if_true is None or if_false is None:
                return None
            return Choose(choice[0], if_true, if_false)
        if (op := get_op(value)).name in ROUNDING_OPS or not (kind := get_reduction_kind(op)):
            return None
        operators.add(kind)
        is_subtraction = isinstance(op, arith.SubiOp)
        is_left = is_subtraction or op.operands[0] in users
        carried, term = op.operands if is_left else reversed(op.operands)
        inner = None if term in users else read_update(carried)
        return inner and Combine(inner, term, is_subtraction)

    nodes = {*graph.collect_slice([store], users.__contains__), *state.loaded}
    if (update := read_update(store.value)) is None or len(operators) > 1:
        affine = _match_affine(state, users)
        return affine and Scan(state, affine, "add", None, nodes)
    if isinstance(operator := next(iter(operators), None), Extremum):
        return Scan(state, update, operator.combining_kind, operator, nodes)
    return Scan(state, update, operator, None, nodes)
