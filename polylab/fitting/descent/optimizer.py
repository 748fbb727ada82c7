"""`gradient_descent`: minimising the mean squared error step by step."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from polylab._utils import validation
from polylab._utils.arrays import Array, find_max_abs
from polylab._utils.validation import Seed
from polylab.fitting.descent import steps as descent_steps
from polylab.fitting.descent.quadratic_loss import QuadraticLoss
from polylab.fitting.descent.result import Descent
from polylab.fitting.polynomial.bases import make_basis
from polylab.fitting.solvers.problem import FitOptions
from polylab.fitting.solvers.scaling import scale_problem

MAX_STEPS = 10**7
MAX_PATH_SIZE = 10**8  # numbers in the path: 800 MB
DIVERGENCE_FACTOR = 1e12  # times the starting loss


def gradient_descent(
    x: Any,
    y: Any,
    degree: int,
    *,
    rate: float | None = None,
    steps: int | None = None,
    momentum: float = 0.0,
    batch_size: int | None = None,
    start: Any = None,
    basis: str = "standard",
    rng: Seed = 0,
    missing: str = "raise",
) -> Descent:
    """Minimise the mean squared error by v ← momentum · v − rate · gradient and θ ← θ + v.

    Parameters
    ----------
    x, y : array_like of shape (rows,)
        The data. x may hold dates.
    degree : int
        From 0 to 100.
    rate : float, optional
        The learning rate. By default it is chosen from the Hessian's eigenvalues.
    steps : int, optional
        At most 10⁷. By default, as many as it takes to reach the minimum.
    momentum : float, default 0.0
        At least 0 and below 1.
    batch_size : int, optional
        The number of rows for each gradient; it needs `steps`. By default, all rows.
    start : array_like of shape (degree + 1,), optional
        The first θ, in the chosen basis. By default, zeros.
    basis : {"standard", "raw", "chebyshev"}, default "standard"
        Powers of standardised x, powers of x, or Chebyshev polynomials on the range of x.
    rng : int, Generator or RandomState, default 0
        Shuffles the mini-batches.
    missing : {"raise", "drop"}, default "raise"
        What to do with rows that hold NaN, NA, NaT, None or a mask.

    Returns
    -------
    Descent
        The path, the loss, and the `Fit` at any step.

    Raises
    ------
    ValueError, TypeError
        If the input is invalid, or `steps` is left out and the minimum is out of reach.

    Examples
    --------
    >>> import polylab as lab
    >>> descent = lab.gradient_descent([0, 1, 2, 3], [1, 3, 5, 7], degree=1)
    >>> descent.converged, descent.fit.coef.round(6)
    (True, array([1., 2.]))
    """
    degree = validation.check_degree(degree)
    limit = min(MAX_STEPS, MAX_PATH_SIZE // (degree + 1))
    if steps is not None:
        steps = validation.check_integer(steps, "steps", 0, limit)
    if rate is not None and (rate := validation.check_real(rate, "rate")) <= 0:
        raise ValueError(f"rate must be above 0, not {rate:g}. Leave it out to have one chosen.")
    momentum = validation.check_real(momentum, "momentum", low=0, below=1)
    points = validation.check_points(x, y, missing=validation.check_missing(missing))
    row_count, generator = len(points.x), validation.check_rng(rng)
    batch_rows = (
        row_count
        if batch_size is None
        else validation.check_integer(batch_size, "batch_size", 1, 10**12)
    )
    start = _check_start(start, degree)
    problem = scale_problem(points, FitOptions(degree))
    if not 1e-140 < (find_max_abs(points.y) or 1) < 1e140:
        raise ValueError("The squares of y are beyond the range of a float. Rescale y, or use fit.")

    scaled_basis = make_basis(basis, points.x)
    # A huge offset in y would round the steps away, so θ₀ is counted from it.
    offset = problem.offset if abs(problem.offset) > 1e4 * np.ptp(points.y) else 0.0
    loss, theta = QuadraticLoss(scaled_basis, points.x, points.y, degree, offset), start.copy()
    theta[0] -= offset
    max_rate = 2 * (1 + momentum) / loss.max_curvature
    with np.errstate(over="ignore", invalid="ignore"):  # divergence is reported, not warned of
        if batch_rows < row_count:
            if steps is None:
                raise ValueError(
                    "Mini-batch descent fluctuates around the minimum and never converges. "
                    "Say how many steps to take, or leave out batch_size."
                )
            X = np.ascontiguousarray(scaled_basis.build_design_matrix(points.x, degree))
            # A batch's curvature can exceed the whole loss's by that of its most extreme row.
            rate = rate or (1 - momentum) / (
                loss.max_curvature + 2 * (X * X).sum(axis=1).max() / batch_rows
            )
            y = points.y - offset
            chunks = descent_steps.iterate_mini_batch(
                X, y, theta, steps, rate, momentum, batch_rows, generator
            )
        else:
            # The fastest rate balances the largest and smallest curvatures; keep a margin.
            rate = rate or max_rate * min(0.9, 1 / (1 + 1 / loss.condition))
            change = descent_steps.build_step_matrix(loss.hessian, loss.linear_term, rate, momentum)
            if steps is None and rate <= max_rate:
                _check_reachable(loss, change, theta, limit, rate / max_rate, basis)
            chunks = descent_steps.iterate_full_batch(
                change, theta, limit if steps is None else steps
            )
        stable = rate <= max_rate and batch_rows >= row_count
        path, excess, overflowed = _collect_path(chunks, loss, stable, stop_when_done=steps is None)

    increased = batch_rows < row_count and excess[-1] > 100 * max(excess[0], loss.loss_at_zero)
    diverged = bool(overflowed or increased or rate > max_rate)
    converged = bool(not diverged and excess[-1] <= loss.converged_excess)
    excess += loss.min_loss
    if offset:
        path[:, 0] += offset
        path[0] = start
    return Descent(path, excess, float(rate), max_rate, converged, diverged, loss, problem)


def _check_start(start: Any, degree: int) -> Array:
    if start is None:
        return np.zeros(degree + 1)
    (theta,), _ = validation.check_columns({"start": start})
    if len(theta) != degree + 1:
        raise ValueError(f"start needs {degree + 1} weights for degree {degree}, not {len(theta)}.")
    if abs(theta).max() > 1e100:
        raise ValueError("start is so large that its loss overflows. Start nearer zero.")
    return theta


def _check_reachable(
    loss: QuadraticLoss, change: Array, start: Array, limit: int, rate_fraction: float, basis: str
) -> None:
    """Compute the last allowed step directly, to see whether the descent would converge."""
    transition = np.linalg.matrix_power(np.eye(len(change)) + change, limit)
    last = transition @ descent_steps.build_initial_state(start, change)
    if loss.compute_excess(last[: len(start), None])[0] <= loss.converged_excess:
        return
    if loss.condition < 1e5:
        cause = f"the rate is {rate_fraction:.3g} of the stable limit. Leave out rate and momentum"
    else:
        cause = f"the loss is too ill-conditioned (condition number {loss.condition:.1e}). "
        cause += "Lower the degree"
        cause += ', use basis="chebyshev"' * (basis != "chebyshev") + ", use fit"
    raise ValueError(
        f"Descent would not reach the minimum in {limit:,} steps: {cause}, "
        "or give steps to see how far it gets."
    )


def _collect_path(
    chunks: Iterator[Array], loss: QuadraticLoss, stable: bool, stop_when_done: bool
) -> tuple[Array, Array, bool]:
    """Collect the path and its loss above the minimum, and say whether the loss overflowed."""
    paths: list[Array] = []
    excesses: list[Array] = []
    overflowed = False
    for thetas in chunks:
        excess = loss.compute_excess(thetas)
        ceiling = DIVERGENCE_FACTOR * max((excesses or [excess])[0][0], loss.loss_at_zero)
        end = len(excess)
        if not stable and not excess.max() <= ceiling:
            end, overflowed = int((excess <= ceiling).argmin()), True
            end += bool(np.isfinite(excess[end]))
        elif stop_when_done and excess[-1] <= loss.target_excess:
            end -= int((excess[::-1] <= loss.target_excess).cumprod().sum()) - 1
        elif (
            stop_when_done
            and excesses
            and excesses[-1].max() <= excess.max() <= loss.converged_excess
        ):
            break  # rounding lets it get no nearer
        paths.append(thetas[:, :end])
        excesses.append(excess[:end])
        if overflowed or end < len(excess):
            break
    return np.concatenate(paths, axis=1).T, np.concatenate(excesses), overflowed
