"""A checked call does not crash on values that MLIR leaves undefined, or on misaligned views."""

import subprocess
import sys

import pytest

from vdialects.tools.jit import compile_module

CALL_SCRIPT = """
import sys
import numpy as np
from vdialects.errors import RunError
from vdialects.tools.jit import compile_module
try:
    compile_module(sys.stdin.read()).f(3, np.ones(40, np.int8))
except RunError as error:
    print(error)
print("survived")
"""
UNDEFINED_VALUES = {
    "shift": "%x = arith.shli %n, %large : i64",
    "vector_shift": """%v = vector.broadcast %n : i64 to vector<2xi64>
        %amounts = arith.constant dense<[1, 99]> : vector<2xi64>
        %w = arith.shrui %v, %amounts : vector<2xi64>
        %x = vector.extract %w[1] : i64 from vector<2xi64>""",
    "lane": """%v = vector.broadcast %n : i64 to vector<2xi64>
        %lane = arith.index_cast %large : i64 to index
        %w = vector.insert %large, %v[%lane] : i64 into vector<2xi64>
        %x = vector.extract %w[%lane] : i64 from vector<2xi64>""",
    "poison": "%x = ub.poison : i64",
    "alloca": "%cell = memref.alloca() : memref<i64>\n%x = memref.load %cell[] : memref<i64>",
    "large_alloca": """%cells = memref.alloca() : memref<999xi64>
        %x = affine.load %cells[7] : memref<999xi64>""",
    "alloc": "%cell = memref.alloc() : memref<i64>\n%x = memref.load %cell[] : memref<i64>",
}


def run_in_subprocess(body):
    """Call a function with `body` in a subprocess, and return its stdout."""
    text = f"func.func @f(%n: i64, %A: memref<40xi8>) {{\n{body}\nreturn }}"
    process = subprocess.run(
        [sys.executable, "-c", CALL_SCRIPT], input=text, capture_output=True, text=True, timeout=120
    )
    assert process.returncode == 0, process.stderr
    return process.stdout


@pytest.mark.parametrize("name", UNDEFINED_VALUES)
def test_branch_on_undefined_value_takes_one_successor(name):
    output = run_in_subprocess(
        f"""%large = arith.constant 99 : i64
        {UNDEFINED_VALUES[name]}
        %condition = arith.cmpi eq, %x, %n : i64
        scf.if %condition {{
          vector.print str "then "
        }} else {{
          vector.print %n : i64 punctuation <no_punctuation>
        }}"""
    )
    assert output in ("then survived\n", "3survived\n")


@pytest.mark.parametrize("op", ["alloc", "alloca"])
def test_loading_uninitialized_memref_is_error(op):
    output = run_in_subprocess(
        f"""%table = memref.{op}() : memref<2xmemref<i64>>
        %i = arith.constant 0 : index
        %cell = memref.load %table[%i] : memref<2xmemref<i64>>
        %x = memref.load %cell[] : memref<i64>
        vector.print %x : i64"""
    )
    assert "the loaded memref is not initialised" in output


def test_view_of_wide_integers_may_start_at_any_byte():
    output = run_in_subprocess(
        """%c1 = arith.constant 1 : index
        %view = memref.view %A[%c1][] : memref<40xi8> to memref<2xi128>
        %zero = arith.constant 0 : i128
        affine.store %zero, %view[0] : memref<2xi128>
        %byte = affine.load %A[16] : memref<40xi8>
        vector.print %byte : i8"""
    )
    assert output == "0\nsurvived\n"


def test_alloca_scope_frees_llvm_allocas():
    text = """func.func private @strlen(!llvm.ptr) -> i64
    func.func @f(%n: i64, %bytes: i64) -> i64 {
      %zero = arith.constant 0 : i64
      %one = arith.constant 1 : i64
      %count = scf.for %i = %zero to %n step %one iter_args(%sum = %zero) -> i64 : i64 {
        %length = memref.alloca_scope -> i64 {
          %text = llvm.alloca %bytes x i8 : (i64) -> !llvm.ptr
          %letter = arith.constant 65 : i64
          llvm.store volatile %letter, %text : i64, !llvm.ptr
          %found = func.call @strlen(%text) : (!llvm.ptr) -> i64
          memref.alloca_scope.return %found : i64
        }
        %next = arith.addi %sum, %length : i64
        scf.yield %next : i64
      }
      return %count : i64
    }"""
    assert compile_module(text).f(1 << 18, 1 << 13) == 1 << 18
