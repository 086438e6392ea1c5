"""Recognises the comparison of a key with a running minimum or maximum."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from xdsl.dialects import arith
from xdsl.ir import Operation, SSAValue

from .graph import StatementGraph

_OPPOSITE_ORDERS = {"lt": "ge", "le": "gt", "gt": "le", "ge": "lt"}
_SWAPPED_ORDERS = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}


@dataclass(frozen=True)
class Extremum:
    """The test `key <predicate> old`, which replaces the carried value `old` by `key`."""

    key: SSAValue
    domain: str
    """The first letter of the predicate: `s` or `u` for integers, `o` or `u` for floats."""
    order: str
    is_float: bool

    @property
    def predicate(self) -> str:
        return self.domain + self.order

    @property
    def is_maximum(self) -> bool:
        return self.order[0] == "g"

    @property
    def is_strict(self) -> bool:
        """Whether the first of equal keys wins, rather than the last."""
        return self.order[1] == "t"

    @property
    def accepts_nan(self) -> bool:
        """Whether a NaN replaces any value and any value a NaN, as in `m = m > x ? m : x`."""
        return self.is_float and self.domain == "u"

    @property
    def combining_kind(self) -> str:
        name = "max" if self.is_maximum else "min"
        return f"{name}imumf" if self.is_float else f"{name}{self.domain}i"

    def negate_test(self) -> Extremum:
        domain = {"o": "u", "u": "o"}[self.domain] if self.is_float else self.domain
        return replace(self, domain=domain, order=_OPPOSITE_ORDERS[self.order])


def match_comparison(op: Operation | None, old_values: Collection[SSAValue]) -> Extremum | None:
    """Return `op` as a test with one of `old_values` on the right, if it is an ordering."""
    if not isinstance(op, arith.CmpiOp | arith.CmpfOp):
        return None
    is_float = isinstance(op, arith.CmpfOp)
    names = arith.CMPF_COMPARISON_OPERATIONS if is_float else arith.CMPI_COMPARISON_OPERATIONS
    domain, order = (name := names[op.predicate.value.data])[0], name[1:]
    if order not in _SWAPPED_ORDERS or (op.lhs in old_values) == (op.rhs in old_values):
        return None
    if op.rhs in old_values:
        return Extremum(op.lhs, domain, order, is_float)
    return Extremum(op.rhs, domain, _SWAPPED_ORDERS[order], is_float)


def match_selected_extremum(
    graph: StatementGraph, value: SSAValue, old_values: Collection[SSAValue]
) -> Extremum | None:
    """Match `key > old ? key : old`, with any ordering and with the sides in either order."""
    if (choice := graph.find_choice(value)) is None:
        return None
    condition, taken, kept = choice
    if (test := match_comparison(graph.find_op(condition), old_values)) is None:
        return None
    if taken in old_values:
        test, taken, kept = test.negate_test(), kept, taken
    is_key = graph.get_number(taken) == graph.get_number(test.key)
    return test if is_key and kept in old_values else None
