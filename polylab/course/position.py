"""Where the learner stopped: the lesson and cell that ran last.

    {"format": 1, "lesson": "02", "cell": "02-018"}

It changes with every cell, so it has a file of its own and stays out of the progress record.
"""

import json
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from urllib.parse import quote

from polylab._utils.paths import is_course_directory, list_lessons
from polylab.course.manifest import JSON_ERRORS
lazy from polylab.exercises.progress import load_progress

POSITION_NAME = ".polylab-position.json"


def save_position(notebook: Path, cell_id: str) -> None:
    """Record the cell, if `notebook` is a lesson in a course directory. Never raises."""
    lesson = notebook.name[:2]
    if notebook.name in {path.name for path in list_lessons().values()}:
        with suppress(OSError):
            if is_course_directory(notebook.parent):
                position = {"format": 1, "lesson": lesson, "cell": cell_id}
                notebook.with_name(POSITION_NAME).write_text(json.dumps(position))


def has_unsaved_run(directory: Path) -> bool:
    """Return whether a cell has run since its lesson was last saved."""
    with suppress(*JSON_ERRORS):
        path = directory / POSITION_NAME
        lesson = list_lessons()[json.loads(path.read_bytes())["lesson"]]
        return (directory / lesson.name).stat().st_mtime < path.stat().st_mtime
    return False


def build_resume_url(directory: Path) -> str:
    """Return JupyterLab's URL path for the last lesson used, at its last cell if that is known."""
    lessons, progress = list_lessons(), load_progress(directory)
    lesson, fragment = progress.last_lesson, ""
    with suppress(*JSON_ERRORS):
        path = directory / POSITION_NAME
        position = json.loads(path.read_bytes())
        # A quiz answer, or a check in another editor, can be later than the saved position.
        is_latest = position["lesson"] == lesson or (
            not lesson
            or path.stat().st_mtime >= datetime.fromisoformat(progress.last_time).timestamp()
        )
        if position["format"] == 1 and position["lesson"] in lessons and is_latest:
            lesson, fragment = position["lesson"], f"#cell-id={quote(position['cell'])}"
    if lesson not in lessons:
        lesson = min(lessons)
    return f"/lab/tree/{lessons[lesson].name}{fragment}"
