"""The tensor ops that become others before fusion give NumPy's results."""

import numpy as np
import pytest

from vdialects.tools.jit import compile_module

SOURCE = """
func.func @pick(%a: i64, %b: i64) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = tensor.from_elements %a, %a, %b, %a : tensor<2x2xi64>
  %x = tensor.extract %t[%c1, %c0] : tensor<2x2xi64>
  return %x : i64
}
func.func @generate(%n: index) -> tensor<?x3xi64> {
  %t = tensor.generate %n {
  ^bb0(%i: index, %j: index):
    %difference = arith.subi %i, %j : index
    %x = arith.index_cast %difference : index to i64
    tensor.yield %x : i64
  } : tensor<?x3xi64>
  return %t : tensor<?x3xi64>
}
func.func @materialize(%x: tensor<4xi64>, %y: tensor<4xi64>) -> tensor<4xi64> {
  %t = bufferization.materialize_in_destination %x in %y
      : (tensor<4xi64>, tensor<4xi64>) -> tensor<4xi64>
  return %t : tensor<4xi64>
}
func.func @reshape(%x: tensor<?x4xi64>, %shape: tensor<2xi64>) -> tensor<?x?xi64> {
  %t = tensor.reshape %x(%shape) : (tensor<?x4xi64>, tensor<2xi64>) -> tensor<?x?xi64>
  return %t : tensor<?x?xi64>
}"""


@pytest.fixture(scope="module")
def program():
    return compile_module(SOURCE)


def test_extract_selects_operand_of_from_elements(program):
    assert program.pick(3, 8) == 8


def test_generate_computes_each_element_from_its_subscripts(program):
    assert np.array_equal(program.generate(5), np.subtract.outer(range(5), range(3)))


def test_materialize_leaves_destination_argument_unchanged(program):
    source, destination = np.arange(4), np.full(4, 9)
    assert np.array_equal(program.materialize(source, destination), source)
    assert destination.tolist() == [9] * 4


def test_reshape_keeps_row_major_order(program):
    source = np.arange(12).reshape(3, 4)
    assert np.array_equal(program.reshape(source, np.array([2, 6])), source.reshape(2, 6))
