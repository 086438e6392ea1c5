"""Models a wide out-of-order core: converts the resource usage of a loop body to cycles."""

from dataclasses import dataclass, field

from ....isl.sets import Subscripts
from ....machine import Machine
from ...scop.model import Access

_PORTS = ("load", "store", "add", "multiply", "simple", "shuffle", "slow")
_SCRATCH_REGISTER_COUNT = 2
_LOOP_CONTROL_OP_COUNT = 2

MAX_LIVE_MASKS = 4
SPILLED_MASK_OP_COUNT = 3
ANY_LANE_OP_COUNT = 2
"""A test and a branch, for an access that runs only if a lane is active."""
SUBSCRIPT_DIVISION_OP_COUNT = 6


@dataclass
class ResourceUsage:
    """The ports, registers and latencies that one iteration of a loop body uses."""

    ports: dict[str, float] = field(default_factory=lambda: dict.fromkeys(_PORTS, 0))
    accumulators: float = 0
    spills: float = 0
    invariants: float = 0
    operands: float = 0
    latency: float = 0
    """The loop-carried latency."""
    chain_latency: float = 0
    """The latency through the copies within an iteration, which the next iteration may overlap."""
    entry_cycles: float = 0
    row_changes: list[tuple[Access, float]] = field(default_factory=list[tuple[Access, float]])
    """The accesses that change rows in each iteration, with their cache line counts."""
    line_splits: dict[str, float] = field(default_factory=lambda: {"load": 0, "store": 0})
    """The accesses that span two cache lines, and so use their port twice."""
    gathered_lanes: float = 0
    panel_bytes: float = 0
    """The bytes that are streamed from panels in L2."""
    stall_cycles: float = 0
    cache_set_conflict_count: float = 0
    """The accesses that map to the same L1 set."""
    aligned_subscripts: Subscripts | None = None
    """Those of the first store, which an aligned loop aligns."""
    counted_accesses: set[object] = field(default_factory=set[object])

    @property
    def instruction_count(self) -> float:
        return sum(count for port, count in self.ports.items() if port != "slow")

    def estimate_cycles(self, machine: Machine, vector_bits: int, trip_count: float) -> float:
        """Estimate one iteration; `vector_bits` is 0 for scalar code. Short loops overlap."""
        free_registers = machine.vector_registers - _SCRATCH_REGISTER_COUNT - self.operands
        spilled = max(0, self.accumulators - free_registers) + self.spills
        reloaded = max(0, self.invariants - max(0, free_registers - self.accumulators))
        ports = self.ports
        total = self.instruction_count + 2 * spilled + reloaded + _LOOP_CONTROL_OP_COUNT
        cpu = machine.hardware
        # Most cores have fewer pipes for their widest vectors.
        is_wide = vector_bits >= machine.vector_bits
        pipes = cpu.vector_pipes if is_wide else cpu.narrow_pipes
        passes = cpu.full_width_passes if is_wide else 1
        loads = ports["load"] + cpu.line_split_loads * self.line_splits["load"] + spilled + reloaded
        stores = ports["store"] + cpu.line_split_stores * self.line_splits["store"] + spilled
        window_count = trip_count * total / cpu.window_size
        latency_fraction = cpu.min_latency_fraction + window_count / cpu.windows_to_full_latency
        bounds = (
            loads / cpu.load_pipes + cpu.gathered_lane_cycles * self.gathered_lanes,
            stores / cpu.store_pipes,
            (ports["add"] + ports["multiply"] + ports["simple"] + ports["shuffle"]) / pipes,
            passes * ports["add"] / cpu.add_pipes,
            passes * ports["multiply"] / cpu.multiply_pipes,
            passes * (ports["add"] + ports["multiply"]) / cpu.float_pipes,
            self.panel_bytes / cpu.panel_bytes_per_cycle,
            ports["shuffle"] / (cpu.shuffle_pipes if is_wide else cpu.narrow_shuffle_pipes),
            ports["slow"] * max(1, cpu.divider_passes * vector_bits / machine.vector_bits),
            total / (cpu.dispatch_width * cpu.dispatch_efficiency),
            self.latency * min(1, latency_fraction),
            self.chain_latency * min(1, self.instruction_count / cpu.window_size),
        )
        # No core overlaps everything, and this breaks ties towards less work.
        overhead = (
            (cpu.vector_step_cycles if vector_bits else 0)
            + cpu.instruction_overhead_cycles * total
            + cpu.latency_overhead_fraction * self.latency
            + cpu.load_overhead_cycles * (ports["load"] + sum(self.line_splits.values()))
        )
        conflict_count = max(0, self.cache_set_conflict_count - cpu.l1_associativity)
        stalls = cpu.spill_cycles * spilled + cpu.set_conflict_cycles * conflict_count
        return max(bounds) + overhead + self.stall_cycles + stalls
