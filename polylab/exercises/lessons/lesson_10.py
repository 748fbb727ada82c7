"""What if y depends on two things?"""

import numpy as np

from polylab import reference
from polylab.exercises.declaration import Edit, Exercise, Question, Value, draw_points, draw_values

TITLE = "Several predictors"
EXERCISES = [
    Exercise(
        "interaction_slope",
        solution="interaction_slope = 3 + 0.5 * 10",
        explanation="With v fixed at 10, the model is 12 + 8u. The slope along u is 3 + 0.5v, so "
        "the weight of u alone is the slope only where v = 0.",
        hints=[
            "Put v = 10 into the model, and collect the terms that contain u.",
            "Two terms contain u: 3u and 0.5uv.",
        ],
        mistakes=[
            Value("3", "That is the slope where v = 0. The term 0.5uv grows with u too."),
            Value("3.5", "The interaction adds 0.5v to the slope, and v is 10."),
            Value("5", "That is the interaction's share. Add the weight of u itself."),
            Value("3 + 0.5 * 6", "The slope along u depends on v, and not on u."),
            Value("1 + 0.5 * 6", "That is the slope along v. Hold v fixed, and vary u."),
            Value("60", "That is the prediction. How much does it rise when u rises by 1?"),
        ],
    ),
    Exercise(
        "surface_matrix",
        solution=reference.build_surface_matrix,
        explanation="Each total degree has one column for each way to share it between u and v.",
        shortcuts=["sklearn.PolynomialFeatures"],
        hints=[
            "Use two loops. The outer one runs over the total degree, from 0 to `degree`.",
            "For a total of 2, the power of v runs through 0, 1, 2, and u takes the rest.",
            "Collect `u ** (total - j) * v**j` in a list, and pass it to `np.column_stack`.",
        ],
        cases=[
            ([2, 3], [5, 7], 1),
            ([2, 3], [5, 7], 2),
            ([2, 3], [5, 7], 0),
            (*draw_points(12, 1), 4),
        ],
        mistakes=[
            Edit(
                "u ** (total - j) * v**j",
                "v ** (total - j) * u**j",
                "Within each total degree, start from the highest power of u.",
            ),
            Edit(
                "range(degree + 1)",
                "range(1, degree + 1)",
                "The column of ones, whose total degree is 0, is missing.",
            ),
            Edit(
                "range(degree + 1)",
                "range(degree)",
                "The terms of the highest degree are missing: `range` stops one short.",
            ),
            Edit(
                "range(total + 1)",
                "sorted({0, total})",
                "Those are the pure powers. The interactions, such as uv, are missing.",
            ),
            Edit(
                "u ** (total - j) * v**j for total in range(degree + 1) for j in range(total + 1)",
                "u**i * v**j for i in range(degree + 1) for j in range(degree + 1)",
                "Each power goes up to the degree. It is their sum that must not pass it.",
            ),
            Edit(
                "np.column_stack",
                "np.array",
                "Your matrix has a row for each term. It needs a column for each.",
            ),
        ],
    ),
    Exercise(
        "term_count",
        solution="term_count = 13 * 12 * 11 // (3 * 2 * 1)",
        explanation="Choose 3 of 13 positions: 286 terms, of which only 31 are the constant and "
        "the pure powers.",
        hints=[
            "Here k = 10 and d = 3.",
            "Choosing 3 of 13 positions can be done in 13 · 12 · 11 / (3 · 2 · 1) ways.",
        ],
        mistakes=[
            Value("285", "Count the constant too."),
            Value("31", "Those are the constant and the pure powers. Add the interactions."),
            Value("220", "Those have a total degree of exactly 3. Add the lower degrees."),
            Value("120", "That chooses 3 of 10. There are k + d = 13 positions."),
            Value("13 * 12 * 11", "The order of the three choices does not matter. Divide by 3!."),
            Value("4**10", "That lets each power reach 3. It is their sum that must not pass 3."),
        ],
    ),
    Exercise(
        "equivalent_weights",
        stub="equivalent_weights = ...  # [w0, w1, w2]",
        solution="equivalent_weights = [1, -10, 30]",
        explanation="The model is w₀ + (w₁ + w₂/2) × diameter, so the data fix only w₁ + w₂/2. "
        "The sign of w₁ alone means nothing.",
        hints=[
            "Replace the radius by half the diameter, and collect terms.",
            "You need w₀ = 1 and w₁ + w₂/2 = 5. Pick any negative w₁.",
        ],
        expected_form="a list of three numbers",
        mistakes=[
            Value(
                "[0, -10, 30]",
                "No other column can stand in for the constant, so w₀ must stay 1.",
                when=lambda w: not np.isclose(w[0], 1),
            ),
            Value(
                "[1, -1, 3]",
                "That has w₁ + 2w₂ = 5. The radius is half the diameter, and not twice it.",
                when=lambda w: np.isclose(w[1] + 2 * w[2], 5) and not np.isclose(w[2], 0),
            ),
            Value(
                "[1, -1, 6]",
                "That changes the predictions. Each inch of diameter must still add 5 in all.",
                when=lambda w: not np.isclose(w[1] + w[2] / 2, 5),
            ),
            Value(
                "[1, 3, 4]",
                "The predictions are right. Now make w₁ negative.",
                when=lambda w: w[1] >= 0,
            ),
        ],
    ),
    Exercise(
        "soft_threshold",
        solution=reference.apply_soft_threshold,
        explanation="Shrink the size, stop at 0, and restore the sign. The stop is what makes "
        "the lasso's weights exactly 0.",
        hints=[
            "Treat the size and the sign separately, with `np.abs` and `np.sign`.",
            "Subtract the threshold from the size. `np.maximum(a, 0)` stops the result at 0.",
        ],
        cases=[
            ([5, -5, 1], 2),
            ([-0.5, 0, 2, -7], 2),
            ([3, -1], 0),
            (draw_values(9, 1), 0.6),
            (np.float64(-5), 2),
        ],
        mistakes=[
            Edit("np.sign(values) * ", "", "Negative values come back positive. Restore the sign."),
            Edit(
                "np.maximum(np.abs(values) - threshold, 0)",
                "(np.abs(values) - threshold)",
                "Small values pass through 0 and change sign. Stop them at 0.",
            ),
            Edit(
                "np.sign(values) * np.maximum(np.abs(values) - threshold, 0)",
                "values * (np.abs(values) > threshold)",
                "Small values become 0, but the others must also move towards 0 by the threshold.",
            ),
            Edit(
                "np.abs(values)",
                "values",
                "Every negative value becomes 0. Compare its size with the threshold.",
            ),
            Edit(
                "- threshold, 0",
                "- threshold / 2, 0",
                "Move by the whole threshold. It is the caller that halves λ.",
            ),
        ],
    ),
    Exercise(
        "lasso",
        stub="""
            def solve_lasso(Z, y, penalty, start, sweeps):
                theta = np.array(start, dtype=float)
                for _ in range(sweeps):
                    previous = theta.copy()
                    for j in range(len(theta)):
                        z = Z[:, j]
                        partial_residuals = ...
                        theta[j] = ...
                    if np.abs(theta - previous).max() < 1e-6:
                        break
                return theta
        """,
        solution=reference.solve_lasso,
        explanation="Each update is the exact minimum along one weight, so the loss never rises "
        "and there is no rate to choose.",
        shortcuts=["sklearn", "statsmodels"],
        hints=[
            "`y - Z @ theta` subtracts every column's share. Add back the share of column j.",
            "ρ is `z @ partial_residuals`. Soft-threshold it by λ/2, then divide by `z @ z`.",
        ],
        cases=[
            ([[1], [-1]], [3, -3], 4, [0], 1),
            ([[1], [-1]], [3, -3], 4, [1], 1),
            ([[1, 2], [-1, 0], [0, -2]], [5, -1, -4], 2, [0, 0], 1),
            (draw_values(36, 1).reshape(9, 4), draw_points(9, 2)[1], 6, [1, -1, 0, 2], 30),
        ],
        mistakes=[
            Edit(
                " + theta[j] * z",
                "",
                "Those are the full residuals. Add back the share of column j, `theta[j] * z`.",
            ),
            Edit(
                "+ theta[j] * z",
                "- theta[j] * z",
                "The share of column j is subtracted twice. Add it back instead.",
            ),
            Edit("penalty / 2", "penalty", "The threshold is half the penalty, λ/2."),
            Edit(" / (z @ z)", "", "Divide the thresholded ρ by `z @ z`."),
            Edit(
                "z @ partial_residuals, penalty / 2) / (z @ z)",
                "z @ partial_residuals / (z @ z), penalty / 2)",
                "Apply the threshold to ρ first, and divide by `z @ z` afterwards.",
            ),
            Edit(
                "y - Z @ theta +",
                "y - Z @ previous +",
                "Use `theta`, so that each update sees those made earlier in the same sweep.",
            ),
        ],
    ),
]

QUESTIONS = [
    Question(
        "held_fixed",
        "In the plane for the trees, height has the weight 0.34. What does that compare?",
        {
            "Trees of equal diameter that differ in height by a foot": "Each weight is a slope "
            "with the other predictors held fixed.",
            "Any two trees that differ in height by a foot": "That is the slope of height alone, "
            "1.54, since taller trees are also thicker.",
            "One tree before and after it grows by a foot": "No tree was measured twice, and a "
            "growing tree thickens too.",
        },
    ),
    Question(
        "parallel_slices",
        "A model has u, u², v and v², and no product of u and v. What are its slices along u like, "
        "at different v?",
        {
            "The same curve, shifted up or down": "The terms in v only add a constant to a slice.",
            "Straight lines of different slopes": "u² bends each slice, and only an interaction "
            "lets v change the slope along u.",
            "Curves that bend more as v grows": "That takes a term such as u²v.",
        },
    ),
    Question(
        "collinearity",
        "Two predictors have a correlation of 0.99. What suffers most?",
        {
            "The precision of each one's weight": "Only the small part of a column that the other "
            "cannot imitate tells their weights apart.",
            "Predictions for rows like those in the data": "The errors in the two weights nearly "
            "cancel there.",
            "The coverage of the weights' intervals": "The intervals widen by the right amount, "
            "and keep their promise.",
        },
    ),
    Question(
        "hidden_extrapolation",
        "A new tree's diameter and height each lie within the range of the data. Is its prediction "
        "an extrapolation?",
        {
            "It may be, if no tree had that combination": "The data can leave whole corners of "
            "the map empty.",
            "No, since both are within range": "No measured tree was both thick and short, though "
            "some were thick and some were short.",
            "Only if the model has interactions": "Any model is untested where there are no data.",
        },
    ),
    Question(
        "lasso_zero",
        "The lasso gives a term the weight 0. What follows?",
        {
            "At this λ, it adds too little to the terms that were kept": "Its dot product with "
            "the residuals is within λ/2. With other data, it might replace a similar term.",
            "The term is unrelated to y, whatever else is in the model": "The diameter alone "
            "predicts the volume well, and the lasso dropped it.",
            "Ridge would give it the weight 0 too": "Ridge shrinks weights, but almost never to "
            "exactly 0.",
        },
    ),
]
