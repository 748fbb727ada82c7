"""The least-squares fits of every degree at once.

In a basis that is orthonormal on the data, raising the degree adds terms and leaves the earlier
ones alone. Taking a fold out then needs only that fold's sums, not a new pass over the other rows.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from polylab._utils.arrays import Array, Indices, apply_scale, compute_row_products
from polylab._utils.validation import Points
from polylab.fitting.polynomial.product import build_rows, count_terms
from polylab.fitting.solvers.cholesky import factorise_gram
from polylab.fitting.solvers.multivariate_scaling import UndeterminedError
from polylab.fitting.solvers.problem import FitOptions, ScaledProblem
from polylab.fitting.solvers.qr import solve_least_squares
from polylab.fitting.solvers.scaling import scale_problem, scale_to_supported_degree

# A fold that leaves less than this share of some direction must be refitted without it.
MIN_REMAINING_SHARE = 1e-5


class NestedFits:
    """The fits of those of `degrees` that the data support; `count` says how many those are.

    Residuals have a row for each such degree. They are weighted: times the least sigma over sigma.
    """

    def __init__(self, points: Points, degrees: Indices, options: FitOptions) -> None:
        self._problem = problem = _scale_supported(
            points, options._replace(degree=int(degrees[-1]))
        )
        predictor_count, first = len(points.names) or 1, problem.first_term
        sizes = [count_terms(predictor_count, d, options.interactions) for d in degrees.tolist()]
        sizes = [size for size in sizes if size <= problem.basis.size]
        self.count = len(sizes)
        # For each degree, 1 for the terms that it lacks and 0 for those that it has.
        self._omitted = 1.0 * np.less_equal.outer(sizes, np.arange(first, problem.basis.size))
        self._residual_squares: float | None = None  # known after one pass over all rows
        if self.count:
            series = solve_least_squares(problem).series
            self._theta = (series.leading + series.trailing)[first:]
            # The orthonormal functions are W @ design, and the fit's coordinates in them are R θ.
            self._W, self._coordinates = problem.whitener, problem.upper @ self._theta
            self._min_share = MIN_REMAINING_SHARE * max(1, problem.condition * 1e-5)
            for block in problem.cached_blocks:
                self._residual_squares = self._subtract_fit(block)

    def predict_residuals(self, other: Points) -> Array:
        """y − ŷ on other rows, not weighted."""
        if not self.count:
            return np.empty((0, len(other.y)))
        problem, used = self._problem, 1 - self._omitted
        thetas = (used * self._coordinates) @ self._W / problem.y_scale
        predicted = thetas @ build_rows(problem.basis, other.x)[problem.first_term :]
        return other.y - problem.offset - predicted

    def sum_training_errors(self) -> Array:
        squares = self._residual_squares
        if squares is None:
            squares = sum(map(self._subtract_fit, self._problem.get_blocks()))
        tails = self._omitted @ self._coordinates**2
        return (squares + tails) / self._problem.y_scale**2

    def leave_rows_out(self) -> Iterator[tuple[Array, NDArray[np.bool_]]]:
        """Blocks of leave-one-out residuals, each with a flag for the rows that need a refit."""
        omitted = self._omitted
        for block in self._build_blocks(0, len(self._problem.points.y)):
            Q = self._W @ block[:-1]
            residuals = (omitted * self._coordinates) @ Q
            residuals += block[-1]
            # Leaving a row out divides its residual by 1 − h, where h is its leverage.
            remaining = (omitted - 1) @ np.square(Q, out=Q)
            remaining += 1
            needs_refit = remaining[-1] < self._min_share
            residuals /= np.maximum(remaining, MIN_REMAINING_SHARE, out=remaining)
            yield apply_scale(residuals, 1 / self._problem.y_scale), needs_refit

    def leave_folds_out(self, edges: list[int]) -> Iterator[tuple[Array, NDArray[np.bool_]]]:
        """The same for the consecutive folds between `edges`."""
        size = len(self._theta)
        sums = np.zeros((len(edges) - 1, size + 1, size + 1))
        for block, segments in self._split_blocks(edges):
            for fold, columns in segments:
                sums[fold] += compute_row_products(block[:, columns])
        shifts, needs_refit = self._downdate(sums[:, :-1])
        for block, segments in self._split_blocks(edges):
            residuals = np.empty((self.count, block.shape[1]))
            flags = np.zeros(block.shape[1], bool)
            for fold, columns in segments:
                np.matmul(shifts[fold], block[:, columns], residuals[:, columns])
                if needs_refit[fold]:
                    flags[columns] = True
            yield residuals, flags

    def _downdate(self, sums: Array) -> tuple[Array, NDArray[np.bool_]]:
        """For each fold, the matrix that takes a block to its held-out residuals."""
        sums = self._W @ sums
        grams, moments = sums[:, :, :-1] @ self._W.T, sums[:, :, -1:]
        identity = np.eye(len(self._theta))
        training = identity - grams
        # Only a fold with a large share of the sums can need a refit, so most need no eigenvalues.
        needs_refit = (grams * grams).sum(axis=(1, 2)) > max(1 - self._min_share, 0) ** 2
        if np.count_nonzero(needs_refit):
            needs_refit[needs_refit] = (
                np.linalg.eigvalsh(training[needs_refit])[:, 0] < self._min_share
            )
            training[needs_refit] = identity

        lower, root = factorise_gram(training)
        inverse = root.mT
        correction = -inverse @ moments
        # Row k of `terms` is what term k adds to the fit on the training rows. So `differences`
        # holds, for each degree, the coordinates of the fit to all rows less those of that fit.
        terms = inverse * (lower.mT @ self._coordinates[:, None] + correction)
        differences = self._omitted @ terms - correction.mT @ inverse
        shifts = np.ones((len(sums), self.count, len(identity) + 1))
        shifts[:, :, :-1] = differences @ self._W
        return apply_scale(shifts, 1 / self._problem.y_scale), needs_refit

    def _split_blocks(self, edges: list[int]) -> Iterator[tuple[Array, list[tuple[int, slice]]]]:
        """Each block, with the columns of each fold that it meets."""
        start = edges[0]
        for block in self._build_blocks(start, edges[-1]):
            stop = start + block.shape[1]
            folds = range(bisect_right(edges, start) - 1, bisect_left(edges, stop))
            yield block, [(k, slice(max(edges[k] - start, 0), edges[k + 1] - start)) for k in folds]
            start = stop

    def _build_blocks(self, start: int, stop: int) -> Iterator[Array]:
        """The design above the residuals of the highest degree. Unlike y, those cannot cancel."""
        problem, squares = self._problem, 0.0
        if problem.cached_blocks:
            yield problem.cached_blocks[0][:, start:stop]
            return
        for block in problem.build_blocks(start, stop):
            squares += self._subtract_fit(block)
            yield block
        if stop - start == len(problem.points.y):
            self._residual_squares = squares

    def _subtract_fit(self, block: Array) -> float:
        """Replace y by the residuals of the highest degree, and return their sum of squares."""
        residuals = block[-1]
        residuals -= self._theta.dot(block[:-1])
        return float(residuals.dot(residuals))


def _scale_supported(points: Points, options: FitOptions) -> ScaledProblem:
    while points.names:
        try:
            return scale_problem(points, options)
        except UndeterminedError as error:
            options = options._replace(degree=error.supported_degree)
    return scale_to_supported_degree(points, options)[0]
