"""Inserts each check before its op, or hoists it before the enclosing loop or branch.

for i in range(a, b):              require(a >= b or 0 <= a + 1 and b < len(A))
    require(0 <= i + 1 < len(A))   for i in range(a, b):
    A[i + 1] = 0                       A[i + 1] = 0
"""

from collections.abc import Sequence

from xdsl.dialects import arith, cf, func, llvm, scf
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.rewriter import InsertPoint

from vdialects.errors import format_location
from vdialects.upstream.types import get_element_bit_width

from ..builder import INDEX, OpBuilder
from ..llvm_builder.global_data import build_string_pointer
from ..runtime.library import REQUIRE, call_runtime
from ..values import get_constant_integer
from .folding import Condition, FoldingBuilder, Index, fold_constant

_MAX_DEPTH = 16
_MAY_NOT_RETURN = (cf.AssertOp, func.CallOp, llvm.CallOp)

Recurrence = tuple[Index, Index]
"""A value in the first iteration, and its step from one iteration to the next."""


class CheckEmitter:
    """Emits the checks of one block in program order, without duplicates."""

    def __init__(self, block: Block) -> None:
        self.fold = FoldingBuilder(OpBuilder.at(InsertPoint.at_start(block)))
        self._required: set[Condition] = {True}

    def set_insertion_point(self, op: Operation) -> FoldingBuilder:
        """Move the insertion point to just before `op`, and return the builder."""
        self.fold.build = OpBuilder.at(InsertPoint.before(op), op.location)
        return self.fold

    def require_condition(self, condition: Condition, op: Operation, cause: str) -> None:
        """Emit a check that fails with the location of `op` and `cause` if `condition` is false."""
        if condition not in self._required:
            self._required.add(condition)
            build = self.fold.build
            message = build_string_pointer(f"{format_location(op)}: {cause}", op, build)
            call_runtime(REQUIRE, [self.fold.materialize_value(condition), message], None, build)


class HoistScope:
    """A region of `op` whose checks may be hoisted before `op`, through the emitter `outer`."""

    def __init__(self, op: Operation, outer: CheckEmitter) -> None:
        self.op, self.outer = op, outer
        self._recurrences: dict[SSAValue, Recurrence | None] = {}

    @property
    def last_iteration(self) -> Index:
        """The trip count minus one, as an unsigned number."""
        return 0

    def require_condition(self, condition: Condition, op: Operation, cause: str) -> None:
        """Emit a check before `self.op` that fails if the region runs and `condition` is false."""
        raise NotImplementedError

    def _analyze_argument(self, value: SSAValue) -> Recurrence | None:
        return None

    def is_invariant(self, value: SSAValue) -> bool:
        return not self.op.is_ancestor(value.owner)

    def _extend_to_index(self, value: SSAValue) -> Index:
        fold = self.outer.fold
        if value.type == INDEX or isinstance(fold_constant(value), int):
            return fold_constant(value)
        return fold.get_or_build(
            (INDEX, value), lambda: fold.build(arith.IndexCastOp, value, type=INDEX)
        )

    def find_recurrence(self, value: SSAValue, depth: int = _MAX_DEPTH) -> Recurrence | None:
        """Return `value`, sign-extended to 64 bits, as a linear recurrence, or None."""
        if value not in self._recurrences:
            is_supported = depth > 0 and get_element_bit_width(value.type) <= 64
            self._recurrences[value] = (
                self._analyze_value(value, depth - 1) if is_supported else None
            )
        return self._recurrences[value]

    def _analyze_value(self, value: SSAValue, depth: int) -> Recurrence | None:
        op, fold = value.owner, self.outer.fold
        if get_constant_integer(value) is not None or self.is_invariant(value):
            return self._extend_to_index(value), 0
        if not isinstance(op, Operation):
            return self._analyze_argument(value)
        if op.name in ("arith.index_cast", "arith.extsi"):
            is_extension = get_element_bit_width(op.operands[0].type) <= get_element_bit_width(
                value.type
            )
            return self.find_recurrence(op.operands[0], depth) if is_extension else None
        # A narrow sum that overflows differs from the sum of its extended operands, despite flags.
        if (
            op.name not in ("arith.addi", "arith.subi", "arith.muli")
            or get_element_bit_width(value.type) != 64
        ):
            return None
        lhs, rhs = (self.find_recurrence(operand, depth) for operand in op.operands)
        if lhs is None or rhs is None:
            return None
        if op.name == "arith.addi":
            return fold.add_terms(lhs[0], rhs[0]), fold.add_terms(lhs[1], rhs[1])
        if op.name == "arith.subi":
            return fold.subtract_term(lhs[0], rhs[0]), fold.subtract_term(lhs[1], rhs[1])
        (start, slope), (factor, factor_slope) = (rhs, lhs) if lhs[1] == 0 else (lhs, rhs)
        if factor_slope != 0:
            return None
        return fold.multiply_factors(start, factor), fold.multiply_factors(slope, factor)

    def find_recurrences(self, values: Sequence[SSAValue]) -> list[Recurrence] | None:
        recurrences = [r for value in values if (r := self.find_recurrence(value)) is not None]
        return recurrences if len(recurrences) == len(values) else None


class _LoopScope(HoistScope):
    """The body of an `scf.for`, which runs once for each value of the induction variable."""

    def __init__(self, op: scf.ForOp, step: int, outer: CheckEmitter) -> None:
        super().__init__(op, outer)
        self.loop, self.step = op, step

    @property
    def last_iteration(self) -> Index:
        fold, lower, upper = (
            self.outer.fold,
            self._extend_to_index(self.loop.lb),
            self._extend_to_index(self.loop.ub),
        )
        span = fold.subtract_term(fold.subtract_term(upper, 1), lower)
        return span if self.step == 1 else fold.apply_op(arith.DivUIOp, span, self.step)

    def require_condition(self, condition: Condition, op: Operation, cause: str) -> None:
        if condition is not True:
            fold = self.outer.fold
            is_empty = fold.compare_indices(
                "sle", self._extend_to_index(self.loop.ub), self._extend_to_index(self.loop.lb)
            )
            self.outer.require_condition(fold.build_or(is_empty, condition), op, cause)

    def _analyze_argument(self, value: SSAValue) -> Recurrence | None:
        is_counter = value is self.loop.body.block.args[0]
        return (self._extend_to_index(self.loop.lb), self.step) if is_counter else None


class _BranchScope(HoistScope):
    """A branch of an `scf.if`. Checks in both branches would stop LLVM from merging them."""

    def __init__(self, op: scf.IfOp, is_then: bool, outer: CheckEmitter) -> None:
        super().__init__(op, outer)
        self.condition, self.is_then = op.cond, is_then

    def require_condition(self, condition: Condition, op: Operation, cause: str) -> None:
        if condition is not True:
            fold, is_skipped = self.outer.fold, self.condition
            if self.is_then:
                is_skipped = fold.apply_op(arith.XOrIOp, is_skipped, True)
            # `condition` comes first, since a branch on it is predictable.
            self.outer.require_condition(
                fold.apply_op(arith.OrIOp, condition, is_skipped), op, cause
            )


def _has_store(region: Region) -> bool:
    return any(op.name == "memref.store" for block in region.blocks for op in block.ops)


def find_hoist_scope(op: Operation, region: Region, outer: CheckEmitter) -> HoistScope | None:
    """Return the scope for hoisting checks out of `region`, or None if they must stay inside.

    They must stay if `region` may exit early.
    """
    scope = None
    if isinstance(op, scf.IfOp) and all(map(_has_store, op.regions)):
        scope = _BranchScope(op, region is op.true_region, outer)
    elif isinstance(op, scf.ForOp) and (step := get_constant_integer(op.step)) and step > 0:
        scope = _LoopScope(op, step, outer) if get_element_bit_width(op.lb.type) <= 64 else None
    can_exit_early = scope and any(isinstance(inner, _MAY_NOT_RETURN) for inner in region.walk())
    return None if can_exit_early else scope
