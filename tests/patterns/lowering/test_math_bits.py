"""The math functions give the same bits on every instruction set and at every optimisation level.

`VD_ALL_MATH_FUNCTIONS=1` checks all functions, where the default is a sample.
"""

import os
from functools import cache

import numpy as np
import pytest
from accuracy.inputs import make_dense_inputs, make_inputs
from accuracy.kernels import format_kernel, format_kernel_name
from accuracy.measurement import FUNCTIONS
from support.lowering import compile_for_cpu, copy_to_guarded

from vdialects.patterns.elementary.catalog import FUNCTIONS as DEFINITIONS
from vdialects.patterns.elementary.catalog import get_trace
from vdialects.patterns.elementary.evaluation import evaluate_trace
from vdialects.patterns.elementary.values import FORMATS, I32
from vdialects.tools.host_detection import get_host_machine

CASES = [("sincos", "f32"), ("pow", "f64"), ("acos", "f64"), ("erfc", "f32")]
if os.environ.get("VD_ALL_MATH_FUNCTIONS"):
    CASES = [(name, type_name) for name in DEFINITIONS for type_name in ("f32", "f64")]
REQUIRED_FEATURES = {"haswell": "+avx2", "skylake-avx512": "+avx512vl"}


@cache
def evaluate_case(name, type_name):
    """Return operands, and the bytes of their results by NumPy's evaluation, NaNs included."""
    function = FUNCTIONS[name]
    edges = make_inputs(function.operands, type_name, 0)
    pairs = zip(edges, make_dense_inputs(function, type_name, 2000), strict=True)
    operands = [np.concatenate(pair) for pair in pairs]
    formats = [FORMATS[type_name] if kind == "f" else I32 for kind in function.operands]
    results = evaluate_trace(get_trace(name, *formats), *operands)
    return operands, [result.tobytes() for result in results]


@pytest.mark.parametrize(
    ("cpu", "lane_count", "optimize"),
    [
        ("haswell", 1, False),
        ("haswell", 1, True),
        ("haswell", 8, False),
        ("skylake-avx512", 1, True),
        ("skylake-avx512", 16, False),
        ("neoverse-n1", 1, False),
        ("neoverse-n1", 1, True),
    ],
)
def test_results_have_bits_of_evaluation(cpu, lane_count, optimize):
    """With `optimize`, the scalar loops become vector loops."""
    feature = REQUIRED_FEATURES.get(cpu)
    if feature and feature not in get_host_machine().features.split(","):
        pytest.skip(f"the host lacks {feature}")
    text = "\n".join(format_kernel(FUNCTIONS[name], t, lane_count) for name, t in CASES)
    program = compile_for_cpu(text, cpu, optimize=optimize)
    for name, type_name in CASES:
        operands, expected = evaluate_case(name, type_name)
        inputs = [copy_to_guarded(operand, operand.dtype) for operand in operands]
        results = [copy_to_guarded(np.zeros(len(inputs[0])), inputs[0].dtype) for _ in expected]
        program[format_kernel_name(FUNCTIONS[name], type_name, lane_count)](*inputs, *results)
        assert [result.tobytes() for result in results] == expected, (name, type_name)
