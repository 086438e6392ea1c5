"""Formats symbols, types and constants in LLVM IR syntax."""

import struct
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, cast

from xdsl.dialects import llvm
from xdsl.dialects.builtin import (
    BytesAttr,
    DenseIntOrFPElementsAttr,
    FloatAttr,
    IntegerAttr,
    IntegerType,
    StringAttr,
    bf16,
    f16,
    f32,
    f64,
)
from xdsl.ir import Attribute

from vdialects.upstream.constants import pack_numbers, read_numbers
from vdialects.upstream.dense.arrays import is_splat
from vdialects.upstream.llvm.structs import PackedStructType
from vdialects.upstream.types import get_element_type, get_lane_count, match_vector

_FLOAT_NAMES: dict[Attribute, str] = {f16: "half", bf16: "bfloat", f32: "float", f64: "double"}

type TypeFormatter = Callable[[Attribute], str]


class EmissionError(Exception):
    """Reports IR that has no LLVM equivalent. `Emitter` adds the location of the op."""


def quote_string(text: str | bytes) -> str:
    """Return `text` as an LLVM string literal, escaping quotes and non-printable bytes."""
    data = text.encode() if isinstance(text, str) else text
    escaped = (chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:02X}" for b in data)
    return f'"{"".join(escaped)}"'


def format_symbol(name: str) -> str:
    is_identifier = name.isascii() and name.replace(".", "_").isidentifier()
    return f"@{name if is_identifier else quote_string(name)}"


def format_address_space(pointer: Attribute) -> str:
    """Return the suffix of a pointer type that is outside the default address space."""
    number = getattr(cast(llvm.LLVMPointerType, pointer).addr_space, "data", 0)
    return f" addrspace({number})" if number else ""


def get_struct_brackets(type: llvm.LLVMStructType) -> tuple[str, str]:
    return ("<{", "}>") if isinstance(type, PackedStructType) else ("{", "}")


def format_llvm_type(type: Attribute, *, typed_pointers: bool = False) -> str:
    """Return `type` in LLVM's syntax. With `typed_pointers`, a pointer is an `i8*`."""
    if isinstance(type, IntegerType):
        return f"i{type.bitwidth}"
    if isinstance(type, llvm.LLVMPointerType):
        address_space = format_address_space(type)
        return f"i8{address_space}*" if typed_pointers else f"ptr{address_space}"
    format_member = partial(format_llvm_type, typed_pointers=typed_pointers)
    if (vector := match_vector(type)) is not None:
        if vector.get_num_dims() != 1 or vector.get_num_scalable_dims():
            raise EmissionError(f"LLVM has no type for {type}")
        return f"<{get_lane_count(type)} x {format_member(vector.element_type)}>"
    if isinstance(type, llvm.LLVMArrayType):
        return f"[{type.size.data} x {format_member(type.type)}]"
    if isinstance(type, llvm.LLVMStructType):
        opening, closing = get_struct_brackets(type)
        return f"{opening} {', '.join(map(format_member, type.types))} {closing}"
    if isinstance(type, llvm.LLVMVoidType):
        return "void"
    if type not in _FLOAT_NAMES:
        raise EmissionError(f"LLVM has no type for {type}")
    return _FLOAT_NAMES[type]


def _format_float(data: bytes, type: Attribute) -> str:
    """Format the float bits in `data` as hexadecimal, which preserves the payload of a NaN.

    LLVM IR represents an f32 constant by the f64 of equal value.
    """
    bits = int.from_bytes(data, "little")
    if type in (f16, bf16):
        return f"0x{'H' if type == f16 else 'R'}{bits:04X}"
    if type == f32 and bits >> 23 & 0xFF == 0xFF:
        bits = bits >> 31 << 63 | 0x7FF << 52 | (bits & 0x7FFFFF) << 29
    elif type == f32:
        (bits,) = struct.unpack("<Q", struct.pack("<d", *struct.unpack("<f", data)))
    return f"0x{bits:016X}"


def format_llvm_constant(value: Attribute, type: Attribute) -> str:
    if isinstance(value, IntegerAttr | FloatAttr):
        (number,) = cast(tuple[float], read_numbers(cast(Attribute, value), type))
        if type in _FLOAT_NAMES:
            return _format_float(pack_numbers([number], type), type)
        return str(int(number))  # A parsed `false` is a `bool`.
    if isinstance(value, StringAttr | BytesAttr):
        return f"c{quote_string(value.data)}"
    if not isinstance(value, DenseIntOrFPElementsAttr):
        raise EmissionError(f"cannot write the constant {value}")
    dense = cast(Any, value)
    element_type, data = dense.get_element_type(), dense.data.data
    if not any(data[: element_type.compile_time_size]) and is_splat(dense):
        return "zeroinitializer"
    if element_type in _FLOAT_NAMES:
        byte_count = element_type.size
        elements = [
            _format_float(data[offset : offset + byte_count], element_type)
            for offset in range(0, len(data), byte_count)
        ]
    else:
        elements = [str(element) for element in dense.get_values()]
    return _format_aggregate(iter(elements), type)


def _format_aggregate(elements: Iterator[str], type: Attribute) -> str:
    """Consume `elements` in row-major order, and format them as a constant of `type`."""
    if isinstance(type, llvm.LLVMArrayType):
        member_count, member_type, brackets = type.size.data, type.type, "[]"
    elif match_vector(type) is not None:
        member_count, member_type, brackets = get_lane_count(type), get_element_type(type), "<>"
    else:
        return next(elements)
    prefix = format_llvm_type(member_type)
    members = ", ".join(
        f"{prefix} {_format_aggregate(elements, member_type)}" for _ in range(member_count)
    )
    return brackets[0] + members + brackets[1]
