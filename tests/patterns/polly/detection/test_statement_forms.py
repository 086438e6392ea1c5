"""Runs code before and after detection's rewrites. The lit tests show that each rewrite fires."""

import numpy as np
import pytest
from support.loops import (
    SIZES,
    assert_matches_unoptimized,
    for_each_cpu,
    load_with_schedule,
    make_bands,
    make_function,
    make_random_array,
    make_vector_schedule,
    run_guarded,
)

from vdialects.tools.jit import compile_module

FLOATS, INTEGERS, SHORTS = "memref<?xf32>", "memref<?xi32>", "memref<?xi16>"


@for_each_cpu
@pytest.mark.parametrize(("period", "start"), [(2, 0), (3, 2), (4, -3)])
def test_periodic_subscript_preserves_results(cpu, period, start):
    source = make_function(
        f"%n: index, %A: {FLOATS}, %B: {FLOATS}, %W: {FLOATS}",
        f"""affine.for %x = {start} to %n {{
          %b = affine.load %B[%x floordiv {period} + {-(start // period)}] : {FLOATS}
          %w = affine.load %W[%x mod {period}] : {FLOATS}
          %a = arith.mulf %b, %w : f32
          affine.store %a, %A[%x + {-start}] : {FLOATS}
        }}""",
    )

    def make_arguments(n):
        lengths = n - start, (n - 1) // period - start // period + 1, period
        return n, *(make_random_array("f4", max(length, 1)) for length in lengths)

    assert_matches_unoptimized(source, map(make_arguments, (-5, *SIZES)), cpu=cpu)


@pytest.mark.parametrize("start", [-100, 100])
def test_periodic_subscript_preserves_results_when_counter_range_overflows(start):
    source = make_function(
        f"%n: i8, %T: {INTEGERS}",
        f"""%start = arith.constant {start} : i8
        %one = arith.constant 1 : i8
        %two = arith.constant 2 : i8
        %middle = arith.constant 64 : index
        scf.for %x = %start to %n step %one : i8 {{
          %half = arith.floordivsi %x, %two : i8
          %signed = arith.index_cast %half : i8 to index
          %at = arith.addi %signed, %middle : index
          %term = arith.extsi %x : i8 to i32
          %old = memref.load %T[%at] : {INTEGERS}
          %new = arith.addi %old, %term : i32
          memref.store %new, %T[%at] : {INTEGERS}
        }}""",
    )
    assert_matches_unoptimized(
        source, [(n, make_random_array("i4", 128)) for n in (-128, -99, -29, 27, 28, 103, 127)]
    )


@for_each_cpu
def test_guarded_ordered_sum_of_25_steps_preserves_results(cpu):
    source = make_function(
        f"%n: index, %s: f32, %A: {FLOATS}, %B: {FLOATS}",
        f"""%middle = arith.constant 12 : index
        affine.for %i = 0 to %n {{
          %sum = affine.for %k = 0 to 25 iter_args(%so_far = %s) -> f32 {{
            %counts = arith.cmpi ne, %k, %middle : index
            %next = scf.if %counts -> f32 {{
              %b = affine.load %B[%i + %k] : {FLOATS}
              %more = arith.addf %so_far, %b : f32
              scf.yield %more : f32
            }} else {{
              scf.yield %so_far : f32
            }}
            affine.yield %next : f32
          }}
          affine.store %sum, %A[%i] : {FLOATS}
        }}""",
    )
    assert_matches_unoptimized(
        source,
        [(n, 0.1, make_random_array("f4", n), make_random_array("f4", n + 24)) for n in SIZES],
        cpu=cpu,
    )


@for_each_cpu
@pytest.mark.parametrize("constraint", ["%i >= 0", "%i - 1 >= 0", "%i - %n >= 0"])
def test_affine_guard_preserves_results_when_true_mixed_or_false(cpu, constraint):
    condition = constraint.replace("%", "")
    source = make_function(
        f"%n: index, %s: f32, %A: {FLOATS}, %B: {FLOATS}",
        f"""affine.for %i = 0 to %n {{
          %chosen = affine.if affine_set<(i)[n] : ({condition})>(%i)[%n] -> f32 {{
            %b = affine.load %B[%i] : {FLOATS}
            affine.yield %b : f32
          }} else {{
            affine.yield %s : f32
          }}
          affine.store %chosen, %A[%i] : {FLOATS}
        }}""",
    )
    assert_matches_unoptimized(
        source,
        [(n, 0.1, make_random_array("f4", n), make_random_array("f4", n) + 5) for n in SIZES],
        cpu=cpu,
    )


@for_each_cpu
@pytest.mark.parametrize(
    "branch_op",
    [
        "arith.shli %a, %a : i32",
        "arith.divsi %limit, %a : i32",
        f"memref.load %B[%at] : {INTEGERS}",
    ],
    ids=["poison", "trap", "load"],
)
def test_untaken_branch_has_no_effect(cpu, branch_op):
    source = make_function(
        f"%n: index, %A: {INTEGERS}, %B: {INTEGERS}",
        f"""%one = arith.constant 1 : i32
        %limit = arith.constant 20 : i32
        affine.for %i = 0 to %n {{
          %a = affine.load %A[%i] : {INTEGERS}
          %less = arith.subi %a, %one : i32
          %at = arith.index_cast %less : i32 to index
          %fits = arith.cmpi ult, %less, %limit : i32
          %chosen = scf.if %fits -> i32 {{
            %x = {branch_op}
            scf.yield %x : i32
          }} else {{
            scf.yield %less : i32
          }}
          affine.store %chosen, %A[%i] : {INTEGERS}
        }}""",
    )
    calls = [(n, np.arange(n, dtype="i4") * 7 % 45, make_random_array("i4", 20)) for n in SIZES]
    assert_matches_unoptimized(source, calls, cpu=cpu)


def make_conditional_update(op, type, less_than):
    row = f"memref<?x{type}>"
    return make_function(
        f"%n: index, %limit: {type}, %A: {row}, %T: {row}",
        f"""affine.for %i = 0 to %n {{
          %a = affine.load %A[%i] : {row}
          %total = affine.load %T[0] : {row}
          %low = arith.{less_than}, %a, %limit : {type}
          %more = arith.{op} : {type}
          %next = arith.select %low, %more, %total : {type}
          affine.store %next, %T[0] : {row}
        }}""",
    )


@pytest.mark.parametrize("op", "addi muli andi ori xori minsi maxsi minui maxui".split())
def test_conditional_update_of_integer_is_reduction(op):
    source = make_conditional_update(f"{op} %a, %total", "i16", "cmpi slt")
    calls = [
        (n, limit, make_random_array("i2", n) | 1, np.array([start], "i2"))
        for n in SIZES
        for limit in (-32768, -20000, 20000)
        for start in (-32768, -1, 0, 32767)
    ]
    assert_matches_unoptimized(source, calls, make_bands("i: vector 16"))


@for_each_cpu
@pytest.mark.parametrize(
    "op", ["maxnumf %total, %a", "minimumf %total, %a", "addf %total, %a fastmath<reassoc>"]
)
def test_conditional_float_update_preserves_total_when_never_taken(cpu, op):
    calls = [
        (n, limit, np.arange(n, dtype="f4") % 9 + 1, np.array([start], "f4"))
        for n in SIZES
        for limit in (0.0, 5.0)
        for start in (-0.0, 3.0, np.inf, -np.inf)
    ]
    assert_matches_unoptimized(
        make_conditional_update(op, "f32", "cmpf olt"), calls, make_vector_schedule(8), cpu=cpu
    )


@for_each_cpu
@pytest.mark.parametrize("schedule", [None, make_bands("i: vector 8")], ids=["chosen", "masked"])
def test_reductions_sharing_operand_with_store_preserve_results(cpu, schedule):
    updates = "\n".join(
        f"""%old{k} = affine.load %T[{k}] : {INTEGERS}
        %new{k} = arith.{op} %old{k}, %square : i32
        affine.store %new{k}, %T[{k}] : {INTEGERS}"""
        for k, op in enumerate(["addi", "maxsi", "subi"])
    )
    source = make_function(
        f"%n: index, %A: {INTEGERS}, %T: {INTEGERS}",
        f"""affine.for %i = 0 to %n {{
          %a = affine.load %A[%i] : {INTEGERS}
          %square = arith.muli %a, %a : i32
          {updates}
          affine.store %square, %A[%i] : {INTEGERS}
        }}""",
    )
    assert_matches_unoptimized(
        source,
        [(n, make_random_array("i4", n), make_random_array("i4", 3)) for n in SIZES],
        schedule,
        cpu=cpu,
    )


def test_store_that_may_alias_accumulator_keeps_its_order():
    source = make_function(
        f"%n: index, %A: {INTEGERS}, %T: {INTEGERS}",
        f"""affine.for %i = 0 to %n {{
          %a = affine.load %A[%i] : {INTEGERS}
          %square = arith.muli %a, %a : i32
          %old = affine.load %T[20] : {INTEGERS}
          %new = arith.addi %old, %square : i32
          affine.store %square, %T[%i] : {INTEGERS}
          affine.store %new, %T[20] : {INTEGERS}
        }}""",
    )
    assert_matches_unoptimized(
        source,
        [(n, make_random_array("i4", n), make_random_array("i4", max(n, 21))) for n in SIZES],
    )


@for_each_cpu
@pytest.mark.parametrize(("extend", "dtype"), [("extsi", "i2"), ("extui", "u2")])
def test_masked_dot_product_matches_numpy(cpu, extend, dtype):
    source = make_function(
        f"%n: index, %A: {SHORTS}, %B: {SHORTS}, %T: {INTEGERS}",
        f"""%one = arith.constant 1 : i16
        affine.for %i = 0 to %n {{
          %a = affine.load %A[%i] : {SHORTS}
          %b = affine.load %B[%i] : {SHORTS}
          %odd_a = arith.ori %a, %one : i16
          %odd_b = arith.ori %b, %one : i16
          %x = arith.{extend} %odd_a : i16 to i32
          %y = arith.extsi %odd_b : i16 to i32
          %product = arith.muli %x, %y : i32
          %old = affine.load %T[0] : {INTEGERS}
          %new = arith.addi %old, %product : i32
          affine.store %new, %T[0] : {INTEGERS}
        }}""",
    )
    f = compile_module(load_with_schedule(source, make_bands("i: vector 32")), cpu=cpu).f
    for n in SIZES:
        A, B = make_random_array(dtype, n), make_random_array("i2", n)[::-1]
        *_, total = run_guarded(f, (n, A, B, np.zeros(1, "i4")))
        assert total[0] == (A | 1).astype("i4") @ (B | 1).astype("i4")


@pytest.mark.parametrize(
    ("op", "reference"),
    [("maxnumf", max), ("minnumf", min), ("maximumf", max), ("minimumf", min)],
)
def test_float_extremum_is_correct_with_nnan_and_ninf(op, reference):
    source = make_function(
        f"%n: index, %A: {FLOATS}, %T: {FLOATS}",
        f"""affine.for %i = 0 to %n {{
          %a = affine.load %A[%i] : {FLOATS}
          %old = affine.load %T[0] : {FLOATS}
          %new = arith.{op} %old, %a fastmath<nnan,ninf> : f32
          affine.store %new, %T[0] : {FLOATS}
        }}""",
    )
    for program in (source, load_with_schedule(source, make_bands("i: vector 8"))):
        f = compile_module(program).f
        for n in SIZES:
            A, total = run_guarded(f, (n, make_random_array("f4", n), np.array([0.5], "f4")))
            assert total[0] == reference([0.5, *A])


@for_each_cpu
def test_expensive_terms_of_ordered_sum_are_split_off(cpu):
    row = "memref<?xf32>"
    source = make_function(
        f"%n: index, %A: {row}, %T: {row}",
        f"""affine.for %i = 0 to %n {{
          %a = affine.load %A[%i] : {row}
          %size = math.absf %a : f32
          %root = math.sqrt %size : f32
          %ratio = arith.divf %a, %root : f32
          %term = arith.divf %ratio, %size : f32
          %total = affine.load %T[0] : {row}
          %more = arith.addf %total, %term : f32
          affine.store %more, %T[0] : {row}
        }}""",
    )
    calls = [
        (n, make_random_array("f4", n + 1), make_random_array("f4", 1)) for n in (*SIZES, 5000)
    ]
    assert "S0 split" in assert_matches_unoptimized(source, calls, cpu=cpu)


@for_each_cpu
def test_zero_padded_window_stays_in_bounds(cpu):
    grid = "memref<?x?xi32>"
    inside = "(y, x)[h, w] : (y >= 0, h - 1 - y >= 0, x >= 0, w - 1 - x >= 0)"
    source = make_function(
        f"%h: index, %w: index, %A: {grid}, %B: {grid}",
        f"""%zero = arith.constant 0 : i32
        affine.for %y = 0 to %h {{ affine.for %x = 0 to %w {{
          %sum = affine.for %i = -1 to 2 iter_args(%rows = %zero) -> i32 {{
            %row = affine.for %j = -1 to 2 iter_args(%so_far = %rows) -> i32 {{
              %down = arith.addi %y, %i : index
              %across = affine.apply affine_map<(x, j) -> (x + j)>(%x, %j)
              %at = affine.apply affine_map<(y, i) -> (y + i)>(%y, %i)
              %next = affine.if affine_set<{inside}>(%at, %across)[%h, %w] -> i32 {{
                %a = memref.load %A[%down, %across] : {grid}
                %more = arith.addi %so_far, %a : i32
                affine.yield %more : i32
              }} else {{
                affine.yield %so_far : i32
              }}
              affine.yield %next : i32
            }}
            affine.yield %row : i32
          }}
          affine.store %sum, %B[%y, %x] : {grid}
        }} }}""",
    )
    shapes = [(1, 1), (1, 40), (40, 1), (2, 2), (3, 17), (19, 67)]
    calls = [
        (*shape, make_random_array("i4", *shape), make_random_array("i4", *shape))
        for shape in shapes
    ]
    assert "vectorised x" in assert_matches_unoptimized(source, calls, cpu=cpu)


def make_shifted_xor_loop(between=""):
    """Return a descending loop `A[i] ^= A[i - W[0]]`, which reloads its offset each time."""
    return make_function(
        f"%n: index, %W: {INTEGERS}, %A: {INTEGERS}",
        f"""%c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %three = arith.constant 3 : i32
        %first = memref.load %W[%c0] : {INTEGERS}
        {between}
        %offset = arith.index_cast %first : i32 to index
        %trips = arith.subi %n, %offset : index
        scf.for %k = %c1 to %trips step %c1 {{
          %i = arith.subi %n, %k : index
          %again = memref.load %W[%c0] : {INTEGERS}
          %back = arith.index_cast %again : i32 to index
          %j = arith.subi %i, %back : index
          %x = memref.load %A[%i] : {INTEGERS}
          %y = memref.load %A[%j] : {INTEGERS}
          %sum = arith.xori %x, %y : i32
          memref.store %sum, %A[%i] : {INTEGERS}
        }}""",
    )


def test_reloaded_invariant_offset_becomes_parameter():
    calls = [
        (n, np.array([w], "i4"), make_random_array("i4", n)) for n in SIZES for w in (0, 1, 5, 40)
    ]
    assert "vectorised k" in assert_matches_unoptimized(make_shifted_xor_loop(), calls)


def test_offset_is_reloaded_when_stored_before_loop():
    source = make_shifted_xor_loop(f"memref.store %three, %W[%c0] : {INTEGERS}")
    assert "vectorised k" in assert_matches_unoptimized(
        source, [(150, np.array([40], "i4"), make_random_array("i4", 150))]
    )


def test_offset_is_reloaded_when_loop_overwrites_it():
    results = []
    for optimize in (False, True):
        A = np.arange(150, dtype="i4") % 7
        A[140] = 46  # It shrinks to 45, so the subscripts stay in bounds.
        compile_module(make_shifted_xor_loop(), optimize).f(150, A[140:], A)
        results.append(A.tolist())
    assert results[0][140] == 45
    assert results[0] == results[1]
