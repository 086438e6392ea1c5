"""`math` ops that xDSL lacks."""

from typing import ClassVar, Self

from xdsl.dialects.arith import FastMathFlagsAttr
from xdsl.dialects.builtin import i1
from xdsl.dialects.math import FloatingPointLikeUnaryMathOperation, floatingPointLike
from xdsl.ir import Operation
from xdsl.irdl import (
    IRDLOperation,
    VarConstraint,
    irdl_op_definition,
    operand_def,
    prop_def,
    result_def,
    traits_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import Pure
from xdsl.utils.exceptions import VerifyException

from .arith import parse_fast_math, print_fast_math
from .types import replace_element_type

_FLAGS_FORMAT = "(`fastmath` `` $fastmath^)? attr-dict"


class _FloatOp(IRDLOperation):
    T: ClassVar = VarConstraint("T", floatingPointLike)
    fastmath = prop_def(FastMathFlagsAttr, default_value=FastMathFlagsAttr("none"))
    traits = traits_def(Pure())


@irdl_op_definition
class ErfcOp(FloatingPointLikeUnaryMathOperation):
    name = "math.erfc"
    traits = traits_def(Pure())


@irdl_op_definition
class SinCosOp(_FloatOp):
    name = "math.sincos"
    operand = operand_def(_FloatOp.T)
    sin = result_def(_FloatOp.T)
    cos = result_def(_FloatOp.T)
    assembly_format = f"$operand {_FLAGS_FORMAT} `:` type($operand)"


@irdl_op_definition
class ClampFOp(_FloatOp):
    name = "math.clampf"
    operand = operand_def(_FloatOp.T)
    min = operand_def(_FloatOp.T)
    max = operand_def(_FloatOp.T)
    result = result_def(_FloatOp.T)
    assembly_format = f"$operand `to` ` ` `[` $min `,` $max `]` {_FLAGS_FORMAT} `:` type($result)"


class _ClassificationOp(_FloatOp):
    operand = operand_def(_FloatOp.T)
    result = result_def()

    def verify_(self) -> None:
        if self.result.type != (expected := replace_element_type(self.operand.type, i1)):
            raise VerifyException(f"the result must be {expected}, got {self.result.type}")

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        operand = parser.parse_unresolved_operand()
        properties = {"fastmath": FastMathFlagsAttr("none"), **parse_fast_math(parser)}
        attributes = parser.parse_optional_attr_dict()
        parser.parse_punctuation(":")
        type = parser.parse_type()
        return cls.create(
            operands=[parser.resolve_operand(operand, type)],
            result_types=[replace_element_type(type, i1)],
            properties=properties,
            attributes=attributes,
        )

    def print(self, printer: Printer) -> None:
        printer.print_string(" ")
        printer.print_ssa_value(self.operand)
        print_fast_math(printer, self)
        printer.print_op_attributes(self.attributes)
        printer.print_string(f" : {self.operand.type}")


@irdl_op_definition
class IsFiniteOp(_ClassificationOp):
    name = "math.isfinite"


@irdl_op_definition
class IsInfOp(_ClassificationOp):
    name = "math.isinf"


@irdl_op_definition
class IsNaNOp(_ClassificationOp):
    name = "math.isnan"


@irdl_op_definition
class IsNormalOp(_ClassificationOp):
    name = "math.isnormal"


OPS: tuple[type[Operation], ...] = (
    ClampFOp,
    ErfcOp,
    IsFiniteOp,
    IsInfOp,
    IsNaNOp,
    IsNormalOp,
    SinCosOp,
)
