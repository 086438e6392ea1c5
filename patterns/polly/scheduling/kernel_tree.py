"""Builds the schedule tree of a kernel, with its edges."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ...isl.linear import Linear
from ...isl.names import NameGenerator
from ..scop.dependences import Dependences
from ..scop.tree import Band, Isolate, Run, Tree
from .cost.cost_model import CostedKernel
from .search_space.bands import Dimensions, Group, ScheduleDimension, find_iterator_bounds
from .search_space.kernel import Kernel

Values = Mapping[str, Linear]


@dataclass(frozen=True)
class TreeContext:
    """The scop's dependences, and the remarks and enclosing bands of a subtree being built."""

    dependences: Dependences
    names: NameGenerator
    remarks: list[str]
    rankings: list[Sequence[CostedKernel]]
    """The candidates for each kernel of the tree, cheapest first."""
    path: tuple[Band, ...] = ()

    def create_band(
        self, prefix: str, dim: ScheduleDimension, values: Values | None = None, **options: int
    ) -> Band:
        """Return a band with an empty body, named after the iterator of `dim`."""
        name = self.names.create_name(prefix + next(iter(dim.bases.values())))
        return replace(Band(name, values or _get_values_by_name(dim), ()), **options)

    def enter_bands(self, *bands: Band) -> TreeContext:
        return replace(self, path=(*self.path, *bands))


def _get_values_by_name(dim: ScheduleDimension) -> dict[str, Linear]:
    return {statement.name: value for statement, value in dim.values.items()}


def nest_bands(bands: Sequence[Band], body: Tree) -> Tree:
    for band in reversed(bands):
        body = (replace(band, body=body),)
    return body


def shift_to_origin(
    dim: ScheduleDimension, group: Group, context: TreeContext, outer: Dimensions = ()
) -> dict[str, Linear]:
    """Return the values of `dim` relative to its lower bound, so that its first tile is full.

    The bound may depend on the `outer` dimensions, whose loops must enclose that of `dim`.
    """
    seed = next(statement for statement in group if statement in dim.bases)
    value = dim.values[seed]
    outer_dims = {o.bases[seed]: o for o in outer if not o.skew and seed in o.bases}

    def subtract_start(start: Linear) -> dict[str, Linear]:
        """Subtract `start`, translating the seed's iterators to those of each statement."""
        shifted: dict[str, Linear] = {}
        for s in group:
            iterators = {n: o.values[s] - o.values[seed].constant for n, o in outer_dims.items()}
            shifted[s.name] = dim.values[s] - start.substitute(iterators)
        return shifted

    for band in context.path:
        if band.tile and outer_dims.keys() >= {*(start := value - band.values[seed.name]).names}:
            return subtract_start(start)
    lower, _ = find_iterator_bounds(seed, dim.bases[seed], outer_dims)
    if dim.skew or len(lower) != 1 or not lower[0].is_linear_in(*lower[0].names):
        return _get_values_by_name(dim)
    return subtract_start(lower[0] + value.constant)


class KernelTreeBuilder:
    def __init__(self, kernel: Kernel, fixed: Dimensions, context: TreeContext) -> None:
        self.kernel, self.context = kernel, context
        self.values = {dim: _get_values_by_name(dim) for dim in kernel.dims}
        group = (*kernel.body.statements, *kernel.group)
        for dim in (dim for dim in kernel.blocked_dims if kernel.get_step(dim) > 1):
            enclosing = kernel.outer[: kernel.outer.index(dim)]
            unblocked = (outer for outer in enclosing if outer in kernel.unblocked_dims)
            bounding = () if kernel.tiles else (*fixed, *unblocked)
            self.values[dim] = shift_to_origin(dim, group, context, bounding)

    def build_tree(self) -> Tree:
        kernel = self.kernel
        outer_count = len(kernel.unblocked_dims) if kernel.tiles else 0
        outer = [self._create_outer_band(dim) for dim in kernel.outer[:outer_count]]
        outer += [self._create_band("t", dim, tile=size) for dim, size in kernel.tiles.items()]
        blocks = [self._create_outer_band(dim) for dim in kernel.outer[outer_count:]]
        tree = nest_bands(outer, self._build_blocks(outer, blocks))
        self.context.remarks.extend(filter(None, [self.kernel.format_transformations()]))
        return tree

    def _build_blocks(self, outer: Sequence[Band], blocks: Sequence[Band]) -> Tree:
        """Build the part of the tree inside the `outer` bands, which end with the cache tiles."""
        return nest_bands(blocks, self._build_register_tile())

    def _create_band(
        self, prefix: str, dim: ScheduleDimension, body: Tree = (), **options: int
    ) -> Band:
        band = self.context.create_band(prefix, dim, self.values[dim], **options)
        return replace(band, body=body)

    def _create_outer_band(self, dim: ScheduleDimension, body: Tree = ()) -> Band:
        if (step := self.kernel.get_step(dim)) == 1:
            return self._create_band("c", dim, body)
        return self._create_band("b", dim, body, tile=step)

    def _build_body(self, unrolled: Sequence[Band], lane_count: int, masked: bool = False) -> Tree:
        """Build one iteration of the kernel's loop."""
        kernel = self.kernel
        inner = [self._create_band("c", dim, unroll=length) for dim, length in kernel.inner]
        runs: Tree = tuple(Run(statement.name) for statement in kernel.group)
        if kernel.vector and lane_count > 1:
            options = {"vector": lane_count, "masked": masked}
            runs = tuple(self._create_band("l", kernel.vector, (run,), **options) for run in runs)
        # The unrolled band of `loop` is outermost, because each inner band belongs to one copy.
        first = 1 if kernel.unroll > 1 and unrolled else 0
        return nest_bands([*unrolled[:first], *inner, *unrolled[first:]], runs)

    def _build_loop(self, step: int, body: Tree, **options: int) -> Band:
        """Build the band of `kernel.loop`, advancing by `step`."""
        if step == 1:
            return self._create_band("c", self.kernel.loop, body, **options)
        return self._create_band("b", self.kernel.loop, body, tile=step, floating=True, **options)

    def _build_register_tile(self) -> Tree:
        kernel = self.kernel
        if not (kernel.vector or kernel.jam or kernel.unroll > 1):
            return self._build_scalar_loops()
        is_inner = kernel.vector is kernel.loop
        edge = self._build_inner_vector_edge() if is_inner else self._build_outer_vector_edge()
        unrolled = [self._create_band("u", kernel.loop, unroll=kernel.unroll)] * (kernel.unroll > 1)
        if kernel.jam:
            unrolled.append(self._create_band("u", kernel.jam, unroll=kernel.jam_factor))
            edge = (self._create_band("c", kernel.jam, edge),)
            if kernel.jams_edge:
                jammed = self._create_outer_band(kernel.jam, self._build_masked_blocks(unrolled))
                edge = (Isolate(jammed, edge),)
        body = self._build_body(unrolled, kernel.lane_count, kernel.masked)
        step = kernel.get_step(kernel.loop)
        main = self._build_loop(step, body, aligned=kernel.aligned, prefetch=kernel.prefetch)
        return (Isolate(main, edge),)

    def _build_scalar_loops(self) -> Tree:
        dims = dict.fromkeys(filter(None, (self.kernel.vector, self.kernel.loop)))
        tree = nest_bands([self._create_band("c", dim) for dim in dims], self._build_body([], 1))
        if self.kernel.vector is None and self.kernel.has_boundary_statements:
            # With the boundary statements peeled, the loop keeps its accumulators in registers.
            return (Isolate(self._build_loop(1, self._build_body([], 1)), tree),)
        return tree

    def _build_masked_blocks(self, unrolled: Sequence[Band]) -> Tree:
        vector, lane_count = self.kernel.vector, self.kernel.edge_lane_count
        assert vector is not None
        body = self._build_body(unrolled, lane_count, masked=True)
        if vector is self.kernel.loop:
            return (self._build_loop(lane_count, body, prefetch=self.kernel.prefetch),)
        return (self._create_band("b", vector, (self._build_loop(1, body),), tile=lane_count),)

    def _build_inner_vector_edge(self) -> Tree:
        """Build the unjammed edge of a kernel whose `vector` is its `loop`."""
        kernel, is_masked = self.kernel, self.kernel.edge_lane_count > 1
        edge = self._build_masked_blocks([]) if is_masked else self._build_scalar_loops()
        lane_count = min(kernel.lane_count, kernel.body.native_lanes)
        if kernel.unmasked_edge if kernel.jam else kernel.lane_count > lane_count and not is_masked:
            return (Isolate(self._build_loop(lane_count, self._build_body([], lane_count)), edge),)
        return edge

    def _build_outer_vector_edge(self) -> Tree:
        """Build the unjammed edge of a kernel whose `loop` runs inside a block of lanes."""
        kernel, vector = self.kernel, self.kernel.vector
        if vector is None or kernel.edge_lane_count == 1:
            return self._build_scalar_loops()
        lane_count = kernel.lane_count if kernel.jam or kernel.masked else kernel.edge_lane_count
        masked = self._build_loop(1, self._build_body([], lane_count, masked=True))
        edge: Tree = (masked,) if kernel.is_uniform else self._build_scalar_loops()
        # With an invariant mask and statement set, the loop keeps its accumulators in registers.
        is_single = kernel.is_uniform and len(kernel.group) == 1
        is_invariant = is_single and not kernel.body.have_dependent_bounds(vector, kernel.loop)
        if not is_invariant and (kernel.jam or not kernel.masked):
            edge = (Isolate(masked, edge),)
        if lane_count < kernel.lane_count:
            return (self._create_band("b", vector, edge, tile=lane_count),)
        return edge
