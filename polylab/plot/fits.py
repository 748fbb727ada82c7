"""One panel of data points, with models drawn over them."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from polylab._utils.arrays import Array
from polylab._utils.formatting import format_r_squared, typeset
from polylab.data.dataset import Dataset
from polylab.fitting.base_fit import BaseFit
from polylab.fitting.model import Fit
from polylab.plot import inputs, marks, style
from polylab.plot.alt_text import describe_panel, set_alt_text
from polylab.plot.axes import Range, compute_limits, set_up_axes
from polylab.plot.inputs import check_data, evaluate_model, has_dates

BANDS = {"mean": ("confidence", 0.32), "prediction": ("prediction", 0.18)}  # name and opacity


def data(
    data: Dataset,
    *,
    truth: bool = True,
    title: str | None = None,
    alt: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a scatter plot, with error bars if the data have `sigma`.

    Parameters
    ----------
    data : Dataset
        The points.
    truth : bool, default True
        Draw the true curve, if `data.coef` holds it.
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
        If `data` is not a Dataset.

    Examples
    --------
    >>> import polylab as lab
    >>> lab.plot.data(lab.datasets.stopping_distance()).get_xlabel()
    'speed (mph)'
    """
    return curves(data, {}, truth=truth, title=title, alt=alt, ax=ax)


def fit(
    model: Any,
    data: Dataset | None = None,
    *,
    residuals: bool = False,
    bands: bool | str = False,
    level: float = 0.95,
    equation: bool = False,
    x_range: Range | None = None,
    y_range: Range | None = None,
    truth: bool = True,
    title: str | None = None,
    alt: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw one model over the data.

    Parameters
    ----------
    model : Fit, callable or array_like
        A Fit or a result that holds one, a function of x, or coefficients, lowest power first.
    data : Dataset, optional
        The points and axis labels. By default, the rows that the Fit was fitted to.
    residuals : bool, default False
        Join each point to the curve.
    bands : bool, "mean" or "prediction", default False
        Shade the confidence band, the prediction band, or with True both. With True, a fit
        with `sigma`, `weights` or HC3 errors gets the confidence band only.
    level : float, default 0.95
        The bands' confidence level.
    equation : bool, default False
        Write the formula and R² above the panel.
    x_range, y_range : (low, high), optional
        The axis limits. By default they follow the data.
    truth : bool, default True
        Draw the true curve, if `data.coef` holds it.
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
        If `bands` or `equation` is set, or `data` is omitted, and `model` holds no Fit; or if it
        has several predictors, for which there are `slices`, `surface` and `predicted`.
    ValueError
        If `bands`, `level` or a range is invalid.

    Examples
    --------
    >>> import polylab as lab
    >>> cars = lab.datasets.stopping_distance()
    >>> ax = lab.plot.fit(lab.fit(cars.x, cars.y, 2), cars, bands=True, equation=True)
    """
    model, data = inputs.check_model_and_data(model, data)
    kinds = list_band_kinds(model, bands)
    if equation and not isinstance(model, Fit):
        raise TypeError("Only a Fit has an equation to show. Make one with polylab.fit.")
    ax = style.prepare_axes(ax, title)
    x = set_up_axes(ax, data, x_range=x_range, y_range=y_range)
    y, sigma = evaluate_model(model, x), inputs.get_sigma(model, data)
    model_input = inputs.convert_to_model_input(model, x)
    intervals = {kind: model.interval(model_input, level, kind) for kind in kinds}
    if y_range is None:
        _set_y_limits(ax, data, sigma, y, *intervals.values())

    label = f"degree {model.degree} fit" if isinstance(model, Fit) else "model"
    marks.draw_dataset(ax, data, sigma)
    marks.draw_curve(ax, x, y, label=label)
    if residuals:
        marks.draw_segments(ax, data.x, data.y, evaluate_model(model, data.x), label="residuals")
    draw_bands(ax, x, intervals, level)
    if truth:
        _draw_true_curve(ax, data, x)
    if equation:
        _write_equation(ax, model, data, title)
    style.add_legend(ax)
    formula = f" {typeset(model.formula())}." if equation else ""
    return set_alt_text(ax, alt, describe_panel(ax, data, {label: y}) + formula)


def curves(
    data: Dataset,
    models: Any,
    *,
    x_range: Range | None = None,
    y_range: Range | None = None,
    truth: bool = True,
    title: str | None = None,
    alt: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw several models over the data.

    Parameters
    ----------
    data : Dataset
        The points. They set the axis limits, so a curve may leave the panel.
    models : dict, list or one model
        The models, each as for `fit`. A dict's keys are the legend's labels.
    x_range, y_range : (low, high), optional
        The axis limits. By default they follow the data.
    truth : bool, default True
        Draw the true curve, if `data.coef` holds it.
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
        If `data` is not a Dataset, or an item of `models` is not a model.

    Examples
    --------
    >>> import polylab as lab
    >>> cars = lab.datasets.stopping_distance()
    >>> ax = lab.plot.curves(cars, {"fit": lab.fit(cars.x, cars.y, 2), "guess": [0, 3]})
    """
    models = inputs.label_models(models, has_dates(check_data(data)))
    ax = style.prepare_axes(ax, title)
    x = set_up_axes(ax, data, x_range=x_range, y_range=y_range)
    marks.draw_dataset(ax, data, data.sigma)
    series = {label: evaluate_model(model, x) for label, model in models.items()}
    for (label, y), colour in zip(series.items(), style.assign_colours(series, [style.TRAINING])):
        marks.draw_curve(ax, x, y, colour, label)
    if truth:
        _draw_true_curve(ax, data, x)
    if len(ax.lines) > 1:
        style.add_legend(ax)
    return set_alt_text(ax, alt, describe_panel(ax, data, series))


def _draw_true_curve(ax: Axes, data: Dataset, x: Array) -> None:
    if data.coef is not None:
        marks.draw_truth(ax, x, evaluate_model(data.coef, x))


def _set_y_limits(ax: Axes, data: Dataset, sigma: Array | None, *overlays: Any) -> None:
    """Include the error bars, and the overlays up to 1.5 times the data's range beyond it."""
    low, high = compute_limits(data.y, margin=1.5)
    error_bars = [] if sigma is None else [data.y - sigma, data.y + sigma]
    clipped = [np.clip(overlay, low, high) for overlay in overlays]
    ax.set_ylim(compute_limits(data.y, *error_bars, *clipped))


def draw_bands(ax: Axes, x: Array, intervals: Mapping[str, Any], level: float) -> None:
    """Shade each (low, high) in `intervals`, whose keys are those of `BANDS`."""
    for kind, (low, high) in intervals.items():
        name, opacity = BANDS[kind]
        marks.draw_band(ax, x, low, high, style.MODEL, f"{100 * level:g}% {name} band", opacity)


def list_band_kinds(model: Any, bands: bool | str) -> list[str]:
    if bands not in (True, False, *BANDS):
        raise ValueError(f'bands must be True, False, "mean" or "prediction", not {bands!r}.')
    if not bands:
        return []
    if not isinstance(model, BaseFit):
        raise TypeError("Only a Fit has bands to show. Make one with polylab.fit.")
    if isinstance(bands, str):
        return [bands]
    has_even_noise = model.sigma is None and model.weights is None and model.cov_type != "HC3"
    return list(BANDS) if has_even_noise else ["mean"]


def _write_equation(ax: Axes, model: Fit, data: Dataset, title: str | None) -> None:
    score = inputs.compute_r2(model, data)
    polynomial, *definitions = re.split(" (?=where )", typeset(model.formula()))
    # Break lines only before a sign that is outside brackets, so that each term stays whole.
    terms = re.split(r" (?=[-+−] (?![^(]*\)))", polynomial)
    terms += [*definitions, f"   (R² = {format_r_squared(score)})"]
    lines = [terms[0]]
    for term in terms[1:]:
        if len(lines[-1]) + len(term) < 0.95 * style.count_characters_across(ax):
            lines[-1] += f" {term}"
        else:
            lines.append(term.strip())
    style.prepare_axes(ax, "\n".join([title, *lines] if title else lines))
