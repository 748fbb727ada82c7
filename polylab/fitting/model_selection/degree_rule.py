"""Choosing a degree from held-out errors, and deciding when to try higher ones."""

import math

import numpy as np

from polylab._utils.arrays import Array, find_extremes
from polylab._utils.validation import Points
from polylab.fitting.model_selection.cross_validation import Errors

NOISE_SAMPLE_SIZE = 5000  # enough rows to estimate the noise within a few percent


def select_degree(errors: Errors, term_counts: list[int], points: Points) -> tuple[int, Array]:
    """The index of the lowest degree within one paired standard error of the least error, and
    each degree's paired standard error.

    Pairing compares two degrees row by row, so the noise and outliers that they share cancel.
    """
    cv_mse, row_count = errors.cv_mse.tolist(), len(points.y)
    # With few rows for each term, some degree often has a low error by chance. Chance cuts an error
    # by the factor 10^(6/dof) about once in a thousand times, so such a degree must do better.
    max_terms, least = max(row_count // 2, (len(points.names) or 1) + 1), 0
    for index, term_count in enumerate(term_counts):
        factor = 1.0
        if term_count > max_terms:
            factor = 10 ** max(6 / max(row_count - term_count, 1), 1)
        if factor * cv_mse[index] < cv_mse[least]:
            least = index
    paired_se = errors.compute_paired_se(least)
    is_within = errors.cv_mse <= cv_mse[least] + paired_se + _estimate_rounding(points)
    return int(is_within.argmax()), paired_se


def measure_worst_row(errors: Errors, points: Points) -> float:
    """How many of the other rows' standard deviations the worst row misses by, at the best degree.

    It is 0 if that row is too small a part of the error to sway the choice.
    """
    least, row_count = errors.cv_mse.min(), len(points.y)
    # The next worst rows are left out of the comparison, so that outliers do not hide each other.
    worst = [share for share, _ in errors.worst_rows[: 1 + row_count // 20]]
    if row_count < 8 or worst[0] < 0.1 * least or worst[0] < 1e6 * _estimate_rounding(points):
        return 0.0
    rest = (least - sum(worst)) / (row_count - len(worst))
    return math.sqrt(worst[0] / rest) if rest > 0 else math.inf


def _estimate_rounding(points: Points) -> float:
    """The squared error that perfect fits still have: from our sums, and from y itself."""
    low, high = find_extremes(points.y)
    return (1e-14 * (high - low)) ** 2 + (math.ulp(max(-low, high)) / 2) ** 2


def estimate_noise_variance(points: Points) -> float:
    """From the steps between neighbouring points, with no model. The trend can only inflate it.

    It is weighted as `cv_mse` is, and is infinite where too few distinct x are neighbours.
    """
    if points.names:
        return math.inf
    if len(points.y) > 2 * NOISE_SAMPLE_SIZE:
        points = points.take(slice(None, None, len(points.y) // NOISE_SAMPLE_SIZE))
    ordered = points.take(points.x.argsort())
    is_step = ordered.x[1:] > ordered.x[:-1]
    if np.count_nonzero(is_step) < 20:
        return math.inf
    squares = np.square(ordered.y[1:] - ordered.y[:-1])
    if ordered.sigma is None:
        return float(squares @ is_step / (2 * np.count_nonzero(is_step)))
    variances = np.square(ordered.sigma / ordered.sigma.min())
    return float(
        (squares / (variances[1:] + variances[:-1]))[is_step].mean() / np.mean(1 / variances)
    )
