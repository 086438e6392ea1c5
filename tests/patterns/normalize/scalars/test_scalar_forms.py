"""Loops with allocas, explicit counters or invariant loads are vectorised, with equal results."""

import numpy as np
import pytest
from support.loops import assert_matches_unoptimized, make_function, make_random_array
from xdsl.context import Context

from vdialects.errors import RunError
from vdialects.patterns.normalize.passes import NormalizePass
from vdialects.tools.frontend import load_module
from vdialects.tools.jit import compile_module

FLOATS, INTEGERS = "memref<?xf32>", "memref<?xi32>"
CONSTANTS = """%c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %one = arith.constant 1 : i32"""
OFFSET_COPY = make_function(
    f"%m: index, %n: index, %K: {INTEGERS}, %A: {INTEGERS}, %B: {INTEGERS}",
    f"""{CONSTANTS}
    scf.for %t = %c0 to %m step %c1 {{
      scf.for %i = %c0 to %n step %c1 {{
        %slot = memref.load %K[%c0] : {INTEGERS}
        %s = arith.index_cast %slot : i32 to index
        %offset = memref.load %K[%s] : {INTEGERS}
        %k = arith.index_cast %offset : i32 to index
        %j = arith.addi %i, %k : index
        %x = memref.load %A[%i] : {INTEGERS}
        memref.store %x, %B[%j] : {INTEGERS}
      }}
    }}""",
)


def test_cursor_in_alloca_through_two_while_loops_is_vectorised():
    source = make_function(
        f"%m: index, %n: index, %A: memref<?x?xf32>, %B: {FLOATS}, %count: memref<i32>",
        f"""{CONSTANTS}
        %k = memref.alloca() : memref<i32>
        memref.store %one, %k[] : memref<i32>
        %rows = scf.while (%a = %c0) : (index) -> index {{
          %is_row = arith.cmpi slt, %a, %m : index
          scf.condition(%is_row) %a : index
        }} do {{ ^bb0(%i: index):
          %columns = scf.while (%b = %c0) : (index) -> index {{
            %is_column = arith.cmpi slt, %b, %n : index
            scf.condition(%is_column) %b : index
          }} do {{ ^bb0(%j: index):
            %cursor = memref.load %k[] : memref<i32>
            %at = arith.index_cast %cursor : i32 to index
            %x = memref.load %A[%i, %j] : memref<?x?xf32>
            %y = arith.mulf %x, %x : f32
            memref.store %y, %B[%at] : {FLOATS}
            %following = arith.addi %cursor, %one : i32
            memref.store %following, %k[] : memref<i32>
            %next_j = arith.addi %j, %c1 : index
            scf.yield %next_j : index
          }}
          %next_i = arith.addi %i, %c1 : index
          scf.yield %next_i : index
        }}
        %last = memref.load %k[] : memref<i32>
        memref.store %last, %count[] : memref<i32>""",
    )
    calls = [
        (m, n, make_random_array("f4", 5, 70), np.zeros(size + 1, "f4"), np.zeros((), "i4"))
        for m, n, size in [(5, 70, 350), (3, 9, 27), (0, 9, 0), (3, -2, 0), (-1, -1, 0)]
    ]
    assert "S0 vectorised" in assert_matches_unoptimized(source, calls)


def test_invariant_loads_become_parameters_and_empty_nest_reads_nothing():
    A, B = make_random_array("i4", 100), np.zeros(103, "i4")
    calls = [(2, 100, np.array([1, 3], "i4"), A, B)]
    calls += [(m, n, np.zeros(0, "i4"), A, B) for m, n in [(0, 5), (5, 0)]]
    assert "vectorised i" in assert_matches_unoptimized(OFFSET_COPY, calls)


def test_invariant_load_is_repeated_when_nest_overwrites_it():
    results = []
    for optimize in (False, True):
        B = np.zeros(120, "i4")
        B[40:44] = 1, 2, 0, 0
        compile_module(OFFSET_COPY, optimize).f(1, 100, B[40:], np.arange(100, dtype="i4") % 5, B)
        results.append(B.tolist())
    assert results[0] == results[1]
    assert results[0][2:102] != list(np.arange(100) % 5)


def test_preceding_load_is_repeated_when_nest_after_empty_nest_overwrites_it():
    loops = "".join(
        f"""scf.for %i = %c0 to {bound} step %c1 {{
          %k = memref.load %K[%c0] : memref<?xindex>
          %j = arith.addi %i, %k : index
          memref.store %j, %B[%j] : memref<?xindex>
          memref.store %c1, %C[%i] : memref<?xindex> }}"""
        for bound in ("%m", "%n")
    )
    source = make_function(
        "%m: index, %n: index, %K: memref<?xindex>, %B: memref<?xindex>, %C: memref<?xindex>",
        f"""{CONSTANTS}
        %first = memref.load %K[%c0] : memref<?xindex>
        {loops}
        memref.store %first, %C[%c0] : memref<?xindex>""",
    )
    B, C = np.zeros(101, "i8"), np.zeros(100, "i8")
    compile_module(source).f(0, 100, C, B, C)
    assert B.tolist() == [0, 0, *range(2, 101)]


def test_invariant_load_out_of_bounds_is_run_error():
    A = np.zeros(10, "i4")
    with pytest.raises(RunError, match="outside %K"):
        compile_module(OFFSET_COPY).f(1, 10, np.array([2, 0], "i4"), A, A.copy())


def test_invariant_division_stays_in_loop_that_may_be_empty():
    source = make_function(
        f"%n: index, %d: i32, %A: {INTEGERS}",
        f"""{CONSTANTS}
        scf.for %i = %c0 to %n step %c1 {{
          %q = arith.divsi %one, %d : i32
          memref.store %q, %A[%i] : {INTEGERS}
        }}""",
    )
    function, A = compile_module(source).f, np.ones(4, "i4")
    function(0, 0, A)
    assert A.tolist() == [1] * 4
    with pytest.raises(RunError, match="division"):
        function(1, 0, A)


def test_loop_outside_any_function_keeps_its_result():
    module = load_module(f"""{CONSTANTS}
        %r = scf.for %i = %c0 to %c1 step %c1 iter_args(%a = %one) -> i32 {{
          %b = arith.muli %a, %a : i32
          scf.yield %b : i32
        }}
        vector.print %r : i32""")
    expected = str(module)
    NormalizePass().apply(Context(), module)
    assert str(module) == expected


def test_repeated_squares_of_a_constant_difference_wrap():
    squares = "\n".join(f"%x{k + 1} = arith.muli %x{k}, %x{k} : index" for k in range(40))
    source = f"""func.func @f(%n: index) -> index {{ {CONSTANTS}
        %r = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %c0) -> index {{
          %i1 = arith.addi %i, %c1 : index
          %i2 = arith.addi %i1, %c1 : index
          %i3 = arith.addi %i2, %c1 : index
          %x0 = arith.subi %i3, %i : index
          {squares}
          %next = arith.addi %sum, %x40 : index
          scf.yield %next : index
        }}
        return %r : index }}"""
    NormalizePass().apply(Context(), module := load_module(source))
    assert compile_module(module, optimize=False).f(5) % 2**64 == 5 * pow(3, 2**40, 2**64) % 2**64


def test_increment_that_is_first_op_of_inner_loop_is_hoisted():
    module = load_module(f"""func.func @f(%n: index) -> index {{ {CONSTANTS}
        %r = scf.for %i = %c0 to %n step %c1 iter_args(%outer = %c0) -> index {{
          %s = scf.for %j = %c0 to %n step %c1 iter_args(%inner = %outer) -> index {{
            %square = arith.muli %i, %i : index
            %next = arith.addi %inner, %square : index
            scf.yield %next : index
          }}
          scf.yield %s : index
        }}
        return %r : index }}""")
    NormalizePass().apply(Context(), module)
    assert str(module).count("scf.for") == 1
    assert compile_module(module, optimize=False).f(4) == 4 * (0 + 1 + 4 + 9)
