"""Formats the results of `rewriting.py`."""

from . import format_table

_COMPARISONS = (("pattern classes", "vdialects"), ("apply-pdl", "vd-apply-pdl"))
_LABELS = {"pattern classes": "xDSL's pattern classes", "vdialects": "vdialects rules"}


def format_engines(results):
    small, large = results["small"], results["large"]
    rows = []
    for baseline, replacement in _COMPARISONS:
        run = large if baseline in large["seconds"] else small
        seconds = run["seconds"]
        rows += [
            [
                _LABELS.get(engine, f"`{engine}`"),
                f"{run['ops']:,}",
                f"{seconds[engine]:#.3g}",
                f"{seconds[baseline] / seconds[engine]:.1f}x",
            ]
            for engine in (baseline, replacement)
        ]
    time_growth = large["seconds"]["vdialects"] / small["seconds"]["vdialects"]
    return "\n\n".join(
        [
            f"On one `{results['cpu']}` core, with Python {results['python']} and xDSL "
            f"{results['xdsl']}:",
            format_table(["Engine", "Ops", "Seconds", "Relative speed"], rows, (1, 2, 3)),
            f"With our rules, ten times the ops take {time_growth:.1f}x the time and "
            f"{large['bytes'] / small['bytes']:.1f}x the memory.\nMemory peaks at "
            f"{large['bytes'] / 1e6:.0f} MB beyond the program.",
        ]
    )
