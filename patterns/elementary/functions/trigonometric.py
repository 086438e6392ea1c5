"""The sine, cosine and tangent, of angles in radians and in half turns."""

from math import inf, nan, pi

from ..coefficients import get_denominator
from ..constants import PI, split_constant
from ..polynomials import evaluate_in_pairs, evaluate_polynomial, get_polynomial
from ..tracing import Definition
from ..values import F64, Value, fma, limit_above, replace_rare, round_even, select
from .angles import Turns, is_huge, round_quotient, split_period, subtract_multiple


def get_sign_bit(x: Value) -> Value:
    return x.bits & x.format.sign_mask


def flip_sign(x: Value, sign_bit: Value) -> Value:
    return (x.bits ^ sign_bit).as_float()


def _keep_if_finite(result: Value, x: Value) -> Value:
    return select(abs(x) < inf, result, nan)


def _evaluate_sin(r: Value) -> Value:
    """Return the sine of an `r` in [-pi/2, pi/2]. It keeps an `r` of -0.0.

    Horner's scheme would round once more, and could then exceed 1.
    """
    square = r * r
    first, *rest = get_polynomial("sin", r.format)
    series = evaluate_in_pairs(square, rest, int(r.format is F64))
    return fma(fma(square, first, square * square * series), r, r)


def _compute_moderate_sincos(x: Value) -> tuple[Value, Value]:
    """The cosine of a remainder `r` is the sine of `pi/2 - |r|`, taken before `r` is rounded."""
    n, parity = round_quotient(x, PI)
    high, *low_words = split_period(PI, x.format)
    exact = fma(n, -high, x)
    multiple = -0.5 - flip_sign(n, get_sign_bit(exact))
    complement = subtract_multiple(high / 2 - abs(exact), multiple, low_words)
    sine = _evaluate_sin(subtract_multiple(exact, n, low_words))
    return flip_sign(sine, parity), flip_sign(_evaluate_sin(complement), parity)


def _compute_huge_sincos(x: Value) -> tuple[Value, Value]:
    turns = Turns.from_angle(x)
    sine, cosine = (
        _keep_if_finite(flip_sign(_evaluate_sin(remainder), parity), x)
        for remainder, parity in (turns.divide_by(0.5), turns.divide_by(0.5, offset=0.25))
    )
    return sine, cosine


def _compute_huge_sin(x: Value) -> Value:
    return _compute_huge_sincos(x)[0]


def _compute_huge_cos(x: Value) -> Value:
    return _compute_huge_sincos(x)[1]


def compute_sincos(x: Value) -> tuple[Value, ...]:
    return replace_rare(is_huge(x), _compute_moderate_sincos(x), _compute_huge_sincos, x)


def compute_sin(x: Value) -> Value:
    return replace_rare(is_huge(x), _compute_moderate_sincos(x)[0], _compute_huge_sin, x)


def compute_cos(x: Value) -> Value:
    return replace_rare(is_huge(x), _compute_moderate_sincos(x)[1], _compute_huge_cos, x)


def _evaluate_tan(r: Value, is_inverted: Value) -> Value:
    """Return the tangent of an `r` in [-pi/4, pi/4], or its reciprocal, with one division."""
    square = r * r
    numerator = fma(evaluate_polynomial(square, (0.0, *get_polynomial("tan", r.format)[1:])), r, r)
    denominator = evaluate_polynomial(square, get_denominator("tan", r.format.bit_width))
    return select(is_inverted, denominator, numerator) / select(is_inverted, numerator, denominator)


def _evaluate_shifted_tan(remainder: Value, parity: Value) -> Value:
    return flip_sign(_evaluate_tan(remainder, parity < 0), parity)


def _compute_huge_tan(x: Value) -> Value:
    return _keep_if_finite(_evaluate_shifted_tan(*Turns.from_angle(x).divide_by(0.25)), x)


def compute_tan(x: Value) -> Value:
    n, parity = round_quotient(x, PI / 2)
    remainder = subtract_multiple(x, n, split_period(PI / 2, x.format))
    return replace_rare(is_huge(x), _evaluate_shifted_tan(remainder, parity), _compute_huge_tan, x)


def _fold_half_turns(x: Value) -> tuple[Value, Value, Value]:
    """Return the distance from `x` to an integer, and the sign bits of its sine and cosine."""
    reduced = fma(round_even(x * 0.5), -2.0, x)
    distance = limit_above(abs(reduced), 1.0 - abs(reduced))
    sine_sign = get_sign_bit(select(distance.is_equal(0.0), x, reduced))
    return distance, sine_sign, get_sign_bit(0.5 - abs(reduced))


def compute_sinpi(x: Value) -> Value:
    distance, sine_sign, _ = _fold_half_turns(x)
    return _keep_if_finite(flip_sign(_evaluate_sin(distance * pi), sine_sign), x)


def compute_cospi(x: Value) -> Value:
    reduced = fma(round_even(x * 0.5), -2.0, x)
    return _keep_if_finite(_evaluate_sin((0.5 - abs(reduced)) * pi), x)


def compute_tanpi(x: Value) -> Value:
    distance, sine_sign, cosine_sign = _fold_half_turns(x)
    reduced = limit_above(distance, 0.5 - distance)
    high, low = split_constant(PI, x.format)
    magnitude = _evaluate_tan(fma(reduced, high, reduced * low), distance > 0.25)
    magnitude = select(reduced.is_equal(0.25), 1.0, magnitude)
    return _keep_if_finite(flip_sign(magnitude, sine_sign ^ cosine_sign), x)


FUNCTIONS: dict[str, Definition] = {
    "sin": compute_sin,
    "cos": compute_cos,
    "sincos": compute_sincos,
    "tan": compute_tan,
    "sinpi": compute_sinpi,
    "cospi": compute_cospi,
    "tanpi": compute_tanpi,
}
APPROXIMATIONS: dict[str, Definition] = {}
