"""The container that every source of data returns."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import pandas as pd

from polylab._utils.arrays import Array
from polylab._utils.dates import convert_to_dates
from polylab._utils.formatting import format_count, make_printable
from polylab._utils.pickling import VersionedState
from polylab._utils.validation import Points, check_columns, check_points

MAX_LISTED_SUMMARIES = 8
PLAIN_DIGITS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")  # Windows-1252 has no subscripts


@dataclass(frozen=True, eq=False, repr=False)
class Dataset(VersionedState):
    """Paired measurements, with their labels.

    Each parameter is also an attribute. The arrays are validated copies.

    Parameters
    ----------
    x : array_like of shape (rows,) or (rows, predictors)
        Stored as float64, or as datetime64 if it is one column of dates. Among several
        predictors, dates become days since 1970, and their label says so.
    y : array_like of shape (rows,)
        Stored as float64.
    coef : array_like, optional
        The true polynomial, lowest power first, if it is known.
    x_label : str or tuple of str, default "x"
        With several predictors, one name for each. The default is then the DataFrame's
        column names.
    y_label : str, default "y"
        The name of y.
    dropped : int, default 0
        The number of incomplete rows that were left out.
    source : str, optional
        The credit for the data.
    sigma : float or array_like of shape (rows,), optional
        The standard deviation of each y. Pass it on, as in
        ``fit(data.x, data.y, 2, sigma=data.sigma)``.
    summary_rows : tuple of str, optional
        The label and line number of each total, mean or other summary row that was left out.

    Raises
    ------
    ValueError
        If a value is missing or infinite, the lengths differ, or a sigma is not positive.
    TypeError
        If x, y or sigma holds something other than real numbers, or dates in x.

    Examples
    --------
    >>> import polylab as lab
    >>> lab.Dataset([1, 2, 3], [2, 4, 6.5], x_label="time (s)", y_label="distance (m)")
    Dataset: 3 rows of distance (m) against time (s)
    """

    x: NDArray[Any]
    y: Array
    coef: Array | None = None
    x_label: Any = "x"  # str, or a tuple of str for several predictors
    y_label: str = "y"
    dropped: int = 0
    source: str = ""
    sigma: Array | None = None
    summary_rows: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        points = check_points(self.x, self.y, self.sigma, multivariate=True)
        x = _restore_dates(self.x, points.x) if points.dates else points.x
        object.__setattr__(self, "x", x)
        object.__setattr__(self, "y", points.y)
        object.__setattr__(self, "sigma", points.sigma)
        object.__setattr__(self, "x_label", _name_predictors(self.x_label, points))
        if self.coef is not None:
            (coef,), _ = check_columns({"coef": self.coef}, copy=True)
            object.__setattr__(self, "coef", coef)

    def __len__(self) -> int:
        return len(self.y)

    def __repr__(self) -> str:
        x_label = ", ".join(self.x_label) if self.x.ndim == 2 else self.x_label
        text = f"Dataset: {format_count(len(self), 'row')} of {self.y_label} against {x_label}"
        if self.sigma is not None:
            text += ", with sigma"
        if self.dropped:
            text += f" ({format_count(self.dropped, 'incomplete row')} dropped)"
        if count := len(self.summary_rows):
            listed = ", ".join(self.summary_rows[:MAX_LISTED_SUMMARIES])
            ellipsis = ", ..." if count > MAX_LISTED_SUMMARIES else ""
            text += f"\n{format_count(count, 'summary row')} left out: {listed}{ellipsis}"
        if self.source:
            text += f"\nSource: {self.source}"
        return make_printable(text.translate(PLAIN_DIGITS))

    def take(self, rows: Any) -> Dataset:
        """Select some rows.

        Parameters
        ----------
        rows : slice or array_like
            A slice, the indices of the rows, or a boolean mask.

        Returns
        -------
        Dataset
            Those rows of x, y and sigma, with the same labels, `coef` and `source`.

        Raises
        ------
        IndexError
            If an index is out of range, or the mask has another length.
        ValueError
            If no row is selected.

        Examples
        --------
        >>> import polylab as lab
        >>> data = lab.Dataset([1, 2, 3], [2, 4, 65])
        >>> data.take(data.y < 10).x
        array([1., 2.])
        """
        sigma = None if self.sigma is None else self.sigma[rows]
        return replace(
            self, x=self.x[rows], y=self.y[rows], sigma=sigma, dropped=0, summary_rows=()
        )

    def to_frame(self) -> pd.DataFrame:
        """Convert to a pandas DataFrame.

        Returns
        -------
        pandas.DataFrame
            The predictors and y under their labels, then "sigma" if there is one.

        Examples
        --------
        >>> import polylab as lab
        >>> lab.Dataset([1, 2], [2, 4], x_label="t", sigma=0.1).to_frame()
             t    y  sigma
        0  1.0  2.0    0.1
        1  2.0  4.0    0.1
        """
        columns, labels = [self.x, self.y], [self.x_label, self.y_label]
        if self.x.ndim == 2:
            columns, labels = [*self.x.T, self.y], [*self.x_label, self.y_label]
        if self.sigma is not None:
            columns, labels = [*columns, self.sigma], [*labels, "sigma"]
        # Labels may repeat, so they cannot be the keys.
        return pd.DataFrame(dict(enumerate(columns))).set_axis(labels, axis="columns")


def wrap_columns(x: NDArray[Any], y: Array, **fields: Any) -> Dataset:
    """Build a Dataset on two finite columns that nothing else uses, without copying them."""
    extremes = [x.argmin(), x.argmax()]  # enough to check the resolution of dates
    dataset = Dataset(x[extremes], y[extremes], **fields)
    vars(dataset).update(x=x, y=y)
    return dataset


def _name_predictors(x_label: Any, points: Points) -> str | tuple[str, ...]:
    labels = [x_label] if isinstance(x_label, str) or np.ndim(x_label) == 0 else list(x_label)
    if points.names and labels == ["x"]:
        labels = list(points.names)
    if len(labels) != (count := len(points.names) or 1):
        raise ValueError(
            f"x has {format_count(count, 'column')}, so x_label needs as many names, "
            f"not {x_label!r:.80}."
        )
    if not points.names:
        return labels[0]
    return tuple(
        f"{label} (days since 1970)" if name in points.date_names else str(label)
        for label, name in zip(labels, points.names)
    )


def _restore_dates(original: Any, days: Array) -> NDArray[np.datetime64]:
    dates = np.asarray(original)
    return dates.flatten() if dates.dtype.kind == "M" else convert_to_dates(days)
