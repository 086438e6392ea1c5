"""Counts the resources of the scans, counters and serial updates in a `CarriedPlan`."""

from math import ceil, log2

from xdsl.ir import Operation, SSAValue

from vdialects import polly
from vdialects.upstream.types import get_element_bit_width, get_memref_type

from ....analysis.op_costs import estimate_op_cost
from ....machine import Machine
from ...carried.compaction import Counter
from ...carried.graph import get_op
from ...carried.plan import CarriedPlan, collect_scalar_inputs, list_scalar_nodes
from ...carried.scans import Choose, Combine, Scan
from ...carried.serial import SerialUpdate, collect_tested_values
from .cpu_model import ResourceUsage

_MISPREDICTION_CYCLES = 18
_FORWARDING_CYCLES = 12
"""From one vector of results, through a scalar copy of its last lane, to the next vector."""
_NEW_EXTREMUM_COUNT = 3
"""The vectors of a loop that improve an extremum: about ln(n) of n, for data in random order."""
_SELECTED_FRACTION = 1 / 4
_LANE_SEARCH_OP_COUNT = 4
_KEY_TEST_OP_COUNT = 5
"""The comparisons and branches that send a zero or a NaN to scalar code."""
_WIDE_MULTIPLY_OP_COUNT = 6
"""For bytes and 64-bit integers, which most CPUs multiply in parts."""
_WIDE_SCAN_CYCLES = 2
"""For each register of 64-bit lanes, most of whose shuffles cross 128-bit segments."""
_MAX_CHUNK_SIZE = 8
_CHUNK_OP_COUNT = 5
"""To pack and count the mask of one register, and to address its table row and its elements."""


def collect_vector_ops(plan: CarriedPlan) -> set[Operation]:
    """Return the ops that run on vectors as in any other statement."""
    ops = {get_op(step) for step in plan.steps if isinstance(step, SSAValue | Operation)}
    for carrier in plan.carriers:
        if isinstance(carrier, Counter):
            ops -= carrier.accesses.keys()
        elif isinstance(carrier, SerialUpdate):
            tested = collect_tested_values(carrier.tests)
            nodes = plan.graph.collect_slice(tested, carrier.nodes.__contains__)
            ops.update(get_op(node) for node in nodes if node in carrier.nodes)
    return (
        ops
        - {op for s in plan.states if s.kind != "previous" for op in s.accesses}
        - {get_op(old) for state in plan.states for old in state.loaded}
    )


class _CarrierCost:
    def __init__(
        self, usage: ResourceUsage, plan: CarriedPlan, lane_count: int, machine: Machine
    ) -> None:
        self.usage, self.graph, self.lane_count, self.machine = (
            usage,
            plan.graph,
            lane_count,
            machine,
        )
        self.cpu = machine.hardware

    def _count_registers(self, bit_width: int) -> int:
        return ceil(self.lane_count * max(8, bit_width) / self.machine.vector_bits)

    def add_scan(self, scan: Scan) -> None:
        usage, bit_width = self.usage, get_element_bit_width(scan.state.stores[0].value.type)
        count = self._count_registers(bit_width)
        usage.ports["shuffle"] += 2 + 2 * count * (scan.kind != "add" or scan.is_segmented)
        if scan.is_delay:
            return
        # A step across registers changes only half of them.
        step_count = log2(self.lane_count / count) + log2(count) / 2
        op_count = (scan.kind is not None) + 5 * scan.is_segmented
        usage.ports["shuffle"] += count * (step_count + 1) * (1 + scan.is_segmented)
        usage.ports["simple"] += count * (step_count + 1) * op_count
        usage.ports["simple"] += count * sum(isinstance(x, Choose | Combine) for x in scan.parts)
        if scan.factor != 1 or scan.kind == "mul":
            op_count = _WIDE_MULTIPLY_OP_COUNT if bit_width in (8, 64) else bit_width // 16
            usage.ports["multiply"] += count * (step_count + 1) * op_count
        usage.stall_cycles += count * _WIDE_SCAN_CYCLES * (bit_width == 64)
        if scan.state.kind == "previous" or bit_width == 64:
            usage.latency = max(usage.latency, _FORWARDING_CYCLES)

    def add_counter(self, counter: Counter) -> None:
        usage, cpu = self.usage, self.cpu
        for op in counter.accesses:
            bit_width = get_element_bit_width(get_memref_type(op.array).element_type)
            count = max(self._count_registers(bit_width), self.lane_count / _MAX_CHUNK_SIZE)
            usage.ports["simple"] += count * _CHUNK_OP_COUNT
            usage.ports["shuffle"] += 2 * count
            usage.ports["load"] += 2 * count
            is_store = isinstance(op, polly.StoreOp)
            if is_store:
                usage.ports["store"] += 2 * count
                usage.stall_cycles += 0 if cpu.has_mask_registers else cpu.forwarding_stall_cycles
            has_table_lookup = self.machine.architecture == "aarch64" and bit_width > 8
            has_permutation = cpu.has_masked_moves or has_table_lookup
            has_load = cpu.has_mask_registers or (cpu.has_masked_moves and bit_width >= 32)
            if not (has_permutation if is_store else has_load):  # LLVM branches on each lane.
                usage.stall_cycles += self.lane_count * _MISPREDICTION_CYCLES * _SELECTED_FRACTION

    def _add_scalar_lanes(
        self, update: SerialUpdate, usage: ResourceUsage, lane_count: float
    ) -> None:
        """Add the scalar code of `lane_count` lanes to `usage`."""
        nodes = list_scalar_nodes(self.graph, update)
        usage.ports["shuffle"] += 2 * lane_count * len(collect_scalar_inputs(self.graph, nodes))
        ready = {old: 0.0 for s in update.states if s.kind == "element" for old in s.loaded}
        for node in nodes:
            if isinstance(op := get_op(node), polly.AccessOp):
                if all(op not in s.accesses for s in update.states if s.kind == "element"):
                    usage.ports["store" if node is op else "load"] += lane_count
                continue
            cost = estimate_op_cost(op, self.cpu)
            usage.ports[cost.port] += lane_count * cost.count
            times = [ready[x] for x in self.graph.get_inputs(node) if x in ready]
            if times and isinstance(node, SSAValue):
                ready[node] = max(times) + cost.latency
        usage.latency = max(usage.latency, lane_count * max(ready.values(), default=0))

    def add_serial_update(self, update: SerialUpdate) -> None:
        usage = self.usage
        if update.lanes == "all":
            return self._add_scalar_lanes(update, usage, self.lane_count)
        count, taken = self._count_registers(32), ResourceUsage()
        lane_counts = {
            "selected": _SELECTED_FRACTION * self.lane_count,
            "remaining": self.lane_count,
        }
        self._add_scalar_lanes(update, taken, lane_counts.get(update.lanes, 1))
        taken.ports["shuffle"] += count
        is_rare = update.lanes == "remaining"
        if reduction := update.reduction:
            count = self._count_registers(get_element_bit_width(reduction.test.key.type))
            usage.ports["simple"] += count * 2 * reduction.test.accepts_nan
            is_rare = reduction.skips_vectors(self.lane_count, self.machine.vector_bits)
            if reduction.is_key_only and not is_rare:
                taken = ResourceUsage()
                taken.ports["simple"] += _KEY_TEST_OP_COUNT * (1 + reduction.test.accepts_nan)
                usage.entry_cycles += self.cpu.reduction_exit_cycles
            else:
                taken.ports["simple"] += 2 * count + _LANE_SEARCH_OP_COUNT
            taken.ports["shuffle"] += log2(self.lane_count / count)
            taken.ports["simple"] += log2(self.lane_count / count) + 2
            usage.entry_cycles += self.cpu.reduction_exit_cycles
        else:
            usage.ports["simple"] += count * len(update.tests) + 2
        if is_rare:
            cycles = taken.estimate_cycles(self.machine, 0, 1) + 2 * _MISPREDICTION_CYCLES
            usage.entry_cycles += _NEW_EXTREMUM_COUNT * cycles
            return
        for port, op_count in taken.ports.items():
            usage.ports[port] += op_count
        usage.stall_cycles += _MISPREDICTION_CYCLES / 2 * (update.lanes == "selected")


def add_carried_usage(
    usage: ResourceUsage, plan: CarriedPlan, lane_count: int, machine: Machine
) -> None:
    """Add all that one copy of `plan` uses beyond its `collect_vector_ops`."""
    cost = _CarrierCost(usage, plan, lane_count, machine)
    for carrier in plan.carriers:
        if isinstance(carrier, Scan):
            cost.add_scan(carrier)
        elif isinstance(carrier, Counter):
            cost.add_counter(carrier)
        else:
            cost.add_serial_update(carrier)
