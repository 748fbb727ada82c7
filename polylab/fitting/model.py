"""`Fit`: a fitted polynomial in one x."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
lazy import pandas as pd

from polylab._utils import validation
from polylab._utils.arrays import Array
from polylab._utils.dates import convert_to_dates, convert_to_days
from polylab.fitting.base_fit import BaseFit
from polylab.fitting.inference import calibration
from polylab.fitting.inference.estimate import Estimate
from polylab.fitting.polynomial.power_form import find_power_form
from polylab.fitting.polynomial.product import convert_to_product

SCALAR_TYPES = frozenset({float, int, np.float64})


class Fit(BaseFit):
    """A polynomial in one x, as `fit` returns it. Call it to predict.

    Examples
    --------
    >>> import polylab as lab
    >>> lab.fit([0, 1, 2, 3], [1, 3, 9, 19], degree=2)
    Fit of degree 2 to 4 points
    y = 1 + 2 x²
    MSE = 0, R² = 1.0000
    """

    @property
    def dates(self) -> bool:
        """Whether it was fitted on dates."""
        return self._points.dates

    def predict(self, x: Any) -> Any:
        number = x
        if self._points.dates:
            number = convert_to_days(np.asarray(x)).item() if type(x) is np.datetime64 else None
        if type(number) in SCALAR_TYPES and -1e300 < number < 1e300:
            return self._evaluate_scalar(float(number)) / self._series.y_scale
        return super().predict(x)

    predict.__doc__ = BaseFit.predict.__doc__
    __call__ = predict

    def solve(self, y: float, x_range: Any = None) -> np.ndarray:
        """Find every x at which the curve equals `y`.

        Parameters
        ----------
        y : float
            The value to reach.
        x_range : pair, optional
            The lowest and highest x to consider, which may be infinite, or dates for a fit on
            dates. By default, the range of the data.

        Returns
        -------
        ndarray
            The solutions in rising order; dates for a fit on dates.

        Raises
        ------
        ValueError
            If the curve equals `y` everywhere, or `x_range` is not (low, high).

        Examples
        --------
        >>> import polylab as lab
        >>> model = lab.fit([0, 1, 2, 3], [1, 3, 9, 19], 2)
        >>> model.solve(9), model.solve(9, x_range=(-10, 10))
        (array([2.]), array([-2.,  2.]))
        """
        ends = (
            self._x_ranges[0] if x_range is None else validation.check_x_range(x_range, self.dates)
        )
        roots = np.array(self._find_roots(validation.check_real(y, "y"), *ends))
        return convert_to_dates(roots) if self.dates else roots

    def predict_x(
        self,
        y: float,
        level: float = 0.95,
        *,
        replicates: int = 1,
        sigma: Any = None,
        weights: Any = None,
    ) -> list[Estimate]:
        """Estimate the x behind a new measurement, by inverting the prediction band.

        Parameters
        ----------
        y : float
            The new measurement, or the mean of `replicates` of them.
        level : float, default 0.95
            The confidence level.
        replicates : int, default 1
            The number of measurements in `y`.
        sigma, weights : float, optional
            Of one new measurement. The one that the fit had is needed.

        Returns
        -------
        list of Estimate
            In rising order: the solutions in the range of the data, and any outside whose interval
            reaches into it. With none inside: a turning point whose band holds `y`, or else the
            solutions outside, if any.

        Raises
        ------
        ValueError
            If the fit has no prediction band (see `interval`), or equals `y` everywhere.

        Examples
        --------
        >>> import polylab as lab
        >>> line = lab.fit([0, 1, 2, 3, 4], [0.1, 1.9, 4.1, 5.9, 8.0], 1)
        >>> line.predict_x(5)
        [Estimate: 2.505, standard error 0.061, interval 2.311 to 2.702]
        """
        y = validation.check_real(y, "y")
        replicates = validation.check_integer(replicates, "replicates", 1, 10**12)
        band, roots = self._band, self._find_roots(y, -math.inf, math.inf)
        noise = np.asarray(self._compute_new_noise(sigma, weights, 1)).item() / math.sqrt(
            replicates
        )
        return calibration.estimate_x(band, roots, y, noise, level)

    def find_extrema(self, level: float = 0.95) -> list[Estimate]:
        """Estimate the x of each maximum and minimum in the range of the data.

        Parameters
        ----------
        level : float, default 0.95
            The confidence level. The interval holds the x at which the slope may be 0.

        Returns
        -------
        list of Estimate
            In rising order of x.

        Raises
        ------
        ValueError
            As `summary` does.

        Examples
        --------
        >>> import polylab as lab
        >>> arc = lab.fit([0, 1, 2, 3, 4, 5], [0.1, 3.9, 6.1, 5.9, 4.1, 0.0], 2)
        >>> round(arc.find_extrema()[0].value, 2)
        2.5
        """
        return calibration.estimate_extrema(self._band, level)

    def to_numpy(self) -> np.polynomial.Polynomial | np.polynomial.Chebyshev:
        """Convert to a `numpy.polynomial` series with the same values.

        Returns
        -------
        Polynomial or Chebyshev
            Its domain is shifted where raw powers would cancel. Dates count as days since 1970.

        Raises
        ------
        ValueError
            If x is so uneven that neither class can hold the curve accurately.

        Examples
        --------
        >>> import polylab as lab
        >>> lab.fit([0, 1, 2, 3], [1, 3, 9, 19], 2).to_numpy().deriv().coef
        array([0., 4.])
        """
        form = find_power_form(self._series, self._x_ranges, self._y_spread, raw_limit=1e4)
        if form is not None:
            (centre,), (width,) = form.centres, form.widths
            return np.polynomial.Polynomial(form.coef, [centre - width, centre + width])
        evaluate = self._series.evaluate
        series = np.polynomial.Chebyshev.interpolate(evaluate, self.degree, self._x_ranges[0])
        if abs(series(self.x) - evaluate(self.x)).max() <= 1e-6 * self._y_spread:
            return series
        raise ValueError(
            "These x are too uneven for NumPy's polynomials to hold the curve accurately. "
            "Call the fit itself, use equation(), or lower the degree."
        )

    def _check_x(self, x: Any) -> tuple[Array, tuple[int, ...]]:
        if type(x) is not np.ndarray:
            x = validation.select_column(x, self._points.column_name)
        values = validation.check_new_x(x, self._points.dates)
        return values.ravel(), values.shape

    def _build_term_index(self) -> pd.Index:
        return pd.RangeIndex(self.degree + 1, name="power")

    @cached_property
    def _evaluate_scalar(self) -> Callable[[float], float]:
        (basis,) = convert_to_product(self._series.basis).factors
        return basis.compile_series(self._series.compute_theta())

    @cached_property
    def _band(self) -> calibration.Band:
        tolerance = 1e-13 * self._y_spread
        return calibration.Band(
            self._series, self._covariance, self._x_ranges[0], tolerance, self.dates
        )

    def _find_roots(self, y: float, low: float, high: float) -> list[float]:
        tolerance = 1e-13 * self._y_spread + 2 * math.ulp(y)
        roots = calibration.solve_series(self._series, y, low, high, tolerance)
        if roots is None:
            raise ValueError(f"The curve is flat at {y:g}, so every x is a solution.")
        return roots
