import numpy as np
import pytest
from numpy.testing import assert_allclose

import polylab as lab
from tests.truth import compute_exact_cv

data = lab.make_data([1, -2, 0.5], n=53, x_range=(-2, 3), noise=0.5, rng=3)
x, y = data.x, data.y


@pytest.mark.parametrize("folds", [list("abcde" * 11)[:53], "loo", 1000])
def test_the_table_equals_a_polyfit_loop(folds):
    labels = np.array(folds) if isinstance(folds, list) else np.arange(53)
    test = lab.make_data(data.coef, n=20, x_range=(-2, 3), noise=0.5, rng=4)
    table = lab.compare_degrees(x, y, [6, 0, 2], folds=folds, test=test).table
    assert list(table.index) == [0, 2, 6]
    for degree, row in table.iterrows():
        squares = [
            (np.polyval(np.polyfit(x[~held], y[~held], degree), x[held]) - y[held]) ** 2
            for held in (labels == label for label in set(labels))
        ]
        whole = np.poly1d(np.polyfit(x, y, degree))
        expected = {
            "train_mse": np.mean((whole(x) - y) ** 2),
            "cv_mse": np.concatenate(squares).mean(),
            "cv_se": np.std([s.mean() for s in squares], ddof=1) / np.sqrt(len(squares)),
            "test_mse": np.mean((whole(test.x) - test.y) ** 2),
        }
        assert row.to_dict() == pytest.approx(expected)


def test_long_folds_equal_a_polyfit_loop():
    long = lab.make_data([1, -2, 0.5], n=24_000, x_range=(-1, 1), noise=0.5, rng=5)
    labels = np.arange(len(long)) % 3
    for degree, error in enumerate(lab.compare_degrees(long.x, long.y, folds=labels).cv_mse):
        predicted = np.empty(len(long))
        for held in (labels == label for label in range(3)):
            curve = np.poly1d(np.polyfit(long.x[~held], long.y[~held], degree))
            predicted[held] = curve(long.x[held])
        assert error == pytest.approx(np.mean((long.y - predicted) ** 2), rel=1e-10)


def test_best_follows_the_one_standard_error_rule():
    cars = lab.datasets.stopping_distance()
    result = lab.compare_degrees(cars.x, cars.y, range(6), folds="loo")
    assert (result.cv_mse.argmin(), result.best, result.fit.degree) == (2, 1, 1)


@pytest.mark.parametrize("tied", [False, True])
def test_folds_are_shuffled_and_ignore_row_order(tied):
    values = x.round() if tied else x
    order = values.argsort()
    given, ordered = (lab.compare_degrees(values[r], y[r], range(4)) for r in (slice(None), order))
    assert_allclose(given.cv_mse, ordered.cv_mse)
    assert (given.cv_mse != lab.compare_degrees(values, y, range(4), rng=1).cv_mse).all()


@pytest.mark.parametrize(("offset", "noise"), [(0, 1e-9), (1e12, 1e-2), (-1e9, 1e-6)])
@pytest.mark.parametrize("folds", [5, 20])
def test_nearly_perfect_fits_and_large_offsets(offset, noise, folds):
    close = lab.make_data([offset, -2, 0.5], n=20, x_range=(-2, 3), noise=noise, rng=5)
    labels = np.arange(20) % folds
    actual = lab.compare_degrees(close.x, close.y, range(5), folds=labels).cv_mse
    assert_allclose(
        actual, [compute_exact_cv(close.x, close.y, d, labels) for d in range(5)], rtol=1e-5
    )


@pytest.mark.parametrize("unit", [1e-200, 1, 1e200])
@pytest.mark.parametrize("degree", range(6))
def test_a_perfect_fit_is_chosen_in_any_units(degree, unit):
    assert lab.compare_degrees(x, unit * (x + 0.1) ** degree).best == degree


@pytest.mark.parametrize("folds", ["loo", [0, 1, 2, 0, 1, 2, 0]])
def test_unsupported_degrees_are_left_out_and_named(folds):
    result = lab.compare_degrees([1, 1, 2, 2, 3, 3, 4], y[:7], range(5), folds=folds)
    assert (list(result.degrees), result.left_out) == ([0, 1, 2], [3, 4])
    assert repr(result).endswith("3, 4.")


@pytest.mark.parametrize("folds", [1, 2.5, True, "ten", None, [0] * 53, [0, 1]])
def test_bad_folds(folds):
    with pytest.raises((ValueError, TypeError), match="folds"):
        lab.compare_degrees(x, y, folds=folds)


@pytest.mark.parametrize("seed", range(8))
def test_the_rounding_of_y_is_not_taken_for_a_curve(seed):
    line = np.random.default_rng(seed).uniform(1, 9, 25)
    assert lab.compare_degrees(line, 1e12 + line / 3).best == 1
