"""Checks `benchmarks/schedules.txt`, and that a kernel's schedule is the same in every spelling."""

import re

import numpy as np
import pytest
import schedules
from harness.kernel_suite import BENCHMARK_DIRECTORY, KERNELS, copy_arguments
from harness.spellings import SPELLINGS
from harness.toolchain import get_llvm_tool
from support.commands import require_tool

from vdialects.tools.jit import compile_module


@pytest.fixture(scope="module")
def paragraphs():
    _, *texts = (BENCHMARK_DIRECTORY / "schedules.txt").read_text().rstrip().split("\n\n")
    return {text.partition("\n")[0]: text for text in texts}


def test_schedule_file_has_every_kernel_and_cpu(paragraphs):
    cpus = {n: set(re.findall(r"^  (\S+): ", text, re.MULTILINE)) for n, text in paragraphs.items()}
    assert cpus == dict.fromkeys(KERNELS, frozenset(schedules.CPUS)), "run `make schedules`"


@pytest.mark.parametrize("name", ["gemm", "jacobi-1d", "fir", "knapsack"])
def test_schedule_file_is_current(paragraphs, name):
    assert schedules.format_kernel_schedules(name) == paragraphs[name], "run `make schedules`"


@pytest.mark.parametrize("name", ["trisolv", "biquad-bank"])
def test_schedule_is_the_same_in_every_spelling(name):
    require_tool(get_llvm_tool("mlir-opt"))
    assert schedules.find_spelling_mismatches(name) == []


def test_spelling_with_other_schedule_is_reported(monkeypatch):
    monkeypatch.setitem(SPELLINGS, "narrow", lambda source: source.replace("f64", "f32"))
    (report,) = schedules.find_spelling_mismatches("jacobi-1d", ["narrow"])
    assert report.startswith("jacobi-1d, narrow:")


def test_every_spelling_computes_the_same_results():
    require_tool(get_llvm_tool("mlir-opt"))
    kernel = KERNELS["held-karp"]
    inputs = kernel.make_arguments(kernel.get_sizes("small"))

    def run_source(source):
        arguments = copy_arguments(inputs)
        compile_module(source, optimize=False, checked=False)[kernel.function](*arguments)
        return arguments

    expected = run_source(kernel.text)
    for name, rewrite in SPELLINGS.items():
        np.testing.assert_equal(run_source(rewrite(kernel.text)), expected, name)
