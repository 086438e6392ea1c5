"""Measures compile time and peak memory against the number of functions, calls and lanes.

Each point is one `compile_module` in a new process. Linear growth keeps the last column constant.
"""

import argparse
import os
import subprocess
import sys

from harness.kernel_suite import BENCHMARK_DIRECTORY

MEASURE_SCRIPT = """
import resource, sys, time
from vdialects.tools.jit import compile_module

def read_usage():
    usages = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    return sum(u.ru_utime + u.ru_stime for u in usages), [u.ru_maxrss / 1024 for u in usages]

source = sys.stdin.read()
compile_module("func.func @warm_up() { return }")
start, (cpu_start, _) = time.perf_counter(), read_usage()
compile_module(source, threads=1)
seconds, (cpu_end, peaks) = time.perf_counter() - start, read_usage()
print(seconds, cpu_end - cpu_start, *peaks)
"""


def format_functions(count):
    """Return `count` independent functions, each with a nest of two loops."""
    text = (BENCHMARK_DIRECTORY.parent / "examples/correlate.mlir").read_text()
    return "".join(text.replace("@correlate", f"@f{index}") for index in range(count))


def format_calls(count):
    """Return a chain of `count` functions, each of which calls the next."""
    functions = (
        f"func.func @f{index}(%x: f32) -> f32 {{\n"
        f"  %y = call @f{index + 1}(%x) : (f32) -> f32\n"
        "  %z = arith.addf %x, %y : f32\n"
        "  return %z : f32\n}\n"
        for index in range(count)
    )
    return "".join(functions).replace(f"@f{count}(", "@sinf(") + (
        "func.func private @sinf(f32) -> f32"
    )


def format_lanes(count):
    """Return a permutation of `count` lanes, which moves them one by one."""
    type = f"vector<{count}xf32>"
    body = "".join(
        f"  %e{lane} = vector.extract %v0[{(7 * lane + 3) % count}] : f32 from {type}\n"
        f"  %v{lane + 1} = vector.insert %e{lane}, %v{lane}[{lane}] : f32 into {type}\n"
        for lane in range(count)
    )
    return f"func.func @f(%v0: {type}) -> {type} {{\n{body}  return %v{count} : {type}\n}}"


SERIES = {
    "functions": (format_functions, (4, 40, 400)),
    "calls": (format_calls, (20, 200, 2000)),
    "lanes": (format_lanes, (20, 200, 2000)),
}


def measure_compile(source):
    """Return the seconds, the CPU seconds, and the peak MiB of the process and of a child."""
    output = subprocess.check_output(
        [sys.executable, "-c", MEASURE_SCRIPT],
        input=source,
        text=True,
        env=os.environ | {"VD_NO_CACHE": "1"},
    )
    return map(float, output.split())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("series", nargs="*", choices=SERIES, help="default: all")
    parser.add_argument("--counts", nargs="+", type=int, help="default: three sizes of each series")
    options = parser.parse_args()
    print("| Of | Count | Seconds | CPU seconds | Peak MiB | Largest child's MiB | CPU ms each |")
    print("|---|" + "---:|" * 6)
    for name in options.series or SERIES:
        format_source, counts = SERIES[name]
        for count in options.counts or counts:
            seconds, cpu_seconds, peak, child_peak = measure_compile(format_source(count))
            print(
                f"| {name} | {count} | {seconds:.2f} | {cpu_seconds:.2f} | {peak:.0f} "
                f"| {child_peak:.0f} | {1e3 * cpu_seconds / count:.1f} |",
                flush=True,
            )
