import os
import subprocess

import numpy as np
import pytest
from harness.kernel_suite import KERNELS, copy_arguments
from support.commands import require_tool, run_command, run_vd_build

from vdialects.tools.jit import compile_module

WARNING_FLAGS = ["-Wall", "-Wextra", "-Werror", "-pedantic"]


def link_and_run(directory, main, compiler=("gcc",), runner=(), input=b""):
    (directory / "main.c").write_text(
        f'#include <stdio.h>\n#include "k.h"\nint main(void) {{{main}}}'
    )
    link_command = [
        require_tool(compiler[0]),
        *WARNING_FLAGS,
        "main.c",
        "k.o",
        "-lm",
        *compiler[1:],
    ]
    subprocess.run(link_command, cwd=directory, check=True)
    run_command = [*map(require_tool, runner), directory / "a.out"]
    return subprocess.run(run_command, input=input, capture_output=True, check=True).stdout


def format_c_driver(name, arguments):
    """Return C that reads the arrays from stdin, calls the kernel and writes them to stdout."""
    read_statements, call_arguments, write_statements = [], [], []
    for k, value in enumerate(arguments):
        if not isinstance(value, np.ndarray):
            call_arguments.append(repr(value))
            continue
        type_suffix, shape = f"{value.ndim}d_{value.dtype}", ", ".join(map(str, value.shape))
        read_statements.append(
            f"static _Alignas(8) char data{k}[{value.nbytes}];\n"
            f"if (!fread(data{k}, sizeof data{k}, 1, stdin)) return 1;\n"
            f"vd_memref_{type_suffix} a{k} = vd_dense_{type_suffix}((void *)data{k}, {shape});\n"
        )
        call_arguments.append(f"&a{k}")
        write_statements.append(f"fwrite(data{k}, sizeof data{k}, 1, stdout);\n")
    return "".join(
        [
            *read_statements,
            f"_mlir_ciface_{name}({', '.join(call_arguments)});\n",
            *write_statements,
        ]
    )


def concatenate_array_bytes(arguments):
    return b"".join(value.tobytes() for value in arguments if isinstance(value, np.ndarray))


@pytest.mark.parametrize("name", ["gemm", "cholesky", "nussinov"])
@pytest.mark.parametrize(
    ("options", "compiler", "runner"),
    [
        ([], ["gcc", "-nodefaultlibs", "-lc"], []),
        (["--cpu", "neoverse-n1"], ["aarch64-linux-gnu-gcc", "-static"], ["qemu-aarch64"]),
    ],
    ids=["host", "aarch64"],
)
def test_object_file_matches_unoptimized_jit_when_called_from_c(
    tmp_path, name, options, compiler, runner
):
    kernel = KERNELS[name]
    inputs = kernel.make_arguments(kernel.get_sizes("ragged"))
    expected = copy_arguments(inputs)
    compile_module(kernel.text, optimize=False)[name](*expected)
    run_vd_build(tmp_path, kernel.text, *options)
    actual = link_and_run(
        tmp_path, format_c_driver(name, inputs), compiler, runner, concatenate_array_bytes(inputs)
    )
    assert actual == concatenate_array_bytes(expected) != concatenate_array_bytes(inputs)


def test_header_sanitizes_names_and_declares_results(tmp_path):
    source = r"""
    func.func @"a*/\0A#error b"(%int: i8, %NULL: i8) -> i1 {
      %sum = arith.addi %int, %NULL : i8
      %odd = arith.trunci %sum : i8 to i1
      return %odd : i1
    }
    func.func @"x-y"(%a$b: f32) -> (f32, memref<2xi16>) {
      %A = memref.alloc() : memref<2xi16>
      %seven = arith.constant 7 : i16
      affine.store %seven, %A[1] : memref<2xi16>
      return %a$b, %A : f32, memref<2xi16>
    }
    func.func @x_y(%n: index) -> index { return %n : index }
    func.func @lanes(%v: vector<8xf32>) { return }
    """
    run_vd_build(tmp_path, source)
    main = """
    vd_results_x_y_ both;
    _mlir_ciface_x_y_(&both, 2.5f);
    printf("%d %g %d %d", _mlir_ciface_a____error_b(2, 5), both.result0, both.result1.aligned[1],
           (int)_mlir_ciface_x_y(9));
    """
    assert link_and_run(tmp_path, main) == b"1 2.5 7 9"
    assert "_mlir_ciface_lanes is left out" in (tmp_path / "k.h").read_text()
    cpp_command = [require_tool("clang-22"), *WARNING_FLAGS, "-x", "c++", "-fsyntax-only", "main.c"]
    subprocess.run(cpp_command, cwd=tmp_path, check=True)


def test_build_writes_code_object_for_gpu(tmp_path):
    require_tool("ld.lld-22")
    source = """llvm.func amdgpu_kernelcc @fill(%pointer: !llvm.ptr<1>, %x: f32) {
      llvm.store %x, %pointer : f32, !llvm.ptr<1>
      llvm.return
    }"""
    process = run_command(
        "vd-build", "-", "--cpu", "gfx90a", "-o", tmp_path / "k.hsaco", input=source
    )
    assert process.returncode == 0, process.stderr
    assert b"fill.kd" in (tmp_path / "k.hsaco").read_bytes()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--cpu", "pentium"], "unknown CPU 'pentium'"),
        (["--triple", "vax"], "the triple 'vax'"),
        (["--triple", "aarch64-ibm-aix"], "the triple 'aarch64-ibm-aix'"),
        (["--header", "missing/k.h"], "missing/k.h: No such file"),
        (["--header", "."], "Is a directory"),
        (["--header", "k.mlir"], "k.mlir is named twice"),
    ],
)
def test_build_leaves_files_unchanged_on_failure(tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "k.o").write_text("old")
    with pytest.raises(SystemExit, match=f"error: .*{message}"):
        run_vd_build(tmp_path, "func.func @f() { return }", *options)
    assert (tmp_path / "k.o").read_text() == "old"
    assert sorted(os.listdir()) == ["k.mlir", "k.o"]


def test_build_preserves_output_symlink_and_mode(tmp_path):
    target, link = tmp_path / "real.o", tmp_path / "link.o"
    target.touch(0o640)
    link.symlink_to(target)
    process = run_command("vd-build", "-", "-o", link, input="func.func @f() { return }")
    assert process.returncode == 0, process.stderr
    assert link.is_symlink()
    assert b"_mlir_ciface_f" in target.read_bytes()
    assert target.stat().st_mode & 0o777 == 0o640
