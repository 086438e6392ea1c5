"""Reads from a lowered module the AMD GPU that it is for, and the options of its libraries."""

from dataclasses import dataclass

from xdsl.dialects import llvm
from xdsl.dialects.builtin import ArrayAttr, IntegerAttr, ModuleOp, i8, i32, i64
from xdsl.utils.hints import isa

from vdialects.errors import InputError
from vdialects.upstream.llvm.attributes import ModuleFlag, ModuleFlagAttr
from vdialects.upstream.llvm.symbols import SYMBOL_KEYWORDS, ModuleFlagsOp

from ...patterns.amdgpu_lib.device import (
    compute_wavefront_size,
    get_cpu_and_features,
    has_flush_to_zero_mode,
)
from ...patterns.cpus import get_machine_for_cpu
from ...patterns.llvm_builder.attributes import get_attribute_value
from ...patterns.machine import Machine
from ...patterns.symbols import has_body
from ..codegen.kernel_metadata import collect_kernels

# The latest version that ROCm 5 supports.
_DEFAULT_CODE_OBJECT_VERSION = 500
_CONSTANT_ADDRESS_SPACE = 4
_PROTECTED_VISIBILITY = IntegerAttr(SYMBOL_KEYWORDS["visibility_"].index("protected"), i64)
_VERSION_FLAG = "amdhsa_code_object_version"


def find_module_flag(module: ModuleOp, key: str) -> ModuleFlag | None:
    for flag in (flag for op in module.ops if isinstance(op, ModuleFlagsOp) for flag in op.flags):
        if isinstance(flag, ModuleFlagAttr) and flag.data.key == key:
            return flag.data
    return None


def _find_code_object_version(module: ModuleOp) -> int | None:
    flag = find_module_flag(module, _VERSION_FLAG)
    return flag.value.value.data if flag and isa(flag.value, IntegerAttr) else None


def add_default_code_object_version(module: ModuleOp) -> None:
    """Add the module flag for the version, unless `module` has it."""
    if _find_code_object_version(module) is not None:
        return
    flags_op = next((op for op in module.ops if isinstance(op, ModuleFlagsOp)), None)
    if flags_op is None:
        flags_op = ModuleFlagsOp.create(properties={"flags": ArrayAttr([])})
        module.body.block.add_op(flags_op)
    flag = ModuleFlag("error", _VERSION_FLAG, IntegerAttr(_DEFAULT_CODE_OBJECT_VERSION, i32))
    flags_op.flags = ArrayAttr([*flags_op.flags, ModuleFlagAttr(flag)])


@dataclass(frozen=True)
class Device:
    """The GPU that a module's kernels target, and the math options of the device libraries."""

    triple: str
    cpu: str
    features: str
    kernels: tuple[str, ...]
    wavefront_size: int
    flushes_subnormals: bool
    is_finite_only: bool
    code_object_version: int

    @staticmethod
    def from_module(module: ModuleOp) -> Device:
        """Return the device that `module`, which must be in the LLVM dialect, targets."""
        machine = Machine.from_op(module)
        functions = [op for op in module.ops if isinstance(op, llvm.FuncOp) and has_body(op)]
        cpu_names = [
            machine.cpu,
            *(get_attribute_value(function, "target_cpu") for function in functions),
        ]
        cpu = get_machine_for_cpu(machine.triple, next(filter(None, cpu_names), "")).cpu
        wavefront_sizes: set[int] = set()
        for function in functions:
            function_cpu, features = get_cpu_and_features(function)
            if function_cpu not in ("", cpu):
                raise InputError.from_op(
                    function, f"is compiled for {function_cpu}, not {cpu}; give Clang -mcpu={cpu}"
                )
            wavefront_sizes.add(size := compute_wavefront_size(cpu, features) or 64)
            if len(wavefront_sizes) > 1:
                message = (
                    f"wavefront size is {size}, but earlier functions use "
                    f"{min(wavefront_sizes - {size})}"
                )
                raise InputError.from_op(function, message)
        return Device(
            machine.triple,
            cpu,
            machine.features,
            tuple(kernel.sym_name.data for kernel in collect_kernels(module)),
            min(wavefront_sizes, default=64),
            all(has_flush_to_zero_mode(function, in_f32=True) for function in functions),
            all(
                get_attribute_value(f, f"no_{kind}_fp_math")
                for f in functions
                for kind in ("nans", "infs")
            ),
            _find_code_object_version(module) or _DEFAULT_CODE_OBJECT_VERSION,
        )

    def build_control_constants(self) -> ModuleOp:
        """Return a module of the `__oclc_*` constants that select code in ROCm's libraries."""
        generation, minor, stepping = int(self.cpu[3:-2]), int(self.cpu[-2]), int(self.cpu[-1], 16)
        values = {
            "ABI_version": (self.code_object_version, i32),
            "ISA_version": (generation * 1000 + minor * 100 + stepping, i32),
            "correctly_rounded_sqrt32": (True, i8),
            "daz_opt": (self.flushes_subnormals, i8),
            "finite_only_opt": (self.is_finite_only, i8),
            "unsafe_math_opt": (False, i8),
            "wavefrontsize64": (self.wavefront_size == 64, i8),
            "wavefrontsize_log2": (self.wavefront_size.bit_length() - 1, i32),
        }
        module = ModuleOp([])
        for name, (number, type) in values.items():
            value = IntegerAttr(int(number), type)
            constant = llvm.GlobalOp(
                type, f"__oclc_{name}", "linkonce_odr", _CONSTANT_ADDRESS_SPACE, True, value=value
            )
            constant.properties["visibility_"] = _PROTECTED_VISIBILITY
            module.body.block.add_op(constant)
        return module
