"""Leaves a scop to LLVM, unless its schedule is cheaper than that floor by a margin."""

from xdsl.dialects.builtin import StringAttr

from vdialects import polly

from ...machine import Machine


def can_use_floor(op: polly.ScopOp) -> bool:
    """Return whether `op` is for a CPU, and still holds the source's loops."""
    return not Machine.from_op(op).is_gpu and op.otherwise.block.first_op is not None


def select_floor(op: polly.ScopOp) -> None:
    op.when = StringAttr("false")


def compare_with_floor(op: polly.ScopOp, cycles: float, floor_cycles: float) -> str | None:
    """Select the floor and return its remark, unless the schedule of `op` wins with `cycles`."""
    machine = Machine.from_op(op)
    hardware = machine.hardware
    is_parallel = any(isinstance(x, polly.BandOp) and x.parallel for x in op.schedule.walk())
    if is_parallel and cycles > hardware.min_thread_start_cycles * machine.threads:
        cycles /= machine.threads
    cycles += hardware.schedule_setup_cycles
    if floor_cycles > hardware.floor_margin * cycles:
        return None
    select_floor(op)
    return (
        f"left to LLVM: its loops take about {floor_cycles:.3g} cycles, "
        f"and the best schedule {cycles:.3g}; tuning (--tune) would time both"
    )
