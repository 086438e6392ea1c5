"""The pass `vd-lower-kernels`."""

from collections.abc import Mapping
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects import gpu, llvm
from xdsl.dialects.builtin import (
    ArrayAttr,
    ModuleOp,
    StringAttr,
    SymbolRefAttr,
    UnitAttr,
)
from xdsl.ir import Attribute, Operation
from xdsl.passes import ModulePass
from xdsl.rewriter import Rewriter

from vdialects.errors import UnsupportedError
from vdialects.upstream import create_op
from vdialects.upstream.gpu.kernels import KERNEL
from vdialects.upstream.llvm.attributes import create_convention_attr
from vdialects.upstream.llvm.symbols import FuncOp
from vdialects.xdsl_internals import set_op_class

from ...amdgpu_lib.passes import RAISE_DECLARED_PASS
from ...builder import move_region
from ...checks import CHECKED, is_checked
from ...cpus import get_machine_for_cpu
from ...device import CUDA, OPENCL, get_device
from ...kernels import CAN_FAIL, FAILURES, KERNEL_MODULE, REQUIREMENTS
from ...kernels.outlining import outline_kernels
from ...machine import Machine
from ...symbols import collect_referenced_names, get_callee_name, get_symbol_name
from ..to_llvm import expand_scops, lower_device_ops
from . import arithmetic, inlining, shared_memory
from .backends import (
    DEFAULT_NVIDIA_CHIP,
    SPIRV_CHIP,
    Backend,
    OpenCLBackend,
    create_backend,
)
from .collection import Kernel, collect_kernels
from .effects import describe_parameters
from .failures import FailureTable
from .opencl import barriers, branches, legalization, wide_products
from .signatures import SignatureConverter
from .thread_ops import lower_thread_ops

_DEFAULT_CHIPS = {CUDA: DEFAULT_NVIDIA_CHIP, OPENCL: SPIRV_CHIP}


def _convert_signature(device: ModuleOp, kernel: Kernel) -> None:
    """Convert the parameters of `kernel`, and update its launches."""
    function = kernel.function
    parameters = describe_parameters(device, function, kernel.launches)
    (converter := SignatureConverter(function, parameters)).convert_kernel()
    has_dynamic_memory = shared_memory.lower_dynamic_memory(function)
    symbol = SymbolRefAttr(KERNEL_MODULE, [function.sym_name])
    for index, launch in enumerate(kernel.launches):
        size = launch.dynamicSharedMemorySize if has_dynamic_memory else None
        if has_dynamic_memory and size is None:
            message = "needs a dynamic_shared_memory_size for its gpu.dynamic_shared_memory"
            raise UnsupportedError.from_op(launch, message)
        kernel.launches[index] = converter.convert_launch(launch, symbol, size)


def _erase_unused_symbols(device: ModuleOp, kernels: Mapping[str, Operation]) -> None:
    symbols = {get_symbol_name(op): op for op in device.ops}
    used, worklist = set[str | None](kernels), list(kernels.values())
    while worklist:
        names = collect_referenced_names(worklist.pop()) - used
        used |= names
        worklist += (symbols[name] for name in names if name in symbols)
    for op in [op for op in device.ops if get_symbol_name(op) not in used]:
        Rewriter.erase_op(op)


def _reject_external_calls(function: Operation, backend: Backend) -> None:
    for op in function.walk():
        if isinstance(op, llvm.CallOp) and not backend.has_function(name := get_callee_name(op)):
            callee = f"the external function @{name}" if name else "through a pointer"
            raise UnsupportedError.from_op(op, f"a kernel cannot call {callee}")


def _finish_kernels(
    device: ModuleOp, kernels: Mapping[str, Kernel], shared_sizes: dict[str, int], backend: Backend
) -> dict[str, Attribute]:
    """Complete the lowered `kernels`, and return the attributes that describe them to the host."""
    arithmetic.legalize_arithmetic(device)
    inlining.reject_dynamic_allocas(device)
    functions = {
        name: op for name, op in inlining.collect_definitions(device).items() if name in kernels
    }
    inlining.link_and_inline(device, functions.values(), arithmetic.SOURCES)
    failures = FailureTable(device)
    for name, function in functions.items():
        kernel = kernels[name]
        inlining.erase_unreachable_blocks(function)
        failure_blocks = failures.lower_checks(function)
        for launch in kernel.launches if failure_blocks else ():
            launch.attributes[CAN_FAIL] = UnitAttr()
        if isinstance(backend, OpenCLBackend):
            branches.expand_switches(function)
            barriers.exit_blocks_together(function, failure_blocks, backend)
        inlining.hoist_allocas(function)
        _reject_external_calls(function, backend)
        shared_memory.check_shared_size(function, shared_sizes, backend)
        function.linkage, function.attributes[KERNEL] = llvm.LinkageAttr("external"), UnitAttr()
        set_op_class(function, FuncOp)  # xDSL's class knows no convention of a kernel.
        function.properties["CConv"] = create_convention_attr(backend.CONVENTION)
        backend.set_launch_bounds(function, kernel.sizes.constant_block, kernel.min_blocks)
    _erase_unused_symbols(device, functions)
    shared_memory.assign_address_spaces(device, shared_sizes, backend)
    attributes: dict[str, Attribute] = {FAILURES: ArrayAttr(map(StringAttr, failures.numbers))}
    if isinstance(backend, OpenCLBackend):
        requirements = legalization.legalize_kernels(device, list(functions.values()))
        attributes[REQUIREMENTS] = ArrayAttr(map(StringAttr, sorted(requirements)))
        _erase_unused_symbols(device, functions)
    return attributes


def _choose_chip(host: ModuleOp, container: Operation) -> str:
    machine = Machine.from_op(host)
    if machine.is_amdgpu:
        return get_machine_for_cpu(machine.triple, machine.cpu).cpu
    if (chip := _DEFAULT_CHIPS.get(get_device(host))) is None:
        hint = 'pass device="cuda" or "opencl", or --device'
        raise UnsupportedError.from_op(container, f"a kernel cannot run on the CPU; {hint}")
    return chip


def lower_kernels(host: ModuleOp, chip: str = "") -> gpu.ModuleOp | None:
    """Lower all kernels into one `gpu.module`, and return it. Return None without any kernel."""
    expand_scops(host)
    outline_kernels(host)
    containers = [op for op in host.ops if isinstance(op, gpu.ModuleOp)]
    if not containers or FAILURES in containers[0].attributes:
        return next(iter(containers), None)
    backend, device = create_backend(chip or _choose_chip(host, containers[0])), ModuleOp([])
    backend.machine.write_attribute(device)
    if is_checked(host):
        device.attributes[CHECKED] = UnitAttr()
    kernels = collect_kernels(host, device)
    shared_memory.reject_allocations(device)
    RAISE_DECLARED_PASS.apply(Context(), device)
    for kernel in kernels:
        _convert_signature(device, kernel)
    lower_thread_ops(device, {kernel.function: kernel.sizes for kernel in kernels}, backend)
    if isinstance(backend, OpenCLBackend):
        wide_products.split_wide_products(device)
    shared_sizes = shared_memory.collect_shared_arrays(device)
    by_name = {kernel.function.sym_name.data: kernel for kernel in kernels}
    lower_device_ops(device)
    attributes = _finish_kernels(device, by_name, shared_sizes, backend)
    device.attributes.pop(CHECKED, None)
    container = create_op(
        gpu.ModuleOp,
        properties={"sym_name": StringAttr(KERNEL_MODULE), "targets": ArrayAttr([backend.target])},
        attributes=device.attributes | attributes,
        regions=[move_region(device.body)],
        location=containers[0].location,
    )
    assert isinstance(container, gpu.ModuleOp)
    host.body.block.add_op(container)
    return container


@dataclass(frozen=True)
class LowerKernelsPass(ModulePass):
    """Outline the launches, and lower all kernels to the LLVM dialect in one `gpu.module`."""

    name = "vd-lower-kernels"
    chip: str = ""
    """Such as `sm_90`, `gfx90a` or `spirv`. The default follows from the module's `vd.device`."""

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        lower_kernels(op, self.chip)
