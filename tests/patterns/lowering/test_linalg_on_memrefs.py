"""The `linalg` ops that xDSL lacks, or has in a narrower form, run on memrefs."""

import numpy as np
import pytest

from vdialects.errors import RunError
from vdialects.tools.jit import compile_module

SOURCE = """
!rows = memref<?x?xi64>
!column = memref<?xi64>
func.func @divide(%a: !rows, %b: !rows) {
  linalg.div ins(%a, %b : !rows, !rows) outs(%a : !rows)
  return
}
func.func @widen(%bytes: memref<?x?xi8>, %wide: !rows, %x: i64, %filled: !column) {
  linalg.copy {cast = #linalg.type_fn<cast_unsigned>}
    ins(%bytes : memref<?x?xi8>) outs(%wide : !rows)
  linalg.copy ins(%x : i64) outs(%filled : !column)
  return
}
func.func @reduce(%a: !rows, %sums: !column, %maxima: !column) {
  linalg.reduce ins(%a, %a : !rows, !rows) outs(%sums, %maxima : !column, !column) dimensions = [1]
    (%x: i64, %y: i64, %sum: i64, %maximum: i64) {
      %next_sum = arith.addi %x, %sum : i64
      %next_maximum = arith.maxsi %y, %maximum : i64
      linalg.yield %next_sum, %next_maximum : i64, i64
    }
  return
}
func.func @subtract(%a: !rows, %b: !rows, %c: !rows) {
  linalg.map { arith.subi } ins(%a, %b : !rows, !rows) outs(%c : !rows)
  return
}
func.func @softmax(%x: memref<?x?xf64>, %y: memref<?x?xf64>) {
  linalg.softmax dimension(0) ins(%x : memref<?x?xf64>) outs(%y : memref<?x?xf64>)
  return
}"""
MATRIX = np.arange(-7, 8).reshape(3, 5)
MATRIX.flags.writeable = False


@pytest.fixture(scope="module")
def program():
    return compile_module(SOURCE, optimize=False)


def test_copy_casts_unsigned_and_broadcasts_scalar(program):
    program.widen(MATRIX.astype("i1"), wide := np.zeros_like(MATRIX), 9, filled := np.zeros(2, int))
    assert np.array_equal(wide, MATRIX % 256)
    assert filled.tolist() == [9, 9]


def test_reduce_has_several_results(program):
    program.reduce(MATRIX, sums := np.zeros(3, int), maxima := np.zeros(3, int))
    assert (sums.tolist(), maxima.tolist()) == ([-25, 0, 25], [0, 2, 7])


def test_map_takes_read_only_inputs(program):
    program.subtract(3 * MATRIX, MATRIX, result := np.zeros_like(MATRIX))
    assert np.array_equal(result, 2 * MATRIX)


def test_softmax_runs_in_place(program):
    values = MATRIX + 1000.0
    program.softmax(values, values)
    np.testing.assert_allclose(values, np.exp(MATRIX) / np.exp(MATRIX).sum(0), rtol=1e-14)


def test_failure_in_named_op_has_its_location(program):
    with pytest.raises(RunError, match=r"<source>:5:3: .*zero"):
        program.divide(MATRIX.copy(), MATRIX)
