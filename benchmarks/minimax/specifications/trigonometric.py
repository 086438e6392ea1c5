"""The sine and tangent, and their inverses."""

from ..remez import Approximation, mp

_OVERSHOOTS = {32: 0.006, 64: 3e-8}
"""How far a remainder may leave its interval, because 1/pi is rounded."""


def approximate_odd_function(name, bit_width, function, limit, degree, denominator_degree=0):
    """Ask for `R` in `function(x) = x + x**3 * R(x**2)`, with a relative error up to `limit`."""
    return Approximation(
        name,
        bit_width,
        lambda u: (function(mp.sqrt(u)) / mp.sqrt(u) - 1) / u,
        (0, mp.convert(limit) ** 2),
        degree,
        lambda u: u * mp.sqrt(u) / function(mp.sqrt(u)),
        denominator_degree,
    )


def approximate_tan(bit_width, degree, denominator_degree):
    """Ask for `R` in `tan(x) = x * R(x**2)`, with `R(0) = 1`."""
    return Approximation(
        "tan",
        bit_width,
        lambda u: mp.tan(mp.sqrt(u)) / mp.sqrt(u),
        (0, (mp.pi / 4 + _OVERSHOOTS[bit_width]) ** 2),
        degree,
        denominator_degree=denominator_degree,
        fixed={0: 1.0},
    )


APPROXIMATIONS = [
    approximate_odd_function("sin", 32, mp.sin, mp.pi / 2 + _OVERSHOOTS[32], 3),
    approximate_odd_function("sin", 64, mp.sin, mp.pi / 2 + _OVERSHOOTS[64], 7),
    approximate_tan(32, 1, 2),
    approximate_tan(64, 3, 3),
    approximate_odd_function("asin", 32, mp.asin, 0.5, 4),
    approximate_odd_function("asin", 64, mp.asin, 0.5, 11),
    approximate_odd_function("atan", 32, mp.atan, mp.tan(mp.pi / 8), 3),
    approximate_odd_function("atan", 64, mp.atan, mp.tan(mp.pi / 8), 9),
]
