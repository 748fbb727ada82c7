"""An answer to an exercise, and the facts about it that grading draws on."""

from functools import cached_property
from types import FunctionType
from typing import Any

import numpy as np

from polylab.exercises.comparison import convert_to_array, is_close
from polylab.exercises.declaration import Exercise
from polylab.exercises.runner import CPU_TIMEOUT_SECONDS, LimitExceeded, Run, run_answer
from polylab.exercises.source import (
    find_definition,
    is_learner_function,
    is_untouched,
    list_functions,
)


class Submission:
    """Runs `answer` on demand, and compares it with the exercise's solution and stub."""

    def __init__(self, exercise: Exercise, answer: Any) -> None:
        self.exercise, self.answer = exercise, answer
        self.functions = list_functions(answer)
        self.stub = exercise.evaluate_code(exercise.stub_code)
        self.solution = exercise.evaluate_code(exercise.solution_code)
        self.rules = {
            mistake.message: mistake.when for mistake in exercise.mistakes if mistake.when
        }

    def run_cases(self, answer: Any) -> list[Run]:
        runs: list[Run] = []
        for case in self.exercise.named_cases:
            runs.append(run_answer(self.exercise.call, answer, case, self.exercise.all_shortcuts))
            if isinstance(runs[-1].error, LimitExceeded):
                break
        return runs

    @cached_property
    def runs(self) -> list[Run]:
        return self.run_cases(self.answer)

    @cached_property
    def expected(self) -> list[Any]:
        return [run.result for run in self.run_cases(self.solution)]

    @cached_property
    def helpers(self) -> list[FunctionType]:
        """The learner's other functions that the answer called, the innermost first."""
        values = self.functions[0].__globals__.values() if self.functions else ()
        by_code = {
            f.__code__: f for f in values if is_learner_function(f) and f not in self.functions
        }
        codes = dict.fromkeys(code for run in self.runs for code in run.return_values)
        return [by_code[code] for code in reversed(codes) if code in by_code]

    @cached_property
    def broken_rule(self) -> tuple[str, Run] | None:
        """The message and the run of the first rule that the answer breaks."""
        return self._find_broken_rule()

    def _find_broken_rule(self) -> tuple[str, Run] | None:
        for message, rule in self.rules.items():
            run = run_answer(rule, self.answer, {})
            if run.error or run.result:
                return message, run
        return None

    def is_run_correct(self, run: Run, expected: Any) -> bool:
        if run.error or run.changed_argument:
            return False
        if self.rules:
            # Rules run on large inputs, where a wrong shape could broadcast to a huge array.
            shapes = {getattr(convert_to_array(v), "shape", None) for v in (run.result, expected)}
            return len(shapes) == 1
        return is_close(run.result, expected, self.exercise.tolerance)

    def is_correct(self) -> bool:
        if self.rules:
            return self.broken_rule is None
        if self.runs:
            return all(map(self.is_run_correct, self.runs, self.expected))
        actual = convert_to_array(self.answer)
        if isinstance(self.solution, set) and actual is not None:
            actual = np.unique(actual)
        return is_close(actual, self.solution, self.exercise.tolerance)

    def passes_rerun(self, cpu_timeout: float = CPU_TIMEOUT_SECONDS) -> bool:
        """Run the answer again after a change to its code, stopping at the first failure."""
        for case, expected in zip(self.exercise.named_cases, self.expected):
            run = run_answer(self.exercise.call, self.answer, case, cpu_timeout=cpu_timeout)
            if not self.is_run_correct(run, expected):
                return False
        return self._find_broken_rule() is None

    def is_unattempted(self) -> bool:
        stubs = [self.stub]
        if self.exercise.former_stub:
            stubs.append(self.exercise.evaluate_code(self.exercise.former_stub))
        if any(is_untouched(self.answer, stub) for stub in stubs):
            return True
        if not (self.functions and self.runs) or self.helpers:
            return False
        if all(isinstance(run.error, NotImplementedError) for run in self.runs):
            return True
        if any(find_definition(function.__code__) for function in self.functions):
            return False
        # With no source, as after `exec`, an answer is untouched if it behaves as a stub does.
        return _format_outcomes(self.runs) in [_format_outcomes(self.run_cases(s)) for s in stubs]


def _format_outcomes(runs: list[Run]) -> str:
    return repr([(run.result, run.error) for run in runs])
