"""`fit` in the shape that scikit-learn expects, without depending on scikit-learn."""

import sys
import warnings
from typing import Any, Self

import numpy as np
lazy from sklearn.utils import InputTags, RegressorTags, Tags, TargetTags

from polylab._utils import validation
from polylab._utils.arrays import Array
from polylab._utils.conversion import check_same_labels, get_column_labels
from polylab._utils.pickling import VersionedState
from polylab.fitting.least_squares import fit
from polylab.fitting.metrics import r2
from polylab.fitting.solvers.multivariate_scaling import TooFewRowsError

PARAMETERS = [
    "degree",
    "method",
    "ridge",
    "intercept",
    "missing",
    "loss",
    "cov_type",
    "interactions",
]
VANISHING_RIDGE = 1e-8


class NotFittedError(ValueError, AttributeError):
    """Also an AttributeError, so that `hasattr(model, "coef_")` is False before fitting."""


class PolynomialRegression(VersionedState):
    """`fit` as a scikit-learn regressor. It does not need scikit-learn.

    Parameters
    ----------
    degree : int, default 3
        The highest total power.
    method, ridge, intercept, missing, loss, cov_type, interactions
        As for `fit`. They are checked when fitting.

    Examples
    --------
    >>> import polylab as lab
    >>> model = lab.PolynomialRegression(degree=1).fit([[0], [1], [2]], [1, 3, 5])
    >>> model.coef_, model.predict([[10]])
    (array([1., 2.]), array([21.]))
    """

    def __init__(
        self,
        degree: int = 3,
        *,
        method: str = "auto",
        ridge: float = 0.0,
        intercept: bool = True,
        missing: str = "raise",
        loss: str = "squared",
        cov_type: str = "nonrobust",
        interactions: bool = True,
    ) -> None:
        self.degree, self.method, self.ridge = degree, method, ridge
        self.intercept, self.missing = intercept, missing
        self.loss, self.cov_type, self.interactions = loss, cov_type, interactions

    def fit(self, X: Any, y: Any, sigma: Any = None, weights: Any = None) -> Self:
        """Fit the polynomial.

        scikit-learn requires a regressor to take more terms than rows. With several predictors,
        the class then warns and takes the smallest coefficients that fit, where `fit` raises.

        Parameters
        ----------
        X : array_like of shape (rows,) or (rows, predictors)
            The predictors.
        y, sigma, weights : array_like of shape (rows,)
            As for `fit`.

        Returns
        -------
        PolynomialRegression
            This estimator.

        Raises
        ------
        ValueError, TypeError
            As `fit` does.

        Examples
        --------
        >>> import polylab as lab
        >>> lab.PolynomialRegression(0).fit([0, 1], [0, 10], sigma=[1, 2]).coef_
        array([2.])
        """
        options = self.get_params() | {"sigma": sigma, "weights": weights}
        try:
            self._fit = fit(X, y, **options)
        except TooFewRowsError as error:
            options["ridge"] = VANISHING_RIDGE
            self._fit = fit(X, y, **options)
            message = f"{error} Meanwhile the fit interpolates, with ridge={VANISHING_RIDGE:g}."
            warnings.warn(message, stacklevel=2)
        self.n_features_in_ = len(self._fit._points.names) or 1
        labels = get_column_labels(X)
        vars(self).pop("feature_names_in_", None)
        if labels and all(isinstance(label, str) for label in labels):
            self.feature_names_in_ = np.array(labels, dtype=object)
        return self

    @property
    def fit_(self) -> Any:
        """The whole `Fit` or `MultivariateFit`, with its residuals, bands and equation."""
        if not hasattr(self, "_fit"):
            # Code that uses scikit-learn catches its own class, which has the same two bases.
            error_type = getattr(
                sys.modules.get("sklearn.exceptions"), "NotFittedError", NotFittedError
            )
            raise error_type("This model has not been fitted yet. Call .fit(X, y) first.")
        return self._fit

    @property
    def coef_(self) -> Array:
        """Every coefficient, starting with the intercept."""
        return np.asarray(self.fit_.coef)

    def predict(self, X: Any) -> Array:
        """Predict y for each row.

        Parameters
        ----------
        X : array_like of shape (rows,) or (rows, predictors)
            The same predictors as in `fit`.

        Returns
        -------
        ndarray of shape (rows,)

        Raises
        ------
        ValueError, TypeError
            If the estimator is not fitted, or `X` does not match the fitted predictors.

        Examples
        --------
        >>> import polylab as lab
        >>> lab.PolynomialRegression(1).fit([0, 1], [1, 3]).predict([2, 3])
        array([5., 7.])
        """
        predicted = self.fit_(X)
        if self.n_features_in_ > 1 and np.ndim(predicted) == 0:
            raise ValueError("X is flat. Reshape your data to (rows, predictors), as in [X].")
        predicted = np.atleast_1d(predicted)
        return predicted if predicted.ndim == 1 else validation.check_one_column(predicted, "X")

    def score(self, X: Any, y: Any) -> float:
        """Compute R² on the given rows.

        Parameters
        ----------
        X, y : array_like
            As for `fit`.

        Returns
        -------
        float

        Raises
        ------
        ValueError, TypeError
            As `predict` does.

        Examples
        --------
        >>> import polylab as lab
        >>> lab.PolynomialRegression(1).fit([0, 1], [1, 3]).score([2, 3], [5, 7])
        1.0
        """
        model, fitted = self.fit_, self.fit_._points
        if fitted.names:
            check_same_labels({"X": X, "y": y})
            X = validation.match_predictors(X, fitted.names)
        else:
            X = validation.select_column(X, fitted.column_name)
        points = validation.check_points(
            X, y, missing=self.missing, multivariate=bool(fitted.names)
        )
        validation.check_dates(points.dates, fitted.dates)
        for name in fitted.date_names + points.date_names:
            validation.check_dates(name in points.date_names, name in fitted.date_names, name)
        return r2(points.y, model._series.evaluate(points.x))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Get the arguments of the constructor.

        Parameters
        ----------
        deep : bool, default True
            Ignored; scikit-learn passes it.

        Returns
        -------
        dict

        Examples
        --------
        >>> import polylab as lab
        >>> lab.PolynomialRegression(2).get_params()["degree"]
        2
        """
        return {name: getattr(self, name) for name in PARAMETERS}

    def set_params(self, **params: Any) -> Self:
        """Change arguments of the constructor.

        Parameters
        ----------
        **params
            The new values.

        Returns
        -------
        PolynomialRegression
            This estimator.

        Raises
        ------
        ValueError
            If a name is unknown.

        Examples
        --------
        >>> import polylab as lab
        >>> lab.PolynomialRegression().set_params(degree=2)
        PolynomialRegression(degree=2)
        """
        if unknown := set(params) - set(PARAMETERS):
            raise ValueError(f"Unknown parameters {sorted(unknown)}. Choose from {PARAMETERS}.")
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        defaults = PolynomialRegression().get_params() | {"degree": None}
        changed = [
            f"{k}={v!r}" for k, v in self.get_params().items() if repr(v) != repr(defaults[k])
        ]
        return f"PolynomialRegression({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        return Tags(
            estimator_type="regressor",
            target_tags=TargetTags(required=True),
            regressor_tags=RegressorTags(),
            input_tags=InputTags(allow_nan=self.missing == "drop"),
            no_validation=True,  # polylab's own validation takes a flat X, which theirs forbids
        )
