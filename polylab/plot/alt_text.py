"""Alt text for figures, and its delivery to a notebook."""

import html
from collections.abc import Mapping
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
lazy from IPython import get_ipython
lazy from IPython.display import publish_display_data

from polylab._utils.arrays import Array
from polylab._utils.dates import convert_to_dates
from polylab._utils.formatting import format_count
from polylab.data.dataset import Dataset
from polylab.plot.axes import compute_extent
from polylab.plot.inputs import has_dates
from polylab.plot.style import escape_legend_label, format_number

_ALT_TEXTS: WeakKeyDictionary[Axes | Figure, str] = WeakKeyDictionary()
_IMAGE_TYPES = ("image/png", "image/jpeg", "image/svg+xml", "application/pdf")


def set_alt_text[Target: (Axes, Figure)](
    target: Target, alt: str | None, default: str = ""
) -> Target:
    """Attach `alt`, or `default` if it is None, to a panel or a figure, and return `target`."""
    if not isinstance(alt, str | None):
        raise TypeError(f"alt must be a string that describes the figure, not {alt!r:.40}.")
    _ALT_TEXTS[target] = default if alt is None else alt
    figure: Any = target.get_figure(root=True)
    figure._ipython_display_ = partial(_display_figure, figure)
    return target


def get_alt_text(figure: Figure) -> str:
    """The figure's own alt text if it has one, or else that of each panel in turn."""
    if text := _ALT_TEXTS.get(figure):
        return text
    panels = [(index, ax) for index, ax in enumerate(figure.axes, 1) if ax in _ALT_TEXTS]
    if len(panels) == 1:
        return _ALT_TEXTS[panels[0][1]]
    texts = [f"{_name_panel(index, ax)}: {_ALT_TEXTS[ax]}" for index, ax in panels]
    return " ".join(texts) or "Empty axes."


def build_image_html(png_base64: str, alt: str, width: int | None = None) -> str:
    """An img element. JupyterLab ignores alt text in the metadata of an image/png output."""
    size = f' width="{width}"' if width else ""
    return f'<img alt="{html.escape(alt)}"{size} src="data:image/png;base64,{png_base64.strip()}">'


def describe_panel(ax: Axes, data: Dataset, series: Mapping[Any, Array]) -> str:
    sentences = [f"Scatter plot of {describe_points(data)}."]
    sentences += [describe_series(label, y) for label, y in series.items()]
    described = {"data", "training", *map(escape_legend_label, series)}
    if others := [label for label in ax.get_legend_handles_labels()[1] if label not in described]:
        sentences.append(f"Also shown: {', '.join(others)}.")
    return " ".join(sentences)


def describe_points(data: Dataset) -> str:
    """The count, the variables and their ranges.

    >>> describe_points(Dataset([1, 2, 3], [5, 9, 7], x_label="time", y_label="height"))
    '3 points of height, from 5 to 9, against time, from 1 to 3'
    """
    y_range = " to ".join(map(format_number, compute_extent(data.y)))
    x_range = " to ".join(format_coordinate(x, has_dates(data)) for x in compute_extent(data.x))
    return (
        f"{format_count(len(data), 'point')} of {data.y_label}, from {y_range}, "
        f"against {data.x_label}, from {x_range}"
    )


def describe_series(label: object, y: Any) -> str:
    """The first and last finite value, and any extreme between them.

    >>> describe_series("error", [9, 2, 4])
    'Error: from 9 to 4, with a minimum of 2.'
    """
    y, name = np.asarray(y)[np.isfinite(y)], str(label)
    name = name[0].upper() + name[1:] if name[:3].isalpha() and name.isascii() else name
    if len(y) == 0:
        return f"{name}: no finite values."
    first, last = format_number(y[0]), format_number(y[-1])
    extremes = {"minimum": format_number(y.min()), "maximum": format_number(y.max())}
    interior = [f"a {kind} of {v}" for kind, v in extremes.items() if v not in (first, last)]
    suffix = f", with {' and '.join(interior)}" if interior else ""
    return f"{name}: from {first} to {last}{suffix}."


def format_coordinate(x: float, dates: bool) -> str:
    if dates:
        return str(np.datetime_as_string(convert_to_dates(np.array(x)), "auto"))
    return f"{x:.4g}"


def _name_panel(index: int, ax: Axes) -> str:
    title = " ".join(ax.get_title().split())
    return f"Panel {index} ({title})" if title else f"Panel {index}"


def _display_figure(figure: Figure) -> None:
    """Publish the figure in the formats that IPython is configured for, with its alt text."""
    alt, formatters = get_alt_text(figure), get_ipython().display_formatter.formatters
    data, metadata = {"text/plain": repr(figure)}, {}
    for mime_type in _IMAGE_TYPES:
        if (image := formatters[mime_type](figure)) is not None:
            data[mime_type], size = image if isinstance(image, tuple) else (image, {})
            metadata[mime_type] = size | {"alt": alt}
    if "image/png" in data:
        width = metadata["image/png"].get("width")
        data["text/html"] = build_image_html(data["image/png"], alt, width)
    publish_display_data(data, metadata)
