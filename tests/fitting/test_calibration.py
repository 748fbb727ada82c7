"""Roots, inverse prediction and turning points."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

import polylab as lab
from tests.truth import HARD_X_KINDS, compute_exact_coef, draw_hard_x, evaluate_exactly

X = np.linspace(0, 10, 15)
NOISE = np.random.default_rng(0).normal(0, 0.5, 15)


def test_a_line_has_fiellers_interval():
    model = lab.fit(X, 1 + 0.4 * X + NOISE, 1)
    (a, b), cov, t = model.coef, model.covariance, stats.t.ppf(0.95, 13)
    quadratic = np.array([b * b, 2 * b * (a - 3), (a - 3) ** 2])
    quadratic -= t**2 * np.array([cov[1, 1], 2 * cov[0, 1], cov[0, 0] + model.residual_sd**2 / 4])
    (estimate,) = model.predict_x(3, level=0.9, replicates=4)
    assert_allclose([estimate.low, estimate.high], sorted(np.roots(quadratic)))
    assert (estimate.value, estimate.extrapolated) == (pytest.approx((3 - a) / b), False)


def test_an_interval_that_does_not_close_is_infinite():
    model = lab.fit(X, 0.001 * X + NOISE - np.polyval(np.polyfit(X, NOISE, 1), X), 1)
    (estimate,) = model.predict_x(0.005)
    assert (estimate.low, estimate.value, estimate.high) == (-math.inf, pytest.approx(5), math.inf)


def test_which_solutions_are_returned():
    saturating = lab.fit(X, 3 * X - 0.1 * X**2 + NOISE / 50, 2)  # it peaks at 15, beyond the data
    for y, x, extrapolated in (12.5, 5, False), (21.6, 12, True), (-3.1, -1, True):
        (estimate,) = saturating.predict_x(y)
        assert (estimate.value, estimate.extrapolated) == (pytest.approx(x, abs=0.1), extrapolated)
    assert saturating.predict_x(30) == saturating.find_extrema() == []
    arch = lab.fit(X, X * (10 - X) + NOISE / 50, 2)
    assert [e.value for e in arch.predict_x(16)] == pytest.approx([2, 8], abs=0.01)
    assert [e.value for e in arch.predict_x(-11)] == pytest.approx([-1, 11], abs=0.01)


def test_an_inflection_is_no_turning_point():
    assert lab.fit(X, (X - 5) ** 3, 3).find_extrema() == []
    assert lab.fit(X, 0 * X + 1, 2).find_extrema() == lab.fit(X, NOISE, 1).find_extrema() == []
    assert [e.value for e in lab.fit(X, (X - 5) ** 4, 4).find_extrema()] == pytest.approx(
        [5], abs=1e-3
    )


@pytest.mark.parametrize(("shift", "scale"), [(2000, 1), (1.7e9, 60), (0, 1e-60), (0, 1e60)])
def test_the_units_of_x_do_not_matter(shift, scale):
    y = X * (12 - X) * (X + 3) / 10 + NOISE
    plain, other = lab.fit(X, y, 3), lab.fit(shift + scale * X, y, 3)
    pairs = zip(
        plain.predict_x(9) + plain.find_extrema(),
        other.predict_x(9) + other.find_extrema(),
        strict=True,
    )
    for expected, actual in pairs:
        for name in "value", "low", "high":
            assert (getattr(actual, name) - shift) / scale == pytest.approx(getattr(expected, name))
        assert actual.stderr / scale == pytest.approx(expected.stderr)


def test_dates_come_back_as_dates():
    days = np.arange(15).astype("datetime64[D]")
    model = lab.fit(days, -((np.arange(15) - 7.0) ** 2) + NOISE, 2)
    (peak,) = model.find_extrema()
    assert days[6] < peak.low < peak.value < peak.high < days[8]
    assert len(model.solve(-20, x_range=(days[0], days[7]))) == 1
    assert len(model.predict_x(-20)) == 2
    with pytest.raises(TypeError, match="fitted on dates"):
        model.solve(-20, x_range=(0, 7))


def test_intervals_cover_as_often_as_they_claim():
    rng, count, hits = np.random.default_rng(1), 400, np.zeros(3)
    for _ in range(count):
        model = lab.fit(X, X * (14 - X) + rng.normal(0, 1, 15), 2)
        estimates = (
            model.predict_slope(2, 0.9),
            *model.find_extrema(0.9),
            model.predict_x(24 + rng.normal(), 0.9)[0],
        )
        hits += [e.low <= truth <= e.high for e, truth in zip(estimates, (10, 7, 2), strict=True)]
    assert_allclose(hits / count, 0.9, atol=3 * math.sqrt(0.9 * 0.1 / count))


@pytest.mark.parametrize("kind", HARD_X_KINDS)
@settings(max_examples=6)
@given(st.integers(0, 2**32), st.integers(1, 12))
def test_solve_finds_every_change_of_sign_between_data_points(kind, seed, degree):
    rng = np.random.default_rng(seed)
    x, y = np.sort(draw_hard_x(kind, 30, rng)), rng.normal(size=30)
    coef = compute_exact_coef(x, y, degree)
    probes = x[:-1] / 2 + x[1:] / 2  # at an isolated x, a root can be nearer than rounding resolves
    signs = [evaluate_exactly(coef, value) > Fraction(0.1) for value in probes]
    roots = lab.fit(x, y, degree).solve(0.1)
    counts = np.diff(np.searchsorted(roots, probes))
    assert (counts % 2 == np.diff(signs)).all()
    assert len(roots) <= degree


def test_solve_at_high_degree_and_on_a_given_range():
    x = np.cos(np.linspace(0, np.pi, 300))
    model = lab.fit(x, np.cos(60 * np.arccos(x)), 60)
    assert_allclose(model.solve(0), np.polynomial.chebyshev.chebpts1(60), atol=1e-12)
    assert len(model.solve(1)) == 31  # every maximum touches
    parabola = lab.fit(X, X**2, 2)
    assert_allclose(parabola.solve(400, x_range=(-math.inf, math.inf)), [-20, 20])
    with pytest.raises(ValueError, match="x_range"):
        parabola.solve(1, x_range=(3, 1))


def test_a_y_just_beyond_a_turning_point_is_still_in_the_band():
    model = lab.fit(X, (X - 5) ** 2 + NOISE, 2)
    (estimate,) = model.predict_x(model(5) - 0.3)
    assert 3 < estimate.low < estimate.value < estimate.high < 7
    assert model.interval(estimate.low, kind="prediction")[0] == pytest.approx(model(5) - 0.3)
    assert model.predict_x(-10) == []


def test_a_far_extrapolation_of_a_clear_line_has_a_closed_interval():
    (estimate,) = lab.fit(X, X + NOISE, 1).predict_x(1e12)
    assert 8e11 < estimate.low < estimate.high < 1.3e12
