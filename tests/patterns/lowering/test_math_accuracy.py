"""Every math function on the CPU: its error, and the bits of its forms."""

import numpy as np
import pytest
from accuracy.inputs import make_dense_inputs, make_inputs
from accuracy.kernels import format_kernel, get_type_names, run_kernel
from accuracy.measurement import FUNCTIONS, get_bound, measure_error
from accuracy.reference import find_max_error

from vdialects.amdgpu_lib.functions import FUNCTION_TABLE, MATH, STANDARD
from vdialects.tools.jit import compile_module

EXACT_NAMES = sorted({name for _, name in FUNCTION_TABLE} - set(FUNCTIONS))
LANE_COUNTS = {"f16": 8, "f32": 8, "f64": 4}


def compile_kernels(cases):
    return compile_module("\n".join(format_kernel(*case) for case in cases), optimize=False)


def get_canonical_bytes(arrays):
    return [np.where(np.isnan(array), np.nan, array).tobytes() for array in arrays]


def list_forms(name):
    return [function for function in FUNCTION_TABLE.values() if function.name == name]


@pytest.mark.parametrize("name", EXACT_NAMES)
def test_exact_function_is_correctly_rounded_and_vector_lanes_match_scalars(name):
    standard = FUNCTION_TABLE[STANDARD, name]
    cases = [(function, t, 1) for function in list_forms(name) for t in get_type_names(function)]
    vector_cases = [(standard, "f16", 8), (standard, "f32", 16)]
    vector_cases.append((FUNCTION_TABLE.get((MATH, name), standard), "f64", 3))
    program = compile_kernels(cases + vector_cases)
    errors = {}
    for function, type_name, _ in cases:
        operands = make_inputs(function.operands, type_name, 60)
        results = run_kernel(program, function, type_name, 1, operands)
        if (key := tuple(get_canonical_bytes(results))) not in errors:
            errors[key] = find_max_error(function, type_name, operands, results)
        assert errors[key][0] <= standard.wide_bound, (function.op_name, type_name, errors[key])
    for function, type_name, lane_count in vector_cases:
        operands = make_inputs(function.operands, type_name, 4000)
        scalars, vectors = (
            get_canonical_bytes(run_kernel(program, function, type_name, count, operands))
            for count in (1, lane_count)
        )
        assert vectors == scalars


@pytest.mark.parametrize("name", FUNCTIONS)
def test_error_is_within_bound_and_every_form_has_same_bits(name):
    function = FUNCTIONS[name]
    cases = [(function, *shape) for shape in LANE_COUNTS.items()]
    other_cases = [(form, "f32", 8) for form in list_forms(name) if form != function]
    program = compile_kernels(cases + other_cases)
    for _, type_name, lane_count in cases:
        error, lane = measure_error(program, function, type_name, lane_count, 10_000, 10_007)
        assert error <= get_bound(function, type_name), (type_name, lane)
    for form, type_name, lane_count in other_cases:
        operands = make_dense_inputs(function, type_name, 4000)
        actual = run_kernel(program, form, type_name, lane_count, operands)
        expected = run_kernel(program, function, type_name, LANE_COUNTS[type_name], operands)
        assert get_canonical_bytes(actual) == get_canonical_bytes(expected), form.op_name


def test_results_are_identical_at_every_vector_width():
    function, lane_counts = FUNCTIONS["pow"], (1, 2, 24, 64)
    program = compile_kernels((function, "f32", count) for count in lane_counts)
    operands = make_dense_inputs(function, "f32", 4000)
    outputs = {run_kernel(program, function, "f32", n, operands)[0].tobytes() for n in lane_counts}
    assert len(outputs) == 1
