"""Data as a true curve plus noise."""

from typing import Any

import numpy as np

from polylab._utils.formatting import format_r_squared, typeset
from polylab.data.dataset import Dataset
from polylab.data.synthetic import make_data
from polylab.explore.axis import Axis, create_x_axis
from polylab.explore.controls import IntegerSlider, RealSlider, SampleButton
from polylab.explore.formatting import format_polynomial, format_value
from polylab.explore.inputs import choose_data, compute_y_scale, find_max_degree
from polylab.explore.picture import Panel, Picture
from polylab.explore.shared.simulation import Population
from polylab.explore.shared.validation import fit_each_degree
from polylab.explore.widget import Explorer
from polylab.fitting.metrics import mse, r2
from polylab.plot import style
from polylab.plot.axes import compute_extent
from polylab.plot.inputs import evaluate_model

# One true curve of each degree, all of about the same height for x from -10 to 10.
TRUE_CURVES: list[list[float]] = [
    [100],
    [50, 30],
    [-200, 10, 5],
    [20, -10, 1, 0.45],
    [150, 5, -12, 0, 0.14],
    [0, 90, 0, -3.6, 0, 0.03],
]
MAX_POINT_COUNT = 500


def data(data: Dataset | None = None) -> Explorer:
    """Make data: a true curve plus noise.

    Left, a sample and its true curve (degree 0 to 5). Right, the noise alone, with a band of ±2σ
    whose edge you can drag. The readout gives the true curve's own MSE beside σ², its R², and the
    share of points in the band.

    Parameters
    ----------
    data : Dataset, optional
        Its fits of each degree become the true curves.

    Returns
    -------
    Explorer
        Its controls are ``noise``, ``points``, ``degree`` and ``new_sample``.

    Raises
    ------
    TypeError
        If `data` is not a Dataset.
    ValueError
        If `data` has several predictors, or fewer than 2 different x.

    Examples
    --------
    >>> import polylab as lab
    >>> explorer = lab.explore.data()
    >>> explorer.controls["degree"].value = 1
    >>> explorer.readout.splitlines()[0]
    'True curve: y = 50 + 30 x'
    """
    template = choose_data(data, make_data(TRUE_CURVES[3], x=[-10, 10], rng=0))
    curves: list[Any]
    if data is None:
        curves, formulas = TRUE_CURVES, list(map(format_polynomial, TRUE_CURVES))
        default_noise = 50.0
    else:
        curves = fit_each_degree(data, find_max_degree(data, 5))
        formulas = [typeset(model.formula()) for model in curves]
        default_noise = max(Population.estimate_from(data).noise, 0.05 * compute_y_scale(data.y))
    noise_slider = RealSlider("noise σ", 0, 3 * default_noise, default_noise, step_count=30)
    max_error = 3 * noise_slider.max

    grid = np.linspace(*compute_extent(template.x), 200)
    low, high = compute_extent(*(evaluate_model(curve, grid) for curve in curves))
    x_axis = create_x_axis(template)
    y_limits = low - 0.7 * max_error, high + 0.7 * max_error
    left = Panel(x_axis, Axis(template.y_label, y_limits), aspect=1.75)
    right = Panel(x_axis, Axis("noise ε = y − f(x)", (-max_error, max_error)), aspect=1.15)
    right.add_horizontal_line(0, dash="dashed")

    def draw(noise: float, points: int, degree: int, new_sample: int) -> str:
        # The same draws at every setting, so that a slider changes only what it names.
        rng = np.random.default_rng(new_sample + 1)
        x = rng.uniform(grid[0], grid[-1], MAX_POINT_COUNT)[:points]
        errors = noise * rng.normal(size=MAX_POINT_COUNT)[:points]
        true_y = evaluate_model(curves[degree], x)
        y = true_y + errors
        left.add_points(x, y, label="data")
        left.add_true_curve(grid, evaluate_model(curves[degree], grid), "true curve f(x)")
        right.add_band(x_axis.limits, -2 * noise, 2 * noise, style.GREY, "±2σ")
        right.add_points(x, errors, label="noise")
        edge = x_axis.convert_from_fraction(0.93), 2 * noise
        right.add_marker(*edge, style.GREY, size=8, is_data=False)
        right.add_handle(
            "edge of the band",
            *edge,
            "y",
            on_drag=lambda _, y: noise_slider.drag_to(y / 2),
            is_tab_stop=False,
        )
        return (
            f"True curve: {formulas[degree]}\n"
            f"Even the true curve has MSE = {format_value(mse(y, true_y))} "
            f"(σ² = {format_value(noise**2)}) and R² = {format_r_squared(r2(y, true_y), 3)}. "
            f"Within 2σ of it: {np.mean(abs(errors) <= 2 * noise):.0%} of the points."
        )

    return Explorer(
        "data",
        Picture("Left, points around a true curve. Right, their noise alone.", left, right),
        draw,
        hint="Drag the edge of the band to change the noise.",
        noise=noise_slider,
        points=IntegerSlider("points n", 5, MAX_POINT_COUNT, 100),
        degree=IntegerSlider("true degree d", 0, len(curves) - 1, 3),
        new_sample=SampleButton(),
    )
