"""What differs between the devices that kernels are lowered for."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from math import prod
from typing import ClassVar

from xdsl.dialects import arith, llvm
from xdsl.dialects.builtin import (
    ArrayAttr,
    DenseArrayBase,
    DictionaryAttr,
    IntAttr,
    StringAttr,
    UnitAttr,
    i16,
    i32,
    i64,
)
from xdsl.ir import Attribute, Operation, SSAValue

from vdialects.errors import InputError
from vdialects.upstream import create_op
from vdialects.upstream.gpu.attributes import NVVMTargetAttr, ROCDLTargetAttr, SPIRVTargetAttr
from vdialects.upstream.llvm.attributes import ConstantRangeAttr
from vdialects.upstream.llvm.memory import FenceOp

from ...amdgpu_lib.device import compute_wavefront_size
from ...builder import INDEX, OpBuilder
from ...cpus import get_machine_for_cpu
from ...llvm_builder.declarations import insert_declaration
from ...llvm_builder.ops import build_constant, build_gep, build_intrinsic_call
from ...llvm_builder.types import POINTER
from ...machine import Machine
from ...symbols import find_symbol, get_callee_name

GLOBAL_SPACE, SHARED_SPACE = 1, 3
DEFAULT_NVIDIA_CHIP = "sm_75"
"""The oldest chip that CUDA 13 supports. The driver compiles its PTX for any later one."""
SPIRV_CHIP = "spirv"
_NVIDIA_CHIPS = "sm_75 sm_80 sm_86 sm_87 sm_89 sm_90 sm_100 sm_120".split()
_ACQUIRE, _RELEASE = 4, 5


def create_pointer_type(space: int) -> llvm.LLVMPointerType:
    return llvm.LLVMPointerType(IntAttr(space)) if space else POINTER


def _build_register_read(name: str, limit: int | None, build: OpBuilder) -> SSAValue:
    """Call the intrinsic `name`, whose i32 result is below `limit`, and return an index."""
    template = llvm.CallIntrinsicOp(f"llvm.{name}", [], [i32])
    properties = dict(template.properties)
    if limit is not None:
        bounds = DictionaryAttr({"llvm.range": ConstantRangeAttr((32, 0, limit))})
        properties["res_attrs"] = ArrayAttr([bounds])
    (value,) = build.insert(create_op(llvm.CallIntrinsicOp, (), [i32], properties)).results
    return build(arith.IndexCastOp, build(arith.ExtUIOp, value, type=i64), type=INDEX)


def _add_string_attributes(function: llvm.FuncOp, attributes: dict[str, object]) -> None:
    pairs = (ArrayAttr([StringAttr(k), StringAttr(str(v))]) for k, v in attributes.items() if v)
    function.passthrough = ArrayAttr(pairs)


class Backend(ABC):
    """The intrinsics, address spaces and kernel attributes of one kind of device."""

    CONVENTION: ClassVar[str]
    CONSTANT_SPACE: ClassVar[int]
    PRIVATE_SPACE: ClassVar[int] = 0
    HAS_SHUFFLES: ClassVar[bool] = True
    MAX_SHARED_BYTES: ClassVar[int | None] = None
    """None if only the driver knows the limit."""
    subgroup_size = 32

    def __init__(self, machine: Machine, target: Attribute) -> None:
        self.machine, self.target = machine, target

    @abstractmethod
    def build_index(
        self, name: str, axis: int, limit: int | None, user: Operation, build: OpBuilder
    ) -> SSAValue:
        """Build the id or the size that the op `name` returns, which is below `limit`."""

    @abstractmethod
    def build_barrier(self, user: Operation, build: OpBuilder) -> None:
        """Build a barrier that orders the block's accesses to shared and to global memory."""

    def build_lane_read(
        self, word: SSAValue, lane: SSAValue, width: SSAValue, build: OpBuilder
    ) -> SSAValue:
        """Build the i32 `word` of another of the first `width` lanes, if `HAS_SHUFFLES`."""
        raise NotImplementedError

    def has_function(self, name: str) -> bool:
        """Return whether the device's compiler defines the external function `name`."""
        return False

    @abstractmethod
    def set_launch_bounds(
        self, kernel: llvm.FuncOp, block_size: Sequence[int] | None, min_blocks: int | None
    ) -> None: ...


class NvidiaBackend(Backend):
    CONVENTION, CONSTANT_SPACE, MAX_SHARED_BYTES = "ptx_kernelcc", GLOBAL_SPACE, 48 << 10
    _REGISTERS: ClassVar = {
        "gpu.thread_id": "tid",
        "gpu.block_id": "ctaid",
        "gpu.block_dim": "ntid",
        "gpu.grid_dim": "nctaid",
    }

    def build_index(
        self, name: str, axis: int, limit: int | None, user: Operation, build: OpBuilder
    ) -> SSAValue:
        register = f"nvvm.read.ptx.sreg.{self._REGISTERS[name]}.{'xyz'[axis]}"
        return _build_register_read(register, limit, build)

    def build_barrier(self, user: Operation, build: OpBuilder) -> None:
        operands = [build_constant(0, build, i32)]
        build_intrinsic_call("nvvm.barrier.cta.sync.aligned.all", operands, None, build)

    def build_lane_read(
        self, word: SSAValue, lane: SSAValue, width: SSAValue, build: OpBuilder
    ) -> SSAValue:
        unused_count = build(arith.SubiOp, build.constant(self.subgroup_size, i32), width)
        members = build(arith.ShRUIOp, build.constant(-1, i32), unused_count)
        operands = [members, word, lane, build.constant(self.subgroup_size - 1, i32)]
        return build_intrinsic_call("nvvm.shfl.sync.idx.i32", operands, i32, build)[0]

    def set_launch_bounds(
        self, kernel: llvm.FuncOp, block_size: Sequence[int] | None, min_blocks: int | None
    ) -> None:
        sizes = ",".join(map(str, block_size or ()))
        _add_string_attributes(
            kernel, {"nvvm.maxntid": sizes, "nvvm.minctasm": sizes and min_blocks}
        )


class AmdBackend(Backend):
    CONVENTION, CONSTANT_SPACE, MAX_SHARED_BYTES = "amdgpu_kernelcc", 4, 64 << 10
    PRIVATE_SPACE = 5
    _SIZE_OFFSETS: ClassVar = {"gpu.grid_dim": (0, i32), "gpu.block_dim": (12, i16)}
    """Where the x sizes lie among a kernel's implicit arguments, in code object version 5."""

    def __init__(self, machine: Machine, target: Attribute) -> None:
        super().__init__(machine, target)
        self.subgroup_size = compute_wavefront_size(machine.cpu, machine.features) or 64

    def build_index(
        self, name: str, axis: int, limit: int | None, user: Operation, build: OpBuilder
    ) -> SSAValue:
        if name not in self._SIZE_OFFSETS:
            register = "workitem" if name == "gpu.thread_id" else "workgroup"
            return _build_register_read(f"amdgcn.{register}.id.{'xyz'[axis]}", limit, build)
        pointer_type, (offset, type) = create_pointer_type(4), self._SIZE_OFFSETS[name]
        (start,) = build_intrinsic_call("amdgcn.implicitarg.ptr", [], pointer_type, build)
        index = build_constant(offset // type.size + axis, build)
        address = build_gep(start, index, type, build, inbounds=True)
        size = build(llvm.LoadOp, address, type=type, alignment=type.size)
        return build(arith.IndexCastOp, build(arith.ExtUIOp, size, type=i64), type=INDEX)

    def build_barrier(self, user: Operation, build: OpBuilder) -> None:
        build.op(FenceOp, syncscope="workgroup", ordering=_RELEASE)
        build_intrinsic_call("amdgcn.s.barrier", [], None, build)
        build.op(FenceOp, syncscope="workgroup", ordering=_ACQUIRE)

    def build_lane_read(
        self, word: SSAValue, lane: SSAValue, width: SSAValue, build: OpBuilder
    ) -> SSAValue:
        byte_offset = build(arith.MuliOp, lane, build.constant(4, i32))
        return build_intrinsic_call("amdgcn.ds.bpermute", [byte_offset, word], i32, build)[0]

    def has_function(self, name: str) -> bool:
        return name.startswith(("_Z", "__ocml_", "__ockl_"))

    def set_launch_bounds(
        self, kernel: llvm.FuncOp, block_size: Sequence[int] | None, min_blocks: int | None
    ) -> None:
        bounds = block_size and f"{prod(block_size)},{prod(block_size)}"
        attributes = {"amdgpu-flat-work-group-size": bounds, "uniform-work-group-size": "true"}
        _add_string_attributes(kernel, {**attributes})


class OpenCLBackend(Backend):
    CONVENTION, CONSTANT_SPACE, HAS_SHUFFLES = "spir_kernelcc", 2, False
    _BARRIER = "_Z7barrierj"
    _LOCAL_AND_GLOBAL_FENCE = 3
    _FUNCTIONS: ClassVar = {
        "gpu.thread_id": "get_local_id",
        "gpu.block_id": "get_group_id",
        "gpu.block_dim": "get_local_size",
        "gpu.grid_dim": "get_num_groups",
    }

    def _call_builtin(
        self, name: str, number: int, type: Attribute | None, user: Operation, build: OpBuilder
    ) -> Sequence[SSAValue]:
        if find_symbol(name, user) is None:
            signature = llvm.LLVMFunctionType([i32], type)
            declaration = insert_declaration(name, signature, user, is_pure=type is not None)
            declaration.properties["convergent"] = UnitAttr()
        call = llvm.CallOp(name, build_constant(number, build, i32), return_type=type)
        return build.insert(call).results

    def build_index(
        self, name: str, axis: int, limit: int | None, user: Operation, build: OpBuilder
    ) -> SSAValue:
        symbol = f"_Z{len(self._FUNCTIONS[name])}{self._FUNCTIONS[name]}j"
        (value,) = self._call_builtin(symbol, axis, i64, user, build)
        return build(arith.IndexCastOp, value, type=INDEX)

    def build_barrier(self, user: Operation, build: OpBuilder) -> None:
        self._call_builtin(self._BARRIER, self._LOCAL_AND_GLOBAL_FENCE, None, user, build)

    def is_barrier(self, op: Operation) -> bool:
        return get_callee_name(op) == self._BARRIER

    def has_function(self, name: str) -> bool:
        return name == self._BARRIER or name.lstrip("_Z0123456789")[:-1] in self._FUNCTIONS.values()

    def set_launch_bounds(
        self, kernel: llvm.FuncOp, block_size: Sequence[int] | None, min_blocks: int | None
    ) -> None:
        kernel.passthrough = None
        if block_size is not None:
            kernel.properties["reqd_work_group_size"] = DenseArrayBase.from_list(i32, block_size)


def create_backend(chip: str) -> Backend:
    """Return the back end for `chip`, such as `sm_90`, `gfx90a` or `spirv`."""
    if chip == SPIRV_CHIP:
        environment = "#spirv.vce<v1.2, [Kernel, Addresses, Int64], []>, #spirv.resource_limits<>"
        return OpenCLBackend(Machine("spirv64v1.2-unknown-unknown"), SPIRVTargetAttr(environment))
    if chip in _NVIDIA_CHIPS:
        machine = Machine("nvptx64-nvidia-cuda", chip)
        return NvidiaBackend(machine, NVVMTargetAttr(f'chip = "{chip}"'))
    if re.fullmatch(r"gfx\w+", chip):
        machine = get_machine_for_cpu("amdgcn-amd-amdhsa", chip)
        return AmdBackend(machine, ROCDLTargetAttr(f'chip = "{chip}"'))
    choices = ", ".join([*_NVIDIA_CHIPS, SPIRV_CHIP])
    raise InputError(f"unknown chip '{chip}'; choose from {choices}, or an AMD GPU such as gfx90a")
