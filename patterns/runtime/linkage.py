"""Resolves conflicts between the names of a program's definitions and reserved names.

A definition keeps its name unless that belongs to the runtime, LLVM, the assembler or the C
library.
"""

import ctypes
import re
from functools import cache

from xdsl.dialects import func, llvm, memref
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from vdialects import genx
from vdialects.errors import UnsupportedError

from ..llvm_builder.symbols import (
    C_INTERFACE_PREFIX,
    RUNTIME_PREFIX,
    VERBATIM_PREFIX,
    get_interface_name,
    get_source_name,
    rename_as_local,
)
from ..symbols import (
    collect_referenced_names,
    get_symbol_name,
    has_body,
    is_public,
)
from .library import FAIL_HANDLER, is_runtime_definition

# Sections and local labels start with a dot, and `@` introduces a symbol's version.
_ASSEMBLER_NAME = re.compile(r"|\..*|.*[\x00-\x1f\x7f@].*", re.DOTALL)


@cache
def _load_c_library() -> ctypes.CDLL:
    """Return a handle that finds the symbols of libm and libc, and no others if possible."""
    try:
        return ctypes.CDLL("libm.so.6")
    except OSError:
        return ctypes.CDLL(None)


def is_library_name(name: str) -> bool:
    """Return whether LLVM may emit a call to `name`: a C library function or a `__` helper."""
    if name.startswith("__"):
        return True
    try:
        return name.isascii() and bool(_load_c_library()[name])
    except AttributeError:
        return False


def is_definition(op: Operation) -> bool:
    if isinstance(op, llvm.GlobalOp):
        linkage = op.linkage.linkage.data
        is_external = linkage in ("external", "extern_weak") and op.value is None
        # An appending global, such as `llvm.used`, is a directive to LLVM.
        return linkage != "appending" and (not is_external or bool(op.body.blocks))
    return has_body(op) or (isinstance(op, memref.GlobalOp) and "initial_value" in op.properties)


def _is_kernel(op: Operation) -> bool:
    is_amd_kernel = isinstance(op, llvm.FuncOp) and op.CConv.cconv_name.endswith("kernelcc")
    return is_amd_kernel or genx.KERNEL_ATTR in op.attributes


def reserve_compiler_names(module: ModuleOp, *, hosted: bool = False) -> None:
    """Before lowering, rename definitions with names of the runtime, LLVM or the assembler.

    An already lowered module keeps its runtime, unless it is to be `hosted`.
    """
    is_lowered = not hosted and all(op.dialect_name() == "llvm" for op in module.body.walk())
    functions = (op for op in module.ops if isinstance(op, func.FuncOp) and has_body(op))
    interfaces = {get_interface_name(get_source_name(op)) for op in functions if is_public(op)}
    renamed: list[Operation] = []
    for op in list(module.ops):
        if (name := get_symbol_name(op)) is None:
            continue
        if hosted and "thread_local_" in op.properties:
            raise UnsupportedError.from_op(op, "code for Python cannot have a thread-local global")
        if not is_definition(op):
            name = name.removeprefix(VERBATIM_PREFIX)
        is_generated = name in interfaces or (name.startswith(RUNTIME_PREFIX) and not is_lowered)
        is_reserved = is_generated or _ASSEMBLER_NAME.fullmatch(name) is not None
        if op.name == "func.func" and has_body(op):
            is_reserved |= name.startswith(C_INTERFACE_PREFIX)
        elif op.name == "func.func" and "llvm.emit_c_interface" in op.attributes:
            # Lowering gives it a body, which calls its C interface.
            renamed += [op] * (is_reserved or name == FAIL_HANDLER or name.startswith("llvm."))
            continue
        if is_definition(op):
            is_reserved |= name.startswith("llvm.")
            is_reserved |= name == FAIL_HANDLER and not is_runtime_definition(op)
            if is_reserved and _is_kernel(op):
                raise UnsupportedError.from_op(
                    op, f"a kernel cannot have the reserved name {name!r}"
                )
            renamed += [op] * is_reserved
        elif is_reserved and get_symbol_name(op) in collect_referenced_names(module):
            raise UnsupportedError.from_op(op, f"no library can define the reserved name {name!r}")
        elif is_reserved:
            module.body.block.erase_op(op)
    rename_as_local(renamed)


def reserve_library_names(module: ModuleOp) -> None:
    """After lowering for a CPU, rename the definitions that would shadow C library symbols."""
    definitions = (op for op in module.ops if is_definition(op) and not _is_kernel(op))
    conflicting = (op for op in definitions if is_library_name(get_symbol_name(op) or ""))
    rename_as_local([op for op in conflicting if not is_runtime_definition(op)])
