"""Loops whose trip counts depend on data: searches, and inner loops that run in lockstep."""

import numpy as np
import pytest
from support.loops import assert_matches_unoptimized, load_with_schedule, make_function, run_guarded

from vdialects.errors import RunError
from vdialects.tools.jit import compile_module

BYTES, INTEGERS = "memref<?xi8>", "memref<?xi32>"
CONSTANTS = """%c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0 : i32
    %false = arith.constant false"""


def make_scan(subscript, counter_type="index"):
    """Return a loop that counts in `%length` the non-zero bytes of `%A` at `%index`, up to `%n`."""
    return f"""%first = arith.constant 0 : {counter_type}
    %step = arith.constant 1 : {counter_type}
    %nul = arith.constant 0 : i8
    %length = scf.while (%k = %first) : ({counter_type}) -> {counter_type} {{
      %is_inside = arith.cmpi slt, %k, %n : {counter_type}
      %continues = scf.if %is_inside -> i1 {{
        {subscript}
        %a = memref.load %A[%index] : {BYTES}
        %is_text = arith.cmpi ne, %a, %nul : i8
        scf.yield %is_text : i1
      }} else {{
        scf.yield %false : i1
      }}
      scf.condition(%continues) %k : {counter_type}
    }} do {{
    ^body(%k: {counter_type}):
      %next = arith.addi %k, %step : {counter_type}
      scf.yield %next : {counter_type}
    }}
    %result = arith.{"index_cast" if counter_type == "index" else "extsi"} %length
        : {counter_type} to i32"""


def make_search(subscript, counter_type="index"):
    return make_function(
        f"%n: {counter_type}, %start: {counter_type}, %A: {BYTES}, %B: {INTEGERS}",
        f"""{CONSTANTS}
        {make_scan(subscript, counter_type)}
        memref.store %result, %B[%c0] : {INTEGERS}""",
    )


def make_text(size, *zero_indices):
    text = np.ones(size, "i1")
    text[list(zero_indices)] = 0
    return text


@pytest.mark.parametrize("op", ["addi", "subi"])
def test_search_finds_each_index_and_stays_inside_array(op):
    calls = []
    for size in (1, 2, 16, 17, 18, 64, 65, 66, 150):
        start = 0 if op == "addi" else size - 1
        calls.append((size, start, make_text(size), np.zeros(1, "i4")))
        for index in range(size):
            # The larger bound lies past the array, but the loop leaves before its end.
            calls += [(n, start, make_text(size, index), np.zeros(1, "i4")) for n in (size, 999)]
    source = make_search(f"%index = arith.{op} %start, %k : index")
    assert "search vectorised" in assert_matches_unoptimized(source, calls, checked=False)


def test_search_raises_error_only_where_source_leaves_array():
    function = compile_module(make_search("%index = arith.addi %start, %k : index")).f
    assert run_guarded(function, (999, 0, make_text(200, 199), np.zeros(1, "i4")))[1] == [199]
    with pytest.raises(RunError, match="outside %A"):
        run_guarded(function, (999, 0, make_text(200), np.zeros(1, "i4")))


def test_search_follows_subscript_that_wraps():
    subscript = """%sum = arith.addi %start, %k : i8
        %wide = arith.extui %sum : i8 to i32
        %index = arith.index_cast %wide : i32 to index"""
    calls = [(127, start, make_text(400, 5, 280), np.zeros(1, "i4")) for start in (10, -40)]
    assert "search vectorised" in assert_matches_unoptimized(make_search(subscript, "i8"), calls)


def test_nest_gives_lengths_on_both_sides_of_short_range_test():
    source = make_function(
        f"%m: index, %n: index, %A: {BYTES}, %B: {INTEGERS}",
        f"""{CONSTANTS}
        %total = scf.for %i = %c0 to %m step %c1 iter_args(%sum = %zero) -> i32 {{
          {make_scan("%index = arith.addi %i, %k : index")}
          %next_sum = arith.addi %sum, %result : i32
          scf.yield %next_sum : i32
        }}
        memref.store %total, %B[%c0] : {INTEGERS}""",
    )
    program = compile_module(source)
    assert "search vectorised" in " ".join(program.remarks)
    for n in (-1, 0, 1, 4, 8, 9, 16, 17, 32, 33, 999):
        _, total = run_guarded(program.f, (90, n, make_text(90, 89), np.zeros(1, "i4")))
        assert total == [np.minimum(np.arange(90), max(n, 0)).sum()]


@pytest.mark.parametrize("checked", [False, True])
def test_lockstep_load_of_bytes_stays_inside_array(checked):
    source = make_function(
        f"%m: index, %n: index, %A: {BYTES}, %B: {INTEGERS}",
        f"""{CONSTANTS}
        scf.for %i = %c0 to %m step %c1 {{
          {make_scan("%index = arith.addi %i, %k : index")}
          memref.store %result, %B[%i] : {INTEGERS}
        }}""",
    )
    schedule = """polly.band "t" = {S0 = "i"} tile 16 {
      polly.band "l" = {S0 = "i"} vector 16 { polly.run @S0 } }"""
    calls = [(m, 999, make_text(m, m // 3, m - 1), np.zeros(m, "i4")) for m in (1, 16, 37, 64)]
    assert_matches_unoptimized(source, calls, schedule, checked=checked)


def test_lockstep_division_handles_finished_and_remaining_lanes():
    source = make_function(
        f"%n: index, %A: {INTEGERS}, %B: {INTEGERS}",
        f"""{CONSTANTS}
        scf.for %i = %c0 to %n step %c1 {{
          %a = memref.load %A[%i] : {INTEGERS}
          %b = memref.load %B[%i] : {INTEGERS}
          %last:2 = scf.while (%x = %a, %y = %b) : (i32, i32) -> (i32, i32) {{
            %continues = arith.cmpi ne, %y, %zero : i32
            scf.condition(%continues) %x, %y : i32, i32
          }} do {{
          ^body(%x: i32, %y: i32):
            %remainder = arith.remsi %x, %y : i32
            scf.yield %y, %remainder : i32, i32
          }}
          memref.store %last#0, %A[%i] : {INTEGERS}
        }}""",
    )
    schedule = """polly.band "t" = {S0 = "i"} tile 8 {
      polly.band "l" = {S0 = "i"} vector 8 { polly.run @S0 } }"""
    A, B = np.random.default_rng(0).integers(0, 40, (2, 101), "i4")
    # Fibonacci numbers take the most steps, so these lanes finish in scalar code.
    A[::7], B[::7] = 832040 * np.arange(1, 16), 514229 * np.arange(1, 16)
    program = compile_module(load_with_schedule(source, schedule))
    assert np.array_equal(run_guarded(program.f, (101, A, B))[0], np.gcd(A, B))
