"""Marks the outermost loops whose iterations can run on different threads."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from math import ceil, prod
from typing import TypeGuard

from xdsl.dialects import scf

from ...isl.linear import number, variable
from ...isl.sets import Set
from ..scop.model import Statement
from ..scop.op_kinds import TYPICAL_OPAQUE_TRIP_COUNT
from ..scop.tree import Band, Extension, Filter, Isolate, Node, Tree, collect_statements, walk_tree
from ..scop.tree_dependences import find_carried_conflicts, find_conflict_iterations
from .kernel_tree import TreeContext
from .search_space.extents import Extents

_MIN_INSTANCE_COUNT = 20_000
_MAX_STRIP_BLOCKS = 256
_MAX_STRIP_LENGTH = 4096
_MIN_COLUMN_WIDTH = 32
_MIN_WIDE_FRONT_TILES = 6
_MIN_PARALLEL_TRIP_COUNT = 4
_MIN_STRIP_COUNT = 1.5

type _Path = tuple[Node, ...]
type _Extents = Mapping[str, Mapping[str, float]]
"""For each statement, the extent of each iterator inside the enclosing bands."""


class _Parallelizer:
    def __init__(self, context: TreeContext, thread_count: int) -> None:
        self.conflicts, self.names = context.dependences.conflicts, context.names
        self.thread_count = thread_count

    def mark_tree(self, tree: Tree, path: _Path, extents: _Extents) -> Tree:
        marked: Tree = ()
        for node in tree:
            parts = self._split_at_pivot(node, path, extents)
            marked += parts or (self._mark_node(node, path, extents),)
        return marked

    def _split_at_pivot(self, node: Node, path: _Path, extents: _Extents) -> Tree:
        """Split a loop that is parallel except for the iteration equal to the enclosing loop's.

        for k: for i: S   =>   for k: parallel for i < k: S;  S(i = k);  parallel for i > k: S
        """
        outer = path[-1] if path else None
        if not isinstance(outer, Band) or outer.tile or not _is_sequential_loop(node):
            return ()

        def has_conflict(*filters: Filter) -> bool:
            return any(find_carried_conflicts(node, (*path, *filters), self.conflicts))

        has_packing = any(isinstance(inner, Extension) for inner in walk_tree(node.body))
        if has_packing or _count_instances(node, extents) < _MIN_INSTANCE_COUNT:
            return ()
        values = {name: node.values[name] for name in collect_statements(node.body)}
        before, pivot, after = (
            Filter({name: f"{x} {order} {outer.loop}" for name, x in values.items()}, (node,))
            for order in "<=>"
        )
        if not has_conflict() or has_conflict(before) or has_conflict(after):
            return ()
        first, last = (self._mark_node(side, path, extents) for side in (before, after))
        return () if (first, last) == (before, after) else (first, pivot, last)

    def _mark_node(self, node: Node, path: _Path, extents: _Extents) -> Node:
        if _count_instances(node, extents) < _MIN_INSTANCE_COUNT:
            return node
        if isinstance(node, Filter):
            return replace(node, body=self.mark_tree(node.body, (*path, node), extents))
        if isinstance(node, Extension):
            return replace(node, body=self.mark_tree(node.body, path, extents))
        if isinstance(node, Isolate):
            step = node.full.tile or 1
            size = step * min(_MAX_STRIP_BLOCKS, ceil(_MAX_STRIP_LENGTH / step))
            strips = Band(self.names.create_name("strip"), node.full.values, (node,), tile=size)
            return self._try_mark_parallel(strips, path, extents) or node
        if not _is_sequential_loop(node):
            return node
        inside = _compute_inner_extents(node, extents)
        return (
            self._try_mark_parallel(node, path, extents)
            or self._parallelize_wavefront(node, path, extents)
            or self._parallelize_columns(node, path, extents)
            or replace(node, body=self.mark_tree(node.body, (*path, node), inside))
        )

    def _try_mark_parallel(self, band: Band, path: _Path, extents: _Extents) -> Band | None:
        if _estimate_trip_count(band, extents) < _MIN_PARALLEL_TRIP_COUNT:
            return None
        conflicting = find_conflict_iterations(band, path, self.conflicts)
        if conflicting and not _is_diagonal(conflicting, path):
            return None
        return replace(band, parallel=True, guarded=bool(conflicting))

    def _parallelize_columns(self, band: Band, path: _Path, extents: _Extents) -> Band | None:
        """Rewrite `for i: for j` to `parallel for strip: for i: for j in strip`, if legal."""
        inner, *others = band.body
        if others or not isinstance(inner, Isolate) or not inner.full.floating:
            return None
        columns = Band("", inner.full.values, (band,))
        if set(collect_statements(band.body)) - set(columns.values):
            return None
        step = max(inner.full.tile, _MIN_COLUMN_WIDTH)
        size = step * ceil(_estimate_trip_count(columns, extents) / (step * 2 * self.thread_count))
        strips = replace(columns, loop=self.names.create_name("strip"), tile=size, parallel=True)
        if _estimate_trip_count(strips, extents) < _MIN_STRIP_COUNT:
            return None
        return None if any(find_carried_conflicts(strips, path, self.conflicts)) else strips

    def _parallelize_wavefront(self, band: Band, path: _Path, extents: _Extents) -> Band | None:
        """Run permutable tiles `(t, u)` as `for front: parallel for t`, with `u = front - t`."""
        tiles = [band]
        while len(body := tiles[-1].body) == 1 and isinstance(body[0], Band) and body[0].tile:
            tiles.append(body[0])
        if not band.tile or len(tiles) < 2 or not _is_time_tile(tiles[-1]):
            return None
        # Skewing narrows the fronts that cross time. Two long axes of space give wider ones.
        min_count = min(_MIN_WIDE_FRONT_TILES, self.thread_count + 1)
        if sum(_estimate_trip_count(tile, extents) >= min_count for tile in tiles[1:]) >= 2:
            return None
        sums = {
            s: sum((t.values[s] // t.tile for t in tiles[:2]), number(0))
            for s in collect_statements(band.body)
            if s in band.values  # A copy statement has loops of its own.
        }
        front = Band(self.names.create_name("front"), sums, (band,))
        inner = self._try_mark_parallel(band, (*path, front), extents)
        return inner and replace(front, body=(inner,))


def _is_sequential_loop(node: Node) -> TypeGuard[Band]:
    return isinstance(node, Band) and not (node.unroll or node.vector)


def _estimate_trip_count(band: Band, extents: _Extents) -> float:
    inside = _compute_inner_extents(band, extents)
    names = [name for name in collect_statements(band.body) if name in extents]
    return max(prod(extents[name].values()) / prod(inside[name].values()) for name in names)


def _is_diagonal(iterations: Set, path: _Path) -> bool:
    """Return whether the two outer tile indices of `path` are nearly equal in all `iterations`."""
    tiles = [variable(node.loop) for node in path if isinstance(node, Band) and node.tile]
    differences = [first - second for first, second in pairwise(tiles[:2])]
    bounds = ((iterations.find_minimum(x), iterations.find_maximum(x)) for x in differences)
    return any(low is not None and high is not None and high - low <= 1 for low, high in bounds)


def _count_instances(node: Node, extents: _Extents) -> float:
    return sum(prod(extents[s].values()) for s in collect_statements((node,)) if s in extents)


def _is_time_tile(innermost: Band) -> bool:
    """Return whether the tile contains a stencil's time loop, and not a kernel's blocks."""
    return all(isinstance(node, Band) and not node.tile for node in innermost.body)


def _compute_inner_extents(band: Band, extents: _Extents) -> _Extents:
    """Return the extents within one iteration of `band`, which scans the last iterator it uses."""
    inside = dict(extents)
    for name in extents.keys() & band.values.keys():
        lengths = extents[name]
        if used := [n for n in lengths if band.values[name].has_variable(n) and lengths[n] > 1]:
            inside[name] = {**lengths, used[-1]: min(lengths[used[-1]], band.tile or 1)}
    return inside


def _get_opaque_extent(statement: Statement) -> dict[str, int]:
    """Return the extent of a loop inside `statement`, under a name that no iterator has."""
    has_loop = any(isinstance(op, scf.WhileOp) for op in statement.op.walk())
    return {"opaque__loop": TYPICAL_OPAQUE_TRIP_COUNT} if has_loop else {}


def mark_parallel_loops(tree: Tree, context: TreeContext, extents: Extents, threads: int) -> Tree:
    """Return `tree` with its parallel loops marked, and add a remark if there are any."""
    remaining = {s.name: {**x, **_get_opaque_extent(s)} for s, x in extents.by_statement.items()}
    tree = _Parallelizer(context, threads).mark_tree(tree, (), remaining)
    if any(isinstance(node, Band) and node.parallel for node in walk_tree(tree)):
        context.remarks.append("spread over threads")
    return tree
