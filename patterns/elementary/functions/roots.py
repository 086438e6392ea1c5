"""The cube root and the hypotenuse."""

from math import inf, nan

from ..constants import get_float_bits
from ..polynomials import evaluate_in_pairs, get_polynomial
from ..tracing import Definition, make_approximations
from ..values import F32, F64, Value, fma, replace_rare, select, sqrt
from .inverse_trigonometric import is_outside

MAX_CBRT_RESIDUAL = 0.11
_LOGARITHM_OFFSET = 0.07
"""Centres the error of reading a float's bits as its logarithm."""
_RESCALING_EXPONENTS = {F32: 90, F64: 600}
"""Multiples of 3. The square of any number so scaled towards 1 is normal and finite."""


def _estimate_reciprocal_cbrt(magnitude: Value) -> Value:
    """Divide the bits by -3, for an error of 3.5%. The result is short, so its square is exact."""
    format = magnitude.format
    half_width = format.bit_width // 2
    third = (magnitude.bits >> half_width) * ((1 << half_width) // 3)
    start = get_float_bits(1.0, format) * 4 // 3 - int(_LOGARITHM_OFFSET * 2**format.fraction_bits)
    return ((start - third) & -(1 << format.fraction_bits // 2 + 1)).as_float()


def _evaluate_cbrt(x: Value, is_approximate: bool = False) -> tuple[Value, Value]:
    """Return the root `x * y**2 * (1 - e)**(-2/3)` and the residual `e = 1 - |x| * y**3`."""
    y = _estimate_reciprocal_cbrt(abs(x))
    estimate = x * (y * y)
    residual = fma(-abs(estimate), y, 1.0)
    coefficients = get_polynomial("cbrt", x.format, is_approximate)
    series = evaluate_in_pairs(residual, coefficients, int(x.format is F64))
    return fma(estimate * residual, series, estimate), residual


def _compute_rare_cbrt(x: Value) -> Value:
    exponent = _RESCALING_EXPONENTS[x.format]
    root = _evaluate_cbrt(x * 2.0**exponent)[0] * 2.0 ** (-exponent // 3)
    return select(abs(x) < 1.0, root, select(x.is_nan(), nan, x))


def compute_cbrt(x: Value, is_approximate: bool = False) -> Value:
    """The estimate fails only for zero, a subnormal number, an infinity and NaN."""
    root, residual = _evaluate_cbrt(x, is_approximate)
    return replace_rare(~(abs(residual) <= MAX_CBRT_RESIDUAL), root, _compute_rare_cbrt, x)


def _compute_rare_hypot(x: Value, y: Value) -> Value:
    is_small, power = abs(x) + abs(y) < 1.0, x.make_constant(2.0 ** _RESCALING_EXPONENTS[x.format])
    factor = select(is_small, power, 1.0 / power)
    scaled_x, scaled_y = x * factor, y * factor
    length = sqrt(fma(scaled_x, scaled_x, scaled_y * scaled_y)) / factor
    has_infinity = abs(x).is_equal(inf) | abs(y).is_equal(inf)
    return select(has_infinity, inf, select(length.is_nan(), nan, length))


def compute_hypot(x: Value, y: Value) -> Value:
    total = fma(x, x, y * y)
    is_rare = is_outside(total, x.format.min_normal * 16)
    return replace_rare(is_rare, sqrt(total), _compute_rare_hypot, x, y)


FUNCTIONS: dict[str, Definition] = {"cbrt": compute_cbrt, "hypot": compute_hypot}
APPROXIMATIONS = make_approximations(FUNCTIONS, "cbrt")
