"""Represents a memref as the fields of MLIR's descriptor.

During lowering, a memref value is an unrealized cast of its fields. Its users read the fields from
that cast, which then becomes dead.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from xdsl.dialects import llvm
from xdsl.dialects.builtin import (
    DYNAMIC_INDEX,
    IntegerType,
    MemRefType,
    UnrealizedConversionCastOp,
    i64,
)
from xdsl.ir import Attribute, Operation, OpResult, SSAValue

from vdialects.errors import UnsupportedError
from vdialects.upstream.types import (
    get_allocation_size,
    get_memref_type,
    match_memref,
    replace_element_type,
)

from ..builder import OpBuilder
from ..engine import python
from ..values import get_constant_integer
from .ops import NO_SIGNED_WRAP, build_aggregate, build_constant, build_gep
from .types import POINTER, get_llvm_type

ALLOCATED_POINTER = "vd.allocated_pointer"
"""Makes a `memref.extract_aligned_pointer_as_index` give the `allocated` field."""


@dataclass(frozen=True)
class Descriptor:
    """The SSA values of the descriptor fields of a memref of `type`."""

    type: MemRefType
    allocated: SSAValue
    aligned: SSAValue
    offset: SSAValue
    sizes: Sequence[SSAValue]
    strides: Sequence[SSAValue]

    @staticmethod
    def from_memref(memref: SSAValue) -> Descriptor:
        """Return the descriptor of `memref`, for which `has_descriptor` must hold."""
        assert isinstance(memref, OpResult)
        return Descriptor.from_fields(get_memref_type(memref), tuple(memref.op.operands))

    @staticmethod
    def from_fields(type: MemRefType, fields: Sequence[SSAValue]) -> Descriptor:
        strides_start = 3 + type.get_num_dims()
        return Descriptor(
            type, fields[0], fields[1], fields[2], fields[3:strides_start], fields[strides_start:]
        )

    @staticmethod
    def from_struct(type: MemRefType, struct: SSAValue, build: OpBuilder) -> Descriptor:
        fields = [
            build(llvm.ExtractValueOp, struct, type=field_type, position=indices)
            for indices, field_type in zip(
                _get_field_indices(type), get_field_types(type), strict=True
            )
        ]
        return Descriptor.from_fields(type, fields)

    @property
    def fields(self) -> list[SSAValue]:
        return [self.allocated, self.aligned, self.offset, *self.sizes, *self.strides]

    @property
    def element_type(self) -> Attribute:
        return self.get_stored_type(self.type.element_type)

    def get_stored_type(self, type: Attribute) -> Attribute:
        return get_stored_type(self.type, type)

    def build_struct(self, build: OpBuilder) -> SSAValue:
        members = zip(_get_field_indices(self.type), self.fields, strict=True)
        return build_aggregate(get_llvm_type(self.type), members, build)

    def build_memref(self, build: OpBuilder) -> SSAValue:
        """Cast the fields to a memref, with a constant for each field that is static in `type`."""
        sizes = [None if size == DYNAMIC_INDEX else size for size in self.type.get_shape()]
        static_values = [
            None,
            None,
            self.type.get_offset(),
            *sizes,
            *(self.type.get_strides() or ()),
        ]
        fields = [
            field if number is None else build_constant(number, build)
            for field, number in zip(self.fields, static_values, strict=True)
        ]
        return build(UnrealizedConversionCastOp, *fields, type=self.type)

    def build_linear_index(self, subscripts: Sequence[SSAValue], build: OpBuilder) -> SSAValue:
        """Build the offset of `subscripts` from `aligned`, in elements."""
        total = self.offset
        for subscript, stride in zip(subscripts, self.strides, strict=True):
            total = add_indices(total, multiply_indices(subscript, stride, build), build)
        return total

    def build_address(
        self, subscripts: Sequence[SSAValue], build: OpBuilder, *, inbounds: bool = True
    ) -> SSAValue:
        index = self.build_linear_index(subscripts, build)
        return build_gep(self.aligned, index, self.element_type, build, inbounds=inbounds)


def add_indices(lhs: SSAValue, rhs: SSAValue, build: OpBuilder) -> SSAValue:
    if get_constant_integer(lhs) == 0:
        return rhs
    if get_constant_integer(rhs) == 0:
        return lhs
    return build(llvm.AddOp, lhs, rhs, type=i64, overflowFlags=NO_SIGNED_WRAP)


def multiply_indices(lhs: SSAValue, rhs: SSAValue, build: OpBuilder) -> SSAValue:
    if get_constant_integer(rhs) == 1:
        return lhs
    return build(llvm.MulOp, lhs, rhs, type=i64, overflowFlags=NO_SIGNED_WRAP)


def get_stored_type(array: MemRefType, type: Attribute) -> Attribute:
    """Return the type that elements of `array`, or a vector of them, have in memory.

    An integer's byte size is a power of two. LLVM would bit-pack i1 lanes, and pad an i320 less.
    """
    if isinstance(array.element_type, IntegerType):
        return replace_element_type(type, IntegerType(8 * get_element_byte_count(array)))
    return get_llvm_type(type)


def get_element_byte_count(type: MemRefType) -> int:
    element = type.element_type
    if (inner := match_memref(element)) is not None:
        return 8 * len(get_field_types(inner))
    return 8 if isinstance(element, llvm.LLVMPointerType) else get_allocation_size(element)


def build_row_major_strides(sizes: Sequence[SSAValue], build: OpBuilder) -> list[SSAValue]:
    """Build the strides of a contiguous array of shape `sizes`."""
    strides = [build_constant(1, build)] * len(sizes)
    for dim in reversed(range(1, len(sizes))):
        strides[dim - 1] = multiply_indices(sizes[dim], strides[dim], build)
    return strides


def get_field_types(type: MemRefType) -> list[Attribute]:
    return [POINTER, POINTER, *[i64] * (1 + 2 * type.get_num_dims())]


def _get_field_indices(type: MemRefType) -> list[tuple[int, ...]]:
    extents = [(field, dim) for field in (3, 4) for dim in range(type.get_num_dims())]
    return [(0,), (1,), (2,), *extents]


def require_strided(type: MemRefType, user: Operation) -> None:
    if type.get_strides() is None:
        raise UnsupportedError.from_op(user, f"the layout of {type} is not strided")


def has_descriptor(value: SSAValue) -> bool:
    cast = value.owner
    return isinstance(cast, UnrealizedConversionCastOp) and len(cast.operands) == 3 + 2 * len(
        get_memref_type(value).shape.data
    )


@python
def has_lowered_memrefs(root: Operation) -> bool:
    """Return whether all memref operands have descriptors. If not, `root` is revisited later."""
    return all(
        has_descriptor(value) for value in root.operands if match_memref(value.type) is not None
    )


def pack_value(value: SSAValue, build: OpBuilder) -> SSAValue:
    """Return `value` as one LLVM value: a memref becomes its descriptor struct."""
    return (
        value
        if match_memref(value.type) is None
        else Descriptor.from_memref(value).build_struct(build)
    )


def unpack_value(value: SSAValue, type: Attribute, build: OpBuilder) -> SSAValue:
    """Invert `pack_value` for a `value` whose original type was `type`."""
    memref = match_memref(type)
    return (
        value
        if memref is None
        else Descriptor.from_struct(memref, value, build).build_memref(build)
    )
