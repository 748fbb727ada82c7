"""The correct digits of four ways to fit, measured against exact arithmetic."""

import warnings
from functools import cache
from typing import Any

import numpy as np

from polylab._utils.arrays import Array
from polylab.data.dataset import Dataset
from polylab.data.synthetic import make_data
from polylab.explore.axis import Axis, create_count_axis, create_x_axis, create_y_axis
from polylab.explore.controls import IntegerSlider
from polylab.explore.inputs import choose_data, find_max_degree, select_rows
from polylab.explore.picture import Panel, Picture
from polylab.explore.shared.offsets import MAX_DEGREE, create_offset_slider, describe_x
from polylab.explore.widget import Explorer, InvalidSettingsError
from polylab.fitting.least_squares import fit
from polylab.plot import style
from polylab.plot.axes import compute_limits, convert_to_coordinates

MAX_DIGITS = 15  # about all that a float holds
MAX_ROW_COUNT = 60  # exact arithmetic is slow
LINE_WIDTHS = (6, 4.5, 3, 1.8)  # so that curves which agree all show

# Each takes x, y and a degree, and returns the fitted curve as a function.
METHODS: dict[str, Any] = {
    "normal equation": lambda x, y, degree: fit(x, y, degree, method="normal"),
    "np.polyfit": lambda x, y, degree: np.poly1d(np.polyfit(x, y, degree)),
    "Polynomial.fit": np.polynomial.Polynomial.fit,
    "lab.fit": fit,
}


def referee(data: Dataset | None = None) -> Explorer:
    """Judge four ways to fit against exact arithmetic, as x moves away from 0.

    Left, each method's curve and the exact one. Right, the correct digits (0 to 15) in each
    method's fitted values, at every degree. The example has x = offset + 0, 1, ..., 35, so the
    offset 1,990 makes calendar years.

    Parameters
    ----------
    data : Dataset, optional
        Up to 60 of its rows are used. The offset is added to its x, so 0 leaves them as they are.

    Returns
    -------
    Explorer
        Its controls are ``degree`` and ``offset``.

    Raises
    ------
    TypeError
        If `data` is not a Dataset.
    ValueError
        If `data` has several predictors, or fewer than 2 different x.

    Examples
    --------
    >>> import polylab as lab
    >>> lab.explore.referee(lab.datasets.census()).readout.splitlines()[0]
    'Degree 6, for x from 1,790 to 2,000.'
    """
    years = np.arange(36.0)
    noise = make_data([0], x=years, noise=0.1, rng=0).y
    data = choose_data(data, Dataset(years, np.cos(years / 4) + noise))
    rows = data.take(select_rows(data, MAX_ROW_COUNT))
    x, y, max_degree = convert_to_coordinates(rows.x), rows.y, find_max_degree(rows, MAX_DEGREE)
    grid = np.linspace(x.min(), x.max(), 130)

    x_axis = create_x_axis(rows)
    x_axis = Axis(f"{rows.x_label}, before the offset", x_axis.limits, x_axis.scale)
    left = Panel(x_axis, create_y_axis(rows, margin=0.25))
    left.add_points(x, y)
    digit_axis = Axis("correct digits", compute_limits([0, MAX_DIGITS]))
    right = Panel(create_count_axis("degree d", max_degree), digit_axis)
    slider = IntegerSlider("degree d", 0, max_degree, 6)

    def evaluate_degrees(method: Any, x: Array, targets: Array) -> Array:
        """A row of predictions at `targets` for each degree, with NaN where `method` fails."""
        predictions = np.full((max_degree + 1, len(targets)), np.nan)
        with warnings.catch_warnings(action="ignore"):  # the picture is the warning
            for degree in range(max_degree + 1):
                try:
                    predictions[degree] = method(x, y, degree)(targets)
                except ValueError:
                    continue
        return predictions

    @cache
    def evaluate_exactly(rounded_x: tuple[float, ...]) -> Array:
        """Cached by x − offset, since an exact fit does not depend on an exactly added offset."""
        return evaluate_degrees(
            lambda *arguments: fit(*arguments, method="exact"),
            np.array(rounded_x),
            np.append(rounded_x, grid),
        )

    @cache
    def compare_methods(offset: float) -> tuple[Array, dict[str, Array], dict[str, Array]]:
        """The exact curves, each method's curves, and its correct digits, all by degree."""
        exact = evaluate_exactly(tuple((x + offset) - offset))
        curves, digits = {}, {}
        for name, method in METHODS.items():
            predictions = evaluate_degrees(method, x + offset, np.append(x, grid) + offset)
            errors = abs(predictions - exact)[:, : len(x)].max(axis=1) / (abs(y).max() or 1)
            digits[name] = np.log10(1 / np.nan_to_num(errors, nan=1).clip(10.0**-MAX_DIGITS, 1))
            curves[name] = predictions[:, len(x) :]
        return exact[:, len(x) :], curves, digits

    def draw(degree: int, offset: float) -> str:
        exact, curves, digits = compare_methods(offset)
        right.add_series(np.arange(max_degree + 1), digits)
        right.add_cursor(slider, "this degree", style.GREY)
        if np.isnan(exact[degree]).any():
            raise InvalidSettingsError(
                f"With an offset of {offset:,}, too few x differ as floats to fit degree {degree}."
            )
        for name, colour, width in zip(METHODS, style.assign_colours(METHODS), LINE_WIDTHS):
            left.add_line(grid, curves[name][degree], colour, name, width=width)
        left.add_true_curve(grid, exact[degree], "exact fit")
        results = [f"{name} {values[degree]:.0f}" for name, values in digits.items()]
        return (
            f"Degree {degree}, for {describe_x(x + offset, data)}.\n"
            f"Correct digits:  {',  '.join(results)}."
        )

    description = "Left, four methods' curves and the exact one. Right, correct digits by degree."
    return Explorer(
        "referee",
        Picture(description, left, right),
        draw,
        hint="Drag the dashed line to change the degree.",
        degree=slider,
        offset=create_offset_slider(),
    )
