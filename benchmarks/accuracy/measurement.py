"""The error that each inexact function may have on a CPU, and the error that it has."""

from vdialects.amdgpu_lib.functions import EXACT_BOUND, FUNCTION_TABLE, MATH, MATH_BOUND, STANDARD
from vdialects.patterns.elementary.catalog import APPROXIMATION_BOUND

from .inputs import make_dense_inputs, make_inputs
from .kernels import TYPES, format_kernel_name, run_kernel
from .reference import find_max_error, find_max_error_in_bulk, sweep_f32

FUNCTIONS = {
    name: FUNCTION_TABLE.get((MATH, name), function)
    for (form, name), function in sorted(FUNCTION_TABLE.items())
    if form == STANDARD and function.wide_bound != EXACT_BOUND
}
"""The inexact functions by name: the `math` op, or else the `amdgpu_lib` one."""
_TWO_ULP_FUNCTIONS = ("cos", "exp", "exp2", "log", "log2", "sin", "sincos", "tanh")
_SAMPLES_PER_BATCH = 2**18


def get_bound(function, type_name, is_approximate=False):
    """Return the tighter of our bound and OpenCL's, since both dialects share their code."""
    if is_approximate:
        return APPROXIMATION_BOUND
    bound = 2.0 if function.name in _TWO_ULP_FUNCTIONS else MATH_BOUND
    return min(bound, FUNCTION_TABLE[STANDARD, function.name].get_ulp_bound(TYPES[type_name][0]))


def measure_error(program, function, type_name, lane_count, sample_count, stride):
    """Return the maximum error in ULP of a kernel of `program`, and the operands that give it.

    Edge values are compared with mpmath, and `sample_count` dense samples with the C library.
    A unary f32 function is also swept with `stride`.
    """

    def measure(find, operands):
        results = run_kernel(program, function, type_name, lane_count, operands)
        return find(function, type_name, operands, results)

    maxima = [measure(find_max_error, make_inputs(function.operands, type_name, 0))]
    for seed, start in enumerate(range(0, sample_count, _SAMPLES_PER_BATCH)):
        count = min(sample_count - start, _SAMPLES_PER_BATCH)
        operands = make_dense_inputs(function, type_name, count, seed)
        maxima.append(measure(find_max_error_in_bulk, operands))
    if (function.operands, type_name) == ("f", "f32"):
        kernel = program[format_kernel_name(function, type_name, lane_count)]
        maxima.append(sweep_f32(function, kernel, stride))
    return max(maxima, key=lambda pair: pair[0])
