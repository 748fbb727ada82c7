"""Finding a class's course directories and reading their records. No notebook is opened."""

import os
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from polylab._utils.paths import (
    DEFAULT_DIRECTORY_NAME,
    FIRST_LESSON_NAME,
    MANIFEST_NAME,
    RECORD_NAME,
    is_course_directory,
)
from polylab.course import CourseError
from polylab.course.manifest import read_manifest
from polylab.exercises.progress import Progress, load_progress

MAX_SEARCH_DEPTH = 3  # as in /home, NAME, Documents, polylab-course
ARCHIVE_SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz", ".7z", ".rar")


@dataclass
class Learner:
    """One submission. `progress` is None if the directory has no usable record."""

    name: str
    directory: Path
    progress: Progress | None
    notes: list[str]
    is_solved_edition: bool = False


def load_learners(paths: list[Path]) -> list[Learner]:
    """Load every submission in or under `paths`. Raises CourseError if there is no course."""
    groups = [find_directories(path, is_only_path=len(paths) == 1) for path in paths]
    directories = list(dict.fromkeys(each for group in groups for each in group))
    if not any(map(_has_course_files, directories)):
        raise CourseError(
            f"Found no course directory within {MAX_SEARCH_DEPTH} levels of {paths[0]}"
            f"{' or the other paths' if paths[1:] else ''}. "
            "Unpack any archives, and check that you may read the directories."
        )
    return list(map(load_learner, derive_names(directories), directories))


def find_directories(path: Path, is_only_path: bool) -> list[Path]:
    """Return the course directories in or under `path`, and the submissions that contain none."""
    if _has_course_files(path):
        return [path]
    groups = {
        entry: _search_directory(entry, MAX_SEARCH_DEPTH - 1) for entry in _list_entries(path)
    }
    names = [entry.name for entry, group in groups.items() if group]
    # Every entry of a class directory is a learner's. A home directory has unrelated entries.
    is_class = DEFAULT_DIRECTORY_NAME not in names and len(names) >= (1 if is_only_path else 2)
    if is_class:
        groups = {entry: group or [entry] for entry, group in groups.items()}
    return [each for group in groups.values() for each in group] or [path]


def _search_directory(path: Path, depth: int) -> list[Path]:
    if _has_course_files(path):
        return [path]
    # A learner's own symbolic links can lead anywhere, so they are not followed.
    entries = [entry for entry in _list_entries(path) if not entry.is_symlink()] if depth else []
    return [each for entry in entries for each in _search_directory(entry, depth - 1)]


def _has_course_files(path: Path) -> bool:
    # A copy made with `cp *` or a file manager has the lessons without the hidden files.
    return is_course_directory(path) or os.path.lexists(path / FIRST_LESSON_NAME)


def _list_entries(path: Path) -> list[Path]:
    """Return the visible subdirectories, and the archives that have not been unpacked."""
    try:
        entries = sorted(each for each in path.iterdir() if not each.name.startswith((".", "__")))
    except OSError:
        return []
    directories = [entry for entry in entries if entry.is_dir()]
    archives = [
        entry
        for entry in entries
        for suffix in ARCHIVE_SUFFIXES
        if entry.name.endswith(suffix)
        and not os.path.isdir(entry.with_name(entry.name.removesuffix(suffix)))
    ]
    return directories + archives


def derive_names(directories: list[Path]) -> list[str]:
    """Name each learner by their path, less the common parent and a default directory name.

    >>> derive_names([Path("/home/ada/polylab-course"), Path("/home/bo/work"), Path("/home/cy")])
    ['ada', 'bo/work', 'cy']
    """
    paths = [path.parent if path.name == DEFAULT_DIRECTORY_NAME else path for path in directories]
    levels = zip(*(path.parent.parts for path in paths))
    common_length = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    return ["/".join(path.parts[common_length:]) for path in paths]


def load_learner(name: str, directory: Path) -> Learner:
    if directory.name.endswith(ARCHIVE_SUFFIXES) and os.path.isfile(directory):
        return Learner(name, directory, None, ["no record: unpack this archive"])
    try:
        os.listdir(directory)
    except OSError as error:
        return Learner(name, directory, None, [f"cannot read the directory: {error.strerror}"])
    if not os.path.lexists(directory / RECORD_NAME):
        if os.path.lexists(directory / MANIFEST_NAME):
            note = "no record: no exercise has been checked, or the record was deleted"
        elif _has_course_files(directory):
            note = f"no record: the hidden file {RECORD_NAME} was not handed in"
        else:
            note = "no record: no course directory found"
        return Learner(name, directory, None, [note])
    progress = load_progress(directory)
    is_solved = read_manifest(directory).edition == "solutions"
    notes = progress.problems + (["solved edition, left out of the rankings"] if is_solved else [])
    is_usable = progress.last_lesson or not progress.problems
    return Learner(name, directory, progress if is_usable else None, notes, is_solved)
