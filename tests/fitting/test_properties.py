"""The default fit against exact arithmetic, on x that defeat ordinary solvers."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import polylab as lab
from polylab._utils import arrays
from tests.truth import (
    HARD_X_KINDS,
    compute_exact_coef,
    compute_exact_cv,
    draw_hard_x,
    evaluate_all_exactly,
)

seeds = st.integers(0, 2**32)
each_kind = pytest.mark.parametrize("kind", HARD_X_KINDS)


def sample(kind, seed, n=24):
    rng = np.random.default_rng(seed)
    x = draw_hard_x(kind, n, rng)
    return x, np.sin(3 * x.argsort().argsort() / n) + rng.normal(0, 0.1, n), rng


@each_kind
@settings(max_examples=10)
@given(seeds, st.integers(1, 10), st.booleans(), st.booleans())
def test_values_match_exact_arithmetic(kind, seed, degree, weighted, intercept):
    x, y, rng = sample(kind, seed)
    sigma = 2.0 ** rng.integers(-20, 20, len(x)) if weighted else None
    expected = evaluate_all_exactly(
        compute_exact_coef(x, y, degree, sigma, 0 if intercept else 1), x
    )
    for method in ("auto", "exact"):
        model = lab.fit(x, y, degree, sigma=sigma, intercept=intercept, method=method)
        assert abs(model(x) - expected).max() <= 1e-9 * abs(expected).max()


@each_kind
@settings(max_examples=10)
@given(seeds, st.integers(1, 20))
def test_equation_gives_the_models_values(kind, seed, degree):
    x, y, _ = sample(kind, seed, n=40)
    model = lab.fit(x, y, degree)
    assert abs(eval(model.equation(), {"x": x}) - model(x)).max() <= 1e-6 * np.ptp(y)
    assert repr(model).startswith(f"Fit of degree {degree}")


@each_kind
@settings(max_examples=5)
@given(seeds, st.sampled_from([30, 3000, 40_000]))
def test_row_order_and_units_do_not_matter(kind, seed, n):
    x, y, rng = sample(kind, seed, n)
    order = rng.permutation(n)
    other = lab.fit(x[order] / -8, y[order] * 1e-200, 9)
    np.testing.assert_allclose(other(x / -8) * 1e200, lab.fit(x, y, 9)(x), atol=1e-9)


@each_kind
def test_training_error_never_rises_up_to_degree_50(kind):
    x, y, _ = sample(kind, 1, n=2000)
    errors = [lab.fit(x, y, degree).mse for degree in range(51)]
    assert (np.diff(errors) <= 1e-13).all()


@each_kind
@settings(max_examples=3)
@given(seeds, st.sampled_from([4, 14]))
def test_cross_validation_matches_exact_arithmetic(kind, seed, folds):
    x, y, _ = sample(kind, seed, n=14)
    labels = np.arange(len(x)) % folds
    actual = lab.compare_degrees(x, y, [0, 2, 4], folds=labels).cv_mse
    np.testing.assert_allclose(
        actual, [compute_exact_cv(x, y, d, labels) for d in (0, 2, 4)], rtol=1e-6
    )


@each_kind
@settings(max_examples=6)
@given(seeds, st.integers(1, 9), st.sampled_from([1e-12, 1e-3, 1e4]), st.booleans())
def test_ridge_matches_exact_arithmetic(kind, seed, degree, ridge, intercept):
    x, y, _ = sample(kind, seed, n=7)
    auto, exact = (
        lab.fit(x, y, degree, ridge=ridge, intercept=intercept, method=m) for m in ("auto", "exact")
    )
    np.testing.assert_allclose(auto(x), exact(x), atol=1e-8)


@settings(max_examples=30)
@given(st.lists(st.integers(-50, 50), min_size=1, max_size=8, unique=True))
def test_solve_finds_every_root(roots):
    x = np.linspace(1940, 2060, 41)
    y = np.prod([x - 2000 - root for root in roots], axis=0)
    np.testing.assert_allclose(lab.fit(x, y, len(roots)).solve(0) - 2000, sorted(roots), atol=1e-4)


@pytest.mark.parametrize("has_avx512", [False, True])
@pytest.mark.parametrize("height", [0, 1, 2, 5, 9, 10, 22, 40])
def test_row_products_on_every_processor(has_avx512, height, monkeypatch):
    monkeypatch.setattr(arrays, "HAS_AVX512_BLAS", has_avx512)
    block = np.random.default_rng(0).integers(-9, 9, (height, 2500)).astype(float)
    assert (arrays.compute_row_products(block) == block @ block.T).all()
