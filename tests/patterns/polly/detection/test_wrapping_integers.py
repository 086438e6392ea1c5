"""Integer arithmetic is affine only where it cannot wrap. Python's integers are the reference."""

import numpy as np
import pytest
from support.loops import load_with_schedule, make_bands

from vdialects.tools.jit import compile_module

I64_MAX = (1 << 63) - 1
SEEDS = [0, 5, -5, 1 << 30, 1 << 33, -(1 << 39), 1 << 40, I64_MAX - 3, I64_MAX, -I64_MAX - 1]
LENGTH = 40


def wrap_signed(value, bit_width=64):
    return (value + (1 << bit_width - 1)) % (1 << bit_width) - (1 << bit_width - 1)


def compile_loop(body, type="i64", prologue=""):
    """Compile a loop around `body`, which may use the seed `%a`, the counter `%x` and `%sum`.

    `%sum` is `%a + %x`. All three have the type `type`.
    """
    cast = (
        "arith.addi %i, %zero : index" if type == "index" else "arith.index_cast %i : index to i64"
    )
    return compile_module(f"""func.func @f(%a: {type}, %A: memref<{LENGTH}x{type}>) {{
      %zero = arith.constant 0 : {type}
      %one = arith.constant 1 : {type}
      %k = arith.constant 68719476767 : {type}
      {prologue}
      affine.for %i = 0 to {LENGTH} {{
        %x = {cast}
        %sum = arith.addi %x, %a : {type}
        {body}
      }}
      return
    }}""")


def assert_elements_equal(program, compute_element, seeds=SEEDS):
    for seed in seeds:
        program.f(seed, actual := np.zeros(LENGTH, "i8"))
        assert actual.tolist() == [compute_element(seed, i) for i in range(LENGTH)], seed


@pytest.mark.parametrize("type", ["i64", "index"])
@pytest.mark.parametrize(
    ("name", "constant", "compute"),
    [
        ("shrsi", 9, lambda x: x >> 9),
        ("floordivsi", 7, lambda x: x // 7),
        ("ceildivsi", 7, lambda x: -(-x // 7)),
        ("remui", 1000, lambda x: x % (1 << 64) % 1000),
    ],
)
def test_division_uses_wrapped_product(type, name, constant, compute):
    program = compile_loop(
        f"""%product = arith.muli %sum, %k : {type}
        %c = arith.constant {constant} : {type}
        %result = arith.{name} %product, %c : {type}
        affine.store %result, %A[%i] : memref<{LENGTH}x{type}>""",
        type,
    )
    assert_elements_equal(program, lambda a, i: compute(wrap_signed((a + i) * 68719476767)))


def make_guarded_store(condition):
    return f"scf.if {condition} {{ affine.store %one, %A[%i] : memref<{LENGTH}xi64> }}"


def test_comparison_uses_wrapped_product():
    program = compile_loop(f"""%product = arith.muli %sum, %k : i64
        %test = arith.cmpi sgt, %product, %zero : i64
        {make_guarded_store("%test")}""")
    assert_elements_equal(program, lambda a, i: wrap_signed((a + i) * 68719476767) > 0)


def test_overflow_test_is_not_folded_away():
    program = compile_loop(f"%test = arith.cmpi slt, %sum, %a : i64\n{make_guarded_store('%test')}")
    assert_elements_equal(program, lambda a, i: wrap_signed(a + i) < a)


def test_parameter_that_cancels_is_still_limited():
    program = compile_loop(f"""%four = arith.constant 4 : i64
        %scaled = arith.muli %sum, %four : i64
        %back = arith.floordivsi %scaled, %four : i64
        %result = arith.subi %back, %a : i64
        affine.store %result, %A[%i] : memref<{LENGTH}xi64>""")
    assert_elements_equal(program, lambda a, i: wrap_signed(wrap_signed((a + i) * 4) // 4 - a))


@pytest.mark.parametrize("bits", [65, 128])
def test_wide_condition_is_not_truncated(bits):
    prologue = f"""%wide = arith.extsi %a : i64 to i{bits}
        %twice = arith.addi %wide, %wide : i{bits}
        %none = arith.constant 0 : i{bits}"""
    body = f"%test = arith.cmpi slt, %twice, %none : i{bits}\n{make_guarded_store('%test')}"
    assert_elements_equal(compile_loop(body, prologue=prologue), lambda a, i: a < 0)


def test_loop_bound_uses_wrapped_value():
    program = compile_module("""func.func @f(%a: index, %A: memref<40xi64>) {
      %zero = arith.constant 0 : index
      %one = arith.constant 1 : index
      %k = arith.constant 4294967296 : index
      %extra = arith.constant 30 : index
      %mark = arith.constant 1 : i64
      %product = arith.muli %a, %k : index
      %count = arith.addi %product, %extra : index
      scf.for %i = %zero to %count step %one {
        memref.store %mark, %A[%i] : memref<40xi64>
      }
      return
    }""")
    seeds = [0, 1 << 32, -(1 << 33), -1]
    assert_elements_equal(program, lambda a, i: i < wrap_signed((a << 32) + 30), seeds)


def test_ceiling_idiom_wraps_at_minimum_integer():
    program = compile_module("""func.func @f(%a: i8, %A: memref<40xi64>) {
      %zero = arith.constant 0 : i8
      %one = arith.constant 1 : i8
      %three = arith.constant 3 : i8
      %mark = arith.constant 1 : i64
      affine.for %i = 0 to 40 {
        %low = arith.cmpi sle, %a, %zero : i8
        %negated = arith.subi %zero, %a : i8
        %less = arith.subi %a, %one : i8
        %dividend = arith.select %low, %negated, %less : i8
        %quotient = arith.divsi %dividend, %three : i8
        %down = arith.subi %zero, %quotient : i8
        %up = arith.addi %quotient, %one : i8
        %ceiling = arith.select %low, %down, %up : i8
        %test = arith.cmpi sgt, %ceiling, %zero : i8
        scf.if %test { affine.store %mark, %A[%i] : memref<40xi64> }
      }
      return
    }""")
    assert_elements_equal(program, lambda a, i: a > 0 or a == -128, [-128, -127, 0, 1, 127])


def test_derived_bounds_do_not_overflow():
    """The source is exact for each `%a`, but the shifted loop would cross the largest integer."""
    source = """func.func @f(%a: index, %A: memref<40xi64>) {
      %mark = arith.constant 1 : i64
      affine.for %i = 0 to 40 {
        affine.store %mark, %A[%i] : memref<40xi64>
      }
      affine.for %i = %a to 0 {
        affine.store %mark, %A[0] : memref<40xi64>
      }
      return
    }"""
    shifted = """polly.band "c0" = {S0 = "i + 8394955*a"} { polly.run @S0 }
        polly.band "c0" = {S1 = "i"} { polly.run @S1 }"""
    program = compile_module(load_with_schedule(source, shifted))
    assert_elements_equal(program, lambda a, i: 1, [0, 1, 1 << 30, I64_MAX // 8394955, 1 << 40])


def test_extent_that_wraps_does_not_hide_overlap():
    """Only row 0 is stored to, but the extent of all rows is 2^64 bytes."""
    source = """
    !Rows = memref<?x?xi64, strided<[?, 1]>>
    func.func @f(%n: index, %stride: index, %flags: memref<?xi1>, %A: memref<?xi64>) {
      %one = arith.constant 1 : i64
      %B = memref.reinterpret_cast %A to offset: [0], sizes: [%n, %n], strides: [%stride, 1]
        : memref<?xi64> to !Rows
      affine.for %i = 0 to %n {
        affine.for %j = 1 to %n {
          %flag = affine.load %flags[%i] : memref<?xi1>
          scf.if %flag {
            %previous = affine.load %A[%j] : memref<?xi64>
            %next = arith.addi %previous, %one : i64
            affine.store %next, %B[%i, %j + 1] : !Rows
          }
        }
      }
      return
    }"""
    program = compile_module(
        load_with_schedule(source, make_bands("i", "j: vector 8")), checked=False
    )
    flags = np.arange(33) == 0
    program.f(33, (1 << 56) - 2, flags, actual := np.zeros(34, "i8"))
    assert actual.tolist() == [0, *range(33)]


def test_long_chain_of_additions_is_analysed():
    chain = "\n".join(f"%s{k + 1} = arith.addi %s{k}, %one : i64" for k in range(1500))
    program = compile_loop(f"""%s0 = arith.addi %sum, %zero : i64
        {chain}
        affine.store %s1500, %A[%i] : memref<{LENGTH}xi64>""")
    assert_elements_equal(program, lambda a, i: wrap_signed(a + i + 1500))


@pytest.mark.parametrize("checked", [False, True])
@pytest.mark.parametrize("subscript", ["%k", "%row"])
@pytest.mark.parametrize("definition", ["llvm.mlir.undef : i64", "arith.fptosi %huge : f32 to i64"])
def test_unused_poison_is_not_read_by_run_time_checks(definition, subscript, checked):
    source = f"""func.func @f(%n: index, %flags: memref<?xi1>, %A: memref<?xi32>) {{
      %one = arith.constant 1 : i32
      %huge = arith.constant 1.0e30 : f32
      %poison = {definition}
      %k = arith.index_cast %poison : i64 to index
      affine.for %i = 0 to %n {{
        affine.store %one, %A[%i] : memref<?xi32>
        %flag = affine.load %flags[%i] : memref<?xi1>
        %row = arith.muli %i, %k : index
        scf.if %flag {{ memref.store %one, %A[{subscript}] : memref<?xi32> }}
      }}
      return
    }}"""
    program = compile_module(source, checked=checked)
    program.f(20, np.zeros(20, bool), actual := np.zeros(20, "i4"))
    assert actual.tolist() == [1] * 20
