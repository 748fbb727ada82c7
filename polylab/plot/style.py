"""Colours, text, legends and layout. Settings go on each figure, never into rcParams."""

import math
import textwrap
from collections.abc import Collection, Iterable, Iterator
from itertools import cycle, pairwise
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import ScaledTranslation

# Okabe and Ito's colours, which stay distinct with every common kind of colour blindness.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PINK, SKY_BLUE, BLACK, GREY, CONTOUR = "#CC79A7", "#56B4E9", "#222222", "#777777", "#A9BBC8"
INDIGO = "#332288"  # Paul Tol's; unlike SKY_BLUE, it stands out against blue points

TRAINING, HELD_OUT, CROSS_VALIDATION, MODEL, TRUTH = BLUE, ORANGE, GREEN, RED, BLACK
SERIES = (RED, GREEN, PINK, INDIGO, ORANGE, GREY, SKY_BLUE, BLUE, BLACK)
RESERVED_COLOURS = {
    "training": TRAINING,
    "validation": HELD_OUT,
    "test": HELD_OUT,
    "cross-validation": CROSS_VALIDATION,
    "huber": INDIGO,
}

FONT_SIZE = 12
CHARACTER_WIDTH = 0.55 * FONT_SIZE / 72  # inches, on average
# Without parse_math=False, a label with two dollar signs would be read as mathematics.
TEXT_STYLE: dict[str, Any] = {"fontsize": FONT_SIZE, "color": BLACK, "parse_math": False}


def create_grid(
    rows: int, columns: int, title: str | None = None, **sharing: Any
) -> tuple[Figure, list[Axes]]:
    """A new figure and its panels, row by row."""
    width = {1: 7.5, 2: 9.5}.get(columns, max(10.5, 2.6 * columns))
    figure = plt.figure(figsize=(width, 1.6 + 2.2 * rows), dpi=90)
    if title:
        figure.suptitle(title, **TEXT_STYLE | {"fontsize": FONT_SIZE + 2})
    return figure, add_panels(figure, rows, columns, **sharing)


def create_wrapped_grid(count: int, title: str | None) -> tuple[Figure, list[Axes], int]:
    """A new figure, its `count` panels with a shared y axis, and its column count of up to 3."""
    column_count = 2 if count == 4 else min(count, 3)
    figure, axes = create_grid(math.ceil(count / column_count), column_count, title, sharey=True)
    for ax in axes[count:]:
        ax.remove()
    return figure, axes[:count], column_count


def add_panels(figure: Figure, rows: int, columns: int, **options: Any) -> list[Axes]:
    figure.set(facecolor="white", layout_engine="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **options).flat)
    for ax in axes:
        ax.set_facecolor("white")
        ax.spines[["top", "right"]].set_visible(False)
        ax.spines[["left", "bottom"]].set_color(GREY)
        ax.tick_params(which="both", color=GREY, labelcolor=BLACK, labelsize=FONT_SIZE - 1)
        bins = 4 if is_narrow(ax) else 8 if columns == 1 else 6
        ax.locator_params("x", nbins=bins, steps=[1, 2, 5, 10])
        ax.locator_params("y", nbins=7, steps=[1, 2, 5, 10])
    return axes


def prepare_axes(ax: Axes | None, title: str | None = None) -> Axes:
    """The caller's Axes, or a new one."""
    if ax is None:
        ax = create_grid(1, 1)[1][0]
    elif not isinstance(ax, Axes):
        raise TypeError(
            f"ax must be one Axes, not {type(ax).__name__}. "
            "Unpack the panels first, as in left, right = plot.panels(2)."
        )
    if title:
        ax.set_title(wrap_text(ax, title), **TEXT_STYLE)
    return ax


def label_axes(ax: Axes, x_label: str, y_label: str) -> None:
    ax.set_xlabel(wrap_text(ax, x_label), **TEXT_STYLE)
    ax.set_ylabel(textwrap.fill(y_label, 32), **TEXT_STYLE)


def set_integer_ticks(axis: Any) -> None:
    axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))


def count_characters_across(ax: Axes) -> int:
    """About how many characters fit across a panel."""
    return max(12, int(1.05 * ax.bbox.width / ax.figure.dpi / CHARACTER_WIDTH))


def is_narrow(ax: Axes) -> bool:
    """Whether five four-digit tick labels would overlap."""
    return count_characters_across(ax) < 25


def wrap_text(ax: Axes, text: str) -> str:
    width = count_characters_across(ax)
    lines = str(text).split("\n")
    return "\n".join(textwrap.fill(line, width, break_on_hyphens=False) for line in lines)


def assign_colours(labels: Iterable[object], taken: Collection[str] = ()) -> Iterator[str]:
    """A colour for each label: the course's own for training and so on, else an unused one."""
    reserved = [_find_reserved_colour(str(label).lower()) for label in labels]
    unused = cycle([colour for colour in SERIES if colour not in {*reserved, *taken}])
    return (colour or next(unused) for colour in reserved)


def _find_reserved_colour(label: str) -> str | None:
    return next((c for prefix, c in RESERVED_COLOURS.items() if label.startswith(prefix)), None)


def add_legend(ax: Axes, *others: Axes) -> None:
    """Put a legend below the panel, clear of the data. Several panels share one."""
    handles = {
        label.removeprefix(" "): handle
        for panel in (ax, *others)
        for handle, label in zip(*panel.get_legend_handles_labels())
    }
    if not handles:
        return
    available_width = count_characters_across(ax) * (1 + len(others))
    columns = max(
        c
        for c in range(1, len(handles) + 1)
        if c == 1 or _estimate_legend_width(list(handles), c) <= available_width
    )
    offset = 0.3 + 0.2 * (1 + ax.get_xlabel().count("\n"))
    shift = ScaledTranslation(0, -offset, ax.figure.dpi_scale_trans)
    anchor = {"bbox_to_anchor": (0.5, 0), "bbox_transform": ax.transAxes + shift}
    location = {"loc": "outside lower center"} if others else {"loc": "upper center", **anchor}
    owner: Any = ax.figure if others else ax
    for panel in (ax, *others):
        if (previous := panel.get_legend()) is not None:
            previous.remove()
    legend = owner.legend(
        list(handles.values()),
        ["-"] * len(handles),
        ncols=columns,
        frameon=False,
        fontsize=FONT_SIZE - 1,
        borderaxespad=0,
        columnspacing=1.1,
        handlelength=1.6,
        handletextpad=0.5,
        labelspacing=0.25,
        **location,
    )
    for text, label in zip(legend.get_texts(), handles):
        text.set(text=textwrap.fill(label, available_width), color=BLACK, parse_math=False)


def escape_legend_label(label: object) -> str | None:
    """Matplotlib hides labels that start with an underscore; a space in front keeps them."""
    if label is None:
        return None
    return f" {label}" if str(label).startswith("_") else str(label)


def format_number(value: float | np.floating[Any], digits: int = 3) -> str:
    """Round to `digits` significant digits, keeping integer parts below 10⁷ in full.

    >>> tuple(map(format_number, [2512.3, 0.012345, 3.2e9, float("nan")]))
    ('2,512', '0.0123', '3.2e+09', 'undefined')
    """
    value = float(value)
    if np.isnan(value):
        return "undefined"
    return f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e7 else f"{value:.{digits}g}"


def format_script(integer: int, *, raised: bool = False) -> str:
    """Digits as a subscript or a superscript.

    >>> "w" + format_script(1) + "x" + format_script(12, raised=True)
    'w₁x¹²'
    """
    digits = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻" if raised else "₀₁₂₃₄₅₆₇₈₉₋"
    return str(integer).translate(str.maketrans("0123456789-", digits))


def _estimate_legend_width(labels: list[str], columns: int) -> float:
    """The legend's width in characters. Matplotlib fills it column by column."""
    rows, longer = divmod(len(labels), columns)
    ends = [column * rows + min(column, longer) for column in range(columns + 1)]
    return sum(0.82 * max(map(len, labels[a:b])) + 5 for a, b in pairwise(ends))
