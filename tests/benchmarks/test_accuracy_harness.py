"""The accuracy harness finds the errors that it should, and its references agree."""

import math

import numpy as np
import pytest
from accuracy.inputs import find_worst_angles, make_dense_inputs
from accuracy.measurement import FUNCTIONS
from accuracy.reference import compute_errors, find_max_error, find_max_error_in_bulk, sweep_f32

STRIDE = 4096
"""The sweep then covers the first 1,024 values of every half binade."""


@pytest.mark.parametrize(
    ("name", "x", "corrupt", "expected_error"),
    [
        ("log", 3.0001, lambda y: y + 3 * np.spacing(y), 3),
        ("sin", 1.0001 * 2.0**100, lambda y: y - 3 * np.spacing(y), 3),
        ("tan", -96.001, lambda y: y + 3 * np.spacing(y), 3),
        ("exp", -96.001, lambda y: y + 3 * np.spacing(y), 3),
        ("exp", 128.001, lambda y: np.finfo(np.float32).max, math.inf),
        ("exp", -1024.01, lambda y: -y, math.inf),
        ("log", -3.0001, lambda y: 0, math.inf),
        ("log", 3.0001, lambda y: math.nan, math.inf),
    ],
)
def test_sweep_finds_single_wrong_result(name, x, corrupt, expected_error):
    x = np.float32(x)

    def run_faulty_kernel(inputs, results):
        with np.errstate(all="ignore"):
            results[:] = getattr(np, name)(inputs.astype(np.float64))
            results[inputs == x] = corrupt(results[inputs == x])

    error, (operand,) = sweep_f32(FUNCTIONS[name], run_faulty_kernel, STRIDE)
    assert operand == x
    assert min(error, 1e6) == pytest.approx(min(expected_error, 1e6), abs=0.5)


@pytest.mark.parametrize("name", ["tan", "pow", "expm1"])
def test_long_double_reference_agrees_with_mpmath(name):
    operands = [x[:100] for x in make_dense_inputs(FUNCTIONS[name], "f64", 100)]
    with np.errstate(all="ignore"):
        results = [getattr(np, name)(*operands)]
    error, _ = find_max_error(FUNCTIONS[name], "f64", operands, results)
    bulk_error, _ = find_max_error_in_bulk(FUNCTIONS[name], "f64", operands, results)
    assert 0.3 < bulk_error == pytest.approx(error, abs=0.01)


def test_wrong_sign_of_zero_is_infinite_error():
    zeros = np.array([0.0, -0.0])
    assert compute_errors("sin", "f64", [zeros], abs(zeros)).tolist() == [0, math.inf]


def test_worst_angles_include_nearest_f64_to_multiple_of_half_pi():
    assert 6381956970095103 * 2.0**797 in find_worst_angles("f64")
