import pickle

import numpy as np
from support.commands import ROOT

from vdialects import polly
from vdialects.patterns.pipelines import detect_scops
from vdialects.patterns.polly.plans import DEFAULT_PLAN, FLOOR_PLAN, collect_scops, enumerate_plans
from vdialects.tools.frontend import load_module, serialize_module
from vdialects.tools.host import choose_machine
from vdialects.tools.jit import compile_module


def detect_example(name):
    module = load_module(ROOT / "examples" / name)
    choose_machine("znver3").write_attribute(module)
    detect_scops(module, fast_math=False)
    return module


def apply_to_clone(plan, module):
    pickle.loads(pickle.dumps(plan)).apply_to(collect_scops(clone := module.clone())[0])
    return clone


def test_each_plan_applies_tree_that_shared_search_found():
    module = detect_example("gemm.mlir")
    text = serialize_module(module)
    ((default, floor, *plans),) = enumerate_plans(module)
    assert (default, floor, serialize_module(module)) == (DEFAULT_PLAN, FLOOR_PLAN, text)
    assert [plan.cycles for plan in plans] == sorted(plan.cycles for plan in plans)
    trees, packed = set(), set()
    for plan in plans:
        (op,) = collect_scops(apply_to_clone(plan, module))
        trees.add(tree := "".join(map(str, op.schedule.ops)))
        packed.add(any(isinstance(inner, polly.ExtensionOp) for inner in op.walk()))
        assert plan.fingerprint == f"\n{tree}"
    assert len(trees) == len(plans) >= 4 and packed == {True, False}


def test_plans_give_same_bits():
    module, rng = detect_example("correlate.mlir"), np.random.default_rng(0)
    weights, samples, initial = (rng.random(size, np.float32) for size in (37, 400, 333))
    outputs = set()
    for plan in enumerate_plans(module)[0][1:4]:
        output = initial.copy()
        program = compile_module(apply_to_clone(plan, module), threads=1)
        program.correlate(333, 37, weights, samples, output)
        outputs.add(output.tobytes())
    assert len(outputs) == 1 and initial.tobytes() not in outputs
