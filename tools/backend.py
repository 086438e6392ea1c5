"""The xDSL targets `vd-llvm` and `vd-asm`."""

from dataclasses import dataclass
from typing import IO

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.utils.target import Target

from ..patterns.machine import Machine
from .codegen.line_tables import request_line_tables
from .codegen.source_comments import add_source_comments
from .targets import get_target
from .targets.compilation import compile_any_kernels
from .targets.llvm_ir import emit_llvm_ir


@dataclass(frozen=True)
class LLVMTarget(Target):
    """Emit LLVM IR, before LLVM's optimisations."""

    name = "vd-llvm"
    line_tables: bool = False
    """Give each instruction the location of its op, as debug metadata."""

    def emit(self, ctx: Context, module: ModuleOp, output: IO[str]) -> None:
        if self.line_tables:
            request_line_tables(module)
        compile_any_kernels(module)
        output.write(emit_llvm_ir(module))


@dataclass(frozen=True)
class AssemblyTarget(Target):
    """Emit assembly for the machine in `vd.target`."""

    name = "vd-asm"
    line_tables: bool = False
    """Add the directives for DWARF line tables."""
    source_lines: bool = False
    """Add those directives, and show each source line in a comment above its instructions."""

    def emit(self, ctx: Context, module: ModuleOp, output: IO[str]) -> None:
        if self.line_tables or self.source_lines:
            request_line_tables(module)
        compile_any_kernels(module)
        target = get_target(Machine.from_op(module))
        target.lower_module(module)
        assembly = target.emit_assembly(module)
        if self.source_lines:
            assembly = add_source_comments(assembly, target.machine.architecture)
        output.write(assembly)
