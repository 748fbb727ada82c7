"""Did we get it right?"""

from typing import Any

import numpy as np

import polylab
from polylab.exercises.comparison import is_close
from polylab.exercises.declaration import (
    FIT_SHORTCUTS,
    Edit,
    Exercise,
    Question,
    Value,
    draw_points,
)

X, Y = draw_points(30, 1)
NEW_X, NEW_Y = draw_points(9, 2)
DEGREES = (0, 1, 2, 5)


def fit_model(regression: Any, degree: int) -> Any:
    return regression(degree).fit(X.copy(), Y.copy())


def call_methods(regression: Any, degree: int, x: np.ndarray, y: np.ndarray) -> tuple[Any, Any]:
    model = regression(degree)
    model.fit(x, y)
    return model.predict(x), model.score(x, y)


def compute_expected_predictions(degree: int) -> Any:
    return np.polyval(np.polyfit(X, Y, degree), NEW_X)


def omits_return_self(regression: Any) -> bool:
    return not isinstance(fit_model(regression, 2), regression)


def has_wrong_weights(regression: Any) -> bool:
    return not all(
        is_close(fit_model(regression, d).coef_, np.polyfit(X, Y, d)[::-1], 1e-6) for d in DEGREES
    )


def has_wrong_predictions(regression: Any) -> bool:
    return not all(
        is_close(
            fit_model(regression, d).predict(NEW_X.copy()), compute_expected_predictions(d), 1e-6
        )
        for d in DEGREES
    )


def matches_metric(regression: Any, metric: Any) -> bool:
    return all(
        is_close(
            fit_model(regression, d).score(NEW_X.copy(), NEW_Y.copy()),
            metric(NEW_Y, compute_expected_predictions(d)),
            1e-6,
        )
        for d in DEGREES
    )


def shares_weights(regression: Any) -> bool:
    first = fit_model(regression, 2)
    regression(2).fit(NEW_X.copy(), NEW_Y.copy())
    return not is_close(first.predict(NEW_X.copy()), compute_expected_predictions(2), 1e-6)


def is_accurate_at(offset: Any) -> bool:
    x = float(offset) + np.arange(10.0)
    y = np.arange(10.0) ** 3
    return bool(abs(polylab.fit(x, y, 3, method="normal").residuals).max() <= 1)


TITLE = "Checking against NumPy"
EXERCISES = [
    Exercise(
        "numpy_predictions",
        stub="""
            def predict_with_numpy(x, y, degree, new_x):
                coef = np.polyfit(x, y, degree)
                return np.polynomial.polynomial.polyval(new_x, coef)
        """,
        solution="""
            def predict_with_numpy(x, y, degree, new_x):
                coef = np.polyfit(x, y, degree)
                return np.polynomial.polynomial.polyval(new_x, coef[::-1])
        """,
        explanation="`np.polyfit` lists the highest power first, and this `polyval` expects the "
        "lowest first.",
        shortcuts=["polylab.fit", "polylab.PolynomialRegression"],
        hints=[
            "Compare the two printed rows of weights, number by number.",
            "They hold the same numbers. Which end is the constant at?",
            "`coef[::-1]` reverses an array.",
        ],
        cases=[
            ([0, 1, 2], [1, 3, 5], 1, [0, 10]),
            (*draw_points(8, 1), 2, [-2, 0, 1]),
            (*draw_points(8, 2), 0, [-2, 3]),
            (*draw_points(30, 3), 5, [-1, 0.5, 0.7, 2]),
        ],
        mistakes=[
            Edit(
                "coef[::-1]",
                "coef",
                "The weights are still read in reverse order. Reverse them once: `np.polyval` "
                "needs no reversing, and `np.polynomial`'s `polyval` does.",
            ),
            Edit(
                "coef[::-1])",
                "coef)[::-1]",
                "You reverse the predictions. It is the weights that need reversing.",
            ),
            Edit(
                "new_x, coef[::-1]",
                "coef, new_x",
                "The arguments are swapped. This `polyval` takes x first, and `np.polyval` takes "
                "the weights first.",
            ),
            Edit(
                "np.polynomial.polynomial.polyval(new_x, coef[::-1])",
                "np.polyval(new_x, coef)",
                "`np.polyval` suits these weights, but it takes them first and x second.",
            ),
        ],
    ),
    Exercise(
        "scaled_weights",
        stub="scaled_weights = ...  # [constant, slope]",
        solution="scaled_weights = [13, 10]",
        explanation="Here t = (x − 5)/5, so x = 5 + 5t, and 3 + 2x = 13 + 10t.",
        hints=[
            "Write t in terms of x, so that x = 0 gives t = −1 and x = 10 gives t = 1.",
            "Turn that round: x = 5 + 5t. Put it into 3 + 2x.",
        ],
        expected_form="a list of two numbers",
        mistakes=[
            Value(
                "[3, 2]",
                "Those are the weights for x, which `.convert().coef` gives. `.coef` is for t.",
            ),
            Value(
                "[10, 13]",
                "The right numbers in reverse order. `Polynomial` puts the lowest power first.",
            ),
            Value("[3, 20]", "That maps x onto 0 to 1. `Polynomial.fit` maps it onto −1 to 1."),
            Value("[13, 2]", "The constant is right. But a step of 1 in t is a step of 5 in x."),
            Value(
                "[3, 10]", "The slope is right. But t = 0 is the middle of the range, where x = 5."
            ),
        ],
    ),
    Exercise(
        "breaking_offset",
        solution="breaking_offset = 100_000",
        explanation="The points are the same cubic wherever they are moved to, so exact arithmetic "
        "would miss by 0.",
        hints=[
            "The calendar years broke it by being far from 0, compared with their spread.",
            "Here the spread is 9. Try offsets of 10, 100, 1,000 and so on.",
        ],
        mistakes=[
            Value(
                "1e20",
                "Keep it below a billion. Far enough out, floats cannot even tell the ten x apart.",
                when=lambda offset: not abs(float(offset)) <= 1e9,
            ),
            Value(
                "10",
                "The normal equation copes with that: it misses no point by more than 1. Go "
                "further.",
                when=is_accurate_at,
            ),
        ],
    ),
    Exercise(
        "MyRegression",
        stub="""
            class MyRegression:
                def __init__(self, degree):
                    self.degree = degree

                def fit(self, x, y):
                    return ...

                def predict(self, x):
                    return ...

                def score(self, x, y):
                    return ...
        """,
        solution="""
            class MyRegression:
                def __init__(self, degree):
                    self.degree = degree

                def fit(self, x, y):
                    X = np.vander(x, self.degree + 1, increasing=True)
                    self.coef_ = np.linalg.solve(X.T @ X, X.T @ y)
                    return self

                def predict(self, x):
                    return sum(weight * x**j for j, weight in enumerate(self.coef_))

                def score(self, x, y):
                    return 1 - np.sum((y - self.predict(x)) ** 2) / np.sum((y - y.mean()) ** 2)
        """,
        explanation="It agrees with `np.polyfit` at every degree tried. `fit` stores the weights "
        "on the object, where the other methods find them.",
        shortcuts=FIT_SHORTCUTS,
        hints=[
            "`fit` is your `solve_normal_equation` from lesson 2, `predict` and `score` are your "
            "`evaluate_polynomial` and `compute_r2` from lesson 1. Copy them here: each notebook "
            "has its own kernel.",
            "In `fit`, the degree is `self.degree`. Store the weights as `self.coef_`, and end "
            "with `return self`.",
            "`predict` reads `self.coef_`, and `score` calls `self.predict(x)`.",
        ],
        call=call_methods,
        cases=[(1, [0, 1, 2], [1, 3, 2]), (3, X, Y)],
        expected_form="a class with the methods `fit(x, y)`, `predict(x)` and `score(x, y)`, as in "
        "the starting code",
        mistakes=[
            Edit(
                "return self\n",
                "return None\n",
                "`fit` should end with `return self`, so that calls can be chained.",
                when=omits_return_self,
            ),
            Edit(
                "self.coef_ =",
                "coef_ =",
                "After `fit` there is no `coef_` on the object. Store the weights as `self.coef_`, "
                "with the underscore.",
                when=lambda c: not hasattr(fit_model(c, 2), "coef_"),
            ),
            Edit(
                "self.degree + 1",
                "self.degree",
                "`coef_` is one degree short. Degree d has d + 1 weights.",
                when=lambda c: all(np.size(fit_model(c, d).coef_) == d for d in (2, 5)),
            ),
            Edit(
                ", increasing=True",
                "",
                "`coef_` is in reverse order. The lowest power comes first.",
                when=lambda c: is_close(fit_model(c, 2).coef_, np.polyfit(X, Y, 2), 1e-6),
            ),
            Edit(
                "self.degree + 1",
                "4",
                "`coef_` differs from NumPy's weights at some degree. It should be a flat array "
                "from the normal equation, for `self.degree`.",
                when=has_wrong_weights,
            ),
            Edit(
                "enumerate(self.coef_)",
                "enumerate(self.coef_[::-1])",
                "`fit` is right, but `predict` does not give NumPy's predictions. It should return "
                "the sum of `self.coef_[j] * x**j`, for the x passed to it.",
                when=has_wrong_predictions,
            ),
            Edit(
                "self.coef_ =",
                "MyRegression.coef_ =",
                "Fitting a second model changes the first. Keep the weights on `self`, not on the "
                "class or in a global.",
                when=shares_weights,
            ),
            Edit(
                "1 - np.sum((y - self.predict(x)) ** 2) / np.sum((y - y.mean()) ** 2)",
                "np.mean((y - self.predict(x)) ** 2)",
                "`score` returns the MSE. It should return R².",
                when=lambda c: matches_metric(c, polylab.mse),
            ),
            Edit(
                "return 1 - ",
                "return ",
                "`fit` and `predict` are right, but `score` does not return the R² of the "
                "predictions for the x and y passed to it.",
                when=lambda c: not matches_metric(c, polylab.r2),
            ),
        ],
    ),
]

QUESTIONS = [
    Question(
        "polyfit_order",
        "np.polyfit(x, y, 2) returns [1, 0, 5]. Which curve is that?",
        {
            "x² + 5": "`np.polyfit` lists the highest power first.",
            "1 + 5x²": "That is how this course and `np.polynomial` would read it, but not "
            "`np.polyfit`.",
            "1 + 5t², for x mapped onto −1 to 1": "That is how to read the `.coef` of "
            "`Polynomial.fit`.",
        },
    ),
    Question(
        "scaled_coef",
        "The .coef of Polynomial.fit looks nothing like your weights, but the curves coincide. "
        "Why?",
        {
            "Its weights are for a shifted and scaled x": "`.convert().coef` gives them for x "
            "itself.",
            "It has found another minimum of the same loss": "The loss has one minimum.",
            "Rounding has ruined its weights": "Nothing is ruined. These weights are right, for "
            "another variable.",
        },
    ),
    Question(
        "lower_training_mse",
        "Two methods give different least-squares fits of the same degree. Which simple test shows "
        "that one is wrong?",
        {
            "It has the higher training MSE": "The right answer has the least training MSE, by "
            "definition.",
            "It has the higher validation MSE": "A wrongly computed curve can predict better by "
            "luck.",
            "It has the larger weights": "The right weights can be huge, as they are for calendar "
            "years.",
        },
    ),
    Question(
        "hardest_x",
        "Which x is hardest for the normal equation on raw powers?",
        {
            "1,000,000 to 1,000,010": "Far from 0 compared with its spread, so the columns are "
            "nearly proportional.",
            "0 to 1,000,000,000,000": "Floats cope well with size alone. These powers still have "
            "different shapes.",
            "−1 to 1": "This is the easiest, which is why libraries map x onto it.",
        },
    ),
    Question(
        "exact_arithmetic",
        "Exact arithmetic gives the exact least-squares weights. Are they the true curve's "
        "weights?",
        {
            "No, the noise still moves them": "It removes rounding error. The error due to noise "
            "is untouched.",
            "Yes, if the degree is right": "Even then, another sample would give other weights.",
            "Yes, always": "It solves the problem that it is given, noise and wrong degree "
            "included.",
        },
    ),
]
