"""The test before a nest passes for valid calls, and never for a call that leaves an array."""

import random
from itertools import product

import numpy as np
import pytest
from support.loops import run_guarded
from xdsl.dialects import cf

from vdialects.errors import RunError
from vdialects.patterns.floor.bounds import NestBoundsTest
from vdialects.tools.jit import compile_module

LENGTH = 12
CONSTANTS = "\n".join(f"%c{k} = arith.constant {k} : index" for k in range(5))
STORE = "memref.store %one, %A[%index] : memref<?xi8>"


def compile_floor(functions, **options):
    return compile_module(f"module attributes {{vd.floor}} {{ {functions} }}", **options)


def make_function(name, body):
    """Return a function whose sizes are loaded, so that only the compiled code can check them."""
    return f"""func.func @{name}(%A: memref<?xi8>, %sizes: memref<2xindex>) {{
      {CONSTANTS}
      %one = arith.constant 1 : i8
      %n = memref.load %sizes[%c0] : memref<2xindex>
      %m = memref.load %sizes[%c1] : memref<2xindex>
      {body}
      return
    }}"""


def call_function(function, n, m):
    """Return the array after a call, or None if the call fails."""
    try:
        return run_guarded(function, [np.zeros(LENGTH, np.int8), np.array([n, m])])[0].tolist()
    except RunError:
        return None


def generate_expression(rng, name, operands):
    """Return ops that define `%name` from `operands`, some of them in i8, which wraps."""
    lines, values = [], list(operands)
    for step in range(rng.randint(1, 3)):
        result, lhs = f"%{name}_{step}", values[-1] if step else rng.choice(values)
        rhs, constant = rng.choice([*values, "%c1", "%c3"]), rng.choice(["%c2", "%c3"])
        kind = rng.choice("addi addi subi muli minsi maxsi floordivsi divsi remsi shli i8".split())
        if kind == "i8":
            lines.append(f"{result}_narrow = arith.index_cast {lhs} : index to i8")
            lines.append(f"{result} = arith.index_cast {result}_narrow : i8 to index")
        else:
            rhs = constant if kind in ("floordivsi", "divsi", "remsi", "shli") else rhs
            lines.append(f"{result} = arith.{kind} {lhs}, {rhs} : index")
        values.append(result)
    return "\n".join([*lines, f"%{name} = arith.addi {values[-1]}, %c0 : index"])


def generate_nest(rng):
    body = generate_expression(rng, "index", ["%i", "%j", "%j", "%m"]) + "\n" + STORE
    predicate = rng.choice(["slt", "sle", "sgt", "sge"])
    if rng.random() < 0.4:
        arms = f"{{ {body} }}" if rng.random() < 0.6 else f"{{ }} else {{ {body} }}"
        operands = ", ".join(rng.sample(["%i", "%j", "%j", "%m", "%c2"], 2))
        body = f"%guard = arith.cmpi {predicate}, {operands} : index\nscf.if %guard {arms}"
    start, stop = rng.choice(["%c0", "%c1", "%i"]), rng.choice(["%c4", "%i", "%n"])
    step = rng.choice(["%c1", "%c1", "%c3"])
    if rng.random() < 0.6:
        inner = f"scf.for %j = {start} to {stop} step {step} {{ {body} }}"
    else:
        inner = f"""%last = scf.while (%k = {start}) : (index) -> index {{
          %continues = arith.cmpi {predicate}, %k, {stop} : index
          scf.condition(%continues) %k : index
        }} do {{ ^body(%j: index):
          {body}
          %next = arith.{"addi" if predicate[1] == "l" else "subi"} %j, {step} : index
          scf.yield %next : index
        }}"""
    return f"scf.for %i = %c0 to %n step {rng.choice(['%c1', '%c2'])} {{ {inner} }}"


def test_random_nests_fail_exactly_when_unoptimized_ones_do():
    rng = random.Random(0)
    functions = "\n".join(make_function(f"f{k}", generate_nest(rng)) for k in range(16))
    program, reference = compile_floor(functions), compile_module(functions, optimize=False)
    sizes = list(product([0, 1, 4, 7, 12, 13], [-1, 0, 1, 2, 11, 256, 1 << 62, -1 << 63]))
    failures = set()
    for name, (n, m) in product(program, sizes):
        expected = call_function(reference[name], n, m)
        assert call_function(program[name], n, m) == expected, (name, n, m)
        failures.add(expected is None)
    assert failures == {False, True}


VALID_NESTS = {
    "triangle": """scf.for %i = %c0 to %n step %c1 { scf.for %j = %c0 to %i step %c1 {
      %index = arith.addi %j, %c1 : index STORE } }""",
    "pairs": """scf.for %i = %c0 to %n step %c2 { %index = arith.addi %i, %c1 : index STORE }""",
    "guard": """scf.for %i = %c0 to %n step %c1 {
      %is_inner = arith.cmpi sgt, %i, %c0 : index
      scf.if %is_inner { %index = arith.subi %i, %c1 : index STORE } }""",
    "empty": """scf.for %i = %c0 to %n step %c1 { scf.for %j = %n to %m step %c1 {
      %index = arith.addi %i, %j : index STORE } }""",
    "search": """%last = scf.while (%k = %c0) : (index) -> index {
        %is_inside = arith.cmpi slt, %k, %n : index
        %continues = scf.if %is_inside -> i1 {
          %x = memref.load %A[%k] : memref<?xi8>
          %differs = arith.cmpi ne, %x, %one : i8
          scf.yield %differs : i1
        } else { scf.yield %is_inside : i1 }
        %both = arith.andi %is_inside, %continues : i1
        scf.condition(%both) %k : index
      } do { ^body(%index: index): STORE
        %next = arith.addi %index, %c1 : index
        scf.yield %next : index
      }""",
}


@pytest.mark.parametrize("name", VALID_NESTS)
def test_valid_call_passes_a_test_that_covers_every_access(name, monkeypatch):
    emit_test, uncovered = NestBoundsTest.emit_test, []

    def emit_and_require(self):
        is_inside = self.fold.materialize_value(emit_test(self))
        self.fold.build.insert(cf.AssertOp(is_inside, "the bounds test of a nest failed"))
        accesses = {op for op in self.nest.walk() if op.name in ("memref.load", "memref.store")}
        uncovered.append(accesses.difference(self.covered))
        return is_inside

    monkeypatch.setattr(NestBoundsTest, "emit_test", emit_and_require)
    program = compile_floor(make_function("f", VALID_NESTS[name].replace("STORE", "\n" + STORE)))
    assert uncovered == [set()]
    assert call_function(program.f, LENGTH, LENGTH) is not None
