"""The arcsine, arccosine and arctangents, in radians and in half turns.

Each is a multiple of pi/4, plus a multiple of an odd polynomial of a small argument.
"""

from math import inf, nan, pi

from ..constants import PI, get_float_bits, split_constant
from ..polynomials import evaluate_in_pairs, get_polynomial
from ..tracing import Definition
from ..values import F64, Value, copy_sign, fma, limit_above, replace_rare, select, sqrt

_TAN_EIGHTH_PI = 2**0.5 - 1
_RESCALING_EXPONENT = 60
"""More than the precision of any format, so that it makes every subnormal number normal."""


def _evaluate_odd_polynomial(name: str, z: Value, square: Value) -> Value:
    series = evaluate_in_pairs(square, get_polynomial(name, z.format), int(z.format is F64))
    return fma(z * square, series, z)


def _add_radians(base: Value | None, radians: Value, half_turn: float) -> Value:
    """Return `base + radians`, in the unit in which a half turn is `half_turn`: pi or 1."""
    if half_turn == pi:
        return radians if base is None else base + radians
    high, low = split_constant(1 / PI, radians.format)
    if base is None:
        return fma(radians, high, radians * low)
    return fma(radians, low, fma(radians, high, base))


def _reduce_asin(x: Value) -> tuple[Value, Value]:
    """Return whether `|x| > 1/2`, and then half the arccosine of `|x|`, or else its arcsine."""
    magnitude = abs(x)
    complement = fma(magnitude, -0.5, 0.5)
    z = limit_above(sqrt(complement), magnitude)
    square = limit_above(complement, x * x)
    return magnitude > 0.5, _evaluate_odd_polynomial("asin", z, square)


def compute_asin(x: Value, half_turn: float = pi) -> Value:
    is_steep, angle = _reduce_asin(x)
    if half_turn == pi:
        return copy_sign(select(is_steep, fma(angle, -2.0, pi / 2), angle), x)
    base = select(is_steep, x.make_constant(half_turn / 2), 0.0)
    return copy_sign(_add_radians(base, select(is_steep, angle * -2.0, angle), half_turn), x)


def compute_acos(x: Value, half_turn: float = pi) -> Value:
    is_steep, angle = _reduce_asin(x)
    doubled = _add_radians(None, angle + angle, half_turn)
    acute = select(
        is_steep, doubled, _add_radians(x.make_constant(half_turn / 2), -angle, half_turn)
    )
    # The absolute value also clears the sign of a NaN, which depends on the CPU.
    return abs(select(x < 0.0, x.make_constant(half_turn), 0.0) - acute)


def _evaluate_first_quadrant(y: Value, x: Value, half_turn: float) -> Value:
    """Return the angle of the point (x, y), after rotating it to within pi/8 of the x axis."""
    is_above_low_sector, is_high_sector = y > x * _TAN_EIGHTH_PI, y > x * (1 / _TAN_EIGHTH_PI)
    numerator = select(is_high_sector, 0.0, y) - select(is_above_low_sector, x, 0.0)
    z = numerator / (select(is_high_sector, 0.0, x) + select(is_above_low_sector, y, 0.0))
    octant = x.make_constant(half_turn / 4)
    base = select(is_above_low_sector, octant, 0.0) + select(is_high_sector, octant, 0.0)
    return _add_radians(base, _evaluate_odd_polynomial("atan", z, z * z), half_turn)


def compute_atan(x: Value, half_turn: float = pi) -> Value:
    return copy_sign(_evaluate_first_quadrant(abs(x), x.make_constant(1.0), half_turn), x)


def _evaluate_atan2(y: Value, x: Value, half_turn: float) -> Value:
    angle = _evaluate_first_quadrant(abs(y), abs(x), half_turn)
    return copy_sign(select(x.bits < 0, x.make_constant(half_turn), 0.0) - angle, y)


def _compute_rare_atan2(y: Value, x: Value, half_turn: float = pi) -> Value:
    """Move the point to a moderate distance. The origin counts as a point of the x axis."""
    total = abs(y) + abs(x)
    factor = select(total < 1.0, x.make_constant(2.0**_RESCALING_EXPONENT), 0.25)
    has_infinity = abs(y).is_equal(inf) | abs(x).is_equal(inf)

    def rescale(coordinate: Value) -> Value:
        direction = select(abs(coordinate).is_equal(inf), x.make_constant(1.0), 0.0)
        return select(has_infinity, copy_sign(direction, coordinate), coordinate * factor)

    moved_x = select(total.is_equal(0.0), copy_sign(1.0, x), rescale(x))
    return select(total.is_nan(), nan, _evaluate_atan2(rescale(y), moved_x, half_turn))


def _compute_rare_atan2pi(y: Value, x: Value) -> Value:
    return _compute_rare_atan2(y, x, 1.0)


def is_outside(x: Value, low: float) -> Value:
    """Return whether `x` is below the positive `low`, infinite or NaN, with one comparison."""
    offset = x.format.sign_mask - get_float_bits(inf, x.format)
    return x.bits + offset < get_float_bits(low, x.format) + offset


def compute_atan2(y: Value, x: Value, half_turn: float = pi) -> Value:
    is_rare = is_outside(abs(y) + abs(x), x.format.min_normal * 16)
    compute_rare = _compute_rare_atan2 if half_turn == pi else _compute_rare_atan2pi
    return replace_rare(is_rare, _evaluate_atan2(y, x, half_turn), compute_rare, y, x)


def compute_asinpi(x: Value) -> Value:
    return compute_asin(x, 1.0)


def compute_acospi(x: Value) -> Value:
    return compute_acos(x, 1.0)


def compute_atanpi(x: Value) -> Value:
    return compute_atan(x, 1.0)


def compute_atan2pi(y: Value, x: Value) -> Value:
    return compute_atan2(y, x, 1.0)


FUNCTIONS: dict[str, Definition] = {
    "asin": compute_asin,
    "acos": compute_acos,
    "atan": compute_atan,
    "atan2": compute_atan2,
    "asinpi": compute_asinpi,
    "acospi": compute_acospi,
    "atanpi": compute_atanpi,
    "atan2pi": compute_atan2pi,
}
APPROXIMATIONS: dict[str, Definition] = {}
