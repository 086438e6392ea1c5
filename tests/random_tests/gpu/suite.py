"""Compiles random programs for OpenCL, and compares their results with the reference's."""

import traceback
from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import batched
from unittest import mock

from support.launches import count_launches

from vdialects.patterns.polly import schedule
from vdialects.tools.jit import compile_module

from ..optimizer import samples
from ..optimizer.firings import Probe, count_firings, index_probes, probe_result
from ..optimizer.suite import ERROR_REMARKS, OptimizerSuite, build_cases, compare_with_reference
from ..runner import Suite, check_in_worker
from ..targets import force_schedules
from . import generators
from .random_shapes import choose_shapes_randomly

_OWN_GENERATORS = [
    *[generators.generate_fused_contractions] * 3,
    *[generators.generate_sweeps] * 2,
    generators.generate_boxes,
    generators.generate_trees,
]
_CPU_GENERATORS = [
    function
    for name, function in samples.GENERATORS.items()
    if name not in ("vector_code", "searches")  # These have no scop.
]
_MODEL_SEED_PERIOD = 5
"""Every such sample keeps the shapes that the cost model chooses."""


def _probe_remark(name, text):
    return Probe(name, "polly.offload.choice:plan_offload", count=lambda result: text in result[1])


PROBES = (
    _probe_remark("host loop", "on the host"),
    _probe_remark("wavefront", "wavefronts on the host"),
    _probe_remark("tree reduction", "reduced as a tree"),
    _probe_remark("copied input", "reads a copy"),
    _probe_remark("privatised array", "privatised"),
    _probe_remark("vector accesses", "lanes"),
    Probe("register", "polly.offload.storage:KernelStorage._promote_element"),
    Probe(
        "temporary in a thread",
        "polly.offload.storage:KernelStorage.privatize_temporaries",
        "declare_register",
    ),
    probe_result("shared memory", "polly.offload.staging:SharedTile.create_statements"),
    Probe(
        "unguarded partial tile",
        "polly.offload.kernel_scanner:_BlockScanner._extend_to_unused_registers",
        count=lambda result, pending: result is not pending,
    ),
)
PROGRAMS, LAUNCHED = "programs", "programs that launched a kernel"


def generate_sample(seed):
    """Draw from this package's generators for even seeds, and from the CPU's for odd ones."""
    functions = _CPU_GENERATORS if seed % 2 else _OWN_GENERATORS
    return samples.draw_sample(seed, functions[seed // 2 % len(functions)])


def _choose_shapes_by_function(samples):
    """Return a context in which each function's plan depends only on the seed of its sample."""
    seeds, plan_offload = {x.function_name: x.seed for x in samples}, schedule.plan_offload

    def plan_for_seed(op, *arguments):
        function = op
        while function.name != "func.func":
            function = function.parent_op()
        seed = seeds.get(function.sym_name.data, 0)
        with choose_shapes_randomly(seed) if seed % _MODEL_SEED_PERIOD else nullcontext():
            return plan_offload(op, *arguments)

    return mock.patch.object(schedule, "plan_offload", plan_for_seed)


def _find_error(cases, counts):
    samples = [case.sample for case in cases]
    with _choose_shapes_by_function(samples), force_schedules(), count_launches() as launches:
        text = "".join(case.text for case in cases)
        program = compile_module(text, device="opencl", checked=samples[0].is_checked)
        remarks = "\n".join(program.remarks)
        if any(text in remarks for text in ERROR_REMARKS):
            return f"error in a remark: {remarks}"
        for case in cases:
            launches.clear()
            if mismatch := compare_with_reference(case, program[case.sample.function_name]):
                return f"wrong result: {mismatch}, in @{case.sample.function_name}\n{remarks}"
            counts.update({PROGRAMS: 1, LAUNCHED: bool(launches)})
    return None


@dataclass(frozen=True)
class _ProgramSuite(OptimizerSuite):
    """Checks one program of a module alone, and shrinks it."""

    def check_case(self, case):
        return GpuSuite().check_case([case])


@dataclass(frozen=True)
class GpuSuite(Suite):
    """A case is a module of several programs, which share the cost of the driver's compiler."""

    shrink_seconds: float = 60
    programs_per_module: int = 10
    features = (PROGRAMS, LAUNCHED, *(probe.name for probe in PROBES))
    batch_size = 4
    case_name = "modules"

    def prepare_cases(self, seeds, directory):
        index_probes(PROBES)
        count = self.programs_per_module
        samples = [
            replace(generate_sample(seed * count + index), is_checked=seed % 2 == 0)
            for seed in seeds
            for index in range(count)
        ]
        return list(batched(build_cases(samples, directory), count, strict=True))

    def check_case(self, cases):
        with count_firings(PROBES) as counts:
            try:
                error_message = _find_error(cases, counts)
            except Exception as error:
                error_message = f"{type(error).__name__}: {error}\n{traceback.format_exc(-4)}"
        return error_message, dict(counts)

    def format_failure(self, cases, error_message, worker):
        suite = _ProgramSuite(self.shrink_seconds)
        for case in cases if self.shrink_seconds else ():
            if message := check_in_worker(suite, case, worker)[0]:
                return suite.format_failure(case, message, worker)
        return "".join(case.text for case in cases)
