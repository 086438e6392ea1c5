"""Recovers what MLIR's importer drops from Clang's AMD kernels, where the remaining IR implies it.

A module is refused if a launch needs something that the IR does not determine.
"""

import re
from collections.abc import Iterator, Sequence

from xdsl.dialects import llvm
from xdsl.dialects.builtin import ModuleOp, StringAttr, UnitAttr
from xdsl.ir import Operation, SSAValue, Use

from vdialects.errors import UnsupportedError
from vdialects.upstream.llvm.branches import get_successor_edges

from ...patterns.runtime.linkage import is_definition
from ...patterns.symbols import find_symbol, get_callee_name, get_symbol_name, has_body
from ..codegen.kernel_metadata import (
    ACCESS,
    BASE_TYPE,
    HANDLE_SECTION,
    PRINTF_FORMATS,
    QUALIFIERS,
    TYPE,
    collect_kernels,
    get_argument_attributes,
    set_argument_attributes,
)
from .amdgpu_device import find_module_flag

PRINTF_ALLOCATOR = "__printf_alloc"
"""LLVM replaces `printf` by a call of this function, and moves the format to metadata."""

_GLOBAL_ADDRESS_SPACES = (1, 4)
_ACCESS_QUALIFIERS = {"ro": "read_only", "wo": "write_only", "rw": "read_write"}
_IMAGE_FUNCTION = re.compile(
    r"_Z\d+(?:read|write|get)_image[a-z_]*\d+ocl_(image[123]d[a-z_]*?)_(ro|wo|rw)(11ocl_sampler)?"
)
_PIPE_FUNCTION = re.compile(
    r"__(?:(?:work_group_|sub_group_)?(?:reserve_|commit_))?(read|write)_pipe(?:_\d+)*"
    r"|__get_pipe_(?:num|max)_packets_(ro|wo)"
)
_CAST = "llvm.addrspacecast"
_HINT = "give Clang's .ll file to vd-build --metadata, or to the pass vd-import-metadata, or write"


def get_producer(module: ModuleOp) -> str:
    """Return the name and version of the compiler that made `module`, or "" if it has none."""
    ident = module.attributes.get("llvm.ident")
    return ident.data if isinstance(ident, StringAttr) else ""


def _is_hip(module: ModuleOp) -> bool:
    return find_module_flag(module, "amdgpu_printf_kind") is not None or any(
        (get_symbol_name(op) or "").startswith("__hip_cuid_") for op in module.ops
    )


def _collect_slot_loads(address: SSAValue) -> list[SSAValue]:
    """Return the values that are loaded from `address`, if it is an alloca or a cast of one."""
    if isinstance(cast := address.owner, Operation) and cast.name == _CAST:
        address = cast.operands[0]
    if not isinstance(address.owner, llvm.AllocaOp):
        return []
    users = [use.operation for use in address.uses]
    users += [use.operation for op in users if op.name == _CAST for use in op.results[0].uses]
    return [op.results[0] for op in users if op.name == "llvm.load"]


def _collect_copies(use: Use[SSAValue]) -> Sequence[SSAValue]:
    """Return the values that the operand `use` may be copied to."""
    op = use.operation
    if op.name == "llvm.select":
        return op.results
    if op.name == "llvm.store" and use.index == 0:  # Unoptimised code keeps it in a slot.
        return _collect_slot_loads(op.operands[1])
    if (callee := find_symbol(get_callee_name(op), op)) is not None and has_body(callee):
        return callee.regions[0].blocks[0].args[use.index : use.index + 1]
    return [
        parameter
        for block, arguments in get_successor_edges(op)
        for parameter, argument in zip(block.args, arguments, strict=True)
        if argument is op.operands[use.index]
    ]


def _walk_uses(argument: SSAValue) -> Iterator[Use[SSAValue]]:
    """Yield the uses of `argument` and of its copies, also in the functions that receive it."""
    worklist, visited = [argument], {argument}
    while worklist:
        for use in worklist.pop().uses:
            yield use
            copies = [copy for copy in _collect_copies(use) if copy not in visited]
            visited.update(copies)
            worklist += copies


def _describe_operand(use: Use[SSAValue]) -> dict[str, str] | None:
    """Return the argument attributes that `use` implies, or None.

    A load implies nothing: Clang may have inlined a library function that reads from a handle.
    """
    callee = get_callee_name(use.operation)
    if image := _IMAGE_FUNCTION.match(callee):
        if use.index == 0:
            return {TYPE: f"{image[1]}_t", ACCESS: _ACCESS_QUALIFIERS[image[2]]}
        return {TYPE: "sampler_t"} if use.index == 1 and image[3] else None
    if use.index == 0 and (pipe := _PIPE_FUNCTION.fullmatch(callee)):
        access = f"{pipe[1]}_only" if pipe[1] else _ACCESS_QUALIFIERS[pipe[2]]
        return {QUALIFIERS: "pipe", ACCESS: access}
    if use.index == 0 and callee.startswith("__enqueue_kernel"):
        return {TYPE: "queue_t"}
    return None


def _recover_argument_kinds(kernel: llvm.FuncOp, *, is_opencl: bool) -> None:
    """Mark the images, samplers, pipes and queues, which are pointers like any buffer."""
    arguments = get_argument_attributes(kernel)
    for index, (value, attributes) in enumerate(
        zip(kernel.body.blocks[0].args, arguments, strict=True)
    ):
        is_pointer = isinstance(value.type, llvm.LLVMPointerType)
        if not is_pointer or attributes.keys() & {TYPE, BASE_TYPE, QUALIFIERS}:
            continue
        # Clang gives these to the pointers of the source, and never to a handle.
        if attributes.keys() & {"llvm.noundef", "llvm.align", "llvm.byref"}:
            continue
        if fields := next(filter(None, map(_describe_operand, _walk_uses(value))), None):
            arguments[index] = {**{key: StringAttr(v) for key, v in fields.items()}, **attributes}
            set_argument_attributes(kernel, arguments)
        elif is_opencl:
            raise UnsupportedError.from_op(
                kernel,
                f"argument {index} of @{kernel.sym_name.data} may be an image, a sampler, a pipe "
                f"or a queue, and mlir-translate dropped its type; {_HINT} {TYPE} on the argument",
            )


def _mark_host_variables(module: ModuleOp, *, is_hip: bool) -> None:
    """Keep LLVM from folding the initial value of a variable that the host may overwrite."""
    for op in module.ops:
        if not isinstance(op, llvm.GlobalOp) or not is_definition(op):
            continue
        is_visible = op.linkage.linkage.data not in ("internal", "private")
        is_device_variable = is_visible and op.addr_space.value.data in _GLOBAL_ADDRESS_SPACES
        if (is_hip and is_device_variable) or op.section == StringAttr(HANDLE_SECTION):
            op.properties["externally_initialized"] = UnitAttr()


def collect_printf_calls(module: ModuleOp) -> list[Operation]:
    """Return the calls that allocate a record in the printf buffer."""
    if find_symbol(PRINTF_ALLOCATOR, module) is None:
        return []
    return [op for op in module.walk() if get_callee_name(op) == PRINTF_ALLOCATOR]


def recover_kernel_metadata(module: ModuleOp) -> None:
    """Add the attributes that the lowered `module` implies, or refuse it if a launch needs more."""
    if not module.attributes.get(PRINTF_FORMATS):
        for call in collect_printf_calls(module):
            raise UnsupportedError.from_op(
                call,
                f"mlir-translate dropped the format of this printf; {_HINT} {PRINTF_FORMATS} "
                "on the module",
            )
    is_hip = _is_hip(module)
    _mark_host_variables(module, is_hip=is_hip)
    for op in module.walk():
        if isinstance(op, llvm.InlineAsmOp):  # As in Clang, since it may read other lanes.
            op.properties["convergent"] = UnitAttr()
    for kernel in collect_kernels(module):
        body = find_symbol(f"__clang_ocl_kern_imp_{kernel.sym_name.data}", module)
        is_from_clang = body is not None or "clang" in get_producer(module)
        _recover_argument_kinds(kernel, is_opencl=is_from_clang and not is_hip)
