"""Ranks candidate kernels, while estimating the cost of only a few of them."""

from collections.abc import Callable, Sequence
from functools import cache
from math import log2

from ..search_space.kernel import Kernel
from .cost_model import CostedKernel, CostModel

_MIN_WEIGHT_FOR_LARGE_CODE = 1 / 64
_REFINED_FAMILY_COUNT = 3
_TYPICAL_JAM_FACTOR = 6
_MIN_STREAM_VECTORS = 2


def rank_kernels(
    kernels: Sequence[Kernel], model: CostModel, is_exclusive: bool
) -> list[CostedKernel]:
    """Return the best kernel found in each family, cheapest first.

    A family's members differ only in their sizes, masks and alignment. Each family is priced by
    one mid-sized member, and the cheapest families are refined by a local search.
    """
    if max(model.weights[s] for s in kernels[0].body.statements) < _MIN_WEIGHT_FOR_LARGE_CODE:
        kernels = [k for k in kernels if k.unroll == 1 and not (k.jam and k.vector)] or kernels
    families: dict[object, list[Kernel]] = {}
    for k in _drop_dominated_kernels(kernels):
        key = (k.loop, k.vector, k.jam, k.unroll, bool(k.tiles), bool(k.panels))
        families.setdefault(key, []).append(k)
    members = {min(family, key=_compute_heuristic_penalty): family for family in families.values()}

    @cache
    def estimate_cost(kernel: Kernel) -> CostedKernel:
        return model.estimate_cost(kernel, is_exclusive)

    def get_total(kernel: Kernel) -> float:
        return estimate_cost(kernel).cost.total

    ranked = sorted(members, key=get_total)
    finalists = ranked[:_REFINED_FAMILY_COUNT]
    # Vectors and panels gain the most from the right size, so the best of each is refined too.
    finalists += [k for k in ranked if k.vector][:1] + [k for k in ranked if k.panels][:1]
    best = {start: _find_local_minimum(start, members[start], get_total) for start in finalists}
    others = [kernel for kernel in ranked if kernel not in best]
    return list(map(estimate_cost, sorted([*best.values(), *others], key=get_total)))


def _is_streaming(kernel: Kernel) -> bool:
    """Return whether independent lanes run along a long innermost loop, and along every row."""
    body, loop = kernel.body, kernel.loop
    return (
        kernel.vector is loop
        and kernel.has_independent_lanes
        and not (kernel.has_forwarding_stall or kernel.is_scattered())
        and body.get_extent(loop) >= _MIN_STREAM_VECTORS * body.native_lanes
        and not any(s.get_lane_plan(loop.bases[s]) for s in body.statements)
        and all(x.lane for x in kernel.list_strides() if x.access.is_write)
    )


def _drop_dominated_kernels(kernels: Sequence[Kernel]) -> Sequence[Kernel]:
    """If a kernel is streaming, drop those that give each lane a row of its own in every array.

    They do the same arithmetic and more moves, so only an error of the model could choose one.
    """
    examples = {(kernel.loop, kernel.vector): kernel for kernel in reversed(kernels)}
    if not any(map(_is_streaming, examples.values())):
        return kernels
    dominated = {
        key
        for key, kernel in examples.items()
        if kernel.vector and all(x.lane in (0, None) for x in kernel.list_strides())
    }
    return [k for k in kernels if k.panels or (k.loop, k.vector) not in dominated]


def _compute_heuristic_penalty(kernel: Kernel) -> float:
    """Return the distance of `kernel` from the usual best of its family, in doublings of a size."""
    body, vector, jam = kernel.body, kernel.vector, kernel.jam
    register_count = 1 if vector and kernel.is_scattered() else 2
    extent = body.get_extent(vector) if vector else 1
    preferred_lanes = min(register_count * body.native_lanes, 1 << int(log2(extent)))
    remainder = body.estimate_remainder(jam, kernel.jam_factor) if jam else 0
    return (
        abs(log2(kernel.lane_count / preferred_lanes))
        + abs(log2(kernel.jam_factor / _TYPICAL_JAM_FACTOR))
        + (4 * remainder / body.get_extent(jam) if jam else 0)
        + kernel.masked
        - kernel.aligned / 2
    )


def _find_local_minimum(
    start: Kernel, family: Sequence[Kernel], get_total: Callable[[Kernel], float]
) -> Kernel:
    """Move from `start` to its cheapest neighbour in `family` until the cost stops falling."""

    def get_parameters(k: Kernel) -> tuple[object, ...]:
        return k.lane_count, k.jam_factor, (k.masked, k.aligned, k.unmasked_edge)

    def is_neighbor(k: Kernel) -> bool:
        changes = sum(a != b for a, b in zip(get_parameters(k), get_parameters(start), strict=True))
        return changes <= 1 + (k.lane_count * k.jam_factor == start.lane_count * start.jam_factor)

    while (best := min(filter(is_neighbor, family), key=get_total)) is not start:
        start = best
    return best
