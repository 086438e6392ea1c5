"""Loads and stores a vector as a rectangular slice of an array, one row at a time."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import product

from xdsl.dialects import arith, memref, vector
from xdsl.dialects.builtin import AffineMapAttr, MemRefType, StridedLayoutAttr, VectorType, i1
from xdsl.ir import Attribute, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineMap

from vdialects.upstream.memref.views import TransposeOp
from vdialects.upstream.types import (
    get_element_type,
    get_memref_type,
    get_vector_shape,
    match_vector,
    replace_element_type,
)
from vdialects.upstream.vector.ops import GatherOp, ScatterOp, StepOp

from ..builder import INDEX, OpBuilder
from .shapes import concatenate_vectors, reshape_vector, shuffle_flat_lanes


@dataclass(frozen=True)
class ArraySlice:
    """The part of an array that a vector covers. Its rows run along the last of `extents`."""

    array: SSAValue
    start: Sequence[SSAValue]
    extents: Mapping[int, int]
    """The vector's size in each array dimension that it spans, in ascending dimension order."""
    out_of_bounds_dims: Sequence[int]
    """The dimensions in which the slice may extend past the end of the array."""
    masks: Sequence[SSAValue]
    build: OpBuilder

    @property
    def shape(self) -> list[int]:
        return list(self.extents.values()) or [1]

    @property
    def row_type(self) -> Attribute:
        return VectorType(get_memref_type(self.array).element_type, self.shape[-1:])

    @property
    def is_contiguous(self) -> bool:
        strides = get_memref_type(self.array).get_strides() or ()
        last = len(self.start) - 1
        return not self.extents or (last in self.extents and tuple(strides[-1:]) == (1,))

    def extract_row(self, value: SSAValue, row_index: int) -> SSAValue:
        width, type = (
            self.shape[-1],
            replace_element_type(self.row_type, get_element_type(value.type)),
        )
        return shuffle_flat_lanes(
            [value], range(row_index * width, (row_index + 1) * width), type, self.build
        )

    def generate_rows(self) -> Iterator[tuple[list[SSAValue], SSAValue | None]]:
        """Yield the subscripts of each row's first element, and its mask if it needs one."""
        build, dims = self.build, list(self.extents)
        mask_type = replace_element_type(self.row_type, i1)
        sizes = {
            dim: build(memref.DimOp, self.array, build.constant(dim), type=INDEX)
            for dim in self.out_of_bounds_dims
        }
        for row_index, offsets in enumerate(product(*map(range, self.shape[:-1]))):
            subscripts = list(self.start)
            for dim, offset in zip(dims, offsets, strict=False):
                subscripts[dim] = (
                    build(arith.AddiOp, subscripts[dim], build.constant(offset))
                    if offset
                    else subscripts[dim]
                )
            masks = [self.extract_row(mask, row_index) for mask in self.masks]
            for dim, size in sizes.items():
                if dim == dims[-1]:
                    remaining = build(arith.SubiOp, size, subscripts[dim])
                    masks.append(build(vector.CreateMaskOp, remaining, type=mask_type))
                else:
                    is_in_bounds = build.compare("slt", subscripts[dim], size)
                    masks.append(build(vector.BroadcastOp, is_in_bounds, type=mask_type))
            yield (
                subscripts,
                reduce(lambda a, b: build(arith.AndIOp, a, b), masks) if masks else None,
            )

    def build_gather_operands(
        self,
        subscripts: Sequence[SSAValue],
        mask: SSAValue | None,
        lane_offsets: SSAValue | None = None,
    ) -> list[SSAValue]:
        """Build gather or scatter operands, through a view whose last dimension is the row's."""
        build, type, row_dim = self.build, get_memref_type(self.array), list(self.extents)[-1]
        order = [*(dim for dim in range(len(subscripts)) if dim != row_dim), row_dim]
        layout = StridedLayoutAttr([None] * len(order), None)
        view = build(
            TransposeOp,
            self.array,
            type=MemRefType(type.element_type, [type.get_shape()[dim] for dim in order], layout),
            permutation=AffineMapAttr(AffineMap(len(order), 0, tuple(map(AffineDimExpr, order)))),
        )
        lane_offsets = lane_offsets or build(
            StepOp, type=replace_element_type(self.row_type, INDEX)
        )
        mask = mask or build.constant(1, replace_element_type(self.row_type, i1))
        return [view, *(subscripts[dim] for dim in order), lane_offsets, mask]

    def load_vector(self, padding: SSAValue) -> SSAValue:
        build, type = self.build, self.row_type
        pass_through = build(vector.BroadcastOp, padding, type=type)
        rows: list[SSAValue] = []
        for subscripts, mask in self.generate_rows():
            if not self.is_contiguous:
                rows.append(
                    build(
                        GatherOp,
                        *self.build_gather_operands(subscripts, mask),
                        pass_through,
                        type=type,
                    )
                )
            elif mask is None:
                rows.append(build(vector.LoadOp, self.array, *subscripts, type=type))
            else:
                rows.append(
                    build(
                        vector.MaskedLoadOp, self.array, *subscripts, mask, pass_through, type=type
                    )
                )
        return concatenate_vectors(rows, build)

    def store_vector(self, value: SSAValue) -> None:
        for row_index, (subscripts, mask) in enumerate(self.generate_rows()):
            row = self.extract_row(value, row_index)
            if not self.is_contiguous:
                self.build.op(ScatterOp, [*self.build_gather_operands(subscripts, mask), row])
            elif mask is None:
                self.build.op(vector.StoreOp, [row, self.array, *subscripts])
            else:
                self.build.op(vector.MaskedStoreOp, [self.array, *subscripts, mask, row])


def get_slice(array: SSAValue, start: Sequence[SSAValue], type: Attribute, build: OpBuilder):
    """Return the slice that a vector of `type` covers in the trailing dimensions of `array`."""
    extents = dict(
        sorted(zip(reversed(range(len(start))), reversed(get_vector_shape(type)), strict=False))
    )
    return ArraySlice(array, start, extents, (), (), build)


def is_single_access(array: SSAValue, type: Attribute) -> bool:
    """Return whether the elements of `array` are vectors, or `type` has rank 0."""
    return match_vector(get_memref_type(array).element_type) is not None or not get_vector_shape(
        type
    )


def load_slice(
    array: SSAValue, start: Sequence[SSAValue], type: Attribute, build: OpBuilder
) -> SSAValue:
    """Read a vector of `type` whose lanes follow the array's strides."""
    if is_single_access(array, type):
        return build(vector.LoadOp, array, *start, type=type)
    padding = build.constant(0, get_element_type(type))
    return reshape_vector(get_slice(array, start, type, build).load_vector(padding), type, build)


def store_slice(
    value: SSAValue, array: SSAValue, start: Sequence[SSAValue], build: OpBuilder
) -> None:
    """Write `value` to the elements that `load_slice` would read."""
    if is_single_access(array, value.type):
        build.op(vector.StoreOp, [value, array, *start])
    else:
        get_slice(array, start, value.type, build).store_vector(value)
