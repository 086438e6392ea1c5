"""The interface of a target, which takes a module to the code of one kind of machine."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

from xdsl.dialects.builtin import ModuleOp

from ...patterns.lowering.to_llvm import lower_module
from ...patterns.machine import Machine
from ..codegen.emitter import Emitter
from .llvm_ir import emit_lowered_module


class BaseTarget(ABC):
    """Compiles modules for `machine`. Each `emit_*` method takes what `lower_module` left."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine

    def lower_module(self, module: ModuleOp) -> None:
        """Lower `module` in place to the LLVM dialect."""
        lower_module(module)

    def emit_llvm_ir(self, module: ModuleOp) -> str:
        """Return the LLVM IR that this target's compiler takes."""
        return emit_lowered_module(module, Emitter())

    @abstractmethod
    def emit_assembly(self, module: ModuleOp) -> str: ...

    @abstractmethod
    def emit_object(self, module: ModuleOp, aliases: Mapping[str, str] = {}) -> bytes:
        """Return a file to link or load. `aliases` maps further C names to C interfaces."""
