"""A learner's progress through the whole course: the replayed record, and its display."""

import html
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from polylab._utils.formatting import make_printable
from polylab._utils.paths import list_lessons
from polylab._utils.pickling import VersionedState
from polylab.exercises.display import format_inline
from polylab.exercises.record import Event, list_events
from polylab.exercises.registry import EXERCISES_BY_LESSON, QUESTIONS_BY_LESSON, TITLES_BY_LESSON

LESSON_BY_EXERCISE = frozendict(
    (exercise.id, lesson) for lesson, group in EXERCISES_BY_LESSON.items() for exercise in group
)
STATUS_SYMBOLS = frozendict(passed="✓", failed="✗", unattempted="○")
COLUMN_TITLES = ("Lesson", "Passed", "Quiz")


@dataclass(repr=False)
class Progress(VersionedState):
    """The state of every exercise and quiz in the course.

    Attributes
    ----------
    exercises : dict of str to str
        Each exercise's status: "passed", "failed" or "unattempted". A pass is permanent.
    attempts : Counter
        Checked answers by exercise, up to and including the first pass.
    hints : Counter
        Hint requests by exercise.
    solutions : set of str
        The exercises whose solution has been shown.
    assisted : frozenset of str
        The exercises that were first passed after their solution had been shown.
    quiz_answers : dict of (str, str) to list of bool
        Whether each answer was correct, oldest first, by lesson and question id.
    last_lesson, last_time : str
        The lesson and the ISO 8601 time of the latest event. Empty if there is none.
    problems : list of str
        Why the record is incomplete, if it is.
    """

    exercises: dict[str, str] = field(
        default_factory=lambda: dict.fromkeys(LESSON_BY_EXERCISE, "unattempted")
    )
    attempts: Counter[str] = field(default_factory=Counter)
    hints: Counter[str] = field(default_factory=Counter)
    solutions: set[str] = field(default_factory=set)
    assisted: frozenset[str] = frozenset()
    quiz_answers: dict[tuple[str, str], list[bool]] = field(default_factory=dict)
    last_lesson: str = ""
    last_time: str = ""
    problems: list[str] = field(default_factory=list)

    def _apply_event(self, event: Event) -> None:
        kind, exercise_id = event["event"], event.get("exercise", "")
        lesson = event["lesson"] if kind == "quiz" else LESSON_BY_EXERCISE.get(exercise_id)
        if lesson not in EXERCISES_BY_LESSON:
            return  # recorded by a release that has other exercises
        self.last_lesson, self.last_time = lesson, event["time"]
        if kind == "quiz":
            self.quiz_answers.setdefault((lesson, event["question"]), []).append(event["correct"])
        elif kind == "hint":
            self.hints[exercise_id] += 1
        elif kind == "solution":
            self.solutions.add(exercise_id)
        elif event["status"] in ("passed", "failed") and self.exercises[exercise_id] != "passed":
            self.exercises[exercise_id] = event["status"]
            self.attempts[exercise_id] += 1
            if event["status"] == "passed" and exercise_id in self.solutions:
                self.assisted |= {exercise_id}

    def _get_statuses(self, lesson: str) -> dict[str, str]:
        return {each.id: self.exercises[each.id] for each in EXERCISES_BY_LESSON[lesson]}

    def _list_quiz_histories(self, lesson: str) -> list[list[bool]]:
        return [self.quiz_answers.get((lesson, q.id), []) for q in QUESTIONS_BY_LESSON[lesson]]

    def _describe_next_step(self) -> str:
        # Continue from the latest lesson, and return to skipped ones after the last.
        for lesson in sorted(EXERCISES_BY_LESSON, key=lambda key: (key < self.last_lesson, key)):
            for exercise_id, status in self._get_statuses(lesson).items():
                if status != "passed":
                    return f"Next: exercise `{exercise_id}` in lesson {int(lesson)}."
            histories = self._list_quiz_histories(lesson)
            if not all(history and history[-1] for history in histories):
                task = "the missed quiz questions" if all(histories) else "the quiz"
                return f"Next: {task} in lesson {int(lesson)}."
        return "The course is complete."

    def _build_summary(self) -> list[str]:
        passed_count = Counter(self.exercises.values())["passed"]
        total = f"{passed_count} of {len(self.exercises)} exercises passed."
        warnings = [f"Warning: {problem}." for problem in self.problems]
        return [f"{total} {self._describe_next_step()}", *warnings]

    def _build_row(self, lesson: str) -> tuple[str, str, str]:
        statuses = list(self._get_statuses(lesson).values())
        passed = f"{statuses.count('passed')} of {len(statuses)}"
        return f"{int(lesson)}. {TITLES_BY_LESSON[lesson]}", passed, self._format_quiz_score(lesson)

    def _format_quiz_score(self, lesson: str) -> str:
        histories = self._list_quiz_histories(lesson)
        correct_count = sum(history[-1] for history in histories if history)
        first_try_count = sum(history[0] for history in histories if history)
        suffix = f" ({first_try_count} at first try)" if first_try_count < correct_count else ""
        return f"{correct_count} of {len(histories)}{suffix}" if any(histories) else "-"

    def __repr__(self) -> str:
        rows = [(*COLUMN_TITLES, "Remaining in started lessons")]
        for lesson in EXERCISES_BY_LESSON:
            statuses = self._get_statuses(lesson)
            remaining = [name for name, status in statuses.items() if status != "passed"]
            is_started = set(statuses.values()) != {"unattempted"}
            rows.append((*self._build_row(lesson), ", ".join(remaining) if is_started else ""))
        width = max(len(row[0]) for row in rows)
        quiz_width = max(7, *(len(row[2]) for row in rows))
        lines = [
            f"{title:{width}}  {passed:7}  {quiz:{quiz_width}}  {names}".rstrip()
            for title, passed, quiz, names in rows
        ]
        if self.assisted:
            exercise_ids = ", ".join(sorted(self.assisted))
            lines += ["", f"Passed after the solution was shown: {exercise_ids}"]
        return make_printable("\n".join([*lines, "", *self._build_summary()]))

    def _repr_html_(self) -> str:
        paths = list_lessons()
        rows = [_format_html_row("th", [*COLUMN_TITLES, "Exercises"])]
        for lesson in EXERCISES_BY_LESSON:
            title, passed, quiz = map(html.escape, self._build_row(lesson))
            if lesson in paths:
                title = f'<a href="{paths[lesson].name}">{title}</a>'
            statuses = " &ensp;".join(
                _format_html_status(exercise_id, status, exercise_id in self.assisted)
                for exercise_id, status in self._get_statuses(lesson).items()
            )
            rows.append(_format_html_row("td", [title, passed, quiz, statuses]))
        summary = "<br>".join(map(format_inline, self._build_summary()))
        return f'<div class="polylab-progress"><b>{summary}</b><table>{"".join(rows)}</table></div>'


def _format_html_row(tag: str, cells: list[str]) -> str:
    # Only the last column wraps.
    styles = ["; white-space: nowrap"] * (len(cells) - 1) + [""]
    parts = [f'<{tag} style="text-align: left{s}">{cell}</{tag}>' for cell, s in zip(cells, styles)]
    return f"<tr>{''.join(parts)}</tr>"


def _format_html_status(exercise_id: str, status: str, is_assisted: bool) -> str:
    suffix = "&nbsp;<i>(solution&nbsp;shown)</i>" if is_assisted else ""
    tag = "b" if status == "passed" else "span"
    return f'<{tag} title="{status}">{STATUS_SYMBOLS[status]}&nbsp;{exercise_id}</{tag}>{suffix}'


def progress() -> Progress:
    """Show your progress through the whole course, and what to do next.

    In a course directory, progress is kept between sessions and shared by all notebooks.
    Elsewhere nothing is written, and it covers the running Python process alone.

    Returns
    -------
    Progress
        Displays as a table of the lessons. Its `exercises` maps every exercise's id to
        "passed", "failed" or "unattempted".

    Examples
    --------
    >>> import polylab as lab
    >>> _ = lab.check("centred", lambda x: x - x.mean())
    >>> lab.progress().exercises["centred"]
    'passed'
    """
    return load_progress()


def load_progress(
    course_directory: Path | None = None, extra_events: Sequence[Event] = ()
) -> Progress:
    """Replay the record of `course_directory`, by default the current one, then `extra_events`."""
    events, problems = list_events(course_directory)
    result = Progress(problems=problems)
    for event in [*events, *extra_events]:
        result._apply_event(event)
    return result
