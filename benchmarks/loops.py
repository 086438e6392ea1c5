"""Times the kernels against GCC, Clang and Polly in one run, and compares their outputs.

All versions run interleaved on the same arrays for at least two rounds, and the minimum time
counts. A baseline compiler that is much slower than the fastest is dropped. The exit status is 1 if
a vdialects output is incorrect.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Read when NumPy loads.
os.environ["VD_NO_CACHE"] = "1"

import argparse
import ctypes
import hashlib
import json
import sys
import time
import timeit
from functools import cache
from pathlib import Path

import numpy as np
from harness import report as loop_report
from harness.baseline_compilers import REFERENCE_COMPILER, build_baseline_commands, describe_command
from harness.chart import draw_chart
from harness.kernel_suite import (
    BENCHMARK_DIRECTORY,
    GROUPS,
    KERNELS,
    SIZE_CLASSES,
    compile_c_library,
    copy_arguments,
)
from harness.report import STATIC_SERIAL, VDIALECTS
from harness.timing import time_call

from vdialects.errors import VdError
from vdialects.tools.host_detection import get_host_machine
from vdialects.tools.jit import compile_module

SECONDS_PER_MEASUREMENT = 0.03
CALLS_PER_BATCH = 500
MAX_ROUND_COUNT = 7
MAX_SLOWDOWN = 1.5
SAMPLE_COUNT = 512
MISMATCH_LABEL = "WRONG"


@cache
def load_timer():
    timer = compile_c_library((BENCHMARK_DIRECTORY / "timer.c").read_text())
    for function, limit_type in ((timer.shortest, ctypes.c_double), (timer.average, ctypes.c_long)):
        function.argtypes = [*[ctypes.c_void_p] * 3, ctypes.c_long, limit_type]
        function.restype = ctypes.c_double
    return timer


class BenchmarkBuffers:
    """One set of argument arrays, which are reset to `inputs` before each timed call."""

    def __init__(self, inputs, written_indices):
        self.inputs, self.arguments = inputs, copy_arguments(inputs)
        self.outputs = [self.arguments[k] for k in written_indices]
        self._copies = np.array(
            [
                (self.arguments[k].ctypes.data, inputs[k].ctypes.data, inputs[k].nbytes)
                for k in written_indices
            ],
            np.uintp,
        )

    def time_function(self, function):
        """Return the minimum time of the calls to `function` in `SECONDS_PER_MEASUREMENT`."""
        packed, copies = function.pack_arguments(self.arguments), self._copies
        return load_timer().shortest(
            function.address, packed, copies.ctypes.data, len(copies), SECONDS_PER_MEASUREMENT
        )

    def time_batch(self, function):
        """Return the mean time of `CALLS_PER_BATCH` calls, including the resets of the outputs."""
        packed, copies = function.pack_arguments(self.arguments), self._copies
        return load_timer().average(
            function.address, packed, copies.ctypes.data, len(copies), CALLS_PER_BATCH
        )

    def compute_fingerprint(self):
        """Return a hash of the outputs, and a seeded sample of each for inexact comparisons."""
        digest, rng = hashlib.sha256(), np.random.default_rng(0)
        for array in self.outputs:
            digest.update(array)
        samples = [rng.choice(array.ravel(), SAMPLE_COUNT).tolist() for array in self.outputs]
        return {"digest": digest.hexdigest(), "samples": samples}


class StaticShapeAdapter:
    """Adapts a function with static shapes to argument lists that start with the sizes."""

    def __init__(self, function):
        self.function, self.address = function, function.address

    def pack_arguments(self, arguments):
        return self.function.pack_arguments(arguments[-len(self.function.signature.arguments) :])


def time_interleaved(buffers, functions, budget_seconds):
    """Time `functions` in alternation, and return their minimum times and their fingerprints."""
    times, fingerprints, active_names = {}, {}, list(functions)
    start, vdialects_names = time.perf_counter(), (VDIALECTS, STATIC_SERIAL)
    for round_number in range(1, MAX_ROUND_COUNT + 1):
        for name in active_names:
            times[name] = min(buffers.time_function(functions[name]), times.get(name, np.inf))
            if round_number == 1:
                fingerprints[name] = buffers.compute_fingerprint()
        is_over_budget = time.perf_counter() - start > budget_seconds
        if is_over_budget and round_number > 1:
            break
        # Drop slow baselines after two rounds. Over budget, only the fastest runs a second round.
        margin = 1 if is_over_budget else MAX_SLOWDOWN if round_number > 1 else np.inf
        fastest = min((t for name, t in times.items() if name not in vdialects_names), default=0)
        active_names = [
            name
            for name in active_names
            if name in vdialects_names or times[name] <= margin * fastest
        ]
    return times, fingerprints


def compute_relative_error(fingerprint, reference):
    """Return the largest difference in any output, relative to that output's largest magnitude."""
    pairs = zip(np.array(fingerprint["samples"]), np.array(reference["samples"]), strict=True)
    return np.max(
        [
            np.abs(actual - expected).max() / (np.abs(expected).max() or 1)
            for actual, expected in pairs
        ]
    )


def measure_sensitivity(buffers, c_reference, reference):
    """Return the relative change in the reference outputs when each input grows by one ULP."""
    for value in buffers.inputs:
        if isinstance(value, np.ndarray) and value.dtype.kind == "f":
            value[...] = np.nextafter(value, np.inf, where=value != 0, out=value.copy())
    for argument, value in zip(buffers.arguments, buffers.inputs, strict=True):
        if isinstance(value, np.ndarray):
            argument[...] = value
    buffers.time_function(c_reference)
    return compute_relative_error(buffers.compute_fingerprint(), reference)


def classify_output(buffers, fingerprint, reference, is_exact, build_reference):
    """Return the label for how the outputs in `fingerprint` agree with those in `reference`."""
    if fingerprint["digest"] == reference["digest"]:
        return "same bits"
    error = compute_relative_error(fingerprint, reference)
    epsilons = [np.finfo(a.dtype).eps for a in buffers.outputs if a.dtype.kind == "f"]
    if epsilons and not is_exact:
        if error <= max(epsilons) ** 0.5:
            return f"within {error:.0e}"
        if error <= 10 * measure_sensitivity(buffers, build_reference(), reference):
            return f"ill-conditioned ({error:.0e})"
    return f"{MISMATCH_LABEL} ({error:.0e})"


def time_blas(buffers):
    """Time only the matrix product, which slightly favours BLAS: gemm also scales and adds C."""
    C, A, B = buffers.arguments[-3:]
    return min(timeit.repeat(lambda: np.matmul(A, B, out=C), number=1, repeat=2 * MAX_ROUND_COUNT))


def measure_kernel(kernel, options, commands, settings, saved_baselines):
    """Return the result row of `kernel`. `saved_baselines` caches the baseline results."""
    sizes, static = kernel.get_sizes(options.size), not options.dynamic
    source = kernel.format_mlir(sizes, static)
    start = time.perf_counter()
    program = compile_module(
        source, True, options.fast_math, options.threads, options.cpu, tune=options.tune
    )
    compile_seconds = time.perf_counter() - start
    functions = {VDIALECTS: program[kernel.function]}
    written_indices = [
        k for k, spec in enumerate(functions[VDIALECTS].signature.arguments) if spec.is_written
    ]
    buffers = BenchmarkBuffers(kernel.make_arguments(sizes, static), written_indices)
    tuning = {}
    if options.tune:
        tuning["tuning"] = time_call(functions[VDIALECTS].tune, *buffers.arguments)
    if loop_report.has_static_serial_run(settings):
        static_program = compile_module(
            kernel.format_mlir(sizes, True), True, options.fast_math, 1, options.cpu
        )
        functions[STATIC_SERIAL] = StaticShapeAdapter(static_program[kernel.function])

    key_fields = [
        kernel.text,
        kernel.format_c_source(sizes, static),
        sizes,
        settings["peers"],
        settings["cpu"],
    ]
    key = f"{kernel.name} {hashlib.sha256(json.dumps(key_fields).encode()).hexdigest()[:16]}"
    is_reused = key in saved_baselines
    if not is_reused:
        functions |= {
            name: kernel.compile_c_reference(sizes, static, c) for name, c in commands.items()
        }
    times, fingerprints = time_interleaved(buffers, functions, options.seconds)
    seconds = times.pop(VDIALECTS)
    static_serial_time = {STATIC_SERIAL: times.pop(STATIC_SERIAL)} if STATIC_SERIAL in times else {}
    if not is_reused:
        saved_baselines[key] = {"times": times, "reference": fingerprints[REFERENCE_COMPILER]}
    is_exact = kernel.is_exact and not options.fast_math
    reference = saved_baselines[key]["reference"]
    output = classify_output(
        buffers,
        fingerprints.pop(VDIALECTS),
        reference,
        is_exact,
        lambda: kernel.compile_c_reference(sizes, static, commands[REFERENCE_COMPILER]),
    )
    for name, fingerprint in fingerprints.items():
        if is_exact and fingerprint["digest"] != reference["digest"]:
            output += f"; {name} differs"
    row = {
        "group": kernel.group,
        "sizes": sizes,
        "seconds": seconds,
        "peers": saved_baselines[key]["times"],
        "reused": is_reused,
    }
    if options.fast_math and kernel.name == "gemm":
        row["blas"] = time_blas(buffers)
    if kernel.group != "held_out":  # Nobody may study the plans of those.
        row["remarks"] = program.remarks
    return row | static_serial_time | tuning | {"compile": compile_seconds, "output": output}


def parse_options(arguments):
    parser = argparse.ArgumentParser(description=__doc__)
    add_argument = parser.add_argument
    add_argument(
        "kernels", nargs="*", default=GROUPS[:1], help=f"kernels or their directories: {GROUPS}"
    )
    add_argument("--size", choices=SIZE_CLASSES, default="large")
    add_argument("--dynamic", action="store_true", help="sizes are arguments, in C too")
    add_argument("--fast-math", action="store_true", help="against -ffast-math, and BLAS for gemm")
    add_argument("--tune", action="store_true", help="with tune=True, beside the default plans")
    add_argument("--threads", type=int, default=1, help="for vdialects; the baselines use one")
    add_argument("--cpu", help="build everything for this CPU, not for the host")
    add_argument(
        "--gcc", default=os.environ.get("VD_GCC"), help="default: $VD_GCC, or the newest found"
    )
    add_argument(
        "--clang", default=os.environ.get("VD_CLANG"), help="default: $VD_CLANG, or the newest"
    )
    add_argument(
        "--quick", action="store_true", help=f"use {REFERENCE_COMPILER} as the only baseline"
    )
    add_argument(
        "--seconds", type=float, default=5, help="start no third or later round after this long"
    )
    add_argument("--peers", type=Path, metavar="FILE", help="reuse and extend the baseline results")
    add_argument("--json", type=Path, metavar="FILE", help="write the results")
    add_argument("--chart", type=Path, metavar="FILE", help="draw the results as SVG")
    add_argument(
        "--show", type=Path, metavar="FILE", help="run nothing: take the results from --json's file"
    )
    options = parser.parse_intermixed_args(arguments)
    if unknown := set(options.kernels) - {*KERNELS, *GROUPS}:
        parser.error(f"no kernel {', '.join(sorted(unknown))}; choose from {', '.join(KERNELS)}")
    return options


def run_benchmark(options):
    """Measure each selected kernel, and print and save its row at once, in case of interruption."""
    commands = build_baseline_commands(options.gcc, options.clang, options.cpu, options.fast_math)
    if options.quick:
        commands = {REFERENCE_COMPILER: commands[REFERENCE_COMPILER]}
    names = ("size", "dynamic", "fast_math", "threads", "tune")
    settings = {name: vars(options)[name] for name in names}
    settings["cpu"] = (f"for {options.cpu} on " if options.cpu else "") + get_host_machine().cpu
    settings["peers"] = {name: describe_command(command) for name, command in commands.items()}
    saved_baselines = (
        json.loads(options.peers.read_text()) if options.peers and options.peers.exists() else {}
    )
    results = {"settings": settings, "kernels": {}}
    compile_module("func.func @warm_up() { return }")  # Keep imports out of the compile times.
    print(loop_report.format_heading(settings))
    for kernel in KERNELS.values():
        if {kernel.name, kernel.group} & set(options.kernels):
            row = results["kernels"][kernel.name] = measure_kernel(
                kernel, options, commands, settings, saved_baselines
            )
            print(loop_report.format_table_row(kernel.name, row), flush=True)
            if options.peers and not row["reused"]:
                options.peers.write_text(json.dumps(saved_baselines))
            if options.json:
                options.json.write_text(json.dumps(results, indent=1) + "\n")
    print(loop_report.format_summary(results))
    return results


def main(arguments=None):
    options = parse_options(arguments)
    if options.show:
        results = json.loads(options.show.read_text())
        print(loop_report.format_table(results))
    else:
        results = run_benchmark(options)
    if options.chart:
        options.chart.write_text(draw_chart(results))
    return int(any(row["output"].startswith(MISMATCH_LABEL) for row in results["kernels"].values()))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except VdError as error:
        sys.exit(f"error: {error}")
