"""Finds the cheapest legal interchange, distribution, fusion and tiling of a scop's loops."""

from collections.abc import Callable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, replace
from itertools import pairwise
from math import inf, prod

from xdsl.ir import SSAValue

from ...isl.sets import Set
from ...machine import Machine
from ..scop.dependences import SOURCE, TARGET, Dependences, is_injective, suffix_domain
from ..scop.model import Scop, Statement
from ..scop.tree import Run, Tree
from .contractions.planning import ContractionPlanner
from .contractions.tree import ContractionTreeBuilder, TiledContraction
from .cost.cost_model import CostModel
from .cost.floor_cost import FloorModel
from .cost.kernel_search import rank_kernels
from .cost.traffic import Cost, TrafficModel
from .kernel_tree import KernelTreeBuilder, TreeContext, nest_bands, shift_to_origin
from .packed_tiles import PackedTreeBuilder
from .restrictions import UNRESTRICTED, Restriction
from .rows import RowAnalysis, RowGroup
from .search_space.bands import (
    BandAnalysis,
    Dimensions,
    Group,
    ScheduleDimension,
    format_names,
    get_free_iterators,
    sort_by_position,
)
from .search_space.candidates import CandidateGenerator, has_conditional_store
from .search_space.extents import Extents, estimate_extents
from .search_space.kernel import Kernel
from .search_space.statement_features import reads_neighbors
from .time_tiling import choose_time_tile

_SEARCH_BUDGET = 8000
"""After this many statement cost evaluations, only the simplest choices are tried."""
_MAX_FUSED_STATEMENTS = 6
"""Counts hot statements. More cause register pressure and slow the search."""
_HOT_WEIGHT = 1 / 4
"""Statements within this ratio of instance counts are about equally hot."""
_MAX_FUSED_COST_RATIO = 0.98
_MAX_INTERCHANGED_DIMENSIONS = 3
_MAX_FUSED_SWEEP_DEPTH = 3
"""Counts the time loop."""
_MIN_STRIP_SIZE = 8


@dataclass(frozen=True)
class Plan:
    cost: Cost
    build_tree: Callable[[TreeContext], Tree]


@dataclass(frozen=True)
class SearchState:
    fixed: Dimensions
    extents: Extents
    may_tile: bool = True
    is_cached: bool = False
    """An enclosing time tile or strip keeps the data in a cache."""
    is_minor: bool = False
    """The statements run between register tiles, which take most of the time."""
    is_time_step: bool = False
    """The statements are the sweeps of one step of a stencil, which run in sequence."""

    def fix_dimension(self, dim: ScheduleDimension, group: Group) -> SearchState:
        extents = self.extents.limit_extent(dim, 1, group)
        return replace(self, fixed=(*self.fixed, dim), extents=extents)


class ScheduleSearch:
    def __init__(self, scop: Scop, machine: Machine) -> None:
        self.scop = scop
        self.bands = BandAnalysis(Dependences(scop))
        self.generator = CandidateGenerator(self.bands, machine)
        self.extents = estimate_extents(scop)
        self.traffic = TrafficModel(scop, machine, self.extents)
        self.cost_model = CostModel(self.generator, self.traffic)
        self.restriction = UNRESTRICTED
        self._plans: dict[object, Plan | None] = {}
        self._vectorizable: set[Statement] = set()
        self._has_cached_blocks = False
        """Row strips or time tiles run the source's loops on less traffic."""
        self.tiled: set[Statement] = set()
        """The statements that the built tree runs in the register tile of a contraction."""

    def restrict(self, restriction: Restriction) -> ScheduleSearch:
        """Return a new search with a full budget, which shares the analyses of this one."""
        search = copy(self)
        search.restriction, search._plans = restriction, {}
        self.cost_model.evaluation_count = 0
        return search

    def find_best_plan(self) -> Plan | None:
        group = tuple(self.scop.source_statements)
        state = SearchState((), self.extents, self.restriction.may_tile)
        return self._find_plan(group, state) if group else None

    @property
    def cycles(self) -> float:
        return inf if (plan := self.find_best_plan()) is None else plan.cost.total

    @property
    def warm_cycles(self) -> float:
        """The cycles of the best plan on data that is already in the caches that can hold it."""
        plan = self.find_best_plan()
        return inf if plan is None else self.traffic.estimate_warm_cycles(plan.cost)

    def estimate_floor_cycles(self) -> float:
        """Return the cycles of the source's loops under LLVM, to compare with `warm_cycles`."""
        self.find_best_plan()
        return FloorModel(self.cost_model).estimate_cycles(may_overlap=not self._has_cached_blocks)

    def find_unvectorized_statements(self) -> list[Statement]:
        """Return the hot statements for which no vector kernel was found."""
        self.find_best_plan()
        return [s for s in self.list_hot_statements() if s not in self._vectorizable]

    def list_hot_statements(self) -> list[Statement]:
        return list(filter(self._is_hot, self.scop.source_statements))

    def _is_hot(self, statement: Statement) -> bool:
        return bool(statement.iterators) and self.cost_model.weights[statement] > _HOT_WEIGHT

    def _is_budget_exceeded(self) -> bool:
        return self.cost_model.evaluation_count > _SEARCH_BUDGET

    def _find_plan(self, group: Group, state: SearchState) -> Plan | None:
        fixed = frozenset(tuple(dim.values[s] for s in group) for dim in state.fixed)
        key = (
            group,
            fixed,
            state.extents.get_cache_key(group),
            state.may_tile,
            state.is_cached,
            state.is_minor,
            state.is_time_step,
        )
        if key not in self._plans:
            plans = filter(None, self._enumerate_plans(group, state))
            self._plans[key] = min(plans, key=lambda plan: plan.cost.total, default=None)
        return self._plans[key]

    def _enumerate_plans(self, group: Group, state: SearchState) -> Iterator[Plan | None]:
        components = self.bands.find_components(group, state.fixed)
        # Inside a strip, the extents are not the trip counts.
        if self.restriction == UNRESTRICTED and state.may_tile:
            for plan_parts in (self._plan_contractions, self._plan_row_groups):
                if (plan := plan_parts(group, components, state)) is not None:
                    yield plan
                    return
        depths = {len(get_free_iterators(statement, state.fixed)) for statement in group}
        if is_distributable := len(components) > 1:
            yield (distributed := self._plan_distribution(group, components, state))
            if distributed and not self.restriction.may_fuse:
                return
            shared = self.traffic.find_shared_temporaries(components, group)
            if 0 in depths or (self._is_budget_exceeded() and not shared):
                return
        elif depths == {0}:
            if len(group) == 1 and not self.bands.find_edges(group, state.fixed):
                cycles = self.cost_model.estimate_scalar_cycles(group[0])
                footprint = self.traffic.compute_footprint(group, state.extents)
                cost = self.traffic.make_cold_cost(cycles, footprint)
                yield Plan(cost, lambda _: (Run(group[0].name),))
            return
        band = self.bands.find_band(group, state.fixed)
        unskewed = [dim for dim in band if not dim.skew]
        if is_distributable:
            # Single-iteration borders may be far apart, and a fused loop would scan the gap.
            if any(self.extents.get_extent(dim, group) == 1 for dim in band):
                return
            # A time tile saves more traffic, and fused sweeps form a long chain of dependent ops.
            is_chained = state.is_time_step and sum(map(reads_neighbors, group)) > 1
            if is_chained and any(_is_shifted(dim, group) for dim in band):
                return
            unskewed = [dim for dim in unskewed if all(s in dim.bases for s in group)]
        weights = [self.cost_model.weights[statement] for statement in group]
        is_balanced = len(depths) == 1 and max(weights) * _HOT_WEIGHT < min(weights)
        if band and (not is_distributable or (is_balanced and self._can_fuse(group))):
            yield self._plan_kernel(group, state, band)
        if len(group) == 1 and len(unskewed) in depths:
            return  # The kernels include every loop order.
        tiled = None
        if state.may_tile and not is_distributable:
            is_skewed = any(dim.skew for dim in band)
            if len(band) > 1:
                tiled = self._plan_time_tiling(band, group, replace(state, is_time_step=is_skewed))
            # Fused sweeps over three axes access too many rows at once, with or without a tile.
            if (tiled and is_skewed) or max(depths) > _MAX_FUSED_SWEEP_DEPTH:
                state = replace(state, is_time_step=True)
        for dim in unskewed[: 1 if self._is_budget_exceeded() else _MAX_INTERCHANGED_DIMENSIONS]:
            if not is_distributable or dim is unskewed[0]:
                yield self._plan_loop(dim, group, state, is_interchanged=dim is not unskewed[0])
            if state.may_tile and is_distributable:
                yield from self._plan_strip_mining(dim, group, components, state)
        yield tiled

    def _plan_contractions(
        self, group: Group, components: list[Group], state: SearchState
    ) -> Plan | None:
        """Plan `group` as register tiles, between which its other statements run in sequence."""
        planner = ContractionPlanner(self.cost_model, state.fixed, state.extents)
        parts = planner.split_components(components)
        if not any(tile for _, tile in parts):
            return None
        state = replace(state, is_minor=True)
        plans = {
            part: self._plan_tile(*tile) if tile else self._find_plan(sort_by_position(part), state)
            for part, tile in parts
        }
        return self._join_plans(group, plans, state)

    def _plan_tile(self, cost: Cost, tiled: TiledContraction) -> Plan:
        self._vectorizable.update(tiled.members)
        features = self.generator.get_features(tiled.contraction.statement)

        def build_tree(context: TreeContext) -> Tree:
            self.tiled.update(tiled.members)
            return ContractionTreeBuilder(tiled, features, context).build_tree()

        return Plan(cost, build_tree)

    def _plan_row_groups(
        self, group: Group, components: list[Group], state: SearchState
    ) -> Plan | None:
        """Plan `group` as runs that work row by row, with its other statements between them."""
        analysis = RowAnalysis(self.cost_model, state.fixed, state.extents)
        parts = list(analysis.split_components(components))
        if not any(
            isinstance(x, RowGroup) and (state.is_minor or x.has_row_reduction) for x in parts
        ):
            return None
        plans: dict[Group, Plan | None] = {}
        for part in parts:
            if isinstance(part, RowGroup):
                plans[part.group] = self._plan_rows(part, replace(state, may_tile=False))
            else:
                plans[part] = self._find_plan(sort_by_position(part), state)
        return self._join_plans(group, plans, state)

    def _plan_rows(self, rows: RowGroup, state: SearchState) -> Plan | None:
        """Loop over the dimensions of `rows`, and run its statements in sequence on each strip."""
        group, (dim, *inner), size = rows.group, rows.dims, rows.strip_size
        if inner:
            body = self._plan_rows(
                replace(rows, dims=tuple(inner)), state.fix_dimension(dim, group)
            )
            return body and self._wrap_in_loop(body, dim, 1, group, state.extents, False)
        if size == 1:
            return self._plan_loop(dim, group, state, is_interchanged=False)
        strip = replace(state, extents=state.extents.limit_extent(dim, size, group))
        plans: dict[Group, Plan | None] = {}
        loaded: set[SSAValue] = set()
        for statement in group:
            streams = {a.array for a in statement.accesses if is_injective(a, statement)}
            inside = replace(strip, is_cached=state.is_cached or streams <= loaded)
            plans[statement,] = (
                self._find_plan((statement,), inside)
                if statement in rows.ordered
                else self._plan_loop(dim, (statement,), inside, is_interchanged=False)
            )
            loaded |= streams
        body = self._join_plans(group, plans, strip)
        if body is None or size >= state.extents.get_extent(dim, group):
            return body
        self._has_cached_blocks = True
        return self._wrap_in_loop(body, dim, size, group, state.extents, is_reordered=False)

    def _plan_kernel(self, group: Group, state: SearchState, band: Dimensions) -> Plan | None:
        kernels = list(self.generator.generate_kernels(group, state.fixed, band, state.extents))
        if not kernels:
            return None
        if any(kernel.vector for kernel in kernels):
            self._vectorizable.update(kernels[0].body.statements)
        kernels = self.restriction.filter_kernels(kernels)
        is_exclusive = _has_exclusive_statements(kernels[0], state.fixed)
        ranked = rank_kernels(kernels, self.cost_model, is_exclusive)
        cost, best = ranked[0]
        is_streaming = best.vector is best.loop or best.has_row_crossing_stream()
        if is_streaming and not state.is_cached:
            best = replace(best, prefetch=self.traffic.exceeds_l2_cache(group))

        def build_tree(context: TreeContext) -> Tree:
            context.rankings.append(ranked)
            builder = PackedTreeBuilder if best.panels else KernelTreeBuilder
            return builder(best, state.fixed, context).build_tree()

        return Plan(cost, build_tree)

    def _plan_loop(
        self, dim: ScheduleDimension, group: Group, state: SearchState, is_interchanged: bool
    ) -> Plan | None:
        body = self._find_plan(group, state.fix_dimension(dim, group))
        return body and self._wrap_in_loop(body, dim, 1, group, state.extents, is_interchanged)

    def _wrap_in_loop(
        self,
        body: Plan,
        dim: ScheduleDimension,
        step: int,
        group: Group,
        extents: Extents,
        is_reordered: bool,
    ) -> Plan:
        """Put a loop around `body`. If it `is_reordered`, it may cut rows into short segments."""
        cost, traffic = body.cost, self.traffic
        if is_reordered:
            count = traffic.count_short_segments(group, extents.limit_extent(dim, step, group))
            cost = cost.add_cycles(traffic.hardware.cold_segment_cycles * count)
        cost = cost.add_cycles(traffic.hardware.outer_loop_cycles)
        trip_count = extents.get_extent(dim, group) / step

        def build_tree(context: TreeContext) -> Tree:
            values = shift_to_origin(dim, group, context) if step > 1 else None
            band = context.create_band("t" if values else "c", dim, values, tile=step * (step > 1))
            return nest_bands([band], body.build_tree(context.enter_bands(band)))

        footprint = traffic.compute_footprint(group, extents)
        return Plan(traffic.estimate_loop_cost(cost, trip_count, footprint), build_tree)

    def _plan_distribution(
        self, group: Group, components: list[Group], state: SearchState
    ) -> Plan | None:
        """Distribute at the outermost source loop boundary, then fuse adjacent parts if cheaper."""
        depths = [first[-1].get_common_depth(second[0]) for first, second in pairwise(components)]
        parts = [components[0]]
        for component, depth in zip(components[1:], depths, strict=True):
            if depth == min(depths):
                parts.append(component)
            else:
                parts[-1] += component
        fused = parts[:1]
        for part in parts[1:]:
            merged = fused[-1] + part
            if len(merged) < len(group) and self._is_fusion_profitable(fused[-1], part, state):
                fused[-1] = merged
            else:
                fused.append(part)
        return self._plan_sequence(group, fused, state)

    def _can_fuse(self, group: Group) -> bool:
        hot_count = sum(map(self._is_hot, group))
        is_simple = hot_count <= _MAX_FUSED_STATEMENTS and not has_conditional_store(group)
        return is_simple and self.restriction.may_fuse and not self._is_budget_exceeded()

    def _is_fusion_profitable(self, first: Group, second: Group, state: SearchState) -> bool:
        arrays = [{a.array for s in part for a in s.accesses} for part in (first, second)]
        if arrays[0].isdisjoint(arrays[1]) or not self._can_fuse(first + second):
            return False
        distributed = self._plan_sequence(first + second, [first, second], state)
        limit = _MAX_FUSED_COST_RATIO * distributed.cost.total if distributed else inf
        fused = self._find_plan(sort_by_position(first + second), state)
        return fused is not None and fused.cost.total < limit

    def _plan_sequence(self, group: Group, parts: list[Group], state: SearchState) -> Plan | None:
        plans = {part: self._find_plan(sort_by_position(part), state) for part in parts}
        return self._join_plans(group, plans, state)

    def _join_plans(
        self, group: Group, parts: Mapping[Group, Plan | None], state: SearchState
    ) -> Plan | None:
        plans = {part: plan for part, plan in parts.items() if plan}
        if len(plans) < len(parts) or self.traffic.exceeds_memory_limit(
            parts, group, state.extents
        ):
            return None

        def build_tree(context: TreeContext) -> Tree:
            return tuple(node for plan in plans.values() for node in plan.build_tree(context))

        costs = {part: plan.cost for part, plan in plans.items()}
        return Plan(self.traffic.estimate_sequence_cost(costs, group, state.extents), build_tree)

    def _plan_strip_mining(
        self, dim: ScheduleDimension, group: Group, components: list[Group], state: SearchState
    ) -> Iterator[Plan]:
        """Strip-mine `dim`, and run `components` in sequence on each strip, sized for L1 or L2.

        for i: S; T   =>   for strip: (for i in strip: S); (for i in strip: T)
        """
        extents, traffic, length = state.extents, self.traffic, state.extents.get_extent(dim, group)
        min_size = max(_MIN_STRIP_SIZE, 2 * self.generator.create_body(group, extents).native_lanes)
        sizes = [min_size << k for k in range(8) if 2 * (min_size << k) <= length]

        def compute_strip_bytes(count: int) -> float:
            strip = extents.limit_extent(dim, count, group)
            return sum(traffic.compute_array_bytes(group, strip).values())

        if not sizes or compute_strip_bytes(length) <= traffic.capacities[0]:
            return
        if _is_shifted(dim, group) and traffic.find_shared_temporaries(components, group):
            return  # Their values pass between strips, so they would not shrink to one strip.
        for capacity in traffic.capacities[: 1 if self._is_budget_exceeded() else 2]:
            size = max((n for n in sizes if compute_strip_bytes(n) <= capacity), default=min_size)
            inside = replace(state, extents=extents.limit_extent(dim, size, group), may_tile=False)
            if body := self._plan_distribution(group, components, inside):
                yield self._wrap_in_loop(body, dim, size, group, extents, is_reordered=True)

    def _plan_time_tiling(self, band: Dimensions, group: Group, state: SearchState) -> Plan | None:
        extents, traffic, time = state.extents, self.traffic, band[0]
        if (tile := choose_time_tile(band, group, extents, traffic)) is None:
            return None
        fixed = (*state.fixed, time)
        inside = SearchState(
            fixed, tile.step_extents, False, is_cached=True, is_time_step=state.is_time_step
        )
        if (body := self._find_plan(group, inside)) is None:
            return None
        self._has_cached_blocks = True
        sizes = dict(zip(band, tile.sizes, strict=True))
        counts = {dim: extents.get_extent(dim, group) / size for dim, size in sizes.items()}
        tiled = {dim: size for dim, size in sizes.items() if dim is time or counts[dim] > 1}

        def build_tree(context: TreeContext) -> Tree:
            bands = [context.create_band("t", dim, tile=size) for dim, size in tiled.items()]
            bands.append(context.create_band("c", time))
            shape = " x ".join(f"{next(iter(d.bases.values()))}:{n}" for d, n in tiled.items())
            skewed = "skewed and " * any(dim.skew for dim in band)
            context.remarks.append(f"{format_names(group)} {skewed}tiled {shape}")
            return nest_bands(bands, body.build_tree(context.enter_bands(*bands)))

        cost = body.cost.add_cycles(traffic.hardware.time_step_cycles)
        cost = traffic.estimate_loop_cost(cost, sizes[time], tile.footprint)
        footprint = traffic.compute_footprint(group, extents)
        return Plan(traffic.estimate_loop_cost(cost, prod(counts.values()), footprint), build_tree)


def _is_shifted(dim: ScheduleDimension, group: Group) -> bool:
    """Return whether some statements of `group` lag others along `dim`."""
    return len({dim.values[statement].constant for statement in group}) > 1


def _has_exclusive_statements(kernel: Kernel, fixed: Dimensions) -> bool:
    """Return whether no iteration runs both the first full-depth statement and another."""
    first, *others = kernel.body.statements
    dims = fixed + kernel.dims
    return bool(others) and not any(
        suffix_domain(first, SOURCE)
        & suffix_domain(other, TARGET)
        & Set.from_constraints(f"{dim.get_distance(first, other)} = 0" for dim in dims)
        for other in others
    )
