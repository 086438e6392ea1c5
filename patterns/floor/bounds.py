"""Emits one test, before a loop nest, that its subscripts stay inside their arrays.

If the test fails, a slow copy of the nest runs. So it covers only the accesses for which a failure
most likely means an error: not `A[i - 1]` under a condition on data, which may exclude `i = 0`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from xdsl.dialects import arith, memref, scf
from xdsl.ir import Block, Operation, SSAValue

from vdialects.upstream.llvm.ops import FreezeOp

from ..analysis.slices import collect_backward_slice
from ..checks.folding import Condition, FoldingBuilder
from ..checks.limits import ArrayBoundsTable
from .comparisons import split_condition
from .intervals import Interval, IntervalEmitter


@dataclass(frozen=True)
class _Guards:
    """What the conditions around a block may exclude."""

    intervals: IntervalEmitter
    counters: frozenset[SSAValue] = frozenset()
    """The counters of the enclosing loops."""
    compared: frozenset[SSAValue] = frozenset()
    """The counters that a condition reads, in a way that `intervals` does not reflect."""
    conditional: frozenset[SSAValue] | None = None
    """The counters for some values of which the block may not run. None if it always runs."""

    def add_condition(self, counters: frozenset[SSAValue]) -> _Guards:
        return replace(self, conditional=counters.union(self.conditional or ()))

    def can_reach_ends(self, subscript: Interval) -> bool:
        """Return whether the block is likely to run with `subscript` at its extremes."""
        if not self.compared.isdisjoint(subscript.directions):
            return False
        if self.conditional is None or not subscript.has_offset:
            return True
        return not self.conditional.issuperset(subscript.directions)


class NestBoundsTest:
    def __init__(self, nest: Operation, limits: ArrayBoundsTable, fold: FoldingBuilder) -> None:
        self.nest, self.limits, self.fold = nest, limits, fold
        self.covered: list[Operation] = []
        """The accesses that need no check if the test passes."""

    def emit_test(self) -> Condition:
        return self._test_op(self.nest, _Guards(IntervalEmitter(self.nest, self.fold)))

    def _test_block(self, block: Block, guards: _Guards) -> Condition:
        return self.fold.build_and([self._test_op(op, guards) for op in block.ops])

    def _test_op(self, op: Operation, guards: _Guards) -> Condition:
        match op:
            case memref.LoadOp() | memref.StoreOp():
                return self._test_access(op, guards)
            case scf.ForOp():
                return self._test_loop(op, guards)
            case scf.IfOp():
                return self._test_branches(op, guards)
            case scf.WhileOp():
                return self._test_while_loop(op, guards)
            case _:
                blocks = [block for region in op.regions for block in region.blocks]
                inner = guards.add_condition(guards.counters) if blocks else guards
                return self.fold.build_and([self._test_block(block, inner) for block in blocks])

    def _test_loop(self, loop: scf.ForOp, guards: _Guards) -> Condition:
        counter = loop.body.block.args[0]
        start, stop = map(guards.intervals.find_interval, (loop.lb, loop.ub))
        if start is None or stop is None:
            guards = guards.add_condition(guards.counters)
        elif outer := frozenset([*start.directions, *stop.directions]):
            guards = guards.add_condition(outer)
        guards = replace(guards, counters=guards.counters | {counter})
        is_inside = self._test_block(loop.body.block, guards)
        if is_inside is True or loop is self.nest or start is None or stop is None:
            return is_inside
        fold = self.fold
        is_empty = [fold.compare_indices("sle", stop.high, start.low)]
        is_empty += map(guards.intervals.emit_validity_test, (start, stop))
        return fold.build_or(fold.build_and(is_empty), is_inside)

    def _test_branches(self, branch: scf.IfOp, guards: _Guards) -> Condition:
        fold, tests = self.fold, list[Condition]()
        for region in filter(lambda region: region.blocks, branch.regions):
            holds = region is branch.true_region
            if self.nest.is_ancestor(branch.cond.owner):
                tests.append(self._test_guarded_block(region.block, branch.cond, holds, guards))
            elif (is_inside := self._test_block(region.block, guards)) is not True:
                is_skipped = fold.apply_op(FreezeOp, branch.cond)
                is_skipped = fold.apply_op(arith.XOrIOp, is_skipped, True) if holds else is_skipped
                tests.append(fold.build_or(is_skipped, is_inside))
        return fold.build_and(tests)

    def _test_while_loop(self, loop: scf.WhileOp, guards: _Guards) -> Condition:
        guards = guards.add_condition(guards.counters)
        before, after = loop.before_region.block, loop.after_region.block
        condition, *forwarded = list(before.ops)[-1].operands
        aliases = dict[SSAValue, SSAValue](zip(after.args, forwarded, strict=True))
        is_inside = self._test_guarded_block(after, condition, True, guards, aliases)
        return self.fold.build_and([self._test_block(before, guards), is_inside])

    def _test_guarded_block(
        self,
        block: Block,
        condition: SSAValue,
        holds: bool,
        guards: _Guards,
        aliases: Mapping[SSAValue, SSAValue] = {},
    ) -> Condition:
        """Test `block`, which runs if `condition` equals `holds`. `aliases` maps its arguments."""
        if not any(isinstance(op, memref.LoadOp | memref.StoreOp) for op in block.walk()):
            return True
        fold, intervals = self.fold, guards.intervals
        narrowed: dict[SSAValue, Interval] = {}
        unread: list[SSAValue] = []
        for part in split_condition(condition, holds):
            if isinstance(part, SSAValue):
                unread.append(part)
            elif found := intervals.apply_inequality(part):
                narrowed |= found
                intervals = intervals.assume_intervals(found)
            else:
                unread += part.lesser, part.greater
        renamed = {alias: narrowed[x] for alias, x in aliases.items() if x in narrowed}
        compared = set(guards.compared)
        inputs = collect_backward_slice(
            unread, lambda op: op.dialect_name() == "arith" and self.nest.is_ancestor(op)
        )
        compared.update(inputs.leaves, (op.results[0] for op in inputs.ops))
        # What was computed from a narrowed value is only tested through that value.
        for value in narrowed:
            if value not in guards.counters and (interval := guards.intervals.find_interval(value)):
                compared.update(interval.directions.keys() - {value})
        guards = replace(
            guards.add_condition(guards.counters.difference(narrowed)),
            intervals=intervals.assume_intervals(renamed),
            compared=frozenset(compared),
        )
        is_inside = self._test_block(block, guards)
        for interval in narrowed.values() if is_inside is not True else ():
            is_empty = fold.compare_indices("slt", interval.high, interval.low)
            is_empty = fold.build_and([is_empty, intervals.emit_validity_test(interval)])
            is_inside = fold.build_or(is_empty, is_inside)
        return is_inside

    def _test_access(self, op: memref.LoadOp | memref.StoreOp, guards: _Guards) -> Condition:
        if self.nest.is_ancestor(op.memref.owner):
            return True
        subscripts = [x for index in op.indices if (x := guards.intervals.find_interval(index))]
        if len(subscripts) < len(op.indices) or not all(map(guards.can_reach_ends, subscripts)):
            return True
        first, last = [x.low for x in subscripts], [x.high for x in subscripts]
        tests = [c.test_box(first, last, self.fold) for c in self.limits[op.memref].constraints]
        tests += map(guards.intervals.emit_validity_test, subscripts)
        if (is_inside := self.fold.build_and(tests)) is False:
            return True
        self.covered.append(op)
        return is_inside
