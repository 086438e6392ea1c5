"""Subtracts from an angle the nearest multiple of pi or of pi/2.

A moderate angle takes Cody and Waite's method: three products with the words of pi. A huge one
takes Payne and Hanek's: an exact product with the relevant bits of `1 / (2 * pi)`, modulo 1.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from math import floor, frexp
from typing import NamedTuple

from ..constants import PI, split_constant
from ..values import F32, F64, Format, Value, fma, round_even, select

MAX_MODERATE_ANGLES = {F32: 2.0**17, F64: 2.0**28}
"""Up to here, the third product of Cody and Waite's method is too small to add a rounding error."""
_WORD_BIT_COUNT = F64.fraction_bits
_WINDOW_WORD_COUNTS = {F32: 4, F64: 5}
"""Enough for the angle, the cancellation (at most 30 bits in f32, 62 in f64) and the result."""
_WINDOW_STEPS = {F32: (), F64: (16, 8, 4, 2, 1)}
_LIMB_UNITS = {F32: (2.0**-44,), F64: (2.0**-44, 2.0**-88)}


def split_period(period: Fraction, format: Format) -> list[float]:
    """Return three positive floats whose sum is near `period`. A negative one would lose -0.0."""
    words: list[float] = []
    for _ in range(2):
        unit = Fraction(2) ** (frexp(period)[1] - format.fraction_bits - 1)
        words.append(float(period - period % unit))
        period %= unit
    return words + split_constant(period, format, 1)


def subtract_multiple(x: Value, n: Value, words: Sequence[float]) -> Value:
    for word in words:
        x = fma(n, -word, x)
    return x


def round_quotient(x: Value, period: Fraction) -> tuple[Value, Value]:
    """Return the integer nearest to `x / period`, and its parity as the bits of a sign."""
    shifted = fma(x, float(1 / period), x.format.rounding_shift)
    return shifted - x.format.rounding_shift, shifted.bits << x.format.bit_width - 1


def is_huge(x: Value) -> Value:
    """Return whether `x` is NaN, or too large for Cody and Waite's method."""
    return ~(abs(x) <= MAX_MODERATE_ANGLES[x.format])


def add_exactly(a: Value, b: Value) -> tuple[Value, Value]:
    """Return the rounded sum and its error."""
    total = a + b
    addend = total - a
    return total, (a - (total - addend)) + (b - addend)


def _select_window(x: Value) -> tuple[Value, list[Value]]:
    """Return `x` in f64 and words of `1 / (2 * pi)`, both scaled, whose product is right modulo 1.

    A word whose product with `x` is an integer is skipped. Selects shift the window, so no table
    is read.
    """
    steps, count = _WINDOW_STEPS[x.format], _WINDOW_WORD_COUNTS[x.format]
    word_range, x = 2**_WORD_BIT_COUNT, x.convert_to(F64)
    words = [
        x.make_constant(floor(word_range ** (index + 1) / (2 * PI)) % word_range)
        for index in range(x.format.bias // _WORD_BIT_COUNT + count - 1)
    ]
    for step in steps:
        is_skipped = abs(x) >= float(word_range ** (step + 1))
        x = select(is_skipped, x * 2.0 ** (-step * _WORD_BIT_COUNT), x)
        pairs = zip(words[step:], words, strict=False)
        words = [select(is_skipped, *pair) for pair in pairs] + words[-step:]
    return x, [word * 2.0 ** (-(k + 1) * _WORD_BIT_COUNT) for k, word in enumerate(words[:count])]


class Turns(NamedTuple):
    """An angle in units of `2 * pi`, as a sum of f64 limbs. All but the last are exact."""

    limbs: tuple[Value, ...]
    format: Format

    @staticmethod
    def from_angle(x: Value) -> Turns:
        """Convert any finite `x`, modulo a full turn."""
        scaled, words = _select_window(x)
        rows: list[list[Value]] = []
        for word in words:
            product = scaled * word
            for term in (product, fma(scaled, word, -product)):
                rows.append(row := [term - round_even(term)])
                for unit in _LIMB_UNITS[x.format]:
                    shift = F64.rounding_shift * unit
                    limb = row[-1] + shift - shift
                    row[-1:] = limb, row[-1] - limb
        limbs = tuple(reduce(Value.__add__, column) for column in zip(*rows, strict=True))
        return Turns(limbs, x.format)

    def divide_by(self, period: float, offset: float = 0.0) -> tuple[Value, Value]:
        """Divide `self + offset` by `period`. Return the remainder in radians, and the parity.

        The parity is as that of `round_quotient`. `period` and `offset` are powers of two, or 0.
        """
        head, middle, *rest = self.limbs
        head = head + offset if offset else head
        shifted = fma(head, 1 / period, F64.rounding_shift)
        high, low = add_exactly(fma(shifted - F64.rounding_shift, -period, head), middle)
        turn_high, turn_low = split_constant(2 * PI, F64)
        remainder = fma(high, turn_high, fma(high, turn_low, sum(rest, low) * turn_high))
        parity = (shifted.bits << 63).as_float().convert_to(self.format).bits
        return remainder.convert_to(self.format), parity
