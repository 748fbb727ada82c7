"""`fit` and `fit_columns`: validate, scale, solve, check."""

import math
import os
import warnings
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from polylab._utils import validation
from polylab._utils.validation import Points
from polylab.fitting.collection import FitCollection
from polylab.fitting.model import Fit
from polylab.fitting.multivariate_model import MultivariateFit
from polylab.fitting.solvers.columns import solve_columns
from polylab.fitting.solvers.exact import solve_exact
from polylab.fitting.solvers.huber import solve_huber
from polylab.fitting.solvers.normal_equation import solve_normal_equation
from polylab.fitting.solvers.problem import FitOptions, ScaledProblem, Solution
from polylab.fitting.solvers.qr import solve_least_squares
from polylab.fitting.solvers.ridge import solve_ridge
from polylab.fitting.solvers.scaling import scale_problem

MAX_ERROR_GROWTH = 1e8  # half of a float's digits


class PrecisionWarning(RuntimeWarning):
    """The result has fewer correct digits than it shows."""


def fit(
    x: Any,
    y: Any,
    degree: int,
    *,
    method: str = "auto",
    sigma: Any = None,
    weights: Any = None,
    ridge: float = 0.0,
    intercept: bool = True,
    missing: str = "raise",
    loss: str = "squared",
    cov_type: str = "nonrobust",
    interactions: bool = True,
) -> Any:
    """Fit the polynomial with the least sum of squared errors.

    Parameters
    ----------
    x : array_like of shape (rows,) or (rows, predictors)
        Numbers or dates. Several predictors come as an array, a table or a dict of columns.
    y : array_like of shape (rows,)
        The measurements.
    degree : int
        The highest total power, from 0 to 100.
    method : {"auto", "normal", "exact"}, default "auto"
        "auto" is accurate, or raises and names a degree that works. "normal" is the textbook normal
        equation on raw powers, and warns when it has lost half its digits. "exact" is slow, and
        rounds only at the end. The last two take one predictor.
    sigma : float or array_like, optional
        The known standard deviation of each y. Standard errors are not rescaled by the residuals.
    weights : float or array_like, optional
        Relative weights of the squared residuals, as in statsmodels' WLS; the noise level is
        estimated. Rows of weight 0 are left out.
    ridge : float, default 0.0
        Adds ridge · Σ θⱼ² (j ≥ 1) to the sum, θ being the coefficients for standardised x. It
        allows more coefficients than points.
    intercept : bool, default True
        False forces the curve through the origin, so that `coef[0]` is 0.
    missing : {"raise", "drop"}, default "raise"
        What to do with rows that hold NaN, NA, NaT, None or a mask.
    loss : {"squared", "huber"}, default "squared"
        "huber" resists outliers in y, as statsmodels' RLM with HuberT does. It can be combined with
        `weights`, but not with `sigma`, `ridge`, `method` or `cov_type`.
    cov_type : {"nonrobust", "HC3"}, default "nonrobust"
        "HC3" gives standard errors and a mean band that hold when the noise is uneven.
    interactions : bool, default True
        With several predictors, False keeps only the pure powers of each.

    Returns
    -------
    Fit or MultivariateFit
        The latter for two or more predictors.

    Raises
    ------
    ValueError, TypeError
        If the input is invalid, the options conflict, or the data do not determine every term.

    Examples
    --------
    >>> import polylab as lab
    >>> model = lab.fit([0, 1, 2, 3], [1, 3, 9, 19], degree=2)
    >>> model.coef, model(4)
    (array([1., 0., 2.]), 33.0)
    """
    options = check_options(degree, intercept, ridge, method, loss, cov_type, interactions)
    missing = validation.check_missing(missing)
    points = validation.check_points(x, y, sigma, missing, weights=weights, multivariate=True)
    return fit_points(points, options)


def fit_points(points: Points, options: FitOptions) -> Any:
    """`fit`, for input that is already validated."""
    solve = _select_solver(points, options)
    problem = scale_problem(points, options)
    solution = solve(problem)
    _check_precision(solution)
    problem.cached_blocks = []  # the fit keeps the problem, but need not keep its design matrix
    return (MultivariateFit if points.names else Fit)(points, options, solution, problem)


def fit_columns(
    x: Any,
    y: Any,
    degree: int,
    *,
    method: str = "auto",
    sigma: Any = None,
    weights: Any = None,
    ridge: float = 0.0,
    intercept: bool = True,
    missing: str = "raise",
    loss: str = "squared",
    cov_type: str = "nonrobust",
) -> FitCollection:
    """Fit one polynomial to each column of y, all on the same x.

    Least-squares columns are solved together, which is far faster than a loop over `fit`.

    Parameters
    ----------
    x : array_like of shape (rows,)
        Numbers or dates.
    y : array_like or DataFrame of shape (rows, columns)
        One curve in each column.
    degree, method, sigma, weights, ridge, intercept, missing, loss, cov_type
        As for `fit`. `sigma` and `weights` hold for every column. With `missing="drop"`, a gap in
        one column leaves that row out of that column's fit only.

    Returns
    -------
    FitCollection

    Raises
    ------
    ValueError, TypeError
        As `fit` does, naming the column.

    Examples
    --------
    >>> import polylab as lab
    >>> lab.fit_columns([0, 1, 2], [[1, 0], [3, -1], [5, -2]], degree=1).coef
    array([[ 1.,  0.],
           [ 2., -1.]])
    """
    options = check_options(degree, intercept, ridge, method, loss, cov_type, True)
    missing = validation.check_missing(missing)
    points, table, names = validation.check_table(x, y, sigma, weights, missing)
    is_least_squares = _select_solver(points, options) is solve_least_squares
    series, solved = None, np.zeros(len(names), dtype=bool)
    if is_least_squares:
        series, solved = solve_columns(scale_problem(points, options), table)

    # A column with gaps or with extreme values needs a basis or a scale of its own.
    separate_fits = {}
    for index in np.flatnonzero(~solved).tolist():
        try:
            column = validation.replace_y(points, table[:, index], missing)
            separate_fits[index] = fit_points(column, options)
        except ValueError as error:
            raise ValueError(f"In column {names[index]!r} of y: {error}") from None
    return FitCollection(points, options, table, names, series, separate_fits)


def check_options(*options: Any) -> FitOptions:
    """Validate the fields of `FitOptions`, in its order. For a small fit, caching this pays."""
    try:
        return _check_options(*options)
    except TypeError:  # perhaps from the cache, for an unhashable value, so let validation name it
        return _check_options.__wrapped__(*options)


@lru_cache(typed=True)
def _check_options(
    degree: Any,
    intercept: Any,
    ridge: Any,
    method: Any,
    loss: Any,
    cov_type: Any,
    interactions: Any,
) -> FitOptions:
    options = FitOptions(
        validation.check_degree(degree),
        validation.check_flag(intercept, "intercept"),
        validation.check_real(ridge, "ridge", 0),
        validation.check_choice(method, "method", ("auto", "normal", "exact")),
        validation.check_choice(loss, "loss", ("squared", "huber")),
        validation.check_choice(cov_type, "cov_type", ("nonrobust", "HC3")),
        validation.check_flag(interactions, "interactions"),
    )
    if degree == 0 and not intercept:
        raise ValueError("Degree 0 with no intercept leaves nothing to fit. Use degree 1 or more.")
    if ridge and cov_type == "HC3":
        raise ValueError('A ridge fit has no standard errors. Leave out ridge or cov_type="HC3".')
    return options


def _select_solver(points: Points, options: FitOptions) -> Callable[[ScaledProblem], Solution]:
    if options.loss == "huber":
        conflicts = {
            "sigma (pass weights=1/sigma**2)": points.sigma is not None and not points.relative,
            "ridge": options.ridge > 0,
            f'method="{options.method}"': options.method != "auto",
            'cov_type="HC3"': options.cov_type == "HC3",
        }
        if names := [name for name, is_present in conflicts.items() if is_present]:
            raise ValueError(f'loss="huber" cannot be combined with {names[0]}. Leave out one.')
        return solve_huber
    if options.method == "auto":
        return solve_ridge if options.ridge else solve_least_squares
    if points.names:
        raise ValueError(f'method="{options.method}" takes one predictor. Use method="auto".')
    return solve_exact if options.method == "exact" else solve_normal_equation


def _check_precision(solution: Solution) -> None:
    growth = solution.error_growth
    if growth > MAX_ERROR_GROWTH:
        lost = "all" if growth > 1e15 else f"about {math.log10(growth):.0f}"
        message = f'The normal equation has lost {lost} of its 16 digits. Use method="auto".'
        warnings.warn(message, PrecisionWarning, skip_file_prefixes=(os.path.dirname(__file__),))
