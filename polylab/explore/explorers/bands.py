"""The coverage of confidence and prediction bands."""

import numpy as np

from polylab._utils.arrays import Array
from polylab.data.dataset import Dataset
from polylab.explore.axis import Axis
from polylab.explore.controls import IntegerSlider, OptionSlider, SampleButton
from polylab.explore.picture import Panel, Picture
from polylab.explore.shared.simulation import (
    GRID_SIZE,
    MAX_POINT_COUNT,
    SAMPLE_COUNT,
    build_orthonormal_columns,
    choose_population,
    draw_unit_noise,
)
from polylab.explore.widget import Explorer
from polylab.fitting.least_squares import fit
from polylab.plot import style
from polylab.plot.fits import BANDS

NOISE_RATIOS = {"even": 1} | {f"{ratio}× at right": ratio for ratio in (2, 3, 5, 10, 20)}


def bands(data: Dataset | None = None) -> Explorer:
    """Check that a band covers as often as it promises, and find out when it does not.

    Left, one sample with its fit, both bands and the true curve. Right, at each x, how often in
    1,000 samples the confidence band held the truth, and the prediction band a new point. The
    readout adds how often the whole true curve was inside. The example's true curve is a cubic,
    and uneven noise grows from left to right.

    Parameters
    ----------
    data : Dataset, optional
        It gives the true curve and the noise.

    Returns
    -------
    Explorer
        Its controls are ``points``, ``degree``, ``level``, ``uneven`` and ``new_sample``.

    Raises
    ------
    TypeError
        If `data` is not a Dataset.
    ValueError
        If `data` has several predictors, or fewer than 4 different x.

    Examples
    --------
    >>> import polylab as lab
    >>> lab.explore.bands().readout[:38]
    'The 95% confidence band held the truth'
    """
    population = choose_population(data, [0, -1.5, 0.5, 2.5])
    grid, true_y = population.evaluate_evenly(GRID_SIZE)
    left = population.create_panel(margin=5)
    right = Panel(left.x_axis, Axis("coverage (% of samples)", (-2, 102)))
    level_slider = IntegerSlider("level (%)", 50, 99, 95)

    def compute_sigmas(count: int, ratio: float) -> Array:
        """A column of noise levels that grow by `ratio`, with the population's mean square."""
        shape = ratio ** np.linspace(0, 1, count)[:, None]
        return np.asarray(population.noise * shape / np.sqrt(np.mean(shape**2)))

    def draw(points: int, degree: int, level: int, uneven: float, new_sample: int) -> str:
        x, y = population.evaluate_evenly(points)
        training_noise, test_noise = draw_unit_noise(new_sample)
        samples = y[:, None] + compute_sigmas(points, uneven) * training_noise[:points]
        columns, grid_columns = build_orthonormal_columns(x, grid, degree)
        weights = columns.T @ samples
        curve_errors = grid_columns @ weights - true_y[:, None]
        point_errors = curve_errors - compute_sigmas(GRID_SIZE, uneven) * test_noise
        residual_norms = np.linalg.norm(samples - columns @ weights, axis=0)

        model, is_covered = fit(x, samples[:, 0], degree), {}
        for kind, errors, colour in (
            ("mean", curve_errors, style.MODEL),
            ("prediction", point_errors, style.GREEN),
        ):
            name, opacity = BANDS[kind]
            low, high = model.interval(grid, level / 100, kind)
            left.add_band(grid, low, high, style.MODEL, f"{name} band", opacity=opacity)
            # All samples share their x, so their bands differ only by their residual norms.
            half_widths = np.outer((high - low) / 2, residual_norms / residual_norms[0])
            is_covered[kind] = abs(errors) <= half_widths
            right.add_line(grid, 100 * is_covered[kind].mean(axis=1), colour, name)
        left.add_points(x, samples[:, 0])
        left.add_line(grid, model(grid), label="fit")
        left.add_true_curve(grid, true_y)
        right.add_horizontal_line(level, "promised")
        right.add_marker(grid[GRID_SIZE // 2], level, style.BLACK, size=8, is_data=False)
        right.add_handle("promised", grid[GRID_SIZE // 2], level_slider, "y", is_tab_stop=False)
        curve, point = is_covered["mean"].mean(axis=1), is_covered["prediction"].mean(axis=1)
        return (
            f"The {level}% confidence band held the truth {curve.mean():.0%} of the time "
            f"({curve.min():.0%} at the worst x), and all of the true curve in "
            f"{is_covered['mean'].all(axis=0).mean():.0%} of {SAMPLE_COUNT:,} samples.\n"
            f"The prediction band held a new point {point.mean():.0%} of the time "
            f"({point.min():.0%} at the worst x)."
        )

    description = "Left, a fit with both bands. Right, how often each band covers, along x."
    return Explorer(
        "bands",
        Picture(description, left, right),
        draw,
        hint="Drag the dotted line to change the level.",
        points=IntegerSlider("points n", 10, MAX_POINT_COUNT, 30),
        degree=IntegerSlider("degree d", 0, 8, 3),
        level=level_slider,
        uneven=OptionSlider("uneven noise", NOISE_RATIOS),
        new_sample=SampleButton(),
    )
