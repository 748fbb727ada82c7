"""Where do data come from?"""

from typing import Any

import numpy as np

from polylab import reference
from polylab.exercises.declaration import Edit, Exercise, Question, Value, draw_values

# Good, bad and biased predictions, so that formulas which agree only on a good fit come apart.
METRIC_CASES = [
    ([1, 2, 6], [2, 2, 3]),
    ([-1, 3], [4, -2]),
    ([1, 2, 4, 9], [11, 12, 14, 19]),
    ([3, -5, 1], [3, -5, 1]),
    (draw_values(9, 1, centre=-4), draw_values(9, 2)),
    (draw_values(40, 3, 0, 0.01), draw_values(40, 4, 0, 0.01)),
]


def call_evaluator(evaluate: Any, coef: np.ndarray, x: np.ndarray) -> Any:
    """At degree 0, the constant alone is as good as a copy of it for each x."""
    result = evaluate(coef, x)
    return [result] * len(x) if len(coef) == 1 and np.isscalar(result) else result


def extract_noise(simulate: Any, sigma: float = 4.0, seed: int = 0) -> np.ndarray:
    """Return what `simulate` adds to the curve, at enough points to measure it well."""
    x = np.linspace(-2, 3, 5_000)
    y = simulate(np.array([1.0, -2, 3]), x.copy(), sigma, np.random.default_rng(seed))
    return np.reshape(y, x.shape) - (1 - 2 * x + 3 * x**2)


def has_wrong_curve(simulate: Any) -> bool:
    x = draw_values(6, 1)
    return not all(
        np.allclose(
            simulate(coef, x.copy(), 1e-12, np.random.default_rng(0)),
            np.polynomial.polynomial.polyval(x, coef),
        )
        for coef in (draw_values(count, count) for count in (1, 2, 4, 7))
    )


def run_shuffle(shuffle_pairs: Any, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    x, y = shuffle_pairs(np.arange(30.0), np.cos(np.arange(30.0)), np.random.default_rng(seed))
    return np.asarray(x, dtype=float), np.asarray(y, dtype=float)


def is_paired(x: np.ndarray, y: np.ndarray) -> bool:
    return np.allclose(np.cos(x), y)


def shuffles_in_place(shuffle_pairs: Any) -> bool:
    x, y = np.arange(30.0), np.arange(30.0)
    shuffle_pairs(x, y, np.random.default_rng(0))
    return bool((np.diff(x) != 1).any() or (np.diff(y) != 1).any())


def convert_predictions(answer: Any) -> np.ndarray:
    return np.asarray_chkfinite(answer, dtype=float).reshape(3)


TITLE = "Data"
EXERCISES = [
    Exercise(
        "predict",
        solution=reference.evaluate_polynomial,
        explanation="The weight at position j multiplies xʲ, and the loop adds one such term at a "
        "time.",
        shortcuts=["numpy.polyval", "numpy.poly1d", "polylab.make_data", "polylab.simulate_data"],
        hints=[
            "The length of `coef` tells you how many terms there are.",
            "Start from an array of zeros as long as `x`, and add one term for each weight.",
            "Term j is `coef[j] * x**j`, for `j in range(len(coef))`.",
        ],
        call=call_evaluator,
        cases=[
            ([1, 2], [0, 1, 3]),
            ([1, 2, 3], [-2, 0, 2]),
            ([5], [-1, 4]),
            ([2, 0, -1, 0.5], [-1.5]),
            ([0, 3, 3, -1, 0], draw_values(5, 1)),
            (draw_values(8, 2), draw_values(11, 3)),
            (draw_values(13, 4), draw_values(30, 5)),
        ],
        mistakes=[
            Edit(
                "coef[j]",
                "coef[::-1][j]",
                "You read the weights in reverse order, as `np.polyval` does. Here `coef[0]` is "
                "the constant, and `coef[j]` goes with `x**j`.",
            ),
            Edit(
                "range(len(coef))",
                "range(len(coef) - 1)",
                "You are one degree short: the last weight is never used.",
            ),
            Edit(
                "range(len(coef))",
                "range(1, len(coef))",
                "The constant `coef[0]` is missing. Start from the power 0.",
            ),
            Edit(
                "x**j", "x ** (j + 1)", "Every power is one too high. `coef[0]` goes with x⁰ = 1."
            ),
            Edit("x**j", "x * j", "You multiply x by j. A power is written `x**j`."),
            Edit(
                "coef[j] * x**j",
                "(coef[j] * x) ** j",
                "You raise the weight to the power too. Only x is raised.",
            ),
            Edit(
                "total + coef", "coef", "Only the last term survives. Add each term to the total."
            ),
            Edit(
                "    return total",
                "        return total",
                "Only the first term is used. Is `return` indented inside the loop?",
            ),
            Edit(
                "return total",
                "return total.sum()",
                "You add up over the points as well as over the powers. Keep one value for each x: "
                "`np.sum` needs `axis=0`.",
            ),
        ],
    ),
    Exercise(
        "simulate",
        solution=reference.simulate_data,
        explanation="Each point gets the curve's height plus a draw of noise of its own.",
        shortcuts=["polylab.make_data"],
        hints=[
            "There are two parts, f(x) and ε. Your `evaluate_polynomial` gives the first.",
            "`rng.normal` takes the mean, the standard deviation and how many to draw.",
            "Add `rng.normal(0, sigma, len(x))` to `evaluate_polynomial(coef, x)`.",
        ],
        cases=[([1, 2, 3], [-2, 0, 1, 3], 0.5, np.random.default_rng(0))],
        expected_form="a function that returns one array, with a y for each x. Check your `return`",
        mistakes=[
            Edit(
                " + rng.normal(0, sigma, len(x))",
                "",
                "Your points lie exactly on the curve. Add the noise.",
                when=lambda f: np.allclose(extract_noise(f), 0),
            ),
            Edit(
                "sigma, len(x))",
                "sigma)",
                "Every point gets the same noise, which only shifts the curve. Draw `len(x)` "
                "values.",
                when=lambda f: extract_noise(f).std() < 1e-6,
            ),
            Edit(
                "rng.normal",
                "np.random.default_rng().normal",
                "The same seed gives different data. Draw from the `rng` that was passed in.",
                when=lambda f: not np.array_equal(extract_noise(f), extract_noise(f)),
            ),
            Edit(
                "rng.normal",
                "np.random.default_rng(0).normal",
                "Every seed gives the same noise. Draw from `rng`; do not make a new generator.",
                when=lambda f: np.array_equal(extract_noise(f), extract_noise(f, seed=1)),
            ),
            Edit(
                "evaluate_polynomial(coef, x) + ",
                "",
                "That is the noise alone. Add the curve.",
                when=lambda f: (
                    abs(np.mean(f(np.array([1e3]), np.ones(50), 1.0, np.random.default_rng(0)))) < 1
                ),
            ),
            Edit(
                "rng.normal(0, sigma,",
                "rng.normal(sigma, 1,",
                "Your y is not the curve plus noise that averages 0. Add `rng.normal(mean, "
                "standard deviation, count)` to the curve at the exact x.",
                when=lambda f: abs(extract_noise(f).mean()) > 0.08 * extract_noise(f).std(),
            ),
            Edit(
                "rng.normal(0, sigma,",
                "rng.uniform(-sigma, sigma,",
                "Your noise has hard edges, like uniform noise. Draw it with `rng.normal`.",
                when=lambda f: abs(extract_noise(f)).max() < 2.8 * extract_noise(f).std(),
            ),
            Edit(
                "0, sigma,",
                "0, sigma**2,",
                "Your noise has the wrong size. Give `rng.normal` the standard deviation `sigma` "
                "itself: not its square, and not a fixed number.",
                when=lambda f: any(abs(extract_noise(f, s).std() / s - 1) > 0.06 for s in (4, 9)),
            ),
            Edit(
                "polynomial(coef, x)",
                "polynomial(coef[:3], x)",
                "With the noise turned off, your y is not the polynomial for every degree. Use "
                "your `evaluate_polynomial`, once it passes.",
                when=has_wrong_curve,
            ),
        ],
    ),
    Exercise(
        "shuffle_pairs",
        stub="""
            def shuffle_pairs(x, y, rng):
                return rng.permutation(x), rng.permutation(y)
        """,
        solution="""
            def shuffle_pairs(x, y, rng):
                order = rng.permutation(len(x))
                return x[order], y[order]
        """,
        explanation="One random order, used for both arrays, keeps every y with its own x.",
        shortcuts=["polylab.split", "sklearn.shuffle"],
        hints=[
            "Try it on x = [1, 2, 3, 4] and y = [10, 20, 30, 40]. Is each y still ten times its x?",
            "Each call of `rng.permutation` picks a new order. You need one order, used twice.",
            "`rng.permutation(len(x))` gives shuffled positions. Index both arrays with them.",
        ],
        cases=[([1, 2, 3, 4], [10, 20, 30, 40], np.random.default_rng(0))],
        expected_form="a function that returns two arrays, the shuffled x and the shuffled y",
        mistakes=[
            Edit(
                "order = rng.permutation(len(x))",
                "order = np.arange(len(x)); rng.shuffle(x)",
                "You changed the caller's arrays: `rng.shuffle` works in place. Return new ones.",
                when=shuffles_in_place,
            ),
            Edit(
                "x[order], y[order]",
                "y[order], x[order]",
                "You return y first. Return x, and then y.",
                when=lambda f: is_paired(*run_shuffle(f)[::-1]),
            ),
            Edit(
                "rng.permutation(len(x))",
                "rng.choice(len(x), len(x))",
                "The first array should hold every x exactly once. Some are lost or repeated.",
                when=lambda f: sorted(run_shuffle(f)[0]) != list(range(30)),
            ),
            Edit(
                "y[order]",
                "rng.permutation(y)",
                "x and y end up in different orders, so each y has lost its x. Use one order for "
                "both.",
                when=lambda f: not is_paired(*run_shuffle(f)),
            ),
            Edit(
                "rng.permutation(len(x))",
                "np.arange(len(x))",
                "The pairs stay together, but their order is not random. Draw it from `rng`.",
                when=lambda f: np.array_equal(run_shuffle(f)[0], run_shuffle(f, seed=1)[0]),
            ),
            Edit(
                "rng.permutation",
                "np.random.default_rng().permutation",
                "The same seed gives a different order. Draw from the `rng` that was passed in.",
                when=lambda f: not np.array_equal(run_shuffle(f)[0], run_shuffle(f)[0]),
            ),
        ],
    ),
    Exercise(
        "mse",
        solution=reference.compute_mse,
        explanation="Subtract, square, average. Squaring first stops misses above and below from "
        "cancelling.",
        shortcuts=[
            "polylab.mse",
            "sklearn.mean_squared_error",
            "sklearn.root_mean_squared_error",
            "statsmodels",
        ],
        hints=[
            "Read the name backwards: error, squared, mean.",
            "`y - predicted` holds all the residuals at once.",
            "Square them with `** 2`, and pass the result to `np.mean`.",
        ],
        cases=[*METRIC_CASES, ([2], [-1])],
        mistakes=[
            Edit(
                "np.mean", "np.sum", "That is the sum of the squares. Divide by n to get the mean."
            ),
            Edit(
                "(y - predicted) ** 2)",
                "y - predicted) ** 2",
                "You average first and square afterwards, so misses cancel. Square each one first.",
            ),
            Edit(
                "(y - predicted) ** 2",
                "abs(y - predicted)",
                "That is the mean absolute error. Square the residuals.",
            ),
            Edit("(y - predicted) ** 2", "y - predicted", "The residuals have not been squared."),
            Edit(
                "** 2)", "** 2) ** 0.5", "That is the root of the MSE. Leave out the square root."
            ),
            Edit("** 2)", "** 2) / 2", "Some books halve the loss. This course does not."),
            Edit(
                "(y - predicted) ** 2",
                "y**2 - predicted**2",
                "You square and then subtract. Subtract first, in brackets.",
            ),
            Edit(
                "(y - predicted) ** 2",
                "y - predicted**2",
                "Only `predicted` is squared. Put brackets around the difference.",
            ),
            Edit(
                "np.mean((y - predicted) ** 2)",
                "np.var(y - predicted)",
                "That is the residuals' variance, which forgives a model that is always too high.",
            ),
            Edit(
                "np.mean((y - predicted) ** 2)",
                "np.sum((y - predicted) ** 2) / (len(y) - 1)",
                "You divide by n − 1. A mean divides by n.",
            ),
        ],
    ),
    Exercise(
        "r2",
        solution=reference.compute_r2,
        explanation="It sets your squared misses against those of always guessing the mean.",
        shortcuts=["polylab.r2", "polylab.rse", "sklearn.r2_score"],
        hints=[
            "You need two sums of squares: the model's, and that of always guessing the mean of y.",
            "The second is `np.sum((y - y.mean()) ** 2)`.",
            "Divide the first by the second, and subtract the result from 1.",
        ],
        cases=METRIC_CASES,
        mistakes=[
            Edit("1 - residual_sum", "residual_sum", "That is the RSE. R² is 1 minus it."),
            Edit(
                "residual_sum / total_sum",
                "total_sum / residual_sum",
                "The fraction is upside down.",
            ),
            Edit(
                "y.mean()",
                "predicted.mean()",
                "The baseline uses the mean of the predictions. It should use the mean of y.",
            ),
            Edit(
                "y - y.mean()",
                "predicted - predicted.mean()",
                "The baseline measures the spread of the predictions. It should measure that of y.",
            ),
            Edit("(y - y.mean())", "y", "The baseline guesses 0. It should guess the mean of y."),
            Edit(
                "residual_sum = np.sum",
                "residual_sum = np.mean",
                "You divide a mean by a sum. Use two sums or two means.",
            ),
            Edit(
                "total_sum = np.sum",
                "total_sum = np.mean",
                "You divide a sum by a mean (or a variance). Use two sums or two means.",
            ),
            Edit(
                "1 - residual_sum / total_sum",
                "np.corrcoef(y, predicted)[0, 1] ** 2",
                "That is the squared correlation. It equals R² for a least-squares fit on its own "
                "training data, but gives full marks to predictions that are all 10 too high.",
            ),
            Edit(
                "1 - residual_sum / total_sum",
                "np.sum((predicted - y.mean()) ** 2) / total_sum",
                "That is the explained sum of squares over the total, which equals R² only for a "
                "least-squares fit on its own training data. Use the residuals.",
            ),
            Edit(
                "1 - residual_sum / total_sum",
                "max(0, 1 - residual_sum / total_sum)",
                "R² can be negative, for a model that is worse than the mean. Do not cut it off.",
            ),
        ],
    ),
    Exercise(
        "noise_floor",
        solution="noise_floor = 3**2",
        explanation="The true curve's residuals are the noise itself, whose mean square is σ² = 9.",
        hints=[
            "If the model is the true curve, what is left in y − ŷ?",
            "The residuals are ε. For noise with mean 0, the mean of ε² is the variance.",
        ],
        tolerance=0.02,
        mistakes=[
            Value("0", "Even the true curve misses: it cannot predict the noise."),
            Value("3", "That is σ, the typical size of a miss. The MSE is in squared units."),
            Value("2500", "That is σ² for the noisy cubic. Here σ is 3."),
            Value("9e6", "That is the sum of the squares. The MSE is their mean."),
            Value(
                "9e-6", "More measurements do not make each miss smaller. Do not divide σ² by n."
            ),
        ],
    ),
    Exercise(
        "worse_than_mean",
        stub="worse_than_mean = ...  # three predictions, for y = [1, 2, 3]",
        solution="worse_than_mean = [11, 12, 13]",
        explanation="Rising in step with y is not enough. R² asks how near the predictions are.",
        hints=[
            "Guessing the mean, 2, gives squared misses that add up to 2. You must do worse.",
            "Start from perfect predictions. What can you do to all three that keeps their order?",
        ],
        expected_form="a list of three numbers",
        mistakes=[
            Value(
                "[3, 2, 1]",
                "Each prediction must be larger than the one before, as each y is.",
                when=lambda p: (np.diff(convert_predictions(p)) <= 0).any(),
            ),
            Value(
                "[1.5, 2.5, 3.5]",
                "They rise, but R² is not below 0. The squared misses must add up to more than 2.",
                when=lambda p: np.sum((convert_predictions(p) - [1, 2, 3]) ** 2) <= 2,
            ),
        ],
    ),
]

QUESTIONS = [
    Question(
        "more_points_mse",
        "You double the number of points, and keep σ. What happens to the true curve's MSE?",
        {
            "It stays near σ²": "Each point is as noisy as before. The mean only gets steadier.",
            "It falls to about half": "More data helps you to find the curve, but does not quieten "
            "any point.",
            "It rises to about double": "The sum of the squares doubles. The mean divides by n "
            "again.",
        },
    ),
    Question(
        "seed",
        "What does a seed do?",
        {
            "It makes the random draws repeatable": "The same seed gives the same numbers.",
            "It sets the size of the noise": "σ does that. The seed picks which draws you get.",
            "It makes the sample more typical": "No seed is better than another. Try several.",
        },
    ),
    Question(
        "sorted_split",
        "A file is sorted by x. You train on its first 75% and validate on the rest. What are you "
        "measuring?",
        {
            "How well the model extrapolates": "Every validation x lies beyond the training x.",
            "How well it predicts typical new points": "For that, both sets must cover the same "
            "range of x. Shuffle first.",
            "Nothing, since the sets overlap": "They share no row. The trouble is where they lie.",
        },
    ),
    Question(
        "negative_r2",
        "A model has R² = −0.5. What does that mean?",
        {
            "Always guessing the mean would do better": "Its squared error is 1.5 times the "
            "mean's.",
            "The code has a bug, since a square cannot be negative": "Despite its name, R² is 1 − "
            "RSE, and has no lower limit.",
            "y falls as x rises": "R² says nothing of direction. A falling line can score 1.",
        },
    ),
    Question(
        "change_of_units",
        "You change y, and the predictions, from metres to centimetres. Which score changes?",
        {
            "Only the MSE": "It grows 10,000-fold. In the RSE and R² the factor cancels.",
            "Only R²": "R² comes from a ratio of two sums in the same units, so it has none.",
            "All three": "The RSE is a ratio in which the units cancel, and R² is 1 − RSE.",
        },
    ),
]
