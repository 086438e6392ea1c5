"""Computes a trace on NumPy arrays, with the bits that its compiled code gives."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .tracing import Step, Trace
from .values import F32, F64, I1, I32, I64, Format

type Array = NDArray[Any]

DTYPES: dict[Format, Any] = {
    I1: np.bool_,
    I32: np.int32,
    I64: np.int64,
    F32: np.float32,
    F64: np.float64,
}


def _view_unsigned(x: Array) -> Array:
    return x.view(f"u{x.itemsize}")


def _shift_right_unsigned(x: Array, count: Array) -> Array:
    return _view_unsigned(x) >> _view_unsigned(count)


def _compute_scalar_fma(a: float, b: float, c: float) -> float:
    try:
        return math.fma(a, b, c)
    except ValueError:
        return math.nan
    except OverflowError:
        return math.copysign(math.inf, a * b + c)


def _compute_fma(a: Array, b: Array, c: Array) -> Array:
    if a.dtype == np.float64:
        return np.asarray(np.frompyfunc(_compute_scalar_fma, 3, 1)(a, b, c), np.float64)
    # The product is exact in f64. Rounding the sum to odd makes the second rounding harmless.
    product = a.astype(np.float64) * b
    total = product + c
    addend = total - product
    error = (product - (total - addend)) + (c - addend)
    is_adjusted = (abs(error) > 0) & (total.view(np.int64) & 1 == 0)
    odd_total = np.where(is_adjusted, np.nextafter(total, error * np.inf), total)
    return odd_total.astype(np.float32)


_COMPARISONS: dict[str, Callable[[Array, Array], Array]] = {
    **{kind + name: getattr(operator, name) for kind in "os" for name in ("lt", "le", "gt", "ge")},
    "oeq": operator.eq,
    "eq": operator.eq,
    "uno": lambda a, b: np.isnan(a) | np.isnan(b),
    "ult": lambda a, b: _view_unsigned(a) < _view_unsigned(b),
}
_NUMPY_FUNCTIONS = {
    "add": "addf addi",
    "subtract": "subf subi",
    "multiply": "mulf muli",
    "divide": "divf",
    "negative": "negf",
    "absolute": "absf",
    "bitwise_and": "andi",
    "bitwise_or": "ori",
    "bitwise_xor": "xori",
    "left_shift": "shli",
    "right_shift": "shrsi",
    "sqrt": "sqrt",
    "rint": "roundeven",
    "copysign": "copysign",
    "where": "select",
    "asarray": "extf truncf sitofp extsi trunci",
}
# The result of each is then converted to the step's format.
_OPERATIONS: dict[str, Callable[..., Array]] = {
    **{name: getattr(np, key) for key, names in _NUMPY_FUNCTIONS.items() for name in names.split()},
    **dict.fromkeys(("extui", "uitofp"), _view_unsigned),
    "shrui": _shift_right_unsigned,
    "fma": _compute_fma,
}


def _evaluate_branch(rare_trace: Trace, is_rare: Array, *operands: Array) -> list[Array]:
    is_rare, *lanes = np.broadcast_arrays(is_rare, *operands)
    result_count = len(rare_trace.results)
    results = [common.copy() for common in lanes[:result_count]]
    if is_rare.any():
        rare_results = evaluate_trace(rare_trace, *(x[is_rare] for x in lanes[result_count:]))
        for result, rare_result in zip(results, rare_results, strict=True):
            result[is_rare] = rare_result
    return results


def _evaluate_step(step: Step, operands: list[Any]) -> Array | list[Array]:
    dtype = DTYPES[step.format]
    match step.operation:
        case "constant":
            number = float.fromhex(step.attribute) if step.format.is_float else step.attribute
            return np.array([number]).astype(dtype)
        case "bitcast":
            return operands[0].view(dtype)
        case "cmpf" | "cmpi":
            return _COMPARISONS[step.attribute](*operands)
        case "branch":
            return _evaluate_branch(step.attribute, *operands)
        case "call":
            return evaluate_trace(step.attribute, *operands)[0]
        case "result":
            return operands[0][step.attribute]
        case _:
            return _OPERATIONS[step.operation](*operands).astype(dtype, copy=False)


def evaluate_trace(trace: Trace, *arguments: ArrayLike) -> list[Array]:
    """Return the results of `trace` for `arguments`, which are numbers or arrays of one shape."""
    values: list[Any] = []
    with np.errstate(all="ignore"):
        for step in trace.steps:
            if step.operation == "argument":
                index: int = step.attribute
                values.append(np.array(arguments[index], DTYPES[step.format], ndmin=1))
            else:
                values.append(_evaluate_step(step, [values[index] for index in step.operands]))
    return [values[index] for index in trace.results]
