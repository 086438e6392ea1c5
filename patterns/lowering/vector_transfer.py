"""Lowers transfers and multi-dimensional loads and stores to one access for each row.

load(A[i, j]): 2x4    ==>    concatenate(load(A[i, j]): 4, load(A[i + 1, j]): 4)
"""

from typing import Any

from xdsl.dialects import arith, vector
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr

from vdialects.errors import InputError, UnsupportedError
from vdialects.upstream.types import (
    get_element_type,
    get_lane_count,
    get_memref_type,
    get_vector_shape,
    match_vector,
    replace_element_type,
)
from vdialects.upstream.vector.ops import CompressStoreOp, ExpandLoadOp, GatherOp, ScatterOp

from ..builder import INDEX, OpBuilder
from ..engine import RuleSet, python, rule
from ..values import get_constant_integer
from ..vector.shapes import (
    compute_row_major_strides,
    concatenate_vectors,
    flatten_vector,
    list_strided_lanes,
    reshape_vector,
    shuffle_flat_lanes,
)
from ..vector.slices import ArraySlice, get_slice, is_single_access, load_slice, store_slice


def _get_transfer_slice(
    root: Any, type: Attribute, outer_mask: SSAValue | None, build: OpBuilder
) -> tuple[ArraySlice, list[int | None]]:
    """Return the slice that `root` accesses, and the array dimension of each vector dimension.

    That dimension is None where the vector is broadcast.
    """
    if get_memref_type(root.source).element_type != get_element_type(type):
        raise UnsupportedError.from_op(
            root, f"{root.source.type} and {type} differ in element type; use vector.load or store"
        )
    results = root.permutation_map.data.results
    dims = [expr.position if isinstance(expr, AffineDimExpr) else None for expr in results]
    axes = sorted(
        (dim, size, bool(is_in_bounds.value.data))
        for dim, size, is_in_bounds in zip(
            dims, get_vector_shape(type), root.in_bounds, strict=True
        )
        if dim is not None
    )
    extents = {dim: size for dim, size, _ in axes}
    masks = [mask for mask in (root.mask, outer_mask) if mask is not None]
    expected = tuple(extents.values()) or (1,)
    if outer_mask is not None and (get_vector_shape(outer_mask.type) or (1,)) != expected:
        raise InputError.from_op(root, f"needs a mask of shape {expected}, got {outer_mask.type}")
    sizes = get_memref_type(root.source).get_shape()

    def is_statically_inside(dim: int) -> bool:
        start = get_constant_integer(root.indices[dim])
        return start is not None and 0 <= start <= sizes[dim] - extents[dim]

    unproven_dims = [
        dim for dim, _, is_in_bounds in axes if not (is_in_bounds or is_statically_inside(dim))
    ]
    return ArraySlice(root.source, root.indices, extents, unproven_dims, masks, build), dims


def build_transfer_read(root: Any, mask: SSAValue | None, build: OpBuilder) -> SSAValue:
    type = root.result.type
    array_slice, dims = _get_transfer_slice(root, type, mask, build)
    strides: dict[int | None, int] = dict(
        zip(array_slice.extents, compute_row_major_strides(array_slice.shape), strict=False)
    )
    lanes = list_strided_lanes(get_vector_shape(type), [strides.get(dim, 0) for dim in dims])
    return shuffle_flat_lanes([array_slice.load_vector(root.padding)], lanes, type, build)


def build_transfer_write(root: Any, mask: SSAValue | None, build: OpBuilder) -> None:
    type = root.vector.type
    array_slice, dims = _get_transfer_slice(root, type, mask, build)
    strides = compute_row_major_strides(get_vector_shape(type))
    lanes = list_strided_lanes(
        list(array_slice.extents.values()),
        [strides[dims.index(dim)] for dim in array_slice.extents],
    )
    array_slice.store_vector(
        shuffle_flat_lanes([root.vector], lanes, flatten_vector(root.vector, build).type, build)
    )


@rule(vector.TransferReadOp)
def lower_transfer_read(root: Operation, build: OpBuilder):
    """Rows are read in the array's order, then permuted. Out-of-bounds lanes are masked off."""
    return build_transfer_read(root, None, build)


@rule(vector.TransferWriteOp)
def lower_transfer_write(root: Operation, build: OpBuilder):
    """Lanes are permuted to the array's order and written. Out-of-bounds lanes are masked off."""
    build_transfer_write(root, None, build)
    return ()


@python
def is_non_contiguous(root: Any) -> bool:
    values = (*root.results, root.operands[0], root.operands[-1])
    type = next(value.type for value in values if match_vector(value.type) is not None)
    array = get_memref_type(root.base)
    is_strided = get_lane_count(type) > 1 and (array.get_strides() or [1])[-1] != 1
    return (len(get_vector_shape(type)) > 1 or is_strided) and not is_single_access(root.base, type)


@rule(vector.LoadOp, vector.StoreOp, when=is_non_contiguous)
def access_row_by_row(root: Any, build: OpBuilder):
    """The vector's dimensions correspond to the array's trailing dimensions."""
    if root.results:
        return load_slice(root.base, root.indices, root.results[0].type, build)
    store_slice(root.vector, root.base, root.indices, build)
    return ()


def _count_set_lanes_before(mask: SSAValue, build: OpBuilder) -> SSAValue:
    """Return the exclusive prefix sums of `mask`, as indices."""
    lane_count, type = get_lane_count(mask.type), replace_element_type(mask.type, INDEX)
    zeros = build.constant(0, type)
    sums = bits = build.select(mask, build.constant(1, type), zeros)
    for level in range((lane_count - 1).bit_length()):
        lanes = [lane - (1 << level) if lane >> level else lane_count for lane in range(lane_count)]
        sums = build(arith.AddiOp, sums, shuffle_flat_lanes([sums, zeros], lanes, type, build))
    return build(arith.SubiOp, sums, bits)


@rule(
    vector.MaskedLoadOp, vector.MaskedStoreOp, ExpandLoadOp, CompressStoreOp, when=is_non_contiguous
)
def access_masked_row_by_row(root: Any, build: OpBuilder):
    """Each row is expanded or compressed separately. A strided row is gathered or scattered."""
    value, is_compact = root.operands[-1], isinstance(root, ExpandLoadOp | CompressStoreOp)
    array_slice = get_slice(root.base, root.indices, value.type, build)
    rows: list[SSAValue] = []
    for row_index, (subscripts, _) in enumerate(array_slice.generate_rows()):
        mask, row = (
            array_slice.extract_row(root.mask, row_index),
            array_slice.extract_row(value, row_index),
        )
        op_class: type[Operation] = root.__class__
        operands = [root.base, *subscripts, mask]
        if not array_slice.is_contiguous:
            lanes = _count_set_lanes_before(mask, build) if is_compact else None
            op_class, operands = (
                GatherOp if root.results else ScatterOp,
                array_slice.build_gather_operands(subscripts, mask, lanes),
            )
        rows += build.op(op_class, [*operands, row], [row.type] * len(root.results)).results
    return reshape_vector(concatenate_vectors(rows, build), value.type, build) if rows else ()


RULES = RuleSet.of_module(globals())
