"""A penalty on the weights of a curve of high degree."""

from functools import lru_cache

import numpy as np

from polylab._utils.arrays import Array
from polylab.data.dataset import Dataset
from polylab.explore.axis import Axis
from polylab.explore.controls import IntegerSlider, LogSlider, SampleButton
from polylab.explore.formatting import format_value
from polylab.explore.picture import Panel, Picture
from polylab.explore.shared.validation import SplitPanel
from polylab.explore.widget import Explorer
from polylab.fitting.least_squares import fit
from polylab.fitting.polynomial.bases import make_basis
from polylab.plot import style
from polylab.plot.axes import convert_to_coordinates
from polylab.plot.inputs import evaluate_model

PENALTIES = np.logspace(-6, 4, 101)  # the positions of the λ slider
MAX_DEGREE = 15


def ridge(data: Dataset | None = None) -> Explorer:
    """Calm a curve of high degree with a penalty λ on the size of its weights.

    Left, the ridge fit, and in grey the fit with no penalty. Right, both errors at every λ. The
    readout gives the errors, the size of the weights and the best λ. The example is that of
    `degree`, but with 12 training points, so from degree 12 on only the ridge fit exists.

    Parameters
    ----------
    data : Dataset, optional
        A new sample is then a new random split of its rows.

    Returns
    -------
    Explorer
        Its controls are ``ridge``, ``degree`` and ``new_sample``.

    Raises
    ------
    TypeError
        If `data` is not a Dataset.
    ValueError
        If `data` has several predictors, or fewer than 4 different x.

    Examples
    --------
    >>> import polylab as lab
    >>> explorer = lab.explore.ridge()
    >>> explorer.controls["ridge"].value = 1e4
    >>> explorer.readout.startswith("Training: MSE")
    True
    """
    left = SplitPanel(data, example_training_count=12)
    penalty_axis = Axis("penalty λ", (PENALTIES[0] / 2, PENALTIES[-1] * 2), "log")
    right = Panel(penalty_axis, left.create_error_axis())
    description = "Left, a ridge fit among the points. Right, both errors against the penalty."
    picture = Picture(description, left, right)
    slider = LogSlider("penalty λ", PENALTIES[0], PENALTIES[-1], PENALTIES[0])
    create_path = lru_cache(maxsize=1)(RidgePath)

    @lru_cache(maxsize=MAX_DEGREE)
    def compute_unpenalised_curve(train: Dataset, degree: int) -> Array | None:
        try:
            return evaluate_model(fit(train.x, train.y, degree), left.grid)
        except ValueError:  # too few points for this degree
            return None

    def draw(ridge: float, degree: int, new_sample: int) -> str:
        left.select_sample(new_sample, picture)
        path = create_path(left.train, left.validation)
        weights = path.solve(degree, np.append(PENALTIES, ridge))
        training, validation = path.compute_errors(weights)
        if (curve := compute_unpenalised_curve(left.train, degree)) is not None:
            left.add_line(left.grid, curve, style.GREY, "λ = 0", width=1.3)
        left.add_line(left.grid, path.predict(weights[-1], left.grid), label="fit")
        right.add_series(PENALTIES, {"training": training[:-1], "validation": validation[:-1]}, 0)
        right.add_cursor(slider, "this λ")
        best = validation[:-1].argmin()
        return (
            f"{left.format_scores(training[-1], validation[-1])}\n"
            f"Size of the weights: Σθ² = {format_value(weights[-1] @ weights[-1])}. "
            f"In this sample, λ = {format_value(PENALTIES[best], 2)} has the least validation "
            f"MSE, {format_value(validation[best])}."
        )

    return Explorer(
        "ridge",
        picture,
        draw,
        hint="Drag the dashed line along the error curves.",
        ridge=slider,
        degree=IntegerSlider("degree d", 1, MAX_DEGREE, 11),
        new_sample=SampleButton(),
    )


class RidgePath:
    """Ridge fits at many penalties from one small SVD, where a fit for each would be slow."""

    def __init__(self, train: Dataset, validation: Dataset) -> None:
        self._basis = make_basis("standard", convert_to_coordinates(train.x))
        powers = [self._build_powers(rows.x) for rows in (train, validation)]
        # Centring takes the intercept out, so that it is not penalised.
        self._mean_powers, self._mean_y = powers[0].mean(axis=0), train.y.mean()
        # A QR triangle has the same sums of squares as the rows, however many those are.
        self._triangles = [
            np.linalg.qr(np.column_stack([Z - self._mean_powers, rows.y - self._mean_y]), mode="r")
            for Z, rows in zip(powers, (train, validation))
        ]
        self._row_counts = len(train), len(validation)

    def solve(self, degree: int, penalties: Array) -> Array:
        """The weights of z, z², ... in a row for each penalty."""
        triangle = self._triangles[0]
        u, singular_values, vt = np.linalg.svd(triangle[:, :degree], full_matrices=False)
        factors = singular_values / (singular_values**2 + penalties[:, None])
        return np.asarray((factors * (u.T @ triangle[:, -1])) @ vt)

    def compute_errors(self, weights: Array) -> list[Array]:
        """The training MSE and the validation MSE of each row of `weights`."""
        return [
            np.sum((weights @ R[:, : weights.shape[1]].T - R[:, -1]) ** 2, axis=1) / row_count
            for R, row_count in zip(self._triangles, self._row_counts)
        ]

    def predict(self, weights: Array, x: Array) -> Array:
        centred = self._build_powers(x) - self._mean_powers
        return np.asarray(self._mean_y + centred[:, : len(weights)] @ weights)

    def _build_powers(self, x: Array) -> Array:
        return self._basis.build_design_matrix(convert_to_coordinates(x), MAX_DEGREE)[:, 1:]
