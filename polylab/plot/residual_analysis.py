"""Residual plots, which test a model's assumptions."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
lazy from scipy import special

from polylab._utils.arrays import Array
from polylab._utils.formatting import format_r_squared
from polylab.data.dataset import Dataset
from polylab.plot import inputs, marks, style
from polylab.plot.alt_text import describe_points, describe_series, set_alt_text
from polylab.plot.axes import compute_limits, convert_to_coordinates, set_up_axes
from polylab.plot.inputs import check_model_and_data, evaluate_model

UNEVEN_NOISE_PVALUE = 0.05


def residuals(
    model: Any,
    data: Dataset | None = None,
    *,
    title: str | None = None,
    alt: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the residuals against x, or against the fitted value for several predictors.

    They are divided by sigma where that is known, and multiplied by √weight for a weighted fit.

    Parameters
    ----------
    model : Fit, callable or array_like
        A Fit or a result that holds one, a function of x, or coefficients, lowest power first.
    data : Dataset, optional
        The points and axis labels. By default, the rows that the Fit was fitted to.
    title : str, optional
        Text above the panel.
    alt : str, optional
        Alt text for screen readers, in place of the generated description.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The panel.

    Raises
    ------
    TypeError
        If `model` is not a model, or `data` is omitted and `model` holds no Fit.

    Examples
    --------
    >>> import polylab as lab
    >>> cars = lab.datasets.stopping_distance()
    >>> ax = lab.plot.residuals(lab.fit(cars.x, cars.y, 1), cars)
    """
    points = _compute_residuals(*check_model_and_data(model, data, multivariate=True))
    return _draw_residuals(style.prepare_axes(ax, title), points, alt)


def diagnostics(
    model: Any, data: Dataset | None = None, *, title: str | None = None, alt: str | None = None
) -> Figure:
    """Draw the residuals' pattern, spread and distribution.

    The default standard errors and bands assume no pattern, an even spread and normal noise.
    The middle panel says so if the residuals' size rises or falls with x or with the fitted
    value, by Glejser's test at the 5% level.

    Parameters
    ----------
    model : Fit, callable or array_like
        A Fit or a result that holds one, a function of x, or coefficients, lowest power first.
    data : Dataset, optional
        The points and axis labels. By default, the rows that the Fit was fitted to.
    title : str, optional
        Text above the panels.
    alt : str, optional
        Alt text for screen readers, in place of the generated description.

    Returns
    -------
    matplotlib.figure.Figure
        A new figure.

    Raises
    ------
    TypeError
        If `model` is not a model, or `data` is omitted and `model` holds no Fit.

    Examples
    --------
    >>> import polylab as lab
    >>> cars = lab.datasets.stopping_distance()
    >>> figure = lab.plot.diagnostics(lab.fit(cars.x, cars.y, 1), cars)
    """
    model, data = check_model_and_data(model, data, multivariate=True)
    points = _compute_residuals(model, data)
    figure, (pattern_ax, spread_ax, quantile_ax) = style.create_grid(1, 3, title)
    _draw_residuals(style.prepare_axes(pattern_ax, "Any pattern?"), points, None)
    _draw_spread(spread_ax, evaluate_model(model, data.x), points, convert_to_coordinates(data.x))
    _draw_quantiles(style.prepare_axes(quantile_ax, "A normal shape?"), points)
    return set_alt_text(figure, alt)


def predicted(
    model: Any,
    data: Dataset | None = None,
    *,
    title: str | None = None,
    alt: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the observed y against the predicted y, for any number of predictors.

    Parameters
    ----------
    model : Fit, callable or array_like
        A Fit or a result that holds one, a function of x, or coefficients, lowest power first.
    data : Dataset, optional
        The points and axis labels. By default, the rows that the Fit was fitted to.
    title : str, optional
        Text above the panel.
    alt : str, optional
        Alt text for screen readers, in place of the generated description.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The panel.

    Raises
    ------
    TypeError
        If `model` is not a model, or `data` is omitted and `model` holds no Fit.

    Examples
    --------
    >>> import polylab as lab
    >>> cars = lab.datasets.stopping_distance()
    >>> ax = lab.plot.predicted(lab.fit(cars.x, cars.y, 2), cars)
    """
    model, data = check_model_and_data(model, data, multivariate=True)
    labels = f"predicted {data.y_label}", f"observed {data.y_label}"
    points = Dataset(evaluate_model(model, data.x), data.y, None, *labels)
    limits = compute_limits(points.x, points.y)
    ax = style.prepare_axes(ax, title)
    x = set_up_axes(ax, points, x_range=limits, y_range=limits)
    score = f"R² = {format_r_squared(inputs.compute_r2(model, data), 3)}"
    marks.draw_points(ax, points.x, points.y, label=f"data, {score}")
    marks.draw_truth(ax, x, x, "perfect prediction")
    style.add_legend(ax)
    return set_alt_text(ax, alt, f"Scatter plot of {describe_points(points)}. {score}.")


def _compute_residuals(model: Any, data: Dataset) -> Dataset:
    """The residuals, scaled to an even spread, against x or else the fitted value."""
    fitted = evaluate_model(model, data.x)
    values, label = data.y - fitted, "residual"
    if inputs.is_fitted_to(model, data) and model.weights is not None:
        values, label = values * np.sqrt(model.weights), "weighted residual"
    elif (sigma := inputs.get_sigma(model, data)) is not None:
        values, label = values / sigma, "residual / σ"
    if data.x.ndim > 1:
        return Dataset(fitted, values, None, "fitted value", label)
    return Dataset(data.x, values, None, data.x_label, label)


def _draw_residuals(ax: Axes, points: Dataset, alt: str | None) -> Axes:
    set_up_axes(ax, points, y_range=compute_limits(points.y, -points.y))
    marks.draw_horizontal_line(ax, 0, colour=style.MODEL, linestyle="-", zorder=3)
    marks.draw_points(ax, points.x, points.y)
    averages = describe_series("local average", _compute_local_means(points)[:, 1])
    return set_alt_text(ax, alt, f"Scatter plot of {describe_points(points)}. {averages}")


def compute_uneven_noise_pvalue(sizes: Array, predictors: Array) -> float:
    """Glejser's test for a trend in `sizes` along each column, with Bonferroni's correction."""
    columns = predictors[:, np.ptp(predictors, axis=0) > 0]
    if columns.size == 0 or np.ptp(sizes) == 0:
        return 1.0
    table = np.column_stack([sizes, columns])
    correlations = np.corrcoef(table / abs(table).max(axis=0), rowvar=False)[0, 1:]
    # A line's fitted values repeat the test along x, so count only the distinct statistics.
    statistics = np.unique((len(sizes) * correlations**2).round(8))
    return min(1.0, float(special.chdtrc(1, statistics[-1])) * len(statistics))


def _draw_spread(ax: Axes, fitted: Array, points: Dataset, predictors: Array) -> None:
    sizes = Dataset(fitted, abs(points.y), None, "fitted value", f"size of {points.y_label}")
    pvalue = compute_uneven_noise_pvalue(sizes.y, np.column_stack([fitted, predictors]))
    # The residuals of an exact fit are rounding errors, which grow with the fitted value.
    is_exact = sizes.y.max() <= 1e-12 * abs(fitted).max()
    if pvalue < UNEVEN_NOISE_PVALUE and not is_exact:
        title = 'An uneven spread: use\nweights or cov_type="HC3"'
    else:
        title = "An even spread?\nThe usual bands assume it"
    set_up_axes(style.prepare_axes(ax, title), sizes, y_range=compute_limits(sizes.y, 0))
    marks.draw_points(ax, sizes.x, sizes.y)
    means = _compute_local_means(sizes)
    marks.draw_line(ax, means[:, 0], means[:, 1], style.MODEL, "local average")
    marks.draw_horizontal_line(ax, sizes.y.mean(), "even noise", style.TRUTH, linestyle="--")
    style.add_legend(ax)
    trend = describe_series("local average", means[:, 1])
    set_alt_text(ax, None, f"Size of the residuals against the fitted value. {trend}")


def _draw_quantiles(ax: Axes, points: Dataset) -> None:
    quantiles = special.ndtri((np.arange(len(points)) + 0.5) / len(points))
    label = f"sorted {points.y_label}"
    ranked = Dataset(quantiles, np.sort(points.y), None, "normal quantile", label)
    x = set_up_axes(ax, ranked)
    marks.draw_points(ax, ranked.x, ranked.y)
    marks.draw_truth(ax, x, points.y.mean() + points.y.std() * x, "normal noise")
    style.add_legend(ax)
    expected = points.y.mean() + points.y.std() * quantiles[[0, -1]]
    low, high = map(style.format_number, expected)
    trend = describe_series(label, ranked.y)
    set_alt_text(ax, None, f"{trend} Normal noise would run from {low} to {high}.")


def _compute_local_means(points: Dataset) -> Array:
    """The mean x and y of up to 8 groups of at least 10 points, in order of x."""
    x = convert_to_coordinates(points.x)
    groups = np.array_split(np.argsort(x), np.clip(len(points) // 10, 1, 8))
    return np.array([(x[rows].mean(), points.y[rows].mean()) for rows in groups])
