"""DWARF line tables, source lines in assembly, and the map of JIT functions for `perf`."""

import ctypes
import os
import re
import subprocess
from io import StringIO
from pathlib import Path

import pytest
from support.commands import require_tool
from xdsl.context import Context

from vdialects.errors import UnsupportedError
from vdialects.patterns.pipelines import OptimizePass
from vdialects.tools.backend import AssemblyTarget, LLVMTarget
from vdialects.tools.commands import build
from vdialects.tools.frontend import load_module
from vdialects.tools.host import SetTargetPass
from vdialects.tools.jit import compile_module
from vdialects.tools.runtime.compiled_module import SplitModule
from vdialects.tools.targets import parallel, partition

# The first nest runs on threads. The second is left to LLVM, in a function of its own.
SOURCE = """func.func @scale(%A: memref<?xf32>, %B: memref<?xf32>, %n: index, %k: index) {
  affine.for %i = 0 to 1000000 {
    %a = affine.load %A[%i] : memref<?xf32>
    %root = math.sqrt %a : f32
    affine.store %root, %B[%i] : memref<?xf32>
  }
  %c0 = arith.constant 0 : index
  scf.for %j = %c0 to %n step %k {
    %b = memref.load %B[%j] : memref<?xf32>
    %inverse = arith.divf %b, %b : f32 loc("other.py":70:9)
    memref.store %inverse, %A[%j] : memref<?xf32>
  }
  return
}
"""
ODD_NAME = 'a"b\\c\né %d'
ODD_LITERAL = '"a\\"b\\\\c\\né %d"'
ODD_SOURCE = f"""func.func @{ODD_LITERAL}(%x: f32) -> f32 {{
  %y = math.sqrt %x : f32 loc({ODD_LITERAL}:3:70000)
  %z = arith.mulf %y, %x : f32 loc("null\\00byte":5000000000:1)
  return %z : f32
}}
"""


def run_tool(name, *arguments, input=None):
    command = [require_tool(f"{name}-22"), *map(str, arguments)]
    return subprocess.run(command, input=input, capture_output=True, check=True).stdout.decode()


def build_object(path, source, *options):
    path.write_text(source)
    output = path.with_name(f"k{len(options)}.o")
    build.main([str(path), "-o", str(output), *options])
    return output


def disassemble(path):
    return run_tool("llvm-objdump", "-dr", "--no-show-raw-insn", path).partition("Disassembly")[2]


def symbolize(path, mnemonic):
    """Return the innermost function and location of each instruction that matches `mnemonic`."""
    addresses = re.findall(rf"(?m)^ *([0-9a-f]+):\s+{mnemonic}", disassemble(path))
    output = run_tool("llvm-symbolizer", f"--obj={path}", *(f"0x{x}" for x in addresses))
    return {tuple(entry.splitlines()[:2]) for entry in output.strip().split("\n\n")}


def emit_text(target, source, cpu="haswell"):
    SetTargetPass(cpu=cpu).apply(Context(), module := load_module(source))
    OptimizePass().apply(Context(), module)
    target.emit(Context(), module, output := StringIO())
    return output.getvalue()


@pytest.fixture
def small_parts(monkeypatch):
    """Split any module of two functions, and compile its parts in this process."""
    monkeypatch.setattr(partition, "MIN_SPLIT_WORK", 0)
    monkeypatch.setattr(partition, "MIN_PART_WORK", 0)
    monkeypatch.setattr(parallel, "run_tasks", lambda tasks: [task() for task in tasks])


@pytest.mark.parametrize("cpu", ["haswell", "neoverse-v2"])
def test_line_tables_locate_outlined_loops_and_change_no_instruction(cpu, tmp_path):
    path, options = tmp_path / "k.mlir", ("--cpu", cpu, "--threads", "2")
    plain, annotated = (build_object(path, SOURCE, *options, *g) for g in ((), ("-g",)))
    assert disassemble(annotated) == disassemble(plain)
    assert ".debug_line" not in run_tool("llvm-objdump", "-h", plain)
    run_tool("llvm-dwarfdump", "--verify", annotated)
    files = run_tool("llvm-dwarfdump", "--show-sources", annotated).split()
    assert {Path(file).name for file in files} == {"k.mlir", "other.py"}
    roots = symbolize(annotated, "[vf]sqrt")
    assert (f"scale (loop at {path}:2:3)", f"{path}:4:5") in roots
    assert {location for _, location in roots} == {f"{path}:4:5"}
    quotients = symbolize(annotated, "(?:vdiv[sp]s|fdiv)")
    assert (f"scale (loop at {path}:8:3)", f"{Path.cwd()}/other.py:70:9") in quotients


def test_line_tables_keep_names_as_text_in_a_split_module(tmp_path, small_parts):
    source = ODD_SOURCE + "func.func @g(%x: f32) -> f32 { %y = arith.divf %x, %x : f32\n"
    path = build_object(tmp_path / "k.mlir", source + "return %y : f32 }", "--cpu=haswell", "-g")
    run_tool("llvm-dwarfdump", "--verify", path)
    assert run_tool("llvm-dwarfdump", path).count("DW_TAG_compile_unit") == 2
    strings = run_tool("llvm-objcopy", "--dump-section", ".debug_str=-", path, os.devnull)
    assert ODD_NAME in strings.split("\0")
    assert f"{ODD_NAME}:3" in run_tool("llvm-objdump", "-dl", path)
    assert symbolize(path, "vdiv") == {("g", f"{tmp_path}/k.mlir:6:32")}


@pytest.mark.parametrize(
    ("cpu", "triple", "prefix"), [("haswell", "x86_64", "#"), ("neoverse-v2", "aarch64", "//")]
)
def test_assembly_shows_source_lines_and_still_assembles(cpu, triple, prefix, tmp_path):
    path = tmp_path / f"{ODD_NAME}.mlir"
    path.write_bytes(
        b"\xef\xbb\xbf// \x0c\r\nfunc.func @g(%x: f32) -> f32 {\r\n"
        b"  %y = arith.divf %x, %x : f32 // /* ; nop\r\n  return %y : f32\r\n}\r\n"
        + ODD_SOURCE.encode()
    )
    assembly = emit_text(AssemblyTarget(source_lines=True), path, cpu)
    comment = f'{prefix} a"b\\c é %d.mlir:3: %y = arith.divf %x, %x : f32 // /* ; nop'
    assert re.search(rf"{re.escape(comment)}\n(\t\..*\n)*\t[vf]div", assembly)
    assert f'{prefix} a"b\\c é %d:3:\n' in assembly  # That file does not exist.

    def assemble(text):
        options = f"--triple={triple}", f"--mcpu={cpu}", "--filetype=obj", "-o", tmp_path / "k.o"
        run_tool("llvm-mc", *options, input=text.encode())
        return disassemble(tmp_path / "k.o")

    assert assemble(assembly) == assemble(emit_text(AssemblyTarget(), path, cpu))


@pytest.mark.parametrize("key", ["wchar_size", "Debug Info Version"])
def test_llvm_ir_has_locations_beside_module_flags(key):
    flags = f'llvm.module_flags [#llvm.mlir.module_flag<warning, "{key}", 3 : i32>]\n'
    text = emit_text(LLVMTarget(line_tables=True), flags + ODD_SOURCE)
    printed = run_tool("opt", "-passes=verify", "-S", input=text.encode())
    assert "!DILocation(line: 3," in printed and key in printed
    assert "!dbg" not in emit_text(LLVMTarget(), flags + ODD_SOURCE)


@pytest.fixture
def perf_map(monkeypatch):
    monkeypatch.setenv("VD_PERF_MAP", "1")
    path = Path(f"/tmp/perf-{os.getpid()}.map")
    path.unlink(missing_ok=True)
    yield path
    path.unlink(missing_ok=True)


def read_perf_map(path):
    fields = (line.split(" ", 2) for line in path.read_text().splitlines())
    return [(int(start, 16), int(size, 16), name) for start, size, name in fields]


def test_perf_map_names_each_function_of_a_cached_split_module(
    perf_map, small_parts, tmp_path, monkeypatch
):
    monkeypatch.delenv("VD_NO_CACHE", raising=False)
    monkeypatch.setenv("VD_CACHE_DIR", str(tmp_path))
    with monkeypatch.context() as unmapped:
        unmapped.delenv("VD_PERF_MAP")
        compiled = compile_module(SOURCE + ODD_SOURCE, threads=2)._compiled
    assert isinstance(compiled, SplitModule) and not perf_map.exists()
    monkeypatch.delattr(parallel, "compile_for_python")
    program = compile_module(SOURCE + ODD_SOURCE, threads=2)
    entries = read_perf_map(perf_map)
    names = {start: name for start, _, name in entries}
    assert names[program.scale.address] == "scale (entry point)"
    assert names[program[ODD_NAME].address] == 'a"b\\c é %d (entry point)'
    assert {"scale", "scale (loop at <source>:2:3)"} <= set(names.values())
    assert not any("vdialects" in name for name in names.values())
    # The range of the outlined loop holds its square roots, and stays loaded.
    del program
    code = b"".join(ctypes.string_at(a, n) for a, n, name in entries if ":2:3" in name)
    triple = compiled.machine.triple
    hexadecimal = " ".join(map(hex, code)).encode()
    assert "sqrt" in run_tool("llvm-mc", "--disassemble", f"--triple={triple}", input=hexadecimal)


def test_perf_map_is_not_written_through_a_link(perf_map, tmp_path):
    perf_map.symlink_to(tmp_path / "other")
    with pytest.raises(UnsupportedError, match=f"VD_PERF_MAP is set, but {perf_map}"):
        compile_module(ODD_SOURCE)
    assert not (tmp_path / "other").exists()
