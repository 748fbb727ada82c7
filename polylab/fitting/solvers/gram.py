"""The default solver: the normal equation in a well-conditioned basis, then refinement."""

from bisect import bisect
from collections.abc import Callable
from typing import Any

import numpy as np

from polylab._utils.arrays import Array
from polylab.fitting.solvers.problem import ScaledProblem, Solution

# Each step gains 16 − log₁₀(condition) digits, so from each of these on, one more is needed.
REFINEMENT_CONDITIONS = 3e6, 1e9


def solve_gram(problem: ScaledProblem) -> Solution:
    apply_inverse = problem.inverse.dot
    theta = apply_inverse(problem.moments)
    parts = refine_solution(problem, theta, apply_inverse, problem.sum_tiles, problem.y_norm)
    return Solution(problem.build_series(*parts))


def refine_solution(
    problem: ScaledProblem,
    theta: Array,
    apply_inverse: Callable[[Array], Array],
    sum_tiles: Callable[..., Array],
    y_norm: Any,
) -> tuple[Array, Array]:
    """Fit the residuals of θ, and return θ and that correction. y may have several columns.

    `sum_tiles` is as `ScaledProblem.sum_tiles`.
    """
    # Rounding θ to 24 bits costs nothing, as refinement restores the rest. The residuals then do
    # not depend on the order of the rows, and those of integer data have no rounding error at all.
    norms = problem.norms if theta.ndim == 1 else problem.norms[:, None]
    theta, shift = _round_off(theta, 2.0**29 * y_norm / norms), None
    if problem.basis.has_short_nodes():  # only then can the residuals' moments be exact too
        shift = 2.0**36 / len(problem.points.x) ** 0.5 * y_norm
    extra_step_count = bisect(REFINEMENT_CONDITIONS, problem.condition)
    while True:
        sums = sum_tiles(_compute_residual_moments, theta, shift)
        correction = apply_inverse(sums if shift is None else sums[0] + sums[1])
        if extra_step_count == 0:
            return theta, correction
        theta, extra_step_count = theta + correction, extra_step_count - 1


def _compute_residual_moments(design: Array, target: Array, theta: Array, shift: Any) -> Array:
    """Xᵀ(y − Xθ). With `shift`, in two parts, so that the leading digits are summed exactly."""
    residuals = design.T.dot(theta)
    np.subtract(target, residuals, residuals)
    if shift is None:
        return design.dot(residuals)
    leading = _round_off(residuals, shift)
    residuals -= leading
    return np.array((design.dot(leading), design.dot(residuals)))


def _round_off(values: Array, shift: Array | float) -> Array:
    """Round away the last digits, by adding a large number and subtracting it again."""
    result = values + shift
    result -= shift
    return result
