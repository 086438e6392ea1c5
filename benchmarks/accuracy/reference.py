"""Measures errors against mpmath, and in bulk against the C library in a wider type."""

import ctypes
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np

from vdialects.amdgpu_lib.constant_evaluation import FLOAT_FORMATS, compute_exact_value

from .kernels import TYPES

_BLOCK_SIZE = 1024
_BLOCK_COUNT = 2**32 // _BLOCK_SIZE
_BLOCKS_PER_CALL = 32
"""The inputs and results of one call stay in the L2 cache."""

_get_cached_exact_value = cache(lambda name, key, lane: compute_exact_value(name, lane))


def find_max_error(function, type_name, operands, results):
    """Return the maximum error of `results` against mpmath in ULP, and its operands."""
    format = FLOAT_FORMATS[TYPES[type_name][0]]
    lanes = list(zip(*(array.tolist() for array in operands), strict=True))
    # `repr(lane)` distinguishes -0.0 from 0.0 in the cache key.
    errors = (
        (format.compute_ulp_error(value, _get_cached_exact_value(name, repr(lane), lane)), lane)
        for name, result in zip(function.results, results, strict=True)
        for lane, value in zip(lanes, result.tolist(), strict=True)
    )
    return max(errors, key=lambda pair: pair[0])


@cache
def _load_library(c_type):
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "reference.so")
        source = Path(__file__).with_name("reference.c")
        options = ["-O3", "-march=native", "-fno-trapping-math"] if c_type == "double" else ["-O1"]
        subprocess.run(
            ["cc", *options, "-shared", "-fPIC", f"-DREAL={c_type}", source, "-o", path, "-lm"],
            check=True,
        )
        return ctypes.CDLL(path)


def _get_pointer(array):
    return ctypes.c_void_p(array.ctypes.data)


def compute_errors(name, type_name, operands, result):
    """Return the error in ULP of each element of `result`, against the C library's `name`."""
    library = _load_library("long double" if type_name == "f64" else "double")
    format = FLOAT_FORMATS[TYPES[type_name][0]]
    with np.errstate(invalid="ignore"):  # Signalling NaNs become quiet.
        arrays = [array.astype(np.float64) for array in (operands[0], operands[-1], result)]
    errors = np.empty(len(result))
    library.compute_errors(
        library[f"reference_{name}"],
        *map(_get_pointer, arrays),
        format.precision,
        format.max_exponent,
        ctypes.c_long(len(errors)),
        _get_pointer(errors),
    )
    return errors


def find_max_error_in_bulk(function, type_name, operands, results):
    """Return what `find_max_error` does, but 1,000 times as fast, against the C library."""
    pairs = zip(function.results, results, strict=True)
    errors = np.max([compute_errors(name, type_name, operands, r) for name, r in pairs], axis=0)
    index = errors.argmax()
    return float(errors[index]), tuple(array[index].item() for array in operands)


def sweep_f32(function, kernel, stride=1):
    """Return the maximum error of the unary `kernel` on all f32 values, and its operand.

    With `stride`, the sweep covers one in that many blocks of 1,024 consecutive values.
    """
    library = _load_library("double")
    inputs = np.empty(_BLOCKS_PER_CALL * _BLOCK_SIZE, np.float32)
    results = [np.empty_like(inputs) for _ in function.results]
    worst = np.zeros(2)
    input_pointer, worst_pointer = _get_pointer(inputs), _get_pointer(worst)
    checks = [
        (library[f"reference_{name}"], input_pointer, _get_pointer(result))
        for name, result in zip(function.results, results, strict=True)
    ]
    block_count = ctypes.c_long(_BLOCKS_PER_CALL)
    for first_block in range(0, _BLOCK_COUNT, _BLOCKS_PER_CALL * stride):
        library.fill_blocks(input_pointer, first_block, stride, block_count)
        kernel(inputs, *results)
        for check in checks:
            library.check_blocks(*check, block_count, worst_pointer)
    return float(worst[0]), (float(worst[1]),)
