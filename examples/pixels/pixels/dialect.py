"""The `pixel` dialect. An intensity is an unsigned i8, or a vector of them."""

from typing import ClassVar

from xdsl.dialects.builtin import I8, VectorType
from xdsl.ir import Dialect
from xdsl.irdl import (
    IRDLOperation,
    RangeOf,
    VarConstraint,
    irdl_op_definition,
    operand_def,
    region_def,
    result_def,
    traits_def,
    var_operand_def,
)
from xdsl.traits import (
    HasParent,
    IsTerminator,
    Pure,
    RecursivelySpeculatable,
    RecursiveMemoryEffect,
)
from xdsl.utils.exceptions import VerifyException

from vdialects.traits import Elementwise

INTENSITY = VarConstraint.get("T", I8 | VectorType[I8])


@irdl_op_definition
class InvertOp(IRDLOperation):
    """Subtract the intensity from 255."""

    name = "pixel.invert"
    T: ClassVar = INTENSITY
    value = operand_def(T)
    result = result_def(T)
    traits = traits_def(Pure(), Elementwise())
    assembly_format = "$value attr-dict `:` type($result)"


@irdl_op_definition
class AddOp(IRDLOperation):
    """Add two intensities, saturating at 255."""

    name = "pixel.add"
    T: ClassVar = INTENSITY
    lhs = operand_def(T)
    rhs = operand_def(T)
    result = result_def(T)
    traits = traits_def(Pure(), Elementwise(cost=3))
    assembly_format = "$lhs `,` $rhs attr-dict `:` type($result)"


@irdl_op_definition
class BrightestOp(IRDLOperation):
    """Return the greatest of one or more intensities."""

    name = "pixel.brightest"
    T: ClassVar = INTENSITY
    first = operand_def(T)
    others = var_operand_def(T)
    result = result_def(T)
    traits = traits_def(Pure(), Elementwise(cost=2))
    assembly_format = "$first (`,` $others^)? attr-dict `:` type($result)"


@irdl_op_definition
class OnNegativeOp(IRDLOperation):
    """Run the region on the inverted intensity, and invert what it yields."""

    name = "pixel.on_negative"
    T: ClassVar = INTENSITY
    value = operand_def(T)
    result = result_def(T)
    body = region_def("single_block", entry_args=RangeOf(T).of_length(1))
    traits = traits_def(RecursiveMemoryEffect(), RecursivelySpeculatable())
    assembly_format = "$value attr-dict `:` type($result) $body"

    def verify_(self) -> None:
        terminator = self.body.block.last_op
        if not isinstance(terminator, YieldOp) or terminator.value.type != self.result.type:
            raise VerifyException(f"the region must end in a pixel.yield of {self.result.type}")


@irdl_op_definition
class YieldOp(IRDLOperation):
    """End the region of `pixel.on_negative`."""

    name = "pixel.yield"
    value = operand_def(INTENSITY)
    traits = traits_def(IsTerminator(), HasParent(OnNegativeOp), Pure())
    assembly_format = "$value attr-dict `:` type($value)"


Pixel = Dialect("pixel", [InvertOp, AddOp, BrightestOp, OnNegativeOp, YieldOp])
