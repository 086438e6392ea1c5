"""Decides whether an op may overwrite an array: no later op may read its old elements."""

from collections.abc import Mapping

from xdsl.dialects import tensor
from xdsl.dialects.linalg.ops import GenericOp
from xdsl.ir import Operation, SSAValue, Use

from ..generics import Generic
from ..shapes import Slice
from ..sizes import BRANCH_OPS
from .arrays import Array


def _reads_elements(use: Use[SSAValue]) -> bool:
    op = use.operation
    if isinstance(op, GenericOp):
        return use.index < len(op.inputs) or not Generic.from_op(op).is_overwritten(use.index)
    return not isinstance(op, tensor.DimOp)


def _are_exclusive(first: Operation, second: Operation) -> bool:
    """Return whether the ops lie in different branches of one op."""
    while (region := first.parent_region()) is not None and (parent := region.parent) is not None:
        if parent.name in BRANCH_OPS and parent.is_ancestor(second):
            return not region.is_ancestor(second)
        first = parent
    return False


class Liveness:
    """The order of the ops of a function, as they were before any was replaced."""

    def __init__(self, function: Operation, arrays: Mapping[SSAValue, Array]) -> None:
        self._positions = {op: position for position, op in enumerate(function.walk())}
        self._arrays = arrays

    def _collect_later_uses(self, value: SSAValue, op: Operation) -> list[Use[SSAValue]]:
        """Return the uses of `value` after `op`, or in its regions."""
        return [use for use in value.uses if self._positions[use.operation] > self._positions[op]]

    def _replaces_view(self, use: Use[SSAValue], array: Array) -> bool:
        """Return whether `use` inserts into a tensor a slice that covers `array`."""
        if not isinstance(op := use.operation, tensor.InsertSliceOp) or use.index != 1:
            return False
        path = self._arrays[op.dest].extend_path(Slice.from_op(op))
        return array.path[: len(path)] == path

    def is_read_later(self, array: Array, op: Operation) -> bool:
        """Return whether the elements in `array` may be read after `op` starts, by another op."""
        uses = {value: self._collect_later_uses(value, op) for value in array.buffer.tensors}
        array.buffer.tensors = [value for value in uses if uses[value]]
        return any(
            _reads_elements(use)
            and not self._replaces_view(use, array)
            and not _are_exclusive(op, use.operation)
            for value_uses in uses.values()
            for use in value_uses
        )
