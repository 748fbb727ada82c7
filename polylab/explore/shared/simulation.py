"""Many samples from a known true curve, to measure what one sample cannot show."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from polylab._utils.arrays import Array
from polylab.data.dataset import Dataset
from polylab.explore.axis import Axis, create_x_axis
from polylab.explore.inputs import check_predictor, compute_y_scale
from polylab.explore.picture import Panel
from polylab.fitting.model_selection.comparison import compare_degrees
from polylab.fitting.polynomial.bases import make_basis
from polylab.plot.axes import compute_extent, compute_limits
from polylab.plot.inputs import evaluate_model

SAMPLE_COUNT = 1000
MAX_POINT_COUNT = 100
GRID_SIZE = 61  # the number of x at which fits are evaluated
UNIT_INTERVAL = Dataset(np.array([-1, 1]), np.zeros(2))


@dataclass(frozen=True)
class Population:
    """A true curve and a noise level, with the x range and the labels of `template`."""

    template: Dataset
    true_curve: Any
    noise: float

    @classmethod
    def estimate_from(cls, data: Dataset) -> Population:
        """The true curve of `data`, or else the fit that cross-validation selects."""
        curve = data.coef if data.coef is not None else compare_degrees(data.x, data.y).fit
        noise = np.sqrt(np.mean((data.y - evaluate_model(curve, data.x)) ** 2))
        return cls(data, curve, max(float(noise), 0.01 * compute_y_scale(data.y)))

    def evaluate_evenly(self, count: int) -> tuple[Array, Array]:
        """`count` evenly spaced x, and the true y there."""
        x = np.linspace(*compute_extent(self.template.x), count)
        return x, evaluate_model(self.true_curve, x)

    def create_panel(self, margin: float) -> Panel:
        """A panel that holds the true curve, and `margin` times the noise on either side."""
        y = self.evaluate_evenly(GRID_SIZE)[1]
        limits = compute_limits(y - margin * self.noise, y + margin * self.noise)
        return Panel(create_x_axis(self.template), Axis(self.template.y_label, limits))


def choose_population(data: Dataset | None, true_curve: Any) -> Population:
    """One that resembles `data`, or else `true_curve` from −1 to 1 with a noise of 0.3."""
    if data is None:
        return Population(UNIT_INTERVAL, true_curve, 0.3)
    return Population.estimate_from(check_predictor(data, min_distinct_count=4))


@lru_cache(maxsize=2)
def draw_unit_noise(seed: int) -> tuple[Array, Array]:
    """Noise for the points of every sample, and for test points. Sliders only rescale it."""
    draws = np.random.default_rng(seed).normal(size=(MAX_POINT_COUNT + GRID_SIZE, SAMPLE_COUNT))
    return draws[:MAX_POINT_COUNT], draws[MAX_POINT_COUNT:]


def build_orthonormal_columns(x: Array, grid: Array, degree: int) -> tuple[Array, Array]:
    """Polynomials, at `x` and on `grid`, whose least-squares weights are `columns.T @ y`."""
    basis = make_basis("chebyshev", x)
    columns, triangle = np.linalg.qr(basis.build_design_matrix(x, degree))
    return columns, np.linalg.solve(triangle.T, basis.build_design_matrix(grid, degree).T).T
