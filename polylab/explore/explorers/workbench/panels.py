"""The workbench's three panels: the fit, its residuals, and the errors by degree."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from polylab._utils.arrays import Array
from polylab.explore.axis import Axis, create_count_axis, create_x_axis
from polylab.explore.controls import Slider
from polylab.explore.explorers.workbench.analysis import Analysis
from polylab.explore.picture import Panel
from polylab.plot import style
from polylab.plot.axes import (
    compute_extent,
    compute_limits,
    compute_log_limits,
    convert_to_coordinates,
    list_y_extremes,
)
from polylab.plot.fits import BANDS
from polylab.plot.inputs import convert_to_model_input

MAX_CLICK_DISTANCE = 0.08  # in heights of the panel, as for the tooltip
MIN_RESIDUAL_LIMIT = 4


class RowPanel(Panel):
    """A panel with a point for each row. A click near one calls `on_row_click(line_number)`."""

    def __init__(
        self, x_axis: Axis, y_axis: Axis, aspect: float, on_row_click: Callable[[int], None]
    ) -> None:
        super().__init__(x_axis, y_axis, aspect, partial(self._click_row, on_row_click))
        self._rows_by_label: dict[str, tuple[Array, Array, np.ndarray]] = {}

    def add_rows(self, x: Array, y: Array, lines: np.ndarray, label: str, **options: Any) -> None:
        """Add points. One outside the axes is drawn at their edge, where it is clickable."""
        visible_x, visible_y = _clip_to_axis(x, self.x_axis), _clip_to_axis(y, self.y_axis)
        self._rows_by_label[label] = visible_x, visible_y, lines
        if (is_outside := (visible_x != x) | (visible_y != y)).any():
            edge_options: Any = options | {"shape": "triangle", "size": 9, "is_data": False}
            edge = visible_x[is_outside], visible_y[is_outside]
            self.add_points(*edge, label="off the scale", **edge_options)
        if len(x):
            self.add_points(x, y, label=label, **options)

    def _click_row(self, on_row_click: Callable[[int], None], x: float, y: float) -> None:
        if not self._rows_by_label:  # the fit failed before any row was drawn
            return
        rows_x, rows_y, lines = map(np.concatenate, zip(*self._rows_by_label.values()))
        x_span, y_span = np.ptp(self.x_axis.limits), np.ptp(self.y_axis.limits)
        dx = (rows_x - np.clip(x, *self.x_axis.limits)) / x_span
        dy = (rows_y - np.clip(y, *self.y_axis.limits)) / y_span
        distances = np.hypot(self.aspect * dx, dy)
        if distances.min() <= MAX_CLICK_DISTANCE:
            on_row_click(int(lines[distances.argmin()]))


class AnalysisPanels:
    """The panels for `analysis`, with their background marks added."""

    def __init__(self, analysis: Analysis, on_row_click: Callable[[int], None]) -> None:
        self._analysis, data = analysis, analysis.data
        self._lines = analysis.line_numbers[~analysis.is_excluded]
        self._excluded_lines = analysis.line_numbers[analysis.is_excluded]
        self._excluded_x = convert_to_coordinates(analysis.all_data.x[analysis.is_excluded])
        self._excluded_y = analysis.all_data.y[analysis.is_excluded]
        y_limits = compute_limits(list_y_extremes(data), margin=0.15)
        if analysis.is_multivariate:
            x_axis = Axis(f"predicted {data.y_label}", y_limits)
        else:
            x_axis = create_x_axis(data, margin=0.04)
        self.left = RowPanel(x_axis, Axis(data.y_label, y_limits), 1.25, on_row_click)
        if analysis.is_multivariate:
            self.left.add_line(y_limits, y_limits, label="perfect prediction", is_data=False)
        else:
            self._x = convert_to_coordinates(data.x)
            self._grid = np.linspace(*compute_extent(self._x), 150)
            self._add_rows(self._x, data.y, self._excluded_x, self._excluded_y)

        residuals = analysis.scale_residuals(analysis.fit_degree(analysis.comparison.best))
        limit = max(MIN_RESIDUAL_LIMIT, 1.1 * abs(residuals).max())
        label = "residual / its SD" if data.sigma is None else "residual / σ"
        self.middle = RowPanel(x_axis, Axis(label, (-limit, limit)), 0.95, on_row_click)
        self.middle.add_horizontal_line(0)
        self.right = self._create_error_panel()

    def get_description(self) -> str:
        left = "the data and its fit"
        if self._analysis.is_multivariate:
            left = "observed against predicted values"
        return f"Left, {left}. Middle, the residuals. Right, the errors by degree."

    def add_fit(self, model: Any, slider: Slider) -> None:
        analysis = self._analysis
        if analysis.is_multivariate:
            x = analysis.data.y - model.residuals
            excluded = model(self._excluded_x) if len(self._excluded_y) else self._excluded_y
            self._add_rows(x, analysis.data.y, excluded, self._excluded_y)
        else:
            x, grid = self._x, convert_to_model_input(model, self._grid)
            self.left.add_line(self._grid, model(grid), label="fit", width=2)
            with suppress(ValueError):  # the readout says why there are no bands
                for kind in BANDS if model.sigma is None else ["mean"]:
                    (name, opacity), (low, high) = BANDS[kind], model.interval(grid, 0.95, kind)
                    self.left.add_band(
                        self._grid, low, high, style.MODEL, f"95% {name}", opacity=opacity
                    )
        self.middle.add_rows(x, analysis.scale_residuals(model), self._lines, "residuals")
        self.right.add_cursor(slider, "this degree")

    def _add_rows(self, x: Array, y: Array, excluded_x: Array, excluded_y: Array) -> None:
        self.left.add_rows(x, y, self._lines, "data")
        options: dict[str, Any] = {"colour": style.PINK, "shape": "diamond", "size": 9}
        self.left.add_rows(excluded_x, excluded_y, self._excluded_lines, "left out", **options)
        sigma = self._analysis.data.sigma
        if sigma is not None:
            cap_size = 6 if len(x) <= 100 else 0
            self.left.add_segments(x, y - sigma, y + sigma, style.TRAINING, "±σ", size=cap_size)

    def _create_error_panel(self) -> Panel:
        comparison = self._analysis.comparison
        series = {"training": comparison.train_mse, "cross-validation": comparison.cv_mse}
        # A degree that overfits can have an error so large that it would flatten the rest.
        ceiling = 10 * float(comparison.cv_mse[: comparison.best + 1].max()) or 1
        floor = 1e-3 * float(comparison.cv_mse.min()) + 1e-16 * ceiling
        limits = compute_log_limits(*(errors.clip(floor, ceiling) for errors in series.values()))
        x_axis = create_count_axis("degree d", self._analysis.max_degree)
        panel = Panel(x_axis, Axis("error (MSE)", limits, "log"), 0.8)
        series = {label: errors.clip(floor) for label, errors in series.items()}
        panel.add_series(comparison.degrees, series, size=5)
        best_error = series["cross-validation"][comparison.best]
        panel.add_marker(comparison.best, best_error, style.BLACK, "suggested", shape="star")
        return panel


def _clip_to_axis(values: Array, axis: Axis) -> Array:
    """Keep `values` just inside the limits, so that a marker is drawn whole."""
    return values.clip(axis.convert_from_fraction(0.015), axis.convert_from_fraction(0.985))
