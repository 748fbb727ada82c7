"""Every feature of the module beside its fastest peer, on each kind of x."""

import io
import subprocess
import sys
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
from matplotlib.figure import Figure
from numpy.polynomial import Polynomial
from numpy.polynomial.polynomial import polyfit, polyvander
from numpy.testing import assert_allclose
from scipy.optimize import brentq
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score

import polylab as lab
from benchmarks.peers import X_KINDS, build_pipeline, convert_to_numbers, draw_sample
from benchmarks.timing import format_milliseconds, format_ratio, format_table, measure_best_times

type Jobs = tuple[Callable[[], Any], Callable[[], Any]]  # polylab's, then the peer's

FOLD_COUNT, DEGREES, STEP_COUNT = 10, range(11), 50_000


def standardise(x: Any) -> Any:
    x = convert_to_numbers(x)
    return (x - x.mean()) / x.std()


def prepare_fit(kind: str, row_count: int, degree: int) -> Jobs:
    x, y = draw_sample(row_count, kind)
    peer = np.polyfit if row_count < 1000 else Polynomial.fit  # whichever is faster at this size
    expected = Polynomial.fit(convert_to_numbers(x), y, degree)(convert_to_numbers(x))
    assert lab.fit(x, y, degree).mse <= np.mean((y - expected) ** 2) * (1 + 1e-9)
    return lambda: lab.fit(x, y, degree).coef, lambda: peer(convert_to_numbers(x), y, degree)


def prepare_weighted(kind: str, row_count: int) -> Jobs:
    x, y = draw_sample(row_count, kind)
    sigma = 1 + abs(standardise(x))
    peer = np.polyfit if row_count < 1000 else Polynomial.fit
    return (
        lambda: lab.fit(x, y, 3, sigma=sigma).coef,
        lambda: peer(convert_to_numbers(x), y, 3, w=1 / sigma),
    )


def prepare_pandas(kind: str) -> Jobs:
    x, y = map(pd.Series, draw_sample(300, kind))
    return (
        lambda: lab.fit(x, y, 3).coef,
        lambda: np.polyfit(x.astype(int) if kind == "dates" else x, y, 3),
    )


def prepare_origin(kind: str) -> Jobs:
    x, y = draw_sample(10**6, kind)
    return (
        lambda: lab.fit(x, y, 3, intercept=False).coef,
        lambda: polyfit(convert_to_numbers(x), y, [1, 2, 3]),
    )


def prepare_ridge(kind: str, row_count: int) -> Jobs:
    x, y = draw_sample(row_count, kind)
    peer = build_pipeline(3).set_params(linearregression=Ridge(1.0))
    return (
        lambda: lab.fit(x, y, 3, ridge=1.0).coef,
        lambda: peer.fit(convert_to_numbers(x)[:, None], y),
    )


def prepare_estimator(kind: str, row_count: int) -> Jobs:
    x, y = draw_sample(row_count, kind)
    X, numbers = x[:, None], convert_to_numbers(x)[:, None]
    return (
        lambda: lab.PolynomialRegression(3).fit(X, y).predict(X),
        lambda: build_pipeline(3).fit(numbers, y).predict(numbers),
    )


def prepare_columns(kind: str, row_count: int, column_count: int) -> Jobs:
    x, y = draw_sample(row_count, kind)
    table = y[:, None] + np.random.default_rng(0).normal(size=(row_count, column_count))
    return (
        lambda: lab.fit_columns(x, table, 4).coef,
        lambda: np.polyfit(convert_to_numbers(x), table, 4),
    )


def prepare_predictors(kind: str) -> Jobs:
    rng = np.random.default_rng(0)
    x, y = X_KINDS[kind](rng, (200_000, 4)), rng.normal(size=200_000)
    return lambda: lab.fit(x, y, 3).coef, lambda: build_pipeline(3).fit(convert_to_numbers(x), y)


def prepare_inference(kind: str, row_count: int, cov_type: str = "nonrobust") -> Jobs:
    x, y = draw_sample(row_count, kind)

    def run_ours() -> Any:
        model = lab.fit(x, y, 3, cov_type=cov_type)
        return model.summary(), model.interval(x[:200])

    def run_peer() -> Any:
        design = polyvander(standardise(x), 3)
        result = sm.OLS(y, design).fit(cov_type=cov_type)
        table = result.params, result.bse, result.conf_int(), result.tvalues, result.pvalues
        return pd.DataFrame(np.column_stack(table)), result.get_prediction(design[:200]).conf_int()

    assert_allclose(np.transpose(run_ours()[1]), run_peer()[1], rtol=1e-6)
    return run_ours, run_peer


def prepare_influence(kind: str) -> Jobs:
    x, y = draw_sample(200_000, kind)
    return (
        lambda: lab.fit(x, y, 3).cooks_distance,
        lambda: sm.OLS(y, polyvander(standardise(x), 3)).fit().get_influence().cooks_distance,
    )


def prepare_f_test(kind: str) -> Jobs:
    x, y = draw_sample(200_000, kind)

    def run_peer() -> Any:
        reduced, full = (sm.OLS(y, polyvander(standardise(x), d)).fit() for d in (3, 5))
        return full.compare_f_test(reduced)

    return lambda: lab.compare_fits(lab.fit(x, y, 3), lab.fit(x, y, 5)), run_peer


def prepare_estimate(kind: str, row_count: int, method: str) -> Jobs:
    """Fit a parabola, and estimate one slope, its peak, or the x of one y, with an interval."""
    x, _ = draw_sample(row_count, kind)
    u, noise = standardise(x), np.random.default_rng(1).normal(0, 0.1, row_count)
    y = noise + (u + 0.02 * u**2 if method == "predict_x" else -(u**2))
    arguments = {"predict_slope": (x[0],), "find_extrema": (), "predict_x": (0.0,)}[method]

    def run_peer() -> Any:
        result = sm.OLS(y, polyvander(standardise(x), 2)).fit()
        if method == "predict_slope":
            return result.t_test([0, 1, 2 * u[0]]).conf_int()

        def compute_edge(at: float, side: int) -> float:
            if method == "find_extrema":
                return result.t_test([0, 1, 2 * at]).conf_int()[0, side]
            return result.get_prediction([1, at, at**2]).conf_int(obs=True)[0, side]

        return [brentq(compute_edge, -1, 1, (side,)) for side in (0, 1)]

    return lambda: getattr(lab.fit(x, y, 2), method)(*arguments), run_peer


def prepare_huber(kind: str, row_count: int) -> Jobs:
    x, y = draw_sample(row_count, kind)
    y[::20] += 15
    jobs = (
        lambda: lab.fit(x, y, 3, loss="huber").residuals,
        lambda: sm.RLM(y, polyvander(standardise(x), 3)).fit().resid,
    )
    assert_allclose(jobs[0](), jobs[1](), atol=1e-3)
    return jobs


def prepare_prediction(kind: str, row_count: int, degree: int) -> Jobs:
    x, y = draw_sample(1000, kind)
    model, coef = lab.fit(x, y, degree), np.polyfit(convert_to_numbers(x), y, degree)
    new = draw_sample(row_count, kind)[0] if row_count > 1 else x[0]
    return lambda: model(new), lambda: np.polyval(coef, convert_to_numbers(new))


def prepare_roots(kind: str, degree: int) -> Jobs:
    x, y = draw_sample(1000, kind)
    model, coef = lab.fit(x, y, degree), np.polyfit(standardise(x), y - 1, degree)
    return lambda: model.solve(1.0), lambda: np.roots(coef)


def cross_validate_by_polyfit(x: Any, y: Any, labels: Any) -> Any:
    """Cross-validation as it is usually written: a fresh fit for each fold and degree."""
    errors, x = np.zeros(len(DEGREES)), convert_to_numbers(x)
    for label in np.unique(labels):
        held_out = labels == label
        x_train, y_train, x_held, y_held = x[~held_out], y[~held_out], x[held_out], y[held_out]
        for degree in DEGREES:
            predicted = np.polyval(np.polyfit(x_train, y_train, degree), x_held)
            errors[degree] += np.square(predicted - y_held).sum()
    return errors / len(x)


def prepare_degree_choice(kind: str, row_count: int) -> Jobs:
    x, y = draw_sample(row_count, kind)
    labels = np.arange(row_count) % FOLD_COUNT
    if kind == "uniform":  # on the other kinds, polyfit loses the digits to compare with
        expected = cross_validate_by_polyfit(x, y, labels)
        assert_allclose(lab.compare_degrees(x, y, DEGREES, folds=labels).cv_mse, expected)
    return lambda: lab.compare_degrees(x, y), lambda: cross_validate_by_polyfit(x, y, labels)


def prepare_descent(kind: str) -> Jobs:
    x, y = draw_sample(300, kind)

    def run_loop() -> Any:
        design, theta = polyvander(standardise(x), 3), np.zeros(4)
        path, loss = np.empty((STEP_COUNT + 1, 4)), np.empty(STEP_COUNT + 1)
        for step in range(STEP_COUNT + 1):
            errors = design @ theta - y
            path[step], loss[step] = theta, errors @ errors / len(y)
            theta = theta - 2e-6 / len(y) * (errors @ design)
        return loss

    run_ours = partial(lab.gradient_descent, x, y, 3, rate=1e-6, steps=STEP_COUNT)
    assert_allclose(run_ours().loss, run_loop())
    return run_ours, run_loop


def prepare_r2(kind: str) -> Jobs:
    x, y = draw_sample(10**6, kind)
    predicted = standardise(x)
    return lambda: lab.r2(y, predicted), lambda: r2_score(y, predicted)


def prepare_plot(kind: str) -> Jobs:
    x, y = draw_sample(10**6, kind)
    model, grid = lab.fit(x, y, 3), np.sort(x[:400])

    def render(draw: Callable[[Any], Any]) -> None:
        figure = Figure()
        draw(figure.subplots())
        figure.savefig(io.BytesIO(), format="png")

    return (
        lambda: render(lambda ax: lab.plot.fit(model, ax=ax)),
        lambda: render(lambda ax: ax.plot(x, y, ".", grid, model(grid))),
    )


def prepare_import(kind: str) -> Jobs:
    def start(package: str) -> None:
        subprocess.run([sys.executable, "-c", f"import {package}"], check=True)

    return partial(start, "polylab"), partial(start, "numpy")


# The work, the peer, what prepares both, and its arguments after the kind of x.
CASES: list[tuple[Any, ...]] = [
    ("Fit, 30 rows", "`polyfit`", prepare_fit, 30, 3),
    ("Fit, 300 rows", "`polyfit`", prepare_fit, 300, 3),
    ("Fit, 300 rows, weighted", "`polyfit`", prepare_weighted, 300),
    ("Fit, 300 rows, from pandas", "`polyfit`", prepare_pandas),
    ("Fit, 10⁴ rows, degree 5", "`Polynomial.fit`", prepare_fit, 10**4, 5),
    ("Fit, 10⁶ rows", "`Polynomial.fit`", prepare_fit, 10**6, 3),
    ("Fit, 10⁶ rows, degree 9", "`Polynomial.fit`", prepare_fit, 10**6, 9),
    ("Fit, 200,000 rows, degree 20", "`Polynomial.fit`", prepare_fit, 200_000, 20),
    ("Fit, 10⁶ rows, weighted", "`Polynomial.fit`", prepare_weighted, 10**6),
    ("Fit, 10⁶ rows, no intercept", "`polynomial.polyfit`", prepare_origin),
    ("Ridge, 300 rows", "scikit-learn", prepare_ridge, 300),
    ("Ridge, 10⁶ rows", "scikit-learn", prepare_ridge, 10**6),
    ("The class: fit and predict, 300 rows", "scikit-learn", prepare_estimator, 300),
    ("The class: fit and predict, 10⁶ rows", "scikit-learn", prepare_estimator, 10**6),
    ("5,000 y columns of 200 rows, degree 4", "`polyfit`", prepare_columns, 200, 5000),
    ("2,000 y columns of 10⁴ rows, degree 4", "`polyfit`", prepare_columns, 10**4, 2000),
    ("4 predictors, 200,000 rows", "scikit-learn", prepare_predictors),
    ("Summary and a band, 300 rows", "statsmodels", prepare_inference, 300),
    ("Summary and a band, 200,000 rows", "statsmodels", prepare_inference, 200_000),
    ("The same with HC3", "statsmodels", prepare_inference, 200_000, "HC3"),
    ("Cook's distance, 200,000 rows", "statsmodels", prepare_influence),
    ("F test of degree 5 against 3, 200,000 rows", "statsmodels", prepare_f_test),
    ("`predict_slope`, 300 rows", "statsmodels", prepare_estimate, 300, "predict_slope"),
    ("`find_extrema`, 300 rows", "the same and `brentq`", prepare_estimate, 300, "find_extrema"),
    ("`predict_x`, 300 rows", "the same and `brentq`", prepare_estimate, 300, "predict_x"),
    ("`predict_x`, 200,000 rows", "the same and `brentq`", prepare_estimate, 200_000, "predict_x"),
    ("Huber loss, 300 rows", "statsmodels", prepare_huber, 300),
    ("Huber loss, 100,000 rows", "statsmodels", prepare_huber, 10**5),
    ("Predict one number", "`polyval`", prepare_prediction, 1, 3),
    ("Predict 300 numbers", "`polyval`", prepare_prediction, 300, 3),
    ("Predict 10⁶ numbers", "`polyval`", prepare_prediction, 10**6, 3),
    ("Predict 10⁶ numbers, degree 9", "`polyval`", prepare_prediction, 10**6, 9),
    ("`solve`", "`np.roots`", prepare_roots, 3),
    ("`solve`, degree 60", "`np.roots`", prepare_roots, 60),
    ("Choose a degree, 300 rows", "a `polyfit` loop", prepare_degree_choice, 300),
    ("Choose a degree, 10⁵ rows", "a `polyfit` loop", prepare_degree_choice, 10**5),
    (f"{STEP_COUNT:,} descent steps, 300 rows", "a NumPy loop", prepare_descent),
    ("R², 10⁶ rows", "scikit-learn", prepare_r2),
    ("Plot a fit to 10⁶ rows as a PNG", "matplotlib", prepare_plot),
    ("Start Python and import", "NumPy", prepare_import),
]


def measure_case(work: str, peer: str, prepare: Callable[..., Jobs], *arguments: Any) -> list[str]:
    times = {kind: measure_best_times(*prepare(kind, *arguments)) for kind in X_KINDS}
    worst = min(times, key=lambda kind: times[kind][1] / times[kind][0])
    ratios = [format_ratio(peer_time, our_time) for our_time, peer_time in times.values()]
    ratios = [f"**{r}**" if kind == worst else r for kind, r in zip(times, ratios)]
    return [work, peer, format_milliseconds(times["uniform"][0]), *ratios]


def build_report() -> str:
    with warnings.catch_warnings(action="ignore"):  # the peers rightly warn of lost digits
        rows = [measure_case(*case) for case in CASES]
    headers = ["Work", "Peer", "polylab (ms)", *(kind.capitalize() for kind in X_KINDS)]
    return (
        "The peer's time over polylab's for each kind of x, with the worst in bold. Milliseconds "
        f"are for uniform x. The degree is 3 unless given.\n\n{format_table(headers, rows)}"
    )
