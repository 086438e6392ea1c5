"""The recipes that perform one access without regard to the others."""

from collections.abc import Sequence

from xdsl.dialects import arith, memref, vector
from xdsl.dialects.builtin import VectorType, i1
from xdsl.ir import SSAValue

from vdialects.upstream.vector.ops import FromElementsOp, GatherOp, ScatterOp

from ...builder import OpBuilder
from ...vector.permute import permute
from ..scop.lanes import MAX_SHUFFLE_STRIDE, is_contiguous
from . import hardware
from .base import AccessCost, Recipe
from .lane_ops import build_guarded, build_zero, extract_lane

type Values = Sequence[SSAValue]


class _StridedRecipe(Recipe):
    """Emits a strided op, whose `mask` is a sequence of at most one value."""

    def _emit_address(self, subscripts: Values, lane: int, build: OpBuilder) -> Values:
        """Return the array and the subscripts of `lane`."""
        return [self.access.array] + [
            build(arith.AddiOp, first, build.constant(lane * step)) if lane and step else first
            for first, step in zip(subscripts, self.access.steps, strict=True)
        ]


class Uniform(Recipe):
    """All lanes access one element: a load is broadcast, and a reduction combines its lanes."""

    def is_applicable(self) -> bool:
        return self.access.stride == 0

    def has_native_mask(self) -> bool:
        return True

    def estimate_cost(self) -> AccessCost:
        access = self.access
        # A broadcast from memory needs no shuffle, unless the element is narrow.
        is_narrow = access.bit_width < hardware.MIN_INDEXED_BIT_WIDTH
        shuffles = hardware.LANE_REDUCTION_SHUFFLE_COUNT * access.is_store + is_narrow
        # Each halving of the lanes also combines them.
        step_count = access.is_store * (access.lane_count.bit_length() - 1)
        return AccessCost(
            accesses=1, shuffles=shuffles * (access.lane_count > 1), simple_ops=step_count
        )

    def emit_load(self, subscripts: Values, build: OpBuilder) -> SSAValue:
        access = self.access
        element = build(memref.LoadOp, access.array, *subscripts, type=access.element_type)
        return build(vector.BroadcastOp, element, type=access.vector_type)


class RowRecipe(_StridedRecipe):
    """One vector access from the lowest address, and a shuffle between its elements and lanes."""

    def has_native_mask(self) -> bool:
        return hardware.has_masked_move(self.access)

    def _compute_layout(
        self, subscripts: Values, mask: Values, build: OpBuilder
    ) -> tuple[Values, list[int], Values]:
        """Return the lowest address, the lane of each element (-1 in gaps), and their mask."""
        stride, lane_count = self.access.stride or 0, self.access.lane_count
        lanes = range(lane_count)[:: 1 if stride > 0 else -1]
        row = [-1 if gap else lane for lane in lanes for gap in range(abs(stride))]
        if mask and stride != 1:
            sources = [*mask, build_zero(mask[0].type, build)]
            mask = [permute(sources, [lane_count if lane < 0 else lane for lane in row], build)]
        elif -1 in row:
            mask = [build.constant([lane >= 0 for lane in row], VectorType(i1, [len(row)]))]
        return self._emit_address(subscripts, lanes[0], build), row, mask

    def emit_load(self, subscripts: Values, mask: Values, build: OpBuilder) -> SSAValue:
        start, row, mask = self._compute_layout(subscripts, mask, build)
        type = VectorType(self.access.element_type, [len(row)])
        if mask:
            loaded = build(vector.MaskedLoadOp, *start, *mask, build_zero(type, build), type=type)
        else:
            loaded = build(vector.LoadOp, *start, type=type, alignment=self.access.alignment)
        if self.access.stride == 1:
            return loaded
        return permute([loaded], list(map(row.index, range(self.access.lane_count))), build)

    def emit_store(
        self, value: SSAValue, subscripts: Values, mask: Values, build: OpBuilder
    ) -> Values:
        start, row, mask = self._compute_layout(subscripts, mask, build)
        if self.access.stride != 1:
            value = permute([value], row, build)
        if mask:
            return build.op(vector.MaskedStoreOp, [*start, *mask, value]).results
        return build.op(vector.StoreOp, [value, *start], alignment=self.access.alignment).results


class Contiguous(RowRecipe):
    """`A[i]`: the lanes are consecutive elements."""

    def is_applicable(self) -> bool:
        return self.access.stride == 1

    def estimate_cost(self) -> AccessCost:
        access, count = self.access, self.access.vector_count
        cpu, weight = access.machine.hardware, 1
        if access.has_mask and not hardware.has_masked_move(access):  # LLVM branches on each lane.
            cost = PerLane(access).estimate_cost()
            cost.stall_cycles = access.lane_count * cpu.masked_lane_cycles
            return cost
        if access.is_store and access.has_mask and not cpu.has_mask_registers:
            # Where it is microcoded, its time grows with its lanes.
            width_ratio = hardware.MIN_INDEXED_BIT_WIDTH / access.bit_width
            weight = max(1, cpu.masked_move_stores * min(1, width_ratio))
            weight = max(weight, cpu.conditional_stores * access.is_conditional)
        return AccessCost(
            accesses=count * weight,
            simple_ops=count * access.is_masked,
            line_splits=access.line_count,
            is_full_vector=True,
        )


class Reversed(RowRecipe):
    """`A[n - i]`: the lanes, and their mask, are consecutive elements in reverse order."""

    def is_applicable(self) -> bool:
        return self.access.stride == -1

    def estimate_cost(self) -> AccessCost:
        cost = Contiguous(self.access).estimate_cost()
        cost.shuffles += self.access.vector_count
        cost.simple_ops *= hardware.REVERSED_MASK_OP_COUNT
        return cost


class WideWithGaps(RowRecipe):
    """`A[3 * i]`: the access spans all lanes, and a mask excludes the elements between them."""

    def is_applicable(self) -> bool:
        access = self.access
        can_mask = hardware.has_mask_registers if access.is_store else hardware.has_masked_move
        return 1 < abs(access.stride or 0) <= MAX_SHUFFLE_STRIDE and can_mask(access)

    def has_native_mask(self) -> bool:
        """A mask in vector registers would take a shuffle for each register, to add the gaps."""
        return hardware.has_mask_registers(self.access)

    def estimate_cost(self) -> AccessCost:
        access = self.access
        count = access.vector_count * abs(access.stride or 0)
        is_reloaded = access.is_store and any(self.neighbors.load_offsets)
        return AccessCost(
            accesses=2 * count,
            shuffles=count,
            line_splits=access.line_count,
            stall_cycles=access.machine.hardware.masked_forwarding_stall_cycles * is_reloaded,
        )


class PerLane(_StridedRecipe):
    """A scalar access for each active lane, in order. It is valid for any subscripts."""

    def is_applicable(self) -> bool:
        return True

    def estimate_cost(self) -> AccessCost:
        access, count = self.access, self.access.lane_count
        # A lane's value, its mask bit and its subscript each leave a vector separately.
        return AccessCost(
            accesses=count,
            shuffles=count * (1 + access.is_conditional + access.is_indexed),
            simple_ops=count * hardware.INDEX_TO_ADDRESS_OP_COUNT * access.is_indexed,
        )

    def _emit_lane(
        self, lane: int, stored: Values, subscripts: Values, mask: Values, build: OpBuilder
    ) -> Values:
        operands = [extract_lane(value, lane, build) for value in stored]
        operands += self._emit_address(subscripts, lane, build)
        cls, types = (memref.StoreOp, []) if stored else (memref.LoadOp, [self.access.element_type])
        is_active = extract_lane(mask[0], lane, build) if mask else None
        return build_guarded(is_active, types, lambda b: b.op(cls, operands, types).results, build)

    def emit_load(self, subscripts: Values, mask: Values, build: OpBuilder) -> SSAValue:
        lanes = range(self.access.lane_count)
        elements = [self._emit_lane(lane, (), subscripts, mask, build)[0] for lane in lanes]
        return build(FromElementsOp, *elements, type=self.access.vector_type)

    def emit_store(
        self, value: SSAValue, subscripts: Values, mask: Values, build: OpBuilder
    ) -> Values:
        for lane in range(self.access.lane_count):
            self._emit_lane(lane, [value], subscripts, mask, build)
        return ()


class Gather(Recipe):
    """`A[j, K[i]]`: a gather or scatter, as only the last subscript differs between lanes."""

    def is_applicable(self) -> bool:
        access = self.access
        is_one_row = all(step == 0 for step in access.steps[:-1])
        return access.is_indexed and is_one_row and is_contiguous(access.array)

    def estimate_cost(self) -> AccessCost:
        access = self.access
        if access.bit_width < hardware.MIN_INDEXED_BIT_WIDTH:  # LLVM scalarises it.
            return PerLane(access).estimate_cost()
        setup = access.vector_count * access.machine.hardware.gather_setup_op_count
        return AccessCost(gathered_lanes=access.lane_count, simple_ops=setup)

    def emit_access(
        self,
        row: Values,
        indices: SSAValue,
        mask: SSAValue | None,
        stored: SSAValue | None,
        build: OpBuilder,
    ) -> Values:
        """Scatter `stored`, or gather if it is None. `indices` are relative to `row`."""
        type = self.access.vector_type
        mask = mask or build.constant(1, VectorType(i1, [self.access.lane_count]))
        operands = [self.access.array, *row, indices, mask]
        if stored is not None:
            return build.op(ScatterOp, [*operands, stored]).results
        return build.op(GatherOp, [*operands, build_zero(type, build)], [type]).results
