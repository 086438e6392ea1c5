"""Compiles a module for each kind of target."""

from ...patterns.machine import Machine
from .base import BaseTarget
from .cpu import CpuTarget


def get_target(machine: Machine) -> BaseTarget:
    """Return the target that compiles for `machine`. The GPU targets are imported on demand."""
    match machine.architecture:
        case "amdgcn":
            from .amdgpu import AmdgpuTarget

            return AmdgpuTarget(machine)
        case "genx64":
            from .genx import IntelGpuTarget

            return IntelGpuTarget(machine)
        case _:
            return CpuTarget(machine)
