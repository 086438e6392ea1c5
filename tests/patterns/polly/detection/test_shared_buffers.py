"""Nests that reach one buffer through several views get plans, and those plans really run."""

import numpy as np
import pytest
from support.loops import assert_matches_unoptimized, make_function, make_random_array
from support.scops import assert_scops_compute_results, get_plans

from vdialects.errors import RunError
from vdialects.tools.jit import compile_module

MATRIX, CUBE, FLAT = "memref<24x32xf32>", "memref<3x8x32xf32>", "memref<768xf32>"
ARGUMENTS = f"%A: {MATRIX}, %B: {MATRIX}, %C: {CUBE}"
CALLS = [[make_random_array("f4", *shape) for shape in [(24, 32), (24, 32), (3, 8, 32)]]]
EXPANDED = (
    f"%V = memref.expand_shape %A [[0, 1], [2]] output_shape [3, 8, 32] : {MATRIX} into {CUBE}"
)
COLLAPSED = f"%V = memref.collapse_shape %A [[0, 1]] : {MATRIX} into {FLAT}"


def make_copy(target, *, rows=22, columns=30):
    return f"""affine.for %i = 0 to {rows} {{ affine.for %j = 0 to {columns} {{
      %b = affine.load %B[%i, %j] : {MATRIX}
      affine.store %b, {target}
    }} }}"""


def make_square(source, target, type):
    return f"linalg.mul ins({source}, {source} : {type}, {type}) outs({target} : {type})"


def test_padding_through_subview_gets_plan_of_direct_stores():
    inner = "memref<22x30xf32, strided<[32, 1], offset: 33>>"
    subview = f"%V = memref.subview %A[1, 1] [22, 30] [1, 1] : {MATRIX} to {inner}"
    source, direct = (
        make_function(ARGUMENTS, f"{subview} {make_copy(x)} {make_square('%A', '%B', MATRIX)}")
        for x in (f"%V[%i, %j] : {inner}", f"%A[%i + 1, %j + 1] : {MATRIX}")
    )
    assert get_plans(source) == get_plans(direct)
    assert_scops_compute_results(source, CALLS)


def test_nests_on_both_sides_of_reshape_get_their_own_plans():
    first, second = make_square("%B", "%A", MATRIX), make_square("%V", "%C", CUBE)
    source = make_function(ARGUMENTS, f"{first} {EXPANDED} {second}")
    alone = make_function(ARGUMENTS, first), make_function(f"%V: {CUBE}, %C: {CUBE}", second)
    assert get_plans(source) == [plan for text in alone for plan in get_plans(text)]
    assert_scops_compute_results(source, CALLS)


def make_update(target, columns=32, arguments=ARGUMENTS):
    return make_function(
        arguments,
        f"""{COLLAPSED}
        affine.for %i = 1 to 24 {{ affine.for %j = 0 to {columns} {{
          %a = affine.load %A[%i - 1, %j] : {MATRIX}
          %sum = arith.addf %a, %a : f32
          affine.store %sum, {target}
        }} }}""",
    )


def test_one_nest_over_buffer_and_reshape_keeps_their_dependences():
    assert_scops_compute_results(make_update(f"%V[%i * 32 + %j] : {FLAT}"), CALLS)


def test_subscript_past_its_row_fails_although_views_are_merged():
    source = make_update(f"%V[%j] : {FLAT}", "%n", f"%P: memref<index>, %A: {MATRIX}")
    source = source.replace("%V =", "%n = affine.load %P[] : memref<index> %V =")
    function = compile_module(source, threads=1).f
    function(np.array(32), np.ones((24, 32), "f4"))
    with pytest.raises(RunError, match="a subscript is outside %A"):
        function(np.array(33), np.ones((24, 32), "f4"))


def test_view_that_overlaps_itself_keeps_its_dependences():
    window = "memref<22x30xf32, strided<[1, 1]>>"
    view = f"""%V = memref.reinterpret_cast %A to offset: [0], sizes: [22, 30], strides: [1, 1]
        : {MATRIX} to {window}"""
    source = make_function(ARGUMENTS, view + make_copy(f"%V[%i, %j] : {window}"))
    assert_scops_compute_results(source, CALLS)


@pytest.mark.parametrize("is_load_in_inner_loop", [False, True])
def test_load_precedes_store_through_another_view(is_load_in_inner_loop):
    load = f"%old = affine.load %V[%i * 32{' + %j' * is_load_in_inner_loop}] : {FLAT}"
    source = make_function(
        ARGUMENTS,
        f"""{COLLAPSED}
        %zero = arith.constant 0.0 : f32
        affine.for %i = 0 to 24 {{
          {"" if is_load_in_inner_loop else load}
          affine.for %j = 0 to 32 {{
            {load if is_load_in_inner_loop else ""}
            affine.store %zero, %A[%i, %j] : {MATRIX}
            affine.store %old, %B[%i, %j] : {MATRIX}
          }}
        }}""",
    )
    assert_scops_compute_results(source, CALLS)


def test_subscript_that_leaves_its_row_of_reinterpreted_array_keeps_its_dependences():
    body = f"""%V = memref.reinterpret_cast %F to offset: [0], sizes: [24, 32], strides: [32, 1]
        : {FLAT} to {MATRIX}
    affine.for %i = 1 to 24 {{ affine.for %j = 0 to 32 {{
      %a = affine.load %V[%i, %j - 1] : {MATRIX}
      %negated = arith.negf %a : f32
      affine.store %negated, %V[%i, %j] : {MATRIX}
    }} }}"""
    assert_matches_unoptimized(make_function(f"%F: {FLAT}", body), [[make_random_array("f4", 768)]])


def test_subscript_past_dynamic_size_fails_although_views_are_merged():
    body = """%c0 = arith.constant 0 : index
    %n = affine.load %P[] : memref<index>
    %V = memref.view %A[%c0][%n] : memref<256xi8> to memref<?xf32>
    %W = memref.view %A[%c0][] : memref<256xi8> to memref<64xf32>
    affine.for %i = 0 to 32 {
      %v = affine.load %V[%i] : memref<?xf32>
      affine.store %v, %W[%i + 32] : memref<64xf32>
    }"""
    function = compile_module(make_function("%P: memref<index>, %A: memref<256xi8>", body)).f
    function(np.array(32), array := np.arange(256).astype("i1"))
    assert array[128:].tolist() == list(range(128))
    with pytest.raises(RunError, match="a subscript is outside"):
        function(np.array(31), array)
