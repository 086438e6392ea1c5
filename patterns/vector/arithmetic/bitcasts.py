"""Term rules for shuffles of a bitcast that changes the number of lanes.

shuffle(bitcast(shuffle(a, [2, 3, 0, 1])), [1, 0])  ->  bitcast(a)
"""

from collections.abc import Sequence
from functools import cache

from xdsl.dialects import arith, llvm, vector
from xdsl.dialects.builtin import IntegerType
from xdsl.ir import Operation, OpResult, SSAValue

from vdialects.upstream.types import get_element_type, get_vector_shape

from ...builder import OpBuilder
from ...engine import Op, RuleSet, is_profitable, rule, satisfies, variables
from ...machine import Machine
from ..costs import POISON, Mask, expand_mask
from ..moves import find_move, get_vector_width, has_fixed_width
from ..planner import Planner
from ..plans import Lanes, Plan, PlanEmitter, sum_plan_costs, walk_plans
from ..tracer import Tracer, collect_source_moves

x, b, mask, cast, root = variables("x b mask cast root")
_SHUFFLES_OF_BITCASTS = [
    Op(shuffle, "mask")(Op(bitcast)(x).named(cast), b, mask)
    for shuffle, bitcast in (
        (vector.ShuffleOp, vector.BitcastOp),
        (llvm.ShuffleVectorOp, llvm.BitcastOp),
    )
]


def _reads_only_cast(root: Operation, cast: SSAValue, x: SSAValue) -> bool:
    move = find_move(root.results[0])
    return (
        move is not None
        and all(len(get_vector_shape(v.type)) == 1 and has_fixed_width(v.type) for v in (cast, x))
        and any(origins := move.get_lane_origins())
        and all(origin is None or origin[0] is cast for origin in origins)
    )


reads_only_cast = satisfies(
    "{} reads only {}, from the 1-D vector {}", _reads_only_cast, root, cast, x
)


def _wrap_mask(mask: Mask, cast: SSAValue) -> list[int]:
    """Return `mask` as indices into `cast`, which may be both operands of the shuffle."""
    return [lane if lane == POISON else lane % get_vector_width(cast.type) for lane in mask]


def _rescale_mask(mask: Sequence[int], width: int, new_width: int) -> Mask | None:
    """Return the mask that moves the same bits of `new_width` lanes as `mask` does of `width`."""
    if new_width % width == 0:
        return expand_mask(mask, new_width // width)
    group_size = width // new_width
    if width % new_width or len(mask) % group_size:
        return None
    new_mask: list[int] = []
    for start in range(0, len(mask), group_size):
        group = mask[start : start + group_size]
        new_mask.append(max(group) // group_size)
        if any(lane not in (POISON, new_mask[-1] * group_size + i) for i, lane in enumerate(group)):
            return None
    return tuple(new_mask)


def _plan_before_cast(
    root: Operation, cast: OpResult, x: SSAValue, mask: Mask
) -> tuple[Plan, float] | None:
    """Return the best plan for the bits of `root` in the lanes of `x`, and the cost it saves."""
    widths = get_vector_width(cast.type), get_vector_width(x.type)
    move, read_move = find_move(root.results[0]), cache(find_move)
    if move is None or (new_mask := _rescale_mask(_wrap_mask(mask, cast), *widths)) is None:
        return None
    lane_type, machine = get_element_type(x.type), Machine.from_op(root)
    planner = Planner(lane_type, machine, root.dialect_name() == "llvm")
    candidates: list[tuple[Plan, float]] = []
    for traceable in ({*collect_source_moves([x], read_move)}, {x}, set[SSAValue]()):
        source_lanes = Tracer(traceable, read_move).trace_lanes(x, lane_type)
        lanes: Lanes = tuple(None if lane == POISON else source_lanes[lane] for lane in new_mask)
        is_scalar = len(lanes) == 1 and planner.as_llvm
        plan = planner.plan_scalar(lanes[0]) if is_scalar else planner.plan_vector(lanes)
        saved_cost, source_move = move.estimate_cost(planner.table), read_move(x)
        if (
            source_move is not None
            and x.has_one_use()
            and x.owner.parent is root.parent
            and all(use.operation is root for use in cast.uses)
            and x not in walk_plans([plan])
        ):
            saved_cost += source_move.estimate_cost(planner.table)
        candidates.append((plan, saved_cost - sum_plan_costs([plan])))
    return max(candidates, key=lambda candidate: candidate[1])


def _is_cheaper_before_cast(root: Operation, cast: OpResult, x: SSAValue, mask: Mask) -> bool:
    result = _plan_before_cast(root, cast, x, mask) if find_move(x) else None
    return result is not None and result[1] > 0


@rule(
    *_SHUFFLES_OF_BITCASTS,
    when=reads_only_cast
    & is_profitable("{0} merges with the move {2}", _is_cheaper_before_cast, root, cast, x, mask),
)
def shuffle_before_bitcast(
    root: Operation, cast: OpResult, x: SSAValue, mask: Mask, build: OpBuilder
):
    """`mask` moves whole lanes of `x`, so those lanes can be moved before they are cast."""
    if (result := _plan_before_cast(root, cast, x, mask)) is None:
        return None
    value = PlanEmitter(root.dialect_name() == "llvm").emit_plan(result[0], build)
    return build(cast.op.__class__, value, type=root.results[0].type)


def _is_big_endian(op: Operation) -> bool:
    layout = op.get_toplevel_object()
    attributes = layout.attributes if isinstance(layout, Operation) else {}
    return '"dlti.endianness" = "big"' in str(attributes.get("dlti.dl_spec"))


def _selects_low_parts(root: Operation, cast: SSAValue, x: SSAValue, mask: Mask) -> bool:
    part_count, remainder = divmod(get_vector_width(cast.type), get_vector_width(x.type))
    return (
        all(isinstance(get_element_type(value.type), IntegerType) for value in (cast, x))
        and part_count > 1
        and remainder == 0
        and len(mask) == get_vector_width(x.type)
        and all(lane in (POISON, i * part_count) for i, lane in enumerate(_wrap_mask(mask, cast)))
        and not _is_big_endian(root)
    )


@rule(
    *_SHUFFLES_OF_BITCASTS,
    when=reads_only_cast
    & satisfies(
        "{3} selects the low part of each integer in {2}", _selects_low_parts, root, cast, x, mask
    ),
)
def shuffle_to_truncation(root: Operation, x: SSAValue, build: OpBuilder):
    """On a little-endian target, the first part of an integer holds its low bits."""
    truncation = llvm.TruncOp if root.dialect_name() == "llvm" else arith.TruncIOp
    return build(truncation, x, type=root.results[0].type)


BITCAST_RULES = RuleSet.of_module(globals())
