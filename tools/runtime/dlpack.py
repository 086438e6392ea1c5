"""Describes arrays on a CUDA device, through DLPack. It imports nothing from vdialects."""

import ctypes
import struct
from typing import Any

import numpy as np

_CUDA_DEVICE_TYPES = (2, 13)
"""`kDLCUDA` and `kDLCUDAManaged`."""
_LEGACY_DEFAULT_STREAM = 1
_READ_ONLY_FLAG = 1
_DTYPE_KINDS = {0: "i", 1: "u", 2: "f", 6: "b"}
_HEADER = struct.Struct("<I20xQ")
"""The major version and the flags of a `DLManagedTensorVersioned`, which a `DLTensor` follows."""
_TENSOR = struct.Struct("<Q8xiBBHQQQ")

_get_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_get_pointer = ctypes.PYFUNCTYPE(ctypes.c_size_t, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
_MEMORY: Any = memoryview((ctypes.c_char * (1 << 62)).from_address(0))
"""The address space, which `struct` reads faster than `ctypes` does."""


class _DeviceMemory:
    """The base of a view. The capsule keeps the memory alive, and releases it when it is freed."""

    def __init__(self, capsule: object, interface: dict[str, object]) -> None:
        self.capsule, self.__array_interface__ = capsule, interface


def is_on_cuda_device(value: Any) -> bool:
    return (
        hasattr(value, "__dlpack_device__") and value.__dlpack_device__()[0] in _CUDA_DEVICE_TYPES
    )


def _export_capsule(value: Any) -> object:
    try:
        return value.__dlpack__(stream=_LEGACY_DEFAULT_STREAM, max_version=(1, 0))
    except TypeError:  # The protocol's way to detect a version before 1.0.
        return value.__dlpack__(stream=_LEGACY_DEFAULT_STREAM)


def _describe_capsule(capsule: object, is_immutable: bool) -> dict[str, object]:
    """Return NumPy's array interface. `is_immutable` stands in for the flags of DLPack 1."""
    address = _get_pointer(capsule, name := _get_name(capsule))
    if name == b"dltensor_versioned":
        version, flags = _HEADER.unpack_from(_MEMORY, address)
        if version != 1:
            raise BufferError(f"it has DLPack version {version}, not 1")
        address, is_read_only = address + _HEADER.size, bool(flags & _READ_ONLY_FLAG)
    else:
        is_read_only = is_immutable
    data, rank, code, bits, lanes, shape, strides, offset = _TENSOR.unpack_from(_MEMORY, address)
    if code not in _DTYPE_KINDS or lanes != 1 or bits % 8:
        raise BufferError(f"NumPy has no dtype for the DLPack type code {code} of {bits} bits")
    axes, item_bytes = f"<{rank}q", bits // 8
    interface: dict[str, object] = {
        "version": 3,
        "typestr": f"<{_DTYPE_KINDS[code]}{item_bytes}",
        "data": (data + offset, is_read_only),
        "shape": struct.unpack_from(axes, _MEMORY, shape),
    }
    if strides:
        steps = struct.unpack_from(axes, _MEMORY, strides)
        interface["strides"] = tuple([step * item_bytes for step in steps])
    return interface


def view_device_array(value: Any) -> np.ndarray[Any, Any]:
    """Return a NumPy array with the address and the layout of `value`. Reading it would crash.

    The producer orders its pending work before later work on the legacy default stream. Raises
    `TypeError` with the reason if it cannot export `value`.
    """
    try:
        capsule = _export_capsule(value)
        interface = _describe_capsule(capsule, type(value).__module__.startswith("jax"))
    except Exception as error:  # Each library raises its own.
        raise TypeError(f"cannot use the memory of this {type(value).__name__}: {error}") from None
    return np.asarray(_DeviceMemory(capsule, interface))
