"""`arith` ops that xDSL lacks, or has for scalars only."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

from xdsl.dialects import arith
from xdsl.dialects.builtin import IndexType, IntegerAttr, UnitAttr, i1, i32, i64
from xdsl.ir import Attribute, Operation
from xdsl.irdl import (
    AnyAttr,
    IRDLOperation,
    VarConstraint,
    irdl_op_definition,
    operand_def,
    opt_prop_def,
    result_def,
    traits_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import Pure
from xdsl.utils.exceptions import VerifyException

from .dense.syntax import print_constant
from .fallback_op import FallbackOp
from .refinement import refine_op_class
from .syntax import parse_choice, parse_operands, parse_types, print_items
from .types import match_memref, replace_element_type

_FLAGGED_CAST_FORMAT = "$input (`{}` `` ${}^)? attr-dict `:` type($input) `to` type($result)"
ROUNDING_MODES = ("to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away")
"""In the order of MLIR's numbers for them."""
_EXACT_FORMAT = "$lhs `,` $rhs (`exact` $isExact^)? attr-dict `:` type($result)"


def parse_fast_math(parser: Parser) -> dict[str, Attribute]:
    """Parse an optional `fastmath<flags>`, and return it as a dictionary of properties."""
    if not parser.parse_optional_keyword("fastmath"):
        return {}
    return {"fastmath": arith.FastMathFlagsAttr(arith.FastMathFlagsAttr.parse_parameter(parser))}


def print_fast_math(printer: Printer, op: Operation) -> None:
    flags = op.properties.get("fastmath")
    if isinstance(flags, arith.FastMathFlagsAttr) and flags.data:
        printer.print_string(" fastmath")
        flags.print_parameter(printer)


class ConstantOp(arith.ConstantOp):
    """Prints its value bit-exactly with any printer."""

    def print(self, printer: Printer) -> None:
        printer.print_op_attributes(self.attributes)
        printer.print_string(" ")
        print_constant(printer, self.properties["value"])


class _FlaggedOp(FallbackOp):
    """Replaces xDSL's op only when a flag is set that xDSL cannot represent."""

    @classmethod
    def is_needed(cls, types: Sequence[Attribute], properties: Mapping[str, Attribute]) -> bool:
        return bool(properties)


def _define_flagged_op(xdsl_class: Any, syntax: str, **flag: Any) -> type[Operation]:
    """Return a fallback subclass of `xdsl_class` with the optional property `flag`."""
    subclass: Any = type(xdsl_class.__name__, (xdsl_class, _FlaggedOp), {"XDSL_CLASS": xdsl_class})
    return refine_op_class(syntax, **flag)(subclass)


_FLAGGED_OPS = (
    *(
        _define_flagged_op(stock, _EXACT_FORMAT, isExact=UnitAttr)
        for stock in (arith.DivSIOp, arith.DivUIOp, arith.ShRSIOp, arith.ShRUIOp)
    ),
    _define_flagged_op(
        arith.ExtFOp,
        _FLAGGED_CAST_FORMAT.format(*["fastmath"] * 2),
        fastmath=arith.FastMathFlagsAttr,
    ),
)


@refine_op_class(fastmath=arith.FastMathFlagsAttr, roundingmode=IntegerAttr)
class TruncFOp(arith.TruncFOp, _FlaggedOp):
    """Adds fast-math flags and a rounding mode."""

    XDSL_CLASS: ClassVar = arith.TruncFOp

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        operand, properties = parser.parse_unresolved_operand(), dict[str, Attribute]()
        if mode := parser.parse_optional_keyword_in(ROUNDING_MODES):
            properties["roundingmode"] = IntegerAttr(ROUNDING_MODES.index(mode), i32)
        properties |= parse_fast_math(parser)
        attributes = parser.parse_optional_attr_dict()
        parser.parse_punctuation(":")
        operands = [parser.resolve_operand(operand, parser.parse_type())]
        parser.parse_keyword("to")
        types = [parser.parse_type()]
        return cls.create(
            operands=operands, result_types=types, properties=properties, attributes=attributes
        )

    def print(self, printer: Printer) -> None:
        print_items(printer, " ", self.input)
        mode: Any = self.properties.get("roundingmode")
        printer.print_string("" if mode is None else f" {ROUNDING_MODES[mode.value.data]}")
        print_fast_math(printer, self)
        printer.print_op_attributes(self.attributes)
        print_items(printer, " : ", self.input.type, " to ", self.result.type)

    def verify_(self) -> None:
        mode: Any = self.properties.get("roundingmode")
        if mode is not None and mode.value.data not in range(len(ROUNDING_MODES)):
            raise VerifyException(f"roundingmode must be from 0 to 4, got {mode}")


def _verify_array_cast(name: str, source: Attribute, result: Attribute) -> None:
    """A cast of a memref is a view of the same bytes, so the elements must have one size."""
    first, second = map(match_memref, (source, result))
    if first is None or second is None or not name.startswith("arith.index_cast"):
        raise VerifyException(f"cannot cast {source} to {result}")
    if {first.element_type, second.element_type} != {IndexType(), i64}:
        cause = "a memref can be cast only between i64 and index"
        raise VerifyException(f"{cause}; cast each element that is loaded")
    if len({(x.shape, x.layout, x.memory_space) for x in (first, second)}) > 1:
        raise VerifyException(f"{name} must keep the shape and layout, got {source} to {result}")


class _CastOp(IRDLOperation):
    input = operand_def()
    result = result_def()
    traits = traits_def(Pure())
    assembly_format = "$input attr-dict `:` type($input) `to` type($result)"

    def verify_(self) -> None:
        if any(map(match_memref, types := (self.input.type, self.result.type))):
            _verify_array_cast(self.name, *types)
        elif replace_element_type(self.input.type, i1) != replace_element_type(
            self.result.type, i1
        ):
            raise VerifyException(
                f"{self.name} must keep the shape, got {self.input.type} to {self.result.type}"
            )


@irdl_op_definition
class ExtSIOp(_CastOp, FallbackOp):
    name = "arith.extsi"
    XDSL_CLASS: ClassVar = arith.ExtSIOp


@irdl_op_definition
class ExtUIOp(_CastOp, FallbackOp):
    name = "arith.extui"
    XDSL_CLASS: ClassVar = arith.ExtUIOp


@irdl_op_definition
class TruncIOp(_CastOp, FallbackOp):
    name = "arith.trunci"
    XDSL_CLASS: ClassVar = arith.TruncIOp
    overflowFlags = opt_prop_def(arith.IntegerOverflowAttr)
    assembly_format = _FLAGGED_CAST_FORMAT.format("overflow", "overflowFlags")


@irdl_op_definition
class SIToFPOp(_CastOp, FallbackOp):
    name = "arith.sitofp"
    XDSL_CLASS: ClassVar = arith.SIToFPOp


@irdl_op_definition
class UIToFPOp(_CastOp, FallbackOp):
    name = "arith.uitofp"
    XDSL_CLASS: ClassVar = arith.UIToFPOp


@irdl_op_definition
class FPToSIOp(_CastOp, FallbackOp):
    name = "arith.fptosi"
    XDSL_CLASS: ClassVar = arith.FPToSIOp


@irdl_op_definition
class FPToUIOp(_CastOp, FallbackOp):
    name = "arith.fptoui"
    XDSL_CLASS: ClassVar = arith.FPToUIOp


@irdl_op_definition
class IndexCastOp(_CastOp, FallbackOp):
    name = "arith.index_cast"
    XDSL_CLASS: ClassVar = arith.IndexCastOp

    @classmethod
    def is_needed(cls, types: Sequence[Attribute], properties: Mapping[str, Attribute]) -> bool:
        return any(map(match_memref, types)) or super().is_needed(types, properties)


@irdl_op_definition
class IndexCastUIOp(_CastOp):
    name = "arith.index_castui"


@irdl_op_definition
class RemfOp(arith.FloatingPointLikeBinaryOperation):
    name = "arith.remf"
    traits = traits_def(Pure())


def _refine_comparison(
    xdsl_class: type[IRDLOperation], predicates: Sequence[str]
) -> type[Operation]:
    """Return a subclass of `xdsl_class` that parses quoted predicates and attributes."""

    def parse_comparison(cls: type[IRDLOperation], parser: Parser) -> Operation:
        predicate = IntegerAttr(parse_choice(parser, predicates), i64)
        parser.parse_punctuation(",")
        operands = parse_operands(parser)
        properties = {"predicate": predicate, **parse_fast_math(parser)}
        attributes = parser.parse_optional_attr_dict()
        parser.parse_punctuation(":")
        type = parser.parse_type()
        return cls.build(
            operands=parser.resolve_operands(operands, [type, type], parser.pos),
            result_types=[arith.ComparisonOperation.infer_result_type(type)],
            properties=properties,
            attributes=attributes,
        )

    def print_comparison(op: Any, printer: Printer) -> None:
        print_items(printer, f" {predicates[op.predicate.value.data]}, ", op.operands)
        print_fast_math(printer, op)
        printer.print_op_attributes(op.attributes)
        print_items(printer, " : ", op.lhs.type)

    subclass: Any = type(
        xdsl_class.__name__,
        (xdsl_class,),
        {"parse": classmethod(parse_comparison), "print": print_comparison},
    )
    return refine_op_class()(subclass)


@irdl_op_definition
class SelectOp(FallbackOp):
    """Select each lane from `lhs` or `rhs` by a vector or tensor condition."""

    name = "arith.select"
    XDSL_CLASS: ClassVar = arith.SelectOp
    T: ClassVar = VarConstraint("T", AnyAttr())

    cond = operand_def()
    lhs = operand_def(T)
    rhs = operand_def(T)
    result = result_def(T)
    traits = traits_def(Pure())

    @classmethod
    def is_needed(cls, types: Sequence[Attribute], properties: Mapping[str, Attribute]) -> bool:
        return super().is_needed(types[:1], properties)

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        operands = parse_operands(parser)
        attributes = parser.parse_optional_attr_dict()
        parser.parse_punctuation(":")
        *condition, type = parse_types(parser)
        types = [*(condition or [i1]), type, type]
        return cls.create(
            operands=parser.resolve_operands(operands, types, parser.pos),
            result_types=[type],
            attributes=attributes,
        )

    def print(self, printer: Printer) -> None:
        printer.print_string(" ")
        printer.print_list(self.operands, printer.print_ssa_value)
        printer.print_op_attributes(self.attributes)
        printer.print_string(" : ")
        printer.print_list([self.cond.type, self.result.type], printer.print_attribute)

    def verify_(self) -> None:
        if self.cond.type != (expected := replace_element_type(self.result.type, i1)):
            raise VerifyException(f"the condition must be {expected}, not {self.cond.type}")


OPS: tuple[type[Operation], ...] = (
    *_FLAGGED_OPS,
    _refine_comparison(arith.CmpfOp, arith.CMPF_COMPARISON_OPERATIONS),
    _refine_comparison(arith.CmpiOp, arith.CMPI_COMPARISON_OPERATIONS),
    ConstantOp,
    ExtSIOp,
    ExtUIOp,
    FPToSIOp,
    FPToUIOp,
    IndexCastOp,
    IndexCastUIOp,
    RemfOp,
    SelectOp,
    SIToFPOp,
    TruncFOp,
    TruncIOp,
    UIToFPOp,
)
