"""Figures of fits with several predictors, weights or robust errors."""

import numpy as np
import pandas as pd
import pytest

import polylab as lab
from polylab import plot

pytestmark = pytest.mark.filterwarnings("error")

FRAME = pd.DataFrame(np.random.default_rng(0).uniform(1, 3, (60, 3)), columns=["a", "b", "c"])
NOISE = np.random.default_rng(1).normal(0, 0.1, 60)
Y = (FRAME.a * FRAME.b + 5 * FRAME.c).to_numpy()
EXACT, NOISY = lab.fit(FRAME, Y, 2), lab.fit(FRAME, Y + NOISE, 2)


def test_each_slice_holds_the_other_predictors_fixed():
    axes = plot.slices(EXACT, at={"b": 10}).axes
    a, _, c = FRAME.mean()
    truths = [lambda x: 10 * x + 5 * c, lambda x: a * x + 5 * c, lambda x: 10 * a + 5 * x]
    for ax, truth in zip(axes, truths, strict=True):
        for x, y in (line.get_data() for line in ax.lines):
            np.testing.assert_allclose(y, truth(x))


def test_a_slices_points_keep_their_residuals_and_its_band_is_the_fits():
    ax = plot.slices(NOISY, bands="mean").axes[0]
    rows = FRAME.assign(b=FRAME.b.mean(), c=FRAME.c.mean())
    np.testing.assert_allclose(ax.lines[0].get_ydata() - NOISY(rows), NOISY.residuals)
    x, low = ax.patches[0].get_xy()[0]
    assert low == pytest.approx(NOISY.interval([x, rows.b[0], rows.c[0]])[0])


def test_a_surfaces_contours_join_equal_predictions():
    ax = plot.surface(EXACT, at={"b": 2})
    contours, points = ax.collections
    assert (ax.get_xlabel(), ax.get_ylabel(), ax.get_title()) == ("a", "c", "at b = 2")
    a, c = contours.get_paths()[5].vertices.T
    assert (min(2 * a + 5 * c), max(2 * a + 5 * c)) == pytest.approx(tuple(contours.levels[5:7]))
    np.testing.assert_allclose(points.get_array(), 2 * FRAME.a + 5 * FRAME.c)


def test_a_datasets_columns_are_matched_by_name():
    data = lab.Dataset(FRAME[["c", "a", "b"]].to_numpy(), Y + NOISE, x_label=("c", "a", "b"))
    predicted, observed = plot.predicted(EXACT, data).lines[0].get_data()
    np.testing.assert_allclose([predicted, observed], [Y, Y + NOISE])


def test_a_function_of_the_rows_is_a_model():
    data = lab.Dataset(FRAME.to_numpy(), Y)
    for draw in (plot.slices, plot.surface, plot.diagnostics):
        draw(lambda rows: rows[:, 0] * rows[:, 1], data)
    residuals = plot.residuals(lambda rows: rows[:, 0] * rows[:, 1], data).lines[-1].get_ydata()
    np.testing.assert_allclose(residuals, 5 * FRAME.c)


def test_residuals_are_drawn_against_the_fitted_value():
    for ax in (plot.residuals(NOISY), plot.diagnostics(NOISY).axes[0]):
        np.testing.assert_allclose(ax.lines[-1].get_data(), [NOISY(FRAME), NOISY.residuals])


def test_a_date_among_the_predictors_gets_a_date_axis():
    frame = FRAME.assign(a=pd.date_range("2001-01-01", periods=60, freq="MS"))
    model = lab.fit(frame, Y, 1)
    for ax in (plot.slices(model, bands=True).axes[0], plot.surface(model)):
        assert "2004" in [label.get_text() for label in ax.get_xticklabels()]
    assert (
        plot.surface(model, at={"a": np.datetime64("2003-05-01")}).get_title()
        == "at a = 2003-05-01"
    )


@pytest.mark.parametrize("options", [{"weights": FRAME.b}, {"cov_type": "HC3"}])
def test_a_fit_with_uneven_noise_gets_the_confidence_band_only(options):
    ax = plot.fit(lab.fit(FRAME.a, Y, 1, **options), bands=True)
    assert [band.get_label() for band in ax.patches] == ["95% confidence band"]


def test_a_weighted_fits_residuals_are_weighted():
    model = lab.fit(FRAME.a, Y, 1, weights=FRAME.b)
    drawn = plot.residuals(model).lines[-1].get_ydata()
    np.testing.assert_allclose(drawn, model.residuals * np.sqrt(FRAME.b))


def test_curves_draws_each_fit_of_a_collection():
    fits = lab.fit_columns(FRAME.a, FRAME[["b", "c"]], 1)
    ax = plot.curves(lab.Dataset(FRAME.a, FRAME.b), fits)
    assert [line.get_label() for line in ax.lines] == ["data", "b", "c"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: plot.fit(EXACT), "Use plot.slices"),
        (lambda: plot.data(lab.Dataset(FRAME, Y)), "Use plot.slices"),
        (lambda: plot.curves(lab.Dataset(FRAME.a, Y), [EXACT]), "Use plot.slices"),
        (lambda: plot.fit(lab.fit_columns(FRAME.a, FRAME, 1)), "Pass one"),
        (lambda: plot.slices(lab.fit(FRAME.a, Y, 1)), "use plot.fit"),
        (lambda: plot.predicted([1, 2], lab.Dataset(FRAME, Y)), "the model has one"),
        (lambda: plot.predicted(EXACT, lab.Dataset(FRAME.a, Y)), "a column of x for each"),
        (lambda: plot.slices(EXACT, at={"z": 1}), "not among"),
        (lambda: plot.slices(EXACT, at={"a": [1, 2]}), "one finite value"),
        (lambda: plot.slices(EXACT, at=[1, 2, 3]), "must be a dict"),
        (lambda: plot.surface(EXACT, at={"a": 1, "b": 1}), "leave two"),
    ],
)
def test_invalid_arguments_raise_an_explanatory_error(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()
