"""Lowers a module for Intel's vector compiler, which takes LLVM 14 IR."""

from typing import NoReturn

from xdsl.dialects import llvm
from xdsl.dialects.builtin import ModuleOp

from vdialects import genx
from vdialects.errors import UnsupportedError

from ...patterns.engine import apply_greedily
from ...patterns.genx import folding, intrinsics
from ...patterns.llvm_builder.symbols import C_INTERFACE_PREFIX
from ...patterns.lowering import genx as legalization
from ...patterns.runtime.linkage import reserve_compiler_names
from ...patterns.symbols import collect_referenced_names, get_symbol_name
from ..codegen.genx_emitter import GenXEmitter
from ..codegen.llvm14 import INTEL_PREFIXES
from .base import BaseTarget

_FUNCTION_MARKS = (genx.KERNEL_ATTR, genx.STACK_CALL_ATTR)


def _is_upstream_intrinsic(name: str) -> bool:
    return name.startswith("llvm.") and not name.startswith(INTEL_PREFIXES)


def _verify_kernel(kernel: llvm.FuncOp) -> None:
    has_result = not isinstance(kernel.function_type.output, llvm.LLVMVoidType)
    if has_result or not kernel.body.blocks or kernel.linkage.linkage.data != "external":
        raise UnsupportedError.from_op(kernel, "a kernel is public, has a body and returns nothing")


class IntelGpuTarget(BaseTarget):
    """An Intel GPU. LLVM has no back end for it, so the result is the input of `ocloc`."""

    def lower_module(self, module: ModuleOp) -> None:
        """Lower `module` without C interfaces. Its functions keep their `genx` attributes."""
        reserve_compiler_names(module)
        marks_by_symbol = {
            get_symbol_name(op): {k: v for k, v in op.attributes.items() if k in _FUNCTION_MARKS}
            for op in module.ops
        }
        apply_greedily(folding.RULES, module)
        apply_greedily(intrinsics.RULES, module)
        super().lower_module(module)
        apply_greedily(legalization.RULES, module)
        referenced_names = collect_referenced_names(module)
        for function in [op for op in module.ops if isinstance(op, llvm.FuncOp)]:
            name = function.sym_name.data
            if _is_upstream_intrinsic(name) and name not in referenced_names:
                # The emitter declares those that remain, with LLVM 14's signatures.
                module.body.block.erase_op(function)
            elif name in marks_by_symbol:
                function.attributes.update(marks_by_symbol[name])
            elif name.startswith(C_INTERFACE_PREFIX):
                module.body.block.erase_op(function)
            if genx.KERNEL_ATTR in function.attributes:
                _verify_kernel(function)

    def emit_llvm_ir(self, module: ModuleOp) -> str:
        return GenXEmitter().emit_module(module)

    def emit_assembly(self, module: ModuleOp) -> NoReturn:
        raise UnsupportedError("only ocloc compiles for GenX: give it the output of -t genx-llvm")

    def emit_object(self, module: ModuleOp, aliases: object = None) -> NoReturn:
        self.emit_assembly(module)
