"""The minimax fits, and the coefficients that were committed from them."""

import json

import pytest
from minimax.remez import Approximation, fit_approximation, mp
from minimax.specifications import collect_groups

from vdialects.patterns.elementary.coefficients import DATA_DIRECTORY, get_coefficients

GROUPS = collect_groups()


def test_fit_of_monomial_is_chebyshev_economization():
    """x**4 - T4(x) / 8 is the cubic that is nearest to x**4, and the error is 1/8."""
    fit = fit_approximation(Approximation("quartic", 32, lambda x: x**4, (-1, 1), 3, mp.sec))
    unweighted = fit_approximation(
        Approximation("quartic", 32, lambda x: x**4, (-1, 1), 3, lambda _: mp.one)
    )
    assert unweighted.numerator == pytest.approx([-1 / 8, 0, 1, 0], abs=1e-3)
    assert unweighted.error == pytest.approx(2**24 / 8, rel=1e-3)
    assert fit.numerator[2] > unweighted.numerator[2]


def test_rational_fit_has_known_minimax_error():
    """The best approximation of type (2, 2) to exp on [-1, 1] has an error of 8.69e-5."""
    fit = fit_approximation(Approximation("exp", 64, mp.exp, (-1, 1), 2, lambda _: mp.one, 2))
    assert fit.error / 2**53 == pytest.approx(8.69e-5, rel=2e-3)


@pytest.mark.parametrize("group", GROUPS)
def test_committed_data_has_the_specified_degrees(group):
    entries = json.loads((DATA_DIRECTORY / f"{group}.json").read_text())
    assert {
        key: (len(entry["numerator"]) - 1, len(entry.get("denominator", [1])) - 1)
        for key, entry in entries.items()
    } == {a.key: (a.degree, a.denominator_degree) for a in GROUPS[group]}


@pytest.mark.parametrize("group", GROUPS)
@pytest.mark.parametrize("bit_width", [32, 64])
def test_committed_coefficients_match_a_refit(group, bit_width):
    sample = min(
        (a for a in GROUPS[group] if a.bit_width == bit_width),
        key=lambda a: (a.denominator_degree, a.degree),
    )
    assert get_coefficients(sample.name, bit_width) == tuple(fit_approximation(sample).numerator)
