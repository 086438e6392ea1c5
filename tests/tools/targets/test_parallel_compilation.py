"""Large modules are compiled in parts. The thresholds are lowered, so that these are large."""

import pickle
import subprocess

import numpy as np
import pytest
from support.commands import require_tool, run_vd_build

from vdialects.errors import RunError, UnsupportedError
from vdialects.tools import workers
from vdialects.tools.frontend import load_module
from vdialects.tools.jit import compile_module
from vdialects.tools.targets import partition


def format_sum(name):
    return f"""
func.func @{name}(%n: index) -> i32 {{
  %zero = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%partial = %zero) -> i32 {{
    %term = func.call @look_up(%i) : (index) -> i32
    %next = arith.addi %partial, %term : i32
    scf.yield %next : i32
  }}
  return %sum : i32
}}"""


SOURCE = f"""
memref.global "private" constant @table : memref<3xi32> = dense<[1, 20, 300]>
memref.global "private" @state : memref<i32> = dense<0>
func.func @set(%n: index) {{
  %G = memref.get_global @state : memref<i32>
  %sum = func.call @first(%n) : (index) -> i32
  memref.store %sum, %G[] : memref<i32>
  return
}}
{format_sum('"sec.ond"')}
{format_sum("first")}
func.func private @look_up(%i: index) -> i32 {{
  %T = memref.get_global @table : memref<3xi32>
  %x = memref.load %T[%i] : memref<3xi32>
  return %x : i32
}}
func.func @get() -> i32 {{
  %G = memref.get_global @state : memref<i32>
  %x = memref.load %G[] : memref<i32>
  return %x : i32
}}
func.func @allocate(%x: f16) -> memref<f16> {{
  %A = memref.alloc() : memref<f16>
  memref.store %x, %A[] : memref<f16>
  return %A : memref<f16>
}}
func.func private @unused()
"""


@pytest.fixture(autouse=True)
def split_small_modules(monkeypatch):
    monkeypatch.setattr(partition, "MIN_SPLIT_WORK", 0)
    monkeypatch.setattr(partition, "MIN_PART_WORK", 1)


def test_parts_share_only_constants_and_small_helpers():
    parts = map(load_module, partition.split_module(load_module(SOURCE)))
    assert [" ".join(op.sym_name.data for op in part.ops) for part in parts] == [
        "table state set first look_up get",
        "table sec.ond look_up",
        "allocate unused",
    ]


def test_small_module_and_reserved_names_are_not_split(monkeypatch):
    assert partition.split_module(load_module(SOURCE.replace("@unused", "@vd_fail"))) == []
    monkeypatch.undo()
    assert partition.split_module(load_module(SOURCE)) == []


def test_program_is_same_for_any_worker_count(monkeypatch):
    alone = compile_module(SOURCE)
    monkeypatch.setattr(workers, "count_workers", lambda _: 1)
    program = pickle.loads(pickle.dumps(compile_module(SOURCE)))
    assert program._compiled == alone._compiled and len(program._compiled.parts) == 3
    monkeypatch.undo()
    whole = compile_module(SOURCE)
    assert list(program) == list(whole) and sorted(program.remarks) == sorted(whole.remarks)
    program.set(3)
    assert (program.get(), program["sec.ond"](2)) == (321, 21)
    assert program.allocate(1.5) == np.float16(1.5)


def test_errors_keep_their_locations():
    with pytest.raises(RunError, match=r"^<source>:7:3: .*stop"):
        failing = 'func.func @f(%x: i1) {\n\n\n\n\n\n  cf.assert %x, "stop"\n  return\n}'
        compile_module(failing + SOURCE).f(False)
    unsupported = 'func.func @f() {\n  "test.op"() : () -> ()\n  return\n}\n'
    with pytest.raises(UnsupportedError, match=r"^<source>:2:3: test.op"):
        compile_module(unsupported + SOURCE + unsupported.replace("@f", "@g"))


def test_parts_link_into_one_object_file(tmp_path):
    run_vd_build(tmp_path, SOURCE)
    (tmp_path / "main.c").write_text(
        '#include "k.h"\nint main(void) { _mlir_ciface_set(3);\n'
        "return _mlir_ciface_get() != 321 || _mlir_ciface_sec_ond(2) != 21; }"
    )
    subprocess.run([require_tool("gcc"), "main.c", "k.o", "-lm"], cwd=tmp_path, check=True)
    assert subprocess.run([tmp_path / "a.out"]).returncode == 0
