"""Evaluates ops on arrays with one entry for each sample: floats in f64, integers as `int`."""

from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module
from math import inf, isfinite
from typing import Any

from ...patterns.attributes import Number
from .domain import Domain, Format, Lane, Rounding

# Arrays here hold floats, conditions or Python integers, which NumPy's stubs cannot follow.
np: Any = import_module("numpy")

_F64_FORMAT = Format(11, 53)
_ROUNDING_FUNCTIONS: dict[str, Any] = {"floor": np.floor, "ceil": np.ceil, "trunc": np.trunc}


def compute_ulp(value: Any, format: Format) -> Any:
    """Return the spacing of the floats of `format` around `value`."""
    _, exponent = np.frexp(np.maximum(np.abs(value), format.min_normal))
    return np.ldexp(1.0, exponent - format.precision)


def round_to_format(value: Any, format: Format) -> Any:
    """Round `value` to the nearest float of `format`, with ties to even."""
    if format == _F64_FORMAT:
        return value
    spacing = compute_ulp(value, format)
    nearest = np.rint(value / spacing) * spacing
    return np.where(np.abs(nearest) > format.max_finite, np.copysign(inf, value), nearest)


def _round_sum(high: Any, low: Any, format: Format) -> Any:
    """Round `high + low` once. An inexact sum is first rounded to odd, to avoid double rounding."""
    if format == _F64_FORMAT:
        return high
    is_even = (high.view(np.int64) & 1) == 0
    odd = np.nextafter(high, np.copysign(inf, low))
    return round_to_format(np.where((low != 0) & is_even & np.isfinite(high), odd, high), format)


def _split_ratio(numerator: int, denominator: int = 1) -> tuple[float, float]:
    """Return the double nearest to `numerator / denominator`, and the residual."""
    try:
        high = numerator / denominator
    except OverflowError:
        return inf if numerator > 0 else -inf, 0
    high_numerator, high_denominator = high.as_integer_ratio()
    return high, (numerator * high_denominator - high_numerator * denominator) / (
        denominator * high_denominator
    )


def _compute_exact_fma(a: float, b: float, c: float) -> tuple[float, float]:
    if not (isfinite(a) and isfinite(b)) or a == 0 or b == 0:
        return a * b + c, 0
    if not isfinite(c):
        return c, 0
    (p, q), (r, s), (t, u) = a.as_integer_ratio(), b.as_integer_ratio(), c.as_integer_ratio()
    return _split_ratio(p * r * u + t * q * s, q * s * u)


def _map_exact_function(function: Any, arguments: Sequence[Any]) -> tuple[Any, Any]:
    """Apply `function`, which returns a double and its residual, to each sample of `arguments`."""
    rows: Iterable[Any] = zip(*(column.tolist() for column in arguments), strict=True)
    results = np.array([function(*row) for row in rows], float)
    return results[:, 0].copy(), results[:, 1]


def decode_floats(bits: Any, format: Format) -> Any:
    fraction_bits, max_biased_exponent = format.precision - 1, (1 << format.exponent_bits) - 1
    fraction = (bits & (1 << fraction_bits) - 1).astype(float)
    exponent = ((bits >> fraction_bits) & max_biased_exponent).astype(np.int64)
    significand = fraction + (exponent > 0) * 2.0**fraction_bits
    magnitude = np.ldexp(
        significand,
        np.clip(exponent, 1, max_biased_exponent - 1) - format.max_exponent - fraction_bits,
    )
    magnitude = np.where(
        exponent == max_biased_exponent, np.where(fraction == 0, inf, np.nan), magnitude
    )
    return np.where(bits >> format.bit_width - 1 == 1, -magnitude, magnitude)


def _encode_floats(value: Any, format: Format) -> Any:
    fraction_bits, magnitude = (
        format.precision - 1,
        np.where(np.isfinite(value), np.abs(value), 0),
    )
    exponent = np.frexp(np.maximum(magnitude, format.min_normal))[1] - 2 + format.max_exponent
    bits = (exponent.astype(object) << fraction_bits) + _convert_to_integers(
        magnitude / compute_ulp(magnitude, format)
    )
    infinity = ((1 << format.exponent_bits) - 1) << fraction_bits
    bits[np.isinf(value)] = infinity
    bits += np.signbit(value).astype(int).astype(object) << format.bit_width - 1
    bits[np.isnan(value)] = infinity | 1 << fraction_bits - 1
    return bits


def _convert_to_integers(values: Any) -> Any:
    return np.array([int(v) if isfinite(v) else 0 for v in values.tolist()], object)


class SampledDomain(Domain):
    def __init__(
        self, inputs: Mapping[str, Lane], sample_count: int, *, is_rounding: bool = True
    ) -> None:
        """Unless `is_rounding`, every float stays in f64, which approximates the real numbers."""
        self.inputs = inputs
        self.sample_count = sample_count
        self.is_rounding = is_rounding
        self.false = np.zeros(sample_count, bool)

    def _get_storage_format(self, format: Format) -> Format:
        return format if self.is_rounding else _F64_FORMAT

    def get_argument(self, name: str, format: Format) -> Lane:
        return self.inputs[name]

    def make_constant(self, number: Number, format: Format) -> Any:
        if format.is_float:
            return round_to_format(np.full(self.sample_count, number, float), format)
        return np.full(self.sample_count, int(number) % (1 << format.bit_width), object)

    def select_value(self, condition: Any, if_true: Any, if_false: Any) -> Any:
        return np.where(condition, if_true, if_false)

    def widen_integer(self, value: Any, format: Format, is_signed: bool) -> Any:
        return value - (value >> format.bit_width - 1 << format.bit_width) if is_signed else value

    def narrow_value(self, value: Any, format: Format) -> Any:
        if format.is_float:
            return round_to_format(value, self._get_storage_format(format))
        return value % (1 << format.bit_width)

    def divide_integers(self, dividend: Any, divisor: Any) -> Any:
        magnitude = abs(dividend) // np.where(divisor == 0, 1, abs(divisor))
        return np.where((dividend < 0) == (divisor < 0), magnitude, -magnitude)

    def is_nan(self, value: Any) -> Any:
        return np.isnan(value)

    def is_infinite(self, value: Any) -> Any:
        return np.isinf(value)

    def is_negative(self, value: Any) -> Any:
        return np.signbit(value) & ~np.isnan(value)

    def compute_sqrt(self, value: Any) -> Any:
        return np.sqrt(value)

    def compute_fma(self, a: Any, b: Any, c: Any, format: Format) -> Any:
        return self.call_function(_compute_exact_fma, (a, b, c), format)[0]

    def round_to_integral(self, value: Any, rounding: Rounding) -> Any:
        if rounding != "round":
            return _ROUNDING_FUNCTIONS.get(rounding, np.rint)(value)
        integer = np.trunc(value)
        return np.where(np.abs(value - integer) >= 0.5, integer + np.copysign(1, value), integer)

    def convert_value(self, value: Any, source: Format, target: Format) -> Any:
        if not target.is_float:
            return self.narrow_value(_convert_to_integers(value), target)
        if source.is_float:
            return self.narrow_value(value, target)
        return self.call_function(_split_ratio, (value,), target)[0]

    def bitcast_value(self, value: Any, source: Format, target: Format) -> Any:
        if target.is_float:
            return decode_floats(value, target)
        return _encode_floats(round_to_format(value, source), source)

    def call_function(
        self, function: Any, arguments: Sequence[Any], format: Format
    ) -> tuple[Any, Any]:
        high, low = _map_exact_function(function, arguments)
        return _round_sum(high, low, self._get_storage_format(format)), (high, low)
