"""Arrays of other libraries are passed without a copy."""

import array

import numpy as np
import pytest

from vdialects.errors import ArgumentError
from vdialects.tools.jit import compile_module

SOURCE = """
func.func @copy_last(%source: memref<?xf32, strided<[?], offset: ?>>, %target: memref<?xf32>) {
  %last = affine.load %source[2] : memref<?xf32, strided<[?], offset: ?>>
  affine.store %last, %target[0] : memref<?xf32>
  return
}"""


class DLPackArray:
    """Offers DLPack alone, as PyTorch's tensors do."""

    def __init__(self, values):
        self.__dlpack__, self.__dlpack_device__ = values.__dlpack__, values.__dlpack_device__


class RefusingArray:
    def __dlpack__(self, **options):
        raise BufferError("cannot export a tensor that requires a gradient")


@pytest.fixture(scope="module")
def copy_last():
    return compile_module(SOURCE, optimize=False).copy_last


def make_read_only(values):
    values.flags.writeable = False
    return values


@pytest.mark.parametrize("wrap", [DLPackArray, memoryview])
def test_foreign_arrays_are_read_and_written_in_place(copy_last, wrap):
    source, target = make_read_only(np.arange(9, dtype="f4"))[::3], np.zeros(2, "f4")
    copy_last(wrap(source), wrap(target))
    assert target.tolist() == [6, 0]
    with pytest.raises(ArgumentError, match=r"argument 1 .* the array is read-only"):
        copy_last(wrap(source), wrap(make_read_only(target)))


def test_tuned_function_takes_foreign_arrays():
    target = array.array("f", [0])
    compile_module(SOURCE, tune=True).copy_last(array.array("f", [1, 2, 3]), target)
    assert target[0] == 3


def test_export_error_names_argument_and_reason(copy_last):
    with pytest.raises(ArgumentError, match=r"argument 0 .* RefusingArray: cannot export a tensor"):
        copy_last(RefusingArray(), np.zeros(1, "f4"))
