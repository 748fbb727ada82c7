"""Explanations of a wrong answer to an exercise that asks for a value."""

import ast
import contextlib
import copy
from collections.abc import Iterator
from typing import Any

import numpy as np

from polylab.exercises.comparison import convert_to_array, is_close
from polylab.exercises.declaration import Exercise
from polylab.exercises.display import format_value

RELATION_TOLERANCE = 0.002  # tighter than an exercise's, since many relations are tried


def explain_value(exercise: Exercise, answer: Any, solution: Any) -> str:
    """Return the declared message for `answer`, or else how it relates to `solution`."""
    shown = f"`{format_value(answer)}`"
    wrong_form = f"The answer should be {exercise.expected_form}, and yours is {shown}."
    actual, expected = convert_to_array(answer), convert_to_array(solution)
    if actual is None or expected is None:
        return wrong_form
    actual = np.unique(actual) if isinstance(solution, set) else actual
    for mistake in exercise.mistakes:
        if is_close(actual, exercise.evaluate_mistake(mistake), exercise.tolerance):
            return mistake.message
    if isinstance(solution, set):
        extra, missing = len({*actual} - {*expected}), len({*expected} - {*actual})
        return f"Yours has {extra} too many and {missing} missing. {exercise.hint_pointer}"
    if actual.shape != expected.shape:
        return wrong_form
    is_rounded = any(is_close(actual, expected.round(digits), 1e-9) for digits in range(-3, 7))
    if is_rounded and is_close(actual, expected, 0.2):
        return "Close. Give more digits, or let Python do the arithmetic."
    with np.errstate(all="ignore"):
        for candidates in (_vary_formula(exercise), _list_relations(expected)):
            # Small numbers can be reached by more than one fault, so each is named.
            matches = [text for v, text in candidates if is_close(actual, v, RELATION_TOLERANCE)]
            if matches:
                return f"{shown} is not it. {' '.join(dict.fromkeys(matches))}"
    wrong = np.flatnonzero(~np.isclose(actual, expected, exercise.tolerance))
    if len(wrong) < expected.size:
        return f"{shown} is not it. Number {wrong[0] + 1} is wrong, though not all of them are."
    if expected.size == 1 and np.isfinite(actual):
        return f"{shown} is too {'high' if actual > expected else 'low'}. {exercise.hint_pointer}"
    return f"{shown} is not it. {exercise.hint_pointer}"


def _list_relations(expected: np.ndarray) -> Iterator[tuple[Any, str]]:
    yield -expected, "The sign is wrong."
    yield 1 / expected, "That is 1 over the answer. A fraction is upside down."
    for factor in (2, 0.5):
        yield expected * factor, "It is off by a factor of 2."
    for exponent in range(-9, 10):
        yield expected * 10.0**exponent, "It is off by a power of 10."
    yield expected**2, "Is there a square too many, or a square root missing?"


def _vary_formula(exercise: Exercise) -> Iterator[tuple[Any, str]]:
    """Yield what the solution's formula gives after one fault, with a question about that fault."""
    module = ast.parse(exercise.solution_code)
    if len(module.body) > 1:
        return  # not a formula in the question's own numbers
    for node in [node for node in ast.walk(module) if isinstance(node, ast.BinOp)]:
        original = copy.copy(node)
        for changes, question in _list_formula_faults(original):
            vars(node).update(changes)
            with contextlib.suppress(ArithmeticError, TypeError):  # such as `^` on a float
                yield exercise.evaluate_code(ast.unparse(module)), question
            vars(node).update(vars(original))


def _list_formula_faults(node: ast.BinOp) -> Iterator[tuple[dict[str, Any], str]]:
    one = ast.Constant(1)
    match node.op:
        case ast.Pow():
            yield {"op": ast.BitXor()}, "Did you write `^`? In Python a power is written `**`."
            yield {"right": one}, "Is a power, such as a square, missing?"
            reciprocal = ast.BinOp(one, ast.Div(), node.right)
            yield {"right": reciprocal}, "Did you take a root for a power?"
        case ast.Div():
            yield {"left": node.right, "right": node.left}, "Is a fraction upside down?"
            yield {"op": ast.Mult()}, "Did you multiply where you should divide?"
        case ast.Add() | ast.Sub():
            opposite = ast.Sub() if isinstance(node.op, ast.Add) else ast.Add()
            yield {"op": opposite}, "Does one term have the wrong sign?"
    for side in ("left", "right"):
        operand = getattr(node, side)
        if isinstance(node.op, ast.Mult | ast.Div) and isinstance(operand, ast.Constant):
            yield {side: one}, f"Is the {ast.unparse(operand)} left out?"
