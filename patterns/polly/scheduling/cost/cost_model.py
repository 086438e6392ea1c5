"""Estimates the cycles of a kernel: of its innermost loop, its edges and its memory traffic."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import combinations
from math import ceil, prod
from typing import NamedTuple

from vdialects.upstream.types import get_allocation_size

from ...scop.model import Statement
from ..search_space.bands import Group, format_names
from ..search_space.candidates import CandidateGenerator
from ..search_space.kernel import Kernel
from ..search_space.kernel_body import UNBOUNDED, KernelBody
from .cpu_model import ResourceUsage
from .throughput import CopyShape, add_statement_usage
from .traffic import Cost, TrafficModel

_REUSED_ROW_MISS_RATE = 0.02
"""For the rows that all register tiles of a cache tile share."""
_NON_RECTANGULAR_FACTOR = 0.6
"""Most instances of a triangular domain lie in rows that are longer than the middle one."""
_CODE_SIZE_PENALTY = 5e-5
"""Cycles charged per instruction and instance of the scop, to account for compile time."""


class CostedKernel(NamedTuple):
    cost: Cost
    kernel: Kernel

    def __str__(self) -> str:
        cost, kernel = self
        statements = kernel.body.statements
        order = " ".join(dim.bases[statements[0]] for dim in kernel.dims)
        return (
            f"{kernel.format_transformations() or format_names(statements)}, loop order {order}: "
            f"{cost.total:.3g} cycles, of which {cost.total - cost.cycles:.3g} for cache traffic"
        )


def _enumerate_loop_orders(kernel: Kernel) -> Iterator[Kernel]:
    """Yield `kernel` with its blocked dimensions innermost, and with them in source order."""
    yield kernel
    statement = kernel.body.statements[0]
    source = sorted(kernel.outer, key=lambda dim: statement.iterators.index(dim.bases[statement]))
    if kernel.unblocked_dims and not kernel.tiles and tuple(source) != kernel.outer:
        yield replace(kernel, outer=tuple(source))


def _make_scalar_kernel(k: Kernel) -> Kernel:
    return Kernel(k.group, k.body, k.outer, k.loop, k.inner, tiles=k.tiles)


def _make_unjammed_kernel(kernel: Kernel) -> Kernel:
    """Return the kernel that runs the remainder of the jammed dimension."""
    unjammed = replace(kernel, jam=None, jam_factor=1, unroll=1, aligned=False, jams_edge=False)
    if kernel.vector is kernel.loop:
        return replace(unjammed, lane_count=min(kernel.lane_count, kernel.body.native_lanes))
    is_masked = kernel.edge_lane_count > 1
    return replace(unjammed, masked=True) if is_masked else _make_scalar_kernel(kernel)


def _reloads_conditional_store(statement: Statement) -> bool:
    """Return whether `statement` loads what it has just stored under a mask, which stalls."""
    return any(
        not later.is_write and later.array is store.array and later.subscripts == store.subscripts
        for index, store in enumerate(statement.accesses)
        if store.is_write and not store.is_must_access and not store.op.indirect
        for later in statement.accesses[index:]
    )


class CostModel:
    """In each method, `part` is the kernel's body, or one statement of it that runs alone."""

    def __init__(self, generator: CandidateGenerator, traffic: TrafficModel) -> None:
        untiled = traffic.untiled
        max_instances = max(map(untiled.count_instances, untiled.by_statement), default=1)
        self.weights = {s: untiled.count_instances(s) / max_instances for s in untiled.by_statement}
        """The instance count of each statement, relative to the largest."""
        self._code_size_penalty = _CODE_SIZE_PENALTY * sum(self.weights.values())
        self.generator, self.machine, self.traffic = generator, generator.machine, traffic
        self.hardware = self.machine.hardware
        self.evaluation_count = 0
        """The number of statements whose cost has been estimated."""
        self._has_masked_reload = cache(_reloads_conditional_store)
        self.get_usage = cache(self._compute_usage)

    def estimate_cost(self, kernel: Kernel, is_exclusive: bool) -> CostedKernel:
        """Price `kernel` in its best loop order. If `is_exclusive`, its statements never meet."""
        body, extents = kernel.body, kernel.body.extents
        self.evaluation_count += len(body.statements)
        boundary = (extents.count_instances(s) for s in kernel.group if s not in body.statements)
        is_outer, cpu = kernel.vector not in (None, kernel.loop), self.hardware
        each = cpu.boundary_block_cycles if is_outer else cpu.boundary_instance_cycles
        cycles = each * sum(boundary)
        for part in body.single_statement_parts if is_exclusive else [body]:
            instance_count = max(map(extents.count_instances, part.statements))
            cycles += instance_count * self._estimate_with_edges(kernel, part)
        for packed, reuse in ((kernel.panels, kernel.jam), (kernel.micro_panels, kernel.vector)):
            if packed and reuse:
                use_count = min(body.get_extent(reuse), kernel.tiles.get(reuse, UNBOUNDED))
                element_counts = (extents.count_instances(s) / use_count for s, _ in packed)
                cycles += self.hardware.packed_element_cycles * sum(element_counts)
        orders = _enumerate_loop_orders(kernel)
        costed = (CostedKernel(self._estimate_traffic(k).add_cycles(cycles), k) for k in orders)
        return min(costed, key=lambda candidate: candidate.cost.total)

    def estimate_scalar_cycles(self, statement: Statement) -> float:
        """Estimate the cycles of one instance of `statement` outside any kernel."""
        direction = tuple((name, 1) for name in statement.iterators)
        usage = self.get_usage((statement,), (CopyShape(direction, (), 1, (), ()),))
        return usage.estimate_cycles(self.machine, 0, UNBOUNDED)

    def _compute_usage(self, statements: Group, shapes: tuple[CopyShape, ...]) -> ResourceUsage:
        usage = ResourceUsage()
        written = {a.array for s in statements for a in s.accesses if a.is_write}
        for statement, shape in zip(statements, shapes, strict=True):
            features = self.generator.get_features(statement)
            add_statement_usage(usage, features, shape, written, self.machine)
        return usage

    def _estimate_instance(
        self, kernel: Kernel, part: KernelBody, max_length: float = UNBOUNDED
    ) -> float:
        """Estimate the cycles per instance in the main loop, over at most `max_length` values."""
        innermost, unrolled = kernel.loop, [(kernel.loop, kernel.unroll)] * (kernel.unroll > 1)
        for dim, length in kernel.inner:
            innermost, unrolled = (innermost, [*unrolled, (dim, length)]) if length else (dim, [])
        unrolled += [(kernel.jam, kernel.jam_factor)] if kernel.jam else []
        shapes = (
            CopyShape(
                kernel.get_direction(innermost, statement),
                kernel.get_direction(kernel.vector, statement),
                kernel.lane_count,
                tuple((kernel.get_direction(dim, statement), count) for dim, count in unrolled),
                tuple(value for s, value in kernel.panels + kernel.micro_panels if s is statement),
                kernel.masked,
                kernel.aligned,
            )
            for statement in part.statements
        )
        usage = self.get_usage(part.statements, tuple(shapes))
        length = min(part.estimate_innermost(innermost), kernel.tiles.get(innermost, UNBOUNDED))
        length = min(length, max_length) if innermost is kernel.loop else length
        trip_count = max(1, length / kernel.get_step(innermost))
        register_count = kernel.lane_count / part.native_lanes * (kernel.lane_count > 1)
        vector_bits = int(min(1, register_count) * self.machine.vector_bits)
        cycles = usage.estimate_cycles(self.machine, vector_bits, trip_count)
        entry_cycles = usage.entry_cycles + self.hardware.loop_entry_cycles * (1 + kernel.aligned)
        cycles += entry_cycles / trip_count + self.estimate_stalls(kernel, part, usage)
        if kernel.has_forwarding_stall:
            cycles += self.hardware.forwarding_stall_cycles * kernel.jam_factor * register_count
        if kernel.vector and any(map(self._has_masked_reload, part.statements)):
            copy_count = kernel.jam_factor * register_count
            cycles += self.hardware.masked_forwarding_stall_cycles * copy_count
        cycles *= 1 + usage.instruction_count / self.hardware.instructions_to_double
        if kernel.vector and kernel.unroll > 1:
            cycles *= self.hardware.transposed_factor
        weight = max(self.weights[s] for s in part.statements)
        code_penalty = usage.instruction_count * self._code_size_penalty / weight
        return code_penalty + cycles / (kernel.lane_count * prod(count for _, count in unrolled))

    def estimate_stalls(self, kernel: Kernel, part: KernelBody, usage: ResourceUsage) -> float:
        """Estimate the stalls of accesses that change rows, which no prefetcher follows."""
        cycles, traffic, untiled = 0.0, self.traffic, part.extents.untiled
        level_cycles = (0, self.hardware.l2_row_change_cycles, self.hardware.l3_row_change_cycles)
        for access, lines in usage.row_changes:
            features = next(f for f in part.features if access in f.statement.accesses)
            statement = features.statement
            direction = kernel.get_direction(kernel.outer[-1] if kernel.outer else None, statement)
            steps = features.get_steps(access, direction)
            is_reused = kernel.tiles and steps is not None and not any(steps)
            size = traffic.compute_array_bytes((statement,), untiled)[access.array]
            accessed_bytes = untiled.count_instances(statement) * features.bit_widths[access] / 8
            # Data that is accessed only once misses the cache, however small the strip.
            if accessed_bytes > 2 * size or access.array in traffic.users:
                size = traffic.compute_array_bytes(part.statements, part.extents)[access.array]
            level = sum(size > capacity for capacity in traffic.capacities[:2])
            miss_rate = _REUSED_ROW_MISS_RATE if is_reused else 1
            cycles += lines * level_cycles[level] * miss_rate
        return cycles

    def _estimate_with_edges(self, kernel: Kernel, part: KernelBody) -> float:
        """Estimate the mean cycles per instance over the full blocks and their remainders."""
        body, loop, vector, jam = kernel.body, kernel.loop, kernel.vector, kernel.jam
        cycles = main = self._estimate_instance(kernel, part)
        if vector:
            lengths = [body.estimate_remainder(vector, kernel.lane_count)]
            if kernel.aligned:
                lengths = [kernel.edge_lane_count / 2, (kernel.lane_count - 1) / 2]
            extra = sum(self._estimate_edge(kernel, part, n, main) - main * n for n in lengths if n)
            cycles += extra / body.estimate_innermost(vector)
        if kernel.unroll > 1 or loop.skew:
            ramp = sum(k * kernel.get_step(d) for d, k in loop.skew if d in kernel.blocked_dims)
            remainder = body.estimate_remainder(loop, kernel.unroll) + ramp
            scalar = self._estimate_instance(_make_scalar_kernel(kernel), part)
            cycles += (scalar - cycles) * min(1, remainder / body.get_extent(loop))
        if jam and (remainder := body.estimate_remainder(jam, kernel.jam_factor)):
            unjammed = _make_unjammed_kernel(kernel)
            mask_cycles = (
                0 if kernel.unmasked_edge else self.hardware.mask_cycles / unjammed.lane_count
            )
            slowdown = self._estimate_with_edges(unjammed, part) + mask_cycles - cycles
            cycles += max(0, slowdown) * remainder / body.get_extent(jam)
        return cycles + self._estimate_non_rectangular_edges(kernel, part, cycles)

    def _estimate_edge(
        self, kernel: Kernel, part: KernelBody, count: float, main_cycles: float
    ) -> float:
        """Estimate the cycles for `count` values of the vector dimension that fill no block."""
        if kernel.masked:
            return main_cycles * kernel.lane_count
        is_inner, unjammed = kernel.vector is kernel.loop, _make_unjammed_kernel(kernel)

        def estimate_cycles(edge: Kernel, length: float) -> float:
            max_length = length if is_inner else UNBOUNDED
            return length and length * self._estimate_instance(edge, part, max_length)

        if kernel.edge_lane_count == 1:
            scalar, last = _make_scalar_kernel(kernel), count % unjammed.lane_count
            return estimate_cycles(unjammed, count - last) + estimate_cycles(scalar, last)
        edge = kernel if kernel.jams_edge else unjammed
        edge = replace(edge, lane_count=kernel.edge_lane_count, masked=True, aligned=False)
        block_count = ceil(count / edge.lane_count)
        mask_cycles = self.hardware.mask_cycles * block_count * is_inner / edge.jam_factor
        return estimate_cycles(edge, block_count * edge.lane_count) + mask_cycles

    def _estimate_non_rectangular_edges(
        self, kernel: Kernel, part: KernelBody, main_cycles: float
    ) -> float:
        """Estimate the extra cycles of the unjammed or scalar blocks at a non-rectangular bound."""
        body, vector, loop, extra = kernel.body, kernel.vector, kernel.loop, 0.0
        for first, second in combinations(dict.fromkeys((vector, kernel.jam, loop)), 2):
            if not (first and second and part.have_dependent_bounds(first, second)):
                continue
            if first is loop:
                edge = self._estimate_edge(kernel, part, kernel.jam_factor / 2, main_cycles)
                extra += edge / body.get_extent(loop)
                continue
            is_lane_bound = first is vector and second is loop
            is_masked = vector and (kernel.is_uniform or not is_lane_bound)
            other = (_make_unjammed_kernel if is_masked else _make_scalar_kernel)(kernel)
            slowdown = max(0, self._estimate_instance(other, part) - main_cycles)
            if is_masked and is_lane_bound:
                slowdown += self.hardware.forwarding_stall_cycles / other.lane_count
            width = (kernel.get_step(first) + kernel.get_step(second)) / 2 - 1
            length = max(body.get_extent(first), body.get_extent(second))
            extra += slowdown * min(1, _NON_RECTANGULAR_FACTOR * width / length)
        return extra

    def _estimate_traffic(self, kernel: Kernel) -> Cost:
        """Estimate the cache traffic of the loops of `kernel`, from the inside out."""
        traffic, group, statements = self.traffic, kernel.group, kernel.body.statements
        loops = [*kernel.outer, kernel.loop, *(dim for dim, length in kernel.inner if not length)]
        levels = [(dim, kernel.get_step(dim)) for dim in loops[:-1]]
        levels[len(kernel.unblocked_dims) : len(kernel.unblocked_dims)] = kernel.tiles.items()
        nested = [kernel.body.extents]
        for dim, count in levels:
            nested.append(nested[-1].limit_extent(dim, count, group))
        cost = traffic.make_cold_cost(0, traffic.compute_footprint(group, nested.pop(), statements))
        for (dim, count), outer in reversed(list(zip(levels, nested, strict=True))):
            trip_count = ceil(outer.get_extent(dim, statements) / count)
            footprint = traffic.compute_footprint(group, outer, statements)
            cost = traffic.estimate_loop_cost(cost, trip_count, footprint)
        # The main loop's estimate already includes streaming the panels.
        count_instances = kernel.body.extents.count_instances
        streamed = sum(count_instances(s) * get_allocation_size(x.type) for s, x in kernel.panels)
        compulsory = min(cost.footprint, cost.traffic[0])
        l1_bytes = max(compulsory, cost.traffic[0] - streamed / kernel.jam_factor)
        return replace(cost, traffic=(l1_bytes, *cost.traffic[1:]))
