"""Finds the `scf.for` bounds that give the trip count of a counted `scf.while`."""

from dataclasses import dataclass

from xdsl.dialects import arith, memref, scf
from xdsl.ir import BlockArgument, SSAValue
from xdsl.rewriter import InsertPoint

from vdialects.upstream.types import get_element_bit_width

from ...analysis.index_reader import is_index_integer
from ...analysis.ranges import Interval, RangeAnalysis, get_signed_range
from ...analysis.slices import collect_backward_slice
from ...attributes import read_attribute
from ...builder import OpBuilder
from ...isl.linear import Linear
from ...values import find_defining_op
from .control_flow import get_terminator
from .induction import ModularReader
from .invariants import LoopInvariants

_SWAPPED_ORDERS = str.maketrans("lg", "gl")


@dataclass(frozen=True)
class ExitTest:
    """Iteration `n` continues if `counter + offset`, at `n * step`, has `predicate` to `bound`."""

    counter: BlockArgument
    offset: int
    step: int
    predicate: str
    bound: SSAValue
    has_no_signed_wrap: bool


@dataclass(frozen=True)
class CountedRange:
    """The bounds of an `scf.for` that has the trip count of a `while` loop."""

    lower: SSAValue
    upper: SSAValue
    step: SSAValue
    preconditions: list[tuple[SSAValue, SSAValue]]
    """Pairs that must be tested to be in signed ascending order, or the counter may wrap."""
    counter: BlockArgument | None
    """The argument of the `while` loop that takes the values of the range, if there is one."""


class _WhileReader(ModularReader):
    """Reads both regions of a `while` loop in terms of the arguments of the first."""

    def __init__(self, loop: scf.WhileOp, invariants: LoopInvariants) -> None:
        super().__init__(invariants)
        forwarded = get_terminator(loop.before_region.block).operands[1:]
        self.forwarded = dict[SSAValue, SSAValue](
            zip(loop.after_region.block.args, forwarded, strict=True)
        )

    def read_leaf(self, value: SSAValue) -> Linear:
        if value in self.forwarded:
            return self.read_index(self.forwarded[value])
        return super().read_leaf(value)

    def has_no_signed_wrap(self, value: SSAValue) -> bool:
        """Return whether all the arithmetic that this reader reads in `value` has `nsw`."""
        inputs = collect_backward_slice([value], self.can_read)
        forwarded = [self.forwarded[leaf] for leaf in inputs.leaves if leaf in self.forwarded]
        return all(map(self.has_no_signed_wrap, forwarded)) and all(
            isinstance(flags := op.properties.get("overflowFlags"), arith.IntegerOverflowAttr)
            and arith.IntegerOverflowFlag.NSW in flags.data
            for op in inputs.ops
        )


def find_exit_test(loop: scf.WhileOp) -> ExitTest | None:
    """Return the test of a constant-step counter that ends `loop`, and hoist its bound."""
    before, latch = loop.before_region.block, get_terminator(loop.after_region.block)
    compare = find_defining_op(get_terminator(before).operands[0], "arith.cmpi")
    if compare is None or not is_index_integer(compare.operands[0]):
        return None
    predicate = arith.CMPI_COMPARISON_OPERATIONS[
        int(read_attribute(compare.properties["predicate"]))
    ]
    (tested, bound), invariants = compare.operands, LoopInvariants(loop)
    if invariants.is_invariant(tested):
        tested, bound, predicate = bound, tested, predicate.translate(_SWAPPED_ORDERS)
    reader = _WhileReader(loop, invariants)
    expression = reader.read_index(tested)
    if not invariants.is_invariant(bound) or list(expression.terms.values()) != [1]:
        return None
    counter = reader.leaves[expression.names[0]]
    if not isinstance(counter, BlockArgument) or counter.block is not before:
        return None
    following = latch.operands[counter.index]
    step = reader.read_index(following) - expression.variable_part
    if step.terms or not 0 < abs(step.constant) < 1 << get_element_bit_width(tested.type) - 2:
        return None
    has_flags = reader.has_no_signed_wrap(tested) and reader.has_no_signed_wrap(following)
    bound = invariants.hoist_value(bound)
    return ExitTest(counter, expression.constant, step.constant, predicate, bound, has_flags)


def build_counted_range(
    loop: scf.WhileOp, test: ExitTest, *, counts_last_test: bool
) -> CountedRange | None:
    """Build, before `loop`, a range with an element for each time that `test` holds.

    With `counts_last_test`, it has one more element, as the body of a `do`-`while` loop needs.
    """
    is_ascending, stride = test.step > 0, abs(test.step)
    is_inequality = test.predicate == "ne" and stride == 1
    if not is_inequality and test.predicate[1] != ("l" if is_ascending else "g"):
        return None
    build, type = OpBuilder.at(InsertPoint.before(loop), loop.location), test.bound.type

    def build_sum(value: SSAValue, addend: int) -> SSAValue:
        return build(arith.AddiOp, value, build.constant(addend, type)) if addend else value

    def require_margin(value: SSAValue, margin: int, *, is_above: bool) -> None:
        """Require that `margin` more numbers lie above or below `value`."""
        if margin:
            limit = build.constant(maximum - margin if is_above else minimum + margin, type)
            preconditions.append((value, limit) if is_above else (limit, value))

    is_unsigned, is_inclusive = test.predicate[0] == "u", test.predicate[1:] in ("le", "ge")
    minimum, maximum = get_signed_range(get_element_bit_width(type))
    minimum = 0 if is_unsigned else minimum
    first = build_sum(loop.operands[test.counter.index], test.offset)
    preconditions = [(build.constant(0, type), x) for x in (first, test.bound) if is_unsigned]
    overshoot = 0 if test.has_no_signed_wrap and not is_unsigned else stride - 1
    require_margin(test.bound, overshoot + is_inclusive, is_above=is_ascending)
    stop = build_sum(test.bound, is_inclusive * (1 if is_ascending else -1))
    # A descending counter takes as many steps as one that ascends over the same interval.
    lower, upper = (first, stop) if is_ascending else (stop, first)
    if is_inequality:
        preconditions.append((lower, upper))
    if counts_last_test:
        require_margin(first, stride, is_above=not is_ascending)
        previous = build_sum(first, -test.step)
        if is_ascending:
            lower, upper = previous, build(arith.MaxSIOp, stop, first)
        else:
            lower, upper = build(arith.MinSIOp, stop, first), previous
    is_counter = is_ascending and test.offset == counts_last_test * stride
    step = build.constant(stride, type)
    unproved = [pair for pair in preconditions if not _is_always_ascending(pair)]
    return CountedRange(lower, upper, step, unproved, test.counter if is_counter else None)


class _CounterRangeAnalysis(RangeAnalysis):
    """Also knows that a size is not negative, and that a counter is below its upper bound."""

    def read_leaf(self, value: SSAValue) -> Interval | None:
        if (limits := super().read_leaf(value)) is None:
            return None
        is_first_argument = isinstance(value, BlockArgument) and value.index == 0
        if is_first_argument and isinstance(loop := value.owner.parent_op(), scf.ForOp):
            lower, upper = (self.read_value(bound) or limits for bound in (loop.lb, loop.ub))
            return lower[0], upper[1] - 1
        return (0, limits[1]) if isinstance(value.owner, memref.DimOp) else limits


def _is_always_ascending(pair: tuple[SSAValue, SSAValue]) -> bool:
    lhs, rhs = map(_CounterRangeAnalysis().read_value, pair)
    return lhs is not None and rhs is not None and lhs[1] <= rhs[0]
