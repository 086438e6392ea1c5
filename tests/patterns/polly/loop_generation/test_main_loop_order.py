"""The main loops of an isolate run in the order of their ranges, whichever of them are present."""

from itertools import permutations

import numpy as np
import pytest
from support.loops import assert_matches_unoptimized, make_function, make_isolate


@pytest.mark.parametrize("ranges", list(permutations(["10 to 20", "%n to 10", "20 to %n"])))
def test_main_loops_preserve_results_when_ranges_are_mutually_exclusive(ranges):
    loops = "\n".join(
        f"affine.for %i = {bounds} {{ affine.store %one, %A[{row}, %i] : memref<3x30xi32> }}"
        for row, bounds in enumerate(ranges)
    )
    source = make_function(
        "%n: index, %A: memref<3x30xi32>", f"%one = arith.constant 1 : i32\n{loops}"
    )
    fused = """polly.band "c" = {S0 = "i", S1 = "i", S2 = "i"} {
      polly.run @S0  polly.run @S1  polly.run @S2
    }"""
    calls = [(n, np.zeros((3, 30), "i4")) for n in (3, 15, 27)]
    assert_matches_unoptimized(source, calls, make_isolate(fused, fused))


def test_loop_over_many_phases_defines_its_constants_first():
    ranges = ["%n to 10", "13 to 20", "23 to 30"]
    loops = "\n".join(
        f"affine.for %i = {bounds} {{ affine.store %one, %A[%i] : memref<30xi32> }}"
        for bounds in ranges
    )
    loops += "affine.for %i = 0 to 30 step 7 { affine.store %one, %A[%i] : memref<30xi32> }"
    source = make_function(
        "%n: index, %A: memref<30xi32>", f"%one = arith.constant 1 : i32\n{loops}"
    )
    fused = """polly.band "c" = {S0 = "i", S1 = "i", S2 = "i", S3 = "7i"} {
      polly.run @S0  polly.run @S1  polly.run @S2  polly.run @S3
    }"""
    assert_matches_unoptimized(
        source, [(n, np.zeros(30, "i4")) for n in (3, 15)], make_isolate(fused, fused)
    )
