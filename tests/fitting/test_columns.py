"""`fit_columns` gives what a loop over `fit` gives."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import polylab as lab

RNG = np.random.default_rng(0)
X = np.linspace(1990, 2025, 30)
Y = RNG.normal(size=(30, 6)) * [1, 1e-9, 1, 1e200, 0, 1] + [0, 0, 1e12, 0, 0.1, 0]


@pytest.mark.parametrize(
    "options",
    [{}, {"intercept": False}, {"sigma": X - 1980}, {"weights": X - 1990}, {"ridge": 1.0},
     {"loss": "huber"}, {"method": "exact"}, {"cov_type": "HC3"}],
)  # fmt: skip
def test_each_column_equals_its_own_fit(options):
    table = Y.copy()
    table[3, 5] = np.nan
    x = np.where(X[7] == X, np.nan, X)
    fits = pickle.loads(pickle.dumps(lab.fit_columns(x, table, 4, missing="drop", **options)))
    assert (fits.coef.shape, fits(X).shape, fits(2000).shape) == ((5, 6), (30, 6), (6,))
    for index, actual in enumerate(fits):
        expected = lab.fit(x, table[:, index], 4, missing="drop", **options)
        assert_allclose(fits.coef[:, index], expected.coef, rtol=1e-9)
        assert_allclose(fits(X)[:, index], expected(X), rtol=1e-10)
        assert_allclose(fits.r2[index], expected.r2, atol=1e-12)
        rounding = 8 * np.spacing(abs(expected.y).max())
        assert_allclose(actual.residuals, expected.residuals, rtol=1e-9, atol=rounding)
        if "ridge" not in options:
            assert_allclose(actual.stderr, expected.stderr, rtol=1e-6)


@pytest.mark.parametrize("shape", [(200, 3000), (40_000, 5)])
def test_large_tables_match_numpy(shape):
    x, y = RNG.uniform(-1, 1, shape[0]), RNG.normal(size=shape)
    fits = lab.fit_columns(x, y, 4, sigma=2 + x)
    assert_allclose(fits.coef, np.polyfit(x, y, 4, w=1 / (2 + x))[::-1], atol=1e-12)
    assert fits.r2[-1] == pytest.approx(lab.fit(x, y[:, -1], 4, sigma=2 + x).r2)


def test_names_dates_and_the_callers_table():
    table = pd.DataFrame(
        {"up": np.arange(5.0), 2020: -np.arange(5.0)}, pd.date_range("2020", periods=5)
    )
    fits = lab.fit_columns(table.index, table, 1)
    table.iloc[:] = 0
    assert fits["up"].y[1] == fits[0].y[1] == -fits[2020].y[1] == -fits[-1].y[1] == 1
    assert_allclose(fits(np.datetime64("2020-01-11")), [10, -10])
    with pytest.raises(KeyError, match="'down'"):
        fits["down"]
    with pytest.raises(TypeError, match="fitted on dates"):
        fits(3)


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        (np.where(Y[2, 1] == Y, np.nan, Y), 'column 1 .* row 2.*missing="drop"'),
        (np.where(Y[2, 1] == Y, np.inf, Y), "column 1 .* infinite"),
        (Y[:, 0], "For one curve, use fit"),
        (Y[1:], "lengths differ"),
        (pd.DataFrame(Y)[::-1], "different indexes"),
    ],
)
def test_bad_tables(y, cause):
    with pytest.raises(ValueError, match=cause):
        lab.fit_columns(pd.Series(X), y, 2)


def test_a_number_is_never_both_a_name_and_a_position():
    fits = lab.fit_columns(X, pd.DataFrame(Y[:, :3], columns=[1, 2, 3]), 1)
    assert (fits[1].y == Y[:, 0]).all()
    with pytest.raises(KeyError, match="ambiguous"):
        fits[0]
