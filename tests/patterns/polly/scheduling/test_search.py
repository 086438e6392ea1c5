"""The search's constraints and costs follow from extents and types, and never from names."""

from dataclasses import replace

import pytest
from support.loops import assert_matches_unoptimized, make_function, make_random_array
from xdsl.context import Context

from vdialects import polly
from vdialects.patterns.cpus import get_machine_for_cpu
from vdialects.patterns.pipelines import OptimizePass
from vdialects.patterns.polly.detect import DetectPass
from vdialects.patterns.polly.scheduling.search import ScheduleSearch
from vdialects.patterns.polly.scop.model import Scop
from vdialects.patterns.polly.scop.temporaries import expand_temporaries, find_temporaries
from vdialects.tools.frontend import load_module

MACHINE = replace(get_machine_for_cpu("x86_64-unknown-linux-gnu", "znver3"), threads=1)
GRID = "memref<?x?xf32>"


def create_search(source):
    DetectPass().apply(Context(), module := load_module(source))
    (op,) = (op for op in module.walk() if isinstance(op, polly.ScopOp))
    expand_temporaries(Scop(op), find_temporaries(op))
    return ScheduleSearch(Scop(op), MACHINE)


def make_pipeline(row, column, producer_columns="%m"):
    """Return a nest that passes a scalar, for each `%i, %j`, from a recurrence to a sum."""
    return make_function(
        f"%n: index, %m: index, %k: index, %A: {GRID}, %X: memref<?xf32>, %Y: memref<?xf32>",
        f"""%t = memref.alloca() : memref<f32>
        affine.for %{row} = 0 to %n {{ affine.for %{column} = 0 to {producer_columns} {{
          %a = affine.load %A[%{row}, %{column}] : {GRID}
          %square = arith.mulf %a, %a : f32
          affine.store %square, %A[%{row}, %{column}] : {GRID}
        }} }}
        affine.for %i = 0 to %n {{ affine.for %j = 0 to %m {{
          %x = affine.load %X[%i] : memref<?xf32>
          affine.store %x, %t[] : memref<f32>
          affine.for %step = 0 to %k {{
            %old = affine.load %t[] : memref<f32>
            %new = arith.mulf %old, %x : f32
            affine.store %new, %t[] : memref<f32>
          }}
          %last = affine.load %t[] : memref<f32>
          %y = affine.load %Y[%j] : memref<?xf32>
          %sum = arith.addf %y, %last : f32
          affine.store %sum, %Y[%j] : memref<?xf32>
        }} }}""",
    )


def can_distribute_fully(search):
    _, *group = search.scop.source_statements
    parts = [(statement,) for statement in group]
    return not search.traffic.exceeds_memory_limit(parts, tuple(group), search.extents)


@pytest.mark.parametrize("names", [("i", "j"), ("j", "i"), ("p", "q")])
def test_temporary_may_be_as_large_as_a_source_array(names):
    assert can_distribute_fully(create_search(make_pipeline(*names)))


@pytest.mark.parametrize("columns", ["%k", "4"])
def test_temporary_may_not_outgrow_source_arrays_with_same_counter_names(columns):
    assert not can_distribute_fully(create_search(make_pipeline("i", "j", columns)))


def test_cost_does_not_depend_on_counter_names():
    expected = create_search(make_pipeline("i", "j")).cycles
    assert create_search(make_pipeline("q", "p")).cycles == expected < float("inf")


def make_product(type):
    array = f"memref<16x16x{type}>"
    return make_function(
        "%X: memref<?xi8>, %Y: memref<?xi8>",
        f"""%start = arith.constant 0 : index
        %A = memref.view %X[%start][] : memref<?xi8> to {array}
        %C = memref.view %Y[%start][] : memref<?xi8> to {array}
        affine.for %i = 0 to 16 {{ affine.for %j = 0 to 16 {{ affine.for %k = 0 to 16 {{
          %a = affine.load %A[%i, %k] : {array}
          %b = affine.load %A[%k, %j] : {array}
          %c = affine.load %C[%i, %j] : {array}
          %product = arith.muli %a, %b : {type}
          %sum = arith.subi %product, %c : {type}
          affine.store %sum, %C[%i, %j] : {array}
        }} }} }}""",
    )


def test_statement_on_wide_vectors_is_not_copied_for_each_lane():
    source = make_product("vector<64xi32>")
    MACHINE.write_attribute(module := load_module(source))
    OptimizePass().apply(Context(), module)
    assert 1 < sum(op.name == "arith.subi" and "vector" in str(op) for op in module.walk()) < 32
    assert_matches_unoptimized(source, [[make_random_array("i1", 1 << 16)] * 2], threads=1)
