"""The recipe for a load from a table that fits in a few registers."""

from math import ceil

from xdsl.dialects import arith
from xdsl.dialects.builtin import IntegerType, VectorType
from xdsl.ir import SSAValue

from vdialects import polly

from ...builder import OpBuilder
from ...lane_intrinsics import find_lookup_instruction
from .base import AccessCost, Recipe

_MAX_PARTS_PER_LANE = 0.25
"""Each part of the table takes a register, a shuffle and a select. More lose to scalar loads."""


class TableLookup(Recipe):
    """`T[K[i]]`: the whole table is loaded, and shuffled with the subscripts as the mask."""

    def _count_parts(self) -> tuple[int, int]:
        """Return the parts of the table, and the lanes of each instruction, or zeros."""
        instruction = find_lookup_instruction(self.access.machine, self.access.bit_width)
        if instruction is None:
            return 0, 0
        return ceil(self.neighbors.table_length / instruction.entry_count), instruction.lane_count

    def is_applicable(self) -> bool:
        access = self.access
        if not self.neighbors.table_length or access.is_conditional or not access.is_indexed:
            return False
        part_count, lane_count = self._count_parts()
        return (
            all(step == 0 for step in access.steps[:-1])
            and access.lane_count.bit_count() == 1
            and self.neighbors.table_length <= min(1 << access.bit_width, polly.MAX_LANES)
            and 0 < part_count < _MAX_PARTS_PER_LANE * min(lane_count, access.lane_count)
        )

    def has_native_mask(self) -> bool:
        return True

    def estimate_cost(self) -> AccessCost:
        part_count, lane_count = self._count_parts()
        register_count = ceil(self.access.lane_count / lane_count)
        return AccessCost(
            accesses=part_count * (2 * part_count >= self.access.machine.vector_registers),
            shuffles=register_count * part_count,
            simple_ops=register_count * (part_count - 1 + part_count.bit_length()),
        )

    def emit_load(self, table: SSAValue, indices: SSAValue, build: OpBuilder) -> SSAValue:
        """An inactive lane of `indices` may hold anything, as it accesses no memory."""
        type = VectorType(IntegerType(self.access.bit_width), [self.access.lane_count])
        narrow = build(arith.IndexCastOp, indices, type=type)
        return build(polly.LookupOp, table, narrow, type=self.access.vector_type)
