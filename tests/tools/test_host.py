import gc
import pickle
import re
import subprocess
import weakref
from dataclasses import replace

import pytest
from support.commands import require_tool

from vdialects.errors import InputError, UnsupportedError
from vdialects.patterns import cpus
from vdialects.tools import host, host_detection
from vdialects.tools.jit import compile_module

IDENTITY = "func.func @f(%x: i32) -> i32 { return %x : i32 }"


def test_cpu_is_rejected_when_host_lacks_its_features(monkeypatch):
    haswell = cpus.get_machine_for_cpu("x86_64-unknown-linux-gnu", "haswell")
    features = ",".join(f"+{feature}" for feature in cpus.collect_cpu_features("haswell"))
    for module in (host, host_detection):
        monkeypatch.setattr(module, "get_host_machine", lambda: replace(haswell, features=features))
    assert host.choose_runnable_machine("ivybridge", 1).cpu == "ivybridge"
    for cpu, cause in [
        ("znver3", "which lacks sse4a"),
        ("alderlake", "which lacks avxvnni, gfni"),
        ("cortex-a72", "it is for aarch64"),
    ]:
        with pytest.raises(InputError, match=f"code for {cpu} cannot run on this .*{cause}"):
            compile_module(IDENTITY, cpu=cpu)


def test_pickled_program_is_rejected_when_host_lacks_its_features(monkeypatch):
    pickled = pickle.dumps(compile_module(IDENTITY))
    featureless_host = replace(host.get_host_machine(), features="")
    monkeypatch.setattr(host_detection, "get_host_machine", lambda: featureless_host)
    with pytest.raises(InputError, match="which lacks"):
        pickle.loads(pickled)


def test_feature_table_matches_clang():
    names = list(cpus._MACHINES["x86_64"])
    known_features = set().union(*map(cpus.collect_cpu_features, names))
    source = "".join(
        f'__attribute__((target("arch={name}"))) void f{k}(void) {{}}\n'
        for k, name in enumerate(names)
    )
    clang = [require_tool("clang-22"), "--target=x86_64", "-S", "-emit-llvm", "-xc", "-", "-o-"]
    text = subprocess.run(clang, input=source, capture_output=True, text=True, check=True).stdout
    clang_features = dict(re.findall(r'"target-cpu"="(.*?)" "target-features"="(.*?)"', text))
    for name in names:
        assert (
            cpus.collect_cpu_features(name)
            == set(re.findall(r"\+([^,]+)", clang_features[name])) & known_features
        ), name


def test_load_error_names_undefined_symbol():
    source = """
    func.func private @nowhere(f64) -> f64
    func.func private @cbrt(f64) -> f64
    func.func @f(%x: f64) -> f64 {
      %y = func.call @cbrt(%x) : (f64) -> f64
      %z = func.call @nowhere(%y) : (f64) -> f64
      return %z : f64
    }"""
    with pytest.raises(UnsupportedError, match="needs @nowhere, which no loaded library defines"):
        compile_module(source)


def test_library_is_unloaded_when_last_function_is_deleted():
    function = compile_module(IDENTITY).f
    library = weakref.ref(function._owner)
    gc.collect()
    assert function(3) == 3
    del function
    gc.collect()
    assert library() is None
