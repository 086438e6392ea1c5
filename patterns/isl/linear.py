"""Defines quasi-affine expressions over named integer variables."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import gcd

PARAMETER_LIMIT = 1 << 40
"""The generated code runs only if each parameter's absolute value is at most this."""
EXACT_LIMIT = 1 << 56
"""The largest magnitude at which 64-bit arithmetic counts as exact, with a margin for loop sums."""


@dataclass(frozen=True)
class Floor:
    dividend: Linear
    divisor: int

    def __str__(self) -> str:
        return f"floor(({self.dividend})/{self.divisor})"


Term = str | Floor


class Linear:
    """An immutable sum of a constant and of terms with integer coefficients."""

    __slots__ = ("_hash", "constant", "terms")

    def __init__(self, terms: Mapping[Term, int] = {}, constant: int = 0) -> None:
        self.terms: Mapping[Term, int] = {term: k for term, k in terms.items() if k}
        self.constant = constant
        self._hash: int | None = None

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash((frozenset(self.terms.items()), self.constant))
        return self._hash

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Linear)
            and self.constant == other.constant
            and self.terms == other.terms
        )

    def __add__(self, other: Linear | int) -> Linear:
        if isinstance(other, int):
            return Linear(self.terms, self.constant + other) if other else self
        terms = dict(self.terms)
        for term, coefficient in other.terms.items():
            terms[term] = terms.get(term, 0) + coefficient
        return Linear(terms, self.constant + other.constant)

    def __mul__(self, factor: int) -> Linear:
        if factor == 1:
            return self
        return Linear({term: k * factor for term, k in self.terms.items()}, self.constant * factor)

    def __neg__(self) -> Linear:
        return self * -1

    def __sub__(self, other: Linear | int) -> Linear:
        return self + other * -1

    def __floordiv__(self, divisor: int) -> Linear:
        divisible = Linear({t: k // divisor for t, k in self.terms.items() if k % divisor == 0})
        remainder = {term: k for term, k in self.terms.items() if k % divisor}
        if not remainder:
            return divisible + self.constant // divisor
        common = gcd(divisor, *remainder.values())
        dividend = Linear(
            {term: k // common for term, k in remainder.items()}, self.constant // common
        )
        return divisible + Linear({Floor(dividend, divisor // common): 1})

    def __mod__(self, divisor: int) -> Linear:
        return self - self // divisor * divisor

    def __getitem__(self, name: str) -> int:
        """Return the coefficient of `name`, ignoring occurrences inside a floor."""
        return self.terms.get(name, 0)

    def __repr__(self) -> str:
        parts = [
            (k, str(term) if abs(k) == 1 else f"{abs(k)}*{term}") for term, k in self.terms.items()
        ]
        if self.constant or not parts:
            parts.append((self.constant, str(abs(self.constant))))
        text = "".join(f" {'-' if k < 0 else '+'} {part}" for k, part in parts)
        return text[3:] if text[1] == "+" else "-" + text[3:]

    @property
    def names(self) -> list[str]:
        names: list[str] = []
        for term in self.terms:
            names += [term] if isinstance(term, str) else term.dividend.names
        return names

    @property
    def variable_part(self) -> Linear:
        return Linear(self.terms) if self.constant else self

    def has_variable(self, *names: str) -> bool:
        return any(name in names for name in self.names)

    def is_linear_in(self, *names: str) -> bool:
        return not any(isinstance(t, Floor) and t.dividend.has_variable(*names) for t in self.terms)

    def bound_magnitude(self, magnitudes: Mapping[str, int]) -> int:
        """Return an upper bound on the absolute value of any partial sum, given one per name."""
        total = abs(self.constant)
        for term, coefficient in self.terms.items():
            if isinstance(term, Floor):
                magnitude = term.dividend.bound_magnitude(magnitudes) // term.divisor + 1
            else:
                magnitude = magnitudes[term]
            total += abs(coefficient) * magnitude
        return total

    def substitute(self, values: Mapping[str, Linear]) -> Linear:
        terms: dict[Term, int] = {}
        constant = self.constant
        for term, coefficient in self.terms.items():
            if isinstance(term, Floor):
                value = term.dividend.substitute(values) // term.divisor
            elif (value := values.get(term)) is None:
                terms[term] = terms.get(term, 0) + coefficient
                continue
            constant += value.constant * coefficient
            for inner, factor in value.terms.items():
                terms[inner] = terms.get(inner, 0) + factor * coefficient
        return Linear(terms, constant)


def variable(name: str) -> Linear:
    return Linear({name: 1})


def number(value: int) -> Linear:
    return Linear({}, value)


def make_renaming(names: Iterable[str], suffix: str) -> dict[str, Linear]:
    return {name: variable(name + suffix) for name in names}
