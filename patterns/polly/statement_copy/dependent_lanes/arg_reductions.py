"""Emits one vector of an `ArgReduction`, by finding the only lane that can change the states."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from xdsl.dialects import arith, vector
from xdsl.dialects.builtin import VectorType
from xdsl.ir import SSAValue

from vdialects.upstream.types import (
    get_element_bit_width,
    get_element_type,
    get_lane_count,
    is_float,
)

from ....builder import OpBuilder
from ....combining import build_identity_value
from ...carried.extrema import Extremum
from ...carried.serial import ArgReduction
from ...recipes.lane_ops import build_any_lane, build_zero, extract_lane
from .compaction import emit_branch
from .lane_selection import LaneEmitter, find_end_lane, run_lane_range
from .scans import build_shuffle, compare_floats, select_extremum


def _make_ordered(test: Extremum) -> Extremum:
    """Return the strict form of `test`, which skips a NaN."""
    return replace(test, domain="o", order=test.order[0] + "t") if test.is_float else test


def _reduce_to_register(test: Extremum, keys: SSAValue, width: int, build: OpBuilder) -> SSAValue:
    """Return at most `width` lanes, none a NaN, among which is the best of `keys`."""
    lane_count = get_lane_count(keys.type)
    width = width if 0 < width < lane_count and lane_count % width == 0 else lane_count
    type = VectorType(get_element_type(keys.type), [width])
    best = build_identity_value(test.combining_kind, type, build)
    for first in range(0, lane_count, width):
        chunk = build_shuffle(keys, keys, range(first, first + width), build)
        best = select_extremum(_make_ordered(test), best, chunk, build)
    return best


def _reduce_to_scalar(test: Extremum, keys: SSAValue, build: OpBuilder) -> SSAValue:
    """Return the best of `keys`, which hold no NaN. A zero may have either sign."""
    while (lane_count := get_lane_count(keys.type)) > 1:
        halves = range((lane_count + 1) // 2), range(lane_count // 2, lane_count)
        low, high = (build_shuffle(keys, keys, half, build) for half in halves)
        keys = select_extremum(_make_ordered(test), low, high, build)
    return extract_lane(keys, 0, build)


def _compare_with_scalar(
    predicate: str, lanes: SSAValue, value: SSAValue, build: OpBuilder
) -> SSAValue:
    splat = build(vector.BroadcastOp, value, type=lanes.type)
    if is_float(value.type):
        return compare_floats(predicate, lanes, splat, build)
    return build.compare(predicate, lanes, splat)


@dataclass(frozen=True)
class ArgReductionEmitter:
    """Runs the lane with the best key in scalar code, which compares it with the old key itself.

    for i: if A[i] > m: m = A[i]; k = i   =>   for i step 8: j = i + argmax(A[i:i + 8])
                                                   if A[j] > m: m = A[j]; k = j
    """

    reduction: ArgReduction
    mask: SSAValue
    """The lanes that compete, whatever their keys."""
    prepare_lanes: Callable[[bool, OpBuilder], LaneEmitter[None]]
    """Takes whether the scalar code runs in a loop."""
    load_key: Callable[[], SSAValue]
    store_key: Callable[[SSAValue, OpBuilder], object]

    def _run_best_lane(self, keys: SSAValue, best: SSAValue, build: OpBuilder) -> None:
        test = self.reduction.test
        is_best = _compare_with_scalar("oeq" if test.is_float else "eq", keys, best, build)
        is_best = build.select(self.mask, is_best, build_zero(self.mask.type, build))
        lane = find_end_lane(is_best, build, is_last=not test.is_strict)
        self.prepare_lanes(False, build)(lane, build)

    def _store_best_key(
        self, keys: SSAValue, best: SSAValue, old: SSAValue, build: OpBuilder
    ) -> None:
        """Equal floats have the same bits unless they are zeros. The identity may be no key."""
        test = self.reduction.test
        worst = build_identity_value(test.combining_kind, best.type, build)
        tests = (
            compare_floats("une", best, x, build) for x in (worst, build_zero(best.type, build))
        )
        emit_branch(
            build(arith.AndIOp, *tests),
            lambda build: self.store_key(select_extremum(test, old, best, build), build),
            lambda build: self._run_best_lane(keys, best, build),
            build,
        )

    def _run_all_lanes(self, build: OpBuilder) -> None:
        end = get_lane_count(self.mask.type)
        run_lane_range(build.constant(0), end, self.prepare_lanes(True, build), build)

    def emit_update(self, keys: SSAValue, vector_bits: int, build: OpBuilder) -> None:
        reduction, test = self.reduction, self.reduction.test
        worst = build_identity_value(test.combining_kind, keys.type, build)
        keys = build.select(self.mask, keys, worst)
        width = vector_bits // get_element_bit_width(keys.type)
        register = _reduce_to_register(test, keys, width, build)
        is_skipped = reduction.skips_vectors(get_lane_count(keys.type), vector_bits)
        old = self.load_key() if is_skipped or reduction.is_key_only else None

        def run_winner(build: OpBuilder) -> None:
            best = _reduce_to_scalar(test, register, build)
            if old is None or is_skipped:
                self._run_best_lane(keys, best, build)
            else:
                self._store_best_key(keys, best, old, build)

        def run_without_nan(build: OpBuilder) -> None:
            if old is None or not is_skipped:
                return run_winner(build)
            is_better = _compare_with_scalar(test.predicate, register, old, build)
            emit_branch(build_any_lane(is_better, build), run_winner, lambda _: None, build)

        if not test.accepts_nan:
            return run_without_nan(build)
        has_nan = build_any_lane(compare_floats("uno", keys, keys, build), build)
        emit_branch(has_nan, self._run_all_lanes, run_without_nan, build)
