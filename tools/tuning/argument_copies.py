"""Copies the arguments of a call, with their strides, alignment and overlaps."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.array_utils import byte_bounds
from numpy.lib.stride_tricks import as_strided

from ..runtime.function import Array
from ..runtime.signature import Signature, ValueSpec

_PAGE_BYTES = 4096
"""A copy keeps its address modulo this, which decides its alignment and its sets in L1."""


def _drop_repetitions(array: Array) -> Array:
    """Return a view of the elements of `array` that is no larger than the memory that it spans."""
    view = array[(*(slice(None if stride else 1) for stride in array.strides), ...)]
    start, end = byte_bounds(view)
    if view.nbytes <= end - start:
        return view
    # It overlaps itself, as a sliding window does.
    ascending = view[tuple(slice(None, None, -1 if stride < 0 else 1) for stride in view.strides)]
    return as_strided(ascending, [(end - start) // view.itemsize], [view.itemsize])


@dataclass(frozen=True)
class _ArrayRecord:
    elements: Array
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    address: int
    start: int
    end: int
    """With `start`, the range of addresses that the array spans."""


def _record_argument(value: Any, spec: ValueSpec) -> Any:
    """Return `value` in classes that any process can unpickle."""
    if spec.kind == "scalar":
        return float(value) if spec.dtype.startswith("float") else int(value)
    array: Array = np.asarray(value)
    if spec.kind == "vector" or not array.size:
        return array
    layout = array.shape, array.strides, array.ctypes.data
    return _ArrayRecord(_drop_repetitions(array), *layout, *byte_bounds(array))


class ArgumentSnapshot:
    """The arguments of a call. It refers to the arrays, and a pickle of it has their elements."""

    def __init__(self, signature: Signature, arguments: Sequence[Any]) -> None:
        self._values = list(map(_record_argument, arguments, signature.arguments, strict=True))
        self._records = {k: x for k, x in enumerate(self._values) if isinstance(x, _ArrayRecord)}
        self._written = [k for k in self._records if signature.arguments[k].is_written]

    def _group_overlapping_arrays(self) -> list[list[int]]:
        groups, end = list[list[int]](), 0
        for index, record in sorted(self._records.items(), key=lambda item: item[1].start):
            if record.start >= end:
                groups.append([])
            groups[-1].append(index)
            end = max(end, record.end)
        return groups

    def create_copies(self) -> list[Any]:
        """Return new arguments, in which the arrays that overlap share one buffer."""
        copies = list(self._values)
        for group in self._group_overlapping_arrays():
            start, end = self._records[group[0]].start, max(self._records[k].end for k in group)
            memory = np.empty(end - start + _PAGE_BYTES, np.uint8)
            shift = (start - memory.ctypes.data) % _PAGE_BYTES - start
            for index in group:
                record = self._records[index]
                copies[index] = np.ndarray(
                    record.shape,
                    record.elements.dtype,
                    memory,
                    record.address + shift,
                    record.strides,
                )
                _drop_repetitions(copies[index])[...] = record.elements
        return copies

    def restore_copies(self, copies: Sequence[Any]) -> None:
        """Undo what a call wrote to `copies`."""
        for index in self._written:
            _drop_repetitions(copies[index])[...] = self._records[index].elements

    def list_written_arrays(self, copies: Sequence[Any]) -> list[Array]:
        return [_drop_repetitions(copies[index]) for index in self._written]
