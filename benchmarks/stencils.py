"""Times `stencil` programs against xDSL's own route through `mlir-opt` and Clang.

The peer's time is that of the faster of xDSL's two pipelines, with and without inlining. It
runs on one thread. Our code is timed on one thread, and with the default thread count.
"""

import argparse
import json
import os
from functools import partial
from importlib.metadata import version
from pathlib import Path

from harness.stencil_suite import TUNED, UNTUNED
from harness.timing import measure_min_times, time_call
from harness.toolchain import LLVM_VERSION
from harness.xdsl_route import (
    IN_PLACE_PIPELINE,
    PIPELINES,
    call_function,
    compile_with_clang,
    lower_with_xdsl,
)
from tables.stencils import format_speedups
from xdsl.utils.exceptions import VerifyException

from vdialects.tools.host import choose_runnable_machine
from vdialects.tools.jit import compile_module

GROUPS = {"tuned": TUNED, "untuned": UNTUNED}


def compile_alternatives(stencil):
    """Return our serial and threaded functions, then xDSL's. All must give the same bits."""
    try:
        texts = dict.fromkeys(lower_with_xdsl(stencil.source, x) for x in PIPELINES.values())
    except VerifyException:
        texts = [lower_with_xdsl(stencil.source, IN_PLACE_PIPELINE)]
    functions = [compile_module(stencil.source, threads=count).run for count in (1, None)]
    functions += [partial(call_function, compile_with_clang(text), "run") for text in texts]
    results = set()
    for function in functions:
        function(*(arguments := stencil.create_arguments()))
        results.add(b"".join(argument.tobytes() for argument in arguments))
    if len(results) > 1:
        raise SystemExit("the results differ from xDSL's")
    return functions


def measure_stencil(stencil, round_count):
    functions, arguments = compile_alternatives(stencil), stencil.create_arguments()
    times = measure_min_times(lambda f: time_call(f, *arguments), functions, round_count)
    seconds, threaded_seconds, xdsl_seconds = *times[:2], min(times[2:])
    return {
        "seconds": seconds,
        "xdsl_seconds": xdsl_seconds,
        "speedup": xdsl_seconds / seconds,
        "threaded_speedup": xdsl_seconds / threaded_seconds,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="the programs to time; by default, all")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--json", type=Path, help="a file for the results")
    options = parser.parse_args()
    if unknown := set(options.names).difference(*GROUPS.values()):
        parser.error(f"unknown programs: {', '.join(sorted(unknown))}")
    os.environ["VD_NO_CACHE"] = "1"
    machine = choose_runnable_machine(None, None)
    results = {"cpu": machine.cpu, "threads": machine.threads, "xdsl": version("xdsl")}
    results |= {"llvm": LLVM_VERSION, "groups": {}}
    for group, programs in GROUPS.items():
        for name, (build, *parameters) in programs.items():
            if name in (options.names or programs):
                row = measure_stencil(build(*parameters), options.rounds)
                results["groups"].setdefault(group, {})[name] = row
                print(f"{name}: {row['speedup']:.2f}x", flush=True)
    print(f"\n{format_speedups(results)}")
    if options.json:
        options.json.write_text(json.dumps(results, indent=2) + "\n")


if __name__ == "__main__":
    main()
