"""Builds the size, the alignment and the descriptor of a new array, wherever it is allocated."""

from collections.abc import Sequence
from math import prod
from typing import Any

from xdsl.dialects import llvm
from xdsl.dialects.builtin import (
    DYNAMIC_INDEX,
    MemRefType,
    NoneAttr,
    i1,
    i8,
    i32,
    i64,
)
from xdsl.ir import Operation, SSAValue

from vdialects.errors import UnsupportedError
from vdialects.upstream.types import get_memref_type

from ...attributes import read_attribute
from ...builder import OpBuilder
from ...checks import is_checked
from ...llvm_builder.descriptor import (
    Descriptor,
    build_row_major_strides,
    get_element_byte_count,
)
from ...llvm_builder.ops import build_constant, build_intrinsic_call
from ...llvm_builder.types import POINTER
from ...runtime import tracking
from ...runtime.escapes import is_nested_memref
from ...runtime.library import build_failure_message
from ..views import build_mixed_values

CACHE_LINE_BYTES = 64

_OUT_OF_MEMORY_MESSAGE = "out of memory, or a size is negative or too large"


def get_static_element_count(type: MemRefType, user: Operation) -> int | None:
    """Return the number of elements that `type` spans, or None if a size is dynamic."""
    shape = type.get_shape()
    if isinstance(type.layout, NoneAttr):
        return None if DYNAMIC_INDEX in shape else prod(shape)
    numbers: list[Any] = [type.get_offset(), *shape, *(type.get_strides() or [None])]
    if any(number is None or number < 0 for number in numbers):
        raise UnsupportedError.from_op(
            user, f"cannot allocate {type}; use the identity layout, or static sizes and strides"
        )
    strides = numbers[1 + len(shape) :]
    return numbers[0] + 1 + sum(max(n - 1, 0) * s for n, s in zip(shape, strides, strict=True))


def build_byte_count(root: Operation, sizes: Sequence[SSAValue], build: OpBuilder) -> SSAValue:
    """Build the size of the allocation in bytes. It saturates, so that an overflow fails."""
    type = get_memref_type(root.results[0])
    if (element_count := get_static_element_count(type, root)) is not None:
        return build_constant(
            min(element_count * get_element_byte_count(type), (1 << 63) - 1), build
        )
    total = build_constant(get_element_byte_count(type), build)
    for size in sizes:
        (total,) = build_intrinsic_call(
            "umul.fix.sat", [total, size, build_constant(0, build, i32)], i64, build
        )
    for size in sizes if len(sizes) > 1 else ():  # A zero must not hide a negative size.
        total = build(
            llvm.OrOp, total, build(llvm.AShrOp, size, build_constant(63, build), type=i64)
        )
    return total


def get_alignment(root: Operation, type: MemRefType, minimum: int = 1) -> int:
    size = get_element_byte_count(type)
    return max(read_attribute(root.get_attr_or_prop("alignment")) or 1, size & -size, minimum)


def build_memref(
    root: Operation,
    memory: SSAValue,
    sizes: Sequence[SSAValue],
    build: OpBuilder,
    allocated: SSAValue | None = None,
) -> SSAValue:
    if allocated is None and tracking.CREATES_HANDLE in root.attributes:
        allocated = build(
            llvm.IntToPtrOp, build_constant(tracking.STACK_HANDLE, build), type=POINTER
        )
    elif allocated is None:
        allocated = build(llvm.ZeroOp, type=POINTER)
    type, strides = get_memref_type(root.results[0]), build_row_major_strides(sizes, build)
    return Descriptor(
        type, allocated, memory, build_constant(0, build), sizes, strides
    ).build_memref(build)


def build_sizes(root: Operation, dynamic: Sequence[SSAValue], build: OpBuilder) -> list[SSAValue]:
    return build_mixed_values(get_memref_type(root.results[0]).get_shape(), dynamic, build)


def build_allocation_arguments(
    root: Operation, sizes: Sequence[SSAValue], build: OpBuilder
) -> list[SSAValue]:
    alignment = build_constant(
        get_alignment(root, get_memref_type(root.results[0]), CACHE_LINE_BYTES), build
    )
    return [
        build_byte_count(root, sizes, build),
        alignment,
        build_failure_message(root, _OUT_OF_MEMORY_MESSAGE, build),
    ]


def zero_memory_if_checked(
    root: Operation, memory: SSAValue, sizes: Sequence[SSAValue], build: OpBuilder
) -> None:
    if is_checked(root):
        zeros = [
            memory,
            build_constant(0, build, i8),
            build_byte_count(root, sizes, build),
            build_constant(0, build, i1),
        ]
        build_intrinsic_call("memset", zeros, None, build)


def zero_nested_memref(
    root: Operation, memory: SSAValue, sizes: Sequence[SSAValue], build: OpBuilder
) -> None:
    """Zero a memref of memrefs, so that the checks detect an unwritten element as null."""
    if is_nested_memref(root.results[0].type):
        zero_memory_if_checked(root, memory, sizes, build)
