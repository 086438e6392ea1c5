"""Random views, loops and accesses: a call fails if and only if a Python model leaves the array."""

import itertools
import os
import random

import numpy as np
import pytest

from random_tests.guard_pages import allocate_with_guard_pages, get_accessible_pages
from vdialects.errors import RunError
from vdialects.tools.jit import compile_module

PROGRAM_COUNT = int(os.environ.get("VD_ACCESS_PROGRAMS", "40"))
SHAPE = 9, 14
DENSE = "memref<?x?xi32>"
VIEW = "memref<?x?xi32, strided<[?, ?], offset: ?>>"
PARAMETER_COUNT = 12
EXTREMES = -(2**63), 2**63 - 1, 2**62, -(2**62), 2**32, 2**40 + 1


def generate_views(rng):
    """Return MLIR that defines %view, its type, and a function from subscripts to the array's."""
    lines, name, type, steps = [], "%A", DENSE, []
    for index in range(rng.choice([0, 1, 1, 2])):
        kind = rng.choice(["subview", "subview", "transpose", "cast"])
        if kind == "subview":
            row, column, step = (rng.randrange(4, PARAMETER_COUNT) for _ in range(3))
            text = f"subview {name}[%p{row}, %p{column}] [%p0, %p1] [1, %p{step}] : {type} to"
            steps.append(lambda p, i, j, r=row, c=column, s=step: (p[r] + i, p[c] + j * p[s]))
        elif kind == "transpose":
            text = f"transpose {name} (i, j) -> (j, i) : {type} to"
            steps.append(lambda p, i, j: (j, i))
        else:
            text = f"cast {name} : {type} to"
        name, type = f"%view{index}", VIEW
        lines.append(f"{name} = memref.{text} {type}")

    def map_subscripts(parameters, i, j):
        for step in reversed(steps):
            i, j = step(parameters, i, j)
        return i, j

    return "\n".join(lines), name, type, map_subscripts


def generate_subscript(rng, name):
    """Return MLIR that defines `name`, and its value as a function of the parameters, i and j."""
    counter, offset = rng.choice("ij"), rng.randrange(4, PARAMETER_COUNT)
    kind = rng.choice(["sum", "sum", "difference", "product", "table"])
    pick = {"i": lambda i, j: i, "j": lambda i, j: j}[counter]
    if kind == "table":
        text = f"{name} = memref.load %T[%{counter}] : memref<?xindex>"
        return text, lambda p, table, i, j: table[pick(i, j)]
    op, evaluate = {
        "sum": ("addi", int.__add__),
        "difference": ("subi", int.__sub__),
        "product": ("muli", int.__mul__),
    }[kind]
    text = f"{name} = arith.{op} %{counter}, %p{offset} : index"
    return text, lambda p, table, i, j: evaluate(pick(i, j), p[offset])


def generate_program(rng):
    """Return MLIR and a function that lists the elements which it increments."""
    views, view, type, map_subscripts = generate_views(rng)
    (row_text, row), (column_text, column) = (generate_subscript(rng, n) for n in ("%r", "%c"))
    step, is_guarded = rng.choice([1, 1, 3]), rng.random() < 0.3
    element = f"{view}[%r, %c]"
    update = f"""%old = memref.load {element} : {type}
        %new = arith.addi %old, %one : i32
        memref.store %new, {element} : {type}"""
    if rng.random() < 0.2:
        update = f"%old = memref.atomic_rmw addi %one, {element} : (i32, {type}) -> i32"
    if is_guarded:
        update = f"""%entry = memref.load %T[%j] : memref<?xindex>
        %is_small = arith.cmpi ult, %entry, %c5 : index
        scf.if %is_small {{ {update} }}"""
    # Parameters that come from memory are hidden from the check before the call.
    loads = "\n".join(
        f"%p{k} = affine.load %P[{k}] : memref<{PARAMETER_COUNT}xindex>"
        for k in range(PARAMETER_COUNT)
    )
    text = f"""
    func.func @f(%P: memref<{PARAMETER_COUNT}xindex>, %T: memref<?xindex>, %A: {DENSE}) {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c5 = arith.constant 5 : index
      %step = arith.constant {step} : index
      %one = arith.constant 1 : i32
      {loads}
      {views}
      scf.for %i = %c0 to %p2 step %c1 {{
        scf.for %j = %c0 to %p3 step %step {{
          {row_text}
          {column_text}
          {update}
        }}
      }}
      return
    }}"""

    def list_elements(p, table):
        for i, j in itertools.product(range(p[2]), range(0, p[3], step)):
            if not is_guarded or 0 <= table[j] < 5:
                exact = map_subscripts(p, row(p, table, i, j), column(p, table, i, j))
                yield tuple((x + 2**63) % 2**64 - 2**63 for x in exact)

    return text, list_elements


@pytest.mark.parametrize("seed", range(PROGRAM_COUNT))
def test_call_fails_exactly_when_an_element_is_outside(seed):
    rng = random.Random(seed)
    text, list_elements = generate_program(rng)
    function = compile_module(text, optimize=seed % 4 > 0, threads=1).f
    outcomes = set()
    for trial in range(150):
        parameters = [4, 4, rng.randint(0, 10), rng.randint(0, 15)]
        parameters += rng.choices([-1, 0, 1, 2, 5], [1, 12, 10, 2, 1], k=PARAMETER_COUNT - 4)
        table = rng.choices(range(-1, 16), [1, *[20] * 7, *[1] * 9], k=16)
        if trial % 5 == 0:
            rng.choice([parameters, table])[rng.randrange(4, PARAMETER_COUNT)] = rng.choice(
                EXTREMES
            )
        actual = allocate_with_guard_pages(SHAPE[0] * SHAPE[1], "i4", trial % 2).reshape(SHAPE)
        elements = list(list_elements(parameters, table))
        is_inside = all(0 <= i < SHAPE[0] and 0 <= j < SHAPE[1] for i, j in elements)
        outcomes.add(is_inside)
        if is_inside:
            function(np.array(parameters), np.array(table), actual)
            expected = np.zeros(SHAPE, "i4")
            for element in elements:
                expected[element] += 1
            assert actual.tolist() == expected.tolist(), (parameters, table, text)
        else:
            with pytest.raises(RunError, match=r"<source>:\d+:\d+: a subscript is outside %"):
                function(np.array(parameters), np.array(table), actual)
        assert get_accessible_pages(actual).view("i4").sum() == actual.sum()
    assert outcomes == {False, True}
