"""Programs that manage device memory themselves, and the commands' `--device`."""

import ctypes
import os
import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support.launches import count_launches, require_opencl_device

from vdialects.errors import RunError, UnsupportedError
from vdialects.tools.commands import run
from vdialects.tools.jit import compile_module

SCALE = Path(__file__).with_name("scale.mlir")
EXPLICIT_COPIES = """
func.func @pad(%A: memref<?x3xf32>, %B: memref<?x3xf32>, %C: memref<?x3xf32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %A, %c0 : memref<?x3xf32>
  %unranked = memref.cast %A : memref<?x3xf32> to memref<*xf32>
  gpu.host_register %unranked : memref<*xf32>
  %t0 = gpu.wait async
  %D, %t1 = gpu.alloc async [%t0] (%n) : memref<?x3xf32, 1>
  %t2 = gpu.memcpy async [%t1] %D, %A : memref<?x3xf32, 1>, memref<?x3xf32>
  %t3 = gpu.memcpy async [%t2] %B, %D : memref<?x3xf32>, memref<?x3xf32, 1>
  %seven = arith.constant 7.0 : f32
  %t4 = gpu.memset async [%t3] %C, %seven : memref<?x3xf32>, f32
  %t5 = gpu.dealloc async [%t4] %D : memref<?x3xf32, 1>
  gpu.wait [%t5]
  gpu.host_unregister %unranked : memref<*xf32>
  return
}"""


def test_explicit_allocations_and_copies_run():
    require_opencl_device()
    pad = compile_module(EXPLICIT_COPIES, device="opencl").pad
    (a := np.arange(300, dtype=np.float32).reshape(100, 3)).flags.writeable = False
    b, c = np.zeros((2, 100, 3), np.float32)
    pad(a, b, c)
    assert_array_equal(b, a)
    assert (c == 7).all()
    with pytest.raises(RunError, match=r"gpu.memcpy needs a source and a target of the same shape"):
        pad(a, b[1:], c)


def test_explicit_copies_move_each_array_once(driver):
    pad = compile_module(EXPLICIT_COPIES, checked=False, device="cuda").pad
    pad(*np.zeros((3, 10, 3), np.float32))
    assert driver.take_transfers() == [
        *("upload 120", "launch", "launch", "launch", "synchronize", "download 120", "download 120")
    ]


def test_explicit_copies_are_refused_on_the_cpu():
    with pytest.raises(UnsupportedError, match="cannot run on the CPU; pass device="):
        compile_module(EXPLICIT_COPIES)


@pytest.mark.parametrize(("preset", "expected"), [(None, b"cbs"), ("loops", b"loops")])
def test_pocl_gets_the_correct_method_unless_one_is_set(opencl_program, preset, expected):
    getenv, name = ctypes.CDLL(None).getenv, "POCL_WORK_GROUP_METHOD"
    getenv.restype = ctypes.c_char_p
    os.putenv(name, preset) if preset else os.unsetenv(name)
    try:
        pickle.loads(pickle.dumps(opencl_program))
        assert getenv(name.encode()) == expected
    finally:
        os.putenv(name, os.environ.get(name, "cbs"))


def test_unmatched_device_name_is_refused(opencl_program, monkeypatch):
    monkeypatch.setenv("VD_OPENCL_DEVICE", "no such name")
    with pytest.raises(UnsupportedError, match="VD_OPENCL_DEVICE=no such name"):
        pickle.loads(pickle.dumps(opencl_program))


@pytest.mark.usefixtures("always_run_schedules")
def test_vd_run_checks_device_against_cpu(capsys):
    require_opencl_device()
    with count_launches() as launches:
        run.main([str(SCALE), "A=333", "B=333", "n=333", "--device", "opencl", "--check"])
    assert launches and "check: the same bits" in capsys.readouterr().out
