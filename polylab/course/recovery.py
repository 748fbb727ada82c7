"""Recovering passes from saved notebooks, where the progress record is missing or damaged."""

import json
import re
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from polylab._utils.paths import list_lessons
from polylab.course.editions import get_exercise_id
from polylab.course.manifest import JSON_ERRORS
from polylab.exercises.progress import load_progress
from polylab.exercises.record import Event, create_event

PASS_PATTERN = re.compile(r"\W*Correct\.")


def find_unrecorded_passes(directory: Path) -> list[Event]:
    """Return an event for each pass that a lesson's saved output shows and the record lacks."""
    statuses, events = load_progress(directory).exercises, []
    for lesson in list_lessons().values():
        path = directory / lesson.name
        with suppress(*JSON_ERRORS):
            time = datetime.fromtimestamp(path.stat().st_mtime, UTC).isoformat(timespec="seconds")
            for cell in json.loads(path.read_bytes())["cells"]:
                exercise_id = get_exercise_id(cell) or ""
                if statuses.get(exercise_id, "passed") != "passed" and _shows_pass(cell):
                    event = create_event("check", exercise=exercise_id, status="passed")
                    events.append(event | {"time": time})
    return sorted(events, key=lambda event: event["time"])


def _shows_pass(cell: dict) -> bool:
    texts = [output.get("data", {}).get("text/plain", "") for output in cell.get("outputs", [])]
    return any(PASS_PATTERN.match("".join(text)) for text in texts)
