"""The two editions of the course: "exercises" for learners, and "solutions"."""

import json
from contextlib import suppress
from pathlib import Path

from polylab._utils.paths import get_originals_directory, is_course_directory, list_lessons
from polylab.course import CourseError
from polylab.course.manifest import JSON_ERRORS, read_manifest
lazy from polylab.exercises.registry import get_exercise

SOLVED_NOTICE = "> **Solved edition.** Every exercise is answered, and teaching notes are included."


def list_course_files() -> list[str]:
    """Return the relative paths of the original notebooks and their data files."""
    root = get_originals_directory()
    if not list_lessons():
        raise CourseError(f"The lessons are missing from {root}. Install polylab again.")
    paths = [
        path.relative_to(root)
        for path in root.rglob("*")
        if path.is_file() and (path.parent == root or not is_course_directory(path.parent))
    ]
    return sorted(
        path.as_posix()
        for path in paths
        if not any(part.startswith((".", "__")) for part in path.parts)
    )


def build_file(name: str, edition: str) -> bytes:
    """Return the content that the course file `name` has in `edition`."""
    content = (get_originals_directory() / name).read_bytes()
    if not name.endswith(".ipynb"):
        return content
    notebook = json.loads(content)
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            _mark_as_not_run(cell)
    if edition == "solutions":
        _solve_notebook(notebook)
    else:
        notebook["cells"] = [cell for cell in notebook["cells"] if get_slide_type(cell) != "notes"]
        for cell in notebook["cells"]:
            if cell["cell_type"] == "code" and "answer" in cell["metadata"].get("tags", []):
                cell["outputs"] = []  # it would answer a prediction before the learner made one
    return f"{json.dumps(notebook, indent=1, ensure_ascii=False, sort_keys=True)}\n".encode()


def detect_edition(directory: Path) -> str | None:
    """Return the edition in `directory`: its manifest's, or else its first readable lesson's."""
    if edition := read_manifest(directory).edition:
        return edition
    for lesson in list_lessons().values():
        with suppress(*JSON_ERRORS):
            metadata = json.loads((directory / lesson.name).read_bytes())["metadata"]
            is_solved = metadata.get("polylab", {}).get("edition") == "solutions"
            return "solutions" if is_solved else "exercises"
    return None


def get_exercise_id(cell: dict) -> str | None:
    return cell["metadata"].get("polylab", {}).get("exercise")


def get_slide_type(cell: dict) -> str:
    return cell["metadata"].get("slideshow", {}).get("slide_type") or ""


def _mark_as_not_run(cell: dict) -> None:
    if "".join(cell["source"]).endswith("lab.progress()"):
        cell["outputs"] = []  # it would show no progress, whatever the learner has done
    for item in cell, *cell["outputs"]:
        if "execution_count" in item:
            item["execution_count"] = None


def _solve_notebook(notebook: dict) -> None:
    notebook["metadata"].setdefault("polylab", {})["edition"] = "solutions"
    for cell in notebook["cells"]:
        if exercise_id := get_exercise_id(cell):
            source = get_exercise(exercise_id).solved_cell.splitlines(keepends=True)
            cell.update(source=source, outputs=[])
    metadata = {"slideshow": {"slide_type": "skip"}}
    notice = {"id": "solved-edition", "cell_type": "markdown", "source": [SOLVED_NOTICE]}
    notebook["cells"].insert(0, notice | {"metadata": metadata})
