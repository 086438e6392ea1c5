"""The output of `vd-lower-to-llvm` is input for `compile_module`, `vd-run` and `vd-build`."""

import numpy as np
import pytest
from support.commands import run_vd_build

from vdialects.errors import ArgumentError, InputError, RunError
from vdialects.tools.commands import opt, run
from vdialects.tools.jit import compile_module

SOURCE = """
func.func @select(%n: index, %X: memref<?xf32>, %Y: memref<?xf32>) -> (i8 {llvm.zeroext}) {
  %zero = arith.constant 0 : index
  %is_valid = arith.cmpi sge, %n, %zero : index
  affine.for %i = 0 to %n {
    %x = affine.load %X[%i] : memref<?xf32>
    %y = arith.remf %x, %x : f32
    %z = arith.addf %x, %y : f32
    affine.store %z, %Y[%i] : memref<?xf32>
  }
  cf.assert %is_valid, "n is negative"
  %all_ones = arith.constant -1 : i8
  return %all_ones : i8
}
func.func @main(%x: f64) -> memref<1xf64> {
  %A = memref.alloc() : memref<1xf64>
  affine.store %x, %A[0] : memref<1xf64>
  return %A : memref<1xf64>
}
"""


@pytest.fixture(scope="module", params=["", "vd-set-target{threads=2},vd-optimize,"])
def lowered_path(request, tmp_path_factory):
    (path := tmp_path_factory.mktemp("lowered") / "k.mlir").write_text(SOURCE)
    opt.main([str(path), "-p", f"{request.param}vd-lower-to-llvm", "-o", str(path)])
    assert ("pthread_create" in path.read_text()) == bool(request.param)
    return path


def test_lowered_module_is_called_like_its_source(lowered_path):
    program = compile_module(lowered_path)
    x = np.arange(1, 1 << 18, dtype=np.float32)
    x.flags.writeable = False
    y = np.zeros_like(x)
    assert program.select(len(x), x, y) == 255
    np.testing.assert_array_equal(y, x)
    assert program.main(1.5).tolist() == [1.5]
    with pytest.raises(ArgumentError, match=r"\(Y: memref<\?xf32>\) is written"):
        program.select(1, y, x)
    with pytest.raises(RunError, match="n is negative"):
        program.select(-1, x, y)


def test_lowered_module_runs_in_vd_run(lowered_path, capsys):
    run.main([str(lowered_path), "--function", "select", "n=9", "X=9", "Y=9", "--check"])
    output = capsys.readouterr().out
    assert output.startswith("@select(n=9, X=9, Y=9)\nY = [")
    assert "result0 = 255\ncheck: " in output


def test_lowered_module_gets_header_of_its_source(lowered_path, tmp_path):
    run_vd_build(tmp_path, lowered_path.read_text())
    header = (tmp_path / "k.h").read_text()
    assert "uint8_t _mlir_ciface_select(" in header
    run_vd_build(tmp_path, SOURCE)
    assert header == (tmp_path / "k.h").read_text()


def test_header_without_signatures_is_refused(tmp_path):
    with pytest.raises(SystemExit, match=r"k.mlir:1:1: llvm.func: --header needs the types"):
        run_vd_build(tmp_path, "llvm.func @f(%p: !llvm.ptr) { llvm.return }")


def test_malformed_signature_is_refused(lowered_path):
    text = lowered_path.read_text().replace("written = array<i64: 2>", "written = array<i64: 3>")
    with pytest.raises(InputError, match=r"vd\.signature is malformed"):
        compile_module(text)
