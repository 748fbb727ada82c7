"""Starting code is recognised in today's notebooks and in those of release 0.1."""

import re

import pytest

from polylab.exercises.registry import EXERCISES

each_exercise = pytest.mark.parametrize("exercise", EXERCISES.values(), ids=list(EXERCISES))


def build_released_cell(exercise, cell):
    """In release 0.1 each function had its exercise's id as its name."""
    return re.sub(rf"\b{exercise.answer_name}\b", exercise.id, cell).replace("candidates", "good")


@each_exercise
@pytest.mark.parametrize("keep_source", [True, False])
def test_a_cell_is_graded_alike_under_both_names(run_cells, exercise, keep_source):
    for cell, status in (exercise.stub_cell, "unattempted"), (exercise.solved_cell, "passed"):
        for source in cell, build_released_cell(exercise, cell):
            assert run_cells(source, keep_source=keep_source).status == status


def test_the_released_fit_and_predict_is_unattempted(run_cells):
    source = """
        def fit_and_predict(x, y, degree, new_x):
            powers = range(degree)
            X = np.column_stack([x**j for j in powers])
            w = np.linalg.solve(X.T @ X, X.T @ y)
            return sum(w[j] * new_x**j for j in powers)
        lab.check("fit_and_predict", fit_and_predict)
    """
    assert run_cells(source).status == "unattempted"


def test_comments_and_layout_are_no_attempt(check_code):
    source = '''
        def f(x, y, generator):
            """Where is the bug?"""
            return (generator.permutation(x),  # here?
                    generator.permutation(y))
    '''
    assert check_code("shuffle_pairs", source).status == "unattempted"


def test_feedback_hints_and_solutions_use_the_released_names(run_cells):
    helper = "def gradient(coef, x, y):\n    return ..."
    caller = "def descend(start, x, y, rate, steps):\n    return start - gradient(start, x, y)"
    summary = run_cells(helper, caller, "lab.check('descend', descend)").summary
    assert summary.startswith("`descend` calls your `gradient`")
    hints = repr(run_cells(helper, *["lab.hint('descend')"] * 3))
    assert "rate * gradient(w" in hints and "compute_gradient" not in hints
    assert "def gradient(" in run_cells(helper, "lab.solution('gradient')").block
    assert "`gradient` itself" in run_cells(helper, "lab.check('gradient', 3)").summary
