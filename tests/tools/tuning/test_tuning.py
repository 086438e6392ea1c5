"""Tuning, from Python and from the commands. The times of the trials and the clock are injected."""

import ctypes
import os
import pickle
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import partial
from itertools import count
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
from support.commands import run_vd_build

from vdialects.errors import InputError, RunError
from vdialects.patterns.internal_errors import InternalError
from vdialects.patterns.polly.plans import DEFAULT_PLAN, FLOOR_PLAN, UNCONDITIONAL_PLAN
from vdialects.tools.commands import build, run
from vdialects.tools.frontend import load_module
from vdialects.tools.jit import compile_module
from vdialects.tools.tuning import candidates, trials, tuner
from vdialects.tools.tuning.trials import Trial

LOOP = """
  affine.for %i = 0 to %n {
    %x = affine.load %X[%i] : memref<?xf32>
    %y = affine.load %Y[%i] : memref<?xf32>
    %sum = arith.addf %x, %y : f32
    affine.store %sum, %Y[%i] : memref<?xf32>
  }
"""


def format_function(body=LOOP):
    return f"func.func @f(%n: index, %X: memref<?xf32>, %Y: memref<?xf32>) {{{body}  return\n}}\n"


def make_arguments(size=100):
    return size, np.arange(size, dtype=np.float32), np.ones(size, np.float32)


class Injection(AbstractContextManager):
    """Runs the trials in this process. A candidate takes `get_seconds` of its plans."""

    def __init__(self, monkeypatch):
        self.plans, self.trial_count, self.checksum_offset = {}, 0, 0
        self.tries_unconditional_plan = False
        self.get_seconds = lambda plans: 0.5 ** sum(plan != DEFAULT_PLAN for plan in plans)
        enumerate_plans, compile_candidate = candidates.enumerate_plans, tuner.compile_candidate

        def list_one_challenger(module, **options):
            rows = enumerate_plans(module, **options)
            assert all(row[:2] == [DEFAULT_PLAN, FLOOR_PLAN] for row in rows)
            return [row[-1:] for row in rows]

        def compile_and_record(request, text, plans, *known_text):
            if UNCONDITIONAL_PLAN in plans and not self.tries_unconditional_plan:
                return None
            candidate = compile_candidate(request, text, plans, *known_text)
            self.plans[candidate.compiled.code] = candidate.plans
            return candidate

        monkeypatch.setattr(candidates, "enumerate_plans", list_one_challenger)
        monkeypatch.setattr(tuner, "compile_candidate", compile_and_record)
        monkeypatch.setattr(tuner, "read_clock", lambda: 0.0)
        monkeypatch.setattr(tuner, "Worker", self.start_worker)
        monkeypatch.setattr(trials, "SLICE_SECONDS", 0)

    def start_worker(self, runner):
        self.runner = pickle.loads(pickle.dumps(runner))
        return self

    def start(self):
        pass

    def __exit__(self, *_):
        self.runner = None

    def call(self, compiled, *arguments, timeout=None):
        self.trial_count += 1
        if isinstance(trial := self.runner(compiled, *arguments), RunError):
            return trial
        plans = self.plans.get(compiled.code, ())
        offset = self.checksum_offset * any(plan != DEFAULT_PLAN for plan in plans)
        return Trial(self.get_seconds(plans), trial.checksum and trial.checksum + offset)


@pytest.fixture
def injection(monkeypatch):
    return Injection(monkeypatch)


def test_first_call_runs_once_and_adopts_winner(injection, capsys):
    program = pickle.loads(pickle.dumps(compile_module(format_function(), threads=1, tune=True)))
    default_address, calls = program.f.address, [make_arguments() for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda arguments: program.f(*arguments), calls))
    assert all(np.array_equal(Y, X + 1) for _, X, Y in calls)
    assert capsys.readouterr().err.count("tuning @f: timing 2 plans") == 1
    assert sum("is 2.00x as fast as the default" in text for text in program.remarks) == 1

    assert program.f.address != default_address
    _, X, Y = arguments = make_arguments()
    entry = ctypes.CFUNCTYPE(ctypes.c_char_p, ctypes.c_char_p)(program.f.address)
    assert entry(program.f.pack_arguments(arguments)) is None
    assert np.array_equal(Y, X + 1)

    trial_count, copy = injection.trial_count, pickle.loads(pickle.dumps(program))
    copy.f(*arguments)
    assert (injection.trial_count, copy.remarks) == (trial_count, program.remarks)


def test_perf_map_names_winner_from_file_with_non_ascii_name(injection, monkeypatch, tmp_path):
    monkeypatch.setenv("VD_PERF_MAP", "1")
    (path := tmp_path / "café.mlir").write_text(format_function())
    program = compile_module(load_module(path), threads=1, tune=True)
    default_address = program.f.address
    program.f(*make_arguments())
    text = (perf_map := Path(f"/tmp/perf-{os.getpid()}.map")).read_text()
    perf_map.unlink()
    assert program.f.address != default_address
    assert re.search(rf"(?m)^{program.f.address:x} \w+ f \(entry point\)$", text)


def test_winner_is_cached_by_magnitude_of_sizes(injection, monkeypatch, tmp_path):
    monkeypatch.delenv("VD_NO_CACHE")
    monkeypatch.setenv("VD_CACHE_DIR", str(tmp_path))

    def call_new_program(size):
        program, before = compile_module(format_function(), tune=True), injection.trial_count
        program.f(*make_arguments(size))
        return injection.trial_count > before, program.remarks

    was_timed, remarks = call_new_program(100)
    assert was_timed
    with monkeypatch.context() as patch:
        for name in ("tuning.tuner", "targets.parallel"):
            patch.setitem(sys.modules, f"vdialects.tools.{name}", None)
        assert call_new_program(110) == (False, remarks)
    assert call_new_program(1000)[0]


def test_each_scop_gets_its_own_plan_and_kept_ir_gives_same_code(injection):
    source = format_function(f"{LOOP}  vector.print %n : index{LOOP}")
    program = compile_module(source, threads=1, checked=False, tune=True)
    summary, *_ = program.f.tune(*make_arguments())
    assert summary.endswith("is 4.00x as fast as the default (4 timed)")
    kept = compile_module(program.format_tuned_ir(), threads=1, checked=False)
    assert kept._compiled.code == program.f.result.compiled.code != program._compiled.code


def test_tuned_callee_keeps_its_own_winner():
    def format_callee(tag):
        return f'func.func @f() attributes {{tag = "{tag}"}} {{ return }}\n'

    caller = "func.func @g() { func.call @f() : () -> ()\n return }"
    request = Mock(source=format_callee("source") + caller, file_name="k.mlir", device="cpu")
    texts = {"f": format_callee("own"), "g": format_callee("other") + caller}
    assert 'tag = "own"' in str(candidates.merge_schedules(request, texts))


@pytest.mark.parametrize("form", [str, load_module])
def test_run_error_is_as_without_tuning(injection, form):
    test = """
  %c0 = arith.constant 0 : index
  %first = memref.load %X[%c0] : memref<?xf32>
  %is_number = arith.cmpf oeq, %first, %first : f32
  cf.assert %is_number, "NaN"
"""
    function = compile_module(form(format_function(LOOP + test)), tune=True).f

    def call_with_nan():
        n, X, Y = make_arguments()
        X[0] = np.nan
        with pytest.raises(RunError, match="NaN") as error:
            function(n, X, Y)
        assert np.array_equal(Y, X + 1, equal_nan=True)
        return str(error.value)

    message = call_with_nan()
    assert function.result is None
    function(*make_arguments())
    assert function.result.compiled is not None
    assert call_with_nan() == message


def test_changed_outputs_are_internal_error(injection, monkeypatch):
    injection.checksum_offset = 1
    program = compile_module(format_function(), tune=True)
    with pytest.raises(InternalError, match="changed the outputs of @f"):
        program.f(*make_arguments())
    monkeypatch.setenv("VD_STRICT", "0")
    program.f(*make_arguments())
    assert program.f.result.compiled is None
    assert "please report this bug" in program.remarks[-1]


def test_uninitialized_result_is_not_internal_error(injection):
    injection.checksum_offset = 1
    source = f"""
func.func @f(%n: index, %X: memref<?xf32>, %Y: memref<?xf32>) -> memref<?xf32> {{{LOOP}
  %R = memref.alloc(%n) : memref<?xf32>
  return %R : memref<?xf32>
}}"""
    # So large a block is mapped anew, and is zero in each call.
    summary, *_ = compile_module(source, threads=1, tune=True).f.tune(*make_arguments(9_000_000))
    assert "2.00x as fast" in summary


@pytest.mark.parametrize("is_threshold_too_high", [False, True])
def test_winner_leaves_small_sizes_to_floor_unless_timed_faster(injection, is_threshold_too_high):
    injection.tries_unconditional_plan = is_threshold_too_high
    injection.get_seconds = lambda plans: 0.5 ** (len(plans) + (UNCONDITIONAL_PLAN in plans))
    source = format_function(LOOP.replace("arith.addf %x, %y", "math.exp %x"))
    program = compile_module(source, threads=1, tune=True)
    assert "as fast as the default" in program.f.tune(*make_arguments())[0]
    assert ('when "' in program.format_tuned_ir()) != is_threshold_too_high


def test_combination_is_not_compiled_without_time_to_run_it(injection, monkeypatch):
    monkeypatch.setattr(candidates, "time", Mock(thread_time=partial(next, count(step=100))))
    source = format_function(f"{LOOP}  vector.print %n : index{LOOP}")
    compile_module(source, threads=1, checked=False, tune=True).f.tune(*make_arguments())
    assert len(injection.plans) == 2


def test_checksum_tells_signed_zeros_apart_but_not_nans():
    zero, negative_zero, nan, negative_nan = (
        trials._compute_checksum([np.float32([1, x])]) for x in (0.0, -0.0, np.nan, -np.nan)
    )
    assert zero != negative_zero and nan == negative_nan != zero


@pytest.mark.parametrize(
    ("symbols", "body", "reason"),
    [
        (
            'memref.global "private" @g : memref<f32> = dense<0.0>',
            f"{LOOP}  %g = memref.get_global @g : memref<f32>\n",
            "uses the variable @g",
        ),
        (
            "func.func private @rand() -> i32",
            f"{LOOP}  %r = func.call @rand() : () -> i32\n",
            "uses @rand, which is defined outside the module",
        ),
        (
            "",
            f"{LOOP}  %w = arith.index_cast %n : index to i64\n"
            "  %p = llvm.inttoptr %w : i64 to !llvm.ptr\n"
            "  %v = llvm.ptrtoint %p : !llvm.ptr to i64\n  vector.print %v : i64\n",
            "the llvm.inttoptr at <source>:9:3",
        ),
        (
            "func.func private @cbrtf(f32) -> f32",
            "  %a = arith.constant 2.0 : f32\n  %b = func.call @cbrtf(%a) : (f32) -> f32\n",
            "it has no loop nest to schedule",
        ),
    ],
)
def test_function_with_side_effects_is_declined(injection, symbols, body, reason):
    program = compile_module(format_function(body) + symbols, tune=True)
    program.f.tune(*make_arguments())
    assert program.remarks[-1].startswith("@f: not tuned: ") and reason in program.remarks[-1]
    assert injection.trial_count == 0


def test_real_trials_print_nothing_and_return_arrays(monkeypatch, capfd):
    monkeypatch.setattr(candidates.TunedSource, "list_challengers", lambda *_: [])
    source = f"""
func.func @f(%n: index, %X: memref<?xf32>, %Y: memref<?xf32>) -> memref<?xf32> {{{LOOP}
  vector.print %n : index
  %R = memref.alloc(%n) : memref<?xf32>
  memref.copy %Y, %R : memref<?xf32> to memref<?xf32>
  return %R : memref<?xf32>
}}"""
    program, array = compile_module(source, tune=True), np.ones(101, np.float32)
    assert program.f(100, array[:-1], array[1:]).tolist() == list(range(2, 102))
    ctypes.CDLL(None).fflush(None)
    assert capfd.readouterr().out == "100\n"
    assert program.remarks[-1] == "@f: tuned: no other plan was faster (1 timed)"


def test_tuning_needs_optimization():
    with pytest.raises(InputError, match="needs optimize=True"):
        compile_module(format_function(), optimize=False, tune=True)


def test_commands_save_winner(injection, tmp_path, capsys):
    kept, objects = tmp_path / "kept.mlir", []
    for source, options in [
        (format_function, []),
        (format_function, ["n=100", "--tune", "--save-ir", str(kept)]),
        (kept.read_text, []),
    ]:
        run_vd_build(tmp_path, source(), *options)
        objects.append((tmp_path / "k.o").read_bytes())
    assert objects[0] != objects[1] == objects[2]

    (source := tmp_path / "f.mlir").write_text(format_function())
    saved = tmp_path / "saved.mlir"
    run.main([str(source), "n=100", "--threads=1", "--tune", "--check", f"--save-ir={saved}"])
    assert "check: the same bits" in capsys.readouterr().out
    assert saved.read_text() == kept.read_text()


def test_failed_save_of_ir_keeps_saved_outputs(injection, tmp_path):
    (source := tmp_path / "f.mlir").write_text(
        "func.func @f(%Y: memref<i8>, %x: i8) { memref.store %x, %Y[] : memref<i8>\n return }"
    )
    (output := tmp_path / "Y.npy").write_text("old")
    with pytest.raises(SystemExit, match="No such file"):
        run.main([str(source), "--tune", f"--save={tmp_path}", f"--save-ir={tmp_path}/no/k.mlir"])
    assert output.read_text() == "old"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--tune", "--cpu=gfx90a"], "--tune runs the code, but code for gfx90a cannot run"),
        (["n=100"], "only for --tune"),
        (["--save-ir=x.mlir"], "--save-ir needs --tune"),
    ],
)
def test_build_refuses_tuning_options(tmp_path, capsys, options, message):
    (tmp_path / "k.mlir").write_text(format_function())
    with pytest.raises(SystemExit) as error:
        build.main([str(tmp_path / "k.mlir"), "-o", str(tmp_path / "k.o"), *options])
    assert message in f"{error.value} {capsys.readouterr().err}"
    assert not (tmp_path / "k.o").exists()
