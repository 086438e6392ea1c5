"""Builds hand-written GPU kernels, and checks their binaries with the vendors' tools."""

import subprocess
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from xdsl.dialects.builtin import StringAttr, UnitAttr

from support.commands import require_tool
from vdialects.patterns.checks import CHECKED
from vdialects.patterns.kernels import REQUIREMENTS
from vdialects.tools.frontend import load_module
from vdialects.tools.targets.kernels import compile_kernels

SHARED = "#gpu.address_space<workgroup>"


def format_launch(body, *, blocks=1, threads=1, clauses=""):
    """Return a launch along x, whose `body` sees `%block`, `%thread`, `%c0` and `%c1`."""
    return f"""
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %blocks = arith.constant {blocks} : index
  %threads = arith.constant {threads} : index
  gpu.launch blocks(%block, %by, %bz) in (%gx = %blocks, %gy = %c1, %gz = %c1)
      threads(%thread, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {clauses} {{
    {body}
    gpu.terminator
  }}"""


def compile_binary(source, chip, *, checked=True):
    """Return the `gpu.binary` of `source`."""
    module = load_module(source)
    if checked:
        module.attributes[CHECKED] = UnitAttr()
    compile_kernels(module, chip)
    return next(op for op in module.ops if op.name == "gpu.binary")


def _run_on_binary(command, payload):
    with TemporaryDirectory() as directory:
        Path(directory, "kernels").write_bytes(payload)
        process = subprocess.run(
            [*command, "kernels"], cwd=directory, capture_output=True, text=True
        )
    assert process.returncode == 0, process.stderr
    return process.stdout + process.stderr


def assemble_ptx(ptx, *options):
    """Assemble `ptx` for an H100, and return the report of `ptxas`."""
    ptxas = files("nvidia.cu13") / "bin" / "ptxas"
    return _run_on_binary([str(ptxas), "-v", "-arch=sm_90", *options], ptx)


def validate_spirv(binary):
    """Validate a `gpu.binary`. The rules for OpenCL's core forbid the optional 64-bit atomics."""
    is_core = StringAttr("int64_atomics") not in binary.attributes[REQUIREMENTS]
    environment = "opencl2.2" if is_core else "spv1.2"
    _run_on_binary([require_tool("spirv-val"), "--target-env", environment], binary.payload)
