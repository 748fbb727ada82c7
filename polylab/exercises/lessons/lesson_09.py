"""Can I do it alone?"""

from polylab.exercises.declaration import Edit, Exercise, Question

TITLE = "Your own data"
EXERCISES = [
    Exercise(
        "suspects",
        solution="""
            def find_outliers(residuals):
                sigma = 1.48 * np.median(abs(residuals))
                return abs(residuals) > 4 * sigma
        """,
        explanation="A few wild residuals barely move a median, where they would inflate a "
        "standard deviation.",
        hints=[
            "Work with the sizes of the residuals, `abs(residuals)`.",
            "The limit is 4 × 1.48 × their median.",
            "Comparing an array with a number, as in `sizes > limit`, gives a mask.",
        ],
        cases=[
            ([1, -1, 30, 1, -1],),
            ([1, -1, 1, 5, -1, 1, -7],),
            ([0.2, -0.1, 0.6, -0.2],),
            ([-90, 2, -1, 3, 13, -2, 1, 2, 11, -2, 0.5, 8.5, 1],),
            ([1, -1, 4.2, 1, -1, 5.85, 1, -6, 1],),
            ([1, -1] * 15 + [-80, 9],),
        ],
        mistakes=[
            Edit(
                "1.48 * np.median(abs(residuals))",
                "residuals.std()",
                "A wild point inflates the standard deviation, and so hides itself. Use the median "
                "size.",
            ),
            Edit("np.median", "np.mean", "A wild point inflates the mean size. Use the median."),
            Edit(
                "abs(residuals) >",
                "residuals >",
                "You miss points far below the curve. Compare the residuals' sizes.",
            ),
            Edit(
                "median(abs(residuals))",
                "median(residuals)",
                "The median of the signed residuals is near 0. Take their sizes first.",
            ),
            Edit("1.48 * ", "", "The limit is too tight. Is the factor 1.48 missing?"),
            Edit("4 * ", "", "The limit is 4σ, and not σ."),
            Edit(
                " > ",
                " <= ",
                "Your mask marks the ordinary points. It should be `True` for the suspects.",
            ),
            Edit(
                "abs(residuals) > 4 * sigma",
                "np.flatnonzero(abs(residuals) > 4 * sigma)",
                "Those are the positions. Return the mask: `True` or `False` for every residual.",
            ),
            Edit(
                "abs(residuals) > 4 * sigma",
                "residuals[abs(residuals) > 4 * sigma]",
                "Those are the suspects' values. Return the mask: `True` or `False` for every "
                "residual.",
            ),
        ],
    ),
    Exercise(
        "rounding_damage",
        stub="""
            def measure_rounding_error(x, y, degree, digits):
                model = lab.fit(x, y, degree)
                rounded = [float(f"{w:.{digits}g}") for w in model.coef]
                worst_change = ...
                return worst_change
        """,
        solution="""
            def measure_rounding_error(x, y, degree, digits):
                model = lab.fit(x, y, degree)
                rounded = [float(f"{w:.{digits}g}") for w in model.coef]
                worst_change = abs(np.polynomial.polynomial.polyval(x, rounded) - model(x)).max()
                return worst_change
        """,
        explanation="If this is not far below the noise, print more digits, or measure x from "
        "nearer its middle.",
        hints=[
            "Compare two sets of predictions at `x`: from `model`, and from the `rounded` weights.",
            "`np.polynomial.polynomial.polyval(x, rounded)` gives the second.",
            "Take the largest absolute difference.",
        ],
        cases=[
            ([-9, 0, 2], [-7.7, 4.1, 6.5], 1, 1),
            ([0, 1, 2], [1.2, 4.1, 6.5], 1, 1),
            ([-3, -1, 0, 2, 5], [9.7, 1.3, 0.4, 4.9, 22.1], 2, 2),
            ([1990, 1995, 2001, 2010], [3.1, 4.7, 5.2, 9.9], 2, 4),
        ],
        mistakes=[
            Edit(
                "- model(x)",
                "- y",
                "You compare with the data, which mixes in the noise. Compare with the unrounded "
                "model.",
            ),
            Edit(".max()", ".mean()", "That is the average change. Return the largest."),
            Edit("= abs(", "= (", "A change downwards counts too. Take absolute values first."),
            Edit(
                "np.polynomial.polynomial.polyval(x, rounded)",
                "np.polyval(rounded, x)",
                "`np.polyval` reads the weights in reverse order.",
            ),
            Edit(
                "np.polynomial.polynomial.polyval(x, rounded) - model(x)",
                "rounded - model.coef",
                "That is the change in the weights. Find the change in the predictions.",
            ),
        ],
    ),
]

QUESTIONS = [
    Question(
        "unexplained_outlier",
        "One point lies far from the curve, and you can find no reason. What should you do?",
        {
            "Fit with and without it, and report both": "The reader can then see how much hangs on "
            "it.",
            "Delete it, since it raises the error": "Deleting whatever disagrees makes any model "
            "look good.",
            "Raise the degree until the curve reaches it": "That lets one doubtful point bend the "
            "whole curve.",
        },
    ),
    Question(
        "ambiguous_comma",
        "A file has 1,234 in a column, and nothing shows what the comma means. What does read_xy "
        "do?",
        {
            "It stops, and asks for decimal=": "A wrong guess would be off by a factor of 1,000, "
            "with no sign of it.",
            "It reads 1234, as the commoner meaning": "In much of the world that is 1.234, so it "
            "does not guess.",
            "It drops the row, and counts it": "Only missing values are dropped, and they are "
            "counted.",
        },
    ),
    Question(
        "high_r2",
        "Your fit has R² = 0.9999. What is left to check?",
        {
            "The residuals, for a pattern": "R² compares with a flat line, which is easy to beat "
            "when y covers a wide range.",
            "Nothing but the range of x": "A parabola scores that on the barrel, and misses by "
            "more than the noise in a regular wave.",
            "Whether a higher degree raises R²": "It can never lower it, so that shows nothing.",
        },
    ),
    Question(
        "reporting",
        "What must go with a reported equation?",
        {
            "Its units, its range of x and its uncertainty": "Without them a reader cannot use it, "
            "or know when not to.",
            "Its R², which sums up the rest": "R² says nothing of units, of range or of the error "
            "in litres.",
            "Its degree, its training MSE and all 16 digits of each weight": "Give enough that "
            "rounding does not matter. More claims nothing useful.",
        },
    ),
]
