"""Estimates the cycles of the floor: the source's loops in their order, as LLVM compiles them.

LLVM unrolls short constant loops fully. It then vectorises and interleaves each innermost loop
whose dependences have constant distances, and are forward or long. It unrolls the other innermost
loops, and never reorders loops.
"""

from collections.abc import Iterator, Mapping
from itertools import groupby
from math import prod

from vdialects.upstream.types import is_float

from ....analysis.op_costs import is_float_division
from ....analysis.user_ops import is_user_op
from ....isl.linear import Linear, variable
from ....isl.sets import Set
from ...carried.plan import Carrier
from ...carried.scans import Scan
from ...carried.serial import SerialUpdate
from ...scop.dependences import is_injective
from ...scop.model import Statement, get_affine_subscripts
from ..search_space.bands import Dimensions, Group, ScheduleDimension
from ..search_space.extents import Extents
from ..search_space.kernel import Kernel
from ..search_space.kernel_body import KernelBody
from ..search_space.statement_features import reads_neighbors
from .cost_model import CostModel
from .throughput import CopyShape
from .traffic import Cost

_MAX_FULLY_UNROLLED_OPS = 300
"""LLVM's threshold at -O3."""
_MAX_INTERLEAVE_COUNT = 4
_MAX_INTERLEAVED_OPS = 40
"""LLVM interleaves and unrolls only to amortise the overhead of a small loop."""
_MAX_HIDDEN_FRACTION = 0.4
"""Computation that is less of the total runs while the loads wait."""
_MAX_COALESCED_DISTANCES = 8
_MIN_EXTENT_FRACTION = 1 / 4
"""A statement that runs in fewer iterations of its loop is priced as a rare branch."""


def _split_at_depth(group: Group, depth: int) -> Iterator[Group]:
    """Yield the statements of each loop, and each single statement, inside `depth` loops."""
    for _, members in groupby(group, lambda statement: (statement.position or ())[depth]):
        yield tuple(members)


def _create_dimension(group: Group, depth: int) -> ScheduleDimension:
    bases = {statement: statement.iterators[depth] for statement in group}
    return ScheduleDimension({s: variable(name) for s, name in bases.items()}, bases)


def _can_llvm_vectorize(carrier: Carrier) -> bool:
    """LLVM has first-order recurrences, and the last index of a match or of an integer extremum."""
    if not isinstance(carrier, SerialUpdate):
        return isinstance(carrier, Scan) and carrier.is_delay
    if (reduction := carrier.reduction) and (reduction.test.is_float or reduction.test.is_strict):
        return False
    payloads = [s for s in carrier.states if not reduction or s is not reduction.leader]
    is_index = len(payloads) == 1 and not is_float(payloads[0].stores[0].value.type)
    return carrier.lanes in ("best", "last") and is_index


def _is_constant(distance: Linear, pairs: Set) -> bool:
    """Return whether `distance` has one value in `pairs`, or a few that isl has coalesced."""
    low, high = pairs.find_minimum(distance), pairs.find_maximum(distance)
    return low is not None and high is not None and high - low < _MAX_COALESCED_DISTANCES


class FloorModel:
    """Prices the source's loops with the resources and caches of `model`."""

    def __init__(self, model: CostModel) -> None:
        self.model, self.generator, self.traffic = model, model.generator, model.traffic
        self.hardware = model.hardware

    def estimate_cycles(self, may_overlap: bool = True) -> float:
        """Estimate the whole scop. If memory bounds it, only less traffic can beat this price.

        Without `may_overlap`, computing counts in full. That suits a schedule with the same loops.
        """
        traffic = self.traffic
        cost = self._estimate_block(tuple(traffic.scop.source_statements), (), traffic.untiled)
        total = traffic.estimate_warm_cycles(cost)
        if cost.footprint > self.model.machine.l3_bytes and self._is_volume_stencil():
            return total * self.hardware.floor_volume_stencil_factor
        is_memory_bound = may_overlap and cost.cycles < _MAX_HIDDEN_FRACTION * total
        return total - cost.cycles if is_memory_bound else total

    def _is_volume_stencil(self) -> bool:
        """Return whether the busiest statement is a stencil that writes a 3-D grid once."""
        statement = max(self.model.weights, key=self.model.weights.__getitem__)
        stores = (access for access in statement.accesses if access.is_write)
        is_sweep = all(len(a.subscripts) == 3 and is_injective(a, statement) for a in stores)
        # A strided window, as in pooling, shares few loads between neighbouring cells.
        subscripts = (s for a in statement.accesses for s in get_affine_subscripts(a))
        is_dense = all(abs(s[name]) <= 1 for s in subscripts for name in statement.iterators)
        is_volume = len(statement.iterators) == 3
        return is_sweep and is_dense and is_volume and reads_neighbors(statement)

    def _estimate_block(self, group: Group, fixed: Dimensions, extents: Extents) -> Cost:
        """Estimate one execution of `group`, which is the whole body of the `fixed` loops."""
        parts = _split_at_depth(group, len(fixed))
        costs = {part: self._estimate_part(part, fixed, extents) for part in parts}
        return self.traffic.estimate_sequence_cost(costs, group, extents)

    def _estimate_part(self, group: Group, fixed: Dimensions, extents: Extents) -> Cost:
        traffic, footprint = self.traffic, self.traffic.compute_footprint(group, extents)
        if len(group[0].iterators) == len(fixed):
            cycles = sum(self._estimate_alone(statement, extents) for statement in group)
            return traffic.make_cold_cost(cycles, footprint)
        dim = _create_dimension(group, len(fixed))
        inside = extents.limit_extent(dim, 1, group)
        if self._can_unroll_inner_loops(group, len(fixed) + 1):
            cycles = self._estimate_innermost_loop(group, fixed, dim, extents)
            return traffic.make_cold_cost(cycles, footprint)
        body = self._estimate_block(group, (*fixed, dim), inside)
        body = body.add_cycles(self.hardware.outer_loop_cycles)
        return traffic.estimate_loop_cost(body, extents.get_extent(dim, group), footprint)

    def _estimate_alone(self, statement: Statement, extents: Extents) -> float:
        return extents.count_instances(statement) * self.model.estimate_scalar_cycles(statement)

    def _list_inner_trip_counts(self, statement: Statement, depth: int) -> Mapping[str, int]:
        """Return the trip count of each loop from `depth` inwards, or 0 if it is not constant."""
        body = self.generator.create_body((statement,), self.traffic.untiled)
        return {
            name: body.get_constant_trip_count(_create_dimension((statement,), index))
            for index, name in enumerate(statement.iterators[depth:], depth)
        }

    def _can_unroll_inner_loops(self, group: Group, depth: int) -> bool:
        """Return whether LLVM fully unrolls every loop of `group` from `depth` inwards."""
        untiled = self.traffic.untiled

        def count_unrolled_ops(s: Statement) -> int:
            copy_count = prod(untiled.by_statement[s][name] for name in s.iterators[depth:])
            return copy_count * self.generator.create_body((s,), untiled).op_count

        loops = [part for part in _split_at_depth(group, depth) if part[0].iterators[depth:]]
        return all(
            sum(map(count_unrolled_ops, loop)) <= _MAX_FULLY_UNROLLED_OPS
            and all(all(self._list_inner_trip_counts(s, depth).values()) for s in loop)
            for loop in loops
        )

    def _estimate_innermost_loop(
        self, group: Group, fixed: Dimensions, dim: ScheduleDimension, extents: Extents
    ) -> float:
        """Estimate one execution of the loop `dim`, as the cheaper of scalar and vector code."""
        length, cpu = extents.get_extent(dim, group), self.hardware
        hot = tuple(
            s for s in group if extents.get_extent(dim, (s,)) > _MIN_EXTENT_FRACTION * length
        )
        rare_cycles = sum(self._estimate_alone(s, extents) for s in group if s not in hot)
        kernel = Kernel(hot, body := self.generator.create_body(hot, extents), (), dim)
        is_flat = all(len(s.iterators) == len(fixed) + 1 for s in hot)
        is_unrolled = body.is_exact(dim) and self._can_unroll_inner_loops(group, len(fixed))
        copy_count = min(_MAX_INTERLEAVE_COUNT, _MAX_INTERLEAVED_OPS // body.op_count, length)
        copy_count = 1 << max(0, copy_count.bit_length() - 1) if is_flat else 1
        scalar = self._estimate_iteration(kernel, 1, length if is_unrolled else copy_count)
        entry_cycles = 0 if is_unrolled else cpu.floor_entry_cycles
        # LLVM vectorises few expansions, and then computes their rare paths in every lane.
        has_call = any(cost.is_library_call for f in body.features for _, cost, _, _ in f.ops)
        if not (has_call or is_flat):
            scalar *= cpu.floor_unrolled_factor
        cycles = scalar * length
        if not has_call and (lane_count := self._choose_lane_count(body, fixed, dim)) > 1:
            while copy_count > 1 and 2 * copy_count * lane_count > length:
                copy_count //= 2
            is_strided = any(
                f.get_stride(a, ((dim.bases[f.statement], 1),)) not in (0, 1)
                for f in body.features
                for a in f.statement.accesses
            )
            vector = self._estimate_iteration(kernel, lane_count, copy_count)
            vector *= cpu.floor_strided_factor if is_strided else cpu.floor_vector_factor
            if any(extents.get_extent(dim, (statement,)) < length for statement in group):
                vector *= cpu.floor_guarded_factor
            remainder = body.estimate_remainder(dim, lane_count)
            cycles = min(cycles, vector * (length - remainder) + scalar * remainder)
        fraction = max(extents.execution_fraction.get(statement, 1) for statement in hot)
        return rare_cycles + fraction * (cycles + entry_cycles)

    def _estimate_iteration(self, kernel: Kernel, lane_count: int, copy_count: int) -> float:
        """Estimate one source iteration, in a body of `copy_count` copies of `lane_count` lanes."""
        body, dim, machine = kernel.body, kernel.loop, self.model.machine
        shapes: list[CopyShape] = []
        for statement in body.statements:
            direction = kernel.get_direction(dim, statement)
            inner = statement.iterators[statement.iterators.index(dim.bases[statement]) + 1 :]
            lengths = body.extents.by_statement[statement]
            unrolled = tuple((((name, 1),), lengths[name]) for name in inner)
            if lane_count > 1:
                shape = CopyShape(
                    direction, direction, lane_count * copy_count, unrolled, (), is_floor=True
                )
            else:
                shape = CopyShape(direction, (), 1, ((direction, copy_count), *unrolled), ())
            shapes.append(shape)
        usage = self.model.get_usage(body.statements, tuple(shapes))
        step = lane_count * copy_count
        trip_count = max(1, body.get_extent(dim) / step)
        vector_bits = machine.vector_bits * lane_count // body.native_lanes * (lane_count > 1)
        cycles = usage.estimate_cycles(machine, vector_bits, trip_count)
        cycles += usage.entry_cycles / trip_count + self.model.estimate_stalls(kernel, body, usage)
        return cycles / step

    def _choose_lane_count(
        self, body: KernelBody, fixed: Dimensions, dim: ScheduleDimension
    ) -> int:
        """Return LLVM's vectorisation factor for the loop `dim`, or 1 if it leaves it scalar."""
        machine, group = self.model.machine, body.statements
        if body.per_lane_op_count or any(f.loops for f in body.features):
            return 1
        if any(is_float_division(op) for f in body.features for op, *_ in f.ops):
            return 1  # LLVM divides integers lane by lane.
        user_costs = [cost for f in body.features for op, cost, *_ in f.ops if is_user_op(op)]
        if user_costs and not any(cost.is_scalarized for cost in user_costs):
            return 1  # Only the user's lowering is known to have vector code for these ops.
        if any(access.op.indirect for statement in group for access in statement.accesses):
            return 1  # The subscript's check is an early exit, and a gather seldom pays.
        bit_width = min(machine.vector_bits, self.hardware.llvm_vector_bits)
        limits = [body.native_lanes * bit_width // machine.vector_bits, body.get_extent(dim)]
        for (source, target), pairs in self.generator.bands.find_edges(group, fixed).items():
            distance = dim.get_distance(source, target)
            is_planned = source is target and source.get_lane_plan(dim.bases[source])
            if is_planned or not (carried := pairs & f"{distance} > 0"):
                continue
            if not all(_is_constant(distance, piece) for piece in carried.get_pieces() if piece):
                return 1  # The run-time check that the accessed ranges are disjoint fails.
            if group.index(source) > group.index(target):
                limits.append(carried.find_minimum(distance) or 1)
        for statement in group:
            plan = statement.get_lane_plan(dim.bases[statement])
            if plan and not all(map(_can_llvm_vectorize, plan.carriers)):
                return 1
            depths = range(len(fixed) + 1, len(statement.iterators))
            others = (*fixed, *(_create_dimension((statement,), depth) for depth in depths))
            limits.append(self.generator.hazards.get_independent_lanes(statement, dim, others))
        return 1 << max(0, min(limits).bit_length() - 1)
