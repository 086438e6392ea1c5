"""Finds the contractions of a scop, and the statements that can run in their register tiles."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import prod

from vdialects.upstream.types import get_memref_type, is_float

from ....isl.linear import Linear, variable
from ...scop.dependences import compute_distance
from ...scop.lanes import is_lane_type
from ...scop.model import Access, Statement, get_affine_subscripts
from ..search_space.bands import BandAnalysis, Dimensions, get_free_iterators

_MIN_DEPTH = 16
"""Fewer steps do not repay the loads and stores of a register tile."""

type Renaming = Mapping[str, str]
"""For each parallel iterator of a contraction, the iterator of another statement."""


@dataclass(frozen=True)
class Interval:
    start: int
    length: Linear

    @property
    def constant_length(self) -> int:
        """The length if it is constant, or else 0."""
        return 0 if self.length.terms else self.length.constant


@dataclass(frozen=True, eq=False)
class Contraction:
    """A statement such as `C[i, j] += A[i, k] * B[k, j]`, with any arithmetic, over a box.

    The `parallel` iterators select the element. The `reduced` ones have constant trip counts, and
    are in source order. Iterators of the enclosing loops of the schedule are in neither.
    """

    statement: Statement
    store: Access
    operands: Sequence[Access]
    parallel: Sequence[str]
    reduced: Sequence[str]
    intervals: Mapping[str, Interval]

    @property
    def depth(self) -> int:
        """The number of steps for each element."""
        return prod(self.intervals[name].constant_length for name in self.reduced)


def uses_iterator(access: Access, *names: str) -> bool:
    return any(subscript.has_variable(*names) for subscript in get_affine_subscripts(access))


def find_intervals(
    statement: Statement, fixed: Dimensions, bands: BandAnalysis
) -> dict[str, Interval] | None:
    """Return the range of each free iterator, if they form a box and the body is straight code."""
    for op in statement.op.body.ops:
        if op.regions or not all(is_lane_type(result.type) for result in op.results):
            return None
    if not all(access.is_must_access for access in statement.accesses):
        return None
    free, clauses = get_free_iterators(statement, fixed), statement.domain.get_clauses()
    if len(clauses) != 1 or statement.domain.has_floors():
        return None
    for constraint in clauses[0]:
        used = set(constraint.value.names).intersection(statement.iterators)
        if len(used) > 1 and not used.isdisjoint(free):
            return None
    intervals: dict[str, Interval] = {}
    for name in free:
        match bands.get_iterator_bounds(statement, name):
            case [low], [high] if not low.terms:
                intervals[name] = Interval(low.constant, high - low + 1)
            case _:
                return None
    return intervals


def match_contraction(
    statement: Statement, fixed: Dimensions, bands: BandAnalysis
) -> Contraction | None:
    stores = [access for access in statement.accesses if access.is_write]
    if len(stores) != 1 or not is_float(get_memref_type(stores[0].array).element_type):
        return None  # Sums of narrow integers need their lanes along the sum.
    store, free = stores[0], get_free_iterators(statement, fixed)
    parallel = [name for name in free if uses_iterator(store, name)]
    reduced = [name for name in free if name not in parallel]
    operands = [access for access in statement.accesses if access.array is not store.array]
    own = [access.subscripts for access in statement.accesses if access.array is store.array]
    subscripts = get_affine_subscripts(store)
    is_accumulation = own == [store.subscripts] * 2 and all(
        any(x.names == [name] and x[name] for x in subscripts) for name in parallel
    )
    has_reuse = any(
        uses_iterator(access, *reduced) and not uses_iterator(access, name)
        for access in operands
        for name in parallel
    )
    if not (is_accumulation and has_reuse):
        return None
    if (intervals := find_intervals(statement, fixed, bands)) is None:
        return None
    contraction = Contraction(statement, store, operands, parallel, reduced, intervals)
    return contraction if contraction.depth >= _MIN_DEPTH else None


def match_neighbor(
    contraction: Contraction, other: Statement, fixed: Dimensions, bands: BandAnalysis
) -> Renaming | None:
    """Match a statement that has one instance for each element of the result, and accesses it."""
    store, intervals = contraction.store, find_intervals(other, fixed, bands)
    access = next((access for access in other.accesses if access.array is store.array), None)
    if access is None or intervals is None or len(intervals) != len(contraction.parallel):
        return None
    renaming = {
        name: own.names[0]
        for name in contraction.parallel
        for x, own in zip(get_affine_subscripts(store), get_affine_subscripts(access), strict=True)
        if x.names == [name] and own.names
    }
    is_same_box = sorted(renaming.values()) == sorted(intervals) and all(
        contraction.intervals[name] == intervals[own] for name, own in renaming.items()
    )
    return renaming if is_same_box else None


def are_elements_independent(
    members: Mapping[Statement, Renaming], fixed: Dimensions, bands: BandAnalysis
) -> bool:
    """Return whether each dependence among `members` stays within one element of the result."""
    return all(
        pairs <= pairs & f"{compute_distance(s, variable(own), t, variable(members[t][name]))} = 0"
        for (s, t), pairs in bands.find_edges(tuple(members), fixed).items()
        for name, own in members[s].items()
    )
