"""Look-up of exercises and quiz questions. Each lessons/lesson_NN.py declares one lesson's."""

import difflib
import pkgutil
from importlib import import_module

from polylab.exercises import lessons
from polylab.exercises.declaration import Exercise, Question

_MODULES = {
    info.name.removeprefix("lesson_"): import_module(f"{lessons.__name__}.{info.name}")
    for info in pkgutil.iter_modules(lessons.__path__)
    if info.name.startswith("lesson_")
}
TITLES_BY_LESSON: dict[str, str] = {key: m.TITLE for key, m in _MODULES.items()}
EXERCISES_BY_LESSON: dict[str, list[Exercise]] = {key: m.EXERCISES for key, m in _MODULES.items()}
QUESTIONS_BY_LESSON: dict[str, list[Question]] = {key: m.QUESTIONS for key, m in _MODULES.items()}
EXERCISES = {exercise.id: exercise for group in EXERCISES_BY_LESSON.values() for exercise in group}
# A learner who types the function's name in place of the id means the same exercise.
EXERCISES_BY_NAME = {exercise.answer_name: exercise for exercise in EXERCISES.values()} | EXERCISES


def get_exercise(name: str) -> Exercise:
    """Return the exercise whose id or answer name is `name`."""
    if not isinstance(name, str):
        raise TypeError('Give the name of the exercise first, in quotes, such as "predict".')
    if name not in EXERCISES_BY_NAME:
        (nearest,) = difflib.get_close_matches(name, EXERCISES_BY_NAME, n=1, cutoff=0)
        raise ValueError(f"There is no exercise called {name!r}. Did you mean {nearest!r}?")
    return EXERCISES_BY_NAME[name]


def parse_lesson(lesson: int | str) -> str:
    """Return the key, such as "01", of a lesson given as 1, "01" or "01_data_generation"."""
    key = str(lesson).split("_")[0].zfill(2)
    if key not in _MODULES:
        raise ValueError(f"There is no quiz for lesson {lesson!r}. Choose from {list(_MODULES)}.")
    return key


def get_questions(lesson: int | str) -> list[Question]:
    """Return a lesson's quiz questions, in the order shown."""
    return QUESTIONS_BY_LESSON[parse_lesson(lesson)]
