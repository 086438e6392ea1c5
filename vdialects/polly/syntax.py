"""The parsing, printing and verification helpers that the `polly` ops share."""

from collections.abc import Sequence

from xdsl.dialects.builtin import (
    ArrayAttr,
    IndexType,
    StringAttr,
)
from xdsl.ir import Operation, Region, SSAValue
from xdsl.irdl import (
    AttrSizedOperandSegments,
    IRDLOperation,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.utils.exceptions import VerifyException

from ..errors import InputError

MAX_LANES = 256
INDEX = IndexType()
SEGMENT_OPTIONS = (AttrSizedOperandSegments(),)


def create_string_array(texts: Sequence[str]) -> ArrayAttr[StringAttr]:
    return ArrayAttr(map(StringAttr, texts))


def get_region_ops(region: Region) -> list[Operation]:
    return [op for block in region.blocks for op in block.ops]


def parse_bindings(parser: Parser) -> tuple[list[str], list[SSAValue]]:
    """Parse `(n = %0, m = %1)`, and return the names and the values."""

    def parse_binding() -> tuple[str, SSAValue]:
        name = parser.parse_identifier()
        parser.parse_punctuation("=")
        return name, parser.parse_operand(INDEX)

    pairs = parser.parse_comma_separated_list(parser.Delimiter.PAREN, parse_binding)
    return [name for name, _ in pairs], [value for _, value in pairs]


def print_bindings(
    printer: Printer, names: ArrayAttr[StringAttr], values: Sequence[SSAValue]
) -> None:
    def print_binding(pair: tuple[StringAttr, SSAValue]) -> None:
        printer.print_string(f"{pair[0].data} = ")
        printer.print_ssa_value(pair[1])

    with printer.in_parens():
        printer.print_list(zip(names, values, strict=True), print_binding)


def verify_names(names: ArrayAttr[StringAttr], expected_count: int) -> None:
    """Verify that `names` holds `expected_count` distinct ASCII identifiers."""
    texts = [name.data for name in names]
    if len(texts) != expected_count or len(set(texts)) != len(texts):
        raise VerifyException(f"expected {expected_count} distinct names, got {texts}")
    for text in texts:
        if not (text.isascii() and text.isidentifier()):
            raise VerifyException(f"a name must be an ASCII identifier, got '{text}'")


def parse_integers(parser: Parser) -> list[int]:
    return parser.parse_comma_separated_list(parser.Delimiter.SQUARE, parser.parse_integer)


def verify_children(op: Operation, region: Region, allowed: tuple[type[Operation], ...]) -> None:
    for child in get_region_ops(region):
        if not isinstance(child, allowed):
            raise VerifyException(f"{op.name} does not allow {child.name} in this region")


class StructuredOp(IRDLOperation):
    """An op whose regions cannot hold branches. It says so before xDSL faults a terminator."""

    def verify(self, verify_nested_ops: bool = True) -> None:
        if any(region.first_block is not region.last_block for region in self.regions):
            raise InputError.from_op(
                self,
                "each region must have one block, so convert-scf-to-cf cannot lower its loops and "
                "branches; leave that pass out, since vd-lower-to-llvm lowers scf, "
                "or run it before polly-detect and vd-optimize",
            )
        super().verify(verify_nested_ops)
