"""The powers and roots, as `exp(y * log(x))` with the logarithm in two words.

Before its last rounding, the error of a moderate result is below half an ULP. So a power that the
format can hold, such as `10 ** 3`, is exact.
"""

from fractions import Fraction
from math import inf, nan

from ..constants import LN2, split_constant
from ..polynomials import evaluate_in_stages, evaluate_polynomial, get_polynomial
from ..tracing import Definition
from ..values import F32, FORMATS, Value, copy_sign, fma, replace_rare, round_even, select
from .exponential import Reduction, scale_any, scale_normal
from .logarithm import Decomposition, is_not_positive_normal

LOG_SCALE = Fraction(3, 2)
"""With this factor, the logarithm's series is `3 * s + s**3 + ...`, whose start is exact."""
_PERIOD = LOG_SCALE * LN2
_LOW_EXPONENT_MASK = 1023


def evaluate_scaled_log(parts: Decomposition) -> tuple[Value, Value]:
    """Return `LOG_SCALE` times the logarithm, as a sum with about 10 more bits than the format."""
    f, shift = parts
    reciprocal = 1.0 / (f + 2.0)
    s = f * reciprocal
    s_low = fma(-s, f, fma(s, -2.0, f)) * reciprocal
    square, factor = s * s, fma(s, s, 3.0)
    series = evaluate_polynomial(square, get_polynomial("pow_log", f.format))
    factor_low = fma(square * square, series, fma(s, s, 3.0 - factor))
    derivative = fma(square, 3.0 if f.format is F32 else fma(square, 3.0, 3.0), 3.0)
    tail = fma(s, factor_low, s_low * derivative)
    head = fma(s, factor, tail)
    tail += fma(s, factor, -head)
    period_high, period_low = split_constant(-_PERIOD, f.format)
    high = fma(shift, period_high, head)
    return high, fma(shift, period_high, -high) + head + fma(shift, period_low, tail)


def _evaluate_power(
    parts: Decomposition, y: Value, y_low: Value | None = None
) -> tuple[Value, Reduction]:
    """Return the mantissa and the exponent of the power `y + y_low` of `parts`."""
    high, low = evaluate_scaled_log(parts)
    product = y * high
    product_low = fma(y, low, fma(y, high, -product))
    if y_low is not None:
        product_low = fma(y_low, high, product_low)
    reduction = Reduction.from_argument(product, _PERIOD, product_low)
    r, slope = reduction.remainder, float(1 / LOG_SCALE)
    head = fma(r, slope, 1.0)
    series = evaluate_in_stages(r, get_polynomial("pow_exp", r.format), 2)
    return head + fma(r, series, fma(r, slope, 1.0 - head)), reduction


def _compute_common_power(x: Value, y: Value, y_low: Value | None = None) -> tuple[Value, Value]:
    """Return whether `x` or its power is rare, and the power if neither is."""
    mantissa, reduction = _evaluate_power(Decomposition.from_normal(x), y, y_low)
    is_rare = is_not_positive_normal(x) | reduction.is_extreme()
    return is_rare, scale_normal(mantissa, reduction.shifted)


def _compute_any_power(x: Value, y: Value, y_low: Value | None = None) -> Value:
    """Return the power of `|x|`. It is NaN for the limits `0 ** 0`, `inf ** 0` and `1 ** inf`."""
    magnitude = abs(x)
    mantissa, reduction = _evaluate_power(Decomposition.from_positive(magnitude), y, y_low)
    limit = y * select(magnitude.is_equal(0.0), -inf, magnitude)
    is_finite = (magnitude > 0.0) & (magnitude < inf)
    return scale_any(mantissa, select(is_finite, reduction.shifted, limit))


def _compute_rare_pow(x: Value, y: Value) -> Value:
    is_integer, half = round_even(y).is_equal(y), y * 0.5
    power = select(abs(x).is_equal(1.0) & is_integer, 1.0, _compute_any_power(x, y))
    power = select(is_integer & ~round_even(half).is_equal(half), copy_sign(power, x), power)
    power = select((x < 0.0) & (x > -inf) & ~is_integer, nan, power)
    return select(x.is_equal(1.0) | y.is_equal(0.0), 1.0, power)


def compute_pow(x: Value, y: Value) -> Value:
    return replace_rare(*_compute_common_power(x, y), _compute_rare_pow, x, y)


def _compute_rare_powr(x: Value, y: Value) -> Value:
    return select(x < 0.0, nan, _compute_any_power(x, y))


def compute_powr(x: Value, y: Value) -> Value:
    return replace_rare(*_compute_common_power(x, y), _compute_rare_powr, x, y)


def _apply_odd_sign(magnitude: Value, x: Value, n: Value) -> Value:
    """Give `magnitude` the sign of `x` if `n` is odd."""
    bit_width = x.format.bit_width
    odd_sign = n.convert_to(FORMATS[f"i{bit_width}"], is_signed=False) << bit_width - 1
    return (magnitude.bits | x.bits & odd_sign).as_float()


def _is_inexact(y: Value) -> Value:
    """Return whether the conversion of an integer to `y` may have rounded it."""
    return abs(y) >= 2.0 ** (y.format.fraction_bits + 1)


def _compute_rare_pown(x: Value, n: Value) -> Value:
    y = n.convert_to(x.format)
    head, tail = (n & ~_LOW_EXPONENT_MASK, n & _LOW_EXPONENT_MASK)
    y_low = select(_is_inexact(y), head.convert_to(x.format) - y + tail.convert_to(x.format), 0.0)
    return select(y.is_equal(0.0), 1.0, _compute_any_power(x, y, y_low))


def compute_pown(x: Value, n: Value) -> Value:
    y = n.convert_to(x.format)
    is_rare, common = _compute_common_power(abs(x), y)
    if n.format.bit_width > x.format.fraction_bits:
        is_rare |= _is_inexact(y)
    return _apply_odd_sign(replace_rare(is_rare, common, _compute_rare_pown, x, n), x, n)


def _invert_degree(degree: Value) -> tuple[Value, Value]:
    reciprocal = 1.0 / degree
    return reciprocal, fma(-reciprocal, degree, 1.0) * reciprocal


def _compute_rare_root(x: Value, degree: Value) -> Value:
    return _compute_any_power(x, *_invert_degree(degree))


def compute_rootn(x: Value, n: Value) -> Value:
    degree = n.convert_to(x.format)
    is_rare, common = _compute_common_power(abs(x), *_invert_degree(degree))
    root = _apply_odd_sign(replace_rare(is_rare, common, _compute_rare_root, x, degree), x, n)
    is_even = (n & 1).is_equal(0)
    return select(degree.is_equal(0.0) | (x < 0.0) & is_even, nan, root)


FUNCTIONS: dict[str, Definition] = {
    "pow": compute_pow,
    "powr": compute_powr,
    "pown": compute_pown,
    "rootn": compute_rootn,
}
APPROXIMATIONS: dict[str, Definition] = {}
