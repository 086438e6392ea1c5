"""Packed `llvm` structs, which xDSL's struct type cannot represent."""

from xdsl.dialects import llvm
from xdsl.dialects.builtin import ArrayAttr, StringAttr
from xdsl.parser import AttrParser
from xdsl.printer import Printer


class _Subclassable:
    """As the first base, hides the hook with which xDSL forbids subclasses of an attribute."""

    def __init_subclass__(cls) -> None:
        pass


class PackedStructType(_Subclassable, llvm.LLVMStructType):
    """A struct with no padding and an alignment of 1, as in `!llvm.struct<packed (i8, i32)>`."""

    def print_parameters(self, printer: Printer) -> None:
        with printer.in_angle_brackets():
            if self.struct_name.data:
                printer.print_string(f"{self.struct_name}, ")
            printer.print_string("packed ")
            with printer.in_parens():
                printer.print_list(self.types.data, printer.print_attribute)


def parse_struct(parser: AttrParser) -> llvm.LLVMStructType:
    """Parse what follows `!llvm.struct`. The result has xDSL's class unless it is packed."""
    with parser.in_angle_brackets():
        if (name := parser.parse_optional_str_literal()) is not None:
            parser.parse_punctuation(",", " and the members of the struct")
        cls = PackedStructType if parser.parse_optional_keyword("packed") else llvm.LLVMStructType
        members = parser.parse_comma_separated_list(
            parser.Delimiter.PAREN, lambda: llvm.parse_llvm_type(parser)
        )
    return cls(StringAttr(name or ""), ArrayAttr(members))
