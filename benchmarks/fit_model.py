"""Fits the hardware record of this machine's CPU family to measured times.

`sample` times the floor and a few different plans of each kernel, and resumes where it stopped.
`fit` needs only the stored samples. Held-out kernels are never used.
"""

import argparse
import json
from dataclasses import asdict, replace
from math import inf
from pathlib import Path

import numpy as np
from harness.kernel_suite import KERNELS, SIZE_CLASSES
from harness.plan_samples import update_samples
from harness.records import update_record
from harness.regret import FITTED_FIELDS, PRIOR, SampleSet

from vdialects.patterns.hardware.families import find_family
from vdialects.tools.host_detection import get_host_machine

TRAINING_KERNELS = [name for name, kernel in KERNELS.items() if kernel.group != "held_out"]
FOLD_COUNT = 5
WEIGHTS_BY_DIRECTORY = {"everyday": 2, "kernels": 2}
"""The first are the most like what users write, and the second have the deepest nests."""
MIN_FLOOR_RATIO = 0.9
_STRUCTURAL_FIELDS = ("dispatch_efficiency", "window_fraction", "floor_margin")


def get_kernel_name(file_stem):
    return file_stem.partition(".")[0]


def get_neutral_value(name):
    """Return the value of the field `name` at which its term has no effect."""
    if name.endswith("_factor") or name == "min_latency_fraction":
        return 1
    is_divisor = name.endswith("_per_cycle") or name == "instructions_to_double"
    return inf if is_divisor else 1e-9


def format_choices(samples, chosen):
    """Summarise the plans at the indices `chosen`, one for each kernel."""
    speedups = np.exp(-samples.floor_losses[chosen])
    return (
        f"{np.exp(samples.regrets[chosen].mean()):.3f}x the time of the best plans, "
        f"{np.exp(np.log(speedups).mean()):.3f}x as fast as the floor, "
        f"{np.sum(speedups < MIN_FLOOR_RATIO)} under {MIN_FLOOR_RATIO}x of it"
    )


def cross_validate(samples, record, weights):
    """Return each kernel's plan under the costs that were fitted without its fold."""
    names, indices = np.unique(list(map(get_kernel_name, samples.names)), return_inverse=True)
    folds = np.random.default_rng(0).permutation(len(names))[indices] % FOLD_COUNT
    chosen = np.zeros(len(weights), int)
    for fold in range(FOLD_COUNT):
        fitted = samples.fit_costs(record, weights * (folds != fold))
        chosen[folds == fold] = samples.choose_plans(record | fitted)[folds == fold]
    return chosen


def report_terms(samples, record):
    """Print each fitted value, and how the loss and the price error grow without its term."""

    def evaluate_record(values):
        loss = samples.losses[samples.choose_plans(values)].mean()
        return np.array([loss, samples.compute_ratio_error(values)])

    print(f"{'field':32}{'prior':>8}{'fitted':>10}  its removal adds to the loss, and to the error")
    baseline = evaluate_record(record)
    for name in FITTED_FIELDS:
        effect = ""
        if name not in _STRUCTURAL_FIELDS:
            changes = evaluate_record(record | {name: get_neutral_value(name)}) - baseline
            effect = "{:+.2%} {:+.2%}".format(*changes) if changes.any() else "no sample uses it"
        print(f"{name:32}{PRIOR[name]:>8g}{record[name]:>10g}  {effect}")


def fit_record(directory, should_write):
    stored = {path.stem: json.loads(path.read_bytes()) for path in sorted(directory.glob("*.json"))}
    plans = {
        stem: each["plans"]
        for stem, each in stored.items()
        if get_kernel_name(stem) in TRAINING_KERNELS and len(each["plans"]) > 1
    }
    if len(plans) < FOLD_COUNT:
        raise SystemExit(f"{directory} has {len(plans)} kernels; `sample` at least {FOLD_COUNT}")
    samples, machine = SampleSet(plans), get_host_machine()
    fields = [KERNELS[get_kernel_name(stem)].path.parent.name for stem in samples.names]
    weights = np.array([WEIGHTS_BY_DIRECTORY.get(field, 1) for field in fields])
    record = asdict(machine.hardware)
    fitted = samples.fit_costs(record, weights)
    report_terms(samples, record | fitted)
    print(f"{len(samples.names)} kernels and sizes, {len(samples.kernels)} plans")
    for label, chosen in (
        ("prior", samples.choose_plans(record | PRIOR)),
        ("current record", samples.choose_plans(record)),
        ("fitted", samples.choose_plans(record | fitted)),
        ("cross-validated", cross_validate(samples, record, weights)),
    ):
        print(f"{label}: {format_choices(samples, chosen)}")
    if should_write:
        family = find_family(machine.architecture, machine.cpu, machine.vector_bits)
        update_record(family, fitted_on=machine.cpu, fitted_costs=fitted)


def parse_assignment(text):
    name, _, value = text.partition("=")
    if name not in FITTED_FIELDS:
        raise argparse.ArgumentTypeError(f"'{name}' is not a field of FittedCosts")
    return name, float(value)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    sample, fit = commands.add_parser("sample"), commands.add_parser("fit")
    for command in (sample, fit):
        command.add_argument("directory", type=Path, help="holds the samples of this machine")
    sample.add_argument(
        "kernels", nargs="*", choices=TRAINING_KERNELS, metavar="KERNEL", help="default: all"
    )
    sample.add_argument("--size", choices=SIZE_CLASSES, default="large")
    sample.add_argument("--plans", type=int, default=4, help="how many, besides the floor")
    sample.add_argument(
        "--set",
        action="append",
        type=parse_assignment,
        default=[],
        metavar="FIELD=VALUE",
        help="search with another value, to reach plans that the record avoids; repeatable",
    )
    fit.add_argument("--write", action="store_true", help="update the record")
    options = parser.parse_args()
    if options.command == "fit":
        return fit_record(options.directory, options.write)
    options.directory.mkdir(parents=True, exist_ok=True)
    hardware = replace(get_host_machine().hardware, **dict(options.set))
    for name in options.kernels or TRAINING_KERNELS:
        path = options.directory / f"{name}.{options.size}.json"
        plans = update_samples(KERNELS[name], path, options.plans, hardware, options.size)
        print(f"{name}: {len(plans)} plans", flush=True)


if __name__ == "__main__":
    main()
