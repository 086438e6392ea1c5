"""The cube root, the error functions and the gamma function."""

from vdialects.patterns.elementary.constants import split_constant
from vdialects.patterns.elementary.functions.roots import MAX_CBRT_RESIDUAL
from vdialects.patterns.elementary.functions.special import (
    ERF_LIMITS,
    ERFC_LIMITS,
    GAMMA_LIMIT,
    get_erf_root_degree,
)
from vdialects.patterns.elementary.values import FORMATS

from ..remez import PRECISIONS, Approximation, mp


def approximate_cbrt(name, bit_width, degree):
    """Ask for `P` in `(1 - e)**(-2/3) = 1 + e * P(e)`."""
    return Approximation(
        name,
        bit_width,
        lambda e: (mp.cbrt(1 - e) ** -2 - 1) / e,
        (-MAX_CBRT_RESIDUAL, MAX_CBRT_RESIDUAL),
        degree,
        lambda e: e,
    )


def approximate_erf(bit_width, degree, denominator_degree, is_approximate=False):
    """Ask for `R` in `k * (1 - erfc(a)**(1/k)) = a + a * R(a)`, with the relative error of `erf`.

    The weight has a floor, since the error is not linear in `R` where `erfc` is below that error.
    """
    k = mp.mpf(get_erf_root_degree(bit_width, is_approximate))
    floor = mp.ldexp(1024 if is_approximate else 2, -PRECISIONS[bit_width])
    return Approximation(
        "erf" + "_afn" * is_approximate,
        bit_width,
        lambda a: k * (1 - mp.erfc(a) ** (1 / k)) / a - 1,
        (0, ERF_LIMITS[bit_width]),
        degree,
        lambda a: a * (mp.erfc(a) + floor) ** (1 - 1 / k) / mp.erf(a),
        denominator_degree,
    )


def compute_erfc_divisor(a):
    return mp.exp(-a * a) / mp.erfc(a)


def approximate_erfc(bit_width, degree):
    """Ask for `R` in `exp(-a**2) / erfc(a) = 1 + a * (s - R(a))`. `s` is sqrt(pi), rounded."""
    (slope,) = split_constant(float(mp.pi) ** 0.5, FORMATS[f"f{bit_width}"], 1)
    return Approximation(
        "erfc",
        bit_width,
        lambda a: slope - (compute_erfc_divisor(a) - 1) / a,
        (0, ERFC_LIMITS[bit_width]),
        degree,
        lambda a: a / compute_erfc_divisor(a),
        degree + 1,
    )


def compute_stirling_remainder(z):
    return mp.loggamma(z) - (z - 0.5) * mp.ln(z) + z - mp.ln(2 * mp.pi) / 2


APPROXIMATIONS = [
    approximate_cbrt("cbrt", 32, 5),
    approximate_cbrt("cbrt", 64, 11),
    approximate_cbrt("cbrt_afn", 32, 3),
    approximate_cbrt("cbrt_afn", 64, 10),
    approximate_erf(32, 7, 0),
    approximate_erf(64, 10, 10),
    approximate_erf(32, 7, 0, is_approximate=True),
    approximate_erf(64, 9, 9, is_approximate=True),
    approximate_erfc(32, 3),
    approximate_erfc(64, 9),
    Approximation(
        "stirling",
        64,
        lambda t: compute_stirling_remainder(1 / t) / t,
        (1 / GAMMA_LIMIT, 1),
        degree=7,
        weight=lambda t: t,
        denominator_degree=7,
    ),
    Approximation(
        "log_sinc", 64, lambda u: mp.ln(mp.sincpi(mp.sqrt(u))) / u, (0, 0.25), 12, lambda u: u
    ),
]
