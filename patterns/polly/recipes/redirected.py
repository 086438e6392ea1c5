"""The recipe for a masked load in an opaque loop, where the target has no instruction for it."""

from collections.abc import Sequence

from xdsl.dialects import memref, scf, vector
from xdsl.dialects.builtin import DYNAMIC_INDEX
from xdsl.ir import Block, Region, SSAValue

from vdialects.upstream.types import match_vector
from vdialects.upstream.vector.ops import FromElementsOp

from ...builder import INDEX, OpBuilder
from ...checks.folding import FoldingBuilder
from ...checks.limits import ArrayBoundsTable
from . import hardware
from .base import AccessCost, Recipe
from .lane_ops import build_first_lane, extract_lane
from .single import Contiguous, Gather, Values

_BOUNDS_TEST_OP_COUNT = 3


def _extract_subscripts(subscripts: Values, lane: int, build: OpBuilder) -> Sequence[SSAValue]:
    return [extract_lane(x, lane, build) if match_vector(x.type) else x for x in subscripts]


class Redirected(Recipe):
    """Inactive lanes load the element of the first active one, so that no lane needs a branch.

    The mask of an opaque loop changes in each iteration, so such branches would be mispredicted.
    Consecutive elements take one unmasked load instead, if all lie inside their array.
    """

    def is_applicable(self) -> bool:
        access = self.access
        if access.is_store or access.stride == 0:
            return False
        if access.stride in (1, -1):
            return not hardware.has_masked_move(access)
        is_wide = access.bit_width >= hardware.MIN_INDEXED_BIT_WIDTH
        has_gather = hardware.has_mask_registers(access) and is_wide
        return not (has_gather and Gather(access).is_applicable())

    @property
    def _is_row(self) -> bool:
        return self.access.stride == 1 and not any(self.access.steps[:-1])

    def estimate_cost(self) -> AccessCost:
        access = self.access
        if self._is_row:
            return AccessCost(accesses=access.vector_count, simple_ops=_BOUNDS_TEST_OP_COUNT)
        # Each varying subscript is selected and leaves its vector, which costs as much as the load.
        varying_count = sum(step != 0 for step in access.steps)
        return AccessCost(gathered_lanes=access.lane_count * (1 + varying_count))

    def emit_load(self, subscripts: Values, mask: SSAValue, build: OpBuilder) -> SSAValue:
        """`subscripts` are scalars or vectors. At least one lane must be active."""
        access = self.access
        if not self._is_row:
            return self._emit_redirected(subscripts, mask, build)
        first, last = (
            _extract_subscripts(subscripts, k, build) for k in (0, access.lane_count - 1)
        )
        fold, constraints = FoldingBuilder(build), ArrayBoundsTable()[access.array].constraints
        is_inside = fold.build_and([x.test_box(first, last, fold) for x in constraints])
        blocks = Block(), Block()
        for block, masks in zip(blocks, ((), [mask]), strict=True):
            inside = build.into(block)
            inside.op(scf.YieldOp, [Contiguous(access).emit_load(first, masks, inside)])
        condition = fold.materialize_value(is_inside)
        branch = scf.IfOp(condition, [access.vector_type], Region(blocks[0]), Region(blocks[1]))
        return build.insert(branch).results[0]

    def _emit_redirected(self, subscripts: Values, mask: SSAValue, build: OpBuilder) -> SSAValue:
        access, first = self.access, build_first_lane(mask, build)

        def redirect_lanes(x: SSAValue) -> SSAValue:
            valid = build(vector.ExtractOp, x, first, type=INDEX, static_position=[DYNAMIC_INDEX])
            return build.select(mask, x, build(vector.BroadcastOp, valid, type=x.type))

        def load_lane(lane: int) -> SSAValue:
            indices = _extract_subscripts(subscripts, lane, build)
            return build(memref.LoadOp, access.array, *indices, type=access.element_type)

        subscripts = [redirect_lanes(x) if match_vector(x.type) else x for x in subscripts]
        if (gather := Gather(access)).is_applicable():
            row = [*subscripts[:-1], build.constant(0)]
            return gather.emit_access(row, subscripts[-1], None, None, build)[0]
        elements = map(load_lane, range(access.lane_count))
        return build(FromElementsOp, *elements, type=access.vector_type)
