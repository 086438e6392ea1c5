"""Weighted minimax fits of polynomials and rational functions with floating-point coefficients.

A fit is Remez's exchange on a dense grid. A rational function `P / Q` is made linear by Loeb's
iteration: it minimises `(f * Q - P) / Q'`, where `Q'` is the previous denominator. The coefficients
are then rounded from the lowest power up, and those that remain are refitted after each rounding.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import mpmath
import numpy as np

mp = mpmath.MPContext()
mp.prec = 256
PRECISIONS = {32: 24, 64: 53}
_POINTS_PER_COEFFICIENT = 24
_LOEB_ITERATION_COUNT = 6
_MAX_EXCHANGE_COUNT = 2000
_LEVELLING_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Approximation:
    """Asks for the `P / Q` that minimises the maximum of `|weight * (function - P / Q)|`.

    `function` and `weight` take numbers of the context `mp`, never the ends or the midpoint of
    `interval`. The default weight makes the error relative. The constant term of `Q` is 1.
    """

    name: str
    bit_width: int
    function: Callable
    interval: tuple
    degree: int
    weight: Callable | None = None
    denominator_degree: int = 0
    fixed: Mapping[int, float] = field(default_factory=dict)
    """Prescribed coefficients of `P`, by power."""

    @property
    def key(self):
        return f"{self.name}_f{self.bit_width}"


@dataclass(frozen=True)
class Fit:
    """Holds rounded coefficients, lowest power first."""

    numerator: list[float]
    denominator: list[float]
    error: float
    """The maximum weighted error on the grid, in units of 2 ** -precision."""


def _find_reference(basis, target):
    """Return the rows at which the minimax residual of `basis @ c - target` peaks, and its signs.

    The exchange is that of the dual simplex method, which needs no Haar condition. A basis from
    which rounded powers were removed does not meet that condition.
    """
    point_count, size = basis.shape
    rows = np.linspace(0, point_count - 1, size + 1).round().astype(int)
    signs = np.copysign(1.0, np.linalg.svd(basis[rows].T)[2][-1])
    for _ in range(_MAX_EXCHANGE_COUNT):
        matrix = np.column_stack([signs[:, None] * basis[rows], np.ones(size + 1)])
        *coefficients, level = np.linalg.solve(matrix, signs * target[rows])
        residual = target - basis @ coefficients
        entering = abs(residual).argmax()
        if abs(residual[entering]) <= level * (1 + _LEVELLING_TOLERANCE):
            return rows, signs
        sign = np.sign(residual[entering])
        right_sides = np.column_stack([np.eye(size + 1)[-1], [*sign * basis[entering], 1]])
        multipliers, direction = np.linalg.solve(matrix.T, right_sides).T
        (candidates,) = np.nonzero(direction > _LEVELLING_TOLERANCE)
        leaving = candidates[(multipliers[candidates] / direction[candidates]).argmin()]
        rows[leaving], signs[leaving] = entering, sign
    raise ArithmeticError(f"no minimax fit after {_MAX_EXCHANGE_COUNT} exchanges")


def _remove_projection(vector, orthonormal_columns):
    for column in orthonormal_columns:
        vector = vector - column * mp.fdot(column, vector)
    return vector


def _orthonormalize(columns):
    orthonormal_columns = []
    for column in columns:
        remainder = _remove_projection(column, orthonormal_columns)
        orthonormal_columns.append(remainder / mp.norm(remainder))
    return orthonormal_columns


def _solve_minimax(columns, orthonormal_columns, target):
    """Return the combination of `columns` that is nearest to `target` in the maximum norm.

    The exchange runs in f64, on the well-conditioned part of the problem. It only chooses points,
    so the result does not depend on how NumPy rounds.
    """
    remainder = _remove_projection(target, orthonormal_columns)
    rows, signs = _find_reference(
        np.array(orthonormal_columns, float).T, (remainder / mp.norm(remainder)).astype(float)
    )
    matrix = [
        [*(column[row] for column in columns), int(sign)]
        for row, sign in zip(rows, signs, strict=True)
    ]
    return list(mp.lu_solve(matrix, list(target[rows])))[:-1]


def _evaluate_polynomial(coefficients, points):
    values = points * 0
    for coefficient in reversed(coefficients):
        values = values * points + coefficient
    return values


def _make_grid(approximation):
    """Return an even number of Chebyshev nodes, which are dense where the error oscillates fast."""
    count = _POINTS_PER_COEFFICIENT * (approximation.degree + approximation.denominator_degree + 4)
    low, high = map(mp.convert, approximation.interval)
    fractions = (mp.sinpi(mp.mpf(2 * k + 1) / (4 * count)) ** 2 for k in range(count))
    return np.array([low + (high - low) * fraction for fraction in fractions])


def fit_approximation(approximation):
    """Return the minimax `Fit` of `approximation`."""
    points = _make_grid(approximation)
    values = np.array([approximation.function(x) for x in points])
    weight = approximation.weight
    weights = np.array([weight(x) for x in points]) if weight else 1 / values
    # A term is a power, and whether it belongs to the denominator. The last is rounded first.
    numerator_terms = [(power, False) for power in range(approximation.degree + 1)]
    denominator_terms = [(power, True) for power in range(approximation.denominator_degree + 1)]
    known = {(0, True): 1.0} | {(k, False): value for k, value in approximation.fixed.items()}
    free_terms = sorted({*numerator_terms, *denominator_terms} - set(known), reverse=True)
    columns = {term: points ** term[0] * weights for term in numerator_terms}
    columns |= {term: -(points ** term[0]) * weights * values for term in denominator_terms}

    def evaluate_terms(terms, coefficients):
        return _evaluate_polynomial([coefficients[term] for term in terms], points)

    denominators = np.ones_like(points)
    for _ in range(_LOEB_ITERATION_COUNT if approximation.denominator_degree else 1):
        free_columns = [columns[term] / denominators for term in free_terms]
        target = -sum(columns[term] * value for term, value in known.items()) / denominators
        orthonormal_columns = _orthonormalize(free_columns)
        solution = _solve_minimax(free_columns, orthonormal_columns, target)
        unrounded = known | dict(zip(free_terms, solution, strict=True))
        denominators = evaluate_terms(denominator_terms, unrounded)

    precision = PRECISIONS[approximation.bit_width]
    while free_terms:
        known[free_terms.pop()] = rounded = float(mp.fadd(solution[-1], 0, prec=precision))
        target = target - free_columns.pop() * rounded
        if free_terms:
            solution = _solve_minimax(free_columns, orthonormal_columns[: len(free_terms)], target)

    quotients = evaluate_terms(numerator_terms, known) / evaluate_terms(denominator_terms, known)
    return Fit(
        [float(known[term]) for term in numerator_terms],
        [known[term] for term in denominator_terms],
        float(mp.ldexp(max(abs(weights * (values - quotients))), precision)),
    )
