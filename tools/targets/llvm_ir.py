"""Emits a module as LLVM IR text."""

from xdsl.dialects.builtin import ModuleOp

from vdialects.errors import UnsupportedError

from ...patterns.lowering.to_llvm import lower_module
from ...patterns.machine import Machine
from ..codegen.emitter import Emitter
from ..codegen.kernel_metadata import is_kernel
from ..codegen.line_tables import LINE_TABLES, LineTable
from ..codegen.llvm_syntax import quote_string
from .metadata_recovery import recover_kernel_metadata


def emit_llvm_ir(module: ModuleOp) -> str:
    """Lower the remaining ops of `module` in place, and return LLVM IR for any tool to compile."""
    lower_module(module)
    machine = Machine.from_op(module)
    return emit_lowered_module(module, Emitter(machine.cpu, machine.features))


def emit_lowered_module(module: ModuleOp, emitter: Emitter) -> str:
    """Return the LLVM IR of the lowered `module`, preceded by its target triple."""
    machine = Machine.from_op(module)
    if machine.is_amdgpu:
        recover_kernel_metadata(module)
    elif (kernel := next(filter(is_kernel, module.ops), None)) is not None:
        raise UnsupportedError.from_op(
            kernel, "is a kernel for an AMD GPU, but the target is a CPU"
        )
    emitter.line_table = LineTable(module) if LINE_TABLES in module.attributes else None
    triple = machine.triple
    return (f"target triple = {quote_string(triple)}\n\n" if triple else "") + emitter.emit_module(
        module
    )
