"""Copying the lessons into a course directory. A learner's file is never overwritten."""

import itertools
import json
import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from polylab._utils.files import create_file, rename_exclusively
from polylab._utils.paths import get_originals_directory
from polylab.course import CourseError
from polylab.course.editions import build_file, detect_edition, list_course_files
from polylab.course.manifest import (
    EDITION_LABELS,
    Manifest,
    compute_digest,
    compute_sha256,
    read_manifest,
    write_manifest,
)

# The digests of both editions of the notebooks that were copied with a format 1 manifest. Its
# hashes of whole files cannot distinguish a lesson that was run from one that was edited.
FORMAT_1_DIGESTS_PATH = Path(__file__).with_name("format_1_digests.json")


@dataclass
class CopyReport:
    """File names, by their state in the course directory."""

    added: list[str] = field(default_factory=list)
    edited: list[str] = field(default_factory=list)  # the cell sources changed since the copy
    outdated: list[str] = field(default_factory=list)  # the package has a newer version
    unrecorded: list[str] = field(default_factory=list)  # differs, and has no manifest entry
    write_error: str = ""  # why an existing course directory could not be updated


def copy_course(directory: Path, solutions: bool = False) -> CopyReport:
    """Add to `directory` the lessons and data files that it lacks, and classify the others."""
    names = list_course_files()
    edition = "solutions" if solutions else "exercises"
    existing_edition = detect_edition(directory)
    _require_edition(directory, actual=existing_edition or edition, expected=edition)
    if is_originals_directory(directory):
        return CopyReport()  # a contributor edits these in place, with no manifest
    if os.path.exists(directory) and not directory.is_dir():
        raise CourseError(f"{directory} is a file. Name a directory for the course.")

    report, stored = CopyReport(), read_manifest(directory)
    manifest = Manifest(edition, dict(stored.files))
    contents = {name: build_file(name, edition) for name in names}
    for name, content in contents.items():
        _classify_file(directory, name, compute_digest(content), manifest, report)
    try:
        for name, content in contents.items():
            if create_file(directory / name, content):
                report.added.append(name)
                manifest.files[name] = compute_digest(content)
        if manifest != stored:
            write_manifest(directory, manifest)
    except OSError as error:
        if existing_edition is None:
            raise CourseError(
                f"Cannot copy the course to {directory}: {error.strerror}. Name another directory."
            ) from error
        report.write_error = str(error.strerror)  # its lessons can still be opened
    return report


def reset_file(directory: Path, name: str) -> Path | None:
    """Write a fresh copy of the course file `name`. Return the old file's new path, if any."""
    if is_originals_directory(directory):
        raise CourseError(f"{directory} holds the original lessons, which cannot be reset.")
    edition = detect_edition(directory) or "exercises"
    path, content, backup_path = directory / name, build_file(name, edition), None
    try:
        if os.path.lexists(path) and not (path.is_file() and path.read_bytes() == content):
            backup_path = _rename_to_backup(path)
        create_file(path, content)
        digests = read_manifest(directory).files | {name: compute_digest(content)}
        write_manifest(directory, Manifest(edition, digests))
    except OSError as error:
        location = f" Your file is now {backup_path.name}." if backup_path else ""
        raise CourseError(f"Cannot reset {path}: {error.strerror}.{location}") from error
    return backup_path


def _rename_to_backup(path: Path) -> Path:
    # A prefix, because JupyterLab's file browser truncates the end of a name.
    for number in itertools.count(1):
        with suppress(FileExistsError):
            backup_path = path.with_name(f"old_{number}_{path.name}")
            rename_exclusively(path, backup_path)
            break
    return backup_path


def _classify_file(
    directory: Path, name: str, latest_digest: str, manifest: Manifest, report: CopyReport
) -> None:
    try:
        content = (directory / name).read_bytes()
    except OSError:
        return
    digest, copied_digest = compute_digest(content), manifest.files.get(name)
    if digest == latest_digest:
        manifest.files[name] = digest
    elif copied_digest in (digest, compute_sha256(content)) or _is_format_1_lesson(name, digest):
        report.outdated.append(name)
    elif copied_digest is None:
        report.unrecorded.append(name)
    else:
        report.edited.append(name)
        if copied_digest != latest_digest:
            report.outdated.append(name)


def _is_format_1_lesson(name: str, digest: str) -> bool:
    return digest in json.loads(FORMAT_1_DIGESTS_PATH.read_bytes()).get(name, [])


def is_originals_directory(directory: Path) -> bool:
    return os.path.exists(directory) and directory.samefile(get_originals_directory())


def _require_edition(directory: Path, actual: str, expected: str) -> None:
    if actual != expected:
        change = "add" if actual == "solutions" else "leave out"
        raise CourseError(
            f"{directory} already holds the {EDITION_LABELS[actual]} edition, so nothing was "
            f"written. Name a directory outside it for the {EDITION_LABELS[expected]} edition, "
            f"or {change} --solutions to open this one."
        )
