"""The ops with which the host manages device memory and waits for the device."""

from typing import Any, Self

from xdsl.dialects import gpu
from xdsl.dialects.builtin import DYNAMIC_INDEX, MemRefType, UnitAttr, i32
from xdsl.ir import Operation
from xdsl.irdl import (
    IRDLOperation,
    irdl_op_definition,
    operand_def,
    opt_result_def,
    var_operand_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer

from ..refinement import refine_op_class, require_true
from ..syntax import parse_indices, parse_memref_type, parse_operands, parse_types, print_items
from ..types import get_memref_type
from .syntax import parse_tokens, print_tokens


class _TypedOperandsOp(IRDLOperation):
    """Has the syntax `async [%token] %a, %b : type, type`."""

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        types, tokens = parse_tokens(parser)
        operands, attributes = parse_operands(parser), parser.parse_optional_attr_dict()
        parser.parse_punctuation(":")
        values = parser.resolve_operands(operands, parse_types(parser), parser.pos)
        return cls.create(operands=[*tokens, *values], result_types=types, attributes=attributes)

    def print(self, printer: Printer) -> None:
        op: Any = self
        operands = self.operands[len(getattr(op, "asyncDependencies", ())) :]
        if hasattr(op, "asyncToken"):
            print_tokens(printer, op)
        print_items(printer, " ", operands)
        printer.print_op_attributes(self.attributes)
        print_items(printer, " : ", [operand.type for operand in operands])


@refine_op_class()
class AllocOp(gpu.AllocOp):
    @classmethod
    def parse(cls, parser: Parser) -> Self:
        types, tokens = parse_tokens(parser)
        is_shared = parser.parse_optional_keyword("host_shared")
        sizes = parse_indices(parser, parser.Delimiter.PAREN)
        has_symbols = parser.lexer.input.content.startswith("[", parser.pos)
        symbols = parse_indices(parser, parser.Delimiter.SQUARE) if has_symbols else []
        return cls.build(
            operands=[tokens, sizes, symbols],
            attributes=parser.parse_optional_attr_dict(),
            result_types=[parse_memref_type(parser), types],
            properties={"hostShared": UnitAttr() if is_shared else None},
        )

    def print(self, printer: Printer) -> None:
        print_tokens(printer, self)
        printer.print_string(" host_shared" * (self.hostShared is not None))
        print_items(printer, " (", self.dynamicSizes, ")")
        if self.symbolOperands:
            print_items(printer, "[", self.symbolOperands, "]")
        printer.print_op_attributes(self.attributes)
        print_items(printer, " : ", self.result.type)


@refine_op_class()
class DeallocOp(_TypedOperandsOp, gpu.DeallocOp):
    pass


@refine_op_class(xdsl_verifier=False)
class MemcpyOp(_TypedOperandsOp, gpu.MemcpyOp):
    """Accepts different layouts and memory spaces, as MLIR does."""

    def verify_(self) -> None:
        source, target = get_memref_type(self.src), get_memref_type(self.dst)
        sizes = zip(source.get_shape(), target.get_shape(), strict=False)
        is_valid = (
            source.element_type == target.element_type
            and source.get_num_dims() == target.get_num_dims()
            and all(a == b or DYNAMIC_INDEX in (a, b) for a, b in sizes)
        )
        require_true(is_valid, f"cannot copy {source} to {target}")


@irdl_op_definition
class MemsetOp(_TypedOperandsOp):
    """Store `value` in each element of `dst`."""

    name = "gpu.memset"
    asyncDependencies = var_operand_def(gpu.AsyncTokenType)
    dst = operand_def(MemRefType)
    value = operand_def()
    asyncToken = opt_result_def(gpu.AsyncTokenType)

    def verify_(self) -> None:
        expected, actual = get_memref_type(self.dst).element_type, self.value.type
        require_true(actual == expected, f"the value must have type {expected}, got {actual}")


@refine_op_class()
class HostRegisterOp(_TypedOperandsOp, gpu.HostRegisterOp):
    pass


@refine_op_class()
class HostUnregisterOp(_TypedOperandsOp, gpu.HostUnregisterOp):
    pass


@refine_op_class()
class SetDefaultDeviceOp(gpu.SetDefaultDeviceOp):
    @classmethod
    def parse(cls, parser: Parser) -> Self:
        attributes = parser.parse_optional_attr_dict()
        return cls.create(operands=[parser.parse_operand(i32)], attributes=attributes)

    def print(self, printer: Printer) -> None:
        printer.print_op_attributes(self.attributes)
        print_items(printer, " ", self.devIndex)


@refine_op_class()
class WaitOp(gpu.WaitOp):
    @classmethod
    def parse(cls, parser: Parser) -> Self:
        types, tokens = parse_tokens(parser)
        attributes = parser.parse_optional_attr_dict()
        return cls.create(operands=tokens, result_types=types, attributes=attributes)

    def print(self, printer: Printer) -> None:
        print_tokens(printer, self)
        printer.print_op_attributes(self.attributes)


OPS: tuple[type[Operation], ...] = (
    *(AllocOp, DeallocOp, MemcpyOp, MemsetOp),
    *(HostRegisterOp, HostUnregisterOp, SetDefaultDeviceOp, WaitOp),
)
