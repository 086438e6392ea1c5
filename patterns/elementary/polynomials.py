"""Evaluates polynomials, whose coefficients are listed from the lowest power up."""

from collections.abc import Sequence

from .coefficients import get_coefficients
from .values import Format, Operand, Value, fma, multiply_add

_FUSED_TERM_COUNT = 2
_MIN_PAIRED_LENGTH = 10
"""A CPU overlaps shorter chains with those of the next iterations."""


def get_polynomial(name: str, format: Format, is_approximate: bool = False) -> tuple[float, ...]:
    """Return the coefficients of the polynomial `name`, or of its shorter form for `afn`."""
    return get_coefficients(name + "_afn" * is_approximate, format.bit_width)


def evaluate_polynomial(
    x: Value, coefficients: Sequence[Operand], fused_count: int = _FUSED_TERM_COUNT
) -> Value:
    """Use Horner's scheme. Only the lowest `fused_count` terms need the accuracy of `fma`."""
    total = x.make_constant(coefficients[-1])
    for power, coefficient in reversed(list(enumerate(coefficients[:-1]))):
        total = (fma if power < fused_count else multiply_add)(total, x, coefficient)
    return total


def evaluate_in_pairs(
    x: Value,
    coefficients: Sequence[Operand],
    level_count: int = 1,
    fused_count: int = _FUSED_TERM_COUNT,
) -> Value:
    """Use `level_count` levels of Estrin's scheme. Each halves the chain, for one more product."""
    if level_count == 0 or len(coefficients) <= 2:
        return evaluate_polynomial(x, coefficients, fused_count)
    pairs = [
        evaluate_polynomial(x, coefficients[start : start + 2], fused_count - start)
        for start in range(0, len(coefficients), 2)
    ]
    return evaluate_in_pairs(x * x, pairs, level_count - 1, (fused_count + 1) // 2)


def evaluate_in_stages(x: Value, coefficients: Sequence[Operand], horner_count: int) -> Value:
    """Evaluate a long polynomial in pairs, but its lowest terms in Horner's more accurate order."""
    if len(coefficients) < _MIN_PAIRED_LENGTH:
        return evaluate_polynomial(x, coefficients)
    high_terms = evaluate_in_pairs(x, coefficients[horner_count:], fused_count=0)
    return evaluate_polynomial(x, [*coefficients[:horner_count], high_terms])
