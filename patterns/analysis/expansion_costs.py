"""Prices the expansion of an elementary function by its steps."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from ..elementary.emission import OP_CLASSES
from ..elementary.tracing import Trace
from ..hardware.record import Hardware

type InstructionCost = tuple[str, float, float]
"""The port of an op, its instructions per register, and their latency."""


class ExpansionCost(NamedTuple):
    cycles: float
    """The time of one register on the busiest ports, in passes through a float pipe."""
    latency: float


def estimate_expansion_cost(
    trace: Trace, cpu: Hardware, get_cost: Callable[[str], InstructionCost]
) -> ExpansionCost:
    """Return the cost of the common path of `trace`. `get_cost` prices an op by its name."""
    ports = defaultdict[str, float](float)
    latencies: list[float] = []
    for step in trace.steps:
        latency = 0.0
        if step.operation == "branch":
            ports["simple"] += 1  # The test of the mask. The branch is predicted.
        elif step.operation in OP_CLASSES:
            port, count, latency = get_cost(OP_CLASSES[step.operation].name)
            ports[port] += count
        latencies.append(latency + max((latencies[k] for k in step.operands), default=0))
    divider_cycles = ports.pop("slow", 0) * cpu.divider_passes / cpu.full_width_passes
    cycles = max(
        ports["multiply"] / cpu.multiply_pipes,
        (ports["multiply"] + ports["add"]) / cpu.float_pipes,
        sum(ports.values()) / cpu.vector_pipes / cpu.full_width_passes,
        divider_cycles,
    )
    return ExpansionCost(cycles, max(latencies[index] for index in trace.results))
