"""Reads the subscripts in generated loops back as expressions."""

from collections.abc import Iterable

from xdsl.ir import Operation

from ...analysis.index_reader import LinearReader
from ...builder import NO_SIGNED_WRAP, OpBuilder
from ...isl.linear import EXACT_LIMIT, PARAMETER_LIMIT, Linear
from ..scop.indices import IndexEmitter

_EMITTED_OPS = ("arith.addi", "arith.muli", "arith.shrsi", "arith.floordivsi")


def _is_exact(op: Operation, expression: Linear) -> bool:
    # A parameter may be a sum that wraps, and its terms must not be emitted again as `nsw`.
    magnitude = expression.bound_magnitude(dict.fromkeys(expression.names, PARAMETER_LIMIT))
    return op.properties.get("overflowFlags") == NO_SIGNED_WRAP or magnitude < EXACT_LIMIT


class SubscriptReader(LinearReader):
    """Reads the ops that an `IndexEmitter` emits."""

    def __init__(self) -> None:
        super().__init__(_is_exact)

    def can_read(self, op: Operation) -> bool:
        return op.name in _EMITTED_OPS

    def create_emitter(self, build: OpBuilder, expressions: Iterable[Linear]) -> IndexEmitter:
        """Return an emitter in which the leaves of `expressions` are bound."""
        return IndexEmitter(build, {n: self.leaves[n] for e in expressions for n in e.names})
