"""The result of a compilation, which the cache stores and a `Program` loads."""

from collections.abc import Mapping
from dataclasses import dataclass

from ...patterns.device import CPU
from ...patterns.machine import Machine
from .global_data import GlobalData
from .signature import Signature


@dataclass(frozen=True)
class CompiledModule:
    """The object code of a module, and the metadata that is needed to load and call it."""

    code: bytes
    signatures: tuple[Signature, ...]
    uncallable_errors: Mapping[str, str]
    """The error message for each public function that Python cannot call, by name."""
    remarks: tuple[str, ...]
    machine: Machine
    is_reproducible: bool
    has_heap: bool
    function_labels: Mapping[str, str]
    """The name that a profiler shows for each function of `code`, by symbol."""
    global_data: tuple[GlobalData, ...] = ()
    """The large globals, which `code` only declares."""
    device: str = CPU
    """The device whose driver `code` calls."""
    constructor: str | None = None
    destructor: str | None = None
    """The entry points that run the global constructors and destructors."""

    @property
    def parts(self) -> tuple[CompiledModule, ...]:
        return (self,)


@dataclass(frozen=True)
class SplitModule:
    """A module that was compiled in parts. They share no state, so each is loaded on its own."""

    parts: tuple[CompiledModule, ...]
    signatures: tuple[Signature, ...]
    """Those of all parts, in the order of the source."""
    uncallable_errors: Mapping[str, str]
    remarks: tuple[str, ...]
    machine: Machine
    is_reproducible: bool
