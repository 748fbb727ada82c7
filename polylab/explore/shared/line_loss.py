"""The loss of a straight line over its two weights, and gradient descent on it."""

import numpy as np

from polylab._utils.arrays import Array
from polylab.data.dataset import Dataset
from polylab.explore.axis import Axis
from polylab.explore.controls import RealSlider, Variable
from polylab.explore.picture import Panel
from polylab.fitting.descent import Descent, gradient_descent
from polylab.fitting.descent.quadratic_loss import QuadraticLoss
from polylab.fitting.polynomial.bases import make_basis
from polylab.plot import style
from polylab.plot.axes import convert_to_coordinates
from polylab.plot.descent import compute_contour_limits, compute_contours, truncate_path

MAX_RAW_CONDITION = 5000  # above it, the contours over raw weights are too narrow to see


class LineLoss(QuadraticLoss):
    """The loss over raw weights w, or over standardised weights θ where x is far from 0."""

    def __init__(self, data: Dataset) -> None:
        x = convert_to_coordinates(data.x)
        is_raw = np.linalg.cond(np.vander(x, 2)) ** 2 < MAX_RAW_CONDITION
        super().__init__(make_basis("raw" if is_raw else "standard", x), x, data.y, 1)
        self.symbol = "w" if is_raw else "θ"
        self.minimum, self.max_rate = self.find_minimum(), 2 / self.max_curvature
        # These four points have the same loss as the data, so a descent is quick at any size.
        column = self.basis.build_design_matrix(x, 1)[:, 1]
        self._x = column.mean() + column.std() * np.array([-1, -1, 1, 1])
        residuals = np.sqrt(self.min_loss) * np.array([-1, 1, -1, 1])
        self._y = self.minimum[0] + self.minimum[1] * self._x + residuals

    def run_descent(
        self, rate: float, steps: int, momentum: float = 0.0, start: tuple[float, ...] = (0, 0)
    ) -> Descent:
        return gradient_descent(
            self._x, self._y, 1, rate=rate, steps=steps, momentum=momentum, start=start, basis="raw"
        )

    def create_rate_slider(self, max_multiple: float, value: float) -> RealSlider:
        """A slider for positive rates, up to `max_multiple` times the stable limit."""
        slider = RealSlider("rate η", 0, max_multiple * self.max_rate, value)
        slider.min = slider.step
        return slider

    def create_contour_panel(self, paths: list[Array], aspect: float) -> Panel:
        """A panel of contours that holds the minimum and every row of weights in `paths`."""
        limits = compute_contour_limits(self.minimum, paths, aspect)
        labels = f"intercept {self.symbol}₀", f"slope {self.symbol}₁"
        x_axis, y_axis = map(Axis, labels, map(tuple, limits))
        panel = Panel(x_axis, y_axis, aspect)
        x, y = compute_contours(self, limits)
        panel.add_line(x, y, style.GREY, width=1, opacity=0.55, is_data=False)
        return panel

    def add_endpoints(self, panel: Panel, start: Variable) -> None:
        """Mark the minimum, and the start with a handle that sets it."""
        x, y = start.value
        panel.add_marker(self.minimum[0], self.minimum[1], style.BLACK, "minimum", shape="star")
        panel.add_marker(x, y, style.PINK, "start", shape="diamond")
        panel.add_handle("start", x, y, on_drag=lambda *position: start.apply_input(position))


def add_path(panel: Panel, path: Array, colour: str, label: str) -> None:
    """Steps as dots joined by lines, up to the first that is far outside the panel."""
    path = truncate_path(path, np.array([panel.x_axis.limits, panel.y_axis.limits]))
    panel.add_line(path[:, 0], path[:, 1], colour, label, width=1.4, size=4.5)
