"""Several predictors, against scikit-learn and exact arithmetic."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.utils import estimator_checks

import polylab as lab
from tests.truth import count_correct_digits, solve_exactly

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(RNG.uniform(-1, 2, (80, 3)), columns=["a", "b", "c"])
Y = (FRAME.a * FRAME.b - FRAME.c**3 + RNG.normal(0, 0.1, 80)).to_numpy()


@pytest.mark.parametrize("degree", range(5))
def test_terms_and_coefficients_match_scikit_learn(degree):
    features = PolynomialFeatures(degree).fit(FRAME)
    expected = LinearRegression(fit_intercept=False).fit(features.transform(FRAME), Y)
    model = lab.fit(FRAME, Y, degree)
    assert model.terms == list(features.get_feature_names_out())
    assert_allclose(model.coef, expected.coef_, atol=1e-10)
    assert lab.fit(FRAME.to_numpy(), Y, 2).terms[4:6] == ["x0^2", "x0 x1"]


def test_pure_powers():
    model = lab.fit(FRAME, Y, 2, interactions=False)
    assert model.terms == ["1", "a", "b", "c", "a^2", "b^2", "c^2"]
    assert_allclose(model.coef, np.linalg.lstsq(np.c_[np.ones(80), FRAME, FRAME**2], Y)[0])


HARD_PREDICTORS = {
    "years": lambda u, v: (1990 + np.round(35 * u), v),
    "timestamps": lambda u, v: (1.7e9 + 6000 * u, 2000 + 20 * v),
    "scales": lambda u, v: (1e-30 * u, 1e40 * v),
    "correlated": lambda u, v: (u, u + 1e-2 * v),
    "skewed": lambda u, v: (np.exp(12 * u), np.exp(-9 * v)),
}


@pytest.mark.parametrize("kind", HARD_PREDICTORS)
@pytest.mark.parametrize("seed", range(3))
def test_hard_predictors_cost_no_digits(kind, seed):
    u, v, noise = np.random.default_rng(seed).uniform(size=(3, 40))
    x, y = np.transpose(HARD_PREDICTORS[kind](u, v)), np.sin(3 * u) * v + 0.1 * noise
    powers = PolynomialFeatures(3).fit(x).powers_.tolist()
    design = [[Fraction(a) ** j * Fraction(b) ** k for j, k in powers] for a, b in x.tolist()]
    expected = solve_exactly(design, y)
    model = lab.fit(x, y, 3)
    correlated = kind == "correlated"  # there the problem itself amplifies rounding by 100³
    assert count_correct_digits(model.coef, expected) >= (7 if correlated else 11.5)
    values = [float(sum(c * term for c, term in zip(expected, row))) for row in design]
    assert_allclose(model(x), values, rtol=0, atol=1e-8 if correlated else 1e-13)
    assert model.leverage.sum() == pytest.approx(10)
    if not correlated:
        assert_allclose(eval(model.equation(), {"x0": x[:, 0], "x1": x[:, 1]}), values, atol=1e-7)


def test_many_rows_with_a_rare_value():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=60_000), np.zeros(60_000)
    b[[1, 2, 3, 7]] = 1, 2, 1, 3
    model = lab.fit({"a": a, "b": b}, 1 + a**2 + b**3, 3, interactions=False)
    assert_allclose(model.coef, [1, 0, 0, 1, 0, 0, 1], atol=1e-12)


@pytest.mark.parametrize("row_count", [80, 12])
def test_ridge_matches_scikit_learn(row_count):
    x, y, weights = (
        FRAME[:row_count] * [1, 1e6, 1] + [2000, 0, 0],
        Y[:row_count],
        1 + Y[:row_count] ** 2,
    )
    expected = make_pipeline(StandardScaler(), PolynomialFeatures(3), Ridge(0.3, solver="svd"))
    expected.fit(x, y, ridge__sample_weight=weights)
    assert_allclose(
        lab.fit(x, y, 3, ridge=0.3, weights=weights)(x + 0.1), expected.predict(x + 0.1)
    )


def test_tables_are_matched_by_name():
    model = lab.fit(FRAME, Y, 2)
    expected = model(FRAME.to_numpy())
    assert_allclose(model(FRAME[["c", "a", "b"]].assign(note="text")), expected)
    assert (
        model(FRAME.iloc[3][::-1]) == model(FRAME.iloc[3].to_dict()) == pytest.approx(expected[3])
    )
    assert model({"a": [[0], [1]], "b": [0, 1, 2], "c": 0}).shape == (2, 3)
    with pytest.raises(ValueError, match=r"lacks the columns \['b'\]"):
        model(FRAME[["a", "c"]])
    with pytest.raises(ValueError, match="3 predictors"):
        model(np.ones((5, 2)))
    with pytest.raises(ValueError, match="different indexes"):
        lab.fit(FRAME, pd.Series(Y)[::-1], 1)
    assert isinstance(lab.fit(FRAME[["a"]], Y, 1), lab.Fit)


def test_gaps_and_dates_in_a_column():
    table = FRAME.assign(c=pd.date_range("2020-01-01", periods=80)).mask(
        lambda t: t == t.iloc[0, 1]
    )
    with pytest.raises(ValueError, match=r"x\['b'\] in row 0"):
        lab.fit(table, Y, 2)
    model = lab.fit(table, Y, 2, missing="drop")
    by_day = lab.fit(FRAME.assign(c=np.arange(80))[1:], Y[1:], 2)
    assert_allclose(model(table[1:]), Y[1:] - by_day.residuals)
    with pytest.raises(TypeError, match="fitted on dates"):
        model(FRAME)


@pytest.mark.parametrize(
    ("x", "degree", "cause"),
    [
        (FRAME.assign(c=FRAME.a * 1.8 + 32), 2, "'c' is collinear with 'a'"),
        (FRAME.assign(c=FRAME.a - FRAME.b), 1, "'c' is collinear with 'a', 'b'"),
        (FRAME.assign(c=FRAME.a**2), 2, "'a\\^2' is collinear with .*'c'"),
        (FRAME.assign(a=1.7e9 + FRAME.a * 100, c=(1.7e9 + FRAME.a * 100) / 3600), 1, "'c' is coll"),
        (FRAME.assign(b=7.0), 1, "'b' takes 1 distinct value"),
        (FRAME.assign(b=FRAME.b > 0), 2, "'b' takes 2 distinct values"),
        (FRAME, 6, "84 terms, and the data have only 80 rows. Use degree 5"),
        (np.ones((80, 50)), 100, "the limit is 1,000"),
    ],
)
def test_undetermined_terms_are_named(x, degree, cause):
    with pytest.raises(ValueError, match=cause):
        lab.fit(x, Y, degree)


@pytest.mark.filterwarnings("ignore:.*(does not inherit|interpolates|Skipping check)")
@pytest.mark.parametrize("options", [{}, {"degree": 1}, {"degree": 2, "ridge": 0.1}])
def test_the_estimator_passes_scikit_learns_checks(options):
    estimator_checks.check_estimator(lab.PolynomialRegression(**options))


@pytest.mark.filterwarnings("ignore:.*interpolates")
@pytest.mark.parametrize("name", ["n_features_in", "fit2d_predict1d", "estimators_nan_inf"])
def test_checks_that_the_no_validation_tag_skips(name):
    getattr(estimator_checks, f"check_{name}")("PolynomialRegression", lab.PolynomialRegression())


def test_the_estimator_matches_columns_and_warns_when_it_interpolates():
    estimator = lab.PolynomialRegression(2).fit(FRAME, Y)
    assert list(estimator.feature_names_in_) == ["a", "b", "c"]
    assert estimator.score(FRAME[["c", "b", "a"]], Y) == pytest.approx(lab.fit(FRAME, Y, 2).r2)
    with pytest.warns(UserWarning, match="84 terms"):
        assert lab.PolynomialRegression(6).fit(FRAME, Y).score(FRAME, Y) == pytest.approx(
            1, abs=1e-3
        )
    with pytest.raises(ValueError, match="collinear"):
        estimator.fit(FRAME.assign(c=FRAME.a), Y)


@pytest.mark.parametrize("offset", [20, 2000, 20_000])
def test_a_surface_through_a_distant_origin_is_accurate_or_refused(offset):
    rng = np.random.default_rng(0)
    x, y = rng.uniform(size=(40, 2)) + offset, rng.normal(size=40)
    degree = 3 if offset == 20 else 2
    if degree == 2:
        with pytest.raises(ValueError, match="Use degree 2 or lower, or allow an intercept"):
            lab.fit(x, y, 3, intercept=False)
        assert lab.compare_degrees(x, y, range(4), intercept=False).left_out == [3]
    # The same functions, from powers of x − offset that are each shifted to be 0 at the origin.
    powers = PolynomialFeatures(degree)
    design, at_origin = powers.fit_transform(x - offset), powers.transform([[-offset, -offset]])[0]
    design = design[:, :-1] - np.outer(design[:, -1], at_origin[:-1] / at_origin[-1])
    expected = design @ np.linalg.lstsq(design, y)[0]
    assert_allclose(lab.fit(x, y, degree, intercept=False)(x), expected, atol=1e-5)
