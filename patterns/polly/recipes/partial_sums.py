"""Prices and emits the sum of a vector of narrow terms into fewer, wider lanes.

s += reduce(ext(a[0:32]) * ext(b[0:32]))   =>   s += reduce(partial_sum(0, a[0:32], b[0:32]))
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from math import ceil

from xdsl.dialects import arith
from xdsl.dialects.builtin import IntegerType, VectorType
from xdsl.ir import Operation, SSAValue

from vdialects import polly
from vdialects.upstream.types import get_lane_count

from ...analysis.op_costs import Port
from ...analysis.sum_terms import SumTerm
from ...builder import OpBuilder
from ...lane_intrinsics import find_dot_intrinsics
from ...machine import Machine
from ...vector.permute import permute
from ..scop.reductions import Reduction

_WIDENING_OP_COUNT = 4
"""To add the 32-bit sums of one register in 64 bits."""


def _select_instruction(term: SumTerm, machine: Machine) -> tuple[str, int]:
    """Return the kind of `polly.partial_sum` for `term`, and the lane width of its operands."""
    signed_count = sum(x.is_signed for x in term.operands)
    if any(x.bit_width > 8 for x in term.operands):
        return "signed", 16
    if term.kind != "product" and not signed_count:
        return "distance", 8
    kind = ("unsigned", "mixed", "signed")[signed_count]
    if machine.architecture == "aarch64":
        return "signed" if term.kind == "value" else kind, 8
    return (kind, 8) if (kind, 8) in find_dot_intrinsics(machine) else ("signed", 16)


@dataclass(frozen=True)
class PartialSum:
    """The recipe for a `reduction` of narrow terms whose lanes all update one element."""

    reduction: Reduction
    lane_count: int
    machine: Machine
    is_floor: bool = False
    """Price LLVM's own code instead, which finds fewer such sums and fills less of a register."""

    def is_applicable(self) -> bool:
        if self.is_floor and (
            self.reduction.bit_width > 32 or any(t.kind == "value" for t in self.reduction.terms)
        ):
            return False
        return (
            bool(self.reduction.terms)
            and self.lane_count.bit_count() == 1
            and self._count_sum_lanes() >= 2
        )

    def _count_sum_lanes(self) -> int:
        width = min(_select_instruction(term, self.machine)[1] for term in self.reduction.terms)
        return self.lane_count * width // self.reduction.bit_width

    def count_accumulators(self) -> int:
        return ceil(self._count_sum_lanes() * self.reduction.bit_width / self.machine.vector_bits)

    def estimate_costs(self) -> Iterator[tuple[Operation, Port, float]]:
        """Yield each op of the statement that the recipe replaces, with its new instructions."""
        yield self.reduction.combine, "simple", 0
        for term in self.reduction.terms:
            kind, width = _select_instruction(term, self.machine)
            priced_width = self.reduction.bit_width if self.is_floor else width
            count = ceil(self.lane_count * priced_width / self.machine.vector_bits)
            for op in (*term.ops, *(cast for x in term.operands for cast in x.casts)):
                yield op, "simple", 0
            for operand in term.operands:
                yield operand.casts[-1], "shuffle", count * (operand.bit_width < width)
            root = (term.ops or term.operands[0].casts)[0]
            yield root, "multiply", count
            if kind != "distance" and self.reduction.bit_width > 32:
                yield root, "simple", count * (1 + _WIDENING_OP_COUNT)
            elif kind == "distance" or ("mixed", 8) not in find_dot_intrinsics(self.machine):
                yield root, "simple", count  # With VNNI, a product also accumulates.

    def emit_sum(self, get_operand: Callable[[SSAValue], SSAValue], build: OpBuilder) -> SSAValue:
        """Return lanes with the sum of the terms. `get_operand` gives 0 in inactive lanes."""
        total: SSAValue | None = None
        for term in self.reduction.terms:
            sums = self._emit_term(term, get_operand, build)
            while (count := get_lane_count(sums.type)) > self._count_sum_lanes():
                halves = (range(start, start + count // 2) for start in (0, count // 2))
                sums = build(arith.AddiOp, *(permute([sums], half, build) for half in halves))
            if term.is_negated:
                total = build(arith.SubiOp, total or build.constant(0, sums.type), sums)
            else:
                total = sums if total is None else build(arith.AddiOp, total, sums)
        assert total is not None
        return total

    def _emit_term(
        self, term: SumTerm, get_operand: Callable[[SSAValue], SSAValue], build: OpBuilder
    ) -> SSAValue:
        kind, width = _select_instruction(term, self.machine)
        narrow = VectorType(IntegerType(width), [self.lane_count])

        @cache
        def extend(source: SSAValue, is_signed: bool) -> SSAValue:
            lanes, cast = get_operand(source), arith.ExtSIOp if is_signed else arith.ExtUIOp
            return lanes if lanes.type == narrow else build(cast, lanes, type=narrow)

        factors = sorted(term.operands, key=lambda operand: operand.is_signed)
        operands = [extend(operand.source, operand.is_signed) for operand in factors]
        if term.kind == "value":  # Its distance from 0, or its product with 1.
            operands.insert(0, build.constant(int(kind != "distance"), narrow))
        sum_width = self.reduction.bit_width
        type = VectorType(IntegerType(sum_width), [self.lane_count * width // sum_width])
        return build(polly.PartialSumOp, build.constant(0, type), *operands, kind=kind)
