"""Reads `dense_resource<name>` as the dense constant that has the resource's data."""

from typing import Any, cast

from xdsl.dialect_interfaces.op_asm import OpAsmDialectInterface
from xdsl.dialects.builtin import Builtin, BytesAttr, DenseIntOrFPElementsAttr, DenseResourceAttr
from xdsl.ir import Attribute, Operation
from xdsl.utils.exceptions import VerifyException

from ...errors import InputError
from ..refinement import require_true
from ..types import get_element_bit_width
from .blobs import RESOURCE_HEADER_BYTES, decode_literal
from .syntax import convert_raw_data, verify_dense_type


def create_resource_constant(name: str, literal: str, text: str, type: Any) -> Attribute:
    """Return the constant of `type` that the resource `name: literal` in `text` holds."""
    verify_dense_type(type)
    raw = decode_literal(literal, text, RESOURCE_HEADER_BYTES)
    if raw is None:
        raise VerifyException(f'the resource {name} needs "0x" and pairs of hexadecimal digits')
    scalar_type = getattr(type.element_type, "element_type", type.element_type)
    scalar_count = type.element_count() * (1 if scalar_type is type.element_type else 2)
    expected = scalar_count * -(-get_element_bit_width(scalar_type) // 8)
    require_true(
        len(raw) == expected,
        f"{type} needs {expected} bytes, but the resource {name} has {len(raw)}",
    )
    data = cast(bytes, convert_raw_data(raw, type))
    return cast(Attribute, DenseIntOrFPElementsAttr(type, BytesAttr(data)))


def describe_missing_data(resource: DenseResourceAttr) -> str:
    name = resource.resource_handle.data
    return f"the resource {name} has no data in the file; print the module without eliding it"


def resolve_resources(op: Operation) -> None:
    """Replace each resource in the properties of `op` with the data that xDSL's parser stored."""
    for key, value in op.properties.items():
        if isinstance(value, DenseResourceAttr):
            name = value.resource_handle.data
            storage = cast(OpAsmDialectInterface, Builtin.get_interface(OpAsmDialectInterface))
            if not (literal := storage.lookup(name)):
                raise InputError.from_op(op, describe_missing_data(value))
            try:
                op.properties[key] = create_resource_constant(name, literal, "", value.type)
            except VerifyException as error:
                raise InputError.from_op(op, str(error)) from None
