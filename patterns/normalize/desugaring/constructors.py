"""Runs the functions that `llvm.mlir.global_ctors` and `llvm.mlir.global_dtors` list."""

from typing import Any

from xdsl.dialects import func, llvm
from xdsl.dialects.builtin import ModuleOp, i32
from xdsl.ir import Block, Operation, Region
from xdsl.rewriter import InsertPoint

from vdialects.errors import InputError

from ...builder import OpBuilder
from ...llvm_builder.global_data import build_address
from ...llvm_builder.ops import build_aggregate, build_constant
from ...llvm_builder.types import POINTER
from ...symbols import find_symbol

CONSTRUCTORS, DESTRUCTORS = "llvm.mlir.global_ctors", "llvm.mlir.global_dtors"
_ENTRY_TYPE = llvm.LLVMStructType.from_type_list([i32, POINTER, POINTER])
_SIGNATURE = llvm.LLVMFunctionType([])


def _take_entries(module: ModuleOp, op_name: str) -> list[tuple[int, str]]:
    """Erase the ops named `op_name`, and return their priorities and functions in that order."""
    entries: list[tuple[int, str]] = []
    ops: list[Any] = [op for op in module.ops if op.name == op_name]
    for op in ops:
        for priority, symbol in zip(op.priorities, op.functions, strict=True):
            function: Operation | None = find_symbol(name := symbol.root_reference.data, module)
            if not isinstance(function, llvm.FuncOp) or function.function_type != _SIGNATURE:
                raise InputError.from_op(op, f"{symbol} is no llvm.func of type () -> ()")
            entries.append((priority.value.data, name))
        module.body.block.erase_op(op)
    return sorted(entries, key=lambda entry: entry[0])


def add_caller(module: ModuleOp, op_name: str) -> func.FuncOp | None:
    """Replace the ops named `op_name` with a public function that the loader will call."""
    if not (entries := _take_entries(module, op_name)):
        return None
    module.body.block.add_op(caller := func.FuncOp(op_name.replace("llvm.mlir", "vd"), ((), ())))
    for _, name in reversed(entries) if op_name == DESTRUCTORS else entries:
        caller.body.block.add_op(llvm.CallOp(name))
    caller.body.block.add_op(func.ReturnOp())
    return caller


def add_tables(module: ModuleOp) -> None:
    """Replace those ops with LLVM's arrays, which become sections of the object file."""
    for op_name in (CONSTRUCTORS, DESTRUCTORS):
        if not (entries := _take_entries(module, op_name)):
            continue
        build = OpBuilder.at(InsertPoint.at_end(block := Block()))
        members = [
            ((index, field), value)
            for index, (priority, name) in enumerate(entries)
            for field, value in enumerate(
                (
                    build_constant(priority, build, i32),
                    build_address(name, build),
                    build(llvm.ZeroOp, type=POINTER),
                )
            )
        ]
        type = llvm.LLVMArrayType(len(entries), _ENTRY_TYPE)
        build.op(llvm.ReturnOp, [build_aggregate(type, members, build)])
        table = llvm.GlobalOp(type, op_name.replace(".mlir", ""), "appending", body=Region(block))
        module.body.block.add_op(table)
