"""What the trigonometric functions, `erf`, `cbrt` and `tgamma` give beyond their error bounds."""

import math
import re

import numpy as np
import pytest
from support.targets import emit_assembly

from vdialects.patterns.elementary.catalog import get_trace
from vdialects.patterns.elementary.evaluation import DTYPES, evaluate_trace
from vdialects.patterns.elementary.values import F32, F64
from vdialects.tools.frontend import load_module
from vdialects.tools.host import choose_machine

for_each_format = pytest.mark.parametrize("format", [F32, F64], ids=["f32", "f64"])


def evaluate(name, format, x, is_approximate=False):
    return evaluate_trace(get_trace(name, format, is_approximate=is_approximate), x)[0].tolist()


@for_each_format
def test_sine_and_cosine_reach_one_and_never_exceed_it(format):
    assert evaluate("cos", format, [0.0, -1e-20, math.pi]) == [1, 1, -1]
    assert evaluate("sin", format, [math.pi / 2]) == [1]
    offsets = np.linspace(-2, 2, 4001) * 2.0 ** (-format.fraction_bits / 2)
    assert max(evaluate("sin", format, math.pi / 2 + offsets)) == 1
    assert max(evaluate("cos", format, offsets)) == 1


@for_each_format
def test_functions_of_half_turns_are_exact_at_quadrants(format):
    assert evaluate("sinpi", format, [0.5, 1.5, -1000.5]) == [1, -1, -1]
    assert evaluate("cospi", format, [0, 3, 2.0**60]) == [1, -1, 1]
    assert evaluate("tanpi", format, [0.25, 0.75, 0.5, 1.5]) == [1, -1, math.inf, -math.inf]
    assert evaluate("atanpi", format, [1, -math.inf]) == [0.25, -0.5]
    assert evaluate("acospi", format, [1, 0, -1]) == [0, 0.5, 1]


@for_each_format
@pytest.mark.parametrize("is_approximate", [False, True])
def test_erf_saturates_at_one(format, is_approximate):
    assert evaluate("erf", format, [6, math.inf, -1e30], is_approximate) == [1, 1, -1]
    assert max(evaluate("erf", format, np.linspace(3, 6, 3000), is_approximate)) == 1


@for_each_format
def test_cubes_and_factorials_are_exact(format):
    roots = np.arange(-256.0, 257.0)
    assert evaluate("cbrt", format, roots**3) == roots.tolist()
    factorials = np.array([math.factorial(n) for n in range(19)], DTYPES[format])
    assert evaluate("tgamma", format, range(1, 20)) == factorials.tolist()


def count_instructions(body):
    """Count the FMAs on the common path of `body`, which defines %s and %c from %x."""
    module = load_module(f"""func.func @f(%x: vector<4xf64>, %out: memref<2xvector<4xf64>>) {{
      %zero = arith.constant 0 : index
      %one = arith.constant 1 : index
      {body}
      memref.store %s, %out[%zero] : memref<2xvector<4xf64>>
      memref.store %c, %out[%one] : memref<2xvector<4xf64>>
      return
    }}""")
    choose_machine("haswell").write_attribute(module)
    function = emit_assembly(module).partition("\nf:")[2].partition("\tretq")[0]
    return len(re.findall(r"\tvfn?m(?:add|sub)", function))


@pytest.mark.parametrize(
    "body",
    [
        "%s, %c = math.sincos %x : vector<4xf64>",
        "%s = math.sin %x : vector<4xf64> %c = math.cos %x : vector<4xf64>",
    ],
    ids=["sincos", "separate"],
)
def test_sine_and_cosine_share_range_reduction(body):
    """The quotient by pi and the exact remainder, one FMA each, are computed once."""
    separate_count = sum(get_trace(n, F64).count_operations()["fma"] for n in ("sin", "cos"))
    assert count_instructions(body) == separate_count - 2
