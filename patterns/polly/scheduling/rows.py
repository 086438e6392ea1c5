"""Finds the runs of nests that work row by row, as those of a softmax or a normalisation do.

for i, j: s[i] += A[i, j]                for each strip of rows:
for i, j: B[i, j] = A[i, j] / s[i]  =>       for i in strip, j: s[i] += A[i, j]
                                             for i in strip, j: B[i, j] = A[i, j] / s[i]

The strip stays in cache, and its rows overlap in the core, so no nest needs a jam.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial

from ...isl.linear import variable
from ..scop.model import Statement
from .contractions.matching import (
    Renaming,
    are_elements_independent,
    find_intervals,
    match_contraction,
    uses_iterator,
)
from .cost.cost_model import CostModel
from .search_space.bands import Dimensions, Group, ScheduleDimension, get_free_iterators
from .search_space.extents import Extents

_MIN_ROW_VECTORS = 3
"""Shorter rows are often better as the lanes of a vector."""
_MIN_STRIP_SIZE = 2


@dataclass(frozen=True)
class RowGroup:
    """Statements that share the parallel `dims`. The last of those runs in strips.

    ordered: the statements that must scan each row in order, so that their lanes are the rows.
    """

    group: Group
    dims: Dimensions
    strip_size: int
    ordered: Group

    @property
    def has_row_reduction(self) -> bool:
        """Whether a pass that reduces each row is followed by another pass over it."""
        passes = [s for s in self.group if s.iterators[-1] != self.dims[-1].bases[s]]
        return any(
            access.is_write and not uses_iterator(access, statement.iterators[-1])
            for statement in passes[:-1]
            for access in statement.accesses
        )


class RowAnalysis:
    def __init__(self, model: CostModel, fixed: Dimensions, extents: Extents) -> None:
        self.model, self.bands = model, model.generator.bands
        self.fixed, self.extents = fixed, extents
        self.get_intervals = cache(partial(find_intervals, fixed=fixed, bands=self.bands))

    def split_components(self, components: Sequence[Group]) -> Iterator[Group | RowGroup]:
        """Yield the longest runs of the ordered `components` that work by rows, and the rest."""
        start, others = 0, tuple[Statement, ...]()
        while start < len(components):
            best, group = None, tuple[Statement, ...]()
            for component in components[start:]:
                group += component
                if len(component) > 1 or not self._is_streaming(component):
                    break
                if (rows := self._match_rows(group)) is None and best:
                    break
                best = rows or best
            if best is None:
                start, others = start + 1, others + components[start]
                continue
            yield from filter(None, (others, best))
            start, others = start + len(best.group), ()
        yield from filter(None, (others,))

    def _is_streaming(self, group: Group) -> bool:
        """Return whether the statement scans a box along rows, and a jam would save no loads."""
        (statement,), accesses = group, group[0].accesses
        intervals = self.get_intervals(statement)
        if not intervals:
            return False
        if (contraction := match_contraction(statement, self.fixed, self.bands)) and any(
            uses_iterator(access, *contraction.reduced)
            and not uses_iterator(access, contraction.parallel[-1])
            for access in contraction.operands
        ):
            return False
        features, last = self.model.generator.get_features(statement), ((list(intervals)[-1], 1),)
        return (
            len({(a.array, a.subscripts) for a in accesses}) == len({a.array for a in accesses})
            and all(len(x.names) <= 1 for a in accesses for x in a.subscripts if x)
            and all(features.get_stride(access, last) in (0, 1) for access in accesses)
        )

    def _match_rows(self, group: Group) -> RowGroup | None:
        depth = max(len(get_free_iterators(statement, self.fixed)) for statement in group)
        return next(
            filter(None, (self._share_loops(group, n) for n in range(depth - 1, 0, -1))), None
        )

    def _share_loops(self, group: Group, count: int) -> RowGroup | None:
        """Match `group` with its first `count` free loops in common."""
        boxes = {s: self.get_intervals(s) or {} for s in group}
        shared = {tuple(box.values())[:count] for box in boxes.values()}
        if len(shared) > 1 or any(len(box) < count for box in boxes.values()):
            return None
        for statement, box in boxes.items():
            lanes = self.model.generator.create_body((statement,), self.extents).native_lanes
            row = list(box.values())[count:]
            if row and row[-1].constant_length < _MIN_ROW_VECTORS * lanes:
                return None
        names = list(boxes[group[0]])[:count]
        members = {s: dict(zip(names, box, strict=False)) for s, box in boxes.items()}
        if not self._has_independent_rows(members):
            return None
        bases = ({s: own[name] for s, own in members.items()} for name in names)
        dims = tuple(ScheduleDimension({s: variable(n) for s, n in x.items()}, x) for x in bases)
        ordered = tuple(s for s in group if self.bands.find_edges((s,), self.fixed + dims))
        if len(group) == 1:
            return None if ordered else RowGroup(group, dims, 1, ())
        size = self._choose_strip_size(group, dims, ordered)
        return RowGroup(group, dims, size, ordered) if size else None

    def _has_independent_rows(self, members: Mapping[Statement, Renaming]) -> bool:
        """A sum over rows may have no ordered dependence, but it would gain from a jam."""
        return are_elements_independent(members, self.fixed, self.bands) and all(
            uses_iterator(access, name)
            for statement, own in members.items()
            for access in statement.accesses
            if access.is_write
            for name in own.values()
        )

    def _choose_strip_size(self, group: Group, dims: Dimensions, ordered: Group) -> int:
        """Return the rows that fill L1, or the fewest useful ones. Return 0 if those exceed L2."""
        extents, traffic = self.extents, self.model.traffic
        for dim in dims:
            extents = extents.limit_extent(dim, 1, group)
        row_bytes = sum(traffic.compute_array_bytes(group, extents).values())
        l1_count, l2_count = (int(size // row_bytes) for size in traffic.capacities[:2])
        if not ordered:
            return min(l2_count, max(l1_count, _MIN_STRIP_SIZE))
        size = _MIN_STRIP_SIZE * self.model.generator.create_body(ordered, extents).native_lanes
        return size if size <= min(l2_count, self.extents.get_extent(dims[-1], group)) else 0
