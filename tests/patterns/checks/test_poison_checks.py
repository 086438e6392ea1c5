"""Poison that reaches a subscript, a divisor or a branch cannot bypass the run-time checks."""

from contextlib import suppress

import numpy as np
import pytest
from random_tests.guard_pages import allocate_with_guard_pages

from vdialects.errors import ArgumentError, RunError
from vdialects.tools.jit import compile_module

SOURCE = """func.func @f(%N: memref<i32>, %A: memref<8xi32>) {{
  %n = memref.load %N[] : memref<i32>
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  {definition}
  {use}
  memref.store %one, %A[%c1] : memref<8xi32>
  return
}}"""
DEFINITIONS = {
    "poison": "%p = ub.poison : i32",
    "undef": "%p = llvm.mlir.undef : i32",
    "wide shift": "%k = arith.constant 40 : i32\n%p = arith.shli %n, %k : i32",
    "overflow": """%k = arith.constant 2147483647 : i32
        %p = arith.addi %k, %one overflow<nsw> : i32""",
    "uninitialised": """%C = memref.alloca() : memref<2xi32>
        memref.store %n, %C[%c0] : memref<2xi32>
        %p = memref.load %C[%c1] : memref<2xi32>""",
    "stored poison": """%C = memref.alloca() : memref<i32>
        %k = arith.constant 40 : i32
        %q = arith.shrui %n, %k : i32
        memref.store %q, %C[] : memref<i32>
        %p = memref.load %C[] : memref<i32>""",
    "lane": """%k = arith.constant 9 : index
        %v = vector.broadcast %n : i32 to vector<4xi32>
        %p = vector.extract %v[%k] : i32 from vector<4xi32>""",
    "row": """%v = ub.poison : vector<2x4xindex>
        %q = vector.extract %v[1, 2] : index from vector<2x4xindex>
        %p = arith.index_cast %q : index to i32""",
    "NaN": """%x = arith.constant 0x7fc00000 : f32
        %y = arith.sitofp %n : i32 to f32
        %z = arith.addf %x, %y fastmath<nnan> : f32
        %q = arith.cmpf olt, %z, %y : f32
        %p = arith.extui %q : i1 to i32""",
}
USES = {
    "branch": """%c = arith.cmpi eq, %p, %one : i32
        scf.if %c { memref.store %one, %A[%c0] : memref<8xi32> }""",
    "subscript": """%i = arith.index_cast %p : i32 to index
        memref.store %one, %A[%i] : memref<8xi32>""",
    "divisor": """%r = arith.divui %n, %p : i32
        memref.store %r, %A[%c0] : memref<8xi32>""",
}


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize("definition", DEFINITIONS)
def test_call_with_poison_completes_or_raises(definition, use):
    program = compile_module(SOURCE.format(definition=DEFINITIONS[definition], use=USES[use]))
    array = allocate_with_guard_pages(8, np.int32, at_end=True)
    with suppress(ArgumentError, RunError):
        program.f(np.array(5, np.int32), array)
        assert array[1] == 1


def test_overflow_flag_does_not_remove_check():
    definition = """%square = arith.muli %n, %n overflow<nsw> : i32
        %last = arith.constant 7 : i32
        %p = arith.minsi %square, %last : i32"""
    program = compile_module(SOURCE.format(definition=definition, use=USES["subscript"]))
    array = allocate_with_guard_pages(8, np.int32, at_end=True)
    program.f(np.array(2, np.int32), array)
    assert array.tolist() == [0, 1, 0, 0, 1, 0, 0, 0]
    with pytest.raises(RunError, match="a subscript is outside %A"):
        program.f(np.array(46341, np.int32), array)
