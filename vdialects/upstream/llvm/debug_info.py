"""The ops of LLVM's debug information, which the parser reads and then discards."""

from typing import Self

from xdsl.ir import Operation
from xdsl.irdl import (
    IRDLOperation,
    irdl_op_definition,
    opt_prop_def,
    var_operand_def,
)
from xdsl.parser import Parser


@irdl_op_definition
class DebugOp(IRDLOperation):
    """Relates a variable or a label of the source to the code, as in `#variable = %x : i32`."""

    name = "llvm.intr.dbg"
    arguments = var_operand_def()
    varInfo = opt_prop_def()
    locationExpr = opt_prop_def()
    label = opt_prop_def()

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        while parser.parse_optional_attribute() is not None:
            if parser.parse_optional_punctuation("="):
                parser.parse_unresolved_operand()
                parser.parse_punctuation(":")
                parser.parse_type()
                break
        return cls.create()


DEBUG_OPS: tuple[type[Operation], ...] = tuple(
    type(name, (DebugOp,), {"name": f"llvm.intr.dbg.{name}"})
    for name in ("declare", "label", "value")
)
