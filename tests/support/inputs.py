"""The corpus of input programs, and helpers that run MLIR's tools and our printer on it."""

import subprocess
from io import StringIO
from pathlib import Path

from support.commands import ROOT, require_tool
from vdialects.upstream.printer import VdPrinter

PROGRAMS = sorted((ROOT / "tests" / "inputs").glob("*.mlir"))
"""Each has a `@main` that prints its results."""
KERNELS = sorted((ROOT / "benchmarks" / "kernels").glob("*.mlir"))

_LOWERING_PASSES = """
--convert-linalg-to-loops --expand-realloc --memref-expand
 --affine-expand-index-ops --lower-vector-mask
--lower-vector-multi-reduction --lower-affine --convert-vector-to-scf --expand-strided-metadata
--lower-affine --arith-expand --convert-vector-to-llvm --convert-scf-to-cf
--convert-to-llvm --reconcile-unrealized-casts
"""


def run_mlir_opt(text, *options):
    result = subprocess.run(
        [require_tool("mlir-opt-22"), *options], input=text, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def run_with_mlir(text):
    """Return the output of `@main` in `text`, after MLIR's own lowering."""
    runner = require_tool("mlir-runner-22")
    libraries = Path(runner).resolve().parent.parent / "lib"
    utilities = next(libraries.glob("libmlir_c_runner_utils.so*"))
    result = subprocess.run(
        [runner, "--entry-point-result=void", f"--shared-libs={utilities}"],
        input=run_mlir_opt(text, *_LOWERING_PASSES.split()),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def format_module(module, **options):
    text = StringIO()
    VdPrinter(text, **options).print_op(module)
    return text.getvalue()
