"""Enumerates the candidate kernels for a permutable band."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import product
from math import ceil, log2

from ....machine import Machine
from ...recipes.classification import classify_access
from ...recipes.hardware import has_masked_move
from ...scop.lanes import MIN_LINES_TO_ALIGN
from ...scop.model import Statement
from .bands import BandAnalysis, Dimensions, Group, ScheduleDimension, get_free_iterators
from .extents import Extents
from .hazards import HazardAnalysis
from .kernel import MAX_TRANSPOSE_SIZE, MAX_UNROLLED_OPS, Kernel
from .kernel_body import KernelBody
from .packing import choose_tile_sizes, find_panels
from .statement_features import StatementFeatures
from .wavefronts import generate_wavefronts

_MAX_UNROLLED_TRIPS = 8
_MAX_CODE_SIZE = 2000
"""The instructions of a register tile. LLVM's time grows faster than linearly beyond this."""
_MIN_JAMMED_EDGE_FRACTION = 0.005
_MAX_TINY_LOOP_OPS = 16
"""Up to this op count, the counter and the branch are a significant part of an iteration."""
_JAM_FACTORS = (2, 4, 6, 8, 12)
_ODD_JAM_FACTORS = (3, 5, 7, 9)
"""Only for a short constant trip count that they divide, so that no remainder is left."""
_SMALL_STENCIL_JAM = 4
"""Up to this factor, the loads that a stencil saves outweigh the added rows."""
_MAX_STENCIL_ROWS = 24
"""With more rows in one loop, L1 sets conflict and the prefetcher loses streams."""
_MAX_SHORT_LOOP_VECTORS = 6
"""In a shorter loop, the remainder may cost more than half-filled registers do."""


def has_conditional_store(group: Group) -> bool:
    """Return whether a store is under a branch, which scalar copies would not share."""
    return any(a.is_write and a.op.parent_op() is not s.op for s in group for a in s.accesses)


def _has_dependent_lanes(kernel: Kernel) -> bool:
    """Return whether a statement follows a `CarriedPlan`, which needs full vectors in order."""
    bases = kernel.vector.bases if kernel.vector else dict[Statement, str]()
    return any(statement.get_lane_plan(bases.get(statement)) for statement in kernel.group)


class CandidateGenerator:
    def __init__(self, bands: BandAnalysis, machine: Machine) -> None:
        self.bands, self.machine = bands, machine
        self.hazards = HazardAnalysis(bands.dependences)
        self.get_features = cache(partial(StatementFeatures, hardware=machine.hardware))
        self._get_panels = cache(find_panels)

    def create_body(self, statements: Group, extents: Extents) -> KernelBody:
        return KernelBody(list(map(self.get_features, statements)), extents, self.machine)

    def generate_kernels(
        self, group: Group, fixed: Dimensions, band: Dimensions, extents: Extents
    ) -> Iterator[Kernel]:
        """Yield the kernels for `band`. The dimensions below it, the `tail`, stay innermost."""
        depth = max(len(get_free_iterators(statement, fixed)) for statement in group)
        tail: Dimensions = ()
        while len(band + tail) < depth:
            if not (following := self.bands.find_band(group, fixed + band + tail)[:1]):
                return
            tail += following
        statements = tuple(s for s in group if all(s in dim.bases for dim in band + tail))
        if any(get_free_iterators(s, fixed + band + tail) for s in group):
            return
        body = self.create_body(statements, extents)
        parallel = (dim for dim in band if self.bands.is_parallel(dim, group, fixed))
        is_skewed = any(dim.skew for dim in band)
        if not is_skewed and (order := self.bands.sort_topologically(group, fixed + band + tail)):
            blockable = list(parallel) if tail else band
            for loop, vector in product(band, [None, *blockable]):
                # Only a loop whose mask is invariant is skipped, as it was in the source.
                if not tail and any(
                    f.has_varying_mask(loop.bases[f.statement]) for f in body.features
                ):
                    continue
                kernel = Kernel(order, body, (), loop, vector=vector)
                yield from self._generate_register_tiles(kernel, fixed, band, tail, blockable)
        if len(band) != 2 or tail or any(parallel) or has_conditional_store(statements):
            return
        if self._has_recurrence(group, (*fixed, band[0])):
            yield from generate_wavefronts(self.bands, self.hazards, group, body, fixed, band)

    def _has_recurrence(self, group: Group, fixed: Dimensions) -> bool:
        """Return whether a dependence cycle remains. Without one, each row vectorises as it is."""
        has_self_edge = any(s is t for s, t in self.bands.find_edges(group, fixed))
        return has_self_edge or not self.bands.sort_topologically(group, fixed)

    def _generate_register_tiles(
        self,
        kernel: Kernel,
        fixed: Dimensions,
        band: Dimensions,
        tail: Dimensions,
        blockable: Sequence[ScheduleDimension],
    ) -> Iterator[Kernel]:
        """Complete `kernel`, which has its `loop` and `vector`, with each `jam` and size."""
        body, loop, vector, lane_counts = kernel.body, kernel.loop, kernel.vector, [1]
        if _has_dependent_lanes(kernel):
            if vector is not loop:
                return
            blockable = ()
        if vector:
            others = fixed + tuple(dim for dim in band + tail if dim is not vector)
            order = self.bands.sort_topologically(kernel.group, others)
            if not order or not (lane_counts := self._list_lane_counts(kernel, vector, others)):
                return
            has_hazard = any(self.hazards.get_hazards(s, vector, others) for s in body.statements)
            kernel = replace(kernel, group=order, has_independent_lanes=not has_hazard)
        elif has_conditional_store(body.statements):
            blockable = ()
        for jam in (None, *(dim for dim in blockable if dim not in (loop, vector))):
            rest = tuple(dim for dim in band if dim not in (loop, vector, jam))
            base, copy_count = _order_dimensions(replace(kernel, jam=jam), rest, tail)
            if vector and self.hazards.has_forwarding_stall(
                body.statements, loop, vector, jam, fixed + rest, body.native_lanes
            ):
                base = replace(base, has_forwarding_stall=True)
            for lane_count, factor in product(lane_counts, _list_jam_factors(jam, body)):
                lane_copy_ops = body.per_lane_op_count * (lane_count - 1)
                op_count = (body.op_count + lane_copy_ops) * copy_count * factor
                is_smallest = factor == 1 and lane_count == lane_counts[0]
                code_size = body.estimate_code_size(lane_count) * copy_count * factor
                if code_size > _MAX_CODE_SIZE and not is_smallest:
                    continue
                sized = replace(base, lane_count=lane_count, jam_factor=factor)
                if self._has_too_many_streams(sized):
                    continue
                if op_count <= MAX_UNROLLED_OPS or (factor == 1 and not lane_copy_ops):
                    yield from self._generate_variants(self._configure_edge(sized), op_count)

    def _has_too_many_streams(self, kernel: Kernel) -> bool:
        """Return whether a large stencil's jam accesses too many rows at once."""
        if kernel.jam_factor <= _SMALL_STENCIL_JAM or kernel.vector is not kernel.loop:
            return False
        untiled = kernel.body.extents.untiled
        is_large = max(map(untiled.count_instances, kernel.body.statements)) > self.machine.l2_bytes
        return is_large and kernel.count_stencil_rows() > _MAX_STENCIL_ROWS

    def _list_lane_counts(
        self, kernel: Kernel, vector: ScheduleDimension, others: Dimensions
    ) -> list[int]:
        """List lane counts. Prefer full registers, except for short loops and scattered lanes."""
        body, native = kernel.body, kernel.body.native_lanes
        limits = (self.hazards.get_independent_lanes(s, vector, others) for s in body.statements)
        max_lanes = min(2 * body.get_extent(vector) - 1, *limits)
        # From a quarter of a register to eight registers.
        lane_counts = [n for n in ((native << k) // 4 for k in range(6)) if 1 < n <= max_lanes]
        is_short = body.get_untiled_extent(vector) < _MAX_SHORT_LOOP_VECTORS * native
        min_lanes = native // 2 if is_short or kernel.is_scattered() else native
        return [n for n in lane_counts if n >= min_lanes] or lane_counts

    def _generate_variants(self, kernel: Kernel, op_count: int) -> Iterator[Kernel]:
        """Yield `kernel`, and its aligned, unrolled, masked, transposed and packed forms."""
        yield kernel
        body, vector, jam = kernel.body, kernel.vector, kernel.jam
        if vector is None:
            if not (jam or kernel.has_boundary_statements) and op_count <= _MAX_TINY_LOOP_OPS:
                yield replace(kernel, unroll=4)
            return
        if vector is kernel.loop:
            can_align = _can_align(kernel)
            aligned = [self._configure_edge(replace(kernel, aligned=True))] if can_align else []
            yield from aligned
            if jam and kernel.edge_lane_count > 1:
                yield from (replace(k, unmasked_edge=False) for k in (kernel, *aligned))
            return
        if self.can_mask(kernel):
            yield replace(kernel, masked=True, jams_edge=False)
        if jam:
            yield from self._generate_cache_tiles(kernel, vector, jam)
            return
        unroll = min(body.native_lanes, MAX_TRANSPOSE_SIZE)
        is_wide = kernel.lane_count >= min(body.native_lanes, body.get_extent(vector) // 2)
        is_small = op_count * unroll <= MAX_UNROLLED_OPS
        if is_wide and is_small and kernel.find_transposed_statements():
            yield replace(kernel, unroll=unroll, edge_lane_count=1)

    def _generate_cache_tiles(
        self, kernel: Kernel, vector: ScheduleDimension, jam: ScheduleDimension
    ) -> Iterator[Kernel]:
        """Tile and pack `kernel` if its register tile is two registers wide, and holds four."""
        body, native = kernel.body, kernel.body.native_lanes
        is_narrow = kernel.lane_count < min(2 * native, body.get_extent(vector) // 8)
        if kernel.inner or is_narrow or kernel.lane_count * kernel.jam_factor < 4 * native:
            return
        panels, micro_panels = self._get_panels(body, kernel.loop, vector, jam)
        if panels:
            tiled = replace(kernel, tiles=choose_tile_sizes(kernel, panels, self.machine))
            packed = self._configure_edge(replace(tiled, panels=panels, micro_panels=micro_panels))
            yield from (tiled, packed)
            if self.can_mask(packed):
                yield replace(packed, masked=True, jams_edge=False)

    def _configure_edge(self, kernel: Kernel) -> Kernel:
        """Give the edge the fewest lanes that cover it, and jam it if it is a large enough part."""
        body, vector, jam = kernel.body, kernel.vector, kernel.jam
        is_inner = vector is kernel.loop
        # A scalar remainder of under 8 iterations is as fast as a masked vector.
        is_scalar = is_inner and not (kernel.is_uniform and body.native_lanes >= 8)
        if vector is None or is_scalar or not self.can_mask(kernel):
            return kernel
        remainder = body.estimate_remainder(vector, kernel.lane_count)
        edge_length = remainder + kernel.aligned * kernel.lane_count
        jams_edge = (
            jam is not None
            and kernel.is_uniform
            and edge_length > _MIN_JAMMED_EDGE_FRACTION * body.get_extent(vector)
            and not any(body.have_dependent_bounds(jam, d) for d in kernel.dims if d is not jam)
            and (is_inner or not body.have_dependent_bounds(vector, kernel.loop))
        )
        lane_count = kernel.lane_count
        if is_inner or jams_edge:
            register_count = 1 if is_inner or kernel.jam_factor >= 8 else 2
            lane_count = min(lane_count, register_count * body.native_lanes)
        is_known = remainder and body.is_exact(vector) and not kernel.aligned
        if is_known and (jams_edge or not jam or is_inner):
            lane_count = min(lane_count, max(2, 1 << ceil(log2(remainder))))
        return replace(kernel, edge_lane_count=lane_count, jams_edge=jams_edge)

    def can_mask(self, kernel: Kernel) -> bool:
        """Return whether the recipe of each access can take a mask cheaply."""
        if _has_dependent_lanes(kernel):
            return False
        if not self.machine.hardware.has_masked_moves:
            return False
        for a, features in ((a, f) for f in kernel.body.features for a in f.statement.accesses):
            lane = kernel.get_direction(kernel.vector, features.statement)
            access = features.describe_access(a, lane, kernel.lane_count, self.machine, True)
            is_packed = kernel.panels and not a.is_write and has_masked_move(access)
            if not (is_packed or classify_access(access).has_native_mask()):
                return False
        return True


def _order_dimensions(kernel: Kernel, rest: Dimensions, tail: Dimensions) -> tuple[Kernel, int]:
    """Unroll the short dimensions inside `loop`, and put the others of `rest` outside it.

    Return the kernel, and the number of copies that the unrolling makes.
    """
    body, max_trips = kernel.body, _MAX_UNROLLED_TRIPS * (1 if kernel.vector else 2)
    stores = [(f, a) for f in body.features for a in f.statement.accesses if a.is_write]
    inner: dict[ScheduleDimension, int] = {}
    copy_count = 1
    for dim in reversed(rest + tail):
        length = body.get_constant_trip_count(dim)
        is_short = 0 < length <= min(max_trips, MAX_UNROLLED_OPS // (body.op_count * copy_count))
        # Unrolling must add no store stream.
        strides = (f.get_stride(a, ((dim.bases[f.statement], 1),)) for f, a in stores)
        if dim in tail or (is_short and None not in strides):
            inner[dim] = length * is_short
            copy_count *= inner[dim] or 1
    outer = [d for d in (*rest, kernel.jam, kernel.vector) if d and d not in (*inner, kernel.loop)]
    return replace(kernel, outer=tuple(outer), inner=tuple(reversed(inner.items()))), copy_count


def _list_jam_factors(dim: ScheduleDimension | None, body: KernelBody) -> list[int]:
    if dim is None:
        return [1]
    length = body.get_extent(dim)
    is_fixed = body.is_exact(dim) and not any(
        len(names) > 1 and dim.bases[f.statement] in names
        for f in body.features
        for names in f.constraint_names
    )
    odd = [n for n in _ODD_JAM_FACTORS if is_fixed and length % n == 0 and length <= 3 * n]
    return [n for n in _JAM_FACTORS if n <= length] + odd


def _can_align(kernel: Kernel) -> bool:
    """Return whether to try alignment. A reduction's rounding must not depend on an address."""
    min_length = MIN_LINES_TO_ALIGN * kernel.body.native_lanes + kernel.lane_count
    return (
        kernel.body.get_extent(kernel.loop) > min_length
        and kernel.edge_lane_count > 1
        and all(x.loop == 1 for x in kernel.list_strides() if x.access.is_write)
    )
