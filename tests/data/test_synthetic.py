import numpy as np
import pytest

import polylab as lab


def test_make_data_draws_x_then_coefficients_then_noise():
    data, rng = lab.make_data(degree=1, n=5, noise=2, noise_mean=7, rng=9), np.random.default_rng(9)
    x, (a, b), noise = rng.uniform(-10, 10, 5), rng.uniform(-3, 3, 2), rng.normal(7, 2, 5)
    np.testing.assert_allclose(data.y, a + b * x + noise)


@pytest.mark.parametrize(
    "options",
    [
        {"n": 0},
        {"n": 10**12},
        {"noise": -1},
        {"x_range": (3, 1)},
        {"x_range": (-1e308, 1e308)},
        {"rng": "a"},
    ],
)
def test_make_data_rejects_invalid_arguments(options):
    with pytest.raises((ValueError, TypeError), match=next(iter(options))):
        lab.make_data(**options)


def test_make_data_takes_dates_from_a_generator():
    days = np.arange(3).astype("datetime64[D]")
    assert lab.make_data([1, 2], x=iter(days), noise=0).y.tolist() == [1, 3, 5]
