"""Tiled nests get the plans of their untiled forms, unless the tiling decides their results."""

import pytest
from support.loops import assert_matches_unoptimized, make_function, make_random_array
from support.scops import assert_scops_compute_results, get_plans

MATRIX = "memref<?x?xf32>"
ARGUMENTS = f"%n: index, %A: {MATRIX}, %B: {MATRIX}"
CALLS = [(n, make_random_array("f4", 50, 50), make_random_array("f4", 49, 49)) for n in (0, 16, 43)]
COLUMN_SUM = f"""
  %a = affine.load %A[%j, %i] : {MATRIX}
  %b = affine.load %B[0, %i] : {MATRIX}
  %sum = arith.addf %a, %b : f32
  affine.store %sum, %B[0, %i] : {MATRIX}"""
CARRIED_SUM = f"""
  %b = affine.load %B[%i, %j] : {MATRIX}
  %total = affine.for %k = 0 to %n iter_args(%partial = %b) -> f32 {{
    %a = affine.load %A[%k, %j] : {MATRIX}
    %sum = arith.addf %a, %partial : f32
    affine.yield %sum : f32
  }}
  affine.store %total, %B[%i, %j] : {MATRIX}"""
ANTIDIAGONAL = f"""
  %a = affine.load %A[%i, %j + 1] : {MATRIX}
  %sum = arith.addf %a, %a : f32
  affine.store %sum, %A[%i + 1, %j] : {MATRIX}"""


def make_loop(counter, lower, upper, body, step=1):
    bounds = f"affine_map<(t)[n] -> ({lower})>{{0}} to min affine_map<(t)[n] -> ({upper})>{{0}}"
    name, _, outer = counter.partition(" in ")
    bounds = bounds.format(f"(%{outer or 'n'})[%n]")
    return f"affine.for %{name} = {bounds} step {step} {{\n{body}\n}}"


def make_untiled(body):
    return make_loop("i", 0, "n", make_loop("j", 0, "n", body))


def make_tile_loops(body):
    return make_loop("ti", 0, "n", make_loop("tj", 0, "n", body, 16), 16)


def tile_with_bounds(body, outer="t", size=16):
    for name in "ji":
        body = make_loop(f"{name} in {outer}{name}", "t", f"t + {size}, n", body)
    return make_tile_loops(body) if outer == "t" else body


def tile_with_offsets(body):
    sums = (f"%{x} = affine.apply affine_map<(t, p) -> (t + p)>(%t{x}, %p{x})\n" for x in "ij")
    body = "".join(sums) + body
    for name in "ji":
        body = make_loop(f"p{name} in t{name}", 0, "16, n - t", body)
    return make_tile_loops(body)


def tile_twice(body):
    body = tile_with_bounds(body, "u", 4)
    for name in "ji":
        body = make_loop(f"u{name} in t{name}", "t", "t + 16, n", body, 4)
    return make_tile_loops(body)


def tile_with_remainders(body):
    for name in "ji":
        end = "n floordiv 8 * 8"
        main_loop = make_loop(
            f"t{name}", 0, end, make_loop(f"{name} in t{name}", "t", "t + 8", body), 8
        )
        body = main_loop + make_loop(name, end, "n", body)
    return body


@pytest.mark.parametrize(
    ("tile", "body"),
    [
        (tile_with_bounds, CARRIED_SUM),
        (tile_with_offsets, COLUMN_SUM),
        (tile_twice, COLUMN_SUM),
        (tile_with_remainders, COLUMN_SUM),
    ],
    ids=["bounds", "offsets", "two levels", "remainders"],
)
def test_tiled_nest_gets_plan_of_untiled_nest(tile, body):
    source = make_function(ARGUMENTS, tile(body))
    assert get_plans(source) == get_plans(make_function(ARGUMENTS, make_untiled(body)))
    assert_scops_compute_results(source, CALLS)


def test_tiling_is_kept_when_untiling_would_reverse_a_dependence():
    assert_scops_compute_results(make_function(ARGUMENTS, tile_with_bounds(ANTIDIAGONAL)), CALLS)


def test_point_loop_whose_bound_wraps_does_not_run():
    constants = "".join(f"%c{k} = arith.constant {k} : i8\n" for k in (0, 1, 2, 16, -16))
    body = f"""{constants}
    scf.for %tile = %c0 to %n step %c1 : i8 {{
      %start = arith.muli %tile, %c16 : i8
      %stop = arith.subi %start, %c-16 : i8
      scf.for %p = %start to %stop step %c2 : i8 {{
        %i = arith.index_cast %p : i8 to index
        memref.store %x, %A[%i] : memref<128xf32>
      }}
    }}"""
    source = make_function("%n: i8, %x: f32, %A: memref<128xf32>", body)
    assert_matches_unoptimized(source, [(n, 1.0, make_random_array("f4", 128)) for n in (7, 8)])
