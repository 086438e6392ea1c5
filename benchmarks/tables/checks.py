"""Formats the results of `checks.py`."""

from statistics import geometric_mean, median

from . import format_table


def format_overhead(results):
    ratios = results["ratios"]
    slowest = max(ratios, key=ratios.get)
    figures = geometric_mean(ratios.values()), median(ratios.values()), ratios[slowest]
    mean, middle, worst = (f"{ratio:.2f}x" for ratio in figures)
    header = ["Kernels", "Geometric mean", "Median", "Worst"]
    row = [len(ratios), mean, middle, f"{worst} ({slowest})"]
    return (
        f"{format_table(header, [row], range(len(header)))}\n\n"
        f"The CPU is `{results['cpu']}`, with LLVM {results['llvm']}. The command was "
        f"`python benchmarks/checks.py --save {' '.join(results['selection'])}`."
    )
