"""Tests the harness of `benchmarks/loops.py` on tiny sizes."""

import json
import subprocess
import sys
from xml.etree import ElementTree

from support.commands import ROOT, require_tool


def run_loop_benchmark(*arguments):
    require_tool("gcc")
    options = ["--clang", require_tool("clang-22"), "--size", "ragged", "--seconds", "0"]
    script = [sys.executable, ROOT / "benchmarks" / "loops.py"]
    return subprocess.run([*script, *options, *arguments], capture_output=True, text=True)


def test_benchmark_reports_results_and_fails_on_output_mismatch(tmp_path):
    baseline_file, results, chart = (
        tmp_path / "peers.json",
        tmp_path / "out.json",
        tmp_path / "out.svg",
    )
    full_run = run_loop_benchmark("atax", "--peers", baseline_file, "--json", results)
    assert full_run.returncode == 0, full_run.stderr
    assert "| same bits |" in full_run.stdout
    assert "reused" not in full_run.stdout
    row = json.loads(results.read_text())["kernels"]["atax"]
    assert list(row["peers"]) == ["gcc", "clang", "polly", "stripmine"]

    assert run_loop_benchmark("--show", results, "--chart", chart).stdout == full_run.stdout
    ratio = min(row["peers"].values()) / row["seconds"]
    assert f"{ratio:.2f}x" in ElementTree.parse(chart).getroot().itertext()

    baseline_file.write_text(baseline_file.read_text().replace('"digest": "', '"digest": "0'))
    corrupted_run = run_loop_benchmark("atax", "--peers", baseline_file)
    assert corrupted_run.returncode == 1
    assert "WRONG" in corrupted_run.stdout
    assert "reused" in corrupted_run.stdout


def test_benchmark_adds_static_serial_run_for_dynamic_shapes(tmp_path):
    process = run_loop_benchmark(
        "atax", "--dynamic", "--quick", "--json", results := tmp_path / "out.json"
    )
    row = json.loads(results.read_text())["kernels"]["atax"]
    assert (list(row["peers"]), row["output"]) == (["clang"], "same bits")
    assert f"on one thread: {row['plain'] / row['seconds']:.2f}x" in process.stdout
