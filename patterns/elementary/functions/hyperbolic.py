"""The hyperbolic functions, by their addition theorems, and their inverses, by logarithms."""

from math import inf, nan

from ..constants import LN2, get_float_bits
from ..polynomials import evaluate_polynomial, get_polynomial
from ..tracing import Definition, make_approximations
from ..values import Value, copy_sign, fma, limit_above, replace_rare, select, sqrt
from .exponential import Reduction, compute_scaled_exp
from .logarithm import Decomposition, evaluate_log

_TANH_LIMIT = 20.0
"""From here on, the result rounds to 1."""


def _apply_sign(magnitude: Value, x: Value) -> Value:
    """Like `copy_sign`, in one operation less, for a `magnitude` whose sign bit is clear."""
    return (magnitude.bits | x.bits & x.format.sign_mask).as_float()


def _evaluate_odd(name: str, x: Value, is_approximate: bool = False) -> Value:
    square, coefficients = x * x, get_polynomial(name, x.format, is_approximate)
    return fma(x * square, evaluate_polynomial(square, coefficients), x)


def _add_angles(reduction: Reduction, *, is_sinh: bool) -> Value:
    """Return `sinh` or `cosh` of `n * ln(2) + r`, from `(2**n ± 2**-n) / 2` and polynomials."""
    r, format = reduction.remainder, reduction.remainder.format
    exponent, half = reduction.shifted.bits << format.fraction_bits, get_float_bits(0.5, format)
    rising, falling = (half + exponent).as_float(), (half - exponent).as_float()
    sinh, cosh = rising - falling, rising + falling
    value, slope = (sinh, cosh) if is_sinh else (cosh, sinh)
    square = r * r
    even = square * evaluate_polynomial(square, get_polynomial("cosh", format))
    return fma(value, even, fma(slope, _evaluate_odd("sinh", r), value))


def _compute_large_cosh(x: Value) -> Value:
    return compute_scaled_exp(abs(x), -1)


def _compute_large_sinh(x: Value) -> Value:
    return copy_sign(_compute_large_cosh(x), x)


def compute_sinh(x: Value) -> Value:
    reduction = Reduction.from_argument(abs(x), LN2)
    common = _apply_sign(_add_angles(reduction, is_sinh=True), x)
    return replace_rare(~(reduction.n <= x.format.bias - 2), common, _compute_large_sinh, x)


def compute_cosh(x: Value) -> Value:
    reduction = Reduction.from_argument(x, LN2)
    common = _add_angles(reduction, is_sinh=False)
    return replace_rare(reduction.is_extreme(), common, _compute_large_cosh, x)


def compute_tanh(x: Value, is_approximate: bool = False) -> Value:
    """Return `(a + b * t) / (b + a * t)`, where `a / b` is `tanh(n * ln(2) / 2)`, `t` `tanh(r)`.

    `a * a` is near the result, so only the small difference from it has the quotient's errors.
    """
    magnitude, format = limit_above(abs(x), _TANH_LIMIT), x.format
    shift = format.rounding_shift + format.bias
    shifted = fma(magnitude, -float(2 / LN2), shift)
    t = _evaluate_odd("tanh", fma(shifted - shift, float(LN2 / 2), magnitude), is_approximate)
    power = (shifted.bits << format.fraction_bits).as_float()
    a, b = 1.0 - power, 1.0 + power
    estimate = a * a
    difference = fma(fma(-estimate, a, b), t, fma(-estimate, b, a)) / fma(a, t, b)
    return copy_sign(estimate + difference, x)


def _get_square_limit(x: Value) -> float:
    return 2.0 ** (x.format.bias // 2)


def _compute_rare_acosh(x: Value) -> Value:
    f, shift = Decomposition.from_normal(x)
    return select(x > 1.0, select(x < inf, evaluate_log(Decomposition(f, shift - 1.0)), x), nan)


def _compute_rare_asinh(x: Value) -> Value:
    return copy_sign(_compute_rare_acosh(abs(x)), x)


def _compute_rare_atanh(x: Value) -> Value:
    return select(abs(x).is_equal(1.0), copy_sign(inf, x), nan)


def compute_asinh(x: Value, is_approximate: bool = False) -> Value:
    """Return `log1p(|x| + sqrt(1 + x * x) - 1)`, with a Newton step against the cancellation."""
    magnitude, root = abs(x), sqrt(fma(x, x, 1.0))
    residual = fma(x, x, fma(-root, root, 1.0))
    # This is `0.5 / root`: exactly at 1, where it matters, and within 13% elsewhere.
    slope = (get_float_bits(0.5, x.format) + get_float_bits(1.0, x.format) - root.bits).as_float()
    parts = Decomposition.from_increment(magnitude + fma(residual, slope, root - 1.0))
    common = _apply_sign(evaluate_log(parts, is_approximate), x)
    return replace_rare(~(magnitude < _get_square_limit(x)), common, _compute_rare_asinh, x)


def compute_acosh(x: Value, is_approximate: bool = False) -> Value:
    parts = Decomposition.from_increment(x - 1.0 + sqrt(fma(x, x, -1.0)))
    is_common = (x >= 1.0) & (x < _get_square_limit(x))
    return replace_rare(~is_common, evaluate_log(parts, is_approximate), _compute_rare_acosh, x)


def compute_atanh(x: Value, is_approximate: bool = False) -> Value:
    magnitude = abs(x)
    parts = Decomposition.from_increment(magnitude / fma(magnitude, -0.5, 0.5))
    common = evaluate_log(parts, is_approximate) * copy_sign(0.5, x)
    return replace_rare(~(magnitude < 1.0), common, _compute_rare_atanh, x)


FUNCTIONS: dict[str, Definition] = {
    "sinh": compute_sinh,
    "cosh": compute_cosh,
    "tanh": compute_tanh,
    "asinh": compute_asinh,
    "acosh": compute_acosh,
    "atanh": compute_atanh,
}
APPROXIMATIONS = make_approximations(FUNCTIONS, "tanh", "asinh", "acosh", "atanh")
