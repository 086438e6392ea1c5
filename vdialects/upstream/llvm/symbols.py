"""`llvm` functions, globals and calls, with the attributes that MLIR's importer gives them."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

from xdsl.dialects import llvm
from xdsl.dialects.builtin import (
    ArrayAttr,
    BytesAttr,
    DenseArrayBase,
    DictionaryAttr,
    IntegerAttr,
    StringAttr,
    SymbolRefAttr,
    i8,
    i32,
    i64,
)
from xdsl.dialects.utils import print_func_argument
from xdsl.ir import Attribute, Operation, Region, TypedAttribute
from xdsl.irdl import IRDLOperation, irdl_op_definition, prop_def
from xdsl.parser import Parser
from xdsl.printer import Printer

from ..dense.syntax import print_constant
from .attributes import CALLING_CONVENTIONS, ConventionAttr, create_convention_attr
from .syntax import (
    ALIAS_METADATA,
    ExtendedFallbackOp,
    ExtendedOp,
    Properties,
    extract_annotations,
    extract_properties,
    get_integer_property,
    parse_results,
    parse_signature,
    parse_unit_property,
    print_annotated_types,
    print_attributes,
    print_results,
    print_signature,
    print_unit_property,
)

SYMBOL_KEYWORDS = {
    "visibility_": ("", "hidden", "protected"),
    "unnamed_addr": ("", "local_unnamed_addr", "unnamed_addr"),
}
"""The keywords of each enum property of a symbol, indexed by enum value."""

_LINKAGES = (
    "private internal available_externally linkonce weak common appending extern_weak "
    "linkonce_odr weak_odr external"
)
_CALL_ATTRIBUTES = (
    "convergent no_unwind will_return memory_effects no_inline always_inline inline_hint "
    "arg_attrs res_attrs"
)
_FUNCTION_ATTRIBUTES = (
    "dso_local no_infs_fp_math no_nans_fp_math no_signed_zeros_fp_math denormal_fp_math "
    "denormal_fp_math_f32 fp_contract reqd_work_group_size work_group_size_hint uwtable_kind "
    "alignment section comdat vec_type_hint"
)
_BUNDLE_PROPERTIES = ("op_bundle_sizes", "operandSegmentSizes")


def _parse_symbol_header(parser: Parser, properties: Properties, *units: str) -> None:
    """Parse a symbol's keywords and name. Any keyword order is valid, as xDSL and MLIR differ."""
    properties["linkage"] = llvm.LinkageAttr("external")
    while (name := parser.parse_optional_symbol_name()) is None:
        start = parser.pos
        if linkage := parser.parse_optional_keyword_in(_LINKAGES.split()):
            properties["linkage"] = llvm.LinkageAttr(linkage)
        if "CConv" in properties and (
            cconv := parser.parse_optional_keyword_in(CALLING_CONVENTIONS)
        ):
            properties["CConv"] = create_convention_attr(cconv)
        for property, keywords in SYMBOL_KEYWORDS.items():
            if keyword := parser.parse_optional_keyword_in(keywords):
                properties[property] = IntegerAttr(keywords.index(keyword), i64)
        for unit in units:
            parse_unit_property(parser, unit, properties)
        if parser.pos == start:
            parser.raise_error("expected a linkage, a visibility or a name such as @f")
    properties["sym_name"] = name


def _parse_comdat(parser: Parser, properties: Properties) -> None:
    if parser.parse_optional_keyword("comdat"):
        with parser.in_parens():
            properties["comdat"] = parser.parse_attribute()


def _print_comdat(printer: Printer, op: Operation) -> None:
    if "comdat" in op.properties:
        printer.print_string(f" comdat({op.properties['comdat']})")


def _print_keyword(printer: Printer, op: Operation, name: str) -> None:
    if number := get_integer_property(op.properties, name):
        printer.print_string(f" {SYMBOL_KEYWORDS[name][number]}")


class FuncOp(ExtendedOp, llvm.FuncOp):
    XDSL_CLASS: ClassVar[type[Operation]] = llvm.FuncOp
    EXTRA_PROPERTIES = (*_CALL_ATTRIBUTES.split(), *_FUNCTION_ATTRIBUTES.split())

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        arguments: list[Parser.Argument] = []

        def parse_parameter() -> tuple[Attribute, DictionaryAttr] | None:
            if parser.parse_optional_punctuation("..."):
                return None
            argument = parser.parse_optional_argument()
            type = parser.parse_type() if argument is None else argument.type
            attributes = DictionaryAttr(parser.parse_optional_attr_dict())
            location = parser.parse_optional_location()
            if argument is not None:
                argument.location = location
                arguments.append(argument)
            return type, attributes

        properties: Properties = {"CConv": create_convention_attr("ccc")}
        _parse_symbol_header(parser, properties)
        parameters = parser.parse_comma_separated_list(parser.Delimiter.PAREN, parse_parameter)
        inputs = extract_annotations(
            [p for p in parameters if p is not None], "arg_attrs", properties
        )
        if arguments and len(arguments) != len(inputs):
            parser.raise_error("arguments must be all named or all unnamed")
        outputs = (
            parse_results(parser, properties) if parser.parse_optional_punctuation("->") else []
        )
        if len(outputs) > 1:
            parser.raise_error(f"llvm.func has at most one result, got {len(outputs)}")
        output = next(iter(outputs), None)
        properties["function_type"] = llvm.LLVMFunctionType(inputs, output, None in parameters)
        _parse_comdat(parser, properties)
        extra = parser.parse_optional_attr_dict_with_keyword()
        attributes = extract_properties(cls, extra.data if extra else {}, properties)
        body = parser.parse_optional_region(arguments or None) or Region()
        return cls.create(properties=properties, attributes=attributes, regions=[body])

    def print(self, printer: Printer) -> None:
        type, entry = self.function_type, self.body.first_block
        if self.linkage.linkage.data != "external":
            printer.print_string(f" {self.linkage.linkage.data}")
        _print_keyword(printer, self, "visibility_")
        _print_keyword(printer, self, "unnamed_addr")
        if self.CConv.cconv_name != "ccc":
            printer.print_string(f" {self.CConv.cconv_name}")
        printer.print_string(" ")
        printer.print_symbol_name(self.sym_name)
        with printer.in_parens():
            if entry is None:
                print_annotated_types(printer, type.inputs.data, self.arg_attrs)
            else:
                annotations = self.arg_attrs or [None] * len(entry.args)
                pairs = zip(entry.args, annotations, strict=True)
                printer.print_list(pairs, lambda pair: print_func_argument(printer, *pair))
            if type.is_variadic:
                printer.print_string(", ..." if type.inputs else "...")
        if not isinstance(type.output, llvm.LLVMVoidType):
            print_results(printer, self, [type.output])
        _print_comdat(printer, self)
        elided = ("sym_name", "function_type", "arg_attrs", "res_attrs", "linkage", "CConv")
        printer.print_op_attributes(
            self.attributes | self.properties,
            reserved_attr_names=(*elided, "comdat", *SYMBOL_KEYWORDS),
            print_keyword=True,
        )
        if entry is not None:
            printer.print_string(" ")
            printer.print_region(self.body, False, False)


class GlobalOp(ExtendedOp, llvm.GlobalOp):
    """Adds the visibility keywords and the comdat to xDSL's syntax."""

    XDSL_CLASS: ClassVar[type[Operation]] = llvm.GlobalOp
    EXTRA_PROPERTIES = ("comdat", "externally_initialized")

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        properties: Properties = {"addr_space": IntegerAttr(0, i32)}
        _parse_symbol_header(parser, properties, "thread_local_", "constant")
        with parser.in_parens():
            value = parser.parse_optional_attribute()
        if value is not None:
            properties["value"] = value
        _parse_comdat(parser, properties)
        attributes = extract_properties(cls, parser.parse_optional_attr_dict(), properties)
        if parser.parse_optional_punctuation(":"):
            properties["global_type"] = parser.parse_type()
        elif isinstance(value, StringAttr | BytesAttr):
            data = value.data.encode() if isinstance(value, StringAttr) else value.data
            properties["global_type"] = llvm.LLVMArrayType(len(data), i8)
        elif isinstance(value, TypedAttribute):
            properties["global_type"] = value.get_type()
        else:
            parser.raise_error("expected ':' and the global's type")
        body = parser.parse_optional_region() or Region()
        return cls.create(properties=properties, attributes=attributes, regions=[body])

    def print(self, printer: Printer) -> None:
        printer.print_string(f" {self.linkage.linkage.data}")
        _print_keyword(printer, self, "visibility_")
        _print_keyword(printer, self, "unnamed_addr")
        print_unit_property(printer, self, "thread_local_")
        print_unit_property(printer, self, "constant")
        printer.print_string(" ")
        printer.print_symbol_name(self.sym_name)
        with printer.in_parens():
            if self.value is not None:
                print_constant(printer, self.value)
        _print_comdat(printer, self)
        elided = ("global_type", "sym_name", "linkage", "constant", "thread_local_", "value")
        print_attributes(printer, self, (*elided, "comdat", *SYMBOL_KEYWORDS))
        printer.print_string(f" : {self.global_type}")
        if self.body.blocks:
            printer.print_string(" ")
            printer.print_region(self.body)


@irdl_op_definition
class ModuleFlagsOp(IRDLOperation):
    name = "llvm.module_flags"
    flags = prop_def(ArrayAttr[Attribute])
    assembly_format = "$flags attr-dict"


def _parse_call(
    cls: type[IRDLOperation], parser: Parser, properties: Properties, *, indirect: bool = False
) -> Any:
    """Parse the operands, attributes and signature that follow the callee, and create the op."""
    callee = [parser.parse_unresolved_operand()] if indirect else []
    arguments = parser.parse_comma_separated_list(
        parser.Delimiter.PAREN, parser.parse_unresolved_operand
    )
    if parser.parse_optional_keyword("vararg"):
        with parser.in_parens():
            properties["var_callee_type"] = parser.parse_type()
    attributes = extract_properties(cls, parser.parse_optional_attr_dict(), properties)
    parser.parse_punctuation(":")
    pointer = [parser.parse_type()] if indirect else []
    if indirect:
        parser.parse_punctuation(",")
    inputs, outputs = parse_signature(parser, properties)
    operands = parser.resolve_operands(callee + arguments, pointer + inputs, parser.pos)
    properties["operandSegmentSizes"] = DenseArrayBase.from_list(i32, [len(operands), 0])
    return cls.create(
        operands=operands, result_types=outputs, properties=properties, attributes=attributes
    )


def _print_call(printer: Printer, op: Operation, *, indirect: bool = False) -> None:
    if indirect:
        printer.print_ssa_value(op.operands[0])
    with printer.in_parens():
        printer.print_list(op.operands[indirect:], printer.print_ssa_value)
    if "var_callee_type" in op.properties:
        printer.print_string(f" vararg({op.properties['var_callee_type']})")
    elided = ("callee", "intrin", "var_callee_type", "CConv", "TailCallKind")
    print_attributes(printer, op, (*elided, "arg_attrs", "res_attrs", *_BUNDLE_PROPERTIES))
    printer.print_string(f" : {op.operands[0].type}, " if indirect else " : ")
    print_signature(printer, op, op.operand_types[indirect:])


class CallOp(ExtendedFallbackOp, llvm.CallOp):
    XDSL_CLASS: ClassVar[type[Operation]] = llvm.CallOp
    EXTRA_PROPERTIES = (*_CALL_ATTRIBUTES.split(), *ALIAS_METADATA)

    @classmethod
    def is_needed(cls, types: Sequence[Attribute], properties: Mapping[str, Attribute]) -> bool:
        has_extended_cconv = isinstance(properties.get("CConv"), ConventionAttr)
        return has_extended_cconv or super().is_needed(types, properties)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        properties: Properties = {}
        if cconv := parser.parse_optional_keyword_in(CALLING_CONVENTIONS):
            properties["CConv"] = create_convention_attr(cconv)
        if tail := parser.parse_optional_keyword_in([kind.value for kind in llvm.TailCallKind]):
            properties["TailCallKind"] = llvm.TailCallKindAttr(llvm.TailCallKind(tail))
        if (name := parser.parse_optional_symbol_name()) is not None:
            properties["callee"] = SymbolRefAttr(name)
        return _parse_call(cls, parser, properties, indirect=name is None)

    def print(self, printer: Printer) -> None:
        for keyword in (self.CConv.cconv_name, self.TailCallKind.data.value):
            if keyword not in ("ccc", "none"):
                printer.print_string(f" {keyword}")
        printer.print_string(f" {self.callee or ''}")
        _print_call(printer, self, indirect=self.callee is None)


class CallIntrinsicOp(ExtendedFallbackOp, llvm.CallIntrinsicOp):
    XDSL_CLASS: ClassVar[type[Operation]] = llvm.CallIntrinsicOp
    EXTRA_PROPERTIES = ("arg_attrs", "res_attrs")

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        return _parse_call(cls, parser, {"intrin": StringAttr(parser.parse_str_literal())})

    def print(self, printer: Printer) -> None:
        printer.print_string(f" {self.intrin}")
        _print_call(printer, self)
