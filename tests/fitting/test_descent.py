import numpy as np
import pytest
from numpy.polynomial import chebyshev, polynomial
from numpy.testing import assert_allclose

import polylab as lab

pytestmark = pytest.mark.filterwarnings("error")
data = lab.make_data([1, -2, 0.5], n=60, x_range=(-1, 2), noise=0.3, rng=2)
x, y = data.x, data.y
DESIGNS = {
    "raw": polynomial.polyvander(x, 3),
    "standard": polynomial.polyvander((x - x.mean()) / x.std(), 3),
    "chebyshev": chebyshev.chebvander(2 * (x - x.min()) / np.ptp(x) - 1, 3),
}


@pytest.mark.parametrize("basis", DESIGNS)
@pytest.mark.parametrize("momentum", [0, 0.8])
@pytest.mark.parametrize("steps", [0, 1, 37, 9000])
def test_every_step_equals_the_plain_loop(basis, momentum, steps):
    X, path, velocity = DESIGNS[basis], [np.array([1.0, 0, -1, 2])], 0
    for _ in range(steps):
        velocity = momentum * velocity - 1e-3 * 2 * X.T @ (X @ path[-1] - y) / len(y)
        path.append(path[-1] + velocity)
    descent = lab.gradient_descent(
        x, y, 3, rate=1e-3, steps=steps, momentum=momentum, start=path[0], basis=basis
    )
    assert_allclose(descent.path, path, atol=1e-10)
    assert_allclose(descent.loss, np.mean((path @ X.T - y) ** 2, axis=1), rtol=1e-9)
    assert_allclose(descent.fit(x), X @ path[-1], atol=1e-9)


@pytest.mark.parametrize("basis", DESIGNS)
@pytest.mark.parametrize("momentum", [0, 0.9])
def test_without_steps_it_reaches_the_minimum(basis, momentum):
    descent = lab.gradient_descent(x, y, 3, basis=basis, momentum=momentum)
    assert descent.converged
    assert_allclose(descent.fit.coef, np.polyfit(x, y, 3)[::-1], atol=1e-8)
    assert_allclose(descent.minimum, np.linalg.lstsq(DESIGNS[basis], y)[0])
    assert descent.loss[-1] == pytest.approx(descent.min_loss)


@pytest.mark.parametrize("momentum", [0, 0.5])
def test_the_stable_limit_is_sharp(momentum):
    X = DESIGNS["standard"]
    limit = 2 * (1 + momentum) / np.linalg.eigvalsh(2 * X.T @ X / len(X))[-1]
    below, above = (
        lab.gradient_descent(x, y, 3, rate=share * limit, steps=20_000, momentum=momentum)
        for share in (0.99, 1.01)
    )
    assert below.max_rate == pytest.approx(limit)
    assert below.converged
    assert above.loss[-1] > 1e6 * above.loss[0]


@pytest.mark.parametrize("rate", [0.5, 1e6, 1e308])
@pytest.mark.parametrize("options", [{}, {"steps": 10**6}, {"steps": 5000, "batch_size": 4}])
def test_divergence_is_reported_calmly(rate, options):
    descent = lab.gradient_descent(x, y, 3, rate=rate, **options)
    assert descent.diverged
    assert len(descent.path) == len(descent.loss) < 1000
    assert np.isfinite(descent.path).all()
    assert np.isfinite(descent.loss).all()
    with pytest.raises(ValueError, match=f"{descent.max_rate:.4g}"):
        _ = descent.fit


def test_mini_batches_are_seeded_and_end_near_the_minimum():
    first, again, other = (
        lab.gradient_descent(x, y, 2, batch_size=6, steps=5000, rate=0.003, rng=seed)
        for seed in (1, 1, 2)
    )
    assert first.path.shape == (5001, 3)
    assert (first.path == again.path).all()
    assert (first.path != other.path).any()
    assert first.loss[-1] == pytest.approx(first.fit.mse)
    assert first.loss[-1] == pytest.approx(first.min_loss, rel=0.01)


def test_a_mini_batch_step_is_the_gradient_of_its_rows():
    rows = np.random.default_rng(5).permutation(60)[:6]
    descent = lab.gradient_descent(x, y, 3, batch_size=6, steps=1, rate=0.01, rng=5)
    assert_allclose(descent.path[1], 0.01 * 2 * DESIGNS["standard"][rows].T @ y[rows] / 6)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"steps": 10**12}, "steps must"),
        ({"rate": 0}, "rate must"),
        ({"rate": 1e-12}, "of the stable limit"),
        ({"momentum": 1}, "momentum must"),
        ({"start": [1, 2]}, "4 weights"),
        ({"basis": "legendre"}, "basis must"),
        ({"basis": "raw"}, "too ill-conditioned"),
        ({"batch_size": 4}, "how many steps"),
    ],
)
def test_refusals_name_the_cause(options, cause):
    with pytest.raises(ValueError, match=cause):
        lab.gradient_descent(x + 2000, y, 3, **options)


@pytest.mark.parametrize("basis", DESIGNS)
@pytest.mark.parametrize("offset", [1e6, -1e12])
def test_a_huge_offset_in_y_costs_only_its_own_rounding(basis, offset):
    descent = lab.gradient_descent(x, y + offset, 3, basis=basis)
    best = lab.fit(x, y + offset, 3)
    assert_allclose(descent.fit(x), best(x), rtol=3e-14)
    assert_allclose(descent.minimum, descent.path[-1], atol=3e-14 * abs(offset))
    assert not descent.path[0].any()
    early = int(np.argmax(descent.loss < 1.1 * best.mse))
    assert not lab.gradient_descent(x, y + offset, 3, basis=basis, steps=early).converged
