"""Frees the memrefs that compiled code returns, and those that a failed call leaves allocated.

An array stays allocated while it is reachable from a global, directly or through arrays of memrefs.
`patterns.runtime.tracking` describes the allocation table that this module reads.
"""

import ctypes
import os
import weakref
from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import Any

import numpy as np

from .loader import Library

HEAP_EXPORTS = "vd.heap", "vd.release", "vd.is_live", "vd.disown", "vd.roots"
HEAP, RELEASE, IS_LIVE, DISOWN, ROOTS = HEAP_EXPORTS
"""`ROOTS` lists the start and the end of each global that can hold a memref, and then null."""

_ENTRY_DTYPE = np.dtype([("handle", "i8"), ("memory", "i8"), ("table_bytes", "i8"), ("call", "i8")])
_FAILED_CALL, _NO_CALL = 0, -1
_STACK_HANDLE = -1
_RECYCLED_BLOCKS_OFFSET, _NEXT_BLOCK_OFFSET = 40, 8
_MUTEX_OFFSET = 64

_libc = ctypes.CDLL(None)
_lock_mutex, _unlock_mutex = _libc.pthread_mutex_lock, _libc.pthread_mutex_unlock
_heaps = weakref.WeakSet["Heap"]()


def _view_memory(address: int, byte_count: int, dtype: Any) -> np.ndarray[Any, Any]:
    memory: Any = (ctypes.c_char * byte_count).from_address(address) if byte_count else b""
    return np.frombuffer(memory, dtype, byte_count // np.dtype(dtype).itemsize)


def _view_entries(heap_address: int) -> np.ndarray[Any, Any]:
    address, entry_count = _view_memory(heap_address, 16, "i8").tolist()
    return _view_memory(address, entry_count * _ENTRY_DTYPE.itemsize, _ENTRY_DTYPE)


def _free_all_allocations(library: Library) -> None:
    heap_address = library.get_symbol_address(HEAP)
    entries = _view_entries(heap_address)
    for memory in entries["memory"][entries["handle"] & 1 == 1].tolist():
        _libc.free(ctypes.c_void_p(memory))
    _libc.free(ctypes.c_void_p.from_address(heap_address))
    block = ctypes.c_void_p.from_address(heap_address + _RECYCLED_BLOCKS_OFFSET).value
    while block:
        next_block = ctypes.c_void_p.from_address(block + _NEXT_BLOCK_OFFSET).value
        _libc.free(ctypes.c_void_p(block))
        block = next_block


class _ResultMemory:
    """The `base` of a NumPy array, which frees the array's memory."""

    __array_interface__: dict[str, Any]
    _as_parameter_: int | None = None
    # Not a Python function, which would discard a `KeyboardInterrupt`. `PYFUNCTYPE` keeps the GIL,
    # which costs less than to release it.
    __del__ = partial(ctypes.PYFUNCTYPE(None, ctypes.c_void_p)(("free", _libc)))

    def take_array(
        self, addresses: Iterator[int | None], shape: tuple[int, ...], typestr: str
    ) -> np.ndarray[Any, Any] | None:
        """Own the only item of `addresses`, and return an array over it, unless it is null."""
        # Unlike a call, unpacking gives Python no chance to raise before the memory has an owner.
        (self._as_parameter_,) = addresses
        if not self._as_parameter_:
            return None
        data = self._as_parameter_, False
        self.__array_interface__ = {"data": data, "shape": shape, "typestr": typestr, "version": 3}
        return np.asarray(self)


class Heap:
    """The allocations of one loaded program. It keeps the program loaded."""

    def __init__(self, library: Library) -> None:
        self._address = library.get_symbol_address(HEAP)
        self._mutex = ctypes.c_void_p(self._address + _MUTEX_OFFSET)
        self.reset_lock()
        prototype = ctypes.CFUNCTYPE(ctypes.c_uint8, ctypes.c_int64)
        self._release, self._is_live = (
            prototype(library.get_symbol_address(n)) for n in (RELEASE, IS_LIVE)
        )
        self._disown = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_int64)(
            library.get_symbol_address(DISOWN)
        )
        words = ctypes.cast(library.get_symbol_address(ROOTS), ctypes.POINTER(ctypes.c_int64))
        self._roots: list[tuple[int, int]] = []
        while start := words[2 * len(self._roots)]:
            self._roots.append((start, words[2 * len(self._roots) + 1] - start))
        weakref.finalize(self, _free_all_allocations, library).atexit = False
        _heaps.add(self)

    def _scan_entries(self, scan: Callable[[np.ndarray[Any, Any]], set[int]]) -> set[int]:
        """Call `scan` on a view of the allocation table, while holding the heap mutex."""
        try:  # Python may raise `KeyboardInterrupt` directly after the lock's call, but not before.
            _lock_mutex(self._mutex)
            return scan(_view_entries(self._address))
        finally:
            _unlock_mutex(self._mutex)

    def reset_lock(self) -> None:
        """Initialise the mutex, also after a fork, whose child lacks the thread that owns it."""
        _libc.pthread_mutex_init(self._mutex, None)  # On macOS, zeros are not a valid mutex.

    def _find_reachable_words(self, entries: np.ndarray[Any, Any]) -> set[int]:
        """Return every word that is reachable from a global, including `allocated` fields."""
        reachable, worklist = set[int](), list(self._roots)
        while worklist:
            words = set[int](_view_memory(*worklist.pop(), "i8").tolist()) - reachable
            reachable |= words
            for word in words:
                index = (word & 0xFFFFFFFF) >> 1
                if word & 1 and index < len(entries):
                    handle, memory, table_bytes, _ = entries[index].tolist()
                    worklist += [(memory, table_bytes)] * (handle == word and table_bytes > 0)
        return reachable

    def is_live(self, allocated: int) -> bool:
        """Return whether a result with this `allocated` field may be read."""
        return allocated != _STACK_HANDLE and bool(self._is_live(allocated) & 1)

    def adopt_result(
        self, allocated: int, shape: tuple[int, ...], typestr: str
    ) -> np.ndarray[Any, Any] | None:
        """Return an array that owns the row-major allocation `allocated`, or None if it is none."""
        return _ResultMemory().take_array(map(self._disown, [allocated]), shape, typestr)

    def free_results(self, allocations: Collection[int]) -> None:
        """Free each of `allocations` that is not reachable from a global."""
        if self._roots:
            allocations = set(allocations) - self._scan_entries(self._find_reachable_words)
        for allocated in allocations:
            self._release(allocated)

    def _take_orphans(self, entries: np.ndarray[Any, Any]) -> set[int]:
        is_orphan = (entries["handle"] & 1 == 1) & (entries["call"] == _FAILED_CALL)
        if orphans := set[int](entries["handle"][is_orphan].tolist()):
            entries["call"][is_orphan] = _NO_CALL
            orphans -= self._find_reachable_words(entries)
        return orphans

    def free_failed_calls(self) -> None:
        """Free the allocations of failed calls that are not reachable from a global."""
        for handle in self._scan_entries(self._take_orphans):
            self._release(handle)


def _reset_locks() -> None:
    for heap in _heaps:
        heap.reset_lock()


os.register_at_fork(after_in_child=_reset_locks)
