"""The exponentials, the logarithms, the powers and the hyperbolic functions.

A name that ends in `_afn` is the shorter polynomial for the flag `afn`.
"""

from ..remez import Approximation, mp

# The rounding of the reduction's quotient widens its range a little.
REDUCED_LIMIT = mp.ln2 / 2 * 1.0001
POWER_UNIT = mp.mpf(2) / 3
MANTISSA_RANGE = (mp.sqrt(0.5) - 1, mp.sqrt(2) - 1)
QUOTIENT_SQUARE_RANGE = (0, (3 - mp.sqrt(8)) ** 2)


def approximate_exponential(name, bit_width, degree, unit=1):
    """Ask for `exp(unit * r)`, with the error in ULP, which are twice as large above 1."""
    limit = REDUCED_LIMIT / unit
    return Approximation(
        name,
        bit_width,
        lambda r: mp.exp(unit * r),
        (-limit, limit),
        degree,
        lambda r: 1 if r < 0 else 0.5,
        fixed={0: 1.0},
    )


def approximate_expm1(name, bit_width, degree):
    """Ask for `P` in `expm1(r) = r + r**2 * P(r)`."""
    return Approximation(
        name,
        bit_width,
        lambda r: (mp.expm1(r) - r) / r**2,
        (-REDUCED_LIMIT, REDUCED_LIMIT),
        degree,
        lambda r: r**2 / mp.expm1(r),
    )


def approximate_in_square(name, bit_width, degree, function, power, limit):
    """Ask for `P` in `function(r) = r**power * (1 + r**2 * P(r**2))`."""

    def compute_ratio(square):
        return function(mp.sqrt(square)) / mp.sqrt(square) ** power

    return Approximation(
        name, bit_width, lambda u: (compute_ratio(u) - 1) / u, (0, limit**2), degree, lambda u: u
    )


def compute_atanh_ratio(square):
    return mp.atanh(mp.sqrt(square)) / mp.sqrt(square)


def approximate_log_f32(name, degree):
    """Ask for `P` in `log1p(f) = f + f**2 * P(f)`."""
    return Approximation(
        name,
        32,
        lambda f: (mp.log1p(f) - f) / f**2,
        MANTISSA_RANGE,
        degree,
        lambda f: f**2 / mp.log1p(f),
    )


def approximate_log2_f32(name, degree):
    """Ask for `P` in `log2(1 + f) = f * P(f)`."""
    return Approximation(name, 32, lambda f: mp.log1p(f) / (f * mp.ln2), MANTISSA_RANGE, degree)


def approximate_log_f64(name, degree):
    """Ask for `P` in `2 * atanh(s) = 2 * s + s**3 * P(s**2)`."""
    return Approximation(
        name,
        64,
        lambda u: 2 * (compute_atanh_ratio(u) - 1) / u,
        QUOTIENT_SQUARE_RANGE,
        degree,
        lambda u: u / 2,
    )


def approximate_power_log(name, bit_width, degree):
    """Ask for `P` in `3 * atanh(s) = 3 * s + s**3 + s**5 * P(s**2)`."""
    return Approximation(
        name,
        bit_width,
        lambda u: (3 * compute_atanh_ratio(u) - 3 - u) / u**2,
        QUOTIENT_SQUARE_RANGE,
        degree,
        lambda u: u**2 / 3,
    )


def approximate_power_exp(name, bit_width, degree):
    """Ask for `P` in `exp(2/3 * r) = 1 + c * r + r * P(r)`, where `c` is 2/3 in the format."""
    slope = mp.fadd(POWER_UNIT, 0, prec={32: 24, 64: 53}[bit_width])
    limit = REDUCED_LIMIT / POWER_UNIT
    return Approximation(
        name,
        bit_width,
        lambda r: mp.expm1(POWER_UNIT * r) / r - slope,
        (-limit, limit),
        degree,
        lambda r: r if r < 0 else r / 2,
    )


def list_exponentials(suffix, bit_width, degree):
    units = {"exp": 1, "exp2": mp.ln2, "exp10": mp.ln10}
    # With a sixth power, `exp10` is exact at integers in f32.
    degrees = dict.fromkeys(units, degree) | ({} if suffix else {"exp10": max(degree, 6)})
    return [approximate_exponential(k + suffix, bit_width, degrees[k], units[k]) for k in units]


APPROXIMATIONS = [
    *list_exponentials("", 32, 5),
    *list_exponentials("", 64, 11),
    *list_exponentials("_afn", 32, 4),
    *list_exponentials("_afn", 64, 10),
    approximate_expm1("expm1", 32, 4),
    approximate_expm1("expm1", 64, 9),
    approximate_in_square("sinh", 32, 1, mp.sinh, 1, REDUCED_LIMIT),
    approximate_in_square("sinh", 64, 4, mp.sinh, 1, REDUCED_LIMIT),
    approximate_in_square("cosh", 32, 2, mp.cosh, 0, REDUCED_LIMIT),
    approximate_in_square("cosh", 64, 4, mp.cosh, 0, REDUCED_LIMIT),
    approximate_in_square("tanh", 32, 2, mp.tanh, 1, REDUCED_LIMIT / 2),
    approximate_in_square("tanh", 64, 5, mp.tanh, 1, REDUCED_LIMIT / 2),
    approximate_in_square("tanh_afn", 32, 1, mp.tanh, 1, REDUCED_LIMIT / 2),
    approximate_in_square("tanh_afn", 64, 4, mp.tanh, 1, REDUCED_LIMIT / 2),
    approximate_log_f32("log", 7),
    approximate_log_f64("log", 6),
    approximate_log_f32("log_afn", 5),
    approximate_log_f64("log_afn", 5),
    approximate_log2_f32("log2", 8),
    approximate_log2_f32("log2_afn", 6),
    approximate_power_log("pow_log", 32, 2),
    approximate_power_log("pow_log", 64, 6),
    approximate_power_exp("pow_exp", 32, 5),
    approximate_power_exp("pow_exp", 64, 10),
]
