"""An internal error fails under `VD_STRICT`, and otherwise disables only that optimisation."""

import numpy as np
import pytest
from support.loops import load_with_schedule, make_bands
from xdsl.dialects import memref

from vdialects.errors import InputError
from vdialects.patterns import pipelines
from vdialects.patterns.internal_errors import InternalError
from vdialects.patterns.normalize import passes as normalization
from vdialects.patterns.polly import codegen, detect, expand, schedule
from vdialects.tools.jit import compile_module


def make_prefix_sum(name):
    return f"""func.func @{name}(%n: index, %A: memref<?xf32>, %B: memref<?xf32>) {{
      affine.for %{name} = 1 to %n {{
        %previous = affine.load %A[%{name} - 1] : memref<?xf32>
        %term = affine.load %B[%{name}] : memref<?xf32>
        %sum = arith.addf %previous, %term : f32
        affine.store %sum, %A[%{name}] : memref<?xf32>
      }}
      return
    }}\n"""


def assert_prefix_sum(function):
    function(20, totals := np.zeros(20, "f4"), np.ones(20, "f4"))
    assert totals.tolist() == list(range(20))


def inject_failure(monkeypatch, owner, name, is_affected=lambda *arguments: True):
    original = getattr(owner, name)

    def call_and_raise(*arguments):
        must_raise = is_affected(*arguments)
        result = original(*arguments)
        if must_raise:
            raise KeyError("injected")
        return result

    monkeypatch.setattr(owner, name, call_and_raise)


STAGES = {
    "vd-normalize": (normalization, "normalize_scalars"),
    "amdgpu": (pipelines.PipelineSimplifyPass, "apply"),
    "polly-detect": (detect, "_build_scop"),
    "polly-schedule": (schedule, "_apply_best_plan"),
    "polly-codegen": (codegen.LoopEmitter, "emit_code"),
    "polly-expand-copies": (expand, "promote_to_registers"),
    "shuffles": (pipelines.SimplifyShufflesPass, "apply"),
    "loads": (pipelines.ShrinkLoadsPass, "apply"),
}


@pytest.mark.parametrize("stage", STAGES)
def test_exception_leaves_correct_code_and_remark(stage, monkeypatch):
    monkeypatch.setenv("VD_STRICT", "0")
    inject_failure(monkeypatch, *STAGES[stage])
    program = compile_module(make_prefix_sum("f"))
    (remark,) = (text for text in program.remarks if "Please report this bug" in text)
    assert stage in remark
    assert "KeyError: 'injected'" in remark
    assert_prefix_sum(program.f)


@pytest.mark.parametrize("stage", STAGES)
def test_strict_mode_raises_internal_error(stage, monkeypatch):
    monkeypatch.setenv("VD_STRICT", "1")
    inject_failure(monkeypatch, *STAGES[stage])
    with pytest.raises(InternalError, match="injected"):
        compile_module(make_prefix_sum("f"))


def test_only_failing_nest_stays_unoptimized(monkeypatch):
    monkeypatch.setenv("VD_STRICT", "0")
    inject_failure(
        monkeypatch,
        expand,
        "_bind_instances",
        lambda copy, starts: any(name.data == "second" for name in copy.names),
    )
    program = compile_module(make_prefix_sum("first") + make_prefix_sum("second"))
    (remark,) = (text for text in program.remarks if "Please report this bug" in text)
    assert ":11:" in remark
    assert_prefix_sum(program.first)
    assert_prefix_sum(program.second)


def test_invalid_ir_counts_as_internal_error(monkeypatch):
    def use_detached_value(loop, *rest):
        detached = memref.AllocaOp.get(loop.lb.type, shape=[])
        loop.operands[0] = memref.LoadOp.get(detached, []).res

    monkeypatch.setenv("VD_STRICT", "0")
    monkeypatch.setattr(expand, "promote_to_registers", use_detached_value)
    program = compile_module(make_prefix_sum("f"))
    assert "Please report this bug" in program.remarks[-1]
    assert_prefix_sum(program.f)


def test_illegal_schedule_is_error_only_if_user_wrote_it(monkeypatch):
    monkeypatch.setenv("VD_STRICT", "0")
    reversed_order = load_with_schedule(make_prefix_sum("i"), make_bands("-i"))
    with pytest.raises(InputError, match="illegal schedule"):
        compile_module(reversed_order)

    def set_reversed_schedule(scop):
        (reversed_scop,) = pipelines._collect_scops(reversed_order.clone())
        scop.schedule.erase_block(scop.schedule.block)
        reversed_scop.schedule.move_blocks(scop.schedule)

    monkeypatch.setattr(pipelines, "schedule_scop", set_reversed_schedule)
    program = compile_module(make_prefix_sum("i"))
    assert "illegal schedule" in program.remarks[-1]
    assert_prefix_sum(program.i)
