"""Figures of models with several predictors."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from polylab._utils.arrays import Array
from polylab._utils.dates import convert_to_dates
from polylab._utils.validation import check_new_x
from polylab.data.dataset import Dataset
from polylab.fitting.multivariate_model import MultivariateFit
from polylab.plot import inputs, marks, style
from polylab.plot.alt_text import describe_series, format_coordinate, set_alt_text
from polylab.plot.axes import compute_extent, compute_limits, set_date_ticks, set_up_axes
from polylab.plot.fits import draw_bands, list_band_kinds
from polylab.plot.inputs import evaluate_model

MAX_SLICES = 12
GRID_SIZE = 60  # points along each axis of a surface


def slices(
    model: Any,
    data: Dataset | None = None,
    *,
    at: Mapping[str, Any] | None = None,
    bands: bool | str = False,
    level: float = 0.95,
    title: str | None = None,
    alt: str | None = None,
) -> Figure:
    """Draw the model along each predictor, with the others held fixed.

    The points are partial residuals: each row's residual, added to the curve at that row's x.

    Parameters
    ----------
    model : MultivariateFit or callable
        A fit or a result that holds one, or a function of an array of shape (rows, predictors).
    data : Dataset, optional
        The points and labels. By default, the rows that the model was fitted to.
    at : dict, optional
        Where to hold each predictor, by name. By default, at its mean.
    bands : bool, "mean" or "prediction", default False
        The bands to shade, as in `fit`.
    level : float, default 0.95
        The bands' confidence level.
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
        If the model has one predictor.
    ValueError
        If `at` names an unknown predictor, or there are more than 12 predictors.

    Examples
    --------
    >>> import numpy as np
    >>> import polylab as lab
    >>> x = np.random.default_rng(0).uniform(size=(30, 2))
    >>> figure = lab.plot.slices(lab.fit(x, x[:, 0] * x[:, 1], 2), at={"x1": 0.8})
    """
    model, data = _check_arguments(model, data)
    if (count := len(data.x_label)) > MAX_SLICES:
        raise ValueError(
            f"slices draws {MAX_SLICES} predictors at most, not {count}. Use plot.predicted."
        )
    kinds = list_band_kinds(model, bands)
    anchor, _ = _resolve_anchor(model, data, at)
    residuals = data.y - evaluate_model(model, data.x)
    figure, axes, column_count = style.create_wrapped_grid(count, title)
    y_values = []
    for index, (ax, label) in enumerate(zip(axes, data.x_label)):
        x = data.x[:, index]
        y = evaluate_model(model, _build_rows(anchor, {index: x})) + residuals
        x_values = convert_to_dates(x) if _list_date_flags(model, data)[index] else x
        grid = set_up_axes(ax, Dataset(x_values, y, None, label, data.y_label))
        rows = _build_rows(anchor, {index: grid})
        curve = evaluate_model(model, rows)
        marks.draw_points(ax, x, y, label="data, adjusted to the slice")
        marks.draw_curve(ax, grid, curve, label="fit")
        model_input = inputs.convert_to_model_input(model, rows)
        intervals = {kind: model.interval(model_input, level, kind) for kind in kinds}
        draw_bands(ax, grid, intervals, level)
        y_values += [y, curve, *map(np.array, intervals.values())]
        if count <= 3:
            style.prepare_axes(ax, _describe_anchor(model, data, anchor, [index]))
        if index % column_count:
            ax.set_ylabel("")
        set_alt_text(ax, None, describe_series(f"fitted {data.y_label} along {label}", curve))
    axes[0].set_ylim(compute_limits(*y_values))
    style.add_legend(*figure.axes)
    return set_alt_text(figure, alt)


def surface(
    model: Any,
    data: Dataset | None = None,
    *,
    at: Mapping[str, Any] | None = None,
    title: str | None = None,
    alt: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the model over two predictors as a contour map, with the data in the same colours.

    A point whose colour differs from its surroundings has a large residual.

    Parameters
    ----------
    model : MultivariateFit or callable
        A fit or a result that holds one, or a function of an array of shape (rows, predictors).
    data : Dataset, optional
        The points and labels. By default, the rows that the model was fitted to.
    at : dict, optional
        Predictors to hold fixed, by name. The first two of the others are drawn, and any that
        remain are held at their means.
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
        If the model has one predictor.
    ValueError
        If `at` names an unknown predictor, or leaves fewer than two to draw.

    Examples
    --------
    >>> import numpy as np
    >>> import polylab as lab
    >>> x = np.random.default_rng(0).uniform(size=(30, 2))
    >>> ax = lab.plot.surface(lab.fit(x, x[:, 0] * x[:, 1], 2))
    """
    model, data = _check_arguments(model, data)
    anchor, free_indices = _resolve_anchor(model, data, at)
    if len(free_indices) < 2:
        raise ValueError("at must leave two predictors to draw. For one, use plot.slices.")
    drawn = free_indices[:2]
    columns, labels = data.x.T[drawn], [data.x_label[index] for index in drawn]
    limits = [compute_limits(column, margin=0.04) for column in columns]
    mesh = np.meshgrid(*(np.linspace(*ends, GRID_SIZE) for ends in limits))
    heights = evaluate_model(model, _build_rows(anchor, dict(zip(drawn, map(np.ravel, mesh)))))
    # Remove the other predictors' effects from y, so that it is comparable with the surface.
    y = data.y - evaluate_model(model, data.x)
    y += evaluate_model(model, _build_rows(anchor, dict(zip(drawn, columns))))

    ax = style.prepare_axes(ax, title or _describe_anchor(model, data, anchor, drawn))
    levels = MaxNLocator(12).tick_values(*compute_limits(heights, y, margin=0))
    colours: dict[str, Any] = {"cmap": "viridis", "norm": Normalize(levels[0], levels[-1])}
    contours = ax.contourf(*mesh, heights.reshape(mesh[0].shape), levels, **colours)
    ax.set(xlim=limits[0], ylim=limits[1])
    rows = marks.select_visible_rows(ax, *columns)
    size = 40 if len(y) <= 300 else 8
    point_x, point_y = columns[:, rows]
    ax.scatter(point_x, point_y, size, y[rows], ec="white", lw=size / 40, **colours)
    style.label_axes(ax, *labels)
    if _list_date_flags(model, data)[drawn[0]]:
        set_date_ticks(ax)
    if _list_date_flags(model, data)[drawn[1]]:
        ax.yaxis_date()
    colour_bar = ax.figure.colorbar(contours, ax=ax)
    colour_bar.set_label(data.y_label, **style.TEXT_STYLE)
    colour_bar.ax.tick_params(labelcolor=style.BLACK, labelsize=style.FONT_SIZE - 1)
    low, high = map(style.format_number, compute_extent(heights))
    peak = ", ".join(
        _format_value(model, data, i, m.flat[heights.argmax()]) for i, m in zip(drawn, mesh)
    )
    description = (
        f"Contour map of fitted {data.y_label} over {labels[0]} and {labels[1]}, with "
        f"{len(data):,} points. It runs from {low} to {high}, and is highest at {peak}."
    )
    return set_alt_text(ax, alt, description)


def _check_arguments(model: Any, data: Dataset | None) -> tuple[Any, Dataset]:
    model, data = inputs.check_model_and_data(model, data, multivariate=True)
    if data.x.ndim == 1:
        raise TypeError("This figure needs several predictors. For one, use plot.fit.")
    return model, data


def _list_date_flags(model: Any, data: Dataset) -> list[bool]:
    return model.dates if isinstance(model, MultivariateFit) else [False] * len(data.x_label)


def _resolve_anchor(model: Any, data: Dataset, at: Any) -> tuple[Array, list[int]]:
    """The row at which predictors are held, and the indices of those that `at` does not name."""
    if not isinstance(at, Mapping | None):
        raise TypeError(f"at must be a dict by predictor, as in {{{data.x_label[0]!r}: 5}}.")
    names = [*getattr(model, "names", ())], [*data.x_label]
    indices = {name: index for group in names for index, name in enumerate(group)}
    anchor, free_indices = data.x.mean(axis=0), list(range(len(data.x_label)))
    for name, value in (at or {}).items():
        if name not in indices:
            raise ValueError(f"at names {name!r}, which is not among {[*data.x_label]}.")
        index = indices[name]
        coordinate = check_new_x(value, _list_date_flags(model, data)[index], f"at[{name!r}]")
        if coordinate.size != 1 or not np.isfinite(coordinate).all():
            raise ValueError(f"at[{name!r}] must be one finite value, not {value!r:.40}.")
        anchor[index] = coordinate.item()
        free_indices = [other for other in free_indices if other != index]
    return anchor, free_indices


def _build_rows(anchor: Array, columns: Mapping[int, Array]) -> Array:
    """Copies of `anchor`, with the given columns in place of its entries."""
    return np.column_stack(np.broadcast_arrays(*(columns.get(i, v) for i, v in enumerate(anchor))))


def _describe_anchor(model: Any, data: Dataset, anchor: Array, drawn: list[int]) -> str:
    held = [_format_value(model, data, i, v) for i, v in enumerate(anchor) if i not in drawn]
    if len(held) > 3:
        return f"{len(held)} other predictors held fixed"
    return "at " + ",\n".join(held) if held else ""


def _format_value(model: Any, data: Dataset, index: int, value: float) -> str:
    is_date = _list_date_flags(model, data)[index]
    return f"{data.x_label[index]} = {format_coordinate(value, is_date)}"
