"""Loops under conditions on data."""

import numpy as np
import pytest
from support.loops import assert_matches_unoptimized, make_function, make_random_array

FLOATS = "memref<?xf32>"


def make_guarded_sum(trip_count):
    """Return a sum over a window that starts at `i`, which only the guard keeps within `%W`."""
    return make_function(
        f"%n: index, %A: {FLOATS}, %W: {FLOATS}, %B: {FLOATS}",
        f"""%zero = arith.constant 0.0 : f32
        affine.for %i = 0 to %n {{
          %a = affine.load %A[%i] : {FLOATS}
          %is_positive = arith.cmpf ogt, %a, %zero : f32
          scf.if %is_positive {{
            %sum = affine.for %k = 0 to {trip_count} iter_args(%partial = %a) -> f32 {{
              %w = affine.load %W[%i + %k] : {FLOATS}
              %next = arith.addf %partial, %w : f32
              affine.yield %next : f32
            }}
            affine.store %sum, %B[%i] : {FLOATS}
          }}
        }}""",
    )


@pytest.mark.parametrize("trip_count", [26, 1000])
def test_guarded_sum_is_vectorised_along_outer_loop(trip_count):
    def make_arguments(n, active_count):
        A = make_random_array("f4", n)
        A[active_count:] = np.nan
        return n, A, make_random_array("f4", active_count + trip_count), make_random_array("f4", n)

    calls = [make_arguments(*sizes) for sizes in [(1, 1), (300, 300), (300, 70), (300, 0)]]
    remarks = assert_matches_unoptimized(make_guarded_sum(trip_count), calls, cpu="znver3")
    assert "left to LLVM" not in remarks
    assert any("S2" in part and "vectorised i" in part for part in remarks.split(";"))


def test_division_under_nested_guards_does_not_trap():
    integers = "memref<?xi32>"
    source = make_function(
        f"%n: index, %A: {integers}, %B: {integers}",
        f"""%zero = arith.constant 0 : i32
        affine.for %i = 0 to %n {{
          %a = affine.load %A[%i] : {integers}
          %b = affine.load %B[%i] : {integers}
          %is_divisor = arith.cmpi sgt, %a, %zero : i32
          %result = scf.if %is_divisor -> i32 {{
            %quotient = arith.divsi %b, %a : i32
            %is_large = arith.cmpi sgt, %quotient, %a : i32
            %inner = scf.if %is_large -> i32 {{
              scf.yield %quotient : i32
            }} else {{
              %last = affine.for %k = 0 to 30 iter_args(%x = %b) -> i32 {{
                %part = arith.divsi %x, %a : i32
                %next = arith.xori %part, %quotient : i32
                affine.yield %next : i32
              }}
              scf.yield %last : i32
            }}
            scf.yield %inner : i32
          }} else {{
            scf.yield %a : i32
          }}
          affine.store %result, %B[%i] : {integers}
        }}""",
    )
    calls = [(n, make_random_array("i4", n) % 3, make_random_array("i4", n)) for n in (1, 77)]
    assert "left to LLVM" not in assert_matches_unoptimized(source, calls)


def test_inner_mask_is_cleared_in_both_parts_of_nonconvex_domain():
    source = make_function(
        f"%n: index, %skipped: index, %A: {FLOATS}, %B: {FLOATS}",
        f"""%zero = arith.constant 0.0 : f32
        affine.for %i = 0 to %n {{
          %is_included = arith.cmpi ne, %i, %skipped : index
          scf.if %is_included {{
            %a = affine.load %A[%i] : {FLOATS}
            %is_positive = arith.cmpf ogt, %a, %zero : f32
            scf.if %is_positive {{
              %b = affine.load %B[%i] : {FLOATS}
              %is_less = arith.cmpf olt, %b, %a : f32
              scf.if %is_less {{
                affine.for %k = 0 to 30 {{
                  %old = affine.load %B[%i] : {FLOATS}
                  %new = arith.subf %old, %a : f32
                  affine.store %new, %B[%i] : {FLOATS}
                }}
              }}
            }}
          }}
        }}""",
    )
    calls = [(99, k, make_random_array("f4", 99), make_random_array("f4", 100)) for k in (0, 50)]
    assert "left to LLVM" not in assert_matches_unoptimized(source, calls)


@pytest.mark.parametrize("subscripts", ["%k, %i", "%i, %k", "%k, %n - %i"])
def test_sparse_guard_runs_only_active_lanes(subscripts):
    integers, matrix = "memref<?xi32>", "memref<?x?xi32>"
    source = make_function(
        f"%n: index, %A: {integers}, %M: {matrix}",
        f"""%zero = arith.constant 0 : i32
        affine.for %i = 0 to %n {{
          %a = affine.load %A[%i] : {integers}
          %is_active = arith.cmpi sgt, %a, %zero : i32
          scf.if %is_active {{
            %last:2 = affine.for %k = 0 to 40 iter_args(%x = %a, %sum = %a) -> (i32, i32) {{
              %m = affine.load %M[{subscripts.replace("%n", "symbol(%n)")}] : {matrix}
              %next = arith.subi %m, %x : i32
              %more = arith.addi %sum, %next : i32
              affine.yield %next, %more : i32, i32
            }}
            %result = arith.xori %last#0, %last#1 : i32
            affine.store %result, %A[%i] : {integers}
          }}
        }}""",
    )
    calls = [
        (150, (np.arange(150) % period == 1).astype("i4"), make_random_array("i4", 151, 151))
        for period in (1, 2, 9, 50)
    ]
    assert_matches_unoptimized(source, calls)
