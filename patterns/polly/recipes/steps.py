"""Reads how much the subscripts of an access change from one lane or iteration to the next."""

from collections.abc import Callable, Iterable, Sequence

from xdsl.dialects import arith
from xdsl.ir import Operation, SSAValue

from vdialects import polly

from ...analysis.index_reader import IndexReader
from ...builder import INDEX
from ...isl.linear import Linear
from ...isl.sets import Subscripts, parse_linear


class StepReader(IndexReader[int]):
    """Maps each index in a statement to its step in one direction, or None if that varies."""

    def __init__(
        self, get_step: Callable[[Linear], int | None], is_varying: Callable[[SSAValue], bool]
    ) -> None:
        super().__init__()
        self.get_step, self.is_varying = get_step, is_varying

    def can_read(self, op: Operation) -> bool:
        # These wrap as addresses do.
        is_sum = isinstance(op, arith.AddiOp | arith.SubiOp) and op.result.type == INDEX
        return is_sum and self.is_varying(op.results[0])

    def read_leaf(self, value: SSAValue) -> int | None:
        if not self.is_varying(value):
            return 0
        op = value.owner
        is_affine = isinstance(op, polly.IndexOp)
        return self.get_step(parse_linear(op.expression.data)) if is_affine else None

    def apply_op(self, op: Operation, operands: Sequence[int]) -> int:
        return sum(operands) if isinstance(op, arith.AddiOp) else operands[0] - operands[1]

    def read_steps(self, subscripts: Subscripts, indirect: Iterable[SSAValue]) -> list[int | None]:
        values = iter(indirect)
        return [self.get_step(s) if s else self.read_value(next(values)) for s in subscripts]
