"""The description of an explorer's picture, from which the browser and matplotlib both draw."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any, Literal

import numpy as np

from polylab.explore.axis import Axis
from polylab.explore.controls import Slider
from polylab.explore.marks import Handle, Mark, PositionCallback, Shape
from polylab.plot import style
from polylab.plot.axes import convert_to_coordinates

SERIES_SHAPES: tuple[Shape, ...] = ("circle", "square", "triangle", "diamond")
CHARACTERS_PER_HEIGHT = 26  # of tick text, across a plot area as wide as it is high


class Panel:
    """A pair of axes and its marks, which are drawn in the order in which they are added.

    `aspect` is the width of the plot area over its height; those of a picture should sum to
    about 2.9. `on_click(x, y)` is called for a click or a tap that is not on a handle.
    Each `options` parameter takes fields of `Mark`.
    """

    def __init__(
        self,
        x_axis: Axis,
        y_axis: Axis,
        aspect: float = 1.45,
        on_click: PositionCallback | None = None,
    ) -> None:
        self.x_axis, self.y_axis, self.aspect, self.on_click = x_axis, y_axis, aspect, on_click
        self.background: list[Mark] = []
        self.marks: list[Mark] = []
        self.handles: dict[str, Handle] = {}

    def compute_ticks(self) -> list[tuple[list[tuple[float, str]], str]]:
        """The ticks and the label of the x axis, and those of the y axis."""
        max_characters = CHARACTERS_PER_HEIGHT * self.aspect
        return [self.x_axis.compute_ticks(max_characters), self.y_axis.compute_ticks()]

    def add_points(
        self, x: Any, y: Any, colour: str = style.TRAINING, label: str | None = None, **options: Any
    ) -> None:
        count = np.size(x)
        defaults = {
            "size": 7.5 if count <= 60 else 5.5 if count <= 600 else 3,
            "shape": "square" if colour == style.HELD_OUT else "circle",  # for black and white
            "opacity": 0.75,
        }
        self._add_mark("points", x, y, None, colour, label, defaults | options)

    def add_marker(
        self, x: Any, y: Any, colour: str = style.MODEL, label: str | None = None, **options: Any
    ) -> None:
        """One prominent point."""
        self._add_mark("points", x, y, None, colour, label, {"size": 11} | options)

    def add_line(
        self, x: Any, y: Any, colour: str = style.MODEL, label: str | None = None, **options: Any
    ) -> None:
        """A line, or one for each row if `y` has two dimensions."""
        if np.ndim(y) == 2:
            x, y = (
                np.column_stack([rows, np.full(len(rows), np.nan)])
                for rows in np.broadcast_arrays(x, y)
            )
        self._add_mark("line", x, y, None, colour, label, options)

    def add_true_curve(self, x: Any, y: Any, label: str = "true curve") -> None:
        self.add_line(x, y, style.TRUTH, label, dash="dashed", width=1.7)

    def add_series(self, x: Any, series: Mapping[str, Any], size: float = 7) -> None:
        """A line with markers for each label, in the colour that the lessons give that label."""
        colours = style.assign_colours(series)
        for (label, y), colour, shape in zip(series.items(), colours, cycle(SERIES_SHAPES)):
            self.add_line(x, y, colour, label, width=2, shape=shape, size=size)

    def add_band(
        self, x: Any, low: Any, high: Any, colour: str, label: str | None = None, **options: Any
    ) -> None:
        self._add_mark("band", x, low, high, colour, label, {"opacity": 0.25} | options)

    def add_segments(
        self,
        x: Any,
        start: Any,
        end: Any,
        colour: str = style.GREY,
        label: str | None = None,
        **options: Any,
    ) -> None:
        """Vertical segments. With a `size` they have caps, as error bars do."""
        self._add_mark("segments", x, start, end, colour, label, {"width": 1.1} | options)

    def add_horizontal_line(
        self, y: float, label: str | None = None, colour: str = style.BLACK, **options: Any
    ) -> None:
        defaults = {"width": 1.5, "dash": "dotted", "is_data": False}
        self.add_line(self.x_axis.limits, y, colour, label, **defaults | options)

    def add_vertical_line(
        self, x: float, label: str | None = None, colour: str = style.GREY, **options: Any
    ) -> None:
        defaults = {"width": 1.5, "dash": "dashed", "is_data": False}
        self.add_line(x, self.y_axis.limits, colour, label, **defaults | options)

    def add_handle(
        self,
        label: str,
        x: float | Slider,
        y: float | Slider,
        direction: Literal["x", "y", "xy"] = "xy",
        **options: Any,
    ) -> None:
        """Let the user drag the mark at (x, y). `options` are fields of `Handle`."""
        self.handles[label] = Handle(label, x, y, direction, **options)

    def add_cursor(self, slider: Slider, label: str, colour: str = style.MODEL) -> None:
        """A vertical line at the value of `slider`, which the user can drag."""
        self.add_vertical_line(slider.value, label, colour)
        y = self.y_axis.convert_from_fraction(0.95)
        self.add_marker(slider.value, y, colour, size=8, is_data=False)
        # The slider itself serves the keyboard.
        self.handles[label] = Handle(label, slider, y, "x", is_tab_stop=False)

    def _add_mark(
        self, kind: Any, x: Any, y: Any, y_end: Any, colour: str, label: Any, options: Any
    ) -> None:
        columns = [convert_to_coordinates(values) for values in (x, y, y_end) if values is not None]
        x, y, *rest = (column.reshape(-1) for column in np.broadcast_arrays(*columns))
        self.marks.append(Mark(kind, x, y, colour, label, rest[0] if rest else None, **options))


class Picture:
    """Panels side by side, and a `description` of them for people who cannot see them.

    Marks that are added before `hold()` form the background, which is sent to the browser once.
    Later marks, and all handles, last for one frame.
    """

    def __init__(self, description: str, *panels: Panel) -> None:
        self.description, self.panels = description, panels
        self.background_version = 0

    def hold(self) -> None:
        """Make the marks added so far the background of each panel that has any.

        Call it also after replacing `panels` or one of their axes.
        """
        for panel in self.panels:
            if panel.marks:
                panel.background, panel.marks = panel.marks, []
        self.background_version += 1

    def start_frame(self) -> None:
        for panel in self.panels:
            panel.marks, panel.handles = [], {}
