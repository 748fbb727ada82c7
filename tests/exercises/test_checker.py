"""The checker, on answers written as learners write them and not as the declarations do."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.polynomial import polynomial

import polylab as lab


def evaluate_horner(coef, x):
    total = 0
    for weight in reversed(coef):
        total = total * x + weight
    return total


def solve_by_svd(x, y, degree):
    U, singular_values, Vt = np.linalg.svd(np.vander(x, degree + 1), full_matrices=False)
    return (Vt.T @ (U.T @ y / singular_values))[::-1]


def differentiate_numerically(coef, x, y):
    def compute_loss(w):
        return np.mean((y - polynomial.polyval(x, w)) ** 2)

    return [
        (compute_loss(coef + t) - compute_loss(coef - t)) / 2e-3 for t in 1e-3 * np.eye(len(coef))
    ]


CORRECT_ANSWERS = [
    ("predict", evaluate_horner),
    ("predict", lambda coef, x: sum((w * x**j for j, w in enumerate(coef[1:], 1)), coef[0])),
    ("predict", lambda coef, x: [sum(w * v**j for j, w in enumerate(coef)) for v in x]),
    ("predict", lambda coef, x: tuple(np.vander(x, len(coef)) @ coef[::-1])),
    ("normal_equation", lambda x, y, degree: solve_by_svd(x, y, degree).tolist()),
    (
        "normal_equation",
        lambda x, y, d: np.linalg.pinv((X := polynomial.polyvander(x, d)).T @ X) @ X.T @ y,
    ),
    ("mse", lambda y, predicted: float(sum((a - b) ** 2 for a, b in zip(y, predicted)) / len(y))),
    ("r2", lambda y, predicted: 1 - np.mean((y - predicted) ** 2) / np.var(y)),
    ("gradient", differentiate_numerically),
    ("impossible_rows", [5, 3, 4]),
    ("line_by_hand", (3 / 2, 1 / 2)),
    ("worse_than_mean", np.array([-5, 0, 1])),
]
NEAR_MISSES = [
    ("predict", lambda coef, x: evaluate_horner(coef[:4], x)),
    ("predict", lambda coef, x: evaluate_horner(coef, abs(x))),
    ("normal_equation", lambda x, y, degree: solve_by_svd(x, y, min(degree, 3))),
    ("normal_equation", lambda x, y, degree: solve_by_svd(np.sort(x), y, degree)),
    ("mse", lambda y, predicted: np.mean((abs(y) - abs(predicted)) ** 2)),
    ("r2", lambda y, predicted: 1 - np.var(y - predicted) / np.var(y)),
    ("r2", lambda y, predicted: abs(1 - lab.mse(y, predicted) / np.var(y))),
    ("gradient", lambda coef, x, y: differentiate_numerically(coef, abs(x), y)),
]


@pytest.mark.parametrize(("name", "answer"), CORRECT_ANSWERS)
def test_any_right_answer_passes(name, answer):
    feedback = lab.check(name, answer)
    assert feedback.status == "passed", feedback.message


@pytest.mark.parametrize(("name", "answer"), NEAR_MISSES)
def test_an_answer_that_is_right_only_sometimes_fails(name, answer):
    feedback = lab.check(name, answer)
    assert feedback.status == "failed"
    assert "write your own" not in feedback.message


def omit_return(y, predicted):
    np.mean((y - predicted) ** 2)


def print_result(y, predicted):
    print(np.mean((y - predicted) ** 2))


def mutate_input(y, predicted):
    y -= predicted
    return np.mean(y**2)


def square_with_caret(y, predicted):
    return np.mean((y - predicted) ^ 2)


@pytest.mark.parametrize(
    ("name", "answer", "fragment"),
    [
        ("mse", omit_return, "`return` missing"),
        ("mse", print_result, "prints its result"),
        ("mse", mutate_input, "changed its input `y`"),
        ("mse", square_with_caret, "return np.mean((y - predicted) ^ 2)"),
        ("mse", square_with_caret, "written `**`"),
        ("mse", lambda y, predicted: (y - predicted) ** 2, "Wrong shape"),
        ("mse", lambda y, predicted: 3 * np.mean((y - predicted) ** 2), "always 3 times"),
        ("predict", lambda coef, x: evaluate_horner(coef[:-1], x), "one degree short"),
        ("predict", lambda coef, x: coef[0] + coef[1] * x + coef[2] * x**2, "assume one degree"),
        ("coverage", lambda low, high, true_y: low <= true_y <= high, "(a < b) & (b < c)"),
        ("predict", lambda coef, x: np.sum([w * x**j for j, w in enumerate(coef)]), "axis=0"),
        ("heavy_ball", lambda t, v, g, rate, beta: (t + beta * v - rate * g, g), "number 2 is"),
        ("impossible_rows", {1, 3}, "1 too many and 2 missing"),
        ("stable_rate", 2 / 50.5, "too low"),
        ("points_needed", 800, "too low"),
        ("mse", 3.33, "no brackets"),
        ("predict", lambda coef, x: evaluate_horner(coef[::-1], x), "reverse order"),
        ("predict", lambda coef, x: evaluate_horner(coef, x)[:, None], "Wrong shape"),
        ("normal_equation", lambda x, y, degree: solve_by_svd(x, y, degree)[::-1], "reverse order"),
        ("gradient", lambda *given: np.divide(differentiate_numerically(*given), 2), "factor of 2"),
    ],
)
def test_the_mistake_is_named(name, answer, fragment):
    feedback = lab.check(name, answer)
    assert feedback.status == "failed"
    assert fragment in feedback.message


def test_an_unknown_mistake_shows_the_smallest_failing_input():
    message = lab.check("mse", lambda y, predicted: np.max((y - predicted) ** 2)).message
    shown = [line.strip() for line in message.splitlines()[1:]]
    assert shown == ["y = [1, 2, 6]", "predicted = [2, 2, 3]", "expected = 3.333333", "yours = 9"]


T = np.zeros(3)


def test_notebook_data_is_noticed_but_an_attribute_of_that_name_is_not():
    assert "uses `T`" in lab.check("mse", lambda y, predicted: T.sum()).message
    assert "uses `T`" not in lab.check("mse", lambda y, predicted: y.T.sum()).message


def test_an_empty_function_is_unattempted():
    def do_nothing(y, predicted):
        """Not yet."""

    def raise_not_implemented(y, predicted):
        raise NotImplementedError

    for answer in do_nothing, raise_not_implemented, ...:
        assert lab.check("mse", answer).status == "unattempted"


def test_a_learners_text_stays_text():
    html = lab.check("noise_floor", "<script>alert(1)</script>")._repr_html_()
    assert "&lt;script&gt;" in html and "<script>" not in html


def test_hints_build_up_and_then_point_to_the_solution():
    shown = [repr(lab.hint("mse")) for _ in range(4)]
    assert [text.splitlines()[0] for text in shown] == [f"Hint {k} of 3" for k in (1, 2, 3, 3)]
    assert "np.mean" not in shown[0] and "np.mean" in shown[2]
    assert 'lab.solution("mse")' in shown[2]
    assert "def compute_mse(y" in repr(lab.solution("mse"))


def test_hints_and_passes_continue_in_a_later_sitting(tmp_path, monkeypatch):
    (tmp_path / ".polylab.json").write_text("{}")
    monkeypatch.chdir(tmp_path)
    lab.check("noise_floor", 9)
    lab.hint("mse")
    code = "import polylab as lab; print(ascii([lab.hint('mse'), lab.check('noise_floor', ...)]))"
    environment = os.environ | {"PYTHONPATH": str(Path(lab.__file__).parents[1])}
    output = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert "Hint 2 of 3" in output and "Passed earlier" in output
    assert lab.progress().exercises["noise_floor"] == "passed"


def test_a_wrong_answer_after_a_pass_is_not_called_correct():
    lab.check("noise_floor", 9)
    assert repr(lab.check("noise_floor", 3)).startswith("✗ Not yet.")


def test_a_mistyped_name_gets_a_suggestion():
    with pytest.raises(ValueError, match="Did you mean 'gradient'"):
        lab.check("gradeint", differentiate_numerically)
