"""The progress record: an append-only log in the course directory, one JSON object a line.

    {"format": 1, "time": "2027-01-07T19:30:00+00:00", "event": "hint", "exercise": "mse"}

`EVENT_FIELDS` lists the events. Appending needs no lock between kernels, and a killed kernel or a
damaged line costs one event. Every later release must still read format 1.
"""

import json
import os
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from polylab._utils.paths import RECORD_NAME, find_course_directory, read_bounded

type Event = dict[str, Any]

FORMAT = 1
EVENT_FIELDS: dict[str, dict[str, type]] = {
    "check": {"exercise": str, "status": str},
    "hint": {"exercise": str},
    "solution": {"exercise": str},
    "quiz": {"lesson": str, "question": str, "correct": bool},
}

# Events that are not on disk, by course directory: it is read-only, or there is none (None).
_unsaved_events: defaultdict[Path | None, list[Event]] = defaultdict(list)


def record_check(exercise_id: str, status: str) -> None:
    """Record a check whose `status` is "passed", "failed" or "unattempted"."""
    _record_event("check", exercise=exercise_id, status=status)


def record_hint(exercise_id: str) -> None:
    """Record a request for a hint."""
    _record_event("hint", exercise=exercise_id)


def record_solution(exercise_id: str) -> None:
    """Record that the solution was shown."""
    _record_event("solution", exercise=exercise_id)


def record_quiz_answer(lesson: int | str, question_id: str, correct: bool) -> None:
    """Record one answer. `lesson` is a number, such as 2 or "02"."""
    _record_event("quiz", lesson=str(lesson).zfill(2), question=question_id, correct=bool(correct))


def _record_event(kind: str, **fields: Any) -> None:
    directory = _find_current_directory()
    pending = _unsaved_events[directory]
    pending.append(create_event(kind, **fields))
    if directory:
        try:
            append_events(directory, pending)
        except OSError:
            return  # retried with the next event
        pending.clear()


def _find_current_directory() -> Path | None:
    if os.environ.get("POLYLAB_PROGRESS") == "off":  # set while presenting or exporting
        return None
    # Jupyter exports the notebook's path, which still holds after the learner calls os.chdir.
    notebook = Path(os.environ.get("JPY_SESSION_NAME", ""))
    try:
        return find_course_directory(notebook.parent if notebook.is_absolute() else Path.cwd())
    except OSError:  # the working directory was deleted
        return None


def list_events(course_directory: Path | None) -> tuple[list[Event], list[str]]:
    """Return the saved and unsaved events, by default of the current directory, and any errors."""
    directory = course_directory or _find_current_directory()
    unsaved = _unsaved_events.get(directory, [])
    if not directory:
        return unsaved, []
    events, damage = read_events(directory)
    problems = [damage] if damage else []
    if unsaved:
        problems.append(
            f"the record in {directory} is not writable, so new progress ends with this kernel"
        )
    return events + unsaved, problems


def create_event(kind: str, **fields: Any) -> Event:
    time = datetime.now(UTC).isoformat(timespec="seconds")
    return {"format": FORMAT, "time": time, "event": kind, **fields}


def append_events(course_directory: Path, events: list[Event]) -> None:
    """Append `events` in one write. Raises OSError if the record is not writable."""
    content = "".join(f"{json.dumps(event)}\n" for event in events).encode()
    with (course_directory / RECORD_NAME).open("a+b") as file:
        if file.tell():
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":  # a truncated last line must not corrupt the next one
                content = b"\n" + content
        file.write(content)


def read_events(course_directory: Path) -> tuple[list[Event], str]:
    """Return the valid events, oldest first, and a description of any damage to the record."""
    path = course_directory / RECORD_NAME
    try:
        lines = [line for line in read_bounded(path).splitlines() if line.strip()]
    except FileNotFoundError:
        return [], ""
    except OSError as error:
        return [], f"{RECORD_NAME} cannot be read: {error.strerror}"
    events = list(filter(None, map(_parse_event, lines)))
    if damaged_count := len(lines) - len(events):
        return events, f"{RECORD_NAME} is damaged: skipped {damaged_count} of {len(lines)} lines"
    return events, ""


def _parse_event(line: bytes) -> Event | None:
    try:
        event = json.loads(line)
        datetime.fromisoformat(event["time"])
        fields = EVENT_FIELDS[event["event"]].items()
        is_valid = all(isinstance(event[name], field_type) for name, field_type in fields)
        return event if is_valid and event["format"] == FORMAT else None
    except ValueError, LookupError, TypeError, RecursionError:
        return None
