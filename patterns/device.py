"""The device that runs a module's parallel nests, stored in the module attribute `vd.device`."""

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Operation

from vdialects.errors import InputError

from .machine import find_attribute_owner

DEVICE_ATTRIBUTE = "vd.device"
DEVICES = CPU, CUDA, OPENCL = "cpu", "cuda", "opencl"


def get_device(op: Operation) -> str:
    """Return the device in the nearest `vd.device` at or above `op`, or else `CPU`."""
    if (owner := find_attribute_owner(op, DEVICE_ATTRIBUTE)) is None:
        return CPU
    attribute = owner.attributes[DEVICE_ATTRIBUTE]
    if not isinstance(attribute, StringAttr) or attribute.data not in DEVICES:
        names = ", ".join(f'"{name}"' for name in DEVICES)
        raise InputError.from_op(
            owner, f"{DEVICE_ATTRIBUTE} must be one of {names}, got {attribute}"
        )
    return attribute.data


def set_device(module: Operation, device: str) -> None:
    """Store `device` in the `vd.device` attribute of `module`. `CPU` removes the attribute."""
    if device == CPU:
        module.attributes.pop(DEVICE_ATTRIBUTE, None)
    else:
        module.attributes[DEVICE_ATTRIBUTE] = StringAttr(device)
