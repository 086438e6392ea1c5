"""Bit-exact conversion between Python numbers and constant attributes.

xDSL converts floats through the CPU, which quiets a signalling NaN. Here a NaN is the Python float
with the same sign and the same leading payload bits.
"""

import math
import struct
from collections.abc import Sequence
from typing import Any, cast

from xdsl.dialects.builtin import (
    AnyFloat,
    BytesAttr,
    ComplexType,
    DenseIntOrFPElementsAttr,
    FloatAttr,
    FloatData,
    FloatNonfiniteBehavior,
    IndexType,
    IntegerAttr,
    IntegerType,
    ReducedPrecisionFloatType,
)
from xdsl.ir import Attribute

from .types import get_element_bit_width, get_fraction_bit_width, is_unsigned

_DOUBLE = struct.Struct("<d")


def _get_payload_width(type: Attribute) -> int | None:
    """Return the mantissa width of `type`, or None if its NaN has no payload."""
    is_reduced = isinstance(type, ReducedPrecisionFloatType)
    has_payload = not is_reduced or type.SEMANTICS.nonfinite is FloatNonfiniteBehavior.IEEE
    return get_fraction_bit_width(type) if has_payload else None


def decode_float(bits: int, type: Attribute) -> float:
    """Return the float of `type` that has the bit pattern `bits`."""
    float_type = cast(AnyFloat, type)
    (number,) = float_type.unpack(bits.to_bytes(float_type.compile_time_size, "little"), 1)
    if not math.isnan(number):
        return number
    width = _get_payload_width(type)
    payload = 1 << 51 if width is None else bits % (1 << width) << 52 - width
    double = bits >> float_type.bitwidth - 1 << 63 | 0x7FF << 52 | payload
    return _DOUBLE.unpack(double.to_bytes(8, "little"))[0]


def encode_float(number: float, type: Attribute) -> int:
    """Return the bit pattern of `number`, rounded to the nearest value of `type`."""
    float_type = cast(AnyFloat, type)
    if not math.isnan(number) or (width := _get_payload_width(type)) is None:
        rounded = number if math.isnan(number) else float_type.round(number)
        return int.from_bytes(float_type.pack([rounded]), "little")
    double, sign_shift = int.from_bytes(_DOUBLE.pack(number), "little"), float_type.bitwidth - 1
    payload = double % (1 << 52) >> 52 - width or 1 << width - 1
    return double >> 63 << sign_shift | (1 << sign_shift) - (1 << width) | payload


def wrap_integer(number: int, type: Attribute) -> int:
    """Return the low bits of `number` as xDSL stores them: signed, unless `type` is unsigned."""
    modulus = 1 << get_element_bit_width(type)
    if is_unsigned(type):
        return number % modulus
    return (number + modulus // 2) % modulus - modulus // 2


def is_bitwise_equal(left: float, right: float) -> bool:
    """Return whether `left` and `right` have the same bits, distinguishing zeros and NaNs."""
    if isinstance(left, float) and isinstance(right, float):
        return _DOUBLE.pack(left) == _DOUBLE.pack(right)
    return left == right


def create_float_attribute(number: float, type: Attribute) -> Attribute:
    if math.isnan(number):
        return FloatAttr.new([FloatData(decode_float(encode_float(number, type), type)), type])
    return FloatAttr(number, cast(AnyFloat, type))


def get_scalar_type(dense_type: Any) -> Any:
    """Return the element type of a dense constant's type, or that of a complex element's parts."""
    element: Any = dense_type.element_type
    return cast(Any, element).element_type if isinstance(element, ComplexType) else element


def pack_numbers(numbers: Sequence[float], type: Attribute) -> bytes:
    """Return the storage of a dense constant. Floats are rounded to `type`, and integers wrap."""
    if not isinstance(type, AnyFloat):
        return cast(Any, type).pack([wrap_integer(int(number), type) for number in numbers])
    if all(abs(number) <= 65504 for number in numbers):  # No NaN, and no overflow even in f16.
        return type.pack(numbers)
    size = type.compile_time_size
    return b"".join(encode_float(number, type).to_bytes(size, "little") for number in numbers)


def unpack_numbers(data: bytes, type: Attribute) -> tuple[float, ...]:
    """Return the numbers of `type` that `data` stores. This is the inverse of `pack_numbers`."""
    size = cast(Any, type).compile_time_size
    numbers: tuple[float, ...] = cast(Any, type).unpack(data, len(data) // size)
    if not isinstance(type, AnyFloat) or not any(map(math.isnan, numbers)):
        return numbers
    chunks = (data[start : start + size] for start in range(0, len(data), size))
    return tuple(decode_float(int.from_bytes(chunk, "little"), type) for chunk in chunks)


def create_dense_attribute(numbers: Sequence[float], type: Any) -> Attribute:
    """Create a dense constant of the shaped `type`. A single number is splat to every element."""
    data = pack_numbers(numbers, type.element_type)
    repeat_count = math.prod(type.get_shape()) if len(numbers) == 1 else 1
    return cast(Attribute, DenseIntOrFPElementsAttr(type, BytesAttr(data * repeat_count)))


def read_numbers(attribute: Attribute, type: Attribute) -> tuple[float, ...] | None:
    """Return the elements of a constant of `type`, or None if `attribute` holds no numbers.

    The attribute of an `llvm.mlir.constant` may have another type than its result: an integer is
    then extended or truncated, and a float gives an integer its bits.
    """
    if isinstance(attribute, IntegerAttr):
        number, source_type = attribute.value.data, cast(Any, attribute).type
        if isinstance(type, IndexType):  # xDSL leaves an index as it was given.
            return (wrap_integer(number, type),)
        if source_type is type or not isinstance(type, IntegerType):
            return (number,)
        return (
            wrap_integer(
                number % 2 if get_element_bit_width(source_type) == 1 else number, cast(Any, type)
            ),
        )
    if isinstance(attribute, FloatAttr):
        number, source_type = attribute.value.data, cast(Any, attribute).type
        if isinstance(type, IntegerType):
            return (wrap_integer(encode_float(number, source_type), cast(Any, type)),)
        return (number,)
    if isinstance(attribute, DenseIntOrFPElementsAttr):
        dense = cast(Any, attribute)
        return unpack_numbers(dense.data.data, get_scalar_type(dense.type))
    return None
