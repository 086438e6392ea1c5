"""Fits the approximations, prints their errors, and writes `patterns/elementary/coefficients/`.

Run it as `PYTHONPATH=benchmarks python -m minimax`.
"""

import argparse
import json

from vdialects.patterns.elementary.coefficients import DATA_DIRECTORY

from .remez import fit_approximation
from .specifications import collect_groups


def update_group(group, approximations, names):
    """Rewrite the data of `group`. With `names`, the other approximations keep their entries."""
    path = DATA_DIRECTORY / f"{group}.json"
    stored = json.loads(path.read_text()) if names and path.exists() else {}
    entries = {}
    for approximation in approximations:
        key = approximation.key
        if key in stored and approximation.name not in names and key not in names:
            entries[key] = stored[key]
            continue
        fit = fit_approximation(approximation)
        print(f"{key}: error {fit.error:.3g} * 2^-precision", flush=True)
        entries[key] = {"numerator": fit.numerator}
        if approximation.denominator_degree:
            entries[key]["denominator"] = fit.denominator
    path.write_text(json.dumps(entries, indent=2) + "\n")


def main():
    groups = collect_groups()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("group", nargs="?", choices=groups, help="default: all")
    parser.add_argument("names", nargs="*", help="such as sin or sin_f32; default: all")
    arguments = parser.parse_args()
    for group in [arguments.group] if arguments.group else groups:
        update_group(group, groups[group], arguments.names)


if __name__ == "__main__":
    main()
