"""Explanations drawn from how the results differ from the expected ones, over all cases."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from polylab.exercises.comparison import convert_to_array, has_parts, is_close
from polylab.exercises.display import describe_value

type Transform = Callable[[Any], Any]

# Each transform turns the expected result into a wrong one.
TRANSFORMS: list[tuple[Transform, str]] = [
    (np.flip, "The right numbers, in reverse order. In this course the lowest power comes first."),
    (np.transpose, "Your matrix is transposed: its rows should be its columns."),
    (np.fliplr, "The columns are in reverse order. The lowest power comes first."),
    (np.negative, "The right size but the wrong sign. Check which way round you subtract."),
    (np.abs, "The sizes are right, but the signs are lost. Is there an `abs` too many?"),
    (np.trunc, "Your numbers are cut to integers. An array made from integers cannot hold floats."),
    (np.square, "Yours is the square of the right result."),
    (np.sqrt, "Yours is the square root of the right result."),
    (np.reciprocal, "Yours is 1 over the right result. A fraction is upside down."),
    (lambda a: 1 - a, "Yours is the complement of the right result: 1 minus it."),
    (np.sum, "You return the sum of the right entries. Keep them separate."),
    (np.mean, "You return the mean of the right entries. Keep them separate."),
    (lambda a: a[0], "You return only the first entry of the right result."),
    (lambda a: a[-1], "You return only the last entry of the right result."),
    (lambda a: a[..., :-1], "The last entry or column is missing. `range(n)` stops at `n - 1`."),
    (lambda a: a[..., 1:], "The first entry or column is missing. Indices and powers start at 0."),
    (np.sort, "The right numbers, but sorted. Keep them in their original order."),
]  # fmt: skip
# Each transform turns a wrong result into the expected one.
CORRECTIONS: list[tuple[Transform, str]] = [
    (np.ravel, "Flatten it with `.ravel()`."),
    (np.mean, "The entries are right, and still have to be averaged."),
    (np.sum, "The entries are right, and still have to be added up."),
    (np.max, "The largest of your entries is the right result."),
    (lambda a: a.mean(axis=0), "It still has to be averaged down the columns."),
    (lambda a: a.sum(axis=0), "It still has to be added up down the columns."),
    (lambda a: a.sum(axis=1), "It still has to be added up along the rows."),
    (np.diag, "The right result is on its diagonal."),
    (lambda a: a[0], "Its first entry is the right result."),
    (lambda a: a[-1], "Its last entry is the right result."),
    (lambda a: a[..., :-1], "It has one entry or column too many, at the end."),
    (lambda a: a[..., 1:], "It has one entry or column too many, at the start."),
]


class Outcome(NamedTuple):
    """The arguments of one case, with the learner's result and the expected one."""

    case: dict[str, Any]
    actual: Any
    expected: Any

    @property
    def is_correct(self) -> bool:
        return is_close(self.actual, self.expected)


def explain_results(outcomes: list[Outcome]) -> str:
    """Return one simple way in which all the results differ, or an empty string."""
    failure = next((outcome for outcome in outcomes if not outcome.is_correct), outcomes[0])
    if isinstance(failure.expected, tuple):
        return _explain_tuples(outcomes, failure)
    actual, expected = convert_to_array(failure.actual), np.asarray(failure.expected, float)
    requirement = f"the result should be {describe_value(expected)}"
    if actual is None:
        return f"Wrong type: {requirement}, and yours is {describe_value(failure.actual)}."
    for name in failure.case:
        if all(is_close(outcome.actual, outcome.case[name]) for outcome in outcomes):
            return f"You return `{name}` unchanged. Is the new value stored, and returned?"
    arrays = [
        Outcome(o.case, convert_to_array(o.actual), np.asarray(o.expected, float)) for o in outcomes
    ]
    with np.errstate(all="ignore"):
        pattern = next(_list_patterns(arrays), "")
    if actual.shape != expected.shape and not (expected.ndim == 0 and actual.size == 1):
        return f"Wrong shape: {requirement}, not {describe_value(actual)}. {pattern}".strip()
    if not (pattern or np.isfinite(actual).all()):
        return "Your result holds nan or inf. Look for a division by zero, or a negative's root."
    return pattern


def _explain_tuples(outcomes: list[Outcome], failure: Outcome) -> str:
    count = len(failure.expected)
    if not all(has_parts(outcome.actual, count) for outcome in outcomes):
        return f"Return {count} values, separated by commas."
    if all(is_close(outcome.actual, outcome.expected[::-1]) for outcome in outcomes):
        return "You return the right values in the wrong order."
    parts = [[Outcome(o.case, o.actual[i], o.expected[i]) for o in outcomes] for i in range(count)]
    wrong = [i for i, part in enumerate(parts) if not all(o.is_correct for o in part)]
    if not wrong:
        return ""
    pattern = explain_results(parts[wrong[0]])
    if len(wrong) == count and not pattern:
        return ""
    return f"Of the values that you return, number {wrong[0] + 1} is wrong. {pattern}".strip()


def _list_patterns(outcomes: list[Outcome]) -> Iterator[str]:
    """Yield the explanations that hold for every case, the most specific first."""

    def holds_for_all(predicate: Callable[..., Any], *arguments: Any) -> bool:
        try:
            return all(predicate(outcome, *arguments) for outcome in outcomes)
        except ValueError, IndexError, TypeError, AttributeError:
            return False  # the transform does not apply to a result of this shape

    if holds_for_all(lambda o: np.allclose(o.actual, 0, atol=1e-6)):
        yield "Your result is always 0, apart from rounding. Does something cancel itself out?"
    # A few zeros and ones, as in a mask or an index, match many transforms by chance.
    is_discrete = holds_for_all(lambda o: (o.expected == o.expected.round()).all())
    for transform, message in TRANSFORMS:
        if holds_for_all(lambda o, f: is_close(o.actual, f(o.expected)), transform):
            yield message
    for correction, message in CORRECTIONS:
        if holds_for_all(lambda o, f: is_close(f(o.actual), o.expected), correction):
            yield message
    if not holds_for_all(lambda o: o.actual.size == o.expected.size > 0):
        return
    for digits in range(7):
        if holds_for_all(lambda o, d: is_close(o.actual, o.expected.round(d)), digits):
            yield "Your result has been rounded. Keep all its digits, and round only to print."
    last = outcomes[-1]
    factor = np.vdot(last.actual, last.expected) / np.vdot(last.expected, last.expected)
    if (
        np.isfinite(factor)
        and factor
        and holds_for_all(lambda o: is_close(o.actual, factor * o.expected))
    ):
        yield f"Your result is always {factor:.4g} times the right one. Check your factors."
    offset = np.mean(last.actual.ravel() - last.expected.ravel())
    if np.isfinite(offset) and holds_for_all(lambda o: is_close(o.actual, o.expected + offset)):
        yield f"Your result is always {abs(offset):.4g} too {'high' if offset > 0 else 'low'}."
    for name in last.case:
        label = f"len({name})" if np.ndim(last.case[name]) else name
        for power, word in ((1, "multiplied"), (-1, "divided")):
            if holds_for_all(_is_scaled_by_size, name, power):
                yield f"Yours is the right result {word} by `{label}`. Check sums against means."
    if is_discrete or last.expected.size < 3 or last.actual.shape != last.expected.shape:
        return
    wrong = ~np.isclose(last.actual, last.expected).reshape(-1, last.expected.shape[-1]).all(axis=0)
    part = "column" if last.expected.ndim == 2 else "entry"
    if wrong.sum() == 1 and (wrong[0] or wrong[-1]):
        yield f"On the largest input, only the {'first' if wrong[0] else 'last'} {part} is wrong."
    if wrong.any() and np.allclose(last.actual, last.actual.flat[0]) and np.isfinite(offset):
        yield f"Every entry of yours is the same, where each {part} should differ."
    if wrong.any() and np.allclose(last.actual - offset, last.expected):
        yield "Every entry is off by the same amount. Check what you add to all of them."
    if wrong.any() and factor and np.allclose(last.actual, factor * last.expected):
        yield "Every entry is off by the same factor. Check what multiplies or divides them all."


def _is_scaled_by_size(outcome: Outcome, name: str, power: int) -> bool:
    return is_close(outcome.actual, outcome.expected * _get_size(outcome.case[name]) ** power)


def _get_size(argument: Any) -> np.float64:
    return np.float64(len(argument) if np.ndim(argument) else argument)


def explain_failing_cases(cases: list[dict[str, Any]], passes: list[bool]) -> str:
    """Return the edge value of an argument, such as degree 0, if only its cases fail."""
    for name, example in cases[0].items():
        if not isinstance(example, int | float | np.ndarray):
            continue
        label = f"len({name})" if np.ndim(example) else name
        passing = {_get_size(case[name]) for case, ok in zip(cases, passes) if ok}
        failing = {_get_size(case[name]) for case, ok in zip(cases, passes) if not ok}
        if passing.isdisjoint(failing) and failing == {0 if label == name else 1} and passing:
            return f"It is right except when `{label}` is {min(failing):g}."
    return ""
