"""Compiles a module for an AMD GPU: to assembly, or to a code object with ROCm's libraries."""

from collections.abc import Mapping

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp

from vdialects.errors import InputError

from ...patterns.amdgpu_lib.passes import RAISE_DECLARED_PASS
from ...patterns.lowering.kernels.passes import lower_kernels
from ..codegen.emitter import Emitter
from ..codegen.kernel_metadata import KERNEL_CONVENTION, UNKNOWN_LANGUAGE
from ..codegen.llvm_worker import CodeRequest
from ..codegen.subprocesses import compile_in_subprocess
from .amdgpu_device import Device, add_default_code_object_version
from .base import BaseTarget
from .llvm_ir import emit_lowered_module
from .rocm import find_device_libraries, find_linker, link_code_object


def compile_for_device(device: Device, text: str, *, link: bool, assembly: bool) -> bytes:
    """Compile the LLVM IR in `text` to assembly or the linker's input. `link` adds ROCm's code."""
    request = CodeRequest(
        text + UNKNOWN_LANGUAGE,
        device.triple,
        device.cpu,
        device.features,
        assembly,
        speed_level=2,
        transforms_loops=True,
        parses_with_layout=True,
        # LLVM's own folding of library calls changes results, such as those of pow(-0, 0.5).
        global_options=["-amdgpu-simplify-libcall=false"],
        library_paths=[str(path) for path in find_device_libraries()] if link else [],
        library_text=Emitter().emit_module(device.build_control_constants()),
        kernels=device.kernels,
        defers_inline_assembly=True,
    )
    return compile_in_subprocess(request)


class _AmdgpuEmitter(Emitter):
    """Omits `nobuiltin`, which keeps LLVM from finding the hidden arguments that a callee needs.

    LLVM knows no C library for this target, and `compile_for_device` turns off its OpenCL folds.
    """

    has_builtins = False


class AmdgpuTarget(BaseTarget):
    """An AMD GPU. Without a CPU name in the machine, the module's functions name it."""

    def lower_module(self, module: ModuleOp) -> None:
        if (kernels := lower_kernels(module)) is not None:  # A code object has no host code.
            kernels.detach()
            module.body.detach_block(module.body.block)
            kernels.body.move_blocks(module.body)
        # Clang and ROCm disagree on one name of `sincos`, and the op is lowered to another.
        RAISE_DECLARED_PASS.apply(Context(), module)
        super().lower_module(module)
        add_default_code_object_version(module)

    def emit_llvm_ir(self, module: ModuleOp) -> str:
        return emit_lowered_module(module, _AmdgpuEmitter(self.machine.cpu, self.machine.features))

    def emit_assembly(self, module: ModuleOp) -> str:
        """Return the assembly of `module`, in which the calls to ROCm's libraries remain."""
        device, text = Device.from_module(module), self.emit_llvm_ir(module)
        return compile_for_device(device, text, link=False, assembly=True).decode()

    def emit_object(self, module: ModuleOp, aliases: Mapping[str, str] = {}) -> bytes:
        """Return the kernels of `module` as a shared object that ROCm can load."""
        linker, device = find_linker(), Device.from_module(module)
        if not device.kernels:
            raise InputError.from_op(
                module, f"has no kernel: none is an llvm.func with {KERNEL_CONVENTION}"
            )
        code = compile_for_device(device, self.emit_llvm_ir(module), link=True, assembly=False)
        return link_code_object(linker, code, device.cpu)
