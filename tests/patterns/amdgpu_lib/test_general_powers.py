"""The folds of `pow` with an exponent that is not constant, checked by running the folded code."""

from itertools import product
from math import inf, nan

import numpy as np
import pytest
from xdsl.context import Context

from vdialects.patterns.amdgpu_lib.passes import SimplifyPass
from vdialects.tools.frontend import load_module
from vdialects.tools.jit import compile_module

RELAXED_FLAGS = "afn,nnan,ninf"
MAGNITUDES = [0, 1e-40, 0.5, 1 - 2**-24, 1, 1.5, 2, 3, 2**24 - 1, 2**24, 2**31, 1e10, inf]
SPECIAL_VALUES = [nan, *(sign * value for value in MAGNITUDES for sign in (1.0, -1.0))]
# The ops that make %base and %exponent of %x and %y, and the same in NumPy.
OPERANDS = {
    "general": ("", "%x, %y", lambda x, y: (x, y)),
    "absolute": ("%base = math.absf %x : {t}", "%base, %y", lambda x, y: (abs(x), y)),
    "floor": ("%exponent = math.floor %y : {t}", "%x, %exponent", lambda x, y: (x, np.floor(y))),
}
CASES = [
    *((kind, "none") for kind in ("absolute", "floor")),
    *((kind, RELAXED_FLAGS) for kind in OPERANDS),
]


def make_loop_source(name, type_name, kind, flags):
    array, (preparation, operands, _) = f"memref<?x{type_name}>", OPERANDS[kind]
    return f"""func.func @{name}(%X: {array}, %Y: {array}, %out: {array}) {{
      %zero = arith.constant 0 : index
      %n = memref.dim %X, %zero : {array}
      affine.for %i = 0 to %n {{
        %x = affine.load %X[%i] : {array}
        %y = affine.load %Y[%i] : {array}
        {preparation.format(t=type_name)}
        %r = amdgpu_lib.pow {operands} fastmath<{flags}> : {type_name}
        affine.store %r, %out[%i] : {array}
      }}
      return
    }}"""


def make_operands(dtype):
    """Return every pair of special values, then pairs whose powers span the range of `dtype`."""
    rng, count = np.random.default_rng(0), 20_000
    x = rng.choice([-1, 1], count) * 2 ** (rng.uniform(-2, 2, count) ** 3)
    y = rng.uniform(-1, 1, count) * np.finfo(dtype).maxexp / np.log2(abs(x))
    y[::2] = y[::2].round()
    return np.vstack([list(product(SPECIAL_VALUES, repeat=2)), np.c_[x, y]]).T.astype(dtype, "C")


@pytest.mark.parametrize(("type_name", "relaxed_bound"), [("f16", 1), ("f32", 8192)])
@np.errstate(all="ignore")
def test_folded_pow_keeps_special_values_and_error_bound(type_name, relaxed_bound):
    module = load_module(
        "".join(make_loop_source(f"f{k}", type_name, *case) for k, case in enumerate(CASES))
    )
    SimplifyPass(prelink=True).apply(Context(), module)
    assert not any(op.name == "amdgpu_lib.pow" for op in module.walk())
    program, dtype = compile_module(module, optimize=False), np.dtype(f"float{type_name[1:]}")
    x, y = make_operands(dtype)
    for k, (kind, flags) in enumerate(CASES):
        program[f"f{k}"](x, y, actual := np.empty_like(x))
        base, exponent = (operand.astype(float) for operand in OPERANDS[kind][2](x, y))
        exact = np.power(base, exponent)
        expected, is_relaxed = exact.astype(dtype), flags == RELAXED_FLAGS
        is_defined = np.isfinite([base, exponent, expected]).all(axis=0) | (not is_relaxed)
        error = abs(actual - exact) / np.spacing(abs(expected)).astype(float)
        is_special = (exact == 0) | (exponent == 0) | ~np.isfinite(expected)
        is_close = np.where(
            is_special, actual == expected, error <= (relaxed_bound if is_relaxed else 4)
        )
        is_correct = is_close & (np.signbit(actual) == np.signbit(expected))
        is_correct |= np.isnan(actual) & np.isnan(expected)
        mismatches = np.c_[x, y, actual, expected][is_defined & ~is_correct]
        assert mismatches[:5].tolist() == [], (kind, flags)


def test_powers_of_tensors_are_folded_and_run():
    program = compile_module("""
      func.func @f(%h: tensor<3xf16>, %x: tensor<3xf32>, %y: tensor<3xf32>)
          -> (tensor<3xf16>, tensor<3xf32>) {
        %nine = arith.constant dense<9.0> : tensor<3xf16>
        %a = math.powf %h, %nine : tensor<3xf16>
        %b = math.powf %x, %y fastmath<afn, nnan, ninf> : tensor<3xf32>
        return %a, %b : tensor<3xf16>, tensor<3xf32>
      }""")
    a, b = program.f(np.float16([-2, 0, 3]), np.float32([-2, 0, 4]), np.float32([3, 0, 0.5]))
    assert a.tolist() == np.float16([-512, 0, 19683]).tolist()
    assert b.tolist() == pytest.approx([-8, 1, 2], rel=1e-5)
