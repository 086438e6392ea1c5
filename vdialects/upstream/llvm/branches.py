"""`llvm.switch`, and the branch weights and loop annotations that xDSL's branches lack."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, ClassVar, Self, cast

from xdsl.dialects import llvm
from xdsl.dialects.builtin import (
    DenseArrayBase,
    DenseIntOrFPElementsAttr,
    IntegerType,
    VectorType,
    i1,
    i32,
)
from xdsl.ir import Block, Operation, SSAValue
from xdsl.irdl import (
    AttrSizedOperandSegments,
    IRDLOperation,
    irdl_op_definition,
    operand_def,
    opt_prop_def,
    prop_def,
    successor_def,
    traits_def,
    var_operand_def,
    var_successor_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import IsTerminator
from xdsl.utils.exceptions import VerifyException

from ..syntax import parse_operands, parse_types
from .syntax import ExtendedOp, Properties, extract_properties, print_attributes

Edge = tuple[Block, Sequence[SSAValue]]
_SEGMENT_SIZES = "operandSegmentSizes"


def _parse_edge(parser: Parser) -> Edge:
    block = parser.parse_successor()
    if not parser.parse_optional_punctuation("("):
        return block, ()
    operands = parse_operands(parser)
    parser.parse_punctuation(":")
    types = parse_types(parser)
    parser.parse_punctuation(")")
    return block, parser.resolve_operands(operands, types, parser.pos)


def _print_edge(printer: Printer, edge: Edge) -> None:
    block, values = edge
    printer.print_block_name(block)
    if values:
        with printer.in_parens():
            printer.print_list(values, printer.print_ssa_value)
            printer.print_string(" : ")
            printer.print_list((value.type for value in values), printer.print_attribute)


class BrOp(ExtendedOp, llvm.BrOp):
    XDSL_CLASS: ClassVar[type[Operation]] = llvm.BrOp
    EXTRA_PROPERTIES = ("loop_annotation",)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        block, values = _parse_edge(parser)
        op = cls(block, *values)
        op.attributes.update(
            extract_properties(cls, parser.parse_optional_attr_dict(), op.properties)
        )
        return op

    def print(self, printer: Printer) -> None:
        printer.print_string(" ")
        _print_edge(printer, (self.successor, self.arguments))
        print_attributes(printer, self)


class CondBrOp(ExtendedOp, llvm.CondBrOp):
    XDSL_CLASS: ClassVar[type[Operation]] = llvm.CondBrOp
    EXTRA_PROPERTIES = ("branch_weights", "loop_annotation")

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        condition = parser.resolve_operand(parser.parse_unresolved_operand(), i1)
        properties: Properties = {}
        if parser.parse_optional_keyword("weights"):
            with parser.in_parens():
                weights = parser.parse_comma_separated_list(
                    parser.Delimiter.SQUARE, parser.parse_integer
                )
            properties["branch_weights"] = DenseArrayBase.from_list(i32, weights)
        parser.parse_punctuation(",")
        then_edge = _parse_edge(parser)
        parser.parse_punctuation(",")
        op = cls(condition, *then_edge, *_parse_edge(parser))
        op.properties.update(properties)
        op.attributes.update(
            extract_properties(cls, parser.parse_optional_attr_dict(), op.properties)
        )
        return op

    def print(self, printer: Printer) -> None:
        printer.print_string(" ")
        printer.print_ssa_value(self.cond)
        for edge in get_successor_edges(self):
            printer.print_string(", ")
            _print_edge(printer, edge)
        print_attributes(printer, self, (_SEGMENT_SIZES,))


@irdl_op_definition
class SwitchOp(IRDLOperation):
    name = "llvm.switch"
    value = operand_def(IntegerType)
    default_operands = var_operand_def()
    case_operands = var_operand_def()
    default_block = successor_def()
    case_blocks = var_successor_def()
    case_values = opt_prop_def(DenseIntOrFPElementsAttr)
    case_operand_segments = prop_def(DenseArrayBase.constr(i32))
    branch_weights = opt_prop_def()
    irdl_options = (AttrSizedOperandSegments(),)
    traits = traits_def(IsTerminator())

    def __init__(self, value: SSAValue, default: Edge, cases: Sequence[tuple[int, Edge]]) -> None:
        sizes = [len(values) for _, (_, values) in cases]
        properties: Properties = {"case_operand_segments": DenseArrayBase.from_list(i32, sizes)}
        if cases:
            type = VectorType(cast(IntegerType, value.type), [len(cases)])
            numbers = [number for number, _ in cases]
            properties["case_values"] = DenseIntOrFPElementsAttr.from_list(type, numbers)
        super().__init__(
            operands=[value, default[1], [v for _, (_, values) in cases for v in values]],
            successors=[default[0], [block for _, (block, _) in cases]],
            properties=properties,
        )

    @property
    def case_numbers(self) -> Sequence[int]:
        return () if self.case_values is None else cast(Any, self.case_values).get_values()

    def verify_(self) -> None:
        sizes = self.case_operand_segments.get_values()
        if not len(self.case_numbers) == len(sizes) == len(self.case_blocks):
            raise VerifyException(
                f"has {len(self.case_blocks)} cases, but {len(self.case_numbers)} values "
                f"and {len(sizes)} groups of operands"
            )

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        def parse_case() -> tuple[int, Edge]:
            number = parser.parse_integer()
            low, high = type.value_range()
            if not low <= number < high:
                parser.raise_error(f"the case {number} does not fit {type}")
            parser.parse_punctuation(":")
            return number, _parse_edge(parser)

        operand = parser.parse_unresolved_operand()
        parser.parse_punctuation(":")
        parsed_type = parser.parse_type()
        if not isinstance(parsed_type, IntegerType):
            parser.raise_error(f"expected an integer type, got {parsed_type}")
        type = cast(IntegerType, parsed_type)
        parser.parse_punctuation(",")
        default = _parse_edge(parser)
        cases = parser.parse_comma_separated_list(parser.Delimiter.SQUARE, parse_case)
        op = cls(parser.resolve_operand(operand, type), default, cases)
        op.attributes.update(
            extract_properties(cls, parser.parse_optional_attr_dict(), op.properties)
        )
        return op

    def print(self, printer: Printer) -> None:
        def print_case(case: tuple[int, Edge]) -> None:
            printer.print_string(f"\n{case[0]}: ")
            _print_edge(printer, case[1])

        default, *cases = get_successor_edges(self)
        printer.print_string(" ")
        printer.print_ssa_value(self.value)
        printer.print_string(f" : {self.value.type}, ")
        _print_edge(printer, default)
        printer.print_string(" [")
        with printer.indented():
            printer.print_list(zip(self.case_numbers, cases, strict=True), print_case, ",")
        printer.print_string("\n]")
        print_attributes(printer, self, (_SEGMENT_SIZES, "case_values", "case_operand_segments"))


def get_successor_edges(op: Operation | None) -> list[Edge]:
    """Return each successor of the terminator `op` with its block arguments, in successor order."""
    if isinstance(op, llvm.BrOp):
        return [(op.successor, op.arguments)]
    if isinstance(op, llvm.CondBrOp):
        return [(op.then_block, op.then_arguments), (op.else_block, op.else_arguments)]
    if not isinstance(op, SwitchOp):
        return []
    bounds = pairwise(accumulate(op.case_operand_segments.get_values(), initial=0))
    operands = op.case_operands
    groups = [operands[start:end] for start, end in bounds]
    return [(op.default_block, op.default_operands), *zip(op.case_blocks, groups, strict=True)]
