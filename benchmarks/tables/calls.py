"""Formats the results of `calls.py`."""

from . import format_table


def format_times(results):
    header = ["Kernel", "Arrays", "Scalars", "Call (µs)", "Cache hit (ms)"]
    rows = [
        [
            name,
            row["array_count"],
            row["scalar_count"],
            f"{row['call_seconds'] * 1e6:.1f}",
            f"{row['hit_seconds'] * 1e3:.1f}",
        ]
        for name, row in results["kernels"].items()
    ]
    return (
        f"{format_table(header, rows, range(1, len(header)))}\n\n"
        f"The CPU is `{results['cpu']}`, with Python {results['python']}."
    )
