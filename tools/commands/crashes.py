"""Turns a fatal signal in compiled code into an error message."""

import ctypes
import os
import signal
from collections.abc import Generator
from contextlib import contextmanager

from ..progress import show_progress

_INVALID_ACCESS_MESSAGE = (
    "invalid memory access ({signal}) in @{function}; check the sizes and indirect subscripts"
)
_SIGNAL_MESSAGES: dict[int, str] = {
    signal.SIGSEGV: _INVALID_ACCESS_MESSAGE,
    signal.SIGBUS: _INVALID_ACCESS_MESSAGE,
    signal.SIGFPE: "integer division by zero or overflow ({signal}) in @{function}",
}


@contextmanager
def report_crashes(activity: str, function_name: str) -> Generator[None]:
    """Show `activity`, and turn a fatal signal in `function_name` into an error message.

    The handlers are installed through libc, because Python's run only after compiled code returns.
    """

    @ctypes.CFUNCTYPE(None, ctypes.c_int)
    def report_crash(signal_number: int) -> None:
        cause = _SIGNAL_MESSAGES[signal_number].format(
            signal=signal.Signals(signal_number).name, function=function_name
        )
        os.write(2, f"error: the program crashed while {activity}: {cause}\n".encode())
        os._exit(1)

    install_handler = ctypes.CDLL(None).signal
    install_handler.argtypes, install_handler.restype = (
        [ctypes.c_int, ctypes.c_void_p],
        ctypes.c_void_p,
    )
    previous_handlers = {
        signal_number: install_handler(signal_number, report_crash)
        for signal_number in _SIGNAL_MESSAGES
    }
    if callable(interrupt_handler := signal.getsignal(signal.SIGINT)):
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # That also ends a wait for a GPU.
    try:
        with show_progress(activity):
            yield
    finally:
        if callable(interrupt_handler):
            signal.signal(signal.SIGINT, interrupt_handler)
        for signal_number, handler in previous_handlers.items():
            install_handler(signal_number, handler)
