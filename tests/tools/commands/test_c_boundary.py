"""Tests the ABI of a program for C and Python: symbols, narrow integers, target and failures."""

import ctypes
import subprocess

import numpy as np
import pytest
from support.commands import require_tool, run_command, run_vd_build

from vdialects.errors import RunError, UnsupportedError
from vdialects.tools.frontend import load_module
from vdialects.tools.host import choose_machine
from vdialects.tools.jit import compile_module
from vdialects.tools.targets.llvm_ir import emit_llvm_ir

TOOLCHAINS = {
    "host": ([], ["clang-22"], []),
    "aarch64": (["--cpu", "neoverse-n1"], ["aarch64-linux-gnu-gcc", "-static"], ["qemu-aarch64"]),
}


def run_c_program(directory, text, toolchain="host"):
    _, (compiler, *flags), runner = TOOLCHAINS[toolchain]
    (directory / "main.c").write_text(f'#include <stdio.h>\n#include "k.h"\n{text}')
    link_command = [require_tool(compiler), "-O2", "main.c", "k.o", "-lm", *flags]
    subprocess.run(link_command, cwd=directory, check=True)
    run_command = [*map(require_tool, runner), directory / "a.out"]
    return subprocess.check_output(run_command, text=True, timeout=120)


def list_exports(path):
    nm_output = subprocess.check_output(
        [require_tool("nm"), "-gj", "--defined-only", path], text=True
    )
    return set(nm_output.split())


def test_object_file_exports_only_c_interfaces(tmp_path):
    source = """
    memref.global @stdout : memref<f16> = dense<1.5>
    llvm.func @puts(%x: i32) -> i32 { llvm.return %x : i32 }
    func.func @vd_fail(%x: f64) -> f64 { return %x : f64 }
    func.func @"a@b"() { return }
    func.func @log(%x: f64) -> f64 {
      %is_valid = arith.cmpf ord, %x, %x : f64
      cf.assert %is_valid, "NaN"
      %variable = memref.get_global @stdout : memref<f16>
      %narrow = arith.truncf %x : f64 to f16
      memref.store %narrow, %variable[] : memref<f16>
      %wide = arith.extf %narrow : f16 to f64
      %y = math.log %wide : f64
      %z = arith.addf %y, %x : f64
      return %z : f64
    }"""
    run_vd_build(tmp_path, source, "--cpu", "x86-64")
    interfaces = {f"_mlir_ciface_{name}" for name in ("puts", "vd_fail", "log", "a%40b", "a_b")}
    assert list_exports(tmp_path / "k.o") == {*interfaces, "vd_fail"}
    main = 'int main(void) { fprintf(stdout, "%.3f", _mlir_ciface_log(2)); }'
    assert run_c_program(tmp_path, main) == "2.693"


def test_llvm_ir_keeps_symbol_name_unless_reserved():
    names = ["scale", "main", "memset", "sinf", "__divti3", ".data", "llvm.trap", "vd.require"]
    text = emit_llvm_ir(
        load_module("".join(f'func.func @"{name}"() {{ return }}\n' for name in names))
    )
    assert [name for name in names if f"void @{name}(" in text] == ["scale", "main"]
    assert all(f"@_mlir_ciface_{name}(" in text for name in names)


def test_lowering_is_idempotent():
    source = 'func.func @exp(%x: i1) { cf.assert %x, "false"\n return }'
    once, twice = (
        run_command("vd-opt", "-p", ",".join(["vd-lower-to-llvm"] * count), input=source).stdout
        for count in (1, 2)
    )
    assert "@exp.local" in once
    assert once == twice


@pytest.mark.parametrize("name", ["vd.fail", ".text"])
def test_declaration_of_runtime_or_assembler_symbol_is_rejected(name):
    source = (
        f'func.func private @"{name}"()\nfunc.func @f() {{ call @"{name}"() : () -> ()\nreturn }}'
    )
    with pytest.raises(UnsupportedError, match=r":1:1: func\.func: no library can define"):
        compile_module(source)


def test_libc_function_can_be_redeclared_with_other_types(capfd):
    source = """func.func private @free(memref<?xi8>)
    func.func private @printf(!llvm.ptr) -> i32
    func.func private @_setjmp(i64)
    func.func @f(%is_valid: i1) {
      %A = memref.alloc() : memref<f32>
      vector.print str "text"
      cf.assert %is_valid, "invalid"
      memref.dealloc %A : memref<f32>
      return
    }"""
    with pytest.raises(RunError, match="invalid"):
        compile_module(source).f(False)
    assert capfd.readouterr().out == "text"


def test_bool_vector_treats_nonzero_byte_as_true():
    source = "func.func @f(%v: vector<3xi1>) -> vector<3xi1> { return %v : vector<3xi1> }"
    mask = np.array([2, 1, 0], "u1").view(bool)
    assert compile_module(source).f(mask).tolist() == [True, True, False]


def test_vd_fail_declaration_calls_failure_handler():
    source = r"""llvm.mlir.global private constant @text("gave up\00")
    llvm.func @vd_fail(!llvm.ptr)
    func.func @f() {
      %text = llvm.mlir.addressof @text : !llvm.ptr
      llvm.call @vd_fail(%text) : (!llvm.ptr) -> ()
      return
    }"""
    with pytest.raises(RunError, match="gave up"):
        compile_module(source).f()


def test_narrow_integers_are_extended_for_c(tmp_path):
    """The C side declares them as `int`, and so sees the upper bits of each register."""
    source = """
    func.func private @show(i8, i8 {llvm.zeroext}, i16, i1)
    func.func private @show_array(memref<f32>, i16 {llvm.zeroext})
      attributes {llvm.emit_c_interface}
    func.func @f(%x: i32, %A: memref<f32>) {
      %byte = arith.trunci %x : i32 to i8
      %half = arith.trunci %x : i32 to i16
      %bit = arith.trunci %x : i32 to i1
      call @show(%byte, %byte, %half, %bit) : (i8, i8, i16, i1) -> ()
      call @show_array(%A, %half) : (memref<f32>, i16) -> ()
      return
    }
    func.func @load(%A: memref<ui8>) -> ui8 {
      %x = memref.load %A[] : memref<ui8>
      return %x : ui8
    }
    func.func @half(%x: i32) -> (i16 {llvm.zeroext}) {
      %half = arith.trunci %x : i32 to i16
      return %half : i16
    }"""
    run_vd_build(tmp_path, source)
    main = """
    void show(int a, int b, int c, int d) { printf("%d %d %d %d ", a, b, c, d); }
    void _mlir_ciface_show_array(void *array, int x) { printf("%d ", x); }
    int main(void) {
      uint8_t byte = 200;
      vd_memref_0d_uint8 bytes = vd_dense_0d_uint8(&byte);
      vd_memref_0d_float32 unused = vd_dense_0d_float32(0);
      _mlir_ciface_f(0x1234fffe, &unused);
      printf("%d %d", _mlir_ciface_load(&bytes), _mlir_ciface_half(-1));
    }"""
    assert run_c_program(tmp_path, main) == "-2 254 -2 0 65534 200 65535"


def test_declaration_keeps_attributes_when_printed():
    source = "func.func private @f(i8 {llvm.zeroext}, f32) -> (i8 {llvm.signext})"
    assert source in run_command("vd-opt", input=source).stdout


@pytest.mark.parametrize("bit_width", [8, 16, 32, 64])
def test_results_of_unsigned_types_are_zero_extended(bit_width):
    type, maximum = f"ui{bit_width}", (1 << bit_width) - 1
    types = f"{type}, memref<1x{type}>, vector<2x{type}>, si{bit_width}"
    source = f"""func.func @f(%A: memref<1x{type}>, %v: vector<2x{type}>, %s: si{bit_width})
      -> ({types}) {{
      %x = affine.load %A[0] : memref<1x{type}>
      return %x, %A, %v, %s : {types}
    }}"""
    for dtype in (f"uint{bit_width}", f"int{bit_width}"):
        ones = ~np.zeros(2, dtype)
        scalar, array, vector, signed = compile_module(source).f(ones[:1], ones, -1)
        assert [scalar, *array.tolist(), *vector.tolist(), signed] == [maximum] * 4 + [-1]


def test_llvm_ir_includes_target_cpu_and_features():
    module = load_module("""module attributes {vd.target = {cpu = "haswell", features = "-bmi2"}} {
      func.func private @default_cpu() { return }
      llvm.func @explicit_cpu() attributes {target_cpu = "znver3"} { llvm.return }
    }""")
    default_definition, overriding_definition = (
        line for line in emit_llvm_ir(module).splitlines() if line.startswith("define")
    )
    assert '"target-cpu"="haswell" "target-features"="-bmi2"' in default_definition
    assert overriding_definition.endswith('"target-cpu"="znver3" {')


@pytest.mark.parametrize(
    "source",
    [
        "func.func private @f(memref<4xf32, 1>)",
        "func.func @f(%A: memref<memref<f32, 3>>) { return }",
        "func.func @f() { %A = memref.alloca() : memref<4xf32, 5>\n return }",
        'memref.global "private" @tile : memref<4xf32, 3> = uninitialized',
    ],
)
def test_gpu_target_rejects_memory_space(source):
    module = load_module(source)
    choose_machine("gfx90a").write_attribute(module)
    with pytest.raises(UnsupportedError, match="memory space are not supported on a GPU"):
        emit_llvm_ir(module)


@pytest.mark.parametrize("toolchain", TOOLCHAINS)
def test_failure_handler_runs_on_calling_thread_after_workers_exit(tmp_path, toolchain):
    source = """
    func.func private @usleep(i32) -> i32
    func.func private @note(i32)
    func.func @f(%invalid: index) {
      %c0 = arith.constant 0 : index
      %count = arith.constant 24 : index
      %work = arith.constant 1000000000 : index
      polly.parallel %c0 to %count work %work {
      ^part(%first: index, %stop: index):
        %delay = arith.constant 2000 : i32
        %is_valid = arith.cmpi ne, %first, %invalid : index
        cf.assert %is_valid, "invalid"
        %status = func.call @usleep(%delay) : (i32) -> i32
        func.call @note(%status) : (i32) -> ()
      }
      return
    }"""
    run_vd_build(tmp_path, source, "--threads", "3", *TOOLCHAINS[toolchain][0])
    main = """
    #include <pthread.h>
    #include <setjmp.h>
    static jmp_buf target;
    static pthread_t caller;
    static pthread_key_t key;
    static _Atomic int worker_count;
    static void end_worker(void *value) { worker_count--; }
    void note(int unused) {
      if (pthread_self() != caller && !pthread_getspecific(key))
        worker_count++, pthread_setspecific(key, &key);
    }
    void vd_fail(const char *message) {
      printf("%d%d ", pthread_self() == caller, worker_count);
      longjmp(target, 1);
    }
    int main(void) {
      caller = pthread_self();
      pthread_key_create(&key, end_worker);
      for (volatile int invalid = 3; invalid < 30; invalid += 5)
        if (!setjmp(target)) _mlir_ciface_f(invalid), printf("done");
    }"""
    assert run_c_program(tmp_path, main, toolchain) == "10 " * 5 + "done"


def test_c_function_can_free_its_argument_and_return_new_memref(tmp_path):
    (tmp_path / "owner.c").write_text("""
    #include <stdlib.h>
    struct cell { long *allocated, *aligned, offset; };
    void _mlir_ciface_replace_cell(struct cell *result, struct cell *old) {
      long *memory = malloc(8);
      *memory = *old->aligned + 1;
      free(old->allocated);
      *result = (struct cell){memory, memory, 0};
    }""")
    compile_command = [require_tool("gcc"), "-shared", "-fPIC", "owner.c", "-o", "owner.so"]
    subprocess.run(compile_command, cwd=tmp_path, check=True)
    ctypes.CDLL(str(tmp_path / "owner.so"), ctypes.RTLD_GLOBAL)
    source = """
    func.func private @replace_cell(memref<i64>) -> memref<i64> attributes {llvm.emit_c_interface}
    func.func @f(%x: i64, %is_valid: i1) -> memref<i64> {
      %cell = memref.alloc() : memref<i64>
      memref.store %x, %cell[] : memref<i64>
      %new = call @replace_cell(%cell) : (memref<i64>) -> memref<i64>
      cf.assert %is_valid, "invalid"
      return %new : memref<i64>
    }"""
    f = compile_module(source).f
    with pytest.raises(RunError):
        f(1, False)
    assert f(4, True) == 5
