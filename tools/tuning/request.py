"""What a program needs to tune its functions later, and what it keeps of each tuning."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...patterns.device import CPU
from ...patterns.machine import Machine
from ..runtime.compiled_module import CompiledModule

if TYPE_CHECKING:  # A cache hit avoids this import.
    from ..targets.user_passes import DeferredPasses


@dataclass(frozen=True)
class TuningRequest:
    """The source of a program, and the options that it was compiled with."""

    source: str
    file_name: str
    machine: Machine
    fast_math: bool
    checked: bool
    passes: DeferredPasses | None = None
    device: str = CPU
    has_device_arrays: bool = False
    """Whether the trials' host arrays stand in for device arrays, so no nest may leave the GPU."""


@dataclass(frozen=True)
class TuningResult:
    remarks: tuple[str, ...]
    text: str | None = None
    """The function and its callees with the winning schedules, unless it could not be tuned."""
    compiled: CompiledModule | None = None
    """The code of `text`, unless the default won."""
    is_reproducible: bool = True
    """False after a failure, which is not cached."""
