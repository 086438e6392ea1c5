"""The recipe that the cost model prices for an access is the one that is emitted."""

from collections import Counter
from itertools import product

import pytest
from xdsl.context import Context

from vdialects.patterns.machine import Machine
from vdialects.patterns.polly.expand import ExpandCopiesPass
from vdialects.patterns.polly.recipes.classification import RECIPES
from vdialects.patterns.polly.recipes.tables import TableLookup
from vdialects.patterns.polly.scheduling.cost.throughput import AccessCopies, CopyShape
from vdialects.patterns.polly.scheduling.search_space.statement_features import StatementFeatures
from vdialects.patterns.polly.scop.model import Statement
from vdialects.tools.frontend import load_module
from vdialects.upstream.types import get_lane_count

ROW_PATTERNS = [
    ["0, i"],
    ["0, -i"],
    *([f"0, {stride}*i"] for stride in (2, -3, 4, 5)),
    ["0, 2*i", "0, 2*i + 1"],
    ["0, 3*i", "0, 3*i + 1"],
    ["0, 16*i", "0, 16*i + 1"],
    ["i, 0"],
    ["i, 0", "i, 1"],
    ["i, 0", "i, 2"],
    ["0, _"],
    ["_, 0"],
]
LOAD_PATTERNS = [
    ["j, j"],
    ["0, 2*i", "0, 2*i + 1", "0, 2*i + 2"],
    ["_, 0", "_, 1"],
    ["i + 1, 0", "i, 0"],
]
WINDOW_PATTERN = ["0, i - 2", "0, i - 1", "0, i"]


def make_code(pattern, element, lane_count, is_store, is_masked, is_widened):
    """Return a loop of vector copies of a statement that accesses `%A` at each of `pattern`."""
    array, row = f"memref<?x?x{element}>", f"memref<?x{element}>"
    lines, mask = [], "mask %mask" if is_masked else ""
    for k, subscripts in enumerate(pattern):
        access = f'%A "[{subscripts}]"{"(%k)" if "_" in subscripts else ""} : {array}'
        if is_store:
            lines += [f"polly.store %x, {access}, {element}"]
        else:
            lines += [f"%a{k} = polly.load {access} -> {element}"]
            if is_widened:
                lines += [f"%w{k} = arith.extui %a{k} : {element} to i32"]
                lines += [f"%b{k} = arith.trunci %w{k} : i32 to {element}"]
            lines += [
                f'polly.store %{"ab"[is_widened]}{k}, %B "[i + {1000 * k}]" : {row}, {element}'
            ]
    return f"""func.func @f(%A: {array}, %B: {row}, %K: memref<?xindex>, %x: {element},
        %n: index, %mask: vector<{lane_count}xi1>) {{
      %step = arith.constant {lane_count} : index
      polly.code {{
        polly.stmt @S(i, j) domain "true" {{
          %k = polly.load %K "[i]" : memref<?xindex> -> index
          {"\n".join(lines)}
        }}
        scf.for %i = %step to %n step %step {{
          polly.copy @S(i = %i, j = %i) lanes {lane_count} (i: 1) {mask}
        }}
      }}
      return
    }}"""


def list_expected_ops(recipe):
    """Return the name and lane count of each memory op that one access contributes."""
    access, kind = recipe.access, type(recipe).__name__
    count, verb = access.lane_count, "store" if access.is_store else "load"
    match kind:
        case "Uniform" | "ShiftedLanes" | "PerLane":
            return [(f"memref.{verb}", 1)] * (count if kind == "PerLane" else 1)
        case "Interleaved" | "FlatRecords":
            # The last record also loads the fields that it shares with the previous one.
            run = recipe.neighbors.run
            overlap = -len(run) % access.stride if run.stop == 1 else 0
            return [(f"vector.{verb}", count)] * (1 + overlap)
        case "Words" | "InterleavedWithGaps":
            is_first = recipe.neighbors.fields[0] == 0
            return [(f"vector.{verb}", n) for _, _, n in recipe.list_segments()] * is_first
        case "Contiguous" | "Reversed":
            return [(f"vector.{'masked' * access.is_masked}{verb}", count)]
        case "SlidingWindow":
            return [("vector.load", count)] * bool(recipe.estimate_cost().accesses)
        case "WideWithGaps":
            return [(f"vector.masked{verb}", count * abs(access.stride))]
        case "Gather":
            return [("vector.scatter" if access.is_store else "vector.gather", count)]
        case _:
            length = recipe.neighbors.group_size if kind == "LoadGroup" else recipe.count_members()
            return [(f"vector.{verb}", length)] * (count // length)


def check_pattern(
    pattern, element, lane_count, vector_bits, *, is_store=False, is_masked=False, is_widened=False
):
    """Assert that the priced recipes account for the emitted ops, and return their classes."""
    module = load_module(make_code(pattern, element, lane_count, is_store, is_masked, is_widened))
    (machine := Machine(vector_bits=vector_bits)).write_attribute(module)
    array = module.body.block.first_op.args[0]
    statement = Statement.from_op(next(op for op in module.walk() if op.name == "polly.stmt"))
    features = StatementFeatures(statement, machine.hardware)
    shape = CopyShape((("i", 1),), (("i", 1),), lane_count, (), (), is_masked)
    accesses = [access for access in statement.accesses if access.array is array]
    recipes = [AccessCopies(features, a, shape, machine).predict_recipe() for a in accesses]
    ExpandCopiesPass().apply(Context(), module)
    loop = next(op for op in module.walk() if op.name == "scf.for")
    emitted = Counter(
        (op.name, max(map(count_lanes, (*op.operand_types, *op.result_types))))
        for op in loop.walk()
        if array in op.operands
    )
    expected = Counter(entry for recipe in recipes for entry in list_expected_ops(recipe))
    assert emitted == expected, (pattern, element, is_store, is_masked)
    return set(map(type, recipes))


def count_lanes(type):
    return get_lane_count(type) if type.name == "vector" else 1


@pytest.mark.parametrize(
    ("vector_bits", "element", "is_masked"),
    [
        (128, "f32", False),
        (256, "f32", False),
        (256, "i16", False),
        (256, "f64", True),
        (512, "i16", False),
        (512, "f64", True),
    ],
)
def test_priced_recipe_is_emitted(vector_bits, element, is_masked):
    for pattern, is_store in [
        *product(ROW_PATTERNS, [False, True]),
        *product(LOAD_PATTERNS, [False]),
    ]:
        check_pattern(pattern, element, 4, vector_bits, is_store=is_store, is_masked=is_masked)
    check_pattern(WINDOW_PATTERN, element, 8, vector_bits, is_masked=is_masked)


def check_wavefront():
    """Like `check_pattern`, for an update of one row by lanes that lag each other."""
    module = load_module("""func.func @f(%A: memref<?xf32>, %n: index) {
      %one = arith.constant 1 : index
      polly.code {
        polly.stmt @S(i, j) domain "true" {
          %x = polly.load %A "[j]" : memref<?xf32> -> f32
          %y = arith.negf %x : f32
          polly.store %y, %A "[j]" : memref<?xf32>, f32
        }
        scf.for %t = %one to %n step %one {
          polly.copy @S(i = %n, j = %t) lanes 4 (i: 1, j: -1)
        }
      }
      return
    }""")
    statement = Statement.from_op(next(op for op in module.walk() if op.name == "polly.stmt"))
    features = StatementFeatures(statement, (machine := Machine.from_op(module)).hardware)
    shape = CopyShape((("j", 1),), (("i", 1), ("j", -1)), 4, (), ())
    copies = (AccessCopies(features, access, shape, machine) for access in statement.accesses)
    recipes = [each.predict_recipe() for each in copies]
    ExpandCopiesPass().apply(Context(), module)
    loop = next(op for op in module.walk() if op.name == "scf.for")
    emitted = [op.name for op in loop.walk() if op.name.endswith(("load", "store"))]
    assert emitted == ["memref.load", "memref.store"]
    assert [recipe.estimate_cost().accesses for recipe in recipes] == [1, 1]
    return set(map(type, recipes))


def test_patterns_reach_every_recipe():
    patterns = [*ROW_PATTERNS, *LOAD_PATTERNS, WINDOW_PATTERN]
    reached = set().union(*(check_pattern(p, "f64", 8, 512) for p in patterns))
    for is_widened in (False, True):
        reached |= check_pattern(["0, 3*i", "0, 3*i + 2"], "i8", 16, 256, is_widened=is_widened)
    reached |= check_pattern(["0, 2*i", "0, 2*i + 1"], "f64", 8, 512, is_store=True)
    # `TableLookup` needs a static table and a CPU. The random programs reach it.
    assert reached | check_wavefront() == set(RECIPES) - {TableLookup}


@pytest.mark.parametrize(
    ("element", "vector_bits", "is_store", "expected"),
    [
        ("f32", 256, False, "WideWithGaps"),
        ("f32", 256, True, "PerLane"),
        ("i16", 256, False, "InterleavedWithGaps"),
        ("f32", 128, False, "PerLane"),
        ("i16", 512, True, "WideWithGaps"),
    ],
)
def test_small_stride_needs_masked_instruction(element, vector_bits, is_store, expected):
    (cls,) = check_pattern(["0, 3*i"], element, 4, vector_bits, is_store=is_store)
    assert cls.__name__ == expected
