"""`llvm` comdats, which Clang gives to the instances of templates and to inline functions."""

from typing import Self

from xdsl.dialects.builtin import IntegerAttr, StringAttr, i64
from xdsl.irdl import IRDLOperation, irdl_op_definition, prop_def, region_def, traits_def
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import NoTerminator, SymbolOpInterface, SymbolTable

from ..refinement import require_true

SELECTION_KINDS = ("any", "exactmatch", "largest", "nodeduplicate", "samesize")
"""How a linker chooses among comdats of one name, indexed by enum value."""


@irdl_op_definition
class ComdatOp(IRDLOperation):
    """Holds the `llvm.comdat_selector` ops that functions and globals refer to."""

    name = "llvm.comdat"
    sym_name = prop_def(StringAttr)
    body = region_def("single_block")
    traits = traits_def(NoTerminator(), SymbolOpInterface(), SymbolTable())

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        properties = {"sym_name": parser.parse_symbol_name()}
        return cls.create(properties=properties, regions=[parser.parse_region()])

    def print(self, printer: Printer) -> None:
        printer.print_string(" ")
        printer.print_symbol_name(self.sym_name)
        printer.print_string(" ")
        printer.print_region(self.body)


@irdl_op_definition
class ComdatSelectorOp(IRDLOperation):
    """Names a group of definitions, of which a linker keeps one copy."""

    name = "llvm.comdat_selector"
    sym_name = prop_def(StringAttr)
    comdat = prop_def(IntegerAttr)
    traits = traits_def(SymbolOpInterface())

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        name = parser.parse_symbol_name()
        if (kind := parser.parse_optional_keyword_in(SELECTION_KINDS)) is None:
            parser.raise_error(f"expected one of {', '.join(SELECTION_KINDS)}")
        number = IntegerAttr(SELECTION_KINDS.index(kind), i64)
        return cls.create(properties={"sym_name": name, "comdat": number})

    def print(self, printer: Printer) -> None:
        printer.print_string(" ")
        printer.print_symbol_name(self.sym_name)
        printer.print_string(f" {self.get_selection_kind()}")

    def get_selection_kind(self) -> str:
        return SELECTION_KINDS[self.comdat.value.data]

    def verify_(self) -> None:
        number, count = self.comdat.value.data, len(SELECTION_KINDS)
        require_true(0 <= number < count, f"comdat is from 0 to {count - 1}, got {number}")
