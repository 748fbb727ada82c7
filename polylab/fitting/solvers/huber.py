"""The Huber loss, minimised by iteratively reweighted least squares.

The loss is quadratic for residuals up to `HUBER_THRESHOLD` robust standard deviations, and linear
beyond. The constants are those of statsmodels' RLM with HuberT.
"""

import numpy as np

from polylab._utils.arrays import Array, compute_median_size, find_max_abs
from polylab.fitting.polynomial.series import Series
from polylab.fitting.solvers.problem import ScaledProblem, Solution
from polylab.fitting.solvers.qr import solve_least_squares

HUBER_THRESHOLD = 1.345  # 95% as efficient as least squares, if the noise is normal
NORMAL_MAD = 0.6744897501960817  # the median of |ε| for standard normal ε
MAX_ITERATIONS = 2000  # with the scale updated, and then as many again with it held fixed
TOLERANCE = 1e-10  # on the change in the residuals, as a share of the scale


def solve_huber(problem: ScaledProblem) -> Solution:
    solution = solve_least_squares(problem)
    residuals = _compute_residuals(problem, solution.series)
    scale = estimate_scale(residuals)
    targets = np.concatenate([target.copy() for _, target in problem.get_tiles()])
    rounding = 1e-15 * (estimate_scale(targets) or scale)
    for iteration in range(2 * MAX_ITERATIONS):
        if scale <= rounding:  # the curve passes through half of the points or more
            break
        # A weight of threshold / |residual| makes the squared loss as steep as Huber's there.
        inflation = np.sqrt(np.maximum(abs(residuals) / (HUBER_THRESHOLD * scale), 1))
        solution = solve_least_squares(problem.reweight(inflation))
        previous, residuals = residuals, _compute_residuals(problem, solution.series)
        # With few rows the scale can drift towards 0 for ever. At a fixed scale the loss is convex.
        if iteration < MAX_ITERATIONS:
            scale = estimate_scale(residuals)
        if find_max_abs(previous - residuals) <= TOLERANCE * scale + 10 * rounding:
            break
    return solution


def _compute_residuals(problem: ScaledProblem, series: Series) -> Array:
    """In the problem's units, and weighted."""
    theta = (series.leading + series.trailing)[problem.first_term :]
    return np.concatenate([target - theta.dot(design) for design, target in problem.get_tiles()])


def estimate_scale(residuals: Array) -> float:
    """A standard deviation that outliers hardly move, from the median absolute residual."""
    return compute_median_size(residuals) / NORMAL_MAD
