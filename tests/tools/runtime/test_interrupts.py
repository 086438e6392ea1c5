"""Signal handlers run during a long call, and one that raises ends it.

No endless call returns unless it is interrupted, so a watchdog ends the process if one hangs.
"""

import asyncio
import faulthandler
import gc
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from support.heap_usage import get_allocated_bytes
from support.signals import handle_signal, interrupt_when, send_signal_later

from vdialects.errors import RunError
from vdialects.tools.jit import compile_module

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="calls end early only on Linux")
ENDLESS = 1 << 62
ARRAY_SOURCE = """
func.func @smooth(%n: index, %A: memref<?xf64>, %B: memref<?xf64>) {
  %c0 = arith.constant 0 : index
  %size = memref.dim %A, %c0 : memref<?xf64>
  affine.for %t = 0 to %n {
    affine.for %i = 0 to %size {
      %a = affine.load %A[%i] : memref<?xf64>
      %root = math.sqrt %a : f64
      affine.store %root, %A[%i] : memref<?xf64>
    }
  }
  return
}
func.func @copy(%n: index, %A: memref<?xf64>, %B: memref<?xf64>) {
  affine.for %t = 0 to %n {
    memref.copy %A, %B : memref<?xf64> to memref<?xf64>
    memref.copy %B, %A : memref<?xf64> to memref<?xf64>
  }
  return
}"""


@pytest.fixture(autouse=True)
def watchdog():
    faulthandler.dump_traceback_later(120, exit=True, file=sys.__stderr__)
    with handle_signal(signal.default_int_handler):
        yield
    faulthandler.cancel_dump_traceback_later()


@pytest.fixture(scope="module")
def program():
    return compile_module(Path(__file__).with_name("interrupted.mlir"), optimize=False, threads=3)


def interrupt_call(function, *arguments):
    with pytest.raises(KeyboardInterrupt), send_signal_later():
        function(*arguments)


@pytest.mark.parametrize(
    "name", "iterate recurse share wait_for_workers allocate sleep_repeatedly".split()
)
def test_interrupt_ends_call_and_leaves_function_usable(program, name):
    expected = program[name](2)
    gc.collect()
    initial_bytes = get_allocated_bytes()
    interrupt_call(program[name], ENDLESS)
    assert get_allocated_bytes() - initial_bytes < 20_000
    assert program[name](2) == expected


def test_interrupt_ends_failed_call_that_waits_for_workers(program):
    def call_until_worker_starts():
        while True:
            with suppress(RunError):
                program.fail_and_wait(ENDLESS)

    with pytest.raises(KeyboardInterrupt), send_signal_later(seconds=0.4):
        call_until_worker_starts()
    assert program.fail_and_wait(2) == program.iterate(2)


@pytest.mark.parametrize("name", ["print_lines", "print_numbers"])
def test_interrupt_ends_printing_and_leaves_stream_unlocked(program, name, capfd):
    interrupt_call(program[name], ENDLESS)
    assert not capfd.readouterr().err
    ThreadPoolExecutor().submit(program[name], 3).result()
    assert capfd.readouterr().out.count("\n") == 3


def test_interrupt_ends_optimized_nest_and_loop_of_copies():
    program = compile_module(ARRAY_SOURCE, threads=2, checked=False)
    for name in program:
        interrupt_call(program[name], 1 << 39, np.ones(1 << 20), np.ones(1 << 20))


def test_call_continues_until_handler_raises(program):
    results = []

    def count_signal(number, frame):
        results.append(program.share(2))
        if len(results) == 2:
            raise TimeoutError
        threading.Timer(0.01, os.kill, (os.getpid(), number)).start()

    with (
        handle_signal(count_signal, signal.SIGTERM),
        pytest.raises(TimeoutError),
        send_signal_later(signal.SIGTERM),
    ):
        program.share(ENDLESS)
    assert results == [program.iterate(2)] * 2


def test_ignored_signal_and_ticks_leave_sleeps_undisturbed(program):
    with handle_signal(signal.SIG_IGN), send_signal_later():
        assert program.sleep_repeatedly(10) == 0


def test_asyncio_cancels_task_and_then_raises(program):
    async def call_forever():
        tasks.append(asyncio.current_task())
        interrupt_when(tasks[0].cancelling)
        with send_signal_later():
            program.iterate(ENDLESS)

    tasks = []
    with pytest.raises(KeyboardInterrupt):
        asyncio.run(call_forever())
    assert tasks[0].cancelling()


def test_call_on_other_thread_is_not_interrupted(program):
    with ThreadPoolExecutor() as pool:
        future = pool.submit(program.sleep_repeatedly, 10)
        interrupt_call(program.share, ENDLESS)
        assert future.result() == 0


@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_forked_child_can_be_interrupted(program):
    program.iterate(1)
    if (child := os.fork()) == 0:
        try:
            signal.alarm(100)
            interrupt_call(program.iterate, ENDLESS)
            os._exit(0)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0


def test_call_leaves_no_thread_that_a_fork_would_warn_of():
    script = """if True:
        import os
        from vdialects.tools.jit import compile_module
        program = compile_module("func.func @f() { return }", optimize=False)
        for _ in range(3):
            program.f()
            if (child := os.fork()) == 0:
                os._exit(0)
            os.waitpid(child, 0)
    """
    command = [sys.executable, "-W", "error", "-c", script]
    process = subprocess.run(command, capture_output=True, text=True)
    assert (process.returncode, process.stderr) == (0, "")


def test_interrupt_between_short_calls_leaks_no_result(program):
    def call_forever():
        while True:
            program.return_array(4000)

    initial_bytes = get_allocated_bytes()
    for _ in range(30):
        with pytest.raises(KeyboardInterrupt), send_signal_later(seconds=0.002):
            call_forever()
    gc.collect()
    assert get_allocated_bytes() - initial_bytes < 30_000
