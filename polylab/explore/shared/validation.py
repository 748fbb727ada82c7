"""Training and validation sets, for the explorers that set how flexible a curve is."""

import numpy as np

from polylab._utils.formatting import format_r_squared
from polylab.data.dataset import Dataset
from polylab.data.splitting import split
from polylab.data.synthetic import make_data
from polylab.explore.axis import Axis, create_x_axis, create_y_axis
from polylab.explore.formatting import format_value
from polylab.explore.inputs import choose_data, compute_y_scale
from polylab.explore.picture import Panel, Picture
from polylab.fitting.least_squares import fit
from polylab.fitting.model import Fit
from polylab.plot import style
from polylab.plot.axes import compute_extent
from polylab.plot.inputs import evaluate_model

CUBIC = [1, -2, 0.5, 1]
VALIDATION_COUNT = 100


class SplitPanel(Panel):
    """A panel of `train` and `validation`: a split of `data`, or else a sample of a cubic."""

    def __init__(self, data: Dataset | None, example_training_count: int) -> None:
        self._data, self._training_count, self._seed = data, example_training_count, 0
        self._all_rows = choose_data(data, self._make_example(0), min_distinct_count=4)
        super().__init__(create_x_axis(self._all_rows), create_y_axis(self._all_rows, 0.25))
        self.grid = np.linspace(*compute_extent(self._all_rows.x), 300)
        self._add_sample()

    def select_sample(self, seed: int, picture: Picture) -> None:
        """Make the sample for `seed` the current one. Call this before adding a frame's marks."""
        if seed != self._seed:
            self._seed = seed
            self._add_sample()
            picture.hold()

    def create_error_axis(self) -> Axis:
        variance = compute_y_scale(self._all_rows.y) ** 2
        min_error = fit_each_degree(self.train, 8)[-1].mse
        limits = max(min_error / 8, 1e-6 * variance), 10 * variance
        return Axis("mean squared error", limits, "log")

    def format_scores(self, training_mse: float, validation_mse: float) -> str:
        texts = []
        for mse, variance in zip((training_mse, validation_mse), self._variances):
            r2 = 1 - mse / variance if variance else np.nan
            texts.append(f"MSE = {format_value(mse)}, R² = {format_r_squared(r2, 3)}")
        return f"Training: {texts[0]}.   Validation: {texts[1]}."

    def _add_sample(self) -> None:
        if self._data is None:
            rows = self._make_example(self._seed)
            self.train = rows.take(slice(self._training_count))
            self.validation = rows.take(slice(self._training_count, None))
        else:
            self.train, self.validation = split(self._data.x, self._data.y, rng=self._seed)
        self._variances = np.var(self.train.y), np.var(self.validation.y)
        self.add_points(self.validation.x, self.validation.y, style.HELD_OUT, "validation")
        self.add_points(self.train.x, self.train.y, label="training")
        if self._all_rows.coef is not None:
            self.add_true_curve(self.grid, evaluate_model(self._all_rows.coef, self.grid))

    def _make_example(self, seed: int) -> Dataset:
        rng = np.random.default_rng(seed + 1)
        x = np.linspace(-2, 2, self._training_count)
        x = np.append(x, rng.uniform(-2, 2, VALIDATION_COUNT))
        return make_data(CUBIC, x=x, noise=0.5, rng=rng)


def fit_each_degree(data: Dataset, max_degree: int) -> list[Fit]:
    """A fit of each degree up to `max_degree`, or up to the highest that `data` supports."""
    models = []
    for degree in range(max_degree + 1):
        try:
            models.append(fit(data.x, data.y, degree))
        except ValueError:
            break
    return models
