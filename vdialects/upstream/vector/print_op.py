"""`vector.print`, with MLIR's strings and punctuation."""

from typing import Self

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Attribute
from xdsl.irdl import (
    IRDLOperation,
    irdl_attr_definition,
    irdl_op_definition,
    opt_operand_def,
    opt_prop_def,
    prop_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer

from ..refinement import require_true
from ..syntax import KeywordAttr, print_items

PUNCTUATION = {"no_punctuation": "", "newline": "\n", "comma": ", ", "open": "( ", "close": " )"}


@irdl_attr_definition
class PunctuationAttr(KeywordAttr):
    name = "vector.punctuation"
    CHOICES = tuple(PUNCTUATION)


_NEWLINE = PunctuationAttr("newline")


@irdl_op_definition
class PrintOp(IRDLOperation):
    """Write a number, a vector or a string to standard output."""

    name = "vector.print"
    source = opt_operand_def()
    punctuation = prop_def(PunctuationAttr, default_value=_NEWLINE)
    stringLiteral = opt_prop_def(StringAttr)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        operands = []
        if (source := parser.parse_optional_unresolved_operand()) is not None:
            parser.parse_punctuation(":")
            operands = [parser.resolve_operand(source, parser.parse_type())]
        properties: dict[str, Attribute] = {"punctuation": _NEWLINE}
        if parser.parse_optional_keyword("str"):
            properties["stringLiteral"] = StringAttr(parser.parse_str_literal())
        if parser.parse_optional_keyword("punctuation"):
            properties["punctuation"] = PunctuationAttr(PunctuationAttr.parse_parameter(parser))
        attributes = parser.parse_optional_attr_dict()
        return cls.create(operands=operands, properties=properties, attributes=attributes)

    def print(self, printer: Printer) -> None:
        if self.source is not None:
            print_items(printer, " ", self.source, " : ", self.source.type)
        if self.stringLiteral is not None:
            print_items(printer, " str ", self.stringLiteral)
        # Without any clause, the next line's result would be read as the operand.
        if self.punctuation != _NEWLINE or (self.source, self.stringLiteral) == (None, None):
            printer.print_string(f" punctuation <{self.punctuation.data}>")
        printer.print_op_attributes(self.attributes)

    def verify_(self) -> None:
        require_true(
            None in (self.source, self.stringLiteral), "prints a value or a string, not both"
        )
