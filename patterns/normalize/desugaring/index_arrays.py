"""Removes each `arith.index_cast` of a memref, whose result is the same array with other types.

    %B = index_cast %A : memref<?xi64> to memref<?xindex>    ==>    %x = load %A[%i]
    %k = load %B[%i]                                                %k = index_cast %x

Every memref of `index` in the module becomes one of i64, which has the same bytes.
"""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects import arith, memref
from xdsl.dialects.builtin import (
    DenseIntOrFPElementsAttr,
    IndexType,
    MemRefType,
    ModuleOp,
    UnrankedMemRefType,
    i64,
)
from xdsl.ir import Attribute, SSAValue

from vdialects.errors import UnsupportedError
from vdialects.upstream.types import match_memref, replace_element_type

from ...builder import OpBuilder
from .retyping import SourceTypes, replace_types

INDEX_CASTS = ("arith.index_cast", "arith.index_castui")
_LOADS = ("memref.load", "affine.load", "affine.vector_load", "vector.load")
_STORES = ("memref.store", "affine.store", "affine.vector_store", "vector.store")
_ARRAY_TYPES = (MemRefType.name, UnrankedMemRefType.name)
_OTHER_ACCESSES = ("memref.atomic_rmw", "memref.generic_atomic_rmw")


def _convert_array_type(type: Attribute) -> Attribute | None:
    array: Any = match_memref(type)
    if array is None or not isinstance(array.element_type, IndexType):
        return None
    return array.new([i64 if x is array.element_type else x for x in array.parameters])


def _rewrite_op(op: Any, types: SourceTypes, build: OpBuilder) -> Sequence[SSAValue] | None:
    if op.name in INDEX_CASTS:
        return tuple(op.operands)
    arrays = filter(None, map(match_memref, types.operands))
    if any(array.element_type.name in _ARRAY_TYPES for array in arrays):
        return None  # An element that is itself a memref has been retyped.
    if op.name in _LOADS:
        type = replace_element_type(types.results[0], i64)
        loaded = build.op(op.__class__, op.operands, [type], **op.properties).results[0]
        return [build(arith.IndexCastOp, loaded, type=types.results[0])]
    if op.name in _STORES:
        type = replace_element_type(types.operands[0], i64)
        op.operands[0] = build(arith.IndexCastOp, op.operands[0], type=type)
    elif op.name in _OTHER_ACCESSES or op.dialect_name() in ("vector", "polly"):
        cause = "cannot access a memref of index in a module that has an index_cast of a memref"
        raise UnsupportedError.from_op(op, f"{cause}; cast each element that is loaded instead")
    return None


def remove_array_casts(module: ModuleOp) -> None:
    """Replace the memrefs of `index` in `module` with memrefs of i64."""
    for op in module.ops:
        if isinstance(op, memref.GlobalOp) and _convert_array_type(op.type) is not None:
            value: Any = op.initial_value
            if value.__class__ is DenseIntOrFPElementsAttr:
                type: Any = replace_element_type(value.type, i64)
                op.initial_value = DenseIntOrFPElementsAttr(type, value.data)
    replace_types(module, _convert_array_type, _rewrite_op)
