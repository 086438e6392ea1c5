"""Estimates the typical number of values of each iterator."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain
from math import prod

from xdsl.dialects.builtin import DYNAMIC_INDEX

from vdialects.upstream.types import get_memref_type

from ....isl.linear import variable
from ...scop.model import Scop, Statement
from ...scop.temporaries import collect_array_uses
from .bands import Group, ScheduleDimension

_ATYPICAL_EXECUTION_FRACTION = 1e-4
"""The execution fraction of a statement that does not run at the typical sizes."""
_TYPICAL_ELEMENT_COUNT = 1 << 22
_TYPICAL_WINDOW_SIZE = 32
_MAX_DEGENERATE_EXTENT = 2


@dataclass(frozen=True)
class Extents:
    """The typical number of values of each iterator of each statement."""

    by_statement: Mapping[Statement, Mapping[str, int]]
    original: Extents | None = None
    execution_fraction: Mapping[Statement, float] = field(default_factory=dict[Statement, float])
    """For a statement that runs in one iteration of some outer loops, its fraction of them."""

    @property
    def untiled(self) -> Extents:
        """The extents before any `limit_extent`."""
        return self.original or self

    def get_cache_key(self, group: Group) -> tuple[tuple[int, ...], ...]:
        return tuple(tuple(self.by_statement[statement].values()) for statement in group)

    def get_extent(self, dim: ScheduleDimension, group: Group) -> int:
        return max((self.by_statement[s][dim.bases[s]] for s in group if s in dim.bases), default=1)

    def limit_extent(self, dim: ScheduleDimension, count: int, group: Group) -> Extents:
        extents = {statement: self.by_statement[statement] for statement in group}
        fractions = dict(self.execution_fraction)
        for statement, iterator in dim.bases.items():
            if statement in extents and count < extents[statement][iterator]:
                extents[statement] = {**extents[statement], iterator: count}
            elif statement in extents and extents[statement][iterator] == 1:
                fraction = min(1, count / self.get_extent(dim, group))
                fractions[statement] = fractions.get(statement, 1) * fraction
        return Extents(extents, self.untiled, fractions)

    def count_instances(self, statement: Statement) -> float:
        fraction = self.execution_fraction.get(statement, 1)
        return prod(self.by_statement[statement].values()) * fraction


def estimate_extents(scop: Scop, min_rank: float = 1.5) -> Extents:
    """Return the extents at the midpoint of the outer loops. Dynamic arrays count as megabytes.

    They count as having at least `min_rank` dynamic axes, which shortens each of them.
    """
    arrays = [array for array in collect_array_uses(scop) if array not in scop.local_arrays]
    rank = max((get_memref_type(a).get_shape().count(DYNAMIC_INDEX) for a in arrays), default=0)
    default_size: int = round(_TYPICAL_ELEMENT_COUNT ** (1 / max(rank, min_rank)))
    typical = dict.fromkeys(scop.parameters, default_size)
    best = _compute_extents(scop, typical, default_size)
    # `n - k + 1` cancels if both are the same size. One of them is then a window, and is short.
    for name in _find_combined_parameters(scop) if _count_degenerate_loops(best) else ():
        sizes = typical | {name: min(_TYPICAL_WINDOW_SIZE, default_size // 4)}
        if not any(statement.domain.fix_values(sizes) for statement in scop.source_statements):
            continue
        extents = _compute_extents(scop, sizes, default_size)
        if _count_degenerate_loops(extents) < _count_degenerate_loops(best):
            best, typical = extents, sizes
    return best


def _find_combined_parameters(scop: Scop) -> list[str]:
    """Return the parameters that share a constraint of some domain with another parameter.

    The ends of `for t in start..end` do so once `t` is projected out.
    """
    domains = (
        (s.domain, s.domain.overapproximate_projection(s.iterators)) for s in scop.source_statements
    )
    hulls = (domain.compute_hull() for domain in chain.from_iterable(domains))
    shared = [scop.parameters.keys() & c.value.names for x in hulls for c in x.get_constraints()]
    return [n for n in scop.parameters if any(n in names and len(names) > 1 for names in shared)]


def _count_degenerate_loops(extents: Extents) -> int:
    return sum(
        extent <= _MAX_DEGENERATE_EXTENT or statement in extents.execution_fraction
        for statement, by_iterator in extents.by_statement.items()
        for extent in by_iterator.values()
    )


def _compute_extents(scop: Scop, typical: Mapping[str, int], default_size: int) -> Extents:
    """Return the extents for the `typical` parameters. An unbounded iterator has `default_size`."""
    extents: dict[Statement, dict[str, int]] = {}
    fractions: dict[Statement, float] = {}
    for statement in scop.source_statements:
        points = statement.domain
        if not points.fix_values(typical) and len(scop.source_statements) > 1:
            fractions[statement] = _ATYPICAL_EXECUTION_FRACTION
        for name, size in typical.items():
            points = points.fix_values({name: size}) or points
        extents[statement] = {}
        for name in statement.iterators:
            low, high = points.find_minimum(variable(name)), points.find_maximum(variable(name))
            if low is None or high is None:
                extents[statement][name] = default_size
            else:
                extents[statement][name] = high - low + 1
                points = points.fix_values({name: (low + high) // 2}) or points
    return Extents(extents, execution_fraction=fractions)
