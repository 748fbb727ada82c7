"""How sure are we?"""

import numpy as np

from polylab import reference
from polylab.exercises.declaration import (
    Case,
    Edit,
    Exercise,
    Question,
    Value,
    draw_points,
    draw_values,
)


def build_fitted_case(row_count: int, degree: int, seed: int) -> Case:
    """A design matrix with the residuals of a real fit, which some right answers rely on."""
    x, y = draw_points(row_count, seed)
    X = np.vander(x, degree + 1, increasing=True)
    return X, y - X @ np.linalg.lstsq(X, y)[0]


TITLE = "Uncertainty"
EXERCISES = [
    Exercise(
        "standard_errors",
        solution=reference.compute_standard_errors,
        explanation="The diagonal of σ̂²(XᵀX)⁻¹ holds the weights' variances, and a standard error "
        "is the root of a variance.",
        shortcuts=["polylab.fit", "numpy.polyfit", "scipy.curve_fit", "statsmodels"],
        hints=[
            "`X.shape` gives n and the number of weights, d + 1.",
            "First σ̂²: the sum of the squared residuals, over n minus the number of weights.",
            "Multiply it by `np.diag(np.linalg.inv(X.T @ X))`, and take the square root.",
        ],
        cases=[
            ([[1], [1], [1]], [-2, -1, 3]),
            (np.vander([0.0, 1, 2, 3], 2, increasing=True), [1, -1, -1, 1]),
            build_fitted_case(9, degree=2, seed=1),
            build_fitted_case(30, degree=5, seed=3),
        ],
        mistakes=[
            Edit(
                "(n - weight_count)",
                "n",
                "You divide by n, which makes σ̂ too small. Divide by n − (d + 1).",
            ),
            Edit(
                "(n - weight_count)",
                "(n - 1)",
                "n − 1 is right for one weight only. Take off one for each weight.",
            ),
            Edit(
                "(n - weight_count)",
                "(n - weight_count + 1)",
                "You take off the degree. Take off the number of weights, which is one more.",
            ),
            Edit(
                "(n - weight_count)",
                "(n - weight_count - 1)",
                "You take off one too many. The columns of X already include the constant.",
            ),
            Edit(
                "np.sqrt(noise_variance * ",
                "noise_variance * np.sqrt(",
                "σ̂² is outside the square root, where σ̂ should be.",
            ),
            Edit(
                "np.sqrt(noise_variance * ",
                "np.sqrt(noise_variance) * (",
                "The diagonal of C needs its square root too.",
            ),
            Edit("np.sqrt", "np.array", "Those are the variances. Take their square roots."),
            Edit(
                "np.diag(np.linalg.inv(X.T @ X))",
                "1 / np.diag(X.T @ X)",
                "You invert entry by entry. Invert the whole matrix first, and then take its "
                "diagonal.",
            ),
            Edit(
                "X.T @ X",
                "X @ X.T",
                "`X @ X.T` has a row and a column for each point. You need one for each weight, so "
                "the transpose goes first.",
            ),
            Edit(
                "np.linalg.inv(X.T @ X)",
                "X.T @ X",
                "XᵀX must be inverted: more data should give smaller errors.",
            ),
            Edit(
                "np.diag(np.linalg.inv(X.T @ X))",
                "np.linalg.inv(X.T @ X)",
                "That is a whole matrix. Take its diagonal, with `np.diag`.",
            ),
            Edit(
                "noise_variance * np",
                "noise_variance**0.5 * np",
                "σ̂ is under the square root, where σ̂² should be.",
            ),
        ],
    ),
    Exercise(
        "points_needed",
        solution="points_needed = 50 * (0.42 / 0.1) ** 2",
        explanation="An error 4.2 times smaller takes 4.2² ≈ 18 times the data: about 880 cars.",
        hints=[
            "Four times the points give half the standard error.",
            "The error must fall by a factor of 4.2. Square that, and multiply by 50.",
        ],
        tolerance=0.025,
        mistakes=[
            Value("50 * 4.2", "The error falls as 1/√n, not as 1/n."),
            Value("50 * 4.2**0.5", "You took a square root where you should square."),
            Value("50 * 4.2**2 - 50", "That is how many more. Give the total."),
            Value("4.2**2", "That is the factor. Multiply it by the 50 cars."),
        ],
    ),
    Exercise(
        "coverage",
        stub="""
            def compute_coverage(low, high, true_y):
                inside = (low <= true_y) | (true_y <= high)
                return inside.mean(axis=0)
        """,
        solution="""
            def compute_coverage(low, high, true_y):
                inside = (low <= true_y) & (true_y <= high)
                return inside.mean(axis=0)
        """,
        explanation="Every number is above the bottom of a band or below its top. A check that "
        "cannot fail tells you nothing.",
        hints=[
            "Try low = 0, high = 1 and a truth of 5 by hand.",
            "`|` means or, and `&` means and.",
        ],
        cases=[
            ([[0], [6]], [[4], [8]], [3]),
            ([[0, 0], [2, 2], [-5, 4]], [[3, 3], [4, 4], [0, 9]], [1, 2.5]),
            (
                draw_values(40, 1).reshape(8, 5) - 1,
                draw_values(40, 1).reshape(8, 5) + 1,
                draw_values(5, 2),
            ),
        ],
        mistakes=[
            Edit(
                "&", "|", "It still reports 100% for every band. Both conditions must hold at once."
            ),
            Edit(
                "axis=0",
                "axis=1",
                "That gives a share for each sample. Average over the samples, down the columns.",
            ),
            Edit("axis=0", "", "That is one share for everything. Keep one for each x."),
            Edit(" & (true_y <= high)", "", "Only the bottom of the band is checked."),
        ],
    ),
    Exercise(
        "weighted_mean",
        solution="weighted_mean = (10 / 1**2 + 20 / 2**2) / (1 / 1**2 + 1 / 2**2)",
        explanation="The readings count 1 and 1/4, so the answer is (10 + 5)/1.25 = 12.",
        hints=[
            "Each reading counts in proportion to 1/σ².",
            "The best constant is Σ(y/σ²) divided by Σ(1/σ²).",
        ],
        tolerance=0.01,
        mistakes=[
            Value("15", "That treats both readings alike, or forgets to divide by Σ(1/σ²)."),
            Value(
                "40 / 3",
                "You weight by 1/σ. The residuals are divided by σ and then squared, so it is "
                "1/σ².",
            ),
            Value("18", "You trust the noisier reading more. Weight by 1/σ², not σ²."),
            Value("10", "The noisier reading still tells you something. Give it a smaller say."),
        ],
    ),
]

QUESTIONS = [
    Question(
        "confidence_level",
        "What does 95% mean in a 95% confidence band?",
        {
            "95% of samples give a band that holds the truth at a given x": "It is a promise about "
            "the method, at one x at a time, if the assumptions hold.",
            "95% of the points lie inside it": "That is nearer to the prediction band. The "
            "confidence band is for the curve.",
            "95% of samples give a band that holds the truth at every x at once": "Holding at "
            "every x at once is harder, and happens less often.",
        },
    ),
    Question(
        "many_points",
        "With a million points and the right degree, what do the two 95% bands look like?",
        {
            "Confidence is very thin, and prediction is about ±2σ": "The curve is pinned down, and "
            "each new point still has its noise.",
            "Both are very thin, since the curve is known so well": "No amount of data quietens "
            "the next measurement.",
            "Both are about ±2σ": "The uncertainty in the curve shrinks as 1/√n.",
        },
    ),
    Question(
        "wrong_degree",
        "You fit a line to data that bend, and collect more and more points. What happens to the "
        "confidence band's coverage?",
        {
            "It gets worse": "The band closes in on the wrong curve. It measures variance, and "
            "knows nothing of bias.",
            "It rises to 95%": "That needs a model that can match the truth.",
            "It stays the same": "The bias stays, while the band that might have hidden it "
            "shrinks.",
        },
    ),
    Question(
        "uneven_noise",
        "The residuals fan out as x grows. What is most in doubt?",
        {
            "The widths of the bands": "They assume one σ, so they are too wide where it is quiet "
            "and too narrow where it is noisy.",
            "The degree": "Too low a degree leaves a bend in the residuals, not a fan.",
            "Whether the fit is right on average": "Uneven noise adds no bias. It only makes an "
            "unweighted fit less precise.",
        },
    ),
    Question(
        "robust_covariance",
        "The noise is uneven, and its pattern is unknown. What repairs the confidence band?",
        {
            'Fitting with cov_type="HC3"': "It estimates each point's variance from that point's "
            "own residual.",
            "Collecting more points": "The band narrows, but still assumes one σ for every x.",
            "Fitting a higher degree": "That changes the curve, and the fault is in the noise "
            "model.",
        },
    ),
    Question(
        "collinear_terms",
        "In a quadratic fit, the intervals for w₁ and for w₂ both include 0. What follows?",
        {
            "Either term might be spared, but perhaps not both": "Their columns are alike, so each "
            "can stand in for the other.",
            "There is no evidence that y depends on x in any way": "The stopping distances show "
            "this very pattern, and plainly depend on speed.",
            "Both terms can be dropped together": "An interval that includes 0 also includes much "
            "else.",
        },
    ),
]
