"""The scripts that make the hardware records."""

import json
from dataclasses import asdict, replace

import numpy as np
import pytest
import scheduling_models
from harness import plan_samples
from harness.cost_formulas import TRACED_FIELDS, FormulaBatch, extract_formula, trace_costs
from harness.kernel_suite import KERNELS
from harness.regret import FLOOR_KEY, PRIOR, SampleSet
from harness.toolchain import get_llvm_tool
from support.commands import require_tool

from vdialects.patterns.hardware.families import read_record_file
from vdialects.patterns.hardware.record import Hardware


@pytest.mark.parametrize("family", ["zen3", "neoverse"])
def test_record_has_the_numbers_of_llvm(family):
    require_tool(get_llvm_tool("llvm-mca"))
    fields = scheduling_models.read_scheduling_model(scheduling_models.PROBES[family])
    assert fields == read_record_file(family)["scheduling_model"]


def test_formula_gives_the_price_and_gradient_for_another_record():
    kernel = KERNELS["atax"]
    module = plan_samples.detect_scops(kernel, kernel.get_sizes("large"))
    with trace_costs(Hardware()):
        batch = FormulaBatch([extract_formula(plan_samples.price_floor(module))], TRACED_FIELDS)
    # Other bounds become the tightest.
    other = replace(Hardware(), dispatch_efficiency=0.05, l2_fill_bytes_per_cycle=3)
    with trace_costs(other):
        expected = plan_samples.price_floor(module)
    values = np.array([getattr(other, name) for name in TRACED_FIELDS], float)
    assert batch.compute_prices(values) == pytest.approx([expected])
    gradient, step = batch.compute_gradient([1]), 1e-7 * values
    assert batch.compute_prices(values + step)[0] - expected == pytest.approx(gradient @ step, 1e-3)


def test_fit_learns_which_plan_is_faster():
    def make_plan(field, count, seconds):
        formula = [["field", field, 0], ["constant", count, 0], ["mul", 0, 1]]
        return {"description": field, "formula": formula, "seconds": seconds}

    # By the prior, the schedule costs 6 and the floor 8.
    plans = {FLOOR_KEY: make_plan("floor_entry_cycles", 1, 1), "a": make_plan("mask_cycles", 2, 2)}
    samples, record = SampleSet(dict.fromkeys("abcdef", plans)), asdict(Hardware())
    fitted = samples.fit_costs(record, np.ones(6))
    assert not samples.is_floor[samples.choose_plans(record)].any()
    assert samples.is_floor[samples.choose_plans(record | fitted)].all()
    assert fitted["spill_cycles"] == PRIOR["spill_cycles"]


def test_sampling_resumes_without_timing_again(tmp_path, monkeypatch):
    kernel, path = KERNELS["saturating-mix"], tmp_path / "samples.json"
    path.write_text(json.dumps({"sizes": kernel.get_sizes("small"), "plans": {}}))
    monkeypatch.setattr(plan_samples, "_ROUND_COUNT", 1)
    first = plan_samples.update_samples(kernel, path, 1, Hardware())
    assert len(first) == 2 and all(plan["seconds"] > 0 for plan in first.values())
    monkeypatch.delattr(plan_samples, "compile_plan")
    assert plan_samples.update_samples(kernel, path, 1, Hardware()) == first
