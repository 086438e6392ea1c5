"""Arrays between inaccessible pages, so that an out-of-bounds access raises SIGSEGV."""

import ctypes
import mmap

import numpy as np

_mprotect = ctypes.CDLL(None).mprotect
_mprotect.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]


def allocate_with_guard_pages(count, dtype, at_end):
    """Return a flat array that touches the guard page after it if `at_end`, else the one before."""
    size = count * np.dtype(dtype).itemsize
    capacity = -(-size // mmap.PAGESIZE) * mmap.PAGESIZE
    memory = np.frombuffer(mmap.mmap(-1, capacity + 2 * mmap.PAGESIZE), np.uint8)
    for start in (0, mmap.PAGESIZE + capacity):
        assert _mprotect(memory.ctypes.data + start, mmap.PAGESIZE, 0) == 0
    return memory[mmap.PAGESIZE + (capacity - size) * at_end :][:size].view(dtype)


def get_accessible_pages(array):
    """Return the bytes between the guard pages around `array`, which may be any view."""
    owner = array
    while not isinstance(owner, mmap.mmap):
        owner = owner.obj if isinstance(owner, memoryview) else owner.base
    return np.frombuffer(owner, np.uint8)[mmap.PAGESIZE : -mmap.PAGESIZE]
