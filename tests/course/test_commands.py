"""`polylab start`, `status` and `reset`, on the real lessons."""

import json
import os
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_output

import polylab as lab
from polylab import cli
from polylab._utils.paths import MANIFEST_NAME, RECORD_NAME, list_lessons
from polylab.course.commands import format_report
from polylab.course.copy import CopyReport
from polylab.course.editions import get_exercise_id
from polylab.course.position import POSITION_NAME, build_resume_url, save_position
from polylab.exercises.progress import load_progress
from polylab.exercises.record import append_events, create_event

LESSON = "02_normal_equation.ipynb"


@pytest.fixture
def run_command(tmp_path, monkeypatch, capsys):
    """`run_command(command_line)` checks the exit status and returns the output."""
    monkeypatch.chdir(tmp_path)

    def run(command_line, expected_status=0):
        assert cli.main(command_line.split()) == expected_status
        return "".join(capsys.readouterr())

    return run


@pytest.fixture
def directory(run_command, tmp_path):
    run_command("start --no-open")
    return tmp_path / "polylab-course"


def record_pass(directory, exercise_id):
    append_events(directory, [create_event("check", exercise=exercise_id, status="passed")])


def test_no_lesson_of_a_learner_has_teaching_notes(directory):
    for lesson in list_lessons().values():
        text = (directory / lesson.name).read_text(encoding="utf-8")
        assert '"notes"' not in text and "Teaching note" not in text


@pytest.mark.parametrize("arguments", ["", ".", "polylab-course"])
@pytest.mark.parametrize("subdirectory", [".", "data"])
def test_start_inside_a_course_directory_uses_it(directory, run_command, subdirectory, arguments):
    (directory / "data").mkdir()
    os.chdir(directory / subdirectory)
    assert f"The course is in {directory}\n" in run_command(f"start --no-open {arguments}")
    assert list(directory.rglob(MANIFEST_NAME)) == [directory / MANIFEST_NAME]


def test_start_inside_the_solved_edition_needs_no_option(run_command):
    run_command("start answers --solutions --no-open")
    assert "polylab start" in (output := run_command("status answers"))
    assert output.endswith("answers --solutions\n")
    os.chdir("answers")
    assert run_command("start --no-open") == f"The course is in {Path.cwd()}\n"


def test_status_shows_every_lesson_and_the_next_step(directory, run_command):
    record_pass(directory, "design_matrix")
    output = run_command("status")
    assert all(f"\n{int(lesson)}. " in output for lesson in list_lessons())
    assert "1 of" in next(line for line in output.splitlines() if line.startswith("2. "))
    assert output.endswith("`line_by_hand` in lesson 2.\nTo continue, run: polylab start\n")


@pytest.mark.parametrize("command_line", ["status", "status other", "reset 2"])
def test_a_missing_course_directory_is_not_created(run_command, tmp_path, command_line):
    assert "is not a course directory" in run_command(command_line, expected_status=1)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("lesson", ["2", "02", "02_normal_equation", LESSON])
def test_reset_keeps_the_file_and_the_progress(directory, run_command, lesson):
    fresh = (directory / LESSON).read_bytes()
    (directory / LESSON).write_text("my work")
    record_pass(directory, "design_matrix")

    assert "old_1_02_normal_equation.ipynb" in run_command(f"reset {lesson}")

    assert (directory / LESSON).read_bytes() == fresh
    assert (directory / "old_1_02_normal_equation.ipynb").read_text() == "my work"
    assert load_progress(directory).exercises["design_matrix"] == "passed"


def test_reset_rejects_an_unknown_lesson(directory, run_command):
    assert "Choose from 00, 01, 02" in run_command("reset 99", expected_status=1)
    assert run_command("reset outdated") == "No file is outdated.\n"


def test_a_pass_in_a_saved_lesson_is_recovered_once(directory, run_command):
    notebook = nbformat.read(directory / LESSON, as_version=4)
    cell = next(cell for cell in notebook.cells if get_exercise_id(cell) == "design_matrix")
    feedback = lab.check("centred", lambda x: x - x.mean())
    cell.outputs = [new_output("display_data", {"text/plain": repr(feedback)})]
    nbformat.write(notebook, directory / LESSON)

    assert "\n1 of " in run_command("status")
    assert not (directory / RECORD_NAME).exists()
    for _ in range(2):
        run_command("start --no-open")
    assert json.loads((directory / RECORD_NAME).read_text())["exercise"] == "design_matrix"


def test_the_resume_url_follows_the_latest_activity(directory):
    assert build_resume_url(directory) == "/lab/tree/00_start_here.ipynb"
    record_pass(directory, "mse")
    assert build_resume_url(directory) == "/lab/tree/01_data_generation.ipynb"
    save_position(directory / LESSON, "a-cell")
    save_position(directory / "02_scratch.ipynb", "another-cell")
    assert build_resume_url(directory) == f"/lab/tree/{LESSON}#cell-id=a-cell"
    os.utime(directory / POSITION_NAME, (0, 0))
    assert build_resume_url(directory) == "/lab/tree/01_data_generation.ipynb"


@pytest.mark.parametrize("damage", ["", "[]", '{"format": 1, "lesson": "77", "cell": "a"}'])
def test_a_damaged_position_falls_back_to_the_record(directory, damage):
    record_pass(directory, "design_matrix")
    (directory / POSITION_NAME).write_text(damage)
    assert build_resume_url(directory) == f"/lab/tree/{LESSON}"


def test_no_position_is_saved_outside_a_course_directory(tmp_path):
    save_position(tmp_path / LESSON, "a-cell")
    assert list(tmp_path.iterdir()) == []


def test_the_report_distinguishes_work_from_newer_versions(directory):
    report = CopyReport(added=["a"], edited=["b", "c"], outdated=["c", "d"], unrecorded=["e"])
    assert format_report(report, directory).splitlines()[1:] == [
        "Added 1 file.",
        "Kept your work in b, c.",
        "These have a newer version:",
        "  c (your copy holds your work)",
        "  d (your copy is unchanged)",
        "To get them all, run: polylab reset outdated",
        "These differ from the course's, through your work or a newer version:",
        "  e",
        "To get one, such as lesson 2, run: polylab reset 2",
        "A reset keeps your file under another name, and keeps your progress.",
    ]


def test_the_report_gives_no_advice_when_nothing_is_newer(directory):
    assert "reset" not in format_report(CopyReport(edited=["a"]), directory)
