from pathlib import Path

import numpy as np
import pytest
from support.fake_cuda import FakeDriver
from support.launches import require_opencl_device

from vdialects.tools.jit import compile_module

SOURCE = Path(__file__).with_name("placement.mlir")


def emulate_add(driver, name, words):
    """Do what the kernel of `placement.mlir` does, with its check."""
    if not name.startswith("add"):
        return
    x, x_offset, x_size, x_stride, y, y_offset, y_size, y_stride, count, status = words[:10]
    if count > min(x_size, y_size):
        driver.view_memory(status, 1, np.int32)[0] = 1
        return
    for index in range(count):
        target = driver.view_memory(y + y_offset + 8 * index * y_stride, 1)
        target += driver.view_memory(x + x_offset + 8 * index * x_stride, 1)


@pytest.fixture(scope="session")
def installed_driver(tmp_path_factory):
    return FakeDriver(tmp_path_factory.mktemp("driver"), emulate_add)


@pytest.fixture
def driver(installed_driver):
    """Yield the fake CUDA driver, and fail if a call has broken one of its rules."""
    installed_driver.take_lines()
    with installed_driver.install():
        yield installed_driver
    assert installed_driver.take_lines("violations") == []
    assert installed_driver.get_counter("push_count").value == 0


@pytest.fixture(scope="session")
def cuda_program(installed_driver):
    with installed_driver.install():
        return compile_module(SOURCE, optimize=False, device="cuda")


@pytest.fixture(scope="session")
def opencl_program():
    require_opencl_device()
    return compile_module(SOURCE, optimize=False, device="opencl")


@pytest.fixture(params=["cuda", "opencl"])
def program(request, driver):
    return request.getfixturevalue(f"{request.param}_program")
