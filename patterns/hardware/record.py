"""Defines the numbers that describe a CPU family to the cost model and the code generator."""

from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class InstructionSet:
    """What the vector instructions can do. A record lists these under `instruction_set`."""

    has_masked_moves: bool = False
    """One instruction makes a masked access to elements of 32 bits or more."""
    has_mask_registers: bool = False
    """Masks have their own registers, and work on any element and for stores."""
    has_lane_shifts: bool = False
    """One instruction shifts the lanes of two full registers."""


@dataclass(frozen=True, eq=False)
class SchedulingModel:
    """Widths, ports and latencies. `benchmarks/scheduling_models.py` reads them from LLVM.

    A pipe count is in instructions a cycle, on full registers unless it is `narrow`. Those of
    the float pipes are in passes a cycle.
    """

    dispatch_width: float = 6
    reorder_buffer_size: float = 240
    load_pipes: float = 2
    store_pipes: float = 1
    vector_pipes: float = 3
    narrow_pipes: float = 3
    shuffle_pipes: float = 1.5
    narrow_shuffle_pipes: float = 1.5
    add_pipes: float = 2
    multiply_pipes: float = 2
    float_pipes: float = 2
    """For an even mix of float additions and multiplications."""
    full_width_passes: float = 1
    """The passes through a float pipe that a full register takes."""
    masked_move_stores: float = 1
    """The plain stores that a masked one of 32-bit lanes is worth, without mask registers."""
    float_add_latency: float = 4
    float_multiply_latency: float = 4
    integer_multiply_latency: float = 5
    conversion_latency: float = 5
    shuffle_latency: float = 3
    float_divide_cycles: float = 4
    float_divide_latency: float = 16
    square_root_cycles: float = 6
    square_root_latency: float = 16
    divider_passes: float = 1
    """The time to divide a full register, relative to a scalar."""


@dataclass(frozen=True, eq=False)
class FittedCosts:
    """What no scheduling model gives. `benchmarks/fit_model.py` fits it to measured times."""

    # The core.
    dispatch_efficiency: float = 0.75
    window_fraction: float = 0.5
    """The part of the reorder buffer in which independent work overlaps."""
    min_latency_fraction: float = 0.5
    """The part of a loop-carried latency that remains when short loops overlap."""
    windows_to_full_latency: float = 6
    vector_step_cycles: float = 0.7
    """The counter and pointer updates compete for the same execution ports."""
    instruction_overhead_cycles: float = 0.04
    """No core overlaps everything. This and the next two add to the tightest bound."""
    latency_overhead_fraction: float = 0.1
    load_overhead_cycles: float = 0.15
    spill_cycles: float = 2
    instructions_to_double: float = 2000
    """The body size at which decoder and register pressure double the estimate."""
    transposed_factor: float = 1
    """Scales a loop that transposes its rows, for its spills and its strided addresses."""

    # Ops.
    integer_divide_cycles: float = 7
    integer_divide_latency: float = 14
    library_call_op_count: float = 30
    """For `fmod` and `ldexp`, which call libm for each lane."""
    library_call_latency: float = 40
    math_stall_fraction: float = 0.2
    """The part of an elementary function's latency that the following iterations do not hide."""
    scalarization_factor: float = 1.5
    """An op that runs lane by lane also moves its operands and its result."""

    # Accesses.
    line_split_loads: float = 3
    """The extra loads that one across two cache lines is worth."""
    line_split_stores: float = 3.5
    gathered_lane_cycles: float = 1.5
    gather_setup_op_count: float = 6
    conditional_stores: float = 5
    """The fewest plain stores that a conditional one is worth, without mask registers."""
    masked_lane_cycles: float = 2
    """For the branch around each lane of a masked access that has no instruction."""
    mask_cycles: float = 3
    forwarding_stall_cycles: float = 18
    """A load that overlaps part of a store waits until that store has reached the cache."""
    masked_forwarding_stall_cycles: float = 27
    row_lookup_cycles: float = 3
    """The stall for a data-dependent row index."""
    hoisted_vector_cycles: float = 2
    hoisted_lane_cycles: float = 5
    reduction_exit_cycles: float = 8

    # Loops.
    loop_entry_cycles: float = 12
    outer_loop_cycles: float = 2
    time_step_cycles: float = 20
    """The cost of computing the bounds of a skewed tile."""
    boundary_instance_cycles: float = 8
    boundary_block_cycles: float = 48
    """For a boundary statement that makes the block of an outer vector loop an edge."""
    packed_element_cycles: float = 0.6

    # Caches.
    l1_fill_bytes_per_cycle: float = 22
    l2_fill_bytes_per_cycle: float = 9
    """The fill of each level takes its time in addition to that of the previous level."""
    l3_fill_bytes_per_cycle: float = 10
    panel_bytes_per_cycle: float = 28
    l2_row_change_cycles: float = 0.5
    """The stall for a cache line in L2 that no prefetcher has requested."""
    l3_row_change_cycles: float = 7
    cold_segment_cycles: float = 25
    set_conflict_cycles: float = 2
    page_fault_cycles_per_byte: float = 0.8
    """Charged for a large temporary."""

    # LLVM's own loops. Each factor scales the price of one form of innermost loop.
    floor_unrolled_factor: float = 1
    """For a scalar loop around fully unrolled ones, which the SLP vectoriser may combine."""
    floor_vector_factor: float = 1
    floor_strided_factor: float = 1
    """For a vector loop with interleaved, strided or indexed accesses."""
    floor_guarded_factor: float = 2.5
    """Also for a vector loop whose statements run in different iterations, which needs masks."""
    floor_entry_cycles: float = 8
    floor_margin: float = 1.25
    """The floor runs unless it costs more than this many times the best schedule."""


@dataclass(frozen=True, eq=False)
class Thresholds:
    """Numbers that shape the candidates or the code, so that no price can be fitted to them."""

    float_extremum_latency: float = 4
    """Of a comparison and a select of its operands, which x86 has as one instruction."""
    llvm_vector_bits: int = 512
    """The widest vectors that LLVM's own vectoriser uses."""
    l1_associativity: int = 8
    l1_usable_fraction: float = 0.75
    l2_usable_fraction: float = 0.6
    l3_usable_fraction: float = 0.4
    thrashing_excess: float = 0.6
    """The relative excess over the usable capacity at which no reuse between iterations is left."""
    page_bytes: int = 4096
    max_prefetch_streams: int = 16
    max_prefetch_stride_bytes: int = 256
    prefetch_distance_bytes: int = 2048
    """The distance along a row that is too long for the next row to stay in the cache."""
    row_entry_bytes: int = 400
    """The cost of entering the innermost loop of a time tile, as the traffic that takes as long."""
    floor_volume_stencil_factor: float = 1
    """The floor's slowdown on a 3-D stencil in memory, whose short rows it does not prefetch."""
    schedule_setup_cycles: int = 30
    """What a schedule's run-time check and stack frame cost beyond those of the floor."""
    allocation_cycles: int = 600
    """The cost of allocating, filling and freeing a small local array on the heap."""
    min_thread_start_cycles: int = 200_000
    """The work per thread that starts a team: several times that of creating and joining one."""
    min_parallel_cycles: int = 30_000
    """A loop with less work runs on the calling thread."""


@dataclass(frozen=True, eq=False)
class Hardware(InstructionSet, SchedulingModel, FittedCosts, Thresholds):
    """The record of a CPU family. The defaults were fitted by hand on an Ice Lake."""

    fitted_on: str = ""
    """The CPU whose measured times gave the `FittedCosts`, if it is of this family."""

    @property
    def window_size(self) -> float:
        """The number of instructions in the out-of-order window."""
        return self.reorder_buffer_size * self.window_fraction
