"""Converts MLIR types to LLVM types."""

from typing import Any, cast

from xdsl.dialects import llvm
from xdsl.dialects.builtin import IndexType, IntegerType, Signedness, i64
from xdsl.ir import Attribute

from vdialects.upstream.types import (
    flatten_vector_type,
    get_element_type,
    match_memref,
    replace_element_type,
)

POINTER = llvm.LLVMPointerType()


def get_llvm_type(type: Attribute) -> Attribute:
    """Convert `type`: indices to i64, integers to signless, vectors to 1-D, memrefs to structs."""
    type = flatten_vector_type(type)
    if isinstance(get_element_type(type), IndexType):
        return replace_element_type(type, i64)
    element_type = get_element_type(type)
    if (
        isinstance(element_type, IntegerType)
        and cast(Any, element_type).signedness.data is not Signedness.SIGNLESS
    ):
        return replace_element_type(type, IntegerType(element_type.bitwidth))
    if (memref := match_memref(type)) is not None:
        rank = memref.get_num_dims()
        extents = [llvm.LLVMArrayType(rank, i64)] * 2 if rank else []
        return llvm.LLVMStructType.from_type_list([POINTER, POINTER, i64, *extents])
    return type
