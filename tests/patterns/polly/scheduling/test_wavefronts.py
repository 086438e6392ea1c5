"""Edit distance is a vector wavefront in each way of storing its rows, with the same results."""

import numpy as np
import pytest
from support.loops import assert_matches_unoptimized, make_random_array

CELL = """
    %x = affine.load %a[%i] : memref<?xi8>
    %y = affine.load %b[%j] : memref<?xi8>
    %match = arith.cmpi eq, %x, %y : i8
    %cell = scf.if %match -> i32 {
      scf.yield %diagonal : i32
    } else {
      %nearest = arith.minsi %above, %left : i32
      %least = arith.minsi %nearest, %diagonal : i32
      %sum = arith.addi %least, %one : i32
      scf.yield %sum : i32
    }"""
SWEEP = f"""
    affine.for %j = 1 to %n {{
      %diagonal = affine.load %previous[%j - 1] : !row
      %above = affine.load %previous[%j] : !row
      %left = affine.load %current[%j - 1] : !row
      {CELL}
      affine.store %cell, %current[%j] : !row
    }}"""
BODIES = {
    "in place": f"""
      affine.for %i = 1 to %m {{
        %corner = affine.load %P[0] : !row
        affine.store %one, %P[0] : !row
        %last = affine.for %j = 1 to %n iter_args(%diagonal = %corner) -> i32 {{
          %above = affine.load %P[%j] : !row
          %left = affine.load %P[%j - 1] : !row
          {CELL}
          affine.store %cell, %P[%j] : !row
          affine.yield %above : i32
        }}
      }}""",
    "copied": f"""
      affine.for %i = 1 to %m {{
        {SWEEP.replace("%previous", "%P").replace("%current", "%Q")}
        affine.for %j = 0 to %n {{
          %kept = affine.load %Q[%j] : !row
          affine.store %kept, %P[%j] : !row
        }}
      }}""",
    "swapped": f"""
      %rows:2 = affine.for %i = 1 to %m iter_args(%previous = %P, %current = %Q) -> (!row, !row) {{
        {SWEEP}
        affine.yield %current, %previous : !row, !row
      }}
      affine.store %one, %rows#0[0] : !row""",
}
SIZES = [(-(1 << 63), 1), (1, 9), (2, 1), (34, 47), (35, 48), (66, 17), (67, 131)]


@pytest.mark.parametrize("layout", BODIES)
def test_rolling_rows_are_vectorized(layout):
    source = f"""
      !row = memref<?xi32>
      func.func @f(%m: index, %n: index, %a: memref<?xi8>, %b: memref<?xi8>, %P: !row, %Q: !row) {{
        %one = arith.constant 1 : i32
        {BODIES[layout]}
        return
      }}"""
    calls = []
    for m, n in SIZES:
        strings = [make_random_array(np.int8, max(1, length)) & 3 for length in (m, n)]
        calls.append([m, n, *strings, *(make_random_array(np.int32, 2, n) >> 26)])
    assert "skewed, vectorised i" in assert_matches_unoptimized(source, calls, cpu="haswell")
