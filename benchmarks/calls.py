"""Measures the overhead of a call from Python, and the time of a cache hit.

Writes `results/calls.json`.
"""

import json
import os
import platform
import tempfile
import timeit
from pathlib import Path

from harness.kernel_suite import KERNELS
from tables.calls import format_times

from vdialects.tools.host_detection import get_host_machine
from vdialects.tools.jit import compile_module

RESULT_PATH = Path(__file__).with_name("results") / "calls.json"
KERNEL_NAMES = "cholesky", "gemm", "gemver"


def measure_kernel(kernel):
    function = compile_module(kernel.text)[kernel.function]
    arguments = kernel.make_arguments(dict.fromkeys(kernel.get_sizes("small"), 1))
    call_seconds = min(timeit.repeat(lambda: function(*arguments), number=200, repeat=100)) / 200
    hit_seconds = min(timeit.repeat(lambda: compile_module(kernel.text), number=1, repeat=10))
    array_count = sum(spec.kind == "array" for spec in function.signature.arguments)
    return {
        "array_count": array_count,
        "scalar_count": len(arguments) - array_count,
        "call_seconds": call_seconds,
        "hit_seconds": hit_seconds,
    }


def main():
    with tempfile.TemporaryDirectory() as cache_directory:
        os.environ.update(VD_CACHE_DIR=cache_directory, VD_NO_CACHE="0")
        kernels = {name: measure_kernel(KERNELS[name]) for name in KERNEL_NAMES}
    cpu, python = get_host_machine().cpu, platform.python_version()
    results = {"cpu": cpu, "python": python, "kernels": kernels}
    RESULT_PATH.write_text(json.dumps(results, indent=2) + "\n")
    print(format_times(results))


if __name__ == "__main__":
    main()
