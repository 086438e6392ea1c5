"""`func` ops and syntax that xDSL lacks."""

from typing import Self

from xdsl.dialects import func
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, FunctionType, SymbolRefAttr
from xdsl.ir import Attribute, Operation
from xdsl.irdl import (
    IRDLOperation,
    irdl_op_definition,
    operand_def,
    prop_def,
    result_def,
    traits_def,
    var_operand_def,
    var_result_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import Pure, SymbolTable

from ..symbol_index import lookup_symbol
from ..xdsl_internals import seek_parser, set_op_class
from .refinement import refine_op_class, require_true
from .syntax import print_items


def _parse_argument_attributes(parser: Parser) -> DictionaryAttr:
    if parser.parse_optional_argument() is None:
        parser.parse_type()
    attributes = parser.parse_optional_attr_dict()
    parser.parse_optional_location()
    return DictionaryAttr(attributes)


def _print_types(
    printer: Printer, types: ArrayAttr[Attribute], annotations: ArrayAttr[DictionaryAttr] | None
) -> None:
    def print_type(index: int) -> None:
        printer.print_attribute(types.data[index])
        printer.print_op_attributes(annotations.data[index].data if annotations else {})

    with printer.in_parens():
        printer.print_list(range(len(types)), print_type)


@refine_op_class()
class FuncOp(func.FuncOp):
    """Preserves the attributes in a declaration's signature, such as `llvm.zeroext`."""

    @classmethod
    def parse(cls, parser: Parser) -> func.FuncOp:
        start = parser.pos
        function = func.FuncOp.parse(parser)
        set_op_class(function, cls)
        if function.body.blocks:
            return function
        end = parser.pos
        seek_parser(parser, start)
        parser.parse_optional_visibility_keyword()
        parser.parse_symbol_name()
        annotations = parser.parse_comma_separated_list(
            parser.Delimiter.PAREN, lambda: _parse_argument_attributes(parser)
        )
        seek_parser(parser, end)
        if any(attributes.data for attributes in annotations):
            function.arg_attrs = ArrayAttr(annotations)
        return function

    def print(self, printer: Printer) -> None:
        if self.body.blocks or not (self.arg_attrs or self.res_attrs):
            return func.FuncOp.print(self, printer)
        printer.print_string(f" {self.sym_visibility.data} " if self.sym_visibility else " ")
        printer.print_symbol_name(self.sym_name)
        _print_types(printer, self.function_type.inputs, self.arg_attrs)
        printer.print_string(" -> ")
        _print_types(printer, self.function_type.outputs, self.res_attrs)
        printer.print_op_attributes(self.attributes, print_keyword=True)

    def verify_(self) -> None:
        type = self.function_type
        for name, types in (("arg_attrs", type.inputs), ("res_attrs", type.outputs)):
            count = len(getattr(self, name) or types)
            require_true(count == len(types), f"{name} has {count} entries for {len(types)} types")


class _IndexedCalleeCheck(func.CallOpSymbolUserOpInterface):
    """Accepts a valid call in constant time, and leaves any other to xDSL's search."""

    def verify(self, op: Operation) -> None:
        assert isinstance(op, func.CallOp)
        scope = op.parent_op()
        while scope is not None and not scope.has_trait(SymbolTable):
            scope = scope.parent_op()
        callee = scope and lookup_symbol(op.callee.string_value(), scope.regions[0].block)
        type = FunctionType.from_lists(op.operand_types, op.result_types)
        if not isinstance(callee, func.FuncOp) or callee.function_type != type:
            super().verify(op)


@refine_op_class(xdsl_verifier=False, traits=traits_def(_IndexedCalleeCheck()))
class CallOp(func.CallOp):
    """Verifies without a search of the module."""


@irdl_op_definition
class ConstantOp(IRDLOperation):
    """Return the function that `value` names."""

    name = "func.constant"
    value = prop_def(SymbolRefAttr)
    result = result_def(FunctionType)
    traits = traits_def(Pure())
    assembly_format = "attr-dict $value `:` type($result)"


@irdl_op_definition
class CallIndirectOp(IRDLOperation):
    name = "func.call_indirect"
    function = operand_def(FunctionType)
    arguments = var_operand_def()
    res = var_result_def()

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        operands = [parser.parse_unresolved_operand(), *parser.parse_op_args_list()]
        attributes = parser.parse_optional_attr_dict()
        parser.parse_punctuation(":")
        type = parser.parse_function_type()
        return cls.create(
            operands=parser.resolve_operands(operands, [type, *type.inputs], parser.pos),
            result_types=type.outputs.data,
            attributes=attributes,
        )

    def print(self, printer: Printer) -> None:
        print_items(printer, " ", self.function, "(", self.arguments, ")")
        printer.print_op_attributes(self.attributes)
        print_items(printer, " : ", self.function.type)

    def verify_(self) -> None:
        type = FunctionType.from_lists(self.operand_types[1:], self.result_types)
        require_true(type == self.function.type, f"the callee must have the type {type}")


OPS = (CallIndirectOp, CallOp, ConstantOp, FuncOp)
