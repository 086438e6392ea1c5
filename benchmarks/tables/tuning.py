"""Formats a run of `loops.py --tune`."""

from statistics import geometric_mean, median

from harness.report import STATIC_SERIAL

from . import format_table


def format_summary(results):
    rows = results["kernels"].values()
    gains = [row[STATIC_SERIAL] / row["seconds"] for row in rows]
    seconds = [row["tuning"] for row in rows]
    header = ["Kernels", "Over the default plan", "Best", "Worst", "Median tuning", "Longest"]
    ratios = (f"{ratio:.2f}x" for ratio in (geometric_mean(gains), max(gains), min(gains)))
    cells = [len(rows), *ratios, f"{median(seconds):.1f} s", f"{max(seconds):.1f} s"]
    return format_table(header, [cells], range(len(header)))
