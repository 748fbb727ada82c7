"""The fast code gives the results of the textbook formulas, on well-conditioned data."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.polynomial import chebyshev
from scipy import optimize, stats
from sklearn.linear_model import Lasso
from sklearn.preprocessing import PolynomialFeatures
from statsmodels.robust.norms import HuberT

import polylab as lab
from polylab import reference


@st.composite
def draw_problem(draw):
    """Return unsorted x, noisy y and a degree at which the normal equation is accurate."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    row_count, degree = draw(st.integers(20, 200)), draw(st.integers(0, 5))
    x = rng.permutation(np.linspace(-1, 1.5, row_count)) + rng.normal(0, 0.02, row_count)
    return x, np.sin(3 * x) + rng.normal(1, draw(st.floats(0.01, 10)), row_count), degree


problems = draw_problem()
few_examples = settings(max_examples=25)


def assert_close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=1e-7, atol=1e-8 * np.abs(expected).max())


@few_examples
@given(problems)
def test_fit_matches_the_normal_equation_and_qr(problem):
    x, y, degree = problem
    model, X = lab.fit(x, y, degree), reference.build_design_matrix(x, degree)
    assert_close(model.coef, reference.solve_normal_equation(x, y, degree))
    assert_close(model.coef, reference.solve_qr(X, y))
    assert_close(model(2 * x), reference.evaluate_polynomial(model.coef, 2 * x))
    assert_close(model.stderr, reference.compute_standard_errors(X, y - X @ model.coef))


@few_examples
@given(problems)
def test_metrics_match(problem):
    predicted, y, _ = problem
    assert_close(lab.mse(y, predicted), reference.compute_mse(y, predicted))
    assert_close(lab.r2(y, predicted), reference.compute_r2(y, predicted))


@few_examples
@given(problems, st.floats(0, 100))
def test_make_data_matches(problem, sigma):
    x, y, degree = problem
    coef = y[: degree + 1]
    expected = reference.simulate_data(coef, x, sigma, np.random.default_rng(degree))
    assert_close(lab.make_data(coef, x=x, noise=sigma, rng=degree).y, expected)


@few_examples
@given(problems, st.integers(0, 60))
def test_gradient_descent_matches(problem, steps):
    x, y, degree = problem
    start, (z, _) = y[: degree + 1], reference.standardise_inputs(x, x)
    descent = lab.gradient_descent(x, y, degree, steps=steps, start=start)
    expected = reference.run_gradient_descent(start, z, y, descent.rate, steps)
    assert_close(descent.path[-1], expected)


@few_examples
@given(problems, st.floats(0, 0.95))
def test_momentum_matches(problem, beta):
    x, y, degree = problem
    descent = lab.gradient_descent(x, y, degree, steps=20, momentum=beta, basis="raw")
    theta = velocity = np.zeros(degree + 1)
    for _ in range(20):
        slope = reference.compute_gradient(theta, x, y)
        theta, velocity = reference.take_momentum_step(theta, velocity, slope, descent.rate, beta)
    assert_close(descent.path[-1], theta)


@few_examples
@given(problems, st.integers(2, 20))
def test_cross_validation_matches(problem, fold_count):
    x, y, degree = problem
    fold = np.argsort(np.argsort(x)) % fold_count
    comparison = lab.compare_degrees(x, y, [degree], folds=fold)
    assert_close(comparison.cv_mse[0], reference.cross_validate(x, y, degree, fold))
    errors = reference.compute_held_out_errors(x, y, degree, fold)
    assert_close(comparison.cv_mse[0], errors.mean())
    held = fold == 1
    assert_close(errors[held], (y[held] - lab.fit(x[~held], y[~held], degree)(x[held])) ** 2)


@few_examples
@given(problems, st.floats(1e-3, 1e3))
def test_ridge_matches(problem, penalty):
    x, y, degree = problem
    z, new_z = reference.standardise_inputs(x, x + 0.5)
    theta = reference.solve_ridge(reference.build_design_matrix(z, degree), y, penalty)
    expected = reference.evaluate_polynomial(theta, new_z)
    assert_close(lab.fit(x, y, degree, ridge=penalty)(x + 0.5), expected)


@few_examples
@given(problems)
def test_the_chebyshev_basis_matches(problem):
    x, y, degree = problem
    t = (2 * x - x.min() - x.max()) / np.ptp(x)
    matrix = reference.build_chebyshev_matrix(t, degree)
    assert_close(matrix, chebyshev.chebvander(t, degree))
    descent = lab.gradient_descent(x, y, degree, steps=0, basis="chebyshev")
    assert_close(descent.minimum, reference.solve_qr(matrix, y))


@few_examples
@given(problems)
def test_bias_and_variance_add_up_to_the_mse(problem):
    x, y, _ = problem
    predictions, true_y = y[:20].reshape(4, 5), x[:5]
    bias_squared, variance = reference.compute_bias_and_variance(predictions, true_y)
    assert_close(variance, predictions.var(axis=0).mean())
    assert_close(bias_squared + variance, lab.mse(np.tile(true_y, 4), predictions.ravel()))


@few_examples
@given(problems)
def test_the_surface_matrix_matches(problem):
    u, y, degree = problem
    v = np.cos(40 * u)
    x, degree = np.column_stack([u, v]), min(degree, 3)
    matrix = reference.build_surface_matrix(u, v, degree)
    assert_close(matrix, PolynomialFeatures(degree).fit_transform(x))
    assert_close(lab.fit(x, y, degree).coef, reference.solve_qr(matrix, y))


@few_examples
@given(st.floats(-10, 10), st.floats(0, 10))
def test_the_soft_threshold_minimises_a_square_plus_an_absolute_value(value, threshold):
    def compute_loss(weight):
        return (weight - value) ** 2 / 2 + threshold * abs(weight)

    expected = optimize.minimize_scalar(compute_loss, bounds=(-11, 11), options={"xatol": 1e-9}).x
    assert abs(reference.apply_soft_threshold(value, threshold) - expected) < 1e-5


@few_examples
@given(problems, st.floats(0.1, 100))
def test_the_lasso_matches_scikit_learn(problem, penalty):
    x, y, degree = problem
    Z = reference.build_chebyshev_matrix((x - 0.25) / 1.25, degree)
    expected = Lasso(penalty / (2 * len(y)), fit_intercept=False, tol=1e-12).fit(Z, y).coef_
    actual = reference.solve_lasso(Z, y, penalty, np.zeros(degree + 1), 1000)
    np.testing.assert_allclose(actual, expected, atol=1e-5)


@few_examples
@given(problems)
def test_the_f_statistic_the_leverage_and_the_likelihood_match(problem):
    x, y, degree = problem
    reduced, full = lab.fit(x, y, degree), lab.fit(x, y, degree + 2)
    sums = [np.sum(model.residuals**2) for model in (reduced, full)]
    statistic = reference.compute_f_statistic(*sums, 2, len(x) - degree - 3)
    assert_close(lab.compare_fits(reduced, full).statistic, statistic)
    X = reference.build_design_matrix(x, degree)
    assert_close(reference.compute_leverage(X), np.diag(X @ np.linalg.pinv(X)))
    assert_close(reference.compute_leverage(X), reduced.leverage)
    assert_close(reference.compute_log_likelihood(y, 3), stats.norm.logpdf(y, scale=3).sum())
    log_likelihood = reference.compute_log_likelihood(full.residuals, np.sqrt(full.mse))
    assert_close(full.log_likelihood, log_likelihood)


@few_examples
@given(problems)
def test_a_huber_fit_is_a_weighted_fit_with_the_huber_weights(problem):
    x, y, degree = problem
    model = lab.fit(x, y, degree, loss="huber")
    threshold = 1.345 * model.residual_sd
    weights = reference.compute_huber_weights(model.residuals, threshold)
    assert_close(weights, HuberT(threshold).weights(model.residuals))
    assert_close(model(x), lab.fit(x, y, degree, weights=weights)(x))


@few_examples
@given(problems, st.floats(0.3, 3), st.floats(0.3, 3))
def test_the_posterior_is_the_joint_normal_distribution_given_y(problem, sigma, tau):
    x, y, degree = problem
    Z = reference.build_design_matrix(x, degree)
    gain = tau**2 * Z.T @ np.linalg.inv(tau**2 * Z @ Z.T + sigma**2 * np.eye(len(x)))
    mean, covariance = reference.compute_posterior(Z, y, sigma, tau)
    assert_close(mean, gain @ y)
    np.testing.assert_allclose(covariance, tau**2 * (np.eye(degree + 1) - gain @ Z), atol=1e-8)
