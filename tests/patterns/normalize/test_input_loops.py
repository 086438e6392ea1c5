"""Nests from other front ends are vectorised, and match the unoptimised program bit for bit."""

import numpy as np
import pytest
from harness.kernel_suite import copy_arguments
from numpy.testing import assert_array_equal

from vdialects.tools.jit import compile_module


def make_random_array(*shape):
    return np.random.default_rng(sum(shape)).random(shape)


def assert_vectorized_and_equal(text, *calls, prepare=copy_arguments):
    unoptimized, optimized = compile_module(text, optimize=False), compile_module(text)
    plans = [remark for remark in optimized.remarks if "shares the plan" not in remark]
    assert plans and all("vectorised " in remark for remark in plans)
    for arguments in calls:
        expected, actual = prepare(arguments), prepare(arguments)
        assert unoptimized.f(*expected) == optimized.f(*actual)
        assert not all(map(np.array_equal, prepare(arguments), expected, strict=True))
        for actual_array, expected_array in zip(actual, expected, strict=True):
            assert_array_equal(actual_array, expected_array)


SCF = """
!M = memref<?x?xf64>
func.func @f(%A: !M, %B: !M) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0.0 : f64
  %m = memref.dim %B, %c0 : !M
  %n = memref.dim %B, %c1 : !M
  scf.parallel (%i, %j) = (%c0, %c0) to (%m, %n) step (%c1, %c1) {
    %below = arith.cmpi sle, %j, %i : index
    scf.if %below {
      %sum = scf.for %k = %c0 to %c3 step %c1 iter_args(%s = %zero) -> f64 {
        %row = arith.addi %i, %k : index
        %x = memref.load %A[%row, %j] : !M
        %t = arith.addf %s, %x : f64
        scf.yield %t : f64
      }
      memref.store %sum, %B[%i, %j] : !M
    }
  }
  return
}"""


def test_scf_nest_is_vectorized():
    assert_vectorized_and_equal(
        SCF,
        *[(make_random_array(m + 2, n), make_random_array(m, n)) for m, n in ((45, 39), (2, 1))],
    )


def make_flat_matmul(type, stride="%n"):
    """Return `C[i * n + j] += A[i * n + k] * B[k * n + j]`, with index arithmetic in `type`."""

    def emit_index(name, row, column):
        cast = f"arith.index_cast %{name}1 : {type} to index"
        return f"""%{name}0 = arith.muli %{row}, %stride : {type}
          %{name}1 = arith.addi %{name}0, %{column} : {type}
          %{name} = {cast if type != "index" else f"arith.addi %{name}1, %c0 : index"}"""

    is_fixed = stride != "%n"
    return f"""!V = memref<?xf64>
    func.func @f(%n: {type}, %given: {type}, %C: !V, %A: !V, %B: !V) {{
      %c0 = arith.constant 0 : {type}
      %c1 = arith.constant 1 : {type}
      %stride = {f"arith.constant {stride}" if is_fixed else "arith.addi %given, %c0"} : {type}
      scf.for %i = %c0 to %n step %c1 : {type} {{
        scf.for %j = %c0 to {"%stride" if is_fixed else "%n"} step %c1 : {type} {{
          scf.for %k = %c0 to {"%stride" if is_fixed else "%n"} step %c1 : {type} {{
            {emit_index("ij", "i", "j")} {emit_index("ik", "i", "k")}
            {emit_index("kj", "k", "j")}
            %a = memref.load %A[%ik] : !V
            %b = memref.load %B[%kj] : !V
            %c = memref.load %C[%ij] : !V
            %p = arith.mulf %a, %b : f64
            %s = arith.addf %c, %p : f64
            memref.store %s, %C[%ij] : !V
          }}
        }}
      }}
      return
    }}"""


@pytest.mark.parametrize("type", ["index", "i32"])
@pytest.mark.parametrize("stride", ["%n", "41"])
def test_flat_subscripts_are_vectorized_and_correct_when_rows_overlap(type, stride):
    arrays = make_random_array(3, 2000)
    calls = [(37, stride_value, *arrays) for stride_value in (37, 41, 36, 5, 0)]
    assert_vectorized_and_equal(make_flat_matmul(type, stride), *calls)


WRAPPING = """
func.func @f(%n: T, %shift: T, %A: memref<?xf64>, %B: memref<?xf64>) {
  %c0 = arith.constant 0 : T
  %c1 = arith.constant 1 : T
  scf.for %i = %c0 to %n step %c1 : T {
    %0 = arith.addi %i, %shift : T
    %1 = arith.index_cast %0 : T to index
    %x = affine.apply affine_map<()[s] -> (s + 128)>()[%1]
    %j = arith.index_cast %i : T to index
    %a = memref.load %A[%x] : memref<?xf64>
    memref.store %a, %B[%j] : memref<?xf64>
  }
  return
}"""


def test_narrow_arithmetic_wraps_as_written():
    text = WRAPPING.replace("T", "i8")
    assert_vectorized_and_equal(
        text, *[(100, s, make_random_array(256), make_random_array(100)) for s in (5, 28, 29, 120)]
    )


POLYGEIST = """
module attributes {dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<"dlti.endianness", "little">,
    #dlti.dl_entry<f64, dense<64> : vector<2xi32>>>, llvm.data_layout = "e-m:e-i64:64-n8:16:32:64",
    llvm.target_triple = "x86_64-unknown-linux-gnu", "polygeist.target-cpu" = "x86-64"} {
  func.func @f(%arg0: i32, %arg1: i32, %arg2: memref<?x1200xf64>, %arg3: memref<?x1200xf64>)
      attributes {llvm.linkage = #llvm.linkage<external>} {
    %cst = arith.constant 0.000000e+00 : f64
    %0 = arith.index_cast %arg1 : i32 to index
    %alloca = memref.alloca() : memref<f64>
    %1 = llvm.mlir.undef : f64
    affine.store %1, %alloca[] : memref<f64>
    %2 = arith.index_cast %arg0 : i32 to index
    affine.for %arg4 = 0 to %2 {
      affine.for %arg5 = 1 to affine_map<()[s0] -> (s0 - 1)>()[%0] {
        affine.store %cst, %alloca[] : memref<f64>
        %3 = arith.index_cast %arg5 : index to i32
        %4 = arith.sitofp %3 : i32 to f64
        affine.for %arg6 = 0 to %2 {
          %6 = affine.load %arg2[-%arg6 + symbol(%2) - 1, %arg5 + 1] : memref<?x1200xf64>
          %7 = affine.load %arg2[%arg4, %arg6] : memref<?x1200xf64>
          %8 = arith.mulf %6, %7 : f64
          %9 = affine.load %alloca[] : memref<f64>
          %10 = arith.addf %9, %8 : f64
          affine.store %10, %alloca[] : memref<f64>
        }
        %5 = affine.load %alloca[] : memref<f64>
        %11 = arith.addf %5, %4 : f64
        affine.store %11, %arg3[%arg4, %arg5] : memref<?x1200xf64>
      }
    }
    return
  }
}"""


def test_polygeist_output_is_vectorized():
    assert_vectorized_and_equal(POLYGEIST, (21, 75, *make_random_array(2, 21, 1200)))


VIEWS = """
!V = memref<?x?xf64, strided<[?, ?], offset: ?>>
func.func @f(%A: !V, %B: !V, %m: index, %n: index) {
  %inner = memref.subview %B[1, 2] [%m, %n] [1, 1] : !V to !V
  affine.for %i = 0 to %m {
    affine.for %j = 0 to %n {
      %a = affine.load %A[%i, %j] : !V
      %b = affine.load %inner[%i, %j] : !V
      %s = arith.addf %a, %b : f64
      affine.store %s, %inner[%i, %j] : !V
    }
  }
  return
}"""


def test_subviews_of_numpy_views_are_vectorized():
    def make_arguments(call):
        base = make_random_array(90, 90)
        return [*call[0](base), 20, 37]

    views = [
        lambda base: (base[:40:2, 3:], base[:44:-1]),
        lambda base: (base[:40, ::2], base[45:]),
        lambda base: (base[:40], base[45:].T),
        lambda base: (base[1:, 1:], base),
    ]
    assert_vectorized_and_equal(VIEWS, *[(view,) for view in views], prepare=make_arguments)
