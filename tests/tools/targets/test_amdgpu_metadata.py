"""Compares the notes of AMD code objects with Clang's. The code is compiled, and not run."""

import re
import subprocess
from functools import cache
from pathlib import Path

import pytest
from harness.toolchain import get_llvm_tool, run_llvm_tool
from support.commands import require_tool
from support.targets import emit_assembly
from xdsl.context import Context

from vdialects.errors import VdError
from vdialects.tools.commands import build
from vdialects.tools.frontend import load_module
from vdialects.tools.targets import rocm
from vdialects.tools.targets.llvm_ir import emit_llvm_ir
from vdialects.tools.targets.metadata_import import ImportMetadataPass, import_adjacent_metadata

KERNEL_DIRECTORY = Path(__file__).with_name("amd_kernels")
OPENCL = "-x cl -target amdgcn-amd-amdhsa -mcpu=gfx90a -cl-std=CL2.0"
HIP = "-x hip --offload-arch=gfx90a --cuda-device-only --no-gpu-bundle-output -nogpuinc"
PRINTS = 'kernel void k(global int *v) { printf("%d\\n", *v); }'
UNUSED_IMAGE = "kernel void k(global int *v, read_only image2d_t unused) { *v = 1; }"
RESOURCE_FIELDS = r"\.\w+_count:|\.private_segment_fixed_size:"


@pytest.fixture(autouse=True)
def toolchain():
    for tool in ("clang", "mlir-translate", "ld.lld", "llvm-readelf"):
        require_tool(get_llvm_tool(tool))
    try:
        rocm.find_device_libraries()
    except VdError:
        require_tool("rocm-device-libs")


@cache
def run_clang(source, options):
    return run_llvm_tool("clang", source.encode(), "-w", "-O2", *options.split(), "-S", "-o-", "-")


@cache
def import_source(source, options):
    """Return Clang's LLVM IR for `source`, and MLIR's translation of it."""
    llvm_ir = run_clang(source, f"{options} -nogpulib -emit-llvm").decode()
    command = [get_llvm_tool("mlir-translate"), "--import-llvm"]
    return llvm_ir, subprocess.check_output(
        command, input=llvm_ir, text=True, stderr=subprocess.DEVNULL
    )


def write_imported_files(directory, source, options=OPENCL, llvm_name="k.ll"):
    llvm_ir, mlir = import_source(source, options)
    (directory / llvm_name).write_text(llvm_ir)
    (directory / "k.mlir").write_text(mlir)
    return directory / "k.mlir"


def extract_notes(text, ignored_fields=RESOURCE_FIELDS):
    """Return the lines of the notes in assembly or in the output of `llvm-readelf`."""
    text = text.decode(errors="replace") if isinstance(text, bytes) else text
    notes = re.search(r"^amdhsa\.kernels:.*?^\.\.\.", text, re.DOTALL | re.MULTILINE)[0]
    return [line for line in notes.splitlines() if not re.search(ignored_fields, line)]


def build_code_object(path, *options):
    """Return what `llvm-readelf` shows of the code object for the MLIR in `path`."""
    output = path.with_suffix(".hsaco")
    build.main([str(path), "--cpu", "gfx90a", "-o", str(output), *options])
    return run_llvm_tool("llvm-readelf", b"", "--notes", "--dyn-syms", output)


def compile_with_libraries(source, options):
    directory = rocm.find_device_libraries()[0].parent
    return run_clang(source, f"{options} --rocm-device-lib-path={directory}")


def test_opencl_notes_equal_clang_notes(tmp_path, capsys):
    source = (KERNEL_DIRECTORY / "arguments.cl").read_text()
    options = f"{OPENCL} -cl-kernel-arg-info -mcode-object-version=5"
    notes = extract_notes(build_code_object(write_imported_files(tmp_path, source, options)))
    assert notes == extract_notes(compile_with_libraries(source, options))
    assert {"image", "sampler", "pipe", "queue"} <= {line.split()[-1] for line in notes}
    assert capsys.readouterr().err == f"note: reading kernel metadata from {tmp_path}/k.ll\n"


def test_hip_notes_equal_clang_notes_without_llvm_file(tmp_path):
    source = (KERNEL_DIRECTORY / "templates.hip").read_text()
    options = f"{HIP} -mcode-object-version=5"
    output = build_code_object(write_imported_files(tmp_path, source, options, "other.ll"))
    # Clang gives HIP kernels the language of ROCm's libraries, which is OpenCL C 2.0.
    ignored_fields = rf"{RESOURCE_FIELDS}|\.language|^      - [20]$"
    expected = extract_notes(compile_with_libraries(source, options), ignored_fields)
    assert extract_notes(output) == expected
    assert re.search(rb"OBJECT +GLOBAL +PROTECTED +\d+ scale\n", output)


def test_hip_constant_variable_is_loaded_and_not_folded():
    source = """
      __attribute__((constant)) int scale = 2;
      __attribute__((global)) void k(int *v) { *v = scale; }"""
    assert "scale@rel32" in emit_assembly(load_module(import_source(source, HIP)[1]))


@pytest.mark.parametrize("options", ["-mcode-object-version=4", "-O0 -mcpu=gfx1100 -mcumode"])
def test_unlinked_notes_equal_clang_notes(tmp_path, options):
    """Clang loses the formats when it links ROCm 5, so this is the reference for `printf`."""
    source, options = (KERNEL_DIRECTORY / "prints.cl").read_text(), f"{OPENCL} {options}"
    module = load_module(write_imported_files(tmp_path, source, options))
    ImportMetadataPass(str(tmp_path / "k.ll")).apply(Context(), module)
    assembly = emit_assembly(load_module(str(module)))
    assert extract_notes(assembly) == extract_notes(run_clang(source, f"{options} -nogpulib"))


def test_printf_that_clang_did_not_lower_gets_format_and_buffer(tmp_path):
    options = f"{OPENCL} -Xclang -disable-llvm-passes"
    output = build_code_object(write_imported_files(tmp_path, PRINTS, options, "other.ll"))
    assert rb"- '1:1:4:%d\n'" in output
    assert b"hidden_printf_buffer" in output


def test_function_with_name_of_c_builtin_keeps_its_body():
    module = load_module("""
      module attributes {llvm.target_triple = "amdgcn-amd-amdhsa"} {
        llvm.func @abs(%x: i32) -> i32 attributes {no_inline} { llvm.return %x : i32 }
        llvm.func amdgpu_kernelcc @k(%p: !llvm.ptr<1>, %x: i32) attributes {target_cpu = "gfx90a"} {
          %y = llvm.call @abs(%x) : (i32) -> i32
          llvm.store %y, %p : i32, !llvm.ptr<1>
          llvm.return
        }
      }""")
    assembly = emit_assembly(module)
    assert "global_store_dword" in assembly and not re.search("abs_i32|max_i32", assembly)


def collect_launch_metadata(module):
    """Return the access and the kind of each argument that is not a value or a buffer."""
    emit_llvm_ir(module)
    fields = {}
    for kernel in (op for op in module.ops if "amdgpu_kernel" in str(op.properties.get("CConv"))):
        for index, attributes in enumerate(kernel.arg_attrs or ()):
            access, type, qualifiers = (
                getattr(attributes.data.get(f"vd.kernel_arg_{name}"), "data", "")
                for name in ("access_qual", "type", "type_qual")
            )
            if kind := "pipe" if "pipe" in qualifiers else type * type.endswith("_t"):
                fields[kernel.sym_name.data, index] = access, kind
    return fields


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_handles_are_recovered_from_their_uses(tmp_path, level):
    source = (KERNEL_DIRECTORY / "arguments.cl").read_text().partition("__attribute__((reqd")[0]
    module = load_module(write_imported_files(tmp_path, source, f"{OPENCL} {level}"))
    ImportMetadataPass(str(tmp_path / "k.ll")).apply(Context(), imported := module.clone())
    expected = collect_launch_metadata(imported)
    assert len(expected) == 7
    assert collect_launch_metadata(module) == expected


@pytest.mark.parametrize(
    ("source", "error", "text", "attribute", "expected"),
    [
        (
            PRINTS,
            r"k\.mlir:\d+:5: llvm\.call: mlir-translate dropped the format of this printf",
            "module attributes {",
            'vd.printf_formats = ["1:1:4:%d\\\\n"], ',
            r'!{!"1:1:4:%d\5Cn"}',
        ),
        (
            UNUSED_IMAGE,
            r"k\.mlir:\d+:3: llvm\.func: argument 1 of @k may be an image",
            "%arg1: !llvm.ptr<4> {",
            'vd.kernel_arg_type = "image2d_t", ',
            '"image2d_t"}',
        ),
    ],
    ids=["printf", "image"],
)
def test_lost_metadata_is_refused_and_each_hint_restores_it(
    tmp_path, monkeypatch, source, error, text, attribute, expected
):
    path = write_imported_files(tmp_path, source, llvm_name="other.ll")
    arguments = [str(path), "--cpu", "gfx90a", "-o", str(output := tmp_path / "k.hsaco")]
    with pytest.raises(SystemExit, match=error):
        build.main(arguments)
    assert not output.exists()
    assert expected in emit_llvm_ir(load_module(path.read_text().replace(text, text + attribute)))
    # The output is then the LLVM IR, which saves compiling it.
    monkeypatch.setattr(
        "vdialects.tools.targets.amdgpu.AmdgpuTarget.emit_object",
        lambda target, module, aliases: target.emit_llvm_ir(module).encode(),
    )
    for options in (
        ["--metadata", f"{tmp_path}/other.ll"],
        ["--passes", f'vd-import-metadata{{file="{tmp_path}/other.ll"}}'],
    ):
        build.main([*arguments, *options])
        assert expected in output.read_text()


@pytest.mark.parametrize(
    ("old", "new", "reason", "is_accepted_by_name"),
    [
        ("@k(", "@other(", "it has no kernel @k", False),
        ("@k(ptr addrspace(1)", "@k(i32, ptr addrspace(1)", "is not LLVM IR text", False),
        ("%0) local_unnamed_addr #0", "%0, i32 %n) #0", "its @k has other arguments", False),
        ("(i32 8)", "(i32 12)", "it has other calls of printf", False),
        ("clang version", "other version", "another compiler wrote it", True),
        ("\nattributes #0", "\ndeclare void @f()\nattributes #0", "it has other functions", True),
    ],
)
def test_mismatched_llvm_file_is_not_used(tmp_path, old, new, reason, is_accepted_by_name):
    module = load_module(path := write_imported_files(tmp_path, PRINTS))
    llvm_path = path.with_suffix(".ll")
    llvm_path.write_text(llvm_path.read_text().replace(old, new))
    assert re.match(f"ignoring .*k.ll: {reason}", import_adjacent_metadata(module, path))
    assert "vd.printf_formats" not in module.attributes
    if is_accepted_by_name:
        ImportMetadataPass(str(llvm_path)).apply(Context(), module)
        assert "vd.printf_formats" in module.attributes
    else:
        with pytest.raises(VdError, match=reason):
            ImportMetadataPass(str(llvm_path)).apply(Context(), module)


def test_llvm_file_may_have_byte_order_mark_and_crlf(tmp_path):
    module = load_module(path := write_imported_files(tmp_path, PRINTS))
    llvm_path = path.with_suffix(".ll")
    llvm_path.write_text(llvm_path.read_text(), encoding="utf-8-sig", newline="\r\n")
    import_adjacent_metadata(module, path)
    assert [text.data for text in module.attributes["vd.printf_formats"]] == [r"1:1:4:%d\n"]


@pytest.mark.parametrize(
    ("module_attribute", "argument_attribute", "message"),
    [
        ('vd.printf_formats = "%d"', "", "expected an array of strings in vd.printf_formats"),
        ("vd.printf_formats = [1]", "", "expected a string in vd.printf_formats, got 1"),
        ("vd.opencl_version = array<i32: 2>", "", "expected array<i32: major, minor>"),
        ("other", "vd.kernel_arg_type = i32", "expected a string in vd.kernel_arg_type, got i32"),
    ],
)
def test_malformed_attribute_is_named(module_attribute, argument_attribute, message):
    module = load_module(f"""
      module attributes {{llvm.target_triple = "amdgcn-amd-amdhsa", {module_attribute}}} {{
        llvm.func amdgpu_kernelcc @k(%p: !llvm.ptr<1> {{{argument_attribute}}}) {{ llvm.return }}
      }}""")
    with pytest.raises(VdError, match=rf"<source>:\d:\d+: .*{message}"):
        emit_llvm_ir(module)


def test_handle_that_inlined_library_code_reads_is_not_taken_for_buffer():
    module = load_module("""
      module attributes {llvm.target_triple = "amdgcn-amd-amdhsa", llvm.ident = "clang 22"} {
        llvm.func amdgpu_kernelcc @k(%image: !llvm.ptr<4>) {
          %descriptor = llvm.load %image : !llvm.ptr<4> -> vector<8xi32>
          llvm.return
        }
      }""")
    with pytest.raises(VdError, match="argument 0 of @k may be an image"):
        emit_llvm_ir(module)
