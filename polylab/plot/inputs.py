"""Validation of the plotting functions' arguments, and uniform evaluation of models."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from numbers import Number
from typing import Any

import numpy as np

from polylab._utils.arrays import Array
from polylab._utils.dates import convert_to_dates
from polylab._utils.validation import check_columns
from polylab.data.dataset import Dataset
from polylab.fitting.base_fit import BaseFit
from polylab.fitting.collection import FitCollection
from polylab.fitting.descent.optimizer import Descent
from polylab.fitting.estimator import PolynomialRegression
from polylab.fitting.metrics import r2
from polylab.fitting.model import Fit
from polylab.fitting.model_selection.comparison import Comparison
from polylab.fitting.multivariate_model import MultivariateFit
from polylab.plot.axes import convert_to_coordinates

MULTIVARIATE_ADVICE = "Use plot.slices, plot.surface or plot.predicted."


def check_data(data: Any, name: str = "data", multivariate: bool = False) -> Dataset:
    if not isinstance(data, Dataset):
        raise TypeError(
            f"{name} must be a Dataset, not {type(data).__name__}. "
            "Check the order of the arguments, or pass Dataset(x, y)."
        )
    if data.x.ndim > 1 and not multivariate:
        raise TypeError(
            f"{name} has {data.x.shape[1]} predictors, and this figure has one x axis. "
            f"{MULTIVARIATE_ADVICE} For one column, pass Dataset(data.x[:, 0], data.y)."
        )
    return data


def unwrap_model(model: Any) -> Any:
    """The Fit inside an estimator, a Descent or a Comparison; any other model unchanged."""
    if isinstance(model, PolynomialRegression):
        return model.fit_
    return model.fit if isinstance(model, Descent | Comparison) else model


def check_model(model: Any, dates: bool) -> Any:
    """Return a model for `evaluate_model`. `dates` says whether the x axis holds dates."""
    model = unwrap_model(model)
    if isinstance(model, MultivariateFit):
        raise TypeError(
            f"The model has {len(model.names)} predictors, and this figure has one x axis. "
            f"{MULTIVARIATE_ADVICE}"
        )
    if isinstance(model, FitCollection):
        raise TypeError("A FitCollection holds a model for each column. Pass one, as in fits[0].")
    if isinstance(model, Fit):
        if model.dates and not dates:
            raise TypeError("The model was fitted on dates, but x holds numbers. Pass dates as x.")
        return model
    if callable(model):
        return partial(_call_with_dates, model) if dates else model
    if isinstance(model, Dataset | Mapping | str) or not isinstance(model, Iterable):
        advice = {
            Dataset: "Check the order of the arguments.",
            dict: "For several models, use plot.curves(data, models).",
        }.get(type(model), "For another library's model, pass a function that calls it.")
        raise TypeError(
            "model must be a Fit, a function of x or a list of coefficients, "
            f"not {type(model).__name__}. {advice}"
        )
    if not _is_numeric_sequence(model):
        raise TypeError("model must be one model. For several, use plot.curves(data, models).")
    return check_columns({"the model's coefficients": model})[0][0]


def check_model_and_data(
    model: Any, data: Dataset | None, multivariate: bool = False
) -> tuple[Any, Dataset]:
    """Validate both. Without `data`, use the rows that the model was fitted to."""
    model = unwrap_model(model)
    if data is not None:
        check_data(data, multivariate=multivariate)
    if multivariate and isinstance(model, MultivariateFit):
        return model, _match_predictors(model, data)
    if data is None:
        if not isinstance(check_model(model, dates=True), Fit):
            raise TypeError("Only a Fit stores its points. Pass the data too, as a Dataset.")
        return model, Dataset(convert_to_model_input(model, model.x), model.y)
    model = check_model(model, has_dates(data))
    if data.x.ndim > 1 and (isinstance(model, Fit) or not callable(model)):
        raise TypeError(f"data has {data.x.shape[1]} predictors, and the model has one.")
    return model, data


def label_items(items: Any, noun: str) -> dict[Any, Any]:
    """A dict from a dict, a list of items or one item. A sequence of numbers is one item."""
    if isinstance(items, Mapping):
        return dict(items)
    if isinstance(items, FitCollection):
        return {name: items[index] for index, name in enumerate(items.names)}
    if isinstance(items, Iterable) and not callable(items) and not isinstance(items, str):
        items = items if hasattr(items, "__len__") else list(items)
        if not _is_numeric_sequence(items):
            return {f"{noun} {index}": item for index, item in enumerate(items, 1)}
    return {noun: items}


def label_models(models: Any, dates: bool) -> dict[Any, Any]:
    """Validated models by label. Unlabelled Fits of distinct degrees are named by degree."""
    labelled = {label: check_model(m, dates) for label, m in label_items(models, "model").items()}
    by_degree = {f"degree {m.degree}": m for m in labelled.values() if isinstance(m, Fit)}
    has_labels = isinstance(models, Mapping | FitCollection)
    return labelled if has_labels or len(by_degree) < len(labelled) else by_degree


def evaluate_model(model: Any, x: Any) -> Array:
    """The y of a Fit, a function or coefficients at each x, given as dates or as coordinates."""
    x = np.atleast_1d(convert_to_coordinates(x))
    with np.errstate(all="ignore"):
        if not callable(model):
            return np.asarray(np.polynomial.polynomial.polyval(x, model))
        y = np.ravel(np.asarray(model(convert_to_model_input(model, x)), dtype=np.float64))
    if y.size not in (1, len(x)):
        raise ValueError(f"model must return one y for each x, but gave {y.size} for {len(x)}.")
    return np.broadcast_to(y, len(x))


def convert_to_model_input(model: Any, coordinates: Array) -> Any:
    """Dates for a Fit on dates, which refuses numbers; otherwise the coordinates."""
    if isinstance(model, MultivariateFit):
        columns = zip(model.names, coordinates.T, model.dates)
        return {name: convert_to_dates(x) if dates else x for name, x, dates in columns}
    return convert_to_dates(coordinates) if isinstance(model, Fit) and model.dates else coordinates


def has_dates(data: Dataset) -> bool:
    return data.x.dtype.kind == "M"


def is_fitted_to(model: Any, data: Dataset) -> bool:
    return isinstance(model, BaseFit) and np.array_equal(model.y, data.y)


def compute_r2(model: Any, data: Dataset) -> float:
    """The fit's own R² on its own rows, which may be weighted; otherwise the plain one."""
    return model.r2 if is_fitted_to(model, data) else r2(data.y, evaluate_model(model, data.x))


def get_sigma(model: Any, data: Dataset) -> Array | None:
    """Each row's known standard deviation, from a Fit to these rows or else from the Dataset."""
    if is_fitted_to(model, data) and model.sigma is not None:
        return np.asarray(model.sigma)
    return data.sigma


def _match_predictors(model: MultivariateFit, data: Dataset | None) -> Dataset:
    """The data with its columns in the model's order: by name if the names agree."""
    if data is None:
        return Dataset(model.x, model.y, x_label=tuple(model.names))
    if data.x.shape[1:] != (len(model.names),):
        raise ValueError(f"data must have a column of x for each predictor, {model.names}.")
    if set(data.x_label) != set(model.names):
        return data
    order = [data.x_label.index(name) for name in model.names]
    return replace(data, x=data.x[:, order], x_label=tuple(model.names))


def _is_numeric_sequence(values: Any) -> bool:
    return len(values) > 0 and all(isinstance(value, Number) for value in values)


def _call_with_dates(function: Any, days: Array) -> Any:
    """Call `function` with days since 1970, or with dates if it refuses numbers."""
    try:
        return function(days)
    except TypeError, ValueError:
        return function(convert_to_dates(days))
