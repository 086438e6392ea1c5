"""Converts between Python data and attributes."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, cast

from xdsl.dialects.builtin import (
    DenseArrayBase,
    IndexType,
    IntegerAttr,
    IntegerType,
    StringAttr,
    TensorType,
    i64,
)
from xdsl.ir import Attribute

from vdialects.upstream.constants import (
    create_dense_attribute,
    create_float_attribute,
    wrap_integer,
)
from vdialects.upstream.types import match_vector

Number = int | float


def convert_to_attribute(data: object) -> Attribute:
    """Convert an int to an i64, a str to a string, and a sequence of ints to an `array<i64>`."""
    if isinstance(data, int):
        return _create_integer_attribute(data, i64)
    if isinstance(data, Attribute):
        return data
    if isinstance(data, str):
        return StringAttr(data)
    return _create_array_attribute(tuple(cast(Sequence[int], data)))


def read_attribute(attribute: Attribute | None) -> Any:
    """Return `attribute` as Python data. This is the inverse of `convert_to_attribute`."""
    if attribute is None:
        return None
    if isinstance(attribute, IntegerAttr):
        return attribute.value.data
    if isinstance(attribute, StringAttr):
        return attribute.data
    if isinstance(attribute, DenseArrayBase):
        return tuple(cast(Any, attribute).get_values())
    return attribute


def read_strings(attribute: Attribute | None) -> list[str]:
    """Return the members of an array of strings. None has no members."""
    return [member.data for member in cast(Any, attribute or ())]


@lru_cache(maxsize=4096)
def _create_integer_attribute(value: int, type: IntegerType | IndexType) -> Attribute:
    return IntegerAttr(wrap_integer(value, type), type)


@lru_cache(maxsize=256)
def _create_array_attribute(values: tuple[int, ...]) -> Attribute:
    return DenseArrayBase.from_list(i64, values)


_create_float_attribute = lru_cache(maxsize=1024)(create_float_attribute)


def create_constant_attribute(value: Number | Sequence[Number], type: Attribute) -> Attribute:
    """Return `value` as an attribute of `type`. A single number is splat over its shape."""
    if match_vector(type) is not None or type.__class__ is TensorType:
        return create_dense_attribute(value if isinstance(value, Sequence) else [value], type)
    assert not isinstance(value, Sequence)
    if isinstance(type, IntegerType | IndexType):
        return _create_integer_attribute(int(value), cast(IntegerType, type))
    number = float(value)
    # The two zeros are equal as keys, and NaNs differ in their payloads.
    is_cacheable = abs(number) > 0
    return (_create_float_attribute if is_cacheable else create_float_attribute)(number, type)
