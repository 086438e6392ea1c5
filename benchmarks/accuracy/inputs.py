"""Seeded inputs for the math functions: edge values, random ones and known hard cases."""

import itertools
import math
from fractions import Fraction
from functools import cache

import mpmath
import numpy as np

from .kernels import TYPES

INTEGER_EDGE_VALUES = (0, 1, -1, 2, -2, 3, -3, 5, 2**24 + 1, 2**31 - 1, -(2**31))
_VECTOR_MULTIPLE = 192
_POWERS = ("pow", "pown", "powr")
_PERIODIC_FUNCTIONS = ("sin", "cos", "sincos", "tan")


def get_edge_values(dtype, operand_count):
    info = np.finfo(dtype)
    magnitudes = [0, 1, np.inf, info.smallest_subnormal, info.max]
    magnitudes += [0.5, 2, 3] * (operand_count < 3)
    magnitudes += [0.25, 1.5, 2.5, 8, 10, 171.5, info.tiny, 1 + info.eps] * (operand_count < 2)
    return [np.nan, *magnitudes, *(-float(magnitude) for magnitude in magnitudes)]


@cache
def make_inputs(operands, type_name, count):
    """Return all combinations of edge values, then `count` random ones, padded to full vectors."""
    dtype, rng = TYPES[type_name][1], np.random.default_rng(6)
    info = np.finfo(dtype)

    def make_random_floats():
        log_uniform = 2.0 ** rng.uniform(info.minexp - info.nmant, info.maxexp - 0.01, count)
        distributions = [
            log_uniform,
            1 + rng.normal(0, 0.02, count),
            *(rng.uniform(0, 1, count) * upper_bound for upper_bound in (1, 10, 100, 750)),
        ]
        return np.choose(rng.integers(0, 6, count), distributions) * rng.choice([1, 1, -1], count)

    edge_values = [
        get_edge_values(dtype, len(operands)) if kind == "f" else INTEGER_EDGE_VALUES
        for kind in operands
    ]
    columns = zip(*itertools.product(*edge_values), strict=True)
    arrays = [
        np.array([*column, *make_random_floats()], dtype)
        if kind == "f"
        else np.array([*column, *rng.integers(-40, 41, count)], np.int32)
        for kind, column in zip(operands, columns, strict=True)
    ]
    return _pad_to_full_vectors(arrays)


def _pad_to_full_vectors(arrays):
    length = -(-len(arrays[0]) // _VECTOR_MULTIPLE) * _VECTOR_MULTIPLE
    return [np.resize(array, length) for array in arrays]


def _collect_thresholds(dtype):
    """Return the magnitudes at which some function overflows, underflows, or has a zero or pole."""
    info = np.finfo(dtype)
    exponents = [info.maxexp, info.maxexp + 1, info.minexp, info.minexp - info.nmant - 1]
    exponents += [info.minexp - info.nmant, info.nmant + 1, info.nmant + 2]
    logarithms = [abs(exponent) * math.log(2) for exponent in exponents]
    return [
        *map(abs, exponents),
        *logarithms,
        *(value / divisor for value in logarithms for divisor in (2, math.log(10))),
        *map(math.sqrt, logarithms),
        *(2.0 ** (exponent / 2) for exponent in exponents),
        *(float(value) for value in (info.smallest_subnormal, info.tiny, info.max, 1 / info.eps)),
        *(k / 4 for k in range(1, 13)),
        *(k * math.pi / 4 for k in range(1, 9)),
        *(k * math.log(2) / 2 for k in range(1, 5)),
        *(math.sqrt(2) * factor for factor in (0.5, 1)),
        *(math.sqrt(2) + offset for offset in (-1, 1)),
        *(35.04, 171.62),  # The gamma function overflows in f32 and in f64.
    ]


@cache
def find_worst_angles(type_name):
    """Return for each binade a number that is almost a multiple of pi/2, by continued fractions."""
    info = np.finfo(TYPES[type_name][1])
    with mpmath.workprec(info.maxexp + 256):
        two_over_pi = Fraction(*(2 / mpmath.pi).as_integer_ratio())
    scales = (Fraction(2) ** (exponent - info.nmant) for exponent in range(info.maxexp))
    max_mantissa = 2 ** (info.nmant + 1) - 1
    return [
        float((two_over_pi * scale % 1).limit_denominator(max_mantissa).denominator * scale)
        for scale in scales
    ]


def _make_random_floats(rng, dtype, count):
    """Return a mixture of all magnitudes, common ranges, and the surroundings of thresholds."""
    info = np.finfo(dtype)
    offsets = 2.0 ** rng.uniform(-info.nmant - 2, -1, count) * rng.choice([1, -1], count)
    distributions = [
        2.0 ** rng.uniform(info.minexp - info.nmant, info.maxexp, count),
        2.0 ** rng.uniform(-info.nmant - 8, info.nmant + 8, count),
        1 + offsets,
        rng.choice(_collect_thresholds(dtype), count) * (1 + offsets),
        rng.integers(1, 400, count) / 2 * (1 + offsets),
        *(rng.uniform(0, limit, count) for limit in (1, 2, 6, 30, 180, 1100)),
    ]
    magnitudes = np.choose(rng.integers(0, len(distributions), count), distributions)
    return (magnitudes * rng.choice([1, 1, -1], count)).astype(dtype)


def _make_hard_angles(rng, type_name, count):
    multiples = np.rint(2.0 ** rng.uniform(0, 50, count)) * (math.pi / 2)
    return np.array([*find_worst_angles(type_name), *multiples], TYPES[type_name][1])


def _make_second_operands(rng, name, x):
    """Return operands that give results in the whole range of the type, and just beyond it."""
    info, count = np.finfo(x.dtype), len(x)
    if name in _POWERS:
        limit = info.nmant - info.minexp + 2
        result_exponents = rng.uniform(-limit, limit, count) * rng.choice([1, 1, 0.01], count)
        y = result_exponents / np.log2(abs(x.astype(np.float64)))
        y = np.where((x < 0) | (rng.random(count) < 0.1), np.rint(y), y)
    elif name == "rootn":
        y = 2.0 ** rng.uniform(0, rng.choice([3, 31], count)) * rng.choice([1, -1], count)
    else:
        y = x * rng.uniform(-2, 2, count) * 2.0 ** (rng.integers(-40, 40, count) * (x > 1))
    return np.where(rng.random(count) < 0.8, y, _make_random_floats(rng, x.dtype, count))


def make_dense_inputs(function, type_name, count, seed=0):
    """Return `count` random inputs that favour the hard cases of `function`, and the known ones."""
    dtype, rng = TYPES[type_name][1], np.random.default_rng(seed)
    with np.errstate(all="ignore"):
        x = _make_random_floats(rng, dtype, count)
        if type_name == "f16":
            x = np.concatenate([np.arange(2**16, dtype=np.uint16).view(dtype), x])
        elif function.name in _PERIODIC_FUNCTIONS:
            angles = _make_hard_angles(rng, type_name, count // 8)
            x = np.concatenate([x, angles, -angles])
        operands = [x]
        if function.operands != "f":
            y = _make_second_operands(rng, function.name, x)
            is_integer = function.operands == "fi"
            operands.append(np.nan_to_num(y).clip(-(2**31), 2**31 - 1) if is_integer else y)
            operands[1] = operands[1].astype(np.int32 if is_integer else dtype)
        # A signalling NaN would make the C library's pow(1, NaN) a NaN.
        operands[0] = np.where(np.isnan(x), np.nan, x).astype(dtype)
    order = rng.permutation(len(x))  # Rare arguments then share vectors with common ones.
    return _pad_to_full_vectors([array[order] for array in operands])
