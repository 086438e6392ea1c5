"""The recipes for records whose fields are computed alike, are narrow, or are not all loaded."""

from functools import reduce
from math import ceil
from typing import cast

from xdsl.dialects import arith, vector
from xdsl.dialects.builtin import IntegerType, VectorType
from xdsl.ir import Operation, SSAValue

from vdialects.upstream import create_op
from vdialects.upstream.types import get_element_bit_width, get_memref_type

from ...builder import OpBuilder
from ...vector.costs import ceil_power_of_two
from ...vector.permute import permute
from ..scop.flat_records import Fields, list_operands, match_fields
from ..scop.lanes import MAX_RECORD_LENGTH
from .base import LINE_BITS, AccessCost
from .shared import Interleaved, RunRecipe, bitcast_elements, concatenate_vectors
from .single import Values

_BLOCK_BITS = 128
"""Bytes are shuffled in one instruction only within blocks of this size."""
_MAX_WORD_BITS = 32
_MAX_GAPPED_RECORD_BITS = 64
"""Of a larger record, too little is used to repay loading all of it."""
_EXTENSIONS = ("arith.extsi", "arith.extui", "arith.sitofp", "arith.uitofp")
_TRUNCATIONS = ("arith.trunci", "arith.fptosi", "arith.fptoui")


def get_arithmetic_width(value: SSAValue, is_stored: bool) -> int:
    """Return the width in bits from which a field is truncated, or to which it is extended."""
    if not is_stored:
        users = (use.operation for use in value.uses)
        types = (op.results[0].type if op.name in _EXTENSIONS else value.type for op in users)
        return min(map(get_element_bit_width, types), default=0)
    if not isinstance(op := value.owner, Operation):
        return 0
    if op.name in ("vector.broadcast", "arith.constant"):
        return _MAX_WORD_BITS
    return get_element_bit_width(op.operands[0].type) if op.name in _TRUNCATIONS else 0


class FlatRecords(Interleaved):
    """All fields are computed alike, so the ops run on the elements in memory order.

    B[0:8:2] = A[0:8:2] * x; B[1:8:2] = A[1:8:2] * y   =>   B[0:8] = A[0:8] * [x, y, x, y, ...]

    The shuffle of the stores moves to the operands, where it cancels that of the loads.
    """

    def is_applicable(self) -> bool:
        return self.neighbors.is_flat and super().is_applicable()

    def estimate_cost(self) -> AccessCost:
        return self._make_cost(0, 0)

    def convert_to_segments(self, members: Values, build: OpBuilder) -> Values:
        steps, leaves = match_fields(roots := tuple(members))
        segments: dict[Fields, Values] = {}
        for fields in leaves:
            segments[fields] = super().convert_to_segments(fields, build)
        for fields in steps:
            op = cast(Operation, fields[0].owner)
            rows = zip(*(segments[operand] for operand in list_operands(fields)), strict=True)
            copies = (create_op(type(op), row, op.result_types, op.properties) for row in rows)
            segments[fields] = [build.insert(copy).results[0] for copy in copies]
        return segments[roots]


class FieldRecipe(RunRecipe):
    """Accesses `neighbors.fields`. It reads the gaps between lanes, but none after the last."""

    def count_members(self) -> int:
        return len(self.neighbors.fields)

    def _has_dense_records(self) -> bool:
        """Return whether the lanes are short records, and the gaps belong to the array."""
        access, type = self.access, get_memref_type(self.access.array)
        if not 1 < self._stride <= MAX_RECORD_LENGTH or not self.neighbors.fields:
            return False
        is_one_row = not any(access.steps[:-1])
        is_dense = is_one_row or list(type.get_strides() or ())[-2] == type.get_shape()[-1]
        return is_dense and not access.has_mask and access.lane_count.bit_count() == 1

    @property
    def _stride(self) -> int:
        return self.access.stride or 0

    def _count_elements(self) -> int:
        """Return the number of elements from the first field of the first lane to the last."""
        fields = self.neighbors.fields
        return (self.access.lane_count - 1) * self._stride + fields[-1] - fields[0] + 1

    def _cut_segments(self, length: int, step: int) -> list[tuple[int, int, int]]:
        """Start a segment every `step` elements, or earlier if it would pass the last field."""
        starts = range(0, self.access.lane_count * self._stride, step)
        return [(0, min(start, self._count_elements() - length), length) for start in starts]


class Words(FieldRecipe):
    """A record is one integer, whose fields are shifted into the lanes of wider arithmetic.

    x = ext(A[0:32:4]); y = ext(A[1:32:4])   =>   w = words(A[0:32]); x = w & 255; y = w >> 8 & 255
    """

    @property
    def _word_length(self) -> int:
        return ceil_power_of_two(self._stride)

    @property
    def _word_bits(self) -> int:
        return self._word_length * self.access.bit_width

    def is_applicable(self) -> bool:
        access = self.access
        return (
            self._has_dense_records()
            and access.element_type == IntegerType(access.bit_width)
            and self._word_bits <= min(_MAX_WORD_BITS, self.neighbors.arithmetic_width)
            and access.lane_count * self._word_bits >= 2 * _BLOCK_BITS
            and not (access.is_store and self.count_members() < self._word_length)
        )

    def estimate_cost(self) -> AccessCost:
        """The cast of the field is priced apart, and stands for one of its shift and its mask."""
        access, share = self.access, 1 / self.count_members()
        register_count = ceil(access.lane_count * self._word_bits / access.machine.vector_bits)
        segment_count = len(self.list_segments())
        return AccessCost(
            accesses=segment_count * share,
            shuffles=(segment_count - register_count) * share,
            simple_ops=register_count * access.is_store,
            line_splits=access.lane_count * self._stride * access.bit_width / LINE_BITS * share,
        )

    def list_segments(self) -> list[tuple[int, int, int]]:
        """Padding moves bytes, so a record of three fields takes a segment for each block."""
        access, total = self.access, self.access.lane_count * self._stride
        bits = access.machine.vector_bits if self._stride == self._word_length else _BLOCK_BITS
        length = min(bits // access.bit_width, ceil_power_of_two(total))
        length //= 2 if length > self._count_elements() else 1
        return self._cut_segments(length, length // self._word_length * self._stride)

    def convert_to_lanes(self, segments: Values, build: OpBuilder) -> Values:
        access, fields, layout = self.access, self.neighbors.fields, self.list_segments()
        mask: list[int] = []
        for lane in range(access.lane_count):
            index = lane * len(layout) // access.lane_count
            _, start, length = layout[index]
            # Padding repeats an element, since a poison byte would spread to its whole word.
            elements = (lane * self._stride + k - start for k in range(self._word_length))
            mask += (index * length + min(element, length - 1) for element in elements)
        padded = permute([concatenate_vectors(segments, build)], mask, build, access.machine)
        type = VectorType(IntegerType(self._word_bits), [access.lane_count])
        words = build(vector.BitcastOp, padded, type=type)
        shifts = (build.constant(field * access.bit_width, type) for field in fields)
        shifted = (build(arith.ShRUIOp, words, shift) for shift in shifts)
        return [build(arith.TruncIOp, value, type=access.vector_type) for value in shifted]

    def convert_to_segments(self, members: Values, build: OpBuilder) -> Values:
        access = self.access
        type = VectorType(IntegerType(self._word_bits), [access.lane_count])
        fields = (
            build(
                arith.ShLIOp,
                build(arith.ExtUIOp, member, type=type),
                build.constant(field * access.bit_width, type),
            )
            for field, member in enumerate(members)
        )
        words = reduce(lambda low, high: build(arith.OrIOp, low, high), fields)
        elements = bitcast_elements(words, access.element_type, build)
        parts = (range(start, start + length) for _, start, length in self.list_segments())
        return [permute([elements], part, build) for part in parts]


class InterleavedWithGaps(FieldRecipe):
    """Loads of some fields of each record are shuffled out of whole vectors.

    x = A[0:8:2]   =>   v = A[0:4]; w = A[3:7]; x = shuffle(v, w, [0, 2, 5, 7])
    """

    def is_applicable(self) -> bool:
        access = self.access
        return (
            self._has_dense_records()
            and not access.is_store
            and self._stride * access.bit_width <= _MAX_GAPPED_RECORD_BITS
            and access.lane_count >= max(4, self._stride)
        )

    def estimate_cost(self) -> AccessCost:
        cost = self._make_cost(0, (self._stride - 1) * self._count_shuffle_steps())
        share = self._stride / self.count_members()
        cost.accesses *= share
        cost.line_splits *= share
        return cost

    def list_segments(self) -> list[tuple[int, int, int]]:
        return self._cut_segments(self.access.lane_count, self.access.lane_count)

    def convert_to_lanes(self, segments: Values, build: OpBuilder) -> Values:
        count, layout = self.access.lane_count, self.list_segments()

        def find_lane(element: int) -> int:
            return element // count * count + element - layout[element // count][1]

        fields = (range(k, count * self._stride, self._stride) for k in self.neighbors.fields)
        masks = (list(map(find_lane, field)) for field in fields)
        return [permute(segments, mask, build, self.access.machine) for mask in masks]

    def convert_to_segments(self, members: Values, build: OpBuilder) -> Values:
        raise AssertionError("a store must not write the gaps")
