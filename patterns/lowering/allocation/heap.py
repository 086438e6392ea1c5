"""Lowers `memref.alloc`, `memref.realloc` and `memref.dealloc`."""

from collections.abc import Sequence

from xdsl.dialects import arith, llvm, memref
from xdsl.dialects.builtin import (
    i1,
    i64,
)
from xdsl.ir import Operation, SSAValue

from vdialects.upstream.memref.ops import ReallocOp
from vdialects.upstream.types import get_memref_type

from ...builder import OpBuilder
from ...engine import RuleSet, rule
from ...llvm_builder.declarations import call_library_function
from ...llvm_builder.descriptor import Descriptor, get_element_byte_count, has_lowered_memrefs
from ...llvm_builder.ops import build_constant, build_intrinsic_call
from ...llvm_builder.types import POINTER
from ...runtime import tracking
from ...runtime.escapes import is_nested_memref
from ...runtime.library import ALLOCATE, REQUIRE, build_failure_message, call_runtime
from ...runtime.recycling import TAKE_BLOCK
from .arrays import (
    CACHE_LINE_BYTES,
    build_allocation_arguments,
    build_memref,
    build_sizes,
    get_alignment,
    zero_nested_memref,
)

_ALREADY_FREED_MESSAGE = "the memref has already been freed"


def _allocate_array(root: Operation, sizes: Sequence[SSAValue], build: OpBuilder) -> SSAValue:
    byte_count, alignment, message = build_allocation_arguments(root, sizes, build)
    type = get_memref_type(root.results[0])
    is_recycled = (
        tracking.IS_RECYCLED in root.attributes
        and not is_nested_memref(type)
        and get_alignment(root, type) <= CACHE_LINE_BYTES
    )
    allocate = TAKE_BLOCK if is_recycled else ALLOCATE
    (memory,) = call_runtime(allocate, [byte_count, alignment, message], POINTER, build)
    zero_nested_memref(root, memory, sizes, build)
    allocated = memory
    if tracking.CREATES_HANDLE in root.attributes:
        if is_recycled:
            table_bytes = build(llvm.LoadOp, memory, type=i64)
        else:
            table_bytes = byte_count if is_nested_memref(type) else build_constant(0, build)
        (allocated,) = call_runtime(tracking.TRACK, [memory, table_bytes, message], POINTER, build)
    return build_memref(root, memory, sizes, build, allocated)


def _require_valid_handle(
    function: str, allocated: SSAValue, root: Operation, build: OpBuilder
) -> None:
    (is_valid,) = call_runtime(function, [allocated], i1, build)
    call_runtime(
        REQUIRE, [is_valid, build_failure_message(root, _ALREADY_FREED_MESSAGE, build)], None, build
    )


def _free_array(allocated: SSAValue, root: Operation, build: OpBuilder) -> None:
    if tracking.RELEASES_HANDLE in root.attributes:
        _require_valid_handle(tracking.RELEASE, allocated, root, build)
    else:
        call_library_function("free", [allocated], None, root, build)


@rule(memref.AllocOp)
def lower_alloc(root: memref.AllocOp, build: OpBuilder):
    """The C library allocates the memory, so that `free` can release it."""
    return _allocate_array(root, build_sizes(root, root.dynamic_sizes, build), build)


@rule(memref.DeallocOp, when=has_lowered_memrefs)
def lower_dealloc(root: memref.DeallocOp, build: OpBuilder):
    """The descriptor's `allocated` field holds the pointer that the allocator returned."""
    _free_array(Descriptor.from_memref(root.memref).allocated, root, build)
    return ()


@rule(ReallocOp, when=has_lowered_memrefs)
def lower_realloc(root: ReallocOp, build: OpBuilder):
    """The common prefix is copied to a new allocation. C's `realloc` would lose the alignment."""
    old, sizes = Descriptor.from_memref(root.source), build_sizes(root, root.operands[1:], build)
    if tracking.RELEASES_HANDLE in root.attributes:
        _require_valid_handle(tracking.IS_LIVE, old.allocated, root, build)
    new = _allocate_array(root, sizes, build)
    copied_count = build(arith.MinUIOp, old.sizes[0], sizes[0], type=i64)
    byte_count = build(
        arith.MuliOp, copied_count, build_constant(get_element_byte_count(old.type), build)
    )
    operands = [
        Descriptor.from_memref(new).aligned,
        old.aligned,
        byte_count,
        build_constant(0, build, i1),
    ]
    build_intrinsic_call("memcpy", operands, None, build)
    _free_array(old.allocated, root, build)
    return new


RULES = RuleSet.of_module(globals())
