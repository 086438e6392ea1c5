"""Makes Ctrl-C end a compile, without being lost and without damaging the compiler's state.

Python raises `KeyboardInterrupt` wherever the main thread happens to be. A finaliser discards it,
`ctypes` turns it into an `ArgumentError`, and in `__enter__` or `__exit__` it leaves a lock held.
"""

import _thread
import ctypes
import signal
import sys
import threading
import time
from collections.abc import Callable, Generator
from contextlib import contextmanager
from types import FrameType
from typing import Any

_RETRY_SECONDS = 0.005
_RETRY_SIGNAL = signal.SIGURG
"""It wakes a waiting thread. An event loop would count another SIGINT as another Ctrl-C."""
_CRITICAL_FUNCTIONS = {"__del__", "__enter__", "__exit__", "_find_and_load"}
_CRITICAL_METHODS = {"Library.__init__", "Popen.__init__", "Thread.start", "finalize.__call__"}
_SIGACTION_BYTES = 256

_sigaction = ctypes.CDLL(None).sigaction

type _Handler = Callable[[int, FrameType | None], object]


def _is_critical(frame: FrameType) -> bool:
    code, module = frame.f_code, str(frame.f_globals.get("__name__"))
    is_listed = code.co_name in _CRITICAL_FUNCTIONS or code.co_qualname in _CRITICAL_METHODS
    return is_listed or module.startswith("llvmlite.") or module == __name__


def _read_action(number: int) -> Any:
    _sigaction(number, None, action := ctypes.create_string_buffer(_SIGACTION_BYTES))
    return action


def _set_handlers(number: int, handler: Any, action: Any) -> None:
    """Set Python's `handler`, and the native `action`, which a library may have installed."""
    try:
        signal.signal(number, signal.SIG_DFL if handler is None else handler)
    finally:
        _sigaction(number, action, None)


class _Guard:
    """A SIGINT handler that calls `handler` only outside the critical functions below `base`."""

    def __init__(self, handler: _Handler, base: FrameType) -> None:
        self._handler, self._base = handler, base
        self._is_pending = self._is_closed = False
        self._exception: BaseException | None = None
        """What `handler` has raised. It is raised again if the compile goes on."""
        self._retry_lock = threading.Lock()
        self._replaced_handlers: list[tuple[Any, Any]] = []

    def _send_retry(self, thread: int) -> None:
        time.sleep(_RETRY_SECONDS)
        with self._retry_lock:
            if not self._is_closed:
                signal.pthread_kill(thread, _RETRY_SIGNAL)

    def _schedule_retry(self) -> None:
        action = _read_action(_RETRY_SIGNAL)
        if (previous := signal.signal(_RETRY_SIGNAL, self._deliver)) != self._deliver:
            self._replaced_handlers.append((previous, action))
        _thread.start_new_thread(self._send_retry, (threading.get_ident(),))

    def _can_raise(self, frame: FrameType | None) -> bool:
        """Return whether `frame` is outside critical functions and the exception's cleanup."""
        while frame is not None and frame is not self._base:
            if _is_critical(frame):
                return False
            frame = frame.f_back
        error = sys.exception()
        while error is not None and error is not self._exception:
            error = error.__context__
        return error is None

    def _deliver(self, _number: int, frame: FrameType | None) -> None:
        try:
            if self._is_closed or not self._can_raise(frame):
                return
            if self._exception is not None:
                raise self._exception
            if self._is_pending:
                self._is_pending = False
                self._handler(signal.SIGINT, frame)
        except BaseException as error:
            self._exception = error
            raise
        finally:
            if not self._is_closed and (self._is_pending or self._exception is not None):
                self._schedule_retry()

    def __call__(self, number: int, frame: FrameType | None) -> None:
        self._is_pending = True
        self._deliver(number, frame)

    def close(self) -> None:
        """Restore the handlers, and deliver what is still due."""
        with self._retry_lock:
            self._is_closed = True
        for handler, action in self._replaced_handlers:
            _set_handlers(_RETRY_SIGNAL, handler, action)
        if signal.getsignal(signal.SIGINT) is self:  # The handler may have installed another.
            _set_handlers(signal.SIGINT, self._handler, _read_action(signal.SIGINT))
        exception, self._exception = self._exception, None
        if exception is not None:
            raise exception from None
        if self._is_pending:
            self._handler(signal.SIGINT, self._base)


@contextmanager
def guard_interrupts() -> Generator[None]:
    """Run the SIGINT handler only where that is safe, and end with the exception that it raises."""
    handler: Any = signal.getsignal(signal.SIGINT)
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or not callable(handler) or isinstance(handler, _Guard):
        yield
        return
    guard = _Guard(handler, sys._getframe(2))  # pyright: ignore[reportPrivateUsage]
    try:
        _set_handlers(signal.SIGINT, guard, _read_action(signal.SIGINT))
        yield
    finally:
        guard.close()


@contextmanager
def shield_children() -> Generator[None]:
    """Start processes with SIGINT blocked, unless that signal ends this process at once.

    A terminal signals them too, but only this process knows whether the compile should end.
    """
    is_handled = callable(signal.getsignal(signal.SIGINT))
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT] * is_handled)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
