"""Formats the `results.json` of the GPU bundle, from a run with `SHAPES="static dynamic"`."""

from statistics import geometric_mean

from . import format_table

DYNAMIC_SUFFIX = "@dynamic"


def _collect_timings(results):
    """Return the static and the dynamic row of each kernel, by name."""
    rows = {row["name"]: row for row in results["rows"] if row["phase"] == "time"}
    return {
        name: (row, rows[name + DYNAMIC_SUFFIX]) for name, row in rows.items() if "@" not in name
    }


def _compute_speedup(row):
    return row["port_ms"] / row["our_ms"]


def format_headline(results):
    pairs = [pair for pair in _collect_timings(results).values() if pair[0]["group"] == "polybench"]
    static, dynamic = ([*map(_compute_speedup, rows)] for rows in zip(*pairs, strict=True))
    return (
        f"On an {results['device'].partition(',')[0]}, {len(pairs)} PolyBench kernels run "
        f"**{geometric_mean(static):.2f}x** as fast as direct CUDA ports, as a\ngeometric mean, "
        f"and the worst at {min(static):.2f}x. With dynamic shapes, the figures are "
        f"{geometric_mean(dynamic):.2f}x and {min(dynamic):.2f}x."
    )


def format_kernels(results):
    def format_row(static, dynamic):
        bandwidth = f"{static['copy_ms'] / static['our_ms']:.0%}" if "copy_ms" in static else ""
        times = (f"{static[key]:.3g}" if static[key] < 1000 else round(static[key]) for key in keys)
        speedups = (f"{_compute_speedup(row):.2f}x" for row in (static, dynamic))
        return [static["name"], *times, *speedups, bandwidth]

    keys = "port_ms", "our_ms"
    header = ["Kernel", "Port (ms)", "Ours (ms)", "Speed-up", "With dynamic shapes", "Of a copy"]
    timings = sorted(_collect_timings(results).values(), key=lambda x: x[0]["group"], reverse=True)
    return format_table(header, [format_row(*pair) for pair in timings], range(1, 6))
