"""The data that an explorer works on: its own example, or the user's Dataset."""

import numpy as np

from polylab._utils.arrays import Array
from polylab.data.dataset import Dataset
from polylab.plot.inputs import check_data


def choose_data(data: Dataset | None, example: Dataset, min_distinct_count: int = 2) -> Dataset:
    """`data`, checked by `check_predictor`, if it is given."""
    return example if data is None else check_predictor(data, min_distinct_count)


def check_predictor(data: Dataset, min_distinct_count: int = 2) -> Dataset:
    """Return `data` if it has one predictor, with at least `min_distinct_count` different x."""
    if isinstance(data, Dataset) and data.x.ndim != 1:
        raise ValueError(
            f"This explorer takes one predictor, and the data has {data.x.shape[1]}. "
            "Choose one, as in Dataset(data.x[:, 0], data.y)."
        )
    if (distinct_count := len(np.unique(check_data(data).x))) < min_distinct_count:
        raise ValueError(
            f"This explorer needs at least {min_distinct_count} different x, and the data has "
            f"{distinct_count}. Give it more rows, or call it with no data to see its own example."
        )
    return data


def find_max_degree(data: Dataset, limit: int) -> int:
    """The highest degree, up to `limit`, that the number of different x in `data` supports."""
    return min(limit, len(np.unique(data.x)) - 1)


def compute_y_scale(y: Array) -> float:
    """The standard deviation of `y`, or a positive substitute if `y` is constant."""
    return float(np.std(y)) if np.ptp(y) > 0 else float(abs(y[0])) or 1.0


def select_rows(data: Dataset, max_count: int) -> np.ndarray:
    """The indices of at most `max_count` rows of `data`, evenly spaced in order of x."""
    ranks = np.linspace(0, len(data) - 1, min(max_count, len(data))).round().astype(int)
    return np.argsort(data.x, kind="stable")[ranks]
