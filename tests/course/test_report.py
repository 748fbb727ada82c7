import csv
import os
import sys
from pathlib import Path

import pytest

from polylab import cli
from polylab._utils.paths import FIRST_LESSON_NAME, MAX_FILE_MEGABYTES, RECORD_NAME
from polylab.course.manifest import Manifest, write_manifest
from polylab.course.report import escape_formula
from polylab.exercises.record import append_events, create_event
from polylab.exercises.registry import QUESTIONS_BY_LESSON

QUESTION = QUESTIONS_BY_LESSON["01"][1]


def create_checks(exercise_id, *statuses):
    return [create_event("check", exercise=exercise_id, status=status) for status in statuses]


def create_answers(*results):
    return [create_event("quiz", lesson="01", question=QUESTION.id, correct=r) for r in results]


def create_course(path, events=(), edition="exercises"):
    directory = Path(path)
    directory.mkdir(parents=True)
    write_manifest(directory, Manifest(edition))
    if events:
        append_events(directory, events)
    return directory


@pytest.fixture(autouse=True)
def run_report(tmp_path, monkeypatch):
    """`run_report(*paths)` returns the CSV's rows by learner."""
    monkeypatch.chdir(tmp_path)

    def run(*paths):
        assert cli.main(["report", *map(str, paths), "--output", "report.csv"]) == 0
        with open("report.csv", encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        assert len({row["learner"] for row in rows}) == len(rows)
        return {row["learner"]: row for row in rows}

    return run


def test_a_row_has_the_learners_counts(run_report):
    events = [
        *create_checks("mse", "unattempted", "failed", "failed", "passed", "passed"),
        *create_checks("design_matrix", "failed"),
        create_event("hint", exercise="mse"),
        *[create_event("solution", exercise="r2")] * 2,
        *create_answers(False, True),
    ]
    create_course("class/Zoë", events)
    expected = {
        "record": "ok",
        "passed": "1",
        "attempts": "4",
        "hints": "1",
        "solutions_seen": "1",
        "quiz_answered": "1",
        "quiz_correct_first": "0",
        "quiz_correct_latest": "1",
        "lesson_01_passed": "1",
        "lesson_01_quiz_first": "0",
        "lesson_02_quiz_first": "",
        "mse_attempts": "3",
        "design_matrix_status": "failed",
        "r2_solution_seen": "1",
    }
    row = run_report("class/Zoë")["Zoë"]
    assert {column: row[column] for column in expected} == expected


def test_the_hardest_items_are_ranked(run_report, capsys):
    for index in range(10):
        events = create_checks("mse", *["failed"] * (index < 8), "passed")
        events += create_checks("r2", *["failed"] * (index < 1), "passed")
        events += create_checks("centred", "passed") + create_answers(index < 3, True)
        events += create_checks("design_matrix", "failed") if index == 0 else []
        create_course(f"class/{index}", events)
    create_course("class/answers", create_checks("mse", "passed"), edition="solutions")

    assert "solved edition" in run_report("class")["answers"]["record"]

    output = capsys.readouterr().out
    assert [" ".join(line.split()) for line in output.splitlines() if line.startswith("  ")] == [
        "8 of 10 lesson 1: mse",
        "1 of 1 lesson 2: design_matrix",
        "1 of 10 lesson 1: r2",
        f"7 of 10 lesson 1, question 2: {QUESTION.text}",
    ]
    assert "no proof against cheating" in output


@pytest.mark.parametrize("paths", ["home", "home/ada home/bo home/cy home/ada/polylab-course"])
def test_home_directories_give_one_row_each(run_report, paths):
    create_course("home/ada/polylab-course", create_checks("mse", "passed"))
    create_course("home/bo/polylab-course")
    for unrelated in "ada/Downloads", "cy/Documents", ".snapshots/a":
        Path("home", unrelated).mkdir(parents=True)

    rows = run_report(*paths.split())

    assert {name: row["passed"] for name, row in rows.items()} == {"ada": "1", "bo": "", "cy": ""}
    assert "no exercise has been checked" in rows["bo"]["record"]
    assert "no course directory" in rows["cy"]["record"]


def test_each_problem_is_reported_in_its_row(run_report):
    create_course("class/ok", create_checks("mse", "passed"))
    with (create_course("class/partial", create_checks("mse", "passed")) / RECORD_NAME).open(
        "ab"
    ) as file:
        file.write(b'{"format"')
    (create_course("class/binary") / RECORD_NAME).write_bytes(b"\xff\x00")
    (create_course("class/huge") / RECORD_NAME).touch()
    os.truncate(f"class/huge/{RECORD_NAME}", MAX_FILE_MEGABYTES * 10**6 + 1)
    Path("class/visible").mkdir()
    for name in f"visible/{FIRST_LESSON_NAME}", "packed.zip", "ok.zip", "roster.txt":
        Path("class", name).touch()
    expected = {
        "class/ok": ("ok", "1"),
        "class/partial": ("skipped 1 of 2 lines", "1"),
        "class/binary": ("skipped 1 of 1 lines", ""),
        "class/huge": ("at most 20 MB", ""),
        "class/visible": ("was not handed in", ""),
        "class/packed.zip": ("unpack this archive", ""),
        "absent": ("cannot read the directory", ""),
    }

    rows = run_report("class", "absent")

    assert rows.keys() == expected.keys()
    for name, (note, passed) in expected.items():
        assert note in rows[name]["record"] and rows[name]["passed"] == passed


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no named pipes in directories")
def test_a_pipe_in_place_of_a_record_does_not_block(run_report):
    os.mkfifo(create_course("ada") / RECORD_NAME)
    assert "not a file" in run_report("ada")["ada"]["record"]


def test_a_formula_like_name_stays_text(run_report):
    for name in "=1+1", "@SUM(A1)", "Ada, B":
        create_course(f"class/{name}")
    assert run_report("class").keys() == {"'=1+1", "'@SUM(A1)", "Ada, B"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-2", "'-2"),
        (" +A1", "' +A1"),
        ("\t=A1", "?=A1"),
        ("a;=A1", "a;'=A1"),
        ("Jo-Ann", "Jo-Ann"),
    ],
)
def test_escape_formula(text, expected):
    assert escape_formula(text) == expected


@pytest.mark.parametrize(
    ("command_line", "expected_message"),
    [
        ("absent --output a.csv", "Found no course directory"),
        ("ada --output ada/lesson.ipynb", "must name a .csv file"),
        ("ada --output absent/a.csv", "Cannot write"),
    ],
)
def test_a_wrong_argument_is_explained(command_line, expected_message, capsys):
    create_course("ada")
    assert cli.main(["report", *command_line.split()]) == 1
    assert expected_message in capsys.readouterr().err
