"""Keeps the elements of large globals out of LLVM's text.

For Python, such a global becomes a declaration, which the loader resolves to the data. In an object
file, LLVM emits a placeholder of the same size, which is then overwritten. Where text is the
output, the data is one string of bytes.
"""

import re
from collections.abc import Mapping
from hashlib import sha256
from typing import Any

import numpy as np
from xdsl.dialects import llvm
from xdsl.dialects.builtin import DenseIntOrFPElementsAttr, ModuleOp

from vdialects.errors import UnsupportedError
from vdialects.upstream.dense.arrays import is_splat
from vdialects.upstream.types import get_element_bit_width

from ...patterns.attributes import read_attribute

MAX_LISTED_BYTES = 4096
"""LLVM gets the elements of a global up to this size, and can fold loads of them."""
_MIN_ALIGNMENT = 64
_MARKER_PREFIX = b"vd.data."
_MARKER = re.compile(re.escape(_MARKER_PREFIX) + b".{32}", re.DOTALL)
_MAX_OBJECT_BYTES = 2000 << 20
"""Code reaches its data through signed 32-bit offsets."""


def find_large_data(op: llvm.GlobalOp) -> bytes | None:
    """Return the memory image of `op`, if it is a large array of numbers."""
    value: Any = op.value
    if not isinstance(op.value, DenseIntOrFPElementsAttr) or op.section is not None:
        return None
    data, type, count = value.data.data, op.global_type, 1
    while isinstance(type, llvm.LLVMArrayType):
        type, count = type.type, count * type.size.data
    if len(data) <= MAX_LISTED_BYTES or type != value.type.element_type:
        return None
    bit_width = get_element_bit_width(type)
    is_unpadded = bit_width.bit_count() == 1 and count * bit_width == 8 * len(data)
    is_zeroed_variable = not op.constant and not any(data[: bit_width // 8]) and is_splat(value)
    return data if is_unpadded and not is_zeroed_variable else None


def get_data_alignment(op: llvm.GlobalOp) -> int:
    return max(read_attribute(op.alignment) or 1, _MIN_ALIGNMENT)


def format_byte_array(data: bytes) -> str:
    """Return the type and the value of an LLVM array of the bytes `data`."""
    escapes = np.frombuffer("".join(f"\\{byte:02X}" for byte in range(256)).encode(), "V3")
    return f'[{len(data)} x i8] c"{str(escapes[np.frombuffer(data, np.uint8)], "ascii")}"'


def format_placeholder(data: bytes, placeholders: dict[bytes, bytes]) -> str:
    """Return the type and value of a placeholder for `data`, which it adds to `placeholders`."""
    placeholders[marker := _MARKER_PREFIX + sha256(data).digest()] = data
    rest = f"[{len(data) - len(marker)} x i8]"
    members = f"{format_byte_array(marker)}, {rest} zeroinitializer"
    return f"<{{ [{len(marker)} x i8], {rest} }}> <{{ {members} }}>"


def require_addressable(placeholders: Mapping[bytes, bytes]) -> None:
    if sum(map(len, placeholders.values())) > _MAX_OBJECT_BYTES:
        limit = _MAX_OBJECT_BYTES >> 20
        raise UnsupportedError(f"an object file may hold at most {limit} MiB of constants")


def fill_placeholders(code: bytes, placeholders: Mapping[bytes, bytes]) -> bytes:
    """Return the object file `code`, with each placeholder replaced by its data."""
    if not placeholders:
        return code
    parts: list[bytes | memoryview] = []
    offset = search_offset = 0
    while (match := _MARKER.search(code, search_offset)) is not None:
        search_offset = match.start() + 1
        if (data := placeholders.get(match[0])) is not None:
            parts += [memoryview(code)[offset : match.start()], data]
            offset = search_offset = match.start() + len(data)
    return b"".join([*parts, memoryview(code)[offset:]])


def detach_large_data(module: ModuleOp) -> list[tuple[str, bytes, int, bool]]:
    """Turn the large internal globals of the lowered `module` into declarations.

    Returns the symbol, the data and the alignment of each, and whether it is constant.
    """
    detached: list[tuple[str, bytes, int, bool]] = []
    for op in module.ops:
        if (
            isinstance(op, llvm.GlobalOp)
            and op.linkage.linkage.data in ("internal", "private")
            and not op.thread_local_
            and (data := find_large_data(op)) is not None
        ):
            detached.append((op.sym_name.data, data, get_data_alignment(op), bool(op.constant)))
            op.properties["linkage"] = llvm.LinkageAttr("external")
            for name in ("value", "dso_local"):
                op.properties.pop(name, None)
    return detached
