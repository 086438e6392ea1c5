"""Times different plans of a kernel, and stores each time with the formula of the plan's price."""

import hashlib
import json
from dataclasses import replace

import numpy as np
from loops import BenchmarkBuffers
from xdsl.context import Context

from vdialects.patterns.normalize.passes import NormalizePass
from vdialects.patterns.polly.detect import DetectPass
from vdialects.patterns.polly.plans import FLOOR_PLAN, collect_scops, enumerate_plans
from vdialects.patterns.polly.scheduling.search import ScheduleSearch
from vdialects.patterns.polly.scop.model import Scop
from vdialects.patterns.polly.scop.temporaries import expand_temporaries, find_temporaries
from vdialects.tools.frontend import load_module
from vdialects.tools.host_detection import get_host_machine
from vdialects.tools.jit import compile_module

from .cost_formulas import extract_formula, trace_costs, use_record
from .regret import FLOOR_KEY

MAX_FLOOR_CYCLES = 1e8
_MIN_SCALED_SIZE = 32
_MAX_SCALING_STEPS = 3
_ROUND_COUNT = 5


def detect_scops(kernel, sizes):
    module = load_module(kernel.format_mlir(sizes, static=True))
    replace(get_host_machine(), threads=1).write_attribute(module)
    for stage in (NormalizePass(), DetectPass()):
        stage.apply(Context(), module)
    return module


def price_floor(module):
    (op,) = collect_scops(module.clone())
    expand_temporaries(Scop(op), find_temporaries(op))
    return ScheduleSearch(Scop(op), replace(get_host_machine(), threads=1)).estimate_floor_cycles()


def shrink_sizes(kernel, sizes, ratio):
    """Return sizes for about `ratio` of the work. If one is a step count, only it shrinks."""
    footprint = kernel.compute_footprint(sizes)
    large = [name for name, size in sizes.items() if size > _MIN_SCALED_SIZE]
    steps = [name for name in sizes if kernel.compute_footprint(sizes | {name: 1}) == footprint]
    factor = ratio if steps else ratio ** (1 / 3)
    # Only multiples of 16 are removed, so that the remainder loops stay as they are.
    return sizes | {
        name: max(_MIN_SCALED_SIZE, round(sizes[name] * factor) // 16 * 16 + sizes[name] % 16)
        for name in steps or large
        if name in large
    }


def choose_sizes(kernel, size_class):
    """Return sizes at which a call is short, and their module; or None unless it has one scop."""
    module = detect_scops(kernel, sizes := kernel.get_sizes(size_class))
    for _ in range(_MAX_SCALING_STEPS):
        if len(collect_scops(module)) != 1:
            break
        if (ratio := MAX_FLOOR_CYCLES / price_floor(module)) > 1 / 2:
            break
        module = detect_scops(kernel, sizes := shrink_sizes(kernel, sizes, ratio))
    return (sizes, module) if len(collect_scops(module)) == 1 else None


def compile_plan(kernel, module, plan):
    copy = module.clone()
    plan.apply_to(*collect_scops(copy))
    return compile_module(copy, threads=1)[kernel.function]


def time_functions(kernel, sizes, functions):
    """Return the minimum time of each of `functions`, which run in alternation."""
    written = [k for k, spec in enumerate(functions[0].signature.arguments) if spec.is_written]
    buffers = BenchmarkBuffers(kernel.make_arguments(sizes, static=True), written)
    rounds = [list(map(buffers.time_function, functions)) for _ in range(_ROUND_COUNT)]
    return np.min(rounds, axis=0).tolist()


def _compute_digest(text):
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _price_plans(module, plan_count, hardware):
    """Return the floor and the `plan_count` cheapest plans with their traced prices, by key."""
    with trace_costs(hardware):
        priced = {FLOOR_KEY: (FLOOR_PLAN, price_floor(module))}
        plans = [plan for plan in enumerate_plans(module)[0] if plan.choice] if plan_count else []
    for plan in plans[:plan_count]:
        priced[_compute_digest(plan.fingerprint)] = plan, plan.cycles
    return priced


def update_samples(kernel, path, plan_count, hardware, size_class="large"):
    """Search and price with `hardware`, and time the plans that the file at `path` lacks."""
    if path.exists():
        stored = json.loads(path.read_bytes())
        module = stored["sizes"] and detect_scops(kernel, stored["sizes"])
    else:
        sizes, module = choose_sizes(kernel, size_class) or (None, None)
        stored = {"sizes": sizes, "plans": {}}
    if module and len(collect_scops(module)) == 1:
        # Once normalisation gives another scop, the earlier plans are not comparable.
        digest = _compute_digest("".join(map(str, collect_scops(module)[0].statements.ops)))
        if stored.setdefault("scop", digest) != digest:
            stored |= {"scop": digest, "plans": {}}
        priced, samples = _price_plans(module, plan_count, hardware), stored["plans"]
        for key, (plan, price) in priced.items():
            sample = {"description": plan.description, "formula": extract_formula(price)}
            samples[key] = samples.get(key, {}) | sample
        if missing := [key for key in priced if "seconds" not in samples[key]]:
            # The floor is timed each time, to cancel the drift of the machine's speed.
            keys = list(dict.fromkeys([FLOOR_KEY, *missing]))
            with use_record(hardware):
                functions = [compile_plan(kernel, module, priced[key][0]) for key in keys]
            times = time_functions(kernel, stored["sizes"], functions)
            scale = samples[FLOOR_KEY].get("seconds", times[0]) / times[0]
            for key, seconds in zip(keys, times, strict=True):
                samples[key]["seconds"] = scale * seconds
    path.write_text(json.dumps(stored))
    return stored["plans"]
