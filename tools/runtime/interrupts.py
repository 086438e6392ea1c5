"""Runs Python's signal handlers during a long call, and ends the call if one of them raises.

Python only notes a signal, and runs its handler when the main thread next runs Python. So while
that thread is in a call, a ticker thread asks it for five checks a second. It makes a check at its
next poll, or when a timer of its CPU time signals it at a point that `patterns.runtime.interrupts`
allows. Such a timer never wakes a thread from a system call. An exception unwinds the call as a
failed check does.

SIGINT itself is left alone. Any `signal.signal` would replace a native handler for it, and to test
for that in each call takes a system call.
"""

import ctypes
import os
import signal
import struct
import sys
import threading
import time
from collections.abc import Callable, Collection
from functools import cache
from typing import Any

from ..codegen.llvm_worker import CodeRequest, generate_code
from ..host_detection import get_host_machine
from .interrupt_library import POLLED_FUNCTIONS, format_library
from .loader import LLVMLITE_LOCK, SHARED_WORDS, Library

type Entry = Callable[[Any], bytes | None]
"""Calls an entry point on a buffer, and returns its error message, or None."""

IS_SUPPORTED = sys.platform == "linux"
FAIL = "vd.fail"
_SAMPLE_NANOSECONDS = 100_000

_ITIMERSPEC = struct.Struct("24xl")
_SIGEVENT = struct.Struct("8xiiP40x")
"""`struct sigevent`: the signal, the notification type and the thread."""
_SIGACTION = struct.Struct("P128xI12x")
"""`struct sigaction`: the handler and the flags."""
_SIGEV_THREAD_ID = 4
_SA_SIGINFO, _SA_RESTART, _SA_NODEFER = 4, 0x10000000, 0x40000000
_METH_VARARGS, _METH_O = 1, 8
_EXPORTS = (
    "check_interrupt stop_workers handle_signal stop_ticker call_entry call_callback".split()
    + [f"polled_{name}" for name in POLLED_FUNCTIONS]
)

_create_method = ctypes.PYFUNCTYPE(
    ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p
)(("PyCFunction_NewEx", ctypes.pythonapi))


class _MethodDefinition(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


def _find_unused_signal() -> int:
    """Return a real-time signal without a handler. Others take theirs from either end."""
    numbers = range(signal.SIGRTMAX - 8, signal.SIGRTMIN, -1)
    return next((n for n in numbers if signal.getsignal(n) == signal.SIG_DFL), numbers[0])


def _create_buffer(data: bytes) -> Any:
    return (ctypes.c_int64 * (len(data) // 8)).from_buffer_copy(data)


class _InterruptLibrary:
    """The loaded `interrupt_library`, with its variables and timer."""

    def __init__(self) -> None:
        self._librt = ctypes.CDLL("librt.so.1")
        self._variables: dict[str, Any] = {
            "main_thread": ctypes.c_uint64(),
            "signal_number": ctypes.c_int(_find_unused_signal()),
            "signal_action": _create_buffer(bytes(_SIGACTION.size)),
            "ticker": ctypes.c_uint64(),
            "sample_timer": ctypes.c_void_p(),
            "sample_period": _create_buffer(_ITIMERSPEC.pack(_SAMPLE_NANOSECONDS)),
            "is_ticking": ctypes.c_int(),
            "main_call": ctypes.c_void_p(),
        }
        imports = {name: ctypes.addressof(value) for name, value in self._variables.items()}
        imports["timer_settime"] = (
            ctypes.cast(self._librt.timer_settime, ctypes.c_void_p).value or 0
        )
        host = get_host_machine()
        text = format_library(host.architecture)
        request = CodeRequest(text, host.triple, host.cpu, "", assembly=False, speed_level=0)
        self._library = Library(generate_code(request), _EXPORTS, imports=imports)
        get_address = self._library.get_symbol_address
        # The handler may not return, so it must not block its signal.
        flags = _SA_SIGINFO | _SA_RESTART | _SA_NODEFER
        _SIGACTION.pack_into(
            self._variables["signal_action"], 0, get_address("handle_signal"), flags
        )
        self.polled_functions = {name: get_address(f"polled_{name}") for name in POLLED_FUNCTIONS}
        self._methods = {
            name: _MethodDefinition(name.encode(), get_address(name), flags)
            for name, flags in (("call_entry", _METH_O), ("call_callback", _METH_VARARGS))
        }
        SHARED_WORDS[4:6] = get_address("check_interrupt"), get_address("stop_workers")
        self._create_timer()
        stop_ticker = ctypes.PYFUNCTYPE(None)(get_address("stop_ticker"))
        os.register_at_fork(before=stop_ticker, after_in_child=self._create_timer)
        # A tick may arrive while the interpreter shuts down.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object((self, SHARED_WORDS)))

    def _create_timer(self) -> None:
        """Create the timer, which a forked child lacks. Without it, no call is interrupted."""
        main, variables = threading.main_thread(), self._variables
        if variables["main_thread"].value != main.ident:
            variables["main_call"].value = None
        for name in ("is_ticking", "ticker", "main_thread"):
            variables[name].value = 0
        clock = time.pthread_getcpuclockid(main.ident or 0)
        event = _SIGEVENT.pack(variables["signal_number"].value, _SIGEV_THREAD_ID, main.native_id)
        if not self._librt.timer_create(clock, event, ctypes.byref(variables["sample_timer"])):
            variables["main_thread"].value = main.ident

    def bind_method(self, name: str, value: object) -> Callable[..., Any]:
        return _create_method(ctypes.addressof(self._methods[name]), value, None)


_load_library = cache(_InterruptLibrary)


def _get_library() -> _InterruptLibrary:
    with LLVMLITE_LOCK:
        return _load_library()


def get_polled_functions() -> dict[str, int]:
    """Return, by name, the replacements of C functions that a program must be linked with."""
    return _get_library().polled_functions if IS_SUPPORTED else {}


def create_entries(library: Library, names: Collection[str]) -> dict[str, Entry]:
    """Return a callable for each entry point in `names`. It releases the GIL."""
    addresses = {name: library.get_symbol_address(name) for name in names}
    if not IS_SUPPORTED or not names:
        prototype = ctypes.CFUNCTYPE(ctypes.c_char_p, ctypes.c_char_p)
        return {name: prototype(address) for name, address in addresses.items()}
    # LLVM puts the functions that it infers to be cold into the section of `vd.fail`.
    symbols = library.locate_symbols({*names, FAIL})
    start, end = min(s[1] for s in symbols), max(s[1] + s[2] for s in symbols)
    program = start, end, library.get_symbol_address(FAIL)
    return {
        name: _get_library().bind_method("call_entry", struct.pack("4P", address, *program))
        for name, address in addresses.items()
    }


def wrap_callback(function: Callable[..., Any]) -> Callable[..., Any]:
    """Make an exception of `function` end the compiled call, since `ctypes` would discard it."""
    return _get_library().bind_method("call_callback", function) if IS_SUPPORTED else function
