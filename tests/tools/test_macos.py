"""The paths that only macOS takes, as far as another system can check them."""

import ctypes.util
import os
import time

import pytest

from vdialects.patterns import isl
from vdialects.patterns.cpus import get_machine_for_cpu
from vdialects.patterns.isl import timeout
from vdialects.tools import host_detection
from vdialects.tools.frontend import load_module
from vdialects.tools.runtime.loader import find_undefined_symbols
from vdialects.tools.targets.compilation import compile_for_machine

TRIPLE = "arm64-apple-darwin25.0.0"
LIBDISPATCH = os.environ.get("VD_LIBDISPATCH") or ctypes.util.find_library("dispatch")
SYSTEM_SYMBOLS = set(
    """_longjmp _setjmp abort aligned_alloc bzero free memcpy memset pthread_get_stackaddr_np
    pthread_get_stacksize_np pthread_getspecific pthread_mutex_lock pthread_mutex_unlock
    pthread_self pthread_setspecific realloc strlen write""".split()
)
"""The functions of libSystem that the program below may need."""


def test_mach_o_object_needs_only_functions_of_macos():
    module = load_module("""
    func.func private @nowhere(f64) -> f64
    func.func private @aligned_alloc(f64)
    func.func @f(%x: f64, %n: index, %is_last: i1) -> memref<?xf64> {
      %A = scf.if %is_last -> memref<?xf64> {
        %new = memref.alloc(%n) : memref<?xf64>
        scf.yield %new : memref<?xf64>
      } else {
        %y = func.call @nowhere(%x) : (f64) -> f64
        %z = math.exp %y : f64
        %inner = func.call @f(%z, %n, %is_last) : (f64, index, i1) -> memref<?xf64>
        scf.yield %inner : memref<?xf64>
      }
      return %A : memref<?xf64>
    }""")
    code = compile_for_machine(get_machine_for_cpu(TRIPLE, "apple-m1"), module, optimize=False).code
    assert set(find_undefined_symbols(code)) - SYSTEM_SYMBOLS == {"nowhere"}
    assert b"\0_aligned_alloc\0" in code


def test_unknown_apple_cpu_gets_apple_record_and_performance_cores(monkeypatch):
    values = {"l1dcachesize": 128 << 10, "l2cachesize": 16 << 20, "cpusperl2": 4, "logicalcpu": 4}
    monkeypatch.setattr(host_detection, "_read_performance_core_value", values.get)
    monkeypatch.setattr(host_detection._llvm, "get_process_triple", lambda: TRIPLE)
    monkeypatch.setattr(host_detection._llvm, "get_host_cpu_name", lambda: "apple-m99")
    monkeypatch.setattr(os, "process_cpu_count", lambda: 10)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    machine = host_detection.get_host_machine.__wrapped__()
    assert (machine.cpu, machine.l1_bytes, machine.l2_bytes) == ("apple-m1", 128 << 10, 4 << 20)
    assert machine.hardware.page_bytes == 16 << 10
    assert host_detection.count_available_threads() == 4


@pytest.mark.skipif(LIBDISPATCH is None, reason="needs libdispatch; set VD_LIBDISPATCH")
def test_dispatch_timer_aborts_only_context_that_exceeds_its_limit():
    expired, cancelled, library = isl.Ctx(), isl.Ctx(), ctypes.CDLL(LIBDISPATCH)
    with timeout._run_dispatch_timer(library, cancelled, 0.5):
        pass
    with timeout._run_dispatch_timer(library, expired, 0.6):
        for _ in range(1000):
            if expired.aborted():
                break
            time.sleep(0.01)
    assert expired.aborted() and not cancelled.aborted()
