"""Can we walk there?"""

from polylab import reference
from polylab.exercises.declaration import Edit, Exercise, Question, Value, draw_points, draw_values

TITLE = "Gradient descent"
EXERCISES = [
    Exercise(
        "one_step",
        solution="one_step = 5 - 0.25 * 2 * (5 - 3)",
        explanation="The slope at 5 is 2(5 − 3) = 4, so the step is 0.25 × 4 = 1, downhill towards "
        "3.",
        hints=[
            "The slope of (w − 3)² is 2(w − 3). What is it at w = 5?",
            "Subtract the rate times that slope from 5.",
        ],
        mistakes=[
            Value("6", "You went uphill. Subtract the rate times the slope."),
            Value("4.5", "The slope of (w − 3)² is 2(w − 3). The factor of 2 is missing."),
            Value(
                "1", "That is the size of the step (or a step with no rate). Where does w end up?"
            ),
            Value("3", "That is the minimum. One step at this rate does not get there."),
        ],
    ),
    Exercise(
        "gradient",
        solution=reference.compute_gradient,
        explanation="Entry k of `X.T @ residuals` is Σ rᵢxᵢᵏ, and the chain rule supplies the "
        "−2/n.",
        shortcuts=["polylab.gradient_descent"],
        hints=[
            "The result has one entry for each weight, so the degree is `len(coef) - 1`.",
            "First find the residuals: y minus the predictions that `coef` makes.",
            "Entry k is `-2 * np.mean(residuals * x**k)`. With the design matrix X, one `@` gives "
            "all of them.",
        ],
        cases=[
            ([1, 1], [0, 1, 2], [1, 3, 7]),
            ([2], [-1, 0, 1, 3], [1, 3, 7, 0]),
            ([1, -2, 3], [-2, 1, 3], [0, 4, -1]),
            ([0.5, 2], [-3], [1]),
            (draw_values(4, 1), *draw_points(11, 2)),
            (draw_values(8, 3), *draw_points(30, 4)),
        ],
        mistakes=[
            Edit(
                "-2 /",
                "2 /",
                "The sign is flipped. With r = y − ŷ, the chain rule brings a minus sign.",
            ),
            Edit(
                "-2 /",
                "-1 /",
                "The factor of 2 is missing. It comes from differentiating the square.",
            ),
            Edit("-2 /", "1 /", "Both the minus sign and the factor of 2 are missing."),
            Edit(
                "-2 / len(x)",
                "-2",
                "That is the gradient of the sum of squares. The loss is a mean, so divide by n.",
            ),
            Edit(
                "-2 / len(x)",
                "2",
                "Two things: the sign is flipped, and you have a sum for a mean. The factor is "
                "−2/n.",
            ),
            Edit(
                "/ len(x)",
                "/ len(coef)",
                "You divide by the number of weights. n is the number of points.",
            ),
            Edit(
                "@ residuals",
                "@ residuals**2",
                "The residuals should not be squared here. The derivative of r² is 2r.",
            ),
            Edit(
                "-2 / len(x) * X.T @ residuals",
                "(-2 / len(x) * X.T @ residuals)[::-1]",
                "The entries are in reverse order. The one for w₀ comes first.",
            ),
            Edit(
                "X @ coef",
                "X @ coef[::-1]",
                "Your predictions read the weights in reverse order. `coef[0]` is the constant.",
            ),
            Edit(
                "X.T @ residuals",
                "X.T[:-1] @ residuals",
                "You are one degree short. There is an entry for every weight.",
            ),
            Edit(
                "X.T @ residuals",
                "np.sum(X.T @ residuals)",
                "You have added the entries together. Keep one for each weight.",
            ),
            Edit(
                "X.T @ residuals",
                "np.ones(len(coef)) * residuals.sum()",
                "Every entry is the same. Entry k needs its factor xᵏ inside the sum.",
            ),
            Edit(
                "X.T @ residuals",
                "np.array([k * x ** max(k - 1, 0) for k in range(len(coef))]) @ residuals",
                "You differentiate xᵏ with respect to x. The variable is the weight, and the slope "
                "of wₖxᵏ in wₖ is just xᵏ.",
            ),
            Edit(
                "len(coef) - 1)",
                "len(coef) - 1)[:, ::-1]",
                "Your design matrix has the highest power first. `np.vander` needs "
                "`increasing=True`.",
            ),
        ],
    ),
    Exercise(
        "descend",
        solution=reference.run_gradient_descent,
        explanation="Each pass measures the slope where it now stands. `w = w - ...` makes a new "
        "array, so `start` is left alone.",
        shortcuts=["polylab.gradient_descent"],
        hints=[
            "Begin with `w = start`, repeat one update `steps` times, and return `w`.",
            "Inside the loop, call your `compute_gradient` with the current `w`.",
            "The update is `w = w - rate * compute_gradient(w, x, y)`.",
        ],
        cases=[
            ([0, 0], [0, 1, 2], [1, 3, 5], 0.3, 1),
            ([1, -1], [0, 1, 2], [1, 3, 5], 0.1, 2),
            ([4], [-1, 2], [1, 2], 0.25, 3),
            ([1, 2, 3], *draw_points(5, 1), 0.1, 0),
            (draw_values(3, 2), *draw_points(9, 3), 0.05, 7),
            (draw_values(6, 4), *draw_points(20, 5), 0.002, 60),
        ],
        mistakes=[
            Edit(
                "w - rate", "w + rate", "You step uphill. The gradient points up, so subtract it."
            ),
            Edit("rate * ", "", "The rate is never used. Multiply the gradient by it."),
            Edit(
                "(w, x, y)",
                "(start, x, y)",
                "You use the gradient at the start for every step. Measure it again at each new w.",
            ),
            Edit(
                "w = w -",
                "w = start -",
                "Every step sets off from `start` again. Continue from the current w.",
            ),
            Edit("range(steps)", "range(steps - 1)", "You take one step too few."),
            Edit("range(steps)", "range(steps + 1)", "You take one step too many."),
            Edit(
                "w = start",
                "w = np.zeros(len(start))",
                "You set off from zero. Set off from `start`.",
            ),
            Edit(
                "    return w",
                "        return w",
                "You get no further than one step. Is `return` indented inside the loop, or does "
                "each pass start from the same w?",
            ),
            Edit(
                "rate *",
                "rate / 2 *",
                "Your steps are half as long as they should be. The gradient has a factor of 2.",
            ),
            Edit(
                "rate *",
                "rate * len(x) *",
                "Your steps are n times too long. The gradient of a mean is divided by n.",
            ),
            Edit(
                "w - rate * compute_gradient(w",
                "start - rate * compute_gradient(start",
                "Every pass repeats the first step. Both the gradient and the update must use the "
                "current w.",
            ),
        ],
    ),
    Exercise(
        "standardise",
        stub="""
            def standardise_inputs(train_x, new_x):
                train_z = (train_x - train_x.mean()) / train_x.std()
                new_z = (new_x - new_x.mean()) / new_x.std()
                return train_z, new_z
        """,
        solution=reference.standardise_inputs,
        explanation="The weights were learned for one meaning of z. The same x must always become "
        "the same z.",
        shortcuts=["sklearn.StandardScaler"],
        hints=[
            "Try train_x = [0, 2] and new_x = [2, 10]. What z does x = 2 get in each?",
            "The mean and the standard deviation are part of the model, learned from the training "
            "set.",
            "Use `train_x.mean()` and `train_x.std()` in both lines.",
        ],
        cases=[
            ([0, 4], [4, 10]),
            ([-3, 1, 8], [5]),
            (draw_values(12, 1), draw_values(5, 2, centre=-6, spread=9)),
        ],
        mistakes=[
            Edit(
                "(new_x - mean) / sd",
                "(new_x - new_x.mean()) / new_x.std()",
                "The new points are still scaled with their own statistics. Use the training "
                "set's.",
            ),
            Edit(
                "(new_x - mean) / sd",
                "(new_x - mean) / new_x.std()",
                "The mean is right now, but the standard deviation still comes from the new "
                "points.",
            ),
            Edit(
                "(new_x - mean) / sd",
                "(new_x - new_x.mean()) / sd",
                "The standard deviation is right now, but the mean still comes from the new "
                "points.",
            ),
            Edit(
                "train_x.mean(), train_x.std()",
                "np.r_[train_x, new_x].mean(), np.r_[train_x, new_x].std()",
                "You pool both sets, so the held-out points leak into the model. Use the training "
                "set alone.",
            ),
            Edit(
                "train_x.mean(), train_x.std()",
                "new_x.mean(), new_x.std()",
                "Both sets are scaled with the new points' statistics. Use the training set's.",
            ),
            Edit(
                ".std()",
                ".std(ddof=1)",
                "This course uses NumPy's plain `.std()`, which divides by n.",
            ),
            Edit(
                "(new_x - mean) / sd",
                "new_x",
                "The new points are not scaled at all. (`train_z` has mean 0 and sd 1, so use "
                "`train_x`'s.)",
            ),
        ],
    ),
    Exercise(
        "stable_rate",
        solution="stable_rate = 2 / 50",
        explanation="The steepest direction sets the limit, 2/50. The flat one then shrinks by "
        "only 2% a step.",
        hints=[
            "The descent must be stable in every direction at once.",
            "Each direction needs η < 2/h. Which h asks the most?",
        ],
        mistakes=[
            Value(
                "2 / 0.5", "That suits the flattest direction. The two steeper ones would blow up."
            ),
            Value(
                "1 / 50",
                "That rate lands on the minimum of the steepest direction. Overshooting is still "
                "stable, up to twice that.",
            ),
            Value("2 / 4", "That suits the middle direction. The steepest would blow up."),
            Value("2 / 54.5", "The directions act separately, so their curvatures are not added."),
        ],
    ),
]

QUESTIONS = [
    Question(
        "growing_loss",
        "The loss grows by the same factor at every step. What should you try first?",
        {
            "A smaller rate": "Steady growth is the mark of a rate above 2/h for the steepest "
            "direction.",
            "More steps": "Each step overshoots by more than the last, so more of them make it "
            "worse.",
            "Another starting point": "The limit on the rate does not depend on the start.",
        },
    ),
    Question(
        "local_minima",
        "Can gradient descent get stuck in a local minimum when fitting a polynomial by least "
        "squares?",
        {
            "No, there is only one minimum": "The loss is quadratic in the weights. The descent "
            "can be slow, but not trapped.",
            "Yes, if the degree is high": "The curve gets wigglier in x. The loss stays quadratic "
            "in the weights.",
            "No, unless the data are very noisy": "Noise moves the minimum, but does not change "
            "the shape of the loss surface.",
        },
    ),
    Question(
        "standardising",
        "What does standardising x change?",
        {
            "The weights and the path, but not the best curve": "Polynomials in z are the same "
            "curves as polynomials in x, written differently.",
            "The best curve, which now has a lower training error": "Both forms reach the same "
            "least loss. One gets there sooner.",
            "Nothing but the plot's axis": "It reshapes the loss surface, and with it the usable "
            "rate and the number of steps.",
        },
    ),
    Question(
        "scaled_y",
        "Every y is multiplied by 10. What happens to the largest stable rate?",
        {
            "It stays the same": "It comes from H = (2/n)ZᵀZ, in which y does not appear.",
            "It falls 10-fold": "The gradient is 10 times as large, but so is the distance to go.",
            "It falls 100-fold": "The loss is 100 times as large, but its curvature in the weights "
            "is unchanged.",
        },
    ),
    Question(
        "half_gradient",
        "Your gradient is exactly half the finite-difference one. What would you see in training?",
        {
            "The right answer, reached more slowly": "It acts like half the rate. Only a gradient "
            "check would expose it.",
            "Weights that are half the right size": "Descent ends where the gradient is 0, and "
            "half of 0 is 0.",
            "Divergence": "Shorter steps are safer, not less safe.",
        },
    ),
]
