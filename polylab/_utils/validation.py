"""Every input check, in one place. Data that pass are finite float64."""

import math
import numbers
from collections.abc import Collection
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from polylab._utils.arrays import (
    Array,
    compute_dot,
    copy_pair,
    find_extremes,
    is_finite,
    split_into_blocks,
)
from polylab._utils.conversion import (
    check_same_labels,
    convert_to_array,
    convert_to_floats,
    get_column_labels,
    get_named_columns,
    get_row_labels,
    is_series,
)
from polylab._utils.dates import convert_to_days

type Seed = int | np.random.Generator | np.random.RandomState | None

MAX_DEGREE = 100
FLOAT64 = np.dtype(np.float64)


class Points(NamedTuple):
    """Validated data, in arrays that the caller cannot modify."""

    x: Array  # of shape (rows,), or (rows, predictors) for two or more predictors
    y: Array
    sigma: Array | None = None
    dates: bool = False  # whether the only predictor held dates
    relative: bool = False  # whether sigma is 1/√weights, and so known only up to a factor
    names: tuple[str, ...] = ()  # of several predictors
    date_names: tuple[str, ...] = ()  # those of `names` that held dates
    column_name: str | None = None  # of the only predictor, if it came in a table

    def take(self, rows: Any) -> Self:
        sigma = None if self.sigma is None else self.sigma[rows]
        return type(self)(self.x[rows], self.y[rows], sigma, *self[3:])

    def drop(self, start: int, stop: int) -> Self:
        """All but these consecutive rows."""
        x, y, sigma = (a if a is None else np.concatenate((a[:start], a[stop:])) for a in self[:3])
        return self._replace(x=x, y=y, sigma=sigma)  # type: ignore[arg-type]


def check_points(
    x: Any,
    y: Any,
    sigma: Any = None,
    missing: str | None = None,
    *,
    weights: Any = None,
    multivariate: bool = False,
) -> Points:
    """Pair x with y. `missing` is None for callers that have no such option."""
    if type(x) is not np.ndarray or type(y) is not np.ndarray:
        check_same_labels({"x": x, "y": y, "sigma": sigma, "weights": weights})
        x = convert_to_array(x, "x") if type(x) is list or is_series(x) else x
        y = convert_to_array(y, "y") if type(y) is list or is_series(y) else y
    return (
        _accept_plain_arrays(x, y, sigma, weights)
        or check_rows(x, {"y": y}, sigma, weights, missing, multivariate)[0]
    )


def _accept_plain_arrays(x: Any, y: Any, sigma: Any, weights: Any) -> Points | None:
    """A shortcut for flat, finite arrays, since validation is much of a small fit's time."""
    if type(x) is not np.ndarray or type(y) is not np.ndarray:
        return None
    if x.ndim != 1 or x.shape != y.shape or not len(x):
        return None
    noise = sigma if weights is None else weights
    if noise is not None and not (
        (sigma is None or weights is None) and _is_plain_noise(noise, x.shape)
    ):
        return None
    if x.dtype is FLOAT64 and y.dtype is FLOAT64:
        (x, y), dates = copy_pair(x, y), False
    elif x.dtype.kind in "fiuM" and y.dtype.kind in "fiu":
        (x, dates), (y, _) = _copy_as_floats(x, "x"), _copy_as_floats(y, "y")
    else:
        return None
    if not math.isfinite(compute_dot(x, y)):  # a NaN or an infinity in either reaches the sum
        return None
    if noise is not None:
        noise = noise**-0.5 if sigma is None else noise.copy()
    return Points(x, y, noise, dates, weights is not None)


def _is_plain_noise(noise: Any, shape: tuple[int, ...]) -> bool:
    if type(noise) is not np.ndarray or noise.dtype is not FLOAT64 or noise.shape != shape:
        return False
    low, high = find_extremes(noise)
    return low > 0 and high < math.inf


def _copy_as_floats(array: NDArray[Any], name: str) -> tuple[Array, bool]:
    dates = array.dtype.kind == "M"
    column = convert_to_days(array) if dates else array.astype(np.float64)
    _check_resolution(array, column, name, dates)
    return column, dates


def check_rows(
    x: Any,
    others: dict[str, Any],
    sigma: Any,
    weights: Any,
    missing: str | None,
    multivariate: bool,
) -> tuple[Points, list[Array]]:
    """As `check_points`, where `others` holds y and then any further columns to keep in step."""
    if sigma is not None and weights is not None:
        raise ValueError(
            "Give sigma (known standard deviations) or weights (relative ones, 1/σ²), not both."
        )
    relative = weights is not None
    noise_name, noise = ("weights", weights) if relative else ("sigma", sigma)
    is_scalar = isinstance(noise, numbers.Number) or getattr(noise, "ndim", 1) == 0
    if noise is not None and not is_scalar:
        others = others | {noise_name: noise}
    predictors = split_predictors(x) if multivariate else {"x": x}
    names = tuple(predictors) if len(predictors) > 1 else ()
    is_table = multivariate and not names and get_column_labels(x)
    column_name = next(iter(predictors)) if is_table else None
    keys = [f"x[{name!r}]" for name in names] or ["x"]
    check_same_labels({"x": x} | others)
    given = dict(zip(keys, predictors.values())) | others
    columns, date_keys = _check_columns(given, missing, keys, [*others] if names else given)
    x = np.array(columns[: len(keys)]).T if names else columns[0]  # each column is contiguous
    y, *rest = columns[len(keys) :]

    if noise is not None:
        noise = convert_to_floats(noise, noise_name)[0].copy() if is_scalar else rest.pop()
        if relative and noise.ndim and noise.min() == 0 < noise.max():
            # A row of zero weight plays no part, and must not count as a degree of freedom.
            x, y, noise, *rest = (column[noise != 0] for column in (x, y, noise, *rest))
        noise = check_weights(noise) if relative else check_sigma(noise)
        noise = np.broadcast_to(noise, len(y)) if is_scalar else noise
    date_names = tuple(name for name, key in zip(names, keys) if key in date_keys)
    return Points(x, y, noise, "x" in date_keys, relative, names, date_names, column_name), rest


def check_table(
    x: Any, y: Any, sigma: Any, weights: Any, missing: str
) -> tuple[Points, Array, list[Any]]:
    """Pair x with the columns of y: points with a placeholder y, the table, and its labels.

    The table may still hold missing or infinite values, which `replace_y` deals with.
    """
    table, dates = convert_to_floats(convert_to_array(y, "y"), "y")
    if dates or table.ndim != 2 or table.size == 0:
        raise ValueError(
            f"y must be numbers of shape (rows, columns), and has shape {table.shape}. "
            "For one curve, use fit."
        )
    check_same_labels({"x": x, "y": y, "sigma": sigma, "weights": weights})
    points = check_points(x, np.arange(float(len(table))), sigma, missing, weights=weights)
    table = table.copy() if len(points.y) == len(table) else table[points.y.astype(np.intp)]
    return points, table, get_column_labels(y) or list(range(table.shape[1]))


def replace_y(points: Points, y: Array, missing: str) -> Points:
    checked = check_points(points.x, y, points.sigma, missing)
    return checked._replace(dates=points.dates, relative=points.relative)


def split_predictors(x: Any) -> dict[str, Any]:
    """The columns of x by name. Those of an array are named x0, x1, ..."""
    columns = get_named_columns(x, "x")
    if columns is not None:
        if any(np.ndim(column) == 0 for column in columns.values()):
            raise TypeError("x must be a list or array, or columns of equal length.")
        return columns
    array = convert_to_array(x, "x")
    if array.ndim == 2 and array.shape[1] > 1:
        return {f"x{index}": column for index, column in enumerate(array.T)}
    return {"x": array}


def check_columns(
    given: dict[str, Any], missing: str | None = None, copy: bool = False
) -> tuple[list[Array], bool]:
    """Turn named inputs into equally long columns, and say whether x held dates."""
    columns, date_keys = _check_columns(given, missing, ["x"], given if copy else ())
    return columns, bool(date_keys)


def _check_columns(
    given: dict[str, Any], missing: str | None, predictors: list[str], to_copy: Collection[str]
) -> tuple[list[Array], list[str]]:
    columns, shared, date_keys, complete = {}, [], [], True
    for name, values in given.items():
        array = convert_to_array(values, name)
        column, dates = convert_to_floats(array, name)
        if dates:
            if name not in predictors:
                raise TypeError(f"{name} holds dates, and only x may. Convert {name} to numbers.")
            date_keys.append(name)
        if column is array:
            shared.append(name)
        columns[name] = column = check_one_column(column, name)
        complete &= is_finite(column)
        _check_resolution(array, column, name, dates)
    if len({len(column) for column in columns.values()}) > 1:
        named = list(columns.items())
        shown = named if len(named) <= 4 else [named[0], *named[-2:]]
        lengths = " and ".join(f"{name} has {len(column)}" for name, column in shown)
        hint = " If x has a predictor in each row, transpose it." * (len(predictors) > 1)
        raise ValueError(
            f"The lengths differ: {lengths} values. Give one of each for every row.{hint}"
        )
    check_same_labels(given)
    if not complete:
        _check_incomplete_rows(columns, missing)
    for name in shared:
        if name in to_copy or not complete:
            columns[name] = columns[name].copy()
    arrays = list(columns.values())
    return arrays if complete else _drop_incomplete_rows(arrays), date_keys


def check_new_x(x: Any, fitted_on_dates: bool, name: str = "x") -> Array:
    """The x at which to predict, in the shape that they were given."""
    values, dates = convert_to_floats(x, name)
    if not is_finite(values):
        _check_incomplete_rows({name: values.ravel()}, None)
    if values.size:
        check_dates(dates, fitted_on_dates, name)
    return values


def check_new_rows(x: Any, fitted: Points) -> Array:
    """The rows of several predictors at which to predict, with the predictors on the last axis."""
    columns = match_predictors(x, fitted.names)
    check_same_labels(columns)
    values = [
        check_new_x(v, name in fitted.date_names, f"x[{name!r}]") for name, v in columns.items()
    ]
    return np.moveaxis(np.array(np.broadcast_arrays(*values)), 0, -1)


def match_predictors(x: Any, names: tuple[str, ...]) -> dict[str, Any]:
    """The columns of x for these predictors: by name, or by position for an array."""
    columns = get_named_columns(x, "x")
    if (
        columns is None
        and getattr(x, "ndim", None) == 1
        and (labels := get_row_labels(x)) is not None
    ):
        columns = get_named_columns(dict(zip(labels, convert_to_array(x, "x"))), "x")  # one row
    if columns is None:
        array = convert_to_array(x, "x")
        values = list(np.moveaxis(array, -1, 0)) if array.ndim else [array]
    elif absent := [name for name in names if name not in columns]:
        raise ValueError(
            f"x lacks the columns {absent}. The model was fitted on {[*names]}. "
            "Pass those, or an array with the predictors in that order."
        )
    else:
        values = [columns[name] for name in names]
    if len(values) != len(names):
        raise ValueError(
            f"x has {len(values)} values in a row, and the model was fitted on {len(names)} "
            f"predictors, {[*names]}. Reshape your data to (rows, {len(names)})."
        )
    return dict(zip(names, values))


def select_column(x: Any, column_name: str | None) -> Any:
    """From a table, the column that a fit in one x takes. Anything else is returned as it is."""
    columns = get_named_columns(x, "x")
    if columns is None or (len(columns) == 1 and column_name in (None, *columns)):
        return x
    if column_name is None:
        raise ValueError(f"x has the columns {[*columns]}, and the model takes one. Select it.")
    return match_predictors(x, (column_name,))[column_name]


def check_x_range(x_range: Any, fitted_on_dates: bool) -> tuple[float, float]:
    ends, dates = convert_to_floats(x_range, "x_range")
    if ends.shape != (2,) or not ends[0] <= ends[1]:
        raise ValueError(f"x_range must be a pair (low, high), not {x_range!r}.")
    check_dates(dates, fitted_on_dates, "x_range")
    return ends.item(0), ends.item(1)


def check_dates(given: bool, fitted: bool, name: str = "x") -> None:
    if given and not fitted:
        raise TypeError(f"{name} holds dates, but this model was fitted on numbers. Pass numbers.")
    if fitted and not given:
        raise TypeError(
            f"{name} holds numbers, but this model was fitted on dates. "
            'Pass dates, such as np.datetime64("2030-01-01").'
        )


def check_weights(weights: Any) -> Array:
    """Relative weights, as the relative sigma 1/√weights."""
    values, dates = convert_to_floats(weights, "weights")
    if dates or values.size == 0 or not (values.min() > 0 and values.max() < math.inf):
        raise ValueError("weights must be finite and not negative, and must not all be zero.")
    return values**-0.5


def check_level(level: Any) -> float:
    if not 0 < check_real(level, "level") < 1:
        raise ValueError(f"level must be between 0 and 1, such as 0.95, not {level!r}.")
    return float(level)


def check_sigma(sigma: Any) -> Array:
    values, dates = convert_to_floats(sigma, "sigma")
    if dates or values.size == 0 or not (values.min() > 0 and values.max() < math.inf):
        raise ValueError("sigma is a standard deviation: every value must be finite and above 0.")
    return values


def check_integer(value: Any, name: str, low: int, high: int) -> int:
    if type(value) is not int:
        if isinstance(value, bool) or not isinstance(value, numbers.Integral):
            raise TypeError(f"{name} must be an integer such as {low + 2}, not {value!r}.")
        value = int(value)
    if not low <= value <= high:
        raise ValueError(f"{name} must be from {low} to {high:,}, not {value:,}.")
    return value


def check_degree(degree: Any) -> int:
    return check_integer(degree, "degree", 0, MAX_DEGREE)


def check_real(value: Any, name: str, low: float = -math.inf, below: float = math.inf) -> float:
    if type(value) is not float and (
        isinstance(value, bool) or not isinstance(value, numbers.Real)
    ):
        raise TypeError(f"{name} must be a number, not {value!r}.")
    try:
        is_valid = math.isfinite(value) and low <= float(value) < below
    except OverflowError:  # an integer beyond any float
        is_valid = False
    if not is_valid:
        lower = f", at least {low:g}" if low > -math.inf else ""
        upper = f" and below {below:g}" if below < math.inf else ""
        raise ValueError(f"{name} must be a finite number{lower}{upper}, not {value!r}.")
    return float(value)


def check_flag(value: Any, name: str) -> bool:
    if not isinstance(value, (bool, np.bool_)):
        raise TypeError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def check_choice(value: Any, name: str, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")
    return value


def check_missing(missing: Any) -> str:
    return check_choice(missing, "missing", ("raise", "drop"))


def check_rng(rng: Seed) -> np.random.Generator | np.random.RandomState:
    if isinstance(rng, np.random.Generator | np.random.RandomState):
        return rng
    if rng is None or (isinstance(rng, numbers.Integral) and rng >= 0):
        return np.random.default_rng(rng)
    raise TypeError(
        f"rng must be a seed (0, 1, 2, ...), a Generator or a RandomState, not {rng!r}."
    )


def check_one_column(column: Array, name: str) -> Array:
    if column.size == 0:
        raise ValueError(f"{name} is empty. Give at least one row.")
    if column.ndim == 1:
        return column
    if column.ndim == 2 and column.shape[1] == 1:
        return column[:, 0]
    if column.ndim == 0:
        raise ValueError(f"{name} is a single number. Give a list or array, one value a row.")
    raise ValueError(f"{name} has shape {column.shape}. Give one column, of shape (n,) or (n, 1).")


def _check_resolution(given: NDArray[Any], column: Array, name: str, dates: bool) -> None:
    """Refuse dates and huge integers that differ only in digits which a float rounds away."""
    if not (dates or (given.dtype.kind in "iuO" and abs(column.item(0)) > 2**53)):
        return
    if abs(column.item(0) - column.item(-1)) > 1e7 * math.ulp(column.item(0)):
        return  # two values settle it, as they nearly always do
    low, high = np.fmin.reduce(column), np.fmax.reduce(column)
    if high - low < 1e6 * np.spacing(abs(high)):
        present = given.ravel()[~np.isnan(column)]
        if (present != present[0]).any():
            start = f"{name} - {name}[0]"
            expression = start if abs(high) > 2**53 else f"({start}) / np.timedelta64(1, 's')"
            raise ValueError(
                f"The values of {name} are too close together for their size: 16 digits cannot "
                f"tell them apart well. Subtract a starting point first, as in {expression}."
            )


def _check_incomplete_rows(columns: dict[str, Array], missing: str | None) -> None:
    for name, column in columns.items():
        if math.isinf(np.fmin.reduce(column)) or math.isinf(np.fmax.reduce(column)):
            raise ValueError(
                f"{name} is infinite in {_format_rows(np.isinf(column))}. Correct or remove "
                "those values; look for a division by zero or log(0)."
            )
    if missing != "drop":
        masks = {name: np.isnan(column) for name, column in columns.items()}
        locations = "; ".join(
            f"{n} in {_format_rows(mask)}" for n, mask in masks.items() if mask.any()
        )
        remedy = (
            'Pass missing="drop" to leave those rows out.'
            if missing
            else 'Leave those rows out first, as fit(..., missing="drop") does.'
        )
        raise ValueError(f"Values are missing (NaN): {locations} (counting from 0). {remedy}")


def _drop_incomplete_rows(columns: list[Array]) -> list[Array]:
    """Move the complete rows to the front, in place, so that no second copy is needed."""
    end = 0
    for rows in split_into_blocks(len(columns[0]), len(columns)):
        keep = ~np.logical_or.reduce([np.isnan(column[rows]) for column in columns])
        start, end = end, end + int(np.count_nonzero(keep))
        for column in columns:
            column[start:end] = column[rows][keep]
    if end == 0:
        raise ValueError("Every row has a missing value, so nothing is left. Check the columns.")
    return [column[:end] for column in columns]


def _format_rows(mask: NDArray[np.bool_]) -> str:
    rows = np.flatnonzero(mask)
    more = f" and {len(rows) - 5:,} more" if len(rows) > 5 else ""
    return f"row{'s' * (len(rows) > 1)} {', '.join(map(str, rows[:5]))}{more}"
