"""By simulation: how often the degree rule is right, and each interval holds the truth."""

import numpy as np

import polylab as lab
from benchmarks.timing import format_table
from tests.truth import DEGREE_CASES

TRIAL_COUNT = 2000
X = np.linspace(0, 10, 20)


def compute_truth(x: float | np.ndarray) -> float | np.ndarray:
    """It has the slope 10 at x = 2, and peaks at x = 7."""
    return x * (14 - x)


def build_degree_table() -> str:
    rng, rows = np.random.default_rng(1), []
    for name, (draw_sample, true_degree, _) in DEGREE_CASES.items():
        choices = [lab.compare_degrees(*draw_sample(rng)).best for _ in range(TRIAL_COUNT)]
        rows.append([name, f"{choices.count(true_degree) / TRIAL_COUNT:.0%}"])
    return format_table(["Data", "True degree chosen"], rows)


def measure_coverage(rng: np.random.Generator) -> dict[str, bool]:
    model = lab.fit(X, compute_truth(X) + rng.normal(0, 1, len(X)), 2)
    new_y = compute_truth(2) + rng.normal()
    outliers = rng.normal(0, np.where(rng.uniform(size=len(X)) < 0.1, 10, 1))
    robust = lab.fit(X, compute_truth(X) + outliers, 2, loss="huber")
    x = np.linspace(0, 10, 100)
    y = compute_truth(x) + rng.normal(0, 0.2 + 0.1 * x**2)
    slope, (peak,), source = model.predict_slope(2), model.find_extrema(), model.predict_x(new_y)[0]
    intervals = {
        "Mean band at x = 2": (model.interval(2), compute_truth(2)),
        "Prediction band at x = 2": (model.interval(2, kind="prediction"), new_y),
        "`predict_slope` at x = 2": ((slope.low, slope.high), 10),
        "`find_extrema`": ((peak.low, peak.high), 7),
        "`predict_x` of a new y from x = 2": ((source.low, source.high), 2),
        "Huber mean band at x = 2; a tenth of the rows have σ = 10": (robust.interval(2), 24),
        "Mean band at x = 10; 100 rows with σ = 0.2 + 0.1x²": (lab.fit(x, y, 2).interval(10), 40),
        "The same with HC3": (lab.fit(x, y, 2, cov_type="HC3").interval(10), 40),
    }
    return {name: low <= truth <= high for name, ((low, high), truth) in intervals.items()}


def build_report() -> str:
    rng = np.random.default_rng(0)
    trials = [measure_coverage(rng) for _ in range(TRIAL_COUNT)]
    rows = [[name, f"{np.mean([trial[name] for trial in trials]):.1%}"] for name in trials[0]]
    parts = [
        f"`compare_degrees(x, y).best` on {TRIAL_COUNT:,} data sets of each kind. x is uniformly "
        "random unless spaced, and N(s) is normal noise of standard deviation s.",
        build_degree_table(),
        f"95% intervals from {TRIAL_COUNT:,} parabolas fitted to x(14 − x) + N(1) at {len(X)} "
        "spaced x in [0, 10]. Chance alone moves each share by about one point.",
        format_table(["Interval", "Holds the truth"], rows),
    ]
    return "\n\n".join(parts)
