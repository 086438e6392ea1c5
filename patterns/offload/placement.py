"""Inserts the calls that keep each array valid where it is used, and lowers the launches.

    %T = memref.alloc()                  %T = memref.alloc(); add_allocation(%T)
    scf.for ... {                        scf.for ... {
      gpu.launch_func args(%A, %T)         bind_array(%A, READ); bind_array(%T, WRITE); launch
    }                             ==>    }
                                         use_on_host(%T, READ)
    scf.for ... { load %T[%i] }          scf.for ... { load %T[%i] }

An op that needs no call inside it gets its calls before it, so host loops have none.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

from xdsl.dialects import func, gpu, memref, scf
from xdsl.dialects.builtin import ModuleOp, NoneAttr
from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import Rewriter

from vdialects.upstream.types import get_memref_type

from ..llvm_builder.descriptor import get_element_byte_count, multiply_indices
from ..symbols import find_symbol, has_body, is_public
from .calls import CalledFunctions, SessionScope
from .discards import is_discard
from .entries import wrap_functions
from .host_accesses import HostAccessAnalysis
from .launches import get_kernel_name, lower_launch
from .library import operations, sessions
from .library.records import ARGUMENT, FOREIGN, WRITE
from .shared_arrays import ALLOCATIONS, SharedArrays, select_arrays


class Lifetime(Protocol):
    """See `lowering.allocation.allocas`."""

    @property
    def is_repeated(self) -> bool: ...
    @property
    def is_overlapping(self) -> bool: ...
    @property
    def scope_end(self) -> Operation | None: ...


def _list_nested_ops(op: Operation) -> list[Operation]:
    return [inner for region in op.regions for block in region.blocks for inner in block.ops]


class DataPlacer:
    def __init__(
        self, module: ModuleOp, lifetimes: Mapping[Operation, Lifetime], kernels: Sequence[str]
    ) -> None:
        self.module, self.lifetimes = module, lifetimes
        self.kernel_indices = {name: index for index, name in enumerate(kernels)}
        self.shared = SharedArrays(module)
        self.analysis = HostAccessAnalysis(self.shared.arrays)

    def place_data(self, *, has_device_pointers: bool) -> CalledFunctions:
        """`has_device_pointers` says whether an argument may be device memory."""
        device_ops, called = self.shared.device_ops, CalledFunctions()
        functions = [op for op in self.module.ops if isinstance(op, func.FuncOp) and has_body(op)]
        entries = [
            op
            for op in filter(is_public, functions)
            if op in device_ops or (has_device_pointers and select_arrays(op.args))
        ]
        for entry, (call, scope) in zip(entries, wrap_functions(entries, called), strict=True):
            if entry not in device_ops:
                self._prepare_host_op(call, scope)
        for function in filter(device_ops.__contains__, functions):
            ops = _list_nested_ops(function)
            self._place_in_ops(ops, SessionScope(function, called, sessions.find_session))
        return called

    def _place_in_ops(self, ops: Iterable[Operation], scope: SessionScope) -> None:
        for op in ops:
            if isinstance(op, gpu.LaunchFuncOp):
                lower_launch(op, self.kernel_indices[get_kernel_name(op)], scope.at(op))
            elif isinstance(op, gpu.WaitOp):
                scope.at(op).call_in_session(operations.finish_kernels)
                Rewriter.erase_op(op)
            elif is_discard(op):
                _lower_discard(op, scope)
            elif isinstance(op, scf.IfOp) or (op.regions and op in self.shared.device_ops):
                self._place_in_ops(_list_nested_ops(op), scope)  # An arm may never run.
            elif self.shared.introduces_array(op) or self.shared.frees_array(op):
                self._track_arrays(op, scope)
            elif op not in self.shared.device_ops:
                self._prepare_host_op(op, scope)

    def _prepare_host_op(self, op: Operation, scope: SessionScope) -> None:
        accesses, calls = self.analysis.collect_accesses(op), scope.at(op)
        if accesses.arrays and isinstance(op, memref.LoadOp | memref.StoreOp):
            array = calls.build_descriptor(op.memref)
            element = array.build_address(op.indices, calls.build, inbounds=False)
            if is_store := isinstance(op, memref.StoreOp):
                calls = scope.at(op.next_op)
            function = operations.publish_element if is_store else operations.fetch_element
            calls.call_on_array(function, op.memref, element, get_element_byte_count(array.type))
            return
        if accesses.unknown:
            calls.call_in_session(operations.use_all_on_host, accesses.unknown)
        for array, access in accesses.arrays.items():
            if access <= accesses.unknown:
                continue
            if isinstance(array, str):
                variable = find_symbol(array, op)
                assert isinstance(variable, memref.GlobalOp)
                (array,) = calls.build.insert(memref.GetGlobalOp(array, variable.type)).results
            calls.call_on_array(operations.use_on_host, array, access)

    def _track_arrays(self, op: Operation, scope: SessionScope) -> None:
        """Tell the library of the arrays that `op` frees, allocates or finds."""
        self._prepare_host_op(op, scope)
        if self.shared.frees_array(op):
            scope.at(op).call_on_array(operations.release_array, op.operands[0])
        calls = scope.at(op.next_op)
        for array in filter(self.shared.arrays.__contains__, op.results):
            view = calls.build_view(calls.build_descriptor(array))
            if isinstance(op, memref.AllocaOp):
                calls.call_in_session(operations.add_allocation, view, view)
                self._release_at_scope_ends(op, view, scope)
            elif op.name in ALLOCATIONS:
                calls.call_in_session(operations.add_allocation, view, 0)
                if op.name == "memref.realloc":
                    calls.call_on_array(operations.use_on_host, array, WRITE)
            else:
                kind = ARGUMENT if isinstance(op, memref.GetGlobalOp) else FOREIGN
                calls.call_in_session(operations.add_array, view, kind)

    def _release_at_scope_ends(self, op: Operation, owner: SSAValue, scope: SessionScope) -> None:
        """Release the arrays of the `memref.alloca` `op` wherever its memory may be freed."""
        lifetime, blocks = self.lifetimes[op], scope.function.body.blocks
        returns = [block.last_op for block in blocks if isinstance(block.last_op, func.ReturnOp)]
        ends = [lifetime.scope_end] if lifetime.scope_end else returns
        for end in (*ends, op) if lifetime.is_repeated and not lifetime.is_overlapping else ends:
            scope.at(end).call_in_session(operations.release_owned_arrays, owner)


def _lower_discard(op: Operation, scope: SessionScope) -> None:
    if isinstance(get_memref_type(op.operands[0]).layout, NoneAttr):
        array = (calls := scope.at(op)).build_descriptor(op.operands[0])
        byte_count = calls.build_word(get_element_byte_count(array.type))
        for size in array.sizes:
            byte_count = multiply_indices(byte_count, size, calls.build)
        calls.call_in_session(operations.discard_elements, array.aligned, byte_count)
    Rewriter.erase_op(op)
