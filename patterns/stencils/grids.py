"""Loads and stores the cells of an array. A cell that is a tensor adds its axes to the array."""

from dataclasses import dataclass
from typing import Any

from xdsl.dialects import arith, bufferization, memref, stencil
from xdsl.dialects.builtin import MemRefType, StridedLayoutAttr, TensorType, UnitAttr
from xdsl.ir import Attribute, SSAValue

from ..builder import OpBuilder
from .boxes import Box

type Cell = tuple[tuple[SSAValue, int], ...]
"""The coordinates of a cell, each an index plus a constant."""


def build_index(index: SSAValue, offset: int, build: OpBuilder) -> SSAValue:
    return build(arith.AddiOp, index, build.constant(offset)) if offset else index


def get_cell_shape(cell_type: Attribute) -> tuple[int, ...]:
    tensor: Any = cell_type
    return tensor.get_shape() if isinstance(cell_type, TensorType) else ()


def create_array_type(cell_type: Attribute, shape: tuple[int, ...]) -> MemRefType:
    tensor: Any = cell_type
    element = tensor.element_type if cell_type.name == TensorType.name else tensor
    return MemRefType(element, (*shape, *get_cell_shape(cell_type)))


@dataclass(frozen=True)
class Grid:
    """An array that holds the cells `box`."""

    array: SSAValue
    box: Box
    cell_type: Attribute
    row_shift: SSAValue | None = None
    """A distance by which `box` moves along its first axis."""

    def _build_indices(self, cell: Cell, build: OpBuilder) -> list[SSAValue]:
        if self.row_shift is not None:
            cell = (build(arith.SubiOp, cell[0][0], self.row_shift), cell[0][1]), *cell[1:]
        pairs = zip(cell, self.box.origin, strict=True)
        return [build_index(index, offset - origin, build) for (index, offset), origin in pairs]

    def _build_view(self, cell: Cell, tensor_type: Attribute, build: OpBuilder) -> SSAValue:
        """Build a view of `cell`. A smaller `tensor_type` leaves an equal halo on both sides."""
        shape, cell_memref = get_cell_shape(tensor_type), create_array_type(self.cell_type, ())
        halos = [(n - size) // 2 for n, size in zip(cell_memref.get_shape(), shape, strict=True)]
        offsets, sizes = [*self._build_indices(cell, build), *halos], [*[1] * len(cell), *shape]
        layout = StridedLayoutAttr(cell_memref.get_strides() or (), None)
        type = MemRefType(cell_memref.element_type, shape, layout)
        view = memref.SubviewOp.get(self.array, offsets, sizes, [1] * len(sizes), type)
        return build.insert(view).results[0]

    def build_load(self, cell: Cell, build: OpBuilder, type: Attribute | None = None) -> SSAValue:
        if (type := type or self.cell_type).name == TensorType.name:
            view = self._build_view(cell, type, build)
            return build(bufferization.ToTensorOp, view, type=type, restrict=UnitAttr())
        return build(memref.LoadOp, self.array, *self._build_indices(cell, build), type=type)

    def build_store(self, value: SSAValue, cell: Cell, build: OpBuilder) -> None:
        if self.cell_type.name == TensorType.name:
            result: Any = value.type  # It is converted after the nests are built.
            type = result.elem if isinstance(value.type, stencil.ResultType) else value.type
            operands = value, self._build_view(cell, type, build)
            build.op(bufferization.MaterializeInDestinationOp, operands, writable=UnitAttr())
        else:
            build.op(memref.StoreOp, [value, self.array, *self._build_indices(cell, build)])
