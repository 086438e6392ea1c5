"""Estimates the cycles of the opaque loops in a statement, as scalar code or in lockstep.

Their trip counts are unknown. What is compared is one iteration, which in scalar code waits for
its recurrence, and in lockstep also runs the lanes that have finished.
"""

from math import ceil, log2

from xdsl.dialects import arith, scf
from xdsl.ir import Operation, SSAValue

from vdialects import polly
from vdialects.upstream.types import get_element_bit_width

from ....analysis.op_costs import estimate_op_cost
from ....analysis.slices import collect_inputs
from ....machine import Machine
from ....normalize.scalars.control_flow import collect_phis, get_control_operands
from ....values import get_constant_integer
from ...recipes.classification import classify_access
from ...recipes.redirected import Redirected
from ...scop.op_kinds import SEARCH_ATTRIBUTE, TYPICAL_OPAQUE_TRIP_COUNT, find_opaque_loop
from ..search_space.statement_features import Direction, StatementFeatures
from .cpu_model import ResourceUsage

_MISPREDICTION_CYCLES = 18
_LOAD_LATENCY = 5
_GATHER_LATENCY = 30
"""With the search for the first active lane."""
_IDLE_FRACTION = 0.45
_IDLE_FRACTION_PER_DOUBLING = 0.05
"""By these, the longest lane exceeds the mean trip count."""
_MASK_OP_COUNT = 3
"""For each register: to update the mask, to pack it, and to test it."""
_SEARCH_STEP_COUNT = 3
"""The scalar iterations that a vectorised search is worth. It finds its exit without a branch."""
_LOCKSTEP_SEARCH_RATIO = 2
"""Lockstep beats that on short searches, but takes several times as long on others."""
_LONG_TRIP_COUNT = 1 << 20
"""After a mispredicted exit, nothing overlaps the recurrence of the next loop."""


class _LoopCost:
    def __init__(
        self, features: StatementFeatures, lane: Direction, lane_count: int, machine: Machine
    ) -> None:
        self.features, self.lane, self.machine = features, lane, machine
        self.lane_count = lane_count

    def _is_varying(self, value: SSAValue) -> bool:
        return any(name in self.features.value_iterators.get(value, ()) for name, _ in self.lane)

    def _count_registers(self, *values: SSAValue) -> int:
        """Count the registers of the widest of `values`. A mask has those of its operands."""
        bit_width = max(get_element_bit_width(value.type) for value in values)
        return ceil(self.lane_count * max(8, bit_width) / self.machine.vector_bits)

    def _add_load(self, op: polly.LoadOp, usage: ResourceUsage, is_masked: bool) -> float:
        """Add `op` to `usage`, and return its latency."""
        access = next(a for a in self.features.statement.accesses if a.op is op)
        lanes = self.features.describe_access(
            access, self.lane, self.lane_count, self.machine, is_masked
        )
        is_redirected = is_masked and Redirected(lanes).is_applicable()
        cost = (Redirected(lanes) if is_redirected else classify_access(lanes)).estimate_cost()
        usage.ports["load"] += cost.accesses
        usage.ports["shuffle"] += cost.shuffles
        usage.ports["simple"] += cost.simple_ops
        usage.gathered_lanes += cost.gathered_lanes
        return _LOAD_LATENCY if lanes.stride in (0, 1, -1) else _GATHER_LATENCY

    def _add_op(self, op: Operation, usage: ResourceUsage, is_masked: bool) -> float:
        """Add `op` to `usage`, and return its latency."""
        if isinstance(op, polly.LoadOp):
            return self._add_load(op, usage, is_masked)
        cost = estimate_op_cost(op, self.machine.hardware)
        if not any(map(self._is_varying, op.results)):
            usage.ports[cost.port] += cost.count
        elif cost.is_scalarized:
            usage.ports[cost.port] += cost.count * self.lane_count
            usage.ports["shuffle"] += self.lane_count * (1 + len(op.operands))
        else:
            usage.ports[cost.port] += cost.count * self._count_registers(*op.operands, *op.results)
        return cost.latency

    def estimate_cycles(self, loop: scf.WhileOp) -> float:
        usage, machine = ResourceUsage(), self.machine
        is_divergent = any(map(self._is_varying, get_control_operands(loop)))
        latencies: dict[Operation, float] = {}
        for op in loop.walk(region_first=True):
            if find_opaque_loop(op) is not loop:
                continue
            if isinstance(op, scf.WhileOp):
                usage.stall_cycles += self.estimate_cycles(op)
            elif op.results:
                latencies[op] = self._add_op(op, usage, is_divergent)
        usage.latency = _compute_recurrence_latency(loop, latencies)
        recorded = [x for x in loop.results if x.uses and is_divergent]
        carried = [*filter(self._is_varying, loop.before_region.block.args), *recorded]
        usage.accumulators = sum(self._count_registers(value) for value in carried)
        inputs = {x for x in collect_inputs(loop) if self._is_varying(x)} - set(loop.operands)
        usage.invariants = sum(self._count_registers(value) for value in inputs)
        native_count = ceil(self.lane_count * self.features.max_bit_width / machine.vector_bits)
        usage.operands = min(native_count, machine.vector_registers // 4)
        usage.ports["simple"] += is_divergent * _MASK_OP_COUNT * native_count
        usage.ports["simple"] += sum(self._count_registers(value) for value in recorded)
        vector_bits = min(machine.vector_bits, self.lane_count * self.features.max_bit_width)
        cycles = usage.estimate_cycles(machine, vector_bits * bool(self.lane), _LONG_TRIP_COUNT)
        idle_fraction = _IDLE_FRACTION + _IDLE_FRACTION_PER_DOUBLING * log2(self.lane_count)
        idle_fraction *= is_divergent
        trip_count = _estimate_trip_count(loop)
        is_long = trip_count == TYPICAL_OPAQUE_TRIP_COUNT
        if SEARCH_ATTRIBUTE in loop.attributes and is_long:
            if not self.lane:
                return _SEARCH_STEP_COUNT * cycles
            scalar = _LoopCost(self.features, (), 1, machine).estimate_cycles(loop)
            return _LOCKSTEP_SEARCH_RATIO * self.lane_count * scalar
        if not is_long and not self.lane:  # The longest lane reaches the bound, but few others do.
            trip_count = ceil(trip_count / 2)
        return trip_count * (1 + idle_fraction) * cycles + _MISPREDICTION_CYCLES


def _estimate_trip_count(loop: scf.WhileOp) -> int:
    """Return the typical trip count, or less if a counter is tested against a nearby constant."""
    starts = dict[SSAValue, SSAValue](
        zip(loop.before_region.block.args, loop.operands, strict=True)
    )
    counts = [TYPICAL_OPAQUE_TRIP_COUNT]
    for op in loop.before_region.ops:
        if isinstance(op, arith.CmpiOp) and op.lhs in starts:
            start, bound = map(get_constant_integer, (starts[op.lhs], op.rhs))
            if start is not None and bound is not None and abs(bound - start) > 1:
                counts.append(abs(bound - start))
    return min(counts)


def _compute_recurrence_latency(loop: scf.WhileOp, latencies: dict[Operation, float]) -> float:
    """Return the longest path from a carried value to its own next value."""
    phis = collect_phis(loop)
    carried, forwarded = phis[: len(loop.operands)], phis[len(loop.operands) :]
    sources = {phi.receivers[0]: phi.incoming_values[0] for phi in forwarded}
    longest = 0.0
    for phi in carried:
        ready: dict[SSAValue, float] = {phi.receivers[0]: 0}
        for op, latency in latencies.items():
            inputs = (sources.get(x, x) for inner in op.walk() for x in inner.operands)
            if times := [ready[x] for x in inputs if x in ready]:
                ready |= dict.fromkeys(op.results, max(times) + latency)
        longest = max(longest, ready.get(phi.incoming_values[1], 0))
    return longest


def estimate_opaque_cycles(
    features: StatementFeatures, lane: Direction, lane_count: int, machine: Machine
) -> float:
    """Estimate the cycles of all opaque loops in one copy of a statement."""
    cost = _LoopCost(features, lane if lane_count > 1 else (), lane_count, machine)
    return sum(cost.estimate_cycles(x) for x in features.loops if find_opaque_loop(x) is None)
