"""Splitting rows into a training set and a held-out set."""

import numbers
from typing import Any

import numpy as np

from polylab._utils.validation import Seed, check_flag, check_real, check_rng
from polylab.data.dataset import Dataset


def split(
    x: Any, y: Any, train: float = 0.75, *, shuffle: bool = True, rng: Seed = 0
) -> tuple[Dataset, Dataset]:
    """Divide the rows into a training set and a held-out set.

    Parameters
    ----------
    x, y : array_like
        The data, as for `fit`.
    train : float or int, default 0.75
        The training share or, as an int, the number of training rows.
    shuffle : bool, default True
        False trains on the first rows.
    rng : int, Generator or RandomState, default 0
        Shuffles the rows.

    Returns
    -------
    training, held_out : Dataset

    Raises
    ------
    ValueError, TypeError
        If the data are invalid, or one side would be empty.

    Examples
    --------
    >>> import polylab as lab
    >>> training, validation = lab.split([1, 2, 3, 4], [5, 6, 7, 8], shuffle=False)
    >>> training.x, validation.x
    (array([1., 2., 3.]), array([4.]))
    """
    data = Dataset(x, y)
    share = min(max(check_real(train, "train"), 0), 1)
    count = int(train) if isinstance(train, numbers.Integral) else round(share * len(data))
    if not 0 < count < len(data):
        raise ValueError(
            f"train={train!r} leaves one side of {len(data):,} rows empty. Give a share "
            "between 0 and 1, or a number of rows, that leaves at least one row on each side."
        )
    is_shuffled = check_flag(shuffle, "shuffle")
    order = check_rng(rng).permutation(len(data)) if is_shuffled else np.arange(len(data))
    return data.take(order[:count]), data.take(order[count:])
