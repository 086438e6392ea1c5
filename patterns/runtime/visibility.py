"""Hides a program's definitions in an object file, where only the C interfaces are visible."""

import re

from xdsl.dialects import llvm
from xdsl.dialects.builtin import ModuleOp, StringAttr, UnitAttr
from xdsl.ir import Operation

from ..llvm_builder.global_data import add_pointer_table, build_address
from ..llvm_builder.symbols import (
    C_INTERFACE_PREFIX,
    RUNTIME_PREFIX,
    SOURCE_NAME,
    get_interface_name,
    get_source_name,
    rename_symbols,
)
from ..symbols import get_callee_name, get_symbol_name
from .library import FAIL_HANDLER, is_runtime_definition
from .linkage import is_definition


def is_exported(op: Operation) -> bool:
    return isinstance(op, llvm.FuncOp) and op.linkage.linkage.data not in ("internal", "private")


def _disable_interface_inlining(module: ModuleOp) -> None:
    """Mark the call in each C interface `no_inline`, unless the callee is a single block.

    LLVM would inline a function into its C interface and its entry, and compile it three times.
    """
    functions = {get_symbol_name(op): op for op in module.ops if isinstance(op, llvm.FuncOp)}
    for name, function in functions.items():
        interface = functions.get(get_interface_name(get_source_name(function)))
        for op in interface.walk() if interface and len(function.body.blocks) > 1 else ():
            if get_callee_name(op) == name:
                op.properties["no_inline"] = UnitAttr()


def internalize_definitions(module: ModuleOp, *, export_interfaces: bool) -> None:
    """After lowering, make the program's definitions internal, with names that are invalid in C.

    The helpers that LLVM's back end calls are listed in `llvm.compiler.used`, because no op refers
    to them. A public `llvm.func` without a C interface serves as its own.
    """
    _disable_interface_inlining(module)
    used_names, new_names = set(map(get_symbol_name, module.ops)), dict[Operation, str]()
    helpers: list[str] = []
    for index, op in enumerate(module.ops):
        if not isinstance(op, llvm.FuncOp | llvm.GlobalOp) or not is_definition(op):
            continue
        name, interface = op.sym_name.data, get_interface_name(get_source_name(op))
        is_interface = is_exported(op) and name.startswith(C_INTERFACE_PREFIX)
        if name.startswith(RUNTIME_PREFIX):
            continue
        if export_interfaces and (is_interface or name == FAIL_HANDLER):
            continue
        if is_runtime_definition(op):
            helpers += [name] * (name != FAIL_HANDLER)
        elif is_exported(op) and not is_interface and interface not in used_names:
            new_names[op] = interface
            continue
        elif not is_interface:
            new_names[op] = f"{RUNTIME_PREFIX}local.{index}.{re.sub(r'[^0-9A-Za-z_]', '_', name)}"
        op.properties.pop("visibility_", None)
        op.properties["linkage"] = llvm.LinkageAttr("internal")
    for op in new_names:
        op.attributes[SOURCE_NAME] = StringAttr(get_source_name(op))
    rename_symbols(module, new_names)
    if helpers:
        table = add_pointer_table(
            module,
            "llvm.compiler.used",
            "appending",
            lambda build: [build_address(name, build) for name in helpers],
        )
        table.section = StringAttr("llvm.metadata")
