"""Builds ops at an insertion point."""

from collections.abc import Sequence

from xdsl.builder import Builder
from xdsl.dialects import arith
from xdsl.dialects.builtin import (
    IndexType,
    LocationAttr,
    i1,
)
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.rewriter import InsertPoint

from vdialects.upstream.types import (
    replace_element_type,
)

from .attributes import Number, create_constant_attribute
from .properties import create_op_from_data

INDEX = IndexType()


class OpBuilder:
    """Inserts ops through an xDSL builder or rewriter, and sets `location` on each."""

    def __init__(self, builder: Builder, location: LocationAttr | None = None) -> None:
        self.builder = builder
        self.location = location

    @staticmethod
    def at(point: InsertPoint, location: LocationAttr | None = None) -> OpBuilder:
        """Return a builder that inserts at `point`."""
        return OpBuilder(Builder(point), location)

    def into(self, block: Block) -> OpBuilder:
        """Return a builder that appends to `block`, whose parent op is not yet inserted."""
        return OpBuilder.at(InsertPoint.at_end(block), self.location)

    def insert(self, op: Operation) -> Operation:
        """Insert `op`, which was created elsewhere, and return it."""
        if self.location is not None:
            op.location = self.location
        return self.builder.insert(op)

    def op(
        self,
        cls: type[Operation],
        operands: Sequence[SSAValue] = (),
        types: Sequence[Attribute] = (),
        **properties: object,
    ) -> Operation:
        """Build an op of class `cls`, omitting the properties that are None.

        A property or attribute may be Python data, which takes the form that `cls` declares.
        """
        op = create_op_from_data(cls, operands, types, properties, self.location)
        return self.builder.insert(op)

    def __call__(
        self,
        cls: type[Operation],
        *operands: SSAValue,
        type: Attribute | None = None,
        **properties: object,
    ) -> SSAValue:
        """Build an op and return its only result. `type` defaults to the first operand's."""
        result_type = operands[0].type if type is None else type
        op = create_op_from_data(cls, operands, (result_type,), properties, self.location)
        (result,) = self.builder.insert(op).results
        return result

    def constant(self, value: Number | Sequence[Number], type: Attribute = INDEX) -> SSAValue:
        """Build an `arith.constant`. Integers wrap, and one number is splat over a vector."""
        return self(arith.ConstantOp, type=type, value=create_constant_attribute(value, type))

    def compare(self, predicate: str, lhs: SSAValue, rhs: SSAValue) -> SSAValue:
        """Build an `arith.cmpi` with the named `predicate`."""
        predicate_index = arith.CMPI_COMPARISON_OPERATIONS.index(predicate)
        return self(
            arith.CmpiOp,
            lhs,
            rhs,
            type=replace_element_type(lhs.type, i1),
            predicate=predicate_index,
        )

    def select(self, condition: SSAValue, if_true: SSAValue, if_false: SSAValue) -> SSAValue:
        """Build an `arith.select`."""
        return self(arith.SelectOp, condition, if_true, if_false, type=if_true.type)


NO_SIGNED_WRAP = arith.IntegerOverflowAttr([arith.IntegerOverflowFlag.NSW])


def move_region(region: Region) -> Region:
    """Move the blocks of `region` to a new region, and return the new region."""
    new_region = Region()
    region.move_blocks(new_region)
    return new_region
