"""Removes the runtime from the output of `vd-lower-to-llvm`, so that Python's can replace it."""

from xdsl.dialects import llvm
from xdsl.dialects.builtin import ModuleOp, SymbolRefAttr
from xdsl.rewriter import Rewriter

from ..llvm_builder.signatures import SIGNATURE
from ..llvm_builder.symbols import RUNTIME_PREFIX
from ..symbols import get_callee_name, get_symbol_name
from . import library, unwinding


def unlink_runtime(module: ModuleOp) -> None:
    """Erase the runtime for C, in which a failure ends the process, and its cleanup records."""
    if not any(SIGNATURE in op.attributes for op in module.ops):
        return  # A definition with a name of the runtime's is then the program's own.
    sources = library.SOURCES.keys() | unwinding.SOURCES.keys()
    for op in list(module.ops):
        name = get_symbol_name(op) or ""
        is_handler = name == library.FAIL_HANDLER and library.is_runtime_definition(op)
        if is_handler or (name in sources and name.startswith(RUNTIME_PREFIX)):
            Rewriter.erase_op(op)
    for call in [op for op in module.walk() if isinstance(op, llvm.CallOp)]:
        if get_callee_name(call) in (unwinding.PUSH_CLEANUP, unwinding.POP_CLEANUP):
            Rewriter.erase_op(call)
        elif get_callee_name(call) == library.FAIL_HANDLER:
            call.properties["callee"] = SymbolRefAttr(library.FAIL)
