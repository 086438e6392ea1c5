"""No fold makes the bits of a math op depend on the optimisation level."""

import numpy as np
import pytest
from xdsl.context import Context

from vdialects.amdgpu_lib.functions import FUNCTIONS_BY_OP_NAME
from vdialects.patterns.amdgpu_lib.passes import SimplifyPass
from vdialects.patterns.normalize.passes import NormalizePass
from vdialects.patterns.pipelines import OptimizePass
from vdialects.patterns.values import get_constant_lanes
from vdialects.tools.frontend import load_module
from vdialects.tools.host_detection import get_host_machine
from vdialects.tools.jit import compile_module

LANE_COUNT = 16
ARRAY = "memref<?xf32>"
BASES = np.random.default_rng(0).uniform(0.1, 9, 203).astype("f4")
FIFTH_POWERS = (BASES * BASES) * (BASES * BASES) * BASES


@pytest.mark.parametrize(
    ("name", "type_name"),
    [
        *((f"math.{name}", "f32") for name in ("exp", "sin", "rsqrt", "powf")),
        *((f"amdgpu_lib.{name}", "f64") for name in ("log", "tan", "rsqrt", "atan2pi")),
        ("amdgpu_lib.erfc", "f16"),
    ],
)
def test_folded_constant_has_bits_of_running_code(name, type_name):
    count, type = len(FUNCTIONS_BY_OP_NAME[name].operands), f"vector<{LANE_COUNT}x{type_name}>"
    dtype = type_name.replace("f", "float")
    operands = np.random.default_rng(1).uniform(0.1, 3, (count, LANE_COUNT)).astype(dtype)
    names = [f"%x{k}" for k in range(count)]
    body = f"%r = {name} {', '.join(names)} : {type} return %r : {type} }}"
    parameters = ", ".join(f"{x}: {type}" for x in names)
    program = compile_module(f"func.func @f({parameters}) -> {type} {{ {body}", optimize=False)
    pairs = zip(names, operands.tolist(), strict=True)
    constants = " ".join(f"{x} = arith.constant dense<{lanes}> : {type}" for x, lanes in pairs)
    module = load_module(f"func.func @f() -> {type} {{ {constants} {body}")
    get_host_machine().write_attribute(module)
    SimplifyPass().apply(Context(), module)
    (folded,) = next(op for op in module.walk() if op.name == "func.return").operands
    assert get_constant_lanes(folded) == tuple(program.f(*operands).tolist())


def format_loop(name, statement):
    return f"""func.func @{name}(%X: {ARRAY}, %Y: {ARRAY}, %argument: f32) {{
      %five = arith.constant 5.0 : f32
      %zero = arith.constant 0 : index
      %n = memref.dim %X, %zero : {ARRAY}
      %slot = memref.alloca() : memref<f32>
      affine.store %five, %slot[] : memref<f32>
      affine.for %i = 0 to %n {{
        %x = affine.load %X[%i] : {ARRAY}
        %stored = affine.load %slot[] : memref<f32>
        %y = {statement}
        affine.store %y, %Y[%i] : {ARRAY}
      }}
      return
    }}"""


LITERAL_POWERS = {
    "literal": "math.powf %x, %five : f32",
    "library": "func.call @_Z3powff(%x, %five) : (f32, f32) -> f32",
}
GENERAL_POWERS = {
    "argument": "math.powf %x, %argument : f32",
    "promoted": "math.powf %x, %stored : f32",
    "inlined": "func.call @power(%x, %five) : (f32, f32) -> f32",
}
POWERS = """func.func private @_Z3powff(f32, f32) -> f32
func.func private @power(%x: f32, %y: f32) -> f32 {
  %r = math.powf %x, %y : f32
  return %r : f32
}""" + "".join(format_loop(*item) for item in (LITERAL_POWERS | GENERAL_POWERS).items())


@pytest.mark.parametrize(
    ("stage", "optimize"),
    [(None, False), (None, True), (NormalizePass(), False), (OptimizePass(), False)],
)
def test_only_exponent_that_is_constant_in_source_is_folded(stage, optimize):
    module = load_module(POWERS)
    if stage is not None:
        stage.apply(Context(), module)
    program, results = compile_module(str(module), optimize=optimize), {}
    for name in LITERAL_POWERS | GENERAL_POWERS:
        program[name](BASES, results.setdefault(name, np.zeros_like(BASES)), 5.0)
    assert not np.array_equal(results["argument"], FIFTH_POWERS)
    for name, actual in results.items():
        expected = FIFTH_POWERS if name in LITERAL_POWERS else results["argument"]
        np.testing.assert_array_equal(actual, expected, name)
