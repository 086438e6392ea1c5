"""The hardware parameters of the supported Intel GPUs."""

from dataclasses import dataclass
from typing import Literal

from ..errors import InputError


@dataclass(frozen=True)
class Device:
    name: str
    register_bytes: int
    i64_support: Literal["native", "partial", "emulated"]
    """With partial support, 64-bit lanes can be moved but not multiplied."""
    has_add64: bool
    has_f64: bool
    has_fused_eus: bool
    has_packed_floats: bool = True
    aligns_float_operands: bool = False
    """Float and 64-bit instructions need each source lane at its destination's byte offset."""
    max_simd_width: int = 32

    @property
    def operand_bytes(self) -> int:
        """Return the maximum size of an operand, which may span two registers."""
        return 2 * self.register_bytes


DEVICES = {
    device.name: device
    for device in (
        Device("skl", 32, "native", has_add64=True, has_f64=True, has_fused_eus=False),
        Device("icllp", 32, "emulated", has_add64=False, has_f64=False, has_fused_eus=False),
        Device("tgllp", 32, "emulated", has_add64=False, has_f64=False, has_fused_eus=True),
        Device(
            "dg2",
            32,
            "emulated",
            has_add64=False,
            has_f64=False,
            has_fused_eus=True,
            aligns_float_operands=True,
        ),
        Device(
            "pvc",
            64,
            "partial",
            has_add64=True,
            has_f64=True,
            has_fused_eus=False,
            aligns_float_operands=True,
        ),
        Device(
            "xe2",
            64,
            "partial",
            has_add64=True,
            has_f64=True,
            has_fused_eus=False,
            has_packed_floats=False,
            aligns_float_operands=True,
        ),
    )
}


def get_device(name: str) -> Device:
    if (device := DEVICES.get(name.lower())) is None:
        raise InputError(f"unknown GenX device {name}; choose one of {', '.join(DEVICES)}")
    return device
