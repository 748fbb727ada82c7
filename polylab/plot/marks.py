"""Drawing primitives. Each draws into a panel whose limits are already set."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon

from polylab._utils.arrays import Array
from polylab.data.dataset import Dataset
from polylab.plot import style
from polylab.plot.axes import convert_to_coordinates

FRONT_ZORDER = 4  # the z-order from which a mark must not be covered by a curve
DECIMATION_THRESHOLD = 3000  # above this count, overlapping points are omitted


def draw_line(
    ax: Axes, x: Any, y: Any, colour: str, label: object = None, **properties: Any
) -> None:
    properties = {"linewidth": 2.2, "zorder": 3} | properties
    ax.add_line(Line2D(x, y, color=colour, label=style.escape_legend_label(label), **properties))


def draw_curve(
    ax: Axes, x: Any, y: Any, colour: str = style.MODEL, label: object = None, **properties: Any
) -> None:
    draw_line(ax, x, _clip_to_drawable_range(ax, y), colour, label, **properties)


def draw_truth(ax: Axes, x: Any, y: Any, label: str | None = "true curve") -> None:
    draw_curve(ax, x, y, style.TRUTH, label, linestyle="--", linewidth=1.5, zorder=FRONT_ZORDER)


def draw_points(
    ax: Axes, x: Any, y: Any, colour: str = style.TRAINING, label: object = None, **properties: Any
) -> None:
    x = convert_to_coordinates(x)
    rows = select_visible_rows(ax, x, y)
    size = 6 if len(x) <= 60 else 4.5 if len(x) <= 600 else 2.5
    marker = "s" if colour == style.HELD_OUT else "o"  # a shape as well, for black and white
    defaults = dict(marker=marker, markersize=size, markeredgewidth=0, alpha=0.7, zorder=2)
    draw_line(ax, x[rows], y[rows], colour, label, linestyle="", **defaults | properties)


def draw_dataset(
    ax: Axes,
    data: Dataset,
    sigma: Array | None,
    colour: str = style.TRAINING,
    label: str = "data",
    **properties: Any,
) -> None:
    """The points, with error bars unless `sigma` is None."""
    draw_points(ax, data.x, data.y, colour, label, **properties)
    if sigma is not None:
        draw_segments(ax, data.x, data.y - sigma, data.y + sigma, colour, "± σ")


def draw_segments(
    ax: Axes, x: Any, start: Any, end: Any, colour: str = style.GREY, label: object = None
) -> None:
    """Vertical lines, drawn as one line with gaps because that is much faster."""
    x, start, end = np.broadcast_arrays(convert_to_coordinates(x), start, end)
    rows = select_visible_rows(ax, x, start)
    heights = np.column_stack([start, end, np.full(len(x), np.nan)])[rows].ravel()
    draw_curve(ax, np.repeat(x[rows], 3), heights, colour, label, linewidth=1, zorder=1.5)


def draw_band(
    ax: Axes, x: Any, low: Any, high: Any, colour: str, label: object = None, alpha: float = 0.3
) -> None:
    heights = _clip_to_drawable_range(ax, np.concatenate([low, high[::-1]]))
    outline = np.column_stack([np.concatenate([x, x[::-1]]), heights])
    name = style.escape_legend_label(label)
    ax.add_artist(Polygon(outline, facecolor=colour, alpha=alpha, linewidth=0, label=name))


def draw_horizontal_line(
    ax: Axes, y: float, label: object = None, colour: str = style.GREY, **properties: Any
) -> None:
    """A horizontal line across the panel."""
    properties = {"linewidth": 1.4, "linestyle": ":", "zorder": 1.8} | properties
    draw_line(ax, [0, 1], [y, y], colour, label, transform=ax.get_yaxis_transform(), **properties)


def draw_vertical_line(
    ax: Axes, x: float, label: object = None, colour: str = style.GREY, **properties: Any
) -> None:
    """A vertical line across the panel."""
    properties = {"linewidth": 1.4, "linestyle": "--", "zorder": 1.8} | properties
    draw_line(ax, [x, x], [0, 1], colour, label, transform=ax.get_xaxis_transform(), **properties)


def _clip_to_drawable_range(ax: Axes, y: Any) -> Array:
    """Clip values so far outside the limits that the renderer would overflow."""
    low, high = ax.get_ylim()
    if ax.get_yscale() == "log":
        return np.clip(y, low / 1e30, high * 1e30)
    return np.clip(y, low - 1000 * (high - low), high + 1000 * (high - low))


def select_visible_rows(ax: Axes, x: Array, y: Array) -> Any:
    """Decimate to one row for each cell of a fine grid, which keeps every outlier."""
    if len(x) <= DECIMATION_THRESHOLD:
        return slice(None)
    cells = np.zeros(len(x), dtype=np.intp)
    for values, (low, high), count in ((x, ax.get_xlim(), 300), (y, ax.get_ylim(), 120)):
        cell_index = np.nan_to_num((values - low) / (high - low) * count + 1).clip(0, count + 1)
        cells = cells * (count + 2) + cell_index.astype(np.intp)
    row_in_cell = np.full(cells.max() + 1, -1)
    row_in_cell[cells] = np.arange(len(x))
    return row_in_cell[row_in_cell >= 0]
