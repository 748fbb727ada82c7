"""Independent truth: least squares in fractions, sharing no code with polylab."""

from fractions import Fraction

import numpy as np


def solve_exactly(design, y, sigma=None):
    """The least-squares coefficients for a design matrix of fractions."""
    weights = [1] * len(y) if sigma is None else [1 / Fraction(float(s)) ** 2 for s in sigma]
    table = np.array([[*row, Fraction(float(b))] for row, b in zip(design, y)])
    rows = ((table[:, :-1].T * weights) @ table).tolist()
    for k in range(len(rows)):
        rows[k] = top = [value / rows[k][k] for value in rows[k]]
        rows = [r if r is top else [a - r[k] * b for a, b in zip(r, top)] for r in rows]
    return [row[-1] for row in rows]


def compute_exact_coef(x, y, degree, sigma=None, first=0):
    design = [[Fraction(float(a)) ** j for j in range(first, degree + 1)] for a in x]
    return [Fraction(0)] * first + solve_exactly(design, y, sigma)


def evaluate_exactly(coef, x):
    return sum(c * Fraction(float(x)) ** j for j, c in enumerate(coef))


def evaluate_all_exactly(coef, x):
    return np.array([float(evaluate_exactly(coef, a)) for a in x])


def compute_exact_cv(x, y, degree, labels):
    total = 0
    for label in set(labels):
        held = np.asarray(labels) == label
        coef = compute_exact_coef(x[~held], y[~held], degree)
        total += sum(
            (evaluate_exactly(coef, a) - Fraction(b)) ** 2 for a, b in zip(x[held], y[held])
        )
    return float(total / len(x))


def count_correct_digits(actual, expected):
    """Correct significant digits in the worst entry."""
    expected = np.array(expected, dtype=float)
    return -np.log10(max(np.max(np.abs(actual - expected) / np.abs(expected)), 1e-16))


def draw_hard_x(kind, n, rng):
    u = rng.uniform(size=n)
    return {
        "even": u,
        "clustered": rng.integers(0, 3, n) + 10 ** rng.uniform(-9, -2) * u,
        "skewed": rng.lognormal(0, rng.uniform(1, 4), n),
        "outlier": np.append(u[1:], 10 ** rng.uniform(2, 9)),
        "shifted": u + 10 ** rng.uniform(3, 11),
        "tiny": u * 10 ** rng.uniform(-300, -10),
        "huge": (u - 0.3) * 10 ** rng.uniform(10, 307),
    }[kind]


HARD_X_KINDS = ["even", "clustered", "skewed", "outlier", "shifted", "tiny", "huge"]


def build_sampler(x, truth, noise, outlier=0.0):
    def draw_sample(rng):
        points = rng.uniform(*x) if isinstance(x, tuple) else x
        y = truth(points) + rng.normal(size=len(points)) * (
            noise(points) if callable(noise) else noise
        )
        y[rng.integers(len(y))] += outlier
        return points, y

    return draw_sample


# By description: what draws a sample, the true degree, and how often it must be chosen.
DEGREE_CASES = {
    "2x + N(0.5), 6 spaced x in [1, 6]": (
        build_sampler(np.linspace(1, 6, 6), lambda x: 2 * x, 0.5),
        1,
        0.85,
    ),
    "x² + N(0.4), 9 spaced x in [0, 4]": (
        build_sampler(np.linspace(0, 4, 9), np.square, 0.4),
        2,
        0.85,
    ),
    "x³ − 2x + N(0.4), 25 x in [−2, 2]": (
        build_sampler((-2, 2, 25), lambda x: x**3 - 2 * x, 0.4),
        3,
        0.8,
    ),
    "x⁴ − 3x² + N(0.5), 150 x in [−2, 2]": (
        build_sampler((-2, 2, 150), lambda x: x**4 - 3 * x**2, 0.5),
        4,
        0.9,
    ),
    "x² + N(1), 300 x in [−1, 1]": (build_sampler((-1, 1, 300), np.square, 1), 2, 0.9),
    "0.4x + N(1), 500 x in [−1, 1]": (build_sampler((-1, 1, 500), lambda x: 0.4 * x, 1), 1, 0.9),
    "2x + N(1), 120 x in [0, 10], one y 90 too high": (
        build_sampler((0, 10, 120), lambda x: 2 * x, 1, outlier=90),
        1,
        0.9,
    ),
    "x² + N(0.2 + 0.6x), 200 x in [0, 5]": (
        build_sampler((0, 5, 200), np.square, lambda x: 0.2 + 0.6 * x),
        2,
        0.9,
    ),
    "N(1), 200 x in [0, 1]": (build_sampler((0, 1, 200), np.zeros_like, 1), 0, 0.95),
    "x³ − 5x² + N(0.0001), x = 0 to 6": (
        build_sampler(np.arange(7.0), lambda x: x**3 - 5 * x**2, 1e-4),
        3,
        0.95,
    ),
}
