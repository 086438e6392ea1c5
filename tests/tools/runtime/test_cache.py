import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from support.commands import ROOT
from xdsl.dialects.builtin import UnitAttr

from vdialects.tools import host
from vdialects.tools.frontend import load_module
from vdialects.tools.jit import compile_module
from vdialects.tools.runtime import cache
from vdialects.tools.targets import compilation


def format_constant_function(value, type="f64"):
    return (
        f"func.func @f() -> {type} {{ %c = arith.constant {value} : {type}  return %c : {type} }}"
    )


@pytest.fixture(autouse=True)
def cache_directory(tmp_path, monkeypatch):
    monkeypatch.delenv("VD_NO_CACHE")
    monkeypatch.setenv("VD_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def compilations(monkeypatch):
    """Return a list that records the machine of each compilation that misses the cache."""
    machines, original_compile = [], compilation.compile_for_machine

    def compile_and_record(machine, *arguments, **options):
        machines.append(machine)
        return original_compile(machine, *arguments, **options)

    monkeypatch.setattr(compilation, "compile_for_machine", compile_and_record)
    return machines


@pytest.mark.parametrize("form", [str, load_module])
def test_second_compile_hits_cache(compilations, form):
    assert [compile_module(form(format_constant_function(1.5))).f() for _ in range(2)] == [1.5, 1.5]
    assert len(compilations) == 1


def test_cache_key_covers_source_options_machine_and_compiler(compilations, monkeypatch):
    for options in ({}, {"optimize": False}, {"fast_math": True}, {"threads": 77}):
        compile_module(format_constant_function(1.5), **options)
    assert compile_module(format_constant_function(2.5)).f() == 2.5
    other_machine = replace(host.get_host_machine(), l2_bytes=12345)
    monkeypatch.setattr(host, "get_host_machine", lambda: other_machine)
    compile_module(format_constant_function(1.5))
    monkeypatch.setattr(cache, "compute_compiler_digest", lambda: "another release")
    compile_module(format_constant_function(1.5))
    assert len(compilations) == 7


def test_cache_key_distinguishes_signed_zeros():
    for zero in ("0.0", "-0.0"):
        module = load_module(format_constant_function(f"dense<[0.0, {zero}]>", "vector<2xf64>"))
        assert np.signbit(compile_module(module).f()[1]) == (zero == "-0.0")


def test_changed_file_is_recompiled(tmp_path):
    for value in (1.5, 2.5):
        (tmp_path / "f.mlir").write_text(format_constant_function(value))
        assert compile_module(tmp_path / "f.mlir").f() == value


@pytest.mark.parametrize(
    "corrupt", [lambda b: b"", lambda b: b[:-9], lambda b: b.replace(b"ELF", b"elf")]
)
def test_corrupt_entry_is_replaced(cache_directory, compilations, corrupt):
    compile_module(format_constant_function(1.5))
    (entry,) = cache_directory.iterdir()
    entry.write_bytes(corrupt(entry.read_bytes()))
    assert [compile_module(format_constant_function(1.5)).f() for _ in range(2)] == [1.5, 1.5]
    assert len(compilations) == 2


def test_eviction_deletes_old_entries_and_keeps_other_files(cache_directory, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 20_000)
    cache_directory.mkdir()
    (cache_directory / "notes.vdc").write_text("mine")
    for value in range(8):
        compile_module(format_constant_function(value, "i32"))
    assert 2 <= len(list(cache_directory.iterdir())) <= 5
    assert (cache_directory / "notes.vdc").exists()


def test_compile_succeeds_when_cache_directory_cannot_be_created(cache_directory):
    cache_directory.touch()
    assert compile_module(format_constant_function(1.5)).f() == 1.5


def test_vd_no_cache_disables_disk_cache(cache_directory, monkeypatch):
    monkeypatch.setenv("VD_NO_CACHE", "1")
    compile_module(format_constant_function(1.5))
    assert not cache_directory.exists()


def test_program_is_not_cached_after_optimizer_timeout(cache_directory, monkeypatch):
    def simulate_timeout(self, ctx, module):
        module.attributes[compilation.TIMED_OUT] = UnitAttr()

    monkeypatch.setattr(compilation.OptimizePass, "apply", simulate_timeout)
    assert compile_module(format_constant_function(1.5)).f() == 1.5
    assert not cache_directory.exists()


def test_cache_supports_concurrent_compiles_and_calls():
    values = [k % 5 for k in range(24)]
    with ThreadPoolExecutor(6) as pool:
        assert (
            list(pool.map(lambda k: compile_module(format_constant_function(k, "i32")).f(), values))
            == values
        )


def test_cache_hit_imports_no_pass(tmp_path):
    script = (
        "import sys; from vdialects.tools.commands import run; run.main(sys.argv[1:]);"
        "print([name for name in sys.modules if name.endswith(('patterns.polly', '.lowering'))])"
    )
    arguments = [sys.executable, "-c", script, ROOT / "examples/correlate.mlir"]
    environment = os.environ | {"VD_NO_CACHE": "0", "VD_CACHE_DIR": str(tmp_path)}
    miss, hit = (subprocess.check_output(arguments, env=environment, text=True) for _ in range(2))
    assert "polly" in miss
    assert hit.endswith("\n[]\n")
