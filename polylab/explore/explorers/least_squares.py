"""The pull of one outlier on a least-squares fit."""

import numpy as np

from polylab._utils.formatting import format_r_squared
from polylab.data.dataset import Dataset
from polylab.data.synthetic import make_data
from polylab.explore.axis import Axis, create_x_axis
from polylab.explore.controls import IntegerSlider, RealSlider
from polylab.explore.formatting import format_fit, format_value
from polylab.explore.inputs import choose_data, compute_y_scale, find_max_degree
from polylab.explore.picture import Panel, Picture
from polylab.explore.shared.validation import fit_each_degree
from polylab.explore.widget import Explorer, convert_value_errors
from polylab.fitting.least_squares import fit
from polylab.fitting.polynomial.bases import make_basis
from polylab.plot import style
from polylab.plot.axes import compute_limits, convert_to_coordinates
from polylab.plot.inputs import evaluate_model


def least_squares(data: Dataset | None = None) -> Explorer:
    """Drag one extra point, and watch the best curve follow it.

    Left, the fit with and without the outlier, and its residuals. Right, the residuals alone. The
    readout gives the sum of the residuals, the outlier's share of the loss, and its leverage: how
    far the curve moves there when the outlier moves by 1. The example is 15 points near a line
    for x from 0 to 10; the outlier can go from −3 to 13.

    Parameters
    ----------
    data : Dataset, optional
        The points to which the outlier is added.

    Returns
    -------
    Explorer
        Its controls are ``outlier_x``, ``outlier_y`` and ``degree``.

    Raises
    ------
    TypeError
        If `data` is not a Dataset.
    ValueError
        If `data` has several predictors, or fewer than 2 different x.

    Examples
    --------
    >>> import polylab as lab
    >>> explorer = lab.explore.least_squares()
    >>> explorer.controls["outlier_x"].value = 5
    >>> "its leverage is 0.0625" in explorer.readout
    True
    """
    data = choose_data(data, make_data([2, 0.8], x=np.linspace(0, 10, 15), noise=0.7, rng=2))
    x, y = convert_to_coordinates(data.x), data.y
    scale = create_x_axis(data).scale
    x_start = x.min() + 0.8 * np.ptp(x)
    x_slider = RealSlider(
        "outlier's x", *compute_limits(x, margin=0.3), x_start, 60, is_date=scale == "date"
    )
    low, high = compute_limits(y, margin=1.2)
    y_slider = RealSlider("outlier's y", low, high, low + 0.15 * (high - low), 60)

    x_axis = Axis(data.x_label, compute_limits([x_slider.min, x_slider.max], margin=0.04), scale)
    left = Panel(x_axis, Axis(data.y_label, compute_limits([y_slider.min, y_slider.max])), 1.75)
    left.add_points(x, y, label="data")
    max_residual = 0.8 * (high - low)
    right = Panel(x_axis, Axis("residual", (-max_residual, max_residual)), 1.15)
    right.add_horizontal_line(0, colour=style.MODEL, dash="solid")

    grid, y_scale = np.linspace(*x_axis.limits, 300), compute_y_scale(y)
    clean_curves = [
        evaluate_model(model, grid) for model in fit_each_degree(data, find_max_degree(data, 5))
    ]
    # X has the same leverages as its QR triangle, whose size does not depend on the row count.
    basis = make_basis("chebyshev", x)
    triangle = np.linalg.qr(basis.build_design_matrix(x, len(clean_curves) - 1), mode="r")

    def compute_leverage(outlier_x: float, degree: int) -> float:
        row = basis.build_design_matrix(np.array([outlier_x]), degree)
        return float(np.sum(np.linalg.qr(np.vstack([triangle[:, : degree + 1], row])).Q[-1] ** 2))

    def draw(outlier_x: float, outlier_y: float, degree: int) -> str:
        all_x, all_y = np.append(x, outlier_x), np.append(y, outlier_y)
        left.add_handle("outlier", x_slider, y_slider)
        with convert_value_errors():
            model = fit(all_x, all_y, degree)
        residuals = model.residuals
        for rows in (slice(-1), -1):  # the outlier by itself, so that thinning never drops it
            left.add_segments(
                all_x[rows], all_y[rows], all_y[rows] - residuals[rows], is_data=False
            )
            right.add_segments(all_x[rows], residuals[rows], 0, is_data=False)
        left.add_line(grid, clean_curves[degree], style.GREEN, "fit without it", dash="dashed")
        left.add_line(grid, model(grid), label="fit")
        left.add_marker(outlier_x, outlier_y, style.PINK, "outlier", shape="diamond")
        right.add_points(x, residuals[:-1], label="residuals")
        right.add_marker(outlier_x, residuals[-1], style.PINK, "outlier", shape="diamond")
        leverage = compute_leverage(outlier_x, degree)
        share = residuals[-1] ** 2 / max(residuals @ residuals, 1e-20 * y_scale**2)
        total = abs(round(residuals.sum() / y_scale, 6)) * y_scale  # without rounding error
        return (
            f"{format_fit(model, scale == 'date')},  MSE = {format_value(model.mse)},  "
            f"R² = {format_r_squared(model.r2, 3)}\nThe outlier makes {share:.0%} of the loss, "
            f"and its leverage is {format_value(leverage)}: the curve "
            f"there follows that fraction of its vertical moves. The residuals sum to {total:g}."
        )

    description = "Left, the fit with and without an outlier. Right, the residuals."
    return Explorer(
        "least_squares",
        Picture(description, left, right),
        draw,
        hint="Drag the outlier.",
        outlier_x=x_slider,
        outlier_y=y_slider,
        degree=IntegerSlider("degree d", 0, len(clean_curves) - 1, 1),
    )
