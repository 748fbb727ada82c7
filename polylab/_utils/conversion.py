"""From any container to float64, with NaN for missing values.

Units, masks and labels are recognised by the attributes that libraries conventionally give them,
so none of those libraries is imported here.
"""

import datetime
import math
import numbers
import sys
from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polylab._utils.arrays import Array
from polylab._utils.dates import convert_to_days

SCALAR_TYPES = (numbers.Number, np.generic, str, bytes, datetime.date, type(None))


def convert_to_floats(values: Any, name: str) -> tuple[Array, bool]:
    """Convert to float64 of the same shape, with NaN for missing; say if these were dates."""
    if type(values) is not np.ndarray:
        values = convert_to_array(values, name)
        if type(values) is not np.ndarray:
            return _fill_masked(values, name)
    kind = values.dtype.kind
    if kind in "fiub":
        return values.astype(np.float64, copy=False), False
    if kind == "M":
        return convert_to_days(values), True
    if kind == "O":
        return _convert_objects(values, name)
    if kind == "m":
        raise TypeError(
            f"{name} holds durations, which have no one unit. "
            f"Choose it, as in {name} / np.timedelta64(1, 's')."
        )
    if kind == "c":
        raise TypeError(f"{name} holds complex numbers. Pass {name}.real or abs({name}).")
    raise TypeError(
        f"{name} holds text, not numbers. Convert it first, with float() or pandas.to_datetime, "
        "or read the file with read_xy."
    )


def convert_to_array(values: Any, name: str) -> NDArray[Any]:
    """A plain or a masked NumPy array of any dtype. Values with a unit are refused."""
    if type(values) is np.ndarray:
        return values
    if isinstance(values, float | int | datetime.date):  # a Timestamp's `unit` is its resolution
        return np.array(values)
    if is_series(values):
        # pandas turns row labels into attributes, so look only at the array inside a Series.
        is_numpy = isinstance(values.dtype, np.dtype)
        return convert_to_array(values.values if is_numpy else values.array, name)
    if values is None or type(values) in (set, frozenset):
        raise TypeError(f"{name} must be a list or array of numbers, not {type(values).__name__}.")
    if hasattr(type(values), "toarray"):
        raise TypeError(f"{name} is a sparse matrix. Pass {name}.toarray().")
    if _is_pandas(values) and all(
        isinstance(dtype, np.dtype) and dtype.kind in "fiu" for dtype in set(values.dtypes)
    ):
        return np.asarray(values.to_numpy())  # far faster than column by column
    if (columns := get_named_columns(values, name)) is not None:
        check_same_labels(columns)
        arrays = [convert_to_array(column, name) for column in columns.values()]
        if {array.shape for array in arrays} != {(arrays[0].size,)}:
            raise TypeError(f"{name} must be a list or array, or columns of equal length.")
        if len({array.dtype.kind == "M" for array in arrays}) > 1:
            raise TypeError(f"{name} mixes dates and numbers. Convert it to one or the other.")
        stacked = np.ma.column_stack(arrays)
        return stacked if np.ma.is_masked(stacked) else stacked.data

    _check_no_unit(values, name)
    dtype: Any = getattr(values, "dtype", None)
    if getattr(dtype, "tz", None) is not None:
        return np.asarray(values, dtype=f"datetime64[{dtype.unit}]")  # pandas converts to UTC
    if hasattr(type(values), "mask") and not callable(values.mask) and values.mask is not None:
        return np.ma.MaskedArray(np.asarray(values), np.asarray(values.mask))
    if isinstance(values, Set) or (
        isinstance(values, Iterable) and not hasattr(values, "__getitem__")
    ):
        values = list(values)  # generators and dict views
    if isinstance(values, list | tuple):
        values = _convert_items(values, name)
    try:
        return np.asarray(values)
    except ValueError:
        raise ValueError(f"{name} has rows of different lengths. Give one number a row.") from None


def get_column_labels(table: Any) -> list[Any] | None:
    """The labels of a dict or of any library's data frame; None for anything else."""
    if isinstance(table, Mapping):
        return list(table)
    if isinstance(table, np.ndarray):
        return list(table.dtype.names) if table.dtype.names else None
    if hasattr(type(table), "sel") and isinstance(dims := table.dims, tuple) and len(dims) == 2:
        return list(table.indexes[dims[1]]) if dims[1] in table.indexes else None
    if hasattr(type(table), "column_names"):
        return list(table.column_names)
    if hasattr(type(table), "columns") or hasattr(type(table), "colnames"):
        return list(table.columns)
    return None


def get_named_columns(table: Any, name: str) -> dict[str, Any] | None:
    """The columns of a table by name. A label that is not text, such as 0, gives the name x0."""
    if (labels := get_column_labels(table)) is None:
        return None
    names = [label if isinstance(label, str) else f"x{label}" for label in labels]
    if not names or len(set(names)) < len(names):
        raise ValueError(f"{name} needs columns with distinct names, and has {names}.")
    select = (
        (lambda label: table.loc[:, label]) if hasattr(type(table), "sel") else table.__getitem__
    )
    return {name: select(label) for name, label in zip(names, labels)}


def get_row_labels(values: Any) -> Any:
    """The pandas Index that labels the first axis, or None."""
    if _is_pandas(values):
        return values.index
    if hasattr(type(values), "indexes") and getattr(values, "dims", None):
        return values.indexes.get(next(iter(values.dims)))
    return None


def check_same_labels(given: dict[str, Any]) -> None:
    """Refuse to pair by position inputs whose row labels differ."""
    labelled = [
        (name, labels)
        for name, values in given.items()
        if type(values) is not np.ndarray and (labels := get_row_labels(values)) is not None
    ]
    for name, labels in labelled[1:]:
        if not labelled[0][1].equals(labels):
            raise ValueError(
                f"{labelled[0][0]} and {name} have different indexes, so their rows may not match. "
                "Pair them by label with align, or by position with .to_numpy()."
            )


def is_series(values: Any) -> bool:
    return _is_pandas(values) and values.ndim == 1


def _is_pandas(values: Any) -> bool:
    return hasattr(type(values), "reindex_like") and hasattr(type(values), "iloc")


def _check_no_unit(values: Any, name: str) -> None:
    dtype = getattr(values, "dtype", None)
    if getattr(dtype, "kind", None) in ("M", "m"):  # their `unit` is a resolution, and is honoured
        return
    carriers = [values] if isinstance(values, np.ndarray) else [values, getattr(values, "data", 0)]
    for carrier in carriers:
        for attribute in "units", "unit":
            unit = getattr(carrier, attribute, None)
            if unit is not None and str(unit) not in ("", "1", "dimensionless"):
                raise TypeError(
                    f"{name} carries the unit {str(unit)!r}, and polylab does not convert units. "
                    "Strip the units first (.m_as(unit) in pint, .to_value(unit) in astropy, "
                    ".values in xarray), using the same unit for fitting and for predicting."
                )


def _convert_items(items: list[Any] | tuple[Any, ...], name: str) -> Any:
    """Convert the items that may carry their own unit or mask, which NumPy would discard."""
    item_types = set(map(type, items))
    if item_types == {float}:
        return np.fromiter(items, np.float64, len(items))  # faster than inferring the dtype again
    if all(issubclass(item_type, SCALAR_TYPES) for item_type in item_types):
        return items
    arrays: list[Any] = [
        i if isinstance(i, SCALAR_TYPES) else convert_to_array(i, name) for i in items
    ]
    return [
        array.tolist()
        if isinstance(array, np.ma.MaskedArray) or getattr(array, "dtype", None) == "O"
        else array
        for array in arrays
    ]


def _fill_masked(values: Any, name: str) -> tuple[Array, bool]:
    if values.dtype.kind in "fiub":
        filled = np.array(values.data, dtype=np.float64)
        np.copyto(filled, np.nan, where=values.mask)
        return filled, False
    filled = np.full(values.shape, np.nan)  # a masked value may not even be convertible
    filled[~np.ma.getmaskarray(values)], dates = convert_to_floats(values.compressed(), name)
    return filled, dates


def _convert_objects(values: NDArray[Any], name: str) -> tuple[Array, bool]:
    pandas = sys.modules.get("pandas")  # its markers can be here only if it is loaded
    markers = [None, np.ma.masked] + ([pandas.NA, pandas.NaT] if pandas else [])
    marker_ids = set(map(id, markers))
    result = np.full(values.size, np.nan)
    kinds = set()
    for row, value in enumerate(values.flat):
        if id(value) in marker_ids or (isinstance(value, float) and math.isnan(value)):
            continue
        if isinstance(value, datetime.datetime) and value.tzinfo is not None:
            value = value.astimezone(datetime.UTC).replace(tzinfo=None)
        if isinstance(value, datetime.date | np.datetime64):
            result[row] = convert_to_days(np.asarray(np.datetime64(value)))
            kinds.add("dates")
            continue
        if not isinstance(value, SCALAR_TYPES):
            _check_no_unit(value, name)
        try:
            if isinstance(value, str | bytes | np.complexfloating | np.timedelta64):
                raise TypeError  # float() would accept these
            result[row] = float(value)
        except TypeError, ValueError, OverflowError:
            kind = "the text " if isinstance(value, str) else ""
            raise TypeError(
                f"{name} holds {kind}{value!r:.40} in row {row}, which is not a usable real "
                "number. Convert it, or replace it with NaN."
            ) from None
        kinds.add("numbers")
    if len(kinds) > 1:
        raise TypeError(f"{name} mixes dates and numbers. Convert it to one or the other.")
    return result.reshape(values.shape), "dates" in kinds
