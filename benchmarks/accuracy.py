"""Correct digits on NIST's certified problems, and on x that defeat ordinary solvers."""

import json
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.polynomial import Polynomial

import polylab as lab
from benchmarks import peers
from benchmarks.timing import format_table
from polylab._utils.arrays import Array
from tests.truth import compute_exact_coef, count_correct_digits, evaluate_all_exactly

NIST = Path(__file__).parents[2] / "shared" / "data" / "nist"
ORDERS = 20
CERTIFIED_DIGITS = 15


def compute_pipeline_coef(x: Array, y: Array, degree: int, intercept: bool) -> Array:
    scaler, _, linear = (
        peers.build_pipeline(degree, intercept).fit(x[:, None], y).named_steps.values()
    )
    centre, width = scaler.mean_[0] * intercept, scaler.scale_[0]
    weights = [linear.intercept_, *linear.coef_]
    return Polynomial(weights, [centre - width, centre + width]).convert().coef


# Each takes x, y, degree and intercept, and gives the coefficients with the lowest power first.
COEFFICIENTS: dict[str, Callable[..., Array | None]] = {
    "polylab": lambda x, y, d, intercept: lab.fit(x, y, d, intercept=intercept).coef,
    "polylab, exact": lambda x, y, d, i: lab.fit(x, y, d, intercept=i, method="exact").coef,
    "polyfit": lambda x, y, d, intercept: np.polyfit(x, y, d)[::-1] if intercept else None,
    "Polynomial.fit": lambda *problem: peers.fit_polynomial(*problem).convert().coef,
    "scikit-learn": compute_pipeline_coef,
    "statsmodels": lambda *problem: peers.fit_ols(*problem).params,
}
FITTED_VALUES: dict[str, Callable[..., Array]] = {
    "polylab": lambda x, y, d: lab.fit(x, y, d)(x),
    "polyfit": lambda x, y, d: np.polyval(np.polyfit(x, y, d), x),
    "Polynomial.fit": lambda x, y, d: peers.fit_polynomial(x, y, d)(x),
    "scikit-learn": lambda x, y, d: peers.build_pipeline(d).fit(x[:, None], y).predict(x[:, None]),
    "statsmodels": lambda x, y, d: peers.fit_ols(x, y, d).fittedvalues,
}


def build_nist_table() -> str:
    if not NIST.is_dir():
        return "Skipped: NIST's problems are not in `../shared/data/nist`."
    scores: dict[str, list[float]] = {}
    for name, certified in json.loads((NIST / "certified.json").read_text()).items():
        x, y = np.loadtxt(NIST / f"{name}.csv", delimiter=",", skiprows=1).T
        degree, expected = certified["degree"], certified["coef"]
        rng = np.random.default_rng(0)
        orders = [np.arange(len(x))] + [rng.permutation(len(x)) for _ in range(ORDERS - 1)]
        scores[f"{name}, degree {degree}"] = row = []
        for solve in COEFFICIENTS.values():
            answers = [solve(x[rows], y[rows], degree, certified["intercept"]) for rows in orders]
            digit_counts = [
                count_correct_digits(coef[-len(expected) :], expected)
                for coef in answers
                if coef is not None
            ]
            row.append(min(digit_counts, default=np.nan))
    return format_digits_table("Problem", list(COEFFICIENTS), scores)


def build_hard_x_table() -> str:
    rng = np.random.default_rng(0)
    cases = {
        "Evenly spread, degree 10": (np.linspace(-1, 1, 100), 10),
        "Years 1990 to 2025, degree 8": (np.arange(1990.0, 2026), 8),
        "Unix times a minute apart, degree 5": (1.7e9 + 60 * np.arange(100), 5),
        "Two clusters, degree 12": (np.arange(60) % 2 + rng.uniform(0, 0.01, 60), 12),
        "One far outlier, degree 6": (np.append(rng.uniform(0, 1, 200), 100), 6),
        "Log-normal, degree 15": (rng.lognormal(0, 2, 100), 15),
    }
    scores = {}
    for name, (x, degree) in cases.items():
        y = np.sin(3 * x.argsort().argsort() / len(x)) + rng.normal(0, 0.1, len(x))
        expected = evaluate_all_exactly(compute_exact_coef(x, y, degree), x)
        scores[name] = []
        for solve in FITTED_VALUES.values():
            try:
                error = abs(solve(x, y, degree) - expected).max() / np.ptp(y)
            except np.linalg.LinAlgError:  # on some processors, statsmodels finds XᵀX singular
                error = np.nan
            scores[name].append(-np.log10(np.maximum(error, 1e-16)))
    return format_digits_table("x", list(FITTED_VALUES), scores)


def format_digits_table(heading: str, tools: list[str], scores: dict[str, list[float]]) -> str:
    scores = scores | {"**Worst**": np.nanmin(list(scores.values()), axis=0)}
    rows = []
    for name, row in scores.items():
        shown = np.clip(row, 0, CERTIFIED_DIGITS) + 0.0
        rows.append([name, *("cannot" if np.isnan(d) else f"{d:.1f}" for d in shown)])
    return format_table([heading, *tools], rows)


def build_report() -> str:
    with warnings.catch_warnings(action="ignore"):  # the others rightly warn of lost digits
        parts = [
            "Correct digits in the worst coefficient, against NIST's certified values, in the "
            f"worst of {ORDERS} row orders:",
            build_nist_table(),
            "Correct digits in the worst fitted value, as a share of y's range, against least "
            "squares in fractions:",
            build_hard_x_table(),
        ]
    return "\n\n".join(parts)
