"""The helpers that the `llvm` ops share: extra properties on xDSL's ops, and MLIR's syntax."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import ClassVar

from xdsl.dialects import llvm
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, IntegerAttr, UnitAttr, i64
from xdsl.ir import Attribute, Operation
from xdsl.irdl import AnyAttr, BaseAttr, IRDLOperation, OpDef, OptPropertyDef
from xdsl.parser import Parser
from xdsl.printer import Printer

from ..fallback_op import FallbackOp
from .attributes import ConventionAttr

ALIAS_METADATA = ("access_groups", "alias_scopes", "noalias_scopes", "tbaa")
NO_FLAGS = llvm.FastMathAttr("none")
Properties = dict[str, Attribute]


class ExtendedOp(IRDLOperation):
    """Adds the optional `EXTRA_PROPERTIES` to `XDSL_CLASS`. List it first among the bases."""

    XDSL_CLASS: ClassVar[type[Operation]]
    EXTRA_PROPERTIES: ClassVar[Sequence[str]]

    @classmethod
    def get_irdl_definition(cls) -> OpDef:
        return _add_optional_properties(cls.XDSL_CLASS, tuple(cls.EXTRA_PROPERTIES))

    def verify_(self, verify_nested_ops: bool = True) -> None:
        self.get_irdl_definition().verify(self)


class ExtendedFallbackOp(ExtendedOp, FallbackOp):
    @classmethod
    def is_needed(cls, types: Sequence[Attribute], properties: Mapping[str, Attribute]) -> bool:
        return not properties.keys().isdisjoint(cls.EXTRA_PROPERTIES)


@cache
def _add_optional_properties(xdsl_class: type[IRDLOperation], names: Sequence[str]) -> OpDef:
    definition = xdsl_class.get_irdl_definition()
    added = {name: OptPropertyDef(AnyAttr()) for name in names}
    properties = {**added, **definition.properties}
    if "CConv" in properties:
        conventions = BaseAttr(llvm.CallingConventionAttr) | BaseAttr(ConventionAttr)
        properties["CConv"] = replace(properties["CConv"], constr=conventions)
    return replace(definition, properties=properties)


def extract_properties(
    cls: type[IRDLOperation], entries: Mapping[str, Attribute], properties: Properties
) -> Properties:
    """Add the `entries` that are properties of `cls` to `properties`, and return the others."""
    property_defs = cls.get_irdl_definition().properties
    properties.update({name: value for name, value in entries.items() if name in property_defs})
    for name, definition in property_defs.items():
        if definition.default_value is not None:
            properties.setdefault(name, definition.default_value)
    return {name: value for name, value in entries.items() if name not in property_defs}


def print_attributes(printer: Printer, op: Operation, elided: Collection[str] = ()) -> None:
    """Print the attribute dictionary of `op`, including its properties except those in `elided`."""
    properties = {name: value for name, value in op.properties.items() if value != NO_FLAGS}
    printer.print_op_attributes(op.attributes | properties, reserved_attr_names=elided)


def parse_unit_property(parser: Parser, name: str, properties: Properties) -> None:
    """Parse the optional keyword of the unit property `name`. MLIR appends `_` to C++ keywords."""
    if parser.parse_optional_keyword(name.rstrip("_")):
        properties[name] = UnitAttr()


def print_unit_property(printer: Printer, op: Operation, name: str) -> None:
    if name in op.properties:
        printer.print_string(f" {name.rstrip('_')}")


def parse_enum_keyword(parser: Parser, keywords: Mapping[int, str]) -> Attribute:
    """Parse one of `keywords`, and return its enum value as an i64 attribute."""
    numbers = {keyword: number for number, keyword in keywords.items()}
    if (keyword := parser.parse_optional_keyword_in(numbers)) is None:
        parser.raise_error(f"expected one of {', '.join(numbers)}")
    return IntegerAttr(numbers[keyword], i64)


def get_integer_property(properties: Mapping[str, Attribute], name: str) -> int:
    """Return the value of the integer property `name`, or 0 if it is absent."""
    attribute = properties.get(name)
    return attribute.value.data if isinstance(attribute, IntegerAttr) else 0


def parse_annotated_type(parser: Parser) -> tuple[Attribute, DictionaryAttr]:
    return parser.parse_type(), DictionaryAttr(parser.parse_optional_attr_dict())


def extract_annotations(
    annotated: Sequence[tuple[Attribute, DictionaryAttr]], name: str, properties: Properties
) -> list[Attribute]:
    """Return the types in `annotated`, and store any attributes as the property `name`."""
    if any(attributes.data for _, attributes in annotated):
        properties[name] = ArrayAttr(attributes for _, attributes in annotated)
    return [type for type, _ in annotated]


def parse_results(parser: Parser, properties: Properties) -> list[Attribute]:
    results = parser.parse_optional_comma_separated_list(
        parser.Delimiter.PAREN, lambda: parse_annotated_type(parser)
    )
    if results is None:
        return [parser.parse_type()]
    return extract_annotations(results, "res_attrs", properties)


def parse_signature(
    parser: Parser, properties: Properties
) -> tuple[list[Attribute], list[Attribute]]:
    """Parse the function type of a call, whose arguments and results may have attributes."""
    inputs = parser.parse_comma_separated_list(
        parser.Delimiter.PAREN, lambda: parse_annotated_type(parser)
    )
    parser.parse_punctuation("->")
    return extract_annotations(inputs, "arg_attrs", properties), parse_results(parser, properties)


def get_annotations(attribute: Attribute | None, count: int) -> list[Mapping[str, Attribute]]:
    """Return the dictionary of each of `count` values from an `arg_attrs` or `res_attrs` array."""
    entries: Sequence[object] = getattr(attribute, "data", ())
    annotations: list[Mapping[str, Attribute]] = [{}] * count
    for index, entry in enumerate(entries[:count]):
        if isinstance(entry, DictionaryAttr):
            annotations[index] = entry.data
    return annotations


def print_annotated_types(
    printer: Printer, types: Sequence[Attribute], annotations: Attribute | None
) -> None:
    def print_type(pair: tuple[Attribute, Mapping[str, Attribute]]) -> None:
        printer.print_attribute(pair[0])
        printer.print_op_attributes(pair[1])

    printer.print_list(
        zip(types, get_annotations(annotations, len(types)), strict=True), print_type
    )


def print_results(printer: Printer, op: Operation, types: Sequence[Attribute]) -> None:
    printer.print_string(" -> ")
    if len(types) == 1 and "res_attrs" not in op.properties:
        printer.print_attribute(types[0])
    else:
        with printer.in_parens():
            print_annotated_types(printer, types, op.properties.get("res_attrs"))


def print_signature(printer: Printer, op: Operation, inputs: Sequence[Attribute]) -> None:
    with printer.in_parens():
        print_annotated_types(printer, inputs, op.properties.get("arg_attrs"))
    print_results(printer, op, op.result_types)
