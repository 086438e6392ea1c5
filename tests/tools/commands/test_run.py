import os
import pty
import subprocess

import numpy as np
import pytest
from harness.kernel_suite import KERNELS
from support.commands import BIN_DIRECTORY, run_command

from vdialects.tools.commands import run
from vdialects.tools.commands.output_comparison import Tolerance, describe_first_mismatch
from vdialects.tools.commands.tolerance import find_tolerances
from vdialects.tools.frontend import load_module

SOURCE = """
func.func @axpy(%n: index, %a: f64, %X: memref<?xf64>, %Y: memref<?xf64>) -> f64 {
  affine.for %i = 0 to %n {
    %x = affine.load %X[%i] : memref<?xf64>
    %y = affine.load %Y[%i] : memref<?xf64>
    %ax = arith.mulf %a, %x : f64
    %sum = arith.addf %ax, %y : f64
    affine.store %sum, %Y[%i] : memref<?xf64>
  }
  return %a : f64
}
!Strided = memref<?x3xi32, strided<[?, 2], offset: 5>>
func.func @gather(%I: !Strided, %T: memref<4xi32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %I, %c0 : !Strided
  affine.for %i = 0 to %n {
    %narrow = affine.load %I[%i, 2] : !Strided
    %k = arith.index_cast %narrow : i32 to index
    %t = memref.load %T[%k] : memref<4xi32>
    affine.store %t, %I[%i, 0] : !Strided
  }
  return
}
func.func private @rand() -> i32
func.func @nondeterministic() -> i32 {
  %r = func.call @rand() : () -> i32
  return %r : i32
}
"""


@pytest.fixture
def vd_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "f.mlir").write_text(SOURCE)
    np.save("x.npy", np.arange(5.0))

    def run_main(command_line, file="f.mlir"):
        run.main([str(file), *command_line.split()])
        return capsys.readouterr().out

    return run_main


def test_run_reads_files_and_numbers_and_saves_outputs(vd_run):
    np.save("y.npy", np.ones(5, ">f8"))
    output = vd_run("--function axpy _ -2.5 x.npy Y=y.npy --save out --check --time")
    assert output.startswith("@axpy(n=5, a=-2.5, X=5, Y=5)\n")
    assert "check: the same bits" in output
    assert "with LLVM alone: " in output
    assert sorted(os.listdir("out")) == ["Y.npy", "result0.npy"]
    assert np.load("out/Y.npy").tolist() == [1, -1.5, -4, -6.5, -9]
    assert np.load("out/result0.npy") == -2.5


def test_seed_determines_generated_arguments(vd_run):
    first, repeated, other = (vd_run(f"--function axpy n=9 --seed {seed}") for seed in (1, 1, 2))
    assert first == repeated != other
    assert "X=9, Y=9" in first


def test_generated_arguments_are_valid_for_layouts_and_indirect_subscripts(vd_run):
    np.save("t.npy", np.array([10, 11, 12, 13], "i4"))
    vd_run("--function gather 50x3 t.npy --save .")
    table = np.load("I.npy")
    assert set(table[:, 2]) == {1, 2, 3}
    assert np.array_equal(table[:, 0], table[:, 2] + 10)


def test_generated_shapes_match_stencil_sizes(vd_run):
    output = vd_run("tsteps=2 n=21 --check", KERNELS["seidel-2d"].path)
    assert output.startswith("@seidel_2d(tsteps=2, n=21, A=21x21)")


@pytest.mark.parametrize(
    ("command_line", "message"),
    [
        ("", "choose one of @axpy, @gather, @nondeterministic with --function"),
        ("--function axpy 6 X=x.npy", "f.mlir:4:5 would reach index 5 on axis 0 of X"),
        ("--function axpy 1.5", "n: index needs an integer, got '1.5'"),
        ("--function axpy m=3", "'m=3' names no argument; @axpy takes n, a, X, Y"),
        ("--function axpy 1 n=2", "n is given twice"),
        ("--function axpy 1 2 3 4 5", "'5' is one argument too many"),
        ("--function axpy X=3x3", r"cannot have the shape \(3, 3\)"),
        ("--function axpy X=f.mlir", "f.mlir: cannot be read as a .npy file"),
        ("--function axpy X=none.npy", "none.npy: No such file"),
        ("--function axpy n=99999999999999999", "out of memory"),
        ("--function axpy --threads 0", "threads must be an integer from 1"),
        ("--function axpy --cpu apple", "unknown CPU 'apple'"),
        (
            "--function nondeterministic --check --save out",
            r"check failed: result0 is \d+, but unoptimised",
        ),
    ],
)
def test_run_prints_one_line_and_saves_nothing_on_error(vd_run, tmp_path, command_line, message):
    with pytest.raises(SystemExit, match=f"^error: [^\n]*{message}[^\n]*$"):
        vd_run(command_line)
    assert not list(tmp_path.glob("out/*"))


def test_run_reads_stdin_with_bom_and_crlf():
    source = "\ufeff" + SOURCE.replace("\n", "\r\n")
    process = run_command("vd-run", "-", "--function", "axpy", 0, 4, input=source)
    assert (process.returncode, process.stderr) == (0, "")
    assert "result0 = 4.0" in process.stdout


def test_run_reports_guessed_shape_and_invalid_access():
    source = """func.func @f(%k: i32, %I: memref<1xindex>, %A: memref<?xf64>) -> f64 {
      %i = affine.load %I[0] : memref<1xindex>
      %wide = arith.index_castui %k : i32 to index
      %far = arith.shli %i, %wide : index
      %x = memref.load %A[%far] : memref<?xf64>
      return %x : f64
    }"""
    process = run_command("vd-run", "-", 50, "--unchecked", input=source)
    assert process.returncode == 1
    note, error = process.stderr.splitlines()
    assert note.startswith("note: not all accesses are affine, so this is a guess: A=")
    assert error.startswith("error: the program crashed while running: invalid memory access")
    assert "(SIGSEGV) in @f" in error


def test_progress_is_shown_on_terminal(tmp_path):
    (tmp_path / "wait.mlir").write_text("""
    func.func private @usleep(i32) -> i32
    func.func @wait(%t: i32) { %r = func.call @usleep(%t) : (i32) -> i32  return }""")
    master_fd, slave_fd = pty.openpty()
    arguments = [BIN_DIRECTORY / "vd-run", tmp_path / "wait.mlir", "900000"]
    subprocess.run(arguments, stdout=subprocess.DEVNULL, stderr=slave_fd, check=True)
    os.close(slave_fd)
    with open(master_fd, "rb", buffering=0) as stream:
        text = stream.read(4096)
    assert b"running... " in text
    assert text.endswith(b"\r\x1b[K")


def test_comparison_is_bitwise_except_for_nans():
    assert describe_first_mismatch("A", np.array([np.nan]), np.array([-np.nan]), None) is None
    assert "A[1] is -0.0, but" in describe_first_mismatch(
        "A", np.array([1, -0.0]), np.array([1, 0.0]), None
    )
    assert describe_first_mismatch("A", np.array([1.0]), np.nextafter([1.0], 2), None)


def test_tolerance_accepts_only_rounding_errors():
    tolerance, expected = Tolerance(1e-8, ""), np.array([1.0, 0.0, np.inf])
    assert describe_first_mismatch("A", expected + 1e-12, expected, tolerance) is None
    for actual in ([1.001, 0, np.inf], [1, np.nan, np.inf], [1, 0, 1e308]):
        assert describe_first_mismatch("A", np.array(actual), expected, tolerance)


@pytest.mark.parametrize(
    ("op", "fast_math", "reason"),
    [
        ("math.sqrt %x", False, None),
        ("arith.addf %x, %x fastmath<nnan>", False, None),
        ("math.exp %x", False, None),
        ("math.exp %x fastmath<afn>", False, "fast-math flags"),
        ("arith.addf %x, %x fastmath<reassoc>", False, "fast-math flags"),
        ("arith.addf %x, %x", True, "fast math"),
    ],
)
def test_tolerance_applies_only_to_fast_math(op, fast_math, reason):
    module = load_module(f"func.func @f(%x: f32) -> f32 {{ %y = {op} : f32  return %y : f32 }}")
    assert getattr(find_tolerances(module, "f", fast_math).results[0], "reason", None) == reason
