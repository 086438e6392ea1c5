"""`llvm` ops on memory: volatile and atomic accesses, and fences."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, Self

from xdsl.dialects import llvm
from xdsl.dialects.builtin import I64, IntegerAttr, StringAttr, UnitAttr, i1
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.irdl import (
    AnyAttr,
    IRDLOperation,
    VarConstraint,
    irdl_op_definition,
    operand_def,
    opt_prop_def,
    prop_def,
    result_def,
)
from xdsl.parser import Parser, UnresolvedOperand
from xdsl.printer import Printer

from ..syntax import parse_operands, parse_types
from .syntax import (
    ALIAS_METADATA,
    ExtendedFallbackOp,
    Properties,
    extract_properties,
    get_integer_property,
    parse_enum_keyword,
    parse_unit_property,
    print_attributes,
    print_unit_property,
)

ORDERINGS = llvm.ATOMIC_ORDERING_KEYWORDS
_RMW_KEYWORDS = (
    "xchg add sub _and nand _or _xor max min umax umin fadd fsub fmax fmin uinc_wrap udec_wrap "
    "usub_cond usub_sat fmaximum fminimum"
)
ATOMIC_RMW_KINDS = dict(enumerate(_RMW_KEYWORDS.split()))
"""The keyword for each value of `bin_op`."""

ORDERING_NAMES = ("ordering", "success_ordering", "failure_ordering")
_ELIDED_PROPERTIES = ("volatile_", "weak", "bin_op", "syncscope", "invariant", *ORDERING_NAMES)


def _parse_operand_types(
    parser: Parser, operands: Sequence[UnresolvedOperand]
) -> Sequence[SSAValue]:
    """Parse the types of the first two `operands`. A third operand has the type of the second."""
    parser.parse_punctuation(":")
    types = parse_types(parser)
    return parser.resolve_operands(operands, types + types[-1:] * (len(operands) > 2), parser.pos)


def _parse_orderings(parser: Parser, properties: Properties, *names: str) -> None:
    if parser.parse_optional_keyword("syncscope"):
        with parser.in_parens():
            properties["syncscope"] = StringAttr(parser.parse_str_literal())
    for name in names:
        properties[name] = parse_enum_keyword(parser, ORDERINGS)


def _print_access(printer: Printer, op: Operation, ordering_prefix: str = "") -> None:
    print_unit_property(printer, op, "weak")
    print_unit_property(printer, op, "volatile_")
    if "bin_op" in op.properties:
        printer.print_string(f" {ATOMIC_RMW_KINDS[get_integer_property(op.properties, 'bin_op')]}")
    if op.operands:
        printer.print_string(" ")
        printer.print_list(op.operands, printer.print_ssa_value)
    orderings = [
        ORDERINGS[n] for name in ORDERING_NAMES if (n := get_integer_property(op.properties, name))
    ]
    if orderings:
        scope = f" syncscope({op.properties['syncscope']})" if "syncscope" in op.properties else ""
        printer.print_string(f"{ordering_prefix}{scope} {' '.join(orderings)}")
    print_unit_property(printer, op, "invariant")
    print_attributes(printer, op, _ELIDED_PROPERTIES)
    if op.operands:
        printer.print_string(" : ")
        printer.print_list(op.operand_types[:2], printer.print_attribute)


class LoadOp(ExtendedFallbackOp, llvm.LoadOp):
    XDSL_CLASS: ClassVar[type[Operation]] = llvm.LoadOp
    EXTRA_PROPERTIES = ("volatile_", "nontemporal", "invariant", "syncscope", *ALIAS_METADATA)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        properties: Properties = {}
        parse_unit_property(parser, "volatile_", properties)
        operands = parse_operands(parser)
        if parser.parse_optional_keyword("atomic"):
            _parse_orderings(parser, properties, "ordering")
        parse_unit_property(parser, "invariant", properties)
        attributes = extract_properties(cls, parser.parse_optional_attr_dict(), properties)
        values = _parse_operand_types(parser, operands)
        parser.parse_punctuation("->")
        return cls.create(
            operands=values,
            result_types=[parser.parse_type()],
            properties=properties,
            attributes=attributes,
        )

    def print(self, printer: Printer) -> None:
        _print_access(printer, self, " atomic")
        printer.print_string(" -> ")
        printer.print_attribute(self.dereferenced_value.type)


class StoreOp(ExtendedFallbackOp, llvm.StoreOp):
    XDSL_CLASS: ClassVar[type[Operation]] = llvm.StoreOp
    EXTRA_PROPERTIES = ("syncscope", *ALIAS_METADATA)

    @classmethod
    def is_needed(cls, types: Sequence[Attribute], properties: Mapping[str, Attribute]) -> bool:
        # xDSL's op prints an atomic store as a non-atomic one.
        return (
            super().is_needed(types, properties)
            or get_integer_property(properties, "ordering") != 0
        )

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        properties: Properties = {}
        parse_unit_property(parser, "volatile_", properties)
        operands = parse_operands(parser)
        if parser.parse_optional_keyword("atomic"):
            _parse_orderings(parser, properties, "ordering")
        attributes = extract_properties(cls, parser.parse_optional_attr_dict(), properties)
        values = _parse_operand_types(parser, operands)
        return cls.create(operands=values, properties=properties, attributes=attributes)

    def print(self, printer: Printer) -> None:
        _print_access(printer, self, " atomic")


class _SyncScopeOp(IRDLOperation):
    syncscope = opt_prop_def(StringAttr)

    def print(self, printer: Printer) -> None:
        _print_access(printer, self)


class _AtomicAccessOp(_SyncScopeOp):
    volatile_ = opt_prop_def(UnitAttr)
    alignment = opt_prop_def(IntegerAttr[I64])
    access_groups = opt_prop_def()
    alias_scopes = opt_prop_def()
    noalias_scopes = opt_prop_def()
    tbaa = opt_prop_def()


@irdl_op_definition
class AtomicRMWOp(_AtomicAccessOp):
    """Atomically update the value at `ptr`, and return the previous value."""

    name = "llvm.atomicrmw"
    T: ClassVar = VarConstraint("T", AnyAttr())
    ptr = operand_def(llvm.LLVMPointerType)
    val = operand_def(T)
    res = result_def(T)
    bin_op = prop_def(IntegerAttr[I64])
    ordering = prop_def(IntegerAttr[I64])

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        properties: Properties = {}
        parse_unit_property(parser, "volatile_", properties)
        properties["bin_op"] = parse_enum_keyword(parser, ATOMIC_RMW_KINDS)
        operands = parse_operands(parser)
        _parse_orderings(parser, properties, "ordering")
        attributes = extract_properties(cls, parser.parse_optional_attr_dict(), properties)
        values = _parse_operand_types(parser, operands)
        return cls.create(
            operands=values,
            result_types=[values[-1].type],
            properties=properties,
            attributes=attributes,
        )


@irdl_op_definition
class AtomicCmpXchgOp(_AtomicAccessOp):
    """Atomically store `val` if `ptr` holds `cmp`. Return the previous value and a success flag."""

    name = "llvm.cmpxchg"
    T: ClassVar = VarConstraint("T", AnyAttr())
    ptr = operand_def(llvm.LLVMPointerType)
    cmp = operand_def(T)
    val = operand_def(T)
    res = result_def(llvm.LLVMStructType)
    weak = opt_prop_def(UnitAttr)
    success_ordering = prop_def(IntegerAttr[I64])
    failure_ordering = prop_def(IntegerAttr[I64])

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        properties: Properties = {}
        parse_unit_property(parser, "weak", properties)
        parse_unit_property(parser, "volatile_", properties)
        operands = parse_operands(parser)
        _parse_orderings(parser, properties, "success_ordering", "failure_ordering")
        attributes = extract_properties(cls, parser.parse_optional_attr_dict(), properties)
        values = _parse_operand_types(parser, operands)
        return cls.create(
            operands=values,
            result_types=[llvm.LLVMStructType.from_type_list([values[-1].type, i1])],
            properties=properties,
            attributes=attributes,
        )


@irdl_op_definition
class FenceOp(_SyncScopeOp):
    name = "llvm.fence"
    ordering = prop_def(IntegerAttr[I64])

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        properties: Properties = {}
        _parse_orderings(parser, properties, "ordering")
        return cls.create(properties=properties, attributes=parser.parse_optional_attr_dict())
