"""The mean squared error as a function of θ, which gradient descent minimises."""

import math

import numpy as np

from polylab._utils.arrays import Array, is_finite, split_into_blocks
from polylab.fitting.polynomial.bases import ScaledBasis


class QuadraticLoss:
    """The loss in one basis, reduced to a size that does not depend on the number of rows.

    A QR factorisation gives loss(θ) = ‖Rθ − target‖² + min_loss. Both parts are squares, so
    nothing cancels even for a nearly perfect fit. `offset` is subtracted from y and θ₀.
    """

    def __init__(
        self, basis: ScaledBasis, x: Array, y: Array, degree: int, offset: float = 0.0
    ) -> None:
        self.basis, self.offset = basis, offset
        triangle = np.zeros((degree + 2, degree + 2))
        with np.errstate(all="ignore"):
            for rows in split_into_blocks(len(x), degree + 2):
                block = np.column_stack(
                    [basis.build_design_matrix(x[rows], degree), y[rows] - offset]
                )
                triangle = np.asarray(np.linalg.qr(np.vstack([block, triangle]), mode="r"))
            triangle /= math.sqrt(len(x))
            self.R, self.target = triangle[:-1, :-1], triangle[:-1, -1]
            self.hessian = 2 * self.R.T @ self.R
            if not is_finite(self.hessian):
                raise ValueError(
                    f'Powers of x up to {degree} overflow in the "{basis.name}" basis. '
                    'Use basis="chebyshev", or a lower degree.'
                )
            curvatures = 2 * np.linalg.svd(self.R, compute_uv=False) ** 2
            self.condition = float(curvatures[0] / curvatures[-1])
        self.max_curvature, self.min_curvature = float(curvatures[0]), float(curvatures[-1])
        self.min_loss = float(triangle[-1, -1] ** 2)
        self.linear_term = 2 * self.R.T @ self.target  # the gradient is hessian · θ − linear_term
        self.loss_at_zero = float(self.target @ self.target) + self.min_loss
        variance = float(self.target[1:] @ self.target[1:]) + self.min_loss
        # A descent stops at `target_excess`, and counts as converged below `converged_excess`.
        rounding = 1e-20 * variance + 1e-29 * self.loss_at_zero
        self.target_excess = rounding + 1e-30 * offset**2
        self.converged_excess = 1e-8 * self.min_loss + 1e4 * rounding + 1e-29 * offset**2

    def compute_excess(self, thetas: Array) -> Array:
        """The loss above `min_loss`, for each column of `thetas`."""
        residuals = self.R @ thetas
        residuals -= self.target[:, None]
        return np.asarray(np.einsum("ij,ij->j", residuals, residuals))

    def find_minimum(self) -> Array:
        theta = np.linalg.solve(self.R, self.target).astype(float)
        theta[0] += self.offset
        return theta
