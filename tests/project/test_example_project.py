"""Installs `examples/pixels` with pip into a temporary directory, and runs it."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from support.commands import BIN_DIRECTORY, ROOT


@pytest.fixture(scope="module")
def run_command(tmp_path_factory):
    directory = tmp_path_factory.mktemp("example")
    project, site = (
        shutil.copytree(ROOT / "examples/pixels", directory / "pixels"),
        directory / "site",
    )
    install = ["pip", "install", "-q", "--no-deps", "--target", site, project]
    subprocess.run([sys.executable, "-m", *install], check=True)
    paths = {"PYTHONPATH": str(site), "PATH": f"{BIN_DIRECTORY}{os.pathsep}{os.environ['PATH']}"}
    options = {"cwd": project / "tests", "env": os.environ | paths, "text": True}
    return lambda *arguments: subprocess.run(arguments, capture_output=True, **options)


def test_example_project_passes_its_lit_tests(run_command):
    result = run_command("lit", "-v", ".")
    assert result.returncode == 0, result.stdout + result.stderr
    assert "Passed: 2" in result.stdout


def test_example_pass_accepts_rule_options(run_command):
    result = run_command(
        "xdsl-opt", "simplify.mlir", "-p", "pixel-simplify{disable=add_black report=true}"
    )
    assert "pixel-simplify: merge_additions fired 1\n" in result.stderr
    assert "add_black" not in result.stderr
    assert result.stdout.count("pixel.invert") == 3


def test_example_rules_are_proved(run_command):
    result = run_command(
        "vd-rules", "prove", "pixels.rules", "--instances", "simplify.mlir", "--require", "sampled"
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.splitlines()[-1] == "3 proved, 2 sampled"


def test_example_runs_natively_from_python(run_command):
    script = """
from pathlib import Path
import numpy as np
from vdialects.tools.jit import compile_module

program = compile_module(Path("loops.mlir"), passes="pixel-simplify,pixel-to-arith")
image, glow = np.random.default_rng(0).integers(0, 256, (2, 1001), np.uint8)
output = np.zeros_like(image)
program.blend(len(image), image, glow, output)
assert (output == np.maximum(np.minimum(255 - image.astype(int) + glow, 255), image)).all()
program.darken(len(image), 40, image, output)
assert (output == np.maximum(image.astype(int) - 40, 0)).all()
"""
    result = run_command(sys.executable, "-c", script)
    assert result.returncode == 0, result.stderr


def test_example_runs_natively_in_vd_run(run_command):
    options = "--function blend --passes pixel-to-arith --check --remarks n=1000".split()
    result = run_command("vd-run", "loops.mlir", *options)
    assert result.returncode == 0, result.stderr
    assert re.search(r"loops.mlir:12:3: .*vectorised i", result.stdout)
    assert "check: " in result.stdout
