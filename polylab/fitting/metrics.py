"""Scores: how far predictions are from the measurements."""

import math
from typing import Any

import numpy as np

from polylab._utils.arrays import Array, apply_scale, choose_array_scale, compute_dot
from polylab._utils.validation import check_columns


def mse(y: Any, predicted: Any) -> float:
    """Compute the mean squared error.

    Parameters
    ----------
    y, predicted : array_like of shape (rows,)
        The measurements and the predictions.

    Returns
    -------
    float

    Raises
    ------
    ValueError, TypeError
        If the two differ in length or in labels, or hold anything but finite numbers.

    Examples
    --------
    >>> import polylab as lab
    >>> lab.mse([1, 2, 3], [1, 2, 6])
    3.0
    """
    (y, predicted), _ = check_columns({"y": y, "predicted": predicted})
    return compute_mean_square(y - predicted)


def rse(y: Any, predicted: Any) -> float:
    """Compute the relative squared error, Σ(y − ŷ)² / Σ(y − ȳ)². It is NaN for constant y.

    This is not the residual standard error, which is `Fit.residual_sd`.

    Parameters
    ----------
    y, predicted : array_like of shape (rows,)
        The measurements and the predictions.

    Returns
    -------
    float

    Raises
    ------
    ValueError, TypeError
        If the two differ in length or in labels, or hold anything but finite numbers.

    Examples
    --------
    >>> import polylab as lab
    >>> lab.rse([1, 2, 3], [1, 2, 4])
    0.5
    """
    (y, predicted), _ = check_columns({"y": y, "predicted": predicted})
    scale = min(choose_array_scale(y), 1.0)  # so that the difference cannot overflow
    return compute_relative_error(
        apply_scale(y, scale) - apply_scale(predicted, scale), apply_scale(y, scale)
    )


def r2(y: Any, predicted: Any) -> float:
    """Compute R² = 1 − `rse`: 1 is perfect, 0 is as good as the mean of y, and below 0 is worse.

    Parameters
    ----------
    y, predicted : array_like of shape (rows,)
        The measurements and the predictions.

    Returns
    -------
    float

    Raises
    ------
    ValueError, TypeError
        If the two differ in length or in labels, or hold anything but finite numbers.

    Examples
    --------
    >>> import polylab as lab
    >>> lab.r2([1, 2, 3], [11, 12, 13])
    -149.0
    """
    return 1 - rse(y, predicted)


def compute_mean_square(values: Array) -> float:
    total, scale = _compute_sum_of_squares(values)
    return total / len(values) / scale / scale


def compute_root_mean_square(values: Array) -> float:
    total, scale = _compute_sum_of_squares(values)
    return math.sqrt(total / len(values)) / scale


def compute_relative_error(residuals: Array, y: Array, sigma: Array | None = None) -> float:
    """Σ w · residual² / Σ w · (y − ȳ)², where w = 1/σ² and ȳ is the weighted mean."""
    scale = choose_array_scale(y)
    # Subtracting one of the y gives exactly 0 for constant y, which subtracting the mean need not.
    centred = apply_scale(y, scale) - y[0 if sigma is None else sigma.argmin()] * scale
    if sigma is None:
        centred -= centred.mean()
    else:
        root_weights = sigma.min() / sigma
        centred -= np.average(centred, weights=root_weights**2)
        residuals, centred = residuals * root_weights, centred * root_weights
    numerator, numerator_scale = _compute_sum_of_squares(residuals)
    denominator, denominator_scale = _compute_sum_of_squares(centred)
    ratio = scale / numerator_scale * denominator_scale
    return numerator / denominator * ratio * ratio if denominator else math.nan


def _compute_sum_of_squares(values: Array) -> tuple[float, float]:
    """The sum of the values times a scale at which it cannot overflow, and that scale."""
    total = compute_dot(values, values)
    if 1e-200 < total < 1e200:
        return total, 1.0
    scale = choose_array_scale(values)
    values = apply_scale(values, scale)
    return compute_dot(values, values), scale
