"""Tests, influence and robust errors against statsmodels, for one predictor and for several."""

import itertools
import re

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.preprocessing import PolynomialFeatures

import polylab as lab

ROW_COUNT = 50
RNG = np.random.default_rng(4)
X = RNG.uniform(-2, 3, (ROW_COUNT, 2))
Y = 1 + X[:, 0] ** 2 - X.prod(axis=1) + RNG.standard_t(2, ROW_COUNT)
WEIGHTS = RNG.uniform(0.2, 5, ROW_COUNT)


@pytest.fixture(params=itertools.product([1, 2], [None, WEIGHTS], [True, False]))
def case(request):
    """x, the options for `fit`, the design matrix, and statsmodels' model."""
    predictor_count, weights, intercept = request.param
    x = X[:, :predictor_count]
    design = PolynomialFeatures(2, include_bias=intercept).fit_transform(x)
    peer = sm.WLS(Y, design, 1.0 if weights is None else weights)
    return x.squeeze(), {"weights": weights, "intercept": intercept}, design, peer


def assert_same_summary(model, expected):
    free = slice(0 if model.intercept else 1, None)
    columns = expected.params, expected.bse, *expected.conf_int(0.1).T, expected.tvalues
    assert_allclose(model.summary(0.9)[free], np.transpose([*columns, expected.pvalues]), rtol=1e-7)
    assert_allclose(model.covariance[free, free], expected.cov_params(), rtol=1e-7)


@pytest.mark.parametrize("cov_type", ["nonrobust", "HC3"])
def test_least_squares(case, cov_type):
    x, options, design, peer = case
    model, expected = lab.fit(x, Y, 2, cov_type=cov_type, **options), peer.fit(cov_type=cov_type)
    assert_same_summary(model, expected)
    assert list(model.summary()) == ["coef", "stderr", "low", "high", "statistic", "pvalue"]
    actual = model.log_likelihood, model.aic, model.bic, model.dof, model.residual_sd**2
    assert_allclose(
        actual, (expected.llf, expected.aic, expected.bic, expected.df_resid, expected.scale)
    )
    bands = expected.get_prediction(design, weights=WEIGHTS if model.weights is not None else 1)
    assert_allclose(model.interval(x), bands.conf_int().T)
    if cov_type == "nonrobust":
        band = model.interval(x, kind="prediction", weights=options["weights"])
        assert_allclose(band, bands.conf_int(obs=True).T)
    if model.intercept:
        assert model.r2 == pytest.approx(expected.rsquared)


def test_influence(case):
    x, options, _, peer = case
    model, expected = (
        lab.fit(x, Y, 2, **options),
        sm.OLS(peer.wendog, peer.wexog).fit().get_influence(),
    )
    assert_allclose(model.leverage, expected.hat_matrix_diag)
    assert_allclose(model.studentized_residuals, expected.resid_studentized_external)
    assert_allclose(model.cooks_distance, expected.cooks_distance[0])


def test_huber(case):
    x, options, _, peer = case
    expected = sm.RLM(peer.wendog, peer.wexog, M=sm.robust.norms.HuberT())
    expected = expected.fit(conv="coefs", tol=1e-13, maxiter=500)
    model = lab.fit(x, Y, 2, loss="huber", **options)
    assert_same_summary(model, expected)
    assert model.residual_sd == pytest.approx(expected.scale)


@pytest.mark.parametrize("row_count", [4, 5, 6, 9, 30])
def test_huber_converges_on_few_rows_and_on_exact_data(row_count):
    rng = np.random.default_rng(row_count)
    for _ in range(15):
        x, y = rng.uniform(size=row_count), rng.standard_cauchy(row_count)
        model = lab.fit(x, y, 1, loss="huber")
        limit = 1.345 * model.residual_sd
        gradient = np.clip(model.residuals, -limit, limit) @ np.vander(x, 2)
        assert_allclose(gradient, 0, atol=1e-7 * np.ptp(y))
    x = np.arange(30.0)
    assert_allclose(lab.fit(x, 1 + 2 * x + 50 * (x == row_count - 1), 1, loss="huber").coef, [1, 2])
    assert_allclose(lab.fit(x, 1 + 2 * x, 1, loss="huber").coef, [1, 2])


def test_f_test(case):
    x, options, design, peer = case
    reduced = sm.WLS(Y, design[:, : 1 + options["intercept"]], peer.weights).fit()
    actual = lab.compare_fits(lab.fit(X[:, 0], Y, 1, **options), lab.fit(x, Y, 2, **options))
    statistic, pvalue, added = peer.fit().compare_f_test(reduced)
    assert_allclose((actual.statistic, actual.pvalue), (statistic, pvalue))
    assert actual.dof == (added, peer.df_resid)


@pytest.mark.parametrize(
    ("reduced", "cause"),
    [
        (lab.fit(X[:, 0], Y, 3), "not nested"),
        (lab.fit(X[:, 0], Y, 2), "not nested"),
        (lab.fit(X[:, 1], Y, 1), "not nested"),
        (lab.fit(X[1:, 0], Y[1:], 1), "differ in y"),
        (lab.fit(X[:, 0], Y, 1, weights=WEIGHTS), "differ in weights"),
        (lab.fit(X[:, 0], Y, 1, ridge=1), "ridge"),
        (lab.fit(X[:, 0], Y, 1, loss="huber"), "huber"),
        (lab.fit(X[:, 0], Y, 1, cov_type="HC3"), "HC3"),
    ],
)
def test_f_tests_that_would_mislead_are_refused(reduced, cause):
    with pytest.raises(ValueError, match=cause):
        lab.compare_fits(reduced, lab.fit(X[:, 0], Y, 2))


def test_known_sigma_fixes_the_noise():
    x, sigma = X[:, 0], WEIGHTS**-0.5
    line, model = (lab.fit(x, Y, degree, sigma=sigma) for degree in (1, 2))
    chi2 = np.polyfit(x, Y, 2, w=1 / sigma, full=True)[1][0]
    assert (model.chi2, model.chi2_pvalue) == pytest.approx(
        (chi2, stats.chi2.sf(chi2, 47)), rel=1e-9, abs=0
    )
    assert model.log_likelihood == pytest.approx(stats.norm.logpdf(Y, model(x), sigma).sum())
    assert lab.compare_fits(line, model).pvalue == pytest.approx(
        model.summary().pvalue[2], rel=1e-9, abs=0
    )
    assert_allclose(
        model.studentized_residuals, model.residuals / sigma / np.sqrt(1 - model.leverage)
    )
    assert "Poor fit" in repr(model)
    assert "Poor fit" in model._repr_html_()
    assert "Poor fit" not in repr(lab.fit(x, Y, 2, sigma=sigma * np.sqrt(chi2 / 47)))


def test_a_weighted_fit_has_a_weighted_r2():
    sigma = np.array([0.1] * 5 + [100])
    for options in {"sigma": sigma}, {"weights": sigma**-2}:
        assert lab.fit(range(1, 7), [2, 4, 6, 8, 10, -40], 1, **options).r2 > 0.99


def test_rows_of_zero_weight_are_left_out():
    model = lab.fit(X[:, 0], Y, 2, weights=np.arange(ROW_COUNT) >= 5)
    assert_allclose(model.summary(), lab.fit(X[5:, 0], Y[5:], 2).summary())


def test_slopes(case):
    x, options, _, _ = case
    model, step = lab.fit(x, Y, 2, **options), 1e-3 * np.eye(x.ndim)
    point, features = np.array([0.5, 1.5])[: x.ndim], PolynomialFeatures(2)
    rows = (features.fit_transform(point + step) - features.fit_transform(point - step)) / 2e-3
    slope = model.predict_slope(point.squeeze(), level=0.9)
    assert_allclose(slope.value, (rows @ model.coef).squeeze())
    assert_allclose(slope.stderr**2, np.diag(rows @ model.covariance @ rows.T).squeeze())
    assert_allclose(slope.high - slope.value, stats.t.ppf(0.95, model.dof) * slope.stderr)
    assert not slope.extrapolated
    assert model.predict_slope(point.squeeze() + 9).extrapolated


MEMBERS = """coef stderr covariance dof chi2 chi2_pvalue log_likelihood aic bic leverage r2
    studentized_residuals cooks_distance residual_sd summary() interval(x) predict_slope(x).value
    interval(x,kind="prediction") predict_x(3)[0].value find_extrema()[0].value"""


@pytest.mark.parametrize("predictor_count", [1, 2])
@pytest.mark.parametrize("noise", [{}, {"sigma": WEIGHTS}, {"weights": WEIGHTS}])
def test_every_combination_works_or_is_refused_by_name(predictor_count, noise):
    x, named = X[:, :predictor_count].squeeze(), "ridge|huber|HC3|sigma|weights|method"
    choices = {
        "ridge": 1.0,
        "loss": "huber",
        "cov_type": "HC3",
        "intercept": False,
        "method": "exact",
    }
    for count in range(len(choices) + 1):
        for options in map(dict, itertools.combinations(choices.items(), count)):
            members = [m for m in MEMBERS.split() if x.ndim == 1 or "[0]" not in m]
            try:
                model = lab.fit(x, Y, 2, **noise, **options)
            except ValueError as error:
                assert re.search(named, str(error))
                continue
            assert repr(model)
            for member in members:
                try:
                    value = eval(f"model.{member}", {"model": model, "x": x})
                except ValueError as error:
                    assert re.search(named, str(error))
                else:
                    assert np.isfinite(
                        np.asarray(value)[..., -1:, :] if member == "summary()" else value
                    ).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("y", "degree"),
    [
        ([2.1, 3.9, 6.2, 7.8, 10.1], 2),
        ([1.2, 1.9, 3.3, 3.8, 5.4, 5.9], 3),
        ([3, 3, 4, 3, 3, 2, 3, 3, 4, 3], 0),
    ],
)
def test_a_huber_fit_through_most_points_claims_no_precision(y, degree):
    model = lab.fit(range(len(y)), y, degree, loss="huber")
    assert model.mse < np.var(y) * 1.1
    with pytest.raises(ValueError, match="over half of the points"):
        model.summary()


def test_huber_resists_a_sentinel_value():
    y = np.where(np.arange(ROW_COUNT) == 7, 9.9e37, Y)
    expected = lab.fit(X[:, 0], np.minimum(y, 1e3), 2, loss="huber")
    assert_allclose(lab.fit(X[:, 0], y, 2, loss="huber").summary(), expected.summary(), rtol=1e-6)


def test_rounding_error_is_not_tested_as_noise():
    x = np.arange(15)
    line, parabola = (lab.fit(x, 0.1 * x + 0.3, degree) for degree in (1, 2))
    assert np.isnan([line.studentized_residuals, line.cooks_distance]).all()
    with pytest.raises(ValueError, match="no noise"):
        lab.compare_fits(line, parabola)
