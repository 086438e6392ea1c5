"""The loops that are left to LLVM: their vector code, their overlaps and their remarks."""

import re

import llvmlite.binding as llvm
import numpy as np
import pytest
from support.targets import emit_assembly

from vdialects.patterns.checks import CHECKED
from vdialects.tools.codegen.llvm_worker import CodeRequest, generate_code
from vdialects.tools.frontend import load_module
from vdialects.tools.host import choose_machine
from vdialects.tools.jit import compile_module
from vdialects.tools.targets.compilation import prepare_for_lowering

COMPARES_WITH_FLOOR = True

SCALE = """func.func @f(%n: index, %A: memref<?xf32>, %B: memref<?xf32>, %k: memref<f32>) {
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i] : memref<?xf32>
    %factor = affine.load %k[] : memref<f32>
    %b = arith.mulf %a, %factor : f32
    affine.store %b, %B[%i] : memref<?xf32>
  }
  return
}"""
ROW_SUMS = """func.func @f(%n: index, %m: index, %A: memref<?x?xf32>, %sums: memref<?xf32>) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %m {
      %a = affine.load %A[%i, %j] : memref<?x?xf32>
      %sum = affine.load %sums[%i] : memref<?xf32>
      %next = arith.addf %sum, %a : f32
      affine.store %next, %sums[%i] : memref<?xf32>
    }
  }
  return
}"""


def use_floor(functions, attributes="vd.floor"):
    return f"module attributes {{{attributes}}} {{ {functions} }}"


def compile_to_assembly(source, cpu, optimize=True):
    module = load_module(source)
    prepare_for_lowering(module, choose_machine(cpu), optimize=optimize, fast_math=False)
    return emit_assembly(module)


@pytest.mark.parametrize(
    ("cpu", "instruction"), [("haswell", r"vmulps.*ymm"), ("neoverse-n1", r"fmul.*\.4s")]
)
def test_llvm_vectorizes_checked_floor(cpu, instruction):
    source = use_floor(SCALE, f"vd.floor, {CHECKED}")
    assert re.search(instruction, compile_to_assembly(source, cpu))


def test_unoptimized_program_stays_scalar():
    assembly = compile_to_assembly(SCALE, "haswell", optimize=False)
    assert assembly.count("vmulss") in (1, 2) and "vmulps" not in assembly  # And the C interface.


def test_floor_keeps_order_on_overlapping_arrays():
    function = compile_module(use_floor(SCALE)).f
    for target, factor in ((100, 199), (1, 199), (0, 199), (100, 120), (80, 199)):
        actual = np.linspace(1, 2, 200, dtype=np.float32)
        expected = actual.copy()
        for i in range(90):
            expected[target + i] = expected[i] * expected[factor]
        function(90, actual[:90], actual[target : target + 90], actual[factor, ...])
        assert actual.tolist() == expected.tolist()


def test_views_of_one_array_may_overlap_in_the_fast_copy():
    source = use_floor("""func.func @f(%A: memref<65xi32>, %B: memref<64xi32>) {
      %next = memref.subview %A[1] [64] [1]
        : memref<65xi32> to memref<64xi32, strided<[1], offset: 1>>
      %rows = memref.expand_shape %A [[0, 1]] output_shape [5, 13]
        : memref<65xi32> into memref<5x13xi32>
      affine.for %i = 0 to 64 {
        %a = affine.load %rows[%i floordiv 13, %i mod 13] : memref<5x13xi32>
        %b = affine.load %B[%i] : memref<64xi32>
        %sum = arith.addi %a, %b : i32
        affine.store %sum, %next[%i] : memref<64xi32, strided<[1], offset: 1>>
      }
      return
    }""")
    A = np.zeros(65, np.int32)
    compile_module(source).f(A, np.ones(64, np.int32))
    assert A.tolist() == list(range(65))


def test_vectorized_store_of_one_truncated_lane_stays_narrow():
    """With AVX-512, LLVM 22 would store 4 bytes for the constant mask of each unrolled vector."""
    source = use_floor("""func.func @f(%A: memref<64xi32>, %B: memref<64xi8>) {
      %c5 = arith.constant 5 : index
      %c32 = arith.constant 32 : index
      affine.for %i = 0 to 64 {
        %remainder = arith.remui %i, %c32 : index
        %is_stored = arith.cmpi eq, %remainder, %c5 : index
        scf.if %is_stored {
          %a = memref.load %A[%i] : memref<64xi32>
          %b = arith.trunci %a : i32 to i8
          memref.store %b, %B[%i] : memref<64xi8>
        }
      }
      return
    }""")
    assembly = compile_to_assembly(source, "sapphirerapids")
    assert re.search(r"vpmovdb.*\{%k", assembly)
    assert not re.search(r"movl\s+%\w+, (5|37)\(", assembly)


def test_other_threads_cannot_use_llvm_while_global_option_is_changed(monkeypatch):
    lock, set_option, states = llvm.ffi.lib._lock._lock, llvm.set_option, []

    def record_lock_state(name, option):
        states.append((option, lock._is_owned()))
        set_option(name, option)

    monkeypatch.setattr(llvm, "set_option", record_lock_state)
    machine = choose_machine(None)
    generate_code(CodeRequest("", machine.triple, machine.cpu, machine.features, assembly=True))
    assert states == [("-hoist-runtime-checks=false", True), ("-hoist-runtime-checks=true", True)]


def test_results_agree_on_both_sides_of_size_threshold():
    program = compile_module(ROW_SUMS, threads=1)
    assert "small sizes are left to LLVM" in program.remarks[0]
    for n, m in ((0, 0), (1, 1), (3, 500), (500, 1), (70, 70)):
        A = np.random.default_rng(n).random((n, m), np.float32)
        program.f(n, m, A, sums := np.zeros(n, np.float32))
        assert sums.tolist() == [np.cumsum(row)[-1] for row in A]
