"""Computes exact value-based dependences with isl."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from .. import isl
from .linear import Linear
from .sets import Set, format_list, parse_object


@dataclass(frozen=True)
class ScheduledAccess:
    """An access for `compute_dataflow`: its instances, their timestamps and its subscripts."""

    iterators: Sequence[str]
    domain: Set
    timestamp: Sequence[Linear | int]
    subscripts: Sequence[Linear | None]
    is_write: bool
    is_must_access: bool


def compute_dataflow(
    accesses: Sequence[ScheduledAccess], parameters: Iterable[str]
) -> tuple[list[tuple[int, int, int]], set[int]]:
    """Compute the exact value-based dependences of one array, by index into `accesses`.

    Return (write, read, depth) for each flow, where depth counts the leading iterators that are
    always equal in it, and the set of reads that may see the array's initial contents.
    """
    length = max(len(access.timestamp) for access in accesses)
    names = list(parameters)

    def build_relation(
        is_selected: Callable[[ScheduledAccess], bool],
        format_image: Callable[[ScheduledAccess], str],
    ) -> isl.UnionMap:
        parts = (
            f"a__{k}{format_list(access.iterators)} -> {format_image(access)} : {access.domain}"
            for k, access in enumerate(accesses)
            if is_selected(access)
        )
        return parse_object(isl.UnionMap, names, "; ".join(parts))

    def format_element(access: ScheduledAccess) -> str:
        return format_list(
            f"any__{k}" if s is None else f"({s})" for k, s in enumerate(access.subscripts)
        )

    def format_timestamp(access: ScheduledAccess) -> str:
        return format_list([*access.timestamp, *[0] * (length - len(access.timestamp))])

    flow = (
        isl.UnionAccessInfo.from_sink(build_relation(lambda t: not t.is_write, format_element))
        .set_must_source(build_relation(lambda t: t.is_write and t.is_must_access, format_element))
        .set_may_source(
            build_relation(lambda t: t.is_write and not t.is_must_access, format_element)
        )
        .set_schedule_map(build_relation(lambda _: True, format_timestamp))
        .compute_flow()
    )
    sides = isl.INPUT, isl.OUTPUT

    def list_maps(union: isl.UnionMap) -> list[isl.Map]:
        return isl.list_members(union.get_map_list())

    def get_access_index(relation: isl.Map, side: int) -> int:
        return int(relation.get_tuple_name(side).removeprefix("a__"))

    def get_equal_depth(relation: isl.Map) -> int:
        limit = min(relation.dim(side) for side in sides)
        unequal = (
            k
            for k in range(limit)
            if not relation.is_subset(relation.equate(sides[0], k, sides[1], k))
        )
        return next(unequal, limit)

    flows = [
        (get_access_index(m, sides[0]), get_access_index(m, sides[1]), get_equal_depth(m))
        for m in list_maps(flow.get_may_dependence())
    ]
    return sorted(flows), {
        get_access_index(m, sides[0]) for m in list_maps(flow.get_may_no_source())
    }
