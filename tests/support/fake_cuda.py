"""Builds and controls the fake CUDA driver, and offers its memory through DLPack."""

import ctypes
import gc
import subprocess
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import numpy as np
from cuda.pathfinder import find_nvidia_header_directory

from support.commands import require_tool
from vdialects.tools.runtime import devices

OUT_OF_MEMORY, NO_DEVICE, LAUNCH_FAILED = 2, 100, 719
_RunKernel = ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.POINTER(ctypes.c_int64))
_LOG_BYTES = 1 << 16
_RESOURCES = ("allocation_count", "module_count", "retain_count", "push_count", "queue_size")


class FakeDriver:
    """`run_kernel(driver, name, parameters)` stands in for the PTX, which nothing here can run."""

    def __init__(self, directory, run_kernel):
        self.path = directory / "libcuda.so"
        headers, source = find_nvidia_header_directory("cudart"), Path(__file__).with_suffix(".c")
        command = [require_tool("gcc"), "-shared", "-fPIC", f"-I{headers}", source, "-o", self.path]
        subprocess.run(command, check=True)
        self.library = ctypes.CDLL(self.path)
        self.library.fake_allocate.restype = self.library.fake_resolve.restype = ctypes.c_void_p
        self.library.fake_resolve.argtypes = ctypes.c_uint64, ctypes.c_size_t
        self._callback = _RunKernel(lambda name, words: run_kernel(self, name.decode(), words))
        address = ctypes.cast(self._callback, ctypes.c_void_p).value
        ctypes.c_void_p.in_dll(self.library, "fake_run_kernel").value = address

    def get_counter(self, name):
        return ctypes.c_long.in_dll(self.library, f"fake_{name}")

    def count_resources(self):
        gc.collect()
        return {name: self.get_counter(name).value for name in _RESOURCES}

    def take_lines(self, name="log"):
        """Return the lines of the log, or of the `violations`, and clear them."""
        text = (ctypes.c_char * _LOG_BYTES).in_dll(self.library, f"fake_{name}")
        lines, text.value = text.value.decode().splitlines(), b""
        return lines

    def take_transfers(self):
        return [line for line in self.take_lines() if line not in ("allocate", "free")]

    @contextmanager
    def inject_failure(self, function, code, delay=0):
        """Make `function` return `code` once, after `delay` successes."""
        name = (ctypes.c_char * 64).in_dll(self.library, "fake_failing_function")
        name.value = function.encode()
        self.get_counter("failure_code").value = code
        self.get_counter("failure_delay").value = delay
        try:
            yield
        finally:
            name.value = b""

    @contextmanager
    def install(self):
        def load_driver(device, load_real_driver=devices.load_driver):
            return self.library if device == "cuda" else load_real_driver(device)

        with mock.patch.object(devices, "load_driver", load_driver):
            yield self

    def view_memory(self, address, count, dtype=np.int64):
        """Return the elements at the device pointer `address`."""
        byte_count = count * np.dtype(dtype).itemsize
        storage = self.library.fake_resolve(address, byte_count) if count else 1
        assert storage, f"no allocation has {byte_count} bytes at {address:#x}"
        return np.frombuffer((ctypes.c_char * byte_count).from_address(storage), dtype)

    def create_array(self, values, ordinal=0):
        address = self.library.fake_allocate(ctypes.c_size_t(values.nbytes), ordinal)
        elements = self.view_memory(address, values.size, values.dtype).reshape(values.shape)
        elements[...] = values
        return DeviceArray(elements, address - elements.ctypes.data)


class DeviceArray:
    """An array on the fake device. NumPy exports it, with the device's address for its own."""

    def __init__(self, elements, displacement, *, is_versioned=True):
        self.elements, self._displacement, self.is_versioned = elements, displacement, is_versioned
        self.streams = []

    def __getitem__(self, index):
        return DeviceArray(self.elements[index], self._displacement)

    def __dlpack_device__(self):
        return 2, 0

    def __dlpack__(self, *, stream, **options):
        if options and not self.is_versioned:
            raise TypeError("unexpected keyword argument")
        self.streams.append(stream)
        interface = dict(self.elements.__array_interface__)
        interface["data"] = interface["data"][0] + self._displacement, interface["data"][1]
        return np.asarray(
            mock.Mock(["__array_interface__"], __array_interface__=interface)
        ).__dlpack__(**options)
