"""`compare_degrees`: choosing a degree by cross-validation."""

import html
import itertools
from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
lazy import pandas as pd

from polylab._utils import validation
from polylab._utils.arrays import Array, Indices, apply_scale, choose_array_scale
from polylab._utils.pickling import State, VersionedState
from polylab._utils.validation import Points, Seed
from polylab.fitting.least_squares import check_options, fit_points
from polylab.fitting.model_selection.folds import check_folds
from polylab.fitting.model_selection.search import choose_degree
from polylab.fitting.solvers.problem import FitOptions


@dataclass(eq=False, repr=False)
class Comparison(VersionedState):
    """The result of `compare_degrees`. With `sigma` or `weights`, all but `test_mse` are weighted.

    Attributes
    ----------
    degrees : ndarray
        The degrees compared. Each array below has an entry for each.
    train_mse, test_mse : ndarray
        The errors of the fit to all rows: on those rows, and on `test` (None without it).
    cv_mse : ndarray
        The mean squared error over all held-out rows.
    cv_se : ndarray
        The standard deviation of the folds' errors, over √folds.
    paired_se : ndarray
        The standard error of each `cv_mse`'s difference from the least, taken row by row.
    best : int
        The lowest degree within its `paired_se` of the least `cv_mse`.
    set_aside : tuple of int
        The indices in `fit.y` of gross outliers that would have changed `best`. They count in every
        error and in `fit`, but not in the choice.
    left_out : list of int
        The degrees that some training fold could not support.

    Examples
    --------
    >>> import polylab as lab
    >>> cars = lab.datasets.stopping_distance()
    >>> lab.compare_degrees(cars.x, cars.y, range(3), folds="loo").cv_mse.round(1)
    array([677.6, 246.4, 243. ])
    """

    degrees: Indices
    train_mse: Array
    cv_mse: Array
    cv_se: Array
    test_mse: Array | None
    best: int
    left_out: list[int]
    _points: Points
    _options: FitOptions
    paired_se: Array | None = None  # release 0.1 stored none
    set_aside: tuple[int, ...] = ()

    @cached_property
    def table(self) -> pd.DataFrame:
        """The errors as a DataFrame, by degree."""
        names = ["train_mse", "cv_mse", "cv_se"] + ["test_mse"] * (self.test_mse is not None)
        values = np.column_stack([getattr(self, name) for name in names])
        return pd.DataFrame(values, pd.Index(self.degrees, name="degree"), names)

    @cached_property
    def fit(self) -> Any:
        """The `best` degree, fitted to all rows."""
        return fit_points(self._points, self._options._replace(degree=self.best))

    def __repr__(self) -> str:
        return f"{self.table.to_string(float_format='{:.4g}'.format)}\n{self._describe_choice()}"

    def _repr_html_(self) -> str:
        table = self.table.to_html(float_format="{:.4g}".format)
        return f"{table}<p>{html.escape(self._describe_choice())}</p>"

    def _describe_choice(self) -> str:
        text = f"Best degree: {self.best}, the lowest that no higher degree clearly beats."
        if self.set_aside:
            values = ", ".join(f"{self._points.y[row]:.6g}" for row in self.set_aside)
            text += (
                f" The choice ignores y = {values}, which no degree comes near predicting. "
                'Check for a mistake, or fit with loss="huber".'
            )
        if self.left_out:
            degrees = ", ".join(map(str, self.left_out))
            text += f" Left out, as a training fold could not support them: {degrees}."
        elif 0 < self.cv_mse.argmin() == len(self.degrees) - 1:
            text += (
                f" The least cv_mse is at the top of the range, degree {self.degrees[-1]}, "
                "so a higher degree may be better still."
            )
        return text

    def _get_state(self) -> State:
        state = {field.name: getattr(self, field.name) for field in fields(self)}
        return state | {"_points": self._points._asdict(), "_options": self._options._asdict()}

    def _set_state(self, state: State) -> None:
        points, options = Points(**state["_points"]), FitOptions(**state["_options"])
        vars(self).update(state, _points=points, _options=options)


def compare_degrees(
    x: Any,
    y: Any,
    degrees: Iterable[int] | None = None,
    *,
    folds: Any = 10,
    test: Any = None,
    rng: Seed = 0,
    missing: str = "raise",
    sigma: Any = None,
    weights: Any = None,
    ridge: float = 0.0,
    intercept: bool = True,
    interactions: bool = True,
) -> Comparison:
    """Cross-validate each degree, and choose the lowest that no higher one clearly beats.

    Each degree is compared with the one of least error through the differences between their
    held-out squared errors, row by row. The choice is the lowest degree whose mean difference is
    within one standard error of 0. A degree with more terms than half the rows is considered only
    if it cuts the error tenfold or more, by more than chance would. Up to three gross outliers,
    which no degree predicts, are set aside for the choice.

    Parameters
    ----------
    x, y : array_like
        As for `fit`.
    degrees : iterable of int, optional
        By default 0 to 10 (fewer for several predictors), and higher where the data call for it.
    folds : int, "loo", "forward" or array_like, default 10
        A count of shuffled folds, which do not depend on the order of the rows; leave-one-out; five
        consecutive folds of the later half of x, each predicted from earlier x only; or a label for
        each row.
    test : Dataset, optional
        Rows whose error is reported too. They play no part in the choice.
    rng : int, Generator or RandomState, default 0
        Shuffles the folds.
    missing, sigma, weights, ridge, intercept, interactions
        As for `fit`.

    Returns
    -------
    Comparison
        The errors, the `best` degree and its `fit`.

    Raises
    ------
    ValueError, TypeError
        If the input is invalid, or the training folds support none of the degrees.

    Examples
    --------
    >>> import numpy as np
    >>> import polylab as lab
    >>> x = np.linspace(-1, 1, 50)
    >>> lab.compare_degrees(x, 1 + x**3).best
    3
    """
    options = check_options(1, intercept, ridge, "auto", "squared", "nonrobust", interactions)
    requested = None if degrees is None else _check_degrees(degrees, options)
    missing = validation.check_missing(missing)
    points, folds = check_folds(x, y, sigma, weights, folds, rng, missing)
    test = None if test is None else _check_test(test, points)

    scale = choose_array_scale(points.y)  # so that squares cannot overflow before the choice
    scaled = points._replace(y=apply_scale(points.y, scale))
    test = test and test._replace(y=apply_scale(test.y, scale))
    with np.errstate(all="ignore"):  # a wild forecast has an infinite error
        tried, errors, best, paired_se, set_aside = choose_degree(
            scaled, folds, requested, options, test
        )
        train_mse, cv_mse, cv_se, paired_se = np.array([*errors[:3], paired_se]) / scale / scale
        test_mse = None if errors.test_mse is None else errors.test_mse / scale / scale
    kept, left_out = tried[: len(cv_mse)], tried[len(cv_mse) :].tolist()
    return Comparison(
        kept,
        train_mse,
        cv_mse,
        cv_se,
        test_mse,
        best,
        left_out,
        points,
        options,
        paired_se,
        set_aside,
    )


def _check_degrees(degrees: Any, options: FitOptions) -> Indices:
    if isinstance(degrees, str) or not isinstance(degrees, Iterable):
        raise TypeError(f"degrees must be several degrees, such as range(6), not {degrees!r}.")
    chosen = {validation.check_degree(degree) for degree in itertools.islice(degrees, 10_000)}
    if not options.intercept:
        chosen.discard(0)  # through the origin, degree 0 has nothing to fit
    if not chosen:
        raise ValueError("degrees has none that can be fitted. Give at least one, or leave it out.")
    return np.array(sorted(chosen))


def _check_test(test: Any, points: Points) -> Points:
    if not (hasattr(test, "x") and hasattr(test, "y")):
        raise TypeError("test must be a Dataset. Make one with split, or with Dataset(x, y).")
    if not points.names:
        checked = validation.check_points(test.x, test.y)
        validation.check_dates(checked.dates, points.dates)
        return checked
    x, labels = test.x, getattr(test, "x_label", ())
    if set(labels) == set(points.names):
        x = dict(zip(labels, np.transpose(x)))
    return validation.check_points(validation.check_new_rows(x, points), test.y, multivariate=True)
