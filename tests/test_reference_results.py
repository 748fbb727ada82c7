"""The two classic experiments that the lessons reproduce."""

import numpy as np
import pytest

import polylab as lab


@pytest.mark.parametrize(("degree", "rse"), [(2, 0.2534), (3, 0.0822), (5, 0.0828), (6, 0.0828)])
@pytest.mark.parametrize("method", ["auto", "normal", "exact"])
def test_the_noisy_cubic(degree, rse, method):
    data = lab.make_data(rng=np.random.RandomState(3))
    assert data.coef == pytest.approx([2.896, -2.496, 0.787, 0.462], abs=5e-4)
    train, validation = lab.split(data.x, data.y, shuffle=False)
    predicted = lab.fit(train.x, train.y, degree, method=method)(validation.x)
    assert lab.rse(validation.y, predicted) == pytest.approx(rse, abs=5e-5)
    assert lab.r2(validation.y, predicted) == pytest.approx(1 - rse, abs=5e-5)


@pytest.mark.parametrize(
    ("degree", "scores", "condition", "max_rate"),
    [
        (1, [2.2093, 3.1643, 0.4736, 0.4418, 2.2093, 3.1643], 1, 1.0000),
        (2, [0.2679, 0.2061, 0.9362, 0.9636, 0.2651, 0.1936], 8, 0.4017),
        (3, [0.2858, 0.2295, 0.9319, 0.9595, 0.2650, 0.1934], 36, 0.2071),
        (4, [0.3336, 0.2947, 0.9205, 0.9480, 0.2612, 0.1843], 227, 0.0867),
        (5, [0.3268, 0.2831, 0.9221, 0.9501, 0.2612, 0.1840], 1381, 0.0355),
    ],
)
def test_the_noisy_parabola(degree, scores, condition, max_rate):
    rng = np.random.RandomState(43)
    data = lab.make_data([2, 0.5, -0.2], x=np.linspace(-5, 5, 200), noise=0.5, rng=rng)
    sets = train, _ = lab.split(data.x, data.y, 0.8, rng=rng)
    walk = lab.gradient_descent(train.x, train.y, degree, rate=1e-4, steps=50_000)
    best = lab.fit(train.x, train.y, degree)
    pairs = [(lab.mse, walk.fit), (lab.r2, walk.fit), (lab.mse, best)]
    found = [score(part.y, model(part.x)) for score, model in pairs for part in sets]
    assert found == pytest.approx(scores, abs=5e-5)
    assert round(walk.condition) == condition
    assert walk.max_rate == pytest.approx(max_rate, abs=5e-5)
    assert walk.converged == (degree == 1)
