"""What `polylab start`, `status` and `reset` do and print."""

import os
import shlex
import subprocess
from contextlib import suppress
from pathlib import Path

from polylab._utils.paths import DEFAULT_DIRECTORY_NAME, find_course_directory, is_course_directory
from polylab.course import CourseError
from polylab.course.copy import CopyReport, copy_course, is_originals_directory, reset_file
from polylab.course.editions import detect_edition, list_course_files
from polylab.course.recovery import find_unrecorded_passes
from polylab.exercises.progress import load_progress
from polylab.exercises.record import append_events


def prepare_course(requested: Path | None, solutions: bool) -> Path:
    """Create or update the course directory for `polylab start`, and return it."""
    directory = resolve_directory(requested)
    if requested not in (None, directory):
        print(f"{requested} is inside a course directory, which is used instead.")
    if requested is None and Path.cwd().is_relative_to(directory):
        solutions = solutions or detect_edition(directory) == "solutions"
    report = copy_course(directory, solutions)
    _save_recovered_passes(directory)
    print(format_report(report, directory), flush=True)
    return directory


def print_status(requested: Path | None) -> None:
    """Print the progress in a course directory, without writing to it."""
    directory = _resolve_existing_directory(requested)
    progress = load_progress(directory, find_unrecorded_passes(directory))
    print(f"The course is in {directory}\n\n{progress!r}")
    print(f"To continue, run: {_format_command('start', directory)}")


def reset_lesson(lesson: str, requested: Path | None) -> None:
    """Reset `lesson`: a number, a course file's name, or "outdated" for all outdated files."""
    directory = _resolve_existing_directory(requested)
    if lesson == "outdated":
        names = copy_course(directory, detect_edition(directory) == "solutions").outdated
    else:
        names = [_find_course_file(lesson)]
    _save_recovered_passes(directory)
    for name in names:
        backup_path = reset_file(directory, name)
        backup_note = f" Your old file is now {backup_path.name}." if backup_path else ""
        print(f"{name} is a fresh copy.{backup_note}")
    print(
        "Your progress is kept. If JupyterLab has the old notebook open, "
        "choose File > Reload Notebook from Disk."
        if names
        else "No file is outdated."
    )


def resolve_directory(requested: Path | None) -> Path:
    """Return the course directory that contains DIR or the shell, or else DIR or its default."""
    enclosing = find_course_directory(requested or Path.cwd())
    return enclosing or requested or Path.cwd() / DEFAULT_DIRECTORY_NAME


def format_report(report: CopyReport, directory: Path) -> str:
    """Describe what the copy did, and how to get newer lessons."""
    lines = [f"The course is in {directory}"]
    if report.added:
        lines.append(f"Added {len(report.added)} file{'s' if len(report.added) > 1 else ''}.")
    if report.write_error:
        lines.append(f"Cannot write there ({report.write_error}), so changes will not be saved.")
    if report.edited:
        lines.append(f"Kept your work in {', '.join(report.edited)}.")
    if report.outdated:
        lines.append("These have a newer version:")
        for name in report.outdated:
            state = "holds your work" if name in report.edited else "is unchanged"
            lines.append(f"  {name} (your copy {state})")
        lines.append(f"To get them all, run: {_format_command('reset outdated', directory)}")
    if report.unrecorded:
        lines.append("These differ from the course's, through your work or a newer version:")
        lines += [f"  {name}" for name in report.unrecorded]
    if report.outdated or report.unrecorded:
        lines.append(f"To get one, such as lesson 2, run: {_format_command('reset 2', directory)}")
        lines.append("A reset keeps your file under another name, and keeps your progress.")
    if is_course_directory(nested := directory / DEFAULT_DIRECTORY_NAME):
        lines.append(f"It contains a second copy. To open that: {_format_command('start', nested)}")
    return "\n".join(lines)


def _format_command(command: str, directory: Path) -> str:
    arguments = ["polylab", *command.split()]
    if directory != resolve_directory(None):
        arguments.append(str(directory))
    if command == "start" and detect_edition(directory) == "solutions":
        arguments.append("--solutions")
    return subprocess.list2cmdline(arguments) if os.name == "nt" else shlex.join(arguments)


def _resolve_existing_directory(requested: Path | None) -> Path:
    directory = resolve_directory(requested)
    if not (is_course_directory(directory) or detect_edition(directory)):
        raise CourseError(
            f"{directory} is not a course directory. Create one with `polylab start`, "
            "or add the path of yours to the end of the command."
        )
    return directory


def _find_course_file(lesson: str) -> str:
    names = list_course_files()
    for name in names:
        if lesson in (name, Path(name).stem) or name.startswith(f"{lesson.zfill(2)}_"):
            return name
    choices = ", ".join(name[:2] if name[0].isdigit() else name for name in names)
    raise CourseError(f"There is no lesson {lesson!r}. Choose from {choices} or outdated.")


def _save_recovered_passes(directory: Path) -> None:
    if not is_originals_directory(directory) and (events := find_unrecorded_passes(directory)):
        with suppress(OSError):  # a read-only directory still opens
            append_events(directory, events)
