"""Vector divisions of narrow integers, which run as float divisions."""

import numpy as np
import pytest

from vdialects.tools.jit import compile_module

OPS = ("divsi", "remsi", "divui", "remui")


def make_divisions(type):
    array, lanes = f"memref<?x{type}>", f"vector<8x{type}>"
    functions = (
        f"""func.func @{op}(%n: index, %A: {array}, %B: {array}) {{
          affine.for %i = 0 to %n step 8 {{
            %a = vector.load %A[%i] : {array}, {lanes}
            %b = vector.load %B[%i] : {array}, {lanes}
            %c = arith.{op} %a, %b : {lanes}
            vector.store %c, %A[%i] : {array}, {lanes}
          }}
          return
        }}"""
        for op in OPS
    )
    return "\n".join(functions)


@pytest.mark.parametrize("bit_width", [8, 16, 32])
def test_quotients_next_to_integers_are_exact(bit_width):
    program, rng = compile_module(make_divisions(f"i{bit_width}")), np.random.default_rng(0)
    signed = f"i{bit_width // 8}"
    for op in OPS:
        info = np.iinfo(signed if op.endswith("si") else f"u{bit_width // 8}")
        dividends, divisors = rng.integers(info.min, info.max + 1, (2, 1 << 16))
        divisors >>= rng.integers(0, bit_width, len(divisors))
        divisors[divisors == 0] = info.max
        dividends = dividends // divisors * divisors + rng.integers(-1, 2, len(divisors))
        dividends = dividends.clip(info.min + (divisors == -1), info.max)
        remainders = np.fmod(dividends, divisors)
        expected = remainders if op.startswith("rem") else (dividends - remainders) // divisors
        actual = dividends.astype(signed)
        getattr(program, op)(len(actual), actual, divisors.astype(signed))
        assert np.array_equal(actual, expected.astype(signed)), op
