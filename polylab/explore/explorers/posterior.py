"""Bayesian polynomial regression, as the points arrive one at a time."""

from functools import partial
from typing import NamedTuple

import numpy as np

from polylab._utils.arrays import Array
from polylab._utils.formatting import format_count
from polylab.data.dataset import Dataset
from polylab.explore.axis import Axis, create_count_axis, create_x_axis, create_y_axis
from polylab.explore.controls import IntegerSlider, LogSlider, SampleButton, Variable, round_down
from polylab.explore.formatting import format_value
from polylab.explore.inputs import choose_data, compute_y_scale, select_rows
from polylab.explore.picture import Panel, Picture
from polylab.explore.widget import Explorer
from polylab.fitting.polynomial.bases import make_basis
from polylab.plot import style
from polylab.plot.axes import convert_to_coordinates

type Points = tuple[tuple[float, float], ...]

MAX_DEGREE = 9
MAX_ROW_COUNT = 100
CURVE_COUNT = 12
NORMAL_QUANTILE = 1.959963984540054  # leaves 2.5% above it


def posterior(data: Dataset | None = None) -> Explorer:
    """Add points, and watch the curves drawn from the posterior close in on them.

    Left, curves drawn from the posterior, its mean, and the 95% predictive band. Right, the
    probability of each degree, from its evidence and equal prior odds. Each weight of the Chebyshev
    basis has a normal prior with mean 0 and standard deviation τ, and the noise σ is taken as
    known. The example is 40 points from sin(πx), with σ = 0.3.

    Parameters
    ----------
    data : Dataset, optional
        Up to 100 of its rows, evenly spaced in order of x, are revealed in a random order. The
        prior is then centred on their mean y.

    Returns
    -------
    Explorer
        Its controls are ``row_count``, ``degree``, ``prior_sd``, ``noise``, ``new_sample``, which
        draws other curves, and ``added_points``, a tuple of (x, y).

    Raises
    ------
    TypeError
        If `data` is not a Dataset.
    ValueError
        If `data` has several predictors, or fewer than 2 different x.

    Examples
    --------
    >>> import polylab as lab
    >>> explorer = lab.explore.posterior()
    >>> explorer.controls["row_count"].value = 40
    >>> "most probable degree is 3" in explorer.readout
    True
    """
    is_example, rng = data is None, np.random.default_rng(1)
    example_x = np.linspace(-1, 1, 40)
    data = choose_data(data, Dataset(example_x, rng.normal(np.sin(np.pi * example_x), 0.3)))
    data = data.take(rng.permutation(select_rows(data, MAX_ROW_COUNT)))
    x = convert_to_coordinates(data.x)
    centre = 0.0 if is_example else float(data.y.mean())
    unit = 1.0 if is_example else round_down(compute_y_scale(data.y))
    added = Variable(())

    def replace_point(index: int, *position: float) -> None:
        """Remove the added point at `index`, and put `position` there if one is given."""
        replacement = [position] if position else []
        added.value = (*added.value[:index], *replacement, *added.value[index + 1 :])

    left = Panel(create_x_axis(data), create_y_axis(data, margin=0.5), 1.85)
    left.on_click = lambda *position: replace_point(len(added.value), *position)
    right = Panel(create_count_axis("degree d", MAX_DEGREE), Axis("probability", (0, 1.1)), 1.05)
    basis, grid = make_basis("chebyshev", x), np.linspace(*left.x_axis.limits, 120)
    grid_columns = basis.build_design_matrix(grid, MAX_DEGREE)
    degree_slider, sample_button = IntegerSlider("degree d", 0, MAX_DEGREE, 5), SampleButton()
    sample_button.description = "New curves"  # the data stay the same

    def draw(
        row_count: int,
        degree: int,
        prior_sd: float,
        noise: float,
        new_sample: int,
        added_points: Points,
    ) -> str:
        added_x, added_y = np.reshape(added_points, (-1, 2)).T
        seen_x, seen_y = np.append(x[:row_count], added_x), np.append(data.y[:row_count], added_y)
        columns = basis.build_design_matrix(seen_x, MAX_DEGREE)
        result = compute_posterior(columns, seen_y - centre, noise, prior_sd, degree)
        mean = centre + grid_columns[:, : degree + 1] @ result.mean
        factor = grid_columns[:, : degree + 1] @ result.factor
        half_width = NORMAL_QUANTILE * np.hypot(np.linalg.norm(factor, axis=1), noise)
        draws = np.random.default_rng(new_sample).normal(size=(MAX_DEGREE + 1, CURVE_COUNT))
        curves = mean + (factor @ draws[: degree + 1]).T
        band = mean - half_width, mean + half_width
        left.add_band(grid, *band, style.MODEL, "95% predictive band", opacity=0.12)
        left.add_line(grid, curves, style.GREY, "drawn curves", width=1, opacity=0.7)
        left.add_line(grid, mean, label="mean")
        if row_count:
            left.add_points(x[:row_count], data.y[:row_count], label="data", opacity=1)
        if added_points:
            left.add_marker(added_x, added_y, style.PINK, "your points", shape="diamond")
        for index, position in enumerate(added_points):
            edit = partial(replace_point, index)
            left.add_handle(f"point {index + 1}", *position, on_drag=edit, on_remove=edit)

        odds = np.exp(result.log_evidences - result.log_evidences.max())
        probabilities = odds / odds.sum()
        right.add_line(range(MAX_DEGREE + 1), probabilities, style.GREEN, "given the data", size=7)
        right.add_cursor(degree_slider, "degree shown")
        if not len(seen_x):
            return "With no points, the curves come from the prior, and no degree is favoured."
        return (
            f"After {format_count(len(seen_x), 'point')}, degree {degree} has log evidence "
            f"{format_value(result.log_evidences[degree])} and probability "
            f"{probabilities[degree]:.0%}. The most probable degree is {probabilities.argmax()}.\n"
            f"The mean is a ridge fit on all weights, with λ = σ²/τ² = "
            f"{format_value((noise / prior_sd) ** 2)}."
        )

    description = (
        "Left, curves drawn from the posterior, which agree near the points and spread out "
        "elsewhere. Right, the probability of each degree."
    )
    return Explorer(
        "posterior",
        Picture(description, left, right),
        draw,
        hint="Click to add a point of your own. Drag it, or double-click to remove it.",
        row_count=IntegerSlider("points seen", 0, len(data), 4),
        degree=degree_slider,
        prior_sd=LogSlider("prior τ", unit / 100, 100 * unit, unit),
        noise=LogSlider("noise σ", unit / 100, 10 * unit, 0.3 * unit),
        new_sample=sample_button,
        added_points=added,
    )


class Posterior(NamedTuple):
    mean: Array
    factor: Array  # the covariance of the weights is factor @ factor.T
    log_evidences: Array  # for each degree that the columns allow


def compute_posterior(
    columns: Array, y: Array, noise: float, prior_sd: float, degree: int
) -> Posterior:
    """One QR factorisation serves every degree, since its leading blocks are the lower degrees'."""
    size = columns.shape[1]
    # The prior acts as one more row for each weight, which measures it as 0 ± prior_sd.
    prior_rows = np.diag([*[1 / prior_sd] * size, 0])
    triangle = np.linalg.qr(np.vstack([np.column_stack([columns, y]) / noise, prior_rows]), "r")
    residual_sums = np.cumsum(triangle[:0:-1, -1] ** 2)[::-1]
    log_shrinkages = np.cumsum(np.log(prior_sd * abs(triangle.diagonal()[:-1])))
    log_evidences = (
        -len(y) * np.log(noise * np.sqrt(2 * np.pi)) - residual_sums / 2 - log_shrinkages
    )
    factor = np.linalg.inv(triangle[: degree + 1, : degree + 1])
    return Posterior(factor @ triangle[: degree + 1, -1], factor, log_evidences)
