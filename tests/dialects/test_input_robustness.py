"""Encoding and line endings do not affect parsing, and bad input gets a located one-line error."""

import re
import subprocess

import pytest
from support.commands import BIN_DIRECTORY, run_command
from support.inputs import format_module

from vdialects.errors import InputError
from vdialects.tools.frontend import load_module
from vdialects.tools.targets.llvm_ir import emit_llvm_ir
from vdialects.upstream import limits

CLEAN_SOURCE = "// größe\nfunc.func @f(%x: f32) -> f32 { // 長さ\n  return %x : f32\n}\n"


@pytest.mark.parametrize(
    "data",
    [
        CLEAN_SOURCE.encode("utf-8-sig"),
        CLEAN_SOURCE.replace("\n", "\r\n").encode(),
        CLEAN_SOURCE.replace("\n", "\r").encode(),
        CLEAN_SOURCE.replace("  ", "\t").rstrip().encode(),
    ],
    ids=["bom", "crlf", "cr", "tabs"],
)
def test_parsing_ignores_bom_line_endings_and_tabs(data, tmp_path):
    path = tmp_path / "größe 1.mlir"
    path.write_bytes(data)
    assert (
        format_module(load_module(path))
        == format_module(load_module(data.decode()))
        == format_module(load_module(CLEAN_SOURCE))
    )
    assert "func.return %x" in format_module(load_module(path))


def make_doubling_aliases(text):
    return "#a0 = 1\n" + "".join(f"#a{k + 1} = {text.replace('#a', f'#a{k}')}\n" for k in range(60))


def make_nested_loops(depth):
    loops = "".join(f"affine.for %i{k} = 0 to 2 {{\n" for k in range(depth))
    return f'func.func @f() {{\n{loops}vector.print str "."\n{"}" * depth}\nreturn }}'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (make_nested_loops(5000), r":65:\d+: regions may be nested at most 64 deep"),
        ("#a = " + "[" * 100_000, "nested too deeply"),
        ('#a = "' + "x" * 1000, ":1:6: .* before closing string literal"),
        ("", "<source>: the input is empty"),
        (
            '"llvm.func"() <{sym_name = "f", function_type = !llvm.func<void ()>, visibility_ = 4, '
            'CConv = #llvm.cconv<ccc>, linkage = #llvm.linkage<"external">}> ({}) : () -> ()',
            ":1:1: llvm.func: visibility_ must be one of .0, 1, 2., got 4",
        ),
        (make_doubling_aliases("[#a, #a]"), "the aliases in #a.. may stand for at most 16 MiB"),
        (make_doubling_aliases("#llvm.tbaa_tag<#a, #a>"), "may stand for at most 16 MiB"),
        ("#a = loc(#b)\n#b = loc(#a)", "nested too deeply"),
        ("#a = affine_map<(d) -> (d" + " + d" * 5000 + ")>", "at most 128 operators deep"),
        ("#a = affine_map<(d) -> (d mod 0)>", "mod needs a positive divisor, got 0"),
        (f"#a = affine_map<(d) -> (d + {1 << 64})>", "does not fit in 64 bits"),
        ("!a = vector<64x65xf32>", ":1:6: a vector has from 1 to 4096 lanes, got 4160"),
        ("!a = vector<0xf32>", "a vector has from 1 to 4096 lanes, got 0"),
        ("!a = i99999999999", "an integer has from 1 to 1024 bits"),
        (f"!a = memref<{'1x' * 33}f32>", "at most 32 dimensions, got 33"),
        ("!a = memref<4294967296x4294967296xi8>", "fewer than 2\\^63 elements"),
        ("#a = dense<1.0> : tensor<1000000000000xf32>", "a constant may hold at most 1 GiB"),
        (" " * (limits.MAX_INPUT_BYTES + 1), "the input may be at most 64 MiB"),
    ],
    ids=lambda value: value[:20],
)
def test_input_past_limit_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        load_module(text)


def test_input_at_limits_is_lowered():
    text = format_module(load_module(make_nested_loops(limits.MAX_REGION_DEPTH - 2)))
    assert emit_llvm_ir(load_module(text)).count("icmp slt") == limits.MAX_REGION_DEPTH - 2
    deepest = "d" + " + d" * limits.MAX_EXPRESSION_DEPTH
    module = load_module(f"""func.func @f(%x: index) -> index {{
      %y = affine.apply affine_map<(d) -> ({deepest})>(%x)
      return %y : index
    }}""")
    assert (
        emit_llvm_ir(load_module(format_module(module))).count(" = add i64")
        == limits.MAX_EXPRESSION_DEPTH
    )


def test_output_file_changes_only_on_success(tmp_path):
    path, link = tmp_path / "kernel.mlir", tmp_path / "link.mlir"
    path.write_text(CLEAN_SOURCE + "// -----\nnonsense\n")
    path.chmod(0o640)
    link.symlink_to(path)
    failed = run_command("vd-opt", path, "--split-input-file", "-o", link)
    assert (failed.returncode, failed.stderr) == (1, f"error: {path}:6:1: nonsense: unknown op\n")
    assert path.read_text().endswith("nonsense\n")

    path.write_text(CLEAN_SOURCE)
    assert run_command("vd-opt", path, "-o", link).returncode == 0
    assert path.read_text().startswith("builtin.module {\n  func.func @f")
    assert link.is_symlink() and path.stat().st_mode & 0o777 == 0o640
    assert sorted(tmp_path.iterdir()) == [path, link]


@pytest.mark.parametrize(
    "options",
    [["-p", "cse{"], ["-p", "nothing"], ["-t", "vd-llvm{x=1}"], ["-o", "/no/such/dir/out.mlir"]],
    ids=" ".join,
)
def test_invalid_option_gets_one_line_error(options):
    result = run_command("vd-opt", "-", *options, input=CLEAN_SOURCE)
    assert result.returncode == 1
    assert re.fullmatch(rf"error: .*{re.escape(options[1])}: .+\n", result.stderr)


def test_infinite_input_file_is_refused():
    shell_command = "ulimit -v 4000000; exec $0 /dev/zero"
    process = subprocess.run(
        ["sh", "-c", shell_command, BIN_DIRECTORY / "vd-run"], capture_output=True, text=True
    )
    assert process.stderr == "error: /dev/zero: the input may be at most 64 MiB\n"
