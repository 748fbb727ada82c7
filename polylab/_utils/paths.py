"""Locating the original lessons, and a course directory and its hidden files."""

import errno
import os
from pathlib import Path

DEFAULT_DIRECTORY_NAME = "polylab-course"
FIRST_LESSON_NAME = "00_start_here.ipynb"
MANIFEST_NAME = ".polylab.json"
RECORD_NAME = ".polylab-progress.jsonl"
MAX_FILE_MEGABYTES = 20  # about 150,000 events of a progress record


def get_originals_directory() -> Path:
    """Return the directory of the original lessons, in an installed package or a checkout."""
    package = Path(__file__).resolve().parents[1]
    installed = package / "notebooks"
    return installed if installed.is_dir() else package.parent / "notebooks"


def list_lessons() -> dict[str, Path]:
    """Map each lesson's two-digit number to its original notebook, in course order."""
    paths = sorted(get_originals_directory().glob("[0-9][0-9]_*.ipynb"))
    return {path.name[:2]: path for path in paths}


def is_course_directory(path: Path) -> bool:
    """Return whether `path` has a manifest or a progress record. Either one may be lost."""
    return os.path.lexists(path / MANIFEST_NAME) or os.path.lexists(path / RECORD_NAME)


def find_course_directory(path: Path) -> Path | None:
    """Return the course directory that is or contains the absolute `path`, if there is one."""
    if path == get_originals_directory():  # even if the checkout is inside a course directory
        return None
    return next(filter(is_course_directory, [path, *path.parents]), None)


def read_bounded(path: Path) -> bytes:
    """Read a file. Raises OSError for an oversized one, or for a pipe or device that may block."""
    if path.stat().st_size > MAX_FILE_MEGABYTES * 10**6 or not path.is_file():
        raise OSError(errno.EINVAL, f"it is not a file of at most {MAX_FILE_MEGABYTES} MB")
    return path.read_bytes()
