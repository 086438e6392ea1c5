"""Runs loops whose lanes depend on each other, on NaN, ties, signed zeros and wrapping integers."""

import numpy as np
import pytest
from support.loops import (
    assert_matches_unoptimized,
    make_function,
    make_random_array,
    make_vector_schedule,
)

from vdialects.errors import RunError
from vdialects.tools.jit import compile_module

SIZES = (0, 1, 7, 64, 65, 200)


def make_loop(type, body):
    """Return a loop in which `%x` is `X[i]`, and `%old` and `%k` are `S[0]` and `K[0]`."""
    array = f"memref<?x{type}>"
    return make_function(
        f"%n: index, %X: {array}, %Y: {array}, %S: {array}, %K: memref<?xi32>",
        f"""%zero = arith.constant 0{".0" * (type[0] == "f")} : {type}
        %one = arith.constant 1 : i32
        affine.for %i = 0 to %n {{
          %x = affine.load %X[%i] : {array}
          %old = affine.load %S[0] : {array}
          %k = affine.load %K[0] : memref<?xi32>
          {body.replace("!A", array).replace("!T", type)}
        }}""",
    )


def make_calls(rows, initial_values):
    return [
        (n, row[: max(n, 1)], np.ones_like(row), np.array([initial], row.dtype), np.int32([0]))
        for n in SIZES
        for row in rows
        for initial in initial_values
    ]


def make_float_calls():
    rng = np.random.default_rng(0)
    alphabets = [0.0, -0.0], [0.0, -0.0, -1, np.nan], [1, 2, 3], [-np.inf, np.inf, np.nan], [np.nan]
    rows = [*(rng.choice(values, 200) for values in alphabets), rng.random(200), np.arange(200)]
    return make_calls([row.astype(np.float32) for row in rows], [-0.0, np.nan, -np.inf, np.inf])


SELECT = """%c = arith.cmpf {}, %x, %old : !T
    %new = arith.select %c, %x, %old : !T
    affine.store %new, %S[0] : !A
"""
INDEX = """%i32 = arith.index_cast %i : index to i32
    %index = arith.select %c, %i32, %k : i32
    affine.store %index, %K[0] : memref<?xi32>
"""
SCAN = "affine.store %new, %Y[%i] : !A"
FILTER = """%c = arith.cmpi sgt, %x, %zero : !T
    %next = scf.if %c -> i32 {
      %index = arith.index_cast %k : i32 to index
      memref.store %x, %Y[%index] : !A
      %more = arith.addi %k, %one : i32
      scf.yield %more : i32
    } else {
      scf.yield %k : i32
    }
    affine.store %next, %K[0] : memref<?xi32>
"""


@pytest.mark.parametrize(
    ("predicate", "user", "lane_count"),
    [
        ("ogt", "", 16),
        ("uge", "", 16),
        ("olt", INDEX, 64),
        ("oge", INDEX, 16),
        ("ult", INDEX, 64),
        ("ole", SCAN, 16),
        ("ugt", SCAN, 6),
    ],
)
def test_selected_extremum_keeps_nan_ties_and_signed_zeros(predicate, user, lane_count):
    source = make_loop("f32", SELECT.format(predicate) + user)
    assert_matches_unoptimized(source, make_float_calls(), make_vector_schedule(lane_count))


@pytest.mark.parametrize(("type", "op"), [("i8", "addi"), ("i32", "subi"), ("i64", "maxui")])
def test_exclusive_scan_wraps_as_the_source_does(type, op):
    body = f"""%new = arith.{op} %old, %x : !T
        affine.store %new, %S[0] : !A
        affine.store %old, %Y[%i] : !A"""
    calls = make_calls([make_random_array(f"int{type[1:]}", 200)], [0, -1])
    assert_matches_unoptimized(make_loop(type, body), calls, make_vector_schedule(32))


@pytest.mark.parametrize("type", ["i8", "i32", "i64"])
def test_filter_writes_only_the_selected_elements(type):
    rng, dtype = np.random.default_rng(0), f"int{type[1:]}"
    values = rng.integers(1, 100, 200)
    rows = [
        np.where(rng.random(200) < share, values, 0).astype(dtype) for share in (0, 0.1, 0.6, 1)
    ]
    assert "vectorised" in assert_matches_unoptimized(
        make_loop(type, FILTER), make_calls(rows, [0])
    )


def test_filter_raises_only_if_the_output_is_too_short():
    program, ones = compile_module(make_loop("i32", FILTER)), np.ones(256, np.int32)
    assert "vectorised" in program.remarks[0]
    values, output = np.int32(np.arange(256) % 2), np.zeros(129, np.int32)
    program.f(256, values, output[:128], ones[:1].copy(), np.int32([0]))
    with pytest.raises(RunError, match="a subscript is outside"):
        program.f(256, ones, output[:128], ones[:1].copy(), np.int32([0]))
    assert output[128] == 0
