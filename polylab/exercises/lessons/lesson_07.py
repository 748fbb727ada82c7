"""Can a flexible model behave?"""

import numpy as np

from polylab import reference
from polylab.exercises.declaration import Edit, Exercise, Question, Value, draw_points, draw_values

TITLE = "Regularisation"
EXERCISES = [
    Exercise(
        "bias_and_variance",
        solution=reference.compute_bias_and_variance,
        explanation="Bias compares the average fit with the truth. Variance compares each fit with "
        "the average.",
        hints=[
            "Start with the average fit: one number for each column.",
            "Bias² is the MSE between the average fit and `true_y`.",
            "The variance is the mean of `(predictions - average) ** 2`. NumPy subtracts `average` "
            "from every row.",
        ],
        cases=[
            ([[1, 4], [3, 10]], [3, 9]),
            ([[1], [2], [6]], [5]),
            (draw_values(9, 1).reshape(3, 3), draw_values(3, 2)),
            (draw_values(35, 3).reshape(7, 5), draw_values(5, 4)),
        ],
        mistakes=[
            Edit(
                "axis=0",
                "axis=1",
                "You average along each row. The average fit runs down the columns, over the "
                "samples: `axis=0`.",
            ),
            Edit(
                "mean(axis=0)",
                "mean()",
                "You average everything into one number. The average fit has a value at each x: "
                "use `axis=0`.",
            ),
            Edit(
                "(average - true_y) ** 2)",
                "average - true_y) ** 2",
                "Biases above and below cancel. Square at each x, and then average.",
            ),
            Edit("(average - true_y) ** 2", "average - true_y", "The bias has not been squared."),
            Edit(
                "average - true_y",
                "predictions - true_y",
                "Your first number compares every fit with the truth, so it includes the variance. "
                "Use the average fit.",
            ),
            Edit(
                "predictions - average",
                "predictions - true_y",
                "Your variance is measured from the truth. Measure it from the average fit.",
            ),
            Edit(
                "np.mean((predictions - average) ** 2)",
                "predictions.var()",
                "That variance includes the curve's own rise and fall. Take it at each x, and then "
                "average.",
            ),
            Edit(
                "np.mean((predictions - average) ** 2)",
                "predictions.std(axis=0).mean()",
                "That is a standard deviation. The variance is its square.",
            ),
            Edit(
                "np.mean((predictions - average) ** 2)",
                "predictions.var(axis=0, ddof=1).mean()",
                "You divide by one less than the number of samples. Use a plain mean, so that the "
                "parts add up exactly.",
            ),
        ],
    ),
    Exercise(
        "expected_error",
        solution="expected_error = 2**2 + 2**2 * 5 / 20",
        explanation="No bias, a variance of 4 × 5/20 = 1, and noise of 4.",
        hints=[
            "Add three parts. The degree is high enough, so one of them is 0.",
            "The variance is σ²(d + 1)/n, and the noise is σ².",
        ],
        tolerance=0.01,
        mistakes=[
            Value("1", "That is the variance alone. New measurements bring their own noise."),
            Value("4", "That is the noise alone. The fit has variance too."),
            Value("4.8", "A fit of degree 4 has five weights."),
            Value(
                "4.6",
                "You count the truth's three weights. It is the fit's five that pick up noise.",
            ),
            Value("2.5", "You used σ where σ² is needed."),
            Value(
                "3",
                "That is the expected training error. On new measurements the variance is added.",
            ),
        ],
    ),
    Exercise(
        "shrunk_slope",
        solution="shrunk_slope = 3 * 20 / (20 + 10)",
        explanation="The equation is (n + λ)θ₁ = Σzy. With no penalty Σzy = 20 × 3, so θ₁ = 60/30.",
        hints=[
            "Standardised z has Σz = 0 and Σz² = n, so the two equations come apart.",
            "The slope's equation is (n + λ)θ₁ = Σzy. What must Σzy be, if λ = 0 gives 3?",
        ],
        tolerance=0.01,
        mistakes=[
            Value("3 / 11", "λ is added to Σz² = n = 20, and not to 1."),
            Value("1", "That is how much the slope shrinks by. What is left?"),
            Value("2 / 3", "That is the factor. Multiply the slope by it."),
            Value("1.5", "The slope is multiplied by n/(n + λ), which here is not a half."),
        ],
    ),
    Exercise(
        "ridge_weights",
        stub="""
            def solve_ridge(Z, y, penalty):
                D = np.eye(Z.shape[1])
                return np.linalg.solve(Z.T @ Z + penalty * D, Z.T @ y)
        """,
        solution=reference.solve_ridge,
        explanation="With the constant left free, adding 273 to every y lifts the curve by 273 and "
        "changes nothing else.",
        shortcuts=["polylab.fit", "sklearn.Ridge", "sklearn.ridge_regression"],
        hints=[
            "Which weight should take up a shift in y? What stops it from doing so?",
            "`np.eye` has a 1 for every weight, the constant included.",
            "Set the top left entry of `D` to 0.",
        ],
        cases=[
            ([[1, -1], [1, 1]], [100, 104], 2),
            (np.vander([-1.0, 0, 2], 3, increasing=True), [3, 1, 4], 0.5),
            (draw_values(9, 1)[:, None] ** range(4), draw_points(9, 2)[1], 0),
            (draw_values(4, 3)[:, None] ** range(7), draw_points(4, 4)[1], 3),
        ],
        mistakes=[
            Edit(
                "\n    D[0, 0] = 0",
                "",
                "The constant is still penalised, which drags the whole curve towards 0.",
            ),
            Edit(
                "D[0, 0]",
                "D[-1, -1]",
                "You freed the highest power. The constant is the first weight.",
            ),
            Edit("penalty * D", "0 * D", "Now nothing is penalised. Free the constant only."),
            Edit(
                "penalty * D",
                "penalty * len(y) * D",
                "The penalty is added to the sum of squares, so it needs no factor of n.",
            ),
        ],
    ),
    Exercise(
        "matching_steps",
        solution="matching_steps = 50 / (2 * 0.01 * 5)",
        explanation="k = n/(2ηλ) = 500. A stronger penalty is like stopping sooner.",
        hints=["Start from λ ≈ n/(2ηk), and solve for k.", "k ≈ n/(2ηλ)."],
        tolerance=0.02,
        mistakes=[
            Value("1000", "The factor of 2 is missing."),
            Value(
                "10",
                "n is missing. The penalty is added to a sum over the points, and the loss is a "
                "mean.",
            ),
            Value("12_500", "You multiply by λ. A stronger penalty means fewer steps."),
        ],
    ),
]

QUESTIONS = [
    Question(
        "more_points",
        "You collect ten times as many points over the same range, and keep the degree. Which part "
        "of the error falls most?",
        {
            "The variance": "It goes as σ²(d + 1)/n.",
            "The bias": "A line stays a line, however many points it is given.",
            "The noise": "Each new measurement is as noisy as before.",
        },
    ),
    Question(
        "real_bias",
        "Why can you not measure the bias of a fit to real data as we did here?",
        {
            "It needs the true curve, and many samples": "Real data give one sample and no truth. "
            "Cross-validation estimates only the total error.",
            "Real fits have no bias": "They nearly always have some, since the truth is seldom a "
            "polynomial.",
            "It needs a test set as large as the training set": "A test set gives the sum of the "
            "three parts, and cannot separate them.",
        },
    ),
    Question(
        "large_penalty",
        "What does a ridge fit become as λ grows without limit?",
        {
            "A flat line at the mean of y": "Every weight but the constant is pressed to 0. The "
            "high powers give way last, since their columns are so large.",
            "A flat line at y = 0": "That would happen if the constant were penalised too.",
            "The least-squares straight line": "The slope is penalised along with the higher "
            "powers.",
        },
    ),
    Question(
        "training_penalty",
        "Which λ gives the least training error?",
        {
            "0": "Least squares is the best on the training set by definition. So λ must be chosen "
            "on held-out rows.",
            "The one that cross-validation picks": "That gives up some training error to do better "
            "on new points.",
            "It depends on the noise": "The best λ for new points does. The training error only "
            "rises with λ.",
        },
    ),
    Question(
        "minimum_norm",
        "With more weights than points, why does the basis change the fitted curve?",
        {
            "It decides which exact fit counts as smallest": "The data no longer settle it, so the "
            "tie-break does.",
            "It decides how much rounding spoils the fit": "It would happen in exact arithmetic "
            "too.",
            "It decides whether a curve can hit every point": "All of them can. They differ in "
            "what they do in between.",
        },
    ),
]
