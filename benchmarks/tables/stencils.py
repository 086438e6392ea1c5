"""The speed-ups over xDSL's own route that `benchmarks/stencils.py` measures."""

from statistics import geometric_mean

from . import format_table

RATIOS = ("speedup", "threaded_speedup")


def _list_rows(group, programs):
    for name, row in programs.items():
        times = (f"{row[key] * 1e3:.1f}" for key in ("xdsl_seconds", "seconds"))
        yield [f"`{name}`", *times, *(f"{row[key]:.2f}x" for key in RATIOS)]
    means = (geometric_mean(row[key] for row in programs.values()) for key in RATIOS)
    yield [f"**Geometric mean, {group}**", "", "", *(f"**{mean:.2f}x**" for mean in means)]


def format_speedups(results):
    threads = f"Speed-up on {results['threads']} threads"
    header = ["Program", "xDSL's route, ms", "vdialects, ms", "Speed-up", threads]
    rows = [row for group, rows in results["groups"].items() for row in _list_rows(group, rows)]
    return (
        f"Measured on a `{results['cpu']}` CPU, against xDSL {results['xdsl']} "
        f"and LLVM {results['llvm']}.\n\n{format_table(header, rows, range(1, 5))}"
    )
