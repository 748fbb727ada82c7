"""`FitCollection`: polynomials fitted to many columns of y."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from polylab._utils import validation
from polylab._utils.arrays import Array, split_into_blocks
from polylab._utils.formatting import format_count
from polylab._utils.pickling import State, VersionedState
from polylab._utils.validation import Points
from polylab.fitting.model import Fit
from polylab.fitting.polynomial.product import build_rows, expand_in_powers
from polylab.fitting.polynomial.series import Series
from polylab.fitting.solvers.problem import FitOptions, Solution


class FitCollection(VersionedState):
    """The result of `fit_columns`. Call it to predict; index it, by name or position, for a `Fit`.

    Attributes
    ----------
    names : list
        The labels of the columns, or their positions.

    Examples
    --------
    >>> import polylab as lab
    >>> fits = lab.fit_columns([0, 1, 2], {"up": [1, 3, 5], "down": [0, -1, -2]}, degree=1)
    >>> fits(10), fits["down"].coef, len(fits)
    (array([ 21., -10.]), array([ 0., -1.]), 2)
    """

    def __init__(
        self,
        points: Points,
        options: FitOptions,
        table: Array,
        names: list[Any],
        series: Series | None,
        separate_fits: dict[int, Fit],
    ) -> None:
        """`series` holds every column that is not in `separate_fits`, along its last axis."""
        self._points, self._options, self._table, self.names = points, options, table, names
        self._series, self._separate_fits = series, separate_fits

    @property
    def degree(self) -> int:
        """The highest power."""
        return self._options.degree

    @property
    def coef(self) -> Array:
        """The coefficients, of shape (degree + 1, columns), lowest power first."""
        coef = np.zeros((self.degree + 1, len(self)))
        if self._series is not None:
            basis, leading, trailing, offsets, _ = self._series
            with np.errstate(all="ignore"):
                coef += expand_in_powers(basis, list(leading), [0])
                coef[0] += offsets
                coef += expand_in_powers(basis, list(trailing), [0])
        for index, model in self._separate_fits.items():
            coef[:, index] = model.coef
        return coef

    @cached_property
    @np.errstate(all="ignore")
    def r2(self) -> Array:
        """R² of each column, weighted if the fits are."""
        x, sigma, table = self._points.x, self._points.sigma, self._table
        r2 = np.empty(len(self))
        if self._series is not None:
            weights = np.ones(len(x)) if sigma is None else (sigma.min() / sigma) ** 2
            blocks, first = split_into_blocks(len(x), len(self)), table[weights.argmax()]
            means = sum(weights[rows] @ (table[rows] - first) for rows in blocks) / weights.sum()
            total = sum(weights[rows] @ (table[rows] - first - means) ** 2 for rows in blocks)
            unexplained = sum(
                weights[rows]
                @ (table[rows] - self._series.offset - _evaluate(self._series, x[rows])) ** 2
                for rows in blocks
            )
            r2[:] = 1 - unexplained / np.where(total, total, np.nan)
        for index, model in self._separate_fits.items():
            r2[index] = model.r2
        return r2

    def predict(self, x: Any) -> Array:
        """Evaluate every polynomial. Calling the collection does the same.

        Parameters
        ----------
        x : scalar or array_like
            Dates, if it was fitted on dates.

        Returns
        -------
        ndarray
            In the shape of `x`, with one more axis for the columns.

        Raises
        ------
        ValueError, TypeError
            As `Fit.predict` does.

        Examples
        --------
        >>> import polylab as lab
        >>> lab.fit_columns([0, 1], [[1, 0], [3, -1]], degree=1).predict([2, 3])
        array([[ 5., -2.],
               [ 7., -3.]])
        """
        x = validation.check_new_x(x, self._points.dates)
        if self._series is None:
            values = np.empty((x.size, len(self)))
        else:
            values = _evaluate(self._series, x.ravel())
            values += self._series.offset
        for index, model in self._separate_fits.items():
            values[:, index] = model._series.evaluate(x.ravel())
        return values.reshape(*x.shape, len(self))

    __call__ = predict

    def __len__(self) -> int:
        return len(self.names)

    def __iter__(self) -> Iterator[Fit]:
        return map(self._get_fit, range(len(self)))

    def __getitem__(self, key: Any) -> Fit:
        if self.names.count(key) > 1:
            raise KeyError(f"Several columns are named {key!r}. Give a position instead.")
        if key in self.names:
            return self._get_fit(self.names.index(key))
        if not isinstance(key, int | np.integer):
            raise KeyError(f"No column is named {key!r}. See .names.")
        positions = range(len(self))
        if self.names != list(positions) and any(name in positions for name in self.names):
            raise KeyError(
                f"No column is named {key}, and positions would be ambiguous. See .names."
            )
        return self._get_fit(positions[key])

    def __repr__(self) -> str:
        fits, points = format_count(len(self), "fit"), format_count(len(self._table), "point")
        return f"FitCollection: {fits} of degree {self.degree} to {points}"

    def _get_fit(self, index: int) -> Fit:
        if self._series is None or index in self._separate_fits:
            return self._separate_fits[index]
        basis, leading, trailing, offsets, _ = self._series
        offset = float(np.asarray(offsets)[index])
        series = Series(basis, leading[:, index].copy(), trailing[:, index].copy(), offset)
        return Fit(
            self._points._replace(y=self._table[:, index].copy()), self._options, Solution(series)
        )

    def _get_state(self) -> State:
        return {
            "points": self._points._asdict(),
            "options": self._options._asdict(),
            "series": self._series and self._series.to_dict(),
            "table": self._table,
            "names": self.names,
            "separate_fits": self._separate_fits,
        }

    def _set_state(self, state: State) -> None:
        state["points"], state["options"] = (
            Points(**state["points"]),
            FitOptions(**state["options"]),
        )
        state["series"] = state["series"] and Series.from_dict(state["series"])
        FitCollection.__init__(self, **state)


@np.errstate(all="ignore")  # the entries for separate fits may hold anything
def _evaluate(series: Series, x: Array) -> Array:
    """Every column's values, without its offset."""
    return build_rows(series.basis, x).T @ (series.leading + series.trailing)
