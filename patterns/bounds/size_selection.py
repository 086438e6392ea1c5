"""Chooses sizes for which a function's accesses are in bounds and its loops are not empty."""

from collections.abc import Mapping
from contextlib import suppress
from functools import reduce

from xdsl.dialects import func

from .. import isl
from .access_ranges import AccessRangeAnalysis, Size
from .arithmetic import MAX_PIECES, reset_isl_context
from .condition import (
    find_overruns,
    fix_parameters,
    list_involved_parameters,
    project_onto_parameter,
)

TARGET_ITERATION_COUNT = 4_000_000
"""The approximate total trip count of the innermost loop when nothing constrains the sizes."""


def _intersect_if_nonempty(points: isl.Set, preference: isl.Set) -> isl.Set:
    """Return the intersection of `points` and `preference`, or `points` if that is empty."""
    reset_isl_context()
    intersection = points.intersect(preference)
    if intersection.is_empty():
        return points
    intersection = intersection.remove_redundancies().coalesce()
    # Any disjunct contains a valid choice, so the others may be dropped.
    return reduce(
        isl.Set.union, map(isl.BasicSet.to_set, isl.list_basic_sets(intersection)[:MAX_PIECES])
    )


def _solve_for_sizes(
    analysis: AccessRangeAnalysis,
    given: Mapping[Size, int],
    unknown_sizes: list[Size],
    default_size: int,
) -> dict[Size, int]:
    """Maximize each size that bounds a loop within the `given` arrays, and minimize the others."""
    loop_bound_names = {
        name for loop in analysis.loop_domains for name in list_involved_parameters(loop)
    }
    overrun_sets = [sizes for _, _, sizes in find_overruns(analysis)]
    valid = fix_parameters(analysis.universe, {size.name: value for size, value in given.items()})
    for size in analysis.sizes.values():
        if size not in given:
            valid = _intersect_if_nonempty(valid, analysis.get_parameter(size.name).pos_set())
    for loop in analysis.loop_domains:
        with suppress(isl.Error):
            valid = _intersect_if_nonempty(valid, analysis.project_out_counters(loop.remove_divs()))
    for overrun_set in overrun_sets:
        with suppress(isl.Error):
            valid = _intersect_if_nonempty(valid, valid.subtract(overrun_set))
    constrained_names = {
        name for overrun_set in overrun_sets for name in list_involved_parameters(overrun_set)
    }

    chosen: dict[Size, int] = {}
    for size in sorted(unknown_sizes, key=lambda size: size.name not in loop_bound_names):
        reset_isl_context()
        if size.axis is None and size.name not in loop_bound_names:
            preferred = 1  # An offset or a stride, or not a size.
        elif size.name in loop_bound_names or size.argument_index in analysis.non_affine_arguments:
            preferred = default_size
        else:
            preferred = 1 if size.name in constrained_names else default_size
        maximum = project_onto_parameter(valid, size.name).dim_max_val(0)
        if size.name in loop_bound_names and maximum.is_int():
            value = maximum
        else:
            at_least_preferred = valid.intersect(
                analysis.get_parameter(size.name).ge_set(analysis.make_constant(preferred))
            )
            value = (
                maximum
                if at_least_preferred.is_empty()
                else project_onto_parameter(at_least_preferred, size.name).dim_min_val(0)
            )
        chosen[size] = int(value)
        valid = fix_parameters(valid, {size.name: chosen[size]})
    return chosen


def choose_sizes(function: func.FuncOp, given: Mapping[Size, int]) -> dict[Size, int]:
    """Return `given` plus a value for every other size. If none is valid, `Bounds` reports why.

    Integer arguments come first: once they are constants, a subscript like `i * n + j` is affine.
    """
    sizes = dict(given)
    for is_extent in (False, True):
        analysis = AccessRangeAnalysis(
            function,
            {size: value for size, value in sizes.items() if size.axis is None},
            models_products=False,
            excludes_wrapping=False,  # The largest valid size would be 2^63.
        )
        ranks = [size.axis + 1 for size in analysis.sizes.values() if size.axis is not None]
        default_size: int = round(
            TARGET_ITERATION_COUNT ** (1 / max([1, analysis.max_loop_depth, *ranks]))
        )
        unknown_sizes = [
            s
            for s in analysis.sizes.values()
            if s not in sizes and (s.axis is not None) == is_extent
        ]
        chosen = dict.fromkeys(unknown_sizes, default_size)
        with suppress(isl.Error):
            chosen = (
                _solve_for_sizes(analysis, sizes, unknown_sizes, default_size)
                if unknown_sizes
                else {}
            )
        sizes |= chosen
    return sizes
