"""Each stage's output goes through xDSL's passes and our other stages, or is refused."""

from functools import cache

import numpy as np
import pytest
from xdsl.passes import PassPipeline

from vdialects.errors import InputError
from vdialects.tools.commands import opt
from vdialects.tools.frontend import create_full_context, get_multiverse, load_module
from vdialects.tools.jit import compile_module
from vdialects.upstream.verifier import verify_module

pytestmark = pytest.mark.usefixtures("always_run_schedules")

SOURCE = """
func.func @f(%n: index, %X: memref<?xf32>, %Y: memref<?xf32>) {
  %one = arith.constant 1.0 : f32
  affine.for %i = 0 to %n {
    %x = affine.load %X[%i + 1] : memref<?xf32>
    %two = arith.addf %one, %one : f32
    %is_large = arith.cmpf ogt, %x, %two : f32
    scf.if %is_large {
      %y = arith.mulf %x, %two : f32
      affine.store %y, %Y[%i] : memref<?xf32>
    }
  }
  return
}
"""
STAGES = [
    *("vd-normalize", "polly-detect", "polly-schedule", "polly-codegen", "polly-expand-copies"),
    *("vd-version-loops", "vd-lower-to-llvm"),
]
XDSL_PASSES = [
    *("canonicalize", "cse", "dce", "licm", "lower-affine", "control-flow-hoist"),
    *("scf-for-loop-flatten", "scf-for-loop-range-folding", "scf-for-loop-unroll"),
]
STAGES_WITH_POLLY_REGIONS = STAGES[1:4]


def apply_pipeline(pipeline, module):
    """Return a verified copy of `module` after `pipeline`."""
    module = module.clone()
    passes = PassPipeline.parse_spec(get_multiverse().all_passes, pipeline)
    passes.apply(create_full_context(), module)
    verify_module(module)
    return module


@cache
def run_stages_through(stage):
    index = STAGES.index(stage)
    return apply_pipeline(
        stage, run_stages_through(STAGES[index - 1]) if index else load_module(SOURCE)
    )


@cache
def assert_result_is_correct(text):
    x, y = np.arange(102, dtype=np.float32) % 5, np.zeros(101, np.float32)
    compile_module(text, threads=1, checked=False).f(len(y), x, y)
    np.testing.assert_array_equal(y, np.where(x > 2, 2 * x, 0)[1:])


@pytest.mark.parametrize("stage", STAGES)
def test_xdsl_passes_keep_result(stage):
    for name in XDSL_PASSES:
        assert_result_is_correct(str(apply_pipeline(name, run_stages_through(stage))))


def test_versioned_loop_round_trips_through_xdsl_printer():
    text = str(apply_pipeline("vd-version-loops", run_stages_through("vd-normalize")))
    assert "scf.execute_region" in text
    assert_result_is_correct(text)


def test_stages_keep_result_in_reverse_order():
    assert_result_is_correct(str(apply_pipeline(",".join(STAGES[-2::-1]), load_module(SOURCE))))
    lowered = run_stages_through("vd-lower-to-llvm")
    assert str(apply_pipeline(",".join(STAGES), lowered)) == str(lowered)


@pytest.mark.parametrize("stage", STAGES)
def test_branches_are_lowered_or_refused_with_reason(stage):
    module = run_stages_through(stage)
    if stage in STAGES_WITH_POLLY_REGIONS:
        with pytest.raises(InputError, match=r":4:3: polly\..* convert-scf-to-cf cannot lower"):
            apply_pipeline("convert-scf-to-cf", module)
    else:
        assert_result_is_correct(str(apply_pipeline("convert-scf-to-cf", module)))


def test_vd_opt_names_pass_that_leaves_invalid_ir(tmp_path):
    (path := tmp_path / "k.mlir").write_text(SOURCE)
    message = r"after the pass convert-scf-to-cf: .*:4:3: affine\.for: each region must have one"
    with pytest.raises(SystemExit, match=message):
        opt.main([str(path), "-p", "convert-scf-to-cf,vd-optimize"])
