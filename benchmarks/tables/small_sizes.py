"""Formats a run of `small_sizes.py`."""

from statistics import geometric_mean, median

from . import format_table


def format_summary(results):
    kernels = results["kernels"].values()

    def format_row(count):
        pairs = [times[count] for times in kernels if count in times]
        speedups = [clang / ours for clang, ours in pairs]
        difference = median(ours - clang for clang, ours in pairs)
        ratios = f"{geometric_mean(speedups):.2f}x", f"{min(speedups):.2f}x"
        return [count, len(pairs), *ratios, f"{difference * 1e9:+.1f}"]

    counts = sorted({count for times in kernels for count in times}, key=int)
    header = ["Elements", "Kernels", "Speed-up over Clang", "Worst", "Median difference (ns)"]
    return format_table(header, map(format_row, counts), range(len(header)))
