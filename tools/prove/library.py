"""Provides the exact values, from mpmath, and ULP bounds of `math` and `amdgpu_lib` functions."""

from collections.abc import Callable
from functools import cache, lru_cache
from math import copysign, isfinite, ulp
from typing import NamedTuple

from xdsl.ir import Operation

from vdialects.amdgpu_lib.constant_evaluation import compute_exact_value
from vdialects.amdgpu_lib.functions import EXACT_BOUND, FUNCTIONS_BY_OP_NAME
from vdialects.upstream.types import get_element_type

# A `native_` function has no bound, under which any rule would hold. It gets that of `half_`.
_MAX_ULP_BOUND = 8192
_EQUIVALENT_OPS = {
    **{name: f"math.{name}" for name in "ceil copysign floor fma round sqrt trunc".split()},
    "divide": "arith.divf",
    "fabs": "math.absf",
    "fmax": "arith.maxnumf",
    "fmin": "arith.minnumf",
    "mad": "math.fma",
    "rint": "math.roundeven",
}


class LibraryFunction(NamedTuple):
    compute_exact: Callable[..., tuple[float, float]]
    """Returns the double nearest to the exact value, and the residual."""
    ulp_bound: float
    """The error bound in ULP, or 0 for a correctly rounded function."""
    equivalent_op: str | None
    """The name of an exactly specified op that computes the correctly rounded function."""


def is_library_op(name: str) -> bool:
    return name in FUNCTIONS_BY_OP_NAME


def find_library_function(op: Operation, result_index: int) -> LibraryFunction | None:
    if (function := FUNCTIONS_BY_OP_NAME.get(op.name)) is None:
        return None
    name, bound = (
        function.results[result_index],
        function.get_ulp_bound(get_element_type(op.results[result_index].type)),
    )
    ulp_bound = 0 if bound == EXACT_BOUND else min(bound, _MAX_ULP_BOUND)
    return LibraryFunction(_make_exact_function(name), ulp_bound, _EQUIVALENT_OPS.get(name))


@cache
def _make_exact_function(name: str) -> Callable[..., tuple[float, float]]:
    def compute_uncached(*operands: float) -> tuple[float, float]:
        exact_value = compute_exact_value(name, operands)
        nearest = float(exact_value)
        if isinstance(exact_value, float) or not isfinite(nearest):
            return nearest, 0
        if nearest == 0 and exact_value:
            sign = 1 if exact_value > 0 else -1
            return copysign(0, sign), copysign(ulp(0), sign)
        return nearest, float(exact_value - nearest)

    compute_cached = lru_cache(maxsize=1 << 20)(compute_uncached)

    def compute_exact(*operands: float) -> tuple[float, float]:
        # The cache would treat -0 and +0 as the same key.
        return (compute_cached if all(operands) else compute_uncached)(*operands)

    return compute_exact
