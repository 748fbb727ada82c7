"""Gradient descent on the two weights of a straight line."""

import numpy as np

from polylab.data.dataset import Dataset
from polylab.data.synthetic import make_data
from polylab.explore.axis import Axis, create_count_axis, create_x_axis
from polylab.explore.controls import IntegerSlider, Player, Variable
from polylab.explore.formatting import format_value
from polylab.explore.inputs import choose_data
from polylab.explore.picture import Panel, Picture
from polylab.explore.shared.line_loss import LineLoss, add_path
from polylab.explore.widget import Explorer
from polylab.plot import style
from polylab.plot.axes import compute_extent, compute_limits, compute_log_limits

STEP_COUNT = 100


def descent(data: Dataset | None = None) -> Explorer:
    """Descend to the best straight line, from a start that you can drag. Press Play to watch.

    Left, the path over the contours of the loss. Middle, the loss at each step. Right, the line
    at this step beside the best one. The readout gives the loss, the stable limit for the rate,
    and "Diverged" beyond it. The example's x runs from 0 to 3 and is not standardised, so its
    contours are long and narrow, and a rate above half the limit zigzags.

    Parameters
    ----------
    data : Dataset, optional
        If its x is far from 0, the weights are θ, for standardised x.

    Returns
    -------
    Explorer
        Its controls are ``rate``, ``step``, ``play`` and ``start``, a pair of weights.

    Raises
    ------
    TypeError
        If `data` is not a Dataset.
    ValueError
        If `data` has several predictors, or fewer than 2 different x.

    Examples
    --------
    >>> import polylab as lab
    >>> explorer = lab.explore.descent()
    >>> explorer.controls["rate"].value = 0.3
    >>> "Diverged" in explorer.readout
    True
    """
    data = choose_data(data, make_data([4, -0.8], x=np.linspace(0, 3, 30), noise=0.3, rng=1))
    loss = LineLoss(data)
    rate_slider = loss.create_rate_slider(1.2, 0.9 * loss.max_rate)
    step_slider, start_variable = IntegerSlider("step", 0, STEP_COUNT, 20), Variable((0.0, 0.0))
    default_run = loss.run_descent(rate_slider.value, STEP_COUNT)

    left = loss.create_contour_panel([default_run.path], aspect=1.3)
    first_loss = default_run.loss[0]
    loss_limits = compute_log_limits([max(loss.min_loss, 1e-6 * first_loss), 10 * first_loss])
    middle = Panel(
        create_count_axis("step", STEP_COUNT), Axis("loss (MSE)", loss_limits, "log"), 0.8
    )
    middle.add_horizontal_line(loss.min_loss, "least possible")
    y_axis = Axis(data.y_label, compute_limits(data.y, 0, margin=0.15))
    right = Panel(create_x_axis(data), y_axis, 0.8)
    grid = np.linspace(*compute_extent(data.x), 50)
    design = loss.basis.build_design_matrix(grid, 1)
    right.add_points(data.x, data.y)
    right.add_true_curve(grid, design @ loss.minimum, "best")

    def move_step(step: float, _: float) -> None:
        step_slider.drag_to(step)

    def draw(rate: float, step: int, start: tuple[float, float]) -> str:
        run = loss.run_descent(rate, STEP_COUNT, start=start)
        has_stopped = step >= len(run.path)  # a run that diverges far enough ends early
        step = min(step, len(run.path) - 1)
        weights, steps = run.path[step], np.arange(len(run.path))
        add_path(left, run.path[: step + 1], style.MODEL, "path")
        left.add_marker(*weights, is_data=False)
        loss.add_endpoints(left, start_variable)
        middle.add_line(steps, run.loss, style.GREY, opacity=0.5)
        middle.add_line(steps[: step + 1], run.loss[: step + 1], is_data=False)
        dot = step, min(run.loss[step], middle.y_axis.convert_from_fraction(0.97))
        is_above = dot[1] < run.loss[step]
        middle.add_marker(*dot, shape="triangle" if is_above else "circle", is_data=False)
        middle.add_handle("this step", *dot, "x", on_drag=move_step, is_tab_stop=False)
        line = design @ weights
        is_in_view = (abs(y_axis.convert_to_fraction(line) - 0.5) < 0.5).any()
        right.add_line(grid, line, label="now" if is_in_view else "now: off the scale")
        if rate >= loss.max_rate:
            verdict = "Diverged: each step overshoots by more than the last."
            verdict += f" The loss grew so large that the run ended at step {step}." * has_stopped
        elif rate > loss.max_rate / 2:
            verdict = "Stable, but overshooting across the valley at every step."
        else:
            verdict = "Stable, with no overshoot."
        return (
            f"Step {step}: {loss.symbol}₀ = {format_value(weights[0])}, "
            f"{loss.symbol}₁ = {format_value(weights[1])}, "
            f"loss = {format_value(run.loss[step])}. "
            f"The least possible loss is {format_value(loss.min_loss)}.\n"
            f"Rates below {format_value(loss.max_rate, 4)} are stable. {verdict}"
        )

    description = (
        "Left, the path of gradient descent over the contours of the loss. "
        "Middle, the loss at each step. Right, the current line beside the best one."
    )
    return Explorer(
        "descent",
        Picture(description, left, middle, right),
        draw,
        hint="Drag the start across the contours, or the dot along the loss curve.",
        rate=rate_slider,
        step=step_slider,
        play=Player(step_slider),
        start=start_variable,
    )
