"""`compare_fits`: whether a larger model explains more than chance would."""

import math
from dataclasses import dataclass

import numpy as np
lazy from scipy import special

from polylab._utils.pickling import VersionedState
from polylab.fitting.base_fit import BaseFit
from polylab.fitting.metrics import compute_root_mean_square
from polylab.fitting.polynomial.product import convert_to_product


@dataclass(frozen=True, repr=False)
class FTest(VersionedState):
    """The result of `compare_fits`.

    Attributes
    ----------
    statistic : float
        F: the drop in the sum of squares for each added coefficient, over the noise variance.
    pvalue : float
        The chance of an F this large if the added coefficients are truly 0.
    dof : tuple
        The number of added coefficients, and the full fit's degrees of freedom. The second is
        infinite if the fits have `sigma`, since the noise is then known.

    Examples
    --------
    >>> import polylab as lab
    >>> x, y = [0, 1, 2, 3, 4], [0.1, 0.9, 4.2, 8.8, 16.1]
    >>> lab.compare_fits(lab.fit(x, y, 1), lab.fit(x, y, 2)).dof
    (1, 2)
    """

    statistic: float
    pvalue: float
    dof: tuple[int, float]

    def __repr__(self) -> str:
        return f"F({self.dof[0]}, {self.dof[1]}) = {self.statistic:.4g}, p = {self.pvalue:.3g}"


def compare_fits(reduced: BaseFit, full: BaseFit) -> FTest:
    """Test whether the terms that `full` adds to `reduced` are needed.

    The p-value holds for models chosen before seeing the data, and for independent normal noise.

    Parameters
    ----------
    reduced, full : Fit or MultivariateFit
        Least-squares fits to the same rows with the same `sigma` or `weights`. `full` has every
        term of `reduced`, and more.

    Returns
    -------
    FTest

    Raises
    ------
    TypeError
        If an argument is not a fit.
    ValueError
        If the fits are not nested, or use `ridge`, `loss="huber"` or `cov_type="HC3"`.

    Examples
    --------
    >>> import polylab as lab
    >>> cars = lab.datasets.stopping_distance()
    >>> lab.compare_fits(lab.fit(cars.x, cars.y, 1), lab.fit(cars.x, cars.y, 2))
    F(1, 47) = 2.296, p = 0.136
    """
    for model in reduced, full:
        if not isinstance(model, BaseFit):
            raise TypeError(f"compare_fits takes two results of fit, not {type(model).__name__}.")
        model._check_least_squares("The F test")
        if model.cov_type != "nonrobust":
            raise ValueError(
                'The F test assumes the noise model that cov_type="HC3" does without. '
                "Read the p-values in summary(), or fit without cov_type."
            )
    _check_nested(reduced, full)
    added = reduced._residual_dof - full._residual_dof
    # For nested fits this is the drop in the sum of squares, with no cancellation.
    gain = compute_root_mean_square(reduced._scaled_residuals - full._scaled_residuals)
    if reduced._is_exact and reduced.sigma is None:
        raise ValueError(
            "Both fits pass through every point, so there is no noise to test against."
        )
    statistic = (gain / full._noise) ** 2 * len(full.y) / added if full._noise else math.inf
    if full.sigma is not None:
        return FTest(statistic, float(special.chdtrc(added, added * statistic)), (added, math.inf))
    return FTest(statistic, float(special.fdtrc(added, full.dof, statistic)), (added, full.dof))


def _check_nested(reduced: BaseFit, full: BaseFit) -> None:
    for name in "y", "sigma", "weights":
        if not np.array_equal(getattr(reduced, name), getattr(full, name)):
            raise ValueError(f"The fits differ in {name}. Fit both to the same rows in one order.")
    columns = [model.x.reshape(len(model.y), -1).T for model in (reduced, full)]
    # Each predictor's index in the full fit, or -1.
    axes = [
        next((axis for axis, other in enumerate(columns[1]) if np.array_equal(column, other)), -1)
        for column in columns[0]
    ]
    terms = [
        list(convert_to_product(m._series.basis).terms)[not m.intercept :] for m in (reduced, full)
    ]
    if not {tuple(sorted(axes[axis] for axis in term)) for term in terms[0]} < set(terms[1]):
        raise ValueError(
            "The fits are not nested: full must have every term of reduced, in the same x, and "
            "more. Pass the smaller fit first, or compare them by aic."
        )
