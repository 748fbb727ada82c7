"""The normal equation as textbooks give it, on raw powers. Kept so that it can be seen to fail."""

from fractions import Fraction

import numpy as np

from polylab._utils.arrays import is_finite
from polylab.fitting.polynomial.bases import compute_mean_and_std
from polylab.fitting.polynomial.newton import NewtonBasis
from polylab.fitting.polynomial.product import build_rows
from polylab.fitting.solvers.problem import ScaledProblem, Solution
from polylab.fitting.solvers.ridge import build_penalty_matrix


def solve_normal_equation(problem: ScaledProblem) -> Solution:
    points, first = problem.points, problem.first_term
    degree, ridge = problem.options.degree, problem.options.ridge
    powers = NewtonBasis.from_powers(degree)
    weights = np.ones(len(points.x)) if points.sigma is None else 1 / points.sigma
    with np.errstate(all="ignore"):
        X = build_rows(powers, points.x).T[:, first:] * weights[:, None]
        gram, moments = X.T @ X, X.T @ (points.y * weights)
        if ridge:
            mean, std = map(np.float64, compute_mean_and_std(points.x))
            penalty = build_penalty_matrix(powers, mean, std**2, float)
            gram += ridge * penalty[first:, first:].astype(float)
        norms = np.sqrt(gram.diagonal())
        normalised = gram / norms / norms[:, None]
    if not (is_finite(normalised) and is_finite(moments)):
        raise ValueError(
            f"The sums of x**{2 * degree} or of y are beyond the range of a float. "
            'Use method="auto", which never forms them.'
        )
    try:
        coef = np.linalg.solve(gram, moments)
    except np.linalg.LinAlgError:  # rounding made two rows equal; any answer is as good as another
        coef = np.linalg.lstsq(normalised, moments / norms)[0] / norms
    if not is_finite(coef):
        raise ValueError('The coefficients are beyond the range of a float. Use method="auto".')
    solution = problem.build_solution([Fraction(0)] * first + [Fraction(value) for value in coef])
    return solution._replace(error_growth=float(np.linalg.cond(normalised)))
