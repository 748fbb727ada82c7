"""Fit, ridge and the estimator against statsmodels, SciPy and scikit-learn."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.polynomial.polynomial import polyval, polyvander
from numpy.testing import assert_allclose
from scipy.optimize import curve_fit
from scipy.stats import norm
from sklearn.base import is_regressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

import polylab as lab
from polylab.fitting.least_squares import PrecisionWarning

data = lab.make_data([1, -2, 0.5, 0.3], n=40, x_range=(-2, 3), noise=0.5, rng=1)
x, y, new = data.x, data.y, np.linspace(-3, 4, 9)
each_unit = pytest.mark.parametrize("unit", [1, 1e-9, 1e40])
each_method = pytest.mark.parametrize("method", ["auto", "normal", "exact"])


@each_unit
@pytest.mark.parametrize("first", [0, 1])
def test_errors_and_bands_match_statsmodels(unit, first):
    peer = sm.OLS(y, polyvander(x, 3)[:, first:]).fit()
    ours = lab.fit(x * unit, y, 3, intercept=not first)
    table = (
        ours.summary(0.9).iloc[:, :4].mul(float(unit) ** np.arange(4), axis=0).to_numpy()[first:]
    )
    assert_allclose(table, np.c_[peer.params, peer.bse, peer.conf_int(0.1)], rtol=1e-9)
    assert_allclose(ours.residuals, peer.resid, atol=1e-11)
    bands = peer.get_prediction(polyvander(new, 3)[:, first:])
    for kind in "mean", "prediction":
        expected = bands.conf_int(obs=kind == "prediction", alpha=0.1).T
        assert_allclose(ours.interval(new * unit, 0.9, kind), expected, rtol=1e-9)


@each_unit
def test_known_sigma_matches_curve_fit(unit):
    sigma = np.linspace(0.2, 3, len(x))
    coef, cov = curve_fit(
        lambda x, *c: polyval(x, c),
        x,
        y,
        np.ones(3),
        sigma,
        True,
        jac=lambda x, *c: polyvander(x, 2),
    )
    ours, powers = lab.fit(x * unit, y, 2, sigma=sigma), float(unit) ** np.arange(3)
    assert_allclose(ours.coef * powers, coef, rtol=1e-7)
    assert_allclose(ours.stderr * powers, np.sqrt(cov.diagonal()), rtol=1e-7)
    low, high = ours.interval(0, kind="prediction", sigma=2)
    assert (high - low) / 2 == pytest.approx(norm.ppf(0.975) * np.sqrt(cov[0, 0] + 4))


@each_method
@pytest.mark.parametrize(("rows", "degree"), [(40, 5), (4, 7), (1, 2)])
def test_ridge_matches_scikit_learn(method, rows, degree):
    sigma = np.linspace(0.5, 2, rows)
    peer = make_pipeline(StandardScaler(), PolynomialFeatures(degree), Ridge(0.3, solver="svd"))
    peer.fit(x[:rows, None], y[:rows], ridge__sample_weight=sigma**-2)
    for unit in 1, 1e-6:
        ours = lab.fit(x[:rows] * unit, y[:rows], degree, ridge=0.3, sigma=sigma, method=method)
        assert_allclose(ours(new * unit), peer.predict(new[:, None]), rtol=1e-5)


@pytest.mark.parametrize(
    ("ask", "reason"),
    [
        (lambda: lab.fit(x, y, 3, ridge=1).stderr, "biased"),
        (lambda: lab.fit(x, y, 3, ridge=1).interval(0), "biased"),
        (lambda: lab.fit(x, y, 3, ridge=1).summary(), "biased"),
        (lambda: lab.fit(x[:4], y[:4], 3).interval(0), "degrees of freedom"),
        (lambda: lab.fit(x, y, 3, sigma=1).interval(0, kind="prediction"), "their sigma"),
        (lambda: lab.fit(x, y, 3).interval(0, level=95), "between 0 and 1"),
        (lambda: lab.gradient_descent(x, y, 3, steps=5).fit.stderr, "not reached the minimum"),
        (lambda: lab.fit([1, 2, 3], [5, 5, 5], 1).solve(5), "every x"),
        (lambda: lab.PolynomialRegression().predict(x), "not been fitted"),
    ],
)
def test_questions_with_no_honest_answer(ask, reason):
    with pytest.raises(ValueError, match=reason):
        ask()


def test_solve_finds_touching_points_and_ends_and_stays_in_range():
    grid = np.linspace(-1, 2, 11)
    model = lab.fit(grid, (grid - 0.3) ** 2, 2)
    assert model.solve(0) == pytest.approx([0.3])
    assert model.solve(1.69) == pytest.approx([-1, 1.6])
    assert model.solve(2.25) == pytest.approx([1.8])
    assert len(model.solve(-1)) == 0


def test_solve_gives_dates_back():
    model = lab.fit(np.array(["2020-01-01", "2020-01-05"], "datetime64[D]"), [0, 8], 1)
    assert model.solve(3) == [np.datetime64("2020-01-02T12:00")]


def test_the_textbook_method_warns_when_it_fails():
    years = np.arange(1990, 2026)
    y = np.cos((years - 1990) / 9)
    with pytest.warns(PrecisionWarning, match="lost all"):
        failed = lab.fit(years, y, 8, method="normal")
    assert failed.mse > 100 * lab.fit(years, y, 8).mse


def test_written_forms():
    model = lab.fit([0, 1, 2, 3], [-1.5, 0.5, 6.5, 16.5], 2)
    assert model.equation() == "-1.5 + 2*x**2"
    assert repr(model) == "Fit of degree 2 to 4 points\ny = -1.5 + 2 x²\nMSE = 0, R² = 1.0000"
    assert model.to_numpy() == np.polynomial.Polynomial([-1.5, 0, 2])


def test_the_estimator_works_inside_scikit_learn():
    pipeline = make_pipeline(StandardScaler(), lab.PolynomialRegression())
    grid = {"polynomialregression__degree": [1, 2, 3]}
    search = GridSearchCV(pipeline, grid, cv=KFold(4), scoring="neg_mean_squared_error")
    search.fit(x[:, None], y)
    ours = lab.compare_degrees(x, y, [1, 2, 3], folds=np.arange(40) // 10)
    assert is_regressor(pipeline)
    assert_allclose(-search.cv_results_["mean_test_score"], ours.cv_mse)
    assert search.predict(new[:, None]).shape == new.shape
    assert pipeline.fit(x[:, None], y).score(x[:, None], y) == pytest.approx(lab.fit(x, y, 3).r2)


@pytest.mark.parametrize("degree", [0, 6, 7, 8, 15, 20])
def test_long_data_are_summed_correctly_at_any_degree(degree):
    long = lab.make_data([1, -2, 0.5], n=30_001, x_range=(-1, 1), noise=0.5, rng=degree)
    peer = sm.OLS(long.y, np.polynomial.chebyshev.chebvander(long.x, degree)).fit()
    band = np.transpose(lab.fit(long.x, long.y, degree).interval(long.x))
    assert_allclose(band, peer.get_prediction().conf_int(), rtol=0, atol=1e-11)
