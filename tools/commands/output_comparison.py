"""Compares the outputs of an optimised program with those of the unoptimised one."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from vdialects.errors import VdError

from ..runtime.function import Array


@dataclass(frozen=True, order=True)
class Tolerance:
    relative: float
    """The allowed error, relative to an element's magnitude plus its array's mean magnitude."""
    reason: str


def find_mismatches(actual: Array, expected: Array, tolerance: Tolerance | None = None) -> Array:
    """Return the mask of elements where `actual` differs from `expected`. All NaNs are equal."""
    bits_dtype = f"u{actual.itemsize}"
    mismatches = actual.view(bits_dtype) != expected.view(bits_dtype)
    if actual.dtype.kind != "f" or not mismatches.any():
        return mismatches
    mismatches &= ~(np.isnan(actual) & np.isnan(expected))
    is_finite = np.isfinite(expected)
    if tolerance is not None and is_finite.any():
        magnitude = np.abs(expected, dtype=np.float64)
        with np.errstate(all="ignore"):
            mean = (magnitude[is_finite] / magnitude[is_finite].size).sum()
            absolute_tolerance = tolerance.relative * magnitude + tolerance.relative * mean
            mismatches &= ~(
                is_finite & (np.abs(actual.astype(np.float64) - expected) <= absolute_tolerance)
            )
    return mismatches


def describe_first_mismatch(
    name: str, actual: Any, expected: Any, tolerance: Tolerance | None
) -> str | None:
    """Describe the first element of output `name` that differs, or return None if all match."""
    if actual.shape != expected.shape:
        return f"{name} has the shape {actual.shape}, but unoptimised {expected.shape}"
    mismatches = find_mismatches(actual, expected, tolerance)
    if not mismatches.any():
        return None
    first_index = tuple(
        map(int, cast(Any, np).unravel_index(mismatches.argmax(), mismatches.shape))
    )
    return (
        f"{name}{list(first_index) or ''} is {actual[first_index]}, but unoptimised "
        f"{expected[first_index]} "
        f"({mismatches.sum()} of {mismatches.size} elements differ)"
    )


def check_outputs(
    actual: Mapping[str, Array],
    expected: Mapping[str, Array],
    tolerances: Mapping[str, Tolerance | None],
) -> str:
    """Return a summary of how `actual` agrees with `expected`, or raise `VdError` on a mismatch."""
    if not expected:
        raise VdError("nothing to check: the function returns nothing and writes to no argument")
    for name in expected:
        if reason := describe_first_mismatch(name, actual[name], expected[name], tolerances[name]):
            raise VdError(f"check failed: {reason}")
    inexact = {
        name: tolerance
        for name in expected
        if (tolerance := tolerances[name]) and find_mismatches(actual[name], expected[name]).any()
    }
    if not inexact:
        return "the same bits as the unoptimised program"
    max_tolerance = max(inexact.values())
    summary = (
        f"within {max_tolerance.relative:.1e} of the unoptimised program ({max_tolerance.reason})"
    )
    if len(inexact) == len(expected):
        return summary
    return f"{summary} in {', '.join(inexact)}, and the same bits in the other outputs"
