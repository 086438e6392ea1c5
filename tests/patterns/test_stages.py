"""A user can stop after any stage, and compile that stage's output."""

import re
import shutil

import numpy as np
import pytest
from support.commands import ROOT

from vdialects.errors import ArgumentError, InputError
from vdialects.tools.commands import opt
from vdialects.tools.jit import compile_module

STAGES = ["polly-detect", "polly-schedule", "polly-codegen", "polly-expand-copies"]
SCHEDULED = ROOT / "examples/correlate-scheduled.mlir"


def assert_correlation_is_correct(program):
    w, x = (np.random.default_rng(n).random(n, np.float32) for n in (5, 207))
    y = np.zeros(203, np.float32)
    program.correlate(len(y), len(w), w, x, y)
    np.testing.assert_array_equal(y, sum(w[k] * x[k : k + len(y)] for k in range(len(w))))


def extract_instructions(assembly):
    return re.findall(r"^\t[a-z].*", assembly, re.MULTILINE)


@pytest.mark.parametrize("count", range(1, len(STAGES) + 1), ids=STAGES)
@pytest.mark.parametrize("optimize", [False, True])
def test_output_of_each_stage_runs(count, optimize, capsys):
    opt.main([str(ROOT / "examples/correlate.mlir"), "-p", ",".join(STAGES[:count])])
    assert_correlation_is_correct(compile_module(capsys.readouterr().out, optimize))


def test_stopping_after_every_stage_gives_same_assembly(tmp_path, capsys):
    passes = ["vd-set-target{cpu=haswell threads=2}", *STAGES, "vd-lower-to-llvm"]
    file = str(shutil.copy(ROOT / "examples/correlate.mlir", tmp_path))
    opt.main([file, "-p", ",".join(passes), "-t", "vd-asm"])
    pipeline_output = capsys.readouterr().out
    for name in passes:
        opt.main([file, "-p", name, "-o", file])
    opt.main([file, "-t", "vd-asm"])
    assert "pthread_create" in pipeline_output
    assert extract_instructions(capsys.readouterr().out) == extract_instructions(pipeline_output)


def test_user_schedule_is_kept():
    program = compile_module(SCHEDULED)
    assert_correlation_is_correct(program)
    first, *others = (remark.partition(": ")[2] for remark in program.remarks)
    assert first == "kept the schedule that it came with"
    assert [text.partition(" at ")[0] for text in others] == ["shares the plan of the nest"] * 2


def test_target_emits_schedule(capsys):
    opt.main([str(SCHEDULED), "-t", "vd-llvm"])
    assert "fmul <8 x float>" in capsys.readouterr().out


def test_illegal_schedule_is_refused_but_its_original_runs():
    reversed_source = SCHEDULED.read_text().replace('{S0 = "k"}', '{S0 = "-k"}')
    with pytest.raises(InputError, match="illegal schedule"):
        compile_module(reversed_source)
    assert_correlation_is_correct(compile_module(reversed_source, optimize=False))


def test_schedule_that_never_runs_is_checked_and_reported():
    source, count = re.subn(r"(polly\.scop.*) \{\n", r'\1 when "false" {\n', SCHEDULED.read_text())
    assert count == 1
    remark, *_ = compile_module(source).remarks
    assert remark.endswith("its `when` is false; delete that to run its schedule")
    with pytest.raises(InputError, match="illegal schedule"):
        compile_module(source.replace('{S0 = "k"}', '{S0 = "-k"}'))


def test_calls_of_scop_are_checked():
    w, y = np.ones(3, np.float32), np.zeros(4, np.float32)
    w.flags.writeable = False
    with pytest.raises(ArgumentError, match="index 5 on axis 0 of x"):
        compile_module(SCHEDULED).correlate(4, 3, w, np.ones(5, np.float32), y)
