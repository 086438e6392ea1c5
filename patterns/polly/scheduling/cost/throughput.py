"""Counts the resources that the statements of an innermost loop use."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import count, product
from math import ceil, prod
from operator import add

from xdsl.dialects import arith
from xdsl.dialects.builtin import IntegerType
from xdsl.ir import Operation, SSAValue

from vdialects.upstream.types import get_element_bit_width, get_memref_type

from ....analysis.purity import is_pure_call
from ....analysis.slices import collect_backward_slice
from ....elementary.tracing import MAX_INTERLEAVED_REGISTERS
from ....machine import Machine
from ...recipes.base import LINE_BITS, Neighbors, Recipe
from ...recipes.classification import classify_access
from ...recipes.partial_sums import PartialSum
from ...recipes.records import get_arithmetic_width
from ...recipes.shared import LoadGroup
from ...recipes.tables import TableLookup
from ...scop.lanes import get_element_stride, get_row_stride
from ...scop.model import Access, get_affine_subscripts
from ...scop.tables import list_index_casts
from ..search_space.statement_features import Direction, StatementFeatures
from . import cpu_model
from .carried_usage import add_carried_usage, collect_vector_ops
from .cpu_model import ResourceUsage
from .opaque_loops import estimate_opaque_cycles

_INTEGER_CASTS = (arith.ExtSIOp, arith.ExtUIOp, arith.TruncIOp)
"""A scalar load or store performs these at no cost."""
_SHUFFLES_PER_LANE_SHIFT = 3
"""A shift across a register, and the insertion of the new lane, in shuffle latencies."""
_MAX_SOURCE_LAG = 3
"""The iterations between an access and the load that reuses its lanes."""

type _Steps = tuple[int, ...] | None


@dataclass(frozen=True)
class CopyShape:
    """The lanes and unrolled copies of a statement in one iteration of the innermost loop."""

    loop: Direction
    lane: Direction
    lane_count: int
    unrolled: tuple[tuple[Direction, int], ...]
    panels: tuple[SSAValue, ...]
    """The values that are loaded from the array of a copy statement."""
    masked: bool = False
    aligned: bool = False
    is_floor: bool = False
    """LLVM vectorises the loop, without the recipes that only `polly-expand-copies` has."""

    @property
    def is_wavefront(self) -> bool:
        """Whether each lane lags the previous one along the loop."""
        return len(self.lane) > 1 and self.lane_count > 1

    def count_copies(self, names: frozenset[str]) -> int:
        """Count the unrolled copies of a value that depends on the iterators `names`."""
        return prod(n for direction, n in self.unrolled if _is_varying(names, direction))


def _is_varying(names: frozenset[str], direction: Direction) -> bool:
    return any(name in names for name, _ in direction)


def _is_zero(steps: _Steps) -> bool:
    return steps is not None and not any(steps)


def _find_partial_sums(
    features: StatementFeatures, shape: CopyShape, machine: Machine
) -> list[PartialSum]:
    recipes = (
        PartialSum(reduction, shape.lane_count, machine, shape.is_floor)
        for reduction in features.statement.reductions
        if not _is_varying(features.value_iterators[reduction.load.result], shape.lane)
    )
    return [recipe for recipe in recipes if recipe.is_applicable()]


def add_statement_usage(
    usage: ResourceUsage,
    features: StatementFeatures,
    shape: CopyShape,
    written: Collection[SSAValue],
    machine: Machine,
) -> None:
    def count_vectors(bit_width: int) -> int:
        return ceil(shape.lane_count * bit_width / machine.vector_bits)

    if features.loops:
        cycles = estimate_opaque_cycles(features, shape.lane, shape.lane_count, machine)
        usage.stall_cycles += cycles * prod(n for _, n in shape.unrolled)
    packed = set(collect_backward_slice(shape.panels, features.statement.op.is_ancestor).ops)
    iterator = shape.lane[0][0] if len(shape.lane) == 1 < shape.lane_count else None
    if plan := features.statement.get_lane_plan(iterator):
        add_carried_usage(usage, plan, shape.lane_count, machine)
        packed |= set(features.statement.op.walk()) - collect_vector_ops(plan)
    sums = [] if shape.panels else _find_partial_sums(features, shape, machine)
    replaced: set[Operation] = set()
    for op, port, op_count in {cost for recipe in sums for cost in recipe.estimate_costs()}:
        replaced.add(op)
        if _is_varying(names := features.value_iterators[op.results[0]], shape.loop):
            usage.ports[port] += op_count * shape.count_copies(names)
    copies = [
        AccessCopies(features, access, shape, machine)
        for access in features.statement.accesses
        if access.op not in packed
    ]
    for x in copies:
        if features.table_lengths[x.access] and isinstance(x.predict_recipe(), TableLookup):
            replaced.update(list_index_casts(x.access.op.indirect[-1]))
    has_call = shape.lane_count == 1 and any(is_pure_call(op) for op, *_ in features.ops)
    for op, cost, names, bit_width in features.ops:
        is_invariant = not _is_varying(names, shape.loop)
        is_hoisted = is_invariant and features.source_arrays[op].isdisjoint(written)
        if op in packed or op in replaced or is_hoisted:
            continue
        copy_count = shape.count_copies(names)
        if not _is_varying(names, shape.lane):
            width = 0 if isinstance(op, _INTEGER_CASTS) else 1
            usage.ports["simple"] += copy_count * cost.has_extra_scalar_op
        elif is_pure_call(op):
            width = shape.lane_count
            usage.ports["shuffle"] += copy_count * (width - 1) * len([*op.operands, *op.results])
        elif cost.is_scalarized:
            width = shape.lane_count * machine.hardware.scalarization_factor
        else:
            width = count_vectors(bit_width)
        usage.ports[cost.port] += cost.count * width * copy_count
        if cost.is_library_call and not cost.is_scalarized:
            # The calls between scalar copies keep them from being interleaved.
            group_size = 1 if has_call else MAX_INTERLEAVED_REGISTERS
            chain_count = max(1, copy_count * width / group_size)
            usage.stall_cycles += machine.hardware.math_stall_fraction * cost.latency * chain_count
    # Within one register's worth of lanes, the compiler orders the ops to keep few values live.
    extra = (features.max_live_count - 2) * (count_vectors(features.max_bit_width) - 1)
    usage.spills += max(0, extra - machine.vector_registers) * prod(n for _, n in shape.unrolled)
    for value in shape.panels:
        names, bit_width = features.value_iterators[value], get_element_bit_width(value.type)
        width = count_vectors(bit_width) if _is_varying(names, shape.lane) else 0
        usage.ports["load"] += (width or 1) * shape.count_copies(names)
        mask_op_count = cpu_model.SPILLED_MASK_OP_COUNT if width > cpu_model.MAX_LIVE_MASKS else 1
        usage.ports["simple"] += width * mask_op_count if shape.masked else 0
        usage.panel_bytes += shape.lane_count * bit_width / 8 if width else 0
        usage.operands += width if shape.unrolled else 0
    if usage.aligned_subscripts is None:
        stored = (s for a, s in features.positional_subscripts.items() if a.is_write)
        usage.aligned_subscripts = next(stored, None)
    for x in copies:
        x.add_usage(usage, x.access.array in written)


class AccessCopies:
    """All copies of one access in an iteration, which are priced by their recipe."""

    def __init__(
        self, features: StatementFeatures, access: Access, shape: CopyShape, machine: Machine
    ) -> None:
        self.features, self.access, self.shape = features, access, shape
        self.hardware = machine.hardware
        self.lanes = features.describe_access(
            access, shape.lane, shape.lane_count, machine, shape.masked
        )
        self.is_uniform = self.lanes.stride == 0
        self.loop_steps = features.get_steps(access, shape.loop)
        self.unrolled = [(features.get_steps(access, d), n) for d, n in shape.unrolled]

    def predict_recipe(self) -> Recipe:
        """Return the recipe for the neighbours that the code generator will find."""
        features, access = self.features, self.access
        if self.is_uniform or not access.is_must_access or self.lanes.is_indexed:
            group = features.load_groups.get(access.op, ())
            length = 0 if self.shape.is_floor else features.table_lengths[access]
            neighbors = Neighbors(group_size=len(group), table_length=length)
            return classify_access(self.lanes, neighbors)
        has_own_recipes = not self.shape.is_floor and (self.lanes.stride or 0) > 1
        value = access.op.operands[0] if access.is_write else access.op.results[0]
        loop_stride = features.get_stride(access, self.shape.loop)
        neighbors = Neighbors(
            load_offsets=features.get_row_offsets(access, False),
            is_row_written=bool(features.get_row_offsets(access, True)),
            is_streaming=self.shape.loop == self.shape.lane,
            run=range(1) if self.lanes.stride == 1 else self._find_run(),
            is_row_shared_by_lanes=self.shape.is_wavefront
            and bool(self.lanes.stride and loop_stride),
            has_shifted_source=self.lanes.stride is None and self._has_shifted_source(),
            fields=self._find_fields(),
            arithmetic_width=has_own_recipes and get_arithmetic_width(value, access.is_write),
            is_flat=has_own_recipes and access in features.get_flat_accesses(self.shape.lane),
        )
        return classify_access(self.lanes, neighbors)

    def _collect_offsets(self) -> Collection[int]:
        offsets = self.features.get_row_offsets(self.access, self.access.is_write)
        for steps, n in self.unrolled:
            if steps and not any(steps[:-1]) and abs(steps[-1]) == 1:
                offsets = {offset + k * steps[-1] for offset in offsets for k in range(n)}
        return offsets

    def _find_fields(self) -> list[int]:
        """Return the offsets in the record of the access. Records start at the least offset."""
        if (stride := self.lanes.stride or 0) < 2:
            return []
        offsets = self._collect_offsets()
        start = -(-min(offsets) % stride)
        return sorted(offset for offset in offsets if start <= offset < start + stride)

    def _find_run(self) -> range:
        offsets = self._collect_offsets()
        start = next(k for k in count(0, -1) if k - 1 not in offsets)
        return range(start, next(k for k in count(1) if k not in offsets))

    def _has_shifted_source(self) -> bool:
        """Return whether the access loads what the next lane has just accessed."""
        access, lane_steps = self.access, self.features.get_steps(self.access, self.shape.lane)
        if access.is_write or lane_steps is None or self.loop_steps is None:
            return False
        axes = list(zip(get_affine_subscripts(access), lane_steps, self.loop_steps, strict=True))
        return any(
            other.subscripts == tuple(s + lane + lag * loop for s, lane, loop in axes)
            for other in self.features.statement.accesses
            if other.array is access.array and other.is_must_access
            for lag in range(other.is_write, _MAX_SOURCE_LAG + 1)
        )

    def add_usage(self, usage: ResourceUsage, is_written: bool) -> None:
        lanes, copy_count = self.lanes, self._count_distinct_copies(usage)
        if not lanes.is_store and is_written:
            self._add_recurrence(usage)
        if self.is_uniform and lanes.lane_count > 1 and lanes.is_conditional:
            test_count = cpu_model.ANY_LANE_OP_COUNT + lanes.vector_count
            usage.ports["shuffle"] += copy_count * test_count
        if _is_zero(self.loop_steps) and self.access.is_must_access:
            return self._add_promoted(usage, copy_count, is_written)
        recipe = self.predict_recipe()
        cost, port = recipe.estimate_cost(), "store" if lanes.is_store else "load"
        unaligned = 1
        if cost.is_full_vector:
            unaligned -= self.shape.aligned and self._estimate_aligned_fraction(usage, copy_count)
            if not is_written and any(_is_zero(steps) for steps, _ in self.unrolled):
                usage.operands += lanes.vector_count
        usage.ports[port] += copy_count * cost.accesses
        usage.ports["shuffle"] += copy_count * cost.shuffles
        usage.ports["simple"] += copy_count * cost.simple_ops
        usage.line_splits[port] += copy_count * cost.line_splits * unaligned
        usage.gathered_lanes += copy_count * cost.gathered_lanes
        usage.stall_cycles += copy_count * cost.stall_cycles
        usage.operands += copy_count * cost.operand_registers
        usage.accumulators += copy_count * cost.carried_registers
        sharing_count = recipe.neighbors.group_size if isinstance(recipe, LoadGroup) else 1
        self._add_addressing(usage, copy_count / sharing_count)

    def _count_distinct_copies(self, usage: ResourceUsage) -> int:
        """Count the copies that no earlier access in `usage` makes redundant."""
        access, subscripts = self.access, self.features.positional_subscripts[self.access]
        if not access.is_must_access or any(steps is None for steps, _ in self.unrolled):
            return prod(n for _, n in self.unrolled)
        key = (access.array, access.is_write, *(s and s.variable_part for s in subscripts))
        offsets = {tuple(s.constant if s else 0 for s in subscripts)}
        for steps, n in self.unrolled:
            if steps and any(steps):
                offsets = {
                    tuple(p + s * k for p, s in zip(offset, steps, strict=True))
                    for offset, k in product(offsets, range(n))
                }
        before = len(usage.counted_accesses)
        usage.counted_accesses.update((key, offset) for offset in offsets)
        return len(usage.counted_accesses) - before

    def _is_recurrence(self, steps: _Steps) -> bool:
        """Return whether the load reads what was stored `steps` earlier."""
        if steps is None or not any(steps):
            return steps is not None
        shifted = tuple(s and s + k for s, k in zip(self.access.subscripts, steps, strict=True))
        return any(
            a.is_write and a.array is self.access.array and a.subscripts == shifted
            for a in self.features.statement.accesses
        )

    def _add_recurrence(self, usage: ResourceUsage) -> None:
        chain_length = prod(n for steps, n in self.unrolled if self._is_recurrence(steps))
        latency = self.features.latencies[self.access] * chain_length
        if self._is_recurrence(self.loop_steps):
            usage.latency = max(usage.latency, latency)
        elif chain_length > 1:
            usage.chain_latency = max(usage.chain_latency, latency)
        lane_steps = self.features.get_steps(self.access, self.shape.lane)
        if self.shape.is_wavefront and lane_steps and any(self.loop_steps or ()):
            steps = tuple(map(add, lane_steps, self.loop_steps or (), strict=True))
            if self._is_recurrence(steps):  # The previous lane stored it in the previous step.
                shift = _SHUFFLES_PER_LANE_SHIFT * self.hardware.shuffle_latency
                step_count = prod(n for _, n in self.unrolled)
                latency = (self.features.latencies[self.access] + shift) * step_count
                usage.latency = max(usage.latency, latency)

    def _add_promoted(self, usage: ResourceUsage, copy_count: int, is_written: bool) -> None:
        """Add the registers of a loop-invariant access, and its cycles outside the loop."""
        lanes = self.lanes
        is_scalar = self.is_uniform and not self.access.reduction_kind
        register_count = copy_count * (1 if is_scalar else lanes.vector_count)
        for recipe in _find_partial_sums(self.features, self.shape, lanes.machine):
            if recipe.reduction.store is self.access.op:
                register_count = copy_count * recipe.count_accumulators()
        usage.accumulators += register_count if lanes.is_store else 0
        usage.invariants += 0 if is_written else register_count
        if self.is_uniform:
            is_reduced = lanes.is_store and lanes.lane_count > 1
            is_shared = isinstance(lanes.element_type, IntegerType) and not self.shape.is_floor
            # Integer accumulators are reduced together, and share the load of their elements.
            is_shared = is_shared and bool(self.access.reduction_kind) and lanes.lane_count > 1
            register_lanes = lanes.machine.vector_bits // lanes.bit_width
            sharing_count = max(1, min(copy_count, register_lanes)) if is_shared else 1
            shared_cycles = self.hardware.reduction_exit_cycles if is_reduced else 1
            cycles = is_reduced + shared_cycles / sharing_count
        elif lanes.stride == 1:
            cycles = self.hardware.hoisted_vector_cycles * lanes.vector_count
        else:
            cycles = self.hardware.hoisted_lane_cycles * lanes.lane_count
        usage.entry_cycles += copy_count * cycles

    def _estimate_aligned_fraction(self, usage: ResourceUsage, copy_count: int) -> float:
        """Return the fraction of copies aligned with the first store, given aligned bases."""
        own, stored = self.features.positional_subscripts[self.access], usage.aligned_subscripts
        if stored is None or not copy_count or own[-1:] != stored[-1:]:
            return 0
        strides = (get_memref_type(self.access.array).get_strides() or ())[:-1]
        if all(stride and stride * self.lanes.bit_width % LINE_BITS == 0 for stride in strides):
            return 1
        return (own == stored) / copy_count

    def _get_stride_bits(self, steps: Sequence[int] | None) -> int:
        """Return the distance of `steps` in bits, or 0 if it is not static."""
        return (get_element_stride(self.access.array, steps or ()) or 0) * self.lanes.bit_width

    def _add_addressing(self, usage: ResourceUsage, copy_count: float) -> None:
        """Add the cost of address computation, cache set conflicts and row changes."""
        access, lanes = self.access, self.lanes
        distances = filter(None, (self._get_stride_bits(steps) for steps, _ in self.unrolled))
        page_bits = 8 * self.hardware.page_bytes
        if lanes.stride is not None and any(d % page_bits == 0 for d in distances):
            usage.cache_set_conflict_count += copy_count
        if access.op.indirect:
            # Data-dependent addresses miss equally under any schedule.
            row_steps = self.features.get_axis_steps(access, self.shape.loop)[:-1]
            changes_row = any(step != 0 for step in row_steps)
            if self.loop_steps is None and lanes.stride is None and changes_row:
                usage.stall_cycles += copy_count * self.hardware.row_lookup_cycles
            return
        if self.loop_steps is None:
            usage.ports["simple"] += cpu_model.SUBSCRIPT_DIVISION_OP_COUNT
        if (
            0
            < self._get_stride_bits(self.loop_steps)
            <= 8 * self.hardware.max_prefetch_stride_bytes
        ):
            return
        if self.features.get_stride(access, self.shape.loop) is None and copy_count:
            row_strides = ((s and get_row_stride(access.array, s), n) for s, n in self.unrolled)
            adjacent_count = prod(n for stride, n in row_strides if stride in (1, -1))
            lines_per_row = 1 + (adjacent_count - 1) * lanes.bit_width / LINE_BITS
            row_count = copy_count / adjacent_count * lines_per_row
            line_count = 1 if self.is_uniform else min(lanes.lane_count, ceil(lanes.line_count))
            usage.row_changes.append((access, row_count * line_count))
