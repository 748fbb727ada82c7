"""The elements of a picture, in data coordinates. Both renderers draw from these."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from polylab._utils.arrays import Array
from polylab.explore.axis import Axis
from polylab.explore.controls import Slider

type Shape = Literal["circle", "square", "diamond", "triangle", "star"]
type Dash = Literal["solid", "dashed", "dotted"]
type PositionCallback = Callable[[float, float], object]

MAX_UNTHINNED_COUNT = 1000
CELLS_PER_HEIGHT = 100  # of a panel, so that a cell is about the size of a small point


@dataclass(frozen=True)
class Mark:
    """Points, a line (NaN leaves a gap), or a band or vertical segments from `y` to `y_end`.

    `width` (of lines) and `size` (of markers, and of the caps of segments) are in CSS pixels at a
    font size of 14 px. `is_data` is False for guides, which hovering and the CSV file leave out.
    """

    kind: Literal["points", "line", "band", "segments"]
    x: Array
    y: Array
    colour: str
    label: str | None = None
    y_end: Array | None = None
    width: float = 2.4
    dash: Dash = "solid"
    shape: Shape = "circle"
    size: float = 0
    opacity: float = 1
    is_data: bool = True

    def select_visible_rows(self, x_axis: Axis, y_axis: Axis, aspect: float) -> np.ndarray | slice:
        """The rows to draw: one point for each small cell of the panel, so every outlier stays."""
        if len(self.x) <= MAX_UNTHINNED_COUNT or self.kind in ("line", "band"):
            return slice(None)
        if self.kind == "segments":
            return slice(None, None, 4 * len(self.x) // MAX_UNTHINNED_COUNT)
        cells = _find_cells(self.x, x_axis, round(aspect * CELLS_PER_HEIGHT))
        cells *= CELLS_PER_HEIGHT + 2
        cells += _find_cells(self.y, y_axis, CELLS_PER_HEIGHT)
        row_by_cell = np.full(cells.max() + 1, -1, np.int32)
        row_by_cell[cells.astype(np.intp)] = np.arange(len(cells), dtype=np.int32)
        return row_by_cell[row_by_cell >= 0]


@np.errstate(over="ignore", divide="ignore")  # an infinite position is beyond an end too
def _find_cells(values: Array, axis: Axis, cell_count: int) -> np.ndarray:
    """Each value's cell, from 1 to `cell_count`, with one more cell beyond each end of the axis."""
    low, high = axis.limits
    if axis.scale == "log":
        values, low, high = np.log(values), np.log(low), np.log(high)
    cell_size = (high - low) / cell_count
    positions = values - (low - cell_size)
    positions *= 1 / cell_size  # in place, because this runs on every row in every frame
    np.fmin(np.fmax(positions, 0, out=positions), cell_count + 1, out=positions)  # NaN becomes 0
    return positions.astype(np.int32)


@dataclass(frozen=True)
class Handle:
    """A position that the user can drag. A coordinate that is a slider follows it and moves it.

    `label` is its accessible name, and identifies it from one frame to the next.
    `on_drag(x, y)` receives its new position, and `on_remove()` answers Delete and a double click.
    """

    label: str
    x: float | Slider
    y: float | Slider
    direction: Literal["x", "y", "xy"]
    on_drag: PositionCallback | None = None
    on_remove: Callable[[], object] | None = None
    is_tab_stop: bool = True
    has_ring: bool = True

    def get_position(self) -> tuple[float, float]:
        x, y = (float(getattr(coordinate, "value", coordinate)) for coordinate in (self.x, self.y))
        return x, y

    def drag_to(self, x: float, y: float) -> None:
        for coordinate, value in ((self.x, x), (self.y, y)):
            if isinstance(coordinate, Slider):
                coordinate.drag_to(value)
        if self.on_drag:
            self.on_drag(x, y)

    def move_by(self, step_counts: list[int], axes: tuple[Axis, Axis]) -> None:
        """Move by steps of each slider, or else by hundredths of each axis."""
        position = list(self.get_position())
        for index, (coordinate, count, axis) in enumerate(zip((self.x, self.y), step_counts, axes)):
            if count and isinstance(coordinate, Slider):
                coordinate.move_by(count)
                position[index] = coordinate.value
            elif count:
                fraction = axis.convert_to_fraction(position[index]) + count / 100
                position[index] = axis.convert_from_fraction(min(max(fraction, 0), 1))
        if self.on_drag:
            self.on_drag(*position)
