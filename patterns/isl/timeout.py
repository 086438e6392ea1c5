"""Aborts isl when a thread exceeds its CPU time limit.

isl's quota counts operations, which on large numbers can take minutes, and no Python code runs
during a call. So a timer of the system calls `isl_ctx_abort`, on a thread that needs no GIL.
"""

import ctypes
import os
import struct
import sys
import time
from collections.abc import Generator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache

from . import Ctx
from .foreign import load_function

_SIGEV_THREAD = 2
_SIGEVENT = struct.Struct("P4xiP40x")
"""`struct sigevent`: the callback's argument, the notification type, and the callback."""
_ITIMERSPEC = struct.Struct("16xll")
"""`struct itimerspec`, for a one-shot timer."""
_DISPATCH_TIME_FOREVER = ctypes.c_uint64(2**64 - 1)
_INITIAL_PROCESS_ID = os.getpid()


def _get_abort_function() -> ctypes.c_void_p:
    return ctypes.cast(load_function("isl_ctx_abort", None, ctypes.c_void_p), ctypes.c_void_p)


@cache
def _load_librt() -> ctypes.CDLL:
    return ctypes.CDLL("librt.so.1")


@contextmanager
def _run_posix_timer(context: Ctx, seconds: float) -> Generator[None]:
    librt, abort = _load_librt(), _get_abort_function().value
    event, timer = _SIGEVENT.pack(context.address, _SIGEV_THREAD, abort), ctypes.c_void_p()
    if librt.timer_create(time.CLOCK_THREAD_CPUTIME_ID, event, ctypes.byref(timer)):
        yield  # No timer is available, so only the operation quota applies.
        return
    try:
        librt.timer_settime(timer, 0, _ITIMERSPEC.pack(*divmod(int(seconds * 1e9), 10**9)), None)
        yield
    finally:
        librt.timer_delete(timer)


@contextmanager
def _run_dispatch_timer(library: ctypes.CDLL, context: Ctx, seconds: float) -> Generator[None]:
    """Run a timer of libdispatch, which counts elapsed time and not CPU time."""
    zero, pointer = ctypes.c_size_t(0), ctypes.c_void_p
    library.dispatch_get_global_queue.restype = library.dispatch_source_create.restype = pointer
    library.dispatch_time.restype = ctypes.c_uint64
    kind = ctypes.byref(ctypes.c_char.in_dll(library, "_dispatch_source_type_timer"))
    queue = pointer(library.dispatch_get_global_queue(zero, zero))
    timer = pointer(library.dispatch_source_create(kind, zero, zero, queue))
    library.dispatch_set_context(timer, pointer(context.address))
    library.dispatch_source_set_event_handler_f(timer, _get_abort_function())
    deadline = ctypes.c_uint64(library.dispatch_time(zero, ctypes.c_int64(int(seconds * 1e9))))
    library.dispatch_source_set_timer(timer, deadline, _DISPATCH_TIME_FOREVER, zero)
    library.dispatch_resume(timer)
    try:
        yield
    finally:
        library.dispatch_source_cancel(timer)
        library.dispatch_release(timer)


def abort_on_timeout(context: Ctx, seconds: float | None) -> AbstractContextManager[None]:
    """Abort `context` after `seconds`. It must stay alive: the abort may arrive after the exit."""
    if seconds is not None and sys.platform == "linux":
        return _run_posix_timer(context, seconds)
    # libdispatch ends a forked child that uses it.
    if seconds is not None and sys.platform == "darwin" and os.getpid() == _INITIAL_PROCESS_ID:
        return _run_dispatch_timer(ctypes.CDLL(None), context, seconds)
    return nullcontext()
