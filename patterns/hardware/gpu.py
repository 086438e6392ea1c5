"""What the cost model assumes of a GPU."""

from dataclasses import dataclass

VECTOR_BYTES = 16
"""The widest load or store of one thread."""


@dataclass(frozen=True)
class GpuHardware:
    """The defaults describe an H100. Rates are per multiprocessor and cycle."""

    multiprocessor_count: int = 132
    cycles_per_second: float = 1.75e9
    warp_size: int = 32
    max_resident_threads: int = 2048
    register_count: int = 65536
    op_rate: float = 128
    double_op_rate: float = 64
    access_rate: float = 32
    """Coalesced loads or stores of up to 4 bytes, from shared memory or the L1 cache."""
    scattered_access_rate: float = 1
    l2_byte_rate: float = 24
    memory_bytes_per_second: float = 2.8e12
    op_latency: float = 8
    memory_latency: float = 600
    block_start_cycles: float = 100
    launch_seconds: float = 3.8e-6
    transfer_bytes_per_second: float = 10e9
    """Between the device and the host's pageable memory."""
    synchronization_seconds: float = 10e-6
    host_op_seconds: float = 0.15e-9
    """The time that the CPU takes for an op of a statement, as a mean of scalar and vector code."""
