"""The condition number of the design matrix, and what it costs."""

import numpy as np

from polylab._utils.arrays import Array
from polylab.data.dataset import Dataset
from polylab.explore.axis import Axis, create_count_axis
from polylab.explore.controls import IntegerSlider, Menu, OptionSlider
from polylab.explore.inputs import choose_data, find_max_degree, select_rows
from polylab.explore.picture import Panel, Picture
from polylab.explore.shared.offsets import MAX_DEGREE, create_offset_slider, describe_x
from polylab.explore.widget import Explorer
from polylab.fitting.polynomial.bases import make_basis
from polylab.plot import style
from polylab.plot.axes import convert_to_coordinates

MAX_CONDITION = 1e30  # floats cannot measure a condition number above this
MAX_ROW_COUNT = 200
OUTLIERS = {"none": 1} | {f"{multiple}× range": multiple for multiple in (2, 5, 10, 100)}
BASES = {"raw powers of x": "raw", "powers of standardised z": "standard", "Chebyshev": "chebyshev"}


def conditioning(data: Dataset | None = None) -> Explorer:
    """See the columns of X grow alike, and what that costs.

    Left, each column scaled to a largest entry of 1. Right, the condition number κ of XᵀX at every
    degree: with its columns scaled, which predicts the digits that the normal equation loses, and
    as it is, which predicts the steps of gradient descent. The example has 50 x spread from the
    offset to the offset + 10; the outlier moves the last one out to a multiple of that range.

    Parameters
    ----------
    data : Dataset, optional
        Up to 200 of its x are used. The offset is added to them, so 0 leaves them as they are.

    Returns
    -------
    Explorer
        Its controls are ``degree``, ``offset``, ``outlier`` and ``basis``.

    Raises
    ------
    TypeError
        If `data` is not a Dataset.
    ValueError
        If `data` has several predictors, or fewer than 3 different x.

    Examples
    --------
    >>> import polylab as lab
    >>> "loses all 16 digits" in lab.explore.conditioning(lab.datasets.census()).readout
    True
    """
    data = choose_data(data, Dataset(np.linspace(0, 10, 50), np.zeros(50)), min_distinct_count=3)
    rows = data.take(select_rows(data, MAX_ROW_COUNT))
    original_x, max_degree = convert_to_coordinates(rows.x), find_max_degree(rows, MAX_DEGREE)
    indices = np.arange(len(rows))

    row_axis = create_count_axis("row of X, in order of x", len(rows) - 1)
    left = Panel(row_axis, Axis("column, scaled", (-1.1, 1.1)))
    condition_axis = Axis("condition number κ of XᵀX", (0.2, MAX_CONDITION / 10), "log")
    right = Panel(create_count_axis("degree d", max_degree), condition_axis)
    right.add_horizontal_line(1e16, "no digits left", style.GREY)
    slider = IntegerSlider("degree d", 0, max_degree, 5)

    def draw(degree: int, offset: float, outlier: float, basis: str) -> str:
        x = original_x + offset
        x[-1] += (outlier - 1) * np.ptp(original_x)
        design = make_basis(basis, x).build_design_matrix(x, max_degree)
        columns = design / np.maximum(abs(design).max(axis=0), np.finfo(float).tiny)
        scaled, unscaled = (
            compute_condition_numbers(columns, True),
            compute_condition_numbers(design),
        )
        left.add_line(indices, columns.T[:degree], style.SKY_BLUE, "lower columns", width=1.5)
        left.add_line(indices, columns[:, degree], label="column d")
        right.add_series(np.arange(len(scaled)), {"as it is": unscaled, "columns scaled": scaled})
        right.add_cursor(slider, "this degree", style.GREY)

        lost_digits = np.log10(scaled[degree])
        cost = "all 16" if lost_digits > 15.5 else f"about {lost_digits:z.0f} of its 16"
        # At the best rate, each step shrinks the error by (κ − 1)/(κ + 1), or about e^(−2/κ).
        condition = max(unscaled[degree], 1 + 1e-9)
        step_count = np.ceil(np.log(1000) / (2 * np.arctanh(1 / condition)))
        return (
            f"For {describe_x(x, data)}.\n"
            f"Columns scaled: κ is {_format_size(scaled[degree])}, so the normal equation loses "
            f"{cost} digits.\nAs it is: κ is {_format_size(condition)}, so to cut its error "
            f"1,000-fold, gradient descent needs {_format_size(step_count)} "
            f"step{'s' * bool(step_count > 1)}."
        )

    description = "Left, the columns of the design matrix. Right, its condition number by degree."
    return Explorer(
        "conditioning",
        Picture(description, left, right),
        draw,
        hint="Drag the dashed line to change the degree.",
        degree=slider,
        offset=create_offset_slider(),
        outlier=OptionSlider("one far outlier", OUTLIERS),
        basis=Menu("basis", BASES),
    )


def compute_condition_numbers(design: Array, normalise_columns: bool = False) -> Array:
    """κ of XᵀX at each degree. Forming XᵀX would lose the very digits that this measures."""
    triangle = np.linalg.qr(design).R
    if normalise_columns:
        norms = np.linalg.norm(triangle, axis=0)
        triangle = triangle / np.where(norms > 0, norms, 1)
    ratios = [np.linalg.cond(triangle[:size, :size]) for size in range(1, len(triangle) + 1)]
    return np.minimum(np.array(ratios), np.sqrt(MAX_CONDITION)) ** 2


def _format_size(value: float) -> str:
    if value >= 0.99 * MAX_CONDITION:
        return f"over {MAX_CONDITION:g}"
    rounded = float(f"{value:.3g}")
    return f"about {rounded:.2e}" if rounded >= 1e6 else f"about {rounded:,g}"
