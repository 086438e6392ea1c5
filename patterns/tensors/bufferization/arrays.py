"""The memory that holds a tensor, and the views of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import pairwise
from typing import Any, cast

from xdsl.dialects import memref
from xdsl.dialects.builtin import DYNAMIC_INDEX, MemRefType, NoneAttr, StridedLayoutAttr
from xdsl.ir import Attribute, Block, SSAValue

from vdialects.upstream.types import get_memref_type

from ...builder import OpBuilder
from ...checks.folding import FoldingBuilder, Index, fold_constant
from ..shapes import Groups, Slice, build_collapse, build_expand, get_shape, get_static_shape

type Sizes = tuple[Index, ...]
type Path = tuple[tuple[Sizes, Slice], ...]
"""The slices that lead to a view, each with the sizes of its source. Reshapes keep the order."""


@dataclass(eq=False)
class Buffer:
    """One allocation, argument or global."""

    memref: SSAValue
    scope: Block | None = None
    """The function or loop body whose ops may write it, or None if it is read-only."""
    owner: Block | None = None
    """The block that must free it, or None if it is borrowed."""
    is_moved: bool = False
    """Whether the owner has passed it on."""
    tensors: list[SSAValue] = field(default_factory=list[SSAValue])
    """The tensors that it holds, or once held."""


def convert_type(type: Attribute) -> Attribute:
    """Return the row-major memref type for a tensor `type`, or any other `type` unchanged."""
    tensor: Any = type
    return MemRefType(tensor.element_type, tensor.shape) if type.name == "tensor" else type


def _multiply_static(stride: int | None, factor: Index) -> int | None:
    is_static = stride is not None and isinstance(factor, int) and factor != DYNAMIC_INDEX
    return cast(Any, stride) * factor if is_static else None


@dataclass(frozen=True)
class Array:
    """The view of a buffer that holds one tensor."""

    memref: SSAValue
    sizes: Sizes
    buffer: Buffer
    path: Path = ()

    @property
    def is_dense(self) -> bool:
        """Whether the view has the identity layout, and so spans its whole buffer."""
        return isinstance(get_memref_type(self.memref).layout, NoneAttr)

    def is_same_view(self, other: Array) -> bool:
        return (self.buffer, self.path, self.sizes) == (other.buffer, other.path, other.sizes)

    def extend_path(self, slice: Slice) -> Path:
        lists = slice.offsets, slice.sizes, slice.steps
        return *self.path, (self.sizes, Slice(*(tuple(map(fold_constant, x)) for x in lists)))

    def _get_strides(self) -> Sequence[int | None]:
        return get_memref_type(self.memref).get_strides() or ()

    def _create_view_type(self, shape: Sequence[int], strides: Sequence[int | None]) -> Attribute:
        type = get_memref_type(self.memref)
        layout = type.layout if self.is_dense else StridedLayoutAttr(strides, type.get_offset())
        return MemRefType(type.element_type, shape, layout)

    def build_slice(self, slice: Slice, shape: Sequence[int], build: OpBuilder) -> Array:
        """Build the view of `slice`, without the unit axes that `shape` lacks."""
        type, strides = get_memref_type(self.memref), self._get_strides()
        terms = [_multiply_static(s, n) for s, n in zip(strides, slice.offsets, strict=True) if n]
        terms.append(type.get_offset())
        offset = None if None in terms else sum(cast(list[int], terms))
        kept = slice.find_kept_axes(shape)
        layout = StridedLayoutAttr(
            [_multiply_static(strides[k], slice.steps[k]) for k in kept], offset
        )
        sizes = tuple(slice.sizes[axis] for axis in kept)
        view_type = MemRefType(type.element_type, get_static_shape(sizes), layout)
        view = slice.build_op(memref.SubviewOp, [self.memref], view_type, build)
        return Array(view, sizes, self.buffer, self.extend_path(slice)).build_cast(shape, build)

    def build_cast(self, shape: Sequence[int], build: OpBuilder) -> Array:
        type = self._create_view_type(shape, self._get_strides())
        if type == self.memref.type:
            return self
        return replace(self, memref=build(memref.CastOp, self.memref, type=type))

    def _list_long_axes(self, group: Sequence[int]) -> list[int]:
        return [axis for axis in group if get_shape(self.memref)[axis] != 1] or [group[-1]]

    def can_collapse(self, groups: Groups) -> bool:
        """Return whether the elements of each of `groups` are known to be evenly spaced."""
        shape, strides = get_shape(self.memref), self._get_strides()
        pairs = (pair for group in groups for pair in pairwise(self._list_long_axes(group)))
        return self.is_dense or all(
            strides[outer] is not None
            and strides[outer] == _multiply_static(strides[inner], shape[inner])
            for outer, inner in pairs
        )

    def build_collapse(self, groups: Groups, shape: Sequence[int], build: OpBuilder) -> Array:
        strides = [self._get_strides()[self._list_long_axes(group)[-1]] for group in groups]
        view = build_collapse(self.memref, groups, self._create_view_type(shape, strides), build)
        multiply = FoldingBuilder(build).multiply_factors
        sizes = tuple(reduce(multiply, (self.sizes[axis] for axis in group)) for group in groups)
        return replace(self, memref=view, sizes=sizes)

    def build_expand(
        self, groups: Groups, sizes: Sizes, shape: Sequence[int], build: OpBuilder
    ) -> Array:
        strides: list[int | None] = [1] * len(shape)
        for group, stride in zip(groups, self._get_strides(), strict=True):
            for axis in reversed(group):
                strides[axis], stride = stride, _multiply_static(stride, shape[axis])
        type = self._create_view_type(shape, strides)
        return replace(
            self, memref=build_expand(self.memref, groups, sizes, type, build), sizes=sizes
        )
