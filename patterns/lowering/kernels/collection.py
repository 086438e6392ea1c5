"""Gathers the contents of all `gpu.module`s in one module of ordinary functions."""

import re
from dataclasses import dataclass
from itertools import count

from xdsl.dialects import func, gpu, memref
from xdsl.dialects.builtin import ModuleOp, StringAttr
from xdsl.ir import Operation
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects.errors import UnsupportedError
from vdialects.upstream.gpu.kernels import find_kernel, is_kernel
from vdialects.upstream.gpu.syntax import get_attributions
from vdialects.upstream.types import get_memref_type

from ...attributes import read_attribute
from ...builder import OpBuilder, move_region
from ...kernels import MIN_BLOCKS
from ...llvm_builder.symbols import rename_symbols
from ...runtime.linkage import is_definition
from ...symbols import get_symbol_name
from ...values import get_constant_integer
from .shared_memory import VECTOR_ALIGNMENT, build_shared_array
from .thread_ops import LaunchSizes

_MAX_NAME_LENGTH = 48
_MAX_SIZE = (1 << 31) - 1


@dataclass
class Kernel:
    function: func.FuncOp
    launches: list[gpu.LaunchFuncOp]
    sizes: LaunchSizes
    min_blocks: int | None


def _find_sizes(kernel: gpu.FuncOp, launches: list[gpu.LaunchFuncOp]) -> LaunchSizes:
    """Return the sizes on which all `launches` agree, or without any, those that are declared."""
    if not launches:
        declared = read_attribute(
            kernel.get_attr_or_prop("known_block_size") or kernel.known_block_size
        )
        return LaunchSizes(block=declared) if declared and len(declared) == 3 else LaunchSizes()
    sizes: list[int | None] = []
    for index in range(6):
        operands = (op.operands[len(op.asyncDependencies) + index] for op in launches)
        first, *others = set(map(get_constant_integer, operands))
        sizes.append(first if first and 0 < first <= _MAX_SIZE and not others else None)
    return LaunchSizes(sizes[:3], sizes[3:])


def _convert_function(op: gpu.FuncOp) -> func.FuncOp:
    """Replace `op` with a `func.func`, whose entry block still has the attributions."""
    function = func.FuncOp(op.sym_name.data, op.function_type, move_region(op.body), "private")
    function.location = op.location
    if "arg_attrs" in op.properties:
        function.properties["arg_attrs"] = op.properties["arg_attrs"]
    for block in function.body.blocks:
        if isinstance(last := block.last_op, gpu.ReturnOp):
            Rewriter.replace_op(last, func.ReturnOp(*last.operands))
    Rewriter.replace_op(op, function)
    return function


def _allocate_attributions(function: func.FuncOp, workgroup_count: int) -> None:
    entry = function.body.blocks[0]
    build = OpBuilder.at(InsertPoint.at_start(entry), function.location)
    for index, argument in enumerate(entry.args[len(function.function_type.inputs) :]):
        type = get_memref_type(argument)
        if index < workgroup_count:
            array = build_shared_array(type, function, build)
        else:
            array = build(
                memref.AllocaOp, type=type, alignment=VECTOR_ALIGNMENT, operandSegmentSizes=[0, 0]
            )
        array.name_hint = argument.name_hint
        argument.replace_all_uses_with(array)
        entry.erase_arg(argument)


def _choose_name(name: str, suffix: str, used_names: set[str]) -> str:
    """Return an unused C identifier. Its `suffix` keeps it from being a device's reserved word."""
    stem = re.sub(r"[^0-9A-Za-z_]", "_", re.sub(rf"{suffix}\d+$", "", name))[:_MAX_NAME_LENGTH]
    stem = stem if stem[:1].isalpha() else f"vd_{stem}"
    chosen = next(x for number in count() if (x := f"{stem}{suffix}{number}") not in used_names)
    used_names.add(chosen)
    return chosen


def collect_kernels(host: ModuleOp, device: ModuleOp) -> list[Kernel]:
    """Move the contents of the `gpu.module`s of `host` to `device`, and erase those modules."""
    launches: dict[Operation | None, list[gpu.LaunchFuncOp]] = {}
    for launch in (op for op in host.walk() if isinstance(op, gpu.LaunchFuncOp)):
        if launch.clusterSizeX is not None:
            raise UnsupportedError.from_op(launch, "clusters of blocks are not supported")
        launches.setdefault(find_kernel(launch), []).append(launch)
    kernels: list[Kernel] = []
    used_names, workgroup_counts = set[str](), dict[func.FuncOp, int]()
    for container in [op for op in host.ops if isinstance(op, gpu.ModuleOp)]:
        part, new_names = ModuleOp(move_region(container.body)), dict[Operation, str]()
        for op in list(part.ops):
            suffix = "_kernel" if is_kernel(op) else "_local"
            if isinstance(op, gpu.FuncOp):
                source, workgroup_count = op, len(get_attributions(op)[0])
                workgroup_counts[op := _convert_function(source)] = workgroup_count
                if is_kernel(source):
                    users = launches.get(source, [])
                    min_blocks = read_attribute(source.attributes.get(MIN_BLOCKS))
                    kernels.append(Kernel(op, users, _find_sizes(source, users), min_blocks))
            elif is_kernel(op):
                raise UnsupportedError.from_op(op, "a kernel must be a gpu.func")
            if is_definition(op):
                new_names[op] = _choose_name(get_symbol_name(op) or "", suffix, used_names)
            if isinstance(op, func.FuncOp):
                op.sym_visibility = StringAttr("private")
        rename_symbols(part, new_names)
        existing = set(map(get_symbol_name, device.ops))
        for op in [op for op in part.ops if get_symbol_name(op) not in existing]:
            device.body.block.add_op(part.body.block.detach_op(op))
        Rewriter.erase_op(container)
    for function, workgroup_count in workgroup_counts.items():
        _allocate_attributions(function, workgroup_count)
    return kernels
