"""Element types, and exact conversions between their bit patterns and Python's numbers.

A lane is an unsigned bit pattern, or an `Inexact` where the op's definition allows several.
"""

import math
from dataclasses import dataclass


class UndefinedError(Exception):
    """The candidate op is ill-typed, or its result is undefined. The generator discards it."""


def require_condition(condition):
    if not condition:
        raise UndefinedError


@dataclass(frozen=True)
class Inexact:
    """A float within `ulp_bound` of `number`. If `number` is NaN, it is any NaN."""

    number: float
    ulp_bound: float = 0


ANY_NAN = Inexact(math.nan)


def require_bits(lane):
    require_condition(not isinstance(lane, Inexact))
    return lane


class Element:
    def __init__(self, name, bit_width, fraction_width=0):
        self.name, self.bit_width, self.fraction_width = name, bit_width, fraction_width
        self.is_float = fraction_width > 0
        self.mask, self.sign_bit = (1 << bit_width) - 1, 1 << bit_width - 1
        self.byte_stride = 1 << max(0, (bit_width - 1).bit_length() - 3)
        self.has_padding = 1 < bit_width < 8 * self.byte_stride
        if self.is_float:
            self.bias = (1 << bit_width - fraction_width - 2) - 1
            self.infinity = 2 * self.bias + 1 << fraction_width

    def __repr__(self):
        return self.name

    def to_signed(self, lane):
        return (lane ^ self.sign_bit) - self.sign_bit

    def to_float(self, lane):
        if lane is ANY_NAN:
            return math.nan
        magnitude = require_bits(lane) & ~self.sign_bit
        if magnitude >= self.infinity:
            number = math.inf if magnitude == self.infinity else math.nan
        else:
            binade = max(magnitude >> self.fraction_width, 1) - 1
            significand = magnitude - (binade << self.fraction_width)
            number = math.ldexp(significand, binade + 1 - self.bias - self.fraction_width)
        return -number if lane & self.sign_bit else number

    def round_number(self, number):
        """Return the lane nearest to an int, float or `Fraction`, with ties to even."""
        if number != number:
            return ANY_NAN
        if number == 0:
            return self.sign_bit * (math.copysign(1, number) < 0)
        sign = self.sign_bit * (number < 0)
        if abs(number) == math.inf:
            return sign | self.infinity
        numerator, denominator = abs(number).as_integer_ratio()
        # Every denominator here is a power of two.
        exponent = max(numerator.bit_length() - denominator.bit_length(), 1 - self.bias)
        shift = exponent - self.fraction_width
        denominator <<= max(shift, 0)
        significand, remainder = divmod(numerator << max(-shift, 0), denominator)
        significand += 2 * remainder + (significand & 1) > denominator
        magnitude = (exponent + self.bias - 1 << self.fraction_width) + significand
        return sign | min(magnitude, self.infinity)

    def is_match(self, expected, actual):
        """Return whether the bit pattern `actual` is one that the lane `expected` allows."""
        if not isinstance(expected, Inexact):
            return expected == actual
        number = self.to_float(actual)
        if expected is ANY_NAN or number != number:
            return expected is ANY_NAN and number != number
        if actual == self.round_number(expected.number):
            return True
        exponent = max(math.frexp(expected.number)[1] - 1, 1 - self.bias)
        ulp = math.ldexp(1, exponent - self.fraction_width)
        if math.isinf(number):  # A result within the bound of overflowing may overflow.
            number = math.copysign(self.to_float(self.infinity - 1), number)
        return abs(number - expected.number) <= expected.ulp_bound * ulp


INTEGERS = [Element(f"i{width}", width) for width in (1, 3, 4, 8, 12, 16, 24, 32, 64, 128)]
FLOATS = [
    Element(*row) for row in [("f16", 16, 10), ("bf16", 16, 7), ("f32", 32, 23), ("f64", 64, 52)]
]
WIDE_INTEGER = Element("i320", 320)
"""It is slow to compile, and so rare and not in `ELEMENTS`."""
INDEX = Element("index", 64)
ELEMENTS = {element.name: element for element in (*INTEGERS, INDEX, *FLOATS)}
I1, I8, I32, I64, BF16, F64 = (ELEMENTS[name] for name in "i1 i8 i32 i64 bf16 f64".split())
