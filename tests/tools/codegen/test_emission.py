"""The allowlist and the emitters work on ops, so that text in a name or a string has no effect."""

import pytest
from support.inputs import format_module

from vdialects.errors import InputError, UnsupportedError
from vdialects.patterns.machine import Machine
from vdialects.tools.codegen.ir_allowlist import find_unlisted_op
from vdialects.tools.frontend import load_module
from vdialects.tools.genx_target import emit_genx_ir
from vdialects.tools.targets import get_target
from vdialects.tools.targets.llvm_ir import emit_llvm_ir


def format_function(body):
    return f"llvm.func @f(%x: i32, %p: !llvm.ptr) {{ {body} llvm.return }}"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (format_function("%y = llvm.add %x, %x overflow<nsw> : i32"), None),
        (format_function("%y = llvm.intr.smax(%x, %x) : (i32, i32) -> i32"), None),
        (format_function("%y = llvm.atomicrmw add %p, %x release : !llvm.ptr, i32"), None),
        ('llvm.mlir.global private constant @"half fence"("asm addrspace(1)")', None),
        (format_function("%y = llvm.zext %x : i32 to i200"), "llvm.zext"),
        (format_function("%y = llvm.load %p : !llvm.ptr -> vector<4xbf16>"), "llvm.load"),
        (format_function("%y = llvm.alloca %x x f16 : (i32) -> !llvm.ptr"), "llvm.alloca"),
        (
            format_function("%y = llvm.atomicrmw max %p, %x release : !llvm.ptr, i32"),
            "llvm.atomicrmw",
        ),
        (format_function("llvm.fence seq_cst"), "llvm.fence"),
        (format_function('llvm.call_intrinsic "llvm.trap"() : () -> ()'), "llvm.call_intrinsic"),
        (format_function('%y = llvm.inline_asm "", "=r,0" %x : (i32) -> i32'), "llvm.inline_asm"),
        ("llvm.func @f(!llvm.ptr<1>)", "llvm.func"),
        ("llvm.func @llvm.amdgcn.s.barrier()", "llvm.func"),
        ("llvm.func fastcc @f()", "llvm.func"),
        ('llvm.func @f() attributes {passthrough = ["naked"]}', "llvm.func"),
        ('llvm.func @f() attributes {target_cpu = "i386"}', "llvm.func"),
        ('llvm.mlir.global external @g(0 : i32) {section = ".text"} : i32', "llvm.mlir.global"),
    ],
)
def test_allowlist_finds_first_uncommon_op(source, expected):
    unlisted = find_unlisted_op(load_module(source))
    assert (unlisted and unlisted.name) == expected


def test_module_flags_keep_their_values():
    flags = '<min, "a>b", -1 : i8>', '<warning, "mode", "x, \\22y">'
    text = ", ".join(f"#llvm.mlir.module_flag{flag}" for flag in flags)
    emitted = emit_llvm_ir(load_module(str(load_module(f"llvm.module_flags [{text}]"))))
    assert '!0 = !{i32 8, !"a>b", i8 -1}\n!1 = !{i32 2, !"mode", !"x, \\22y"}' in emitted


def test_module_flag_of_other_kind_parses_but_is_not_emitted():
    flag = '#llvm.mlir.module_flag<append, "CG Profile", [#llvm.cgprofile_entry<count = 2>]>'
    module = load_module(f"llvm.module_flags [{flag}]")
    assert flag in str(module)
    with pytest.raises(UnsupportedError, match="cannot carry"):
        emit_llvm_ir(module)


def test_unknown_memory_access_is_rejected_with_location():
    source = "llvm.func @f() attributes {memory_effects = #llvm.memory_effects<other = some>}"
    with pytest.raises(InputError, match=r":1:\d+: .*expected one of none, read"):
        load_module(source)


def test_initializer_may_index_into_global():
    text = emit_llvm_ir(
        load_module("""llvm.mlir.global external @table() : !llvm.array<4 x i32>
        llvm.mlir.global external @second() : !llvm.ptr {
          %table = llvm.mlir.addressof @table : !llvm.ptr
          %p = llvm.getelementptr %table[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<4 x i32>
          llvm.return %p : !llvm.ptr
        }""")
    )
    assert "@second = global ptr getelementptr ([4 x i32], ptr @table, i32 0, i32 1)" in text


def test_genx_casts_address_of_atomic_update():
    body = "%y = llvm.atomicrmw add %p, %x release : !llvm.ptr, i32"
    text = emit_genx_ir(load_module(format_function(body)))
    assert "%p1 = bitcast i8* %p.2 to i32*\n  %y.3 = atomicrmw add i32* %p1, i32 %x.1" in text


def test_genx_target_names_its_compiler_instead_of_emitting_assembly():
    with pytest.raises(UnsupportedError, match="-t genx-llvm"):
        get_target(Machine("genx64")).emit_assembly(load_module(format_function("")))


def test_memory_operand_of_inline_assembly_keeps_its_element_type():
    source = format_function(
        """%y = llvm.inline_asm asm_dialect = intel operand_attrs = [{elementtype = i32}]
             "mov $0, $1", "=r,*m" %p : (!llvm.ptr) -> i32"""
    )
    text = emit_llvm_ir(load_module(format_module(load_module(source))))
    assert 'asm inteldialect "mov $0, $1", "=r,*m"(ptr elementtype(i32) ' in text
