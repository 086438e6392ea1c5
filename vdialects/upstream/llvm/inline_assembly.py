"""`llvm.inline_asm` as MLIR's importer prints it."""

from typing import ClassVar, Self

from xdsl.dialects import llvm
from xdsl.dialects.builtin import IntegerAttr, UnitAttr, i64
from xdsl.ir import Operation
from xdsl.parser import Parser
from xdsl.printer import Printer

from ..syntax import parse_choice, print_items
from .syntax import ExtendedOp, Properties, print_attributes, print_unit_property

_UNIT_PROPERTIES = ("has_side_effects", "is_align_stack")
_DIALECTS = ("att", "intel")


class InlineAsmOp(ExtendedOp, llvm.InlineAsmOp):
    """Also parses MLIR's order of the keywords, and can be marked `convergent`."""

    XDSL_CLASS: ClassVar[type[Operation]] = llvm.InlineAsmOp
    EXTRA_PROPERTIES = ("convergent", "operand_attrs")

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        properties: Properties = {}
        for name in _UNIT_PROPERTIES:
            if parser.parse_optional_keyword(name):
                properties[name] = UnitAttr()
        if parser.parse_optional_keyword("tail_call_kind"):
            parser.parse_punctuation("=")
            with parser.in_angle_brackets():
                kind = parser.parse_str_enum(llvm.TailCallKind)
            properties["tail_call_kind"] = llvm.TailCallKindAttr(kind)
        if parser.parse_optional_keyword("asm_dialect"):
            parser.parse_punctuation("=")
            properties["asm_dialect"] = IntegerAttr(parse_choice(parser, _DIALECTS), i64)
        if parser.parse_optional_keyword("operand_attrs"):
            parser.parse_punctuation("=")
            properties["operand_attrs"] = parser.parse_attribute()
        parsed = llvm.InlineAsmOp.parse(parser)
        op = cls.create(
            operands=parsed.operands,
            result_types=parsed.result_types,
            properties=parsed.properties | properties,
            attributes=parsed.attributes,
        )
        parsed.drop_all_references()
        return op

    def print(self, printer: Printer) -> None:
        for name in _UNIT_PROPERTIES:
            print_unit_property(printer, self, name)
        if (kind := self.tail_call_kind.data) != llvm.TailCallKind.NONE:
            printer.print_string(f" tail_call_kind = <{kind.value}>")
        if self.asm_dialect is not None:
            printer.print_string(f" asm_dialect = {_DIALECTS[self.asm_dialect.value.data]}")
        if "operand_attrs" in self.properties:
            print_items(printer, " operand_attrs = ", self.properties["operand_attrs"])
        print_items(printer, " ", self.asm_string, ", ", self.constraints)
        if self.operands:
            print_items(printer, " ", self.operands_)
        printed = ("tail_call_kind", "asm_dialect", "operand_attrs", "asm_string", "constraints")
        print_attributes(printer, self, (*_UNIT_PROPERTIES, *printed))
        printer.print_string(" : ")
        printer.print_operation_type(self)
