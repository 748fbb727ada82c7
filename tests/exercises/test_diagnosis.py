"""Faults that no exercise declares are explained, in the function that has them."""

import pytest

CALLER = """
    def solve_normal_equation(x, y, degree):
        X = build_design_matrix(x, degree)
        return np.linalg.solve(X.T @ X, X.T @ y)
    lab.check("normal_equation", solve_normal_equation)
"""
HELPER = "def build_design_matrix(x, degree):\n    "
CORRECT_HELPER = f"{HELPER}return np.column_stack([x**j for j in range(degree + 1)])"


@pytest.mark.parametrize(
    ("body", "fragment"),
    [
        ("return ...", "is not written yet"),
        ("pass", "is not written yet"),
        ("raise NotImplementedError", "is not written yet"),
        ("return np.column_stack([x**j for j in range(degree)])", "stops at `degree - 1`"),
        ("return np.array([x**j for j in range(degree + 1)])", "transposed"),
        ("np.column_stack([x**j for j in range(degree + 1)])", "`return` missing"),
    ],
)
def test_a_helper_is_reported_and_not_its_caller(run_cells, body, fragment):
    feedback = run_cells(HELPER + body, CALLER)
    assert feedback.status == "failed"
    assert feedback.summary.startswith("`solve_normal_equation` calls your `build_design_matrix`")
    assert fragment in feedback.summary


def test_a_helper_whose_cell_was_not_run_is_named(run_cells):
    assert "`build_design_matrix`, which is not defined" in run_cells(CALLER).summary


def test_a_correct_helper_is_not_reported(run_cells):
    summary = run_cells(CORRECT_HELPER, CALLER.replace("X.T @ X", "X @ X.T")).summary
    assert summary.startswith("`X @ X.T` has a row and a column for each point")


def test_an_unrelated_function_with_an_exercises_name_is_not_reported(check_code):
    source = """
        def predict(X, w):
            return X @ w
        def f(coef, x, y):
            X = np.vander(x, len(coef), increasing=True)
            return 2 / len(x) * X.T @ (y - predict(X, coef))
    """
    assert check_code("gradient", source).summary.startswith("The sign is flipped")


def test_a_fault_in_a_private_helper_is_located_there(check_code):
    source = "def miss(a, b):\n    return a + b\ndef f(y, p):\n    return np.mean(miss(y, p) ** 2)"
    assert "line 2 of `miss`, `a + b` has a wrong operator" in check_code("mse", source).summary


@pytest.mark.parametrize(
    ("exercise_id", "signature", "body", "fragment"),
    [
        (
            "ridge_weights",
            "Z, y, k",
            "D = np.diag(np.arange(Z.shape[1]) > 0); return np.linalg.inv(Z @ Z.T + k * D) @ Z.T @ "
            "y",
            "`Z @ Z.T` are in the wrong order",
        ),
        (
            "qr_weights",
            "X, y",
            "Q, R = np.linalg.qr(X); return np.linalg.solve(R, Q @ y)",
            "Q is an array of shape (3, 2)",
        ),
        (
            "qr_weights",
            "X, y",
            "Q, R = np.linalg.qr(X); return np.linalg.solve(R, Q @ y)",
            "`Q` needs transposing",
        ),
        ("r2", "y, p", "return 1 - np.sum((y - p) ** 2) / np.sum(y - y.mean() ** 2)", "brackets"),
        ("r2", "y, p", "return 1 - np.mean((y - p) ** 2) / y.std()", "`std` is wrong"),
        (
            "r2",
            "predicted, y",
            "return 1 - np.mean((y - predicted) ** 2) / y.var()",
            "in another order",
        ),
        ("mse", "y", "return np.mean(y**2)", "The check calls `f(y, predicted)`"),
        ("mse", "y, predicted", "return np.mean((y - predictd) ** 2)", "Did you mean `predicted`?"),
        ("mse", "y, p", "return mean((y - p) ** 2)", "`np.mean`"),
        ("mse", "y, p", "return np.std(y)", "never uses `p`"),
        ("mse", "y, p", "lab.check('mse', f)", "indented inside"),
        ("centred", "x", "return x", "return `x` unchanged"),
        ("centred", "x", "return x - x.max()", "off by the same amount"),
        (
            "design_matrix",
            "x, d",
            "return np.column_stack([x**j for j in range(d + 2)])",
            "one entry or column too many",
        ),
    ],
)
def test_an_undeclared_fault_is_explained(check_code, exercise_id, signature, body, fragment):
    assert fragment in check_code(exercise_id, f"def f({signature}):\n    {body}").message


def test_the_search_for_a_fault_leaves_the_function_unchanged(run_cells):
    source = "def f(y, p): return np.mean((y + p) ** 2)"
    assert run_cells(source, "lab.check('mse', f)", "f(np.ones(1), np.ones(1))") == 4


def test_a_correct_helper_is_not_changed_to_suit_its_caller(run_cells):
    summary = run_cells(
        CORRECT_HELPER,
        CALLER.replace("= build_design_matrix(x, degree", "= build_design_matrix(x, degree + 2"),
    ).summary
    assert "`2` does not belong in `degree + 2`" in summary and "build_design_matrix" not in summary


def test_a_wrong_quantity_is_located_by_the_solutions_expressions(check_code):
    source = """
        def f(errors, sizes):
            limit = errors.min() + sizes.max()
            return np.flatnonzero(errors <= limit)[0]
    """
    assert "`sizes.max()` is not the quantity needed" in check_code("one_se_rule", source).summary


def test_no_mutant_makes_a_list_contain_itself(run_cells):
    source = """
        nested = []
        class Recorder:
            def __call__(self, rows):
                nested.append("[...]" in repr(rows))
                return 0
        convert = Recorder()
        def f(y, p):
            row, rows = [], []
            for value in y:
                row.append(value)
                rows.append(row)
            return convert(rows)
        lab.check("mse", f)
    """
    assert run_cells(source, "len(nested) > 100 and not any(nested)")


def test_a_function_with_side_effects_is_not_mutated(run_cells, tmp_path):
    log_path = tmp_path / "calls.txt"
    source = f"""
        def f(y, p):
            with open({str(log_path)!r}, "a") as log:
                log.write("x")
            return np.mean((y + p) ** 2)
        lab.check("mse", f)
    """
    assert "One change" not in run_cells(source).summary
    assert len(log_path.read_text()) < 10


@pytest.mark.parametrize(
    ("source", "fragment"),
    [
        ("lab.check('tuned_steps', 7000)", "power of 10"),
        ("lab.check('one_step', -4)", "sign"),
        ("lab.check('line_by_hand', [1.5, 0.7])", "Number 2 is wrong"),
        ("lab.check('noise_floor', 3 ^ 2)", "written `**`"),
        ("lab.check('matching_steps', 50 / (2 * 5))", "the 0.01 left out"),
        ("lab.check('points_needed', 50 * (0.1 / 0.42) ** 2)", "upside down"),
        ("lab.check('shrunk_slope', 2.5)", "too high"),
    ],
)
def test_a_wrong_value_is_related_to_the_answer(run_cells, source, fragment):
    assert fragment in run_cells(source).summary


@pytest.mark.parametrize("body", ["np.linalg.solve(X.T @ X, X.T @ y)", "X[0]"])
def test_a_notebook_global_is_the_only_cause_given(run_cells, body):
    feedback = run_cells(
        "X = np.eye(11)",
        f"def solve_normal_equation(x, y, degree):\n    return {body}",
        'lab.check("normal_equation", solve_normal_equation)',
    )
    assert feedback.summary.startswith("Your function uses `X` from elsewhere")
    assert feedback.summary.endswith("own arguments: `x`, `y`, `degree`.")


def test_a_global_constant_does_not_hide_the_real_error(run_cells):
    feedback = run_cells(
        "POWER = 2",
        "def f(y, predicted):\n    return np.mean((y - predicted) ^ POWER)",
        'lab.check("mse", f)',
    )
    assert "`**`" in feedback.summary and "elsewhere" not in feedback.summary


def test_a_list_plus_one_random_number_gets_both_causes(run_cells):
    summary = run_cells(
        "def evaluate_polynomial(coef, x):\n"
        "    return [sum(c * v**j for j, c in enumerate(coef)) for v in x]",
        "def f(coef, x, sigma, rng): return evaluate_polynomial(coef, x) + rng.normal(0, sigma)",
        'lab.check("simulate", f)',
    ).summary
    assert "Convert it with `np.array`" in summary
    assert "`rng.normal(0, sigma)` lacks an argument for the length" in summary


@pytest.mark.parametrize(
    ("exercise_id", "expression", "fragment"),
    [
        ("huber_weights", "min(1, c / abs(r))", "`np.minimum(a, b)`"),
        ("soft_threshold", "np.sign(r) * max(abs(r) - c, 0)", "`np.maximum(a, b)`"),
        ("huber_weights", "1 if abs(r) <= c else c / abs(r)", "`np.where(condition, a, b)`"),
    ],
)
def test_scalar_code_gets_the_array_function(check_code, exercise_id, expression, fragment):
    assert fragment in check_code(exercise_id, f"def f(r, c): return {expression}").summary
