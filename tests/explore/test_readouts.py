"""What the explorers put on screen is true, and shows what the lessons say it does."""

import re

import numpy as np
import pytest
from scipy import stats

import polylab as lab
from polylab import explore
from polylab.explore.explorers.ridge import PENALTIES, RidgePath

CARS = lab.datasets.stopping_distance()


def read_numbers(explorer, pattern, **settings):
    """Set some controls, and return the numbers that stand at each # of the pattern."""
    for key, value in settings.items():
        explorer.controls[key].value = value
    number = r"(−?[\d,]*\.?\d+(?:e[-+]\d+)?)"
    match = re.search(number.join(map(re.escape, pattern.split("#"))), explorer.readout)
    assert match, explorer.readout
    values = [float(group.replace(",", "").replace("−", "-")) for group in match.groups()]
    return values[0] if len(values) == 1 else values


def test_the_true_curves_error_is_about_the_noise_squared():
    explorer = explore.data()
    assert read_numbers(explorer, "MSE = #", noise=100, points=500) == pytest.approx(
        100**2, rel=0.15
    )
    assert read_numbers(explorer, "MSE = #", noise=0) == 0


def test_by_hand_scores_the_sliders_and_can_get_near_the_best():
    data = lab.make_data([1, 2, -1], n=50, x_range=(-3, 3), noise=1, rng=0)
    explorer, best = explore.by_hand(data), lab.fit(data.x, data.y, 2)
    loss = read_numbers(explorer, "(MSE) = #", w0=1, w1=1, w2=0)
    assert loss == pytest.approx(lab.mse(data.y, 1 + data.x), rel=0.005)
    assert read_numbers(explorer, "possible loss is #") == pytest.approx(best.mse, rel=0.005)
    steps = [explorer.controls[f"w{j}"].step for j in range(3)]
    positions = {
        f"w{j}": round(w / step) * step for j, (w, step) in enumerate(zip(best.coef, steps))
    }
    assert read_numbers(explorer, "(MSE) = #", **positions) < 1.05 * best.mse


def test_the_outliers_leverage_is_the_textbooks():
    x = np.append(CARS.x, 30)
    expected = 1 / len(x) + (30 - x.mean()) ** 2 / np.sum((x - x.mean()) ** 2)
    leverage = read_numbers(explore.least_squares(CARS), "leverage is #", outlier_x=30)
    assert leverage == pytest.approx(expected, abs=0.005)


def test_descent_diverges_just_past_the_limit_that_it_shows():
    explorer = explore.descent()
    limit, start = (
        read_numbers(explorer, "Rates below #"),
        read_numbers(explorer, "loss = #", step=0),
    )
    assert read_numbers(explorer, "loss = #", rate=0.98 * limit, step=100) < start
    assert "Diverged" not in explorer.readout
    assert read_numbers(explorer, "loss = #", rate=1.02 * limit) > start
    assert "Diverged" in explorer.readout
    assert read_numbers(explorer, "Step #", play=7) == 7


def test_a_descent_that_ends_early_keeps_its_handle_on_its_last_step():
    explorer = explore.descent()
    last_step = read_numbers(explorer, "ended at step #", rate=0.31, step=100)
    _, middle, right = explorer.picture.panels
    step, loss = middle.handles["this step"].get_position()
    assert step == last_step < 100 and loss < middle.y_axis.limits[1]
    assert right.marks[-1].label == "now: off the scale"


def test_tuned_momentum_wins_and_the_habitual_one_does_not():
    explorer = explore.momentum()
    habitual, _, plain = read_numbers(
        explorer, "momentum, # steps; plain descent at its best rate (#), #"
    )
    rate, beta, tuned = read_numbers(explorer, "η = # and β = # take #")
    assert habitual > plain > 3 * tuned
    assert read_numbers(explorer, "momentum, #", rate=rate, momentum=beta) == pytest.approx(
        tuned, rel=0.2
    )


def test_degree_reports_the_errors_of_the_split():
    train, validation = lab.split(CARS.x, CARS.y, rng=1)
    model = lab.fit(train.x, train.y, 4)
    actual = read_numbers(explore.degree(CARS), "Validation: MSE = #", degree=4, new_sample=1)
    assert actual == pytest.approx(lab.mse(validation.y, model(validation.x)), rel=0.005)
    assert read_numbers(explore.degree(), "degree # has") == 3


@pytest.mark.parametrize("degree", [1, 6, 15])
def test_the_ridge_path_equals_a_fit_at_each_penalty(degree):
    data = lab.make_data(n=40, rng=0)
    train, validation = lab.split(data.x, data.y, 12)
    path = RidgePath(train, validation)
    weights = path.solve(degree, PENALTIES)
    for index in (0, 20, 60, 100):
        model = lab.fit(train.x, train.y, degree, ridge=PENALTIES[index])
        expected = model.mse, lab.mse(validation.y, model(validation.x))
        actual = [errors[index] for errors in path.compute_errors(weights)]
        np.testing.assert_allclose(actual, expected, rtol=1e-6)
        np.testing.assert_allclose(path.predict(weights[index], train.x), model(train.x), rtol=1e-6)


def test_the_ridge_example_is_best_between_the_extremes():
    explorer = explore.ridge()
    best = read_numbers(explorer, "λ = # has")
    low, middle, high = (
        read_numbers(explorer, "Validation: MSE = #", ridge=r) for r in (1e-6, best, 1e4)
    )
    assert 2 * middle < min(low, high)


def test_the_referee_sees_raw_powers_fail_on_calendar_years():
    explorer = explore.referee()
    pattern = "normal equation #,  np.polyfit #,  Polynomial.fit #,  lab.fit #"
    assert min(read_numbers(explorer, pattern, degree=2)) >= 12
    normal, polyfit, scaled, ours = read_numbers(explorer, pattern, degree=8, offset=1990)
    assert max(normal, polyfit) <= 2 and min(scaled, ours) >= 11


def test_chebyshev_cures_the_conditioning_until_there_is_an_outlier():
    explorer = explore.conditioning()
    run = lab.gradient_descent(np.linspace(0, 10, 50), np.arange(50), 2, basis="raw", steps=0)
    assert read_numbers(explorer, "is: κ is about #", degree=2) == pytest.approx(
        run.condition, rel=0.005
    )
    assert read_numbers(explorer, "scaled: κ is about #", degree=6) > 1e7
    assert read_numbers(explorer, "scaled: κ is about #", basis="chebyshev", offset=1990) < 10
    assert read_numbers(explorer, "scaled: κ is about #", outlier=100) > 1e12


@pytest.mark.parametrize("degree", [0, 3, 10])
def test_bias_variance_and_noise_add_up_to_the_measured_error(degree):
    explorer = explore.bias_variance()
    _, variance, noise, total = read_numbers(
        explorer, "bias² # + variance # + noise # = #", degree=degree
    )
    assert read_numbers(explorer, "fresh points: #") == pytest.approx(total, rel=0.03)
    assert variance == pytest.approx(noise * (degree + 1) / 20, rel=0.25)


def test_bands_keep_their_promise_only_while_their_assumptions_hold():
    explorer = explore.bands()
    pattern = "truth #% of the time (#% at the worst x), and all of the true curve in #%"
    for level in (80, 95):
        average, worst, whole = read_numbers(explorer, pattern, level=level)
        assert abs(average - level) <= 2 and worst > level - 5 and whole < level - 10
        assert abs(read_numbers(explorer, "new point #%") - level) <= 2
    assert read_numbers(explorer, pattern, uneven=10)[1] < 80
    assert read_numbers(explorer, pattern, uneven=1, degree=1)[0] < 60


def test_conditioning_and_referee_leave_the_users_x_as_they_are():
    census = lab.datasets.census()
    explorer = explore.conditioning(census)
    assert "loses all 16 digits" in explorer.readout
    design = np.vander(census.x, 3)
    expected = np.linalg.cond(design / np.linalg.norm(design, axis=0)) ** 2
    actual = read_numbers(explorer, "scaled: κ is about #", degree=2)
    assert actual == pytest.approx(expected, rel=0.005)

    exact = lab.fit(census.x, census.y, 4, method="exact")(census.x)
    error = abs(np.polyval(np.polyfit(census.x, census.y, 4), census.x) - exact).max()
    actual = read_numbers(explore.referee(census), "np.polyfit #", degree=4)
    assert actual == pytest.approx(-np.log10(error / census.y.max()), abs=1)


def test_by_hand_defines_z_exactly_for_timestamps_and_by_a_date_for_dates():
    x = 1_700_000_123 + 7.0 * np.arange(50)
    explorer = explore.by_hand(lab.Dataset(x, CARS.y))
    centre, width = read_numbers(explorer, "z = (x − #) / #", w0=40, w1=20, w2=2)
    z = (x - centre) / width
    assert abs(z.mean()) < 0.01 and z.std() == pytest.approx(1, abs=0.01)
    expected = lab.mse(CARS.y, 40 + 20 * z + 2 * z**2)
    assert read_numbers(explorer, "(MSE) = #") == pytest.approx(expected, rel=0.005)
    dates = np.arange("2024-01-01", "2024-02-20", dtype="M8[D]")[:49]
    readout = explore.by_hand(lab.Dataset(dates, CARS.y[:49])).readout
    assert "z = (x − 2024-01-25) / 14.1 days" in readout


@pytest.mark.parametrize("x, basis", [(CARS.x / 10, "raw"), (CARS.x + 1990, "standard")])
def test_descent_from_a_moved_start_equals_descent_on_every_row(x, basis):
    explorer = explore.descent(lab.Dataset(x, CARS.y))
    rate, start = explorer.controls["rate"].value, (10, -20)
    run = lab.gradient_descent(x, CARS.y, 1, rate=rate, steps=3, start=start, basis=basis)
    actual = [read_numbers(explorer, f"{name} = #", step=3, start=start) for name in "₀₁"]
    assert actual == pytest.approx(run.path[-1], rel=0.005)
    assert read_numbers(explorer, "loss = #") == pytest.approx(run.loss[-1], rel=0.005)


def test_momentum_counts_one_step_in_the_singular():
    assert "), 1 step." in explore.momentum(lab.datasets.census()).readout


@pytest.mark.parametrize("row_count", [12, 500])
def test_curve_fit_reports_the_chi2_of_every_row(row_count):
    rng = np.random.default_rng(0)
    x, sigma = rng.uniform(0, 5, row_count), rng.uniform(0.5, 2, row_count)
    y = x**2 + sigma * rng.normal(size=row_count)
    chi2 = np.polyfit(x, y, 2, w=1 / sigma, full=True)[1][0]
    explorer = explore.curve_fit(lab.Dataset(x, y, sigma=sigma))
    assert "Too large" in explorer.readout
    actual = read_numbers(explorer, "χ² = # with # degrees", degree=2)
    assert actual == pytest.approx([chi2, row_count - 3], rel=0.005)
    expected = stats.chi2.sf(chi2, row_count - 3)
    assert read_numbers(explorer, "p = #") == pytest.approx(expected, abs=0.001)


def test_curve_fit_recovers_after_every_point_is_removed():
    explorer = explore.curve_fit()
    for _ in range(10):
        explorer.controls["remove_point"].click()
    assert explorer.readout.startswith("Degree 1 needs at least 2 points.")
    for _ in range(2):
        explorer.controls["add_point"].click()
    assert "no degrees of freedom" in explorer.readout and not explorer.has_error
