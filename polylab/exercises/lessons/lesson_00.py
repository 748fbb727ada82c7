"""Start here."""

from polylab.exercises.declaration import Edit, Exercise, Question, draw_values

TITLE = "Start here"
EXERCISES = [
    Exercise(
        "centred",
        solution="""
            def subtract_mean(x):
                return x - x.mean()
        """,
        explanation="`x.mean()` is one number, and NumPy subtracts it from every entry.",
        shortcuts=["scipy.detrend", "sklearn.scale", "sklearn.StandardScaler"],
        hints=[
            "You need no loop: an array minus a number is an array.",
            "`x.mean()` gives the mean. Subtract it from `x`.",
        ],
        cases=[([1, 2, 6],), ([-4, 10],), (draw_values(8, 1),)],
        mistakes=[
            Edit(
                "x.mean()", "x.sum()", "You subtract the sum. The mean is the sum over the count."
            ),
            Edit("x.mean()", "np.median(x)", "You subtract the median. Use the mean."),
            Edit("x - x.mean()", "x.mean()", "That is the mean itself. Subtract it from `x`."),
            Edit("x.mean()", "x.mean", "`x.mean` needs its brackets to be called: `x.mean()`."),
        ],
    )
]

QUESTIONS = [
    Question(
        "elementwise_product",
        "If x is np.array([1, 2, 3]), what is x * x?",
        {
            "The array [1, 4, 9]": "`*` works entry by entry.",
            "The number 14": "That is `x @ x`, which multiplies and then adds up.",
            "A 3 by 3 matrix": "That would be `np.outer(x, x)`. `*` pairs entries in the same "
            "place.",
        },
    ),
    Question(
        "matrix_vector_shape",
        "A has shape (5, 3) and v has shape (3,). What is the shape of A @ v?",
        {
            "(5,)": "Each of the 5 rows is multiplied by v and added up, giving one number.",
            "(3,)": "The 3 is used up by the sums. One number is left for each row.",
            "(5, 3)": "That is the shape of `A * v`, which multiplies but does not add up.",
        },
    ),
    Question(
        "gram_shape",
        "A has shape (5, 3). What is the shape of A.T @ A?",
        {
            "(3, 3)": "(3, 5) times (5, 3): one entry for each pair of A's columns.",
            "(5, 5)": "That is `A @ A.T`, with one entry for each pair of rows.",
            "It is an error": "`A @ A` would be. The transpose makes the inner sizes match.",
        },
    ),
    Question(
        "weight_order",
        "In this course, which polynomial has the weights [4, 0, 2]?",
        {
            "4 + 2x²": "The lowest power comes first, so the weight at position j goes with xʲ.",
            "4x² + 2": "That puts the highest power first, as `np.polyfit` does and we do not.",
            "4x + 2x³": "The first weight goes with x⁰ = 1, not with x.",
        },
    ),
]
