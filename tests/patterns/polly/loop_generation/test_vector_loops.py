"""Schedules and accesses of vector loops, run before and after."""

import numpy as np
import pytest
from random_tests.targets import force_threads
from support.loops import (
    SIZES,
    assert_matches_unoptimized,
    for_each_cpu,
    load_with_schedule,
    make_bands,
    make_function,
    make_isolate,
    make_random_array,
    make_vector_schedule,
    run_guarded,
)
from xdsl.context import Context

from vdialects import polly
from vdialects.errors import InputError
from vdialects.patterns.polly.codegen import CodegenPass
from vdialects.tools.jit import compile_module

ROW, GRID, INDICES = "memref<?xf32>", "memref<?x?xf32>", "memref<?xi32>"


def make_lookup_loop(type, offsets):
    """Return a loop that computes `A[i]` from `B[X[i] + offset]`, for each of `offsets`."""
    row = f"memref<?x{type}>"
    op = "subf" if "f" in type else "subi"
    terms = "\n".join(
        f"""%gap{k} = arith.constant {offset} : i32
        %sum{k} = arith.addi %x, %gap{k} : i32
        %at{k} = arith.index_cast %sum{k} : i32 to index
        %b{k} = memref.load %B[%at{k}] : {row}
        %a{k + 1} = arith.{op} %b{k}, %a{k} : {type}"""
        for k, offset in enumerate(offsets)
    )
    return make_function(
        f"%n: index, %X: {INDICES}, %A: {row}, %B: {row}",
        f"""affine.for %i = 0 to %n {{
          %x = affine.load %X[%i] : {INDICES}
          %a0 = affine.load %A[%i] : {row}
          {terms}
          affine.store %a{len(offsets)}, %A[%i] : {row}
        }}""",
    )


@for_each_cpu
@pytest.mark.parametrize(
    ("type", "dtype", "offsets", "lane_count"),
    [
        ("f32", "f4", [0, 1], 16),
        ("f32", "f4", [1, -1, 0], 6),
        ("f64", "f8", [2, 0, -1, 1], 4),
        ("i8", "i1", range(8), 8),
    ],
)
def test_adjacent_gathers_stay_in_bounds_at_both_ends(cpu, type, dtype, offsets, lane_count):
    def make_arguments(n):
        indices = np.arange(n, dtype="i4") * 9 % 10 - min(offsets)
        return n, indices, make_random_array(dtype, n), make_random_array(dtype, 9 + len(offsets))

    assert_matches_unoptimized(
        make_lookup_loop(type, offsets),
        map(make_arguments, SIZES),
        make_vector_schedule(lane_count),
        cpu=cpu,
    )


@for_each_cpu
@pytest.mark.parametrize("schedule", [None, make_vector_schedule(16)], ids=["chosen", "by hand"])
def test_vector_loop_preserves_results_with_run_time_distance(cpu, schedule):
    source = make_function(
        f"%n: index, %gap: index, %A: {ROW}",
        f"""affine.for %i = %gap to %n {{
          %far = affine.load %A[%i - symbol(%gap)] : {ROW}
          %here = affine.load %A[%i] : {ROW}
          %next = arith.subf %here, %far : f32
          affine.store %next, %A[%i] : {ROW}
        }}""",
    )
    gaps = (0, 1, 3, 7, 8, 9, 15, 16, 17, 31, 32, 33, 64, 65, 300)
    calls = [(n, gap, make_random_array("f4", n)) for n in (17, 211) for gap in gaps]
    assert_matches_unoptimized(source, calls, schedule, cpu=cpu)


def make_row_update(grid=GRID, rows="0 to %n", columns="%m"):
    return make_function(
        f"%n: index, %m: index, %A: {grid}, %W: {ROW}",
        f"""affine.for %i = {rows} {{ affine.for %j = 0 to {columns} {{
          %a = affine.load %A[%i, %j] : {grid}
          %w = affine.load %W[%j] : {ROW}
          %next = arith.subf %a, %w : f32
          affine.store %next, %A[%i, %j] : {grid}
        }} }}""",
    )


def make_row_update_calls(shapes):
    return [(n, m, make_random_array("f4", n, m), make_random_array("f4", m)) for n, m in shapes]


@for_each_cpu
def test_jammed_remainder_with_narrower_vectors_preserves_results(cpu):
    full = make_bands("j: tile 16 floating", "i: unroll 3", "j: vector 16")
    edge = make_bands("j: tile 4 floating", "i: unroll 3", "j: vector 4 masked")
    jammed = f'polly.band "rows" = {{S0 = "i"}} tile 3 {{ {edge} }}'
    remainder = make_isolate(jammed, make_bands("i", "j"))
    schedule = f'polly.band "outer" = {{S0 = "i"}} tile 3 {{ {make_isolate(full, remainder)} }}'
    calls = make_row_update_calls((n, m) for n in (1, 3, 8) for m in (1, 5, 16, 19, 47))
    assert_matches_unoptimized(make_row_update(), calls, schedule, cpu=cpu)


@for_each_cpu
@pytest.mark.parametrize(("n", "m"), [(9, 35), (26, 10)])
def test_static_matmul_remainders_preserve_results(cpu, n, m):
    A, B, C = (f"memref<{x}x{y}xf32>" for x, y in ((n, 40), (40, m), (n, m)))
    source = make_function(
        f"%A: {A}, %B: {B}, %C: {C}",
        f"""affine.for %i = 0 to {n} {{ affine.for %j = 0 to {m} {{ affine.for %k = 0 to 40 {{
          %a = affine.load %A[%i, %k] : {A}
          %b = affine.load %B[%k, %j] : {B}
          %c = affine.load %C[%i, %j] : {C}
          %product = arith.mulf %a, %b : f32
          %sum = arith.addf %c, %product : f32
          affine.store %sum, %C[%i, %j] : {C}
        }} }} }}""",
    )
    arguments = (
        make_random_array("f4", n, 40),
        make_random_array("f4", 40, m),
        make_random_array("f4", n, m),
    )
    assert "vectorised " in assert_matches_unoptimized(source, [arguments], cpu=cpu)


@for_each_cpu
@pytest.mark.parametrize(
    ("taps", "stored"), [([0, 1, 2], 1), ([0, 1, 2], 0), ([0, 3, 16], 3), ([0, 16], 16)]
)
@pytest.mark.parametrize("step", [16, 32], ids=["following", "unrolled"])
def test_sliding_window_preserves_results(cpu, taps, stored, step):
    terms = "\n".join(
        f"""%b{k} = affine.load %B[%i + {tap}] : {ROW}
        %a{k + 1} = arith.subf %b{k}, %a{k} : f32"""
        for k, tap in enumerate(taps)
    )
    source = make_function(
        f"%n: index, %a0: f32, %A: {ROW}, %B: {ROW}",
        f"""affine.for %i = 0 to %n {{
          {terms}
          affine.store %a{len(taps)}, %A[%i + {stored}] : {ROW}
        }}""",
    )
    calls = [
        (n, 0.1, make_random_array("f4", n + stored), make_random_array("f4", n + taps[-1]))
        for n in (*SIZES, 64)
    ]
    assert_matches_unoptimized(source, calls, make_vector_schedule(step), cpu=cpu)


@for_each_cpu
def test_column_major_private_array_preserves_results(cpu):
    source = make_function(
        f"%n: index, %W: {ROW}, %B: {ROW}",
        f"""%T = memref.alloca() : memref<13xf32>
        affine.for %i = 0 to %n {{
          affine.for %k = 0 to 13 {{
            %b = affine.load %B[%i] : {ROW}
            %w = affine.load %W[%k] : {ROW}
            %t = arith.divf %b, %w : f32
            affine.store %t, %T[%k] : memref<13xf32>
          }}
          affine.for %k = 0 to 13 {{
            %b = affine.load %B[%i] : {ROW}
            %t = affine.load %T[12 - %k] : memref<13xf32>
            %next = arith.subf %t, %b : f32
            affine.store %next, %B[%i] : {ROW}
          }}
        }}""",
    )
    assert_matches_unoptimized(
        source,
        [(n, make_random_array("f4", 13), make_random_array("f4", n)) for n in SIZES],
        cpu=cpu,
    )


@for_each_cpu
def test_out_of_bounds_prefetch_has_no_effect(cpu):
    rows = make_isolate(make_bands("j: tile 16 prefetch", "j: vector 16"), make_bands("j"))
    schedule = f'polly.band "row" = {{S0 = "i"}} {{ {rows} }}'
    assert_matches_unoptimized(
        make_row_update(), make_row_update_calls([(1, 16), (3, 35), (2, 70_000)]), schedule, cpu=cpu
    )


def test_guarded_parallel_loop_runs_sequentially_on_conflict():
    source = make_function(
        f"%n: index, %m: index, %A: {GRID}",
        f"""affine.for %i = 0 to %n {{ affine.for %j = 1 to %m {{
          %left = affine.load %A[5, %j - 1] : {GRID}
          %here = affine.load %A[%i, %j] : {GRID}
          %next = arith.subf %here, %left : f32
          affine.store %next, %A[%i, %j] : {GRID}
        }} }}""",
    )
    calls = [(8, m, make_random_array("f4", 8, m)) for m in (1, 2, 67, 200_000, 500_000)]
    with force_threads():
        assert_matches_unoptimized(
            source, calls, make_bands("i", "j: tile 64 parallel guarded", "j"), threads=3
        )


def test_main_loop_keeps_bound_that_divides_parameter():
    rows = "max affine_map<()[n] -> (0, 3 * (n floordiv 3) - 1)>()[%n] to %n"
    full = make_bands("j: tile 8", "i: unroll 2", "j: vector 8")
    schedule = (
        f'polly.band "rows" = {{S0 = "i"}} tile 2 {{ {make_isolate(full, make_bands("i", "j"))} }}'
    )
    assert_matches_unoptimized(
        make_row_update(rows=rows), make_row_update_calls((n, 19) for n in range(1, 14)), schedule
    )


def test_row_of_10_has_main_loop_for_its_one_full_block():
    source = make_row_update(columns="10")
    blocks = make_isolate(make_bands("i", "j: vector 8"), make_bands("j", "i"))
    schedule = f'polly.band "block" = {{S0 = "j"}} tile 8 {{ {blocks} }}'
    CodegenPass().apply(Context(), module := load_with_schedule(source, schedule))
    assert any(isinstance(op, polly.CopyOp) and "lanes 8" in str(op) for op in module.walk())
    assert_matches_unoptimized(source, make_row_update_calls((n, 10) for n in (1, 7)), schedule)


@for_each_cpu
def test_create_mask_enables_lanes_below_bound(cpu):
    lane_counts = (1, 4, 8, 16, 32, 64)
    masks = "\n".join(
        f"""%row{k} = arith.constant {k} : index
        %mask{k} = vector.create_mask %n : vector<{lanes}xi1>
        %bytes{k} = arith.extui %mask{k} : vector<{lanes}xi1> to vector<{lanes}xi8>
        vector.store %bytes{k}, %A[%row{k}, %row0] : memref<6x64xi8>, vector<{lanes}xi8>"""
        for k, lanes in enumerate(lane_counts)
    )
    f = compile_module(make_function("%n: index, %A: memref<6x64xi8>", masks), cpu=cpu).f
    for n in (-(2**63), -(2**32) + 3, -1, *range(66), 2**16 + 3, 2**32 + 3, 2**63 - 1):
        (A,) = run_guarded(f, (n, np.zeros((6, 64), "i1")))
        assert A.tolist() == [[k < min(n, lanes) for k in range(64)] for lanes in lane_counts], n


@for_each_cpu
def test_load_that_is_only_bitcast_keeps_its_bits(cpu):
    source = make_function(
        f"%i: index, %A: {ROW}, %B: {INDICES}",
        f"""%floats = vector.load %A[%i] : {ROW}, vector<8xf32>
        %bits = vector.bitcast %floats : vector<8xf32> to vector<8xi32>
        vector.store %bits, %B[%i] : {INDICES}, vector<8xi32>""",
    )
    bits = np.array([0, 1, 2, 0x7F800001, -1, -(2**31), 1, 0x7F800000, 5, 6, 7], "i4")
    _, B = run_guarded(compile_module(source, cpu=cpu).f, (3, bits.view("f4"), np.zeros(11, "i4")))
    assert B.tolist() == [0, 0, 0, *bits[3:]]


def test_skewed_vector_band_is_refused_when_accumulators_overlap():
    row, grid = "memref<?xi32>", "memref<?x?xi32>"
    source = make_function(
        f"%n: index, %B: {grid}, %S: {row}",
        f"""affine.for %i = 0 to %n {{ affine.for %j = 0 to %n {{
          %b = affine.load %B[%i, %j] : {grid}
          %square = arith.muli %b, %b : i32
          %left = affine.load %S[%j] : {row}
          %right = affine.load %S[%j + 1] : {row}
          %new_left = arith.addi %left, %square : i32
          %new_right = arith.addi %right, %square : i32
          affine.store %new_left, %S[%j] : {row}
          affine.store %new_right, %S[%j + 1] : {row}
        }} }}""",
    )
    with pytest.raises(InputError, match="makes them lanes of a vector"):
        compile_module(load_with_schedule(source, make_bands("i + j", "i: vector 4")))
    assert_matches_unoptimized(
        source,
        [(20, make_random_array("i4", 20, 20), make_random_array("i4", 21))],
        make_bands("j", "i: vector 4"),
    )


def test_adjacent_gathers_of_vector_elements_compile():
    row, pairs = "memref<?xi32>", "memref<?xvector<2xi32>>"
    source = make_function(
        f"%n: index, %X: {row}, %A: {pairs}, %B: {pairs}",
        f"""%one = arith.constant 1 : index
        affine.for %i = 0 to %n {{
          %x = affine.load %X[%i] : {row}
          %at = arith.index_cast %x : i32 to index
          %next = arith.addi %at, %one : index
          %a = memref.load %B[%at] : {pairs}
          %b = memref.load %B[%next] : {pairs}
          %difference = arith.subi %a, %b : vector<2xi32>
          affine.store %difference, %A[%i] : {pairs}
        }}""",
    )
    assert (
        "kept the schedule"
        in compile_module(load_with_schedule(source, make_vector_schedule(4))).remarks[0]
    )


def test_loop_over_elements_wider_than_cache_line_may_prefetch():
    wide = "memref<?xvector<32xf32>>"
    source = make_function(
        f"%n: index, %A: {wide}, %B: {wide}",
        f"""affine.for %i = 0 to %n {{
          %b = affine.load %B[%i] : {wide}
          affine.store %b, %A[%i] : {wide}
        }}""",
    )
    program = compile_module(load_with_schedule(source, make_bands("i: prefetch")))
    assert "kept the schedule" in program.remarks[0]


def test_short_nest_beside_long_nest_preserves_results():
    grid = "memref<26x27xf32>"
    source = make_function(
        f"%A: {grid}, %B: {grid}, %D: {grid}",
        f"""affine.for %i = 0 to 24 {{
          affine.for %j = affine_map<(i) -> (i + 1)>(%i) to affine_map<(i) -> (i + 4)>(%i) {{
            %above = affine.load %A[%i, %j] : {grid}
            %below = affine.load %A[%i + 2, %j - 1] : {grid}
            %difference = arith.subf %above, %below : f32
            affine.store %difference, %A[%i + 1, %j] : {grid}
          }}
        }}
        affine.for %i = 0 to 16 {{ affine.for %j = 0 to 24 {{ affine.for %k = 0 to 24 {{
          %d = affine.load %D[%j, %k] : {grid}
          affine.store %d, %B[%i, %k] : {grid}
        }} }} }}""",
    )
    assert_matches_unoptimized(source, [[make_random_array("f4", 26, 27) + k for k in range(3)]])
