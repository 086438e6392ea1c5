"""Rewrites the accesses through a `vector.type_cast` as accesses to its source.

LLVM pads a row such as `vector<3xf32>` in memory, so the rows of a flat vector lie elsewhere.
"""

from collections.abc import Sequence
from itertools import product
from typing import Any

from xdsl.dialects import memref, vector
from xdsl.ir import Operation, SSAValue

from vdialects.upstream.types import (
    get_allocation_size,
    get_element_bit_width,
    get_lane_count,
    get_memref_type,
    match_vector,
)
from vdialects.upstream.vector.ops import TypeCastOp

from ...builder import OpBuilder
from ...engine import RuleSet, python, rule
from ...llvm_builder.ops import build_poison


def has_padded_elements(array: SSAValue) -> bool:
    """Return whether the lanes of the elements of `array` are not evenly spaced whole bytes."""
    element = (type := get_memref_type(array)).element_type
    width = get_element_bit_width(element)
    is_packed = match_vector(element) is not None and width % 8 != 0
    is_padded = 8 * get_allocation_size(element) != width * get_lane_count(element)
    return is_packed or (is_padded and type.get_num_dims() > 0)


@python
def accesses_padded_rows(root: Any) -> bool:
    cast = root.memref.owner
    return isinstance(cast, TypeCastOp) and any(
        map(has_padded_elements, (cast.memref, cast.result))
    )


def _list_rows(source: SSAValue, indices: Sequence[SSAValue]) -> list[tuple[int, ...]]:
    return list(product(*map(range, get_memref_type(source).get_shape()[len(indices) :])))


def _build_load(source: SSAValue, indices: Sequence[SSAValue], build: OpBuilder) -> SSAValue:
    return build(memref.LoadOp, source, *indices, type=get_memref_type(source).element_type)


def _insert_op(op: Operation, build: OpBuilder) -> SSAValue:
    return build.insert(op).results[0]


@rule(memref.LoadOp, when=accesses_padded_rows)
def load_from_type_cast_source(root: Any, build: OpBuilder):
    """The subscripts of a memref continue with the positions in its vectors."""
    source, type = root.memref.owner.memref, root.res.type
    rank = get_memref_type(source).get_num_dims()
    if rank <= len(root.indices):
        whole, position = _build_load(source, root.indices[:rank], build), root.indices[rank:]
        return _insert_op(vector.ExtractOp(whole, position, type), build) if position else whole
    result = build_poison(type, build)
    for position in _list_rows(source, root.indices):
        row = _build_load(source, [*root.indices, *map(build.constant, position)], build)
        result = _insert_op(vector.InsertOp(row, result, position), build)
    return result


@rule(memref.StoreOp, when=accesses_padded_rows)
def store_to_type_cast_source(root: Any, build: OpBuilder):
    """The subscripts of a memref continue with the positions in its vectors."""
    source, value = root.memref.owner.memref, root.value
    type = get_memref_type(source)
    if (rank := type.get_num_dims()) <= len(root.indices):
        if position := root.indices[rank:]:
            whole = _build_load(source, root.indices[:rank], build)
            value = _insert_op(vector.InsertOp(value, whole, position), build)
        return build.op(memref.StoreOp, [value, source, *root.indices[:rank]]).results
    for position in _list_rows(source, root.indices):
        row = _insert_op(vector.ExtractOp(value, position, type.element_type), build)
        build.op(memref.StoreOp, [row, source, *root.indices, *map(build.constant, position)])
    return ()


RULES = RuleSet.of_module(globals()).require()
