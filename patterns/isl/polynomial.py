"""Defines integer polynomials, in a canonical form that `==` compares exactly."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from .linear import Linear, Term

Monomial = frozenset[tuple[Term, int]]
"""A set of (factor, exponent) pairs."""


def _multiply_monomials(lhs: Monomial, rhs: Monomial) -> Monomial:
    return frozenset((Counter(dict(lhs)) + Counter(dict(rhs))).items())


@dataclass(frozen=True)
class Polynomial:
    """A polynomial over variables and floors. No coefficient is zero."""

    terms: frozenset[tuple[Monomial, int]]

    @staticmethod
    def from_terms(terms: Iterable[tuple[Monomial, int]]) -> Polynomial:
        coefficients = Counter[Monomial]()
        for monomial, coefficient in terms:
            coefficients[monomial] += coefficient
        return Polynomial(frozenset(term for term in coefficients.items() if term[1]))

    @staticmethod
    def from_linear(linear: Linear) -> Polynomial:
        terms = [(frozenset([(term, 1)]), k) for term, k in linear.terms.items()]
        return Polynomial.from_terms([*terms, (frozenset(), linear.constant)])

    def __add__(self, other: Polynomial) -> Polynomial:
        return Polynomial.from_terms([*self.terms, *other.terms])

    def __sub__(self, other: Polynomial) -> Polynomial:
        return Polynomial.from_terms([*self.terms, *((m, -k) for m, k in other.terms)])

    def __mul__(self, other: Polynomial) -> Polynomial:
        return Polynomial.from_terms(
            (_multiply_monomials(lhs, rhs), lhs_coefficient * rhs_coefficient)
            for lhs, lhs_coefficient in self.terms
            for rhs, rhs_coefficient in other.terms
        )
