"""`memref` ops, properties and syntax that xDSL lacks, for storage and access."""

from collections.abc import Sequence
from typing import Any, Self, cast

from xdsl.dialects import memref
from xdsl.dialects.builtin import (
    DYNAMIC_INDEX,
    I32,
    BoolAttr,
    DenseIntOrFPElementsAttr,
    DenseResourceAttr,
    IndexType,
    IntegerAttr,
    MemRefType,
    NoneAttr,
    StringAttr,
    TensorType,
    UnitAttr,
    i32,
    i64,
)
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.irdl import (
    IRDLOperation,
    ParsePropInAttrDict,
    irdl_op_definition,
    operand_def,
    opt_operand_def,
    opt_prop_def,
    prop_def,
    region_def,
    result_def,
    traits_def,
    var_operand_def,
)
from xdsl.parser import Parser, UnresolvedOperand
from xdsl.printer import Printer
from xdsl.traits import IsTerminator, Pure

from ..dense.resources import describe_missing_data
from ..dense.sparse import parse_sparse
from ..dense.syntax import print_dense_contents
from ..hints import format_op_hint
from ..refinement import refine_op_class, require_true
from ..syntax import parse_choice, parse_indices, parse_memref_type, print_items
from ..types import get_memref_type
from . import views as memref_views
from .checks import (
    REDUCTION_KINDS,
    AlignmentAttr,
    verify_alignment,
    verify_reduction_kind,
    verify_same_element_type,
    verify_same_shape,
    verify_subscript_count,
)


@refine_op_class(xdsl_verifier=False, alignment=AlignmentAttr)
class LoadOp(memref.LoadOp):
    def verify_(self) -> None:
        verify_subscript_count(self.memref, self.indices)
        verify_alignment(self)


@refine_op_class(xdsl_verifier=False, alignment=AlignmentAttr)
class StoreOp(memref.StoreOp):
    def verify_(self) -> None:
        verify_subscript_count(self.memref, self.indices)
        verify_alignment(self)


@refine_op_class(
    "$source `,` $destination attr-dict `:` type($source) `to` type($destination)",
    xdsl_verifier=False,
    unranked=("source", "destination"),
)
class CopyOp(memref.CopyOp):
    def verify_(self) -> None:
        verify_same_shape(self)


@refine_op_class("$source attr-dict `:` type($source)", xdsl_verifier=False, unranked=("source",))
class RankOp(memref.RankOp):
    pass


@refine_op_class("$source `:` type($source) `->` type($aligned_pointer) attr-dict")
class ExtractAlignedPointerAsIndexOp(memref.ExtractAlignedPointerAsIndexOp):
    pass


@refine_op_class(
    xdsl_verifier=False,
    sym_visibility=StringAttr,
    initial_value=UnitAttr | DenseIntOrFPElementsAttr,
)
class GlobalOp(memref.GlobalOp):
    """Define a global: external without `initial_value`, and uninitialised if that is unit."""

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        start, properties = parser.pos, dict[str, Attribute]()
        if (visibility := parser.parse_optional_str_literal()) is not None:
            properties["sym_visibility"] = StringAttr(visibility)
        if parser.parse_optional_keyword("constant"):
            properties["constant"] = UnitAttr()
        properties["sym_name"] = parser.parse_symbol_name()
        type = properties["type"] = parse_memref_type(parser)
        if parser.parse_optional_punctuation("="):
            if parser.parse_optional_keyword("uninitialized"):
                properties["initial_value"] = UnitAttr()
            else:
                tensor: Any = TensorType(type.element_type, type.shape)
                if parser.parse_optional_keyword("dense_resource"):
                    value = cast(Any, parser).parse_dense_resource(tensor)
                    if isinstance(value, DenseResourceAttr):
                        parser.raise_error(f"{cls.name}: {describe_missing_data(value)}", start)
                elif parser.parse_optional_keyword("sparse"):
                    value = parse_sparse(parser, tensor)
                else:
                    parser.parse_keyword("dense")
                    value = parser.parse_dense_int_or_fp_elements_attr(tensor)
                properties["initial_value"] = value
        attributes = parser.parse_optional_attr_dict()
        if "alignment" in attributes:
            properties["alignment"] = attributes.pop("alignment")
        return cls.create(properties=properties, attributes=attributes)

    def print(self, printer: Printer) -> None:
        if "sym_visibility" in self.properties:
            print_items(printer, " ", self.sym_visibility)
        printer.print_string(" " if self.constant is None else " constant ")
        printer.print_symbol_name(self.sym_name)
        print_items(printer, " : ", self.type)
        if isinstance(value := self.properties.get("initial_value"), UnitAttr):
            printer.print_string(" = uninitialized")
        elif value is not None:
            printer.print_string(" = ")
            print_dense_contents(printer, value)
        alignment = {} if self.alignment is None else {"alignment": self.alignment}
        printer.print_op_attributes(alignment | self.attributes)

    def verify_(self) -> None:
        verify_alignment(self)
        type, value = self.type, cast(Any, self.properties.get("initial_value"))
        require_true(DYNAMIC_INDEX not in type.get_shape(), f"needs a static shape, got {type}")
        if value is not None and value != UnitAttr():
            expected = TensorType(type.element_type, type.shape)
            require_true(value.type == expected, f"needs a value of {expected}, got {value.type}")


@refine_op_class()
class AtomicRMWOp(memref.AtomicRMWOp):
    @classmethod
    def parse(cls, parser: Parser) -> Self:
        kind = IntegerAttr(parse_choice(parser, REDUCTION_KINDS), i64)
        value = parser.parse_unresolved_operand()
        parser.parse_punctuation(",")
        array = parser.parse_unresolved_operand()
        indices = parse_indices(parser, parser.Delimiter.SQUARE)
        attributes = parser.parse_optional_attr_dict()
        parser.parse_punctuation(":")
        type = parser.parse_function_type()
        operands = parser.resolve_operands([value, array], type.inputs.data, parser.pos)
        return cls.create(
            operands=[*operands, *indices],
            result_types=type.outputs.data,
            properties={"kind": kind},
            attributes=attributes,
        )

    def print(self, printer: Printer) -> None:
        kind = REDUCTION_KINDS[self.kind.value.data]
        print_items(printer, f" {kind} ", self.value, ", ", self.memref, "[", self.indices, "]")
        printer.print_op_attributes(self.attributes)
        printer.print_string(" : ")
        printer.print_function_type(self.operand_types[:2], self.result_types)

    def verify_(self) -> None:
        verify_subscript_count(self.memref, self.indices)
        verify_reduction_kind(self.kind.value.data, self.value.type)


@irdl_op_definition
class AtomicYieldOp(IRDLOperation):
    name = "memref.atomic_yield"
    value = operand_def()
    traits = traits_def(IsTerminator(), Pure())
    assembly_format = "$value attr-dict `:` type($value)"


@irdl_op_definition
class GenericAtomicRMWOp(IRDLOperation):
    """Atomically replace an element with the result of `body`, and return the old value."""

    name = "memref.generic_atomic_rmw"
    memref = operand_def(MemRefType)
    indices = var_operand_def(IndexType)
    result = result_def()
    body = region_def("single_block")

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        array = parser.parse_unresolved_operand()
        indices = parse_indices(parser, parser.Delimiter.SQUARE)
        type = parse_memref_type(parser)
        return cls.create(
            operands=[parser.resolve_operand(array, type), *indices],
            result_types=[type.element_type],
            regions=[parser.parse_region()],
            attributes=parser.parse_optional_attr_dict(),
        )

    def print(self, printer: Printer) -> None:
        print_items(printer, " ", self.memref, "[", self.indices, "] : ", self.memref.type, " ")
        printer.print_region(self.body)
        printer.print_op_attributes(self.attributes)

    def verify_(self) -> None:
        verify_subscript_count(self.memref, self.indices)
        types, block = (get_memref_type(self.memref).element_type,), self.body.block
        has_yield = (
            isinstance(block.last_op, AtomicYieldOp) and block.last_op.operand_types == types
        )
        is_valid = has_yield and block.arg_types == types == self.result_types
        require_true(is_valid, f"the body must take and yield one {types[0]}")


class PrefetchBase(IRDLOperation):
    """Holds the hints of a prefetch, which changes no result and may be out of bounds."""

    isWrite = prop_def(BoolAttr)
    localityHint = prop_def(IntegerAttr[I32])
    isDataCache = prop_def(BoolAttr)

    @classmethod
    def parse_hints(
        cls,
        parser: Parser,
        array: UnresolvedOperand,
        indices: Sequence[SSAValue],
        properties: dict[str, Attribute],
    ) -> Self:
        parser.parse_punctuation(",")
        properties["isWrite"] = BoolAttr.from_bool(bool(parse_choice(parser, ("read", "write"))))
        parser.parse_punctuation(",")
        parser.parse_keyword("locality")
        with parser.in_angle_brackets():
            properties["localityHint"] = IntegerAttr(parser.parse_integer(), i32)
        parser.parse_punctuation(",")
        is_data = bool(parse_choice(parser, ("instr", "data")))
        properties["isDataCache"] = BoolAttr.from_bool(is_data)
        attributes = parser.parse_optional_attr_dict()
        operands = [parser.resolve_operand(array, parse_memref_type(parser)), *indices]
        return cls.create(operands=operands, properties=properties, attributes=attributes)

    def print_hints(self, printer: Printer) -> None:
        access = "write" if self.isWrite.value.data else "read"
        cache = "data" if self.isDataCache.value.data else "instr"
        printer.print_string(f", {access}, locality<{self.localityHint.value.data}>, {cache}")
        printer.print_op_attributes(self.attributes)
        print_items(printer, " : ", self.operands[0].type)

    def verify_(self) -> None:
        locality = self.localityHint.value.data
        require_true(0 <= locality <= 3, f"the locality must be from 0 to 3, got {locality}")


@irdl_op_definition
class PrefetchOp(PrefetchBase):
    name = "memref.prefetch"
    memref = operand_def(MemRefType)
    indices = var_operand_def(IndexType)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        array = parser.parse_unresolved_operand()
        return cls.parse_hints(parser, array, parse_indices(parser, parser.Delimiter.SQUARE), {})

    def print(self, printer: Printer) -> None:
        print_items(printer, " ", self.memref, "[", self.indices, "]")
        self.print_hints(printer)

    def verify_(self) -> None:
        super().verify_()
        verify_subscript_count(self.memref, self.indices)


@irdl_op_definition
class ReallocOp(IRDLOperation):
    name = "memref.realloc"
    source = operand_def(MemRefType)
    size = opt_operand_def(IndexType)
    result = result_def(MemRefType)
    alignment = opt_prop_def(AlignmentAttr)
    irdl_options = (ParsePropInAttrDict(),)
    assembly_format = "$source (`(` $size^ `)`)? attr-dict `:` type($source) `to` type($result)"

    def verify_(self) -> None:
        verify_same_element_type(self)
        verify_alignment(self)
        for type in map(get_memref_type, (self.source, self.result)):
            is_contiguous_1d = type.get_num_dims() == 1 and type.layout == NoneAttr()
            require_true(
                is_contiguous_1d, f"needs one dimension and the identity layout, got {type}"
            )
        is_dynamic = get_memref_type(self.result).get_shape() == (DYNAMIC_INDEX,)
        require_true(
            is_dynamic == (self.size is not None),
            "needs a size operand exactly if the result size is dynamic",
        )


@refine_op_class()
class DmaStartOp(memref.DmaStartOp):
    """Is refused by name in its custom syntax too, which xDSL cannot parse."""

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        parser.raise_error(f"{cls.name}: is not supported{format_op_hint(cls.name)}")


OPS: tuple[type[Operation], ...] = (
    *memref_views.OPS,
    AtomicRMWOp,
    AtomicYieldOp,
    CopyOp,
    ExtractAlignedPointerAsIndexOp,
    DmaStartOp,
    GenericAtomicRMWOp,
    GlobalOp,
    LoadOp,
    PrefetchOp,
    RankOp,
    ReallocOp,
    StoreOp,
)
