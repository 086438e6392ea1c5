"""Evaluates the selects and branches of a statement for each outcome of its comparisons."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product

from xdsl.dialects import arith
from xdsl.dialects.builtin import i1
from xdsl.ir import Operation, SSAValue

from ...values import get_constant_integer
from .graph import StatementGraph, get_guards

_MAX_ATOM_COUNT = 7
_LOGIC_OPS = {
    arith.AndIOp.name: int.__and__,
    arith.OrIOp.name: int.__or__,
    arith.XOrIOp.name: int.__xor__,
}


def collect_atoms(graph: StatementGraph, conditions: Iterable[SSAValue]) -> dict[int, SSAValue]:
    """Return, by value number, the comparisons and other leaves that `conditions` combine."""
    atoms: dict[int, SSAValue] = {}
    pending = list(dict.fromkeys(conditions))
    for condition in pending:
        op = graph.find_op(condition)
        if parts := graph.find_choice(condition) or (op and op.name in _LOGIC_OPS and op.operands):
            pending += [part for part in parts if part not in pending]
        elif get_constant_integer(condition) is None:
            atoms.setdefault(graph.get_number(condition), condition)
    return atoms


@dataclass(frozen=True)
class Outcome:
    """One truth value for each atom, by its value number."""

    graph: StatementGraph
    atoms: Mapping[int, bool]

    def evaluate_condition(self, condition: SSAValue) -> bool:
        assert condition.type == i1
        condition = self.resolve_value(condition)
        if (op := self.graph.find_op(condition)) and op.name in _LOGIC_OPS:
            return bool(_LOGIC_OPS[op.name](*map(self.evaluate_condition, op.operands)))
        if (constant := get_constant_integer(condition)) is not None:
            return bool(constant)
        return self.atoms[self.graph.get_number(condition)]

    def resolve_value(self, value: SSAValue) -> SSAValue:
        """Return the operand that the selects which compute `value` pass through."""
        while choice := self.graph.find_choice(value):
            value = choice[1] if self.evaluate_condition(choice[0]) else choice[2]
        return value

    def is_executed(self, op: Operation) -> bool:
        return all(self.evaluate_condition(c) == side for c, side in get_guards(op))


def enumerate_outcomes(graph: StatementGraph, atoms: Mapping[int, SSAValue]) -> Iterator[Outcome]:
    """Yield every outcome of `atoms`, or none if there are too many."""
    if len(atoms) <= _MAX_ATOM_COUNT:
        for truth_values in product((False, True), repeat=len(atoms)):
            yield Outcome(graph, dict(zip(atoms, truth_values, strict=True)))


def collect_conditions(graph: StatementGraph, value: SSAValue) -> list[SSAValue]:
    """Return the conditions of the selects that `Outcome.resolve_value` may pass."""
    conditions: list[SSAValue] = []
    pending = [value]
    for each in pending:
        if choice := graph.find_choice(each):
            conditions.append(choice[0])
            pending += [side for side in choice[1:] if side not in pending]
    return conditions
