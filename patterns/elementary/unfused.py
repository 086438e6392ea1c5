"""Adapts a trace to a CPU without fused multiply-add, where the C library's `fma` is very slow.

The results keep their bounds, but some differ in their last bits from those of other CPUs.
"""

from dataclasses import replace
from functools import cache
from math import inf

from .tracing import Step, Trace, trace_function
from .values import F32, F64, IS_FUSION_OPTIONAL, Value, select

_LOW_BIT_COUNT = 27


def _split_in_halves(x: Value) -> tuple[Value, Value]:
    """Return two numbers of 26 bits whose sum is the f64 `x`. Their products are exact."""
    high = (x.bits + (1 << _LOW_BIT_COUNT - 1) & -1 << _LOW_BIT_COUNT).as_float()
    return high, x - high


def _compute_multiply_add(a: Value, b: Value, c: Value) -> Value:
    return a * b + c


def _compute_fma(a: Value, b: Value, c: Value) -> Value:
    """Return `a * b + c` from the exact product. Only near a tie may it round the other way."""
    if a.format is F32:
        return (a.convert_to(F64) * b.convert_to(F64) + c.convert_to(F64)).convert_to(F32)
    (a_high, a_low), (b_high, b_low) = _split_in_halves(a), _split_in_halves(b)
    product = a * b
    product_low = a_high * b_high - product + (a_high * b_low + a_low * b_high) + a_low * b_low
    total = product + c
    addend = total - product
    excess = (total - addend - product) + (addend - c)  # Never -0.0, so zeros keep their sign.
    result = total - (excess - product_low)
    return select(abs(result) < inf, result, total)  # The errors mean nothing after an overflow.


def _remove_from_step(step: Step) -> Step:
    if step.operation == "branch":
        return step._replace(attribute=remove_fma(step.attribute))
    if step.operation != "fma":
        return step
    definition = _compute_multiply_add if step.attribute == IS_FUSION_OPTIONAL else _compute_fma
    return step._replace(operation="call", attribute=trace_function(definition, *[step.format] * 3))


@cache
def remove_fma(trace: Trace) -> Trace:
    """Return `trace` with a `call` of unfused operations in place of each `fma`."""
    return replace(trace, steps=tuple(map(_remove_from_step, trace.steps)))
