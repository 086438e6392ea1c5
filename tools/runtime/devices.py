"""Finds a device's driver, and loads and unloads the kernels of a program."""

import ctypes
import os
import weakref
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Any

from vdialects.errors import RunError, UnsupportedError

from ...patterns.device import CUDA, OPENCL
from .loader import Library

LOAD, UNLOAD = DEVICE_EXPORTS = "vd.gpu.sessions.load_device", "vd.gpu.sessions.unload_device"
_FINDERS = {CUDA: "cuda.pathfinder", OPENCL: "pyopencl._cl"}
_SYMBOL_PREFIXES = {CUDA: "cu", OPENCL: "cl"}

_used_devices: set[str] = set()
forked_devices: set[str] = set()
"""The devices that an ancestor used before it forked this process. Their drivers fail or hang."""
os.register_at_fork(after_in_child=lambda: forked_devices.update(_used_devices))


def format_fork_error(device: str) -> str:
    return (
        f"the {device} driver cannot be used in a process that was forked after its first use; "
        "start the process with the method 'spawn' or 'forkserver'"
    )


@cache
def _retain_pocl_context() -> list[object]:
    """Keep a context alive. Without one, PoCL parses its library for each program, in 1.5 s."""
    opencl: Any = import_module("pyopencl")
    with suppress(opencl.Error):  # Loading the program reports what is missing.
        platforms = (p for p in opencl.get_platforms() if p.name == "Portable Computing Language")
        return [opencl.Context(platform.get_devices()[:1]) for platform in platforms]
    return []


@cache
def load_driver(device: str) -> ctypes.CDLL:
    """Return a library in which the functions of the driver of `device` can be looked up."""
    try:
        finder: Any = import_module(_FINDERS[device])
    except ImportError as error:
        raise UnsupportedError(
            f"the device '{device}' needs a package: pip install 'vdialects[{device}]' ({error})"
        ) from None
    if device == OPENCL:
        _retain_pocl_context()
        return ctypes.CDLL(finder.__file__)  # It is linked with the loader of OpenCL drivers.
    try:
        return ctypes.CDLL(finder.load_nvidia_dynamic_lib("cuda").abs_path)
    except finder.DynamicLibNotFoundError:
        raise UnsupportedError(
            "the device 'cuda' needs NVIDIA's driver, but libcuda.so.1 was not found"
        ) from None


def find_driver_symbols(device: str, names: Iterable[str]) -> dict[str, int]:
    """Return the address of each of `names` that is a function of the driver."""
    if device in forked_devices:
        raise UnsupportedError(format_fork_error(device))
    driver, addresses = load_driver(device), dict[str, int]()
    for name in names:
        if name.startswith(_SYMBOL_PREFIXES[device]) and name[2:3].isupper():
            if not hasattr(driver, name):
                raise UnsupportedError(f"the {device} driver is too old: it lacks {name}")
            addresses[name] = ctypes.cast(driver[name], ctypes.c_void_p).value or 0
    return addresses


def _unload_kernels(device: str, library: Library) -> None:
    if device not in forked_devices:
        ctypes.CFUNCTYPE(None)(library.get_symbol_address(UNLOAD))()


class LoadedKernels:
    """The kernels and the pooled device memory of `library`, which this object keeps loaded."""

    def __init__(self, device: str, library: Library) -> None:
        self.device = device
        _used_devices.add(device)
        if message := ctypes.CFUNCTYPE(ctypes.c_char_p)(library.get_symbol_address(LOAD))():
            raise UnsupportedError(message.decode(errors="replace").strip())
        weakref.finalize(self, _unload_kernels, device, library).atexit = False

    def require_usable(self) -> None:
        if self.device in forked_devices:
            raise RunError(format_fork_error(self.device))
