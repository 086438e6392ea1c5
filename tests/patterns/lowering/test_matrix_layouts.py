"""`vd-expand-matrices` reads the matrix intrinsics in either layout."""

import numpy as np
import pytest

from vdialects.tools.jit import compile_module

SOURCE = """
func.func @f(%A: memref<6xi32>, %B: memref<12xi32>, %C: memref<8xi32>) {
  %c0 = arith.constant 0 : index
  %a = vector.load %A[%c0] : memref<6xi32>, vector<6xi32>
  %b = vector.load %B[%c0] : memref<12xi32>, vector<12xi32>
  %p = llvm.intr.matrix.multiply %a, %b {lhs_rows = 2 : i32, lhs_columns = 3 : i32,
    rhs_columns = 4 : i32} : (vector<6xi32>, vector<12xi32>) -> vector<8xi32>
  %t = llvm.intr.matrix.transpose %p {rows = 2 : i32, columns = 4 : i32}
    : vector<8xi32> into vector<8xi32>
  vector.store %t, %C[%c0] : memref<8xi32>, vector<8xi32>
  return
}"""


@pytest.mark.parametrize(("row_major", "order"), [("true", "C"), ("false", "F")])
def test_transposed_product_matches_numpy(row_major, order):
    a, b = np.arange(6, dtype="i4").reshape(2, 3), np.arange(12, dtype="i4").reshape(3, 4) ** 2
    program = compile_module(SOURCE, passes=f"vd-expand-matrices{{row_major={row_major}}}")
    program.f(a.flatten(order), b.flatten(order), actual := np.zeros(8, "i4"))
    assert actual.tolist() == (a @ b).T.flatten(order).tolist()
