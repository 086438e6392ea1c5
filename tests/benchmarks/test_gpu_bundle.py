"""Runs the GPU bundle's runner on CPU objects, with launches emulated on the CPU."""

import json
import subprocess
from pathlib import Path

from gpu.bundle import build_bundle, build_reference
from gpu.cases import CASES
from harness.kernel_suite import KERNELS
from support.commands import require_tool


def test_every_polybench_kernel_has_a_case_and_parallel_ones_have_a_port():
    assert {name for name, kernel in KERNELS.items() if kernel.group == "kernels"} <= set(CASES)
    assert all(case.has_port for case in CASES.values() if case.report_group == "polybench")


def test_runner_reports_wrong_bits_and_crashes_and_keeps_other_results(tmp_path):
    compiler, make = require_tool("g++"), require_tool("make")
    case = CASES["jacobi-1d"]
    assert build_bundle(tmp_path, [case], device="cpu") == 0
    wrong_text = case.text.replace("0.33333", "0.33334")
    build_reference(wrong_text, tmp_path / "dynamic/jacobi-1d@wrong.o")
    (tmp_path / "cases/crash.cu").write_text(
        case.format_description() + "int crash = (abort(), 0);"
    )
    emulation_directory = Path(__file__).with_name("cuda_emulation")
    variables = {
        "CUDA_COMPILE": f"{compiler} -x c++ -std=c++17 -ffp-contract=off -I{emulation_directory}",
        "CUDA_LINK": compiler,
        "ARCH": "none",
        "DEVICE": "emulation",
    }
    command = [make, *(f"{name}={value}" for name, value in variables.items())]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode != 0
    assert "jacobi-1d@wrong: 2309 of 2311 elements of A differ" in run.stderr
    results = json.loads((tmp_path / "results.json").read_text())
    assert {(row["phase"], row["name"]): row["status"] for row in results["rows"]} == {
        ("check", "crash"): "exit-134",
        ("check", "jacobi-1d"): "ok",
        ("check", "jacobi-1d@port"): "ok",
        ("check", "jacobi-1d@wrong"): "bits-differ",
        ("time", "crash"): "exit-134",
        ("time", "jacobi-1d"): "ok",
    }
    assert results["mean_count"] == 1
    assert "Worst: jacobi-1d" in run.stdout
