"""Checks the limits of vector copies: unusual lanes, and the memory that they may touch."""

import ctypes
import mmap

import numpy as np
import pytest
from random_tests.targets import force_schedules
from support.loops import (
    assert_matches_unoptimized,
    load_with_schedule,
    make_bands,
    make_function,
    make_random_array,
    make_vector_schedule,
)
from xdsl.context import Context

from vdialects.patterns.polly.detect import DetectPass
from vdialects.tools.frontend import load_module
from vdialects.tools.jit import compile_module


def make_prefix_sum(type):
    return make_function(
        "%n: index, %X: memref<?xi64>, %Y: memref<?xi64>",
        f"""%zero = arith.constant 0 : {type}
        %total = affine.for %i = 0 to %n iter_args(%old = %zero) -> {type} {{
          %wide = affine.load %X[%i] : memref<?xi64>
          %x = arith.trunci %wide : i64 to {type}
          %new = arith.addi %old, %x : {type}
          %y = arith.extsi %new : {type} to i64
          affine.store %y, %Y[%i] : memref<?xi64>
          affine.yield %new : {type}
        }}""",
    )


@pytest.mark.parametrize("type", ["i12", "i24"])
def test_scan_of_lanes_that_do_not_divide_a_register(type):
    calls = [(70, make_random_array(np.int64, 70), np.zeros(70, np.int64))]
    schedule = make_vector_schedule(16).replace("S0", "S1")
    assert_matches_unoptimized(make_prefix_sum(type), calls, f"polly.run @S0 {schedule}")


@pytest.mark.parametrize(
    "view",
    [
        "memref.cast %T : memref<?xi8> to memref<16xi8>",
        "memref.reinterpret_cast %T to offset: [0], sizes: [16], strides: [1]"
        " : memref<?xi8> to memref<16xi8>",
        "memref.subview %T[0] [16] [1] : memref<?xi8> to memref<16xi8>",
    ],
)
def test_lookup_stays_inside_the_array_of_a_longer_view(view):
    source = make_function(
        "%n: index, %T: memref<?xi8>, %X: memref<?xi8>, %Y: memref<?xi8>",
        f"""%V = {view}
        %low = arith.constant 15 : i8
        affine.for %i = 0 to %n {{
          %x = affine.load %X[%i] : memref<?xi8>
          %digit = arith.andi %x, %low : i8
          %k = arith.index_cast %digit : i8 to index
          %y = memref.load %V[%k] : memref<16xi8>
          affine.store %y, %Y[%i] : memref<?xi8>
        }}""",
    )
    digits = np.int8(np.arange(64) % 10)
    calls = [(64, make_random_array(np.int8, 10), digits, digits)]
    assert_matches_unoptimized(source, calls, make_vector_schedule(32))


def test_guarded_load_stays_inside_the_array_of_a_shifted_view():
    view = "memref<?xi32, strided<[1], offset: ?>>"
    source = make_function(
        "%n: index, %offset: index, %A: memref<?xi32>, %Y: memref<?xi32>",
        f"""%V = memref.subview %A[%offset] [%n] [1] : memref<?xi32> to {view}
        %zero = arith.constant 0 : i32
        affine.for %i = 0 to %n {{
          %x = affine.load %V[%i + 1] : {view}
          %c = arith.cmpi ne, %x, %zero : i32
          %y = scf.if %c -> i32 {{
            %previous = affine.load %V[%i] : {view}
            scf.yield %previous : i32
          }} else {{
            scf.yield %x : i32
          }}
          affine.store %y, %Y[%i] : memref<?xi32>
        }}""",
    )
    values = np.arange(32, dtype=np.int32)
    calls = [(32, -1, values, values)]
    assert_matches_unoptimized(source, calls, make_vector_schedule(8), checked=False)


def test_carried_lanes_store_only_what_the_source_stores():
    """Each element has a page of its own, and those that the loop only reads are read-only."""
    stride = mmap.PAGESIZE // 4
    array = f"memref<?xi32, strided<[{stride}]>>"
    source = make_function(
        f"%n: index, %R: {array}",
        f"""affine.for %t = 0 to %n {{
          affine.for %i = 0 to 16 {{
            %x = affine.load %R[%t + 2 * %i] : {array}
            %y = affine.load %R[%t + 2 * %i + 1] : {array}
            %z = arith.muli %x, %y : i32
            %w = arith.addi %z, %x : i32
            affine.store %w, %R[%t + 2 * %i] : {array}
          }}
        }}""",
    )
    schedule = make_bands("i: tile 16", "t", "i: vector 16")
    function = compile_module(load_with_schedule(source, schedule)).f
    protect = ctypes.CDLL(None).mprotect
    protect.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]
    for trip_count in (5, 2, 1):
        row = np.frombuffer(mmap.mmap(-1, 40 * mmap.PAGESIZE), np.int32)[::stride]
        row[:] = expected = make_random_array(np.int32, 40)
        is_written = np.zeros(40, bool)
        for t in range(trip_count):
            expected[t : t + 32 : 2] *= expected[t + 1 : t + 33 : 2] + 1
            is_written[t : t + 32 : 2] = True
        for index in np.flatnonzero(~is_written):
            assert protect(row[index:].ctypes.data, mmap.PAGESIZE, mmap.PROT_READ) == 0
        function(trip_count, row)
        assert np.array_equal(row, expected)


@pytest.mark.parametrize("initial", [0, 1, 2])
def test_flag_is_folded_only_if_it_holds_zero_or_one(initial):
    source = make_function(
        "%n: index, %X: memref<?xi8>, %Y: memref<?xi8>",
        f"""%zero = arith.constant 0 : i8
        %one = arith.constant 1 : i8
        %initial = arith.constant {initial} : i8
        %last = affine.for %i = 0 to %n iter_args(%flag = %initial) -> i8 {{
          %x = affine.load %X[%i] : memref<?xi8>
          %is_letter = arith.cmpi sgt, %x, %zero : i8
          %is_clear = arith.cmpi eq, %flag, %zero : i8
          %set = arith.select %is_clear, %one, %flag : i8
          %next = arith.select %is_letter, %set, %zero : i8
          affine.store %next, %Y[%i] : memref<?xi8>
          affine.yield %next : i8
        }}""",
    )
    DetectPass().apply(Context(), module := load_module(source))
    statements = str(module).partition("schedule {")[0]
    assert ("arith.cmpi eq" in statements) == (initial == 2)
    values = make_random_array(np.int8, 70)
    values[:2] = 1
    with force_schedules():
        assert_matches_unoptimized(source, [(70, values, values)])


@pytest.mark.parametrize(("stride", "field", "type"), [(3, 1, "i32"), (4, 0, "i32"), (8, 5, "i16")])
def test_gaps_are_read_only_between_the_first_and_last_element(stride, field, type):
    """The array begins and ends with an element that is read, next to a guard page."""
    source = make_function(
        f"%n: index, %X: memref<?xi8>, %Y: memref<?x{type}>",
        f"""affine.for %i = 0 to %n {{
          %x = affine.load %X[{stride} * %i] : memref<?xi8>
          %z = affine.load %X[{stride} * %i + {field}] : memref<?xi8>
          %low = arith.extui %x : i8 to {type}
          %high = arith.extui %z : i8 to {type}
          %y = arith.addi %low, %high : {type}
          affine.store %y, %Y[%i] : memref<?x{type}>
        }}""",
    )
    calls = [
        (n, make_random_array(np.int8, stride * (n - 1) + field + 1), np.zeros(n, f"int{type[1:]}"))
        for n in (1, 16, 33, 48)
    ]
    assert_matches_unoptimized(source, calls, make_vector_schedule(16), checked=False)
