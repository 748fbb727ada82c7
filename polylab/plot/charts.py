"""General charts: lines, histograms and empty panels."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from polylab._utils.conversion import convert_to_floats
from polylab._utils.validation import check_columns, check_integer
from polylab.plot import marks, style
from polylab.plot.alt_text import describe_series, set_alt_text
from polylab.plot.axes import (
    Range,
    check_range,
    compute_limits,
    compute_log_limits,
    convert_to_coordinates,
    set_date_ticks,
    set_log_scale,
)
from polylab.plot.inputs import label_items
from polylab.plot.style import format_number

MARKERS = "os^Dv"
LINE_STYLES = ("--", ":", "-.")


def lines(
    x: Any,
    series: Any,
    *,
    x_label: str,
    y_label: str,
    log_x: bool = False,
    log_y: bool = False,
    markers: bool = True,
    mark_x: Mapping[Any, float] | None = None,
    mark_y: Mapping[Any, float] | None = None,
    y_range: Range | None = None,
    title: str | None = None,
    alt: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw labelled series against x.

    Parameters
    ----------
    x : array_like
        Numbers or dates.
    series : dict of array_like, list of array_like, or array_like
        One y for each x. Labels that start with "training", "validation", "test" or
        "cross-validation" get the course's colours, and those with "predicted" are dashed.
    x_label, y_label : str
        The axis labels.
    log_x, log_y : bool, default False
        Use a logarithmic axis.
    markers : bool, default True
        Mark each value.
    mark_x, mark_y : dict, optional
        Labelled positions for vertical and for horizontal reference lines.
    y_range : (low, high), optional
        The y axis limits.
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
        If a series and `x` differ in length.
    TypeError
        If `mark_x` or `mark_y` is not a dict.

    Examples
    --------
    >>> import polylab as lab
    >>> ax = lab.plot.lines([1, 2, 3], {"training": [9, 4, 3]}, x_label="degree", y_label="MSE")
    """
    x, dates = convert_to_floats(x, "x")
    series = {
        label: convert_to_floats(values, str(label))[0]
        for label, values in label_items(series, y_label).items()
    }
    for label, values in series.items():
        if values.shape != x.shape:
            raise ValueError(f"{label!r} has {values.size} values, and x has {x.size}.")
    mark_x = _check_reference_lines(mark_x, "mark_x")
    mark_y = _check_reference_lines(mark_y, "mark_y")
    ax = style.prepare_axes(ax, title)
    x_values, y_values = [x, list(mark_x.values())], [*series.values(), list(mark_y.values())]
    if log_x:
        set_log_scale(ax, "x", compute_log_limits(*x_values))
    else:
        ax.set_xlim(compute_limits(*x_values, margin=0.03))
        if dates:
            set_date_ticks(ax)
        elif (x == x.round()).all():
            style.set_integer_ticks(ax.xaxis)
    y_limits = None if y_range is None else check_range(y_range, "y_range")
    if log_y:
        set_log_scale(ax, "y", y_limits or compute_log_limits(*y_values))
    else:
        ax.set_ylim(y_limits or compute_limits(*y_values))
    style.label_axes(ax, x_label, y_label)

    _draw_series(ax, x, series, markers)
    line_styles = cycle(LINE_STYLES)
    for label, position in mark_x.items():
        coordinate = float(convert_to_coordinates(position))
        marks.draw_vertical_line(ax, coordinate, label, linestyle=next(line_styles))
    for label, position in mark_y.items():
        marks.draw_horizontal_line(ax, position, label, linestyle=next(line_styles))
    if len(ax.lines) > 1 or list(series) != [y_label]:
        style.add_legend(ax)
    descriptions = " ".join(describe_series(label, y) for label, y in series.items())
    return set_alt_text(ax, alt, f"Line chart of {y_label} against {x_label}. {descriptions}")


def histogram(
    values: Any,
    *,
    x_label: str,
    normal: tuple[float, float] | None = None,
    title: str | None = None,
    alt: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a histogram.

    Parameters
    ----------
    values : array_like
        Finite numbers.
    x_label : str
        The x axis label.
    normal : (mean, sd), optional
        Also draw the counts that this normal distribution would give.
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
        If `values` is empty or not finite, or `normal` is not a pair with sd above 0.

    Examples
    --------
    >>> import polylab as lab
    >>> data = lab.make_data([0], noise=2, rng=0)
    >>> ax = lab.plot.histogram(data.y, x_label="noise", normal=(0, 2))
    """
    (values,), _ = check_columns({"values": values})
    if normal is not None and not (np.shape(normal) == (2,) and normal[1] > 0):
        raise ValueError(f"normal must be (mean, sd), with sd above 0, not {normal!r}.")
    ax = style.prepare_axes(ax, title)
    counts, edges = np.histogram(values, int(np.clip(np.sqrt(len(values)), 5, 40)))
    widths = np.diff(edges)
    ax.bar(edges[:-1], counts, widths, align="edge", color=style.SKY_BLUE, edgecolor="white")
    style.label_axes(ax, x_label, "count")
    style.set_integer_ticks(ax.yaxis)
    description = (
        f"Histogram of {len(values):,} values of {x_label}, from {format_number(values.min())} to "
        f"{format_number(values.max())}, with median {format_number(np.median(values))}."
    )
    if normal is not None:
        mean, sd = normal
        x = np.linspace(min(edges[0], mean - 3.5 * sd), max(edges[-1], mean + 3.5 * sd), 300)
        density = np.exp(-0.5 * ((x - mean) / sd) ** 2) / (sd * np.sqrt(2 * np.pi))
        expected = density * len(values) * widths[0]
        ax.set(xlim=(x[0], x[-1]), ylim=(0, 1.06 * max(expected.max(), counts.max())))
        label = f"normal: mean {format_number(mean)}, sd {format_number(sd)}"
        marks.draw_truth(ax, x, expected, label)
        style.add_legend(ax)
        description += f" Dashed curve, {label}."
    return set_alt_text(ax, alt, description)


def panels(count: int, *, title: str | None = None, alt: str | None = None) -> list[Axes]:
    """Create empty panels side by side in one figure, to pass as `ax=`.

    Parameters
    ----------
    count : int
        The number of panels, from 1 to 12.
    title : str, optional
        Text above the panels.
    alt : str, optional
        Alt text for the whole figure, in place of the panels' descriptions.

    Returns
    -------
    list of matplotlib.axes.Axes
        The panels, from left to right.

    Raises
    ------
    ValueError
        If `count` is out of range.

    Examples
    --------
    >>> import polylab as lab
    >>> left, right = lab.plot.panels(2)
    >>> ax = lab.plot.data(lab.datasets.census(), ax=left)
    """
    figure, axes = style.create_grid(1, check_integer(count, "count", 1, 12), title)
    set_alt_text(figure, alt)
    return axes


def _draw_series(ax: Axes, x: Any, series: Mapping[Any, Any], markers: bool) -> None:
    used_colours = set()
    colours = style.assign_colours(series)
    for (label, y), colour, marker in zip(series.items(), colours, cycle(MARKERS)):
        properties: dict[str, Any] = {"linestyle": "-." if colour in used_colours else "-"}
        if str(label).lower().startswith("predicted"):
            properties["linestyle"] = "--"
        elif markers:
            size = 6 if len(x) <= 30 else 4
            properties |= {"marker": marker, "markersize": size, "markeredgewidth": 0}
        marks.draw_curve(ax, x, y, colour, label, linewidth=1.8, **properties)
        used_colours.add(colour)


def _check_reference_lines(positions: Any, name: str) -> Mapping[Any, Any]:
    if not isinstance(positions, Mapping | None):
        raise TypeError(f'{name} must be a dict of labelled positions, as in {{"limit": 5}}.')
    return positions or {}
