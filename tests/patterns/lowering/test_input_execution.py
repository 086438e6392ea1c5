"""Compares lowered code with NumPy and checks run-time errors, which MLIR's runner cannot do."""

import re
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_array_equal
from support.targets import emit_assembly

from vdialects.errors import RunError
from vdialects.patterns.machine import Machine
from vdialects.tools.frontend import load_module
from vdialects.tools.host_detection import get_host_machine
from vdialects.tools.jit import compile_module

requires_x86 = pytest.mark.skipif(
    get_host_machine().architecture != "x86_64", reason="names an x86 CPU"
)


def make_small_numbers(*shape):
    return np.random.default_rng(sum(shape)).integers(-9, 9, shape).astype(np.float32)


def format_type(array):
    return f"memref<{'?x' * array.ndim}f32>"


def make_windows(array, axes, shape):
    return sliding_window_view(array, shape, axes)


def make_correlation(subscripts, axes, window=slice(None)):
    return lambda a, b: np.einsum(subscripts, make_windows(a, axes, b.shape[window]), b)


LINALG_CASES = {
    "matmul": ((5, 7), (7, 3), np.matmul),
    "batch_matmul": ((2, 5, 7), (2, 7, 3), np.matmul),
    "batch_matvec": ((2, 5, 7), (2, 7), lambda a, b: np.einsum("bmk,bk->bm", a, b)),
    "matvec": ((5, 7), (7,), np.matmul),
    "vecmat": ((7,), (7, 3), np.matmul),
    "dot": ((7,), (7,), np.matmul),
    "conv_1d": ((9,), (3,), make_correlation("wq,q->w", (0,))),
    "conv_2d": ((9, 6), (3, 2), make_correlation("hwpq,pq->hw", (0, 1))),
    "conv_3d": ((4, 5, 6), (1, 3, 2), make_correlation("dhwopq,opq->dhw", (0, 1, 2))),
    "conv_1d_nwc_wcf": ((2, 9, 3), (2, 3, 4), make_correlation("nwcq,qcf->nwf", (1,), slice(1))),
    "conv_2d_nhwc_hwcf": (
        (2, 6, 5, 3),
        (3, 2, 3, 4),
        make_correlation("nhwcpq,pqcf->nhwf", (1, 2), slice(2)),
    ),
    "conv_3d_ndhwc_dhwcf": (
        (1, 3, 6, 5, 3),
        (2, 3, 2, 3, 4),
        make_correlation("ndhwcopq,opqcf->ndhwf", (1, 2, 3), slice(3)),
    ),
    "depthwise_conv_2d_nhwc_hwc": (
        (2, 6, 5, 3),
        (3, 2, 3),
        make_correlation("nhwcpq,pqc->nhwc", (1, 2), slice(2)),
    ),
    **{
        f"pooling_nhwc_{name}": (
            (2, 6, 5, 3),
            (3, 2),
            lambda a, b, join=join: join(make_windows(a, (1, 2), b.shape), (4, 5), initial=0),
        )
        for name, join in (("sum", np.sum), ("max", np.max), ("min", np.min))
    },
}


def make_linalg_source(name, a, b, c):
    return f"""func.func @f(%a: {format_type(a)}, %b: {format_type(b)}, %c: {format_type(c)}) {{
      linalg.{name} ins(%a, %b : {format_type(a)}, {format_type(b)}) outs(%c : {format_type(c)})
      return
    }}"""


@pytest.mark.parametrize("name", LINALG_CASES)
def test_linalg_ops_agree_with_numpy(name):
    left, right, reference = LINALG_CASES[name]
    a, b = make_small_numbers(*left), make_small_numbers(*right)
    expected = np.asarray(reference(a, b))
    c = np.zeros(expected.shape, np.float32)
    compile_module(make_linalg_source(name, a, b, c), optimize=False).f(a, b, c)
    assert_array_equal(c, expected)


STENCIL = """
!field = !stencil.field<[-1,7]x[-1,7]x[-1,21]xf64>
func.func @smooth(%in: !field, %out: !field) {
  %t = stencil.load %in : !field -> !stencil.temp<?x?x?xf64>
  %r = stencil.apply(%u = %t : !stencil.temp<?x?x?xf64>) -> (!stencil.temp<?x?x?xf64>) {
    %a = stencil.access %u[-1, 0, 0] : !stencil.temp<?x?x?xf64>
    %b = stencil.access %u[0, 1, 0] : !stencil.temp<?x?x?xf64>
    %c = stencil.access %u[0, 0, -1] : !stencil.temp<?x?x?xf64>
    %s = arith.addf %a, %b : f64
    %v = arith.mulf %s, %c : f64
    stencil.return %v : f64
  }
  stencil.store %r to %out(<[0, 0, 0], [6, 6, 20]>) : !stencil.temp<?x?x?xf64> to !field
  return
}"""


@pytest.mark.parametrize("optimize", [False, True])
def test_stencil_takes_arrays_with_their_halo(optimize):
    field = np.random.default_rng(0).random((8, 8, 22))
    result, expected = np.zeros_like(field), np.zeros_like(field)
    expected[1:7, 1:7, 1:21] = (field[:6, 1:7, 1:21] + field[1:7, 2:, 1:21]) * field[1:7, 1:7, :20]
    program = compile_module(STENCIL, optimize=optimize)
    program.smooth(field, result)
    assert any(re.match("<source>:5:3: .*vectorised ", r) for r in program.remarks) == optimize
    assert_array_equal(result, expected)


@pytest.mark.parametrize(
    ("name", "left", "right"),
    [("matmul", (37, 29), (29, 53)), ("conv_2d_nhwc_hwcf", (2, 9, 11, 5), (3, 2, 5, 37))],
)
def test_linalg_is_vectorized(name, left, right):
    a, b = make_small_numbers(*left), make_small_numbers(*right)
    expected = LINALG_CASES[name][2](a, b)
    c = np.zeros(expected.shape, np.float32)
    program = compile_module(make_linalg_source(name, a, b, c))
    program.f(a, b, c)
    assert_array_equal(c, expected)
    assert "vectorised " in program.remarks[0]


def test_transfers_follow_strides_of_numpy_view():
    view = "memref<?x?xf32, strided<[?, ?], offset: ?>>"
    program = compile_module(f"""func.func @f(%A: {view}, %B: {view}) {{
      %c0 = arith.constant 0 : index
      %pad = arith.constant 0.5 : f32
      %v = vector.transfer_read %A[%c0, %c0], %pad : {view}, vector<4x4xf32>
      vector.transfer_write %v, %B[%c0, %c0] : vector<4x4xf32>, {view}
      return
    }}""")
    source, base = make_small_numbers(6, 9)[::-2, 1::3], np.zeros((8, 8), np.float32)
    program.f(source, base.T[:6:2, ::2])
    expected = np.zeros_like(base)
    expected.T[:6:2, ::2] = np.pad(source, ((0, 0), (0, 1)), constant_values=0.5)
    assert_array_equal(base, expected)


def test_vector_row_index_may_be_dynamic():
    program = compile_module("""func.func @f(%A: memref<3x4xf32>, %i: index, %j: index) {
      %c0 = arith.constant 0 : index
      %m = vector.load %A[%c0, %c0] : memref<3x4xf32>, vector<3x4xf32>
      %row = vector.extract %m[%i] : vector<4xf32> from vector<3x4xf32>
      %moved = vector.insert %row, %m[%j] : vector<4xf32> into vector<3x4xf32>
      %rows = vector.type_cast %A : memref<3x4xf32> to memref<3xvector<4xf32>>
      vector.store %moved, %A[%c0, %c0] : memref<3x4xf32>, vector<3x4xf32>
      %negated = arith.negf %row : vector<4xf32>
      memref.store %negated, %rows[%i] : memref<3xvector<4xf32>>
      return
    }""")
    a = make_small_numbers(3, 4)
    expected = np.array([a[2], a[1], -a[2]])
    program.f(a, 2, 0)
    assert_array_equal(a, expected)


@pytest.mark.parametrize("inclusive", [False, True])
def test_scan_computes_prefix_sums(inclusive):
    program = compile_module(f"""func.func @f(%A: memref<3x4xf32>) -> vector<3xf32> {{
      %c0 = arith.constant 0 : index
      %first = arith.constant dense<100.0> : vector<3xf32>
      %m = vector.load %A[%c0, %c0] : memref<3x4xf32>, vector<3x4xf32>
      %s:2 = vector.scan <add>, %m, %first
        {{inclusive = {str(inclusive).lower()}, reduction_dim = 1}} : vector<3x4xf32>, vector<3xf32>
      vector.store %s#0, %A[%c0, %c0] : memref<3x4xf32>, vector<3x4xf32>
      return %s#1 : vector<3xf32>
    }}""")
    a = make_small_numbers(3, 4)
    expected = a.cumsum(1) if inclusive else a.cumsum(1) - a + 100
    assert_array_equal(program.f(a), expected[:, -1])
    assert_array_equal(a, expected)


def test_vector_of_i1_takes_byte_for_each_lane():
    program = compile_module("""func.func @f(%A: memref<8xi1>, %B: memref<16xi1>) {
      %c0 = arith.constant 0 : index
      %c8 = arith.constant 8 : index
      %all = arith.constant dense<true> : vector<8xi1>
      %none = arith.constant dense<false> : vector<8xi1>
      %a = vector.load %A[%c0] : memref<8xi1>, vector<8xi1>
      %not = arith.xori %a, %all : vector<8xi1>
      vector.store %not, %B[%c0] : memref<16xi1>, vector<8xi1>
      %back = arith.constant dense<[7, 6, 5, 4, 3, 2, 1, 0]> : vector<8xi32>
      %b = vector.gather %A[%c0] [%back], %all, %none
        : memref<8xi1>, vector<8xi32>, vector<8xi1>, vector<8xi1> into vector<8xi1>
      vector.maskedstore %B[%c8], %a, %b : memref<16xi1>, vector<8xi1>, vector<8xi1>
      return
    }""")
    a, b = np.array([1, 1, 0, 1, 0, 0, 0, 1], bool), np.ones(16, bool)
    program.f(a, b)
    assert_array_equal(b.view(np.uint8), np.concatenate([~a, np.where(a, a[::-1], True)]))


def make_cast_source(source, steps, result):
    """Return a loop that applies `steps`, casts such as `truncf : f32 to f16`, to each element."""
    casts = "\n".join(
        f"%x{k + 1} = arith.{step.replace(':', f'%x{k} :')}" for k, step in enumerate(steps)
    )
    return f"""func.func @f(%A: memref<?x{source}>, %B: memref<?x{result}>, %n: index) {{
      affine.for %i = 0 to %n {{
        %x0 = affine.load %A[%i] : memref<?x{source}>
        {casts}
        affine.store %x{len(steps)}, %B[%i] : memref<?x{result}>
      }}
      return
    }}"""


def run_casts(text, values, dtype, cpu):
    results = np.zeros(len(values), dtype)
    compile_module(text, optimize=False, cpu=cpu).f(values, results, len(values))
    return results


def assert_same_floats(actual, expected):
    assert_array_equal(actual, expected)
    assert_array_equal(np.signbit(actual), np.signbit(expected))


def list_near_ties(exact, dtype):
    """Return the values in `exact`, the midpoints between them, and each midpoint's neighbours."""
    exact = np.sort(exact[np.isfinite(exact) & (exact >= 0)].astype(np.float64))
    ties = ((exact + np.append(exact[1:], 2 * exact[-1] - exact[-2])) / 2).astype(dtype)
    extremes = [np.inf, np.nan, np.finfo(dtype).max, np.finfo(dtype).smallest_subnormal]
    values = np.concatenate(
        [exact, ties, np.nextafter(ties, 0), np.nextafter(ties, np.inf), extremes]
    )
    return np.concatenate([values, -values]).astype(dtype)


ALL_F16 = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
CPUS = [None, pytest.param("x86-64", marks=requires_x86)]


@pytest.mark.parametrize("cpu", CPUS)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_f16_converts_as_in_numpy(cpu):
    for name, dtype in (("f32", np.float32), ("f64", np.float64)):
        text = make_cast_source("f16", [f"extf : f16 to {name}"], name)
        assert_same_floats(run_casts(text, ALL_F16, dtype, cpu), ALL_F16.astype(dtype))
        values, text = (
            list_near_ties(ALL_F16, dtype),
            make_cast_source(name, [f"truncf : {name} to f16"], "f16"),
        )
        assert_same_floats(run_casts(text, values, np.float16, cpu), values.astype(np.float16))


@pytest.mark.parametrize("cpu", CPUS)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_bf16_rounds_to_nearest_even(cpu):
    exact = (np.arange(1 << 16, dtype=np.uint32) << 16).view(np.float32)
    for name, dtype in (("f32", np.float32), ("f64", np.float64)):
        values = list_near_ties(exact, dtype)
        ulp = np.exp2(np.maximum(np.frexp(values)[1] - 8, -133).astype(np.float64))
        expected = (np.rint(values / ulp) * ulp).astype(np.float32)
        text = make_cast_source(name, [f"truncf : {name} to bf16", "extf : bf16 to f32"], "f32")
        assert_same_floats(run_casts(text, values, np.float32, cpu), expected)


@requires_x86
def test_half_floats_need_no_library():
    module = load_module("""
      func.func @f(%x: f16, %y: bf16, %z: f64, %n: i64) -> (f16, bf16, bf16, f16) {
      %0 = arith.mulf %x, %x : f16
      %1 = math.sqrt %y : bf16
      %2 = arith.truncf %z : f64 to bf16
      %3 = arith.sitofp %n : i64 to f16
      return %0, %1, %2, %3 : f16, bf16, bf16, f16
    }""")
    machine = replace(Machine(), triple="x86_64-unknown-linux-gnu", cpu="x86-64")
    machine.write_attribute(module)
    lines = [line.split() for line in emit_assembly(module).splitlines()]
    called = {words[1].removesuffix("@PLT") for words in lines if words[:1] == ["callq"]}
    assert {"__extendhfsf2", "__truncsfhf2"} <= called
    assert called <= {words[0][:-1] for words in lines if words and words[0].endswith(":")}


def test_atomic_updates_from_several_threads_are_not_lost():
    program = compile_module("""func.func @f(%total: memref<f64>) {
      %one = arith.constant 1.0 : f64
      affine.for %i = 0 to 500000 {
        %old = memref.atomic_rmw addf %one, %total[] : (f64, memref<f64>) -> f64
      }
      return
    }""")
    total = np.zeros(())
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(program.f, [total] * 4))
    assert total == 2_000_000


def test_function_may_share_name_with_called_library_function():
    program = compile_module("""
    func.func @free(%x: f64) -> f64 {
      %A = memref.alloc() : memref<f64>
      memref.dealloc %A : memref<f64>
      %y = call @fmod(%x) : (f64) -> f64
      return %y : f64
    }
    func.func @fmod(%x: f64) -> f64 {
      %three = arith.constant 3.0 : f64
      %y = arith.remf %x, %three : f64
      return %y : f64
    }""")
    assert (program.free(7.5), program.fmod(5.0)) == (1.5, 2.0)


def test_returning_global_does_not_free_it():
    program = compile_module("""
    memref.global "private" @primes : memref<3xi32> = dense<[2, 3, 5]>
    func.func @f() -> memref<3xi32> {
      %A = memref.get_global @primes : memref<3xi32>
      return %A : memref<3xi32>
    }""")
    assert [program.f().tolist() for _ in range(3)] == [[2, 3, 5]] * 3


ALLOCA_SOURCE = """
func.func private @mark(%A: memref<?xi64>, %at: index, %x: i64) attributes {no_inline} {
  memref.store %x, %A[%at] : memref<?xi64>
  return
}
func.func @reuse(%n: index, %trips: index) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %sum = scf.for %i = %c0 to %trips step %c1 iter_args(%s = %zero) -> i64 {
    %x = arith.index_cast %i : index to i64
    %big = memref.alloca() : memref<4000000xi64>
    %small = memref.alloca() : memref<1000xi64>
    %A = memref.cast %big : memref<4000000xi64> to memref<?xi64>
    %B = memref.cast %small : memref<1000xi64> to memref<?xi64>
    %C = memref.alloca(%n) : memref<?xi64>
    func.call @mark(%A, %i, %x) : (memref<?xi64>, index, i64) -> ()
    func.call @mark(%B, %i, %x) : (memref<?xi64>, index, i64) -> ()
    func.call @mark(%C, %i, %x) : (memref<?xi64>, index, i64) -> ()
    %a = memref.load %A[%i] : memref<?xi64>
    %b = memref.load %B[%i] : memref<?xi64>
    %c = memref.load %C[%i] : memref<?xi64>
    %ab = arith.addi %a, %b : i64
    %abc = arith.addi %ab, %c : i64
    %t = arith.addi %s, %abc : i64
    scf.yield %t : i64
  }
  return %sum : i64
}
func.func @carry(%trips: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %first = memref.alloca() : memref<index>
  memref.store %c0, %first[] : memref<index>
  %last = scf.for %i = %c0 to %trips step %c1 iter_args(%old = %first) -> memref<index> {
    %new = memref.alloca() : memref<index>
    memref.store %c0, %new[] : memref<index>
    %x = memref.load %old[] : memref<index>
    %y = arith.addi %x, %i : index
    memref.store %y, %new[] : memref<index>
    scf.yield %new : memref<index>
  }
  %r = memref.load %last[] : memref<index>
  return %r : index
}"""


def test_allocas_fit_small_stack():
    program = compile_module(ALLOCA_SOURCE, optimize=False)
    previous_size = threading.stack_size(256 << 10)
    try:
        with ThreadPoolExecutor(1) as pool:
            assert pool.submit(program.reuse, 1 << 22, 1000).result() == 3 * sum(range(1000))
            assert pool.submit(program.carry, 100_000).result() == sum(range(100_000))
    finally:
        threading.stack_size(previous_size)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_allocas_on_heap_are_freed():
    def count_mapped_pages():
        with open("/proc/self/statm") as status:
            return int(status.read().split()[0])

    program, before = compile_module(ALLOCA_SOURCE, optimize=False), count_mapped_pages()
    for _ in range(200):
        program.reuse(1 << 22, 2)
    assert count_mapped_pages() - before < 100_000


FAILING_SOURCE = """func.func @allocate(%m: index, %n: index) -> memref<?x?xf64> {
  %A = memref.alloc(%m, %n) : memref<?x?xf64>
  return %A : memref<?x?xf64>
}
func.func @require(%holds: i1) {
  cf.assert %holds, "100%s sure"
  return
}
func.func @multiply(%m: index, %n: index) {
  %k = arith.xori %m, %n : index
  %A = memref.alloca(%m, %k) : memref<?x?xf32>
  linalg.matmul ins(%A, %A : memref<?x?xf32>, memref<?x?xf32>) outs(%A : memref<?x?xf32>)
  return
}"""
FAILURES = {
    "allocate(1 << 32, 1 << 32)": "<source>:2:3: memref.alloc: out of memory",
    "allocate(1 << 28, 1 << 28)": "<source>:2:3: memref.alloc: out of memory",
    "require(False)": "<source>:6:3: assertion failed: 100%s sure",
    "multiply(-1, 3)": "<source>:11:3: memref.alloca: out of memory, or a size is negative",
    "multiply(2, 1)": (
        "<source>:12:3: assertion failed: linalg.matmul: dimension 0 of operand 1 does not"
    ),
}


@pytest.mark.parametrize("call", FAILURES)
def test_run_error_includes_source_location(call):
    program = compile_module(FAILING_SOURCE, optimize=False)
    program.allocate(0, 5), program.require(True), program.multiply(3, 0)
    with pytest.raises(RunError) as failure:
        eval(f"program.{call}")
    assert FAILURES[call] in str(failure.value)


def test_bf16_arithmetic_rounds_after_each_op():
    program = compile_module("""func.func @f(%x: f32, %y: f32) -> f32 {
      %a = arith.truncf %x : f32 to bf16
      %b = arith.truncf %y : f32 to bf16
      %sum = arith.addf %a, %b : bf16
      %rest = arith.subf %sum, %a : bf16
      %r = arith.extf %rest : bf16 to f32
      return %r : f32
    }""")
    assert [program.f(256, y) for y in (1, 2, 3)] == [0, 2, 4]


def test_memref_assumption_ops_return_their_operands():
    program = compile_module("""func.func @f(%A: memref<f32>, %B: memref<f32>) {
      %a, %b = memref.distinct_objects %A, %B : memref<f32>, memref<f32>
      %aligned = memref.assume_alignment %a, 4 : memref<f32>
      memref.copy %aligned, %b : memref<f32> to memref<f32>
      return
    }""")
    a, b = np.array(3, np.float32), np.array(5, np.float32)
    program.f(a, b)
    assert (a, b) == (3, 3)


def test_linalg_op_may_have_no_output(capfd):
    source = """func.func @f(%A: memref<2xi32>) {
      linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
          ins(%A : memref<2xi32>) {
      ^body(%a: i32):
        vector.print %a : i32
        linalg.yield
      }
      return
    }"""
    compile_module(source).f(np.array([5, 7], "i4"))
    assert capfd.readouterr().out == "5\n7\n"
