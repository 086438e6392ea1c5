"""Builds the schedule tree of a contraction, with its packed operands and its neighbours.

for i, j: C[i, j] = 0                     for each block of j:
for i, j, k:                                  P[k, j] = B[k, j]
    C[i, j] += A[i, k] * B[k, j]    =>        for each block of i:
for i, j: C[i, j] = f(C[i, j])                    c = 0; for k: c += A[i, k] * P[k, j]
                                                  C[i, j] = f(c)
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import ceil

from ....isl.linear import Linear, number, variable
from ...scop.model import Access, Statement
from ...scop.tree import Band, Extension, Filter, Run, Tree
from ...scop.tree_dependences import constrain_to_bands
from ..kernel_tree import TreeContext, nest_bands
from ..packed_tiles import Axis, add_copy_statement
from ..search_space.bands import format_names
from ..search_space.kernel import MAX_TRANSPOSE_SIZE
from ..search_space.statement_features import StatementFeatures
from .matching import Contraction, Renaming, uses_iterator
from .tiles import Part, RegisterTile


@dataclass(frozen=True)
class TiledContraction:
    """A contraction with all that the search has chosen for it.

    members: the statements of a tile in their order, the contraction among them.
    rolled: the members that are too large to unroll, and loop over the rows of the tile.
    order: the parallel iterators from the outside in.
    """

    contraction: Contraction
    tile: RegisterTile
    members: Mapping[Statement, Renaming]
    rolled: Collection[Statement]
    order: Sequence[str]
    native_lanes: int


class ContractionTreeBuilder:
    def __init__(
        self, plan: TiledContraction, features: StatementFeatures, context: TreeContext
    ) -> None:
        self.plan, self.tile, self.contraction = plan, plan.tile, plan.contraction
        self.statement, self.features, self.context = features.statement, features, context
        self.bands = {name: self._create_band("c", name) for name in plan.order}
        self.block = self._create_band("b", self.tile.vector, tile=self.tile.lane_count)
        self.bands[self.tile.vector] = self.block

    def build_tree(self) -> Tree:
        tile, order = self.tile, self.plan.order
        depth = order.index(tile.vector) + 1 if tile.panels else 0
        outer = [self.bands[name] for name in order[:depth]]
        tree = self._build_loops(order[depth:], tile.vector_parts, None)
        for access in tile.panels:
            tree = self._pack_panel(access, outer, tree)
        tree = nest_bands(outer, tree)
        for access in tile.constants:
            tree = self._pack_constant(access, tree)
        self.context.remarks.append(self._format_remark())
        return tree

    def _format_remark(self) -> str:
        tile, others = self.tile, tuple(s for s in self.plan.members if s is not self.statement)
        steps = [
            "packed" * bool(tile.panels),
            "packed at compile time" * bool(tile.constants),
            tile.jam and f"jammed {tile.jam} by {tile.jam_parts[0].size}",
            f"vectorised {tile.vector} by {tile.lane_count}",
            f"with {format_names(others)} in its tile" * bool(others),
        ]
        return f"{self.statement.name} {', '.join(filter(None, steps))}"

    def _get_offset(self, name: str, own_name: str | None = None) -> Linear:
        """Return the distance of the iterator `name` from its start, under its `own_name`."""
        return variable(own_name or name) - self.contraction.intervals[name].start

    def _get_values(self, name: str, copy: str | None) -> dict[str, Linear]:
        """Return the offsets of `name` for the members, or else for the statement `copy`."""
        if copy or name in self.contraction.reduced:
            return {copy or self.statement.name: self._get_offset(name)}
        return {s.name: self._get_offset(name, own[name]) for s, own in self.plan.members.items()}

    def _create_band(
        self, prefix: str, name: str, start: int = 0, copy: str | None = None, **options: int
    ) -> Band:
        values = {s: value - start for s, value in self._get_values(name, copy).items()}
        return replace(Band(self.context.names.create_name(prefix + name), values, ()), **options)

    def _select_part(self, name: str, part: Part, body: Tree, copy: str | None = None) -> Tree:
        if part.stop - part.start == self.contraction.intervals[name].constant_length:
            return body
        values = self._get_values(name, copy).items()
        return (Filter({s: f"{part.start} <= {x} < {part.stop}" for s, x in values}, body),)

    def _build_loops(self, names: Sequence[str], lanes: Sequence[Part], rows: Part | None) -> Tree:
        """Build the loops `names` around the tiles, with a copy for each of the parts `lanes`."""
        tile = self.tile
        if tile.vector not in names and (len(lanes) > 1 or not names):
            if len(lanes) > 1:
                copies = ((part, self._build_loops(names, [part], rows)) for part in lanes)
                return _join_trees(self._select_part(tile.vector, *copy) for copy in copies)
            return self._build_tile(lanes[0], rows)
        name, *inner = names
        if name != tile.jam:
            return nest_bands([self.bands[name]], self._build_loops(inner, lanes, rows))
        interval = self.contraction.intervals[name]
        trees: list[Tree] = []
        for part in tile.jam_parts:
            block = self._create_band("b", name, part.start, tile=part.size)
            body = self._build_loops(inner, lanes, part)
            if interval.constant_length:
                trees.append(self._select_part(name, part, nest_bands([block], body)))
                continue
            rest = nest_bands([self.bands[name]], self._build_loops(inner, lanes, None))
            tests = (
                f"{block.start + part.size} {order} {interval.length}" for order in ("<=", ">")
            )
            cases = zip(tests, (body, rest), strict=True)
            filters = tuple(Filter(dict.fromkeys(block.values, test), x) for test, x in cases)
            trees.append(nest_bands([block], filters))
        return _join_trees(trees)

    def _build_tile(self, lanes: Part, rows: Part | None) -> Tree:
        vector, jam = self.tile.vector, self.tile.jam
        is_narrow = lanes.size < self.tile.lane_count
        start = lanes.start * is_narrow
        trees: list[Tree] = []
        for member in self.plan.members:
            reduced = self.contraction.reduced if member is self.statement else ()
            bands = [self._create_band("c", name) for name in reduced]
            if jam and rows:
                unroll = rows.size * (member not in self.plan.rolled)
                bands.append(
                    self._create_band("u" if unroll else "c", jam, rows.start, unroll=unroll)
                )
            bands.append(self._create_band("l", vector, start, vector=lanes.size))
            trees.append(nest_bands(bands, (Run(member.name),)))
        narrow = [self._create_band("b", vector, start, tile=lanes.size)] if is_narrow else []
        return nest_bands(narrow, _join_trees(trees))

    def _list_axes(self, access: Access, names: Iterable[str]) -> list[Axis]:
        used = (name for name in names if uses_iterator(access, name))
        return [(self._get_offset(n), self.contraction.intervals[n].length) for n in used]

    def _add_copy(self, access: Access, scope: Sequence[Band], outer_axes: Sequence[Axis]) -> str:
        """Add a statement that packs `access` in each iteration of `scope`. Return its name."""
        statement, block = self.statement, self.block
        lane = self._get_offset(self.tile.vector) - block.start, number(block.tile)
        layout = [*outer_axes, *self._list_axes(access, self.contraction.reduced), lane]
        candidates = self.contraction.intervals if scope else statement.iterators
        unused = [name for name in candidates if not uses_iterator(access, name)]
        points = constrain_to_bands(statement.domain, scope, statement).project_out(unused)
        if not scope:
            points = points.project_out(self.context.dependences.scop.parameters)
        value = access.op.results[0]
        return add_copy_statement(self.context, statement, value, unused, points, layout)

    def _pack_constant(self, access: Access, body: Tree) -> Tree:
        """Pack all of `access` before `body`, which `polly-codegen` does at compile time."""
        contraction, vector = self.contraction, self.tile.vector
        batch = [name for name in self.plan.order if name != vector]
        block_count = ceil(contraction.intervals[vector].constant_length / self.block.tile)
        axes = [*self._list_axes(access, batch), (variable(self.block.loop), number(block_count))]
        copy = self._add_copy(access, (), axes)
        names = (n for n in (*batch, *contraction.reduced, vector) if uses_iterator(access, n))
        bands = [replace(self.block, values=self._get_values(vector, copy))]
        bands += [self._create_band("c", name, copy=copy) for name in names]
        return (Extension(copy, nest_bands(bands, (Run(copy),)), body),)

    def _pack_panel(self, access: Access, outer: Sequence[Band], body: Tree) -> Tree:
        """Pack the elements of `access` that one block of lanes reads, before `body`."""
        vector, lane_count = self.tile.vector, self.tile.lane_count
        copy = self._add_copy(access, [*self.context.path, *outer], ())
        *rows, last = (name for name in self.contraction.reduced if uses_iterator(access, name))
        length = self.contraction.intervals[last].constant_length
        side = min(self.plan.native_lanes, MAX_TRANSPOSE_SIZE)
        strides = [self.features.get_stride(access, ((name, 1),)) for name in (vector, last)]
        end = length - length % side if strides[0] != 1 and strides[1] == 1 else 0

        def build_rows(part: Part, lanes: Band) -> Tree:
            bands = [self._create_band("c", last, copy=copy, tile=part.size * (part.size > 1))]
            bands += [self._create_band("u", last, copy=copy, unroll=part.size)] * (part.size > 1)
            return self._select_part(last, part, nest_bands([*bands, lanes], (Run(copy),)), copy)

        # Where rows are contiguous, squares of `side` of them are transposed in registers.
        width = lane_count if strides[0] == 1 else side
        total = self.contraction.intervals[vector].constant_length
        loops = [self._create_band("c", name, copy=copy) for name in rows]
        lanes = self._create_band("l", vector, copy=copy, vector=width)
        columns = (x for x in (Part(0, end, side), Part(end, length, 1)) if x.block_count)
        vectors = nest_bands(
            [self._create_band("b", vector, copy=copy, tile=width), *loops],
            _join_trees(build_rows(part, lanes) for part in columns),
        )
        scalar = self._create_band("c", vector, copy=copy)
        scalars = nest_bands(loops, build_rows(Part(0, length, 1), scalar))
        split = total - total % width
        fills = (Part(0, split, width), vectors), (Part(split, total, 1), scalars)
        trees = (self._select_part(vector, *fill, copy) for fill in fills if fill[0].block_count)
        return (Extension(copy, _join_trees(trees), body),)


def _join_trees(trees: Iterable[Tree]) -> Tree:
    return tuple(node for tree in trees for node in tree)
