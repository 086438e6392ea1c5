"""Formats the results of `interfaces.py`."""

from . import format_table


def format_times(results):
    header = ["Seconds", *results["inputs"]]
    rows = [[name, *(f"{s:.2f}" for s in times)] for name, times in results["seconds"].items()]
    return (
        f"{format_table(header, rows, range(1, len(header)))}\n\n"
        f"The CPU is `{results['cpu']}`, with Python {results['python']} and xDSL "
        f"{results['xdsl']}. Loading the plugin adds {results['plugin_seconds'] * 1e3:.1f} ms to "
        "an `xdsl-opt` that does not use it."
    )
