"""The rows that are fitted, their cross-validation, and their fit at any degree."""

from typing import Any, NamedTuple

import numpy as np

from polylab._utils.arrays import Array, find_max_abs
from polylab.data.reading import Selection
from polylab.explore.inputs import find_max_degree
from polylab.explore.widget import InvalidSettingsError
from polylab.fitting.least_squares import fit
from polylab.fitting.model_selection.comparison import compare_degrees
from polylab.fitting.polynomial.product import count_terms

MAX_DEGREE = 15
MAX_CACHED_VALUE_COUNT = 2_000_000
MAX_MAGNITUDE = 1e100  # so that squared errors fit on a logarithmic axis
MAX_MULTIVARIATE_DEGREE, MAX_TERM_COUNT = 8, 130


class FitSettings(NamedTuple):
    """What the user has chosen for one y column of one source."""

    excluded: tuple[int, ...] = ()
    interactions: bool = True
    degree: int = 0
    suggested_degree: int | None = None  # if None, `degree` is replaced by the suggestion


class Analysis:
    """The rows of `selection`, of which `data` has those whose line number is not in `excluded`."""

    def __init__(self, selection: Selection, excluded: tuple[int, ...], interactions: bool) -> None:
        self.all_data, self.line_numbers = selection
        self.is_excluded = np.isin(self.line_numbers, excluded)
        if (excluded_count := self.is_excluded.sum()) > max(len(self.all_data) - 2, 0):
            raise InvalidSettingsError("Fewer than 2 rows remain. Press “Restore rows”.")
        data = self.all_data.take(~self.is_excluded) if excluded_count else self.all_data
        for values in (self.all_data.x, self.all_data.y):
            if values.dtype.kind == "f" and (magnitude := find_max_abs(values)) > MAX_MAGNITUDE:
                raise InvalidSettingsError(
                    f"The data hold a value of size {magnitude:.3g}, and the limit is "
                    f"{MAX_MAGNITUDE:g}. Correct that value, or use larger units."
                )
        self.data, self.is_multivariate = data, data.x.ndim == 2
        self.interactions = interactions or not self.is_multivariate
        self.has_named_predictors = self.is_multivariate and len({*data.x_label}) == data.x.shape[1]
        self._x = dict(zip(data.x_label, data.x.T)) if self.has_named_predictors else data.x
        self._options: dict[str, Any] = {"sigma": data.sigma, "interactions": self.interactions}
        self._models: dict[int, Any] = {}
        self.max_degree = self._find_max_degree()
        degrees = range(self.max_degree + 1)
        self.comparison = compare_degrees(self._x, data.y, degrees, **self._options)
        if self.is_multivariate:  # the data may not separate the terms of a higher degree
            self.max_degree = int(self.comparison.degrees[-1])

    def fit_degree(self, degree: int) -> Any:
        if degree not in self._models:
            if len(self._models) * self.data.x.size > MAX_CACHED_VALUE_COUNT:
                self._models.clear()  # each holds a copy of the rows
            self._models[degree] = fit(self._x, self.data.y, degree, **self._options)
        return self._models[degree]

    def scale_residuals(self, model: Any) -> Array:
        """The residuals over σ, or else over their own SD, so that one axis suits any degree."""
        if self.data.sigma is not None:
            return np.asarray(model.residuals / self.data.sigma)
        # The rounding errors of a perfect fit must not be magnified into a pattern.
        residuals = model.residuals / (abs(self.data.y).max() or 1)
        return np.asarray(residuals / max(np.std(residuals), 1e-12))

    def _find_max_degree(self) -> int:
        if self.is_multivariate:
            counts = [
                count_terms(self.data.x.shape[1], degree, self.interactions)
                for degree in range(2, MAX_MULTIVARIATE_DEGREE + 1)
            ]
            return 1 + sum(count <= MAX_TERM_COUNT for count in counts)
        # A sample nearly always has enough different x, which saves sorting a large file.
        if find_max_degree(self.data.take(slice(1000)), MAX_DEGREE) == MAX_DEGREE:
            return MAX_DEGREE
        if max_degree := find_max_degree(self.data, MAX_DEGREE):
            return max_degree
        raise InvalidSettingsError(
            f"A fit needs at least 2 different x, and {self.data.x_label!r} has only one. "
            "Choose another x column, or add rows."
        )
