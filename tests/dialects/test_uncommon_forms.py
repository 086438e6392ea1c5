"""Valid MLIR that front ends seldom print, and that people write by hand."""

import gc
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support.commands import require_tool, run_command

from vdialects.tools.frontend import load_module, serialize_module
from vdialects.tools.jit import compile_module

FORMS = Path(__file__).with_name("uncommon_forms.mlir").read_text()
CASES = re.findall(r"// (\d+) => (\d+)\n\w+\.func @(\w+)", FORMS)
TILES = """
func.func @pack(%A: tensor<?x3xi32>, %tile: index, %B: tensor<2x?x2x?xi32>) -> tensor<2x?x2x?xi32> {
  %pad = arith.constant -1 : i32
  %R = linalg.pack %A padding_value(%pad : i32) outer_dims_perm = [1, 0] inner_dims_pos = [1, 0]
    inner_tiles = [2, %tile] into %B : tensor<?x3xi32> -> tensor<2x?x2x?xi32>
  return %R : tensor<2x?x2x?xi32>
}
func.func @unpack(%B: tensor<2x2x2x4xi32>) -> tensor<5x3xi32> {
  %A = tensor.empty() : tensor<5x3xi32>
  %R = linalg.unpack %B outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [2, 4]
    into %A : tensor<2x2x2x4xi32> -> tensor<5x3xi32>
  return %R : tensor<5x3xi32>
}
func.func @move_rows(%A: tensor<5x3xi32>, %from: tensor<2x1xi32>, %to: tensor<2x1xindex>)
    -> (tensor<2x3xi32>, tensor<5x3xi32>) {
  %rows = tensor.gather %A[%from] gather_dims([0])
    : (tensor<5x3xi32>, tensor<2x1xi32>) -> tensor<2x3xi32>
  %R = tensor.scatter %rows into %A[%to] scatter_dims([0]) unique
    : (tensor<2x3xi32>, tensor<5x3xi32>, tensor<2x1xindex>) -> tensor<5x3xi32>
  return %rows, %R : tensor<2x3xi32>, tensor<5x3xi32>
}
"""
CONSTRUCTORS = """
llvm.func @putchar(i32) -> i32
llvm.func @fflush(!llvm.ptr) -> i32
llvm.mlir.global_ctors ctors = [@b, @a], priorities = [2 : i32, 1 : i32],
  data = [#llvm.zero, #llvm.zero]
llvm.mlir.global_dtors dtors = [@d], priorities = [0 : i32], data = [#llvm.zero]
""" + "".join(
    f"""llvm.func {"" if name == "c" else "internal"} @{name}() {{
      %letter = llvm.mlir.constant({ord(name)} : i32) : i32
      %null = llvm.mlir.zero : !llvm.ptr
      %0 = llvm.call @putchar(%letter) : (i32) -> i32
      %1 = llvm.call @fflush(%null) : (!llvm.ptr) -> i32
      llvm.return
    }}
    """
    for name in "abcd"
)


@pytest.fixture(scope="module")
def program():
    return compile_module(FORMS + TILES)


@pytest.mark.parametrize(("argument", "expected", "name"), CASES)
def test_form_runs(program, argument, expected, name):
    assert program[name](int(argument)) == int(expected)


def test_forms_print_as_text_that_mlir_and_we_read():
    text = str(module := load_module(FORMS + TILES + CONSTRUCTORS))
    assert load_module(text).is_structurally_equivalent(module)
    assert load_module(serialize_module(module)).is_structurally_equivalent(module)
    subprocess.run([require_tool("mlir-opt-22")], input=text.encode(), check=True, stdout=-1)


def test_pack_pads_and_unpack_inverts_it(program):
    matrix = np.arange(15, dtype=np.int32).reshape(5, 3)
    padded = np.pad(matrix, [(0, 3), (0, 1)], constant_values=-1)
    expected = padded.reshape(2, 4, 2, 2).transpose(2, 0, 3, 1)
    packed = program.pack(matrix, 4, np.zeros((2, 2, 2, 4), np.int32))
    assert np.array_equal(packed, expected)
    assert np.array_equal(program.unpack(packed), matrix)


def test_gather_and_scatter_move_rows(program):
    matrix = np.arange(15, dtype=np.int32).reshape(5, 3)
    rows, result = program.move_rows(matrix, np.int32([[4], [0]]), np.int64([[1], [2]]))
    assert np.array_equal(rows, matrix[[4, 0]])
    assert np.array_equal(result, matrix[[0, 4, 0, 3, 4]])


def test_constructors_run_at_loading_and_destructors_at_unloading(capfd):
    program = compile_module(CONSTRUCTORS)
    program.c()
    assert (list(program), capfd.readouterr().out) == (["c"], "abc")
    del program
    gc.collect()
    assert capfd.readouterr().out == "d"


def test_constructors_run_in_object_file(tmp_path):
    (source := tmp_path / "letters.mlir").write_text(CONSTRUCTORS)
    (main := tmp_path / "main.c").write_text(
        "void _mlir_ciface_c(); int main() { _mlir_ciface_c(); }"
    )
    assert run_command("vd-build", source, "-o", tmp_path / "letters.o").stderr == ""
    command = [require_tool("clang-22"), main, tmp_path / "letters.o", "-o", tmp_path / "main"]
    subprocess.run(command, check=True)
    assert subprocess.check_output([tmp_path / "main"]) == b"abcd"
