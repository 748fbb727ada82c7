"""A call that does an exercise's job is refused, and an answer that only resembles one is not."""

import functools

import pytest

import polylab as lab

DESIGN = "X = np.vander(x, degree + 1, increasing=True)"
REFUSED = [
    ("mse", "def f(y, p): return lab.mse(y, p)", "mse"),
    ("mse", "score = lab.mse\ndef f(y, p): return score(y, p)", "mse"),
    (
        "mse",
        "def g(y, p): return lab.reference.compute_mse(y, p)\ndef f(y, p): return g(y, p)",
        "compute_mse",
    ),
    ("mse", "def f(y, p): return np.vectorize(lab.mse, signature='(n),(n)->()')(y, p)", "mse"),
    ("mse", "def f(y, p):\n    value = lab.mse(y, p)\n    print(value)\n    return value", "mse"),
    ("mse", "def f(y, p):\n    try: return lab.mse(y, p)\n    except: return 0", "mse"),
    ("r2", "def f(y, p): return 1 - lab.rse(y, p)", "rse"),
    ("predict", "def f(coef, x): return np.polynomial.Polynomial(coef)(x)", "polyval"),
    ("design_matrix", f"def f(x, degree):\n    {DESIGN}\n    return X", "vander"),
    ("normal_equation", "def f(x, y, degree): return lab.fit(x, y, degree).coef", "fit"),
    (
        "normal_equation",
        "from numpy import polyfit as p\ndef f(x, y, d): return p(x, y, d)[::-1]",
        "polyfit",
    ),
    ("qr_weights", "def f(X, y): return np.linalg.lstsq(X, y)[0]", "lstsq"),
    (
        "cross_validate",
        "def f(x, y, d, k): return lab.compare_degrees(x, y, [d], folds=k).cv_mse[0]",
        "compare_degrees",
    ),
    ("MyRegression", "class Model(lab.PolynomialRegression): pass", "PolynomialRegression"),
]
ACCEPTED = [
    (
        "mse",
        "def f(y, p):\n    v = np.mean((y - p) ** 2)\n    if v != lab.mse(y, p): print(v)\n    "
        "return v",
    ),
    ("r2", "def f(y, p): return 1 - lab.mse(y, p) / y.var()"),
    ("mse", "def mse(y, p): return np.mean((y - p) ** 2)"),
    ("mse", "def f(y, p):\n    print(lab.mse(y, p))\n    return np.mean((y - p) ** 2)"),
    (
        "mse",
        "def f(y, p):\n    mine = np.mean((y - p) ** 2)\n    theirs = lab.mse(y, p)\n    assert "
        "np.isclose(mine, theirs)\n    return mine",
    ),
    (
        "normal_equation",
        f"def f(x, y, degree):\n    {DESIGN}\n    return np.linalg.lstsq(X.T @ X, X.T @ y)[0]",
    ),
    (
        "qr_weights",
        "def f(X, y):\n    Q, R = np.linalg.qr(X)\n    return np.linalg.pinv(R) @ Q.T @ y",
    ),
    (
        "gradient",
        "def f(w, x, y):\n    X = lab.reference.build_design_matrix(x, len(w) - 1)\n    return 2 * "
        "X.T @ (X @ w - y) / len(x)",
    ),
    (
        "cross_validate",
        "def f(x, y, d, fold):\n    fits = [lab.fit(x[fold != k], y[fold != k], d) for k in "
        "fold]\n    return lab.mse(y, [fit(v) for fit, v in zip(fits, x)])",
    ),
]


@pytest.mark.parametrize(("exercise_id", "source", "callee"), REFUSED)
def test_a_shortcut_is_refused_by_name(check_code, exercise_id, source, callee):
    feedback = check_code(exercise_id, source)
    assert feedback.status == "failed"
    assert f"`{callee}`" in feedback.summary and "write your own" in feedback.summary


@pytest.mark.parametrize("answer", [lab.mse, functools.partial(lab.mse), lambda *a: lab.mse(*a)])
def test_the_library_function_itself_is_refused(answer):
    assert "write your own" in lab.check("mse", answer).summary


@pytest.mark.parametrize(("exercise_id", "source"), ACCEPTED)
def test_the_learners_own_work_is_accepted(check_code, exercise_id, source):
    feedback = check_code(exercise_id, source)
    assert feedback.status == "passed", feedback.message


def test_the_line_with_the_shortcut_is_shown(check_code):
    feedback = check_code(
        "mse", "def g(y, p):\n    return lab.mse(y, p)\ndef f(y, p): return g(y, p)"
    )
    assert feedback.detail == "line 2, in g: return lab.mse(y, p)"
