"""Checked exercises, hints, solutions and quizzes."""

import re
import sys
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from polylab.exercises.declaration import Exercise
from polylab.exercises.display import Feedback, Note, Quiz
from polylab.exercises.grading import grade_answer
from polylab.exercises.progress import load_progress
from polylab.exercises.record import record_check, record_hint, record_solution
from polylab.exercises.registry import EXERCISES, get_exercise, get_questions, parse_lesson
from polylab.exercises.source import is_learner_function


def check(name: str, answer: Any) -> Feedback:
    """Grade an answer by what it does, and name the mistake if there is one.

    A function is run on several inputs, and is stopped if it loops without end. It must be your
    own work: a call that does the exercise's job, such as `lab.fit`, is not accepted. In a course
    directory the result is recorded, and a pass is never lost.

    Parameters
    ----------
    name : str
        The exercise's id, as in the last line of its cell.
    answer : function, class or value
        The answer itself, with no brackets after a function.

    Returns
    -------
    Feedback
        Has `status` ("passed", "failed" or "unattempted") and `message`.

    Raises
    ------
    TypeError
        If `name` is not a string.
    ValueError
        If there is no such exercise.

    Examples
    --------
    >>> import polylab as lab
    >>> lab.check("mse", lambda y, predicted: ((y - predicted) ** 2).mean()).status
    'passed'
    >>> lab.check("noise_floor", 3)
    ✗ Not yet.
    That is σ, the typical size of a miss. The MSE is in squared units.
    """
    exercise = get_exercise(name)
    feedback = grade_answer(exercise, answer)
    if feedback.status == "unattempted" and load_progress().exercises[exercise.id] == "passed":
        summary = "This cell holds the starting code again. Your pass is kept."
        feedback = replace(feedback, heading="✓ Passed earlier.", summary=summary)
    record_check(exercise.id, feedback.status)
    summary = _use_learner_names(feedback.summary, sys._getframe(1).f_globals)
    return replace(feedback, summary=summary)


def hint(name: str) -> Note:
    """Show an exercise's hints so far, and one more with each call.

    In a course directory the count continues from one sitting to the next.

    Parameters
    ----------
    name : str
        The exercise's id.

    Returns
    -------
    Note
        Displays the numbered hints.

    Raises
    ------
    TypeError
        If `name` is not a string.
    ValueError
        If there is no such exercise.

    Examples
    --------
    >>> import polylab as lab
    >>> lab.hint("noise_floor").lines[0]
    '1. If the model is the true curve, what is left in y − ŷ?'
    """
    exercise = get_exercise(name)
    record_hint(exercise.id)
    hints = exercise.hints[: max(1, load_progress().hints[exercise.id])]
    namespace = sys._getframe(1).f_globals
    lines = [f"{n}. {_use_learner_names(text, namespace)}" for n, text in enumerate(hints, 1)]
    if len(hints) < len(exercise.hints):
        lines.append("Run this again for another.")
    else:
        lines.append(f'`lab.solution("{exercise.id}")` shows the answer.')
    return Note(f"Hint {len(hints)} of {len(exercise.hints)}", lines)


def solution(name: str) -> Note:
    """Show one right answer to an exercise, and why it works.

    Parameters
    ----------
    name : str
        The exercise's id.

    Returns
    -------
    Note
        Displays the code, which comes from `polylab.reference` wherever that has the function.

    Raises
    ------
    TypeError
        If `name` is not a string.
    ValueError
        If there is no such exercise.

    Examples
    --------
    >>> import polylab as lab
    >>> lab.solution("noise_floor").block
    'noise_floor = 3**2'
    """
    exercise = get_exercise(name)
    record_solution(exercise.id)
    code = _use_learner_names(exercise.solution_code, sys._getframe(1).f_globals, [exercise])
    return Note("One solution.", [exercise.explanation], code)


def quiz(lesson: int | str) -> Quiz:
    """Show a lesson's quiz, which keeps a score and offers the missed questions again.

    Parameters
    ----------
    lesson : int or str
        The lesson's number or name, such as 1, "01" or "01_data_generation".

    Returns
    -------
    Quiz
        Displays as buttons in a running notebook, and elsewhere as options that unfold.

    Raises
    ------
    ValueError
        If there is no such lesson.

    Examples
    --------
    >>> import polylab as lab
    >>> lab.quiz(1).questions[1].text
    'What does a seed do?'
    """
    return Quiz(get_questions(lesson), parse_lesson(lesson))


def _use_learner_names(
    text: str, namespace: dict[str, Any], exercises: Iterable[Exercise] = EXERCISES.values()
) -> str:
    """Rename functions in `text` for a notebook of release 0.1, where each is named by its id."""
    for exercise in exercises:
        is_old_name = is_learner_function(namespace.get(exercise.id))
        if is_old_name and exercise.answer_name not in namespace:
            # Only in code, and not where the text is about `polylab.reference`.
            pattern = rf"(?:(?<=`)|(?<=def )|(?<=\* )){exercise.answer_name}\b(?!` from)"
            text = re.sub(pattern, exercise.id, text)
    return text
