"""Another project's ops in our loops, and the `passes` that lower them."""

import importlib
import re
import shutil
import sys

import numpy as np
import pytest
from support.commands import ROOT, run_vd_build
from support.loops import load_with_schedule, make_bands, make_random_array, run_guarded
from xdsl.context import Context

from vdialects.errors import InputError, UnsupportedError
from vdialects.patterns.polly.codegen import CodegenPass
from vdialects.patterns.polly.expand import ExpandCopiesPass
from vdialects.tools.commands import run
from vdialects.tools.frontend import get_multiverse, load_module
from vdialects.tools.jit import compile_module
from vdialects.tools.targets import compilation, partition
from vdialects.tools.tuning.candidates import TunedSource, compile_candidate

pytestmark = pytest.mark.usefixtures("always_run_schedules")

LOWER = "dsp-to-arith"
GAIN = '%y = "dsp.gain"(%x) {gain = 3.0 : f32} : (f32) -> f32'
NEGATE = '%y = "dsp.negate"(%x) : (f32) -> f32'
APPLY = """%y = "dsp.apply"(%x) ({
^body(%a: f32):
  %b = arith.mulf %a, %x : f32
  "dsp.yield"(%b) : (f32) -> ()
}) : (f32) -> f32"""
DIVIDE = """%zero = arith.constant 0 : i32
%k = arith.constant 1000 : i32
%is_valid = arith.cmpi ne, %x, %zero : i32
%y = scf.if %is_valid -> i32 {
  %q = "dsp.divide"(%k, %x) : (i32, i32) -> i32
  scf.yield %q : i32
} else {
  scf.yield %zero : i32
}"""
AMPLIFY = 'func.func @f(%S: !dsp.signal) { "dsp.amplify"(%S) : (!dsp.signal) -> ()\n return }'


@pytest.fixture(autouse=True)
def plugin_path(tmp_path, monkeypatch):
    """Install the plugin, and return the path of its source."""
    (metadata := tmp_path / "site/dsp-1.dist-info").mkdir(parents=True)
    (metadata / "METADATA").write_text("Name: dsp\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[xdsl.universe]\ndsp = dsp_plugin:UNIVERSE\n")
    shutil.copy(ROOT / "tests/support/dsp_plugin.py", metadata.parent)
    monkeypatch.syspath_prepend(metadata.parent)
    get_multiverse.cache_clear()
    yield metadata.parent / "dsp_plugin.py"
    sys.modules.pop("dsp_plugin", None)
    get_multiverse.cache_clear()


def format_loop(body, type="f32", size="?", name="f"):
    array = f"memref<{size}x{type}>"
    return f"""func.func @{name}(%X: {array}, %Y: {array}) {{
      %c0 = arith.constant 0 : index
      %n = memref.dim %X, %c0 : {array}
      affine.for %i = 0 to %n {{
        %x = affine.load %X[%i] : {array}
        {body}
        affine.store %y, %Y[%i] : {array}
      }}
      return
    }}
    """


def expand_in_masked_vectors(source):
    module = load_with_schedule(source, make_bands("i: tile 8", "i: vector 8"))
    for stage in (CodegenPass(), ExpandCopiesPass()):
        stage.apply(Context(), module)
    return module


def collect_result_types(module, name):
    return [str(op.results[0].type) for op in module.walk() if op.name == name]


@pytest.mark.parametrize(
    ("body", "name", "is_vectorized", "compute_expected"),
    [
        (GAIN, "dsp.gain", True, lambda x: x * np.float32(3)),
        (NEGATE, "dsp.negate", False, lambda x: -x),
        (APPLY, "dsp.apply", False, lambda x: x * x),
    ],
)
def test_pure_op_is_copied_in_lanes(body, name, is_vectorized, compute_expected):
    module = expand_in_masked_vectors(format_loop(body))
    types = collect_result_types(module, name)
    assert ("vector<8xf32>" in types) == is_vectorized
    assert is_vectorized or len(types) > 8
    x = make_random_array(np.float32, 21)
    _, y = run_guarded(compile_module(module, passes=LOWER).f, [x, np.zeros_like(x)])
    np.testing.assert_array_equal(y, compute_expected(x))


def test_op_that_may_trap_does_not_run_in_inactive_lanes():
    module = expand_in_masked_vectors(format_loop(DIVIDE, "i32"))
    assert set(collect_result_types(module, "dsp.divide")) == {"i32"}
    x = np.arange(21, dtype=np.int32) % 3
    _, y = run_guarded(compile_module(module, passes=LOWER).f, [x, np.zeros_like(x)])
    assert y.tolist() == [0, 1000, 500] * 7


def test_ops_that_differ_in_sign_of_zero_are_not_merged():
    gains = (
        f'%{n} = "dsp.gain"(%x) {{gain = {g} : f32}} : (f32) -> f32'
        for n, g in (("a", "0.0"), ("b", "-0.0"))
    )
    source = format_loop("\n".join([*gains, "%y = arith.mulf %a, %b : f32"]), size=64)
    compile_module(source, passes=LOWER).f(np.ones(64, np.float32), y := np.ones(64, np.float32))
    assert np.signbit(y).all()


def test_loop_with_impure_op_is_left_to_llvm():
    impure = APPLY.replace("arith.mulf %a, %x : f32", "memref.load %Y[%c0] : memref<?xf32>")
    assert "polly.scop" not in str(load_with_schedule(format_loop(impure), ""))


@pytest.mark.parametrize("optimize", [False, True])
def test_passes_are_split_around_optimizer(optimize, monkeypatch):
    lowered_types, gain_class = [], importlib.import_module("dsp_plugin").GainOp
    lower = gain_class.lower
    monkeypatch.setattr(
        gain_class, "lower", lambda op: lowered_types.append(op.result.type.name) or lower(op)
    )
    program = compile_module(AMPLIFY, optimize, passes=f"dsp-to-loops,{LOWER}")
    program.f(signal := np.arange(256, dtype=np.float32))
    assert signal.tolist() == list(range(0, 512, 2))
    assert ("vector" in lowered_types) == optimize


def test_lowering_that_calls_module_function_runs_before_optimizer():
    window = """func.func private @window(%x: f32) -> f32 {
      %y = arith.addf %x, %x : f32
      return %y : f32
    }"""
    source = format_loop('%y = "dsp.window"(%x) : (f32) -> f32', size=64) + window
    program = compile_module(source, passes=LOWER)
    program.f(np.ones(64, np.float32), y := np.zeros(64, np.float32))
    assert (y == 2).all()
    assert "vectorised i" in program.remarks[0]


def test_edited_pass_misses_cache(plugin_path, tmp_path, monkeypatch):
    monkeypatch.delenv("VD_NO_CACHE")
    monkeypatch.setenv("VD_CACHE_DIR", str(tmp_path / "cache"))

    def run_and_count_entries():
        program = compile_module(format_loop(GAIN, size=64), passes=LOWER)
        program.f(np.ones(64, np.float32), y := np.zeros(64, np.float32))
        return y.max(), len(list((tmp_path / "cache").iterdir()))

    assert run_and_count_entries() == (3, 1)
    with monkeypatch.context() as patch:
        patch.delattr(compilation, "compile_for_machine")
        assert run_and_count_entries() == (3, 1)
    plugin_path.write_text(plugin_path.read_text().replace("GAIN = 1.0", "GAIN = 10.0"))
    del sys.modules["dsp_plugin"]
    get_multiverse.cache_clear()
    assert run_and_count_entries() == (30, 2)


def test_parts_of_large_module_are_lowered(monkeypatch):
    monkeypatch.setattr(partition, "MIN_SPLIT_WORK", 2)
    monkeypatch.setattr(partition, "MIN_PART_WORK", 1)
    source = format_loop(GAIN, size=64) + format_loop(NEGATE, size=64, name="g")
    assert len(partition.split_module(load_module(source))) == 2
    program, x = compile_module(source, passes=LOWER), np.ones(64, np.float32)
    program.f(x, y := np.zeros_like(x))
    program.g(y, x)
    assert (x == -3).all()


def test_tuning_candidate_is_lowered():
    request = compile_module(format_loop(GAIN, size=64), tune=True, passes=LOWER)._request
    source = TunedSource(request, "f")
    assert source.find_obstacle() is None
    assert "dsp.gain" in compile_candidate(request, source.text, source.default_plans).text


def test_commands_take_passes(tmp_path, capsys):
    options = ["--passes", f"dsp-to-loops,{LOWER}"]
    run_vd_build(tmp_path, AMPLIFY, *options)
    assert "const vd_memref_1d_float32 * /* S" in (tmp_path / "k.h").read_text()
    run.main([str(tmp_path / "k.mlir"), *options, "--check", "--remarks"])
    assert re.search(r"(?s)vectorised .*check: ", capsys.readouterr().out)


@pytest.mark.parametrize(
    ("passes", "message"),
    [
        ("dsp-to-math", "no installed package has the pass 'dsp-to-math'"),
        ("dsp-to-arith{", "passes 'dsp-to-arith{': "),
        ("dsp-to-arith{depth=1}", "depth"),
        ("dsp-to-arith,vd-lower-to-llvm", "leave out vd-lower-to-llvm"),
        (["dsp-to-arith"], "passes must be text"),
    ],
)
def test_invalid_pipeline_is_refused(passes, message):
    with pytest.raises(InputError, match=re.escape(message)):
        compile_module(format_loop(GAIN), passes=passes)


@pytest.mark.parametrize("passes", [None, "dsp-to-loops"])
def test_remaining_op_is_reported_with_advice(passes):
    source = f"func.func @f(%x: f32) -> f32 {{\n{GAIN}\nreturn %y : f32 }}"
    with pytest.raises(UnsupportedError, match=r":2:1: dsp.gain: .* lowers it in passes="):
        compile_module(source, passes=passes)
    assert compile_module(source, passes=LOWER).f(2) == 6


def test_remaining_vector_form_is_reported_with_advice(monkeypatch):
    source = format_loop('%y = "dsp.scalar_copy"(%x) : (f32) -> f32', size=64)
    with pytest.raises(UnsupportedError, match=r"not on vector<.*remove its Elementwise trait"):
        compile_module(source, passes=LOWER)
    plugin = importlib.import_module("dsp_plugin")
    monkeypatch.setattr(plugin.ScalarCopyOp, "traits", plugin.WindowOp.traits)
    compile_module(source, passes=LOWER).f(np.ones(64, np.float32), y := np.ones(64, np.float32))
    assert (y == -1).all()
