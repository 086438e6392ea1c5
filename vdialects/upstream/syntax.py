"""The parsing and printing helpers for MLIR syntax that several ops share."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from xdsl.dialects.builtin import IndexType, MemRefType
from xdsl.ir import Attribute, Block, Data, Operation, Region, SSAValue
from xdsl.parser import AttrParser, Parser, UnresolvedOperand
from xdsl.printer import Printer
from xdsl.traits import IsTerminator

from .refinement import require_true
from .types import match_memref

INDEX = IndexType()


def parse_indices(parser: Parser, delimiter: Parser.Delimiter) -> list[SSAValue]:
    return parser.parse_comma_separated_list(delimiter, lambda: parser.parse_operand(INDEX))


def parse_choice(parser: AttrParser, choices: Sequence[str]) -> int:
    """Parse a keyword, which may be quoted, and return its index in `choices`."""
    start = parser.pos
    if (keyword := parser.parse_identifier_or_str_literal()) not in choices:
        parser.raise_error(f"expected one of {', '.join(choices)}, got {keyword}", start)
    return choices.index(keyword)


class KeywordAttr(Data[str]):
    """Holds one of the keywords in `CHOICES`, written as `#dialect.name<keyword>`."""

    CHOICES: ClassVar[Sequence[str]]

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> str:
        with parser.in_angle_brackets():
            return cls.CHOICES[parse_choice(parser, cls.CHOICES)]

    def print_parameter(self, printer: Printer) -> None:
        printer.print_string(f"<{self.data}>")

    def verify(self) -> None:
        keywords = ", ".join(self.CHOICES)
        require_true(self.data in self.CHOICES, f"expected one of {keywords}, got {self.data}")


def parse_operands(parser: Parser) -> list[UnresolvedOperand]:
    return parser.parse_comma_separated_list(parser.Delimiter.NONE, parser.parse_unresolved_operand)


def parse_types(parser: Parser) -> list[Attribute]:
    return list(parser.parse_comma_separated_list(parser.Delimiter.NONE, parser.parse_type))


def parse_memref_type(parser: Parser) -> MemRefType:
    """Parse `: type`, and require a ranked memref type."""
    parser.parse_punctuation(":")
    start = parser.pos
    type = parser.parse_type()
    if (memref := match_memref(type)) is None:
        parser.raise_error(f"expected a ranked memref type, got {type}", start)
    return memref


def parse_result_types(parser: Parser) -> list[Attribute]:
    """Parse an optional `-> type` or `-> (types)`."""
    if not parser.parse_optional_punctuation("->"):
        return []
    types = parser.parse_optional_comma_separated_list(parser.Delimiter.PAREN, parser.parse_type)
    return [parser.parse_type()] if types is None else list(types)


def parse_body(
    parser: Parser, terminator: type[Operation], arguments: Sequence[Parser.Argument] | None = None
) -> Region:
    """Parse a region, and append `terminator` if the last block has none."""
    append_terminator(region := parser.parse_region(arguments), terminator)
    return region


def append_terminator(region: Region, terminator: type[Operation]) -> None:
    """Append `terminator` to the last block of `region`, unless that has one."""
    if not region.blocks:
        region.add_block(Block())
    block = region.blocks[-1]
    if block.last_op is None or not block.last_op.has_trait(IsTerminator):
        block.add_op(terminator.create())


def parse_branches(parser: Parser, terminator: type[Operation]) -> list[Region]:
    """Parse `{...} else {...}`. Without an `else`, the second region is empty."""
    then_region = parse_body(parser, terminator)
    has_else = parser.parse_optional_keyword("else")
    return [then_region, parse_body(parser, terminator) if has_else else Region()]


def print_items(printer: Printer, *items: str | SSAValue | Attribute | Iterable[object]) -> None:
    """Print strings, values and attributes in sequence, and iterables as comma-separated lists."""
    for item in items:
        if isinstance(item, str | int):
            printer.print_string(str(item))
        elif isinstance(item, SSAValue):
            printer.print_ssa_value(item)
        elif isinstance(item, Attribute):
            printer.print_attribute(item)
        else:
            printer.print_list(item, lambda member: print_items(printer, member))  # pyright: ignore


def print_result_types(printer: Printer, op: Operation) -> None:
    if op.results:
        print_items(printer, " -> (", op.result_types, ")")


def print_body(printer: Printer, region: Region) -> None:
    """Print `region` for `parse_body`, eliding a terminator without operands or attributes."""
    terminator = region.blocks[-1].last_op
    printer.print_string(" ")
    printer.print_region(
        region,
        print_entry_block_args=False,
        print_empty_block=False,
        print_block_terminators=terminator is not None
        and bool(terminator.operands or terminator.attributes),
    )
