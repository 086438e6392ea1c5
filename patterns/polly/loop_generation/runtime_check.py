"""Emits the run-time check that selects between a scop's generated and original code."""

from dataclasses import dataclass
from itertools import combinations, permutations

from xdsl.dialects import arith, math, memref
from xdsl.dialects.builtin import i1
from xdsl.ir import Operation, SSAValue

from vdialects import polly
from vdialects.upstream.types import INDEX_BITS

from ...aliases import can_alias
from ...analysis.layouts import can_overlap_itself, has_unknown_last_stride
from ...isl.linear import PARAMETER_LIMIT, number, variable
from ...isl.sets import Set, extract_bounds
from ..scop.indices import IndexEmitter, emit_address
from ..scop.model import Scop
from ..scop.temporaries import collect_array_uses
from .loops import Code
from .overflow import find_parameter_limit

_INFINITY = 1 << 44
_OFFSET_BITS = 48
"""No array has more elements along one axis, and sums of such offsets in bytes cannot wrap."""
_ELEMENT = "element__"
_AxisSpan = tuple[SSAValue, SSAValue]
"""The absolute stride of an axis, and the distance between its extreme accessed elements."""


@dataclass(frozen=True)
class _AddressRange:
    """The addresses of one array that a scop may access, from `start` up to but excluding `end`."""

    is_accessed: SSAValue
    start: SSAValue
    end: SSAValue
    preconditions: list[SSAValue]


class RuntimeCheck:
    def __init__(self, scop: Scop, emitter: IndexEmitter) -> None:
        self.scop = scop
        self.emitter = emitter
        self.build = emitter.build
        uses = collect_array_uses(scop)
        self.users = {array: uses[array] for array in uses if array not in scop.local_arrays}

    def emit_check(self) -> SSAValue | None:
        """Emit the check, or return None if it is empty. Pass the result to `limit_parameters`."""
        build, scop = self.build, self.scop
        limits = Set.from_constraints(
            f"-{PARAMETER_LIMIT} <= {n} <= {PARAMETER_LIMIT}" for n in scop.parameters
        )
        tests: list[SSAValue] = []
        if [] not in (assumed := scop.assumption.compute_gist(limits).get_clauses()):
            tests.append(self.emitter.emit_condition(assumed))
        written = {a.array for users in self.users.values() for _, a in users if a.is_write}
        pairs = [p for p in combinations(self.users, 2) if written & {*p} and can_alias(*p)]
        paired = {array for pair in pairs for array in pair}
        ranges = {
            array: self._emit_address_range(array, array in written)
            for array in self.users
            if array in paired or can_overlap_itself(array)
        }
        tests += [test for address_range in ranges.values() for test in address_range.preconditions]
        for first, second in ((ranges[a], ranges[b]) for a, b in pairs):
            meets = [build.compare("ult", x.start, y.end) for x, y in permutations((first, second))]
            overlap = self._emit_conjunction([first.is_accessed, second.is_accessed, *meets])
            tests.append(build(arith.XOrIOp, overlap, build.constant(1, i1)))
        return self._emit_conjunction(tests) if tests else None

    def limit_parameters(self, condition: SSAValue | None, code: Code) -> SSAValue | None:
        """Extend `condition`: no parameter may overflow `code` or a test emitted so far."""
        build, parameters = self.build, self.scop.parameters
        limit = find_parameter_limit(parameters, code, self.emitter.list_expressions())
        if not parameters:
            return condition
        offset, width = self.emitter(number(limit)), self.emitter(number(2 * limit))
        shifted = (build(arith.AddiOp, self.emitter(variable(name)), offset) for name in parameters)
        in_range = self._emit_conjunction([build.compare("ule", value, width) for value in shifted])
        # Bounds that overflow are poison, and only a select keeps that out of the result.
        return build.select(in_range, condition, build.constant(0, i1)) if condition else in_range

    def _emit_conjunction(self, tests: list[SSAValue]) -> SSAValue:
        return self.emitter.reduce_values(arith.AndIOp, tests or [self.build.constant(1, i1)])

    def _emit_subscript_range(
        self, array: SSAValue, axis: int, size: SSAValue
    ) -> tuple[SSAValue, SSAValue]:
        """Emit the minimum and maximum subscript on `axis`. With no access, minimum > maximum."""
        emitter, build = self.emitter, self.build
        users = [(statement, access.subscripts[axis]) for statement, access in self.users[array]]
        if any(subscript is None for _, subscript in users):
            return emitter(number(0)), build(arith.SubiOp, size, emitter(number(1)))
        accessed = Set.from_union(
            (statement.domain & f"{_ELEMENT} = {subscript}").overapproximate_projection(
                statement.iterators
            )
            for statement, subscript in dict.fromkeys(users)
        )
        lows: list[SSAValue] = []
        highs: list[SSAValue] = []
        for piece in accessed.coalesce_pieces().get_pieces():
            piece = piece.compute_hull()
            lower, upper = extract_bounds(_ELEMENT, piece.get_constraints())
            low, high = emitter.emit_maximum(lower), emitter.emit_minimum(upper)
            if [] not in (guard := piece.overapproximate_projection([_ELEMENT]).get_clauses()):
                is_nonempty = emitter.emit_condition(guard)
                low = build.select(is_nonempty, low, emitter(number(_INFINITY)))
                high = build.select(is_nonempty, high, emitter(number(-_INFINITY)))
            lows.append(low)
            highs.append(high)
        return (
            emitter.reduce_values(arith.MinSIOp, lows or [emitter(number(_INFINITY))]),
            emitter.reduce_values(arith.MaxSIOp, highs or [emitter(number(-_INFINITY))]),
        )

    def _emit_address_range(self, array: SSAValue, is_written: bool) -> _AddressRange:
        emitter, build = self.emitter, self.build
        build.insert(metadata := memref.ExtractStridedMetaDataOp(array))
        first = last = metadata.offset
        nonempty: list[SSAValue] = []
        preconditions: list[SSAValue] = []
        axis_spans: list[_AxisSpan] = []
        size_tests: list[SSAValue] = []
        for axis, (size, stride) in enumerate(zip(metadata.sizes, metadata.strides, strict=True)):
            low, high = self._emit_subscript_range(array, axis, size)
            nonempty.append(build.compare("sle", low, high))
            if self._can_exceed_array(array):
                size_tests.append(self._emit_offset_size_test(low, high, stride))
            ends = [build(arith.MuliOp, end, stride) for end in (low, high)]
            min_offset, max_offset = build(arith.MinSIOp, *ends), build(arith.MaxSIOp, *ends)
            first = build(arith.AddiOp, first, min_offset)
            last = build(arith.AddiOp, last, max_offset)
            distance = build(math.AbsIOp, stride)
            axis_spans.append((distance, build(arith.SubiOp, max_offset, min_offset)))
        is_accessed = self._emit_conjunction(nonempty)
        if size_tests:
            is_small = self._emit_conjunction(size_tests)
            preconditions.append(build.select(is_accessed, is_small, build.constant(1, i1)))
        if is_written and can_overlap_itself(array):
            preconditions += self._emit_injectivity_tests(axis_spans)
        if has_unknown_last_stride(array):
            preconditions.append(build.compare("eq", metadata.strides[-1], emitter(number(1))))
        if isinstance(view := array.owner, Operation) and polly.NARROW_ATTR in view.attributes:
            # Two numbers in this range that are equal modulo 2^32 are equal.
            preconditions.append(build.compare("sle", metadata.sizes[0], emitter(number(1 << 32))))
            preconditions.append(build.compare("sge", first, emitter(number(0))))
            preconditions.append(build.compare("slt", last, emitter(number(1 << 31))))
        after = build(arith.AddiOp, last, emitter(number(1)))
        start, end = (emit_address(array, element, emitter) for element in (first, after))
        return _AddressRange(is_accessed, start, end, preconditions)

    def _can_exceed_array(self, array: SSAValue) -> bool:
        """Return whether the ranges may far exceed `array`, although no executed access does."""
        return isinstance(array.owner, memref.ReinterpretCastOp) or any(
            access.op.parent_op() is not statement.op for statement, access in self.users[array]
        )

    def _emit_offset_size_test(self, low: SSAValue, high: SSAValue, stride: SSAValue) -> SSAValue:
        """Test, without multiplying, that `low * stride` and `high * stride` fit the bit limit."""
        build = self.build
        subscripts = build(arith.OrIOp, build(math.AbsIOp, low), build(math.AbsIOp, high))
        factors = subscripts, build(math.AbsIOp, stride)
        zeros = build(arith.AddiOp, *(build(math.CountLeadingZerosOp, x) for x in factors))
        return build.compare("sge", zeros, self.emitter(number(2 * INDEX_BITS - _OFFSET_BITS)))

    def _emit_injectivity_tests(self, axis_spans: list[_AxisSpan]) -> list[SSAValue]:
        """Test that each stride exceeds the total span of the axes whose strides are no larger."""
        build, zero = self.build, self.emitter(number(0))
        tests: list[SSAValue] = []
        for axis, (stride, span) in enumerate(axis_spans):
            inner_spans = [
                build.select(build.compare("sle", other, stride), other_span, zero)
                for other, other_span in axis_spans[:axis] + axis_spans[axis + 1 :]
            ]
            inner_span = self.emitter.reduce_values(arith.AddiOp, inner_spans or [zero])
            is_disjoint = build.compare("sgt", stride, inner_span)
            degenerate = [build.compare("eq", span, zero), build.compare("ne", stride, zero)]
            tests.append(build(arith.OrIOp, is_disjoint, self._emit_conjunction(degenerate)))
        return tests
