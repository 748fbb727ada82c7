"""How often the default rule finds the true degree, and when it searches further."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import polylab as lab
from tests.truth import DEGREE_CASES


@pytest.mark.parametrize("name", DEGREE_CASES)
def test_the_share_of_right_choices(name):
    draw_sample, true_degree, min_share = DEGREE_CASES[name]
    rng = np.random.default_rng(0)
    choices = [lab.compare_degrees(*draw_sample(rng)).best for _ in range(200)]
    assert choices.count(true_degree) / 200 >= min_share


@pytest.mark.parametrize(
    ("end", "noise", "min_r2"), [(30, 0.1, 0.95), (60, 0.1, 0.95), (30, 1, 0.25)]
)
def test_the_search_goes_past_degree_10(end, noise, min_r2):
    x = np.linspace(0, end, 600)
    comparison = lab.compare_degrees(x, np.sin(x) + np.random.default_rng(1).normal(0, noise, 600))
    assert comparison.best > 10
    assert comparison.fit.r2 > min_r2


def test_seasons_are_no_reason_to_search_further():
    data = lab.datasets.co2()
    assert lab.compare_degrees(data.x, data.y).degrees.tolist() == list(range(11))


def test_one_mistyped_y_still_gives_a_curve():
    cars = lab.datasets.fuel_economy()
    assert lab.compare_degrees(cars.x, [180, *cars.y[1:]]).best == 2


def test_a_least_error_at_the_top_of_the_range_is_displayed():
    x = np.linspace(-1, 2, 50)
    for degrees, expected in (range(3), True), (range(6), False):
        comparison = lab.compare_degrees(x, x**3 + np.cos(97 * x) / 100, degrees)
        assert ("top of the range" in repr(comparison)) == expected
        assert ("top of the range" in comparison._repr_html_()) == expected


def compute_held_out_errors(x, y, degree, splits, weights=None, **options):
    """The weighted squared error of each held-out row, by a fresh fit for each split."""
    errors = []
    for training, held_out in splits:
        subset = None if weights is None else weights[training]
        model = lab.fit(x[training], y[training], degree, weights=subset, **options)
        errors.append(
            (y[held_out] - model(x[held_out])) ** 2 * (1 if weights is None else weights[held_out])
        )
    return np.concatenate(errors)


@pytest.mark.parametrize("seed", range(30))
def test_best_follows_the_paired_rule(seed):
    data = lab.make_data(degree=3, n=40, x_range=(-2, 2), noise=4, rng=seed)
    labels = np.arange(40) % (5 if seed % 2 else 40)
    splits = [(labels != label, labels == label) for label in set(labels)]
    errors = np.array([compute_held_out_errors(data.x, data.y, d, splits) for d in range(6)])
    differences = errors - errors[errors.mean(axis=1).argmin()]
    is_within = differences.mean(axis=1) <= differences.std(axis=1, ddof=1) / np.sqrt(40)
    comparison = lab.compare_degrees(data.x, data.y, range(6), folds=labels)
    assert comparison.best == is_within.argmax()
    assert_allclose(comparison.paired_se, differences.std(axis=1, ddof=1) / np.sqrt(40))


@pytest.mark.parametrize("predictor_count", [1, 3])
@pytest.mark.parametrize("fold_count", [4, 60])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    "options", [{}, {"ridge": 2.0}, {"intercept": False}, {"interactions": False}]
)
def test_options_equal_a_loop_over_fit(predictor_count, fold_count, weighted, options):
    rng = np.random.default_rng(0)
    x, y = rng.uniform(1, 3, (60, predictor_count)).squeeze(), rng.normal(5, 1, 60)
    x[0] += 30  # so much leverage that its fold must be refitted
    weights, labels = rng.uniform(0.1, 9, 60) if weighted else None, np.arange(60) % fold_count
    splits = [(labels != label, labels == label) for label in range(fold_count)]
    test = SimpleNamespace(x=x[1:9] + 0.1, y=y[1:9])
    actual = lab.compare_degrees(x, y, [1, 3], folds=labels, weights=weights, test=test, **options)
    total = 60 if weights is None else weights.sum()
    for index, degree in enumerate([1, 3]):
        errors = compute_held_out_errors(x, y, degree, splits, weights, **options)
        model = lab.fit(x, y, degree, weights=weights, **options)
        assert actual.cv_mse[index] == pytest.approx(errors.sum() / total)
        assert actual.train_mse[index] == pytest.approx(
            np.average(model.residuals**2, weights=weights)
        )
        assert actual.test_mse[index] == pytest.approx(lab.mse(test.y, model(test.x)))
    assert_allclose(actual.fit.coef, lab.fit(x, y, actual.best, weights=weights, **options).coef)


def test_sigma_weights_the_comparison_and_reaches_the_fit():
    x, y, sigma = np.arange(1.0, 21), np.arange(2.0, 42, 2), np.r_[[0.1] * 19, 1e4]
    y += np.random.default_rng(0).normal(0, sigma)
    comparison = lab.compare_degrees(x, y, range(3), sigma=sigma)
    assert comparison.best == 1
    assert comparison.cv_mse[1] < 0.02
    assert (comparison.fit.sigma == sigma).all()


def test_forward_folds_predict_later_x_from_earlier_x():
    rng = np.random.default_rng(0)
    x = rng.permutation(np.arange(40) // 2)  # equal x must stay together
    y = 0.1 * x**2 + rng.normal(size=40)
    splits = [(x < start, (x >= start) & (x < start + 2)) for start in range(10, 20, 2)]
    expected = [compute_held_out_errors(x, y, degree, splits).mean() for degree in range(4)]
    assert_allclose(lab.compare_degrees(x, y, range(4), folds="forward").cv_mse, expected)


def test_several_predictors():
    rng = np.random.default_rng(0)
    a, b, c = x = rng.uniform(-1, 1, (3, 600))
    y = a * b * c + a**3 * b**2 + rng.normal(0, 0.02, 600)
    assert lab.compare_degrees(x.T, y).best == 5
    with pytest.raises(ValueError, match="'x1' is collinear with 'x0'"):
        lab.compare_degrees(np.c_[a, 2 * a], y)
    with pytest.raises(ValueError, match="one predictor"):
        lab.compare_degrees(x.T, y, folds="forward")


@pytest.mark.parametrize("rows", [[0], [-1], [0, -1], [0, 60, -1]])
def test_mistyped_y_at_an_end_of_the_range(rows):
    rng, choices = np.random.default_rng(0), []
    for _ in range(50):
        x = np.sort(rng.uniform(0, 10, 120))
        y = 2 * x + rng.normal(size=120)
        y[rows] += 90
        comparison = lab.compare_degrees(x, y)
        choices.append(comparison.best)
        assert set(comparison.set_aside) <= set(np.arange(120)[rows])
        assert ("ignores y" in repr(comparison)) == bool(comparison.set_aside)
        assert len(comparison.fit.y) == 120
    assert choices.count(1) >= 45


def test_one_very_precise_row_does_not_decide():
    x = np.linspace(0, 10, 20)
    y = 1 + 2 * x + np.random.default_rng(1).normal(size=20)
    assert lab.compare_degrees(x, y, sigma=np.r_[1e-9, np.ones(19)]).best == 1


def test_one_outlier_among_few_rows():
    rng, x, choices = np.random.default_rng(0), np.arange(12.0), []
    for row in list(range(12)) * 5:
        y = (x - 3) ** 2 + rng.normal(0, 0.5, 12) + 40 * (x == row)
        choices.append(lab.compare_degrees(x, y).best)
    assert choices.count(2) >= 42
