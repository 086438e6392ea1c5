"""The PTX of kernels, and the errors for what a device cannot run."""

import re

import pytest
from support.commands import require_tool
from support.kernels import SHARED, assemble_ptx, compile_binary, format_launch

from vdialects.errors import UnsupportedError
from vdialects.tools.commands import build
from vdialects.tools.jit import compile_module


def format_function(body, parameters="%A: memref<64xf32>", prelude="", **options):
    return f"{prelude}\nfunc.func @f({parameters}) {{{format_launch(body, **options)}\nreturn\n}}"


def emit_ptx(*arguments, **options):
    return compile_binary(format_function(*arguments, **options), "sm_75").payload


def test_register_tile_stays_in_registers_and_shared_loads_are_vectors():
    body = """
    %c4 = arith.constant 4 : index
    %sums = memref.alloca() {vd.in_bounds = true} : memref<4xf32>
    %start = arith.muli %thread, %c4 : index
    %x = vector.load %A[%start] {alignment = 16, vd.in_bounds = true}
      : memref<64xf32>, vector<4xf32>
    vector.store %x, %tile[%start] {alignment = 16, vd.in_bounds = true} : !tile, vector<4xf32>
    gpu.barrier
    %other = affine.apply affine_map<(t) -> (60 - 4 * t)>(%thread)
    scf.for %k = %c0 to %c4 step %c1 {
      %i = arith.addi %other, %k : index
      %y = memref.load %tile[%i] {vd.in_bounds = true} : !tile
      %product = arith.mulf %y, %y fastmath<contract> : f32
      %sum = arith.addf %product, %y fastmath<contract> : f32
      memref.store %sum, %sums[%k] : memref<4xf32>
    } {vd.unroll = 4}
    %z = vector.load %sums[%c0] : memref<4xf32>, vector<4xf32>
    vector.store %z, %A[%start] {alignment = 16, vd.in_bounds = true}
      : memref<64xf32>, vector<4xf32>"""
    prelude = f"!tile = memref<64xf32, {SHARED}>"
    ptx = emit_ptx(body, prelude=prelude, threads=16, clauses="workgroup(%tile: !tile)")
    accesses = re.findall(r"\b(?:ld|st)\.(?:global|shared|local)\S*", ptx.decode())
    assert accesses == [f"{x}.v4.b32" for x in ("ld.global", "st.shared", "ld.shared", "st.global")]
    assert ptx.count(b"fma.rn.f32") == 4
    assert " 0 bytes stack frame" in assemble_ptx(ptx)


def test_array_that_may_be_written_is_not_read_through_cache():
    body = """
    %x = memref.load %B[%thread] : memref<64xf32>
    memref.store %x, %A[%thread] : memref<64xf32>"""
    assert b"ld.global.b32" in emit_ptx(body, "%A: memref<64xf32>, %B: memref<64xf32>", threads=64)


def test_vd_build_links_kernels_for_amd_gpu(tmp_path):
    require_tool("ld.lld-22")
    body = "%x = arith.constant 1.0 : f32\nmemref.store %x, %A[%thread] : memref<64xf32>"
    (source := tmp_path / "f.mlir").write_text(format_function(body, threads=64))
    build.main([str(source), "-o", str(tmp_path / "f.hsaco"), "--cpu", "gfx1100"])
    assert b"f_kernel0.kd" in (tmp_path / "f.hsaco").read_bytes()


RECURSION = "func.func @g() {\nfunc.call @g() : () -> ()\nreturn\n}"
SHUFFLE_IN_BRANCH = """
    %is_first = arith.cmpi ult, %thread, %c1 : index
    scf.if %is_first {
      %one = arith.constant 1 : i32
      %x, %is_valid = gpu.shuffle idx %one, %one, %one : i32
    }"""
WIDE_INTEGER = """
    %wide = arith.index_cast %thread : index to i128
    %x = arith.sitofp %wide : i128 to f32
    memref.store %x, %A[%c0] : memref<64xf32>"""


@pytest.mark.parametrize(
    ("chip", "body", "options", "message"),
    [
        ("sm_75", "func.call @g() : () -> ()", {"prelude": RECURSION}, "recursive function"),
        (
            "sm_75",
            "func.call @g() : () -> ()",
            {"prelude": "func.func private @g()"},
            "cannot call the external function @g",
        ),
        ("sm_75", "%B = memref.alloc() : memref<4xf32>", {}, "a kernel has no heap"),
        ("sm_75", "gpu.wait", {}, "gpu.wait: cannot run here"),
        (
            "sm_75",
            "memref.store %thread, %B[%thread] : memref<9999xindex, 3>",
            {"clauses": "workgroup(%B: memref<9999xindex, 3>)"},
            "uses 80000 bytes of shared memory",
        ),
        ("spirv", SHUFFLE_IN_BRANCH, {"threads": 2}, "depends on gpu.thread_id"),
        ("spirv", WIDE_INTEGER, {"threads": 2}, "do not support i128"),
    ],
)
def test_unsupported_kernel_error_names_location_and_cause(chip, body, options, message):
    with pytest.raises(UnsupportedError, match=rf"^<source>:\d+:\d+: .*{message}"):
        compile_binary(format_function(body, **options), chip)


def test_kernel_without_device_is_error():
    with pytest.raises(UnsupportedError, match='cannot run on the CPU; pass device="cuda"'):
        compile_module(format_function(""))
