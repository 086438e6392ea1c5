"""Builds permutations of the lanes of any number of vectors, and estimates their cost."""

from collections.abc import Sequence

from xdsl.ir import SSAValue

from vdialects.errors import InputError
from vdialects.upstream.types import match_vector

from ..builder import OpBuilder
from ..machine import Machine
from .costs import POISON, expand_mask
from .moves import Move, get_lane_type, get_vector_width, has_fixed_width
from .planner import Planner
from .plans import Plan, PlanEmitter, sum_plan_costs


def _create_planner(sources: Sequence[SSAValue], machine: Machine) -> Planner:
    types = [source.type for source in sources]
    are_fixed_vectors = all(
        match_vector(type) is not None and has_fixed_width(type) for type in types
    )
    if not are_fixed_vectors or len(set(map(get_lane_type, types))) != 1:
        type_names = ", ".join(map(str, types)) or "none"
        raise InputError(
            f"the sources must be fixed vectors with one type of lane, got {type_names}"
        )
    ranks: dict[Plan, int] = {source: rank for rank, source in enumerate(sources)}
    return Planner(get_lane_type(types[0]), machine, ranks=ranks)


def _plan_permutation(
    sources: Sequence[SSAValue], mask: Sequence[int], machine: Machine, group: int
) -> Plan:
    planner = _create_planner(sources, machine)
    widths = [get_vector_width(source.type) for source in sources]
    if group < 1 or any(width % group for width in widths):
        raise InputError(f"group must divide the sources' widths {widths}, got {group}")
    max_index = sum(widths) // group - 1
    if not mask or not all(POISON <= lane <= max_index for lane in mask):
        raise InputError(f"the mask needs entries from -1 to {max_index}, got {list(mask)}")
    move = Move("shuffle", planner.lane_type, tuple(sources), expand_mask(mask, group))
    return planner.plan_vector(tuple(move.get_lane_origins()))


def permute(
    sources: Sequence[SSAValue],
    mask: Sequence[int],
    build: OpBuilder,
    machine: Machine | None = None,
    *,
    group: int = 1,
) -> SSAValue:
    """Build the vector whose lane `i` is lane `mask[i]` of the concatenated `sources`.

    -1 is poison. An identity builds nothing. Each entry of `mask` selects `group` adjacent lanes.
    """
    return PlanEmitter().emit_plan(
        _plan_permutation(sources, mask, machine or Machine(), group), build
    )


def permute_cost(
    sources: Sequence[SSAValue], mask: Sequence[int], machine: Machine, *, group: int = 1
) -> float:
    """Return the estimated number of instructions that `permute` takes on `machine`."""
    return sum_plan_costs([_plan_permutation(sources, mask, machine, group)])


def transpose(rows: Sequence[SSAValue], build: OpBuilder, machine: Machine) -> list[SSAValue]:
    """Build the m columns of n `rows` of m lanes, by a butterfly if both are powers of two."""
    planner = _create_planner(rows, machine)
    widths = sorted({get_vector_width(row.type) for row in rows})
    if len(widths) != 1:
        raise InputError(f"the rows must have one width, got {widths}")
    columns = [tuple((row, lane) for row in rows) for lane in range(widths[0])]
    emitter = PlanEmitter()
    return [emitter.emit_plan(plan, build) for plan in planner.plan_vectors(columns)]
