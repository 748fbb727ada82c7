"""The leverage and Cook's distance of one point, and its effect under two losses."""

from functools import lru_cache
from typing import Any

import numpy as np

from polylab._utils.arrays import Array
from polylab.data.dataset import Dataset
from polylab.data.synthetic import make_data
from polylab.explore.axis import Axis, create_x_axis
from polylab.explore.controls import IntegerSlider, RealSlider
from polylab.explore.formatting import format_value
from polylab.explore.inputs import choose_data, compute_y_scale
from polylab.explore.picture import Panel, Picture
from polylab.explore.shared.huber import HuberUpdater
from polylab.explore.shared.validation import fit_each_degree
from polylab.explore.widget import Explorer, convert_value_errors
from polylab.fitting.inference.influence import studentize_residuals
from polylab.fitting.least_squares import fit
from polylab.fitting.model import Fit
from polylab.plot import style
from polylab.plot.axes import compute_limits, convert_to_coordinates
from polylab.plot.inputs import evaluate_model

MAX_DEGREE = 3
DISTANCE_RANGE = (1e-3, 1e2)
MIN_UPDATE_ROW_COUNT = 5000  # from here on, a new Huber fit for each frame would slow a drag


def influence(data: Dataset | None = None) -> Explorer:
    """Drag one extra point, and compare its pull on least squares with its pull on a Huber fit.

    Left, both fits, and the least-squares fit without the point. Right, every row's Cook's distance
    against its leverage; one below 0.001 or above 100 is drawn at that limit. The example is 15
    points near a line for x from 0 to 10. The extra point can go from −15 to 25, far enough to
    move the Huber fit too.

    Parameters
    ----------
    data : Dataset, optional
        The rows to which the point is added.

    Returns
    -------
    Explorer
        Its controls are ``point_x``, ``point_y`` and ``degree``.

    Raises
    ------
    TypeError
        If `data` is not a Dataset.
    ValueError
        If `data` has several predictors, or fewer than 3 different x.

    Examples
    --------
    >>> import polylab as lab
    >>> explorer = lab.explore.influence()
    >>> explorer.controls["point_x"].value = 25
    >>> explorer.readout[:29]
    'The diamond has leverage 0.74'
    """
    example = make_data([2, 0.8], x=np.linspace(0, 10, 15), noise=0.9, rng=5)
    data = choose_data(data, example, min_distinct_count=3)
    x, scale = convert_to_coordinates(data.x), create_x_axis(data).scale
    x_range, y_range = compute_limits(x, margin=1.5), compute_limits(data.y, margin=1.6)
    sliders = {
        "point_x": RealSlider("point's x", *x_range, x.max(), 80, is_date=scale == "date"),
        "point_y": RealSlider("point's y", *y_range, 0.8 * y_range[0] + 0.2 * y_range[1], 80),
    }
    limits = [compute_limits([slider.min, slider.max], margin=0.04) for slider in sliders.values()]
    left = Panel(Axis(data.x_label, limits[0], scale), Axis(data.y_label, limits[1]), 1.75)
    left.add_points(x, data.y, label="data")
    distance_axis = Axis("Cook's distance", (DISTANCE_RANGE[0] / 2, DISTANCE_RANGE[1] * 2), "log")
    right = Panel(Axis("leverage", (-0.04, 1.04)), distance_axis, 1.15)
    right.add_horizontal_line(1, "distance 1")

    grid = np.linspace(*limits[0], 300)
    clean_fits = fit_each_degree(data, min(MAX_DEGREE, len(np.unique(x)) - 2))
    min_noise = 1e-9 * compute_y_scale(data.y)  # below it, residuals are rounding error

    @lru_cache(maxsize=MAX_DEGREE + 1)
    def create_updater(degree: int) -> HuberUpdater:
        return HuberUpdater(x, data.y, degree)

    def fit_huber(all_x: Array, all_y: Array, degree: int) -> Any:
        is_large = len(x) >= MIN_UPDATE_ROW_COUNT
        curve = create_updater(degree).add_row(all_x[-1], all_y[-1]) if is_large else None
        return fit(all_x, all_y, degree, loss="huber") if curve is None else curve

    def draw(point_x: float, point_y: float, degree: int) -> str:
        left.add_handle("point", sliders["point_x"], sliders["point_y"])
        clean_curve = evaluate_model(clean_fits[degree], grid)
        left.add_line(grid, clean_curve, style.GREEN, "fit without it", dash="dashed")
        all_x, all_y = np.append(x, point_x), np.append(data.y, point_y)
        with convert_value_errors():
            squared, huber = fit(all_x, all_y, degree), fit_huber(all_x, all_y, degree)
        left.add_line(grid, squared(grid), label="least squares")
        left.add_line(grid, huber(grid), style.INDIGO, "Huber", width=1.8)
        left.add_marker(point_x, point_y, style.PINK, "extra point", shape="diamond")
        if squared.residual_sd < min_noise:
            return "The curve passes through every point, so no point changes the fit."
        leverage, distances = squared.leverage, squared.cooks_distance
        summary = _describe_last_row(squared, distances[-1])
        distances = distances.clip(*DISTANCE_RANGE)
        right.add_points(leverage[:-1], distances[:-1], label="data")
        right.add_marker(leverage[-1], distances[-1], style.PINK, "extra point", shape="diamond")
        clean_y = evaluate_model(clean_fits[degree], np.array([point_x]))[0]
        shifts = [format_value(abs(model(point_x) - clean_y)) for model in (squared, huber)]
        return (
            f"{summary}\nAt its x, least squares is {shifts[0]} from the fit "
            f"without it, and Huber is {shifts[1]} from that fit."
        )

    description = (
        "Left, a least-squares fit and a Huber fit to data with one extra point. "
        "Right, each point's Cook's distance against its leverage."
    )
    return Explorer(
        "influence",
        Picture(description, left, right),
        draw,
        hint="Drag the diamond.",
        point_x=sliders["point_x"],
        point_y=sliders["point_y"],
        degree=IntegerSlider("degree d", 0, len(clean_fits) - 1, 1),
    )


def _describe_last_row(model: Fit, distance: float) -> str:
    text = f"The diamond has leverage {format_value(model.leverage[-1])}"
    if np.isnan(distance):
        return f"{text}, so the curve passes through it wherever it is."
    # Not model.studentized_residuals, which would compute every row's.
    residual = model.residuals[-1:] / model.residual_sd
    (studentized,) = studentize_residuals(residual, model.leverage[-1:], model.dof)
    if abs(studentized) < 1e6:  # it is unbounded if the other rows have no noise
        text += f", studentized residual {format_value(round(studentized, 9))}"
    return f"{text} and Cook's distance {format_value(round(distance, 12))}."
