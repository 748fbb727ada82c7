"""The methods of the course in plain NumPy: the textbook formulas, with no checks or options.

Arguments are float arrays, and `coef[j]` is the weight of xʲ. `polylab.fit` gives the same
results faster, and stays accurate on data where these formulas lose their digits.

>>> solve_normal_equation(np.array([0.0, 1, 2]), np.array([1.0, 3, 2]), degree=1).round(6)
array([1.5, 0.5])
"""

import numpy as np


def evaluate_polynomial(coef: np.ndarray, x: np.ndarray) -> np.ndarray:
    """Return ŷ = w₀ + w₁x + w₂x² + … at each x."""
    total = np.zeros(len(x))
    for j in range(len(coef)):
        total = total + coef[j] * x**j
    return total


def simulate_data(
    coef: np.ndarray, x: np.ndarray, sigma: float, rng: np.random.Generator
) -> np.ndarray:
    """Return y = f(x) + ε, where ε is normal noise with standard deviation sigma."""
    return evaluate_polynomial(coef, x) + rng.normal(0, sigma, len(x))


def compute_mse(y: np.ndarray, predicted: np.ndarray) -> float:
    """Return the mean squared error, Σ(y − ŷ)² / n."""
    return np.mean((y - predicted) ** 2)


def compute_r2(y: np.ndarray, predicted: np.ndarray) -> float:
    """Return R² = 1 − Σ(y − ŷ)² / Σ(y − ȳ)²."""
    residual_sum = np.sum((y - predicted) ** 2)
    total_sum = np.sum((y - y.mean()) ** 2)
    return 1 - residual_sum / total_sum


def build_design_matrix(x: np.ndarray, degree: int) -> np.ndarray:
    """Return the matrix X whose columns are 1, x, x², … up to the given degree."""
    return np.column_stack([x**j for j in range(degree + 1)])


def solve_normal_equation(x: np.ndarray, y: np.ndarray, degree: int) -> np.ndarray:
    """Return the least-squares weights, from XᵀXw = Xᵀy."""
    X = build_design_matrix(x, degree)
    return np.linalg.solve(X.T @ X, X.T @ y)


def compute_gradient(coef: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the gradient of the mean squared error, −(2/n) Xᵀ(y − Xw)."""
    X = build_design_matrix(x, len(coef) - 1)
    residuals = y - X @ coef
    return -2 / len(x) * X.T @ residuals


def run_gradient_descent(
    start: np.ndarray, x: np.ndarray, y: np.ndarray, rate: float, steps: int
) -> np.ndarray:
    """Return the weights after repeating w ← w − η∇L(w) for the given number of steps."""
    w = start
    for _ in range(steps):
        w = w - rate * compute_gradient(w, x, y)
    return w


def standardise_inputs(train_x: np.ndarray, new_x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return z = (x − mean) / sd for both arrays, using the statistics of train_x alone."""
    mean, sd = train_x.mean(), train_x.std()
    return (train_x - mean) / sd, (new_x - mean) / sd


def cross_validate(x: np.ndarray, y: np.ndarray, degree: int, fold: np.ndarray) -> float:
    """Return the MSE when each row is predicted by a fit to the rows of the other folds."""
    predicted = np.zeros(len(x))
    for k in np.unique(fold):
        held = fold == k
        coef = solve_normal_equation(x[~held], y[~held], degree)
        predicted[held] = evaluate_polynomial(coef, x[held])
    return compute_mse(y, predicted)


def compute_held_out_errors(
    x: np.ndarray, y: np.ndarray, degree: int, fold: np.ndarray
) -> np.ndarray:
    """Return each row's squared error in cross-validation. Their mean is `cross_validate`."""
    fits = {k: solve_normal_equation(x[fold != k], y[fold != k], degree) for k in np.unique(fold)}
    predicted = [row @ fits[k] for row, k in zip(build_design_matrix(x, degree), fold)]
    return (y - predicted) ** 2


def solve_qr(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the least-squares weights, from X = QR and Rw = Qᵀy."""
    Q, R = np.linalg.qr(X)
    return np.linalg.solve(R, Q.T @ y)


def build_chebyshev_matrix(t: np.ndarray, degree: int) -> np.ndarray:
    """Return the matrix with columns T₀ = 1, T₁ = t and Tⱼ₊₁ = 2t Tⱼ − Tⱼ₋₁."""
    columns = [np.ones(len(t)), t]
    while len(columns) <= degree:
        columns.append(2 * t * columns[-1] - columns[-2])
    return np.column_stack(columns[: degree + 1])


def take_momentum_step(
    theta: np.ndarray, velocity: np.ndarray, slope: np.ndarray, rate: float, beta: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return θ and v after v ← βv − η∇L and θ ← θ + v, where slope is ∇L at theta."""
    new_velocity = beta * velocity - rate * slope
    return theta + new_velocity, new_velocity


def compute_bias_and_variance(predictions: np.ndarray, true_y: np.ndarray) -> tuple[float, float]:
    """Return bias² and variance, averaged over x. predictions has a row for each sample."""
    average = predictions.mean(axis=0)
    bias_squared = np.mean((average - true_y) ** 2)
    variance = np.mean((predictions - average) ** 2)
    return bias_squared, variance


def solve_ridge(Z: np.ndarray, y: np.ndarray, penalty: float) -> np.ndarray:
    """Return the ridge weights, from (ZᵀZ + λD)θ = Zᵀy. The constant is not penalised."""
    D = np.eye(Z.shape[1])
    D[0, 0] = 0
    return np.linalg.solve(Z.T @ Z + penalty * D, Z.T @ y)


def compute_standard_errors(X: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """Return the standard error of each weight: the square root of the diagonal of σ̂²(XᵀX)⁻¹."""
    n, weight_count = X.shape
    noise_variance = np.sum(residuals**2) / (n - weight_count)
    return np.sqrt(noise_variance * np.diag(np.linalg.inv(X.T @ X)))


def build_surface_matrix(u: np.ndarray, v: np.ndarray, degree: int) -> np.ndarray:
    """Return the matrix with columns 1, u, v, u², uv, v², … up to the given total degree."""
    columns = [u ** (total - j) * v**j for total in range(degree + 1) for j in range(total + 1)]
    return np.column_stack(columns)


def apply_soft_threshold(values: np.ndarray, threshold: float) -> np.ndarray:
    """Return each value moved towards 0 by the threshold, or 0 if it is nearer than that."""
    return np.sign(values) * np.maximum(np.abs(values) - threshold, 0)


def solve_lasso(
    Z: np.ndarray, y: np.ndarray, penalty: float, start: np.ndarray, sweeps: int
) -> np.ndarray:
    """Return the weights that minimise Σr² + λΣ|θ|, by coordinate descent from start."""
    theta = np.array(start, dtype=float)
    for _ in range(sweeps):
        previous = theta.copy()
        for j in range(len(theta)):
            z = Z[:, j]
            partial_residuals = y - Z @ theta + theta[j] * z
            theta[j] = apply_soft_threshold(z @ partial_residuals, penalty / 2) / (z @ z)
        if np.abs(theta - previous).max() < 1e-6:
            break
    return theta


def compute_f_statistic(reduced_sum: float, full_sum: float, added_count: int, dof: int) -> float:
    """Return F from two fits' sums of squared residuals. dof belongs to the full fit."""
    gain_per_weight = (reduced_sum - full_sum) / added_count
    noise_variance = full_sum / dof
    return gain_per_weight / noise_variance


def compute_leverage(X: np.ndarray) -> np.ndarray:
    """Return the diagonal of the hat matrix QQᵀ: each row's share in its own fitted value."""
    Q, _ = np.linalg.qr(X)
    return np.sum(Q**2, axis=1)


def compute_huber_weights(residuals: np.ndarray, threshold: float) -> np.ndarray:
    """Return each row's weight: 1 up to the threshold, and threshold / |residual| beyond it."""
    return threshold / np.maximum(np.abs(residuals), threshold)


def compute_log_likelihood(residuals: np.ndarray, sigma: float) -> float:
    """Return the log of the residuals' joint density, under independent normal noise."""
    n = len(residuals)
    return -n * np.log(sigma * np.sqrt(2 * np.pi)) - np.sum(residuals**2) / (2 * sigma**2)


def compute_posterior(
    Z: np.ndarray, y: np.ndarray, sigma: float, tau: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the weights' posterior mean and covariance, if each has the prior 0 ± tau."""
    A = Z.T @ Z / sigma**2 + np.eye(Z.shape[1]) / tau**2
    covariance = np.linalg.inv(A)
    return covariance @ Z.T @ y / sigma**2, covariance
