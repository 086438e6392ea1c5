"""A local array that the scheduler creates has the size that the call needs."""

from dataclasses import replace

import numpy as np
import pytest
from random_tests.targets import force_threads
from support.loops import assert_matches_unoptimized, make_function, make_random_array, run_guarded

from vdialects.tools.frontend import load_module
from vdialects.tools.host_detection import get_host_machine
from vdialects.tools.jit import Program
from vdialects.tools.targets.compilation import compile_for_machine

ROW, GRID = "memref<?xi32>", "memref<?x?xi32>"


def compile_function(source, vector_bits, l1_bytes):
    """Compile `source` for a machine on which the scheduler keeps full rows of a temporary."""
    caches = {"l1_bytes": l1_bytes, "l2_bytes": 8 * l1_bytes}
    machine = replace(
        get_host_machine(), vector_bits=vector_bits, vector_registers=16, threads=3, **caches
    )
    with force_threads():
        return Program(compile_for_machine(machine, load_module(source))).f


def test_local_array_size_ignores_range_of_i32_counter():
    source = make_function(
        f"%n: index, %A: {GRID}",
        f"""%zero = arith.constant 0 : i32
        %top = arith.constant 1000 : i32
        affine.for %i = 0 to %n {{ affine.for %j = 0 to affine_map<(i) -> (i + 4)>(%i) {{
          %divisor = arith.index_cast %j : index to i32
          %positive = arith.cmpi slt, %zero, %divisor : i32
          %value = scf.if %positive -> i32 {{
            %quotient = arith.divsi %top, %divisor : i32
            scf.yield %quotient : i32
          }} else {{
            scf.yield %top : i32
          }}
          affine.store %value, %A[0, %j] : {GRID}
        }} }}""",
    )
    (A,) = run_guarded(compile_function(source, 512, 32768), (37, np.zeros((1, 40), "i4")))
    assert A[0].tolist() == [1000 // max(j, 1) for j in range(40)]


def test_local_array_indices_need_be_distinct_only_in_scop_domain():
    source = make_function(
        f"%n: index, %A: {GRID}, %B: {GRID}, %S: {ROW}",
        f"""affine.for %i = -3 to affine_map<()[n] -> (n - 1)>()[%n] {{
          affine.for %j = 0 to %n {{
            %b = affine.load %B[%i + 3, %j] : {GRID}
            affine.store %b, %S[%j] : {ROW}
          }}
          affine.for %j = 0 to %n {{
            %s = affine.load %S[%j] : {ROW}
            affine.store %s, %A[%i + 3, %j + 3] : {GRID}
          }}
        }}
        affine.for %i = 1 to %n {{ affine.for %j = -3 to 5 {{
          %a = affine.load %A[%i + 3, %j mod 3 + 3] : {GRID}
          affine.store %a, %A[3, %j + 3] : {GRID}
        }} }}""",
    )
    n = 37
    expected, B = make_random_array("i4", n + 3, n + 3), make_random_array("i4", n + 2, n)
    A, _, S = run_guarded(
        compile_function(source, 128, 4096), (n, expected, B, make_random_array("i4", n))
    )
    expected[: n + 2, 3:] = B
    expected[3, :8] = expected[n + 2, np.arange(-3, 5) % 3 + 3]
    assert (A.tolist(), S.tolist()) == (expected.tolist(), B[-1].tolist())


@pytest.mark.parametrize(
    ("limit", "sizes"), [("2000", (2**39, 0)), ("m", (2**39, 2000)), ("m", (2000, 2**39))]
)
def test_private_row_size_is_minimum_of_its_bounds(limit, sizes):
    stop = f"min affine_map<()[n, m] -> (n, {limit})>()[%n, %m]"
    row, grid = "memref<?xf32>", "memref<?x?xf32>"
    source = make_function(
        f"%n: index, %m: index, %B: {grid}, %S: {row}",
        f"""affine.for %i = 0 to 100 {{
          affine.for %j = 0 to {stop} {{
            %b = affine.load %B[%i, %j] : {grid}
            %ratio = arith.divf %b, %b : f32
            affine.store %ratio, %S[%j] : {row}
          }}
          affine.for %j = 1 to {stop} {{
            %left = affine.load %S[%j - 1] : {row}
            %here = affine.load %S[%j] : {row}
            %sum = arith.addf %left, %here : f32
            affine.store %sum, %S[%j] : {row}
          }}
          affine.for %j = 0 to {stop} {{
            %sum = affine.load %S[%j] : {row}
            affine.store %sum, %B[%i, %j] : {grid}
          }}
        }}""",
    )
    assert_matches_unoptimized(
        source,
        [(*sizes, make_random_array("f4", 100, 2000), make_random_array("f4", 2000))],
        threads=1,
    )


def test_scratch_row_is_privatized_if_any_enclosing_loop_is_parallel():
    """The loop over `b` adds to a shared sum, but the one over `c` does not."""
    cube, grid, row = "memref<?x?x?xf32>", "memref<?x?xf32>", "memref<?xf32>"
    source = make_function(
        f"%n: index, %m: index, %l: index, %A: {cube}, %S: {row}, %B: {grid}",
        f"""%zero = arith.constant 0.0 : f32
        affine.for %c = 0 to %n {{ affine.for %b = 0 to %m {{
          affine.store %zero, %S[0] : {row}
          affine.for %k = 1 to %l {{
            %left = affine.load %S[%k - 1] : {row}
            %a = affine.load %A[%c, %k, %b] : {cube}
            %sum = arith.addf %left, %a : f32
            %next = arith.divf %sum, %a : f32
            affine.store %next, %S[%k] : {row}
          }}
          affine.for %k = 0 to %l {{
            %s = affine.load %S[%k] : {row}
            %total = affine.load %B[%c, %k] : {grid}
            %more = arith.addf %total, %s : f32
            affine.store %more, %B[%c, %k] : {grid}
          }}
        }} }}""",
    )
    sizes = ((1, 1, 1), (3, 17, 5), (35, 40, 19))
    calls = [
        (
            n,
            m,
            k,
            make_random_array("f4", n, k, m),
            make_random_array("f4", k),
            make_random_array("f4", n, k),
        )
        for n, m, k in sizes
    ]
    assert "privatised" in assert_matches_unoptimized(source, calls)
