"""Failures in a program or its caller neither terminate the process nor leak memory."""

import gc
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support.commands import ROOT, run_command
from support.hard_nests import make_many_kernels
from support.heap_usage import get_allocated_bytes

from vdialects.errors import InputError, RunError, UnsupportedError
from vdialects.tools.frontend import load_module
from vdialects.tools.host_detection import get_host_machine
from vdialects.tools.jit import compile_module
from vdialects.tools.runtime.signature import collect_signatures
from vdialects.tools.targets import cpu as cpu_target
from vdialects.tools.targets.compilation import prepare_for_lowering

KERNEL_DIRECTORY = ROOT / "benchmarks/kernels"
PARALLEL_SOURCE = """
func.func private @require(%condition: i1) {
  cf.assert %condition, "invalid index"
  return
}
func.func @fill(%invalid_index: index, %is_final_valid: i1, %A: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %work = arith.constant 1000000000 : index
  %n = memref.dim %A, %c0 : memref<?xindex>
  %heap = memref.alloc(%n) : memref<?xindex>
  %stack = memref.alloca(%n) : memref<?xindex>
  polly.parallel %c0 to %n work %work {
  ^part(%first: index, %stop: index):
    %private = memref.alloca(%n) : memref<?xindex>
    scf.for %i = %first to %stop step %c1 {
      memref.store %i, %private[%i] : memref<?xindex>
      %is_valid = arith.cmpi ne, %i, %invalid_index : index
      func.call @require(%is_valid) : (i1) -> ()
    }
    scf.for %i = %first to %stop step %c1 {
      %x = memref.load %private[%i] : memref<?xindex>
      memref.store %x, %heap[%i] : memref<?xindex>
    }
  }
  cf.assert %is_final_valid, "final assertion"
  memref.copy %heap, %stack : memref<?xindex> to memref<?xindex>
  memref.copy %stack, %A : memref<?xindex> to memref<?xindex>
  memref.dealloc %heap : memref<?xindex>
  return
}"""
TEMPORARIES_SOURCE = """
func.func @reversed(%A: memref<4000000xf64>) {
  %T = memref.alloca() : memref<4000000xf64>
  affine.for %i = 0 to 4000000 {
    %a = affine.load %A[%i] : memref<4000000xf64>
    affine.store %a, %T[3999999 - %i] : memref<4000000xf64>
  }
  memref.copy %T, %A : memref<4000000xf64> to memref<4000000xf64>
  return
}
func.func @ones(%n: index) -> memref<?xf64> {
  %one = arith.constant 1.0 : f64
  %A = memref.alloc(%n) : memref<?xf64>
  affine.for %i = 0 to %n {
    affine.store %one, %A[%i] : memref<?xf64>
  }
  return %A : memref<?xf64>
}"""


def measure_heap_bytes():
    """Return the allocated bytes as libc counts them, which is exact, unlike the resident size."""
    gc.collect()
    return get_allocated_bytes()


def measure_leak_per_call(call_count, action):
    for _ in range(5):
        action()
    initial_bytes = measure_heap_bytes()
    for _ in range(call_count):
        action()
    return (measure_heap_bytes() - initial_bytes) / call_count


def count_live_threads():
    if not os.path.isdir("/proc/self/task"):
        pytest.skip("reads /proc")
    return len(os.listdir("/proc/self/task"))


@pytest.fixture(scope="module")
def fill():
    return compile_module(PARALLEL_SOURCE, optimize=False, threads=3).fill


@pytest.fixture(scope="module")
def temporaries():
    return compile_module(TEMPORARIES_SOURCE)


def test_failure_on_any_thread_is_raised_in_caller(fill):
    array, thread_count = np.zeros(480_000, "i8"), count_live_threads()
    for invalid_index in range(0, len(array), 5000):
        with pytest.raises(RunError, match=r"<source>:3:3: assertion failed: invalid index"):
            fill(invalid_index, True, array)
    with pytest.raises(RunError, match="final assertion"):
        fill(-1, False, array)
    assert not array.any()
    fill(-1, True, array)
    assert np.array_equal(array, np.arange(len(array)))
    assert count_live_threads() <= thread_count + 2  # Recently joined threads may still be listed.


@pytest.mark.parametrize(
    ("invalid_index", "is_final_valid"), [(-1, True), (-1, False), (1, True), (9000, True)]
)
def test_call_frees_temporaries_on_success_and_failure(fill, invalid_index, is_final_valid):
    array, failures = np.zeros(10_000, "i8"), set()

    def call_fill():
        try:
            fill(invalid_index, is_final_valid, array)
        except RunError as error:
            failures.add(str(error))

    assert measure_leak_per_call(300, call_fill) < 24
    assert bool(failures) == (invalid_index >= 0 or not is_final_valid)


def test_failure_is_raised_only_in_calling_thread(fill):
    def is_failing_call(invalid_index):
        try:
            fill(invalid_index, True, np.zeros(20_000, "i8"))
        except RunError:
            return True
        return False

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(is_failing_call, [-1, 15_000] * 40)) == [False, True] * 40


def test_failed_allocation_raises_run_error(temporaries):
    with pytest.raises(RunError, match=r"<source>:13:3: memref\.alloc: out of memory"):
        temporaries.ones(1 << 55)
    assert temporaries.ones(3).tolist() == [1, 1, 1]


def test_vd_run_reports_failure_in_one_line():
    process = run_command(
        "vd-run", "-", "--function", "fill", 3, "true", "10", input=PARALLEL_SOURCE
    )
    assert process.returncode == 1
    assert process.stderr.endswith("error: <stdin>:3:3: assertion failed: invalid index\n")


def test_large_alloca_works_with_small_stack(temporaries):
    array = np.arange(4_000_000.0)
    previous_stack_size = threading.stack_size(256 << 10)
    try:
        with ThreadPoolExecutor(1) as pool:
            pool.submit(temporaries.reversed, array).result()
    finally:
        threading.stack_size(previous_stack_size)
    assert np.array_equal(array[::-1], np.arange(4_000_000.0))


def test_returned_arrays_do_not_leak(temporaries):
    assert measure_leak_per_call(1000, lambda: temporaries.ones(100)) < 24


def test_compiles_do_not_leak():
    """The limit allows for the 1.5 KB that llvmlite leaks for each pass builder."""
    source = TEMPORARIES_SOURCE[TEMPORARIES_SOURCE.index("func.func @ones") :]
    assert measure_leak_per_call(15, lambda: compile_module(source, optimize=False).ones(2)) < 4000


def test_analysis_and_optimization_do_not_leak():
    def analyze_and_optimize():
        module = load_module(KERNEL_DIRECTORY / "trisolv.mlir")
        collect_signatures(module)
        prepare_for_lowering(module, get_host_machine(), optimize=True, fast_math=False)

    assert measure_leak_per_call(8, analyze_and_optimize) < 1000


def test_optimizer_retains_no_python_objects():
    def count_objects_after_compile(source):
        compile_module(source)
        gc.collect()
        return len(gc.get_objects())

    counts = [
        count_objects_after_compile(make_many_kernels(1).replace("0.5", f"{k}.5")) for k in range(6)
    ]
    assert counts[5] - counts[2] < 30


def format_llvm_function(body):
    return f"llvm.func @f(%x: i32) -> i32 {{ {body} llvm.return %y : i32 }}"


UNSELECTABLE_SOURCES = {
    "another target's intrinsic": format_llvm_function(
        '%y = llvm.call_intrinsic "llvm.amdgcn.workitem.id.x"() : () -> i32'
    ),
    "an unknown instruction": format_llvm_function(
        '%y = llvm.inline_asm has_side_effects "frobnicate $0", "=r,r" %x : (i32) -> i32'
    ),
    "an impossible constraint": format_llvm_function(
        '%y = llvm.inline_asm has_side_effects "", "={nowhere},r" %x : (i32) -> i32'
    ),
}


@pytest.mark.parametrize("source", UNSELECTABLE_SOURCES.values(), ids=UNSELECTABLE_SOURCES)
def test_unselectable_op_raises_unsupported_error(source):
    with pytest.raises(UnsupportedError, match=r"LLVM cannot compile this for \S+: \S"):
        compile_module(source)


def test_valid_inline_assembly_compiles_and_runs():
    source = """func.func @f(%x: i32) -> i32 {
      %y = llvm.inline_asm "", "=r,0" %x : (i32) -> i32
      return %y : i32
    }"""
    assert compile_module(source).f(41) == 41


def test_allowlisted_ir_compiles_without_subprocess(monkeypatch):
    monkeypatch.delattr(cpu_target, "compile_in_subprocess")
    assert list(compile_module(PARALLEL_SOURCE + make_many_kernels(1), threads=2))


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ('cpu = "pentium9"', "unknown CPU 'pentium9'"),
        ('triple = "x86_64-unknown-linux-gnu", features = "-64bit"', "64-bit code requested"),
    ],
)
def test_invalid_target_attribute_reports_one_line_error(target, cause):
    source = f"module attributes {{vd.target = {{{target}}}}} {{ func.func @f() {{ return }} }}"
    process = run_command("vd-opt", "-t", "vd-asm", input=source)
    assert (process.returncode, process.stderr.count("\n")) == (1, 1)
    assert cause in process.stderr


def test_unknown_cpu_raises_input_error():
    with pytest.raises(InputError, match=f"unknown CPU 'pentium9' for {get_host_machine().triple}"):
        compile_module(TEMPORARIES_SOURCE, cpu="pentium9")


def test_load_error_names_undefined_global():
    source = """memref.global @elsewhere : memref<f64>
    func.func @f() -> f64 {
      %g = memref.get_global @elsewhere : memref<f64>
      %x = memref.load %g[] : memref<f64>
      return %x : f64
    }"""
    with pytest.raises(UnsupportedError, match="needs @elsewhere, which no loaded library"):
        compile_module(source)


def test_call_releases_gil():
    """The call returns once Python code has run concurrently, or after a 30 s timeout."""
    source = """func.func private @usleep(i32) -> i32
    func.func @wait(%flags: memref<2xi32>) -> i32 {
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      %delay = arith.constant 1000 : i32
      affine.store %one, %flags[0] : memref<2xi32>
      affine.for %i = 0 to 30000 {
        %flag = affine.load %flags[1] : memref<2xi32>
        %unset = arith.cmpi eq, %flag, %zero : i32
        scf.if %unset {
          %slept = func.call @usleep(%delay) : (i32) -> i32
        }
      }
      %last = affine.load %flags[1] : memref<2xi32>
      return %last : i32
    }"""
    wait, flags = compile_module(source).wait, np.zeros(2, "i4")
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(wait, flags)
        while not flags[0] and not future.done():
            pass
        flags[1] = 1
        assert future.result() == 1


def run_python_script(script, **environment):
    environment = os.environ | {"PYTHONPATH": str(ROOT / "tests")} | environment
    return subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)


def test_threads_optimize_and_call_concurrently():
    def is_product_correct(size):
        A, C = np.arange(size * size, dtype="f8").reshape(size, size), np.zeros((size, size))
        source = (ROOT / "examples/gemm.mlir").read_text()
        for extent in ("1000", "1100", "1200"):
            source = source.replace(extent, str(size))
        gemm = compile_module(source, threads=2).gemm
        for _ in range(20):
            gemm(1, 1, C, A, A)
        return np.array_equal(C, 20 * A @ A)

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(is_product_correct, [9, 17, 30]))


def test_child_compiles_and_calls_when_forked_during_compile():
    script = """
import os, signal, threading, time, warnings
import numpy as np
from support.hard_nests import make_many_kernels
from vdialects.tools.jit import compile_module

warnings.simplefilter("ignore")
def compile_and_call():
    A = np.zeros(9)
    compile_module(make_many_kernels(1)).k0(9, A, np.ones(9))
    return A.sum() == 4.5
def compile_repeatedly():
    while is_running:
        compile_and_call()
        time.sleep(0.001)

is_running = compile_and_call()
threading.Thread(target=compile_repeatedly).start()
for step in range(5):
    time.sleep(0.02 * step)
    if not (child := os.fork()):
        signal.setitimer(signal.ITIMER_REAL, 600)
        os._exit(0 if compile_and_call() else 1)
    print(os.waitpid(child, 0)[1], end="")
is_running = False
"""
    assert run_python_script(script) == "0" * 5


def test_compiled_code_is_independent_of_hash_seed():
    script = f"""
import hashlib, pathlib, pickle
from random_tests.optimizer.samples import generate_sample
from vdialects.tools.jit import compile_module

sources = [pathlib.Path({str(KERNEL_DIRECTORY)!r}, name + ".mlir") for name in ("syrk",)]
for text in [*sources, *(generate_sample(seed).format_module() for seed in range(0, 100, 17))]:
    compiled = compile_module(text, threads=2)._compiled
    print(hashlib.sha256(compiled.code).hexdigest(), compiled.remarks, compiled.signatures)
"""
    first, second = (run_python_script(script, PYTHONHASHSEED=seed) for seed in ("1", "2"))
    assert first == second
    assert "vectorised " in first
