"""Why did both methods struggle?"""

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

TITLE = "Conditioning"
EXERCISES = [
    Exercise(
        "digits_left",
        solution="digits_left = 16 - np.log10(400 / 4e-9)",
        explanation="κ = 400 / (4 × 10⁻⁹) = 10¹¹, which costs about 11 of the 16 digits.",
        hints=[
            "κ is the largest eigenvalue over the smallest.",
            "If κ = 10ᵏ, about k of the 16 digits are lost.",
        ],
        tolerance=0.02,
        mistakes=[
            Value("11", "That is how many are lost. How many of the 16 are left?"),
            Value(
                "16 - np.log(1e11)", "`np.log` is the natural logarithm. Digits need `np.log10`."
            ),
            Value("1e11", "That is κ. Each factor of 10 in it costs one digit."),
            Value(
                "10.5",
                "You took the square root of κ. That is for QR; the normal equation pays in full.",
            ),
            Value(
                "16 + np.log10(4e-9)",
                "You used the smallest eigenvalue alone. What counts is the ratio of the two.",
            ),
        ],
    ),
    Exercise(
        "qr_weights",
        stub="""
            def solve_qr(X, y):
                Q, R = np.linalg.qr(X)
                return ...
        """,
        solution=reference.solve_qr,
        explanation="The normal equation becomes RᵀRw = RᵀQᵀy. Cancelling Rᵀ leaves Rw = Qᵀy.",
        shortcuts=[*FIT_SHORTCUTS, "polylab.solve_normal_equation"],
        hints=[
            "Put X = QR into XᵀXw = Xᵀy. The transpose of QR is RᵀQᵀ.",
            "QᵀQ drops out, which leaves RᵀRw = RᵀQᵀy. R is square, so Rᵀ can be cancelled.",
            "Solve Rw = Qᵀy with `np.linalg.solve`.",
        ],
        cases=[
            ([[1, 0], [1, 1], [1, 2]], [1, 3, 2]),
            ([[1], [-2], [3]], [1, 3, 2]),
            (draw_values(40, 1).reshape(10, 4), draw_values(10, 2)),
            # Columns so alike that forming XᵀX loses the answer.
            (draw_values(20, 3, centre=30)[:, None] ** range(5), draw_values(20, 4)),
        ],
        tolerance=1e-4,
        mistakes=[
            Edit(
                "R, Q.T @ y",
                "R.T, Q.T @ y",
                "You solve with Rᵀ. After cancelling, R is what is left.",
            ),
            Edit(
                "np.linalg.solve(R, Q.T @ y)",
                "Q.T @ y",
                "Those are the weights of Q's columns. One more step gives those of X's.",
            ),
            Edit(
                "np.linalg.solve(R, Q.T @ y)",
                "R @ Q.T @ y",
                "You multiply by R. It is on the other side of the equation, so solve for w.",
            ),
            Edit("R, Q.T @ y", "R, X.T @ y", "The right-hand side is Qᵀy, not Xᵀy."),
            Edit(
                "R, Q.T @ y",
                "X.T @ X, X.T @ y",
                "Right on easy inputs, but that is still the normal equation, and it loses its "
                "digits on a hard one. Use Q and R, and cancel Rᵀ.",
            ),
        ],
    ),
    Exercise(
        "chebyshev_design",
        solution=reference.build_chebyshev_matrix,
        explanation="Each column comes from the two before it.",
        shortcuts=["numpy.chebvander", "numpy.chebval", "scipy.chebyt"],
        hints=[
            "Keep a list of columns, starting with the ones and `t`.",
            "The last two columns of a list are `columns[-1]` and `columns[-2]`.",
            "Append `2 * t * columns[-1] - columns[-2]` until there are enough. Stack the first "
            "`degree + 1`.",
        ],
        cases=[
            ([0.5, 1], 2),
            ([-1, 0, 0.3], 1),
            ([-0.5, 0.2], 0),
            ([-1, -0.4, 0.1, 0.9], 3),
            (draw_values(15, 1, centre=0, spread=1), 8),
        ],
        mistakes=[
            Edit("2 * t *", "t *", "The factor of 2 in the recurrence is missing."),
            Edit(
                "- columns[-2]", "+ columns[-2]", "The column before last is subtracted, not added."
            ),
            Edit(
                "columns[-1] - columns[-2]",
                "columns[-2] - columns[-1]",
                "The two earlier columns are swapped. 2t multiplies the latest one.",
            ),
            Edit(
                "columns[: degree + 1]",
                "columns",
                "Right, except at degree 0, which has only the column of ones.",
            ),
            Edit(
                ": degree + 1", ":degree", "You are one degree short. There are degree + 1 columns."
            ),
            Edit(
                "np.column_stack",
                "np.array",
                "Your matrix is transposed. It should have a row for each point.",
            ),
        ],
    ),
    Exercise(
        "heavy_ball",
        solution=reference.take_momentum_step,
        explanation="The velocity is updated first, and the weights then move by the new velocity.",
        hints=[
            "There are two updates, and their order matters.",
            "Find the new velocity first, and add it to `theta`. Return both, the weights first.",
        ],
        cases=[
            ([1], [2], [10], 0.3, 0.25),
            ([1, -2], [0, 0], [4, -1], 0.1, 0.9),
            (draw_values(4, 1), draw_values(4, 2), draw_values(4, 3), 0.2, 0.0),
            (draw_values(3, 4), draw_points(3, 5)[1], draw_values(3, 6), 0.05, 0.7),
        ],
        mistakes=[
            Edit(
                "theta + new_velocity",
                "theta + velocity",
                "The weights move by the old velocity. Update the velocity first.",
            ),
            Edit(
                "theta + new",
                "theta - new",
                "The velocity already points downhill. Add it to the weights.",
            ),
            Edit("- rate", "+ rate", "The gradient points uphill. Subtract it from the velocity."),
            Edit("beta * velocity", "velocity", "β is never used, so the ball has no friction."),
            Edit(
                "rate * slope",
                "(1 - beta) * rate * slope",
                "Some libraries put a factor 1 − β on the gradient. The heavy ball has none.",
            ),
            Edit(
                "theta + new_velocity",
                "theta + rate * new_velocity",
                "The rate is already inside the velocity. Do not apply it twice.",
            ),
            Edit(
                ", new_velocity", ", velocity", "You return the old velocity. Return the new one."
            ),
        ],
    ),
    Exercise(
        "tuned_steps",
        solution="tuned_steps = 70_000 / 100",
        explanation="κ becomes √κ = 100, which is 100 times smaller: about 700 steps.",
        hints=[
            "Plain descent's steps go with κ. What do tuned momentum's go with?",
            "Going from 10,000 to its square root divides by 100.",
        ],
        tolerance=0.1,
        mistakes=[
            Value("70_000**0.5", "It is κ that gets the square root, and not the number of steps."),
            Value("100", "That is √κ. Plain descent took 7 steps for each unit of κ."),
            Value("99 / 101", "That is the factor for one step. How many steps does it take?"),
            Value("7", "You divided by κ. Momentum gains a factor of √κ."),
        ],
    ),
]

QUESTIONS = [
    Question(
        "condition_number",
        "Which of these changes the condition number of XᵀX?",
        {
            "Adding 1,000 to every x": "It makes the columns more alike.",
            "Adding more noise to y": "y does not appear in XᵀX.",
            "Listing every row twice": "Every eigenvalue doubles, and their ratio stays the same.",
        },
    ),
    Question(
        "column_scale",
        "You multiply one column of X by a million. What suffers?",
        {
            "Gradient descent, but hardly the normal equation": "One rate must serve all the "
            "weights, while floats round each number relative to its own size.",
            "The normal equation, but hardly gradient descent": "It is the other way round. Lost "
            "digits follow κ with the columns scaled, which is unchanged.",
            "The best curve": "That column's weight shrinks a million-fold, and the curve is the "
            "same.",
        },
    ),
    Question(
        "qr_digits",
        "With its columns scaled, XᵀX has κ = 10¹². About how many digits should QR keep?",
        {
            "10": "QR usually pays for √κ = 10⁶, which is 6 of the 16 digits.",
            "4": "That is what the normal equation keeps.",
            "16": "QR halves the loss. It cannot make nearly equal columns different.",
        },
    ),
    Question(
        "chebyshev_basis",
        "In exact arithmetic, how does a degree 8 fit in the Chebyshev basis differ from one in "
        "raw powers?",
        {
            "It has other weights, and the same curve": "Both bases make exactly the polynomials "
            "of degree up to 8.",
            "It is smoother, and overfits less": "It is the same curve. Conditioning is about "
            "computing a fit, not about whether it is wise.",
            "It has other weights, and a lower training error": "Only if rounding has spoiled the "
            "other one.",
        },
    ),
    Question(
        "momentum",
        "The contours are nearly round, with κ = 4. What does momentum 0.9 do?",
        {
            "It slows the descent": "The error then shrinks by about √0.9 = 0.95 a step at best, "
            "and plain descent manages 0.6.",
            "It halves the number of steps": "Tuned momentum, β = 1/9, would. At 0.9 the ball "
            "swings to and fro.",
            "It makes the descent diverge": "Momentum raises the stable limit. It converges, but "
            "late.",
        },
    ),
    Question(
        "mini_batches",
        "With mini-batches and a fixed rate, the loss stops improving a little above its least "
        "value. What helps?",
        {
            "A smaller rate or larger batches": "Both reduce the jitter that each batch's own "
            "noise causes.",
            "More steps, with the same rate and batches": "The jitter does not die down while the "
            "rate stays the same.",
            "A larger rate or smaller batches": "That magnifies each batch's noise.",
        },
    ),
]
