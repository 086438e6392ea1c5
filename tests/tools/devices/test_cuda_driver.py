"""The calls that reach the CUDA driver, and what follows from each failure of one."""

import os
import pickle
import subprocess
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support.commands import require_tool, run_vd_build
from support.fake_cuda import LAUNCH_FAILED, NO_DEVICE, OUT_OF_MEMORY

from vdialects.errors import ArgumentError, InputError, RunError, UnsupportedError
from vdialects.tools.host_detection import get_host_machine
from vdialects.tools.jit import compile_module
from vdialects.tools.runtime import devices
from vdialects.tools.tuning.candidates import TunedSource, apply_plans
from vdialects.tools.tuning.request import TuningRequest

RAMP = np.arange(1, 9)
READ_STATUS = "download 4"
SCALE = Path(__file__).with_name("scale.mlir").read_text()


@pytest.fixture
def program(cuda_program, driver):
    """Return the program after a call, which has set up the status word and the pool."""
    cuda_program.add(RAMP, RAMP.copy())
    driver.take_lines()
    return cuda_program


def reload_program(program):
    return pickle.loads(pickle.dumps(program))


def test_host_arrays_are_copied_once_and_only_if_used(program, driver):
    program.repeat(np.arange(9), RAMP.copy(), np.arange(20), 3)
    launches = ["launch"] * 3
    assert driver.take_lines() == ["upload 72", "upload 64", *launches, READ_STATUS, "download 64"]


def test_array_that_is_passed_twice_is_copied_once(program, driver):
    program.add(y := RAMP.copy(), y)
    assert driver.take_lines() == ["upload 64", "launch", READ_STATUS, "download 64"]


def test_fresh_temporary_is_never_copied(program, driver):
    program.fill_fresh(RAMP, 8)
    assert driver.take_lines() == ["upload 64", "launch", READ_STATUS]


def test_lone_load_and_store_copy_one_element(program, driver):
    program.move_element(np.arange(3000), np.arange(3000))
    assert driver.take_transfers()[2:-2] == [
        *("launch", READ_STATUS, "download 8", "upload 8", "launch")
    ]


def test_generated_kernel_skips_needless_transfers(driver, always_run_schedules):
    scale, (a, b) = compile_module(SCALE, device="cuda").scale, np.ones((2, 100), np.float32)
    scale(a, b, 100)
    assert driver.take_transfers() == ["upload 400", "launch", "download 400"]
    scale(a, b, 99)
    assert driver.take_transfers() == ["upload 400", "upload 400", "launch", "download 400"]
    scale(on_device := driver.create_array(a), driver.create_array(b), 100)
    assert driver.take_lines() == ["launch", "synchronize"]
    scale(on_device[:-1], on_device[1:], 99)  # The overlap test fails, so the host's loop runs.
    assert driver.take_lines() == ["download 396", "download 396", "upload 396", "synchronize"]
    assert_array_equal(on_device.elements, 2.0 ** np.arange(100))


@pytest.mark.parametrize("is_versioned", [True, False])
def test_device_arrays_pass_without_copy(program, driver, is_versioned):
    x, y = driver.create_array(RAMP), driver.create_array(np.zeros(16, np.int64))[::-2]
    x.is_versioned = y.is_versioned = is_versioned
    program.repeat(x, y, x, 2)
    assert driver.take_lines() == ["launch", "launch", READ_STATUS]
    assert_array_equal(y.elements, 2 * RAMP)
    assert y.streams == [1]


def test_host_code_reaches_device_arrays_through_mirror(program, driver):
    memory = driver.create_array(np.arange(16))
    program.alternate(RAMP, memory[::2], memory[:4])
    expected = np.arange(16)
    expected[::2] += RAMP
    expected[:4] *= 2
    expected[::2] += RAMP
    assert_array_equal(memory.elements, expected)


def test_function_without_kernels_takes_device_arrays(program, driver):
    memory = driver.create_array(np.ones(1 << 18, np.int64))
    program.double_on_host(memory[1::2])
    assert driver.take_lines() == ["download 1048576", "upload 1048576", "synchronize"]
    assert (memory.elements.reshape(-1, 2) == [1, 2]).all()


def test_device_arrays_are_checked_like_host_arrays(program, driver):
    with pytest.raises(ArgumentError, match=r"argument 0 .* needs dtype int64, got float32"):
        program.add(driver.create_array(np.ones(8, np.float32)), RAMP.copy())
    (read_only := driver.create_array(RAMP)).elements.flags.writeable = False
    with pytest.raises(ArgumentError, match=r"argument 1 .* is read-only"):
        program.add(read_only, read_only)
    with pytest.raises(RunError, match="is on CUDA device 1, but the program runs on device 0"):
        program.add(driver.create_array(RAMP, ordinal=1), RAMP.copy())
    with pytest.raises(RunError, match="cannot return a view of an argument that is on the device"):
        program.return_argument(driver.create_array(RAMP))
    assert_array_equal(program.return_argument(RAMP), RAMP)


def test_full_device_frees_the_pool_and_then_fails(program, driver):
    program.add(np.arange(1024), np.arange(1024))
    (free_bytes := driver.get_counter("free_bytes")).value = 0
    try:
        program.add(np.arange(700), np.arange(700))
        free_bytes.value = 0
        with pytest.raises(RunError, match=r"@add: cannot allocate 81920 bytes .*OUT_OF_MEMORY"):
            program.add(np.arange(10000), np.arange(10000))
    finally:
        free_bytes.value = 1 << 32


@pytest.mark.parametrize(
    "function",
    """cuCtxPushCurrent_v2 cuPointerGetAttributes cuMemcpyHtoD_v2 cuMemcpyDtoH_v2 cuLaunchKernel
    cuMemcpy2DUnaligned_v2 cuStreamSynchronize""".split(),
)
def test_each_failed_call_is_reported_and_leaks_nothing(cuda_program, driver, function):
    before, program = driver.count_resources(), reload_program(cuda_program)
    arrays, failure_count = (RAMP, np.arange(16)[::2], driver.create_array(RAMP)), 0
    while True:
        try:
            with driver.inject_failure(function, LAUNCH_FAILED, delay=failure_count):
                program.alternate(*arrays)
                program.double_on_host(arrays[2])
            break
        except RunError as error:
            assert "placement.mlir" in str(error) and "CUDA_ERROR_LAUNCH_FAILED" in str(error)
            failure_count += 1
    del program
    assert failure_count and driver.count_resources() == before


@pytest.mark.parametrize(
    ("function", "code", "message"),
    [
        ("cuInit", NO_DEVICE, r"opening a CUDA device failed: .*\(CUDA_ERROR_NO_DEVICE\)"),
        ("cuDevicePrimaryCtxRetain", OUT_OF_MEMORY, "opening a CUDA device .*OUT_OF_MEMORY"),
        ("cuModuleLoadDataEx", 218, "loading the kernels failed: CUDA error 218 the log of the"),
        ("cuModuleGetFunction", OUT_OF_MEMORY, "loading a kernel failed"),
    ],
)
def test_failed_load_is_reported_and_leaks_nothing(cuda_program, driver, function, code, message):
    before = driver.count_resources()
    with driver.inject_failure(function, code), pytest.raises(UnsupportedError, match=message):
        reload_program(cuda_program)
    assert driver.count_resources() == before


def test_missing_driver_and_missing_package_are_named():
    from cuda import pathfinder

    error = pathfinder.DynamicLibNotFoundError()
    with (
        mock.patch.object(pathfinder, "load_nvidia_dynamic_lib", side_effect=error),
        pytest.raises(UnsupportedError, match=r"libcuda.so.1 was not found"),
    ):
        devices.load_driver.__wrapped__("cuda")
    with (
        mock.patch.dict(sys.modules, {"cuda.pathfinder": None}),
        pytest.raises(UnsupportedError, match=r"pip install 'vdialects\[cuda\]'"),
    ):
        devices.load_driver.__wrapped__("cuda")


def test_unknown_device_is_refused():
    with pytest.raises(InputError, match="one of 'cpu', 'cuda', 'opencl', got 'gpu'"):
        compile_module(SCALE, device="gpu")


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_call_after_fork_is_refused(program):
    if not (child := os.fork()):
        try:
            program.add(RAMP, RAMP.copy())
        except RunError as error:
            os._exit(7 if "forked" in str(error) else 1)
        finally:
            os._exit(2)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7


def test_object_file_needs_only_the_driver(driver, tmp_path, always_run_schedules):
    run_vd_build(tmp_path, SCALE, "--device", "cuda")
    (tmp_path / "main.c").write_text("""
        #include <stdio.h>
        #include "k.h"
        extern char fake_log[], fake_violations[];
        float *fake_allocate(size_t size, int ordinal);
        int main(void) {
          float host[64] = {0};
          vd_memref_1d_float32 a = vd_dense_1d_float32(host, 64);
          vd_memref_1d_float32 b = vd_dense_1d_float32(fake_allocate(256, 0), 64);
          _mlir_ciface_scale(&a, &b, 64);
          printf("%s%s", fake_log, fake_violations);
        }""")
    files = [tmp_path / "main.c", tmp_path / "k.o", driver.path]
    subprocess.run([require_tool("gcc"), *files, "-o", tmp_path / "main"], check=True)
    output = subprocess.check_output([tmp_path / "main"], text=True)
    assert output.splitlines() == ["allocate", "upload 256", "launch", "synchronize"]


def test_tuning_copies_device_arrays_or_says_what_to_do(driver):
    source = "func.func @f(%A: memref<8xi64>) { return }"
    function, array = compile_module(source, tune=True, device="cuda").f, driver.create_array(RAMP)
    with pytest.raises(ArgumentError, match=r"call the function's tune\(\) on NumPy arrays first"):
        function(array)
    function.tune(RAMP)
    function(array)
    assert array.streams == [1]


def test_untaken_host_branch_copies_nothing(program, driver):
    program.double_if(RAMP, y := np.zeros(8, np.int64), False)
    assert driver.take_transfers()[2:] == ["launch", "launch", READ_STATUS, "download 64"]
    program.double_if(RAMP, y, True)
    assert_array_equal(y, 7 * RAMP)


def test_failed_check_writes_no_undefined_elements_back(program, driver):
    """The fake driver skips the kernel of `gpu.memset`, as if that had failed too."""
    with pytest.raises(RunError, match="a subscript is outside"):
        program.clear_and_add(RAMP[:3], y := RAMP.copy())
    assert "upload 64" not in driver.take_lines()
    assert_array_equal(y, RAMP)


@pytest.mark.parametrize("has_device_arrays", [False, True])
def test_tuner_offers_the_cpu_only_for_host_arrays(has_device_arrays):
    request = TuningRequest(
        SCALE, "scale", get_host_machine(), False, True, None, "cuda", has_device_arrays
    )
    source = TunedSource(request, "scale")
    scheduled, _ = apply_plans(source.text, source.default_plans)
    challengers = source.list_challengers(scheduled, lambda: True)
    is_on_gpu = ["on the GPU" in apply_plans(source.text, plans)[1][0] for plans in challengers]
    assert any(is_on_gpu) and all(is_on_gpu) == has_device_arrays
