"""How far a fit would move with fresh noise.

The covariance of θ is kept as noise² · FᵀF, so that any sum aᵀθ has the standard error
noise · ‖F a‖: a sum of squares, in which nothing cancels.
"""

import math
from typing import NamedTuple

import numpy as np
lazy from scipy import special

from polylab._utils.arrays import (
    Array,
    apply_scale,
    choose_array_scale,
    compute_dot,
    compute_row_products,
    is_finite,
    split_into_blocks,
)
from polylab._utils.validation import check_level
from polylab.fitting.inference.influence import MAX_LEVERAGE, iterate_leverage
from polylab.fitting.polynomial.product import (
    Basis,
    build_rows,
    convert_to_product,
    expand_in_powers,
)
from polylab.fitting.solvers.huber import HUBER_THRESHOLD
from polylab.fitting.solvers.problem import ScaledProblem


class Covariance(NamedTuple):
    basis: Basis
    factor: Array
    noise: float
    dof: float  # of Student's t; infinite for the normal distribution

    def scale_noise(self, multiple: float, dof: float) -> Covariance:
        return self._replace(noise=self.noise * multiple, dof=dof)

    def transform(self, matrix: Array) -> Covariance:
        """The covariance of θ · matrix."""
        return self._replace(factor=self.factor @ matrix)

    def compute_errors(self, x: Array) -> Array:
        """The standard error of the series at each row of x."""
        norms = np.empty(len(x))
        for rows in split_into_blocks(len(x), 2 * self.basis.size):
            terms = self.factor @ build_rows(self.basis, x[rows])
            squares = np.einsum("ij,ij->j", terms, terms)
            overflowed = not is_finite(squares)  # hypot never overflows, but is slow
            norms[rows] = np.hypot.reduce(terms, initial=0) if overflowed else np.sqrt(squares)
        norms *= self.noise
        return norms

    def compute_coef_factor(self) -> Array:
        """The matrix C for which C Cᵀ is the covariance of the coefficients of the monomials."""
        basis = convert_to_product(self.basis)
        rows = np.array(expand_in_powers(basis, list(self.factor.T), [0] * len(basis.factors)))
        # The scales are powers of two, whose product may be beyond the range of a float.
        shifts = [math.frexp(factor.x_scale)[1] - 1 for factor in basis.factors]
        mantissa, exponent = math.frexp(self.noise)
        exponents = [[exponent + sum(shifts[axis] for axis in term)] for term in basis.terms]
        return np.asarray(np.ldexp(mantissa * rows, exponents))

    def compute_critical_value(self, level: float) -> float:
        """The number of standard errors on each side of an interval."""
        return float(-special.stdtrit(self.dof, (1 - check_level(level)) / 2))

    def compute_pvalues(self, statistics: Array) -> Array:
        return np.asarray(2 * special.stdtr(self.dof, -abs(statistics)))


def compute_unit_covariance(problem: ScaledProblem) -> Covariance:
    """(XᵀWX)⁻¹: the covariance if each row's noise is its sigma, or 1 if there is none."""
    factor = np.zeros((len(problem.moments), problem.basis.size))
    factor[:, problem.first_term :] = problem.whitener
    return Covariance(problem.basis, factor, problem.min_sigma, math.inf)


def compute_hc3_covariance(problem: ScaledProblem, residuals: Array) -> Covariance:
    """The sandwich estimator, which takes each row's noise from its own leave-one-out residual."""
    unit, scale = compute_unit_covariance(problem), choose_array_scale(residuals)
    middle = np.zeros((len(unit.factor),) * 2)
    for rows, scores, leverage in iterate_leverage(problem):
        if leverage.item(row := leverage.argmax()) >= MAX_LEVERAGE:
            raise ValueError(
                f'Row {rows.start + row} has leverage 1, so cov_type="HC3" cannot estimate its '
                "noise. Lower the degree, or add data near that x."
            )
        scores *= apply_scale(residuals[rows], scale) / (1 - leverage)
        middle += compute_row_products(scores)
    eigenvalues, eigenvectors = np.linalg.eigh(middle)
    root = np.sqrt(np.maximum(eigenvalues, 0))[:, None] * eigenvectors.T
    return Covariance(unit.basis, root @ unit.factor, unit.noise / scale, math.inf)


def compute_huber_covariance(
    unit: Covariance, residuals: Array, scale: float, dof: int
) -> Covariance:
    """Huber's asymptotic covariance with his small-sample correction: H1 in statsmodels."""
    limit, row_count = HUBER_THRESHOLD * scale, len(residuals)
    inlier_share = np.count_nonzero(abs(residuals) <= limit) / row_count
    correction = 1 + (row_count - dof) / row_count * (1 - inlier_share) / inlier_share
    clipped = np.clip(residuals, -limit, limit) / (scale or 1.0)
    noise = scale * math.sqrt(compute_dot(clipped, clipped) / dof) * correction / inlier_share
    return unit.scale_noise(noise, math.inf)
