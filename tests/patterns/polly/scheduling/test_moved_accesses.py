"""Privatisation and packing move an access out of its statement, and keep its dependences."""

import numpy as np
import pytest
from random_tests.targets import force_threads
from support.loops import make_function, make_random_array
from support.plans import assert_same_results, compile_function

from vdialects.errors import InputError
from vdialects.tools.frontend import load_module

ROW, GRID = "memref<?xi32>", "memref<?x?xi32>"


@pytest.mark.parametrize("second_subscript", ["%j", "%j + 1", "%j * 2"])
def test_copy_out_keeps_later_store_of_same_statement(second_subscript):
    source = make_function(
        f"%n: index, %A: {GRID}, %B: {GRID}, %T: {ROW}",
        f"""%zero = arith.constant 0 : i32
        affine.for %i = 0 to %n {{ affine.for %j = 0 to %n {{
          %a = affine.load %A[%i, %j] : {GRID}
          %square = arith.muli %a, %a : i32
          affine.store %square, %T[%j] : {ROW}
          %is_negative = arith.cmpi slt, %a, %zero : i32
          scf.if %is_negative {{
            %t = affine.load %T[%j] : {ROW}
            affine.store %t, %B[%i, %j] : {GRID}
          }}
          %mixed = arith.xori %square, %a : i32
          affine.store %mixed, %T[{second_subscript}] : {ROW}
        }} }}""",
    )
    with force_threads():
        program = compile_function(load_module(source), threads=2)
    assert "privatised" in " ".join(program.remarks)
    assert_same_results(
        source,
        program,
        (
            9,
            make_random_array("i4", 9, 9),
            make_random_array("i4", 9, 9),
            make_random_array("i4", 18),
        ),
    )


def make_scop(members, schedule):
    return make_function(
        "%A: memref<16xi32>, %B: memref<16xi32>",
        f"polly.scop() {{ {members} }} schedule {{ {schedule} }} otherwise {{ }}",
    )


def make_staged_scop(first_op, slot):
    """Return a scop for `B[i] = A[i]`, where `A[i]` is read from `slot` of a panel."""
    return make_scop(
        f"""%panel = polly.array "[16]" : memref<16xi32>
        polly.stmt @S0(i) at [0, 0] domain "0 <= i < 16" {{
          %seven = arith.constant 7 : i32
          {first_op}
          %a = polly.load %A "[i]" : memref<16xi32> -> i32
          %b = polly.staged %a in %panel "[{slot}]" by @P : memref<16xi32>
          polly.store %b, %B "[i]" : memref<16xi32>, i32
        }}
        polly.stmt @P(i) domain "0 <= i < 16" {{
          %a = polly.load %A "[i]" : memref<16xi32> -> i32
          polly.store %a, %panel "[{slot}]" : memref<16xi32>, i32
        }}""",
        """polly.extension @P { polly.band "p" = {P = "i"} { polly.run @P } }
        then { polly.band "c" = {S0 = "i"} { polly.run @S0 } }""",
    )


def test_staging_of_value_that_its_own_instance_writes_is_refused():
    source = make_staged_scop('polly.store %seven, %A "[i]" : memref<16xi32>, i32', "i")
    with pytest.raises(InputError, match="@P reads it before either runs"):
        compile_function(load_module(source))


def test_staging_of_two_values_in_one_element_is_refused():
    with pytest.raises(InputError, match="two instances of @P fill the same element"):
        compile_function(load_module(make_staged_scop("", "floor(i / 2)")))


def make_contracted_scop(arrays, schedule):
    """Return three statements that copy `A` to `B` through `arrays`, contracted to one element.

    The first statement runs only for i = 0.
    """
    via = 'via %cell "[]" : memref<i32> : memref<16xi32>'
    writers = "\n".join(
        f"""polly.stmt @S{k}(i) at [0, {k}] domain "{domain}" {{
          %a = polly.load %A "[i]" : memref<16xi32> -> i32
          polly.store %a, {arrays[k]} "[i]" {via}, i32
        }}"""
        for k, domain in enumerate(("i = 0", "8 <= i < 16"))
    )
    return make_scop(
        f"""%cell = polly.array "[]" : memref<i32>
        %row = polly.array "[16]" : memref<16xi32>
        %other = polly.array "[16]" : memref<16xi32>
        {writers}
        polly.stmt @S2(i) at [0, 2] domain "8 <= i < 16" {{
          %a = polly.load {arrays[1]} "[i]" {via} -> i32
          polly.store %a, %B "[i]" : memref<16xi32>, i32
        }}""",
        schedule,
    )


ALL_VALUES = '{S0 = "i", S1 = "i", S2 = "i"}'
FUSED = f'polly.band "c" = {ALL_VALUES} {{ polly.run @S0 polly.run @S1 polly.run @S2 }}'


def test_contraction_is_checked_between_all_accesses():
    """In tiles of 8, only the first statement may still use a single cell."""
    program = compile_function(load_module(make_contracted_scop(["%row", "%row"], FUSED)))
    program.f(A := make_random_array("i4", 16), B := np.zeros(16, "i4"))
    assert B.tolist() == [0] * 8 + A[8:].tolist()
    loops = " ".join(f'polly.band "c{k}" = {{S{k} = "i"}} {{ polly.run @S{k} }}' for k in range(3))
    tiled = f'polly.band "t" = {ALL_VALUES} tile 8 {{ {loops} }}'
    with pytest.raises(InputError, match="in @S1, 'via \\[\\]' does not give each live element"):
        compile_function(load_module(make_contracted_scop(["%row", "%row"], tiled)))


@pytest.mark.parametrize(
    ("first_array", "message"),
    [("%other", "cannot also hold the elements"), ("%B", "from one polly.array to another")],
)
def test_contraction_requires_dedicated_local_arrays(first_array, message):
    with pytest.raises(InputError, match=message):
        compile_function(load_module(make_contracted_scop([first_array, "%row"], FUSED)))


def test_isolate_with_two_vector_bands_for_one_statement_is_checked():
    """The first half has a recurrence along its lanes. The second half is last in the tree."""
    halves = " ".join(
        f"""polly.filter {{S0 = "{condition}"}} {{
          polly.band "lane" = {{S0 = "i"}} vector {lanes} {{ polly.run @S0 }}
        }}"""
        for condition, lanes in (("i < 8", 8), ("i >= 8", 2))
    )
    source = make_scop(
        """polly.stmt @S0(i) at [0, 0] domain "0 <= i < 8 or 8 <= i < 14" {
          %a = polly.load %A "[i]" : memref<16xi32> -> i32
          polly.store %a, %A "[i + 2]" : memref<16xi32>, i32
        }""",
        f"""polly.isolate {{ polly.band "t" = {{S0 = "i"}} tile 8 {{ {halves} }} }}
        else {{ polly.band "c" = {{S0 = "i"}} {{ polly.run @S0 }} }}""",
    )
    with pytest.raises(InputError, match="makes them lanes of a vector"):
        compile_function(load_module(source))
