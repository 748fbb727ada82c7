"""The surface, influence and posterior explorers agree with independent calculations."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.polynomial.chebyshev import chebvander
from scipy import stats
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict

import polylab as lab
from polylab import explore, reference
from polylab.explore.explorers.posterior import compute_posterior

TREES, CARS = lab.datasets.cherry_trees(), lab.datasets.stopping_distance()
SURFACE_DATA = {
    "calendar years": lab.Dataset(TREES.x + 1900, TREES.y),
    "tiny units": lab.Dataset(TREES.x * [1e-9, 1e9], TREES.y * 1e-12),
    "constant y": lab.Dataset(TREES.x, np.zeros(31)),
    "error bars": lab.Dataset(TREES.x, TREES.y, sigma=0.1 * TREES.y),
    "three rows": lab.Dataset([[0, 0], [1, 0], [0, 1]], [1, 2, 4]),
    "two levels": lab.Dataset(np.column_stack([TREES.x[:, 0], np.arange(31) % 2]), TREES.y),
}


def set_controls(explorer, **values):
    for name, value in values.items():
        explorer.controls[name].value = value
    return explorer


def find_mark(explorer, panel_index, label):
    marks = explorer.picture.panels[panel_index].marks
    return [mark for mark in marks if mark.label == label][-1]


def send_gesture(explorer, action, **fields):
    explorer.handle_message({"type": "gesture", "panel": 0, "action": action} | fields, [])


def test_the_surface_shows_the_least_squares_fit_and_its_held_out_error():
    explorer = set_controls(explore.surface(), degree=2, x0=16, x1=70)
    X = reference.build_surface_matrix(*TREES.x.T, 2)
    coef = sm.OLS(TREES.y, X).fit().params

    def predict(u, v):
        return reference.build_surface_matrix(*np.broadcast_arrays(u, v), 2) @ coef

    first, second = (find_mark(explorer, index, "slice, 95% band") for index in (1, 2))
    assert first.y == pytest.approx(predict(first.x, 70))
    assert second.y == pytest.approx(predict(16, second.x))
    contour = find_mark(explorer, 0, "40")
    assert predict(contour.x, contour.y) == pytest.approx(40, abs=0.01)
    held_out = cross_val_predict(LinearRegression(), X, TREES.y, cv=LeaveOneOut())
    assert f"leave-one-out MSE = {lab.mse(TREES.y, held_out):.2f}" in explorer.readout


@pytest.mark.parametrize("interactions", [False, True])
def test_slices_are_parallel_only_without_interactions(interactions):
    explorer = set_controls(explore.surface(), degree=3, interactions=interactions)
    low, high = find_mark(explorer, 1, "edge slices").y.reshape(2, -1)[:, :-1]
    assert (np.ptp(high - low) > 1e-6) == interactions


@pytest.mark.parametrize("kind", SURFACE_DATA)
def test_the_surface_takes_other_data_at_every_degree(kind):
    explorer = explore.surface(SURFACE_DATA[kind])
    assert not explorer.has_error and explorer.png.startswith(b"\x89PNG")
    corner = (
        explorer.picture.panels[0].x_axis.limits[1],
        explorer.picture.panels[0].y_axis.limits[0],
    )
    send_gesture(explorer, "drag", handle="position", x=corner[0], y=corner[1])
    for degree in range(1, 5):
        set_controls(explorer, degree=degree)
        assert explorer.has_error == (degree > 1 and kind in ("three rows", "two levels"))
        assert "nan" not in explorer.readout


def test_the_surface_rejects_data_that_determine_no_plane():
    with pytest.raises(ValueError, match="takes two predictors, and the data has 1"):
        explore.surface(CARS)
    with pytest.raises(ValueError, match="x1"):
        explore.surface(lab.Dataset(np.column_stack([CARS.x, 2 * CARS.x]), CARS.y))


def test_the_influence_of_the_point_equals_statsmodels():
    explorer = set_controls(explore.influence(CARS), point_x=30, point_y=10)
    X, y = sm.add_constant(np.append(CARS.x, 30)), np.append(CARS.y, 10)
    expected = sm.OLS(y, X).fit().get_influence()
    point, huber = find_mark(explorer, 1, "extra point"), find_mark(explorer, 0, "Huber")
    assert [*point.x, *point.y] == pytest.approx(
        [expected.hat_matrix_diag[-1], expected.cooks_distance[0][-1]]
    )
    studentized = f"{expected.resid_studentized_external[-1]:#.3g}"
    assert f"studentized residual {studentized} ".replace("-", "−") in explorer.readout
    assert huber.y == pytest.approx(sm.add_constant(huber.x) @ sm.RLM(y, X).fit().params, abs=1e-3)


@pytest.mark.parametrize("row_count", [0, 1, 4, 30])
def test_the_posterior_and_the_evidence_equal_the_textbook_formulas(row_count):
    rng = np.random.default_rng(row_count)
    Z, y = chebvander(rng.uniform(-1, 1, row_count), 6), rng.normal(size=row_count)
    actual = compute_posterior(Z, y, 0.4, 1.7, degree=3)
    mean, covariance = reference.compute_posterior(Z[:, :4], y, 0.4, 1.7)
    assert actual.mean == pytest.approx(mean)
    assert actual.factor @ actual.factor.T == pytest.approx(covariance)
    for size, log_evidence in enumerate(actual.log_evidences, start=1):
        y_covariance = 1.7**2 * Z[:, :size] @ Z[:, :size].T + 0.4**2 * np.eye(row_count)
        expected = stats.multivariate_normal.logpdf(y, cov=y_covariance) if row_count else 0
        assert log_evidence == pytest.approx(expected, abs=1e-9)


def test_a_point_can_be_added_to_the_posterior_then_moved_and_removed():
    explorer = set_controls(explore.posterior(), row_count=0, degree=0, prior_sd=1, noise=1)
    send_gesture(explorer, "click", x=0.5, y=2)
    assert find_mark(explorer, 0, "mean").y == pytest.approx(1)  # halfway from the prior's 0
    band = find_mark(explorer, 0, "95% predictive band")
    assert band.y_end == pytest.approx(stats.norm.ppf(0.975, 1, np.sqrt(0.5 + 1)))
    send_gesture(explorer, "drag", handle="point 1", x=0, y=-1)
    assert find_mark(explorer, 0, "mean").y == pytest.approx(-0.5)
    send_gesture(explorer, "remove", handle="point 1")
    assert explorer.readout.startswith("With no points")
