"""The logarithms. Each splits its argument into `2**e * (1 + f)`, with `1 + f` near 1."""

from collections.abc import Callable
from math import inf, nan, sqrt
from typing import NamedTuple

from ..constants import LN2, LN10, get_float_bits, split_constant
from ..polynomials import evaluate_polynomial, get_polynomial
from ..tracing import Definition, make_approximations
from ..values import F32, Value, fma, replace_rare, select

_RESCALING_EXPONENT = 60
"""More than the precision of any format, so that it makes every subnormal number normal."""


class Decomposition(NamedTuple):
    """Holds `f` and `shift` in `x * 2**shift = 1 + f`, where `1 + f` lies in [√½, √2)."""

    f: Value
    shift: Value

    @staticmethod
    def from_normal(x: Value) -> Decomposition:
        """Decompose a positive normal number, exactly."""
        shift, power_bits = _find_shift(x)
        mantissa = (x.bits + power_bits - get_float_bits(1.0, x.format)).as_float()
        return Decomposition(mantissa - 1.0, shift)

    @staticmethod
    def from_positive(x: Value) -> Decomposition:
        """Decompose a positive finite number, exactly."""
        is_subnormal = x < x.format.min_normal
        f, shift = Decomposition.from_normal(select(is_subnormal, x * 2.0**_RESCALING_EXPONENT, x))
        return Decomposition(f, select(is_subnormal, shift + _RESCALING_EXPONENT, shift))

    @staticmethod
    def from_increment(x: Value) -> Decomposition:
        """Decompose `1 + x`, which is positive and below 2**(bias - 1). It keeps an `x` of -0.0."""
        shift, power_bits = _find_shift(x + 1.0)
        power = power_bits.as_float()
        return Decomposition(fma(x, power, -(1.0 - power)), shift)


def _find_shift(x: Value) -> tuple[Value, Value]:
    """Return the `shift` of `x` as a float, and the bits of `2**shift` if that is normal."""
    format, one_bits = x.format, get_float_bits(1.0, x.format)
    fraction_mask = (1 << format.fraction_bits) - 1
    difference = (get_float_bits(sqrt(0.5), format) + fraction_mask) - x.bits
    power_bits = (difference & ~fraction_mask) + one_bits
    if format is F32:
        return difference.shift_right_signed(format.fraction_bits).convert_to(F32), power_bits
    # AVX2 can neither shift i64 with its sign, nor convert it.
    biased = (difference ^ format.sign_mask) >> format.fraction_bits
    return (biased | get_float_bits(2.0**52, format)).as_float() - (2.0**52 + 2048), power_bits


def is_not_positive_normal(x: Value) -> Value:
    unit = 1 << x.format.fraction_bits
    return x.bits + unit < 2 * unit


def _evaluate_log1p(f: Value, is_approximate: bool) -> Value:
    """Return `log(1 + f)`. f64 uses `2 * atanh(s)`, since a polynomial in `f` would be long."""
    coefficients = get_polynomial("log", f.format, is_approximate)
    if f.format is F32:
        return fma(f * f, evaluate_polynomial(f, coefficients), f)
    s = f / (f + 2.0)
    square = s * s
    # With `2 * s = f - s * f`, the rounding of `s` affects only the smaller term.
    return fma(s, fma(square, evaluate_polynomial(square, coefficients), -f), f)


def evaluate_log(parts: Decomposition, is_approximate: bool = False) -> Value:
    return fma(parts.shift, -float(LN2), _evaluate_log1p(parts.f, is_approximate))


def _evaluate_log2(parts: Decomposition, is_approximate: bool = False) -> Value:
    f, shift = parts
    if f.format is F32:
        return fma(f, evaluate_polynomial(f, get_polynomial("log2", F32, is_approximate)), -shift)
    return fma(_evaluate_log1p(f, is_approximate), float(1 / LN2), -shift)


def _evaluate_log10(parts: Decomposition, is_approximate: bool = False) -> Value:
    high, low = split_constant(-LN2 / LN10, parts.f.format)
    tail = fma(_evaluate_log1p(parts.f, is_approximate), float(1 / LN10), parts.shift * low)
    return fma(parts.shift, high, tail)


def _compute_any_logarithm(evaluate: Callable[[Decomposition], Value], x: Value) -> Value:
    special = select(x.is_equal(0.0), -inf, select(x > 0.0, x, nan))
    return select((x > 0.0) & (x < inf), evaluate(Decomposition.from_positive(x)), special)


def _compute_rare_log(x: Value) -> Value:
    return _compute_any_logarithm(evaluate_log, x)


def _compute_rare_log2(x: Value) -> Value:
    return _compute_any_logarithm(_evaluate_log2, x)


def _compute_rare_log10(x: Value) -> Value:
    return _compute_any_logarithm(_evaluate_log10, x)


def compute_log(x: Value, is_approximate: bool = False) -> Value:
    common = evaluate_log(Decomposition.from_normal(x), is_approximate)
    return replace_rare(is_not_positive_normal(x), common, _compute_rare_log, x)


def compute_log2(x: Value, is_approximate: bool = False) -> Value:
    common = _evaluate_log2(Decomposition.from_normal(x), is_approximate)
    return replace_rare(is_not_positive_normal(x), common, _compute_rare_log2, x)


def compute_log10(x: Value, is_approximate: bool = False) -> Value:
    common = _evaluate_log10(Decomposition.from_normal(x), is_approximate)
    return replace_rare(is_not_positive_normal(x), common, _compute_rare_log10, x)


def compute_log1p(x: Value, is_approximate: bool = False) -> Value:
    """The rare arguments are those for which `1 + x` is huge, not positive, or NaN."""
    common = evaluate_log(Decomposition.from_increment(x), is_approximate)
    total = x + 1.0
    is_common = (total > 0.0) & (total < 2.0 ** (x.format.bias - 1))
    return replace_rare(~is_common, common, _compute_rare_log, total)


FUNCTIONS: dict[str, Definition] = {
    "log": compute_log,
    "log2": compute_log2,
    "log10": compute_log10,
    "log1p": compute_log1p,
}
APPROXIMATIONS = make_approximations(FUNCTIONS, *FUNCTIONS)
