"""Prints the maximum error of each math function on this CPU, and fails if one exceeds its bound.

Unary functions get every value of f16 and f32. The others, and f64, get dense samples.
Run it as `PYTHONPATH=benchmarks python -m accuracy`.
"""

import argparse
import sys

from vdialects.patterns.elementary.catalog import APPROXIMATIONS
from vdialects.tools.jit import compile_module

from .kernels import TYPES, format_kernel
from .measurement import FUNCTIONS, get_bound, measure_error

_LANE_COUNT = 16
_MAX_SUPPLEMENTARY_SAMPLE_COUNT = 2**18
"""For a function that gets every value of its type anyway."""


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", choices=FUNCTIONS, metavar="NAME", help="default: all")
    parser.add_argument("--types", nargs="+", choices=TYPES, default=list(TYPES))
    parser.add_argument(
        "--stride", type=int, default=1, help="sweep one in STRIDE blocks of 1,024 f32 values"
    )
    parser.add_argument(
        "--samples", type=int, default=2**23, help="dense samples for each function and type"
    )
    parser.add_argument("--afn", action="store_true", help="check the shorter forms of that flag")
    parser.add_argument("--cpu", help="compile for this CPU, whose code the host must run")
    return parser.parse_args()


def main():
    arguments = parse_arguments()
    failure_count, flags = 0, "fastmath<afn>" * arguments.afn
    print("| Function | Type | Bound, ULP | Error, ULP | At |\n|---|---|---|---|---|")
    for name in arguments.names or (sorted(APPROXIMATIONS) if arguments.afn else FUNCTIONS):
        function = FUNCTIONS[name]
        text = "\n".join(format_kernel(function, t, _LANE_COUNT, flags) for t in arguments.types)
        program = compile_module(text, optimize=False, cpu=arguments.cpu)
        for type_name in arguments.types:
            sample_count = arguments.samples
            if function.operands == "f" and type_name != "f64":
                sample_count = min(sample_count, _MAX_SUPPLEMENTARY_SAMPLE_COUNT)
            error, operands = measure_error(
                program, function, type_name, _LANE_COUNT, sample_count, arguments.stride
            )
            bound = get_bound(function, type_name, arguments.afn)
            failure_count += error > bound
            cells = [f"`{name}`", type_name, f"{bound:g}", f"{error:.3f}"]
            cells.append(", ".join(map(repr, operands)))
            print(f"| {' | '.join(cells)} |{' FAILED' * (error > bound)}", flush=True)
    if failure_count:
        sys.exit(f"{failure_count} errors exceed their bounds")


if __name__ == "__main__":
    main()
