"""Training, held-out and test errors for each degree."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from polylab._utils.arrays import (
    CACHE_SIZE,
    Array,
    Indices,
    compute_row_products,
    split_into_blocks,
)
from polylab._utils.progress_bar import track_progress
from polylab._utils.validation import Points
from polylab.fitting.least_squares import fit_points
from polylab.fitting.model_selection.folds import Folds
from polylab.fitting.model_selection.nested_fits import NestedFits
from polylab.fitting.polynomial.product import count_terms
from polylab.fitting.solvers.multivariate_scaling import MAX_TERMS
from polylab.fitting.solvers.problem import FitOptions

MAX_OUTLIERS = 3
MAX_RIDGE_FOLDS = 2000  # a ridge fit must be repeated for every fold and degree

type Predictor = Callable[[Points], Array]  # from rows to their residuals under each degree


class Errors(NamedTuple):
    """Weighted mean squared errors, for the degrees that every training fold supports."""

    train_mse: Array
    cv_mse: Array
    cv_se: Array
    test_mse: Array | None
    # For the change in each row's held-out error from one degree to the next: the covariance
    # matrix of its mean. Sums of its entries give the variance for any pair of degrees.
    step_covariance: Array
    # The rows whose least error over the degrees is largest, worst first: each one's part of
    # `cv_mse`, and its position in the order of the folds.
    worst_rows: Sequence[tuple[float, int]] = ()

    def compute_paired_se(self, reference: int) -> Array:
        """The standard error of each `cv_mse`'s difference from the one at index `reference`."""
        # Sum outwards from the reference, so that a wild degree further away spoils nothing.
        below = self.step_covariance[:reference, :reference][::-1, ::-1]
        above = self.step_covariance[reference:, reference:]
        lower, higher = (part.cumsum(0).cumsum(1).diagonal() for part in (below, above))
        return np.sqrt(np.fmax(np.concatenate([lower[::-1], [0.0], higher]), 0))


def cross_validate(
    points: Points, folds: Folds, degrees: Indices, options: FitOptions, test: Points | None
) -> Errors:
    points, edges, size = points.take(folds.order), folds.edges, len(degrees)
    if options.ridge and len(edges) - 1 > MAX_RIDGE_FOLDS:
        raise ValueError(f"With ridge, folds can be {MAX_RIDGE_FOLDS:,} at most. Use folds=10.")
    nested = None if options.ridge else NestedFits(points, degrees, options)
    predict = nested.predict_residuals if nested else _fit_degrees(points, degrees, options)
    if nested and nested.count and not folds.forward:
        blocks = _downdate_folds(nested, points, edges, degrees[: nested.count], options)
    else:
        blocks = _refit_folds(points, folds, degrees, options)

    fold_totals, step_products = np.zeros((size, len(edges) - 1)), np.zeros((size - 1, size - 1))
    start, worst = edges[0], []
    for residuals in blocks:
        size, stop = min(size, len(residuals)), start + residuals.shape[1]
        squares = np.square(residuals[:size], out=residuals[:size])
        first, last = edges.searchsorted(start, "right") - 1, edges.searchsorted(stop)
        offsets = np.maximum(edges[first:last] - start, 0)
        fold_totals[:size, first:last] += np.add.reduceat(squares, offsets, axis=1)
        floors = np.fmin.reduce(squares, initial=np.inf)
        for _ in range(MAX_OUTLIERS):
            worst.append((floors.item(index := floors.argmax()), int(start + index)))
            floors[index] = 0
        steps = squares[1:] - squares[:-1]
        step_products[: len(steps), : len(steps)] += compute_row_products(steps)
        start = stop
    if size == 0:
        return Errors(np.empty(0), np.empty(0), np.empty(0), None, step_products)

    fold_totals = np.fmin(fold_totals[:size], np.inf)  # NaN comes from an overflow
    row_count, fold_count = int(edges[-1] - edges[0]), len(edges) - 1
    fold_weights, total_weight = edges[1:] - edges[:-1], float(len(points.y))
    if points.sigma is not None:
        weights = np.square(_compute_root_weights(points, slice(None)))
        fold_weights, total_weight = np.add.reduceat(weights, edges[:-1]), weights.sum()
    totals, weight = fold_totals.sum(axis=1), float(fold_weights.sum())
    deviations = fold_totals / fold_weights
    deviations -= deviations.sum(axis=1, keepdims=True) / fold_count
    cv_se = np.sqrt(np.square(deviations).sum(axis=1) / (fold_count * (fold_count - 1)))
    step_totals = totals[1:] - totals[:-1]
    centred = step_products[: size - 1, : size - 1] - step_totals[:, None] * step_totals / row_count
    step_covariance = centred * (row_count / (row_count - 1) / weight / weight)
    train_totals = nested.sum_training_errors() if nested else _sum_errors(predict, points)
    test_mse = None if test is None else _sum_errors(predict, test)[:size] / len(test.y)
    worst = [
        (error / weight, position) for error, position in sorted(worst)[: -MAX_OUTLIERS - 1 : -1]
    ]
    return Errors(
        train_totals[:size] / total_weight,
        totals / weight,
        cv_se,
        test_mse,
        step_covariance,
        worst,
    )


def _downdate_folds(
    nested: NestedFits, points: Points, edges: Indices, degrees: Indices, options: FitOptions
) -> Iterator[Array]:
    """Held-out residuals from the fit to all rows, with a refit only where that is inaccurate."""
    if len(edges) - 1 == len(points.y):
        batches = [nested.leave_rows_out()]
    else:
        term_count = count_terms(len(points.names) or 1, int(degrees[-1]), options.interactions)
        step = max(1, CACHE_SIZE // term_count**2)
        starts = range(0, len(edges) - 1, step)
        batches = [nested.leave_folds_out(edges[k : k + step + 1].tolist()) for k in starts]
    start = 0
    for residuals, needs_refit in chain.from_iterable(batches):
        stop = start + len(needs_refit)
        if needs_refit.any():
            flagged = edges.searchsorted(start + needs_refit.nonzero()[0], "right")
            for fold in dict.fromkeys(flagged.tolist()):
                first, last = edges[fold - 1], edges[fold]
                predict = _fit_degrees(points.drop(first, last), degrees, options)
                rows = slice(max(first, start), min(last, stop))
                refitted = predict(points.take(rows))[: len(residuals)]
                residuals = residuals[: len(refitted)]  # some degrees may now be unsupported
                columns = slice(rows.start - start, rows.stop - start)
                residuals[:, columns] = refitted * _compute_root_weights(points, rows)
        yield residuals
        start = stop


def _refit_folds(
    points: Points, folds: Folds, degrees: Indices, options: FitOptions
) -> Iterator[Array]:
    for start, stop in track_progress(list(pairwise(folds.edges.tolist())), "Cross-validation"):
        training = points.take(slice(start)) if folds.forward else points.drop(start, stop)
        predict = _fit_degrees(training, degrees, options)
        for block in split_into_blocks(stop - start, 4 * len(degrees)):
            rows = slice(start + block.start, start + block.stop)
            yield predict(points.take(rows)) * _compute_root_weights(points, rows)


def _fit_degrees(points: Points, degrees: Indices, options: FitOptions) -> Predictor:
    if not options.ridge:
        return NestedFits(points, degrees, options).predict_residuals
    models = [
        fit_points(points, options._replace(degree=degree))
        for degree in degrees.tolist()
        if count_terms(len(points.names) or 1, degree, options.interactions) <= MAX_TERMS
    ]
    return lambda rows: np.reshape(
        [-model._series.evaluate(rows.x, subtract=rows.y) for model in models], (-1, len(rows.y))
    )


def _sum_errors(predict: Predictor, points: Points) -> Array:
    totals = sum(
        np.square(predict(points.take(rows)) * _compute_root_weights(points, rows)).sum(axis=1)
        for rows in split_into_blocks(len(points.y), 50)
    )
    return np.asarray(np.fmin(totals, np.inf))


def _compute_root_weights(points: Points, rows: slice) -> Array | float:
    return 1.0 if points.sigma is None else points.sigma.min() / points.sigma[rows]
