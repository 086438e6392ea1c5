"""The recipes in which neighbouring accesses share their loads or stores."""

from abc import abstractmethod
from collections.abc import Callable
from itertools import batched
from math import log2

from xdsl.dialects import vector
from xdsl.dialects.builtin import IntegerType, VectorType
from xdsl.ir import Attribute, SSAValue

from vdialects.upstream.types import get_element_bit_width, get_lane_count, is_float

from ...builder import OpBuilder
from ...vector.costs import get_cost_table
from ...vector.permute import permute, transpose
from ..scop.lanes import MAX_RECORD_LENGTH, is_contiguous
from . import hardware
from .base import LINE_BITS, AccessCost, Recipe
from .single import Contiguous, Values

type SegmentLoader = Callable[[int, int, int], SSAValue]
"""Given `lane`, `offset` and `count`, loads `count` consecutive elements, or a scalar for 0.
They start `offset` elements after the one that `lane` accesses."""

_TRANSPOSE_SIZES = (16, 8, 4, 2)
MAX_RUN_LENGTH = max(*_TRANSPOSE_SIZES, MAX_RECORD_LENGTH)
_MIN_SHIFTED_LANE_COUNT = 4


def bitcast_elements(value: SSAValue, element_type: Attribute, build: OpBuilder) -> SSAValue:
    bit_count = get_lane_count(value.type) * get_element_bit_width(value.type)
    type = VectorType(element_type, [bit_count // get_element_bit_width(element_type)])
    return value if value.type == type else build(vector.BitcastOp, value, type=type)


class SlidingWindow(Recipe):
    """Overlapping loads are shifted out of one of them and the elements on either side.

    x = A[i:i+8]; y = A[i+1:i+9]   =>   x = A[i:i+8]; y = shuffle(x, A[i+8:i+9])
    """

    def is_applicable(self) -> bool:
        access, neighbors = self.access, self.neighbors
        offsets = neighbors.load_offsets
        return (
            access.stride == 1
            and not (access.is_store or access.has_mask or neighbors.is_row_written)
            and 0 < max(offsets) - min(offsets) <= access.lane_count
            and (neighbors.is_streaming or len(offsets) >= 3)
            and access.bit_width >= hardware.MIN_INDEXED_BIT_WIDTH
            and access.machine.hardware.has_lane_shifts
            # Only then would each unaligned load split a cache line.
            and min(access.lane_count * access.bit_width, access.machine.vector_bits) >= LINE_BITS
        )

    def estimate_cost(self) -> AccessCost:
        offsets, is_streaming = self.neighbors.load_offsets, self.neighbors.is_streaming
        if max(offsets) == 0 or (min(offsets) == 0 and not is_streaming):
            return Contiguous(self.access).estimate_cost()
        count = self.access.vector_count
        return AccessCost(shuffles=count, carried_registers=count / 2 * is_streaming)

    def convert_to_integers(self, value: SSAValue, build: OpBuilder) -> SSAValue:
        """LLVM shifts integer lanes in one instruction, and float lanes in two."""
        if not is_float(value.type):
            return value
        return bitcast_elements(value, IntegerType(self.access.bit_width), build)

    def emit_loads(
        self, load: SegmentLoader, carry: Callable[[SSAValue], SSAValue], build: OpBuilder
    ) -> Values:
        """Return the load at each offset. `carry` gives a vector's previous iteration."""
        access, offsets = self.access, self.neighbors.load_offsets
        lane_count, before, after = access.lane_count, -min(offsets), max(offsets)

        def load_integers(offset: int, count: int) -> SSAValue:
            return self.convert_to_integers(load(0, offset, count), build)

        parts = [center := load_integers(0, lane_count)]
        if after:
            parts.append(load_integers(lane_count, after))
        if before:
            is_carried = self.neighbors.is_streaming
            parts.insert(0, carry(center) if is_carried else load_integers(-before, before))
        origin = get_lane_count(parts[0].type) if before else 0
        windows = (range(origin + offset, origin + offset + lane_count) for offset in offsets)
        shifted = (permute(parts, window, build, access.machine) for window in windows)
        return [bitcast_elements(value, access.element_type, build) for value in shifted]


class ShiftedLanes(Recipe):
    """A column load takes all lanes but one from a register.

    x = A[i:i+4, j]; y = A[i+1:i+5, j]   =>   y = shuffle(x, broadcast(A[i+4, j]))
    """

    def is_applicable(self) -> bool:
        access = self.access
        return (
            self.neighbors.has_shifted_source
            and access.stride is None
            and access.lane_count >= _MIN_SHIFTED_LANE_COUNT
            and not (access.is_store or access.has_mask)
        )

    def estimate_cost(self) -> AccessCost:
        return AccessCost(accesses=1, shuffles=self.access.vector_count)

    def emit_load(
        self, load: SegmentLoader, source: SSAValue, shift: int, build: OpBuilder
    ) -> SSAValue:
        """`source` starts at lane `shift` of the access, which is 1 or -1."""
        lanes = range(self.access.lane_count)
        missing = lanes[0 if shift > 0 else -1]
        splat = build(vector.BroadcastOp, load(missing, 0, 0), type=source.type)
        mask = [len(lanes) + lane if lane == missing else lane - shift for lane in lanes]
        return permute([source, splat], mask, build)


class LoadGroup(Recipe):
    """Gathers of consecutive elements become one load for each lane, and a transpose.

    x = A[k]; y = A[k + 1]   =>   x, y = transpose(A[k[0]:k[0]+2], A[k[1]:k[1]+2], ...)
    """

    def is_applicable(self) -> bool:
        return self.neighbors.group_size > 1 and self.access.is_indexed and not self.access.has_mask

    def estimate_cost(self) -> AccessCost:
        share = self.access.lane_count / self.neighbors.group_size
        return AccessCost(accesses=share, shuffles=2 * share + self.access.vector_count)

    def emit_loads(self, load: SegmentLoader, build: OpBuilder) -> Values:
        rows = [load(lane, 0, self.neighbors.group_size) for lane in range(self.access.lane_count)]
        return transpose(rows, build, self.access.machine)


class RunRecipe(Recipe):
    """Accesses at consecutive offsets together cover segments, which are accessed in full."""

    @abstractmethod
    def count_members(self) -> int:
        """Return how many accesses of the run are combined at once, or 0."""

    @abstractmethod
    def list_segments(self) -> list[tuple[int, int, int]]:
        """Return the arguments of a `SegmentLoader` for each segment."""

    @abstractmethod
    def convert_to_lanes(self, segments: Values, build: OpBuilder) -> Values: ...

    @abstractmethod
    def convert_to_segments(self, members: Values, build: OpBuilder) -> Values: ...

    def is_applicable(self) -> bool:
        access = self.access
        return (
            len(self.neighbors.run) > 1
            and access.stride not in (0, 1, -1)
            and not (access.has_mask or access.is_indexed)
            and self.count_members() > 0
            and is_contiguous(access.array)
        )

    def _count_shuffle_steps(self) -> float:
        """Return the instructions of a shuffle of two registers, relative to 32-bit lanes."""
        costs = get_cost_table(self.access.machine).two_source_costs
        return max(1, costs[min(self.access.bit_width, 32)][1] / costs[32][1])

    def _make_cost(self, segment_count: float, shuffle_steps: float) -> AccessCost:
        access, count = self.access, self.access.vector_count
        max_streams = access.machine.hardware.max_prefetch_streams
        has_many_rows = access.stride is None and access.lane_count > max_streams
        return AccessCost(
            accesses=max(count, segment_count),
            shuffles=max(0, segment_count - count) + count * shuffle_steps,
            line_splits=access.lane_count * access.bit_width / LINE_BITS,
            operand_registers=0 if access.is_store else count / 2,
            stall_cycles=count / 2 * has_many_rows,
        )


class Interleaved(RunRecipe):
    """Each member accesses one field of a record in each lane.

    x = A[0:8:2]; y = A[1:8:2]   =>   v = A[0:4]; w = A[4:8]; x, y = deinterleave(v, w)
    """

    def count_members(self) -> int:
        stride, run = self.access.stride or 0, self.neighbors.run
        # Records are cut from the start of the run. The loads that are left over take a record
        # that overlaps the previous one, which stores cannot.
        is_covered = 1 < stride <= min(len(run), MAX_RECORD_LENGTH)
        is_left_over = is_covered and len(run) % stride >= run.stop
        return stride if is_covered and not (is_left_over and self.access.is_store) else 0

    def _get_first_field(self) -> int:
        """Return the field that the access takes, so that its record ends within the run."""
        return max(0, self.count_members() - self.neighbors.run.stop)

    def _is_one_access(self) -> bool:
        """LLVM has a sequence of its own for one access to three interleaved bytes.

        It needs the shuffles as they are, which casts keep from being merged with others.
        """
        access = self.access
        is_byte_triple = (access.stride, access.bit_width) == (3, 8)
        is_cast = self.neighbors.arithmetic_width > access.bit_width
        return is_byte_triple and is_cast and access.lane_count in (16, 32, 64)

    def estimate_cost(self) -> AccessCost:
        return self._make_cost(0, (self.count_members() - 1) * self._count_shuffle_steps())

    def list_segments(self) -> list[tuple[int, int, int]]:
        count, start = self.access.lane_count, -self._get_first_field()
        if self._is_one_access():
            return [(0, start, 3 * count)]
        # LLVM scalarises any other single vector whose length is not a power of two.
        return [(0, start + index * count, count) for index in range(self.count_members())]

    def convert_to_lanes(self, segments: Values, build: OpBuilder) -> Values:
        stride = self.count_members()
        end = stride * self.access.lane_count
        fields = (range(field, end, stride) for field in range(self._get_first_field(), stride))
        return [permute(segments, field, build, self.access.machine) for field in fields]

    def convert_to_segments(self, members: Values, build: OpBuilder) -> Values:
        count = self.access.lane_count
        order = [field * count + lane for lane in range(count) for field in range(len(members))]
        if self._is_one_access():
            pairs = (concatenate_vectors(x, build) for x in (members[:2], [members[2]] * 2))
            type = VectorType(self.access.element_type, [len(order)])
            return [build(vector.ShuffleOp, *pairs, type=type, mask=order)]
        parts = batched(order, count, strict=True)
        return [permute(members, part, build, self.access.machine) for part in parts]


class Transposed(RunRecipe):
    """Each member accesses one column, with a row in each lane.

    x = A[0:2, 0]; y = A[0:2, 1]   =>   x, y = transpose(A[0, 0:2], A[1, 0:2])
    """

    def count_members(self) -> int:
        access = self.access
        if 1 < (access.stride or 0) <= MAX_RECORD_LENGTH:
            return 0
        limit = min(len(self.neighbors.run), access.machine.vector_bits // access.bit_width)
        return next((n for n in _TRANSPOSE_SIZES if n <= limit and access.lane_count % n == 0), 0)

    def estimate_cost(self) -> AccessCost:
        """Return the mean over the run, which is cut into pieces of powers of two."""
        access, length = self.access, len(self.neighbors.run)
        steps = log2(max(2, access.lane_count / access.vector_count))
        return self._make_cost(access.lane_count / length * length.bit_count(), steps)

    def list_segments(self) -> list[tuple[int, int, int]]:
        return [(lane, 0, self.count_members()) for lane in range(self.access.lane_count)]

    def convert_to_lanes(self, segments: Values, build: OpBuilder) -> Values:
        squares = batched(segments, self.count_members(), strict=True)
        transposed = [transpose(square, build, self.access.machine) for square in squares]
        return [concatenate_vectors(parts, build) for parts in zip(*transposed, strict=True)]

    def convert_to_segments(self, members: Values, build: OpBuilder) -> Values:
        parts = batched(range(self.access.lane_count), len(members), strict=True)
        squares = ([permute([member], part, build) for member in members] for part in parts)
        return [row for square in squares for row in transpose(square, build, self.access.machine)]


def concatenate_vectors(parts: Values, build: OpBuilder) -> SSAValue:
    """Concatenate `parts` as a balanced tree, which is free once wide vectors are legalised."""
    if (middle := len(parts) // 2) == 0:
        return parts[0]
    halves = [concatenate_vectors(half, build) for half in (parts[:middle], parts[middle:])]
    return permute(halves, range(sum(get_lane_count(half.type) for half in halves)), build)
