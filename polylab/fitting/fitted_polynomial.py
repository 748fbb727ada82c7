"""A polynomial with the data that it was fitted to. `BaseFit` adds the statistics."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from polylab._utils.arrays import Array, find_extremes, make_read_only
from polylab._utils.pickling import State, VersionedState
from polylab._utils.validation import Points
from polylab.fitting import description, metrics
from polylab.fitting.polynomial.series import Series
from polylab.fitting.solvers.problem import FitOptions, ScaledProblem, Solution


class FittedPolynomial(VersionedState):
    """Everything but the polynomial itself is computed on first use."""

    def __init__(
        self,
        points: Points,
        options: FitOptions,
        solution: Solution,
        problem: ScaledProblem | None = None,
    ) -> None:
        """`problem`, if given, saves inference from summing the Gram matrix again."""
        self._points, self._options, self._solution = points, options, solution
        self._series, self._problem = solution.series, problem

    def _check_x(self, x: Any) -> tuple[Array, tuple[int, ...]]:
        """New x with one row for each point, and the shape that a result for them takes."""
        raise NotImplementedError

    # The data and the options

    @property
    def x(self) -> Array:
        """The fitted x, read-only, with dates as days since 1970."""
        return make_read_only(self._points.x)

    @property
    def y(self) -> Array:
        """The fitted y, read-only."""
        return make_read_only(self._points.y)

    @property
    def sigma(self) -> Array | None:
        """Each row's known standard deviation, or None."""
        sigma = self._points.sigma
        return None if sigma is None or self._points.relative else make_read_only(sigma)

    @property
    def weights(self) -> Array | None:
        """Each row's relative weight, or None."""
        sigma = self._points.sigma
        return sigma**-2.0 if sigma is not None and self._points.relative else None

    @property
    def degree(self) -> int:
        """The highest total power."""
        return self._options.degree

    @property
    def intercept(self) -> bool:
        """False if the fit is forced through the origin."""
        return self._options.intercept

    @property
    def ridge(self) -> float:
        """The strength of the penalty."""
        return self._options.ridge

    @property
    def loss(self) -> str:
        """The loss that was minimised: "squared" or "huber"."""
        return self._options.loss

    @property
    def cov_type(self) -> str:
        """How the covariance is estimated: "nonrobust" or "HC3"."""
        return self._options.cov_type

    # The polynomial

    @property
    def coef(self) -> Array:
        """The coefficients in the data's units, lowest power first."""
        coef = self._solution.coef or self._series.compute_coef()
        if coef is None:
            raise ValueError(
                "In these units a coefficient is beyond the range of a float. Predictions and "
                "equation() still work; for coef, rescale x and y to be nearer 1."
            )
        return np.array(coef)

    def predict(self, x: Any) -> Any:
        """Evaluate the polynomial. Calling the fit does the same.

        Parameters
        ----------
        x : scalar or array_like
            Dates, if it was fitted on dates. For several predictors: a table or a dict, matched by
            column name, or an array with the predictors on its last axis.

        Returns
        -------
        float or ndarray
            A float for one point, or else one value for each point, in the shape of `x`.

        Raises
        ------
        ValueError, TypeError
            If `x` has a missing value or a unit, or is not of the kind that was fitted.

        Examples
        --------
        >>> import polylab as lab
        >>> model = lab.fit([0, 1, 2], [1, 3, 5], 1)
        >>> model(10), model.predict([3, 4])
        (21.0, array([7., 9.]))
        """
        rows, shape = self._check_x(x)
        return restore_shape(self._series.evaluate(rows), shape)

    __call__ = predict

    def equation(self, language: str = "python", variables: str | Sequence[str] = ()) -> str:
        """Write the polynomial as code, with a shifted variable where raw powers would cancel.

        Dates count as days since 1970, except in Excel, where the cell holds a date.

        Parameters
        ----------
        language : {"python", "excel", "c", "latex"}, default "python"
            C needs math.h.
        variables : str or sequence of str, optional
            The code for each predictor. By default it is `x`, or the column names (`x0`, `x1`, ...
            if one is not a valid identifier); in Excel, the cells `A2`, `B2`, ...

        Returns
        -------
        str
            An expression whose rounding error is well below the noise in the data.

        Raises
        ------
        ValueError
            If an argument is invalid, or the result would pass a limit of Excel's.

        Examples
        --------
        >>> import polylab as lab
        >>> model = lab.fit([0, 1, 2, 3], [1, 3, 9, 19], 2)
        >>> model.equation(), model.equation("excel"), model.equation("c", "t")
        ('1 + 2*x**2', '=1 + 2*A2^2', '1.0 + 2.0*pow(t, 2)')
        """
        return description.write_equation(self, language, variables)

    def formula(self, digits: int | None = None) -> str:
        """Write the polynomial for people to read.

        Parameters
        ----------
        digits : int, optional
            The least number of significant digits. By default, enough that rounding stays well
            below the noise.

        Returns
        -------
        str

        Raises
        ------
        ValueError
            If `digits` is not from 1 to 17.

        Examples
        --------
        >>> import polylab as lab
        >>> lab.fit([0, 1, 2, 3], [1, 3, 9, 19], 2).formula()
        'y = 1 + 2 x²'
        """
        return description.write_formula(self, digits)

    # Scores

    @cached_property
    def residuals(self) -> Array:
        """y − ŷ for each fitted row."""
        negated = self._series.evaluate(self._points.x, subtract=self._points.y)
        return make_read_only(np.subtract(0.0, negated, out=negated))

    @cached_property
    def mse(self) -> float:
        """The mean squared residual, never weighted."""
        return metrics.compute_mean_square(self.residuals)

    @cached_property
    def rse(self) -> float:
        """The relative squared error Σ(y − ŷ)² / Σ(y − ȳ)², weighted if the fit is."""
        return metrics.compute_relative_error(self.residuals, self._points.y, self._points.sigma)

    @property
    def r2(self) -> float:
        """R², which is 1 − `rse`."""
        return 1 - self.rse

    # Internals

    def _get_state(self) -> State:
        return {
            "points": self._points._asdict(),
            "options": self._options._asdict(),
            "series": self._series.to_dict(),
            "coef": self._solution.coef,
            "at_minimum": self._solution.at_minimum,
        }

    def _set_state(self, state: State) -> None:
        points, options = Points(**state.pop("points")), FitOptions(**state.pop("options"))
        series = Series.from_dict(state["series"])
        solution = Solution(series, state["coef"], at_minimum=state["at_minimum"])
        FittedPolynomial.__init__(self, points, options, solution)

    @cached_property
    def _x_ranges(self) -> list[tuple[float, float]]:
        x = self._points.x
        return [find_extremes(column) for column in (x.T if x.ndim > 1 else [x])]

    @cached_property
    def _y_spread(self) -> float:
        low, high = find_extremes(self._points.y)
        return min(high - low, float(np.finfo(float).max)) or abs(high) or 1.0

    @property
    def _scaled_residuals(self) -> Array:
        sigma = self._points.sigma
        return self.residuals if sigma is None else self.residuals / sigma


def restore_shape(values: Any, shape: tuple[int, ...]) -> Any:
    return values.reshape(shape) if shape else values.item()
