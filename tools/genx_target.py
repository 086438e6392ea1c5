"""The xDSL target `genx-llvm`."""

from dataclasses import dataclass, replace
from typing import IO

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.utils.target import Target

from ..patterns.machine import Machine
from .targets.genx import IntelGpuTarget


def emit_genx_ir(module: ModuleOp) -> str:
    """Lower the remaining ops of `module` in place, and return LLVM IR for `llvm-as-14`."""
    target = IntelGpuTarget(replace(Machine.from_op(module), triple="genx64"))
    target.machine.write_attribute(module)
    target.lower_module(module)
    return target.emit_llvm_ir(module)


@dataclass(frozen=True)
class GenXTarget(Target):
    """Emit LLVM 14 IR for `ocloc -llvm_input -options -vc-codegen`."""

    name = "genx-llvm"

    def emit(self, ctx: Context, module: ModuleOp, output: IO[str]) -> None:
        output.write(emit_genx_ir(module))
