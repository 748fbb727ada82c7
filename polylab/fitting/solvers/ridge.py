"""Ridge regression: least squares plus a penalty on the coefficients of standardised x.

The data enter through the well-conditioned Gram matrix. The penalty is written in plain
powers, which are badly conditioned at high degree, so the small system that joins the two is
solved with as many decimal digits as it needs. Several predictors mean many terms of low degree,
for which decimals would be slow and QR is accurate enough.
"""

import decimal
import math
import operator
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polylab.fitting.polynomial.bases import compute_mean_and_std
from polylab.fitting.polynomial.newton import NewtonBasis
from polylab.fitting.polynomial.product import convert_to_product, expand_in_powers
from polylab.fitting.polynomial.series import split_into_floats
from polylab.fitting.solvers.elimination import solve_by_elimination
from polylab.fitting.solvers.problem import ScaledProblem, Solution


def solve_ridge(problem: ScaledProblem) -> Solution:
    if problem.points.names:
        return _solve_multivariate(problem)
    digits = 76 + 2 * problem.options.degree
    while True:
        context = decimal.Context(digits, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX, traps=[])
        with decimal.localcontext(context):
            theta = _solve_in_decimals(problem, digits)
            if theta is not None:
                return Solution(problem.build_series(*split_into_floats(theta, Decimal)))
        digits *= 2


def build_penalty_matrix(
    basis: NewtonBasis, mean: Any, variance: Any, number_type: Any
) -> NDArray[Any]:
    """The matrix P for which θᵀPθ is Σ (coefficient of zʲ)² over j ≥ 1, z being standardised x."""
    size, x_scale = basis.size, number_type(basis.x_scale)
    powers = basis.expand(list(np.eye(size, dtype=object)), mean * x_scale, number_type)
    penalty = np.zeros((size, size), dtype=object)
    for j in range(1, size):
        row = powers[j][j:]
        penalty[j:, j:] += np.outer(row * (variance * x_scale**2) ** j, row)
    return penalty


def _solve_in_decimals(problem: ScaledProblem, digits: int) -> list[Decimal] | None:
    """θ, or None if cancellation used up too many of the digits."""
    x, first = problem.points.x, problem.first_term
    origin = float(x[0])  # measured from here, a mean that is far from 0 keeps its digits
    mean, std = map(Decimal, compute_mean_and_std(x, origin))
    (basis,) = convert_to_product(problem.basis).factors
    penalty = build_penalty_matrix(basis, mean + Decimal(origin), std**2, Decimal)
    strength = Decimal(problem.options.ridge) * Decimal(problem.min_sigma) ** 2
    system = np.frompyfunc(Decimal, 1, 1)(np.column_stack([problem.gram, problem.moments]))
    system[:, :-1] += strength * penalty[first:, first:]
    solution, determinants = solve_by_elimination(system.tolist(), operator.truediv, "Ridge fit")
    # A pivot far smaller than the diagonal entry it started from has lost that many digits.
    min_ratio = Decimal(10) ** (15 - digits // 2)
    for entry, before, after in zip(system.diagonal(), [1, *determinants], determinants):
        if not after / before > min_ratio * entry:
            return None
    return [value / determinants[-1] for value in solution]


def _solve_multivariate(problem: ScaledProblem) -> Solution:
    """Append one row for each penalised coefficient, with a target of 0."""
    basis, first = convert_to_product(problem.basis), problem.first_term
    means, stds = zip(*map(compute_mean_and_std, problem.points.x.T))
    steps = [std * factor.x_scale for std, factor in zip(stds, basis.factors)]
    penalty = np.array(expand_in_powers(basis, list(np.eye(basis.size)), means))
    penalty *= [[math.prod(steps[axis] for axis in term)] for term in basis.terms]
    rows = math.sqrt(problem.options.ridge) * problem.min_sigma * penalty[1:, first:]
    system = np.vstack([problem.triangle, np.column_stack([rows, np.zeros(len(rows))])])
    triangle = np.linalg.qr(system, mode="r")[: basis.size - first]
    theta = np.linalg.solve(triangle[:, :-1], triangle[:, -1])
    return Solution(problem.build_series(theta, np.zeros_like(theta)))
