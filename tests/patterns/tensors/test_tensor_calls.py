"""Functions on tensors, through each interface that users call."""

import gc
import resource
import subprocess

import numpy as np
import pytest
from random_tests.tensors.suite import count_allocations
from support.commands import require_tool, run_vd_build
from support.heap_usage import get_allocated_bytes

from vdialects.errors import ArgumentError, RunError, UnsupportedError
from vdialects.tools.commands import run
from vdialects.tools.jit import compile_module

SOURCE = """
!row = tensor<?xf32>
!matrix = tensor<?x?xf32>
func.func @repeat(%x: !matrix) -> (!matrix, !matrix, tensor<2xi32>, tensor<f32>) {
  %constant = arith.constant dense<[3, 4]> : tensor<2xi32>
  %scalar = arith.constant dense<1.5> : tensor<f32>
  return %x, %x, %constant, %scalar : !matrix, !matrix, tensor<2xi32>, tensor<f32>
}
func.func @add(%x: !row, %y: !row) -> !row {
  %sum = arith.addf %x, %y : !row
  return %sum : !row
}
func.func @slice(%x: !row, %start: index) -> tensor<2xf32> {
  %part = tensor.extract_slice %x[%start] [2] [1] : !row to tensor<2xf32>
  return %part : tensor<2xf32>
}
func.func @join(%x: !matrix, %y: !matrix) -> !matrix {
  %both = tensor.concat dim(0) %x, %y : (!matrix, !matrix) -> !matrix
  return %both : !matrix
}
func.func @lookup(%x: !row) -> tensor<1xf32> {
  %c0 = arith.constant 0 : index
  %twice = tensor.concat dim(0) %x, %x : (!row, !row) -> !row
  %first = tensor.extract %twice[%c0] : !row
  %k = arith.fptoui %first : f32 to i64
  %j = arith.index_cast %k : i64 to index
  %element = tensor.extract %twice[%j] : !row
  %result = tensor.from_elements %element : tensor<1xf32>
  return %result : tensor<1xf32>
}
func.func @swap(%A: memref<?xf32>, %B: memref<?xf32>) {
  %a = bufferization.to_tensor %A restrict : memref<?xf32> to !row
  %b = bufferization.to_tensor %B restrict : memref<?xf32> to !row
  bufferization.materialize_in_destination %b in writable %A : (!row, memref<?xf32>) -> ()
  bufferization.materialize_in_destination %a in writable %B : (!row, memref<?xf32>) -> ()
  return
}
func.func @expose(%x: !row, %value: f32) -> (memref<?xf32>, memref<?xf32>, index) {
  %c0 = arith.constant 0 : index
  %buffer = bufferization.to_buffer %x : !row to memref<?xf32>
  %clone = bufferization.clone %buffer : memref<?xf32> to memref<?xf32>
  memref.store %value, %buffer[%c0] : memref<?xf32>
  %copy = bufferization.alloc_tensor() copy(%x) : !row
  %rank = tensor.rank %copy : !row
  bufferization.dealloc_tensor %copy : !row
  return %buffer, %clone, %rank : memref<?xf32>, memref<?xf32>, index
}
func.func @double(%x: !row, %n: index) -> !row {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %negated = arith.negf %x : !row
  cf.br ^test(%x, %c0 : !row, index)
^body:
  %next = arith.addf %current, %current : !row
  %j = arith.addi %i, %c1 : index
  cf.br ^test(%next, %j : !row, index)
^test(%current: !row, %i: index):
  %is_done = arith.cmpi eq, %i, %n : index
  cf.cond_br %is_done, ^done, ^body
^done:
  %result = arith.addf %current, %negated : !row
  return %result : !row
}
func.func @reverse_if(%x: tensor<4xf32>, %is_reversed: i1) -> tensor<4xf32> {
  %reversed = scf.forall (%i) in (4) shared_outs(%out = %x) -> (tensor<4xf32>) {
    %j = affine.apply affine_map<(i) -> (3 - i)>(%i)
    %part = tensor.extract_slice %x[%j] [1] [1] : tensor<4xf32> to tensor<f32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %out[%i] [1] [1] : tensor<f32> into tensor<4xf32>
    }
  }
  %result = arith.select %is_reversed, %reversed, %x : tensor<4xf32>
  return %result : tensor<4xf32>
}
func.func @get_bits(%x: tensor<2xf32>) -> tensor<2xi32> {
  %bits = scf.execute_region -> tensor<2xi32> {
    %0 = tensor.bitcast %x : tensor<2xf32> to tensor<2xi32>
    scf.yield %0 : tensor<2xi32>
  }
  return %bits : tensor<2xi32>
}
"""
ADD = (
    SOURCE[: SOURCE.index("func.func")]
    + SOURCE[SOURCE.index("func.func @add") : SOURCE.index("func.func @slice")]
)


@pytest.fixture(scope="module")
def program():
    return compile_module(SOURCE, threads=1)


def make_row(size=4):
    return np.arange(size, dtype=np.float32)


def test_results_are_new_arrays(program):
    x = make_row(6).reshape(2, 3)
    x.flags.writeable = False
    for _ in range(2):
        first, second, constant, scalar = program.repeat(x)
        assert first.tolist() == second.tolist() == x.tolist()
        assert (constant.tolist(), scalar.shape, scalar.item()) == ([3, 4], (), 1.5)
        assert not np.shares_memory(first, second) and not np.shares_memory(first, x)
        constant[0] = first[0, 0] = 9


def test_result_outlives_its_program():
    result = compile_module(ADD, optimize=False).add(make_row(50_000), make_row(50_000))
    gc.collect()
    assert np.array_equal(result, 2 * make_row(50_000))


@pytest.mark.parametrize(
    "x",
    [make_row(12).reshape(3, 4).T, np.broadcast_to(make_row(), (2, 4)), make_row(0).reshape(0, 3)],
)
def test_argument_may_have_any_layout(program, x):
    assert np.array_equal(program.repeat(x)[0], x)


def test_argument_error_names_the_tensor_type(program):
    with pytest.raises(ArgumentError, match=r"x: tensor<\?xf32>\) needs dtype float32"):
        program.add(np.zeros(4), make_row())


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("add", (make_row(4), make_row(5)), "^<source>:10:3: assertion failed: dimension 0 of op"),
        ("add", (make_row(5), make_row(4)), "<source>:10:3 would reach index 4 on axis 0 of y"),
        ("slice", (make_row(4), 3), "would reach index 4 on axis 0 of x"),
        (
            "join",
            (make_row(4).reshape(2, 2), make_row(3).reshape(1, 3)),
            r"<source>:18:3: .*axis 1",
        ),
        ("swap", (make_row(4), make_row(5)), "would reach index 4 on axis 0 of A"),
    ],
)
def test_mismatched_sizes_raise(program, name, arguments, message):
    with pytest.raises((RunError, ArgumentError), match=message):
        program[name](*arguments)
    assert count_allocations(program[name]) == 0


def test_to_tensor_keeps_the_old_elements(program):
    first, second = make_row(), make_row() + 10
    program.swap(first, second)
    assert (first.tolist(), second.tolist()) == ([10, 11, 12, 13], [0, 1, 2, 3])


def test_to_buffer_does_not_write_the_argument(program):
    buffer, clone, rank = program.expose(x := make_row(), 7.0)
    assert (buffer.tolist(), clone.tolist(), rank) == ([7, 1, 2, 3], [0, 1, 2, 3], 1)
    assert x.tolist() == [0, 1, 2, 3]


def test_tensors_pass_between_blocks(program):
    assert program.double(make_row(), 3).tolist() == [0, 7, 14, 21]


def test_forall_reads_the_original_tensor(program):
    assert program.reverse_if(make_row(), True).tolist() == [3, 2, 1, 0]
    assert program.reverse_if(make_row(), False).tolist() == [0, 1, 2, 3]


def test_bitcast_keeps_the_bits(program):
    assert program.get_bits(make_row(2)).tolist() == [0, 0x3F800000]


@pytest.mark.parametrize("size", [100, 10_000])
def test_calls_and_failed_calls_leak_nothing(program, size):
    valid, invalid = make_row(size) + 1, make_row(size) + 1e6

    def call_repeatedly(count):
        for _ in range(count):
            assert program.lookup(valid)[0] == 2
        for _ in range(count // 20):
            with pytest.raises(RunError, match="a subscript is outside"):
                program.lookup(invalid)
        gc.collect()
        return get_allocated_bytes()

    before = call_repeatedly(100)
    assert call_repeatedly(10_000) - before < 50_000
    assert count_allocations(program.lookup) == 0


def test_large_temporary_keeps_its_pages(program):
    x = make_row(5_000_000)
    fault_counts = []
    for _ in range(3):
        program.lookup(x)
        fault_counts.append(resource.getrusage(resource.RUSAGE_THREAD).ru_minflt)
    assert fault_counts[2] - fault_counts[1] < 10


def test_unsupported_op_error_has_its_name_and_location():
    source = """func.func @f(%x: tensor<2xf32>) -> tensor<2xi32> {
      %y = builtin.unrealized_conversion_cast %x : tensor<2xf32> to tensor<2xi32>
      return %y : tensor<2xi32>
    }"""
    message = "<source>:2:7: builtin.unrealized_conversion_cast: is not supported on tensors"
    with pytest.raises(UnsupportedError, match=message):
        compile_module(source)


def test_vd_run_checks_a_function_on_tensors(tmp_path, capsys):
    (path := tmp_path / "k.mlir").write_text(ADD)
    run.main([str(path), "--check"])
    assert "the same bits as the unoptimised program" in capsys.readouterr().out


def test_c_caller_frees_the_result(tmp_path):
    run_vd_build(tmp_path, ADD)
    (tmp_path / "main.c").write_text("""
    #include <stdlib.h>
    #include "k.h"
    int main(void) {
      float data[] = {1, 2, 3};
      vd_memref_1d_float32 x = vd_dense_1d_float32(data, 3), sum;
      _mlir_ciface_add(&sum, &x, &x);
      int is_correct = sum.sizes[0] == 3 && sum.aligned[2] == 6 && data[2] == 3;
      free(sum.allocated);
      return !is_correct;
    }""")
    subprocess.run([require_tool("gcc"), "main.c", "k.o", "-o", "main"], cwd=tmp_path, check=True)
    subprocess.run([tmp_path / "main"], check=True)
