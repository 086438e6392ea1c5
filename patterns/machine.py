"""The target machine description, stored in the module attribute `vd.target`."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

from xdsl.dialects.builtin import DictionaryAttr
from xdsl.ir import Operation

from vdialects.errors import InputError

from .attributes import convert_to_attribute, read_attribute
from .hardware.families import find_family, load_record
from .hardware.record import Hardware

TARGET_ATTRIBUTE = "vd.target"
IMPORTED_TRIPLE_ATTRIBUTE = "llvm.target_triple"
KIB = 1024

_GPU_ARCHITECTURES = ("amdgcn", "nvptx64", "spirv64", "genx64")
_REMOVED_KEYS = ("vector_math",)
"""Stored IR of format version 1 may have these keys, which no longer affect the code."""


def find_attribute_owner(op: Operation | None, name: str) -> Operation | None:
    """Return the nearest of `op` and its ancestors that has the attribute `name`."""
    while op is not None and name not in op.attributes:
        op = op.parent_op()
    return op


@dataclass(frozen=True)
class Machine:
    """A target description. The defaults describe a portable 128-bit machine."""

    triple: str = ""
    cpu: str = ""
    features: str = ""
    """LLVM features added to or removed from those of `cpu`, as in `+avx2,-avx512f`."""
    vector_bits: int = 128
    vector_registers: int = 16
    l1_bytes: int = 32 * KIB
    l2_bytes: int = 256 * KIB
    l3_bytes: int = 8192 * KIB
    threads: int = 1

    @property
    def architecture(self) -> str:
        name = self.triple.partition("-")[0].replace("arm64", "aarch64")
        return "spirv64" if name.startswith("spirv64") else name  # Its version is a suffix.

    @property
    def is_gpu(self) -> bool:
        return self.architecture in _GPU_ARCHITECTURES

    @property
    def is_amdgpu(self) -> bool:
        """Whether code has wavefronts, and calls ROCm's device libraries for math."""
        return self.architecture == "amdgcn"

    @property
    def is_darwin(self) -> bool:
        """Whether objects are Mach-O, and the C library is Apple's."""
        return "-darwin" in self.triple or "-macos" in self.triple

    @property
    def has_libc(self) -> bool:
        """Whether code may call the C library, for the heap, threads and failure messages."""
        return not self.is_gpu

    @property
    def has_native_float_extrema(self) -> bool:
        """Whether one instruction computes a float minimum or maximum that orders the zeros."""
        return self.architecture in ("aarch64", "amdgcn", "genx64", "nvptx64")

    @cached_property
    def hardware(self) -> Hardware:
        """The record of this CPU's family."""
        return load_record(find_family(self.architecture, self.cpu, self.vector_bits))

    @staticmethod
    def from_op(op: Operation) -> Machine:
        """Return the machine in the nearest `vd.target` at or above `op`, or the default one.

        Without a triple there, a module that was imported from LLVM IR for a GPU supplies it. Code
        that was imported for a CPU is portable, so its triple is ignored.
        """
        owner = find_attribute_owner(op, TARGET_ATTRIBUTE)
        machine = Machine() if owner is None else Machine._read_attribute(owner)
        if machine.triple or not (owner := find_attribute_owner(op, IMPORTED_TRIPLE_ATTRIBUTE)):
            return machine
        triple = str(read_attribute(owner.attributes[IMPORTED_TRIPLE_ATTRIBUTE]))
        imported = replace(machine, triple=triple)
        return imported if imported.is_gpu else machine

    @staticmethod
    def _read_attribute(owner: Operation) -> Machine:
        dictionary = owner.attributes[TARGET_ATTRIBUTE]
        if not isinstance(dictionary, DictionaryAttr):
            raise InputError.from_op(
                owner, f"{TARGET_ATTRIBUTE} must be a dictionary, got {dictionary}"
            )
        defaults = vars(Machine())
        values: dict[str, Any] = {}
        for name, attribute in dictionary.data.items():
            if name in _REMOVED_KEYS:
                continue
            if name not in defaults:
                valid_keys = ", ".join(defaults)
                raise InputError.from_op(
                    owner, f"{TARGET_ATTRIBUTE} has no '{name}'; it has {valid_keys}"
                )
            value = values[name] = read_attribute(attribute)
            if type(value) is not type(defaults[name]) or (isinstance(value, int) and value < 1):
                expected = "a string" if isinstance(defaults[name], str) else "a positive integer"
                raise InputError.from_op(
                    owner, f"{TARGET_ATTRIBUTE}: {name} must be {expected}, got {attribute}"
                )
        machine = Machine(**values)
        if machine.vector_bits not in (64, 128, 256, 512, 1024):
            raise InputError.from_op(
                owner,
                f"{TARGET_ATTRIBUTE}: vector_bits must be a power of two from 64 to 1024, "
                f"got {machine.vector_bits}",
            )
        return machine

    def write_attribute(self, module: Operation) -> None:
        """Store this machine in the `vd.target` attribute of `module`."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        module.attributes[TARGET_ATTRIBUTE] = DictionaryAttr(
            {name: convert_to_attribute(value) for name, value in values.items() if value != ""}
        )
