"""The exponentials. Each splits its result into `2**n` and a polynomial of a small remainder."""

from fractions import Fraction
from math import inf, nan
from typing import NamedTuple

from ..constants import LN2, LN10, split_constant
from ..polynomials import evaluate_in_stages, evaluate_polynomial, get_polynomial
from ..tracing import Definition, make_approximations
from ..values import Format, Value, copy_sign, fma, limit_below, multiply_add, replace_rare, select

_RESCALING_EXPONENT = 60
"""More than the precision of any format, so that it covers the subnormal results."""


class Reduction(NamedTuple):
    """Holds `n` and `remainder` in `x = n * period + remainder`."""

    shifted: Value
    """`n` plus the format's `rounding_shift`, whose low bits are those of the integer."""
    n: Value
    remainder: Value

    @staticmethod
    def from_argument(
        x: Value, period: Fraction, low: Value | None = None, offset: int = 0
    ) -> Reduction:
        """Reduce `x + low`, and add `offset` to `shifted`. The remainder is rounded once."""
        shift = x.format.rounding_shift + offset
        shifted = x + shift if period == 1 else multiply_add(x, float(1 / period), shift)
        n = shifted - shift
        if period == 1 and low is None:
            return Reduction(shifted, n, x - n)
        period_high, period_low = split_constant(period, x.format)
        remainder = fma(n, -period_high, x)
        if low is not None:
            return Reduction(shifted, n, remainder + multiply_add(n, -period_low, low))
        return Reduction(shifted, n, multiply_add(n, -period_low, remainder))

    def is_extreme(self) -> Value:
        """Return whether `n` is NaN, or too large for `scale_normal`."""
        return ~(abs(self.n) <= self.n.format.bias - 2)


def scale_normal(mantissa: Value, shifted: Value) -> Value:
    """Return `mantissa * 2**n` for the `shifted` of a `Reduction`, if the result is normal."""
    return (mantissa.bits + (shifted.bits << mantissa.format.fraction_bits)).as_float()


def scale_any(mantissa: Value, shifted: Value) -> Value:
    """Like `scale_normal` for any `n`. Beyond the range of the result, `mantissa` is ignored."""
    format = mantissa.format
    n = shifted - format.rounding_shift
    is_negative = n < 0.0
    factor = select(
        is_negative, n.make_constant(2.0**-_RESCALING_EXPONENT), 2.0**_RESCALING_EXPONENT
    )
    scaled = scale_normal(mantissa, shifted - copy_sign(_RESCALING_EXPONENT, n)) * factor
    limit = select(is_negative, 0.0, select(n.is_nan(), n.make_constant(nan), inf))
    return select(abs(n) <= format.bias - 2 + _RESCALING_EXPONENT, scaled, limit)


def _get_exponent_offset(format: Format) -> int:
    """Return the `k` for which the exponent field `n + k` is 0 only where the result is."""
    return format.bias + format.fraction_bits + 1


def _compute_large_exponential(mantissa: Value, shifted: Value) -> Value:
    offset = _get_exponent_offset(mantissa.format)
    return scale_any(mantissa * 2.0 ** (offset - mantissa.format.bias), shifted - offset)


def _compute_exponential(name: str, period: Fraction, x: Value, is_approximate: bool) -> Value:
    """Multiply a scaled polynomial by a normal power of 2, which also gives the subnormal results.

    So no negative argument is rare. They are common in a softmax.
    """
    format, offset = x.format, _get_exponent_offset(x.format)
    clamped = limit_below(x, float(-offset * period))
    shifted, _, remainder = Reduction.from_argument(clamped, period, offset=offset)
    coefficients = get_polynomial(name, format, is_approximate)
    scaled = [coefficient * 2.0 ** (format.bias - offset) for coefficient in coefficients]
    mantissa = evaluate_in_stages(remainder, scaled, 2)
    common = mantissa * (shifted.bits << format.fraction_bits).as_float()
    is_common = x <= float((2 * format.bias - offset) * period)
    return replace_rare(~is_common, common, _compute_large_exponential, mantissa, shifted)


def compute_exp(x: Value, is_approximate: bool = False) -> Value:
    return _compute_exponential("exp", LN2, x, is_approximate)


def compute_exp2(x: Value, is_approximate: bool = False) -> Value:
    return _compute_exponential("exp2", Fraction(1), x, is_approximate)


def compute_exp10(x: Value, is_approximate: bool = False) -> Value:
    return _compute_exponential("exp10", LN2 / LN10, x, is_approximate)


def compute_scaled_exp(x: Value, exponent: int = 0) -> Value:
    """Return `exp(x) * 2**exponent` without a branch, for rare paths."""
    shifted, _, remainder = Reduction.from_argument(x, LN2)
    mantissa = evaluate_polynomial(remainder, get_polynomial("exp", x.format))
    return scale_any(mantissa, shifted + exponent if exponent else shifted)


def evaluate_reduced_expm1(remainder: Value) -> Value:
    """Return `expm1(remainder)`, for the remainder of a `Reduction` by `LN2`."""
    polynomial = evaluate_in_stages(remainder, get_polynomial("expm1", remainder.format), 1)
    return fma(remainder * remainder, polynomial, remainder)


def _compute_large_expm1(reduced: Value, shifted: Value) -> Value:
    return scale_any(reduced + 1.0, shifted)


def compute_expm1(x: Value) -> Value:
    """Return `2**n * expm1(remainder) + (2**n - 1)`. Below -64, the result rounds to -1."""
    shifted, n, remainder = Reduction.from_argument(limit_below(x, -64.0), LN2)
    reduced = evaluate_reduced_expm1(remainder)
    power = scale_normal(x.make_constant(1.0), shifted)
    common = fma(power, reduced, power - 1.0)
    signed = (common.bits | x.bits & x.format.sign_mask).as_float()  # For -0.0.
    return replace_rare(~(n <= x.format.bias), signed, _compute_large_expm1, reduced, shifted)


FUNCTIONS: dict[str, Definition] = {
    "exp": compute_exp,
    "exp2": compute_exp2,
    "exp10": compute_exp10,
    "expm1": compute_expm1,
}
APPROXIMATIONS = make_approximations(FUNCTIONS, "exp", "exp2", "exp10")
