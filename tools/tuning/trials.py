"""Runs and times one plan of a function. It does so in a worker process.

There a slow plan can be killed, and neither a crash nor printed text reaches the user.
"""

import ctypes
import time
import zlib
from collections.abc import Callable, Generator, Iterable
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from vdialects.errors import RunError

from ..runtime.compiled_module import CompiledModule
from ..runtime.function import Function, get_packed_size, load_functions
from .argument_copies import ArgumentSnapshot

SLICE_SECONDS = 0.015
"""A trial repeats a short call for this much CPU time, so that some calls are not preempted."""
_MAX_REPEATED_SECONDS = 0.1
_M_PERTURB = -6
"""The parameter of glibc's `mallopt` that makes `malloc` fill its blocks."""


class Trial(NamedTuple):
    seconds: float
    """The time of the fastest call."""
    checksum: int | None
    """Of the outputs, if it was asked for."""


def _compute_checksum(outputs: Iterable[Any]) -> int:
    """Return a checksum of the shapes and bits of `outputs`. All NaNs are equal."""
    checksum = 0
    for array in map(np.asarray, outputs):
        if array.dtype.kind == "f" and (is_nan := np.isnan(array)).any():
            array = np.where(is_nan, np.nan, array)
        checksum = zlib.crc32(repr(array.shape).encode(), checksum)
        checksum = zlib.crc32(np.ascontiguousarray(array).data, checksum)
    return checksum


@contextmanager
def _fill_allocations(pattern: int) -> Generator[None]:
    """Fill new heap blocks with bytes that depend on `pattern`, unless that is 0."""
    mallopt = getattr(ctypes.CDLL(None), "mallopt", None) if pattern else None
    if mallopt:
        mallopt(_M_PERTURB, pattern)
    try:
        yield
    finally:
        if mallopt:
            mallopt(_M_PERTURB, 0)


def _bind_arguments(function: Function, arguments: list[Any]) -> Callable[[], object]:
    """Return a call without the checks of `arguments`, whose cost would hide a short kernel's."""
    results = function.signature.results
    if any(spec.kind == "array" for spec in results):
        return partial(function, *arguments)  # It frees the returned arrays.
    buffer = function.pack_arguments(arguments) + bytes(sum(map(get_packed_size, results)))
    entry = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p)(function.address)
    return partial(entry, ctypes.create_string_buffer(buffer))


class TrialRunner:
    """Calls the function `name` of any module on the same copies of `snapshot`."""

    def __init__(self, name: str, snapshot: ArgumentSnapshot) -> None:
        self._name, self._snapshot = name, snapshot

    @cached_property
    def _copies(self) -> list[Any]:
        return self._snapshot.create_copies()

    def _time_call(self, call: Callable[[], Any]) -> tuple[float, Any]:
        self._snapshot.restore_copies(self._copies)
        start = time.perf_counter()
        returned = call()
        return time.perf_counter() - start, returned

    def __call__(
        self, compiled: CompiledModule, needs_checksum: bool, fill_pattern: int = 0
    ) -> Trial | RunError:
        function, checksum = load_functions(compiled)[self._name], None
        try:
            with _fill_allocations(fill_pattern):
                seconds, returned = self._time_call(partial(function, *self._copies))
            if needs_checksum:
                result_count = len(function.signature.results)
                results = [returned] if result_count == 1 else returned or ()
                written = self._snapshot.list_written_arrays(self._copies)
                checksum = _compute_checksum([*written, *results])
            call = _bind_arguments(function, self._copies)
            deadline = time.thread_time() + SLICE_SECONDS
            while seconds < _MAX_REPEATED_SECONDS and time.thread_time() < deadline:
                seconds = min(seconds, self._time_call(call)[0])
        except RunError as error:
            return error
        return Trial(seconds, checksum)
