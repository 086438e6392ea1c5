"""Tests compilation from OpenCL for an AMD GPU. The code is compiled and linked, not run."""

import shutil

import pytest
from accuracy.kernels import get_type_names
from amdgpu_calls import TOOLS, UNSOUND_LLVM_FOLDS, compare_costs, import_opencl
from harness.toolchain import run_llvm_tool
from support.commands import require_tool, run_command
from support.targets import emit_assembly, emit_object

from vdialects.amdgpu_lib.functions import FUNCTION_TABLE, MATH
from vdialects.errors import VdError
from vdialects.tools.frontend import load_module
from vdialects.tools.jit import compile_module
from vdialects.tools.targets import rocm

OPENCL_SOURCE = """
constant struct { float scale; int offset; } table[2] = {{1.5f, 2}, {3.5f, 4}};
__attribute__((noinline)) float helper(float x) { return pow(x, 3.0f); }
__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void shade(global float *restrict out, volatile global int *count, int n,
                  read_only pipe int in) {
  local float shared[64];
  int item, i = get_local_id(0);
  read_pipe(in, &item);
  shared[i] = out[item];
  barrier(CLK_LOCAL_MEM_FENCE);
  float x = shared[63 - i], cosine;
  for (int j = 0; j < n; j++) x = x * table[j & 1].scale + helper(x);
  switch (n) {
    case 1: x = tgamma(x); break;
    case 7: case 9: x = erf(x); break;
    case 5: x = sincos(x, &cosine) + cosine;
  }
  atomic_add(count, *count);
  out[i] = x;
}"""


def format_kernel_module(body):
    return f"""module attributes {{llvm.target_triple = "amdgcn-amd-amdhsa"}} {{
      llvm.func @elsewhere()
      llvm.func amdgpu_kernelcc @k(%p: !llvm.ptr<1>) {{ {body} llvm.return }}
    }}"""


@pytest.fixture
def toolchain():
    for tool in (*TOOLS, "ld.lld-22", "llvm-readelf-22"):
        require_tool(tool)
    try:
        rocm.find_device_libraries()
    except VdError:
        require_tool("rocm-device-libs")


@pytest.mark.parametrize("relaxed", [False, True])
def test_call_and_instruction_counts_do_not_exceed_llvm(toolchain, relaxed):
    pairs = [
        pair
        for name, pair in compare_costs(relaxed).items()
        if (name, relaxed) not in UNSOUND_LLVM_FOLDS
    ]
    assert len(pairs) >= 10
    for vdialects_cost, llvm_cost in pairs:
        assert (
            vdialects_cost.call_count <= llvm_cost.call_count
            and 0 < vdialects_cost.instruction_count <= llvm_cost.instruction_count
        )
    assert (
        sum(
            vdialects_cost.instruction_count < llvm_cost.instruction_count
            for vdialects_cost, llvm_cost in pairs
        )
        >= 3
    )
    assert (
        sum(vdialects_cost.call_count < llvm_cost.call_count for vdialects_cost, llvm_cost in pairs)
        >= 3
    )


@pytest.mark.parametrize(("cpu", "wavefront_size"), [("gfx90a", 64), ("gfx1100", 32)])
def test_opencl_kernel_compiles_to_code_object(toolchain, tmp_path, cpu, wavefront_size):
    source, output = tmp_path / "shade.mlir", tmp_path / "shade.hsaco"
    source.write_text(import_opencl(OPENCL_SOURCE, "-cl-std=CL2.0", cpu=cpu))
    process = run_command("vd-build", source, "--cpu", cpu, "-o", output)
    assert process.returncode == 0, process.stderr
    notes = " ".join(run_llvm_tool("llvm-readelf", "", "--notes", "--dyn-syms", output).split())
    for expected in (
        f"amdgcn-amd-amdhsa--{cpu}",
        "shade.kd",
        f".wavefront_size: {wavefront_size}",
        ".group_segment_fixed_size: 256",
        ".reqd_workgroup_size: - 64 - 1 - 1",
        ".address_space: global",
    ):
        assert expected in notes
    assert "_Z" not in notes


def test_every_library_function_links(toolchain):
    body = []
    for function in (f for f in FUNCTION_TABLE.values() if f.form != MATH):
        scalar_types = get_type_names(function)
        for type in (
            *scalar_types,
            *["vector<3xf32>"] * (function.name in ("sincos", "rootn", "pow")),
        ):
            k, integer_type = len(body), type.replace("f32", "i32") if "vector" in type else "i32"
            operands = ", ".join(
                f"%x{k}" if kind == "f" else f"%n{k}" for kind in function.operands
            )
            types = f"{type}, {integer_type}" if "i" in function.operands else type
            body.append(f"""
              %x{k} = llvm.load volatile %p : !llvm.ptr<1> -> {type}
              %n{k} = llvm.load %p : !llvm.ptr<1> -> {integer_type}
              %r{k}:{len(function.results)} = {function.op_name} {operands} : {types}
              llvm.store volatile %r{k}#0, %p : {type}, !llvm.ptr<1>""")
    assert emit_object(load_module(format_kernel_module("".join(body)))).startswith(b"\x7fELF")


def test_backend_does_not_fold_remaining_library_calls():
    body = """
      %x = llvm.load %p : !llvm.ptr<1> -> f32
      %two = llvm.mlir.constant(2.0 : f32) : f32
      %r = amdgpu_lib.powr %x, %two : f32
      llvm.store %r, %p : f32, !llvm.ptr<1>"""
    assert "_Z4powrff" in emit_assembly(load_module(format_kernel_module(body)))


def test_code_object_error_names_missing_dependency(toolchain, monkeypatch, tmp_path):
    with pytest.raises(VdError, match=r"undefined .*symbol: elsewhere"):
        emit_object(load_module(format_kernel_module("llvm.call @elsewhere() : () -> ()")))
    monkeypatch.setenv(rocm.PATH_VARIABLE, str(tmp_path))
    with pytest.raises(VdError, match="install the package rocm-device-libs"):
        emit_object(load_module(format_kernel_module("")))
    monkeypatch.setattr(shutil, "which", lambda name: None)
    with pytest.raises(VdError, match="install the package lld"):
        emit_object(load_module(format_kernel_module("")))


def test_backend_abort_raises_error_in_parent_process():
    body = """
      %x = llvm.load %p : !llvm.ptr<1> -> f64
      %r = llvm.intr.sin(%x) : (f64) -> f64
      llvm.store %r, %p : f64, !llvm.ptr<1>"""
    with pytest.raises(VdError, match=r"LLVM cannot compile this for gfx90a: .*sin"):
        emit_assembly(load_module(format_kernel_module(body)))


def test_kernel_is_rejected_for_mismatched_target():
    with pytest.raises(VdError, match=r"<source>:3:7: llvm\.func: is a kernel for an AMD GPU"):
        compile_module(format_kernel_module(""))
    text = format_kernel_module("").replace("<1>) {", '<1>) attributes {target_cpu = "gfx90a"} {')
    process = run_command("vd-opt", "-p", "vd-set-target{cpu=gfx1100}", "-t", "vd-asm", input=text)
    assert "is compiled for gfx90a, not gfx1100" in process.stderr
