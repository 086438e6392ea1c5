"""Compiles a module's kernels to PTX, SPIR-V or an AMD code object."""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ArrayAttr, ModuleOp
from xdsl.passes import ModulePass
from xdsl.rewriter import Rewriter

from vdialects.upstream.gpu.attributes import DeviceObject, ObjectAttr
from vdialects.upstream.gpu.kernels import BinaryOp

from ...patterns.attributes import read_attribute
from ...patterns.builder import move_region
from ...patterns.kernels import FAILURES, REQUIREMENTS
from ...patterns.lowering.kernels.passes import lower_kernels
from ...patterns.machine import Machine
from ...patterns.offload.host_ops import expand_host_ops
from ..codegen.emitter import Emitter
from ..codegen.llvm_worker import CodeRequest
from ..codegen.subprocesses import compile_in_subprocess
from .amdgpu import AmdgpuTarget
from .amdgpu_device import add_default_code_object_version
from .llvm_ir import emit_lowered_module


def _generate_object(device: ModuleOp) -> tuple[str, bytes]:
    """Return the format and the bytes of the compiled `device`, which holds lowered kernels."""
    machine = Machine.from_op(device)
    if machine.is_amdgpu:
        add_default_code_object_version(device)
        return "bin", AmdgpuTarget(machine).emit_object(device)
    is_ptx = machine.architecture == "nvptx64"
    text = emit_lowered_module(device, Emitter())
    request = CodeRequest(text, machine.triple, machine.cpu, machine.features, assembly=is_ptx)
    # The driver optimises SPIR-V. LLVM's passes would create types that SPIR-V lacks.
    request = request._replace(speed_level=3 if is_ptx else 0, parses_with_layout=True)
    return "assembly" if is_ptx else "bin", compile_in_subprocess(request)


def compile_kernels(module: ModuleOp, chip: str = "") -> None:
    """Replace the launches and the `gpu.module`s of `module` with calls into one `gpu.binary`."""
    expand_host_ops(module)
    if (container := lower_kernels(module, chip)) is None:
        return
    device = ModuleOp(move_region(container.body), dict(container.attributes))
    device.location = container.location
    (target,) = read_attribute(container.properties["targets"])
    compiled = ObjectAttr(DeviceObject(target, *_generate_object(device)))
    binary = BinaryOp.create(
        properties={"sym_name": container.sym_name, "objects": ArrayAttr([compiled])},
        attributes={k: v for k, v in device.attributes.items() if k in (FAILURES, REQUIREMENTS)},
        location=container.location,
    )
    Rewriter.replace_op(container, binary)


@dataclass(frozen=True)
class CompileKernelsPass(ModulePass):
    """Outline, lower and compile all kernels, and replace them with one `gpu.binary`."""

    name = "vd-compile-kernels"
    chip: str = ""
    """Such as `sm_90`, `gfx90a` or `spirv`. The default follows from the module's `vd.device`."""

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        compile_kernels(op, self.chip)
