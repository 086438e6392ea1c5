"""Estimates the memory footprint of iterations, and the cost of their cache traffic."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from math import prod, sumprod

from xdsl.dialects.builtin import DYNAMIC_INDEX
from xdsl.ir import SSAValue

from vdialects import polly
from vdialects.upstream.types import get_allocation_size, get_memref_type

from ....isl.linear import Linear
from ....isl.sets import collect_names
from ....machine import Machine
from ...scop.lanes import CACHE_LINE_BYTES
from ...scop.model import Scop, Statement, get_backward_slice
from ...scop.temporaries import collect_array_uses
from ..search_space.bands import Group, find_iterator_bounds
from ..search_space.extents import Extents

_MAX_TEMPORARY_RATIO = 2
"""A large temporary has at most this many elements for each element of some source array."""
_MAX_STRIDE_WASTE = 8
"""A sparse stream loads at most this many elements, about a cache line, for each that it uses."""
_PARTIAL_LINE_BYTES = 0.75 * CACHE_LINE_BYTES
"""The bytes that are loaded beyond the ends of a segment. A smaller gap saves no traffic."""
_SHORT_SEGMENT_BYTES = 8 * CACHE_LINE_BYTES


@dataclass(frozen=True)
class Cost:
    cycles: float
    """The compute cycles, with all data in L1."""
    footprint: float
    traffic: tuple[float, ...]
    """The bytes loaded into each cache level, starting from cold caches."""
    cycles_per_byte: tuple[float, ...]
    """The cost of filling each cache level."""

    @property
    def total(self) -> float:
        return self.cycles + sumprod(self.cycles_per_byte, self.traffic)

    def add_cycles(self, cycles: float) -> Cost:
        return replace(self, cycles=self.cycles + cycles)


type _Parts = Collection[Group]
type _Sizes = dict[SSAValue, float]
Axes = tuple[tuple[Linear, int], ...]
"""For each subscript of a stream, its variable part and the range of its constants."""


def _approximate_subscript(subscript: SSAValue, statement: Statement) -> Linear:
    """Approximate a data-dependent `subscript` by the sum of the names that it depends on."""
    ops = get_backward_slice(subscript, statement)
    texts = [op.expression.data for op in ops if isinstance(op, polly.IndexOp)]
    texts += [op.subscripts.data for op in ops if isinstance(op, polly.LoadOp)]
    return Linear({name: 1 for text in texts for name in collect_names(text)})


def _compute_spans(array: SSAValue, axes: Axes, extents: Mapping[str, int]) -> list[int]:
    """Return the number of elements that a stream covers along each axis."""
    spans: list[int] = []
    for (subscript, spread), size in zip(axes, get_memref_type(array).get_shape(), strict=True):
        terms = [(abs(subscript[n]) or 1, extents[n]) for n in subscript.names if n in extents]
        hull = 1 + spread + sum(k * (n - 1) for k, n in terms)
        sparse = (1 + spread) * prod(n for _, n in terms) * _MAX_STRIDE_WASTE
        spans.append(min(hull, sparse, hull if size == DYNAMIC_INDEX else size))
    return spans


def _compute_segments(
    array: SSAValue, axes: Axes, extents: Mapping[str, int]
) -> tuple[int, int, bool]:
    """Return the count and byte size of a stream's contiguous segments, and whether it has gaps."""
    type, spans = get_memref_type(array), _compute_spans(array, axes, extents)
    byte_count = get_allocation_size(type.element_type)
    for axis, size in reversed(list(enumerate(type.get_shape()))):
        gap, byte_count = (size - spans[axis]) * byte_count, byte_count * spans[axis]
        if size == DYNAMIC_INDEX or gap >= _PARTIAL_LINE_BYTES:
            return prod(spans[:axis]), byte_count, True
        byte_count += gap
    return 1, byte_count, False


def _find_streams(statement: Statement) -> list[tuple[SSAValue, Axes]]:
    """Group the accesses that differ only by constants, with the range of those per axis."""
    offsets: dict[tuple[SSAValue, tuple[Linear, ...]], list[list[int]]] = {}
    for access in statement.accesses:
        indirect = (_approximate_subscript(value, statement) for value in access.op.indirect)
        subscripts = [subscript or next(indirect) for subscript in access.subscripts]
        key = access.array, tuple(subscript.variable_part for subscript in subscripts)
        offsets.setdefault(key, []).append([subscript.constant for subscript in subscripts])
    return [
        (array, tuple((x, max(c) - min(c)) for x, *c in zip(shape, *constants, strict=True)))
        for (array, shape), constants in offsets.items()
    ]


def _count_parameters(statement: Statement, iterators: frozenset[str]) -> Counter[str]:
    """Return the degree of each parameter in the product of the trip counts of `iterators`."""
    bounds = (chain(*find_iterator_bounds(statement, name)) for name in iterators)
    return Counter(name for each in bounds for name in {n for bound in each for n in bound.names})


class TrafficModel:
    def __init__(self, scop: Scop, machine: Machine, untiled: Extents) -> None:
        sizes = (machine.l1_bytes, machine.l2_bytes, machine.l3_bytes)
        cpu = self.hardware = machine.hardware
        fractions = (cpu.l1_usable_fraction, cpu.l2_usable_fraction, cpu.l3_usable_fraction)
        self.capacities = [n * k for n, k in zip(sizes, fractions, strict=True)]
        self.thread_count = machine.threads
        self._cycles_per_byte = (
            1 / cpu.l1_fill_bytes_per_cycle,
            1 / cpu.l2_fill_bytes_per_cycle,
            1 / cpu.l3_fill_bytes_per_cycle,
        )
        self.scop, self.untiled, uses = scop, untiled, collect_array_uses(scop)
        self.users = {a: [s for s, _ in uses[a]] for a in uses if a in scop.local_arrays}
        """The statements that access each temporary."""
        self._get_streams = cache(_find_streams)
        self._get_stream_bytes = cache(self._compute_stream_bytes)
        self._get_degrees = cache(_count_parameters)
        self._is_bounded_by_source = cache(self._check_source_bound)

    def _compute_stream_bytes(self, statement: Statement, counts: tuple[int, ...]) -> _Sizes:
        extents = dict(zip(statement.iterators, counts, strict=True))
        totals: _Sizes = {}
        for array, axes in self._get_streams(statement):
            count, length, has_gaps = _compute_segments(array, axes, extents)
            totals[array] = totals.get(array, 0) + count * (length + has_gaps * _PARTIAL_LINE_BYTES)
        return totals

    def compute_array_bytes(self, group: Group, extents: Extents) -> _Sizes:
        sizes: _Sizes = {}
        for statement in group:
            counts = tuple(extents.by_statement[statement].values())
            fraction = extents.execution_fraction.get(statement, 1)
            for array, size in self._get_stream_bytes(statement, counts).items():
                sizes[array] = max(size * fraction, sizes.get(array, 0))
        return sizes

    def count_short_segments(self, group: Group, extents: Extents) -> float:
        """Count the short row segments that come from beyond L2. Each starts with a stall."""
        untiled = self.compute_array_bytes(group, self.untiled)
        counts: _Sizes = {}
        for s in group:
            for array, axes in self._get_streams(s):
                count, length, has_gaps = _compute_segments(array, axes, extents.by_statement[s])
                is_cold = untiled[array] > self.capacities[1] and not self.is_internal(array, group)
                if is_cold and has_gaps and length < _SHORT_SEGMENT_BYTES:
                    counts[array] = max(count, counts.get(array, 0))
        return sum(counts.values())

    def is_internal(self, array: SSAValue, group: Group) -> bool:
        """Return whether only `group` uses the temporary `array`, which is then contracted."""
        return array in self.users and all(s in group for s in self.users[array])

    def compute_footprint(self, group: Group, extents: Extents, subset: Group = ()) -> float:
        """Return the bytes that `group` accesses, or only its statements in `subset`."""
        sizes = self.compute_array_bytes(subset or group, extents).items()
        return sum(size for array, size in sizes if not self.is_internal(array, group))

    def exceeds_l2_cache(self, group: Group) -> bool:
        """Return whether the non-local arrays of `group` do not fit in L2."""
        sizes = self.compute_array_bytes(group, self.untiled).items()
        return sum(size for array, size in sizes if array not in self.users) > self.capacities[1]

    def make_cold_cost(self, cycles: float, footprint: float) -> Cost:
        return Cost(cycles, footprint, (footprint,) * len(self.capacities), self._cycles_per_byte)

    def estimate_warm_cycles(self, cost: Cost) -> float:
        """Return the total of `cost`, if the caches that can hold its data already do."""
        levels = zip(cost.traffic, self.capacities, strict=True)
        return replace(cost, traffic=tuple(n * (cost.footprint > size) for n, size in levels)).total

    def estimate_loop_cost(self, body: Cost, trip_count: float, footprint: float) -> Cost:
        """Return the cost of `trip_count` iterations of `body`, which reuse cached data."""
        traffic: list[float] = []
        for byte_count, capacity in zip(body.traffic, self.capacities, strict=True):
            compulsory = min(footprint, byte_count * trip_count)
            excess = max(0, body.footprint / capacity - 1)
            miss_rate = min(1, excess / self.hardware.thrashing_excess)
            traffic.append(compulsory + miss_rate**2 * (byte_count * trip_count - compulsory))
        return Cost(body.cycles * trip_count, footprint, tuple(traffic), self._cycles_per_byte)

    def find_shared_temporaries(self, parts: _Parts, group: Group) -> list[SSAValue]:
        """Return the temporaries that pass values between `parts`, and are internal to `group`."""
        internal = (array for array in self.users if self.is_internal(array, group))
        return [array for array in internal if not any(self.is_internal(array, p) for p in parts)]

    def _compute_buffer_bytes(self, parts: _Parts, group: Group, extents: Extents) -> float:
        sizes = self.compute_array_bytes(group, extents)
        return sum(sizes[array] for array in self.find_shared_temporaries(parts, group))

    def estimate_sequence_cost(
        self, parts: Mapping[Group, Cost], group: Group, extents: Extents
    ) -> Cost:
        footprint = self.compute_footprint(group, extents)
        buffer_bytes = self._compute_buffer_bytes(parts, group, extents)
        traffic = tuple(
            footprint
            if footprint + buffer_bytes <= capacity
            else sum(cost.traffic[level] for cost in parts.values())
            for level, capacity in enumerate(self.capacities)
        )
        cycles = sum(cost.cycles for cost in parts.values())
        if buffer_bytes > self.capacities[1]:
            # A buffer is allocated once for all iterations of the enclosing loops.
            share = max(extents.count_instances(s) / self.untiled.count_instances(s) for s in group)
            share = share if buffer_bytes <= self.capacities[2] else 1
            cycles += share * buffer_bytes * self.hardware.page_fault_cycles_per_byte
        return Cost(cycles, footprint, traffic, self._cycles_per_byte)

    def exceeds_memory_limit(self, parts: _Parts, group: Group, extents: Extents) -> bool:
        """Return whether a temporary between `parts` may be far larger than every source array."""
        is_large = self._compute_buffer_bytes(parts, group, extents) > self.capacities[1]
        for array in self.find_shared_temporaries(parts, group):
            s = self.users[array][0]
            lengths, untiled = extents.by_statement[s], self.untiled.by_statement[s]
            axes = next(axes for other, axes in self._get_streams(s) if other is array)
            spanned = frozenset(n for n in _get_iterators(s, axes) if 1 < lengths[n] == untiled[n])
            may_grow = is_large or (self.scop.parameters and len(spanned) > 1)
            if may_grow and not self._is_bounded_by_source(s, spanned):
                return True
        return False

    def _check_source_bound(self, statement: Statement, iterators: frozenset[str]) -> bool:
        """Return whether a source array has about as many elements as `iterators` have values."""
        element_count = prod(self.untiled.by_statement[statement][name] for name in iterators)
        degrees = self._get_degrees(statement, iterators)
        for other, extents in self.untiled.by_statement.items():
            for array, axes in self._get_streams(other):
                # The size of a dynamic axis is negative, so its span counts.
                shape = get_memref_type(array).get_shape()
                size = prod(map(max, shape, _compute_spans(array, axes, extents), strict=True))
                if (
                    array not in self.users
                    and element_count <= _MAX_TEMPORARY_RATIO * size
                    and degrees <= self._get_degrees(other, _get_iterators(other, axes))
                ):
                    return True
        return False


def _get_iterators(statement: Statement, axes: Axes) -> frozenset[str]:
    return frozenset(n for x, _ in axes for n in x.names if n in statement.iterators)
