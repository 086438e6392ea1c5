"""Finds reductions: updates of an element that may be reordered."""

from dataclasses import dataclass
from functools import cached_property

from xdsl.dialects import arith
from xdsl.dialects.builtin import IntegerType
from xdsl.dialects.utils import FastMathAttrBase
from xdsl.ir import Attribute, Operation, SSAValue

from vdialects import polly
from vdialects.upstream.types import get_element_bit_width

from ...analysis.reduction_kinds import SUBTRACTIONS, get_reduction_kind
from ...analysis.sum_terms import SUM_WIDTHS, SumTerm, match_sum
from ...engine.flags import POISON_GENERATING_FLAGS
from ...isl.sets import parse_subscripts
from .lanes import has_constant_offset


@dataclass(frozen=True)
class Reduction:
    """The load, combining op and store with which a statement updates one element."""

    kind: str
    load: polly.LoadOp
    combine: Operation
    store: polly.StoreOp

    @property
    def contribution(self) -> SSAValue:
        lhs, rhs = self.combine.operands
        return rhs if lhs is self.load.result else lhs

    @property
    def flags(self) -> Attribute | None:
        """The fast-math flags without `nnan` and `ninf`: the identity may be infinite or NaN."""
        flags = self.combine.properties.get("fastmath")
        return (
            type(flags)(tuple(f for f in flags.data if f.value not in POISON_GENERATING_FLAGS))
            if isinstance(flags, FastMathAttrBase)
            else None
        )

    @property
    def bit_width(self) -> int:
        return get_element_bit_width(self.contribution.type)

    @cached_property
    def terms(self) -> list[SumTerm]:
        """The terms of the contribution, if this is a wider sum of 8- or 16-bit integers."""
        is_sum = isinstance(self.combine, arith.AddiOp | arith.SubiOp)
        if not is_sum or self.contribution.type not in [IntegerType(n) for n in SUM_WIDTHS]:
            return []
        return match_sum(self.contribution, isinstance(self.combine, arith.SubiOp)) or []


def find_reductions(statement: polly.StatementOp) -> list[Reduction]:
    stores = [op for op in statement.walk() if isinstance(op, polly.StoreOp)]
    reductions = (_match_reduction(store) for store in stores if store.parent_op() is statement)
    return [
        r for r in reductions if r and (len(stores) == 1 or _has_exclusive_element(r, statement))
    ]


def is_reduction_step(op: Operation) -> bool:
    """Return whether `op` is the `combine` of a reduction in its statement."""
    store, statement = op.results[0].get_user_of_unique_use(), op.parent_op()
    if not isinstance(store, polly.StoreOp) or not isinstance(statement, polly.StatementOp):
        return False
    return any(reduction.combine is op for reduction in find_reductions(statement))


def _match_reduction(store: polly.StoreOp) -> Reduction | None:
    combine = store.value.owner
    if store.indirect or not isinstance(combine, Operation) or not store.value.has_one_use():
        return None
    if (kind := get_reduction_kind(combine)) is None:
        return None
    for operand in combine.operands[: 1 if combine.name in SUBTRACTIONS else 2]:
        load = operand.owner
        if (
            isinstance(load, polly.LoadOp)
            and operand.has_one_use()
            and (load.array, load.subscripts) == (store.array, store.subscripts)
        ):
            return Reduction(kind, load, combine, store)
    return None


def _has_exclusive_element(reduction: Reduction, statement: polly.StatementOp) -> bool:
    """Return whether no other access of the same instance can alias the reduction's element."""
    subscripts = parse_subscripts(reduction.store.subscripts.data)
    return all(
        has_constant_offset(subscripts, parse_subscripts(op.subscripts.data))
        for op in statement.walk()
        if isinstance(op, polly.AccessOp)
        and op.array is reduction.store.array
        and op not in (reduction.load, reduction.store)
    )
