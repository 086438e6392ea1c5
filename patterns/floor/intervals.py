"""Emits, before a loop nest, the minimum and maximum that an integer takes inside it."""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import product

from xdsl.dialects import arith, scf
from xdsl.ir import Block, Operation, SSAValue

from vdialects.upstream.llvm.ops import FreezeOp
from vdialects.upstream.types import INDEX_BITS, get_element_bit_width

from ..builder import INDEX
from ..checks.folding import Condition, FoldingBuilder, Index, fold_constant
from ..polly.scop.indices import cast_to_index, freeze_index
from .comparisons import Inequality, find_counter_start

_LIMITS = (1 << 40, 1 << 30, 1 << 20)
"""The candidates for the magnitude to which the invariant operands of arithmetic are limited."""
_MAX_MAGNITUDE = 1 << 62
_MAX_DEPTH = 24
_SIGNED_CASTS = ("arith.index_cast", "arith.extsi", "arith.trunci")
_UNSIGNED_CASTS = ("arith.index_castui", "arith.extui")
_DIVISIONS = ("arith.divsi", "arith.divui", "arith.floordivsi")
_RIGHT_SHIFTS = ("arith.shrsi", "arith.shrui")

Magnitudes = tuple[int, ...]


@dataclass(frozen=True)
class Interval:
    """Inclusive bounds on a sign-extended value. They hold if all `conditions` do."""

    low: Index
    high: Index
    magnitudes: Magnitudes
    """For each of `_LIMITS`, a bound on the absolute value if all `invariants` are within it."""
    invariants: tuple[SSAValue, ...] = ()
    is_computed: bool = False
    """Whether the bounds are the result of arithmetic on `invariants`, which could wrap."""
    conditions: tuple[Condition, ...] = ()
    directions: Mapping[SSAValue, int] = field(default_factory=dict[SSAValue, int])
    """For each counter that the value depends on: 1 if it rises with it, -1 if it falls, or 0."""
    has_offset: bool = False
    """Whether something is subtracted or a constant is added, as in `i - 1`."""

    @staticmethod
    def from_constant(number: int) -> Interval:
        return Interval(number, number, (abs(number),) * len(_LIMITS))

    @property
    def constant(self) -> int | None:
        return self.low if isinstance(self.low, int) and self.low == self.high else None

    def reverse_directions(self) -> Interval:
        return replace(self, directions={c: -sign for c, sign in self.directions.items()})


def _combine_intervals(
    lhs: Interval, rhs: Interval, low: Index, high: Index, bound: Callable[[int, int], int]
) -> Interval:
    """Return the interval of a result, whose magnitude is `bound` of those of its operands."""
    directions = {**lhs.directions, **rhs.directions}
    directions |= {c: 0 for c, sign in lhs.directions.items() if directions[c] != sign}
    pairs = zip(lhs.magnitudes, rhs.magnitudes, strict=True)
    return Interval(
        low,
        high,
        tuple(max(bound(*pair), *pair) for pair in pairs),
        tuple(dict.fromkeys(lhs.invariants + rhs.invariants)),
        lhs.is_computed or rhs.is_computed or bound is not max,
        tuple(dict.fromkeys(lhs.conditions + rhs.conditions)),
        directions,
        lhs.has_offset or rhs.has_offset,
    )


class IntervalEmitter:
    """Emits the intervals of values in `nest` with `fold`, which inserts before it."""

    def __init__(
        self, nest: Operation, fold: FoldingBuilder, assumed: Mapping[SSAValue, Interval] = {}
    ) -> None:
        self.nest, self.fold, self.assumed = nest, fold, assumed
        self._intervals: dict[SSAValue, Interval | None] = dict(assumed)

    def assume_intervals(self, intervals: Mapping[SSAValue, Interval]) -> IntervalEmitter:
        """Return an emitter for a block in which the values lie within `intervals`."""
        assumed = {**self.assumed, **intervals}
        return IntervalEmitter(self.nest, self.fold, assumed) if intervals else self

    def apply_inequality(self, inequality: Inequality) -> dict[SSAValue, Interval]:
        """Return the interval of one operand of `inequality` where it holds, if there is one."""
        fold, lesser, greater = self.fold, inequality.lesser, inequality.greater
        for value, other, sign in ((lesser, greater, 1), (greater, lesser, -1)):
            if not self.nest.is_ancestor(value.owner) or not (limit := self.find_interval(other)):
                continue
            end = fold.subtract_term(limit.high if sign > 0 else limit.low, sign * inequality.gap)
            if interval := self.find_interval(value):
                if not interval.directions:
                    continue
                if sign > 0:
                    end = fold.compute_min(interval.high, end)
                else:
                    end = fold.compute_max(interval.low, end)
            elif (start := find_counter_start(value)) and start[1] == sign:
                if not (interval := self.find_interval(start[0])):
                    continue
                interval = replace(interval, is_computed=True)
            else:
                continue
            ends = (interval.low, end) if sign > 0 else (end, interval.high)
            interval = _combine_intervals(interval, limit, *ends, max)
            # The ends no longer follow from the counters, so `value` takes their role.
            return {value: replace(interval, directions={value: 1}, has_offset=False)}
        return {}

    def find_interval(self, value: SSAValue, depth: int = _MAX_DEPTH) -> Interval | None:
        """Return None if `value` depends on data, or would not reach the ends of its interval."""
        if value not in self._intervals:
            is_supported = depth > 0 and get_element_bit_width(value.type) <= INDEX_BITS
            interval = self._analyze_value(value, depth - 1) if is_supported else None
            is_small = interval is not None and interval.magnitudes[-1] < _MAX_MAGNITUDE
            self._intervals[value] = interval if is_small else None
        return self._intervals[value]

    def emit_validity_test(self, interval: Interval) -> Condition:
        """Emit the test that neither `interval` nor the value that it bounds has wrapped."""
        fold, tests = self.fold, list(interval.conditions)
        if interval.is_computed:
            pairs = zip(_LIMITS, interval.magnitudes, strict=True)
            limit = next(limit for limit, magnitude in pairs if magnitude < _MAX_MAGNITUDE)
            biased = (fold.add_terms(value, limit) for value in interval.invariants)
            tests += (fold.compare_indices("ule", value, 2 * limit) for value in biased)
        return fold.build_and(tests)

    def _analyze_value(self, value: SSAValue, depth: int) -> Interval | None:
        half = 1 << (bit_width := get_element_bit_width(value.type)) - 1
        if isinstance(number := fold_constant(value), int):
            return Interval.from_constant((number + half) % (2 * half) - half)
        owner, build = value.owner, self.fold.build
        if not self.nest.is_ancestor(owner):
            index = self.fold.get_or_build(
                (FreezeOp, INDEX, value), lambda: freeze_index(cast_to_index(value, build), build)
            )
            return Interval(index, index, _LIMITS, (index,))
        if isinstance(owner, Block):
            loop = owner.parent_op()
            is_counter = isinstance(loop, scf.ForOp) and value is owner.args[0]
            return self._analyze_counter(loop, depth) if is_counter else None  # pyright: ignore
        if owner.dialect_name() != "arith" or owner.name.startswith(("arith.cmp", "arith.fp")):
            return None
        if len(owner.operands) == 1 and owner.name not in _SIGNED_CASTS + _UNSIGNED_CASTS:
            return None
        operands = [self.find_interval(operand, depth) for operand in owner.operands[-2:]]
        match operands:
            case [Interval() as source]:
                if owner.name in _UNSIGNED_CASTS:
                    source = self._require_order(source, 0, source.low)
                if get_element_bit_width(owner.operands[0].type) < bit_width:
                    return source
                interval = source
            case [Interval() as lhs, Interval() as rhs]:
                interval = self._analyze_binary_op(owner.name, lhs, rhs, value)
            case _:
                return None
        if interval is None or bit_width == INDEX_BITS:
            return interval
        interval = self._require_order(interval, -half, interval.low)
        return self._require_order(interval, interval.high, half - 1)

    def _require_order(self, interval: Interval, lesser: Index, greater: Index) -> Interval:
        condition = self.fold.compare_indices("sle", lesser, greater)
        return replace(interval, conditions=(*interval.conditions, condition))

    def _analyze_counter(self, loop: scf.ForOp, depth: int) -> Interval | None:
        """Return the interval of the counter, whose `high` is below `low` if no iteration runs."""
        start, stop = self.find_interval(loop.lb, depth), self.find_interval(loop.ub, depth)
        fold, step = self.fold, fold_constant(loop.step)
        if start is None or stop is None or not isinstance(step, int) or step < 1:
            return None
        last = fold.subtract_term(stop.high, 1)
        if step > 1:
            if start.low != start.high:
                return None
            distance = fold.subtract_term(last, start.low)
            excess = (
                distance % (1 << INDEX_BITS) % step
                if isinstance(distance, int)
                else fold.apply_op(arith.RemUIOp, distance, step)
            )
            last = fold.subtract_term(last, excess)
        interval = _combine_intervals(start, stop, start.low, last, max)
        directions = {**interval.directions, loop.body.block.args[0]: 1}
        return replace(interval, directions=directions, has_offset=False)

    def _analyze_binary_op(
        self, name: str, lhs: Interval, rhs: Interval, result: SSAValue
    ) -> Interval | None:
        fold, constant = self.fold, rhs.constant
        if name == "arith.shli" or name in _RIGHT_SHIFTS:
            if constant is None or not 0 <= constant < get_element_bit_width(result.type) - 1:
                return None
            rhs = Interval.from_constant(constant := 1 << constant)
        if name == "arith.subi" or (name == "arith.muli" and (lhs.constant or 0) < 0):
            rhs = rhs.reverse_directions()
        elif name == "arith.muli" and (constant or 0) < 0:
            lhs = lhs.reverse_directions()
        # The ends of `i - i / 2` are not where those of its operands are.
        shared = lhs.directions.keys() & rhs.directions.keys()
        if any(lhs.directions[counter] * rhs.directions[counter] < 1 for counter in shared):
            return None
        match name:
            case "arith.addi":
                ends = fold.add_terms(lhs.low, rhs.low), fold.add_terms(lhs.high, rhs.high)
                interval = _combine_intervals(lhs, rhs, *ends, operator.add)
                has_constant = bool(lhs.constant or constant)
                return replace(interval, has_offset=interval.has_offset or has_constant)
            case "arith.subi":
                ends = fold.subtract_term(lhs.low, rhs.high), fold.subtract_term(lhs.high, rhs.low)
                return replace(_combine_intervals(lhs, rhs, *ends, operator.add), has_offset=True)
            case "arith.muli" | "arith.shli":
                return self._multiply_intervals(lhs, rhs)
            case "arith.minsi" | "arith.maxsi":
                choose = fold.compute_min if name == "arith.minsi" else fold.compute_max
                ends = choose(lhs.low, rhs.low), choose(lhs.high, rhs.high)
                return _combine_intervals(lhs, rhs, *ends, max)
            case "arith.remsi" | "arith.remui" if lhs.directions and not rhs.directions:
                high = fold.compute_min(lhs.high, fold.subtract_term(rhs.high, 1))
                interval = _combine_intervals(lhs, rhs, 0, high, max)
                interval = replace(interval, directions=dict.fromkeys(lhs.directions, 0))
                return self._require_order(self._require_order(interval, 0, lhs.low), 1, rhs.low)
            case _ if name in _DIVISIONS + _RIGHT_SHIFTS and constant and constant > 0:
                low, high = (fold.compute_floor_div(end, constant) for end in (lhs.low, lhs.high))
                interval = replace(lhs, low=low, high=high)
                is_floor = name in ("arith.floordivsi", "arith.shrsi")
                return interval if is_floor else self._require_order(interval, 0, lhs.low)
            case _:
                return None

    def _multiply_intervals(self, lhs: Interval, rhs: Interval) -> Interval:
        fold = self.fold
        if lhs.constant is not None:
            lhs, rhs = rhs, lhs
        corners = product((lhs.low, lhs.high), (rhs.low, rhs.high))
        ends = [fold.multiply_factors(*corner) for corner in corners]
        if rhs.constant is not None:
            low, high = (ends[0], ends[-1]) if rhs.constant >= 0 else (ends[-1], ends[0])
            return _combine_intervals(lhs, rhs, low, high, operator.mul)
        low, high = (reduce(f, dict.fromkeys(ends)) for f in (fold.compute_min, fold.compute_max))
        return _combine_intervals(lhs, rhs, low, high, operator.mul)
