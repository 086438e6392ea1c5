"""Formats the results of `benchmarks/shuffles.py`."""

from . import format_table


def _format_speedup(row, with_range):
    if row["speedup_range"] is None:
        return "-"
    low, median, high = row["speedup_range"]
    return f"{median:.2f}x ({low:.2f} to {high:.2f})" if with_range else f"{median:.1f}x"


def _format_rows(title, rows, with_range):
    cpus = list(next(iter(rows.values()))["instructions"])
    cells = [
        [
            name,
            *(f"{old} → {new}" for old, new in (row["ir_ops"], *row["instructions"].values())),
            _format_speedup(row, with_range),
        ]
        for name, row in rows.items()
    ]
    header = [title, "Shuffles and inserts", *cpus, "Speed-up"]
    return format_table(header, cells, range(1, len(header)))


def format_structured(results):
    setup = f"Measured with LLVM {results['llvm']}, and timed on one `{results['cpu']}` core."
    return f"{setup}\n\n{_format_rows('Network', results['structured'], with_range=False)}"


def format_random(results):
    title = f"Family of {results['count']} networks"
    return _format_rows(title, results["random"], with_range=True)
