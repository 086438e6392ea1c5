"""The symbolic values in which an elementary function is written.

A function is plain Python over `Value`s, each of which stands for one lane. Running it builds a
graph, which `emission` turns into ops and `evaluation` computes. Every operation here is defined
bit for bit by IEEE 754 or by wrapping integer arithmetic, so no target can change a result.

The exception is a NaN that arithmetic creates, whose sign differs between x86 and Arm. So a
function returns `select(is_invalid, nan, ...)`, and never the result of `inf - inf` or `0 / 0`.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any


@dataclass(frozen=True, eq=False)
class Format:
    """An integer type, or a binary float type with `fraction_bits` stored bits."""

    name: str
    bit_width: int
    fraction_bits: int = 0

    @property
    def is_float(self) -> bool:
        return self.fraction_bits > 0

    @property
    def bias(self) -> int:
        """The bias of the exponent field, which is also the largest exponent."""
        return (1 << self.bit_width - self.fraction_bits - 2) - 1

    @property
    def sign_mask(self) -> int:
        return 1 << self.bit_width - 1

    @property
    def min_normal(self) -> float:
        return 2.0 ** (1 - self.bias)

    @property
    def rounding_shift(self) -> float:
        """Adding this rounds a small number to an integer, which the sum's low bits then hold."""
        return 1.5 * 2.0**self.fraction_bits


I1, I32, I64 = Format("i1", 1), Format("i32", 32), Format("i64", 64)
F32, F64 = Format("f32", 32, 23), Format("f64", 64, 52)
FORMATS = {format.name: format for format in (I1, I32, I64, F32, F64)}
IS_FUSION_OPTIONAL = "optional"

type Operand = Value | float
"""A Python number is rounded or wrapped to the format of the value that it meets."""


@dataclass(frozen=True, eq=False)
class Value:
    """The result of `operation` on `operands`. Comparisons are ordered, or signed."""

    format: Format
    operation: str
    operands: tuple[Value, ...] = ()
    attribute: Hashable = None

    def make_constant(self, number: Operand) -> Value:
        """Return `number` in this value's format. A `Value` is returned as it is."""
        return number if isinstance(number, Value) else make_constant(number, self.format)

    def apply(self, operation: str, *others: Operand) -> Value:
        operands = (self, *map(self.make_constant, others))
        if any(operand.format is not self.format for operand in operands):
            raise TypeError(f"{operation} has operands of {[o.format.name for o in operands]}")
        return Value(self.format, operation, operands)

    def _apply_by_kind(self, name: str, other: Operand) -> Value:
        return self.apply(name + ("f" if self.format.is_float else "i"), other)

    def _compare(self, float_predicate: str, integer_predicate: str, other: Operand) -> Value:
        predicate = float_predicate if self.format.is_float else integer_predicate
        comparison = self._apply_by_kind("cmp", other)
        return Value(I1, comparison.operation, comparison.operands, predicate)

    def __bool__(self) -> bool:
        raise TypeError("a Value has no truth value; use select")

    def __add__(self, other: Operand) -> Value:
        return self._apply_by_kind("add", other)

    def __sub__(self, other: Operand) -> Value:
        return self._apply_by_kind("sub", other)

    def __rsub__(self, other: float) -> Value:
        return self.make_constant(other) - self

    def __mul__(self, other: Operand) -> Value:
        return self._apply_by_kind("mul", other)

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, other: Operand) -> Value:
        return self.apply("divf", other)

    def __rtruediv__(self, other: float) -> Value:
        return self.make_constant(other) / self

    def __neg__(self) -> Value:
        return self.apply("negf") if self.format.is_float else 0 - self

    def __abs__(self) -> Value:
        return self.apply("absf")

    def __and__(self, other: Value | int) -> Value:
        return self.apply("andi", other)

    def __or__(self, other: Value | int) -> Value:
        return self.apply("ori", other)

    def __xor__(self, other: Value | int) -> Value:
        return self.apply("xori", other)

    def __invert__(self) -> Value:
        return self ^ -1

    def __lshift__(self, count: Value | int) -> Value:
        return self.apply("shli", count)

    def __rshift__(self, count: Value | int) -> Value:
        """Shift in zeros. The count of any shift must be below the bit width, in every lane."""
        return self.apply("shrui", count)

    def shift_right_signed(self, count: Value | int) -> Value:
        return self.apply("shrsi", count)

    def __lt__(self, other: Operand) -> Value:
        return self._compare("olt", "slt", other)

    def __le__(self, other: Operand) -> Value:
        return self._compare("ole", "sle", other)

    def __gt__(self, other: Operand) -> Value:
        return self._compare("ogt", "sgt", other)

    def __ge__(self, other: Operand) -> Value:
        return self._compare("oge", "sge", other)

    def is_equal(self, other: Operand) -> Value:
        return self._compare("oeq", "eq", other)

    def is_below_unsigned(self, other: Value | int) -> Value:
        return self._compare("", "ult", other)

    def is_nan(self) -> Value:
        return self._compare("uno", "", self)

    @property
    def bits(self) -> Value:
        """The bits of this float, as an integer."""
        return Value(FORMATS[f"i{self.format.bit_width}"], "bitcast", (self,))

    def as_float(self) -> Value:
        """Return the float that has the bits of this integer."""
        return Value(FORMATS[f"f{self.format.bit_width}"], "bitcast", (self,))

    def convert_to(self, format: Format, *, is_signed: bool = True) -> Value:
        """Convert to `format`. Targets differ on floats to integers: use `rounding_shift`."""
        if self.format is I1:
            raise TypeError("cannot convert an i1; use select")
        if format is self.format:
            return self
        is_extension = format.bit_width > self.format.bit_width
        match self.format.is_float, format.is_float:
            case True, True:
                operation = "extf" if is_extension else "truncf"
            case False, True:
                operation = "sitofp" if is_signed else "uitofp"
            case False, False:
                operation = ("extsi" if is_signed else "extui") if is_extension else "trunci"
            case _:
                raise TypeError(f"cannot convert {self.format.name} to {format.name}")
        return Value(format, operation, (self,))


def make_constant(number: float, format: Format) -> Value:
    """Return a constant. A float is kept in hexadecimal, so that -0.0 differs from 0.0."""
    if format.is_float:
        return Value(format, "constant", (), float(number).hex())
    if not isinstance(number, int):
        raise TypeError(f"{number} is not a constant of {format.name}")
    wrapped = (number + format.sign_mask) % (1 << format.bit_width) - format.sign_mask
    return Value(format, "constant", (), wrapped)


def _unify(*operands: Operand) -> list[Value]:
    first = next(operand for operand in operands if isinstance(operand, Value))
    return [first.make_constant(operand) for operand in operands]


def fma(a: Operand, b: Operand, c: Operand) -> Value:
    """Return `a * b + c`, rounded once. Nothing else is ever fused."""
    first, *rest = _unify(a, b, c)
    return first.apply("fma", *rest)


def multiply_add(a: Operand, b: Operand, c: Operand) -> Value:
    """Like `fma`, for a product whose rounding matters so little that a CPU may do without."""
    return replace(fma(a, b, c), attribute=IS_FUSION_OPTIONAL)


def select(condition: Value, if_true: Operand, if_false: Operand) -> Value:
    branches = _unify(if_true, if_false)
    if condition.format is not I1 or branches[0].format is not branches[1].format:
        raise TypeError("select needs an i1 and two values of one format")
    return Value(branches[0].format, "select", (condition, *branches))


def sqrt(x: Value) -> Value:
    return x.apply("sqrt")


def round_even(x: Value) -> Value:
    return x.apply("roundeven")


def copy_sign(magnitude: Operand, sign: Value) -> Value:
    return sign.make_constant(magnitude).apply("copysign", sign)


def limit_above(x: Value, limit: Operand) -> Value:
    """Return the smaller of `x` and `limit`, or `x` if either is NaN."""
    return select(x > limit, limit, x)


def limit_below(x: Value, limit: Operand) -> Value:
    """Return the larger of `x` and `limit`, or `x` if either is NaN."""
    return select(x < limit, limit, x)


def replace_rare[Result: (Value, tuple[Value, ...])](
    is_rare: Value, common: Result, compute_rare: Callable[..., Result], *arguments: Value
) -> Result:
    """Return `compute_rare(*arguments)` where `is_rare`, and `common` elsewhere.

    `compute_rare` runs behind a branch, on all lanes if any is rare. It must be a function at
    module level, since its graph is cached and named after it.
    """
    commons: tuple[Value, ...] = common if isinstance(common, tuple) else (common,)
    branch = Value(I1, "branch", (is_rare, *commons, *arguments), (compute_rare, len(commons)))
    results: Any = tuple(Value(c.format, "result", (branch,), k) for k, c in enumerate(commons))
    return results if isinstance(common, tuple) else results[0]
