"""`MultivariateFit`: a fitted polynomial in several predictors."""

from typing import Any

lazy import pandas as pd

from polylab._utils import validation
from polylab._utils.arrays import Array
from polylab.fitting.base_fit import BaseFit
from polylab.fitting.polynomial.product import convert_to_product, format_term


class MultivariateFit(BaseFit):
    """A polynomial in several predictors, as `fit` returns it. Call it to predict.

    It has the members of `Fit`, except those that need a single x.

    Examples
    --------
    >>> import polylab as lab
    >>> x = {"a": [0, 1, 0, 1, 2, 2, 0], "b": [0, 0, 1, 1, 1, 2, 2]}
    >>> model = lab.fit(x, [1, 1, 3, 6, 9, 17, 5], degree=2)
    >>> model.terms
    ['1', 'a', 'b', 'a^2', 'a b', 'b^2']
    >>> model.formula(), model({"a": 3, "b": 1})
    ('y = 1 + 2 b + 3 a b', 12.0)
    """

    @property
    def names(self) -> list[str]:
        """The predictors: the column names, or x0, x1, ... for an array."""
        return list(self._points.names)

    @property
    def terms(self) -> list[str]:
        """The name of each entry of `coef`, as scikit-learn's PolynomialFeatures has them."""
        terms = convert_to_product(self._series.basis).terms
        return [format_term(term, self._points.names) for term in terms]

    @property
    def interactions(self) -> bool:
        """False if the terms are pure powers only."""
        return self._options.interactions

    @property
    def dates(self) -> list[bool]:
        """For each predictor, whether it was fitted on dates."""
        return [name in self._points.date_names for name in self._points.names]

    def _check_x(self, x: Any) -> tuple[Array, tuple[int, ...]]:
        values = validation.check_new_rows(x, self._points)
        return values.reshape(-1, values.shape[-1]), values.shape[:-1]

    def _build_term_index(self) -> pd.Index:
        return pd.Index(self.terms, name="term")
