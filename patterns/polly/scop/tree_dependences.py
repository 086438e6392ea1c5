"""Finds which loops of a schedule tree carry which dependences."""

from collections.abc import Iterable, Iterator, Sequence
from math import prod

from xdsl.dialects.builtin import DYNAMIC_INDEX
from xdsl.ir import SSAValue

from vdialects.upstream.types import get_memref_type

from ...isl.linear import Linear
from ...isl.sets import Set
from .dependences import (
    SOURCE,
    TARGET,
    DependenceMap,
    Dependences,
    compute_distance,
    list_pair_iterators,
    suffix_expression,
)
from .model import Statement
from .tree import Band, Extension, Filter, Launch, Node, Tree, collect_statements

_MAX_THREAD_ELEMENTS = 256


def parse_filter(node: Node, statement: Statement, suffix: str = "") -> Set:
    """Return the instances of `statement` that `node` passes: all, unless it is a filter."""
    text = node.conditions.get(statement.name, "true") if isinstance(node, Filter) else "true"
    points = Set.from_text(text)
    return points.add_suffix(statement.iterators, suffix) if suffix else points


def constrain_to_bands(points: Set, bands: Iterable[Band], statement: Statement) -> Set:
    """Return the `points` of `statement` that run in the current iteration of `bands`."""
    memberships = (band.format_membership(band.values[statement.name]) for band in bands)
    return points & Set.from_constraints(memberships)


def get_band_values(band: Band, source: Statement, target: Statement) -> tuple[Linear, Linear]:
    start = suffix_expression(band.values[source.name], source, SOURCE)
    return start, suffix_expression(band.values[target.name], target, TARGET)


def constrain_to_path(path: Sequence[Node], source: Statement, target: Statement) -> Set:
    """Return the instance pairs that reach the end of `path` in the same iteration of its loops."""
    pairs = Set.from_text("true")
    for node in path:
        if isinstance(node, Band):
            start, end = map(node.format_membership, get_band_values(node, source, target))
            pairs = pairs & start & end
        elif isinstance(node, Filter):
            pairs = pairs & parse_filter(node, source, SOURCE) & parse_filter(node, target, TARGET)
    return pairs


def find_vector_hazards(
    dependences: Dependences, vector: Band, path: Sequence[Node], statement: Statement
) -> Set:
    """Return the lane hazards of `statement` within one copy of `vector`, nested in `path`."""
    lane = vector.values[statement.name]
    hazards = dependences.find_lane_hazards(statement, lane)
    distance = compute_distance(statement, lane, statement, lane)
    is_same_vector = f"-{vector.vector} < {distance} < {vector.vector}"
    return hazards and hazards & constrain_to_path(path, statement, statement) & is_same_vector


def _find_carried_pairs(band: Band, source: Statement, target: Statement, pairs: Set) -> Set:
    """Return the `pairs` whose instances run in different iterations of `band`."""
    start, end = get_band_values(band, source, target)
    return pairs & f"{start} < {band.start} <= {end} or {end} < {band.start} <= {start}"


def find_carried_conflicts(
    band: Band, path: Sequence[Node], conflicts: DependenceMap
) -> Iterator[tuple[Statement, Statement, Set]]:
    """Yield the conflicts between different iterations of `band`, which is nested in `path`."""
    contained = collect_statements(band.body)
    for (source, target), pairs in conflicts.items():
        if source.name in contained and target.name in contained:
            reaching = pairs & constrain_to_path(path, source, target)
            if carried := _find_carried_pairs(band, source, target, reaching):
                yield source, target, carried


def find_conflict_iterations(band: Band, path: Sequence[Node], conflicts: DependenceMap) -> Set:
    """Return a superset of the outer iterations in which `band` carries a conflict."""
    return Set.from_union(
        pairs.overapproximate_projection([*list_pair_iterators(source, target), band.loop])
        for source, target, pairs in find_carried_conflicts(band, path, conflicts)
    ).coalesce_pieces()


def fits_in_thread(array: SSAValue) -> bool:
    """Return whether each thread of a GPU can have its own copy of the local `array`."""
    shape = get_memref_type(array).get_shape()
    return DYNAMIC_INDEX not in shape and prod(shape) <= _MAX_THREAD_ELEMENTS


def find_private_loops(
    array: SSAValue, dependences: Dependences, tree: Tree, enter_launch: bool = False
) -> list[Band]:
    """Return the outer loops across whose iterations no element of `array` is live.

    Those of a launch count only with `enter_launch`. No element is live across its grid bands.
    """
    statements = dependences.scop.source_statements
    users = [s for s in statements if any(access.array is array for access in s.accesses)]
    conflicts = dependences.find_all_conflicts(lambda first, _: first.array is array, users)
    names = {statement.name for statement in users}
    loops: list[Band] = []
    while len(nodes := [node for node in tree if names & {*collect_statements((node,))}]) == 1:
        (node,) = nodes
        if isinstance(node, Band) and not (node.unroll or node.vector):
            if any(_find_carried_pairs(node, *key, pairs) for key, pairs in conflicts.items()):
                break
            loops.append(node)
        elif not (
            isinstance(node, Filter | Extension) or (isinstance(node, Launch) and enter_launch)
        ):
            break
        tree = node.body
    return loops
