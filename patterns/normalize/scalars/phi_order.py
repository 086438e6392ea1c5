"""Sorts `iter_args` and results as the body assigns them, which fixes the order of statements.

for i iter_args(b, a): a = f(a); b = g(b)   ==>   for i iter_args(a, b): a = f(a); b = g(b)
"""

from collections.abc import Iterable

from xdsl.dialects import arith, scf
from xdsl.ir import Operation, SSAValue

from .control_flow import Phi, collect_phis, select_phis

type _Position = tuple[int, int]
"""The index of an op in the order of execution, and of one of its results or operands."""
_OUTSIDE: _Position = (-1, 0)


def _locate_definitions(ops: Iterable[Operation]) -> dict[SSAValue, _Position]:
    """Return the position of each result of `ops`, or for a choice, that of its last alternative.

    The selects of one branch have no order in the source, but what they choose between has.
    """
    positions: dict[SSAValue, _Position] = {}
    for index, op in enumerate(ops):
        if isinstance(op, scf.IfOp):
            alternatives = [phi.incoming_values for phi in collect_phis(op)]
        elif isinstance(op, arith.SelectOp):
            alternatives = [op.operands[1:]]
        else:
            positions.update((result, (index, result.index)) for result in op.results)
            continue
        for result, values in zip(op.results, alternatives, strict=True):
            positions[result] = max(positions.get(value, _OUTSIDE) for value in values)
    return positions


def _sort_phis_of_op(op: Operation) -> None:
    ops = (inner for region in op.regions for inner in region.walk(region_first=True))
    indices = {
        inner: index for index, inner in enumerate(ops) if not isinstance(inner, scf.YieldOp)
    }
    positions = _locate_definitions(indices)

    def locate_first_use(value: SSAValue) -> _Position:
        uses = (use for use in value.uses if use.operation in indices)
        return min(((indices[use.operation], use.index) for use in uses), default=_OUTSIDE)

    def compute_key(phi: Phi) -> list[_Position]:
        definitions = (positions.get(value, _OUTSIDE) for value in phi.incoming_values)
        return [*definitions, locate_first_use(phi.receivers[0])]

    phis = collect_phis(op)
    if (ordered := sorted(phis, key=compute_key)) != phis:
        select_phis(op, ordered)


def sort_phis(function: Operation) -> None:
    """Sort the phis of each `scf.for` and `scf.if`, inner ops first."""
    for op in list(function.walk(region_first=True)):
        if isinstance(op, scf.ForOp | scf.IfOp) and len(op.results) > 1:
            _sort_phis_of_op(op)
