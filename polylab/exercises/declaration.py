"""The declarations of exercises and quiz questions, and helpers for writing their test cases."""

import ast
import inspect
import linecache
import operator
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from textwrap import dedent
from typing import Any, NamedTuple

import numpy as np

import polylab
from polylab import reference
from polylab._utils.pickling import MIGRATIONS, VersionedState

type Case = tuple[Any, ...]
type Rule = Callable[[Any], Any]

# Calls that fit a polynomial. On a square matrix, `lstsq` and `pinv` are accepted.
FIT_SHORTCUTS = (
    *("polylab.fit", "polylab.fit_columns", "polylab.gradient_descent", "polylab.compare_degrees"),
    *("polylab.PolynomialRegression", "numpy.polyfit", "numpy.lstsq", "numpy.pinv"),
    *("scipy.lstsq", "scipy.pinv", "scipy.curve_fit", "sklearn.LinearRegression", "statsmodels"),
)


@dataclass(frozen=True)
class Edit:
    """A known mistake: the solution with `old` replaced by `new`, and the message it gets.

    It is recognised by giving the same results as that code or, in an exercise with many right
    answers, by the predicate `when`.
    """

    old: str
    new: str
    message: str
    when: Rule | None = None


@dataclass(frozen=True)
class Value:
    """A known wrong value, given as an expression. `message` and `when` are as in `Edit`."""

    expression: str
    message: str
    when: Rule | None = None


@dataclass(frozen=True)
class Exercise:
    """The declaration of one exercise.

    Attributes
    ----------
    id : str
        The first argument of `lab.check`. Progress is stored under it, so it never changes.
    solution : str or function
        A function of `polylab.reference`, or code that may use `np` and `lab`. Code defines a
        function or a class, or else assigns to a variable named `id`.
    explanation : str
        Shown with a pass and with the solution.
    hints : sequence of str
        In order, from the least to the most revealing.
    mistakes : sequence of Edit or Value
        If they have `when`, the first that holds gives the message, and an answer for which
        none holds passes. Otherwise the answer is compared with the solution.
    stub : str
        The starting code. By default, the solution's signature or variable with `...`.
    former_stub : str
        The starting code in an earlier release's notebook, if its logic differs from `stub`.
    shortcuts : sequence of str
        Calls that would do the exercise's job, as "package.name" of a Python function or class
        anywhere in that package, or a whole package. A reference solution is always one.
    cases : sequence of tuple
        Arguments for a function or class, smallest first. A list becomes a float array.
    call : callable
        Takes the answer and a case's arguments, and returns the result to compare.
    tolerance : float
        Relative tolerance of the comparison.
    expected_form : str
        Completes "The answer should be ..." for an answer of the wrong type or shape.
    """

    id: str
    solution: str | Callable[..., Any]
    explanation: str
    hints: Sequence[str]
    mistakes: Sequence[Edit | Value]
    stub: str = ""
    former_stub: str = ""
    shortcuts: Sequence[str] = ()
    cases: Sequence[Case] = ()
    call: Callable[..., Any] = operator.call
    tolerance: float = 1e-6
    expected_form: str = "a number"

    @cached_property
    def solution_code(self) -> str:
        """The solution's source, after an import of the reference functions that it calls."""
        if isinstance(self.solution, str):
            return dedent(self.solution).strip()
        names = self.solution.__code__.co_names
        helpers = sorted(name for name in names if inspect.isfunction(vars(reference).get(name)))
        header = f"from polylab.reference import {', '.join(helpers)}\n\n\n" if helpers else ""
        return header + inspect.getsource(self.solution).strip()

    @cached_property
    def answer_name(self) -> str:
        """The name of the function, class or variable that the learner writes."""
        return getattr(ast.parse(self.solution_code).body[-1], "name", self.id)

    @cached_property
    def stub_code(self) -> str:
        if self.stub:
            return dedent(self.stub).strip()
        definition = ast.parse(self.solution_code).body[-1]
        if not isinstance(definition, ast.FunctionDef):
            return f"{self.id} = ..."
        parameters = ", ".join(parameter.arg for parameter in definition.args.args)
        return f"def {definition.name}({parameters}):\n    return ..."

    @property
    def stub_cell(self) -> str:
        """The source of the notebook cell that a learner starts from."""
        return self._append_check(self.stub_code)

    @property
    def solved_cell(self) -> str:
        """The source of that cell in the solved edition."""
        return self._append_check(self.solution_code)

    @cached_property
    def named_cases(self) -> list[dict[str, Any]]:
        """Each case as a dict from parameter name to argument."""
        if self.cases and self.call is operator.call:
            names = list(inspect.signature(self.evaluate_code(self.stub_code)).parameters)
        else:
            names = list(inspect.signature(self.call).parameters)[1:]
        cases = [[np.array(v, float) if isinstance(v, list) else v for v in c] for c in self.cases]
        return [dict(zip(names, case, strict=True)) for case in cases]

    @cached_property
    def all_shortcuts(self) -> frozenset[str]:
        own = [f"polylab.{self.answer_name}"] if callable(self.solution) else []
        return frozenset([*self.shortcuts, *own])

    @property
    def hint_pointer(self) -> str:
        return f'`lab.hint("{self.id}")` gives a nudge.'

    def evaluate_mistake(self, mistake: Edit | Value) -> Any:
        """Return the wrong answer that `mistake` declares."""
        if isinstance(mistake, Value):
            return self.evaluate_code(f"{self.answer_name} = {mistake.expression}")
        if mistake.old not in self.solution_code:
            raise ValueError(f"{mistake.old!r} is not in the solution of {self.id}.")
        return self.evaluate_code(self.solution_code.replace(mistake.old, mistake.new))

    def evaluate_code(self, code: str) -> Any:
        """Run `code` as a notebook cell, and return the value of `answer_name`."""
        code = dedent(code)
        filename = f"<exercise {hash(code)}>"
        linecache.cache[filename] = (len(code), None, code.splitlines(keepends=True), filename)
        namespace = {"np": np, "lab": polylab, "__name__": "__main__"}
        exec(compile(code, filename, "exec"), namespace)
        return namespace[self.answer_name]

    def _append_check(self, code: str) -> str:
        separator = "\n" if isinstance(ast.parse(code).body[-1], ast.Assign) else "\n\n\n"
        return f'{code}{separator}lab.check("{self.id}", {self.answer_name})'


class Option(NamedTuple):
    text: str
    explanation: str
    is_correct: bool


@dataclass(frozen=True)
class Question(VersionedState):
    """A quiz question. `options` maps each option to its explanation, the correct one first.

    Answers are stored under `id`, which is unique within the lesson and never changes.
    """

    id: str
    text: str
    options: dict[str, str]

    @property
    def displayed_options(self) -> list[Option]:
        """The options, shuffled in the same order on every run and platform."""
        options = [Option(*item, index == 0) for index, item in enumerate(self.options.items())]
        rng = random.Random(self.text)
        return sorted(options, key=lambda _: rng.random())


MIGRATIONS[Question] = lambda state: {"id": "", **state}


def draw_values(count: int, seed: int, centre: float = 0.3, spread: float = 1.5) -> np.ndarray:
    """Return unsorted values of both signs, with no symmetry that could hide a mistake."""
    return centre + np.random.default_rng(seed).uniform(-spread, spread, count)


def draw_points(count: int, seed: int) -> Case:
    """Return x and y that no polynomial fits well."""
    return draw_values(count, seed), draw_values(count, seed + 100, centre=1, spread=5)
