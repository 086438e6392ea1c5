"""Runs the `rule_coverage.py` plugin on a one-test suite that fires one rule in a subprocess."""

import os
import subprocess

import pytest
from support.commands import BIN_DIRECTORY, ROOT

SUITE = """
from support.commands import ROOT, run_command

def test_fires():
    path = ROOT / "lit_tests/engine/options.mlir"
    run_command("vd-opt", "-p", "amdgpu-lib-simplify{enable=fma_of_one}", path)
"""


@pytest.fixture
def run_pytest(tmp_path):
    (tmp_path / "pytest.ini").write_text("[pytest]\ntestpaths = test_one.py\n")
    (tmp_path / "test_one.py").write_text(SUITE)
    environment = os.environ | {"PYTHONPATH": str(ROOT / "tests")}
    options = {"cwd": tmp_path, "env": environment, "capture_output": True, "text": True}
    return lambda *arguments: subprocess.run(
        [BIN_DIRECTORY / "pytest", "-p", "support.rule_coverage", *arguments], **options
    )


def test_rule_coverage_fails_full_run_with_unfired_rules(run_pytest):
    result = run_pytest("-n", "1")
    assert result.returncode == 1
    assert "no test fires the rule vdialects.patterns.amdgpu_lib.folds.fma_of_zero" in result.stdout
    assert "fma_of_one" not in result.stdout


def test_rule_coverage_is_skipped_for_filtered_run(run_pytest):
    assert run_pytest("-k", "fires").returncode == 0
