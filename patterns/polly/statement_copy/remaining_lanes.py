"""Ends a lockstep loop in scalar code, once so few lanes are active that vectors are slower.

loop: step all lanes            loop: step all lanes;  if few are active: break
                          =>    for each active lane: run the rest of the source's loop

Trip counts can be very uneven, as in trial division, where only a prime takes many iterations.
"""

from collections.abc import Callable, Sequence

from xdsl.dialects import arith, math, scf, vector
from xdsl.dialects.builtin import DYNAMIC_INDEX, i1
from xdsl.ir import Block, Region, SSAValue

from vdialects.upstream.types import get_lane_count

from ...analysis.op_costs import get_op_cost
from ...analysis.slices import collect_inputs
from ...builder import INDEX, OpBuilder
from ...isl.linear import variable
from ...normalize.scalars.speculation import can_speculate
from ..recipes.lane_ops import build_guarded, build_mask_bits
from ..scop.lanes import LANE
from .region_copier import Copier, Values

_TEST_PERIOD = 8
"""The iterations between two counts of the lanes. A power of two."""
_LANES_PER_SCALAR_STEP = 4
"""A gather or an integer division of this many lanes takes about as long as a scalar iteration."""
_PER_LANE_OPS = ("vector.gather", "vector.from_elements")
_REMAINING_LANE = "remaining__lane"


def has_per_lane_cost(blocks: Sequence[Block], lane_count: int) -> bool:
    """Return whether the time of the vector code in `blocks` grows with each of its lanes."""
    return lane_count >= _LANES_PER_SCALAR_STEP and any(
        op.name in _PER_LANE_OPS or (get_op_cost(op).can_trap and not can_speculate(op))
        for block in blocks
        for op in block.walk()
    )


def emit_sparsity_test(iteration: SSAValue, mask: SSAValue, build: OpBuilder) -> SSAValue:
    """Emit whether to leave the vector loop in `iteration`, because `mask` has few lanes."""

    def count_lanes(build: OpBuilder) -> Values:
        count = build(math.CtPopOp, build_mask_bits(mask, build))
        limit = get_lane_count(mask.type) // _LANES_PER_SCALAR_STEP
        return [build.compare("ule", count, build.constant(limit, count.type))]

    phase = build(arith.AndIOp, iteration, build.constant(_TEST_PERIOD - 1))
    return build_guarded(build.compare("eq", phase, build.constant(0)), [i1], count_lanes, build)[0]


def _narrow_to_lane(copier: Copier, values: Values, lane: SSAValue) -> None:
    """Make `copier` emit scalar code for `lane`, in which it knows `values`."""
    for value in (x for x in dict.fromkeys(values) if not copier.is_uniform([x])):
        element = copier.build.op(
            vector.ExtractOp,
            [copier.get_vector(value), lane],
            [value.type],
            static_position=[DYNAMIC_INDEX],
        )
        copier.define_value(value, element.results[0], is_uniform=True)
    copier.emitter.bind_name(_REMAINING_LANE, lane)
    index = {LANE: variable(_REMAINING_LANE)}
    copier.names = {name: value.substitute(index) for name, value in copier.names.items()}
    copier.lane_count, copier.mask, copier.is_conditional = 1, None, False


def finish_lanes(
    loop: scf.WhileOp,
    copier: Copier,
    has_lanes: SSAValue,
    mask: SSAValue,
    copy_loop: Callable[[scf.WhileOp, Copier, Values], None],
) -> None:
    """If `has_lanes`, run `loop` from its second region in each lane of `mask`.

    `copier` knows the arguments of that region, and the results of the other lanes.
    """
    build, results = copier.build, [result for result in loop.results if result.uses]
    bits = build_mask_bits(mask, build)
    initial = [build.select(has_lanes, bits, build.constant(0, bits.type))]
    initial += map(copier.get_vector, results)
    types = [value.type for value in initial]
    before, after = Block(arg_types=types), Block(arg_types=types)
    test = build.into(before)
    has_lane = test.compare("ne", before.args[0], test.constant(0, bits.type))
    test.insert(scf.ConditionOp(has_lane, *before.args))

    scalar, (remaining, *vectors) = copier.enter_block(after), after.args
    inside = scalar.build
    lane = inside(arith.IndexCastOp, inside(math.CountTrailingZerosOp, remaining), type=INDEX)
    _narrow_to_lane(scalar, [*collect_inputs(loop), *loop.after_region.block.args], lane)
    copy_loop(loop, scalar, scalar.copy_region(loop.after_region))
    lower_bits = inside(arith.SubiOp, remaining, inside.constant(1, bits.type))
    updated = [
        inside(
            vector.InsertOp,
            scalar.get_scalar(result, 0),
            x,
            lane,
            type=x.type,
            static_position=[DYNAMIC_INDEX],
        )
        for result, x in zip(results, vectors, strict=True)
    ]
    inside.op(scf.YieldOp, [inside(arith.AndIOp, remaining, lower_bits), *updated])
    finished = build.insert(scf.WhileOp(initial, types, Region(before), Region(after)))
    for result, lanes in zip(results, finished.results[1:], strict=True):
        copier.define_value(result, lanes, is_uniform=False)
