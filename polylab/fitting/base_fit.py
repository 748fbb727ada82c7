"""The statistics of a fit: its likelihood, its uncertainty and each row's influence."""

import math
from functools import cache, cached_property
from typing import Any

import numpy as np
lazy import pandas as pd
lazy from scipy import special

from polylab._utils import validation
from polylab._utils.arrays import Array, find_max_abs, make_read_only
from polylab._utils.conversion import check_same_labels
from polylab.fitting import description, metrics
from polylab.fitting.fitted_polynomial import FittedPolynomial, restore_shape
from polylab.fitting.inference import influence
from polylab.fitting.inference.covariance import (
    Covariance,
    compute_hc3_covariance,
    compute_huber_covariance,
    compute_unit_covariance,
)
from polylab.fitting.inference.estimate import Estimate
from polylab.fitting.polynomial.product import build_derivative_matrix
from polylab.fitting.solvers.huber import estimate_scale
from polylab.fitting.solvers.problem import ScaledProblem


class BaseFit(FittedPolynomial):
    """What fits in one predictor and in several have in common."""

    # Goodness of fit

    @property
    def dof(self) -> int:
        """The residual degrees of freedom: rows less free coefficients."""
        self._check_unbiased("dof")
        return self._residual_dof

    @cached_property
    def residual_sd(self) -> float:
        """The estimated noise, √(Σ weight · (y − ŷ)² / dof); the robust scale for a Huber fit."""
        if self.sigma is None:
            return self._noise
        return self._estimate_noise(self.residuals)

    @property
    def chi2(self) -> float:
        """χ² = Σ((y − ŷ) / σ)². It needs `sigma`."""
        if self.sigma is None:
            raise ValueError("chi2 needs known error bars. Pass sigma to fit.")
        return metrics.compute_mean_square(self._scaled_residuals) * len(self._points.y)

    @property
    def chi2_pvalue(self) -> float:
        """The chance of a χ² this large if the model and `sigma` are right."""
        chi2 = self.chi2
        self._check_least_squares("chi2_pvalue")
        self._check_dof(1)
        return float(special.chdtrc(self._residual_dof, chi2))

    @property
    def log_likelihood(self) -> float:
        """The maximised log-likelihood under normal noise, whose level `sigma` fixes if given."""
        self._check_least_squares("The likelihood")
        sigma, row_count = self._points.sigma, len(self._points.y)
        constant = -row_count / 2 * math.log(2 * math.pi)
        constant -= 0.0 if sigma is None else float(np.log(sigma).sum())
        if self.sigma is not None:
            return constant - self.chi2 / 2
        self._check_dof(1)
        noise = metrics.compute_root_mean_square(self._scaled_residuals)
        return constant - row_count * (math.log(noise) + 0.5) if noise else math.inf

    @property
    def aic(self) -> float:
        """Akaike's criterion: −2 · log-likelihood + 2 · free coefficients."""
        return 2 * self._coef_count - 2 * self.log_likelihood

    @property
    def bic(self) -> float:
        """The Bayesian criterion: −2 · log-likelihood + log(rows) · free coefficients."""
        return math.log(len(self._points.y)) * self._coef_count - 2 * self.log_likelihood

    # Uncertainty

    @property
    def stderr(self) -> Array:
        """The standard error of each coefficient."""
        _ = self.coef  # beyond the range of a float, these fail together
        return np.asarray(
            np.hypot.reduce(self._covariance.compute_coef_factor(), axis=1, initial=0)
        )

    @property
    def covariance(self) -> Array:
        """The covariance matrix of `coef`."""
        if any(error and not 1e-150 < error < 1e150 for error in self.stderr):
            raise ValueError(
                "In these units a variance is beyond the range of a float. "
                "Use stderr, or rescale x and y to be nearer 1."
            )
        factor = self._covariance.compute_coef_factor()
        return factor @ factor.T

    def summary(self, level: float = 0.95) -> pd.DataFrame:
        """Tabulate the coefficients, with a test of each against 0.

        Parameters
        ----------
        level : float, default 0.95
            The confidence level.

        Returns
        -------
        DataFrame
            `coef`, `stderr`, `low`, `high`, `statistic` and `pvalue`, by power or by term.

        Raises
        ------
        ValueError
            For a ridge fit, an unfinished descent, or no degree of freedom and no `sigma`.

        Examples
        --------
        >>> import polylab as lab
        >>> cars = lab.datasets.stopping_distance()
        >>> lab.fit(cars.x, cars.y, 1).summary().pvalue.round(4).tolist()
        [0.0123, 0.0]
        """
        coef, stderr = self.coef, self.stderr
        half_width = self._covariance.compute_critical_value(level) * stderr
        with np.errstate(divide="ignore", invalid="ignore"):  # a fixed intercept has no test
            statistic = coef / stderr
        pvalues = self._covariance.compute_pvalues(statistic)
        table = np.array([coef, stderr, coef - half_width, coef + half_width, statistic, pvalues])
        return pd.DataFrame(table.T, self._build_term_index(), _build_summary_columns().copy())

    def interval(
        self,
        x: Any,
        level: float = 0.95,
        kind: str = "mean",
        *,
        sigma: Any = None,
        weights: Any = None,
    ) -> tuple[Any, Any]:
        """Compute a confidence band or a prediction band.

        Both assume a high enough degree and independent noise. Unless the fit has `sigma`,
        `weights` or `cov_type="HC3"`, they also assume that the noise is the same at every x.

        Parameters
        ----------
        x : scalar or array_like
            As for `predict`.
        level : float, default 0.95
            The share of experiments in which the band holds its target at one x.
        kind : {"mean", "prediction"}, default "mean"
            The target: the true curve, or a new y (for a Huber fit, one that is no outlier).
        sigma, weights : scalar or array_like, optional
            Of the new points. A prediction band needs the one that the fit had.

        Returns
        -------
        low, high : float or ndarray

        Raises
        ------
        ValueError
            As `summary` does, and for a prediction band with `cov_type="HC3"`.

        Examples
        --------
        >>> import polylab as lab
        >>> cars = lab.datasets.stopping_distance()
        >>> low, high = lab.fit(cars.x, cars.y, 2).interval(21, kind="prediction")
        >>> round(low, 1), round(high, 1)
        (34.5, 96.9)
        """
        rows, shape = self._check_x(x)
        validation.check_choice(kind, "kind", ("mean", "prediction"))
        critical_value = self._covariance.compute_critical_value(level)
        errors = self._covariance.compute_errors(rows)
        if kind == "prediction":
            check_same_labels({"x": x, "sigma": sigma, "weights": weights})
            errors = np.hypot(errors, self._compute_new_noise(sigma, weights, len(rows)))
        values, half_width = self._series.evaluate(rows), critical_value * errors
        return restore_shape(values - half_width, shape), restore_shape(values + half_width, shape)

    def predict_slope(self, x: Any, level: float = 0.95) -> Estimate:
        """Estimate the derivative of the true curve.

        Parameters
        ----------
        x : scalar or array_like
            As for `predict`.
        level : float, default 0.95
            The confidence level.

        Returns
        -------
        Estimate
            In units of y for each unit of x, or for each day. With several predictors it holds the
            gradient, which adds a last axis with one entry for each.

        Raises
        ------
        ValueError
            As `summary` does.

        Examples
        --------
        >>> import polylab as lab
        >>> cars = lab.datasets.stopping_distance()
        >>> lab.fit(cars.x, cars.y, 2).predict_slope(20)
        Estimate: 4.912, standard error 0.77, interval 3.372 to 6.451
        """
        rows, shape = self._check_x(x)
        axis_count = len(self._x_ranges)
        matrices = [build_derivative_matrix(self._series.basis, axis) for axis in range(axis_count)]
        values = np.stack([self._series.transform(m).evaluate(rows) for m in matrices], axis=-1)
        errors = np.stack(
            [self._covariance.transform(m).compute_errors(rows) for m in matrices], -1
        )
        half_width = self._covariance.compute_critical_value(level) * errors
        columns, (low, high) = rows.reshape(len(rows), axis_count), np.transpose(self._x_ranges)
        extrapolated = restore_shape(((columns < low) | (columns > high)).any(axis=1), shape)
        shape += self._points.x.shape[1:]
        fields = values, errors, values - half_width, values + half_width
        value, stderr, low, high = (restore_shape(field, shape) for field in fields)
        return Estimate(value, stderr, low, high, extrapolated)

    # Influence

    @cached_property
    def leverage(self) -> Array:
        """The diagonal of the hat matrix: the share of each row's own y in its fitted value."""
        self._check_unbiased("leverage")
        return make_read_only(influence.compute_leverage(self._get_problem()))

    @property
    def studentized_residuals(self) -> Array:
        """Each residual over its standard error, with the noise estimated without that row."""
        residuals = self._standardise_residuals("studentized_residuals")
        if self.sigma is not None:
            return influence.studentize_residuals(residuals, self.leverage, None)
        self._check_dof(2)
        return influence.studentize_residuals(residuals, self.leverage, self._residual_dof)

    @property
    def cooks_distance(self) -> Array:
        """How far the fit moves when each row is left out; NaN where `leverage` is 1."""
        residuals = self._standardise_residuals("cooks_distance")
        return influence.compute_cooks_distance(residuals, self.leverage, self._coef_count)

    # Internals

    def _build_term_index(self) -> pd.Index:
        raise NotImplementedError

    def __repr__(self) -> str:
        return description.format_text(self)

    def _repr_html_(self) -> str:
        return description.format_html(self)

    @property
    def _coef_count(self) -> int:
        return self._series.basis.size - (not self.intercept)

    @property
    def _residual_dof(self) -> int:
        return len(self._points.y) - self._coef_count

    @cached_property
    def _noise(self) -> float:
        """The standard deviation of the scaled residuals: known, or estimated from them."""
        return 1.0 if self.sigma is not None else self._estimate_noise(self._scaled_residuals)

    def _estimate_noise(self, residuals: Array) -> float:
        self._check_unbiased("The noise")
        self._check_dof(1)
        if self.loss == "huber":
            return self._estimate_robust_noise(residuals)
        correction = math.sqrt(len(residuals) / self._residual_dof)
        return metrics.compute_root_mean_square(residuals) * correction

    def _estimate_robust_noise(self, residuals: Array) -> float:
        scale = estimate_scale(residuals)
        # Collapsed: the median is rounding error, though many residuals are far larger.
        is_collapsed = scale < 1e-6 * np.quantile(abs(residuals), 0.9) and not self._is_exact
        if is_collapsed or len(residuals) < 2 * self._coef_count:
            raise ValueError(
                'With loss="huber" this curve can pass through over half of the points, so their '
                'median says nothing of the noise. Lower the degree, or use loss="squared".'
            )
        return scale

    @property
    def _is_exact(self) -> bool:
        """Whether the residuals are only rounding error."""
        return find_max_abs(self.residuals) <= 1e-15 * (find_max_abs(self.y) + 10 * self._y_spread)

    def _standardise_residuals(self, member: str) -> Array:
        self._check_least_squares(member)
        return self._scaled_residuals / (
            math.nan if self._is_exact and self.sigma is None else self._noise
        )

    def _get_problem(self) -> ScaledProblem:
        if self._problem is None:
            self._problem = ScaledProblem(self._points, self._options)
            self._problem.set_basis(self._series.basis)
        return self._problem

    @cached_property
    def _covariance(self) -> Covariance:
        self._check_unbiased("A standard error or an interval")
        if self.cov_type == "HC3":
            return compute_hc3_covariance(self._get_problem(), self._scaled_residuals)
        unit, dof = compute_unit_covariance(self._get_problem()), self._residual_dof
        if self.loss == "huber":
            return compute_huber_covariance(unit, self._scaled_residuals, self._noise, dof)
        return unit if self.sigma is not None else unit.scale_noise(self._noise, dof)

    def _compute_new_noise(self, sigma: Any, weights: Any, count: int) -> Any:
        """The standard deviation of `count` new measurements."""
        if self.cov_type == "HC3":
            raise ValueError(
                'With cov_type="HC3" the noise of a new point is unknown, so there is no '
                "prediction band. Fit with sigma or weights instead, or ask for the mean band."
            )
        given = {"sigma": sigma, "weights": weights}
        needed = (
            None if self._points.sigma is None else "weights" if self._points.relative else "sigma"
        )
        for name, value in given.items():
            if value is not None and name != needed:
                raise ValueError(f"This fit has no {name}. Leave out {name}, or fit with it.")
        if needed is None:
            return self._noise
        if given[needed] is None:
            raise ValueError(
                f"This fit has {needed}, so a prediction band depends on how precise the new "
                f"points are. Pass their {needed} too."
            )
        check = validation.check_sigma if needed == "sigma" else validation.check_weights
        values = check(given[needed]).ravel()
        if len(values) not in (1, count):
            raise ValueError(
                f"{needed} needs 1 value or {count}, one for each x, not {len(values)}."
            )
        return self._noise * values

    def _check_unbiased(self, subject: str) -> None:
        if self.ridge:
            raise ValueError(
                f"{subject} is not available with ridge: such a fit is biased on purpose, so the "
                "usual formulas would claim too much. Fit without ridge."
            )
        if not self._solution.at_minimum:
            raise ValueError(
                f"{subject} is not available: this descent has not reached the minimum. "
                "Leave out steps, or use fit."
            )

    def _check_least_squares(self, subject: str) -> None:
        self._check_unbiased(subject)
        if self.loss == "huber":
            raise ValueError(f'{subject} is not defined for loss="huber". Use loss="squared".')

    def _check_dof(self, needed: int) -> None:
        if self._residual_dof < needed:
            raise ValueError(
                f"{self._coef_count} coefficients for {len(self._points.y)} rows leave too few "
                "degrees of freedom to estimate the noise. Lower the degree, add data, "
                "or give sigma."
            )


@cache  # an Index of text takes longer to build than a small fit does
def _build_summary_columns() -> pd.Index:
    return pd.Index(["coef", "stderr", "low", "high", "statistic", "pvalue"])
