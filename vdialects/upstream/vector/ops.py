"""`vector` ops that xDSL lacks."""

from typing import Any, ClassVar, Self

from xdsl.dialects import vector
from xdsl.dialects.builtin import (
    DYNAMIC_INDEX,
    I1,
    I64,
    DenseArrayBase,
    IndexType,
    IntegerAttr,
    MemRefType,
    NoneAttr,
    VectorType,
    i1,
    i64,
)
from xdsl.ir import Attribute, Operation
from xdsl.irdl import (
    BaseAttr,
    IRDLOperation,
    ParsePropInAttrDict,
    VarConstraint,
    irdl_op_definition,
    operand_def,
    opt_prop_def,
    prop_def,
    result_def,
    traits_def,
    var_operand_def,
    var_result_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import MemoryReadEffect, MemoryWriteEffect, Pure
from xdsl.utils.exceptions import VerifyException

from ..memref.checks import AlignmentAttr, verify_alignment, verify_subscript_count
from ..refinement import refine_op_class, require_true
from ..syntax import parse_operands
from ..types import (
    get_element_bit_width,
    get_element_type,
    get_lane_count,
    get_memref_type,
    get_vector_shape,
    match_vector,
    replace_element_type,
)
from .compute import (
    ContractionOp,
    IteratorTypeAttr,
    MaskOp,
    MultiReductionOp,
    OuterProductOp,
    ScanOp,
    YieldOp,
)
from .layout import (
    DeinterleaveOp,
    ExtractStridedSliceOp,
    InsertStridedSliceOp,
    InterleaveOp,
    ShapeCastOp,
    TransposeOp,
)
from .print_op import PrintOp, PunctuationAttr


@irdl_op_definition
class StepOp(IRDLOperation):
    """Return the vector of lane indices: 0, 1, 2 and so on."""

    name = "vector.step"
    result = result_def(VectorType[IndexType])
    traits = traits_def(Pure())
    assembly_format = "attr-dict `:` type($result)"


@irdl_op_definition
class FromElementsOp(IRDLOperation):
    name = "vector.from_elements"
    elements = var_operand_def()
    dest = result_def(VectorType)
    traits = traits_def(Pure())

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        elements = parse_operands(parser)
        attributes = parser.parse_optional_attr_dict()
        parser.parse_punctuation(":")
        type = parser.parse_type()
        operands = [parser.resolve_operand(element, get_element_type(type)) for element in elements]
        return cls.create(operands=operands, result_types=[type], attributes=attributes)

    def print(self, printer: Printer) -> None:
        printer.print_string(" ")
        printer.print_list(self.elements, printer.print_ssa_value)
        printer.print_op_attributes(self.attributes)
        printer.print_string(" : ")
        printer.print_attribute(self.dest.type)

    def verify_(self) -> None:
        type = self.dest.type
        if tuple(self.operand_types) != (get_element_type(type),) * get_lane_count(type):
            raise VerifyException(f"{type} needs {get_lane_count(type)} x {get_element_type(type)}")


@irdl_op_definition
class ToElementsOp(IRDLOperation):
    name = "vector.to_elements"
    source = operand_def(VectorType)
    elements = var_result_def()
    traits = traits_def(Pure())

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        source = parser.parse_unresolved_operand()
        attributes = parser.parse_optional_attr_dict()
        parser.parse_punctuation(":")
        type = parser.parse_type()
        return cls.create(
            operands=[parser.resolve_operand(source, type)],
            result_types=[get_element_type(type)] * get_lane_count(type),
            attributes=attributes,
        )

    def print(self, printer: Printer) -> None:
        printer.print_string(" ")
        printer.print_ssa_value(self.source)
        printer.print_op_attributes(self.attributes)
        printer.print_string(" : ")
        printer.print_attribute(self.source.type)

    def verify_(self) -> None:
        type = self.source.type
        if tuple(self.result_types) != (get_element_type(type),) * get_lane_count(type):
            raise VerifyException(f"{type} needs {get_lane_count(type)} x {get_element_type(type)}")


class _IndexedAccessOp(IRDLOperation):
    """Lane `k` is `base[offsets]`, with `indices[k]` added to the last offset."""

    V: ClassVar = VarConstraint("V", BaseAttr(VectorType))

    base = operand_def(MemRefType)
    offsets = var_operand_def(IndexType)
    indices = operand_def(VectorType)
    mask = operand_def(VectorType)
    value = operand_def(V)
    alignment = opt_prop_def(IntegerAttr[i64])
    irdl_options = (ParsePropInAttrDict(),)

    def verify_(self) -> None:
        array, mask_type = get_memref_type(self.base), replace_element_type(self.value.type, i1)
        if len(self.offsets) != array.get_num_dims():
            raise VerifyException(f"{array} needs {array.get_num_dims()} offsets")
        if array.element_type != get_element_type(self.value.type):
            raise VerifyException(f"{array} and {self.value.type} have different element types")
        if self.mask.type != mask_type or replace_element_type(self.indices.type, i1) != mask_type:
            raise VerifyException(f"the mask and indices must have the shape of {self.value.type}")


_INDEXED_ACCESS_FORMAT = (
    "$base `[` $offsets `]` `[` $indices `]` `,` $mask `,` $value attr-dict `:` "
    "type($base) `,` type($indices) `,` type($mask) `,` type($value)"
)


@irdl_op_definition
class GatherOp(_IndexedAccessOp):
    """Load the lanes that `mask` selects. The other lanes come from `value`."""

    name = "vector.gather"
    result = result_def(_IndexedAccessOp.V)
    traits = traits_def(MemoryReadEffect())
    assembly_format = _INDEXED_ACCESS_FORMAT + " `into` type($result)"


@irdl_op_definition
class ScatterOp(_IndexedAccessOp):
    """Store the lanes that `mask` selects."""

    name = "vector.scatter"
    traits = traits_def(MemoryWriteEffect())
    assembly_format = _INDEXED_ACCESS_FORMAT


def _verify_contiguous_access(op: Any, type: Attribute) -> None:
    """Verify a contiguous access of `type`. A memref of vectors is accessed by single elements."""
    array = get_memref_type(op.base)
    verify_subscript_count(op.base, op.indices)
    verify_alignment(op)
    if match_vector(array.element_type) is not None:
        return require_true(
            array.element_type == type, f"the element type of {array} is not {type}"
        )
    require_true(
        array.element_type == get_element_type(type),
        f"{array} and {type} have different element types",
    )
    if get_lane_count(type) > 1:
        require_true(
            len(get_vector_shape(type)) <= len(op.indices),
            f"{type} has more dimensions than {array}",
        )
        stride = (array.get_strides() or [1])[-1]
        require_true(stride in (1, None), f"the last stride of {array} must be 1")


def _verify_masked_access(op: Any, type: Attribute) -> None:
    require_true(get_vector_shape(type), f"needs a vector of one or more dimensions, got {type}")
    _verify_contiguous_access(op, type)
    require_true(get_memref_type(op.base).element_type != type, f"{op.base.type} must hold scalars")
    require_true(
        op.mask.type == replace_element_type(type, i1), f"the mask must have the shape of {type}"
    )
    require_true(set(op.result_types) <= {type}, f"the result must be {type}")


@refine_op_class(xdsl_verifier=False, traits=traits_def(Pure()))
class BitcastOp(vector.BitcastOp):
    """Gives `index` its 64 bits, and is pure, so that an unused cast is erased."""

    def verify_(self) -> None:
        types = source, result = self.source.type, self.result.type
        is_valid = len({get_element_bit_width(t) * get_lane_count(t) for t in types}) == 1
        require_true(is_valid, f"{source} and {result} do not have an equal bitwidth")


@refine_op_class(xdsl_verifier=False, alignment=AlignmentAttr)
class LoadOp(vector.LoadOp):
    def verify_(self) -> None:
        _verify_contiguous_access(self, self.result.type)


@refine_op_class(xdsl_verifier=False, alignment=AlignmentAttr)
class StoreOp(vector.StoreOp):
    def verify_(self) -> None:
        _verify_contiguous_access(self, self.vector.type)


@refine_op_class(xdsl_verifier=False, any_rank=("mask", "result"), alignment=AlignmentAttr)
class MaskedLoadOp(vector.MaskedLoadOp):
    def verify_(self) -> None:
        _verify_masked_access(self, self.pass_thru.type)


@refine_op_class(xdsl_verifier=False, any_rank=("mask", "value_to_store"), alignment=AlignmentAttr)
class MaskedStoreOp(vector.MaskedStoreOp):
    def verify_(self) -> None:
        _verify_masked_access(self, self.value_to_store.type)


@irdl_op_definition
class ExpandLoadOp(IRDLOperation):
    """Load consecutive elements into the lanes that `mask` selects."""

    name = "vector.expandload"
    base = operand_def(MemRefType)
    indices = var_operand_def(IndexType)
    mask = operand_def(VectorType)
    pass_thru = operand_def(VectorType)
    alignment = opt_prop_def(AlignmentAttr)
    result = result_def(VectorType)
    traits = traits_def(MemoryReadEffect())
    irdl_options = (ParsePropInAttrDict(),)
    assembly_format = vector.MaskedLoadOp.assembly_format

    def verify_(self) -> None:
        _verify_masked_access(self, self.pass_thru.type)


@irdl_op_definition
class CompressStoreOp(IRDLOperation):
    """Store the lanes that `mask` selects to consecutive elements."""

    name = "vector.compressstore"
    base = operand_def(MemRefType)
    indices = var_operand_def(IndexType)
    mask = operand_def(VectorType)
    value_to_store = operand_def(VectorType)
    alignment = opt_prop_def(AlignmentAttr)
    traits = traits_def(MemoryWriteEffect())
    irdl_options = (ParsePropInAttrDict(),)
    assembly_format = vector.MaskedStoreOp.assembly_format

    def verify_(self) -> None:
        _verify_masked_access(self, self.value_to_store.type)


@refine_op_class(xdsl_verifier=False)
class CreateMaskOp(vector.CreateMaskOp):
    def verify_(self) -> None:
        count = len(get_vector_shape(self.mask_vector.type)) or 1
        require_true(len(self.operands) == count, f"{self.mask_vector.type} needs {count} bounds")


@irdl_op_definition
class ConstantMaskOp(IRDLOperation):
    """Return a mask that is true where each index is below its entry in `mask_dim_sizes`."""

    name = "vector.constant_mask"
    mask_dim_sizes = prop_def(DenseArrayBase[I64])
    result = result_def(VectorType[I1])
    traits = traits_def(Pure())
    assembly_format = "$mask_dim_sizes attr-dict `:` type($result)"

    def verify_(self) -> None:
        sizes, shape = self.mask_dim_sizes.get_values(), get_vector_shape(self.result.type) or (1,)
        is_in_bounds = all(0 <= size <= extent for size, extent in zip(sizes, shape, strict=False))
        is_valid = is_in_bounds and len(sizes) == len(shape)
        require_true(is_valid, f"{list(sizes)} is out of bounds for {self.result.type}")


@irdl_op_definition
class TypeCastOp(IRDLOperation):
    """Return a view of `memref` in which the trailing dimensions form one vector element."""

    name = "vector.type_cast"
    memref = operand_def(MemRefType)
    result = result_def(MemRefType)
    traits = traits_def(Pure())
    assembly_format = "$memref attr-dict `:` type($memref) `to` type($result)"

    def verify_(self) -> None:
        types = get_memref_type(self.memref), get_memref_type(self.result)
        contents = {
            (
                type.get_shape() + get_vector_shape(type.element_type),
                get_element_type(type.element_type),
            )
            for type in types
        }
        is_static = all(
            t.layout == NoneAttr() and DYNAMIC_INDEX not in t.get_shape() for t in types
        )
        require_true(is_static, "needs static shapes and the identity layout")
        require_true(
            len(contents) == 1, f"{types[0]} and {types[1]} differ in shape or element type"
        )


ATTRIBUTES: tuple[type[Attribute], ...] = (IteratorTypeAttr, PunctuationAttr)
OPS: tuple[type[Operation], ...] = (
    BitcastOp,
    CompressStoreOp,
    ConstantMaskOp,
    ContractionOp,
    CreateMaskOp,
    DeinterleaveOp,
    ExpandLoadOp,
    ExtractStridedSliceOp,
    FromElementsOp,
    GatherOp,
    InsertStridedSliceOp,
    InterleaveOp,
    LoadOp,
    MaskOp,
    MaskedLoadOp,
    MaskedStoreOp,
    MultiReductionOp,
    OuterProductOp,
    PrintOp,
    ScanOp,
    ScatterOp,
    ShapeCastOp,
    StepOp,
    StoreOp,
    ToElementsOp,
    TransposeOp,
    TypeCastOp,
    YieldOp,
)
