"""Training and validation error against the degree."""

from functools import lru_cache

import numpy as np

from polylab._utils.arrays import Array
from polylab.data.dataset import Dataset
from polylab.explore.axis import create_count_axis
from polylab.explore.controls import IntegerSlider, SampleButton
from polylab.explore.inputs import find_max_degree
from polylab.explore.picture import Panel, Picture
from polylab.explore.shared.validation import SplitPanel, fit_each_degree
from polylab.explore.widget import Explorer, InvalidSettingsError
from polylab.fitting.metrics import mse
from polylab.plot.inputs import evaluate_model


def degree(data: Dataset | None = None) -> Explorer:
    """Raise the degree, from underfitting to overfitting.

    Left, the fit to the training points, among the validation points. Right, both errors at every
    degree. The readout gives both errors and R², and the degree with the least validation error.
    The example is a cubic with σ = 0.5: 20 points to train and 100 to validate.

    Parameters
    ----------
    data : Dataset, optional
        A new sample is then a new random split of its rows.

    Returns
    -------
    Explorer
        Its controls are ``degree`` and ``new_sample``.

    Raises
    ------
    TypeError
        If `data` is not a Dataset.
    ValueError
        If `data` has several predictors, or fewer than 4 different x.

    Examples
    --------
    >>> import polylab as lab
    >>> lab.explore.degree().readout.splitlines()[-1]
    'In this sample, degree 3 has the least validation error.'
    """
    left = SplitPanel(data, example_training_count=20)
    max_degree = find_max_degree(left.train, 17)
    right = Panel(create_count_axis("degree d", max_degree), left.create_error_axis())
    description = "Left, a fit among the points. Right, training and validation error by degree."
    picture = Picture(description, left, right)
    slider = IntegerSlider("degree d", 0, max_degree, 1)

    @lru_cache(maxsize=1)
    def evaluate_degrees(train: Dataset, validation: Dataset) -> tuple[list[Array], Array, Array]:
        """The curve, the training error and the validation error of each degree."""
        models = fit_each_degree(train, max_degree)
        return (
            [evaluate_model(model, left.grid) for model in models],
            np.array([model.mse for model in models]),
            np.array([mse(validation.y, model(validation.x)) for model in models]),
        )

    def draw(degree: int, new_sample: int) -> str:
        left.select_sample(new_sample, picture)
        curves, training, validation = evaluate_degrees(left.train, left.validation)
        right.add_series(np.arange(len(curves)), {"training": training, "validation": validation})
        right.add_cursor(slider, "this degree")
        if degree >= len(curves):
            raise InvalidSettingsError(
                f"These training points support degree {len(curves) - 1} at most."
            )
        left.add_line(left.grid, curves[degree], label="fit")
        return (
            f"{left.format_scores(training[degree], validation[degree])}\n"
            f"In this sample, degree {validation.argmin()} has the least validation error."
        )

    hint = "Drag the dashed line along the error curves."
    return Explorer("degree", picture, draw, hint=hint, degree=slider, new_sample=SampleButton())
