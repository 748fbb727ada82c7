"""Awkward numbers and containers, through every way in."""

import datetime
import pickle
import subprocess
import sys
import tracemalloc
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import polylab as lab
from polylab._utils import arrays
from polylab._utils import progress_bar as progress
from polylab.fitting.solvers import scaling
from tests.truth import compute_exact_coef, evaluate_all_exactly

X = np.arange(12.0)
Y = np.cos(X)

FITTERS = {
    "fit": lambda x, y, degree=2, **kw: lab.fit(x, y, degree, **kw),
    "exact": lambda x, y, degree=2, **kw: lab.fit(x, y, degree, method="exact", **kw),
    "descent": lambda x, y, degree=2, **kw: lab.gradient_descent(x, y, degree, **kw).fit,
    "compare": lambda x, y, degree=2, **kw: lab.compare_degrees(x, y, [degree], **kw).fit,
    "class": lambda x, y, degree=2, **kw: lab.PolynomialRegression(degree, **kw).fit(x, y).fit_,
}
ENTRY_POINTS = FITTERS | {"mse": lab.mse, "rse": lab.rse, "r2": lab.r2, "split": lab.split}
each_fitter = pytest.mark.parametrize("fitter", FITTERS.values(), ids=FITTERS)
each_entry_point = pytest.mark.parametrize("call", ENTRY_POINTS.values(), ids=ENTRY_POINTS)
YEARS = np.arange(1990, 2026)


@each_fitter
@pytest.mark.parametrize(
    ("x", "y", "degree"),
    [
        (np.arange(101) * 1000, np.arange(101) ** 5, 5),
        (YEARS, np.cos((YEARS - 1990) / 9), 8),
        (1.7e9 + 60 * np.arange(100), (np.arange(100) / 99) ** 5, 5),
        (X.astype(np.float32) / 7 + 100, Y.astype(np.float32), 4),
    ],
)
def test_hard_numbers(fitter, x, y, degree):
    model = fitter(x, y, degree)
    expected = evaluate_all_exactly(compute_exact_coef(x, y, degree), x)
    assert_allclose(model(x), expected, rtol=0, atol=5e-10 * np.ptp(y))
    wide = np.array(x.tolist())  # integers stay integers, and float32 becomes float64
    assert_allclose(eval(model.equation(), {"x": wide}), expected, rtol=0, atol=1e-6 * np.ptp(y))
    assert_allclose(model.to_numpy()(x.astype(float)), expected, rtol=0, atol=1e-6 * np.ptp(y))


@pytest.mark.parametrize(
    ("x", "degree"),
    [
        (np.r_[np.linspace(0, 0.01, 30), np.linspace(1, 1.01, 30)], 12),
        (np.r_[np.linspace(0, 1, 200), 100], 6),
    ],
)
def test_clusters_and_outliers(x, degree):
    y = np.random.default_rng(0).normal(size=len(x))
    assert_allclose(
        lab.fit(x, y, degree)(x),
        evaluate_all_exactly(compute_exact_coef(x, y, degree), x),
        atol=1e-12,
    )


@pytest.mark.parametrize(("row_count", "spread"), [(3000, 1.0), (30_000, 1.0), (30_000, 2.0)])
def test_skewed_x_keeps_every_digit(row_count, spread):
    rng = np.random.default_rng(1)
    x = rng.lognormal(0, spread, row_count)
    y = np.log(x) + rng.normal(size=row_count)
    expected = lab.fit(x, y, 12, method="exact")(x)
    assert_allclose(lab.fit(x, y, 12)(x), expected, rtol=0, atol=5e-15 * np.ptp(y))


def test_huber_loss_where_reweighting_makes_the_gram_matrix_singular():
    x = np.linspace(0, 1, 60)
    y = 1 + x + np.random.default_rng(0).normal(0, 1e-3, 60)
    y[[20, 40]] = 1e14, -1e14
    assert_allclose(lab.fit(x, y, 3, loss="huber")(x), 1 + x, atol=0.05)


@pytest.mark.parametrize("kind", ["float64", "float32", "uint8", "datetime64[D]"])
@pytest.mark.parametrize("noise_name", ["sigma", "weights"])
def test_flat_arrays_and_columns_give_the_same_fit(kind, noise_name):
    x, y, noise = np.arange(12).astype(kind), np.arange(12) ** 3 % 7, {noise_name: X + 1}
    flat, column = lab.fit(x, y, 2, **noise), lab.fit(x[:, None], y[:, None], 2, **noise)
    assert (flat.dates, flat.summary().values.tolist()) == (
        column.dates,
        column.summary().values.tolist(),
    )
    with pytest.raises(ValueError, match="infinite in row 3"):
        lab.fit(x, y, 2, **{noise_name: np.where(X == 3, np.inf, 1)})


@pytest.mark.parametrize("has_avx512", [False, True])
@pytest.mark.parametrize("height", [2, 8, 9, 12])
def test_row_products_on_every_processor(monkeypatch, has_avx512, height):
    monkeypatch.setattr(arrays, "HAS_AVX512_BLAS", has_avx512)
    block = np.random.default_rng(0).integers(-99, 99, (height, 90_000 // height))
    assert (arrays.compute_row_products(block.astype(float)) == block @ block.T).all()


def test_rows_shared_between_threads_keep_integers_exact():
    x = np.tile(np.arange(-50.0, 50), 6000)
    noise = np.repeat(np.resize([1e6, -1e6], 6000), 100)  # it cancels at each x
    model = lab.fit(x, 7 - 3 * x + 2 * x**3 + noise, 3)
    assert_allclose(model.coef, [7, -3, 0, 2], rtol=1e-15, atol=1e-15)
    assert_allclose(model(np.tile(x, 2)), np.tile(7 - 3 * x + 2 * x**3, 2), rtol=1e-15)


@pytest.mark.filterwarnings("error")
def test_the_second_thread_follows_the_callers_error_state():
    model, x = lab.fit(X, Y, 3), np.append(np.zeros(10**6), 1e300)
    with np.errstate(over="ignore"):
        assert np.isinf(model(x)[-1])
    with np.errstate(over="raise"), pytest.raises(FloatingPointError):
        model(x)


def test_rare_x_that_a_sample_would_miss():
    x = np.zeros(100_000)
    x[[1, 2, 3, 77_777]] = 1, 2, 3, 4
    assert_allclose(lab.fit(x, x**4, 4).coef, [0, 0, 0, 0, 1], atol=1e-11)


def test_an_unreliable_fit_names_a_degree_that_works(monkeypatch):
    monkeypatch.setattr(scaling, "MAX_CONDITION", 20)
    with pytest.raises(ValueError, match=r"Use degree \d+ or lower") as error:
        lab.fit(X, Y, 10)
    degree = int(str(error.value).split("Use degree ")[1].split()[0])
    assert lab.fit(X, Y, degree).degree == degree


@each_fitter
def test_too_few_distinct_x(fitter):
    with pytest.raises(ValueError, match="degree 1 at most"):
        fitter([1, 1, 2, 2], [1, 2, 3, 4], 2)


@each_fitter
@pytest.mark.parametrize("height", [0.0, 0.1])
def test_constant_y(fitter, height):
    model = fitter(X, np.full(12, height), 3)
    assert_allclose(model.coef, [height, 0, 0, 0], atol=1e-12)
    assert np.isnan(model.r2)


def test_scores():
    assert np.isnan(lab.r2([0.1] * 3, [0.1, 0.2, 0.1]))
    assert lab.r2(Y, Y + 100) == pytest.approx(1 - 1e4 / Y.var())
    assert lab.mse(Y[:, None], Y + 2) == pytest.approx(4)
    assert lab.mse(np.uint8([0, 0]), np.uint8([200, 200])) == 40_000
    assert lab.r2(Y * 1e200, Y * 0.9e200) == pytest.approx(lab.r2(Y, Y * 0.9))


@pytest.mark.parametrize("method", ["auto", "normal", "exact"])
def test_weights_and_no_intercept(method):
    assert lab.fit([0, 1], [0, 10], 0, sigma=[1, 2], method=method).coef == pytest.approx([2.0])
    model = lab.fit([1, 2, 3], [2, 4, 6.5], 1, intercept=False, method=method)
    assert model.coef == pytest.approx([0, 29.5 / 14])
    assert model(0) == 0


def test_coefficients_beyond_a_float_are_refused_but_the_curve_works():
    for unit in (1e-200, 1e200):
        model = lab.fit(X * unit, Y, 3)
        assert_allclose(model(X * unit), lab.fit(X, Y, 3)(X))
        with pytest.raises(ValueError, match="rescale"):
            _ = model.coef


GAPS = [
    np.where(X == 3, np.nan, Y),
    np.ma.masked_where(X == 3, Y),
    pd.Series(Y, dtype="Float64").mask(X == 3),
    [*Y[:3], pd.NA, *Y[4:]],
    [*Y[:3], None, *Y[4:]],
]


@each_entry_point
@pytest.mark.parametrize("y", GAPS)
def test_missing_values_are_named(call, y):
    with pytest.raises(ValueError, match=r'row 3.*missing="drop"'):
        call(X, y)


@each_fitter
@pytest.mark.parametrize("y", GAPS)
def test_missing_values_can_be_dropped(fitter, y):
    expected = np.polyfit(X[X != 3], Y[X != 3], 2)[::-1]
    assert_allclose(fitter(X, y, missing="drop").coef, expected, rtol=1e-7)


BAD = [
    (np.where(X == 3, np.inf, X), "infinite in row 3"),
    (X + 1j, "complex"),
    (X.astype(str), "text"),
    ([*X[:11], "n/a"], "text"),
    (pd.Series(X).astype(str), "text"),
    (None, "list or array"),
    (set(X), "list or array"),
    (X.astype("timedelta64[s]"), "durations"),
    ([[1, 2], [3]], "different lengths"),
    (np.where(X == 3, np.nan, X), "missing"),
]
NOT_A_COLUMN = [
    ([], "empty"),
    (X[:5], "lengths differ"),
    (np.ones((12, 2, 2)), "shape"),
    (3, "single"),
]


@each_entry_point
@pytest.mark.parametrize(("x", "cause"), BAD + NOT_A_COLUMN)
def test_bad_columns(call, x, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        call(x, Y)


@pytest.mark.parametrize(("x", "cause"), BAD)
def test_bad_places_to_predict(x, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        lab.fit(X, Y, 2)(x)


@each_entry_point
def test_series_are_never_paired_by_position(call):
    with pytest.raises(ValueError, match="different indexes"):
        call(pd.Series(X), pd.Series(Y)[::-1])


@each_fitter
@pytest.mark.parametrize(
    "wrap",
    [
        list,
        lambda x: range(len(x)),
        lambda x: iter(x),
        lambda x: x[:, None],
        lambda x: pd.DataFrame({"x": x}),
        lambda x: pd.Series(x, dtype="Int64"),
        lambda x: [Fraction(int(v)) for v in x],
        lambda x: [Decimal(int(v)) for v in x],
    ],
)
def test_ordinary_containers(fitter, wrap):
    assert_allclose(fitter(wrap(X), Y).coef, np.polyfit(X, Y, 2)[::-1], rtol=1e-7)


DAYS = np.datetime64("2020-01-01") + np.arange(12) * np.timedelta64(31, "D")


@each_fitter
@pytest.mark.parametrize(
    "dates",
    [DAYS.astype(f"datetime64[{unit}]") for unit in ("D", "h", "s", "ns")]
    + [DAYS.tolist(), pd.Series(DAYS).dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")],
)
def test_dates_in_any_form_give_the_same_curve(fitter, dates):
    model, by_number = fitter(dates, Y), lab.fit(DAYS.astype(float), Y, 2)
    assert_allclose(model(dates), by_number(DAYS.astype(float)), atol=1e-8)
    assert model(datetime.date(2020, 1, 1)) == pytest.approx(by_number(18262))
    with pytest.raises(TypeError, match="fitted on numbers"):
        by_number(dates)
    with pytest.raises(TypeError, match="fitted on dates"):
        model(2030)


@each_fitter
@pytest.mark.parametrize("year", ["1600", "2400"])
def test_zoned_dates_beyond_the_range_of_nanoseconds(fitter, year):
    days = np.datetime64(f"{year}-01-01") + np.arange(12).astype("timedelta64[D]")
    zoned = pd.Series(days.astype("datetime64[s]")).dt.tz_localize("UTC")
    assert (fitter(zoned, Y).x == days.astype(float)).all()


@pytest.mark.parametrize("unit", ["ms", "ns", "ps", "fs", "as"])
def test_the_finest_units_of_time(unit):
    moments = (np.arange(12) * 500).astype("datetime64[ms]").astype("datetime64[ns]")
    assert_allclose(lab.fit(moments.astype(f"datetime64[{unit}]"), Y, 2).x, X / 2 / 86_400)


def test_the_class_refuses_to_score_dates_against_numbers():
    with pytest.raises(TypeError, match="fitted on numbers"):
        lab.PolynomialRegression().fit(X, Y).score(iter(DAYS), Y)


def test_new_sigmas_are_never_paired_by_position():
    new = pd.Series([1.0, 2.0])
    with pytest.raises(ValueError, match="different indexes"):
        lab.fit(X, Y, 2, sigma=1).interval(new, kind="prediction", sigma=new[::-1])


@pytest.mark.filterwarnings("error")
def test_y_whose_range_is_beyond_a_float():
    y = np.cos(X / 4)
    huge = y * 1.5e308
    assert lab.fit(X, huge, 2).r2 == pytest.approx(lab.fit(X, y, 2).r2)
    assert lab.r2(huge, -huge) == pytest.approx(lab.r2(y, -y))
    assert lab.compare_degrees(X, huge, range(4)).best == lab.compare_degrees(X, y, range(4)).best


@pytest.mark.filterwarnings("error")
def test_bands_whose_squares_are_beyond_a_float():
    pinned, nearly = (lab.fit(X, Y, 3, sigma=np.where(X == 3, s, 1)) for s in (1e-200, 1e-9))
    assert_allclose(pinned.interval(5), nearly.interval(5))
    model = lab.fit(X, Y, 3)
    assert_allclose(np.array(model.interval(1e60)) / 1e180, model.summary().loc[3, ["low", "high"]])


def test_dropping_from_many_rows_leaves_the_callers_arrays_alone():
    x = np.arange(200_000.0)
    y = np.where(x % 7 == 0, np.nan, 2 * x)
    model = lab.fit(x, y, 1, missing="drop")
    assert (model.x == x[x % 7 > 0]).all()
    assert (model.y == 2 * model.x).all()
    assert lab.PolynomialRegression(1, missing="drop").fit(x, y).score(x, y) == pytest.approx(1)
    assert (x == np.arange(200_000)).all()
    assert np.isnan(y[::7]).all()


@pytest.mark.parametrize("kind", ["int64", "datetime64[ns]"])
def test_values_that_a_float_would_blur_are_refused(kind):
    with pytest.raises(ValueError, match="Subtract a starting point"):
        lab.fit((1_700_000_000_000_000_000 + 100 * np.arange(12)).astype(kind), Y, 1)


@each_fitter
def test_callers_arrays_are_neither_written_nor_kept(fitter):
    x, y = X.copy(), Y.copy()
    model = fitter(x, y)
    x[:], y[:] = 0, 0
    x, y = np.broadcast_to(X, 12), np.broadcast_to(Y, 12)  # read-only views
    assert model.mse == fitter(x, y).mse
    model.coef[:] = 0
    assert model.coef.all()


@each_fitter
@pytest.mark.parametrize("degree", [-1, 2.5, True, 10**9, "2", None])
def test_bad_degrees(fitter, degree):
    with pytest.raises((ValueError, TypeError), match="degree must"):
        fitter(X, Y, degree)


@pytest.mark.parametrize(
    "options",
    [{"sigma": 0}, {"sigma": -Y}, {"ridge": -1}, {"ridge": np.nan}, {"method": "qr"},
     {"ridge": 10**400}, {"missing": "skip"}, {"intercept": "no"}],
)  # fmt: skip
def test_bad_options(options):
    with pytest.raises((ValueError, TypeError), match=next(iter(options))):
        lab.fit(X, Y, 2, **options)


@pytest.mark.parametrize(
    ("x", "degree"), [(np.arange(99), 51), (np.arange(10**6), 20), (np.logspace(-200, 200, 60), 40)]
)
def test_an_oversized_exact_fit_is_refused(x, degree):
    with pytest.raises(ValueError, match="An exact fit"):
        lab.fit(x, x, degree, method="exact")


def test_long_work_shows_progress(monkeypatch, capsys):
    lab.fit(X, Y, 3, method="exact")
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(progress, "DELAY_SECONDS", 0)
    lab.fit(X, Y, 3, method="exact")
    lab.gradient_descent(X, Y, 1, batch_size=2, steps=5)
    shown = capsys.readouterr().err
    assert "Exact fit, solving:   0%" in shown
    assert "Mini-batch descent" in shown


def test_results_can_be_pickled():
    for result in lab.fit(X, Y, 2), lab.gradient_descent(X, Y, 2), lab.compare_degrees(X, Y):
        assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


@pytest.mark.parametrize("kind", ["float64", "float32", "int64", "datetime64[s]"])
@pytest.mark.parametrize("gaps", [None, np.asarray, np.ma.masked_invalid])
def test_memory_is_one_copy_of_the_data(kind, gaps):
    y = np.random.default_rng(0).normal(size=3_000_000)
    x = np.arange(len(y)).astype(kind)
    if gaps:
        y = gaps(np.where(y > 2, np.nan, y))
    tracemalloc.start()
    lab.fit(x, y, 10, missing="drop")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak <= 2 * y.nbytes + 8e6


def test_fitting_loads_numpy_alone():
    code = (
        "import sys, polylab as lab; repr(lab.fit([1, 2, 3], [1, 2, 4], 1));"
        "print({'pandas', 'scipy', 'matplotlib', 'ipywidgets', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_curve_through_the_origin_needs_an_x_that_is_not_zero():
    with pytest.raises(ValueError, match="Every x is 0"):
        lab.fit([0, 0], [1, 2], 1, intercept=False)
