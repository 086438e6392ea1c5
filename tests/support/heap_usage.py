"""Measures heap usage with `mallinfo2`, which is exact, unlike the resident set size."""

import ctypes

import pytest


class MallocInfo(ctypes.Structure):
    _fields_ = [("fields", ctypes.c_size_t * 10)]


_libc = ctypes.CDLL(None)
_libc.malloc.restype = ctypes.c_void_p
_libc.free.argtypes = [ctypes.c_void_p]
_CACHED_SIZES, _MAX_CACHED_CHUNKS = range(24, 1040, 16), 16


def _fill_thread_cache():
    """Fill glibc's per-thread cache. Its free chunks count as allocated, so it must not vary."""
    for size in _CACHED_SIZES:
        for address in [_libc.malloc(size) for _ in range(_MAX_CACHED_CHUNKS)]:
            _libc.free(address)


def get_allocated_bytes():
    if not hasattr(_libc, "mallinfo2"):
        pytest.skip("needs glibc's mallinfo2")
    _libc.mallinfo2.restype = MallocInfo
    _fill_thread_cache()
    fields = _libc.mallinfo2().fields
    return fields[4] + fields[7]
