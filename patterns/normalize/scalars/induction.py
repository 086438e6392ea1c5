"""Replaces induction variables with closed forms of the loop counter.

for i in range(n):                  for i in range(n):
    A[k] = 0; k += 3        ==>         A[k + 3 * i] = 0
use(k)                              use(k + 3 * max(n, 0))

The closed form wraps at the width of the variable, so it is exact even if the variable overflows.
"""

from xdsl.dialects import arith, scf
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.rewriter import InsertPoint

from vdialects.upstream.types import get_element_bit_width

from ...analysis.index_reader import RING_OPS, LinearReader, is_index_integer
from ...analysis.slices import collect_backward_slice
from ...builder import INDEX, OpBuilder
from ...isl.linear import Linear
from ...values import get_constant_integer
from .control_flow import Phi, collect_phis
from .invariants import LoopInvariants
from .speculation import can_speculate, drop_overflow_flags, try_remove_poison

_MAX_WRAP_AROUND_OPS = 8
"""The limit on the ops that are duplicated to recompute the previous iteration's value."""
_MAX_TERM_COUNT = 64
_MAX_CONSTANT_BITS = 128


def _is_small(expression: Linear) -> bool:
    """Return whether to keep `expression`: sums grow quadratically, and squares exponentially."""
    constant_bits = expression.constant.bit_length()
    return len(expression.terms) <= _MAX_TERM_COUNT and constant_bits <= _MAX_CONSTANT_BITS


class ModularReader(LinearReader):
    """Reads the sums in `loop` modulo the width of their type. Invariant values are leaves."""

    def __init__(self, invariants: LoopInvariants) -> None:
        super().__init__(is_exact=lambda op, expression: _is_small(expression))
        self.invariants = invariants

    def can_read(self, op: Operation) -> bool:
        return op.name in RING_OPS and not self.invariants.is_invariant(op.results[0])


def _cast_signed(value: SSAValue, type: Attribute, build: OpBuilder) -> SSAValue:
    if value.type == type:
        return value
    if INDEX in (value.type, type):
        return build(arith.IndexCastOp, value, type=type)
    is_wider = get_element_bit_width(type) > get_element_bit_width(value.type)
    return build(arith.ExtSIOp if is_wider else arith.TruncIOp, value, type=type)


class _InductionRewriter:
    def __init__(self, loop: scf.ForOp, step: int) -> None:
        self.loop = loop
        self.step = step
        self.counter = loop.body.block.args[0]
        self.invariants = LoopInvariants(loop)
        self.reader = ModularReader(self.invariants)

    def _build_step_count(
        self, stop: SSAValue, step: int, type: Attribute, build: OpBuilder
    ) -> SSAValue:
        """Build `ceil((stop - lower bound) / step)` as a `type`. The difference is not negative."""
        is_wider = get_element_bit_width(type) > get_element_bit_width(stop.type)
        exact_type = type if is_wider else stop.type
        ends = [_cast_signed(end, exact_type, build) for end in (stop, self.loop.lb)]
        count = build(arith.SubiOp, *ends)  # As an unsigned number, it is exact.
        if step > 1:
            division = arith.DivUIOp if stop is self.counter else arith.CeilDivUIOp
            count = build(division, count, build.constant(step, exact_type))
        return _cast_signed(count, type, build)

    def _build_increment(self, increment: Linear, type: Attribute) -> SSAValue:
        build = OpBuilder.at(InsertPoint.before(self.loop), self.loop.location)
        total = build.constant(increment.constant, type)
        for name in increment.names:
            coefficient = build.constant(increment[name], type)
            product = build(arith.MuliOp, self.reader.leaves[name], coefficient)
            total = build(arith.AddiOp, product, total)
        return total

    def try_replace_linear(self, phi: Phi) -> bool:
        """Replace a variable to which each iteration adds an invariant."""
        (initial, yielded), (argument, result) = phi.incoming_values, phi.receivers
        loop, type = self.loop, initial.type
        increment = self.reader.read_index(yielded) - self.reader.read_index(argument)
        terms = [self.reader.leaves[name] for name in increment.names]
        # A poison increment would also reach the first iteration, as `0 * increment`.
        if not (
            all(map(self.invariants.is_invariant, terms)) and all(map(try_remove_poison, terms))
        ):
            return False
        for term in terms:  # This may move the first op of the body, so it precedes `inside`.
            self.invariants.hoist_value(term)
        # An increment that is a multiple of the step needs no division inside the loop.
        is_multiple = not increment.terms and increment.constant % self.step == 0
        divisor = self.step if is_multiple else 1
        inside = OpBuilder.at(InsertPoint.at_start(loop.body.block), loop.location)
        after = OpBuilder.at(InsertPoint.after(loop), loop.location)
        for value, stop, scale, build in (
            (argument, self.counter, divisor, inside),
            (result, after(arith.MaxSIOp, loop.ub, loop.lb), 1, after),
        ):
            count = self._build_step_count(stop, self.step // scale, type, build)
            offset = build(arith.MuliOp, count, self._build_increment(increment // scale, type))
            closed_form = build(arith.AddiOp, initial, offset)
            closed_form.name_hint = value.name_hint
            value.replace_all_uses_with(closed_form)
        return True

    def try_replace_wrap_around(self, phi: Phi) -> bool:
        """Replace a variable that holds a function of the previous iteration's counter.

        for i in range(n): use(p); p = i   ==>   for i in range(n): use(p if i == 0 else i - 1)
        """
        loop, (initial, yielded), (argument, _) = self.loop, phi.incoming_values, phi.receivers
        inputs = collect_backward_slice(
            [yielded], lambda op: op.parent is loop.body.block and can_speculate(op)
        )
        varying = [value for value in inputs.leaves if loop.is_ancestor(value.owner)]
        if varying != [self.counter] or len(inputs.ops) > _MAX_WRAP_AROUND_OPS:
            return False
        build = OpBuilder.at(InsertPoint.at_start(loop.body.block), loop.location)
        previous: dict[SSAValue, SSAValue] = {
            self.counter: build(arith.SubiOp, self.counter, loop.step)
        }
        for op in inputs.ops:
            drop_overflow_flags(build.insert(op.clone(previous)))
        is_first = build.compare("eq", self.counter, loop.lb)
        argument.replace_all_uses_with(build.select(is_first, initial, previous[yielded]))
        return True


def _replace_in_loop(loop: scf.ForOp) -> bool:
    phis = [phi for phi in collect_phis(loop) if is_index_integer(phi.receivers[0])]
    # With an unknown step, the iteration number would cost a division in each iteration.
    if not phis or (step := get_constant_integer(loop.step) or 0) <= 0:
        return False
    rewriter = _InductionRewriter(loop, step)
    others = [phi for phi in phis if not rewriter.try_replace_linear(phi)]
    wrapped = list(map(rewriter.try_replace_wrap_around, others))
    return len(others) < len(phis) or any(wrapped)


def replace_induction_variables(function: Operation) -> bool:
    """Replace the induction variables of `function`. Return whether there were any.

    Inner loops come first, so that a variable that runs through one advances by an invariant.
    """
    loops = [op for op in function.walk(region_first=True) if isinstance(op, scf.ForOp)]
    return any(list(map(_replace_in_loop, loops)))
