"""What is the best curve?"""

from typing import Any

import numpy as np

from polylab import reference
from polylab.exercises.declaration import (
    FIT_SHORTCUTS,
    Edit,
    Exercise,
    Question,
    Value,
    draw_points,
    draw_values,
)

FIT_CASES = [
    ([0, 1, 2], [1, 3, 2], 1),
    ([-1, 0, 4], [1, 2, 6], 0),
    ([-2, -1, 1, 3], [4, 0, 1, -2], 2),
    ([-1, 0, 2], [2, 1, 7], 2),
    (*draw_points(12, 1), 3),
    (*draw_points(25, 2), 4),
    (*draw_points(60, 3), 7),
]


def compute_line_residuals(answer: Any) -> np.ndarray:
    intercept, slope = np.asarray_chkfinite(answer, dtype=float).reshape(2)
    return np.array([1, 3, 2]) - (intercept + slope * np.arange(3))


TITLE = "The normal equation"
EXERCISES = [
    Exercise(
        "design_matrix",
        solution=reference.build_design_matrix,
        explanation="Column j is xʲ. The powers run from 0 to the degree, so there are degree + 1 "
        "columns.",
        shortcuts=["numpy.vander", "numpy.polyvander", "sklearn.PolynomialFeatures"],
        hints=[
            "Make a list of the columns, and then stack them side by side.",
            "The columns are `x**0`, `x**1` and so on, up to and including `x**degree`.",
            "Pass `[x**j for j in range(degree + 1)]` to `np.column_stack`.",
        ],
        cases=[
            ([2, 3], 2),
            ([-1, 0, 2], 2),
            ([4, -5], 0),
            ([-0.5], 3),
            (draw_values(6, 1), 1),
            (draw_values(20, 2), 9),
        ],
        mistakes=[
            Edit(
                "degree + 1",
                "degree",
                "You are one degree short: `range(degree)` stops at `degree - 1`.",
            ),
            Edit(
                "degree + 1",
                "1, degree + 1",
                "The column of ones is missing. Start from the power 0.",
            ),
            Edit(
                "degree + 1",
                "degree, -1, -1",
                "The columns are in reverse order. The ones come first. (`np.vander` needs "
                "`increasing=True`.)",
            ),
            Edit(
                "np.column_stack",
                "np.array",
                "Your matrix is transposed: it has a row for each power, and should have one for "
                "each point.",
            ),
            Edit("x**j", "x * j", "You multiply x by j. A power is written `x**j`."),
            Edit(
                "np.column_stack",
                "np.hstack",
                "The columns are joined end to end. `np.column_stack` puts them side by side.",
            ),
        ],
    ),
    Exercise(
        "line_by_hand",
        stub="line_by_hand = ...  # [w0, w1]",
        solution="line_by_hand = [1.5, 0.5]",
        explanation="The equations are 3w₀ + 3w₁ = 6 and 3w₀ + 5w₁ = 7. Subtracting gives 2w₁ = 1.",
        hints=[
            "You need five numbers: n, Σx, Σx², Σy and Σxy.",
            "They are 3, 3, 5, 6 and 7. Put them into the two equations.",
            "Subtract 3w₀ + 3w₁ = 6 from 3w₀ + 5w₁ = 7.",
        ],
        expected_form="a list of two numbers",
        mistakes=[
            Value(
                "[0.5, 1.5]", "The right numbers in reverse order. The intercept w₀ comes first."
            ),
            Value(
                "[1, 0.5]",
                "That line joins the first point to the last, and ignores the middle one.",
            ),
            Value("[11 / 6, 1 / 6]", "You used (Σx)² = 9 for Σx². Square first: 0 + 1 + 4 = 5."),
            Value("[-4, 6]", "You used Σx times Σy for Σxy. Multiply first: 0·1 + 1·3 + 2·2."),
        ],
    ),
    Exercise(
        "normal_equation",
        solution=reference.solve_normal_equation,
        explanation="XᵀX holds all the power sums and Xᵀy all the right-hand sides, so one `solve` "
        "does it.",
        shortcuts=[*FIT_SHORTCUTS, "polylab.solve_qr", "polylab.solve_ridge"],
        hints=[
            "Start with the design matrix `X`. Your `build_design_matrix` makes it.",
            "The equation has the form A w = b. Which product is A, and which is b?",
            "Give `np.linalg.solve` the matrix `X.T @ X` and the vector `X.T @ y`.",
        ],
        cases=FIT_CASES,
        mistakes=[
            Edit(
                "(x, degree)",
                "(x, degree - 1)",
                "You are one degree short. Degree d has d + 1 weights, and so d + 1 columns.",
            ),
            Edit(
                "(x, degree)",
                "(x, degree + 1)",
                "You have one weight too many. Degree d has d + 1.",
            ),
            Edit(
                "(x, degree)",
                "(x, degree)[:, 1:]",
                "The constant w₀ is missing. X needs its column of ones.",
            ),
            Edit(
                "(x, degree)",
                "(x, degree)[:, ::-1]",
                "Your weights are in reverse order. The lowest power comes first.",
            ),
            Edit(
                "return np", "return X @ np", "Those are the predictions Xw. Return the weights w."
            ),
            Edit(
                "X.T @ X, X.T @ y",
                "X, y",
                "Xw = y asks for a curve through every point, and there is usually none. Multiply "
                "both sides by Xᵀ.",
            ),
            Edit(
                "X.T @ X, X.T @ y",
                "X.T @ X, y",
                "The right-hand side must be multiplied by Xᵀ too.",
            ),
            Edit(
                "np.linalg.solve(X.T @ X, X.T @ y)",
                "X.T @ y / (X.T @ X)",
                "`/` divides entry by entry, and does not solve equations. Use `np.linalg.solve`.",
            ),
            Edit(
                "np.linalg.solve(X.T @ X, X.T @ y)",
                "(X.T @ X) ** -1 @ X.T @ y",
                "`** -1` takes 1 over each entry, which is not the inverse matrix. Use "
                "`np.linalg.solve`.",
            ),
            Edit(
                "X.T @ X,",
                "X @ X.T,",
                "`X @ X.T` has a row and a column for each point. You need one for each weight, so "
                "the transpose goes first.",
            ),
            Edit(
                "X.T @ X, X.T @ y",
                "X.T @ y, X.T @ X",
                "The arguments of `solve` are swapped. The matrix comes first.",
            ),
        ],
    ),
    Exercise(
        "zero_sum_line",
        stub="zero_sum_line = ...  # [w0, w1]",
        solution="zero_sum_line = [-3, 5]",
        explanation="Any line through the point of means, (1, 2), has residuals that sum to 0. "
        "Only the best one has Σxr = 0 as well.",
        hints=[
            "Write out the sum of the three residuals in terms of w₀ and w₁, and set it to 0.",
            "You should get w₀ + w₁ = 2. Pick any slope but the best one.",
        ],
        expected_form="a list of two numbers",
        mistakes=[
            Value(
                "[0, 1]",
                "That line's residuals do not sum to 0. Its three predictions must add up to 1 + 3 "
                "+ 2 = 6.",
                when=lambda w: abs(compute_line_residuals(w).sum()) > 1e-9,
            ),
            Value(
                "[1.5, 0.5]",
                "That is the best line. Find a different one whose residuals also sum to 0.",
                when=lambda w: np.allclose(compute_line_residuals(w), [-0.5, 1, -0.5]),
            ),
        ],
    ),
    Exercise(
        "fit_and_predict",
        stub="""
            def fit_and_predict(x, y, degree, new_x):
                powers = range(degree)
                w = lab.reference.solve_normal_equation(x, y, max(powers))
                return sum(w[j] * new_x**j for j in powers)
        """,
        solution="""
            def fit_and_predict(x, y, degree, new_x):
                powers = range(degree + 1)
                w = lab.reference.solve_normal_equation(x, y, max(powers))
                return sum(w[j] * new_x**j for j in powers)
        """,
        former_stub="""
            def fit_and_predict(x, y, degree, new_x):
                powers = range(degree)
                X = np.column_stack([x**j for j in powers])
                w = np.linalg.solve(X.T @ X, X.T @ y)
                return sum(w[j] * new_x**j for j in powers)
        """,
        explanation="`range(3)` is 0, 1, 2. The bug fitted a parabola when asked for a cubic, with "
        "no error.",
        shortcuts=FIT_SHORTCUTS,
        hints=[
            "Look up 0.7466 in the table above. Which degree scores that?",
            "What does `list(range(3))` hold?",
            "The powers must run up to and including `degree`.",
        ],
        cases=[(*case, [-1, 0.5, 2]) for case in FIT_CASES],
        mistakes=[
            Edit(
                "degree + 1",
                "degree",
                "It still fits one degree too few. Which powers does the `range` give?",
            ),
            Edit("degree + 1", "degree + 2", "Now it fits one degree too many."),
            Edit("new_x**j", "x**j", "You predict at the training `x`. Predict at `new_x`."),
        ],
    ),
]

QUESTIONS = [
    Question(
        "linear_in_weights",
        "Which of these models is not linear in its weights?",
        {
            "w₀ + sin(w₁x)": "w₁ is inside the sine, so the prediction is no mixture of fixed "
            "columns.",
            "w₀ + w₁ sin(x)": "sin(x) is a fixed column, and w₁ multiplies it. The normal equation "
            "applies.",
            "w₀ + w₁x⁵": "It is curved in x, but x⁵ is a fixed column, and w₁ multiplies it.",
        },
    ),
    Question(
        "gram_shape",
        "You fit a cubic to 1,000 points. What shape is XᵀX?",
        {
            "4 by 4": "There is one equation for each weight, however many points there are.",
            "3 by 3": "A cubic has four weights, since the constant counts.",
            "1,000 by 4": "That is X. The product XᵀX sums over the points.",
            "1,000 by 1,000": "That is XXᵀ, which we never need.",
        },
    ),
    Question(
        "zero_sum_residuals",
        "A least-squares line has residuals that sum to 0. What does that show?",
        {
            "Only that the first normal equation holds": "It is true of every such fit with a "
            "constant, good or bad.",
            "That the line is a good description of the data": "A line through a perfect parabola "
            "has residuals that sum to 0 too.",
            "That the noise has mean 0": "If the noise had another mean, w₀ would absorb it and "
            "the sum would still be 0.",
        },
    ),
    Question(
        "distinct_x",
        "You have 100 points, but only three different values of x. What is the highest degree "
        "with a single best fit?",
        {
            "2": "Three different x pin down three weights. Many cubics would tie.",
            "3": "A cubic has four weights, and would need four different x.",
            "99": "Repeating an x tells you more about the curve there, and nothing about its "
            "shape in between.",
        },
    ),
    Question(
        "training_mse",
        "On the training set, how does the fitted cubic's MSE compare with the true cubic's?",
        {
            "It is never larger": "The fit is the best of all cubics on those points, and the "
            "truth is one of them.",
            "It is never smaller": "That is so on average on new data. On its own points, the fit "
            "also follows some of the noise.",
            "It could be either": "Not on the training set: no cubic can beat the least-squares "
            "one there.",
        },
    ),
]
