"""Divides a scop into kernels and the host's loops around them, and finds the fastest division."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import reduce
from math import inf, prod

from xdsl.ir import SSAValue

from ...hardware.gpu import GpuHardware
from ..scheduling.kernel_tree import TreeContext, nest_bands
from ..scheduling.search_space.bands import (
    BandAnalysis,
    Dimensions,
    Group,
    ScheduleDimension,
    format_names,
    get_free_iterators,
    sort_by_position,
)
from ..scheduling.search_space.extents import Extents, estimate_extents
from ..scop.dependences import Dependences
from ..scop.model import Access, Scop, Statement, get_affine_subscripts
from ..scop.op_kinds import estimate_op_count
from ..scop.tree import Band, Launch, Run, Tree
from .shapes import Shape, ShapeModel, get_element_bytes

_SATURATING_THREAD_COUNT = 1 << 16
"""A kernel with this many threads gains nothing from moving one of its loops to the host."""
_MAX_FUSED_STATEMENTS = 16
_MAX_FUSED_TIME_RATIO = 1.01
_MAX_TEMPORARY_RATIO = 4
"""A temporary in global memory may be this much larger than the largest array of the source."""
_MAX_THREAD_BYTES = 256
_SMALL_TEMPORARY_BYTES = 1 << 24

type _TreeBuilder = Callable[[TreeContext], Tree]


@dataclass(frozen=True)
class GpuPlan:
    seconds: float
    thread_count: int
    """The most parallel iterations that one of its kernels has, or 0 without kernels."""
    build_tree: _TreeBuilder
    is_direct: bool = True
    """It has no wavefront, whose threads access memory along diagonals."""


@dataclass(frozen=True)
class _Loop:
    """A sequential loop, in a thread or on the host."""

    dim: ScheduleDimension
    body: Sequence[_Loop | Statement]


def _build_loops(nodes: Sequence[_Loop | Statement], context: TreeContext, depth: int = 0) -> Tree:
    """Build the tree of `nodes`. Its innermost loops are staged `depth` iterations at a time."""
    tree: Tree = ()
    for node in nodes:
        if isinstance(node, Statement):
            tree += (Run(node.name),)
        else:
            is_innermost = all(isinstance(inner, Statement) for inner in node.body)
            band = context.create_band("c", node.dim, stage=depth * is_innermost)
            tree += nest_bands([band], _build_loops(node.body, context, depth))
    return tree


def _count_elements(statement: Statement, access: Access, extents: Extents) -> float:
    names = {name for subscript in get_affine_subscripts(access) for name in subscript.names}
    sizes = extents.by_statement[statement].items()
    return prod(size for name, size in sizes if name in names or access.op.indirect)


@dataclass(frozen=True)
class SearchOptions:
    shape_rank: int = 0
    """The index of each kernel's shape among its candidates, which are sorted by their times."""
    may_use_cpu: bool = True


class GpuSearch:
    def __init__(self, scop: Scop, options: SearchOptions) -> None:
        self.scop, self.options, self.gpu = scop, options, GpuHardware()
        self.dependences = Dependences(scop)
        ordered = copy(self.dependences)
        ordered.orderings = dict(ordered.conflicts)  # Two threads cannot share a reduction.
        self.bands = BandAnalysis(ordered)
        self.extents = estimate_extents(scop, min_rank=1)
        self.statements = tuple(scop.source_statements)
        sizes = self._compute_array_bytes(self.statements, self.extents)
        largest = max(
            (n for array, n in sizes.items() if array not in scop.local_arrays), default=0
        )
        self.max_temporary_bytes = max(_MAX_TEMPORARY_RATIO * largest, _SMALL_TEMPORARY_BYTES)
        self._plans: dict[object, GpuPlan | None] = {}

    def find_best_plan(self) -> GpuPlan | None:
        return self._find_plan(self.statements, (), self.extents) if self.statements else None

    def estimate_host_seconds(self, group: Group) -> float:
        return self.gpu.host_op_seconds * sum(
            self.extents.count_instances(s) * estimate_op_count(s.op.body.block) for s in group
        )

    def _compute_array_bytes(self, group: Group, extents: Extents) -> dict[SSAValue, float]:
        sizes: dict[SSAValue, float] = {}
        for statement in group:
            for access in statement.accesses:
                size = _count_elements(statement, access, extents) * get_element_bytes(access)
                sizes[access.array] = max(size, sizes.get(access.array, 0))
        return sizes

    def _list_external_arrays(self, group: Group) -> set[SSAValue]:
        """Return the arrays that something other than `group` uses."""
        used = {a.array for s in self.statements if s not in group for a in s.accesses}
        arrays = {access.array for statement in group for access in statement.accesses}
        return {array for array in arrays if array in used or array not in self.scop.local_arrays}

    def _find_plan(self, group: Group, fixed: Dimensions, extents: Extents) -> GpuPlan | None:
        key = group, frozenset(tuple(dim.values[s] for s in group) for dim in fixed)
        if key not in self._plans:
            plans = filter(None, self._enumerate_plans(group, fixed, extents))
            self._plans[key] = min(plans, key=lambda plan: plan.seconds, default=None)
        return self._plans[key]

    def _enumerate_plans(
        self, group: Group, fixed: Dimensions, extents: Extents
    ) -> Iterator[GpuPlan | None]:
        components = self.bands.find_components(group, fixed)
        if len(components) > 1 and (plan := self._plan_sequence(components, fixed, extents)):
            yield plan
            return
        yield (kernel := self._plan_kernel(group, fixed, extents))
        if kernel and kernel.thread_count >= _SATURATING_THREAD_COUNT:
            return
        if not fixed and self.options.may_use_cpu:
            yield self._plan_host_code(group)
        band = self._find_band(group, fixed)
        sequential = [dim for dim in band if not self.bands.is_parallel(dim, group, fixed)]
        plans = [
            self._plan_host_loop(dim, extents.get_extent(dim, group), group, fixed, extents)
            for dim in sequential or band[:1] * (not kernel)
            if not dim.skew
        ]
        yield from plans
        if len(sequential) > 1 and not any(_has_wide_kernel(p, kernel) for p in plans):
            *others, last = sequential
            wavefront = reduce(lambda total, dim: total.skew_by(dim, 1), others, last)
            trip_count = sum(extents.get_extent(dim, group) for dim in sequential)
            yield self._plan_host_loop(wavefront, trip_count, group, fixed, extents)

    def _find_band(self, group: Group, fixed: Dimensions) -> Dimensions:
        has_loop = any(get_free_iterators(statement, fixed) for statement in group)
        return self.bands.find_band(group, fixed) if has_loop else ()

    def _plan_host_loop(
        self,
        dim: ScheduleDimension,
        trip_count: int,
        group: Group,
        fixed: Dimensions,
        extents: Extents,
    ) -> GpuPlan | None:
        if not (body := self._find_plan(group, (*fixed, dim), extents.limit_extent(dim, 1, group))):
            return None

        def build_tree(context: TreeContext) -> Tree:
            band = context.create_band("c", dim)
            name = "wavefronts" if dim.skew else next(iter(dim.bases.values()))
            context.remarks.append(f"{name} on the host")
            return nest_bands([band], body.build_tree(context.enter_bands(band)))

        is_direct = body.is_direct and not dim.skew
        return GpuPlan(body.seconds * trip_count, body.thread_count, build_tree, is_direct)

    def _plan_host_code(self, group: Group) -> GpuPlan | None:
        if (loops := self._arrange_loops(group, ())) is None:
            return None
        gpu, byte_count = self.gpu, sum(self._compute_array_bytes(group, self.extents).values())
        overhead = gpu.synchronization_seconds + byte_count / gpu.transfer_bytes_per_second

        def build_tree(context: TreeContext) -> Tree:
            context.remarks.append(f"{format_names(group)} on the CPU, for lack of parallelism")
            return _build_loops(loops, context)

        return GpuPlan(overhead + self.estimate_host_seconds(group), 0, build_tree)

    def _plan_sequence(
        self, components: Sequence[Group], fixed: Dimensions, extents: Extents
    ) -> GpuPlan | None:
        """Run `components` in order, and fuse each with the kernel before it if that is faster."""
        parts: list[tuple[Group, GpuPlan | None]] = []
        for component in components:
            parts.append((component, self._find_plan(component, fixed, extents)))
            while len(parts) > 1 and _can_fuse(parts[-2][0], parts[-1][0]):
                merged = sort_by_position(parts[-2][0] + parts[-1][0])
                limit = sum(self._get_part_seconds(*part, extents) for part in parts[-2:])
                fused = self._plan_kernel(merged, fixed, extents)
                if not fused or fused.seconds > _MAX_FUSED_TIME_RATIO * limit:
                    break
                parts[-2:] = [(merged, fused)]
        if (seconds := sum(self._get_part_seconds(*part, extents) for part in parts)) == inf:
            return None
        plans = [plan for _, plan in parts if plan]

        def build_tree(context: TreeContext) -> Tree:
            return tuple(node for plan in plans for node in plan.build_tree(context))

        return GpuPlan(seconds, max(plan.thread_count for plan in plans), build_tree)

    def _get_part_seconds(self, group: Group, plan: GpuPlan | None, extents: Extents) -> float:
        """Return the time of `plan`, or infinity if `group` would export too large a temporary."""
        sizes = self._compute_array_bytes(group, extents)
        exported = self._list_external_arrays(group).intersection(self.scop.local_arrays)
        is_too_large = any(sizes[array] > self.max_temporary_bytes for array in exported)
        return inf if plan is None or is_too_large else plan.seconds

    def _arrange_loops(self, group: Group, fixed: Dimensions) -> list[_Loop | Statement] | None:
        """Return sequential loops for `group`. Those that the source shares stay fused."""
        if len(group) == 1 and not get_free_iterators(group[0], fixed):
            return None if self.bands.find_edges(group, fixed) else [group[0]]
        parts: list[Group] = []
        for component in self.bands.find_components(group, fixed):
            merged = sort_by_position(parts[-1] + component) if parts else ()
            if merged and _share_loop(merged, fixed) and self._find_loop(merged, fixed):
                parts[-1] = merged
            else:
                parts.append(component)
        nodes: list[_Loop | Statement] = []
        for part in parts:
            if len(part) == 1 and not get_free_iterators(part[0], fixed):
                body = self._arrange_loops(part, fixed)
            elif dim := self._find_loop(part, fixed):
                inner = self._arrange_loops(part, (*fixed, dim))
                body = inner and [_Loop(dim, inner)]
            else:
                body = None
            if body is None:
                return None
            nodes += body
        return nodes

    def _find_loop(self, group: Group, fixed: Dimensions) -> ScheduleDimension | None:
        return next(iter(self._find_band(group, fixed)), None)

    def _estimate_traffic(self, group: Group, dims: Dimensions, extents: Extents) -> float:
        """Return the bytes that a kernel reads and writes. Small temporaries stay in threads."""
        sizes = self._compute_array_bytes(group, extents)
        thread_bytes = _MAX_THREAD_BYTES * prod(extents.get_extent(dim, group) for dim in dims)
        external = self._list_external_arrays(group)
        accesses = {(access.array, access.is_write) for s in group for access in s.accesses}
        return sum(sizes[x] for x, _ in accesses if x in external or sizes[x] > thread_bytes)

    def _plan_kernel(self, group: Group, fixed: Dimensions, extents: Extents) -> GpuPlan | None:
        dims = tuple(
            dim
            for dim in self._find_band(group, fixed)
            if not dim.skew
            and all(statement in dim.bases for statement in group)
            and self.bands.is_parallel(dim, group, fixed)
        )
        if (loops := self._arrange_loops(group, fixed + dims)) is None:
            return None
        model = ShapeModel(group, dims, extents, self._estimate_traffic(group, dims, extents))
        times = {
            shape.description: (model.estimate_seconds(shape), shape)
            for shape in model.enumerate_shapes()
        }
        ranked = sorted(times.values(), key=lambda entry: entry[0])
        shape = ranked[min(self.options.shape_rank, len(ranked) - 1)][1]

        def build_tree(context: TreeContext) -> Tree:
            context.remarks.append(f"{format_names(group)} on the GPU: {shape.description}")
            bands = [_create_grid_band(dim, shape, context) for dim in shape.dims]
            body = nest_bands(bands, _build_loops(loops, context, shape.stage_depth))
            return (Launch(shape.block_threads, body),)

        return GpuPlan(ranked[0][0], model.thread_count, build_tree)


def _has_wide_kernel(plan: GpuPlan | None, baseline: GpuPlan | None) -> bool:
    """Return whether `plan` has parallelism that `baseline`, without its host loop, lacks."""
    return (
        plan is not None
        and plan.is_direct
        and plan.thread_count > (baseline.thread_count if baseline else 1)
    )


def _create_grid_band(dim: ScheduleDimension, shape: Shape, context: TreeContext) -> Band:
    band = context.create_band("g", dim, threads=shape.get_thread_count(dim))
    if (count := shape.get_repeat_count(dim)) == 1:
        return band
    return replace(band, vector=count) if shape.is_vectorized else replace(band, repeat=count)


def _share_loop(group: Group, fixed: Dimensions) -> bool:
    """Return whether a loop of the source that `fixed` does not scan encloses all of `group`."""
    first = group[0]
    depth = min(first.get_common_depth(other) for other in group)
    return all(
        not set(statement.iterators[:depth]).isdisjoint(get_free_iterators(statement, fixed))
        for statement in group
    )


def _can_fuse(first: Group, second: Group) -> bool:
    """Return False if one part's accesses would keep the other's accumulator out of a register."""

    def collect_accumulators(group: Group) -> set[SSAValue]:
        return {
            access.array
            for s in group
            for access in s.accesses
            if access.is_write and len(get_affine_subscripts(access)) < len(s.iterators)
        }

    def count_spellings(group: Group, array: SSAValue) -> int:
        counts = (len({a.subscripts for a in s.accesses if a.array is array}) for s in group)
        return max(counts)

    return len(first) + len(second) <= _MAX_FUSED_STATEMENTS and not any(
        count_spellings(other, array) > count_spellings(own, array)
        for own, other in ((first, second), (second, first))
        for array in collect_accumulators(own)
    )
