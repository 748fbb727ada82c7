"""Every declared exercise and quiz, put through the checker."""

import inspect
from operator import attrgetter

import numpy as np
import pytest

import polylab as lab
from polylab.exercises.registry import EXERCISES, EXERCISES_BY_LESSON, QUESTIONS_BY_LESSON
from polylab.exercises.source import is_untouched

each_exercise = pytest.mark.parametrize("exercise", EXERCISES.values(), ids=list(EXERCISES))
MISTAKES = [
    pytest.param(exercise, mistake, id=f"{name}-{number}")
    for name, exercise in EXERCISES.items()
    for number, mistake in enumerate(exercise.mistakes)
]


@each_exercise
def test_the_solution_passes(exercise):
    feedback = lab.check(exercise.id, exercise.evaluate_code(exercise.solution_code))
    assert feedback.status == "passed", feedback.message


@each_exercise
def test_the_stub_is_unattempted(exercise):
    stub = exercise.evaluate_code(exercise.stub_code)
    assert lab.check(exercise.id, stub).status == "unattempted"


@pytest.mark.parametrize(("exercise", "mistake"), MISTAKES)
def test_a_known_mistake_gets_its_own_message(exercise, mistake):
    answer = exercise.evaluate_mistake(mistake)
    if is_untouched(answer, exercise.evaluate_code(exercise.stub_code)):
        # Untouched, a stub's bug is unattempted. This is an edit that leaves the bug in.
        stub = answer

        def answer(*arguments):
            return stub(*arguments)

    feedback = lab.check(exercise.id, answer)
    assert (feedback.status, feedback.summary) == ("failed", mistake.message)


@each_exercise
def test_an_invalid_answer_fails_without_an_exception(exercise):
    for answer in "text", np.nan, np.inf, [], {}, [[1, 2], [3]], 1j, object(), len, int:
        assert lab.check(exercise.id, answer).status == "failed", answer


@each_exercise
def test_hints_come_in_steps(exercise):
    assert len(exercise.hints) >= 2
    assert len({mistake.message for mistake in exercise.mistakes}) == len(exercise.mistakes) >= 2


@each_exercise
def test_a_function_or_class_has_cases(exercise):
    assert bool(exercise.cases) == callable(exercise.evaluate_code(exercise.solution_code))


@pytest.mark.parametrize(
    "exercise",
    [each for each in EXERCISES.values() if callable(each.solution)],
    ids=attrgetter("id"),
)
def test_the_reference_source_is_the_solution_but_the_function_is_refused(exercise):
    assert inspect.getsource(exercise.solution).strip() in lab.solution(exercise.id).block
    assert "write your own" in lab.check(exercise.id, exercise.solution).message


def test_a_shortcut_in_polylab_or_numpy_names_something_that_exists():
    polynomial = np.polynomial
    modules = {
        "polylab": [lab, lab.reference],
        "numpy": [np, np.linalg, polynomial.polynomial, polynomial.chebyshev],
    }
    for shortcut in {name for exercise in EXERCISES.values() for name in exercise.shortcuts}:
        package, _, name = shortcut.partition(".")
        if package in modules:
            assert any(hasattr(module, name) for module in modules[package]), shortcut


def test_no_name_is_declared_twice():
    assert sum(map(len, EXERCISES_BY_LESSON.values())) == len(EXERCISES)


@pytest.mark.parametrize("lesson", QUESTIONS_BY_LESSON)
def test_a_quiz_has_four_to_seven_questions_with_every_option_explained(lesson):
    assert 4 <= len(QUESTIONS_BY_LESSON[lesson]) <= 7
    for question in QUESTIONS_BY_LESSON[lesson]:
        assert len(question.options) >= 3
        assert all(question.options.values())
    assert len({q.id for q in QUESTIONS_BY_LESSON[lesson]}) == len(QUESTIONS_BY_LESSON[lesson])
