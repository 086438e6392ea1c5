"""Times each kernel with and without run-time checks, interleaved on the same arrays."""

import argparse
import json
from pathlib import Path

import llvmlite.binding
from harness.kernel_suite import GROUPS, KERNELS
from harness.timing import measure_min_times
from loops import BenchmarkBuffers
from tables.checks import format_overhead

from vdialects.tools.host_detection import get_host_machine
from vdialects.tools.jit import compile_module

RESULT_PATH = Path(__file__).with_name("results") / "checks.json"


def measure_check_overhead(kernel):
    """Return the time of `kernel` with checks, divided by its time without."""
    sizes = kernel.get_sizes("large")
    functions = {
        checked: compile_module(kernel.format_mlir(sizes, True), threads=1, checked=checked)[
            kernel.function
        ]
        for checked in (True, False)
    }
    specs = functions[True].signature.arguments
    buffers = BenchmarkBuffers(
        kernel.make_arguments(sizes, True), [k for k, s in enumerate(specs) if s.is_written]
    )
    checked_time, unchecked_time = measure_min_times(buffers.time_function, functions.values(), 3)
    return checked_time / unchecked_time


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernels", nargs="*", default=GROUPS, help=f"kernels, or one of {GROUPS}")
    parser.add_argument("--save", action="store_true", help=f"write results/{RESULT_PATH.name}")
    options = parser.parse_args()
    names = set(options.kernels)
    overheads = {}
    for kernel in KERNELS.values():
        if {kernel.name, kernel.group} & names:
            overheads[kernel.name] = measure_check_overhead(kernel)
            print(f"{kernel.name:28} {overheads[kernel.name]:.2f}", flush=True)
    results = {
        "cpu": get_host_machine().cpu,
        "llvm": ".".join(map(str, llvmlite.binding.llvm_version_info)),
        "selection": list(options.kernels),
        "ratios": {name: round(ratio, 3) for name, ratio in overheads.items()},
    }
    print(format_overhead(results))
    if options.save:
        RESULT_PATH.write_text(json.dumps(results, indent=2) + "\n")


if __name__ == "__main__":
    main()
