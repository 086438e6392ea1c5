"""Lowers the ops that only move lanes to one-dimensional shuffles.

A vector of any rank is its lanes in row-major order, so each such op is a list of lane indices:

    transpose(v: 2x3)    ==>    shuffle(v, [0, 3, 1, 4, 2, 5])
"""

from collections.abc import Sequence
from functools import reduce
from math import prod
from typing import Any, cast

from xdsl.dialects import arith, vector
from xdsl.dialects.builtin import DYNAMIC_INDEX, DenseIntOrFPElementsAttr, ModuleOp, VectorType, i1
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.rewriter import Rewriter

from vdialects.upstream.types import (
    flatten_vector_type,
    get_element_type,
    get_integer_values,
    get_lane_count,
    get_vector_shape,
    match_vector,
)
from vdialects.upstream.vector import layout
from vdialects.upstream.vector.ops import ConstantMaskOp, FromElementsOp, ToElementsOp

from ..builder import OpBuilder
from ..engine import RuleSet, python, rule
from ..vector.shapes import (
    compute_row_major_strides,
    flatten_vector,
    insert_flat_lanes,
    list_strided_lanes,
    reshape_vector,
    shuffle_flat_lanes,
)


def _compute_slice_lanes(
    full_vector: SSAValue, offsets: Attribute, subvector: SSAValue
) -> list[int]:
    strides, sizes = (
        compute_row_major_strides(get_vector_shape(full_vector.type)),
        get_vector_shape(subvector.type),
    )
    start = sum(a * b for a, b in zip(get_integer_values(offsets), strides, strict=False))
    return list_strided_lanes(sizes, strides[len(strides) - len(sizes) :], start)


@rule(layout.ExtractStridedSliceOp)
def lower_extract_slice(root: layout.ExtractStridedSliceOp, build: OpBuilder):
    """The slice is a rectangular subset of the source's lanes."""
    lanes = _compute_slice_lanes(root.source, root.offsets, root.result)
    return shuffle_flat_lanes([root.source], lanes, root.result.type, build)


@rule(layout.InsertStridedSliceOp)
def lower_insert_slice(root: layout.InsertStridedSliceOp, build: OpBuilder):
    """The slice is a rectangular subset of the destination's lanes."""
    return insert_flat_lanes(
        root.dest, _compute_slice_lanes(root.dest, root.offsets, root.source), root.source, build
    )


@rule(layout.InterleaveOp)
def lower_interleave(root: layout.InterleaveOp, build: OpBuilder):
    """Interleaving each row equals interleaving the flattened vectors."""
    lane_count = get_lane_count(root.lhs.type)
    return shuffle_flat_lanes(
        root.operands, list_strided_lanes([lane_count, 2], [1, lane_count]), root.result.type, build
    )


@rule(layout.DeinterleaveOp)
def lower_deinterleave(root: Operation, build: OpBuilder):
    """Rows have an even length, so a lane's index in its row has the parity of its flat index."""
    lane_count = get_lane_count(root.operands[0].type)
    return [
        shuffle_flat_lanes(root.operands, range(r.index, lane_count, 2), r.type, build)
        for r in root.results
    ]


@rule(layout.TransposeOp)
def lower_transpose(root: layout.TransposeOp, build: OpBuilder):
    """The result reads the source with permuted strides."""
    strides, type = compute_row_major_strides(get_vector_shape(root.vector.type)), root.result.type
    lanes = list_strided_lanes(
        get_vector_shape(type), [strides[dim] for dim in root.permutation.get_values()]
    )
    return shuffle_flat_lanes([root.vector], lanes, type, build)


@python
def has_shaped_vector(root: Operation) -> bool:
    """Return whether `root` has a vector operand or result whose rank is not 1."""
    return any(
        flatten_vector_type(type) is not type for type in (*root.operand_types, *root.result_types)
    )


@rule(vector.BroadcastOp, when=has_shaped_vector)
def broadcast_shaped(root: vector.BroadcastOp, build: OpBuilder):
    """The source has stride 0 in the dimensions that it lacks or that have size 1."""
    if match_vector(root.source.type) is None:
        return None
    source_shape, shape = get_vector_shape(root.source.type), get_vector_shape(root.vector.type)
    source_shape = (1,) * (len(shape) - len(source_shape)) + source_shape
    strides = [
        0 if n == 1 else stride
        for n, stride in zip(source_shape, compute_row_major_strides(source_shape), strict=True)
    ]
    return shuffle_flat_lanes(
        [root.source], list_strided_lanes(shape, strides), root.vector.type, build
    )


@rule(vector.ShuffleOp, when=has_shaped_vector)
def shuffle_shaped(root: vector.ShuffleOp, build: OpBuilder):
    """The mask selects entire slices along the first dimension."""
    width = prod(get_vector_shape(root.result.type)[1:])
    mask = root.mask.get_values()
    lanes = [-1 if row < 0 else row * width + k for row in mask for k in range(width)]
    return shuffle_flat_lanes(root.operands, lanes, root.result.type, build)


def _compute_first_lane(
    root: vector.ExtractOp | vector.InsertOp, full_vector: SSAValue, build: OpBuilder
):
    """Return the flat index of the position of `root`, as an int if it is static.

    A position of -1 gives poison, so any lane is valid for it.
    """
    terms = list(
        zip(
            root.get_mixed_position(),
            compute_row_major_strides(get_vector_shape(full_vector.type)),
            strict=False,
        )
    )
    first = sum(max(index, 0) * stride for index, stride in terms if isinstance(index, int))
    dynamic_terms = [
        build(arith.MuliOp, index, build.constant(stride))
        for index, stride in terms
        if not isinstance(index, int)
    ]
    if not dynamic_terms:
        return first
    return reduce(lambda a, b: build(arith.AddiOp, a, b), dynamic_terms, build.constant(first))


def _build_lane_position(
    first: SSAValue | int, step: int, build: OpBuilder
) -> tuple[list[SSAValue], list[int]]:
    """Return the dynamic and static position of lane `first + step` for a 1-D extract or insert."""
    if isinstance(first, int):
        return [], [first + step]
    return [build(arith.AddiOp, first, build.constant(step))], [DYNAMIC_INDEX]


@rule(vector.ExtractOp, when=has_shaped_vector)
def extract_shaped(root: vector.ExtractOp, build: OpBuilder):
    """The result's lanes are contiguous in the source."""
    type, first = root.result.type, _compute_first_lane(root, root.vector, build)
    if isinstance(first, int) and match_vector(type) is not None:
        return shuffle_flat_lanes(
            [root.vector], range(first, first + get_lane_count(type)), type, build
        )
    source, lanes = flatten_vector(root.vector, build), list[SSAValue]()
    for step in range(get_lane_count(type)):
        dynamic, static = _build_lane_position(first, step, build)
        lanes.append(
            build(
                vector.ExtractOp,
                source,
                *dynamic,
                type=get_element_type(type),
                static_position=static,
            )
        )
    return lanes[0] if match_vector(type) is None else build(FromElementsOp, *lanes, type=type)


@rule(vector.InsertOp, when=has_shaped_vector)
def insert_shaped(root: vector.InsertOp, build: OpBuilder):
    """The source's lanes are contiguous in the result."""
    type, first = root.source.type, _compute_first_lane(root, root.dest, build)
    lanes: Sequence[SSAValue] = [root.source]
    if match_vector(type) is not None:
        if isinstance(first, int):
            return insert_flat_lanes(
                root.dest, range(first, first + get_lane_count(type)), root.source, build
            )
        lanes = build.op(
            ToElementsOp, lanes, [get_element_type(type)] * get_lane_count(type)
        ).results
    result = flatten_vector(root.dest, build)
    for step, lane in enumerate(lanes):
        dynamic, static = _build_lane_position(first, step, build)
        result = build(
            vector.InsertOp, lane, result, *dynamic, type=result.type, static_position=static
        )
    return reshape_vector(result, root.result.type, build)


@rule(ConstantMaskOp)
def lower_constant_mask(root: ConstantMaskOp, build: OpBuilder):
    """The lanes below the bound in every dimension are true."""
    type = root.result.type
    true_lanes = set(
        list_strided_lanes(
            root.mask_dim_sizes.get_values(),
            compute_row_major_strides(get_vector_shape(type) or (1,)),
        )
    )
    return build.constant([lane in true_lanes for lane in range(get_lane_count(type))], type)


@rule(vector.CreateMaskOp, when=has_shaped_vector)
def create_shaped_mask(root: vector.CreateMaskOp, build: OpBuilder):
    """A lane is set if it is below the bound in every dimension."""
    type = root.mask_vector.type
    shape, mask = get_vector_shape(type) or (1,), build.constant(1, type)
    for dim, (bound, size) in enumerate(zip(root.operands, shape, strict=True)):
        dim_mask = build(vector.CreateMaskOp, bound, type=VectorType(i1, [size]))
        lanes = list_strided_lanes(shape, [int(other == dim) for other in range(len(shape))])
        mask = build(arith.AndIOp, mask, shuffle_flat_lanes([dim_mask], lanes, type, build))
    return mask


def flatten_types(module: ModuleOp) -> None:
    """Make every vector one-dimensional. All remaining ops must be independent of the shape."""
    for op in list(module.walk()):
        arguments = (arg for region in op.regions for block in region.blocks for arg in block.args)
        for value in (*op.results, *arguments):
            if (type := flatten_vector_type(value.type)) is not value.type:
                Rewriter.replace_value_with_new_type(value, type)
                if isinstance(dense := op.properties.get("value"), DenseIntOrFPElementsAttr):
                    op.properties["value"] = DenseIntOrFPElementsAttr(cast(Any, type), dense.data)


RULES = RuleSet.of_module(globals())
