"""Gradient descent with momentum, against plain descent."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from polylab._utils.arrays import Array
from polylab._utils.formatting import format_count
from polylab.data.dataset import Dataset
from polylab.data.synthetic import make_data
from polylab.explore.axis import Axis, create_count_axis
from polylab.explore.controls import RealSlider, Variable
from polylab.explore.formatting import format_value
from polylab.explore.inputs import choose_data
from polylab.explore.picture import Panel, Picture
from polylab.explore.shared.line_loss import LineLoss, add_path
from polylab.explore.widget import Explorer
from polylab.plot import style

SHOWN_STEP_COUNT, MAX_STEP_COUNT = 200, 1000
GOAL = 1e-6  # the loss above its minimum, as a share of that at the start
ORIGIN = (0.0, 0.0)


class Run(NamedTuple):
    path: Array
    shares: Array
    outcome: str


def momentum(data: Dataset | None = None) -> Explorer:
    """Race momentum against plain descent at its best rate, from a start that you can drag.

    Left, both paths over the contours. Right, the share of the loss that is still to lose. The
    readout counts the steps to a millionth, and gives κ, the stable limit and the tuned η and β.
    The example has κ ≈ 36, where the habitual β = 0.9 gains nothing and the tuned β is 0.51.

    Parameters
    ----------
    data : Dataset, optional
        If its x is far from 0, the weights are θ, for standardised x.

    Returns
    -------
    Explorer
        Its controls are ``rate``, ``momentum`` and ``start``, a pair of weights.

    Raises
    ------
    TypeError
        If `data` is not a Dataset.
    ValueError
        If `data` has several predictors, or fewer than 2 different x.

    Examples
    --------
    >>> import polylab as lab
    >>> "β = 0.51" in lab.explore.momentum().readout
    True
    """
    data = choose_data(data, make_data([4, -0.8], x=np.linspace(0.5, 3, 30), noise=0.3, rng=1))
    loss = LineLoss(data)
    root_condition = np.sqrt(loss.condition)
    plain_rate = 2 / (loss.max_curvature + loss.min_curvature)
    tuned_rate = 4 / (np.sqrt(loss.max_curvature) + np.sqrt(loss.min_curvature)) ** 2
    tuned_momentum = ((root_condition - 1) / (root_condition + 1)) ** 2

    @lru_cache(maxsize=3)
    def run_to_goal(rate: float, momentum: float, start: tuple[float, ...]) -> Run:
        path = loss.run_descent(rate, MAX_STEP_COUNT, momentum, start).path
        excess = loss.compute_excess(path.T)
        # A start at the minimum leaves only rounding error, which must not count as loss.
        shares = excess / (max(excess[0], loss.target_excess / GOAL) or 1)
        # Momentum oscillates and may cross the goal by chance, so count until it stays below.
        step_count = int(np.flatnonzero(shares > GOAL).max(initial=-1)) + 1
        if rate >= (1 + momentum) * loss.max_rate:
            outcome = "diverged"
        elif step_count < len(path):
            outcome = format_count(step_count, "step")
        else:
            outcome = f"over {MAX_STEP_COUNT:,} steps"
        return Run(path[: SHOWN_STEP_COUNT + 1], shares[: SHOWN_STEP_COUNT + 1], outcome)

    tuned_path = run_to_goal(tuned_rate, tuned_momentum, ORIGIN).path
    paths = [run_to_goal(plain_rate, 0, ORIGIN).path, tuned_path, 1.5 * tuned_path[[0, -1]]]
    left = loss.create_contour_panel(paths, aspect=1.45)
    share_axis = Axis("share of loss still to lose", (GOAL / 1000, 100), "log")
    right = Panel(create_count_axis("step", SHOWN_STEP_COUNT), share_axis)
    right.add_horizontal_line(GOAL, "goal")
    start_variable = Variable(ORIGIN)

    def draw(rate: float, momentum: float, start: tuple[float, ...]) -> str:
        start = tuple(start)
        plain, chosen = run_to_goal(plain_rate, 0, start), run_to_goal(rate, momentum, start)
        tuned = run_to_goal(tuned_rate, tuned_momentum, start)
        for run, colour, label in ((plain, style.BLUE, "plain"), (chosen, style.MODEL, "momentum")):
            add_path(left, run.path, colour, label)
            right.add_line(np.arange(len(run.shares)), run.shares, colour, label, width=1.6)
        loss.add_endpoints(left, start_variable)
        return (
            f"To reach the goal: momentum, {chosen.outcome}; plain descent at its best rate "
            f"({format_value(plain_rate)}), {plain.outcome}.\n"
            f"With this β, rates below {format_value((1 + momentum) * loss.max_rate)} are stable. "
            f"κ = {format_value(loss.condition)} and √κ = {format_value(root_condition)}. "
            f"Tuned: η = {format_value(tuned_rate)} and β = {tuned_momentum:.2f} "
            f"take {tuned.outcome}."
        )

    description = (
        "Left, the paths of plain descent and of momentum over the contours of the loss. "
        "Right, the share of the loss that each has still to lose, by step."
    )
    return Explorer(
        "momentum",
        Picture(description, left, right),
        draw,
        hint="Drag the start across the contours.",
        rate=loss.create_rate_slider(2.1, plain_rate),
        momentum=RealSlider("momentum β", 0, 0.99, 0.9, step_count=90),
        start=start_variable,
    )
