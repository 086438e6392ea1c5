"""Floats of up to 8 bits against xDSL's definitions of them, and complex numbers."""

import numpy as np
import pytest
from xdsl.context import Context
from xdsl.parser import Parser

from vdialects.errors import UnsupportedError
from vdialects.tools.jit import compile_module

NAMES = (
    "f8E5M2 f8E4M3 f8E4M3FN f8E5M2FNUZ f8E4M3FNUZ f8E4M3B11FNUZ f8E3M4 f8E8M0FNU f6E2M3FN "
    "f6E3M2FN f4E2M1FN"
).split()
TYPES = {name: Parser(Context(), name).parse_type() for name in NAMES}
CONVERSIONS = """
func.func @convert_{0}(%x: f64) -> (i32, f64) {{
  %small = arith.truncf %x : f64 to {0}
  %bits = arith.bitcast %small : {0} to i{1}
  %word = arith.extui %bits : i{1} to i32
  %wide = arith.extf %small : {0} to f64
  return %word, %wide : i32, f64
}}
"""
ARITHMETIC = """
memref.global "private" constant @table : memref<2xf4E2M1FN> = dense<[-1.5, 3.0]>
memref.global "private" constant @roots : memref<3xcomplex<f64>> = sparse<[[2]], [(0.5, -2.0)]>
func.func @scale(%X: tensor<4xf32>) -> tensor<4xf32> {
  %factors = arith.constant dense<[1.5, -3.0, 448.0, 0.0]> : tensor<4xf8E4M3FN>
  %x = arith.truncf %X : tensor<4xf32> to tensor<4xf8E4M3FN>
  %y = arith.mulf %x, %factors : tensor<4xf8E4M3FN>
  %Y = arith.extf %y : tensor<4xf8E4M3FN> to tensor<4xf32>
  return %Y : tensor<4xf32>
}
func.func @look_up(%i: index) -> (f32, i8) {
  %table = memref.get_global @table : memref<2xf4E2M1FN>
  %small = memref.load %table[%i] : memref<2xf4E2M1FN>
  %x = arith.extf %small : f4E2M1FN to f32
  %n = arith.fptosi %small : f4E2M1FN to i2
  %byte = arith.extsi %n : i2 to i8
  return %x, %byte : f32, i8
}
func.func @swap_parts(%i: index) -> (f64, f64) {
  %roots = memref.get_global @roots : memref<3xcomplex<f64>>
  %z = memref.load %roots[%i] : memref<3xcomplex<f64>>
  %re = complex.re %z : complex<f64>
  %im = complex.im %z : complex<f64>
  %w = complex.create %im, %re : complex<f64>
  %c = complex.constant [1.0, -4.0] : complex<f64>
  %first = complex.re %w : complex<f64>
  %second = complex.im %c : complex<f64>
  return %first, %second : f64, f64
}
"""


@pytest.fixture(scope="module")
def program():
    conversions = (CONVERSIONS.format(name, type.bitwidth) for name, type in TYPES.items())
    return compile_module("".join(conversions) + ARITHMETIC)


@pytest.mark.parametrize("name", NAMES)
def test_conversions_agree_at_every_value_and_tie(program, name):
    type = TYPES[name]
    values = np.array([type.decode_bits(bits) for bits in range(1 << type.bitwidth)])
    values = np.unique(values[np.isfinite(values)])
    step = values[-1] - values[-2]
    edges = [*(values[1:] + values[:-1]) / 2, values[-1] + step / 2, 0.0, 1e300, np.inf]
    points = np.array([*values, *edges, *np.nextafter(edges, 0), *np.nextafter(edges, np.inf)])
    for x in map(float, [*points, *(-points if type.SEMANTICS.has_sign else ()), np.nan]):
        bits, wide = program[f"convert_{name}"](x)
        assert bits == type.encode_bits(x), x
        assert repr(float(wide)) == repr(type.decode_bits(int(bits))), x


def test_arithmetic_rounds_to_small_type(program):
    result = program.scale(np.array([1.1, 2.2, 2.0, 5.0], np.float32))
    np.testing.assert_array_equal(result, [1.75, -7.0, np.nan, 0.0])


def test_global_holds_small_floats_and_cast_saturates(program):
    assert [program.look_up(index) for index in range(2)] == [(-1.5, -1), (3.0, 1)]


def test_complex_numbers_are_stored_and_taken_apart(program):
    assert [program.swap_parts(index) for index in (0, 2)] == [(0.0, -4.0), (-2.0, -4.0)]


def test_reduction_of_small_floats_is_refused():
    source = """func.func private @f(%v: vector<4xf8E5M2>) -> f8E5M2 {
      %sum = vector.reduction <add>, %v : vector<4xf8E5M2> into f8E5M2
      return %sum : f8E5M2
    }"""
    with pytest.raises(UnsupportedError, match=r"vector\.reduction: .*extend it with arith\.extf"):
        compile_module(source)
