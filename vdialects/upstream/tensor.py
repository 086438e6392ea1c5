"""The `tensor` ops, and the checks of their types, that xDSL lacks."""

from collections.abc import Sequence
from math import prod
from typing import Any, Self, cast

from xdsl.dialects import tensor
from xdsl.dialects.builtin import (
    DYNAMIC_INDEX,
    DenseArrayBase,
    IndexType,
    TensorType,
    UnitAttr,
    UnrankedTensorType,
    i64,
)
from xdsl.dialects.utils import print_dynamic_index_list
from xdsl.ir import Operation, SSAValue
from xdsl.irdl import (
    AttrSizedOperandSegments,
    IRDLOperation,
    irdl_op_definition,
    operand_def,
    opt_prop_def,
    prop_def,
    region_def,
    result_def,
    traits_def,
    var_operand_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import (
    NoMemoryEffect,
    Pure,
    RecursivelySpeculatable,
    RecursiveMemoryEffect,
    SingleBlockImplicitTerminator,
)

from .memref.checks import is_compatible_shape, verify_same_element_type
from .memref.views import get_reassociation, verify_output_shape, verify_reassociation
from .refinement import refine_op_class, require_true
from .syntax import INDEX, print_items
from .types import get_element_bit_width


def _get_shape(value: SSAValue) -> tuple[int, ...]:
    return cast(TensorType, value.type).get_shape()


def verify_dynamic_sizes(result: SSAValue, sizes: Sequence[SSAValue]) -> None:
    expected = _get_shape(result).count(DYNAMIC_INDEX)
    require_true(len(sizes) == expected, f"{result.type} needs {expected} sizes, got {len(sizes)}")


def _verify_element_body(op: Any) -> None:
    """Verify that the body of `op` takes the subscripts of an element, and yields that element."""
    block, type = op.regions[0].block, op.result.type
    rank = type.get_num_dims()
    require_true(block.arg_types == (INDEX,) * rank, f"the body must take {rank} indices")
    is_valid = tuple(block.last_op.operand_types) == (type.element_type,)
    require_true(is_valid, f"the body must yield one {type.element_type}")


def _verify_slice(op: Any, sliced: SSAValue, part: SSAValue) -> None:
    """Verify that `part` has the sizes that `op` selects from `sliced`, except for some 1s."""
    require_true(
        cast(TensorType, sliced.type).element_type == cast(TensorType, part.type).element_type,
        f"{sliced.type} and {part.type} differ in element type",
    )
    shape = _get_shape(sliced)
    lists = [x.get_values() for x in (op.static_offsets, op.static_sizes, op.static_strides)]
    rank = len(shape)
    require_true(set(map(len, lists)) == {rank}, f"needs {rank} offsets, sizes and strides")
    remaining = list(_get_shape(part))
    for dim, (extent, offset, size, stride) in enumerate(zip(shape, *lists, strict=True)):
        if remaining[:1] == [size]:
            del remaining[0]
        else:
            require_true(size == 1, f"the sizes do not match {part.type}")
        if DYNAMIC_INDEX not in (extent, offset, size, stride) and size:
            is_valid = 0 <= offset < extent and 0 <= offset + (size - 1) * stride < extent
            require_true(is_valid, f"the slice leaves dimension {dim} of {sliced.type}")
    require_true(not remaining, f"the sizes do not match {part.type}")


def _print_reshape_types(printer: Printer, op: Operation) -> None:
    printer.print_op_attributes(op.attributes)
    print_items(printer, " : ", op.operand_types[0], " into ", op.result_types)


@irdl_op_definition
class BitcastOp(IRDLOperation):
    """Reinterpret the bits of each element, as from `ui8` to `i8`."""

    name = "tensor.bitcast"
    source = operand_def(TensorType)
    dest = result_def(TensorType)
    traits = traits_def(Pure())
    assembly_format = "$source attr-dict `:` type($source) `to` type($dest)"

    def verify_(self) -> None:
        source, dest = cast(TensorType, self.source.type), self.dest.type
        widths = {get_element_bit_width(type.element_type) for type in (source, dest)}
        is_valid = len(widths) == 1 and is_compatible_shape(source.get_shape(), dest.get_shape())
        require_true(is_valid, f"{source} and {dest} differ in shape or in bit width")


@refine_op_class()
class CastOp(tensor.CastOp):
    def verify_(self) -> None:
        verify_same_element_type(self)


@refine_op_class()
class CollapseShapeOp(tensor.CollapseShapeOp):
    @classmethod
    def parse(cls, parser: Parser) -> Self:
        """Parse as xDSL does. Without this method, the assembly format would replace `print`."""
        return super().parse(parser)

    def print(self, printer: Printer) -> None:
        print_items(printer, " ", self.src, f" {get_reassociation(self)}")
        _print_reshape_types(printer, self)

    def verify_(self) -> None:
        verify_reassociation(self, self.result.type, cast(TensorType, self.src.type))


@refine_op_class("`(` $dynamic_sizes `)` attr-dict `:` type($tensor)")
class EmptyOp(tensor.EmptyOp):
    def verify_(self) -> None:
        verify_dynamic_sizes(self.tensor, self.dynamic_sizes)


@refine_op_class(xdsl_verifier=False)
class ExpandShapeOp(tensor.ExpandShapeOp):
    def print(self, printer: Printer) -> None:
        print_items(printer, " ", self.src, f" {get_reassociation(self)} output_shape ")
        static_sizes = self.static_output_shape.get_values()
        print_dynamic_index_list(printer, DYNAMIC_INDEX, self.dynamic_output_shape, static_sizes)
        _print_reshape_types(printer, self)

    def verify_(self) -> None:
        verify_reassociation(self, cast(TensorType, self.src.type), self.result.type)
        verify_output_shape(self, self.dynamic_output_shape)


@refine_op_class()
class ExtractSliceOp(tensor.ExtractSliceOp):
    def verify_(self) -> None:
        _verify_slice(self, self.source, self.result)


@refine_op_class()
class FromElementsOp(tensor.FromElementsOp):
    def verify_(self) -> None:
        shape, count = _get_shape(self.result), len(self.elements)
        is_valid = DYNAMIC_INDEX not in shape and prod(shape) == count
        require_true(is_valid, f"{self.result.type} does not have {count} elements")


@irdl_op_definition
class GenerateOp(IRDLOperation):
    """Return a tensor whose element at each index is what the body yields for that index."""

    name = "tensor.generate"
    dynamic_extents = var_operand_def(IndexType)
    body = region_def("single_block")
    result = result_def(TensorType)
    traits = traits_def(
        RecursiveMemoryEffect(),
        RecursivelySpeculatable(),
        SingleBlockImplicitTerminator(tensor.YieldOp),
    )
    assembly_format = "$dynamic_extents $body attr-dict `:` type($result)"

    def verify_(self) -> None:
        verify_dynamic_sizes(self.result, self.dynamic_extents)
        _verify_element_body(self)


@refine_op_class()
class InsertSliceOp(tensor.InsertSliceOp):
    def verify_(self) -> None:
        _verify_slice(self, self.dest, self.source)


@refine_op_class(xdsl_verifier=False)
class PadOp(tensor.PadOp):
    """Also takes a static result type where the padding is dynamic."""

    def verify_(self) -> None:
        verify_same_element_type(self)
        shape = _get_shape(self.source)
        lows, highs = self.static_low.get_values(), self.static_high.get_values()
        for amounts, operands in ((lows, self.low), (highs, self.high)):
            is_valid = len(amounts) == len(shape) and amounts.count(DYNAMIC_INDEX) == len(operands)
            require_true(is_valid, f"needs {len(shape)} low and high paddings")
        parts = zip(lows, shape, highs, strict=True)
        padded_shape = [None if DYNAMIC_INDEX in part else sum(part) for part in parts]
        is_valid = is_compatible_shape(padded_shape, _get_shape(self.result))
        require_true(
            is_valid, f"the padding of {self.source.type} does not give {self.result.type}"
        )
        _verify_element_body(self)


@irdl_op_definition
class ParallelInsertSliceOp(IRDLOperation):
    """In `scf.forall.in_parallel`, replace a slice of the shared output `dest` with `source`."""

    name = "tensor.parallel_insert_slice"
    source = operand_def(TensorType)
    dest = operand_def(TensorType)
    offsets = var_operand_def(IndexType)
    sizes = var_operand_def(IndexType)
    strides = var_operand_def(IndexType)
    static_offsets = prop_def(DenseArrayBase.constr(i64))
    static_sizes = prop_def(DenseArrayBase.constr(i64))
    static_strides = prop_def(DenseArrayBase.constr(i64))
    irdl_options = (AttrSizedOperandSegments(),)
    assembly_format = tensor.InsertSliceOp.assembly_format
    custom_directives = tensor.InsertSliceOp.custom_directives

    def verify_(self) -> None:
        _verify_slice(self, self.dest, self.source)
        parent = self.parent_op()
        is_valid = parent is not None and parent.name == "scf.forall.in_parallel"
        is_valid = is_valid and parent is not None and self.dest.owner is parent.parent
        require_true(is_valid, "must write a shared output, in scf.forall.in_parallel")


@irdl_op_definition
class RankOp(IRDLOperation):
    """Return the number of dimensions."""

    name = "tensor.rank"
    tensor = operand_def(TensorType | UnrankedTensorType)
    result = result_def(IndexType)
    traits = traits_def(Pure())
    assembly_format = "$tensor attr-dict `:` type($tensor)"


@refine_op_class("$source `(` $shape `)` attr-dict `:` functional-type(operands, results)")
class ReshapeOp(tensor.ReshapeOp):
    pass


@refine_op_class(traits=traits_def(*tensor.YieldOp.traits, Pure()))
class YieldOp(tensor.YieldOp):
    """Is pure, so that an unused `tensor.generate` is dead."""


class _IndexedSlicesOp(IRDLOperation):
    """The last axis of `indices` holds the subscripts of a slice along `indexed_axes`."""

    unique = opt_prop_def(UnitAttr)
    result = result_def(TensorType)
    traits = traits_def(NoMemoryEffect())

    @property
    def indexed_axes(self) -> tuple[int, ...]:
        return cast(Any, self.properties[f"{self.name.removeprefix('tensor.')}_dims"]).get_values()

    def verify_slices(self, whole: SSAValue, slices: SSAValue, indices: SSAValue) -> None:
        verify_same_element_type(self)
        shape, axes, counts = _get_shape(whole), self.indexed_axes, _get_shape(indices)
        is_valid = axes and list(axes) == [k for k in range(len(shape)) if k in axes]
        require_true(is_valid, f"the dimensions must be ascending axes of {whole.type}")
        element = cast(TensorType, indices.type).element_type
        is_valid = counts[-1:] == (len(axes),) and element.name in (INDEX.name, i64.name)
        require_true(is_valid, f"the last axis of {indices.type} must hold {len(axes)} integers")
        kept = tuple(1 if k in axes else size for k, size in enumerate(shape))
        dropped = tuple(size for k, size in enumerate(shape) if k not in axes)
        is_valid = _get_shape(slices) in (counts[:-1] + kept, counts[:-1] + dropped)
        require_true(is_valid, f"{slices.type} does not hold those slices of {whole.type}")


@irdl_op_definition
class GatherOp(_IndexedSlicesOp):
    name = "tensor.gather"
    source = operand_def(TensorType)
    indices = operand_def(TensorType)
    gather_dims = prop_def(DenseArrayBase.constr(i64))
    assembly_format = (
        "$source `[` $indices `]` `gather_dims` `(` $gather_dims `)` (`unique` $unique^)? "
        "attr-dict `:` functional-type(operands, results)"
    )

    def verify_(self) -> None:
        self.verify_slices(self.source, self.result, self.indices)


@irdl_op_definition
class ScatterOp(_IndexedSlicesOp):
    name = "tensor.scatter"
    source = operand_def(TensorType)
    dest = operand_def(TensorType)
    indices = operand_def(TensorType)
    scatter_dims = prop_def(DenseArrayBase.constr(i64))
    assembly_format = (
        "$source `into` $dest `[` $indices `]` `scatter_dims` `(` $scatter_dims `)` "
        "(`unique` $unique^)? attr-dict `:` functional-type(operands, results)"
    )

    def verify_(self) -> None:
        self.verify_slices(self.dest, self.source, self.indices)
        require_true(self.dest.type == self.result.type, f"the result must be {self.dest.type}")


OPS: tuple[type[Operation], ...] = (
    BitcastOp,
    CastOp,
    CollapseShapeOp,
    EmptyOp,
    ExpandShapeOp,
    ExtractSliceOp,
    FromElementsOp,
    GatherOp,
    GenerateOp,
    InsertSliceOp,
    PadOp,
    ParallelInsertSliceOp,
    RankOp,
    ReshapeOp,
    ScatterOp,
    YieldOp,
)
