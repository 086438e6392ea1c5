"""Queries on MLIR's builtin types that handle scalars and vectors uniformly."""

from math import prod
from typing import Any, cast

from xdsl.dialects.builtin import (
    AnyFloat,
    ArrayAttr,
    DictionaryAttr,
    FixedBitwidthType,
    IndexType,
    IntegerType,
    MemRefType,
    ReducedPrecisionFloatType,
    Signedness,
    TensorType,
    VectorType,
)
from xdsl.ir import Attribute, SSAValue

SIGN_EXTEND, ZERO_EXTEND = "llvm.signext", "llvm.zeroext"
INDEX_BITS = 64
_FRACTION_BIT_WIDTHS = {"f16": 10, "bf16": 7, "f32": 23, "f64": 52, "f80": 63, "f128": 112}


# Both classes are final, and `isinstance` is slow on a mismatch with xDSL's abstract classes.
def match_vector(type: Attribute) -> VectorType | None:
    """Return `type` if it is a vector type, or else None."""
    return cast(VectorType, type) if type.__class__ is VectorType else None


def match_memref(type: Attribute) -> MemRefType | None:
    """Return `type` if it is a ranked memref type, or else None."""
    return cast(MemRefType, type) if type.__class__ is MemRefType else None


def get_memref_type(value: SSAValue) -> MemRefType:
    """Return the type of `value`, which a verifier has already checked to be a ranked memref."""
    return cast(MemRefType, value.type)


def get_vector_shape(type: Attribute) -> tuple[int, ...]:
    """Return the shape of a vector `type`, or `()` for any other type."""
    return () if (vector := match_vector(type)) is None else vector.get_shape()


def get_integer_values(array: Attribute) -> list[int]:
    """Return the values of an `array` of integer attributes, such as `[1, 2]`."""
    return [member.value.data for member in cast(Any, array)]


def get_element_type(type: Attribute) -> Attribute:
    """Return the element type of a vector `type`, or any other `type` unchanged."""
    return type if (vector := match_vector(type)) is None else vector.element_type


def get_lane_count(type: Attribute) -> int:
    return 1 if (vector := match_vector(type)) is None else prod(vector.get_shape())


def replace_element_type(type: Attribute, element: Attribute) -> Attribute:
    """Return a type with the shape of `type` and the element type `element`."""
    if type.__class__ is TensorType:
        return TensorType(element, cast(TensorType, type).shape)
    return element if (vector := match_vector(type)) is None else VectorType(element, vector.shape)


def flatten_vector_type(type: Attribute) -> Attribute:
    """Return the 1-D vector type with the lanes of `type`. Any other type is returned unchanged."""
    if (vector := match_vector(type)) is None or len(vector.shape.data) == 1:
        return type
    return VectorType(vector.element_type, [get_lane_count(type)])


def get_element_bit_width(type: Attribute) -> int:
    """Return the bit width of one lane of `type`."""
    element = get_element_type(type)
    if isinstance(element, IndexType):
        return INDEX_BITS
    return cast(FixedBitwidthType, element).bitwidth


def get_fraction_bit_width(type: Attribute) -> int:
    """Return the significand bits that a float lane of `type` stores, without the implicit one."""
    element = get_element_type(type)
    if isinstance(element, ReducedPrecisionFloatType):
        return element.SEMANTICS.mantissa_bits
    return _FRACTION_BIT_WIDTHS[element.name]


def is_unsigned(type: Attribute) -> bool:
    return isinstance(type, IntegerType) and cast(Any, type).signedness.data == Signedness.UNSIGNED


def get_allocation_size(type: Attribute) -> int:
    """Return the byte stride of an array of `type`, which LLVM pads to a power of two."""
    size = -(-get_element_bit_width(type) * get_lane_count(type) // 8)
    return 1 << (size - 1).bit_length()


def is_zero_extended(
    type: Attribute, annotations: ArrayAttr[DictionaryAttr] | None, index: int
) -> bool:
    """Return whether the argument or result `index`, of `type`, is an unsigned integer."""
    attributes = annotations.data[index].data if annotations else dict[str, Attribute]()
    if type.name != IntegerType.name or SIGN_EXTEND in attributes:
        return False
    return ZERO_EXTEND in attributes or get_element_bit_width(type) == 1 or is_unsigned(type)


def is_float(type: Attribute) -> bool:
    return isinstance(get_element_type(type), AnyFloat)
