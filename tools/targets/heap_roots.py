"""Builds the table of the globals that keep arrays allocated, which `runtime.heap` reads."""

from xdsl.dialects import llvm
from xdsl.dialects.builtin import ModuleOp, UnitAttr
from xdsl.ir import SSAValue

from ...patterns.builder import OpBuilder
from ...patterns.llvm_builder.global_data import add_pointer_table, build_address
from ...patterns.llvm_builder.ops import build_constant, build_gep
from ...patterns.llvm_builder.types import POINTER
from ...patterns.runtime.interrupts import collect_root_globals
from ..runtime.heap import ROOTS


def add_root_table(module: ModuleOp) -> None:
    """Add the table of the globals in the lowered `module` that may hold a memref, for `Heap`."""
    roots = collect_root_globals(module)

    def build_bounds(build: OpBuilder) -> list[SSAValue]:
        bounds: list[SSAValue] = []
        for root in roots:
            start, one = build_address(root.sym_name.data, build), build_constant(1, build)
            bounds += [start, build_gep(start, one, root.global_type, build, inbounds=False)]
        return [*bounds, build(llvm.ZeroOp, type=POINTER)]

    add_pointer_table(module, ROOTS, "external", build_bounds).constant = UnitAttr()
