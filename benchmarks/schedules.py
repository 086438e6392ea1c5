"""Prints the schedules of the benchmark kernels, or compares them between spellings.

`make schedules` writes the output to `schedules.txt`, so that a change of plan shows in a diff.
"""

import argparse
import sys
import textwrap
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from harness.kernel_suite import KERNELS
from harness.schedule_summary import LEGEND, compute_search_key, detect_scops, summarize_schedules
from harness.spellings import SPELLINGS

CPUS = ("znver3", "sapphirerapids", "neoverse-v2")
HEADER = textwrap.indent(
    "The schedule of each kernel at its large, static sizes, on one thread: one entry for each\n"
    f"scop and CPU. `make schedules` regenerates this file. Notation:\n{LEGEND}",
    "# ",
)


def _format_source(name, static=True):
    kernel = KERNELS[name]
    return kernel.format_mlir(kernel.get_sizes("large"), static)


def format_kernel_schedules(name):
    """Return the paragraph of `schedules.txt` for the kernel `name`."""
    lines = [name]
    for cpu in CPUS:
        for summary in summarize_schedules(detect_scops(_format_source(name), cpu)) or ["no scop"]:
            lines += textwrap.wrap(
                f"{cpu}: {summary}", 100, initial_indent="  ", subsequent_indent=" " * 6
            )
    return "\n".join(lines)


def find_spelling_mismatches(name, spellings=tuple(SPELLINGS), cpu=CPUS[0], static=True):
    """Return a report for each of `spellings` whose schedule differs from that of the kernel."""
    schedules = {}

    def get_schedules(source):
        module = detect_scops(source, cpu)
        if (key := compute_search_key(module)) not in schedules:
            schedules[key] = summarize_schedules(module, has_names=False)
        return schedules[key]

    source = _format_source(name, static)
    expected = get_schedules(source)
    return [
        f"{name}, {spelling}:\n  expected {expected}\n  actual   {actual}"
        for spelling in spellings
        if (actual := get_schedules(SPELLINGS[spelling](source))) != expected
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "kernels", nargs="*", choices=KERNELS, metavar="KERNEL", help="default: all"
    )
    parser.add_argument(
        "--spellings",
        action="store_true",
        help="list the spellings whose schedule differs from the kernel's, and fail if any does",
    )
    parser.add_argument(
        "--only", action="append", choices=SPELLINGS, help="compare this spelling; repeatable"
    )
    parser.add_argument("--cpu", default=CPUS[0], help="the CPU for --spellings")
    parser.add_argument("--dynamic", action="store_true", help="use dynamic shapes in --spellings")
    parser.add_argument("--jobs", type=int, help="the number of processes; default: all cores")
    options = parser.parse_args()
    names = options.kernels or list(KERNELS)
    with ProcessPoolExecutor(options.jobs) as pool:
        if not options.spellings:
            print(HEADER, *pool.map(format_kernel_schedules, names), sep="\n\n")
            return 0
        spellings, mismatch_count = options.only or list(SPELLINGS), 0
        compare = partial(
            find_spelling_mismatches,
            spellings=spellings,
            cpu=options.cpu,
            static=not options.dynamic,
        )
        for reports in pool.map(compare, names):
            for report in reports:
                print(report, flush=True)
            mismatch_count += len(reports)
    print(f"{mismatch_count} of {len(names) * len(spellings)} spellings differ")
    return bool(mismatch_count)


if __name__ == "__main__":
    sys.exit(main())
