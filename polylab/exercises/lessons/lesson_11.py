"""Is that term real, and is that point?"""

import numpy as np

from polylab import reference
from polylab.exercises.declaration import Edit, Exercise, Question, Value, draw_values

TITLE = "Tests and calibration"
EXERCISES = [
    Exercise(
        "f_statistic",
        solution=reference.compute_f_statistic,
        explanation="If the added weights are truly 0, the top and the bottom both estimate σ², "
        "and F is near 1.",
        hints=[
            "The top is the drop in the sum of squares, for each added weight.",
            "The bottom is σ̂² of the full fit: its sum of squares over its degrees of freedom.",
        ],
        cases=[(50, 20, 2, 5), (13, 12, 1, 8), (7.5, 0.3, 3, 20)],
        mistakes=[
            Edit(
                "(reduced_sum - full_sum)",
                "(full_sum - reduced_sum)",
                "F is never negative. The reduced fit has the larger sum, so it goes first.",
            ),
            Edit(" / added_count", "", "Divide the drop by the number of added weights."),
            Edit(
                "full_sum / dof",
                "reduced_sum / dof",
                "Estimate the noise from the full fit. The reduced fit's sum may hold real signal.",
            ),
            Edit("full_sum / dof", "full_sum", "Divide the full fit's sum by `dof` to get σ̂²."),
            Edit(
                "(reduced_sum - full_sum)",
                "reduced_sum",
                "The top needs the drop from one sum to the other.",
            ),
            Edit(
                "gain_per_weight / noise_variance",
                "gain_per_weight / full_sum / dof",
                "`/ full_sum / dof` divides by both. Put brackets around `full_sum / dof`.",
            ),
            Edit(
                "gain_per_weight / noise_variance",
                "noise_variance / gain_per_weight",
                "The ratio is upside down. The drop goes on top.",
            ),
        ],
    ),
    Exercise(
        "false_alarm_probability",
        stub="false_alarm_probability = ...  # between 0 and 1",
        solution="false_alarm_probability = 1 - 0.95**12",
        explanation="All twelve stay quiet with probability 0.95¹² = 0.54, so there is a false "
        "alarm 46% of the time.",
        hints=[
            "Start with the chance that none of them raises an alarm.",
            "Independent chances multiply. Each test stays quiet with probability 0.95.",
        ],
        tolerance=0.012,
        mistakes=[
            Value("0.05", "That is the chance for one test. There are twelve chances."),
            Value(
                "12 * 0.05",
                "That is the average number of alarms. It counts a sample with two of them twice.",
            ),
            Value("0.95**12", "That is the chance of no alarm. Subtract it from 1."),
            Value("100 * (1 - 0.95**12)", "That is a percentage. Divide it by 100."),
        ],
    ),
    Exercise(
        "error_bar_factor",
        solution="error_bar_factor = (90 / 10) ** 0.5",
        explanation="χ² should be near 12 − 2 = 10. It is 9 times that, and it falls with the "
        "square of the error bars, so they would have to be 3 times as long.",
        hints=[
            "A line has two weights. How many degrees of freedom does that leave?",
            "Doubling every σ divides χ² by 4.",
        ],
        tolerance=0.01,
        mistakes=[
            Value("9", "That is the factor for χ². The error bars enter it squared."),
            Value("7.5**0.5", "Aim for the degrees of freedom, n − 2, and not for n."),
            Value("(90 / 11) ** 0.5", "A line has two weights, so take 2 from the 12 points."),
            Value("1 / 3", "χ² is too large, so the error bars must grow."),
        ],
    ),
    Exercise(
        "leverage",
        stub="""
            def compute_leverage(X):
                Q, _ = np.linalg.qr(X)
                return np.diag(Q.T @ Q)
        """,
        solution=reference.compute_leverage,
        explanation="QᵀQ is the identity, and the hat matrix is QQᵀ. Its diagonal holds the "
        "squared length of each row of Q, so the n × n matrix need not be formed.",
        shortcuts=["polylab.fit", "statsmodels"],
        hints=[
            "There should be one leverage for each row. What shape is `Q.T @ Q`?",
            "Entry i of the diagonal of QQᵀ is row i of Q, dotted with itself.",
        ],
        cases=[
            ([[1], [1], [1], [1]],),
            ([[1, 0], [1, 1], [1, 5]],),
            (np.vander(draw_values(9, 1), 4, increasing=True),),
        ],
        mistakes=[
            Edit(
                "axis=1",
                "axis=0",
                "That is the squared length of each column of Q, which is 1. You need each row's.",
            ),
            Edit("np.sum(Q**2, axis=1)", "Q @ Q.T", "That is all of H. Return its diagonal."),
            Edit(
                "np.sum(Q**2, axis=1)",
                "np.linalg.norm(Q, axis=1)",
                "Those are the lengths of the rows. Square them.",
            ),
            Edit("np.sum", "np.mean", "Add the squares along each row. Do not average them."),
        ],
    ),
    Exercise(
        "huber_weights",
        solution=reference.compute_huber_weights,
        explanation="Weight times residual is then never larger in size than the threshold, so a "
        "wild y pulls no harder than one at the threshold.",
        shortcuts=["statsmodels"],
        hints=[
            "Beyond the threshold the slope is ±2c. Set that equal to 2gr: g = c/|r|.",
            "Divide the threshold by the larger of that size and the threshold. `np.maximum` "
            "compares entry by entry, and this way you never divide by 0.",
        ],
        cases=[([1, 4, -8], 2), ([-0.5, 3, -3, 30], 3), (draw_values(9, 2), 0.7)],
        mistakes=[
            Edit(
                "np.abs(residuals)",
                "residuals",
                "Large negative residuals keep their full weight. Use their sizes.",
            ),
            Edit(
                "np.maximum(np.abs(residuals), threshold)",
                "np.abs(residuals)",
                "Small residuals get weights above 1. Within the threshold, the weight is 1.",
            ),
            Edit(
                "threshold / np.maximum(np.abs(residuals), threshold)",
                "1.0 * (np.abs(residuals) <= threshold)",
                "That drops the far rows. Huber keeps them, with the weight threshold / |r|.",
            ),
            Edit(
                "threshold / np.maximum(np.abs(residuals), threshold)",
                "np.minimum(1, threshold / residuals)",
                "Negative residuals get negative weights. Divide by the residual's size.",
            ),
            Edit(
                "np.maximum",
                "np.minimum",
                "It is the large residuals that lose weight, and no weight is above 1.",
            ),
            Edit(
                "threshold / np.maximum(np.abs(residuals), threshold)",
                "np.minimum(1, threshold / residuals**2)",
                "Divide by the residual's size, and not by its square.",
            ),
        ],
    ),
    Exercise(
        "calibration_error",
        solution="calibration_error = (0.03**2 + 0.04**2) ** 0.5 / 0.25",
        explanation="The two doubts make √(0.03² + 0.04²) = 0.05 in y. Dividing by the slope's "
        "size turns that into 0.2 in x.",
        hints=[
            "The two errors are independent, so their variances add.",
            "An error in y, divided by the size of the slope, is an error in x.",
        ],
        tolerance=0.01,
        mistakes=[
            Value("0.05", "That is the error in y. Use the slope to turn it into an error in x."),
            Value("0.05 * 0.25", "Divide by the slope: a flatter curve makes x less certain."),
            Value("0.07 / 0.25", "Add the variances, and not the standard deviations."),
            Value("0.04 / 0.25", "That is the new reading's noise alone. The curve is unsure too."),
            Value("0.03 / 0.25", "That is the curve's error alone. The new reading is noisy too."),
            Value("-0.2", "A standard error is never negative. Divide by the slope's size."),
        ],
    ),
]

QUESTIONS = [
    Question(
        "pvalue_meaning",
        "A term, named before the data were seen, has p = 0.03. What does that mean?",
        {
            "If its weight were 0, 3% of samples would give so large a t": "A p-value is computed "
            "by supposing the null hypothesis, and the model's other assumptions.",
            "There is a 3% chance that its true weight is 0, given these data": "That reverses "
            "the condition. A probability for the hypothesis needs a prior, as in lesson 12.",
            "The term explains 97% of the variation in y": "A p-value says nothing of size. With "
            "enough rows, a trivial term has a tiny one.",
        },
    ),
    Question(
        "test_after_choosing",
        "You try ten terms, keep the one that fits best, and find p = 0.02 for it. What should "
        "you conclude?",
        {
            "Little, until it is tested on new data": "The best of ten useless terms often does "
            "this well. Bonferroni's correction makes it 0.2.",
            "It is real, since 0.02 is below 0.05": "That promise holds for one test, chosen "
            "before seeing the data.",
            "It is real, since it beat nine others": "One of the ten had to come first.",
        },
    ),
    Question(
        "large_chi2",
        "A fit has R² = 0.999, and χ² = 98 on 28 degrees of freedom. What follows?",
        {
            "The curve or the error bars are probably wrong": "χ² should be about 28 ± 7.5. It "
            "cannot say which of the two is at fault, so look at the residuals.",
            "The fit is good, since R² is so near 1": "R² compares the misses with the spread of "
            "y. χ² compares them with the precision of the measurements.",
            "The error bars are too long": "That would make χ² too small.",
        },
    ),
    Question(
        "aic_and_bic",
        "With 1,000 rows, AIC and BIC choose different degrees. Which chose the higher one?",
        {
            "AIC": "It charges 2 for each weight, where BIC charges ln 1000 = 6.9.",
            "BIC": "It charges more for each weight once there are 8 rows or more.",
            "It could be either": "They score the fit alike, and differ only in the price of a "
            "weight.",
        },
    ),
    Question(
        "huber_limit",
        "Which mistake is a Huber fit least able to resist?",
        {
            "One mistyped x, far from the other rows": "The loss caps the pull of a large "
            "residual, and not that of leverage. From far away, one row still steers the curve.",
            "One y that is 10 times too large, at a central x": "Its residual is large, so its "
            "pull is capped.",
            "One y that is 1,000 times too large, at a central x": "Beyond the threshold, the "
            "pull no longer grows with the residual.",
        },
    ),
    Question(
        "flat_calibration",
        "Where on a calibration curve is x read least precisely, for the same noise in y?",
        {
            "Where the curve is flattest": "The error in x is the error in y, over the slope.",
            "Where the curve is steepest": "There a large change in y is a small change in x.",
            "It is the same everywhere": "That needs a constant slope, and a band of even width.",
        },
    ),
]
