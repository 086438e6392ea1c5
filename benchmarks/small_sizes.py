"""Times the kernels with dynamic shapes against Clang, on arrays of 1 to 100 elements.

Such a call takes less than a tick of the clock, so calls are timed in batches. Each time includes
the copies that reset the outputs, in both versions.
"""

import os

os.environ["VD_NO_CACHE"] = "1"

import argparse
import json
from math import prod
from pathlib import Path

from harness.baseline_compilers import REFERENCE_COMPILER, build_baseline_commands, describe_command
from harness.kernel_suite import GROUPS, KERNELS
from harness.timing import measure_min_times
from loops import BenchmarkBuffers
from tables.small_sizes import format_summary

from vdialects.errors import VdError
from vdialects.tools.host_detection import get_host_machine
from vdialects.tools.jit import compile_module

ELEMENT_COUNTS = (1, 3, 10, 30, 100)
ROUND_COUNT = 15


def choose_sizes(kernel, element_count):
    """Return the largest sizes under a common cap for which no array exceeds `element_count`.

    Constant extents do not count, so a record is one element.
    """

    def limit_sizes(cap):
        return {name: min(size, cap) for name, size in kernel.get_sizes("large").items()}

    def count_elements(cap):
        shapes, base_shapes = (kernel.get_array_types(limit_sizes(n)).values() for n in (cap, 1))
        pairs = zip(shapes, base_shapes, strict=True)
        return max(prod(shape) / max(1, prod(base)) for (shape, _), (base, _) in pairs)

    caps = (n for n in range(element_count, 1, -1) if count_elements(n) <= element_count)
    return limit_sizes(next(caps, 1))


def measure_kernel(kernel, command, checked):
    """Return the times of Clang and vdialects for each element count that `kernel` accepts."""
    checked_function, function = (
        compile_module(kernel.text, optimize, threads=1, checked=is_checked)[kernel.function]
        for optimize, is_checked in ((False, True), (True, checked))
    )
    reference = kernel.compile_c_reference(command=command)
    written = [k for k, spec in enumerate(function.signature.arguments) if spec.is_written]
    times = {}
    for element_count in ELEMENT_COUNTS:
        sizes = choose_sizes(kernel, element_count)
        try:
            checked_function(*kernel.make_arguments(sizes))
        except ValueError, VdError:  # The sizes are too small for the kernel.
            continue
        buffers = BenchmarkBuffers(kernel.make_arguments(sizes), written)
        times[element_count] = measure_min_times(
            buffers.time_batch, (reference, function), ROUND_COUNT
        )
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernels", nargs="*", default=GROUPS[:1], help=f"kernels, or {GROUPS}")
    parser.add_argument("--checked", action="store_true", help="with the checks of a Python call")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the results")
    options = parser.parse_args()
    command = build_baseline_commands(None, None, None, False)[REFERENCE_COMPILER]
    results = {"cpu": get_host_machine().cpu, "peer": describe_command(command), "kernels": {}}
    for kernel in KERNELS.values():
        if {kernel.name, kernel.group} & set(options.kernels):
            times = measure_kernel(kernel, command, options.checked)
            results["kernels"][kernel.name] = {str(n): pair for n, pair in times.items()}
            cells = (f"{n}: {a * 1e9:.0f} / {b * 1e9:.0f} ns" for n, (a, b) in times.items())
            print(f"{kernel.name:28}", *cells, sep="  ", flush=True)
    print(format_summary(results))
    if options.json:
        options.json.write_text(json.dumps(results) + "\n")


if __name__ == "__main__":
    main()
