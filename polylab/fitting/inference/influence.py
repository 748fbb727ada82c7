"""How much each row sways a least-squares fit. Residuals here are divided by each row's sigma."""

from collections.abc import Iterator

import numpy as np

from polylab._utils.arrays import Array
from polylab.fitting.solvers.problem import ScaledProblem

MAX_LEVERAGE = 1 - 1e-12  # above this, the curve passes through the row whatever its y


def iterate_leverage(problem: ScaledProblem) -> Iterator[tuple[slice, Array, Array]]:
    """For each block: its rows, its basis made orthonormal on the data, and its leverage."""
    start = 0
    for design, _ in problem.get_tiles():
        orthonormal = problem.whitener @ design
        rows = slice(start, start := start + design.shape[1])
        yield rows, orthonormal, np.einsum("ij,ij->j", orthonormal, orthonormal)


def compute_leverage(problem: ScaledProblem) -> Array:
    leverage = np.empty(len(problem.points.y))
    for rows, _, values in iterate_leverage(problem):
        np.minimum(values, 1, out=leverage[rows])
    return leverage


def compute_deleted_residuals(residuals: Array, leverage: Array) -> Array:
    """Each row's error under a fit to the other rows; NaN where those cannot predict it."""
    remaining = 1 - leverage
    remaining[leverage >= MAX_LEVERAGE] = np.nan
    return np.divide(residuals, remaining, out=remaining)


@np.errstate(divide="ignore", invalid="ignore")
def studentize_residuals(residuals: Array, leverage: Array, dof: int | None) -> Array:
    """For residuals in units of the noise, which was estimated from them if `dof` is given."""
    internal = compute_deleted_residuals(residuals, leverage) * np.sqrt(1 - leverage)
    if dof is None:
        return internal
    return np.asarray(internal * np.sqrt((dof - 1) / np.maximum(dof - internal**2, 0)))


def compute_cooks_distance(residuals: Array, leverage: Array, coef_count: int) -> Array:
    """For residuals in units of the noise."""
    return compute_deleted_residuals(residuals, leverage) ** 2 * leverage / coef_count
