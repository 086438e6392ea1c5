"""Finds which of its arrays a kernel reads and writes, and which cannot overlap."""

from collections.abc import Sequence

from xdsl.dialects import func, gpu
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue

from vdialects.upstream.types import match_memref

from ...aliases import VIEW_OPS, can_alias, find_address_receivers, find_written_arrays
from ...loop_hints import NO_ALIAS
from ...symbols import collect_referenced_names, find_symbol
from .signatures import Parameter

_ALIASING_OPS = VIEW_OPS | {"memref.extract_aligned_pointer_as_index"}
_NON_READING_OPS = frozenset(
    [
        *("affine.store", "affine.vector_store", "memref.store", "memref.dim", "memref.rank"),
        *("vector.store", "vector.maskedstore", "vector.scatter", "vector.transfer_write"),
    ]
)
_SYNCHRONIZING_OPS = frozenset(
    [
        *("gpu.barrier", "gpu.all_reduce", "gpu.shuffle", "gpu.subgroup_reduce"),
        *("memref.atomic_rmw", "memref.generic_atomic_rmw", "llvm.fence"),
    ]
)


def _is_read(array: SSAValue) -> bool:
    """Return False if `array`, its views and its address are only measured, or stored to."""
    for use in array.uses:
        op = use.operation
        if match_memref(array.type) is None:
            aliases = find_address_receivers(op)
        elif use.index == 0 and op.name in _ALIASING_OPS:
            aliases = op.results[:1]
        else:
            is_stored = op.name == "memref.store" and use.index == 0
            aliases = () if op.name in _NON_READING_OPS and not is_stored else None
        if aliases is None or any(map(_is_read, aliases)):
            return True
    return False


def _is_synchronizing(function: Operation, visited: set[str]) -> bool:
    """Return whether a thread of `function` may see what another one has written."""
    names = collect_referenced_names(function) - visited
    visited |= names
    callees = filter(None, (find_symbol(name, function) for name in names))
    return any(op.name in _SYNCHRONIZING_OPS for op in function.walk()) or any(
        _is_synchronizing(callee, visited) for callee in callees
    )


def describe_parameters(
    module: ModuleOp, kernel: func.FuncOp, launches: Sequence[gpu.LaunchFuncOp]
) -> list[Parameter]:
    arguments = kernel.body.blocks[0].args
    arrays = [argument for argument in arguments if match_memref(argument.type) is not None]
    written = find_written_arrays(module, arrays)
    # LLVM would keep the elements of a `noalias` array in registers across a barrier.
    is_synchronizing = _is_synchronizing(kernel, set())

    def is_disjoint(array: SSAValue, index: int) -> bool:
        if array in written and is_synchronizing:
            return False
        if kernel.arg_attrs and NO_ALIAS in kernel.arg_attrs.data[index].data:
            return True
        others = [x.index for x in arrays if x is not array and written & {x, array}]
        operand_lists = [launch.kernelOperands for launch in launches]
        return bool(launches) and not any(
            can_alias(operands[index], operands[other])
            for operands in operand_lists
            for other in others
        )

    parameters = [Parameter("none", is_disjoint=False)] * len(arguments)
    for array in arrays:
        effect = "_".join(["read"] * _is_read(array) + ["write"] * (array in written))
        parameters[array.index] = Parameter(effect or "none", is_disjoint(array, array.index))
    return parameters
