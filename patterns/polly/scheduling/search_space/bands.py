"""Finds permutable bands: loops that may be nested in any order.

A schedule dimension gives each statement one of its iterators, shifted by a constant and skewed by
earlier dimensions so that no dependence distance along it is negative.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product

from ....isl.linear import Linear, number, variable
from ....isl.sets import Set, extract_bounds
from ...scop.dependences import Dependences, compute_distance
from ...scop.model import Statement

Group = tuple[Statement, ...]
type _Values = Mapping[Statement, Linear]
type Skew = tuple[tuple[ScheduleDimension, int], ...]
_SKEW_FACTORS = (*range(1, 9), 12, 16)
"""The last two suit a stencil of radius 4 that rotates three or four arrays."""
_MAX_SHIFT = 64
_MAX_ATTEMPTS = 60
"""The backtracking steps for one dimension and skew. Without a limit they are exponential."""


@dataclass(frozen=True, eq=False)
class ScheduleDimension:
    values: _Values
    bases: Mapping[Statement, str]
    """The base iterator that the dimension scans, for each statement that had a free one."""
    skew: Skew = ()

    def get_distance(self, source: Statement, target: Statement) -> Linear:
        return compute_distance(source, self.values[source], target, self.values[target])

    def skew_by(self, other: ScheduleDimension, factor: int) -> ScheduleDimension:
        values = {s: value + other.values[s] * factor for s, value in self.values.items()}
        factors = dict(self.skew)
        factors[other] = factors.get(other, 0) + factor
        return ScheduleDimension(values, self.bases, tuple(factors.items()))


Dimensions = tuple[ScheduleDimension, ...]


def get_free_iterators(statement: Statement, fixed: Sequence[ScheduleDimension]) -> list[str]:
    scanned = {dim.bases.get(statement) for dim in fixed}
    return [name for name in statement.iterators if name not in scanned]


def sort_by_position(group: Group) -> Group:
    return tuple(sorted(group, key=lambda statement: statement.position or ()))


def format_names(group: Group) -> str:
    return " ".join(statement.name for statement in group)


def find_iterator_bounds(
    statement: Statement, name: str, outer: Collection[str] = ()
) -> tuple[Sequence[Linear], Sequence[Linear]]:
    """Return the lower and upper bounds of `name`, in the parameters and the `outer` iterators."""
    others = [n for n in statement.iterators if n != name and n not in outer]
    hull = statement.domain.overapproximate_projection(others).compute_hull()
    return extract_bounds(name, hull.get_constraints())


class BandAnalysis:
    """Analyses the dependences that the `fixed` outer dimensions do not carry."""

    def __init__(self, dependences: Dependences) -> None:
        self.dependences = dependences
        self._get_pairs = cache(self._restrict_pairs)
        self._get_minimum = cache(Set.find_minimum)
        self.get_iterator_bounds = cache(find_iterator_bounds)
        self.get_min_distance = cache(self._compute_min_distance)

    def _restrict_pairs(
        self, source: Statement, target: Statement, zero_distances: tuple[Linear, ...]
    ) -> Set | None:
        if not zero_distances:
            return self.dependences.orderings[source, target]
        outer_pairs = self._get_pairs(source, target, zero_distances[:-1])
        return (outer_pairs and outer_pairs & f"{zero_distances[-1]} = 0") or None

    def _minimize_distance(self, pairs: Set, value: Linear) -> int | None:
        minimum = self._get_minimum(pairs, value.variable_part)
        return None if minimum is None else minimum + value.constant

    def _compute_min_distance(
        self, pairs: Set, source: Statement, start: Linear, target: Statement, end: Linear
    ) -> int | None:
        return self._minimize_distance(pairs, compute_distance(source, start, target, end))

    def find_edges(self, group: Group, fixed: Dimensions) -> dict[tuple[Statement, Statement], Set]:
        edges: dict[tuple[Statement, Statement], Set] = {}
        for key in self.dependences.orderings:
            if key[0] in group and key[1] in group:
                zero_distances = tuple(sorted({dim.get_distance(*key) for dim in fixed}, key=str))
                if (pairs := self._get_pairs(*key, zero_distances)) is not None:
                    edges[key] = pairs
        return edges

    def find_components(self, group: Group, fixed: Dimensions) -> list[Group]:
        """Return the strongly connected components, in a topological order near the source's."""
        reachable = {statement: {statement} for statement in group}
        for source, target in self.find_edges(group, fixed):
            reachable[source].add(target)
        for middle, start in product(group, group):
            if middle in reachable[start]:
                reachable[start] |= reachable[middle]
        sccs = (tuple(t for t in group if t in reachable[s] and s in reachable[t]) for s in group)
        remaining = list(dict.fromkeys(sccs))
        ordered: list[Group] = []
        while remaining:
            blocked = {s for c in remaining for s in reachable[c[0]].difference(c)}
            ordered.append(next(c for c in remaining if c[0] not in blocked))
            remaining.remove(ordered[-1])
        return ordered

    def sort_topologically(self, group: Group, fixed: Dimensions) -> Group:
        """Return `group` in dependence order, or () if its statements form a cycle."""
        components = self.find_components(group, fixed)
        return tuple(s for (s,) in components) if len(components) == len(group) else ()

    def is_parallel(self, dim: ScheduleDimension, group: Group, fixed: Dimensions) -> bool:
        """Return whether `dim`, which must have no negative distance, carries no dependence."""
        edges = self.find_edges(group, fixed).items()
        return all(self._minimize_distance(p, -dim.get_distance(*key)) == 0 for key, p in edges)

    def find_band(self, group: Group, fixed: Dimensions) -> Dimensions:
        """Return a maximal set of permutable dimensions, in the deepest statement's loop order."""
        seed = max(group, key=lambda statement: len(get_free_iterators(statement, fixed)))
        edges = self.find_edges(group, fixed)
        dims: Dimensions = ()
        for name in get_free_iterators(seed, fixed):
            dim = _DimensionSearch(self, group, edges, fixed, dims, seed).find_dimension(name)
            dims += (dim,) if dim else ()
        return dims


class _DimensionSearch:
    def __init__(
        self,
        bands: BandAnalysis,
        group: Group,
        edges: Mapping[tuple[Statement, Statement], Set],
        fixed: Dimensions,
        earlier: Dimensions,
        seed: Statement,
    ) -> None:
        self.bands, self.edges, self.earlier, self.seed = bands, edges, earlier, seed
        self.free = {s: get_free_iterators(s, fixed + earlier) for s in group}
        self.order = sorted(group, key=lambda s: (s is not seed, -len(self.free[s])))
        self.attempt_count = 0
        self._apply_skew = cache(_skew_value)

    def find_dimension(self, name: str) -> ScheduleDimension | None:
        for skew in self._enumerate_skews():
            self.attempt_count = 0
            for choice in self._enumerate_assignments({self.seed: variable(name)}, skew):
                values = {s: self._apply_skew(s, value, skew) for s, value in choice.items()}
                if (shifts := self._compute_shifts(values)) is not None:
                    bases = {s: n for s in choice for n in self.free[s] if choice[s] == variable(n)}
                    shifted = {s: values[s] + shifts[s] for s in values}
                    return ScheduleDimension(shifted, bases, skew)
        return None

    def _enumerate_skews(self) -> Iterator[Skew]:
        yield ()
        # A skew by the outermost dimension alone keeps each of its steps a rectangle.
        for factor in _SKEW_FACTORS if self.earlier else ():
            yield ((self.earlier[0], factor),)
        for factor in (1, 2) if self.earlier[1:] else ():
            yield tuple((dim, factor) for dim in self.earlier)

    def _enumerate_assignments(self, chosen: _Values, skew: Skew) -> Iterator[_Values]:
        """Yield the completions of `chosen` in which every distance has a lower bound."""
        newest = self.order[len(chosen) - 1]
        self.attempt_count += 1
        for (source, target), pairs in self.edges.items():
            if newest in (source, target) and source in chosen and target in chosen:
                start, end = (self._apply_skew(s, chosen[s], skew) for s in (source, target))
                minimum = self.bands.get_min_distance(pairs, source, start, target, end)
                if minimum is None or minimum < (0 if source is target else -_MAX_SHIFT):
                    return
        if len(chosen) == len(self.order):
            yield chosen
            return
        statement = self.order[len(chosen)]
        for option in self._list_candidate_values(statement, chosen):
            if self.attempt_count < _MAX_ATTEMPTS + len(self.order):
                yield from self._enumerate_assignments({**chosen, statement: option}, skew)

    def _list_candidate_values(self, statement: Statement, chosen: _Values) -> list[Linear]:
        scores = {n: _score_iterator_alignment(statement, n, chosen) for n in self.free[statement]}
        free = sorted(scores, key=lambda name: -scores[name])
        if len(free) >= len(self.free[self.seed]):
            return [variable(name) for name in free]
        # A shallower statement is placed at a bound of the dimension, or scans one of its loops.
        aligned = [variable(name) for name in free if scores[name]]
        lower, upper = self.bands.get_iterator_bounds(self.seed, chosen[self.seed].names[0])
        own = map(variable, reversed(statement.iterators))
        return list(dict.fromkeys([*aligned, *lower[:1], *own, *upper[:1], number(0)]))

    def _compute_shifts(self, values: _Values) -> dict[Statement, int] | None:
        """Return the minimal shifts that leave no distance negative, using Bellman-Ford."""
        lags = {
            (s, t): -(self.bands.get_min_distance(pairs, s, values[s], t, values[t]) or 0)
            for (s, t), pairs in self.edges.items()
        }
        shifts = dict.fromkeys(values, 0)
        for _ in range(len(values) + 1):
            violated = [(s, t, lag) for (s, t), lag in lags.items() if shifts[t] < shifts[s] + lag]
            if not violated:
                return {statement: shift - shifts[self.seed] for statement, shift in shifts.items()}
            for source, target, lag in violated:
                shifts[target] = max(shifts[target], shifts[source] + lag)
        return None


def _skew_value(statement: Statement, value: Linear, skew: Skew) -> Linear:
    return sum((dim.values[statement] * factor for dim, factor in skew), value)


def _score_iterator_alignment(statement: Statement, name: str, chosen: _Values) -> int:
    """Score how well `name` matches the `chosen` iterators: by array axis, or by source loop."""
    score = 0
    for other, value in chosen.items():
        for other_name in (n for n in value.names if n in other.iterators):
            depth = statement.iterators.index(name)
            score += depth == other.iterators.index(other_name) < statement.get_common_depth(other)
            ranks = (
                len(own_access.subscripts)
                for own_access, access in product(statement.accesses, other.accesses)
                if own_access.array is access.array
                for a, b in zip(own_access.subscripts, access.subscripts, strict=True)
                if a and b and a[name] and a[name] == b[other_name]
            )
            score += 2 * max(ranks, default=0)
    return score
