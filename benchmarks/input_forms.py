"""Compiles each kernel as written and in three forms from `mlir-opt`, and compares the results.

A form that gives the same machine code has the same results and speed. Others are run and timed.
"""

import argparse
import time
from math import isqrt

import numpy as np
from harness.kernel_suite import KERNELS, copy_arguments
from harness.timing import measure_min_times, time_call
from harness.toolchain import run_llvm_tool
from llvmlite.binding import ObjectFileRef

from vdialects.tools.frontend import load_module
from vdialects.tools.host import choose_runnable_machine
from vdialects.tools.jit import Program
from vdialects.tools.targets.compilation import compile_for_machine

FORM_OPTIONS = ("--mlir-print-op-generic", "--mlir-print-debuginfo", "--lower-affine")


def get_text_sections(compiled):
    """Return the text sections of `compiled`. The others contain file names in error messages."""
    sections = ObjectFileRef.from_data(compiled.code).sections()
    return [section.data() for section in sections if section.is_text()]


def measure_time_ratio(kernel, compiled_pair, repeat_count):
    """Return the time of the second program over that of the first, and compare their outputs.

    Each size is the geometric mean of the small and the large one.
    """
    small, large = kernel.get_sizes("small"), kernel.get_sizes("large")
    inputs = kernel.make_arguments({name: isqrt(small[name] * large[name]) for name in large})
    functions = [Program(compiled)[kernel.function] for compiled in compiled_pair]
    outputs = {}

    def time_function(function):
        outputs[function] = copy_arguments(inputs)
        return time_call(function, *outputs[function], clock=time.thread_time)

    min_times = measure_min_times(time_function, functions, repeat_count)
    for expected, actual in zip(*outputs.values(), strict=True):
        np.testing.assert_array_equal(actual, expected)
    return min_times[1] / min_times[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernels", nargs="*", help="by default, PolyBench's 30")
    parser.add_argument("--repeats", type=int, default=50)
    options = parser.parse_args()
    print(f"| Kernel | {' | '.join(f'`{form}`' for form in FORM_OPTIONS)} |")
    print("|---" * 4 + "|")
    for name in options.kernels or [k.name for k in KERNELS.values() if k.group == "kernels"]:
        kernel = KERNELS[name]
        texts = [
            kernel.text,
            *(run_llvm_tool("mlir-opt", kernel.text, form) for form in FORM_OPTIONS),
        ]
        original, *others = (
            compile_for_machine(choose_runnable_machine(None, 1), load_module(text))
            for text in texts
        )
        cells = [
            "same code"
            if get_text_sections(other) == get_text_sections(original)
            else f"{measure_time_ratio(kernel, (original, other), options.repeats):.2f}x the time"
            for other in others
        ]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
