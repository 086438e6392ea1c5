"""Copies the functions and the globals that device code uses into its `gpu.module`.

A global that the program may write exists once, on the host. Device code receives it as an array.
"""

from math import prod

from xdsl.dialects import func, gpu, memref
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, ModuleOp, StringAttr
from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects.errors import UnsupportedError
from vdialects.upstream.gpu.attributes import is_workgroup_type

from ..aliases import find_written_arrays
from ..builder import OpBuilder
from ..llvm_builder.descriptor import get_element_byte_count
from ..symbols import collect_referenced_names, get_callee_name, get_symbol_name, is_public

_MAX_CONSTANT_BYTES = 32 << 10
"""The total size of the copied constants. OpenCL guarantees 64 KiB, and math tables need some."""


class DependencyCopier:
    """Copies symbols of `module` to `target` on demand."""

    def __init__(self, module: ModuleOp, target: gpu.ModuleOp) -> None:
        self.target = target
        self.symbols = {name: op for op in module.ops if (name := get_symbol_name(op))}
        self.copied: set[str] = set()
        self.remaining_bytes = _MAX_CONSTANT_BYTES
        self._is_embedded: dict[str, bool] = {}
        arrays = [op for op in module.walk() if isinstance(op, memref.GetGlobalOp)]
        constants = [op for op in arrays if "constant" in self._get_global(op).properties]
        written = find_written_arrays(module, [op.memref for op in constants])
        self.written = {op.name_.string_value() for op in constants if op.memref in written}

    def _get_global(self, op: memref.GetGlobalOp) -> Operation:
        return self.symbols.get(op.name_.string_value(), op)

    def is_embedded(self, op: Operation) -> bool:
        """Return whether `op` reads a global of which the device has its own copy."""
        if not isinstance(op, memref.GetGlobalOp):
            return False
        if (name := op.name_.string_value()) not in self._is_embedded:
            definition = self.symbols[name]
            assert isinstance(definition, memref.GlobalOp)
            size = prod(definition.type.get_shape()) * get_element_byte_count(definition.type)
            is_constant = {"constant", "initial_value"} <= definition.properties.keys()
            is_small = is_constant and name not in self.written and size <= self.remaining_bytes
            self.remaining_bytes -= size * is_small
            self._is_embedded[name] = is_small or is_workgroup_type(definition.type)
        return self._is_embedded[name]

    def _collect_host_globals(self, scope: Operation) -> list[memref.GetGlobalOp]:
        """Return one op for each host global that `scope` or its transitive callees use."""
        found, visited, worklist = dict[str, memref.GetGlobalOp](), {scope}, [scope]
        while worklist:
            for op in worklist.pop().walk():
                if isinstance(op, memref.GetGlobalOp) and not self.is_embedded(op):
                    found[op.name_.string_value()] = op
                elif (callee := self.symbols.get(get_callee_name(op))) and callee not in visited:
                    visited.add(callee)
                    worklist.append(callee)
        return [found[name] for name in sorted(found)]

    def _pass_globals(self, scope: Operation, arrays: dict[str, SSAValue]) -> None:
        """Make the ops of `scope` use `arrays` for the host's globals, and pass them to callees."""
        for op in list(scope.walk()):
            if isinstance(op, memref.GetGlobalOp) and not self.is_embedded(op):
                Rewriter.replace_op(op, (), [arrays[op.name_.string_value()]])
            elif isinstance(op, func.CallOp):
                used = self._collect_host_globals(self.symbols[get_callee_name(op)])
                op.set_operands([*op.operands, *(arrays[x.name_.string_value()] for x in used)])

    def hoist_globals(self, launch: gpu.LaunchOp) -> None:
        """Make `launch` capture the host globals that it or its callees use."""
        build = OpBuilder.at(InsertPoint.before(launch), launch.location)
        arrays: dict[str, SSAValue] = {
            op.name_.string_value(): build.insert(op.clone()).results[0]
            for op in self._collect_host_globals(launch)
        }
        if arrays:
            self._pass_globals(launch, arrays)

    def _copy_function(self, function: func.FuncOp) -> func.FuncOp:
        copy, used = function.clone(), self._collect_host_globals(function)
        copy.sym_visibility = StringAttr("private")
        if used:
            entry = copy.body.blocks[0]
            arrays: dict[str, SSAValue] = {
                op.name_.string_value(): entry.insert_arg(op.memref.type, len(entry.args))
                for op in used
            }
            copy.function_type = copy.function_type.from_lists(
                entry.arg_types, copy.function_type.outputs.data
            )
            if copy.arg_attrs is not None:
                copy.arg_attrs = ArrayAttr([*copy.arg_attrs, *[DictionaryAttr({})] * len(used)])
            self._pass_globals(copy, arrays)
        return copy

    def copy_dependencies(self, scope: Operation) -> None:
        """Copy the symbols that `scope` refers to, directly or not."""
        for name in sorted(collect_referenced_names(scope) & self.symbols.keys()):
            if name in self.copied:
                continue
            self.copied.add(name)
            symbol = self.symbols[name]
            if symbol.name == "llvm.mlir.global" and "constant" not in symbol.properties:
                message = f"device code cannot use the host's global @{name}; use a memref.global"
                raise UnsupportedError.from_op(symbol, message)
            copy = (
                self._copy_function(symbol) if isinstance(symbol, func.FuncOp) else symbol.clone()
            )
            self.target.body.block.add_op(copy)
            self.copy_dependencies(copy)

    def erase_unused_originals(self, module: ModuleOp) -> None:
        """Erase the private functions that only device code called."""
        originals = (self.symbols[name] for name in self.copied)
        unused = {op for op in originals if isinstance(op, func.FuncOp) and not is_public(op)}
        users = [op for op in module.ops if op not in unused and op is not self.target]
        while users:
            names = set[str]().union(*map(collect_referenced_names, users))
            users = [op for op in unused if get_symbol_name(op) in names]
            unused.difference_update(users)
        for op in unused:
            Rewriter.erase_op(op)
