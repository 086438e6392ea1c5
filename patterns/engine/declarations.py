"""Reads the types and segments that an op's definition declares for its operands and results."""

from collections.abc import Sequence
from functools import cache
from itertools import islice
from typing import Any, cast

from xdsl.dialects.builtin import DenseArrayBase, i32
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.irdl import (
    AnyAttr,
    AttrConstraint,
    AttrSizedOperandSegments,
    InferenceContext,
    IRDLOperation,
    RangeLengthConstraint,
    RangeVarConstraint,
    Variadicity,
)

from ..attributes import read_attribute
from ..properties import list_definitions

SEGMENT_SIZES = AttrSizedOperandSegments.attribute_name


@cache
def has_segment_sizes(cls: type[Operation]) -> bool:
    return issubclass(cls, IRDLOperation) and any(
        isinstance(option, AttrSizedOperandSegments) for option in cls.get_irdl_definition().options
    )


def split_operands(op: Operation) -> list[tuple[SSAValue, ...]]:
    """Return the operands of `op` for each operand definition."""
    operands = iter(op.operands)
    sizes = read_attribute(op.get_attr_or_prop(SEGMENT_SIZES))
    return [tuple(islice(operands, size)) for size in sizes]


def create_segment_sizes(
    cls: type[Operation], operand_count: int, sizes: Sequence[int] | None
) -> Attribute:
    """Return `sizes` as an attribute. By default, the first variadic operand takes the surplus."""
    if sizes is None:
        assert issubclass(cls, IRDLOperation)
        definitions = cls.get_irdl_definition().operands
        sizes = [int(operand.variadicity is Variadicity.SINGLE) for _, operand in definitions]
        sizes[sizes.index(0)] = operand_count - sum(sizes)
    return DenseArrayBase.from_list(i32, sizes)


@cache
def get_result_count(cls: type[Operation]) -> int | None:
    """Return the number of results of `cls`, or None if it varies or is not declared."""
    if not issubclass(cls, IRDLOperation):
        return None
    results = cls.get_irdl_definition().results
    is_fixed = all(result.variadicity is Variadicity.SINGLE for _, result in results)
    return len(results) if is_fixed else None


@cache
def list_type_constraints(cls: type[Operation], kind: str, index: int) -> list[AttrConstraint]:
    """Return the alternative constraints on the type at `index` among the "operands" or "results".

    A value from the first variadic or optional one onwards may have any type.
    """
    constraints: list[AttrConstraint] = []
    for definition in list_definitions(cls):
        values: list[Any] = [value for _, value in getattr(definition, kind)[: index + 1]]
        is_fixed = len(values) > index and all(v.variadicity is Variadicity.SINGLE for v in values)
        constraint: Any = values[index].constr if is_fixed else None
        while isinstance(constraint, RangeLengthConstraint | RangeVarConstraint):
            constraint = cast(Any, constraint).constraint
        constraint = getattr(constraint, "constr", None)
        # A dialect's own constraint may read variables that only the other operands bind.
        is_standard = constraint.__class__.__module__.startswith("xdsl.irdl")
        constraints.append(constraint if is_standard else AnyAttr())
    return constraints or [AnyAttr()]


@cache
def find_declared_type(cls: type[Operation], kind: str, index: int) -> Attribute | None:
    """Return the only type that `cls` allows at `index` among its "operands" or "results"."""
    types = {
        constraint.infer(InferenceContext()) if constraint.can_infer(set()) else None
        for constraint in list_type_constraints(cls, kind, index)
    }
    return types.pop() if len(types) == 1 else None
