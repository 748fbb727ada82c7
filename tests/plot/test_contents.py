"""The figures show the right numbers."""

import numpy as np
import pytest
from matplotlib.dates import date2num
from statsmodels.stats.diagnostic import het_breuschpagan

import polylab as lab
from polylab import plot
from polylab._utils.formatting import typeset
from polylab.plot import style
from polylab.plot.residual_analysis import compute_uneven_noise_pvalue

pytestmark = pytest.mark.filterwarnings("error")

DATA = lab.make_data(n=40, rng=1)
MODEL = lab.fit(DATA.x, DATA.y, 3)
DESCENT = lab.gradient_descent(DATA.x, DATA.y, 1, rate=0.1, steps=30)
CO2 = lab.datasets.co2()


def find_artist(ax, label):
    (artist,) = (mark for mark in [*ax.lines, *ax.patches] if mark.get_label().startswith(label))
    return artist


@pytest.mark.parametrize("model", [MODEL, MODEL.coef, list(MODEL.coef), lambda x: MODEL(x)])
def test_any_model_gives_one_smooth_curve_on_unsorted_x(model):
    x, y = find_artist(plot.curves(DATA, {"mine": model}), "mine").get_data()
    assert (np.diff(x) > 0).all() and (x[0], x[-1]) == (DATA.x.min(), DATA.x.max())
    np.testing.assert_allclose(y, MODEL(x), atol=1e-9)


@pytest.mark.parametrize(
    ("models", "labels"),
    [
        ([MODEL], ["degree 3"]),
        (MODEL, ["degree 3"]),
        ((MODEL for _ in range(2)), ["model 1", "model 2"]),
        (MODEL.coef, ["model"]),
        ([MODEL.coef, np.poly1d(MODEL.coef[::-1])], ["model 1", "model 2"]),
    ],
)
def test_curves_labels_models_that_are_not_in_a_dict(models, labels):
    ax = plot.curves(DATA, models, truth=False)
    assert [line.get_label() for line in ax.lines] == ["data", *labels]
    for x, y in (line.get_data() for line in ax.lines[1:]):
        np.testing.assert_allclose(y, MODEL(x), atol=1e-9)


@pytest.mark.parametrize(
    "result",
    [
        lab.PolynomialRegression(3).fit(DATA.x[:, None], DATA.y),
        lab.gradient_descent(DATA.x, DATA.y, 3),
        lab.compare_degrees(DATA.x, DATA.y, [3]),
    ],
    ids=type,
)
def test_a_result_that_holds_a_fit_is_a_model(result):
    x, y = find_artist(plot.fit(result, equation=True), "degree 3").get_data()
    np.testing.assert_allclose(y, MODEL(x), atol=1e-3)
    np.testing.assert_allclose(
        plot.residuals(result).lines[-1].get_ydata(), MODEL.residuals, atol=1e-3
    )


def test_runs_and_series_need_no_dict():
    assert len(plot.loss([DESCENT, DESCENT.loss]).get_legend().get_texts()) == 3
    for paths in (DESCENT, DESCENT.path, [DESCENT]):
        np.testing.assert_array_equal(
            plot.contours(DATA, paths).lines[-1].get_xydata(), DESCENT.path
        )
    assert list(plot.lines([1, 2], [3, 5], x_label="x", y_label="y").lines[0].get_ydata()) == [3, 5]


def test_every_kind_of_model_is_evaluated_on_dates():
    model = lab.fit(CO2.x, CO2.y, 2)
    expected = model(CO2.x[[0, -1]])
    ax = plot.curves(CO2, [model, lambda x: model(x), model.to_numpy()])
    band_ax = plot.fit(model, bands=True, residuals=True)
    bundle_ax = plot.bundles([model], model, tuple(CO2.x[[0, -1]])).axes[0]
    for line in [*ax.lines[1:], find_artist(band_ax, "degree"), find_artist(bundle_ax, "average")]:
        np.testing.assert_allclose(line.get_ydata()[[0, -1]], expected)


def test_the_uneven_noise_test_equals_statsmodels():
    sizes, predictors = (
        abs(MODEL.residuals * (DATA.x + 12)),
        np.column_stack([MODEL(DATA.x), DATA.x]),
    )
    expected = 2 * min(
        het_breuschpagan(np.sqrt(sizes), np.column_stack([np.ones(40), column]))[1]
        for column in predictors.T
    )
    assert compute_uneven_noise_pvalue(sizes, predictors) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("growth", "weighted", "reported"), [(1, False, False), (15, False, True), (15, True, False)]
)
def test_diagnostics_report_uneven_noise(growth, weighted, reported):
    x, sigma = np.linspace(-5, 5, 200), np.geomspace(1, growth, 200)
    y = x**2 + np.random.default_rng(0).normal(0, sigma)
    figure = plot.diagnostics(lab.fit(x, y, 2, sigma=sigma if weighted else None))
    assert ("HC3" in figure.axes[1].get_title()) == reported


def test_residual_segments_join_each_point_to_the_curve():
    ends = find_artist(plot.fit(MODEL, residuals=True), "residuals").get_ydata().reshape(-1, 3)
    np.testing.assert_allclose(ends[:, 0] - ends[:, 1], MODEL.residuals, atol=1e-9)


@pytest.mark.parametrize(("kind", "name"), [("mean", "confidence"), ("prediction", "prediction")])
def test_bands_are_the_fits_intervals(kind, name):
    x, y = find_artist(plot.fit(MODEL, bands=True, level=0.8), f"80% {name}").get_xy()[:400].T
    np.testing.assert_allclose(y, MODEL.interval(x, 0.8, kind)[0])


def test_a_weighted_fit_gets_error_bars_one_band_and_scaled_residuals():
    sigma = np.linspace(10, 90, 40)
    model = lab.fit(DATA.x, DATA.y, 3, sigma=sigma)
    ax = plot.fit(model, bands=True)
    assert [band.get_label() for band in ax.patches] == ["95% confidence band"]
    ends = find_artist(ax, "± σ").get_ydata().reshape(-1, 3)
    np.testing.assert_allclose(ends[:, 1] - ends[:, 0], 2 * sigma)
    scaled = plot.residuals(model).lines[-1].get_ydata()
    np.testing.assert_allclose(scaled, (DATA.y - model(DATA.x)) / sigma)


@pytest.mark.parametrize(
    "draw",
    [
        plot.data,
        lambda data: plot.fit(MODEL, data),
        lambda data: plot.split(data, DATA).axes[0],
        lambda data: plot.degrees(data, 2).axes[0],
    ],
)
def test_a_datasets_sigma_is_drawn_as_unclipped_error_bars(draw):
    sigma = np.linspace(10, 900, 40)
    ax = draw(lab.Dataset(DATA.x, DATA.y, sigma=sigma))
    low, high, _ = find_artist(ax, "± σ").get_ydata().reshape(-1, 3).T
    np.testing.assert_allclose([low, high], [DATA.y - sigma, DATA.y + sigma])
    assert ax.get_ylim()[0] < low.min() and high.max() < ax.get_ylim()[1]


def test_the_error_bars_of_a_comparison_are_not_clipped():
    cars = lab.datasets.stopping_distance()
    comparison = lab.compare_degrees(cars.x, cars.y, range(6))
    ax = plot.errors(comparison)
    ends = ax.lines[-1].get_ydata()
    assert ax.get_ylim()[0] < np.nanmin(ends) and np.nanmax(ends) < ax.get_ylim()[1]


def test_a_long_equation_is_whole_and_clear_of_the_data():
    census = lab.datasets.census()
    model = lab.fit(census.x, census.y, 10)
    ax = plot.fit(model, census, equation=True, ax=plot.panels(2)[0])
    ax.figure.draw_without_rendering()
    assert "".join(typeset(model.formula()).split()) in "".join(ax.get_title().split())
    box = ax.title.get_window_extent()
    assert box.x0 >= 0 and box.y0 >= ax.bbox.y1 and box.y1 <= ax.figure.bbox.y1


@pytest.mark.parametrize("degree", [2, 3, 4])
def test_the_definition_of_an_equations_variable_stays_on_one_line(degree):
    days = np.arange("2026-01-01", "2026-02-10", dtype="M8[D]")
    model = lab.fit(days, DATA.y, degree)
    definition = typeset(model.formula()).split("where ")[1]
    assert definition in plot.fit(model, equation=True).get_title()


def test_dates_get_a_date_axis_even_from_the_fit_alone():
    co2 = lab.datasets.co2()
    ax = plot.fit(lab.fit(co2.x, co2.y, 2), x_range=(co2.x[0], np.datetime64("2020-01-01")))
    assert ax.get_xlim()[1] == date2num(np.datetime64("2020-01-01"))
    assert "2000" in [label.get_text() for label in ax.get_xticklabels()]


def test_a_huge_curve_does_not_change_the_limits():
    ax = plot.curves(DATA, {"wild": [0, 0, 0, 1e300]})
    ax.figure.draw_without_rendering()
    assert np.ptp(ax.get_ylim()) < 1.2 * np.ptp(DATA.y)


def test_a_million_points_are_decimated_but_keep_their_outliers():
    rng = np.random.default_rng(0)
    x, y = rng.uniform(size=10**6), rng.normal(size=10**6)
    y[[123, 456_789]] = 9, -8
    drawn_y = plot.data(lab.Dataset(x, y)).lines[0].get_ydata()
    assert len(drawn_y) < 40_000 and {9, -8} <= set(drawn_y)


@pytest.mark.parametrize("rows", [([1], [2]), ([1, 1], [0, 0]), ([0, 1e-20], [1e300, -1e300])])
def test_degenerate_data_is_still_in_view(rows):
    ax = plot.data(lab.Dataset(*rows))
    ax.figure.draw_without_rendering()
    for values, (low, high) in zip(rows, (ax.get_xlim(), ax.get_ylim())):
        assert low < min(values) and max(values) < high


def test_a_diverging_run_does_not_distort_the_loss_or_the_contours():
    runs = {r: lab.gradient_descent(DATA.x, DATA.y, 1, rate=r, steps=500) for r in (0.1, 5.0)}
    ax = plot.loss(runs)
    assert ax.get_ylim()[1] < 100 * runs[0.1].loss[0]
    assert find_artist(ax, "least possible").get_ydata()[0] == pytest.approx(runs[0.1].loss[-1])
    stable = plot.contours(DATA, {"stable": runs[0.1].path})
    both = plot.contours(DATA, {rate: run.path for rate, run in runs.items()})
    assert both.get_xlim() == pytest.approx(stable.get_xlim())


def test_contours_join_weights_of_equal_loss_around_the_minimum():
    cars = lab.datasets.stopping_distance()
    ax = plot.contours(cars, basis="raw")
    np.testing.assert_allclose(
        find_artist(ax, "minimum").get_xydata()[0], lab.fit(cars.x, cars.y, 1).coef
    )
    contour = ax.lines[4].get_xydata()
    losses = [lab.mse(cars.y, w0 + w1 * cars.x) for w0, w1 in contour]
    assert np.ptp(losses) < 1e-9 * np.mean(losses)


def test_the_chosen_degree_is_the_lowest_whose_bar_reaches_the_least_error():
    comparison = lab.compare_degrees(DATA.x, DATA.y)
    ax = plot.errors(comparison)
    assert find_artist(ax, "chosen").get_xdata()[0] == comparison.best
    least = find_artist(ax, "least").get_ydata()[0]
    assert least == comparison.cv_mse.min()
    lower_ends = find_artist(ax, "± paired SE").get_ydata()[::3]
    assert np.argmax(lower_ends <= least) == comparison.best


def test_lines_follow_the_course_conventions():
    names = ["training MSE", "test MSE", "cross-validation", "predicted", "other"]
    ax = plot.lines([1, 2], dict.fromkeys(names, (1, 2)), x_label="d", y_label="e")
    colours = [find_artist(ax, name).get_color() for name in names]
    assert colours[:3] == [style.TRAINING, style.HELD_OUT, style.CROSS_VALIDATION]
    assert len(set(colours)) == 5
    assert [find_artist(ax, name).get_linestyle() for name in names[3:]] == ["--", "-"]
    assert (ax.get_xticks() % 1 == 0).all()


def test_a_bundles_average_uses_every_fit():
    (ax,) = plot.bundles({"flat": [[height] for height in range(101)]}, [0, 100], (0, 1)).axes
    np.testing.assert_allclose(find_artist(ax, "average").get_ydata(), 50)


def test_split_reports_each_sides_r2():
    train, validation = lab.split(DATA.x, DATA.y)
    for ax, side in zip(plot.split(train, validation, MODEL).axes, (train, validation)):
        assert f"R² = {lab.r2(side.y, MODEL(side.x)):.3f}" in ax.get_title()


def test_the_normal_curve_has_the_histograms_area():
    ax = plot.histogram(MODEL.residuals, x_label="residual", normal=(0, 50))
    x, y = find_artist(ax, "normal").get_data()
    area = sum(bar.get_width() * bar.get_height() for bar in ax.patches)
    assert np.trapezoid(y, x) == pytest.approx(area, rel=0.01)


def test_each_round_holds_out_its_own_fold():
    cells = plot.folds([1, 0, 1]).collections[0].get_array()
    assert cells.reshape(2, 3).tolist() == [[0, 1, 0], [1, 0, 1]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: plot.fit([1, 2]), "Pass the data too"),
        (lambda: plot.fit(DATA), "order of the arguments"),
        (lambda: plot.fit({"a": MODEL}, DATA), "use plot.curves"),
        (lambda: plot.fit([MODEL, MODEL], DATA), "use plot.curves"),
        (lambda: plot.fit(object(), DATA), "pass a function"),
        (lambda: plot.fit(lambda x: [1, 2], DATA), "one y for each x"),
        (lambda: plot.fit(lab.PolynomialRegression()), "not been fitted"),
        (lambda: plot.fit(lab.fit(CO2.x, CO2.y, 1), DATA), "fitted on dates"),
        (lambda: plot.fit(MODEL, ax=plot.panels(2)), "one Axes"),
        (lambda: plot.fit(MODEL, alt=1), "alt must be a string"),
        (lambda: plot.curves(MODEL, DATA), "must be a Dataset"),
        (lambda: plot.curves(DATA, None), "must be a Fit"),
        (lambda: plot.errors(MODEL), "compare_degrees"),
        (lambda: plot.loss(MODEL), "gradient_descent"),
        (lambda: plot.loss([]), "gradient_descent"),
        (lambda: plot.contours(DATA, MODEL), "Descent of degree 1"),
        (lambda: plot.contours(DATA, DESCENT, basis="raw"), "another basis"),
        (lambda: plot.split(DATA, MODEL), "validation must be a Dataset"),
        (lambda: plot.folds(5), "each row's fold"),
        (lambda: plot.histogram(DATA.y, x_label="", normal=True), "mean, sd"),
        (lambda: plot.bundles({}, MODEL, (0, 1)), "at least one"),
        (lambda: plot.lines([1], [1], x_label="", y_label="", mark_x=1), "must be a dict"),
        (lambda: plot.fit(DATA, MODEL), "must be a Dataset"),
        (lambda: plot.fit([1, 2], DATA, bands=True), "Only a Fit has bands"),
        (lambda: plot.fit(MODEL, bands="both"), "bands must be"),
        (lambda: plot.fit(MODEL, x_range=(3, 1)), "smaller first"),
        (lambda: plot.contours(DATA, {"a": np.zeros((5, 3))}), "two weights"),
        (lambda: plot.lines([1, 2], {"a": [1]}, x_label="", y_label=""), "'a' has 1"),
    ],
)
def test_invalid_arguments_raise_an_explanatory_error(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()
