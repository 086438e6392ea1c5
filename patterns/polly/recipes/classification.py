"""Selects the recipe of an access, for the cost model and the code generator alike."""

from .base import NO_NEIGHBORS, LaneAccess, Neighbors, Recipe
from .carried import CarriedLanes
from .records import FlatRecords, InterleavedWithGaps, Words
from .shared import Interleaved, LoadGroup, ShiftedLanes, SlidingWindow, Transposed
from .single import Contiguous, Gather, PerLane, Reversed, Uniform, WideWithGaps
from .tables import TableLookup

RECIPES: tuple[type[Recipe], ...] = (
    Uniform,
    LoadGroup,
    TableLookup,
    Gather,
    CarriedLanes,
    ShiftedLanes,
    SlidingWindow,
    FlatRecords,
    Words,
    Interleaved,
    Transposed,
    Contiguous,
    Reversed,
    WideWithGaps,
    InterleavedWithGaps,
    PerLane,
)
"""In the order in which the stages of `polly-expand-copies` meet them."""


def classify_access(access: LaneAccess, neighbors: Neighbors = NO_NEIGHBORS) -> Recipe:
    """Return the first recipe that applies.

    The cost model predicts all of `neighbors`. Each stage of the code generator gives those that
    it has found, and leaves the access to later stages unless the recipe is its own.
    """
    return next(recipe for cls in RECIPES if (recipe := cls(access, neighbors)).is_applicable())
