"""Formats a run of `loops.py kernels held_out`."""

from statistics import geometric_mean, median

from harness import report
from harness.report import GROUP_TITLES, LOSS_RATIO, compute_speedup, select_group

from . import format_table

RANGE_LIMITS = ((5, float("inf")), (2, 5), (LOSS_RATIO, 2), (0, LOSS_RATIO))


def _compute_clang_speedup(row):
    return row["peers"]["clang"] / row["seconds"]


def format_headline(results):
    def format_row(group):
        rows = select_group(results, group)["kernels"].values()
        speedups = list(map(compute_speedup, rows))
        return [
            GROUP_TITLES[group],
            len(rows),
            f"**{geometric_mean(speedups):.2f}x**",
            f"{min(speedups):.2f}x",
            f"{geometric_mean(map(_compute_clang_speedup, rows)):.2f}x",
            f"{median(row['compile'] for row in rows):.1f} s",
        ]

    header = ["Loops", "Kernels", "Over the fastest peer", "Worst", "Over Clang", "Median compile"]
    return format_table(header, map(format_row, ("kernels", "held_out")), range(1, 6))


def format_held_out(results):
    rows = select_group(results, "held_out")["kernels"].values()

    def format_row(title, compute_ratio):
        ratios = list(map(compute_ratio, rows))
        counts = (sum(low <= ratio < high for ratio in ratios) for low, high in RANGE_LIMITS)
        return [title, f"{geometric_mean(ratios):.2f}x", *counts, f"{min(ratios):.2f}x"]

    ranges = ["5x or more", "2x to 5x", f"{LOSS_RATIO}x to 2x", f"Under {LOSS_RATIO}x"]
    return format_table(
        ["Against", "Geometric mean", *ranges, "Worst"],
        [
            format_row("The fastest peer", compute_speedup),
            format_row("Clang alone", _compute_clang_speedup),
        ],
        range(1, 7),
    )


def format_polybench(results):
    return report.format_table(select_group(results, "kernels"))
