"""A picture as a file: a PNG image drawn by matplotlib, or a CSV table of its values."""

import csv
import io
import textwrap
from itertools import repeat
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import NullLocator
from PIL import Image

from polylab._utils.arrays import Array
from polylab._utils.dates import convert_to_dates
from polylab.explore.axis import Axis
from polylab.explore.marks import Mark
from polylab.explore.picture import Panel, Picture
from polylab.plot import style

WIDTH, HEIGHT, DPI = 10, 4, 140  # inches, inches, and pixels per inch
MARGIN, MAX_OVERFLOW = 0.15, 1  # inches
POINTS_PER_PIXEL = 0.85
CAPTION_COLUMNS, CAPTION_LINE_HEIGHT = 112, 0.21  # characters, and inches
MARKERS = frozendict(circle="o", square="s", diamond="D", triangle="^", star="*")
FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r")


def draw_figure(picture: Picture, figure: Figure) -> None:
    """Draw every panel of `picture` into the empty `figure`."""
    if not picture.panels:
        return
    aspects = [panel.aspect for panel in picture.panels]
    for panel, ax in zip(
        picture.panels, style.add_panels(figure, 1, len(aspects), width_ratios=aspects)
    ):
        (x_ticks, x_label), (y_ticks, y_label) = panel.compute_ticks()
        for name, axis, ticks in (("x", panel.x_axis, x_ticks), ("y", panel.y_axis, y_ticks)):
            ax.set(**{f"{name}scale": "log" if axis.scale == "log" else "linear"})
            getattr(ax, f"{name}axis").set_minor_locator(NullLocator())
            getattr(ax, f"set_{name}ticks")([tick[0] for tick in ticks], [t[1] for t in ticks])
            ax.set(**{f"{name}lim": axis.limits})
        style.label_axes(ax, x_label, y_label)
        for index, mark in enumerate(panel.background + panel.marks):
            _draw_mark(ax, panel, mark, zorder=1 + index / 1000)
        style.add_legend(ax)
        ax.set_box_aspect(1 / panel.aspect)
        ax.set_anchor("N")


def _draw_mark(ax: Axes, panel: Panel, mark: Mark, zorder: float) -> None:
    rows = mark.select_visible_rows(panel.x_axis, panel.y_axis, panel.aspect)
    x, y = _clip_values(mark.x[rows], panel.x_axis), _clip_values(mark.y[rows], panel.y_axis)
    label = style.escape_legend_label(mark.label)
    options: dict[str, Any] = {"color": mark.colour, "alpha": mark.opacity, "zorder": zorder}
    width, size = POINTS_PER_PIXEL * mark.width, POINTS_PER_PIXEL * mark.size
    marker = MARKERS[mark.shape] if size else ""
    marker_options = {"markersize": size * (1.4 if marker == "*" else 1), "markeredgewidth": 0}
    if mark.y_end is not None:
        y_end = _clip_values(mark.y_end[rows], panel.y_axis)
        if mark.kind == "band":
            ax.fill_between(x, y, y_end, linewidth=0, label=label, **options)
            return
        x, y = np.repeat(x, 3), np.column_stack([y, y_end, np.full(len(y), np.nan)]).ravel()
        marker, marker_options["markeredgewidth"] = "_" if size else "", width
    linestyle = "" if mark.kind == "points" else mark.dash
    options |= marker_options | {"marker": marker, "linestyle": linestyle, "linewidth": width}
    ax.plot(x, y, label=label, **options)


def _clip_values(values: Array, axis: Axis) -> Array:
    """Pull in values so far outside the panel that drawing them would overflow."""
    low, high = axis.limits
    if axis.scale == "log":
        return values.clip(low / 1e30, high * 1e30)
    return values.clip(low - 100 * (high - low), high + 100 * (high - low))


def render_png(picture: Picture, caption: str = "") -> bytes:
    """The picture on a white background, with `caption` beneath it."""
    lines = [row for line in caption.splitlines() for row in textwrap.wrap(line, CAPTION_COLUMNS)]
    caption_height = CAPTION_LINE_HEIGHT * len(lines) + MARGIN * bool(lines)
    # Constrained layout can leave a gap under a legend or run over, so the height is measured.
    height = HEIGHT + MAX_OVERFLOW + caption_height
    figure = Figure((WIDTH, height), DPI, facecolor="white")
    canvas = FigureCanvasAgg(figure)
    draw_figure(picture, figure)
    share, top = HEIGHT / height, height - MARGIN
    if picture.panels:
        rectangle = 0, 1 - share, 1, share
        ConstrainedLayoutEngine(w_pad=0.08, h_pad=0.08, rect=rectangle).execute(figure)
        figure.set_layout_engine("none")
        top = figure.get_tightbbox().y0 - MARGIN
    text_style: Any = style.TEXT_STYLE | {"fontsize": style.FONT_SIZE - 1, "linespacing": 1.35}
    figure.text(0.01, top / height, "\n".join(lines), verticalalignment="top", **text_style)
    canvas.draw()
    pixels = np.asarray(canvas.buffer_rgba())[: round(DPI * (height - top + caption_height))]
    # With a palette the file is a third of the size, which keeps notebooks small.
    image = Image.fromarray(pixels).convert("RGB")
    image.quantize(128, Image.Quantize.MAXCOVERAGE).save(file := io.BytesIO(), "png")
    return file.getvalue()


def render_csv(picture: Picture) -> bytes:
    """Every plotted value, a row each. `y_end` is the other end of a band or of a segment."""
    writer = csv.writer(file := io.StringIO())
    writer.writerow(["panel", "series", "x", "y", "y_end"])
    for panel in picture.panels:
        title = _escape_formula(f"{panel.y_axis.label} against {panel.x_axis.label}")
        for mark in panel.background + panel.marks:
            if mark.is_data:
                rows = ~np.isnan(mark.x)
                x: Any = mark.x[rows]
                if panel.x_axis.scale == "date":
                    x = np.datetime_as_string(convert_to_dates(x), "auto")
                y_end = repeat("") if mark.y_end is None else mark.y_end[rows].tolist()
                names = repeat(title), repeat(_escape_formula(mark.label or mark.kind))
                writer.writerows(zip(*names, x.tolist(), mark.y[rows].tolist(), y_end))
    return file.getvalue().encode("utf-8-sig")  # Excel needs the byte order mark


def _escape_formula(text: str) -> str:
    """Keep a spreadsheet from running a label as a formula."""
    return f"'{text}" if text.startswith(FORMULA_PREFIXES) else text
