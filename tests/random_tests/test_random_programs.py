"""A seeded run of the optimiser's random tests, and tests that the harness detects failures."""

import ctypes
import signal
from dataclasses import dataclass, replace
from itertools import count, islice

import pytest
from support.commands import require_tool

from random_tests.guard_pages import allocate_with_guard_pages
from random_tests.optimizer.firings import Probe, count_firings
from random_tests.optimizer.probes import PROBES_BY_GENERATOR
from random_tests.optimizer.samples import ROUND_LENGTH, generate_sample, get_generator_name
from random_tests.optimizer.shrinking import shrink_program
from random_tests.optimizer.suite import OptimizerSuite
from random_tests.qemu import QEMU_TOOLS
from random_tests.reference import REFERENCE_TOOLS
from random_tests.runner import Suite, find_unreached_features, read_log, run_suite

SEEDS = range(ROUND_LENGTH)
"""One round of all generators."""
EXTRA_ROUND_COUNT = 15
EXTRA_SEEDS_PER_ROUND = 4


@pytest.fixture(autouse=True)
def require_reference_tools():
    for tool in (*REFERENCE_TOOLS, *QEMU_TOOLS):
        require_tool(tool)


def test_random_programs_match_reference_and_reach_every_transformation(tmp_path):
    """A transformation that `SEEDS` miss gets more programs from the generator that aims at it."""
    suite, seeds = OptimizerSuite(), list(SEEDS)
    for _ in range(1 + EXTRA_ROUND_COUNT):
        records = run_suite(suite, seeds, tmp_path)
        assert [path.read_text() for path in tmp_path.glob("*.mlir")] == []
        assert len(records) == len(seeds)
        if not (unreached := find_unreached_features(suite, records)):
            break
        for generator, probes in PROBES_BY_GENERATOR.items():
            if any(probe.name in unreached for probe in probes):
                unused = (
                    s for s in count() if get_generator_name(s) == generator and s not in seeds
                )
                seeds += list(islice(unused, EXTRA_SEEDS_PER_ROUND))
    assert unreached == []


@pytest.mark.parametrize(
    "probe",
    [
        Probe("function", "polly.detect:missing_name"),
        Probe("callee", "polly.detect:DetectPass.apply", "missing_name"),
        Probe("variable", "polly.detect:DetectPass.apply", count=lambda missing_name: 1),
    ],
    ids=lambda probe: probe.name,
)
def test_probe_of_missing_name_is_error(probe):
    with pytest.raises(LookupError, match="missing_name"), count_firings((probe,)):
        pass


class FaultingSuite(Suite):
    """Seed 1 reads one element past an array, seed 2 one before it, and seed 3 never ends."""

    features = ("reached", "unreached")

    def prepare_cases(self, seeds, directory):
        return seeds

    def check_case(self, seed):
        if seed in (1, 2):
            array = allocate_with_guard_pages(5, "i4", at_end=seed == 1)
            ctypes.string_at(array.ctypes.data + (array.nbytes if seed == 1 else -4), 4)
        if seed == 3:
            signal.setitimer(signal.ITIMER_PROF, 0.01)
            while True:
                pass
        return None, {"reached": 1}

    def format_failure(self, seed, error_message, worker):
        return ""


def test_resumed_run_attributes_crash_and_timeout_to_their_seeds(tmp_path):
    run_suite(suite := FaultingSuite(), range(2), tmp_path)
    records = run_suite(suite, range(5), tmp_path)
    crash = f"crash: exit code {-signal.SIGSEGV}"
    assert [record["error"] for record in records] == [None, crash, crash, "timeout", None]
    assert len((tmp_path / "log.jsonl").read_text().splitlines()) == 5
    assert sorted(path.name for path in tmp_path.glob("*.mlir")) == ["1.mlir", "2.mlir", "3.mlir"]
    assert find_unreached_features(suite, read_log(tmp_path, range(5))) == ["unreached"]


@dataclass(frozen=True)
class MiscompilingSuite(OptimizerSuite):
    """Stands for a compiler that computes `subi` as `addi`."""

    def check_case(self, case):
        return super().check_case(replace(case, text=case.text.replace("arith.subi", "arith.addi")))


def test_wrong_result_is_detected_and_saved(tmp_path):
    seeds = [
        seed
        for seed in range(1000)
        if get_generator_name(seed) == "narrowing"
        and "arith.subi" in generate_sample(seed).format_module()
    ]
    *_, record = run_suite(
        MiscompilingSuite(shrink_seconds=0), seeds, tmp_path, stop_at_failure=True
    )
    assert record["error"].startswith("wrong result")
    assert "arith.subi" in (tmp_path / f"{record['seed']}.mlir").read_text()


def test_shrinking_keeps_only_failing_op():
    def has_multiply(program):
        return "arith.mulf" in replace(sample, program=program).format_module()

    samples = (generate_sample(s) for s in count() if get_generator_name(s) == "records")
    sample = next(s for s in samples if s.format_module().count("arith.mulf") > 1)
    text = replace(sample, program=shrink_program(sample.program, has_multiply)).format_module()
    assert (text.count("arith.mulf"), text.count(".store"), text.count(".load")) == (1, 1, 0)
