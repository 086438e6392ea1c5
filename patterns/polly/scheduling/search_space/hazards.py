"""Finds the dependences that limit the lane count of a vector loop, or stall it."""

from functools import cache
from itertools import product

from ....isl.sets import Set
from ...scop.dependences import SOURCE, TARGET, Dependences, suffix_iterators
from ...scop.model import Access, Statement
from .bands import Dimensions, Group, ScheduleDimension

_MAX_LANE_COUNT = 128
_ASSUMED_DISTANCE = 32
"""For a parametric distance. If it is less than the lane count at run time, scalar code runs."""
_DISTANCE = "gap__"


class HazardAnalysis:
    def __init__(self, dependences: Dependences) -> None:
        self.dependences = dependences
        self.get_hazards = cache(self._find_hazards)
        self.get_independent_lanes = cache(self._count_independent_lanes)
        self.has_forwarding_stall = cache(self._has_forwarding_stall)
        self._get_flows = cache(self._find_flows)

    def _has_forwarding_stall(
        self,
        statements: Group,
        loop: ScheduleDimension,
        vector: ScheduleDimension,
        jam: ScheduleDimension | None,
        invariant: Dimensions,
        lane_count: int,
    ) -> bool:
        """Return whether a vector load partly overlaps a recent store, which defeats forwarding."""
        max_distance = 2 * lane_count
        for pair in product(statements, statements):
            if flows := self._get_flows(*pair):
                flows &= Set.from_constraints(f"{dim.get_distance(*pair)} = 0" for dim in invariant)
                flows &= f"{jam.get_distance(*pair)} < 2" if jam else "true"
                flows &= "true" if loop is vector else f"{loop.get_distance(*pair)} < 3"
                for piece in filter(None, flows.get_pieces()):
                    distance = vector.get_distance(*pair)
                    bounds = piece.find_minimum(distance), piece.find_maximum(distance)
                    if any(bounds) and all(
                        bound is not None and abs(bound) < max_distance for bound in bounds
                    ):
                        return True
        return False

    def _find_flows(self, source: Statement, target: Statement) -> Set:
        plan = source.carried_plan if source is target else None
        states = plan.states_by_access if plan else {}

        def is_flow(first: Access, second: Access) -> bool:
            if first.op in states and states[first.op] is states.get(second.op):
                return False  # Along its loop, a state passes through one scalar.
            return not (second.is_write or (first.reduction_kind and second.reduction_kind))

        return self.dependences.find_conflicts(source, target, is_flow)

    def _find_hazards(
        self, statement: Statement, vector: ScheduleDimension, others: Dimensions
    ) -> Set:
        pairs = self.dependences.find_lane_hazards(statement, vector.values[statement])
        for dim in others:
            pairs = pairs and pairs & f"{dim.get_distance(statement, statement)} = 0"
        return pairs

    def _count_independent_lanes(
        self, statement: Statement, vector: ScheduleDimension, others: Dimensions
    ) -> int:
        """Return the maximum count of independent lanes, ignoring a few scalar blocks."""
        pairs = self.get_hazards(statement, vector, others)
        distance = vector.get_distance(statement, statement)
        pieces = pairs.get_pieces() if pairs else ()
        distances = (
            max(
                piece.find_minimum(distance) or 0,
                _ASSUMED_DISTANCE * _has_parametric_distance(piece, vector, statement),
            )
            for piece in pieces
            if piece and not _is_single_iteration(piece, vector, statement)
        )
        return min((_MAX_LANE_COUNT, *distances))


def _has_parametric_distance(pairs: Set, dim: ScheduleDimension, statement: Statement) -> bool:
    """Return whether the distance is invariant in `dim` and may be long, as in `A[i - n]`."""
    distance = dim.get_distance(statement, statement)
    projected = [dim.bases[statement] + SOURCE, *suffix_iterators(statement, TARGET)]
    maximum = pairs.find_maximum(distance)
    if maximum is not None and maximum <= 4 * _ASSUMED_DISTANCE:
        return False
    distances = (pairs & f"{_DISTANCE} = {distance}").project_out(projected)
    return any(equality[_DISTANCE] for equality in distances.find_equalities())


def _is_single_iteration(pairs: Set, dim: ScheduleDimension, statement: Statement) -> bool:
    """Return whether, on one side of `pairs`, the other iterators determine the value of `dim`."""
    return any(
        equality[dim.bases[statement] + side]
        for side, other in ((SOURCE, TARGET), (TARGET, SOURCE))
        for equality in pairs.project_out(suffix_iterators(statement, other)).find_equalities()
    )
