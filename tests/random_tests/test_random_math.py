"""Random loops of math functions have the bits of the unoptimised program, with no tolerance."""

import random

import numpy as np
import pytest
from accuracy.kernels import TYPES
from accuracy.measurement import FUNCTIONS

from vdialects.tools.commands.output_comparison import find_mismatches
from vdialects.tools.jit import compile_module

OPS = [f for f in FUNCTIONS.values() if f.operands in ("f", "ff") and len(f.results) == 1]
CONSTANTS = ("-2.0", "-0.5", "0.5", "1.7", "3.0", "5.0")
SPECIAL_VALUES = (0.0, -0.0, np.inf, np.nan, 1e-40, 3e9, -1e30)
LOOPS = {
    "map": """affine.for %i = 0 to %n {
      BODY
      memref.store %v3, %Y[%i] : memref<?xT>
    }""",
    "search": """%one = arith.constant 1 : index
    %end = scf.while (%i = %zero) : (index) -> index {
      %is_inside = arith.cmpi slt, %i, %n : index
      %continues = scf.if %is_inside -> i1 {
        BODY
        %differs = arith.cmpf une, %v3, %key : T
        scf.yield %differs : i1
      } else {
        scf.yield %is_inside : i1
      }
      scf.condition(%continues) %i : index
    } do {
    ^body(%k: index):
      %next = arith.addi %k, %one : index
      scf.yield %next : index
    }
    %count = arith.index_cast %end : index to i32
    %number = arith.sitofp %count : i32 to T
    memref.store %number, %Y[%zero] : memref<?xT>""",
}


def format_program(rng, type_name):
    """Return a function for each of `LOOPS`, around one function of constants and two of data."""
    lines = [f"%c{k} = arith.constant {rng.choice(CONSTANTS)} : T" for k in range(2)]
    lines.append("%x = memref.load %X[%i] : memref<?xT>")
    for k, operands in enumerate((["%c0", "%c1"], ["%x", "%c1"], ["%v1", "%x"])):
        function = rng.choice([FUNCTIONS["pow"], *rng.sample(OPS, 2)])
        arguments = ", ".join(operands[: len(function.operands)])
        # A NaN or an infinity would hide the later functions, so an operand replaces it.
        lines.append(f"""%r{k} = {function.op_name} {arguments} : T
        %is_finite{k} = math.isfinite %r{k} : T
        %v{k} = arith.select %is_finite{k}, %r{k}, {operands[0]} : T""")
    lines.append("%v3 = arith.mulf %v0, %v2 : T")
    body = "\n".join(lines)
    return "\n".join(
        f"""func.func @{name}(%X: memref<?xT>, %Y: memref<?xT>, %key: T) {{
          %zero = arith.constant 0 : index
          %n = memref.dim %X, %zero : memref<?xT>
          {loop.replace("BODY", body)}
          return
        }}""".replace("T", type_name)
        for name, loop in LOOPS.items()
    )


@pytest.mark.parametrize("seed", range(4))
def test_math_loop_has_bits_of_unoptimized_program(seed):
    type_name = ("f32", "f64")[seed % 2]
    text = format_program(random.Random(seed), type_name)
    programs = [compile_module(text, optimize=optimize) for optimize in (True, False)]
    assert "vectorised" in programs[0].remarks[0]
    values = np.random.default_rng(seed).normal(1, 2, 1003).astype(TYPES[type_name][1])
    values[3:700:100] = SPECIAL_VALUES
    key = 0.0
    for name in LOOPS:
        for length in (0, 1, 5, 37, len(values)):
            actual, expected = outputs = np.zeros((2, len(values)), values.dtype)
            for program, output in zip(programs, outputs, strict=True):
                program[name](values[:length], output, key)
            assert not find_mismatches(actual, expected).any(), (name, length)
        key = float(expected[np.isfinite(expected)][-1])  # The search finds a result of the map.
