"""Ctrl-C ends a compile wherever it arrives, and leaves the compiler usable."""

import ctypes
import os
import random
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import numpy as np
import pytest
from support.hard_nests import make_many_kernels
from support.signals import handle_signal, interrupt_when, send_signal_later

from vdialects.tools import workers
from vdialects.tools.interrupts import guard_interrupts
from vdialects.tools.jit import compile_module

SOURCE = make_many_kernels(1)
TIMEOUT_SECONDS = 100


@pytest.fixture(autouse=True)
def default_handler():
    with handle_signal(signal.default_int_handler):
        yield
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def interrupt_now():
    signal.raise_signal(signal.SIGINT)


class InterruptedFinalizer:
    def __del__(self):
        interrupt_now()


class InterruptedArgument:
    @property
    def _as_parameter_(self):
        return interrupt_now()


def interrupt_conversion():
    with suppress(ctypes.ArgumentError):
        ctypes.CDLL(None).abs(InterruptedArgument())


def discard_interrupt():
    with suppress(BaseException):
        interrupt_now()


@pytest.mark.parametrize("action", [InterruptedFinalizer, interrupt_conversion, discard_interrupt])
@pytest.mark.parametrize("remaining_seconds", [0, TIMEOUT_SECONDS])
def test_interrupt_is_raised_where_python_would_lose_it(action, remaining_seconds):
    has_finished = False
    with pytest.raises(KeyboardInterrupt), guard_interrupts():
        action()
        time.sleep(remaining_seconds)
        has_finished = remaining_seconds > 0
    assert not has_finished


def test_cleanup_is_not_interrupted_again():
    steps = []
    with pytest.raises(KeyboardInterrupt), guard_interrupts():
        try:
            interrupt_now()
        finally:
            time.sleep(0.05)
            steps.append("cleanup")
    assert steps == ["cleanup"]


def test_handler_that_returns_runs_once():
    numbers = []
    with handle_signal(lambda number, _: numbers.append(number)), guard_interrupts():
        InterruptedFinalizer()
        time.sleep(0.05)
    assert numbers == [signal.SIGINT]


def test_compile_survives_interrupts_at_random_moments(monkeypatch):
    monkeypatch.setenv("VD_NO_CACHE", "1")
    rng, programs = random.Random(1), [compile_module(SOURCE)]
    for _ in range(12):
        with pytest.raises(KeyboardInterrupt), send_signal_later(seconds=rng.uniform(0, 0.1)):
            for _ in range(500):
                programs.append(compile_module(SOURCE))
    program = ThreadPoolExecutor().submit(compile_module, SOURCE).result(TIMEOUT_SECONDS)
    assert program.remarks == programs[0].remarks
    program.k0(3, result := np.zeros(3), np.arange(3.0))
    assert result.tolist() == [0, 0.5, 1]


@pytest.fixture
def processes(monkeypatch):
    """Return the list of the processes that have been started."""
    started = []

    class RecordedPopen(subprocess.Popen):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            started.append(self)

    monkeypatch.setattr(subprocess, "Popen", RecordedPopen)
    return started


def test_interrupt_ends_all_workers(monkeypatch, processes):
    monkeypatch.setattr(workers, "count_workers", lambda _: 1)
    with pytest.raises(KeyboardInterrupt), guard_interrupts():
        interrupt_when(lambda: processes)
        workers.run_tasks([partial(time.sleep, TIMEOUT_SECONDS)] * 2)
    assert [process.returncode for process in processes] == [-signal.SIGKILL]


def test_worker_survives_the_signal_from_a_terminal(processes):
    with workers.Worker(os.getpid) as worker:
        process_id = worker.call()
        processes[0].send_signal(signal.SIGINT)
        assert worker.call() == process_id
