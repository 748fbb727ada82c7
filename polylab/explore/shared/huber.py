"""A Huber fit to many rows, updated quickly for one more."""

import numpy as np
from numpy.polynomial import Chebyshev
from numpy.polynomial.chebyshev import chebvander
from numpy.polynomial.polyutils import mapdomain

from polylab._utils.arrays import Array
from polylab.fitting.least_squares import fit
from polylab.fitting.solvers.huber import HUBER_THRESHOLD, estimate_scale

MAX_ITERATIONS = 10
TOLERANCE = 1e-5  # on a step's change in the curve, as a share of the scale


class HuberUpdater:
    """Newton's method from the fit without the extra row, which is nearly the answer already."""

    def __init__(self, x: Array, y: Array, degree: int) -> None:
        self._domain, self._degree = [x.min(), x.max()], degree
        self._design, self._y = self._build_design(np.append(x, x[0])), np.append(y, 0)
        rows, fitted = self._design[:-1], fit(x, y, degree, loss="huber")(x)
        self._weights = np.linalg.lstsq(rows, fitted)[0]
        inliers = rows[abs(y - fitted) <= HUBER_THRESHOLD * estimate_scale(y - fitted)]
        self._inverse_hessian = np.linalg.pinv(inliers.T @ inliers)

    def add_row(self, x: float, y: float) -> Chebyshev | None:
        """The Huber curve of the rows and (x, y), or None if the iteration does not converge."""
        row = self._build_design(np.array([x]))[0]
        self._design[-1], self._y[-1] = row, y
        weights, direction = self._weights, self._inverse_hessian @ row
        for _ in range(MAX_ITERATIONS):
            residuals = self._y - self._design @ weights
            scale = estimate_scale(residuals)
            limit = HUBER_THRESHOLD * scale
            step = self._inverse_hessian @ (residuals[:-1].clip(-limit, limit) @ self._design[:-1])
            # The extra row may have a high leverage, so its residual is solved for exactly.
            residual = (residuals[-1] - row @ step) / (1 + row @ direction)
            step += direction * np.clip(residual, -limit, limit)
            weights = weights + step
            if max(abs(step).sum(), abs(row @ step)) <= TOLERANCE * scale:
                return Chebyshev(weights, self._domain)
        return None

    def _build_design(self, x: Array) -> Array:
        return np.asarray(chebvander(mapdomain(x, self._domain, [-1, 1]), self._degree))
