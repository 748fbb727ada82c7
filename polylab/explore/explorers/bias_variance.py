"""The error of many fits, as bias², variance and noise."""

import numpy as np

from polylab.data.dataset import Dataset
from polylab.explore.axis import Axis, create_count_axis
from polylab.explore.controls import IntegerSlider, RealSlider, SampleButton
from polylab.explore.formatting import format_value
from polylab.explore.inputs import compute_y_scale
from polylab.explore.picture import Panel, Picture
from polylab.explore.shared.simulation import (
    GRID_SIZE,
    MAX_POINT_COUNT,
    build_orthonormal_columns,
    choose_population,
    draw_unit_noise,
)
from polylab.explore.widget import Explorer
from polylab.plot import style

SHOWN_FIT_COUNT = 15
MAX_DEGREE = 12


def bias_variance(data: Dataset | None = None) -> Explorer:
    """Fit 1,000 samples of the same true curve, and split their error into three parts.

    Left, 15 of the fits, the average of all, and the true curve. Right, bias², variance, noise and
    their sum at every degree. The readout sets that sum beside the error measured on fresh points.
    The example's true curve is sin(πx), at evenly spaced x.

    Parameters
    ----------
    data : Dataset, optional
        It gives the true curve and the noise.

    Returns
    -------
    Explorer
        Its controls are ``degree``, ``points``, ``noise`` and ``new_sample``.

    Raises
    ------
    TypeError
        If `data` is not a Dataset.
    ValueError
        If `data` has several predictors, or fewer than 4 different x.

    Examples
    --------
    >>> import polylab as lab
    >>> lab.explore.bias_variance().readout.splitlines()[-1]
    'The sum is least at degree 3.'
    """
    population = choose_population(data, lambda x: np.sin(np.pi * x))
    grid, true_y = population.evaluate_evenly(GRID_SIZE)
    sigma = population.noise
    left = population.create_panel(margin=3)
    max_error = 5 * (compute_y_scale(true_y) ** 2 + 9 * sigma**2)
    error_axis = Axis("mean squared error", (sigma**2 / 1000, max_error), "log")
    right = Panel(create_count_axis("degree d", MAX_DEGREE), error_axis)
    slider = IntegerSlider("degree d", 0, MAX_DEGREE, 1)

    def draw(degree: int, points: int, noise: float, new_sample: int) -> str:
        x, y = population.evaluate_evenly(points)
        training_noise, test_noise = draw_unit_noise(new_sample)
        columns, grid_columns = build_orthonormal_columns(x, grid, MAX_DEGREE)
        weights = columns.T @ (y[:, None] + noise * training_noise[:points])  # a column a sample
        # Each degree adds one term to the last, so running sums give every degree at once.
        averages = np.cumsum(grid_columns * weights.mean(axis=1), axis=1)
        bias = np.mean((averages - true_y[:, None]) ** 2, axis=0)
        covariances = np.cov(weights, ddof=0) * (grid_columns.T @ grid_columns) / GRID_SIZE
        variance = covariances.cumsum(axis=0).cumsum(axis=1).diagonal()
        total = bias + variance + noise**2
        fits = grid_columns[:, : degree + 1] @ weights[: degree + 1]
        measured = np.mean((true_y[:, None] + noise * test_noise - fits) ** 2)

        left.add_line(grid, fits.T[:SHOWN_FIT_COUNT], style.SKY_BLUE, "fits", width=1)
        left.add_line(grid, averages[:, degree], label="average fit")
        left.add_true_curve(grid, true_y)
        parts = {"bias²": bias, "variance": variance, "test error: the sum": total}
        right.add_series(np.arange(MAX_DEGREE + 1), parts)
        right.add_horizontal_line(noise**2, "noise σ²")
        right.add_cursor(slider, "this degree", style.GREY)
        return (
            f"bias² {format_value(bias[degree])} + variance {format_value(variance[degree])} + "
            f"noise {format_value(noise**2)} = {format_value(total[degree])}.  "
            f"Measured on fresh points: {format_value(measured)}.\n"
            f"The sum is least at degree {total.argmin()}."
        )

    description = "Left, many fits and their average. Right, bias², variance and noise by degree."
    return Explorer(
        "bias_variance",
        Picture(description, left, right),
        draw,
        hint="Drag the dashed line to change the degree.",
        degree=slider,
        points=IntegerSlider("points n", 15, MAX_POINT_COUNT, 20),
        noise=RealSlider("noise σ", sigma / 3, 3 * sigma, sigma, step_count=40),
        new_sample=SampleButton(),
    )
