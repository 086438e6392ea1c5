"""Finds the arrays that kernels may use, and the ops that must therefore call the library."""

from collections import defaultdict
from collections.abc import Iterable

from xdsl.dialects import func, gpu, llvm
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue

from vdialects.errors import UnsupportedError
from vdialects.upstream.types import match_memref

from ..aliases import find_view_root
from ..runtime.escapes import EscapeAnalysis
from ..symbols import find_symbol, get_callee_name, has_body

ALLOCATIONS = ("memref.alloc", "memref.alloca", "memref.realloc")
_FREES = ("memref.dealloc", "memref.realloc")
_FOREIGN_SOURCES = ("memref.get_global", "memref.load", "builtin.unrealized_conversion_cast")


def select_arrays(values: Iterable[SSAValue]) -> list[SSAValue]:
    return [value for value in values if match_memref(value.type) is not None]


def find_defined_callee(op: Operation) -> func.FuncOp | None:
    """Return the function that `op` calls, if `op` is a call and the function has a body."""
    callee = find_symbol(get_callee_name(op), op) if isinstance(op, func.CallOp) else None
    return callee if isinstance(callee, func.FuncOp) and has_body(callee) else None


def _can_introduce_array(op: Operation) -> bool:
    is_external = isinstance(op, func.CallOp) and find_defined_callee(op) is None
    return is_external or op.name in ALLOCATIONS or op.name in _FOREIGN_SOURCES


class SharedArrays:
    def __init__(self, module: ModuleOp) -> None:
        self._has_launches = any(isinstance(op, gpu.LaunchFuncOp) for op in module.walk())
        self.arrays = self._collect_arrays(module) if self._has_launches else set[SSAValue]()
        """The arrays that a kernel may use, at the op that introduces each."""
        self.device_ops = self._collect_device_ops(module)
        """The ops that call the library, and the ops that contain or call one."""

    @staticmethod
    def _collect_arrays(module: ModuleOp) -> set[SSAValue]:
        analysis, arrays = EscapeAnalysis(module), set[SSAValue]()
        for op in filter(_can_introduce_array, module.walk()):
            for array in select_arrays(op.results):
                escapes = analysis.find_escapes(array)
                users = (use.operation for value in escapes.values for use in value.uses)
                may_return_from_c = escapes.is_captured and op.name in ALLOCATIONS
                if may_return_from_c or any(isinstance(x, gpu.LaunchFuncOp) for x in users):
                    arrays.add(array)
        return arrays

    def introduces_array(self, op: Operation) -> bool:
        return not self.arrays.isdisjoint(op.results)

    def frees_array(self, op: Operation) -> bool:
        if op.name not in _FREES or not self._has_launches:
            return False
        root = find_view_root(op.operands[0])
        is_allocation = isinstance(root.owner, Operation) and root.owner.name in ALLOCATIONS
        return not is_allocation or root in self.arrays

    def _collect_device_ops(self, module: ModuleOp) -> set[Operation]:
        callers, worklist = defaultdict[Operation, list[Operation]](list), list[Operation]()
        for op in module.walk():
            if (callee := find_defined_callee(op)) is not None:
                callers[callee].append(op)
            if op.dialect_name() == "gpu" or self.introduces_array(op) or self.frees_array(op):
                worklist.append(op)
        ops = set[Operation]()
        while worklist:
            if (op := worklist.pop()) not in ops and (parent := op.parent_op()) is not None:
                if isinstance(op, llvm.FuncOp):
                    raise UnsupportedError.from_op(op, "only a func.func can launch kernels")
                ops.add(op)
                worklist += (parent, *callers[op])
        return ops
