"""Lowers each view of a memref to a new descriptor of the same memory."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from xdsl.dialects import arith, llvm, memref
from xdsl.dialects.builtin import DYNAMIC_INDEX, i8, i64
from xdsl.dialects.utils import get_dynamic_index_list
from xdsl.ir import Operation, SSAValue

from vdialects.errors import UnsupportedError
from vdialects.upstream.memref import views as memref_views
from vdialects.upstream.memref.views import find_kept_dimensions, get_reassociation
from vdialects.upstream.types import (
    get_memref_type,
)
from vdialects.upstream.vector.ops import TypeCastOp

from ..builder import OpBuilder
from ..engine import RuleSet, rule
from ..llvm_builder.descriptor import (
    Descriptor,
    build_row_major_strides,
    has_lowered_memrefs,
    multiply_indices,
    require_strided,
)
from ..llvm_builder.ops import build_constant, build_gep
from ..normalize.desugaring.vector_rows import has_padded_elements


def build_mixed_values(
    static: Any, dynamic: Sequence[SSAValue], build: OpBuilder
) -> list[SSAValue]:
    """Return one value for each entry of a mixed static and dynamic list, such as `[4, %n]`."""
    entries = get_dynamic_index_list(static, dynamic, DYNAMIC_INDEX)
    return [build_constant(n, build) if isinstance(n, int) else n for n in entries]


def _build_view(root: Operation, build: OpBuilder, **changes: Any) -> SSAValue:
    type = get_memref_type(root.results[0])
    require_strided(type, root)
    return replace(Descriptor.from_memref(root.operands[0]), type=type, **changes).build_memref(
        build
    )


@rule(memref.CastOp, memref.MemorySpaceCastOp, when=has_lowered_memrefs)
def lower_cast(root: Operation, build: OpBuilder):
    """Only the static information about the fields changes. A CPU has one memory space."""
    return _build_view(root, build)


@rule(memref.AssumeAlignmentOp, memref_views.DistinctObjectsOp)
def drop_promise(root: Operation):
    """Dropping an assumption is always valid."""
    return tuple(root.operands)


@rule(memref.SubviewOp, when=has_lowered_memrefs)
def lower_subview(root: memref.SubviewOp, build: OpBuilder):
    """The offsets add to the descriptor's offset, and the steps scale its strides."""
    source, kept_dims = Descriptor.from_memref(root.source), find_kept_dimensions(root)
    if kept_dims is None:
        return None
    sizes = build_mixed_values(root.static_sizes.get_values(), root.sizes, build)
    steps = build_mixed_values(root.static_strides.get_values(), root.strides, build)
    start = build_mixed_values(root.static_offsets.get_values(), root.offsets, build)
    return _build_view(
        root,
        build,
        offset=source.build_linear_index(start, build),
        sizes=[sizes[dim] for dim in kept_dims],
        strides=[multiply_indices(source.strides[dim], steps[dim], build) for dim in kept_dims],
    )


@rule(memref.ReinterpretCastOp, when=has_lowered_memrefs)
def lower_reinterpret_cast(root: memref.ReinterpretCastOp, build: OpBuilder):
    """The offset is relative to the aligned pointer, not to the source's first element."""
    return _build_view(
        root,
        build,
        offset=build_mixed_values(root.static_offsets.get_values(), root.offsets, build)[0],
        sizes=build_mixed_values(root.static_sizes.get_values(), root.sizes, build),
        strides=build_mixed_values(root.static_strides.get_values(), root.strides, build),
    )


@rule(memref.CollapseShapeOp, when=has_lowered_memrefs)
def lower_collapse_shape(root: memref.CollapseShapeOp, build: OpBuilder):
    """A group takes the stride of its last dimension whose size is not 1."""
    source, one = Descriptor.from_memref(root.src), build_constant(1, build)
    sizes: list[SSAValue] = []
    strides: list[SSAValue] = []
    for first, *rest in get_reassociation(root):
        size, stride = source.sizes[first], source.strides[first]
        for dim in rest:
            size = multiply_indices(size, source.sizes[dim], build)
            is_unit = build.compare("eq", source.sizes[dim], one)
            stride = build.select(is_unit, stride, source.strides[dim])
        sizes.append(size)
        strides.append(stride)
    return _build_view(root, build, sizes=sizes, strides=strides)


@rule(memref.ExpandShapeOp, when=has_lowered_memrefs)
def lower_expand_shape(root: memref.ExpandShapeOp, build: OpBuilder):
    """Each group is laid out row-major, in steps of the stride that it replaces."""
    sizes = build_mixed_values(root.static_output_shape.get_values(), root.output_shape, build)
    strides = [build_constant(1, build)] * len(sizes)
    for group, stride in zip(
        get_reassociation(root), Descriptor.from_memref(root.src).strides, strict=True
    ):
        for dim in reversed(group):
            strides[dim], stride = stride, multiply_indices(stride, sizes[dim], build)
    return _build_view(root, build, sizes=sizes, strides=strides)


@rule(memref_views.ReshapeOp, when=has_lowered_memrefs)
def lower_reshape(root: memref_views.ReshapeOp, build: OpBuilder):
    """The sizes are read from memory, and the layout stays row-major."""
    shape = Descriptor.from_memref(root.shape)
    sizes: list[SSAValue] = []
    for dim in range(get_memref_type(root.result).get_num_dims()):
        size = build(
            llvm.LoadOp,
            shape.build_address([build_constant(dim, build)], build),
            type=shape.element_type,
        )
        sizes.append(size if size.type == i64 else build(arith.IndexCastOp, size, type=i64))
    return _build_view(root, build, sizes=sizes, strides=build_row_major_strides(sizes, build))


@rule(memref_views.TransposeOp, when=has_lowered_memrefs)
def lower_transposed_view(root: memref_views.TransposeOp, build: OpBuilder):
    """Sizes and strides are permuted in the same way."""
    source = Descriptor.from_memref(root.source)
    sizes = [source.sizes[dim] for dim in root.order]
    return _build_view(
        root, build, sizes=sizes, strides=[source.strides[dim] for dim in root.order]
    )


@rule(memref.ViewOp, when=has_lowered_memrefs)
def lower_byte_view(root: memref.ViewOp, build: OpBuilder):
    """The shift is in bytes, so it moves the pointer and not the offset."""
    start = build_gep(
        Descriptor.from_memref(root.source).aligned, root.byte_shift, i8, build, inbounds=False
    )
    sizes = build_mixed_values(get_memref_type(root.result).get_shape(), root.sizes, build)
    return _build_view(
        root, build, aligned=start, sizes=sizes, strides=build_row_major_strides(sizes, build)
    )


@rule(TypeCastOp, when=has_lowered_memrefs)
def lower_type_cast(root: TypeCastOp, build: OpBuilder):
    """A flat vector has the layout of the trailing dimensions, unless LLVM pads or packs it."""
    for array in filter(has_padded_elements, (root.memref, root.result)):
        cause = f"the elements of {array.type} are padded or packed"
        raise UnsupportedError.from_op(root, f"{cause}; use the result only in loads and stores")
    sizes = build_mixed_values(get_memref_type(root.result).get_shape(), (), build)
    return _build_view(root, build, sizes=sizes, strides=build_row_major_strides(sizes, build))


RULES = RuleSet.of_module(globals())
