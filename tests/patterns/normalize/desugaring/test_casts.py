"""Casts of memrefs between i64 and `index`, and truncations with a rounding mode."""

import numpy as np
import pytest
from support.inputs import format_module, run_mlir_opt

from vdialects.tools.frontend import load_module
from vdialects.tools.jit import compile_module
from vdialects.upstream.arith import ROUNDING_MODES


@pytest.mark.parametrize("optimize", [False, True])
def test_index_cast_of_memref_is_view(optimize):
    source = """
      memref.global "private" constant @step : memref<index> = dense<10>
      func.func @f(%A: memref<4xi64>) {
        %B = arith.index_cast %A : memref<4xi64> to memref<4xindex>
        %S = memref.get_global @step : memref<index>
        %step = memref.load %S[] : memref<index>
        affine.for %i = 1 to 4 {
          %x = affine.load %A[%i - 1] : memref<4xi64>
          %k = arith.index_cast %x : i64 to index
          %next = arith.addi %k, %step : index
          affine.store %next, %B[%i] : memref<4xindex>
        }
        return
      }"""
    compile_module(source, optimize=optimize).f(data := np.array([-7, 0, 0, 0]))
    assert data.tolist() == [-7, 3, 13, 23]


def test_cast_memref_passes_through_memref_of_memrefs():
    source = """
      func.func @f(%A: memref<2xi64>, %i: index) -> index {
        %B = arith.index_cast %A : memref<2xi64> to memref<2xindex>
        %table = memref.alloca() : memref<2xmemref<2xindex>>
        memref.store %B, %table[%i] : memref<2xmemref<2xindex>>
        %C = memref.load %table[%i] : memref<2xmemref<2xindex>>
        %x = memref.load %C[%i] : memref<2xindex>
        return %x : index
      }"""
    assert compile_module(source, optimize=False).f(np.array([5, -7]), 1) == -7


def test_truncation_follows_each_rounding_mode():
    source = "".join(
        f"""func.func @{mode}(%x: tensor<?xf32>) -> tensor<?xf16> {{
          %y = arith.truncf %x {mode} : tensor<?xf32> to tensor<?xf16>
          return %y : tensor<?xf16>
        }}"""
        for mode in ROUNDING_MODES
    )
    generic = run_mlir_opt(source, "--mlir-print-op-generic")
    assert run_mlir_opt(format_module(load_module(generic))) == run_mlir_opt(source)
    # Every finite f16, with the points a quarter, a half and three quarters of the way to the next.
    lower = np.arange(0x7C00, dtype="u2")
    gap = np.diff(np.append(lower.view("f2").astype("f8"), 65536.0))
    program = compile_module(source, optimize=False)
    for fraction in (0, 0.25, 0.5, 0.75):
        is_inexact = fraction > 0
        for sign, outward in ((1, "upward"), (-1, "downward")):
            steps = dict.fromkeys(ROUNDING_MODES, 0) | {
                "to_nearest_even": lower % 2 if fraction == 0.5 else fraction > 0.5,
                "to_nearest_away": fraction >= 0.5,
                outward: is_inexact,
            }
            data = (sign * (lower.view("f2") + fraction * gap)).astype("f4")
            for mode, step in steps.items():
                expected = sign * (lower + step).astype("u2").view("f2")
                assert program[mode](data).tobytes() == expected.tobytes(), (mode, fraction, sign)
    special = np.array([np.inf, -np.inf, np.nan, 1e30], "f4")
    np.testing.assert_equal(program.toward_zero(special), [np.inf, -np.inf, np.nan, 65504])
