"""Reads and builds the shapes, slices and reshapes of tensors."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Any, cast

from xdsl.dialects import memref, tensor
from xdsl.dialects.builtin import (
    DYNAMIC_INDEX,
    ArrayAttr,
    DenseArrayBase,
    IntegerAttr,
    TensorType,
    i32,
    i64,
)
from xdsl.dialects.utils import get_dynamic_index_list, split_dynamic_index_list
from xdsl.ir import Attribute, Operation, SSAValue

from vdialects.upstream.types import get_integer_values

from ..attributes import read_attribute
from ..builder import OpBuilder
from ..checks.folding import Index

type Groups = Sequence[Sequence[int]]
"""For each axis of a collapsed shape, the axes of the expanded shape that form it."""

_SLICE_LISTS = ("static_offsets", "static_sizes", "static_strides")


def is_tensor(value: SSAValue) -> bool:
    return value.type.__class__ is TensorType


def get_shape(value: SSAValue) -> tuple[int, ...]:
    """Return the shape of a tensor or a memref."""
    return cast(Any, value.type).get_shape()


def get_scalar_type(value: SSAValue) -> Attribute:
    """Return the element type of a tensor or a memref, or the type of any other value."""
    return (
        cast(Any, value.type).element_type
        if value.type.name in ("tensor", "memref")
        else value.type
    )


def get_static_shape(sizes: Sequence[Index]) -> list[int]:
    return [size if isinstance(size, int) else DYNAMIC_INDEX for size in sizes]


def multiply_static_sizes(shape: Sequence[int]) -> int:
    return DYNAMIC_INDEX if DYNAMIC_INDEX in shape else prod(shape)


def create_tensor_type(element: Attribute, sizes: Sequence[Index]) -> Attribute:
    return TensorType(element, get_static_shape(sizes))


def materialize_index(index: Index, build: OpBuilder) -> SSAValue:
    return build.constant(index) if isinstance(index, int) else index


def select_dynamic_sizes(
    shape: Sequence[int], sizes: Sequence[Index], build: OpBuilder
) -> list[SSAValue]:
    """Return a value for each of `sizes` whose entry in `shape` is dynamic."""
    pairs = zip(shape, sizes, strict=True)
    return [materialize_index(size, build) for static, size in pairs if static == DYNAMIC_INDEX]


def merge_sizes(shape: Sequence[int], dynamic: Sequence[SSAValue]) -> tuple[Index, ...]:
    """Return `shape`, with the `dynamic` values for its dynamic entries."""
    return tuple(get_dynamic_index_list(shape, dynamic, DYNAMIC_INDEX))


def build_empty(element: Attribute, sizes: Sequence[Index], build: OpBuilder) -> SSAValue:
    dynamic = [size for size in sizes if not isinstance(size, int)]
    return build(tensor.EmptyOp, *dynamic, type=create_tensor_type(element, sizes))


def is_undefined(value: SSAValue) -> bool:
    """Return whether the elements of `value` are those of a `tensor.empty`."""
    while isinstance(op := value.owner, tensor.ExtractSliceOp | tensor.CastOp):
        value = op.operands[0]
    return isinstance(op, tensor.EmptyOp)


def cast_tensor(value: SSAValue, type: Attribute, build: OpBuilder) -> SSAValue:
    return value if value.type == type else build(tensor.CastOp, value, type=type)


def create_segment_sizes(counts: Sequence[int]) -> Attribute:
    return DenseArrayBase.from_list(i32, counts)


@dataclass(frozen=True)
class Slice:
    """The elements `offset + k * step`, for `k` below `size`, on each axis."""

    offsets: tuple[Index, ...]
    sizes: tuple[Index, ...]
    steps: tuple[Index, ...]

    @staticmethod
    def from_op(op: Operation) -> Slice:
        """Return the slice of a `tensor.extract_slice` or a `tensor.insert_slice`."""
        dynamic = (operand for operand in op.operands if not is_tensor(operand))
        lists = (read_attribute(op.properties[name]) for name in _SLICE_LISTS)
        return Slice(*(tuple(next(dynamic) if n == DYNAMIC_INDEX else n for n in x) for x in lists))

    @staticmethod
    def from_box(offsets: Sequence[Index], sizes: Sequence[Index]) -> Slice:
        return Slice(tuple(offsets), tuple(sizes), (1,) * len(sizes))

    def find_kept_axes(self, shape: Sequence[int]) -> list[int]:
        """Return the axes that a value of `shape` keeps. The others have size 1."""
        kept: list[int] = []
        for axis, size in enumerate(self.sizes):
            can_drop = size == 1 and len(self.sizes) - axis > len(shape) - len(kept)
            if not can_drop or tuple(shape[len(kept) : len(kept) + 1]) == (1,):
                kept.append(axis)
        return kept

    def build_op(
        self, cls: type[Operation], arrays: Sequence[SSAValue], type: Attribute, build: OpBuilder
    ) -> SSAValue:
        """Build an extract, an insert or a subview whose leading operands are `arrays`."""
        lists = [
            split_dynamic_index_list(entries, DYNAMIC_INDEX)
            for entries in (self.offsets, self.sizes, self.steps)
        ]
        counts = [1] * len(arrays) + [len(dynamic) for _, dynamic in lists]
        return build(
            cls,
            *arrays,
            *(value for _, dynamic in lists for value in dynamic),
            type=type,
            operandSegmentSizes=create_segment_sizes(counts),
            **{
                name: DenseArrayBase.from_list(i64, static)
                for name, (static, _) in zip(_SLICE_LISTS, lists, strict=True)
            },
        )

    def build_extract(self, source: SSAValue, build: OpBuilder) -> SSAValue:
        type = create_tensor_type(get_scalar_type(source), self.sizes)
        return self.build_op(tensor.ExtractSliceOp, [source], type, build)

    def build_insert(self, source: SSAValue, target: SSAValue, build: OpBuilder) -> SSAValue:
        return self.build_op(tensor.InsertSliceOp, [source, target], target.type, build)


def get_groups(reshape: Operation) -> Groups:
    return [get_integer_values(group) for group in cast(Any, reshape.properties["reassociation"])]


def get_expanded_sizes(expand: Operation) -> tuple[Index, ...]:
    return merge_sizes(
        read_attribute(expand.properties["static_output_shape"]), expand.operands[1:]
    )


def _create_reassociation(groups: Groups) -> Attribute:
    return ArrayAttr(ArrayAttr(IntegerAttr(axis, i64) for axis in group) for group in groups)


def build_collapse(source: SSAValue, groups: Groups, type: Attribute, build: OpBuilder) -> SSAValue:
    """Build a `collapse_shape` of a tensor or a memref."""
    cls = tensor.CollapseShapeOp if is_tensor(source) else memref.CollapseShapeOp
    return build(cls, source, type=type, reassociation=_create_reassociation(groups))


def build_expand(
    source: SSAValue, groups: Groups, sizes: Sequence[Index], type: Attribute, build: OpBuilder
) -> SSAValue:
    """Build an `expand_shape` of a tensor or a memref."""
    shape = cast(Any, type).get_shape()
    return build(
        tensor.ExpandShapeOp if is_tensor(source) else memref.ExpandShapeOp,
        source,
        *select_dynamic_sizes(shape, sizes, build),
        type=type,
        reassociation=_create_reassociation(groups),
        static_output_shape=DenseArrayBase.from_list(i64, shape),
    )
