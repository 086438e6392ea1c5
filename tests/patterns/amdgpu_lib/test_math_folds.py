"""Math ops on operands that samples miss: signalling NaN, and exponents beyond 2^53."""

import math
from itertools import product

import mpmath
import numpy as np
import pytest
from support.loops import make_function

from vdialects.tools.jit import compile_module

SIGNALLING_NAN = 0xFFA00001
ONE = 0x3F800000


def compute_bits(body, *, optimize):
    """Return the bits of `%r` in `body`. `%nan` is a constant, and `%x` is that value in memory."""
    source = make_function(
        "%A: memref<1xf32>",
        f"""%nan = arith.constant {SIGNALLING_NAN:#x} : f32
        %zero = arith.constant 0.0 : f32
        %one = arith.constant 1.0 : f32
        %x = affine.load %A[0] : memref<1xf32>
        {body}
        affine.store %r, %A[0] : memref<1xf32>""",
    )
    bits = np.array([SIGNALLING_NAN], "u4")
    compile_module(source, optimize=optimize).f(bits.view("f4"))
    return int(bits[0])


@pytest.mark.parametrize("optimize", [False, True])
@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("math.powf %x, %zero", ONE),
        ("math.powf %one, %x", ONE),
        ("math.absf %nan", SIGNALLING_NAN & 0x7FFFFFFF),
        ("math.copysign %nan, %one", SIGNALLING_NAN & 0x7FFFFFFF),
    ],
)
def test_math_op_gives_expected_bits_for_signalling_nan(expression, expected, optimize):
    assert compute_bits(f"%r = {expression} : f32", optimize=optimize) == expected


def test_fpowi_is_accurate_for_exponent_not_representable_in_f64():
    program = compile_module("""func.func @f(%x: f64, %n: i64) -> f64 {
      %power = math.fpowi %x, %n : f64, i64
      return %power : f64
    }""")
    bases = [1 - 2.0**-53, -1 - 2.0**-52, 1 + 2.0**-46, 1.0, -1.0]
    for x, n in product(bases, [2**61 + 255, -(2**61) - 255, 2**54 + 1, 2**53 - 1, 2**63 - 1, 5]):
        with mpmath.workprec(200):
            expected = float(mpmath.mpf(x) ** n)
        actual = program.f(x, n)
        assert actual == expected or abs(actual - expected) <= 4 * math.ulp(expected), (x, n)
    special = [0.0, -0.0, 3.0, -math.inf]
    assert [str(program.f(x, 2**61 + 255)) for x in special] == ["0.0", "-0.0", "inf", "-inf"]
    assert program.f(math.nan, 0) == 1
