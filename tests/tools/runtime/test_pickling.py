"""A compiled function pickles, as its program does."""

import copy
import pickle
import subprocess
import sys
import weakref

import numpy as np
import pytest
from support.commands import ROOT

from vdialects.tools.jit import compile_module

COUNTER_SOURCE = """
memref.global "private" @total : memref<i64> = dense<0>
func.func @add(%amount: i64) -> i64 {
  %total = memref.get_global @total : memref<i64>
  %old = memref.load %total[] : memref<i64>
  %new = arith.addi %old, %amount : i64
  memref.store %new, %total[] : memref<i64>
  return %new : i64
}
func.func @read() -> i64 {
  %total = memref.get_global @total : memref<i64>
  %value = memref.load %total[] : memref<i64>
  return %value : i64
}"""


def reload_value(value):
    return pickle.loads(pickle.dumps(value))


def test_function_pickles_after_its_program_is_freed():
    program = compile_module(COUNTER_SOURCE)
    add, reference = program.add, weakref.ref(program)
    del program
    assert reference() is None
    assert add(5) == 5
    assert reload_value(reload_value(add))(np.int64(2)) == 2  # Globals start afresh.
    assert add(1) == 6


def test_program_and_functions_in_one_pickle_share_globals():
    program = compile_module(COUNTER_SOURCE)
    add, read, loaded = reload_value((program.add, program.read, program))
    add(3)
    assert (read(), loaded.read(), program.read()) == (3, 3, 0)
    assert loaded.add is add


def test_copied_function_shares_globals_and_copied_program_does_not():
    program = compile_module(COUNTER_SOURCE)
    assert (program.add(1), copy.copy(program.add)(1)) == (1, 2)
    assert [copy.copy(program).add(5) for _ in range(2)] == [5, 5]


def test_tuned_function_keeps_its_result():
    add = compile_module(COUNTER_SOURCE, tune=True).add
    assert reload_value(add).result is None
    remarks = add.tune(1)
    assert reload_value(add).result.remarks == remarks


def test_dask_example_maps_function_over_chunks(tmp_path):
    pytest.importorskip("distributed")
    command = [sys.executable, ROOT / "examples/dask/map_chunks.py"]
    result = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, timeout=600)
    assert result.stdout == "12 chunks agree with NumPy, bit for bit\n", result.stderr
