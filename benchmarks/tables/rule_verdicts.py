"""Formats the results of `rule_verdicts.py`."""

from collections import Counter

from . import format_table

_VERDICTS = ("proved", "sampled", "out of reach", "refuted")


def format_packages(results):
    packages = {
        f"`{name}`": Counter({verdict: len(rules) for verdict, rules in verdicts.items()})
        for name, verdicts in results["packages"].items()
    }
    packages["All"] = sum(packages.values(), Counter())
    rows = [
        [name, counts.total(), *(counts[verdict] for verdict in _VERDICTS)]
        for name, counts in packages.items()
    ]
    header = ["Package", "Rules", *map(str.capitalize, _VERDICTS)]
    return f"With z3 {results['z3']}:\n\n{format_table(header, rows, range(1, len(header)))}"
