"""Piecewise affine subscripts, bounds and conditions."""

import numpy as np
import pytest
from random_tests.guard_pages import allocate_with_guard_pages
from support.loops import assert_matches_unoptimized, make_function, make_random_array
from xdsl.context import Context

from vdialects.patterns.polly.detect import DetectPass
from vdialects.tools.frontend import load_module
from vdialects.tools.jit import compile_module

# Each has the mode name of `numpy.pad`, and ops that compute %subscript from %at.
BORDER_MODES = {
    "min and max": (
        "edge",
        """%low = arith.maxsi %at, %c0 : index
        %subscript = arith.minsi %low, %last : index""",
    ),
    "selects": (
        "edge",
        """%over = arith.cmpi sge, %at, %n : index
        %high = arith.select %over, %last, %at : index
        %under = arith.cmpi slt, %at, %c0 : index
        %subscript = arith.select %under, %c0, %high : index""",
    ),
    "mirror": (
        "reflect",
        """%under = arith.cmpi slt, %at, %c0 : index
        %negated = arith.subi %c0, %at : index
        %low = arith.select %under, %negated, %at : index
        %over = arith.cmpi sgt, %low, %last : index
        %twice = arith.addi %last, %last : index
        %back = arith.subi %twice, %low : index
        %subscript = arith.select %over, %back, %low : index""",
    ),
    "remainder": (
        "wrap",
        """%positive = arith.addi %at, %n : index
        %subscript = arith.remsi %positive, %n : index""",
    ),
}


def make_box_filter(mode, radius):
    return f"""func.func @f(%n: index, %A: memref<?xi32>, %B: memref<?xi32>) {{
      %c0 = arith.constant 0 : index
      %zero = arith.constant 0 : i32
      %last = affine.apply affine_map<()[n] -> (n - 1)>()[%n]
      affine.for %i = 0 to %n {{
        %sum = affine.for %k = -{radius} to {radius + 1} iter_args(%so_far = %zero) -> i32 {{
          %at = arith.addi %i, %k : index
          {BORDER_MODES[mode][1]}
          %a = memref.load %A[%subscript] : memref<?xi32>
          %next = arith.addi %so_far, %a : i32
          affine.yield %next : i32
        }}
        affine.store %sum, %B[%i] : memref<?xi32>
      }}
      return
    }}"""


@pytest.mark.parametrize("radius", [1, 6])
@pytest.mark.parametrize("mode", BORDER_MODES)
def test_filter_has_affine_interior_and_correct_borders(mode, radius):
    source = make_box_filter(mode, radius)
    DetectPass().apply(Context(), module := load_module(source))
    statements = [str(op) for op in module.walk() if op.name == "polly.stmt"]
    assert any("%A" in text and '"[_]"' not in text for text in statements)
    program = compile_module(source)
    for n in (radius + 1, 2 * radius + 1, 150):
        A, B = (
            allocate_with_guard_pages(n, "i4", at_end=n % 2),
            allocate_with_guard_pages(n, "i4", at_end=True),
        )
        A[:] = np.random.default_rng(n).integers(0, 1000, n)
        program.f(n, A, B)
        padded = np.pad(A, radius, BORDER_MODES[mode][0])
        np.testing.assert_array_equal(B, np.convolve(padded, np.ones(2 * radius + 1), "valid"))


# Each redefines some of %row, %column, %stop and %is_taken, whose defaults add nothing piecewise.
PIECEWISE_USES = {
    "row of written array": {"row": "arith.maxsi %above, %c0 : index"},
    "upper bound": {"stop": "arith.maxsi %i, %half : index"},
    "distance as subscript": {"column": "math.absi %difference : index"},
    "band": {"is_taken": "arith.cmpi slt, %distance, %half : index"},
}


@pytest.mark.parametrize("use", PIECEWISE_USES)
def test_piecewise_index_becomes_affine_and_preserves_results(use):
    defaults = {
        "row": "arith.addi %i, %c0 : index",
        "stop": "arith.addi %n, %c0 : index",
        "column": "arith.addi %j, %c0 : index",
        "is_taken": "arith.constant true",
    }
    ops, matrix = defaults | PIECEWISE_USES[use], "memref<?x?xi32>"
    source = make_function(
        f"%n: index, %half: index, %A: {matrix}",
        f"""%c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        scf.for %i = %c0 to %n step %c1 {{
          %above = arith.subi %i, %c1 : index
          %row = {ops["row"]}
          %stop = {ops["stop"]}
          scf.for %j = %c0 to %stop step %c1 {{
            %difference = arith.subi %i, %j : index
            %distance = math.absi %difference : index
            %column = {ops["column"]}
            %is_taken = {ops["is_taken"]}
            scf.if %is_taken {{
              %a = memref.load %A[%row, %column] : {matrix}
              %b = arith.muli %a, %a : i32
              memref.store %b, %A[%i, %j] : {matrix}
            }}
          }}
        }}""",
    )
    DetectPass().apply(Context(), module := load_module(source))
    statements = [op for op in module.walk() if op.name == "polly.stmt"]
    assert {len(op.iterators) for op in statements} == {2}
    assert not any("_]" in str(op) or "[_" in str(op) or "scf.if" in str(op) for op in statements)
    calls = [(n, n // 2, make_random_array("i4", n, n)) for n in (1, 2, 45)]
    assert_matches_unoptimized(source, calls)
