"""Units, masks and labels are honoured or refused, whichever library they come from."""

import numpy as np
import pandas as pd
import pint
import pytest
import xarray as xr
from astropy import units
from astropy.table import MaskedColumn, QTable
from astropy.utils.masked import Masked
from numpy.testing import assert_allclose

import polylab as lab

VALUES = np.array([1.0, 2, 3])
METRE = pint.UnitRegistry().metre
WITH_UNITS = [
    VALUES * METRE,
    VALUES * units.m,
    [value * METRE for value in VALUES],
    [value * units.m for value in VALUES],
    pd.Series([value * METRE for value in VALUES], dtype=object),
    xr.DataArray(VALUES, attrs={"units": "m"}),
    xr.DataArray(VALUES * METRE),
    MaskedColumn(VALUES, unit="m"),
    QTable({"x": VALUES * units.m}),
]
ENTRY_POINTS = {
    "x": lambda values: lab.fit(values, VALUES, 1),
    "y": lambda values: lab.fit(VALUES, values, 1),
    "sigma": lambda values: lab.fit(VALUES, VALUES, 1, sigma=values),
    "weights": lambda values: lab.fit(VALUES, VALUES, 1, weights=values),
    "predict": lambda values: lab.fit(VALUES, VALUES, 1)(values),
    "descent": lambda values: lab.gradient_descent(values, VALUES, 1),
    "compare": lambda values: lab.compare_degrees(values, VALUES),
    "class": lambda values: lab.PolynomialRegression(1).fit(values, VALUES),
    "mse": lambda values: lab.mse(values, VALUES),
    "dataset": lambda values: lab.Dataset(values, VALUES),
}


@pytest.mark.parametrize("call", ENTRY_POINTS.values(), ids=ENTRY_POINTS)
@pytest.mark.parametrize("values", WITH_UNITS, ids=lambda values: type(values).__name__)
def test_units_are_refused(call, values):
    with pytest.raises(TypeError, match="Strip the units"):
        call(values)


@pytest.mark.parametrize("quantity", [1.5 * METRE, 150 * units.cm])
def test_single_quantities_are_refused(quantity):
    with pytest.raises(TypeError, match="Strip the units"):
        lab.fit(VALUES, VALUES, 1)(quantity)
    with pytest.raises(TypeError, match="Strip the units"):
        lab.fit(VALUES, VALUES, 1, sigma=quantity)


def test_labels_that_happen_to_say_unit_or_mask_are_data():
    series = pd.Series(VALUES, ["unit", "units", "mask"])
    assert_allclose(lab.fit(series, 2 * series, 1).coef, [0, 2], atol=1e-14)
    assert lab.fit(pd.DataFrame({"units": VALUES, "mask": VALUES**2}), VALUES, 1).names == [
        "units",
        "mask",
    ]


MASK = [False, False, True, False]


@pytest.mark.parametrize(
    "y",
    [
        Masked([1, 3, 500, 7], MASK),
        list(Masked([1, 3, 500, 7], MASK)),
        list(np.ma.array([1, 3, 500, 7], mask=MASK)),
        MaskedColumn([1, 3, 500, 7], mask=MASK),
    ],
)
def test_masks_are_honoured(y):
    assert_allclose(lab.fit(range(4), y, 1, missing="drop").coef, [1, 2])
    with pytest.raises(ValueError, match="y in row 2"):
        lab.fit(range(4), y, 1)


def test_labels_are_compared_across_libraries():
    labelled = xr.DataArray(VALUES, {"time": [10, 20, 30]})
    assert lab.mse(labelled, labelled + 1) == lab.mse(labelled.to_series(), labelled + 1) == 1
    for other in labelled[::-1], labelled[::-1].to_series():
        with pytest.raises(ValueError, match="different indexes"):
            lab.mse(labelled, other)
        with pytest.raises(ValueError, match="different indexes"):
            lab.compare_degrees(labelled, VALUES, folds=other)


def test_a_fit_on_dates_takes_dates():
    data = lab.datasets.co2()
    model = lab.fit(data.x, data.y, 2)
    assert model(np.datetime64("2030")) == pytest.approx(433.5, abs=0.05)
    for ask in model, model.interval, model.predict_slope:
        with pytest.raises(TypeError, match="fitted on dates"):
            ask(2030)


def test_a_timestamp_is_a_date():
    dates = pd.date_range("2020", periods=10, tz="Asia/Tokyo")
    assert lab.fit(dates, range(10), 1)(dates.max()) == pytest.approx(9)


TABLE = pd.DataFrame({"a": [1.0, 2, 3, 4, 5], "b": [30.0, 10, 40, 10, 50]})


def test_one_named_column_is_matched_by_name():
    estimator = lab.PolynomialRegression(1).fit(TABLE[["a"]], 2 * TABLE.a)
    assert_allclose(estimator.predict(TABLE[["b", "a"]]), 2 * TABLE.a)
    assert estimator.score(TABLE, 2 * TABLE.a) == pytest.approx(1)
    with pytest.raises(ValueError, match=r"lacks the columns \['a'\]"):
        estimator.predict(TABLE[["b"]])
    with pytest.raises(ValueError, match="takes one"):
        lab.fit(TABLE.a, TABLE.b, 1)(TABLE)


@pytest.mark.parametrize("convert", [xr.DataArray, lambda table: table.to_records(index=False)])
def test_column_labels_are_honoured_in_any_container(convert):
    y = 2 * TABLE.a + TABLE.b
    assert_allclose(lab.fit(TABLE, y, 1)(convert(TABLE[["b", "a"]])), y)
    assert lab.fit(convert(TABLE), y, 1).names == ["a", "b"]
    with pytest.raises(ValueError, match="lacks the columns"):  # never paired by position
        lab.fit(TABLE.to_numpy(), y, 1)(convert(TABLE))
