"""Emits the parallel prefix computation of a `Scan`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from xdsl.dialects import arith, vector
from xdsl.dialects.builtin import IntegerType, VectorType, i1
from xdsl.ir import SSAValue

from vdialects.upstream.types import get_element_bit_width, get_element_type, get_lane_count

from ....builder import OpBuilder
from ....combining import build_identity_value, combine_values
from ....vector.costs import ceil_power_of_two
from ...carried.extrema import Extremum
from ...carried.scans import Affine, Choose, Combine, Keep, Reset, Scan, Update
from ...recipes.lane_ops import extract_lane

_SEGMENT_BITS = 128
"""One instruction shifts the lanes within each segment of this size."""
_COUNTER_BITS = 64
_NON_IDEMPOTENT_KINDS = ("add", "xor", "mul")


def build_shuffle(lhs: SSAValue, rhs: SSAValue, mask: Sequence[int], build: OpBuilder) -> SSAValue:
    type = VectorType(get_element_type(lhs.type), [len(mask)])
    return build(vector.ShuffleOp, lhs, rhs, type=type, mask=list(mask))


def compare_floats(predicate: str, lhs: SSAValue, rhs: SSAValue, build: OpBuilder) -> SSAValue:
    type = VectorType(i1, [get_lane_count(lhs.type)]) if lhs.type.name == "vector" else i1
    index = arith.CMPF_COMPARISON_OPERATIONS.index(predicate)
    return build(arith.CmpfOp, lhs, rhs, type=type, predicate=index)


def select_extremum(test: Extremum, old: SSAValue, key: SSAValue, build: OpBuilder) -> SSAValue:
    """Emit `key` if it passes `test` against `old`, and otherwise `old`."""
    if not test.is_float:
        return combine_values(test.combining_kind, old, key, build)
    if test.accepts_nan:  # With an ordered predicate, the select is one instruction on x86.
        return build.select(compare_floats(test.negate_test().predicate, key, old, build), old, key)
    return build.select(compare_floats(test.predicate, key, old, build), key, old)


@dataclass(frozen=True)
class _Function:
    """In each lane, `old -> is_reset ? term : old op term`. None stands for no reset at all."""

    is_reset: SSAValue | None
    term: SSAValue


class ScanEmitter:
    """Composes the updates of all lanes in log2(lanes) steps, and applies them to the old value.

    for i: s += A[i]; B[i] = s   =>   for i step 8: t = prefix_sums(A[i:i + 8])
                                          B[i:i + 8] = s + t; s += t[7]
    """

    def __init__(
        self,
        scan: Scan,
        type: VectorType,
        get_vector: Callable[[SSAValue], SSAValue],
        build: OpBuilder,
    ) -> None:
        self.scan, self.type, self.get_vector, self.build = scan, type, get_vector, build
        self.lane_count = get_lane_count(type)
        self._get_function = cache(self._emit_function)
        self._get_identity = cache(self._emit_identity)

    def _emit_identity(self) -> SSAValue:
        return build_identity_value(self.scan.kind or "add", self.type, self.build)

    def _emit_flags(self, value: bool) -> SSAValue:
        return self.build.constant(int(value), VectorType(i1, [self.lane_count]))

    def _combine_values(self, old: SSAValue, term: SSAValue) -> SSAValue:
        if self.scan.extremum:
            return select_extremum(self.scan.extremum, old, term, self.build)
        return combine_values(self.scan.kind, old, term, self.build) if self.scan.kind else old

    def _multiply_lanes(self, value: SSAValue, factors: Sequence[int]) -> SSAValue:
        if all(factor == 1 for factor in factors):
            return value
        half = 1 << get_element_bit_width(self.type) - 1
        wrapped = [(factor + half) % (2 * half) - half for factor in factors]
        constant = self.build.constant(
            wrapped if value.type == self.type else wrapped[0], value.type
        )
        return self.build(arith.MuliOp, value, constant)

    def _scale_values(self, old: SSAValue, distances: Iterable[int]) -> SSAValue:
        """Multiply each lane of `old` by the factor, once for each iteration of its distance."""
        modulus = 1 << get_element_bit_width(self.type)
        return self._multiply_lanes(old, [pow(self.scan.factor, n, modulus) for n in distances])

    def _apply_function(self, function: _Function, old: SSAValue) -> SSAValue:
        value = self._combine_values(old, function.term)
        is_reset = function.is_reset
        return value if is_reset is None else self.build.select(is_reset, function.term, value)

    def _emit_function(self, update: Update) -> _Function:
        build, test = self.build, self.scan.extremum
        match update:
            case Keep():
                return _Function(None, self._get_identity())
            case Reset():
                return _Function(self._emit_flags(True), self.get_vector(update.value))
            case Affine():
                total = self._get_identity()
                for term, coefficient in update.terms.items():
                    scaled = self._multiply_lanes(
                        self.get_vector(term), [coefficient] * self.lane_count
                    )
                    total = build(arith.AddiOp, total, scaled)
                return _Function(None, total)
            case Choose():
                sides = [self._get_function(side) for side in (update.if_true, update.if_false)]
                condition, is_reset = self.get_vector(update.condition), None
                if any(side.is_reset for side in sides):
                    flags = (side.is_reset or self._emit_flags(False) for side in sides)
                    is_reset = build.select(condition, *flags)
                return _Function(is_reset, build.select(condition, *(s.term for s in sides)))
            case Combine():
                inner, term = self._get_function(update.inner), self.get_vector(update.term)
                if test and test.accepts_nan:  # What follows a NaN is independent of what precedes.
                    return _Function(compare_floats("uno", term, term, build), term)
                if update.is_subtraction:
                    return _Function(inner.is_reset, build(arith.SubiOp, inner.term, term))
                # This also replaces a NaN, which an ordered test skips, by the identity.
                return _Function(inner.is_reset, self._combine_values(inner.term, term))

    def _list_steps(self) -> list[list[int | None]]:
        """List, for each step, the earlier lane whose prefix each lane appends itself to."""
        segment = max(1, _SEGMENT_BITS // ceil_power_of_two(get_element_bit_width(self.type)))
        lanes = range(self.lane_count)
        return [
            [k - size if k % segment >= size else None for k in lanes]
            if size < segment
            else [k - k % size - 1 if k & size else None for k in lanes]
            for size in (1 << step for step in range((self.lane_count - 1).bit_length()))
        ]

    def _compose_prefixes(self, function: _Function) -> _Function:
        build, is_idempotent = self.build, self.scan.kind not in _NON_IDEMPOTENT_KINDS
        for sources in self._list_steps():
            # A lane without a source takes the identity, or itself where that is the same.
            offset = 0 if is_idempotent else self.lane_count
            mask = [k + offset if source is None else source for k, source in enumerate(sources)]
            other = function.term if is_idempotent else self._get_identity()
            distances = (0 if source is None else k - source for k, source in enumerate(sources))
            earlier = self._scale_values(
                build_shuffle(function.term, other, mask, build), distances
            )
            term = self._apply_function(function, earlier)
            if is_reset := function.is_reset:
                # Shuffles of masks are slow on x86, so the flags move as integers.
                wide = build(arith.ExtSIOp, is_reset, type=self._get_flag_type())
                zero = build.constant(0, wide.type)
                wide = build(arith.OrIOp, wide, build_shuffle(wide, zero, mask, build))
                is_reset = build.compare("slt", wide, zero)
            function = _Function(is_reset, term)
        return function

    def _get_flag_type(self) -> VectorType:
        return VectorType(IntegerType(max(8, get_element_bit_width(self.type))), [self.lane_count])

    def emit_scan(self, old: SSAValue) -> tuple[SSAValue, SSAValue, SSAValue]:
        """Return each lane's value before and after its update, and the last of the latter."""
        build, last = self.build, self.lane_count - 1
        function, start = self._get_function(self.scan.update), self._broadcast_value(old)
        previous_lanes = range(last, last + self.lane_count)
        if self.scan.is_delay:
            before = build_shuffle(start, function.term, previous_lanes, build)
            return before, function.term, extract_lane(function.term, last, build)
        prefixes = self._compose_prefixes(function)
        after = self._apply_function(prefixes, self._scale_values(start, range(1, last + 2)))
        before = build_shuffle(start, after, previous_lanes, build)
        if get_element_bit_width(self.type) == _COUNTER_BITS:
            # LLVM would pair a scalar sum with the loop's counter, and delay every address.
            return before, after, extract_lane(after, last, build)
        if self.scan.kind == "add" and function.is_reset is None and self.scan.factor == 1:
            before = build(arith.SubiOp, after, function.term)
        # In scalars, the chain from `old` to the next vector's avoids a broadcast and an extract.
        is_reset = prefixes.is_reset and extract_lane(prefixes.is_reset, last, build)
        total = _Function(is_reset, extract_lane(prefixes.term, last, build))
        return before, after, self._apply_function(total, self._scale_values(old, [last + 1]))

    def _broadcast_value(self, value: SSAValue) -> SSAValue:
        return self.build(vector.BroadcastOp, value, type=self.type)
