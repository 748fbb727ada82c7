"""`polylab report`: one CSV row for each learner, and what the class found hardest."""

import csv
import io
from collections import Counter
from pathlib import Path

from polylab._utils.files import replace_file
from polylab.course import CourseError
from polylab.course.submissions import Learner, load_learners
from polylab.exercises.progress import Progress
from polylab.exercises.registry import EXERCISES_BY_LESSON, QUESTIONS_BY_LESSON

RANKING_LENGTH = 5
FORMULA_PREFIXES = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
DISCLAIMER = (
    "This report guides teaching. It is no proof against cheating: "
    "learners can edit their records and can see every solution."
)


def write_report(paths: list[Path], output: Path) -> None:
    """Write the CSV for the course directories in or under `paths`, and print a summary."""
    if output.suffix.lower() != ".csv":
        raise CourseError(f"--output must name a .csv file, got {output}.")
    learners = load_learners(paths)
    rows = [build_row(learner) for learner in learners]
    buffer = io.StringIO()
    csv.writer(buffer).writerows([rows[0].keys(), *(row.values() for row in rows)])
    try:
        # Excel needs the byte order mark to read UTF-8.
        replace_file(output, buffer.getvalue().encode("utf-8-sig", errors="replace"))
    except OSError as error:
        raise CourseError(
            f"Cannot write {output}: {error.strerror}. Close it if it is open, or name another."
        ) from error
    print(format_summary(learners, output))


def build_row(learner: Learner) -> dict[str, str | int]:
    """Return the learner's cells by column. Without a record the counts are blank, not zero."""
    progress = learner.progress or Progress()
    answers = progress.quiz_answers
    quizzes = {
        lesson: [answers[key] for each in questions if (key := (lesson, each.id)) in answers]
        for lesson, questions in QUESTIONS_BY_LESSON.items()
    }
    histories = [history for quiz in quizzes.values() for history in quiz]
    counts: dict[str, str | int] = {
        "last_active": progress.last_time[:10],
        "passed": Counter(progress.exercises.values())["passed"],
        "attempts": progress.attempts.total(),
        "hints": progress.hints.total(),
        "solutions_seen": len(progress.solutions),
        "quiz_answered": len(histories),
        "quiz_correct_first": sum(history[0] for history in histories),
        "quiz_correct_latest": sum(history[-1] for history in histories),
    }
    for lesson, exercises in EXERCISES_BY_LESSON.items():
        statuses = [progress.exercises[exercise.id] for exercise in exercises]
        score = sum(history[0] for history in quizzes[lesson]) if quizzes[lesson] else ""
        counts[f"lesson_{lesson}_passed"] = statuses.count("passed")
        counts[f"lesson_{lesson}_quiz_first"] = score
    for exercise_id, status in progress.exercises.items():
        counts[f"{exercise_id}_status"] = status
        counts[f"{exercise_id}_attempts"] = progress.attempts[exercise_id]
        counts[f"{exercise_id}_solution_seen"] = int(exercise_id in progress.solutions)
    return {
        "learner": escape_formula(learner.name),
        "record": "; ".join(learner.notes) or "ok",
        **(counts if learner.progress else dict.fromkeys(counts, "")),
        "directory": escape_formula(str(learner.directory)),
    }


def escape_formula(text: str) -> str:
    """Make `text` one printable line that no spreadsheet evaluates.

    >>> escape_formula("=1+1"), escape_formula("Ada")
    ("'=1+1", 'Ada')
    """
    text = "".join(character if character.isprintable() else "?" for character in text)
    # Where the list separator is a semicolon, a spreadsheet starts a new cell after each one.
    return ";".join(
        f"'{part}" if part.lstrip(' "').startswith(FORMULA_PREFIXES) else part
        for part in text.split(";")
    )


def format_summary(learners: list[Learner], output: Path) -> str:
    records = [each.progress for each in learners if each.progress and not each.is_solved_edition]
    lines = [f"Wrote {len(learners)} row{'s' if len(learners) > 1 else ''} to {output}"]
    if flagged_count := sum(bool(learner.notes) for learner in learners):
        lines.append(f"The record column has a note on {flagged_count} of them.")
    rankings = {
        "Hardest exercises (learners who failed a check or saw the solution, of those who tried)": (
            tally_exercises(records)
        ),
        "Hardest quiz questions (wrong first answers, of all first answers)": (
            tally_questions(records)
        ),
    }
    for title, tallies in rankings.items():
        lines += ["", f"{title}:", *(format_ranking(tallies) or ["  none"])]
    return "\n".join([*lines, "", DISCLAIMER])


def tally_exercises(records: list[Progress]) -> dict[str, list[bool]]:
    """For each exercise, whether each learner who tried it had difficulty."""
    return {
        f"lesson {int(lesson)}: {each.id}": [
            record.exercises[each.id] != "passed"
            or record.attempts[each.id] > 1
            or each.id in record.solutions
            for record in records
            if record.attempts[each.id] or each.id in record.solutions
        ]
        for lesson, exercises in EXERCISES_BY_LESSON.items()
        for each in exercises
    }


def tally_questions(records: list[Progress]) -> dict[str, list[bool]]:
    """For each quiz question, whether each learner's first answer was wrong."""
    return {
        f"lesson {int(lesson)}, question {number}: {question.text}": [
            not record.quiz_answers[lesson, question.id][0]
            for record in records
            if (lesson, question.id) in record.quiz_answers
        ]
        for lesson, questions in QUESTIONS_BY_LESSON.items()
        for number, question in enumerate(questions, 1)
    }


def format_ranking(tallies: dict[str, list[bool]]) -> list[str]:
    """List the items with the highest rate of difficulty."""
    counts = [(sum(tally), len(tally), label) for label, tally in tallies.items() if any(tally)]
    # Two notional successes keep 1 of 1 from outranking 25 of 30.
    counts.sort(key=lambda count: count[0] / (count[1] + 2), reverse=True)
    return [f"  {hard:3} of {total:<3} {label}" for hard, total, label in counts[:RANKING_LENGTH]]
