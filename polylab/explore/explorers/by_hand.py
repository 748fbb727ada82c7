"""Fitting a curve by hand."""

from functools import partial
from typing import Any

import numpy as np

from polylab._utils.arrays import Array
from polylab._utils.formatting import format_r_squared
from polylab.data.dataset import Dataset
from polylab.data.synthetic import make_data
from polylab.explore.axis import Axis, create_x_axis, create_y_axis
from polylab.explore.controls import RealSlider
from polylab.explore.formatting import (
    format_coordinate,
    format_polynomial,
    format_power,
    format_value,
)
from polylab.explore.inputs import choose_data, compute_y_scale, find_max_degree, select_rows
from polylab.explore.picture import Panel, Picture
from polylab.explore.widget import Explorer
from polylab.fitting.descent.quadratic_loss import QuadraticLoss
from polylab.fitting.polynomial.bases import ScaledBasis
from polylab.plot import style
from polylab.plot.axes import compute_log_limits, convert_to_coordinates
from polylab.plot.style import format_script

MAX_RESIDUAL_COUNT = 200  # more segments would merge; the loss still uses every row
FRACTIONS = np.linspace(0, 1, 101)
POSITION_AXIS = Axis(
    "position of the slider", (-0.03, 1.03), ticks=[(0, "left"), (0.5, "middle"), (1, "right")]
)


def by_hand(data: Dataset | None = None) -> Explorer:
    """Fit a parabola by hand: drag the curve, or move a slider for each weight.

    Left, your curve and its residuals. Right, the loss along each slider while the others stay
    fixed, with a dot to drag where it is now, and the least possible loss dotted. The example is
    40 points around 2 + 0.5x − 0.2x².

    Parameters
    ----------
    data : Dataset, optional
        If its x is far from 0, the weights are θ, for the standardised z of the readout.

    Returns
    -------
    Explorer
        Its controls are ``w0``, ``w1`` and so on, one for each weight.

    Raises
    ------
    TypeError
        If `data` is not a Dataset.
    ValueError
        If `data` has several predictors, or fewer than 2 different x.

    Examples
    --------
    >>> import polylab as lab
    >>> explorer = lab.explore.by_hand()
    >>> explorer.controls["w2"].value = -0.2
    >>> explorer.readout.splitlines()[0]
    'Your curve: y = −0.2 x²'
    """
    data = choose_data(data, make_data([2, 0.5, -0.2], n=40, x_range=(-5, 5), noise=0.5, rng=4))
    x, y = convert_to_coordinates(data.x), data.y
    degree = find_max_degree(data, 2 if data.coef is None else min(len(data.coef) - 1, 4))
    basis, definition = _choose_basis(x, is_date=data.x.dtype.kind == "M")
    symbol, variable = ("θ", "z") if definition else ("w", "x")
    loss = QuadraticLoss(basis, x, y, degree)
    column_sizes = np.sqrt(loss.hessian.diagonal() / 2)  # the root mean square of each column
    best = np.linalg.lstsq(loss.R / column_sizes, loss.target)[0] / column_sizes

    names = [symbol + format_script(power) for power in range(degree + 1)]
    starts = np.zeros(degree + 1)
    starts[0] = y.mean() if abs(y.mean()) > 3 * compute_y_scale(y) else 0
    radii = np.maximum(2 * abs(best - starts), 2 * compute_y_scale(y) / column_sizes)
    labels = [f"{name} (times {format_power(variable, j) or 1})" for j, name in enumerate(names)]
    sliders = [
        RealSlider(label, start - radius, start + radius, start, step_count=150)
        for label, start, radius in zip(labels, starts, radii)
    ]
    lows, highs = np.array([(slider.min, slider.max) for slider in sliders]).T

    left = Panel(create_x_axis(data), create_y_axis(data, margin=0.3))
    left.add_points(x, y, label="data")
    max_loss = np.sum((radii * column_sizes) ** 2)
    loss_limits = compute_log_limits([max(loss.min_loss, 1e-5 * max_loss), 2 * max_loss])
    right = Panel(POSITION_AXIS, Axis("loss (MSE)", loss_limits, "log"))
    right.add_horizontal_line(loss.min_loss, "least possible")

    rows, variance = select_rows(data, MAX_RESIDUAL_COUNT), np.var(y)
    grid = np.linspace(x.min(), x.max(), 200)
    nodes = x.min() + np.ptp(x) * (np.linspace(0.1, 0.9, degree + 1) if degree else np.array([0.5]))
    row_design, grid_design, node_design = (
        basis.build_design_matrix(values, degree) for values in (x[rows], grid, nodes)
    )
    # Column j changes the weights so that the curve rises by 1 at node j and stays at the others.
    node_directions = np.linalg.inv(node_design)

    def move_node(weights: Array, index: int, _: float, height: float) -> None:
        change = (height - node_design[index] @ weights) * node_directions[:, index]
        # Stop where the first slider reaches its end, or the other nodes would move.
        is_moved = abs(change) > 1e-9 * (highs - lows)
        shares = (np.where(change > 0, highs, lows) - weights)[is_moved] / change[is_moved]
        for slider, weight in zip(sliders, weights + shares.min(initial=1) * change):
            slider.value = round(weight, slider.decimals + 1)

    def move_dot(slider: RealSlider, fraction: float, _: float) -> None:
        slider.drag_to(slider.min + fraction * (slider.max - slider.min))

    def draw(**values: float) -> str:
        weights = np.array(list(values.values()))
        error = loss.min_loss + loss.compute_excess(weights[:, None])[0]
        left.add_segments(x[rows], y[rows], row_design @ weights, label="residuals")
        left.add_line(grid, grid_design @ weights, label="your curve")
        left.add_marker(nodes, node_design @ weights, size=9, is_data=False)
        for j, colour in enumerate(style.assign_colours(names, [style.MODEL])):
            on_drag = partial(move_node, weights, j)
            height = node_design[j] @ weights
            left.add_handle(f"curve point {j + 1}", nodes[j], height, "y", on_drag=on_drag)
            candidates = np.tile(weights[:, None], len(FRACTIONS))
            candidates[j] = lows[j] + FRACTIONS * (highs[j] - lows[j])
            losses = loss.min_loss + loss.compute_excess(candidates)
            right.add_line(FRACTIONS, losses, colour, names[j], width=2)
            dot = float((weights[j] - lows[j]) / (highs[j] - lows[j])), error
            # Each dot is smaller than the last, so that all show when they coincide.
            right.add_marker(*dot, colour, size=8 + 5 * (degree - j), is_data=False)
            on_drag = partial(move_dot, sliders[j])
            right.add_handle(names[j], *dot, "x", on_drag=on_drag, is_tab_stop=False)
        r2 = 1 - error / variance if variance else np.nan
        return (
            f"Your curve: {format_polynomial(weights, variable)}{definition}\n"
            f"Your loss (MSE) = {format_value(error)}, with R² = {format_r_squared(r2, 3)}. "
            f"The least possible loss is {format_value(loss.min_loss)}."
        )

    controls: dict[str, Any] = {f"w{power}": slider for power, slider in enumerate(sliders)}
    description = "Left, points and a curve set by hand. Right, the loss along each weight."
    return Explorer(
        "by_hand",
        Picture(description, left, right),
        draw,
        hint="Drag the curve by its rings, or a dot along its loss curve.",
        **controls,
    )


def _choose_basis(x: Array, is_date: bool) -> tuple[ScaledBasis, str]:
    """Raw powers for x around 0, or else powers of z with the text that defines z exactly."""
    if abs(x.mean()) < x.std() and not is_date:
        return ScaledBasis("raw", 0.0, 1.0), ""
    unit, unit_days = "", 1.0
    if is_date:
        units = {" days": 1.0, " minutes": 1 / 1440, " seconds": 1 / 86_400}
        unit, unit_days = next(
            ((name, days) for name, days in units.items() if x.std() >= 3 * days),
            (" milliseconds", 1 / 86_400e3),
        )
    width = float(f"{x.std() / unit_days:.3g}")
    resolution = unit_days if is_date else 10 ** np.floor(np.log10(width) - 2)
    centre = round(x.mean() / resolution) * resolution
    sign, shown_centre = ("−", centre) if centre > 0 or is_date else ("+", -centre)
    centre_text = format_coordinate(shown_centre, resolution, is_date)
    definition = f", where z = (x {sign} {centre_text}) / {width:,g}{unit}"
    return ScaledBasis("standard", centre, width * unit_days), definition
