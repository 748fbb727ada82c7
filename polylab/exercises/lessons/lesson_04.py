"""Which degree?"""

import numpy as np

from polylab import reference
from polylab.exercises.declaration import Edit, Exercise, Question, Value, draw_points

QUARTIC = (
    "quartic = lab.make_data([0, 0, -4, 0, 0.05], x=np.linspace(-10, 10, 9999), noise=10, rng=0)"
)

TITLE = "The degree"
EXERCISES = [
    Exercise(
        "cubic_on_quartic",
        stub=f"{QUARTIC}\ncubic_on_quartic = ...",
        solution=f"{QUARTIC}\ncubic_on_quartic = lab.fit(quartic.x, quartic.y, degree=3).mse / "
        "10**2",
        explanation="The cubic is over 15 times the floor, with nearly 10,000 points. More data "
        "cannot cure a degree that is too low.",
        hints=[
            "`lab.fit(quartic.x, quartic.y, degree=3)` fits the cubic.",
            "The fit's `.mse` is its training error, and the noise floor is σ².",
        ],
        tolerance=0.03,
        mistakes=[
            Edit(
                "degree=3",
                "degree=4",
                "That is what a quartic scores: it reaches the floor. Fit a cubic.",
            ),
            Edit("10**2", "10", "You divide by σ. The noise floor is σ²."),
            Edit(" / 10**2", "", "That is the MSE itself. Divide it by the noise floor."),
        ],
    ),
    Exercise(
        "surplus_term",
        solution="surplus_term = 0.006 * 10**4",
        explanation="The tiny weight adds 60, which is more than the noise's σ of 50.",
        hints=["A term is its weight times its power of x.", "Multiply 0.006 by 10⁴."],
        tolerance=0.03,
        mistakes=[
            Value("0.006 * 10", "The weight multiplies x⁴, not x."),
            Value("0.006 * 10**3", "That is x³. The weight belongs to x⁴."),
            Value("0.006 * 40", "x⁴ is 10 × 10 × 10 × 10, not 4 × 10."),
            Value("0.006", "That is the weight. The term is the weight times x⁴."),
        ],
    ),
    Exercise(
        "impossible_rows",
        stub="impossible_rows = ...  # a set of degrees, such as {7, 8}",
        solution="impossible_rows = {3, 4, 5}",
        explanation="Each could copy the parabola and score 0.2679 in training. All three do "
        "worse, so none has reached its minimum.",
        hints=[
            "Look only at the training MSE. What did this sitting prove about it?",
            "A model of higher degree can copy any model of lower degree.",
            "Find every row whose training MSE is above that of some lower degree.",
        ],
        expected_form="a set of degrees",
        mistakes=[
            Value("{3, 4}", "Degree 5 beats degree 4, but compare it with degree 2 as well."),
            Value(
                "{4}",
                "Degree 4 is one of them, but not the only one. Compare each row with degree 2.",
            ),
            Value(
                "{1, 3, 4, 5}",
                "Degree 1 fits badly, but nothing in the table shows that a line could do better.",
            ),
            Value(
                "{2, 3, 4, 5}",
                "Degree 2 beats the only row above it, so this table cannot convict it.",
            ),
        ],
    ),
    Exercise(
        "cross_validate",
        solution=reference.cross_validate,
        explanation="Every row is predicted once, by a model that never saw it.",
        shortcuts=[
            "polylab.compare_degrees",
            "polylab.compute_held_out_errors",
            "sklearn.cross_val_predict",
            "sklearn.cross_val_score",
        ],
        hints=[
            "Loop over `np.unique(fold)`. The mask `held = fold == k` marks one fold, and `~held` "
            "the rest.",
            "Fit to `x[~held]` and `y[~held]`, and predict at `x[held]`.",
            "Collect the squared residuals of all the held-out rows, and take one mean at the end.",
        ],
        cases=[
            ([0, 1, 2, 3], [1, 2, 5, 8], 0, np.array([0, 1, 0, 1])),
            ([0, 1, 2, 3, 4], [1, 2, 5, 8, 3], 1, np.array([0, 1, 0, 1, 0])),
            (*draw_points(7, 1), 1, np.arange(7)),
            (*draw_points(23, 2), 2, np.arange(23) % 5),
            (*draw_points(41, 3), 4, np.arange(41) * 7 % 3),
        ],
        mistakes=[
            Edit(
                "x[~held], y[~held]",
                "x, y",
                "You fit to all the rows, so the held-out ones are not new to the model. That is "
                "the training error.",
            ),
            Edit(
                "x[~held], y[~held]",
                "x[held], y[held]",
                "You fit to the held-out fold. Fit to all the other rows, `~held`.",
            ),
            Edit(
                "compute_mse(y, predicted)",
                "np.sum((y - predicted) ** 2)",
                "That is the sum of the squares. Divide by the number of rows.",
            ),
            Edit(
                "compute_mse(y, predicted)",
                "compute_mse(y[held], predicted[held])",
                "Only the last fold counts. Keep the errors from every round.",
            ),
            Edit(
                "compute_mse(y, predicted)",
                "compute_mse(y[fold == 0], predicted[fold == 0])",
                "Only the first fold counts. Is `return` inside the loop?",
            ),
            Edit(
                "compute_mse(y, predicted)",
                "np.mean([np.mean((y - predicted)[fold == k] ** 2) for k in set(fold)])",
                "Nearly. You average the folds' MSEs, which gives a row in a small fold more say "
                "than a row in a large one. Take one mean over all the rows.",
            ),
            Edit(
                "compute_mse(y, predicted)",
                "np.sum((y - predicted) ** 2) / len(np.unique(fold))",
                "You divide by the number of folds. Divide by the number of rows.",
            ),
            Edit("], degree)", "], degree - 1)", "You fit one degree too few."),
            Edit(
                "compute_mse(y, predicted)",
                "sum(np.mean((y - predicted)[fold == k] ** 2) for k in set(fold))",
                "You add up the folds' MSEs. Take one mean over all the held-out rows.",
            ),
            Edit(
                "compute_mse(y, predicted)",
                "np.mean([lab.fit(x[fold != k], y[fold != k], degree).mse for k in "
                "np.unique(fold)])",
                "A fit's `.mse` is its training error. Predict the held-out rows, and score those.",
            ),
            Edit(
                "compute_mse(y, predicted)",
                "np.mean((y - predicted)[fold < fold.max()] ** 2)",
                "The last fold is left out. Loop over `np.unique(fold)`.",
            ),
            Edit(
                "compute_mse(y, predicted)",
                "np.mean(np.concatenate([y[fold != k] - lab.fit(x[fold == k], y[fold == k], "
                "degree)(x[fold != k]) for k in np.unique(fold)]) ** 2)",
                "The masks are swapped: you fit to one fold and predict the rest. Fit to the rest.",
            ),
        ],
    ),
    Exercise(
        "one_se_rule",
        stub="""
            def apply_one_se_rule(cv_mse, cv_se):
                limit = ...
                candidates = np.flatnonzero(cv_mse <= limit)  # the indices where this is true
                return candidates[0]
        """,
        solution="""
            def apply_one_se_rule(cv_mse, cv_se):
                least = np.argmin(cv_mse)
                limit = cv_mse[least] + cv_se[least]
                candidates = np.flatnonzero(cv_mse <= limit)
                return candidates[0]
        """,
        explanation="The limit is the least error plus the standard error of that same degree.",
        hints=[
            "The limit is one number, built from the degree with the least error.",
            "`np.argmin(cv_mse)` gives that degree's index.",
            "Add `cv_mse` and `cv_se` at that index.",
        ],
        cases=[
            ([9, 5, 4], [1, 0.5, 2]),
            ([9, 5, 4, 6], [6, 2, 0.5, 3]),
            ([7, 4.6, 4.3, 4, 8], [1, 0.1, 0.1, 0.4, 9]),
            ([9, 6, 4.5, 4], [1, 1, 2, 3]),
            ([2, 3, 5], [0.1, 4, 1]),
            ([30, 12, 9.5, 9, 8, 8.5], [1, 1, 1, 0.2, 2, 0.1]),
            ([30, 20, 10, 3], [3, 3, 3, 3]),
        ],
        mistakes=[
            Edit(
                " + cv_se[least]",
                "",
                "That picks the least error. The limit also allows one standard error above it.",
            ),
            Edit(
                "cv_se[least]",
                "cv_se",
                "Each degree gets its own standard error. Use that of the degree with the least "
                "error for all.",
            ),
            Edit(
                "cv_se[least]",
                "cv_se.min()",
                "You add the smallest standard error. Add that of the degree with the least error.",
            ),
            Edit(
                "cv_se[least]",
                "cv_se.mean()",
                "You add the average standard error. Add that of the degree with the least error.",
            ),
            Edit(
                "cv_mse[least] + cv_se[least]",
                "cv_mse + cv_se",
                "Every degree is within your limit. The limit is one number, from the degree with "
                "the least error.",
            ),
            Edit(
                "cv_mse[least] + cv_se[least]",
                "np.min(cv_mse + cv_se)",
                "Find the least `cv_mse` first, and only then add its standard error.",
            ),
            Edit(
                "+ cv_se",
                "- cv_se",
                "No degree can be below the least error. Add the standard error.",
            ),
            Edit(
                "cv_se[least]",
                "cv_se[cv_mse.min()]",
                "`.min()` gives the least value. To index with, you need its index, `.argmin()`.",
            ),
        ],
    ),
    Exercise(
        "paired_se",
        solution="paired_se = np.std([3 - 2, 9 - 8, 101 - 100, 7 - 2], ddof=1) / 4**0.5",
        explanation="The differences are 1, 1, 1 and 5, with standard deviation 2, and 2/√4 = 1. "
        "The row that both degrees miss badly adds no more than any other.",
        hints=[
            "Subtract row by row first. That leaves four numbers.",
            "Their standard error is their standard deviation, with `ddof=1`, over √4.",
        ],
        tolerance=0.02,
        mistakes=[
            Value(
                "2",
                "That is the mean difference, or its standard deviation. Divide the standard "
                "deviation by √n.",
            ),
            Value(
                "3**0.5 / 2",
                "Your standard deviation divides by n. Use `ddof=1`, which divides by n − 1.",
            ),
            Value(
                "23.8", "That is the standard error of one degree alone. Subtract row by row first."
            ),
            Value(
                "33.7",
                "That treats the two degrees as independent. They share their rows, so subtract "
                "row by row first.",
            ),
            Value("0.5", "You divide by n. A standard error divides by √n."),
        ],
    ),
]

QUESTIONS = [
    Question(
        "rising_training_error",
        "A table shows a higher training error at degree 6 than at degree 5. What do you conclude?",
        {
            "The degree 6 fit is not at its minimum": "It could copy the degree 5 fit. The solver "
            "stopped early or went wrong.",
            "The degree 6 fit has started to follow the noise": "Overfitting raises the error on "
            "new data. It lowers the training error.",
            "The data are too noisy for degree 6": "However noisy they are, a further weight "
            "cannot raise the least training error.",
        },
    ),
    Question(
        "underfitting",
        "Training and validation errors are about equal, and both are far above the noise floor. "
        "What would help?",
        {
            "A higher degree": "The model cannot even follow the points that it has seen. It "
            "underfits.",
            "More data": "That narrows a gap between the two errors, and there is none.",
            "A lower degree": "A stiffer curve would miss by still more.",
        },
    ),
    Question(
        "small_weight",
        "A fit has w₅ = 0.0001. Can the x⁵ term be dropped?",
        {
            "Perhaps: it depends on the range of x": "The size depends on the units of x. Compare "
            "held-out errors with and without the term.",
            "Yes, it is nearly zero": "At x = 100 it adds a million.",
            "Only if it is exactly zero": "With noise, no fitted weight is ever exactly zero, "
            "needed or not.",
        },
    ),
    Question(
        "selection_bias",
        "You try 15 degrees, and report the least of their test errors. On average that figure is:",
        {
            "Too low": "The winner won partly by luck, and its luck will not come again on new "
            "data.",
            "Fair, since no model was fitted to the test set": "The degree was fitted to it: "
            "choosing is fitting.",
            "Too high": "Taking the least of several noisy scores pushes the figure down.",
        },
    ),
    Question(
        "final_model",
        "After 10-fold cross-validation has picked a degree, which model do you keep?",
        {
            "A new fit of that degree to all the training rows": "The ten fits served only to "
            "judge the degree. More rows give a better fit.",
            "Whichever of the ten fits had the least held-out error": "It scored best because its "
            "fold was easy, and it saw only 90% of the rows.",
            "The last of the ten fits": "It has the right degree, but throws away a tenth of the "
            "rows.",
        },
    ),
    Question(
        "paired_outlier",
        "One y is badly mistyped. Why does the paired rule still find the slope?",
        {
            "Both degrees miss that row about equally": "So most of its error cancels in the row's "
            "difference, and adds little to the standard error.",
            "It leaves that row out of the comparison": "Pairing drops no row: the typo is one of "
            "the differences.",
            "It splits the rows into more folds": "The folds are the same. Only the comparison of "
            "the errors differs.",
        },
    ),
    Question(
        "line_chosen",
        "For 40 noisy points with x from 0 to 10, cross-validation picks a line. What does that "
        "show?",
        {
            "These 40 points cannot show that a curve predicts better": "The gain from a curve is "
            "smaller than the uncertainty in the scores.",
            "The true curve is a straight line": "Failing to detect a bend does not show that "
            "there is none.",
            "The line will predict well at x = 30": "It was judged only from 0 to 10.",
        },
    ),
]
