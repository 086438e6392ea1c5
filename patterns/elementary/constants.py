"""Mathematical constants as exact fractions, and their rounding to a format."""

import struct
from decimal import Context
from fractions import Fraction

from .values import F32, Format

_PI_BIT_COUNT = 1400
"""Enough to reduce the largest angle of f64."""


def _compute_arccot(n: int) -> Fraction:
    """Sum the Taylor series in integers, since mpmath is slow to import."""
    unit, powers = 1 << _PI_BIT_COUNT, range(1, _PI_BIT_COUNT // (n.bit_length() - 1), 2)
    return Fraction(sum((-1) ** (k // 2) * (unit // (k * n**k)) for k in powers), unit)


PI = 16 * _compute_arccot(5) - 4 * _compute_arccot(239)
LN2, LN10 = (Fraction(Context(prec=60).ln(base)) for base in (2, 10))


def _pack_float(number: float, format: Format) -> bytes:
    return struct.pack("<f" if format is F32 else "<d", number)


def get_float_bits(number: float, format: Format) -> int:
    """Return the bits of `number`, rounded to `format`."""
    return int.from_bytes(_pack_float(number, format), "little")


def split_constant(number: Fraction, format: Format, word_count: int = 2) -> list[float]:
    """Return the floats of `format` whose sum is nearest to `number`, the largest first."""
    words: list[float] = []
    for _ in range(word_count):
        words += struct.unpack("<f" if format is F32 else "<d", _pack_float(float(number), format))
        number -= Fraction(words[-1])
    return words
