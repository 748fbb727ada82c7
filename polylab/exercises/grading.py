"""Grading an answer: decide whether it is right and, if it is not, choose the explanation."""

import ast
from dataclasses import replace
from types import FunctionType
from typing import Any

from polylab.exercises.comparison import is_close
from polylab.exercises.declaration import Exercise
from polylab.exercises.diagnosis import definition, errors, mutations, results, search, values
from polylab.exercises.display import Feedback, format_case
from polylab.exercises.registry import EXERCISES_BY_NAME
from polylab.exercises.runner import LimitExceeded, Run
from polylab.exercises.source import is_self_check, is_untouched
from polylab.exercises.submission import Submission

MUTANT_CPU_SECONDS = 0.05
PACKAGE_TITLES = {"numpy": "NumPy", "scipy": "SciPy", "sklearn": "scikit-learn"}


def grade_answer(exercise: Exercise, answer: Any) -> Feedback:
    """Return the feedback on `answer`, without recording it."""
    submission = Submission(exercise, answer)
    if submission.is_unattempted():
        return Feedback("unattempted", f"Edit the cell and run it again. {exercise.hint_pointer}")
    if callable(submission.stub) and not callable(answer):
        name = exercise.answer_name
        return _fail(f"Pass `{name}` itself to the check, with no brackets after it.")
    if feedback := _check_shortcuts(submission) or _check_limits(submission):
        return feedback
    if submission.is_correct():
        printed = _format_printed(submission.runs[0]) if submission.runs else ""
        return Feedback("passed", exercise.explanation, printed)
    return _check_helpers(submission) or _explain_failure(submission)


def _fail(summary: str, *details: str) -> Feedback:
    return Feedback("failed", summary.strip(), "\n\n".join(filter(None, details)))


def _format_printed(run: Run) -> str:
    return f"Your code printed:\n{run.printed.rstrip()}" if run.printed else ""


def _check_shortcuts(submission: Submission) -> Feedback | None:
    for stack, name in (call for run in submission.runs for call in run.shortcut_calls.items()):
        if any(is_self_check(*line) for line in stack):
            continue
        package, _, function = name.partition(".")
        title = PACKAGE_TITLES.get(package, package)
        callee = f"{title}'s `{function}`" if function else title
        summary = (
            f"This hands the job to {callee}. That is a good choice in real work, but here the "
            "aim is to see how it is done, so please write your own. "
            + submission.exercise.hint_pointer
        )
        return _fail(summary, errors.format_line(*stack[0]) if stack else "")
    return None


def _check_limits(submission: Submission) -> Feedback | None:
    for run, case in zip(submission.runs, submission.exercise.named_cases):
        if isinstance(run.error, LimitExceeded):
            return _fail(*errors.explain_limit(run.error), format_case(case), _format_printed(run))
    return None


def _submit_helper(helper: FunctionType) -> Submission | None:
    """Return `helper` as an answer to the exercise that has its name, if there is one."""
    exercise = EXERCISES_BY_NAME.get(helper.__name__)
    return Submission(exercise, helper) if exercise and exercise.cases else None


def _is_helper_correct(helper: FunctionType) -> bool:
    submission = _submit_helper(helper)
    return submission is not None and submission.is_correct()


def _check_helpers(caller: Submission) -> Feedback | None:
    """Report a function that the answer calls, if that function is unwritten or wrong."""
    for helper in caller.helpers:
        name, submission = helper.__name__, _submit_helper(helper)
        prefix = f"`{caller.answer.__name__}` calls your `{name}`, which"
        if (
            is_untouched(helper, None)
            or (submission and submission.is_unattempted())
            or any(errors.is_not_implemented(run.error, helper.__code__) for run in caller.runs)
        ):
            return _fail(f"{prefix} is not written yet. Write that first, and run its cell.")
        if submission and not submission.is_correct():
            is_only_fault = _passes_with_solution(caller, submission)
            # Otherwise it may be an unrelated function of the same name.
            if is_only_fault or definition.has_same_parameters(helper, submission.stub):
                feedback = _check_limits(submission) or _explain_failure(submission)
                verdict = " Once it is, this answer passes." if is_only_fault else ""
                advice = f"Repair it first, and run its cell. In `{name}`: {feedback.summary}"
                return replace(feedback, summary=f"{prefix} is not right yet.{verdict} {advice}")
        for run in caller.runs:
            is_none_used = "NoneType" in str(run.error) if run.error else run.result is None
            if is_none_used and run.return_values.get(helper.__code__, ...) is None:
                return _fail(f"{prefix} returns nothing. Is its `return` missing?")
    return None


def _passes_with_solution(caller: Submission, helper: Submission) -> bool:
    namespace = caller.functions[0].__globals__
    names = [name for name, value in namespace.items() if value is helper.answer]
    namespace.update(dict.fromkeys(names, helper.solution))
    try:
        return caller.passes_rerun()
    finally:
        namespace.update(dict.fromkeys(names, helper.answer))


def _explain_failure(submission: Submission) -> Feedback:
    if signature := definition.explain_signature(submission.answer, submission.stub):
        return _fail(signature)
    if submission.broken_rule:
        return _explain_broken_rule(submission, *submission.broken_rule)
    if submission.runs:
        return _explain_cases(submission)
    return _fail(values.explain_value(submission.exercise, submission.answer, submission.solution))


def _explain_broken_rule(submission: Submission, message: str, run: Run) -> Feedback:
    if isinstance(run.error, LimitExceeded):
        return _fail(*errors.explain_limit(run.error), _format_printed(run))
    report = ""
    if run.error and errors.list_learner_frames(run.error):
        advice, report = errors.explain_error(run.error)
        message = _add_location(submission, f"Your code stopped with an error. {advice}")
    elif run.error:
        message = f"The answer should be {submission.exercise.expected_form}."
        message = _add_location(submission, message)
    return _fail(message, report, _format_printed(run))


def _explain_cases(submission: Submission) -> Feedback:
    cases, runs, expected = submission.exercise.named_cases, submission.runs, submission.expected
    if changed := next((run.changed_argument for run in runs if run.changed_argument), ""):
        return _fail(
            f"Your code changed its input `{changed}`, so the caller's data would be damaged. "
            "`-=`, `*=` and `.sort()` write into an array: make a new one, as in `a = a - b`."
        )
    passes = list(map(submission.is_run_correct, runs, expected))
    index = passes.index(False)
    run, edge_case = runs[index], results.explain_failing_cases(cases, passes)
    if run.error:
        advice, report = errors.explain_error(run.error)
        advice = f"Your code stopped with an error. {edge_case or advice}"
        detail = f"{report}\n\n{format_case(cases[index])}"
    else:
        outcomes = zip(cases, [run.result for run in runs], expected)
        completed = [results.Outcome(*o) for o, each in zip(outcomes, runs) if not each.error]
        advice = _explain_no_result(run) or results.explain_results(completed) or edge_case
        detail = format_case(cases[index] | {"expected": expected[index], "yours": run.result})
    fallback = "Work through this small input by hand, and compare each step with your code."
    if any(passes):
        fallback = (
            f"It is right for {sum(passes)} of the {len(passes)} inputs tried. "
            "Work through this one, the smallest where it goes wrong."
        )
    summary = (
        definition.explain_global_data(submission.answer)
        or _match_mistake(submission, passes)
        or _add_location(submission, advice)
        or fallback
    )
    return _fail(summary, detail, _format_printed(run))


def _explain_no_result(run: Run) -> str:
    if run.result is ...:
        return "Your function still returns `...`. Return your result in its place."
    if run.result is None and run.printed:
        return "Your function prints its result but does not return it. Use `return`."
    return "Your function returns nothing. Is a `return` missing?" if run.result is None else ""


def _add_location(submission: Submission, advice: str) -> str:
    """Add to `advice` where the fault is, as far as the source shows it."""
    answer, location = submission.answer, ""
    if global_data := definition.explain_global_data(answer):
        return global_data  # `advice` would describe only a symptom of it
    if all(map(search.is_pure, submission.functions + submission.helpers)):
        # A helper that passes its own exercise is not at fault, even if a change to it would help.
        suspects = [helper for helper in submission.helpers if not _is_helper_correct(helper)]
        location = search.locate_fault(
            submission.functions + suspects,
            mutations.list_generators(_list_solution_expressions(submission)),
            lambda: submission.passes_rerun(MUTANT_CPU_SECONDS),
        )
    return f"{advice.strip()} {location or definition.explain_unused_names(answer)}".strip()


def _list_solution_expressions(submission: Submission) -> list[str]:
    solution = ast.parse(submission.exercise.solution_code).body[-1]
    if not isinstance(solution, ast.FunctionDef) or submission.functions != [submission.answer]:
        return []
    if any(run.error for run in submission.runs):
        return []  # the failing line is shown already
    parameter_names = definition.list_parameters(submission.answer)
    return mutations.list_solution_expressions(solution, parameter_names)


def _match_mistake(submission: Submission, passes: list[bool]) -> str:
    """Return the message of the declared mistake that gives the same results, if any."""
    exercise, near_match = submission.exercise, ""
    for mistake in exercise.mistakes:
        wrong_answer = exercise.evaluate_mistake(mistake)
        pairs = list(zip(submission.runs, submission.run_cases(wrong_answer)))
        matches = [_is_same_outcome(*pair) for pair in pairs]
        if all(matches):
            return mistake.message
        # The same fault, written another way, may raise or differ on an edge case.
        completed = [i for i, pair in enumerate(pairs) if not any(run.error for run in pair)]
        same_failure_count = sum(matches[i] and not passes[i] for i in completed)
        if same_failure_count >= 2 + 2 * sum(not matches[i] for i in completed):
            near_match = near_match or mistake.message
    return near_match


def _is_same_outcome(first: Run, second: Run) -> bool:
    if first.error or second.error:
        return repr(first.error) == repr(second.error)
    return is_close(first.result, second.result)
