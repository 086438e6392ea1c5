"""Compiles random programs with `vd-optimize`, and compares their results with the reference."""

import tempfile
import time
import traceback
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from vdialects.patterns.floor import FLOOR_ONLY

from ..reference import build_reference_library, load_reference_function
from ..runner import Suite, check_in_worker
from ..targets import CPUS, compile_program, force_schedules, force_threads, run_llvm_in_process
from .arguments import make_arguments
from .firings import count_firings, index_probes
from .printer import collect_arguments
from .probes import PROBES
from .random_plans import choose_plans_randomly
from .random_schedules import choose_schedules_randomly
from .ranges import Layout, compute_layout
from .samples import GENERATORS, PLANNERS, Sample, generate_sample
from .shrinking import shrink_program
from .spellings import format_program

_PLANNER_CONTEXTS = dict(
    zip(PLANNERS, (nullcontext, choose_plans_randomly, choose_schedules_randomly), strict=True)
)
_FLOOR_SEED_PERIOD = 5
"""The floor wins on most small programs, so only a few samples compare with it."""
ERROR_REMARKS = ("was refused", "internal error")


@dataclass(frozen=True)
class Case:
    sample: Sample
    layout: Layout
    text: str
    reference_library: Path


def build_cases(samples, directory):
    layouts = [compute_layout(sample.program) for sample in samples]
    texts = [
        format_program(sample.program, layout, sample.function_name)
        for sample, layout in zip(samples, layouts, strict=True)
    ]
    library = build_reference_library("".join(texts), directory)
    return [Case(*fields, library) for fields in zip(samples, layouts, texts, strict=True)]


def _find_mismatch(expected, actual):
    """Return the index of the first element whose bits differ, NaN payloads aside, or None."""
    bits = f"u{expected.itemsize}"
    differs = expected.view(bits) != actual.view(bits)
    indices = np.flatnonzero(differs & ((expected == expected) | (actual == actual)))
    return indices[0] if len(indices) else None


def compare_with_reference(case, function):
    """Return a description of the first result of `function` that is wrong, or None."""
    program = case.sample.program
    reference = load_reference_function(case.reference_library, case.sample.function_name)
    rng = np.random.default_rng(case.sample.seed)
    for call_index in range(len(program.calls)):
        arguments, buffers = make_arguments(program, case.layout, call_index, rng)
        inputs = [buffer.copy() for buffer in buffers]
        reference(*arguments)
        outputs = [buffer.copy() for buffer in buffers]
        for buffer, values in zip(buffers, inputs, strict=True):
            buffer[:] = values
        function(*arguments)
        for number, (expected, actual) in enumerate(zip(outputs, buffers, strict=True)):
            if (index := _find_mismatch(expected, actual)) is not None:
                shapes = [getattr(argument, "shape", argument) for argument in arguments]
                return (
                    f"element {index} of buffer {number} is {actual[index]}, expected "
                    f"{expected[index]}, in call {call_index} with the arguments {shapes}"
                )
    return None


def compile_case(case, optimize=True):
    sample = case.sample
    is_default = sample.planner == PLANNERS[0] and sample.seed % _FLOOR_SEED_PERIOD == 0
    with (
        _PLANNER_CONTEXTS[sample.planner](sample.seed),
        nullcontext() if is_default else force_schedules(),
        force_threads(),
        run_llvm_in_process(),
    ):
        return compile_program(
            case.text,
            sample.cpu,
            emulate=sample.is_emulated,
            machine_fields=sample.machine_fields,
            checked=sample.is_checked,
            optimize=optimize,
        )


def _compare_floor(case):
    """Leave every loop to LLVM, whatever the cost model would choose, and compare the results."""
    floor_case = replace(case, text=f"module attributes {{{FLOOR_ONLY}}} {{ {case.text} }}")
    mismatch = compare_with_reference(case, compile_case(floor_case)[case.sample.function_name])
    return mismatch and f"wrong result in the floor: {mismatch}"


def _find_error(case):
    name = case.sample.function_name
    program = compile_case(case)
    remarks = "\n".join(program.remarks)
    if any(text in remarks for text in ERROR_REMARKS):
        return f"error in a remark: {remarks}"
    if (mismatch := compare_with_reference(case, program[name])) is None:
        return _compare_floor(case) if case.sample.seed % _FLOOR_SEED_PERIOD == 1 else None
    is_lowering = compare_with_reference(case, compile_case(case, optimize=False)[name])
    return f"wrong result{' even unoptimised' * bool(is_lowering)}: {mismatch}\n{remarks}"


@dataclass(frozen=True)
class OptimizerSuite(Suite):
    shrink_seconds: float = 60
    features = (
        *(probe.name for probe in PROBES),
        *(f"generator: {name}" for name in GENERATORS),
        *(f"target: {name}" for name in (*CPUS, "QEMU", "checked", "unchecked", *PLANNERS)),
    )

    def prepare_cases(self, seeds, directory):
        index_probes(PROBES)  # A stale probe stops the run, instead of failing every program.
        return build_cases([generate_sample(seed) for seed in seeds], directory)

    def check_case(self, case):
        sample = case.sample
        with count_firings(PROBES) as counts:
            try:
                error_message = _find_error(case)
            except Exception as error:
                error_message = f"{type(error).__name__}: {error}\n{traceback.format_exc(-4)}"
        targets = [sample.cpu, sample.planner, "checked" if sample.is_checked else "unchecked"]
        targets += ["QEMU"] * sample.is_emulated
        counts.update(f"target: {name}" for name in targets)
        counts[f"generator: {sample.generator}"] = 1
        return error_message, dict(counts)

    def format_failure(self, case, error_message, worker):
        deadline = time.monotonic() + self.shrink_seconds
        smallest = case, error_message

        def is_failing(program):
            nonlocal smallest
            if time.monotonic() > deadline:
                raise TimeoutError
            with tempfile.TemporaryDirectory() as directory:
                (smaller,) = build_cases([replace(case.sample, program=program)], directory)
                message = check_in_worker(self, smaller, worker)[0] or ""
            if is_same := message.partition(":")[0] == error_message.partition(":")[0]:
                smallest = smaller, message
            return is_same

        with suppress(TimeoutError):
            shrink_program(case.sample.program, is_failing)
        smaller, message = smallest
        settings = {name: x for name, x in vars(case.sample).items() if name != "program"}
        names = [x.attribute for x in collect_arguments(smaller.sample.program)[0]]
        calls = case.sample.program.calls
        notes = [settings, *(f"%{name}: {[call[name] for call in calls]}" for name in names)]
        notes += [f"after shrinking: {message.splitlines()[0]}"] * (smaller is not case)
        return "".join(f"// {note}\n" for note in notes) + smaller.text
