"""Shows on a terminal what a slow step is doing."""

import os
import threading
import time
from collections.abc import Generator
from contextlib import contextmanager

_REFRESH_INTERVAL_SECONDS = 0.5
_CLEAR_LINE = "\r\x1b[K"


@contextmanager
def show_progress(activity: str) -> Generator[None]:
    """Show `activity` and the elapsed time if stderr is a terminal, and clear the line on exit."""
    start, stop_event = time.monotonic(), threading.Event()

    def print_status() -> None:
        # Unbuffered, so that a fork never copies a held lock.
        while not stop_event.wait(_REFRESH_INTERVAL_SECONDS):
            os.write(2, f"{_CLEAR_LINE}{activity}... {time.monotonic() - start:.0f} s".encode())
        if time.monotonic() - start >= _REFRESH_INTERVAL_SECONDS:
            os.write(2, _CLEAR_LINE.encode())

    status_thread = threading.Thread(target=print_status, daemon=True)
    if os.isatty(2):
        status_thread.start()
    try:
        yield
    finally:
        stop_event.set()
        if status_thread.is_alive():
            status_thread.join()
