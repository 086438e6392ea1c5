"""Replaces each unranked tensor with an unranked memref, whose buffer is a copy that none writes.

tensor.cast %T to tensor<*xf32>    ==>    memref.cast (bufferization.to_buffer %T) to memref<*xf32>
"""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects import bufferization, memref
from xdsl.dialects.builtin import (
    MemRefType,
    ModuleOp,
    UnitAttr,
    UnrankedMemRefType,
    UnrankedTensorType,
)
from xdsl.ir import Attribute, SSAValue

from vdialects.errors import UnsupportedError

from ..builder import INDEX, OpBuilder
from ..normalize.desugaring.retyping import SourceTypes, replace_types

_FORWARDING_DIALECTS = ("cf", "scf")
_FORWARDING_OPS = ("arith.select", "func.call")


def _map_type(type: Any) -> Attribute | None:
    is_unranked = type.__class__ is UnrankedTensorType
    return UnrankedMemRefType.from_type(type.element_type) if is_unranked else None


def _rewrite_cast(value: SSAValue, source: Any, target: Any, build: OpBuilder) -> SSAValue:
    if _map_type(source) is None:
        type = MemRefType(source.element_type, source.shape)
        buffer = build(bufferization.ToBufferOp, value, type=type)
        return build(memref.CastOp, buffer, type=_map_type(target))
    if _map_type(target) is not None:
        return value
    buffer = build(memref.CastOp, value, type=MemRefType(target.element_type, target.shape))
    return build(bufferization.ToTensorOp, buffer, type=target, restrict=UnitAttr())


def _rewrite_op(op: Any, types: SourceTypes, build: OpBuilder) -> Sequence[SSAValue] | None:
    if op.name == "tensor.cast":
        return [_rewrite_cast(op.operands[0], types.operands[0], types.results[0], build)]
    if op.name in ("tensor.dim", "tensor.rank"):
        query = memref.DimOp if op.name == "tensor.dim" else memref.RankOp
        return [build(query, *op.operands, type=INDEX)]
    if op.name in _FORWARDING_OPS or op.dialect_name() in _FORWARDING_DIALECTS:
        return None
    type = next(filter(_map_type, (*types.operands, *types.results)))
    raise UnsupportedError.from_op(op, f"does not support {type}; give the tensor a rank")


def replace_unranked_tensors(module: ModuleOp) -> None:
    """Replace them in casts, queries, control flow and calls, and reject any other use."""
    replace_types(module, _map_type, _rewrite_op)
