"""Decides what folding a view would do to the subscripts of its accesses."""

from collections.abc import Iterable, Sequence

from xdsl.dialects import memref, scf
from xdsl.ir import BlockArgument, Operation, SSAValue

from ...analysis.index_reader import IndexReader
from ...values import get_constant_integer

_NON_AFFINE = 2
_MAX_READ_OPS = 32
"""The offsets of many views may form one long chain, which each view must not read again."""


def is_in_loop(value: SSAValue) -> bool:
    """Return whether `value` is defined inside an `scf.for`."""
    op = value.owner.parent_op()
    while op is not None and not isinstance(op, scf.ForOp):
        op = op.parent_op()
    return op is not None


def _find_counted_loop(value: SSAValue) -> scf.ForOp | None:
    """Return the loop whose counter is `value`, if any."""
    loop = value.block.parent_op() if isinstance(value, BlockArgument) else None
    return loop if isinstance(loop, scf.ForOp) and loop.body.block.args[0] is value else None


def is_within_size(subscript: SSAValue, size: int) -> bool:
    """Return whether `subscript` is a constant or a counter that stays in `range(size)`."""
    if (constant := get_constant_integer(subscript)) is not None:
        return 0 <= constant < size
    if (loop := _find_counted_loop(subscript)) is None:
        return False
    start, stop = map(get_constant_integer, (loop.lb, loop.ub))
    return start is not None and stop is not None and start >= 0 and stop <= size


class _DegreeReader(IndexReader[int]):
    """Reads the degree of an integer, as a piecewise polynomial in the loop counters."""

    def __init__(self) -> None:
        super().__init__()
        self.read_ops: set[Operation] = set()

    def _is_arithmetic(self, op: Operation) -> bool:
        is_readable = super().can_read(op) or op.name in ("arith.minsi", "arith.maxsi")
        return is_readable and is_in_loop(op.results[0])

    def can_read(self, op: Operation) -> bool:
        if len(self.read_ops) < _MAX_READ_OPS and self._is_arithmetic(op):
            self.read_ops.add(op)
        return op in self.read_ops

    def read_leaf(self, value: SSAValue) -> int:
        # Folding is correct at any degree, so arithmetic past the limit counts as linear.
        is_unread = isinstance(value.owner, Operation) and self._is_arithmetic(value.owner)
        if is_unread or _find_counted_loop(value) is not None:
            return 1
        is_fixed = isinstance(value.owner, memref.DimOp) or get_constant_integer(value) is not None
        return 0 if is_fixed or not is_in_loop(value) else _NON_AFFINE

    def apply_op(self, op: Operation, operands: Sequence[int]) -> int:
        return min(_NON_AFFINE, sum(operands) if op.name == "arith.muli" else max(operands))


def compute_degree(values: Iterable[int | SSAValue]) -> int:
    """Return 0 if `values` are loop-invariant, 1 if they are linear in the counters, or else 2."""
    reader = _DegreeReader()
    return max((reader.read_value(x) or 0 for x in values if isinstance(x, SSAValue)), default=0)
