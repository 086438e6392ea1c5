"""Runs a function optimised and unoptimised, on arrays between guard pages."""

import re
from functools import cache

import numpy as np
import pytest
from random_tests.guard_pages import allocate_with_guard_pages
from xdsl.context import Context

from vdialects.patterns.polly.detect import DetectPass
from vdialects.tools.frontend import load_module
from vdialects.tools.host_detection import get_host_machine
from vdialects.tools.jit import compile_module

SIZES = (0, 1, 2, 7, 16, 17, 33, 67, 150)
for_each_cpu = pytest.mark.parametrize(
    "cpu", [None, "haswell"] if "+avx2" in get_host_machine().features else [None]
)


def make_function(arguments, body):
    return f"func.func @f({arguments}) {{\n{body}\nreturn\n}}"


def load_with_schedule(source, schedule):
    """Return the module of `source` after `polly-detect`, with its schedule set to `schedule`."""
    DetectPass().apply(Context(), module := load_module(source))
    text = re.sub(
        r"(?s)schedule \{.*\} otherwise", f"schedule {{ {schedule} }} otherwise", str(module)
    )
    return load_module(text)


def make_bands(*band_specs, run="polly.run @S0"):
    """Return nested bands around `run`, outermost first. Each spec is `"expression: marks"`."""
    for depth, band_spec in reversed(list(enumerate(band_specs))):
        value, _, marks = band_spec.partition(":")
        run = f'polly.band "c{depth}" = {{S0 = "{value}"}} {marks} {{ {run} }}'
    return run


def make_isolate(main_schedule, remainder_schedule):
    return f"polly.isolate {{ {main_schedule} }} else {{ {remainder_schedule} }}"


def make_vector_schedule(lane_count):
    """Return a schedule with full vectors along `i`, and a scalar remainder loop."""
    return make_isolate(
        make_bands(f"i: tile {lane_count}", f"i: vector {lane_count}"), make_bands("i")
    )


def make_random_array(dtype, *shape):
    """Return seeded floats whose sums round, or integers from the full range of `dtype`."""
    rng, dtype = np.random.default_rng(shape), np.dtype(dtype)
    if dtype.kind == "f":
        return rng.uniform(-2, 2, shape).astype(dtype)
    return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype)


def run_guarded(function, arguments, at_end=True):
    """Call `function` on copies of `arguments` between guard pages, and return the array copies."""
    copies = list(arguments)
    for k, array in enumerate(arguments):
        if isinstance(array, np.ndarray):
            copies[k] = allocate_with_guard_pages(array.size, array.dtype, at_end).reshape(
                array.shape
            )
            copies[k][...] = array
    function(*copies)
    return [copy for copy in copies if isinstance(copy, np.ndarray)]


@cache
def _compile_unoptimized(source):
    return compile_module(source, optimize=False).f


def assert_matches_unoptimized(source, calls, schedule=None, **options):
    """Assert equal bits for each argument list in `calls`, and return the remarks as one string."""
    program = compile_module(
        load_with_schedule(source, schedule) if schedule else source, **options
    )
    for arguments in calls:
        expected = run_guarded(_compile_unoptimized(source), arguments)
        for at_end in (False, True):
            for actual_array, expected_array in zip(
                run_guarded(program.f, arguments, at_end), expected, strict=True
            ):
                assert actual_array.tobytes() == expected_array.tobytes(), (
                    arguments,
                    actual_array,
                    expected_array,
                )
    return " ".join(program.remarks)
