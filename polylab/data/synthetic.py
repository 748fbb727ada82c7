"""Synthetic data, for which the truth is known."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from polylab._utils.validation import (
    Seed,
    check_columns,
    check_degree,
    check_integer,
    check_real,
    check_rng,
)
from polylab.data.dataset import Dataset

MAX_ROWS = 10**8


def make_data(
    coef: Any = None,
    *,
    degree: int = 3,
    n: int = 300,
    x: Any = None,
    x_range: tuple[float, float] = (-10, 10),
    coef_range: tuple[float, float] = (-3, 3),
    noise: float = 50.0,
    noise_mean: float = 0.0,
    rng: Seed = None,
) -> Dataset:
    """Draw y = polynomial(x) + normal noise whose standard deviation is `noise`.

    Whatever is not given is drawn in this order: x, the coefficients, the noise.

    Parameters
    ----------
    coef : array_like, optional
        The true coefficients, lowest power first.
    degree : int, default 3
        The degree, if `coef` is to be drawn.
    n : int, default 300
        The number of rows, at most 10⁸, if `x` is to be drawn.
    x : array_like, optional
        Where to measure.
    x_range, coef_range : pair of float, default (-10, 10) and (-3, 3)
        The ranges on which x and the coefficients are drawn uniformly.
    noise, noise_mean : float, default 50.0 and 0.0
        The standard deviation and the mean of the noise.
    rng : int, Generator or RandomState, optional
        The seed. NumPy's global state is never used.

    Returns
    -------
    Dataset
        Its `coef` holds the truth.

    Raises
    ------
    ValueError, TypeError
        If an argument is invalid.

    Examples
    --------
    >>> import polylab as lab
    >>> lab.make_data([1, 0, 2], x=[0, 1, 2], noise=0).y
    array([1., 3., 9.])
    """
    generator = check_rng(rng)
    noise, noise_mean = check_real(noise, "noise", low=0), check_real(noise_mean, "noise_mean")
    if x is None:
        x = generator.uniform(*_check_range(x_range, "x_range"), check_integer(n, "n", 1, MAX_ROWS))
    if coef is None:
        coef = generator.uniform(*_check_range(coef_range, "coef_range"), check_degree(degree) + 1)
    x = list(x) if isinstance(x, Iterator) else x  # it is read twice
    (numbers,), dates = check_columns({"x": x})
    (coef,), _ = check_columns({"coef": coef})
    truth = np.polynomial.polynomial.polyval(numbers, coef)
    y = truth + generator.normal(noise_mean, noise, len(numbers))
    return Dataset(x if dates else numbers, y, coef)


def _check_range(bounds: Any, name: str) -> tuple[float, float]:
    if np.shape(bounds) != (2,):
        raise TypeError(f"{name} must be a pair (low, high), not {bounds!r}.")
    low, high = (check_real(bound, name) for bound in bounds)
    if not 0 <= high - low < np.inf:
        raise ValueError(
            f"{name} must be (low, high), with low <= high and a finite width, not {bounds!r}."
        )
    return low, high
