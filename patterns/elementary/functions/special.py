"""The error functions and the gamma function."""

from decimal import Context
from fractions import Fraction
from math import inf, nan, pi

from ..coefficients import get_denominator
from ..constants import LN2, PI, split_constant
from ..polynomials import evaluate_in_pairs, evaluate_in_stages, evaluate_polynomial, get_polynomial
from ..tracing import Definition, make_approximations
from ..values import F32, F64, Value, copy_sign, fma, limit_above, replace_rare, round_even, select
from .angles import add_exactly
from .exponential import Reduction, evaluate_reduced_expm1, scale_any, scale_normal
from .logarithm import Decomposition
from .power import LOG_SCALE, evaluate_scaled_log

ERF_LIMITS = {32: 4.0, 64: 6.0}
"""By bit width, where `erf` rounds to 1."""
ERFC_LIMITS = {32: 10.1, 64: 27.3}
"""By bit width, where `erfc` rounds to 0."""
_NORMAL_GAUSSIAN_LIMITS = {32: 9.25, 64: 26.5}
GAMMA_LIMIT = 200.0
"""Beyond this magnitude, the gamma function overflows or underflows."""
_DECIMALS = Context(prec=40)
_LOG_TWO_PI = Fraction(_DECIMALS.ln(_DECIMALS.divide(2 * PI.numerator, PI.denominator)))
_HALF_LOG_TWO_PI = split_constant(_LOG_TWO_PI / 2, F64)


def get_erf_root_degree(bit_width: int, is_approximate: bool) -> int:
    """Return the `k` of `compute_erf` that needs the fewest operations."""
    return 8 if bit_width == 32 and not is_approximate else 4


def _evaluate_rational(name: str, x: Value, is_approximate: bool = False) -> Value:
    name += "_afn" * is_approximate
    denominator = evaluate_polynomial(x, get_denominator(name, x.format.bit_width))
    return evaluate_polynomial(x, get_polynomial(name, x.format)) / denominator


def compute_erf(x: Value, is_approximate: bool = False) -> Value:
    """Approximate `h = k * (1 - erfc ** (1 / k))`, which is smoother, and halve `k` down to 1.

    The steps keep the relative accuracy near 0, damp the error near 1, and never exceed 1.
    """
    a = limit_above(abs(x), ERF_LIMITS[x.format.bit_width])
    if x.format is F32:
        h = fma(a, evaluate_polynomial(a, get_polynomial("erf", F32, is_approximate)), a)
    else:
        h = fma(a, _evaluate_rational("erf", a, is_approximate), a)
    degree = get_erf_root_degree(x.format.bit_width, is_approximate)
    while degree > 1:
        h = fma(h * (-0.5 / degree), h, h)
        degree //= 2
    return copy_sign(h, x)


def _evaluate_exp(high: Value, low: Value) -> tuple[Value, Value]:
    """Return the operands of `scale_normal` or `scale_any` for `exp(high + low)`."""
    shifted, _, remainder = Reduction.from_argument(high, LN2, low)
    return evaluate_reduced_expm1(remainder) + 1.0, shifted


def _evaluate_gaussian(a: Value) -> tuple[Value, Value]:
    square = a * a
    if a.format is F32:  # The shorter polynomial of `exp` would cost another ULP.
        return _evaluate_exp(-square, fma(-a, a, square))
    shifted, _, remainder = Reduction.from_argument(-square, LN2, fma(-a, a, square))
    return evaluate_in_stages(remainder, get_polynomial("exp", F64), 2), shifted


def _evaluate_erfc_divisor(a: Value) -> Value:
    """Return `exp(-a**2) / erfc(a)`, whose slope tends to the square root of pi."""
    numerator, denominator = (
        evaluate_in_pairs(a, coefficients, int(a.format is F64))
        for coefficients in (
            get_polynomial("erfc", a.format),
            get_denominator("erfc", a.format.bit_width),
        )
    )
    return fma(a, pi**0.5, fma(-a, numerator / denominator, 1.0))


def _compute_tiny_erfc(x: Value) -> Value:
    a = limit_above(x, ERFC_LIMITS[x.format.bit_width])
    return select(x.is_nan(), nan, scale_any(*_evaluate_gaussian(a)) / _evaluate_erfc_divisor(a))


def compute_erfc(x: Value) -> Value:
    limit = _NORMAL_GAUSSIAN_LIMITS[x.format.bit_width]
    a = limit_above(abs(x), limit)
    tail = scale_normal(*_evaluate_gaussian(a)) / _evaluate_erfc_divisor(a)
    return replace_rare(~(x <= limit), select(x < 0.0, 2.0 - tail, tail), _compute_tiny_erfc, x)


def _evaluate_log(parts: Decomposition) -> tuple[Value, Value]:
    """Return the logarithm as a sum of two words."""
    scaled_high, scaled_low = evaluate_scaled_log(parts)
    high = scaled_high * float(1 / LOG_SCALE)
    return high, (fma(high, -float(LOG_SCALE), scaled_high) + scaled_low) * float(1 / LOG_SCALE)


def _add_words(first: tuple[Value, Value], *terms: Value) -> tuple[Value, Value]:
    high, low = first
    for term in terms:
        high, error = add_exactly(high, term)
        low += error
    return high, low


def _compute_wide_tgamma(x: Value) -> Value:
    """Return the exponential of Stirling's formula for `z >= 1`, summed in two words.

    For `a = |x| < 1`, `z` is `1 + a` and `gamma(a) = gamma(z) / a`. For a negative `x` at a
    distance `d` from an integer, `|gamma(x)| = 1 / (gamma(1 + a) * d * sinc(d))`.
    """
    a = limit_above(abs(x), GAMMA_LIMIT)
    is_small, is_negative = a < 1.0, x < 0.0
    z = select(is_small, a + 1.0, a)
    # The rounding error of `z`, times a line that is near the derivative of log(gamma).
    rounding = select(is_small, (a - (z - 1.0)) * (a - 0.5), 0.0)
    power = z + select(is_negative & ~is_small, x.make_constant(0.5), -0.5)
    power_low = select(is_negative & ~is_small, z - (power - 0.5), 0.0)
    log_high, log_low = _evaluate_log(Decomposition.from_normal(z))
    product = power * log_high
    product_low = fma(power_low, log_high, fma(power, log_low, fma(power, log_high, -product)))
    distance = abs(a - round_even(a))
    square = distance * distance
    log_sinc = square * evaluate_polynomial(square, get_polynomial("log_sinc", F64))
    reciprocal = 1.0 / z
    high, low = _add_words(
        (product, product_low + rounding + _HALF_LOG_TWO_PI[1]),
        -z,
        x.make_constant(_HALF_LOG_TWO_PI[0]),
        reciprocal * _evaluate_rational("stirling", reciprocal),
        select(is_negative, log_sinc, 0.0),
    )
    divisor = select(is_negative, distance, select(is_small, a, 1.0))
    divisor_high, divisor_low = _evaluate_log(Decomposition.from_positive(divisor))
    high, low = select(is_negative, -high, high), select(is_negative, -low, low)
    magnitude = scale_any(*_evaluate_exp(*_add_words((high, low - divisor_low), -divisor_high)))
    # Rounding makes the factorials up to 18! exact.
    magnitude = select(distance.is_equal(0.0), round_even(magnitude), magnitude)
    is_in_odd_interval = is_negative & (x < round_even(x * 0.5) * 2.0)
    result = select(is_in_odd_interval, -magnitude, magnitude)
    is_undefined = x.is_nan() | is_negative & round_even(x).is_equal(x)
    result = select(is_negative & a.is_equal(GAMMA_LIMIT), copy_sign(0.0, result), result)
    return select(is_undefined, nan, select(x.is_equal(0.0), copy_sign(inf, x), result))


def compute_tgamma(x: Value) -> Value:
    return _compute_wide_tgamma(x.convert_to(F64)).convert_to(x.format)


FUNCTIONS: dict[str, Definition] = {
    "erf": compute_erf,
    "erfc": compute_erfc,
    "tgamma": compute_tgamma,
}
APPROXIMATIONS = make_approximations(FUNCTIONS, "erf")
