"""Names the functions of a lowered module for profilers and debuggers, in the source's terms."""

from xdsl.dialects import llvm
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from vdialects.errors import find_file_location, format_location

from ...patterns.llvm_builder.symbols import RUNTIME_PREFIX, get_source_name
from ...patterns.runtime.library import RUNTIME_FILE_NAME
from ...patterns.symbols import has_body


def is_runtime_function(op: llvm.FuncOp) -> bool:
    location = find_file_location(op.location)
    return location is not None and location.filename.data == RUNTIME_FILE_NAME


def _get_referenced_name(op: Operation) -> str | None:
    if isinstance(op, llvm.AddressOfOp):
        return op.global_name.root_reference.data
    return op.callee.root_reference.data if isinstance(op, llvm.CallOp) and op.callee else None


def collect_function_labels(module: ModuleOp) -> dict[str, str]:
    """Return the label of each defined function by its symbol, such as `gemm`.

    A loop that was outlined from `@gemm` is `gemm (loop at gemm.mlir:4:3)`.
    """
    functions = {
        op.sym_name.data: op for op in module.ops if isinstance(op, llvm.FuncOp) and has_body(op)
    }
    labels = {symbol: get_source_name(op) for symbol, op in functions.items()}
    generated = {symbol for symbol, label in labels.items() if label.startswith(RUNTIME_PREFIX)}
    outlined = {symbol for symbol in generated if not is_runtime_function(functions[symbol])}
    worklist = [(functions[symbol], labels[symbol]) for symbol in labels if symbol not in generated]
    while worklist:
        function, owner = worklist.pop()
        for op in (op for block in function.body.blocks for op in block.ops):
            if (symbol := _get_referenced_name(op)) is not None and symbol in outlined:
                outlined.remove(symbol)
                labels[symbol] = f"{owner} (loop at {format_location(functions[symbol])})"
                worklist.append((functions[symbol], owner))
    return labels
