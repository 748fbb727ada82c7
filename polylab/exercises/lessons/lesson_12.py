"""Why squares?"""

from polylab import reference
from polylab.exercises.declaration import Edit, Exercise, Question, Value, draw_points, draw_values

TITLE = "Likelihood and Bayes"
EXERCISES = [
    Exercise(
        "log_likelihood",
        solution=reference.compute_log_likelihood,
        explanation="Only the second term depends on the weights, so the likeliest weights are "
        "the least-squares ones. The first term stops σ from growing without limit.",
        shortcuts=["scipy", "statsmodels"],
        hints=[
            "There are two terms, and both are subtracted. `np.log` is the natural logarithm.",
            "The first is n times the log of σ√(2π). The second is Σr² over 2σ².",
        ],
        cases=[([0], 1), ([1, -2], 1), ([1, -2, 4], 3), (draw_values(2000, 1), 0.7)],
        mistakes=[
            Edit("-n * np.log", "-np.log", "Each of the n rows brings its own ln(σ√(2π))."),
            Edit("(2 * sigma**2)", "sigma**2", "The sum of squares is divided by 2σ², not σ²."),
            Edit("(2 * sigma**2)", "(2 * sigma)", "σ is squared in the second term."),
            Edit(
                "(2 * sigma**2)",
                "2 * sigma**2",
                "`/ 2 * sigma**2` multiplies by σ². Put brackets around the divisor.",
            ),
            Edit(
                "-n * np.log(sigma * np.sqrt(2 * np.pi)) - np.sum(residuals**2) / (2 * sigma**2)",
                "np.log(np.prod(np.exp(-((residuals / sigma) ** 2) / 2) / sigma "
                "/ np.sqrt(2 * np.pi)))",
                "With many rows, the product of the densities rounds to 0. Add their logarithms.",
            ),
            Edit("np.sum", "np.mean", "The rows' logarithms add up. Do not average them."),
            Edit("np.log(", "np.log10(", "Use the natural logarithm, `np.log`."),
            Edit(
                "-n * np.log(sigma * np.sqrt(2 * np.pi)) ",
                "",
                "The first term is missing. It matters as soon as σ can vary.",
            ),
        ],
    ),
    Exercise(
        "laplace_constant",
        solution="laplace_constant = 4",
        explanation="Laplace noise calls for the least sum of absolute errors, and so for the "
        "median. It would still be 4 if the 40 were 4,000.",
        hints=[
            "Which loss goes with Laplace noise?",
            "The sum of absolute errors is least where as many readings lie above as below.",
        ],
        mistakes=[
            Value("11", "That is the mean, which is the likeliest value under normal noise."),
            Value("20.5", "That is the midrange, which goes with uniform noise."),
            Value("3.75", "That is the mean without the 40. No reading needs to be dropped."),
            Value("40", "That is the middle of the list as written. Sort it first."),
        ],
    ),
    Exercise(
        "implied_prior_sd",
        solution="implied_prior_sd = 6 / 4**0.5",
        explanation="τ = σ/√λ = 3. That penalty amounts to believing that about 95% of such "
        "weights lie within ±6.",
        hints=[
            "Rearrange λ = σ²/τ² to get τ² on its own.",
            "τ² is 36/4, and τ is a standard deviation.",
        ],
        tolerance=0.01,
        mistakes=[
            Value("9", "That is the prior's variance, τ². Take its square root."),
            Value("1.5", "That is σ/λ. The penalty is a ratio of variances, so it needs a root."),
            Value("12", "A larger penalty is a narrower prior. Divide by √λ."),
            Value("0.5", "That is 1/√λ. The noise sets the scale, so multiply by σ."),
        ],
    ),
    Exercise(
        "posterior",
        stub="""
            def compute_posterior(Z, y, sigma, tau):
                A = Z.T @ Z / sigma**2 + 1 / tau**2
                covariance = np.linalg.inv(A)
                return covariance @ Z.T @ y / sigma**2, covariance
        """,
        solution=reference.compute_posterior,
        explanation="Adding a number to a matrix adds it to every entry. The prior treats each "
        "weight separately, so it belongs on the diagonal alone.",
        hints=[
            "Print `np.zeros((2, 2)) + 1`. Is that the identity matrix?",
            "`np.eye(Z.shape[1])` is the identity, with a row for each weight.",
        ],
        cases=[
            ([[1, 0], [1, 1], [1, 3]], [1, 3, 2], 1, 1),
            ([[1, 0], [1, 1], [1, 3]], [1, 3, 2], 2, 0.5),
            (draw_values(36, 1).reshape(9, 4), draw_points(9, 2)[1], 0.7, 3),
        ],
        mistakes=[
            Edit(
                "np.eye(Z.shape[1])",
                "1",
                "1/τ² is still added to every entry of A. It belongs on the diagonal alone.",
            ),
            Edit(
                "np.eye(Z.shape[1])",
                "np.diag(np.arange(Z.shape[1]) > 0)",
                "That is ridge's D. Here the constant has a prior too, so use the whole identity.",
            ),
            Edit("/ tau**2", "/ tau", "τ is a standard deviation. Divide by its square."),
            Edit("/ tau**2", "* tau**2", "Divide by τ²: a wider prior should count for less."),
            Edit(
                " + np.eye(Z.shape[1]) / tau**2",
                "",
                "Without the prior this is least squares, which fails with too few points.",
            ),
        ],
    ),
    Exercise(
        "degree_probabilities",
        solution="""
            def compute_degree_probabilities(log_evidences):
                odds = np.exp(log_evidences - np.max(log_evidences))
                return odds / odds.sum()
        """,
        explanation="A factor common to all the evidences cancels. Subtracting the largest "
        "logarithm makes the largest of them 1, so their sum cannot round to 0.",
        shortcuts=["scipy.softmax"],
        hints=[
            "Undo the logarithms with `np.exp`, and divide by the sum.",
            "`np.exp(-1000)` rounds to 0. Subtract the largest log evidence from them all first.",
        ],
        cases=[([-1, -1],), ([-3, -1, -2],), ([-1140, -1138, -1143],), ([-9000, -1200, -1201],)],
        mistakes=[
            Edit(
                " - np.max(log_evidences)",
                "",
                "The formula is right, but exp of a very negative number rounds to 0, and 0/0 is "
                "nan. Subtract the largest log evidence first.",
            ),
            Edit("odds / odds.sum()", "odds", "Those are odds. Divide by their sum."),
            Edit(
                "np.exp(log_evidences - np.max(log_evidences))",
                "log_evidences",
                "Those are shares of the logarithms. Undo the logarithms first.",
            ),
        ],
    ),
]

QUESTIONS = [
    Question(
        "why_squares",
        "When is the least-squares fit also the maximum-likelihood fit?",
        {
            "When the noise is independent and normal, with one σ": "The log of a normal density "
            "is a constant minus a square.",
            "Whenever the noise averages 0": "That makes it right on average. Laplace noise "
            "averages 0 too, and its likeliest fit uses absolute errors.",
            "Only when the x are normal too": "The likelihood takes the x as given.",
        },
    ),
    Question(
        "heavy_tails",
        "Your instrument now and then gives a wild reading. Which loss suits it best?",
        {
            "Absolute errors": "They go with noise whose tails are heavier than the normal's.",
            "Squared errors": "Normal noise almost never strays far, so the fit bends to explain "
            "a wild reading.",
            "The largest error": "That goes with noise that has a hard limit. One wild reading "
            "would decide the fit.",
        },
    ),
    Question(
        "prior_fades",
        "You keep the prior and the degree, and collect far more points over the same range. What "
        "happens to the posterior mean?",
        {
            "It approaches the least-squares fit": "ZᵀZ grows with n, while the prior's share of "
            "A stays the same.",
            "It approaches the prior's mean": "That is where it starts, with no points.",
            "It keeps the same share of shrinkage": "λ stays the same, but it is added to sums "
            "that keep growing.",
        },
    ),
    Question(
        "evidence_penalty",
        "A higher degree always fits at least as well. Why can its evidence be lower?",
        {
            "Its prior is spread over many curves that miss the data": "The evidence averages "
            "the likelihood over the prior, where a fit takes only the best.",
            "The evidence is measured on rows that were held out": "It uses every row, once.",
            "Its maximum likelihood is lower": "It can copy the lower degree, so its maximum is "
            "at least as high.",
        },
    ),
    Question(
        "vague_prior",
        "To be safe, you make τ enormous. What does that do to the evidence's choice of degree?",
        {
            "It pushes the choice towards degree 0": "Each weight costs about ln τ, so a vague "
            "enough prior outweighs any gain in fit.",
            "It pushes the choice towards the highest degree": "The fits become least squares, "
            "but the evidence also counts the prior that was wasted.",
            "Nothing, since a vague prior has no effect": "That is nearly true of the posterior "
            "for one degree, and false for the evidence.",
        },
    ),
]
