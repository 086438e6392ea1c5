"""Unranked memrefs and tensors, and the functions of MLIR's runner that print them."""

import re

import numpy as np
import pytest

from vdialects.errors import RunError, UnsupportedError
from vdialects.tools.jit import compile_module

SOURCE = """
!any = memref<*xf32>
!strided = memref<?x?xf32, strided<[?, ?], offset: ?>>
func.func private @printMemrefF32(!any)
func.func private @printMemrefI32(tensor<*xi32>) attributes {llvm.emit_c_interface}
func.func private @verifyMemRefF32(!any, !any) -> i64 attributes {llvm.emit_c_interface}
func.func private @printI64(i64)
func.func private @printComma()
func.func private @printF64(f64)

func.func @choose(%first: i1, %A: memref<?xf32>, %B: memref<?x?xf32>) -> !any {
  %a = memref.cast %A : memref<?xf32> to !any
  %b = memref.cast %B : memref<?x?xf32> to !any
  %chosen = arith.select %first, %a, %b : !any
  return %chosen : !any
}
func.func @describe(%first: i1, %A: memref<?xf32>, %B: memref<?x?xf32>) -> (index, index) {
  %c0 = arith.constant 0 : index
  %U = call @choose(%first, %A, %B) : (i1, memref<?xf32>, memref<?x?xf32>) -> !any
  %rank = memref.rank %U : !any
  %size = memref.dim %U, %c0 : !any
  return %rank, %size : index, index
}
func.func @read(%first: i1, %A: memref<?xf32>, %B: memref<?x?xf32>, %i: index) -> f32 {
  %U = call @choose(%first, %A, %B) : (i1, memref<?xf32>, memref<?x?xf32>) -> !any
  %R = memref.cast %U : !any to memref<?x3xf32>
  %x = memref.load %R[%i, %i] : memref<?x3xf32>
  return %x : f32
}
func.func @copy(%A: !strided, %B: memref<?x?xf32>) {
  %a = memref.cast %A : !strided to !any
  memref.copy %a, %B : !any to memref<?x?xf32>
  return
}
func.func @print_reshaped(%A: memref<?xf32>, %shape: memref<?xi32>) {
  %U = memref.reshape %A(%shape) : (memref<?xf32>, memref<?xi32>) -> !any
  call @printMemrefF32(%U) : (!any) -> ()
  return
}
func.func @print_tensor(%T: tensor<?xi32>) -> tensor<?xi32> {
  %U = tensor.cast %T : tensor<?xi32> to tensor<*xi32>
  call @printMemrefI32(%U) : (tensor<*xi32>) -> ()
  %R = tensor.cast %U : tensor<*xi32> to tensor<?xi32>
  return %R : tensor<?xi32>
}
func.func @count_axes(%T: tensor<?x2xindex>) -> index {
  %U = tensor.cast %T : tensor<?x2xindex> to tensor<*xindex>
  %rank = tensor.rank %U : tensor<*xindex>
  return %rank : index
}
func.func @verify(%A: memref<?xf32>, %B: memref<?xf32>, %x: f64) {
  %a = memref.cast %A : memref<?xf32> to !any
  %b = memref.cast %B : memref<?xf32> to !any
  %count = call @verifyMemRefF32(%a, %b) : (!any, !any) -> i64
  call @printI64(%count) : (i64) -> ()
  call @printComma() : () -> ()
  call @printF64(%x) : (f64) -> ()
  return
}
"""
ROW = np.arange(4, dtype=np.float32)
MATRIX = np.arange(6, dtype=np.float32).reshape(2, 3)


@pytest.fixture(scope="module")
def program():
    return compile_module(SOURCE)


def read_output(capfd):
    return re.sub(r"0x[0-9a-f]+", "P", capfd.readouterr().out)


def test_rank_and_sizes_pass_through_select_and_return(program):
    assert program.describe(True, ROW, MATRIX) == (1, 4)
    assert program.describe(False, ROW, MATRIX) == (2, 2)


def test_tensor_of_indices_has_rank(program):
    assert program.count_axes(np.zeros((3, 2), np.int64)) == 2


def test_cast_back_reads_source_and_is_checked(program):
    assert program.read(False, ROW, MATRIX, 1) == 4
    with pytest.raises(RunError, match="its rank differs"):
        program.read(True, ROW, MATRIX, 0)
    with pytest.raises(RunError, match="its shape differs"):
        program.read(False, ROW, MATRIX.reshape(3, 2), 0)
    with pytest.raises(RunError, match="a subscript is outside %R"):
        program.read(False, ROW, MATRIX, 2)


def test_copy_follows_strides(program):
    program.copy(MATRIX.T, result := np.zeros((3, 2), np.float32))
    assert np.array_equal(result, MATRIX.T)


def test_print_has_format_of_runner(program, capfd):
    program.print_reshaped(ROW.copy(), np.array([2, 1, 2], np.int32))
    assert list(program.print_tensor(np.array([7, -8], np.int32))) == [7, -8]
    assert read_output(capfd) == (
        "Unranked Memref base@ = P rank = 3 offset = 0 sizes = [2, 1, 2] strides = [2, 2, 1]"
        " data = \n[[[0,    1]], \n [[2,    3]]]\n"
        "Unranked Memref base@ = P rank = 1 offset = 0 sizes = [2] strides = [1]"
        " data = \n[7,  -8]\n"
    )


def test_verify_counts_mismatches(program, capfd):
    program.verify(ROW.copy(), np.array([0, 1, 5, np.nan], np.float32), 0.25)
    assert read_output(capfd) == "2, 0.25"


def test_function_with_unranked_signature_cannot_be_called(program):
    with pytest.raises(UnsupportedError, match="@choose cannot be called"):
        program.choose  # noqa: B018
