"""Exact evaluation of library functions: OpenCL's edge cases, and mpmath for all other inputs."""

# pyright: reportUnknownLambdaType=false, reportUnknownArgumentType=false, reportUnknownVariableType=false

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import copysign, inf, isfinite, isinf, isnan, nan
from typing import Any

import mpmath
from xdsl.dialects.builtin import bf16, f16, f32, f64
from xdsl.ir import Attribute

Real = Any
"""A Python float where the result is prescribed, or else an mpmath number."""

_mp: Any = mpmath.MPContext()
_mp.prec = 192
_GUARD_BITS = 32


@dataclass(frozen=True)
class FloatFormat:
    """Describes an IEEE 754 binary format. `precision` includes the implicit bit."""

    precision: int
    max_exponent: int

    @property
    def min_normal(self) -> float:
        return math.ldexp(1, 1 - self.max_exponent)

    def get_ulp_exponent(self, value: Real) -> int:
        """Return the base-2 exponent of one ULP at `value`."""
        exponent = _mp.frexp(value)[1] - 1 if value else -self.max_exponent
        return min(max(exponent, 1 - self.max_exponent), self.max_exponent) + 1 - self.precision

    def round_value(self, value: Real) -> float:
        """Round `value` to the nearest number of this format, with ties to even."""
        if isinstance(value, float) and (not value or not isfinite(value)):
            return value
        sign, mantissa, exponent, bit_count = _mp.convert(value)._mpf_
        ulp_exponent = self.get_ulp_exponent(value)
        if exponent + bit_count > self.max_exponent + 1:
            return -inf if sign else inf
        if exponent < ulp_exponent:
            shift = min(ulp_exponent - exponent, bit_count + 2)
            mantissa, remainder = divmod(int(mantissa), 1 << shift)
            half = 1 << shift - 1
            mantissa += remainder > half or (remainder == half and mantissa & 1)
            exponent = ulp_exponent
        overflows = exponent + int(mantissa).bit_length() > self.max_exponent + 1
        return copysign(inf if overflows else math.ldexp(mantissa, exponent), -sign + 0.5)

    def compute_ulp_error(self, result: float, exact: Real) -> float:
        """Return the distance in ULP from `result` to `exact`.

        It is infinite if a NaN, the sign, or a prescribed zero or infinity does not match.
        """
        rounded = self.round_value(exact)
        if isnan(result) or isnan(rounded):
            return 0.0 if isnan(result) and isnan(rounded) else inf
        if copysign(1, result) != copysign(1, rounded):
            return inf
        if isinstance(exact, float) and (not exact or isinf(exact)):
            return 0.0 if result == exact else inf
        # An overflow counts as the next power of two above the largest finite number.
        overflow_value = _mp.ldexp(1, self.max_exponent + 1)
        distance = min(abs(_mp.mpf(result)), overflow_value) - min(
            abs(_mp.convert(exact)), overflow_value
        )
        return float(abs(_mp.ldexp(distance, -self.get_ulp_exponent(exact))))


FLOAT_FORMATS: dict[Attribute, FloatFormat] = {
    f16: FloatFormat(11, 15),
    bf16: FloatFormat(8, 127),
    f32: FloatFormat(24, 127),
    f64: FloatFormat(53, 1023),
}


def _is_negative(x: float) -> bool:
    return copysign(1, x) < 0


def _is_odd(y: float) -> bool:
    return isfinite(y) and y % 2 == 1


def _evaluate_mpmath(function: Callable[..., Real], *operands: Real, extra_bits: int = 0) -> Real:
    """Evaluate `function` with guard bits and round them off, so that an exact tie stays a tie."""
    with _mp.extraprec(extra_bits):
        with _mp.extraprec(_GUARD_BITS):
            value = function(*map(_mp.convert, operands))
        return +value if value and _mp.isfinite(value) else float(value)


def _evaluate_sqrt(x: float) -> Real:
    return x if x == 0 else nan if x < 0 else _evaluate_mpmath(_mp.sqrt, x)


def _evaluate_divide(x: Real, y: Real) -> Real:
    if x == 0 or y == 0 or _mp.isinf(x) or _mp.isinf(y):
        if x == y == 0 or (_mp.isinf(x) and _mp.isinf(y)):
            return nan
        return copysign(0 if x == 0 or _mp.isinf(y) else inf, copysign(1, x) * copysign(1, y))
    return _evaluate_mpmath(_mp.fdiv, x, y)


def _evaluate_fma(x: float, y: float, z: float) -> Real:
    if x == 0 or y == 0 or isinf(x) or isinf(y):
        return x * y + z
    if isinf(z):
        return z
    return _mp.fadd(_mp.fmul(x, y, exact=True), z, exact=True) or 0.0


def _evaluate_pow(x: float, y: float) -> Real:
    if y == 0 or x == 1 or (x == -1 and isinf(y)):
        return 1.0
    if isnan(x) or isnan(y):
        return nan
    sign = -1.0 if _is_negative(x) and _is_odd(y) else 1.0
    if x == 0 or isinf(x) or isinf(y):
        return sign * (inf if (abs(x) > 1) == (y > 0) else 0.0)
    if x < 0 and y % 1:
        return nan
    if abs(y * math.log2(abs(x))) > 1e4:
        return sign * _mp.ldexp(1, 10_000 if (abs(x) > 1) == (y > 0) else -10_000)
    return sign * _evaluate_mpmath(_mp.power, abs(x), y)


def _evaluate_powr(x: float, y: float) -> Real:
    is_undefined = x < 0 or (y == 0 and x in (0, inf)) or (x == 1 and isinf(y))
    return nan if is_undefined else _evaluate_pow(abs(x), y)


def _evaluate_rootn(x: float, n: int) -> Real:
    if n == 0 or (x < 0 and n % 2 == 0):
        return nan
    sign = -1.0 if _is_negative(x) and n % 2 else 1.0
    if x == 0 or isinf(x):
        return sign * _evaluate_pow(abs(x), n)
    return sign * _evaluate_mpmath(lambda base: _mp.power(base, _mp.fdiv(1, n)), abs(x))


def _evaluate_atan2(y: float, x: float, unit: Real = 1) -> Real:
    if y == 0 or x == 0 or isinf(x) or isinf(y):
        octant_count = round(abs(math.atan2(y, x)) / math.pi * 4)
        magnitude = _evaluate_mpmath(lambda: _mp.pi * octant_count / 4 / unit)
    else:
        # A tiny angle is just below y / x, which may be a tie.
        extra_bits = 2 * abs(math.frexp(y)[1] - math.frexp(x)[1])
        magnitude = _evaluate_mpmath(
            lambda a, b: _mp.atan2(a, b) / unit, abs(y), x, extra_bits=extra_bits
        )
    return -magnitude if _is_negative(y) else magnitude


def _evaluate_tgamma(x: float) -> Real:
    if x == 0 or x == inf:
        return copysign(inf, x)
    if x == -inf or (x < 0 and x % 1 == 0):
        return nan
    # Outside -200..200, the result overflows or underflows in every format.
    return _evaluate_mpmath(_mp.gamma, min(x, 200) if x > -200 else x % 2 - 202)


def _evaluate_ldexp(x: float, n: int) -> Real:
    return x if x == 0 or isinf(x) else _mp.ldexp(x, n)


def _wrap_rounding(rounding: Callable[[float], int]) -> Callable[[float], float]:
    """Extend `rounding` to infinities, and preserve the sign of a zero result."""
    return lambda x: x if isinf(x) else copysign(rounding(x), x)


def _restrict_domain(function: Callable[[Real], Real], low: float = -inf, high: float = inf) -> Any:
    """Return an evaluator of `function` that gives NaN outside `low..high`."""
    return lambda x: _evaluate_mpmath(function, x) if low <= x <= high else nan


def _wrap_periodic(function: Callable[[Real], Real]) -> Any:
    """Return an evaluator of `function` that gives NaN for an infinite argument."""
    return lambda x: nan if isinf(x) else _evaluate_mpmath(function, x)


def _clamp_argument(function: Callable[[Real], Real], limit: float = 1000) -> Any:
    """Clamp finite arguments to ±`limit`, beyond which the rounded `function` is constant."""
    return lambda x: _evaluate_mpmath(function, x if isinf(x) else max(-limit, min(x, limit)))


def _make_odd(function: Callable[[float], Real]) -> Callable[[float], Real]:
    """Extend `function` to negative arguments, -0 included, by f(-x) = -f(x)."""
    return lambda x: -function(-x) if _is_negative(x) else function(x)


def _preserve_zeros(function: Callable[[float], Real]) -> Callable[[float], Real]:
    return lambda x: x if x == 0 else function(x)


def _divide_by_pi(function: Callable[[Real], Real]) -> Callable[[Real], Real]:
    return lambda x: function(x) / _mp.pi


def _wrap_min_max(select: Callable[..., float]) -> Callable[[float, float], float]:
    """Return a variant of `select` that ignores a NaN operand and orders -0 before +0."""
    return lambda x, y: (
        y if isnan(x) else x if isnan(y) else select(x, y, key=lambda v: (v, copysign(1, v)))
    )


def _evaluate_hypot(x: float, y: float) -> Real:
    if isinf(x) or isinf(y):
        return inf
    return nan if isnan(x) or isnan(y) else _evaluate_mpmath(_mp.hypot, x, y)


_evaluate_sinpi = _make_odd(_wrap_periodic(_mp.sinpi))
_evaluate_cospi = _wrap_periodic(_mp.cospi)
_NAN_HANDLING_FUNCTIONS: dict[str, Callable[..., Real]] = {
    "copysign": copysign,
    "fmax": _wrap_min_max(max),
    "fmin": _wrap_min_max(min),
    "hypot": _evaluate_hypot,
    "pow": _evaluate_pow,
    "pown": _evaluate_pow,
}
_NAN_PROPAGATING_FUNCTIONS: dict[str, Callable[..., Real]] = {
    "acos": _restrict_domain(_mp.acos, -1, 1),
    "acosh": _restrict_domain(_mp.acosh, 1),
    "acospi": _restrict_domain(_divide_by_pi(_mp.acos), -1, 1),
    "asin": _make_odd(_restrict_domain(_mp.asin, 0, 1)),
    "asinh": _make_odd(_restrict_domain(_mp.asinh)),
    "asinpi": _make_odd(_restrict_domain(_divide_by_pi(_mp.asin), 0, 1)),
    "atan": _make_odd(_restrict_domain(_mp.atan)),
    "atan2": _evaluate_atan2,
    "atan2pi": lambda y, x: _evaluate_atan2(y, x, _mp.pi),
    "atanh": _make_odd(_restrict_domain(_mp.atanh, 0, 1)),
    "atanpi": _make_odd(_restrict_domain(_divide_by_pi(_mp.atan))),
    "cbrt": lambda x: _evaluate_rootn(x, 3),
    "ceil": _wrap_rounding(math.ceil),
    "cos": _wrap_periodic(_mp.cos),
    "cosh": _clamp_argument(_mp.cosh),
    "cospi": _evaluate_cospi,
    "divide": _evaluate_divide,
    "erf": _make_odd(_clamp_argument(_mp.erf, 30)),
    "erfc": _clamp_argument(_mp.erfc, 30),
    "exp": _clamp_argument(_mp.exp),
    "exp10": lambda x: _evaluate_pow(10, x),
    "exp2": lambda x: _evaluate_pow(2, x),
    "expm1": _preserve_zeros(_clamp_argument(_mp.expm1)),
    "fabs": abs,
    "fdim": lambda x, y: _evaluate_fma(1, x, -y) if x > y else 0.0,
    "floor": _wrap_rounding(math.floor),
    "fma": _evaluate_fma,
    "fmod": lambda x, y: nan if isinf(x) or y == 0 else math.fmod(x, y),
    "ldexp": _evaluate_ldexp,
    "log": _restrict_domain(_mp.ln, 0),
    "log10": _restrict_domain(_mp.log10, 0),
    "log1p": _preserve_zeros(_restrict_domain(_mp.log1p, -1)),
    "log2": _restrict_domain(lambda x: _mp.ln(x) / _mp.ln2, 0),
    "mad": _evaluate_fma,
    "powr": _evaluate_powr,
    "recip": lambda x: _evaluate_divide(1.0, x),
    "rint": _wrap_rounding(round),
    "rootn": _evaluate_rootn,
    "round": _wrap_rounding(lambda x: math.floor(abs(x)) + (abs(x) % 1 >= 0.5)),
    "rsqrt": lambda x: nan if x < 0 else _evaluate_divide(1.0, _evaluate_sqrt(x)),
    "sin": _make_odd(_wrap_periodic(_mp.sin)),
    "sinh": _make_odd(_clamp_argument(_mp.sinh)),
    "sinpi": _evaluate_sinpi,
    "sqrt": _evaluate_sqrt,
    "tan": _make_odd(_wrap_periodic(_mp.tan)),
    "tanh": _make_odd(_clamp_argument(_mp.tanh)),
    "tanpi": lambda x: (
        nan if isinf(x) else _evaluate_divide(_evaluate_sinpi(x), _evaluate_cospi(x))
    ),
    "tgamma": _evaluate_tgamma,
    "trunc": _wrap_rounding(math.trunc),
}


def compute_exact_value(name: str, operands: Sequence[float]) -> Real:
    """Return the unrounded value at `operands` of `name`, an entry of `LibraryFunction.results`."""
    if name in _NAN_HANDLING_FUNCTIONS:
        return _NAN_HANDLING_FUNCTIONS[name](*operands)
    return nan if any(map(isnan, operands)) else _NAN_PROPAGATING_FUNCTIONS[name](*operands)


def evaluate_function(name: str, operands: Sequence[float], element_type: Attribute) -> float:
    """Return the function `name` at `operands`, correctly rounded to `element_type`."""
    return FLOAT_FORMATS[element_type].round_value(compute_exact_value(name, operands))
