import pickle

import numpy as np
import pytest

from vdialects.errors import ArgumentError, VdError
from vdialects.tools.jit import compile_module

SOURCE = """
func.func @scale(%s: f32, %A: memref<?x3xf32>, %B: memref<?x3xf32, strided<[?, ?], offset: ?>>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %A, %c0 : memref<?x3xf32>
  affine.for %i = 0 to %n {
    affine.for %j = 0 to 3 {
      %b = affine.load %B[%i, %j] : memref<?x3xf32, strided<[?, ?], offset: ?>>
      %a = arith.mulf %b, %s : f32
      affine.store %a, %A[%i, %j] : memref<?x3xf32>
    }
  }
  return
}
func.func @several(%n: index, %x: i8, %v: vector<3xi1>) -> (memref<?xi8>, i8, vector<3xi1>) {
  %A = memref.alloc(%n) : memref<?xi8>
  affine.for %i = 0 to %n {
    affine.store %x, %A[%i] : memref<?xi8>
  }
  return %A, %x, %v : memref<?xi8>, i8, vector<3xi1>
}
func.func @half(%x: f64) -> f64 {
  %c = arith.constant 0.5 : f64
  %y = arith.mulf %x, %c : f64
  return %y : f64
}
"""


@pytest.fixture(scope="module")
def program():
    return compile_module(SOURCE)


def test_strided_view_is_passed_without_copy(program):
    out, source = np.zeros((4, 3), "f4"), np.arange(24, dtype="f4").reshape(3, 8).T[::-2]
    source.flags.writeable = False
    program.scale(2, out, source)
    assert np.array_equal(out, 2 * source)


def test_call_returns_memref_scalar_and_vector_results(program):
    array, number, lanes = program["several"](5, 255, np.array([True, False, True]))
    assert array.tolist() == [-1] * 5
    assert array.flags.owndata
    assert number == -1
    assert lanes.tolist() == [True, False, True]
    assert program.half(3) == 1.5


def make_read_only(array):
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        ([[1.0] * 3], "needs an array that offers DLPack or the buffer protocol, got list"),
        (np.zeros((2, 3)), "needs dtype float32, got float64"),
        (np.zeros((2, 3), ">f4"), "needs dtype float32, got >f4"),
        (np.zeros(3, "f4"), r"needs 2 dimensions, got the shape \(3,\)"),
        (np.zeros((2, 4), "f4"), "needs size 3 on axis 1"),
        (np.zeros((3, 2), "f4").T, "needs a stride of 12 bytes on axis 0"),
        (make_read_only(np.zeros((2, 3), "f4")), "is written to, but the array is read-only"),
        (np.zeros(25, "u1")[1:].view("f4").reshape(2, 3), "needs elements aligned to 4"),
    ],
)
def test_call_rejects_mismatched_array(program, array, cause):
    with pytest.raises(ArgumentError, match=rf"@scale: argument 1 \(A: memref<\?x3xf32>\) {cause}"):
        program.scale(1.0, array, np.zeros((2, 3), "f4"))


def test_call_rejects_invalid_scalars(program):
    lanes = np.ones(3, bool)
    with pytest.raises(ArgumentError, match="cannot hold 256"):
        program.several(1, 256, lanes)
    with pytest.raises(ArgumentError, match=r"needs an integer, got 1\.5"):
        program.several(1.5, 0, lanes)
    with pytest.raises(ArgumentError, match="needs a number, got 'x'"):
        program.half("x")
    with pytest.raises(ArgumentError, match="takes 1 arguments, got 0"):
        program.half()


def test_unknown_function_error_lists_public_functions(program):
    with pytest.raises(VdError, match="no public function @third; the module has @scale"):
        program.third()


def test_program_round_trips_through_pickle(program):
    assert pickle.loads(pickle.dumps(program)).half(5.0) == 2.5
