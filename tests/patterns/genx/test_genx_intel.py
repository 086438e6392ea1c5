"""Compares our load sequences with Intel's, in the machine code of Intel's compiler."""

import subprocess

import pytest
from genx_constants import compare_loaders
from oracles.genx_oracle import (
    compile_constant_kernels,
    compile_kernels,
    emit_vdialects_ir,
    parse_genx_module,
)
from oracles.genx_vectors import DEVICES, TABLE, Vector, generate_constants
from support.commands import ROOT, require_tool
from xdsl.context import Context

from vdialects.genx.bit_encoding import Packing, bitcast_from_float
from vdialects.patterns.genx.load_constants import LoadConstantsPass
from vdialects.tools.genx_target import emit_genx_ir


@pytest.fixture(autouse=True)
def require_intel_tools():
    require_tool("llvm-as-14")
    require_tool("ocloc")


@pytest.mark.parametrize("device", DEVICES)
def test_load_sequence_is_never_longer_than_intel(device):
    rows = compare_loaders([*TABLE, *generate_constants(11, 25)], device)
    for vector, vdialects_count, intel_count in rows:
        assert intel_count is None or vdialects_count <= intel_count, vector
        assert (
            not vector.newer_intel_counts
            or vdialects_count <= vector.newer_intel_counts[DEVICES.index(device)]
        ), vector
    if device == "skl":
        reference_rows = [row for row in rows if row.vector.handwritten_count]
        assert len(reference_rows) == 10
        assert [
            row for row in reference_rows if row.vdialects_count > row.vector.handwritten_count
        ] == []
        assert sum(row.vdialects_count for row in reference_rows) <= 0.6 * sum(
            row.vector.newer_intel_counts[0] for row in reference_rows
        )


def test_addition_is_not_compiled_to_or_of_bytes():
    steps = Vector("steps", "i16", [-10009 - 4 * k for k in range(64)])
    pairs = Vector("pairs", "i8", [v for k in range(16) for v in (k * k * 37 % 251 - 128, 3)])
    for vector, kernel in zip(
        (steps, pairs),
        compile_constant_kernels(emit_vdialects_ir, [steps, pairs], "tgllp"),
        strict=True,
    ):
        assert kernel.is_payload_equal(vector)
        assert len(kernel) <= 6, kernel


def test_pair_of_i64_inside_register_is_one_instruction():
    a, b, c = -83542176, 1268697951, -213
    values = [a, -5, b, 1, c, c, b, b, None, c, None, c, a, c, 1, None]
    (row,) = compare_loaders([Vector("palette", "i64", values)], "pvc")
    assert row.vdialects_count <= row.intel_count


def test_interpreter_detects_mismatched_lane():
    vector = Vector("iota", "i32", list(range(16)))
    (kernel,) = compile_constant_kernels(emit_vdialects_ir, [vector], "skl")
    assert kernel.is_payload_equal(vector)
    assert not kernel.is_payload_equal(vector._replace(values=[*range(15), 0]))


def test_intel_strategy_compiles_to_expected_constant():
    vectors = [vector for vector in TABLE if len(vector.values) <= 16]
    compiled = compile_constant_kernels(emit_vdialects_ir, vectors, "skl", strategy="intel")
    assert [
        v for v, kernel in zip(vectors, compiled, strict=True) if not kernel.is_payload_equal(v)
    ] == []


def test_kernel_with_memory_control_flow_and_regions_compiles():
    module = parse_genx_module((ROOT / "lit_tests/genx/target.mlir").read_text())
    LoadConstantsPass().apply(Context(), module)
    assembly = compile_kernels(emit_genx_ir(module), "skl")
    assert "0x76543210:v" in assembly["ramp"]


def test_packed_float_encoding_matches_intel():
    numbers = (1.0, -0.0, 0.1328125, -31.0)
    word = Packing.VF.pack_lanes(tuple(bitcast_from_float(number, 32) for number in numbers), 32)
    (kernel,) = compile_constant_kernels(
        emit_vdialects_ir, [Vector("vf", "f32", list(numbers))], "skl"
    )
    assert str(kernel).endswith(f"0x{word:08X}:vf")


def test_llvm14_reads_pointers_globals_and_inline_assembly():
    module = parse_genx_module("""
    memref.global "private" constant @table : memref<2xi32> = dense<[1, 2]>
    func.func @"ptr poison"(%ptr: memref<?xf32>, %i: index, %x: f32) -> i32 {
      %table = memref.get_global @table : memref<2xi32>
      %slots = memref.alloca() : memref<4xi32>
      %n = memref.load %table[%i] : memref<2xi32>
      memref.store %n, %slots[%i] : memref<4xi32>
      %root = math.sqrt %x : f32
      memref.store %root, %ptr[%i] : memref<?xf32>
      %poison = llvm.inline_asm has_side_effects "ptr $0", "=r,r" %n : (i32) -> i32
      return %poison : i32
    }""")
    text = emit_genx_ir(module)
    assert '@"ptr poison"(i8* ' in text and 'asm sideeffect "ptr $0", "=r,r"(i32' in text
    process = subprocess.run(
        ["llvm-as-14", "--disable-output"], input=text.encode(), capture_output=True
    )
    assert process.returncode == 0, process.stderr
