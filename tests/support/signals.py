"""Sends signals to this process, and handles them."""

import os
import signal
import threading
import time
from contextlib import contextmanager


@contextmanager
def handle_signal(handler, number=signal.SIGINT):
    previous = signal.signal(number, handler)
    try:
        yield
    finally:
        signal.signal(number, previous)


@contextmanager
def send_signal_later(number=signal.SIGINT, seconds=0.05):
    timer = threading.Timer(seconds, os.kill, (os.getpid(), number))
    try:
        timer.start()
        yield
    finally:
        timer.cancel()
        timer.join()


def interrupt_when(condition):
    """Send SIGINT from another thread, once `condition()` is true."""

    def wait_and_send():
        while not condition():
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=wait_and_send, daemon=True).start()
