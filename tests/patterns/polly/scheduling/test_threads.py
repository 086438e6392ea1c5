"""Each way of distributing a loop over threads gives the same bits as one thread."""

import numpy as np
import pytest
from harness.kernel_suite import KERNELS, copy_arguments
from random_tests.targets import force_threads
from support.loops import assert_matches_unoptimized, make_bands, make_function, make_random_array

from vdialects.tools.jit import compile_module

GRID = "memref<?x?xf32>"


def make_column_recurrence(column_offset):
    return make_function(
        f"%n: index, %m: index, %A: {GRID}",
        f"""affine.for %i = 1 to %n {{ affine.for %j = 1 to %m {{
          %above = affine.load %A[%i - 1, %j - {column_offset}] : {GRID}
          %here = affine.load %A[%i, %j] : {GRID}
          %next = arith.subf %here, %above : f32
          affine.store %next, %A[%i, %j] : {GRID}
        }} }}""",
    )


@pytest.mark.parametrize("column_offset", [0, 1])
def test_column_recurrence_is_threaded_only_without_column_offset(column_offset):
    """With a nonzero `column_offset`, each strip of columns would depend on the previous strip."""
    calls = [(n, m, make_random_array("f4", n, m)) for n, m in ((1, 1), (9, 67), (40, 20_011))]
    with force_threads():
        remarks = assert_matches_unoptimized(
            make_column_recurrence(column_offset), calls, threads=3
        )
    assert ("threads" in remarks) == (column_offset == 0)


@pytest.mark.parametrize("threads", [2, 3, 5])
def test_parallel_loop_runs_every_iteration_once(threads):
    """The lengths leave a last chunk of every kind: none, short, and the only one."""
    source = make_function(
        "%n: index, %A: memref<?xi32>",
        """%one = arith.constant 1 : i32
        affine.for %i = 0 to %n {
          %count = affine.load %A[%i] : memref<?xi32>
          %more = arith.addi %count, %one : i32
          affine.store %more, %A[%i] : memref<?xi32>
        }""",
    )
    calls = [(n, make_random_array("i4", n)) for n in (2, 3, 81, 480_000, 480_001, 1_000_003)]
    with force_threads():
        assert_matches_unoptimized(source, calls, make_bands("i: parallel"), threads=threads)


def test_threaded_wavefront_over_two_spatial_axes_preserves_results():
    kernel = KERNELS["heat-3d"]
    sizes = kernel.get_sizes("large") | {"tsteps": 35}
    source, inputs = kernel.format_mlir(sizes, True), kernel.make_arguments(sizes, True)
    threaded, unoptimized = (
        compile_module(source, threads=3),
        compile_module(source, optimize=False),
    )
    assert "threads" in " ".join(threaded.remarks)
    actual, expected = copy_arguments(inputs), copy_arguments(inputs)
    threaded[kernel.function](*actual)
    unoptimized[kernel.function](*expected)
    assert all(map(np.array_equal, actual, expected, strict=True))
