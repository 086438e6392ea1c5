"""Observes the kernels that compiled programs launch on the OpenCL device."""

import ctypes
import os
from contextlib import contextmanager, suppress
from unittest import mock

import pyopencl
import pytest

from vdialects.tools.runtime import function

_ENQUEUE = "clEnqueueNDRangeKernel"
_Enqueue = ctypes.CFUNCTYPE(ctypes.c_int32, *[ctypes.c_void_p] * 9)
_callbacks = []
"""A program may outlive the context that gave it a callback."""


def require_opencl_device():
    """Skip the test, or fail it in CI, unless an OpenCL device reads SPIR-V."""
    with suppress(pyopencl.Error):
        for platform in pyopencl.get_platforms():
            with suppress(pyopencl.Error):
                if any("SPIR-V" in device.il_version for device in platform.get_devices()):
                    return
    (pytest.fail if os.environ.get("VD_REQUIRE_TOOLS") else pytest.skip)("needs PoCL 7 or later")


@contextmanager
def count_launches():
    """Yield a list that gets the kernel of each launch, by programs loaded in this context."""
    launches, find_symbols = [], function.find_driver_symbols

    def find_counting_symbols(device, names):
        addresses = find_symbols(device, names)
        if _ENQUEUE in addresses:
            enqueue = _Enqueue(addresses[_ENQUEUE])

            def record_launch(queue, kernel, *arguments):
                launches.append(kernel)
                return enqueue(queue, kernel, *arguments)

            _callbacks.append(_Enqueue(record_launch))
            addresses[_ENQUEUE] = ctypes.cast(_callbacks[-1], ctypes.c_void_p).value
        return addresses

    with mock.patch.object(function, "find_driver_symbols", find_counting_symbols):
        yield launches
