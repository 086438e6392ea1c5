"""The `bufferization` ops and syntax that xDSL lacks."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, cast

from xdsl.dialects import bufferization
from xdsl.dialects.builtin import MemRefType, TensorType, UnitAttr
from xdsl.ir import Attribute, Operation
from xdsl.irdl import (
    AnyAttr,
    IRDLOperation,
    irdl_op_definition,
    operand_def,
    opt_prop_def,
    opt_result_def,
    result_def,
)

from .fallback_op import FallbackOp
from .memref.checks import is_compatible_shape, verify_same_shape
from .refinement import refine_op_class, require_true
from .tensor import verify_dynamic_sizes


@refine_op_class(memory_space=AnyAttr())
class AllocTensorOp(bufferization.AllocTensorOp):
    def verify_(self) -> None:
        if self.copy is None:
            verify_dynamic_sizes(self.tensor, self.dynamic_sizes)
        else:
            require_true(not self.dynamic_sizes, "takes no sizes with `copy`")


@irdl_op_definition
class CloneOp(FallbackOp):
    """Copy `input` to a new buffer, whose type may have another layout."""

    name = "bufferization.clone"
    XDSL_CLASS: ClassVar = bufferization.CloneOp
    input = operand_def(MemRefType)
    output = result_def(MemRefType)
    assembly_format = "$input attr-dict `:` type($input) `to` type($output)"

    @classmethod
    def is_needed(cls, types: Sequence[Attribute], properties: Mapping[str, Attribute]) -> bool:
        return len(set(types)) > 1

    def verify_(self) -> None:
        verify_same_shape(self)


@irdl_op_definition
class DeallocTensorOp(IRDLOperation):
    """State that `tensor` is no longer used."""

    name = "bufferization.dealloc_tensor"
    tensor = operand_def(TensorType)
    assembly_format = "$tensor attr-dict `:` type($tensor)"


@irdl_op_definition
class MaterializeInDestinationOp(FallbackOp):
    """Copy `source` into `dest`. A size may be static in one and dynamic in the other."""

    name = "bufferization.materialize_in_destination"
    XDSL_CLASS: ClassVar = bufferization.MaterializeInDestinationOp
    source = operand_def(TensorType)
    dest = operand_def(MemRefType | TensorType)
    result = opt_result_def(TensorType)
    restrict = opt_prop_def(UnitAttr)
    writable = opt_prop_def(UnitAttr)
    assembly_format = XDSL_CLASS.assembly_format

    @classmethod
    def is_needed(cls, types: Sequence[Attribute], properties: Mapping[str, Attribute]) -> bool:
        return len({getattr(type, "shape", None) for type in types}) > 1

    def verify_(self) -> None:
        source, dest = cast(Any, self.operand_types)
        is_valid = source.element_type == dest.element_type and is_compatible_shape(
            source.get_shape(), dest.get_shape()
        )
        require_true(is_valid, f"{source} and {dest} differ in shape or in element type")
        expected = (dest,) if dest.name == TensorType.name else ()
        require_true(self.result_types == expected, "must return `dest` if it is a tensor")


@refine_op_class(
    "$tensor (`read_only` $read_only^)? attr-dict `:` type($tensor) `to` type($memref)"
)
class ToBufferOp(bufferization.ToBufferOp):
    pass


OPS: tuple[type[Operation], ...] = (
    AllocTensorOp,
    CloneOp,
    DeallocTensorOp,
    MaterializeInDestinationOp,
    ToBufferOp,
)
