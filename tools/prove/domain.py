"""Defines the domain in which ops are evaluated: z3 terms, or arrays of samples."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from xdsl.dialects.builtin import IndexType, IntegerType, bf16, f16, f32, f64
from xdsl.ir import Attribute

from vdialects.upstream.types import get_element_bit_width

from ...patterns.attributes import Number

Rounding = Literal["floor", "ceil", "trunc", "round", "roundeven"]


class UnsupportedSemanticsError(Exception):
    """The prover has no semantics for the op or type that the message names."""


class Format(NamedTuple):
    """The representation of a scalar type. An integer has no exponent bits."""

    exponent_bits: int
    precision: int

    @staticmethod
    def from_type(element: Attribute) -> Format:
        if isinstance(element, IntegerType | IndexType):
            return Format(0, get_element_bit_width(element))  # pyright: ignore[reportUnknownArgumentType]
        if element not in _FLOAT_FORMATS:
            raise UnsupportedSemanticsError(str(element))
        return _FLOAT_FORMATS[element]

    @property
    def is_float(self) -> bool:
        return self.exponent_bits > 0

    @property
    def bit_width(self) -> int:
        return self.exponent_bits + self.precision

    @property
    def max_exponent(self) -> int:
        return (1 << self.exponent_bits - 1) - 1

    @property
    def min_normal(self) -> float:
        return 2.0 ** (1 - self.max_exponent)

    @property
    def max_finite(self) -> float:
        return (2 - 2.0 ** (1 - self.precision)) * 2.0**self.max_exponent


_FLOAT_FORMATS: dict[Attribute, Format] = {
    f16: Format(5, 11),
    bf16: Format(8, 8),
    f32: Format(8, 24),
    f64: Format(11, 53),
}


@dataclass(frozen=True)
class Lane:
    """One scalar, or one element of a vector."""

    value: Any
    poison: Any
    is_undef: bool = False
    """Whether the lane may hold any value except poison."""
    ignores_zero_sign: bool = False
    """Whether `nsz` lets a zero in this lane have either sign."""
    ulp_bound: float = 0
    """The allowed error of a library function in ULP, relative to `exact`."""
    exact: Any = None


class Domain(ABC):
    """Evaluates scalars. Values support Python's operators, and conditions `&`, `|` and `~`.

    A stored integer is a bit pattern. Arithmetic is done on the result of `widen_integer`, which
    cannot overflow.
    """

    false: Any

    @abstractmethod
    def get_argument(self, name: str, format: Format) -> Lane: ...

    @abstractmethod
    def make_constant(self, number: Number, format: Format) -> Any: ...

    @abstractmethod
    def select_value(self, condition: Any, if_true: Any, if_false: Any) -> Any: ...

    @abstractmethod
    def widen_integer(self, value: Any, format: Format, is_signed: bool) -> Any: ...

    @abstractmethod
    def narrow_value(self, value: Any, format: Format) -> Any:
        """Wrap a wide integer, or round a float."""

    @abstractmethod
    def divide_integers(self, dividend: Any, divisor: Any) -> Any:
        """Divide wide integers, rounding towards zero. A zero `divisor` gives any value."""

    @abstractmethod
    def is_nan(self, value: Any) -> Any: ...

    @abstractmethod
    def is_infinite(self, value: Any) -> Any: ...

    @abstractmethod
    def is_negative(self, value: Any) -> Any:
        """Return whether the sign bit of `value` is set: true for -0, and false for every NaN."""

    @abstractmethod
    def compute_sqrt(self, value: Any) -> Any: ...

    @abstractmethod
    def compute_fma(self, a: Any, b: Any, c: Any, format: Format) -> Any: ...

    @abstractmethod
    def round_to_integral(self, value: Any, rounding: Rounding) -> Any: ...

    @abstractmethod
    def convert_value(self, value: Any, source: Format, target: Format) -> Any:
        """Convert a wide integer or a float to a float, or an integral float to an integer."""

    @abstractmethod
    def bitcast_value(self, value: Any, source: Format, target: Format) -> Any:
        """Bitcast between a float and an integer. All NaNs have the same bit pattern."""

    @abstractmethod
    def call_function(
        self, function: Any, arguments: Sequence[Any], format: Format
    ) -> tuple[Any, Any]:
        """Return the correctly rounded result of a library `function`, and its exact result."""

    def is_zero(self, value: Any, format: Format) -> Any:
        zero = self.make_constant(0, format)
        return (value <= zero) & (value >= zero)

    def is_identical(self, left: Any, right: Any, format: Format) -> Any:
        """Return whether `left` and `right` have the same bits, ignoring NaN payloads."""
        if not format.is_float:
            return left == right
        same_sign = self.is_negative(left) == self.is_negative(right)
        both_nan = self.is_nan(left) & self.is_nan(right)
        return both_nan | ((left <= right) & (left >= right) & same_sign)

    def is_refinement(self, before: Lane, after: Lane, format: Format) -> Any:
        """Return whether `after` refines `before`, with no tolerance for rounding."""
        if before.is_undef:
            return ~after.poison
        if after.is_undef:
            return before.poison
        is_same = self.is_identical(before.value, after.value, format)
        if before.ignores_zero_sign and format.is_float:
            is_same = is_same | (
                self.is_zero(before.value, format) & self.is_zero(after.value, format)
            )
        return before.poison | (~after.poison & is_same)
