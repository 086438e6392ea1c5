"""Dense constants as NumPy arrays, with no work for each element in Python."""

from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from xdsl.dialects.builtin import AnyFloat, BytesAttr, DenseIntOrFPElementsAttr, IntegerType
from xdsl.ir import Attribute

from ..types import get_element_bit_width, is_unsigned

_FLOAT_DTYPES = {"f16": "<f2", "f32": "<f4", "f64": "<f8"}


def get_storage_dtype(element_type: Attribute) -> np.dtype[Any]:
    """Return the dtype in which a dense constant stores `element_type`.

    A float that NumPy lacks, such as `bf16`, is the unsigned integer of its bits. `i1` is `int8`,
    with -1 for true. An element that no integer fits is `void`.
    """
    size: int = cast(Any, element_type).compile_time_size
    if element_type.name in _FLOAT_DTYPES:
        return np.dtype(_FLOAT_DTYPES[element_type.name])
    if size not in (1, 2, 4, 8):
        return np.dtype(f"V{size}")
    is_bits = isinstance(element_type, AnyFloat) or is_unsigned(element_type)
    return np.dtype(f"<{'u' if is_bits else 'i'}{size}")


def wrap_integers(numbers: NDArray[Any], element_type: Attribute) -> NDArray[Any]:
    """Return the low bits of `numbers`, as a dense constant of `element_type` stores them."""
    dtype = get_storage_dtype(element_type)
    unused_bits = 8 * dtype.itemsize - get_element_bit_width(element_type)
    return numbers.astype(dtype) << unused_bits >> unused_bits


def view_as_array(constant: Attribute) -> NDArray[Any]:
    """Return a read-only view of the dense `constant`, with its shape."""
    dense: Any = constant
    dtype = get_storage_dtype(dense.type.element_type)
    shape: tuple[int, ...] = dense.type.get_shape()
    return np.frombuffer(cast(bytes, dense.data.data), dtype).reshape(shape)


def create_from_array(array: NDArray[Any], type: Any) -> Attribute:
    """Return a dense constant of the shaped `type`, with the elements of `array` in C order.

    `array` has as many elements as `type`, of the storage dtype, or `bool` for `i1`.
    """
    dtype = get_storage_dtype(type.element_type)
    if array.dtype == np.bool_ and type.element_type == IntegerType(1):
        array = -array.astype(dtype)
    if array.dtype != dtype or array.size != type.element_count():
        raise ValueError(f"{type} cannot hold an array of {array.size} {array.dtype}")
    return cast(Attribute, DenseIntOrFPElementsAttr(type, BytesAttr(array.tobytes())))


def retype_constant(constant: Attribute, type: Any) -> Attribute:
    """Return the dense `constant` with another `type` of the same size. The bytes are shared."""
    return cast(Attribute, DenseIntOrFPElementsAttr(type, cast(Any, constant).data))


def is_splat(constant: Attribute) -> bool:
    """Return whether all elements of the dense `constant` have the same bits."""
    dense: Any = constant
    data, size = dense.data.data, dense.type.element_type.compile_time_size
    return data.startswith(memoryview(data)[size:])
