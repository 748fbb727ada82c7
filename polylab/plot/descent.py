"""Gradient descent: the loss at each step, and the path over the loss's contours."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from polylab._utils.arrays import Array
from polylab.data.dataset import Dataset
from polylab.fitting.descent import Descent
from polylab.fitting.descent.quadratic_loss import QuadraticLoss
from polylab.fitting.polynomial.bases import make_basis
from polylab.plot import marks, style
from polylab.plot.alt_text import describe_series, set_alt_text
from polylab.plot.axes import (
    compute_limits,
    compute_log_limits,
    convert_to_coordinates,
    set_log_scale,
)
from polylab.plot.inputs import check_data, label_items


def loss(
    losses: Any,
    *,
    floor: float | None = None,
    title: str | None = None,
    alt: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw loss against step, on a logarithmic scale.

    Parameters
    ----------
    losses : Descent or array_like, or a dict or list of either
        The loss at each step of each run. A dict's keys are the legend's labels.
    floor : float, optional
        The least possible loss. By default, the `min_loss` that the Descents share.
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
    ValueError
        If a run is not a Descent or a sequence of losses.

    Examples
    --------
    >>> import polylab as lab
    >>> data = lab.make_data(rng=0)
    >>> ax = lab.plot.loss(lab.gradient_descent(data.x, data.y, 3, steps=50))
    """
    runs = label_items(losses, "run")
    arrays = [run.loss if isinstance(run, Descent) else run for run in runs.values()]
    if not arrays or any(np.ndim(array) != 1 or len(array) == 0 for array in arrays):
        raise ValueError(
            "losses must be the result of gradient_descent, an array with one loss for each "
            "step, or a dict or list of those."
        )
    series = dict(zip(runs, map(convert_to_coordinates, arrays)))
    floors = [run.min_loss for run in runs.values() if isinstance(run, Descent)]
    if floor is None and floors and np.allclose(floors, floors[0], rtol=1e-6, atol=0):
        floor = floors[0]

    ax = style.prepare_axes(ax, title)
    # Cap the axis, so that a diverging run does not flatten the others.
    in_view = np.concatenate([np.minimum(y, 30 * y[0]) for y in series.values()])
    visible_floor = [floor] if floor and floor > 1e-12 * np.nanmin(in_view) else []
    step_count = max(map(len, arrays)) - 1
    set_log_scale(ax, "y", compute_log_limits(in_view, visible_floor))
    ax.set_xlim(compute_limits([0, max(step_count, 1)], margin=0.02))
    style.set_integer_ticks(ax.xaxis)
    ax.xaxis.set_major_formatter("{x:,.0f}")
    style.label_axes(ax, "step", "loss (MSE)")
    labelled = len(runs) > 1 or isinstance(losses, Mapping)
    for (label, y), colour in zip(series.items(), style.assign_colours(series)):
        marks.draw_curve(ax, np.arange(len(y)), y, colour, label if labelled else None)
    sentences = [f"Loss over {step_count:,} steps.", *map(describe_series, series, series.values())]
    for minimum in visible_floor:
        marks.draw_horizontal_line(ax, minimum, "least possible", style.BLACK)
        sentences.append(f"The least possible loss is {style.format_number(minimum)}.")
    style.add_legend(ax)
    return set_alt_text(ax, alt, " ".join(sentences))


def contours(
    data: Dataset,
    paths: Any = None,
    *,
    basis: str = "standard",
    title: str | None = None,
    alt: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a straight line's mean squared error over its two weights, with descent paths.

    Parameters
    ----------
    data : Dataset
        The points that define the loss.
    paths : Descent or array of shape (steps + 1, 2), or a dict or list of either, optional
        The weights at each step. A dict's keys are the legend's labels.
    basis : {"standard", "raw", "chebyshev"}, default "standard"
        The basis of the weights, as in `gradient_descent`.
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
    ValueError
        If a path has the wrong shape, or a Descent used another basis or other x.

    Examples
    --------
    >>> import polylab as lab
    >>> cars = lab.datasets.stopping_distance()
    >>> ax = lab.plot.contours(cars, lab.gradient_descent(cars.x, cars.y, 1, rate=0.2, steps=20))
    """
    x = convert_to_coordinates(check_data(data).x)
    if x.min() == x.max():
        raise ValueError("A straight line needs at least two different x.")
    surface = QuadraticLoss(make_basis(basis, x), x, data.y, 1)
    runs = {"path": paths} if isinstance(paths, np.ndarray) else label_items(paths or {}, "path")
    runs = {label: _check_path(run, surface) for label, run in runs.items()}
    ax = style.prepare_axes(ax, title)
    _draw_contours(ax, surface, list(runs.values()) or [np.zeros((1, 2))])
    symbol = "w" if basis == "raw" else "θ"
    style.label_axes(ax, f"intercept {symbol}₀", f"slope {symbol}₁")
    minimum = _format_point(surface.find_minimum())
    sentences = [f"Contours of the loss over intercept and slope, least at {minimum}."]
    properties = {"marker": "o", "markersize": 4, "markeredgewidth": 0, "markevery": slice(300)}
    for (label, path), colour in zip(runs.items(), style.assign_colours(runs)):
        intercepts, slopes = truncate_path(path, np.array([ax.get_xlim(), ax.get_ylim()])).T
        marks.draw_line(ax, intercepts, slopes, colour, label, linewidth=1.3, **properties)
        sentences.append(f"{label}: from {_format_point(path[0])} to {_format_point(path[-1])}.")
    style.add_legend(ax)
    return set_alt_text(ax, alt, " ".join(sentences))


def compute_contour_limits(minimum: Array, paths: list[Array], aspect: float) -> Array:
    """A row of (low, high) for each weight, which holds `minimum` and every row of `paths`.

    Unless their ranges differ greatly, both axes get one scale in a panel of width / height =
    `aspect`, so that each step leaves its contour at a right angle.
    """
    points = np.vstack([minimum, *paths])
    margin = 0.2 * abs(points - minimum).max(axis=0)
    points = np.vstack([points, minimum - margin, minimum + margin])
    limits = np.array([compute_limits(column, margin=0.12) for column in points.T])
    centres, half_widths = limits.mean(axis=1), np.diff(limits).ravel() / 2
    if 1 / 25 < half_widths[0] / half_widths[1] < 25:
        half_widths = np.array([aspect, 1]) * max(half_widths[0] / aspect, half_widths[1])
    return np.column_stack([centres - half_widths, centres + half_widths])


def compute_contours(surface: QuadraticLoss, limits: Array) -> tuple[Array, Array]:
    """The intercepts and the slopes, a row for each ellipse ‖R(θ − minimum)‖ = radius."""
    corners = np.array(np.meshgrid(*limits)).reshape(2, -1)
    radii = np.sqrt(surface.compute_excess(corners).max()) * np.linspace(0, 1, 13)[1:-1] ** 1.5
    angles = np.linspace(0, 2 * np.pi, 400)
    x, y = np.linalg.solve(surface.R, [np.cos(angles), np.sin(angles)])
    intercept, slope = surface.find_minimum()
    return intercept + np.outer(radii, x), slope + np.outer(radii, y)


def truncate_path(path: Array, limits: Array) -> Array:
    """The rows of `path`, up to the first that is far outside `limits`."""
    is_near = (abs(path - limits.mean(axis=1)) < 5 * np.diff(limits).ravel()).all(axis=1)
    return path if is_near.all() else path[: np.argmin(is_near) + 1]


def _check_path(run: Any, surface: QuadraticLoss) -> Array:
    """The path of a Descent on `surface`, or an array of weights."""
    path = run.path if isinstance(run, Descent) else run
    if np.ndim(path) != 2 or np.shape(path)[1] != 2:
        raise ValueError(
            "A path must be a Descent of degree 1, or an array with two weights for each "
            "step, of shape (steps + 1, 2)."
        )
    if isinstance(run, Descent) and not np.allclose(run.hessian, surface.hessian):
        raise ValueError(
            "The Descent used another basis or other x. Pass the same basis= and data here."
        )
    return convert_to_coordinates(path)


def _draw_contours(ax: Axes, surface: QuadraticLoss, paths: list[Array]) -> None:
    """Set the limits to hold `paths` without their diverging parts, and draw the surface."""
    with np.errstate(all="ignore"):
        excesses = [surface.compute_excess(path.T) for path in paths]
    bounded = [path[excess <= 4 * excess[0]] for path, excess in zip(paths, excesses)]
    minimum, aspect = surface.find_minimum(), 1.25 * ax.bbox.width / ax.bbox.height
    limits = compute_contour_limits(minimum, bounded, aspect)
    ax.set(xlim=limits[0], ylim=limits[1])
    if np.isclose(np.ptp(limits[0]), aspect * np.ptp(limits[1]), atol=0):
        ax.set_aspect("equal", anchor="S")
    for x, y in zip(*compute_contours(surface, limits)):
        marks.draw_line(ax, x, y, style.CONTOUR, linewidth=1, zorder=1)
    star = dict(marker="*", markersize=15, markeredgecolor="white", linestyle="", zorder=5)
    marks.draw_line(ax, minimum[:1], minimum[1:], style.BLACK, "minimum", **star)


def _format_point(weights: Array) -> str:
    return f"({', '.join(map(style.format_number, weights))})"
