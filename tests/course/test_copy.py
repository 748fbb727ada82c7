import errno
import hashlib
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest
from hatchling.builders.wheel import WheelBuilder
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from polylab._utils import paths
from polylab.course import CourseError, copy, editions
from polylab.course.copy import CopyReport, copy_course, reset_file

CHECKOUT = Path(__file__).parents[2]
FIRST, SECOND, TABLE = "00_start_here.ipynb", "01_next.ipynb", "tables/weights.csv"
MANIFEST = ".polylab.json"


def write_text(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def write_lesson(path, *cells):
    write_text(path, nbformat.writes(new_notebook(cells=list(cells))))


def create_executed_cell(source, **metadata):
    outputs = [new_output("stream", text="stored")]
    return new_code_cell(source, outputs=outputs, execution_count=1, metadata=metadata)


def summarise_cells(path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    return [(cell.source, len(cell.get("outputs", []))) for cell in notebook.cells]


def read_files(directory):
    files = [path for path in directory.rglob("*") if path.is_file()]
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in files}


@pytest.fixture
def lessons(tmp_path, monkeypatch):
    """A small course in place of the real one."""
    directory = tmp_path / "lessons"
    write_lesson(directory / FIRST, new_markdown_cell("θ"))
    write_lesson(
        directory / SECOND,
        create_executed_cell("slope = ...", polylab={"exercise": "slope"}),
        create_executed_cell("print('θ')"),
        new_markdown_cell("Ask the class.", metadata={"slideshow": {"slide_type": "notes"}}),
        create_executed_cell("lab.progress()"),
    )
    write_text(directory / TABLE, "x,y\r\n1,2\r\n")
    for module in paths, copy, editions:
        monkeypatch.setattr(module, "get_originals_directory", lambda: directory)
    exercise = SimpleNamespace(solved_cell="slope = 2")
    monkeypatch.setattr(editions, "get_exercise", {"slope": exercise}.get)
    return directory


@pytest.fixture
def target(lessons, tmp_path):
    return tmp_path / "my work" / "course"


@pytest.fixture(params=["with links", "without links"])
def file_system(request, monkeypatch):
    def deny(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    if request.param == "without links":
        monkeypatch.setattr(os, "link", deny)


def test_lessons_and_data_are_copied_but_not_caches(lessons, target, file_system):
    originals = read_files(lessons)
    write_text(lessons / ".ipynb_checkpoints" / FIRST, "old")
    write_text(lessons / "__pycache__" / "cached.pyc", "old")

    assert copy_course(target) == CopyReport(added=[FIRST, SECOND, TABLE])

    copied = read_files(target)
    assert copied.keys() == {*originals, MANIFEST}
    assert copied[TABLE] == originals[TABLE]
    assert json.loads(copied[FIRST]) == json.loads(originals[FIRST])


def test_a_learners_copy_has_no_teaching_notes_and_no_stale_progress(target):
    copy_course(target)
    assert {cell.execution_count for cell in nbformat.read(target / SECOND, 4).cells} == {None}
    assert summarise_cells(target / SECOND) == [
        ("slope = ...", 1),
        ("print('θ')", 1),
        ("lab.progress()", 0),
    ]


@pytest.mark.parametrize("manifest_is_lost", [False, True])
def test_a_lesson_that_was_only_run_is_not_edited(target, manifest_is_lost):
    copy_course(target)
    notebook = nbformat.read(target / SECOND, as_version=4)
    notebook.metadata.language_info = {"name": "python", "version": "3.15.0"}
    notebook.cells[0].update(outputs=[], execution_count=7)
    notebook.cells.append(new_code_cell(""))  # Shift+Enter on the last cell adds one
    nbformat.write(notebook, target / SECOND)
    if manifest_is_lost:
        (target / MANIFEST).unlink()
    assert copy_course(target) == CopyReport()

    notebook.cells[-1].source = "# mine"
    nbformat.write(notebook, target / SECOND)
    assert copy_course(target) == CopyReport(edited=[SECOND])


@pytest.mark.parametrize("solutions", [False, True])
def test_each_reset_keeps_the_old_file_under_a_new_name(target, solutions):
    copy_course(target, solutions)
    fresh = read_files(target)
    assert reset_file(target, SECOND) is None
    for number in 1, 2:
        write_text(target / SECOND, f"attempt {number}")
        assert reset_file(target, SECOND) == target / f"old_{number}_01_next.ipynb"

    backups = {"old_1_01_next.ipynb": b"attempt 1", "old_2_01_next.ipynb": b"attempt 2"}
    assert read_files(target) == fresh | backups


def test_a_failed_reset_says_where_the_old_file_is(target, monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    copy_course(target)
    write_text(target / FIRST, "my work")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(CourseError, match=r"No space left.*old_1_00_start_here.ipynb"):
        reset_file(target, FIRST)
    assert (target / "old_1_00_start_here.ipynb").read_text() == "my work"


def test_a_read_only_course_directory_still_opens(target, monkeypatch):
    def deny(*_):
        raise PermissionError(errno.EACCES, "Permission denied")

    copy_course(target)
    write_text(target / FIRST, "my work")
    (target / SECOND).unlink()
    monkeypatch.setattr(os, "fsync", deny)
    assert copy_course(target) == CopyReport(edited=[FIRST], write_error="Permission denied")


def test_a_second_run_adds_only_what_is_missing(target):
    copy_course(target)
    write_text(target / FIRST, "my work")
    (target / SECOND).unlink()

    assert copy_course(target) == CopyReport(added=[SECOND], edited=[FIRST])
    assert (target / FIRST).read_text() == "my work"


def test_a_newer_version_is_reported_until_the_copy_is_renamed(lessons, target):
    copy_course(target)
    write_text(target / FIRST, "my work")
    write_lesson(lessons / FIRST, new_markdown_cell("newer"))
    write_lesson(lessons / SECOND, new_markdown_cell("newer"))
    before = read_files(target)

    for _ in range(2):
        assert copy_course(target) == CopyReport(edited=[FIRST], outdated=[FIRST, SECOND])
    assert read_files(target) == before

    (target / FIRST).rename(target / "mine.ipynb")
    assert copy_course(target) == CopyReport(added=[FIRST], outdated=[SECOND])
    assert copy_course(target) == CopyReport(outdated=[SECOND])
    assert summarise_cells(target / FIRST) == [("newer", 0)]


def test_the_first_manifest_format_is_still_read(target):
    write_text(target / FIRST, "old")
    files = {FIRST: hashlib.sha256(b"old").hexdigest()}
    write_text(target / MANIFEST, json.dumps({"format": 1, "edition": "exercises", "files": files}))

    assert copy_course(target) == CopyReport(added=[SECOND, TABLE], outdated=[FIRST])


@pytest.mark.parametrize(
    "damage",
    [
        None,
        b"",
        b"\xff\x00\xfe",
        b"[]",
        b'{"format": 1, "edition": "exer',
        b'{"format": 1, "edition": [], "files": {}}',
        b'{"format": 1, "edition": "exercises", "files": 3}',
        b'{"format": 99, "edition": "solutions", "files": {}}',
    ],
)
def test_a_lost_or_damaged_manifest_is_rebuilt(lessons, target, damage):
    copy_course(target)
    write_text(target / FIRST, "my work")
    (target / MANIFEST).unlink()
    if damage is not None:
        (target / MANIFEST).write_bytes(damage)

    assert copy_course(target) == CopyReport(unrecorded=[FIRST])
    assert (target / FIRST).read_text() == "my work"

    write_lesson(lessons / SECOND, new_markdown_cell("newer"))
    assert copy_course(target).outdated == [SECOND]


def test_a_file_saved_during_the_copy_is_kept(target, monkeypatch, file_system):
    monkeypatch.setattr(os, "fsync", lambda _: write_text(target / FIRST, "my work"))
    monkeypatch.setattr(copy, "list_course_files", lambda: [FIRST])
    monkeypatch.setattr(copy, "write_manifest", lambda *_: None)

    assert copy_course(target).added == []
    assert read_files(target) == {FIRST: b"my work"}


def test_an_interrupted_copy_leaves_nothing_half_written(target, monkeypatch, file_system):
    def interrupt(_):
        # Even a power cut at this point would leave no part of a lesson under its name.
        assert not (target / FIRST).exists()
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "fsync", interrupt)
        copy_course(target)

    assert read_files(target) == {}
    assert copy_course(target).added == [FIRST, SECOND, TABLE]


def test_the_originals_can_be_opened_in_place(lessons):
    before = read_files(lessons)
    assert copy_course(lessons) == CopyReport()
    with pytest.raises(CourseError, match="unsolved edition"):
        copy_course(lessons, solutions=True)
    with pytest.raises(CourseError, match="cannot be reset"):
        reset_file(lessons, SECOND)
    assert read_files(lessons) == before


def test_an_unwritable_directory_is_named_with_the_cause(target, monkeypatch):
    def deny(*_, **__):
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(Path, "mkdir", deny)  # permissions would not stop root
    with pytest.raises(CourseError, match="course: Permission denied"):
        copy_course(target)


def test_missing_lessons_are_not_taken_for_an_empty_course(lessons, target):
    shutil.rmtree(lessons)
    with pytest.raises(CourseError, match="Install polylab again"):
        copy_course(target)


@pytest.mark.parametrize(("solutions", "output_count"), [(False, 0), (True, 1)])
def test_a_learners_copy_does_not_answer_a_prediction(lessons, target, solutions, output_count):
    write_lesson(lessons / FIRST, create_executed_cell("print(6 * 7)", tags=["answer"]))
    copy_course(target, solutions=solutions)
    assert summarise_cells(target / FIRST)[-1] == ("print(6 * 7)", output_count)


def test_the_solved_edition_fills_in_exercises_and_clears_stale_outputs(lessons, target):
    copy_course(target, solutions=True)

    assert "Solved edition" in summarise_cells(target / FIRST)[0][0]
    assert summarise_cells(target / SECOND)[1:] == [
        ("slope = 2", 0),
        ("print('θ')", 1),
        ("Ask the class.", 0),
        ("lab.progress()", 0),
    ]
    assert (target / TABLE).read_bytes() == (lessons / TABLE).read_bytes()
    assert copy_course(target, solutions=True) == CopyReport()


@pytest.mark.parametrize("manifest_is_lost", [False, True])
@pytest.mark.parametrize(("solved", "held"), [(True, "solved"), (False, "unsolved")])
def test_editions_are_never_mixed(target, solved, held, manifest_is_lost):
    copy_course(target, solutions=solved)
    (target / FIRST).unlink()
    if manifest_is_lost:
        (target / MANIFEST).unlink()
    before = read_files(target)

    with pytest.raises(CourseError, match=f"already holds the {held} edition"):
        copy_course(target, solutions=not solved)
    assert read_files(target) == before


def test_a_wheel_holds_the_whole_course_and_works_from_anywhere(tmp_path):
    project, installed = tmp_path / "project", tmp_path / "installed"
    for name in ("polylab", "notebooks"):
        shutil.copytree(CHECKOUT / name, project / name, ignore=shutil.ignore_patterns(".*"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(CHECKOUT / name, project)
    write_text(project / "notebooks" / "only_in_the_wheel.csv", "x,y")
    originals = read_files(project / "notebooks")
    write_text(project / "notebooks" / ".ipynb_checkpoints" / FIRST, "old")

    (wheel,) = WheelBuilder(str(project)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(installed)

    assert read_files(installed / "polylab" / "notebooks") == originals
    tables = Path("polylab", "data", "tables")
    assert read_files(installed / tables) == read_files(CHECKOUT / tables) != {}

    command = [sys.executable, "-m", "polylab", "start", "--no-open"]
    environment = os.environ | {"PYTHONPATH": str(installed)}
    subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    assert (installed / "polylab" / "course" / copy.FORMAT_1_DIGESTS_PATH.name).is_file()
    assert read_files(tmp_path / "polylab-course").keys() == {*originals, MANIFEST}
