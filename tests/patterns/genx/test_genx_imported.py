"""Takes LLVM IR through `genx-load-constants` and `genx-llvm`, and back."""

import random
import re
import subprocess

import numpy as np
import pytest
from oracles.genx_oracle import emit_vdialects_ir
from oracles.genx_vectors import TABLE, generate_constants
from support.commands import require_tool
from xdsl.context import Context

from vdialects.errors import UnsupportedError
from vdialects.patterns.engine import RuleSet, apply_greedily
from vdialects.patterns.genx.load_constants import LoadConstantsPass
from vdialects.patterns.lowering import genx as legalization
from vdialects.tools.frontend import load_module
from vdialects.tools.genx_target import emit_genx_ir
from vdialects.tools.jit import compile_module


def run_tool(text, name, *options):
    command = [require_tool(name), *options]
    process = subprocess.run(command, input=text, capture_output=True, text=True)
    assert process.returncode == 0, f"{process.stderr}\n{text}"
    return process.stdout


def import_llvm_ir(text):
    return load_module(run_tool(text, "mlir-translate-22", "--import-llvm"))


def load_constants(module, **options):
    LoadConstantsPass(**options).apply(Context(), module)
    module.verify()
    return module


def emit_for_llvm14(module):
    """Return the output of `genx-llvm`, as LLVM 14 prints it after verifying it."""
    return run_tool(emit_genx_ir(module), "opt-14", "-S")


def check_round_trip(text, **options):
    module = import_llvm_ir(text)
    apply_greedily(RuleSet([]), module)  # The import leaves unused constants.
    expected = str(module)
    assert str(load_constants(module, **options)) == expected


@pytest.mark.parametrize(
    "options",
    [
        {"device": "tgllp"},
        {"device": "xe2", "strategy": "intel"},
        {"device": "skl", "simd16": True},
    ],
    ids=str,
)
def test_loaded_ir_is_unchanged_after_round_trip(options):
    vectors = [*TABLE[::6], *generate_constants(5, 3, 24)]
    check_round_trip(emit_vdialects_ir(vectors, **options), **options)


def test_scalars_and_pointers_are_unchanged_after_round_trip():
    module = import_llvm_ir("""
    declare void @use(float, bfloat, <2 x i1>, <3 x ptr>, <2 x half>)
    define void @f() {
      call void @use(float 0x7FF4000000000000, bfloat 0xR3F80, <2 x i1> <i1 1, i1 undef>,
        <3 x ptr> zeroinitializer, <2 x half> <half 1.0, half poison>)
      ret void
    }""")
    text = emit_for_llvm14(load_constants(module))
    assert "@llvm.genx.constantf.f32(float 0x7FF4000000000000)" in text
    assert re.search(r"inttoptr <3 x i64> %\S+ to <3 x i8\*>", text)
    check_round_trip(text)


def test_constants_with_undefined_lanes_keep_their_defined_lanes():
    rng = random.Random(0)
    rows = [
        [rng.choice([k * 3, k * 3, rng.getrandbits(31), None]) for k in range(16)] for _ in "abcd"
    ]
    rows.append([*range(15), None])
    lines = ["define void @store(ptr %out) {"]
    for k, row in enumerate(rows):
        lanes = ", ".join(f"i32 {'undef' if lane is None else lane}" for lane in row)
        lines.append(f"%p{k} = getelementptr <16 x i32>, ptr %out, i64 {k}")
        lines.append(f"store <16 x i32> <{lanes}>, ptr %p{k}, align 4")
    module = load_constants(import_llvm_ir("\n".join([*lines, "ret void }"])), device="tgllp")
    assert "llvm.insertelement" not in str(module)
    out = np.zeros((len(rows), 16), np.int32)
    text = str(module).rpartition("}")[0]
    compile_module(
        text
        + """func.func @run(%out: memref<?x16xi32>) {
          %index = memref.extract_aligned_pointer_as_index %out : memref<?x16xi32> -> index
          %address = arith.index_cast %index : index to i64
          %pointer = llvm.inttoptr %address : i64 to !llvm.ptr
          llvm.call @store(%pointer) : (!llvm.ptr) -> ()
          return
        }}""",
        optimize=False,
        checked=False,
    ).run(out)
    for row, actual in zip(rows, out.tolist(), strict=True):
        assert [None if lane is None else actual[k] for k, lane in enumerate(row)] == row


def test_overwritten_lanes_are_not_loaded():
    module = load_constants(
        load_module("""
    func.func @write(%x: i32, %out: memref<4xi32>) {
      %0 = arith.constant 0 : index
      %old = arith.constant dense<[500, 100000, 500, 500]> : vector<4xi32>
      %new = genx.wrregion %x, %old[4] <0, 1, 1> : i32 into vector<4xi32>
      vector.store %new, %out[%0] : memref<4xi32>, vector<4xi32>
      return
    }""")
    )
    assert "100000" not in str(module)
    compile_module(module, optimize=False).write(7, out := np.zeros(4, np.int32))
    assert out.tolist() == [500, 7, 500, 500]


NEWER_SYNTAX = """
declare i32 @pure(i32 range(i32 0, 9), float nofpclass(nan)) memory(none) nounwind
declare void @reader(ptr captures(none)) memory(argmem: read) sanitize_type
declare void @writer(ptr dead_on_unwind writable sret(i64)) memory(write, errnomem: none)
declare void @mixed(...) memory(argmem: read, inaccessiblemem: write)
define internal i32 @first(ptr byval({i32, i32}) %pair, ptr %function) {
  %x = load i32, ptr %pair
  call void %function(ptr byval(i32) %pair, ptr %function)
  call void (i32, ...) %function(i32 %x, i32 %x)
  ret i32 %x
}
define spir_kernel void @kernel(ptr %p, <4 x i64> %offsets, i64 %n, half %h) {
  %slot = alloca i64
  call void @llvm.lifetime.start.p0(ptr %slot)
  call void @writer(ptr sret(i64) %slot)
  call void @reader(ptr %slot) memory(read)
  call void (...) @mixed(i64 %n)
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %p, ptr %slot, i64 8, i1 false)
  %x = call i32 @first(ptr byval({i32, i32}) %slot, ptr @mixed)
  %small = trunc nuw i64 %n to i32
  %either = or disjoint i32 %x, %small
  %size = call i32 @llvm.abs.i32(i32 %either, i1 true)
  %sum = call {i32, i1} @llvm.sadd.with.overflow.i32(i32 %size, i32 %x)
  %low = extractvalue {i32, i1} %sum, 0
  %f = fpext nnan half %h to float
  %y = call i32 @pure(i32 %low, float %f)
  %pointers = getelementptr nuw i32, ptr %p, <4 x i64> %offsets
  store <4 x ptr> %pointers, ptr %p
  store i32 %y, ptr %p
  ret void
}
!llvm.module.flags = !{!0}
!0 = !{i32 8, !"PIC Level", i32 2}
"""


def test_llvm14_reads_newer_attributes_flags_and_intrinsics():
    text = emit_for_llvm14(load_constants(import_llvm_ir(NEWER_SYNTAX)))
    groups = dict(re.findall(r"^attributes (#\d+) = \{ (.*) \}", text, re.MULTILINE))
    keywords = {
        name: groups[group].replace('"VCFunction"', "").split()
        for name, group in re.findall(r"^declare .* @(\w+)\(.* (#\d+)$", text, re.MULTILINE)
    }
    assert keywords == {
        "pure": ["nounwind", "readnone"],
        "reader": ["argmemonly", "readonly"],
        "writer": ["writeonly"],
        "mixed": ["inaccessiblemem_or_argmemonly"],
    }
    assert "define dllexport spir_kernel void @kernel" in text
    assert "@reader(i8* nocapture)" in text and "@first({ i32, i32 }* byval(" in text
    assert "lifetime" not in text
    check_round_trip(text)
    reemitted = emit_for_llvm14(import_llvm_ir(text))
    assert reemitted.count("= bitcast") == text.count("= bitcast")


def test_llvm14_reads_masked_accesses_of_vector_dialect():
    module = load_module("""
    !floats = vector<4xf32>
    !ints = vector<4xi32>
    !mask = vector<4xi1>
    func.func @f(%a: memref<?xf32>, %i: index, %js: !ints, %m: !mask, %v: !floats) {
      %x = vector.maskedload %a[%i], %m, %v : memref<?xf32>, !mask, !floats into !floats
      %y = vector.gather %a[%i][%js], %m, %x : memref<?xf32>, !ints, !mask, !floats into !floats
      vector.scatter %a[%i][%js], %m, %y : memref<?xf32>, !ints, !mask, !floats
      vector.compressstore %a[%i], %m, %y : memref<?xf32>, !mask, !floats
      memref.prefetch %a[%i], read, locality<3>, data : memref<?xf32>
      return
    }""")
    names = re.findall(r"^declare .* @llvm\.(\S+)\(", emit_genx_ir(module.clone()), re.MULTILINE)
    assert names == re.findall(r"^declare .* @llvm\.(\S+)\(", emit_for_llvm14(module), re.MULTILINE)
    assert [name.split(".")[1] for name in names] == ["load", "gather", "scatter", "compressstore"]


@pytest.mark.parametrize(
    "instruction, message",
    [
        ("atomicrmw fmax ptr %p, float %x monotonic", "LLVM 14 has no atomic fmax of f32"),
        ("call float @llvm.exp10.f32(float %x)", "cannot write llvm.exp10"),
    ],
)
def test_construct_without_llvm14_equivalent_is_refused(instruction, message):
    text = f"define float @f(ptr %p, float %x) {{\n%y = {instruction}\nret float %y\n}}"
    with pytest.raises(UnsupportedError, match=f"<source>:3:.*{message}"):
        emit_genx_ir(import_llvm_ir(text))


def test_expanded_intrinsics_keep_their_results():
    calls = [
        f"i1 @llvm.is.fpclass.f32(float %x, i32 {m})"
        for m in (0, 3, 504, *(1 << k for k in range(10)))
    ]
    calls += [f"i2 @llvm.{kind}cmp.i2.i32(i32 %a, i32 %b)" for kind in "su"]
    calls += [f"i32 @llvm.vector.reduce.{kind}.v2i32(<2 x i32> %ab)" for kind in ("mul", "umin")]
    calls += [f"float @llvm.{kind}imumnum.f32(float %x, float %y)" for kind in ("min", "max")]
    calls += ["float @llvm.vector.reduce.fmaximum.v2f32(<2 x float> %xy)"]
    calls += ["float @llvm.vector.reduce.fadd.v2f32(float 0.5, <2 x float> %xy)"]
    functions = []
    for k, call in enumerate(calls):
        type = call.split()[0]
        result = f"bitcast {type} %r" if type in ("i32", "float") else f"zext {type} %r"
        functions.append(f"""define i32 @f{k}(i32 %a, i32 %b) {{
          %x = bitcast i32 %a to float
          %y = bitcast i32 %b to float
          %half = insertelement <2 x i32> poison, i32 %a, i32 0
          %ab = insertelement <2 x i32> %half, i32 %b, i32 1
          %xy = bitcast <2 x i32> %ab to <2 x float>
          %r = call {call}
          %bits = {result} to i32
          ret i32 %bits
        }}""")
    module = import_llvm_ir("\n".join(functions))
    before = compile_module(module, optimize=False)
    apply_greedily(legalization.RULES, module)
    assert not re.search(
        r"(intr\.|\"llvm\.)(is.fpclass|vector.reduce|m..imumnum|.cmp)", str(module)
    )
    after = compile_module(module, optimize=False)
    magnitudes = (0, 1, 0x7FFFFF, 0x800000, 0x7F7FFFFF, 0x7F800000, 0x7F800001, 0x7FC00000)
    words = [word - sign for word in magnitudes for sign in (0, 1 << 31)]
    for k, call in enumerate(calls):
        results = [
            np.array([getattr(program, f"f{k}")(a, b) for a in words for b in words], np.int32)
            for program in (before, after)
        ]
        for result in results if call.startswith("float") else ():
            result[np.isnan(result.view(np.float32))] = -1
        assert results[0].tolist() == results[1].tolist(), call
