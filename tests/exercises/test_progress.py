import errno
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polylab._utils.paths import MANIFEST_NAME, RECORD_NAME, list_lessons
from polylab.exercises import record
from polylab.exercises.progress import load_progress, progress
from polylab.exercises.record import record_check, record_hint, record_quiz_answer, record_solution
from polylab.exercises.registry import EXERCISES, EXERCISES_BY_LESSON, QUESTIONS_BY_LESSON


@pytest.fixture
def directory(tmp_path, monkeypatch):
    (tmp_path / MANIFEST_NAME).write_text("{}")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def complete_lesson(lesson):
    for exercise in EXERCISES_BY_LESSON[lesson]:
        record_check(exercise.id, "passed")
    for question in QUESTIONS_BY_LESSON[lesson]:
        record_quiz_answer(lesson, question.id, True)


def test_every_kind_of_event_survives_a_restart(directory, restart_kernel):
    for status in ("unattempted", "failed", "failed", "passed"):
        record_check("mse", status)
    record_hint("mse")
    record_hint("mse")
    record_solution("r2")
    record_quiz_answer(2, "first", False)
    record_quiz_answer("02", "first", True)
    restart_kernel()

    result = progress()

    assert result.exercises == dict.fromkeys(EXERCISES, "unattempted") | {"mse": "passed"}
    assert (result.attempts, result.hints, result.solutions) == ({"mse": 3}, {"mse": 2}, {"r2"})
    assert result.quiz_answers == {("02", "first"): [False, True]}
    assert (result.last_lesson, result.problems) == ("02", [])


def test_format_1_is_read(directory):
    (directory / RECORD_NAME).write_text(
        '{"format": 1, "time": "2027-01-07T19:30:00+00:00", "event": "check", '
        '"exercise": "mse", "status": "passed"}\r\n'
        '{"format": 1, "time": "2027-01-08T19:30:00+00:00", "event": "hint", "exercise": "gone"}'
    )
    result = progress()
    assert (result.exercises["mse"], result.problems) == ("passed", [])
    assert (result.last_time, result.hints) == ("2027-01-07T19:30:00+00:00", {})


@pytest.mark.parametrize("later_status", ["unattempted", "failed", "passed"])
def test_a_pass_is_permanent_and_ends_the_attempt_count(directory, later_status):
    record_check("mse", "passed")
    record_check("mse", later_status)
    assert (progress().exercises["mse"], progress().attempts["mse"]) == ("passed", 1)


def test_outside_a_course_directory_nothing_is_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    record_check("mse", "passed")
    assert (progress().exercises["mse"], progress().problems) == ("passed", [])
    assert list(tmp_path.iterdir()) == []


def test_the_record_can_be_turned_off(directory, monkeypatch):
    record_check("mse", "passed")
    monkeypatch.setenv("POLYLAB_PROGRESS", "off")
    record_hint("mse")
    assert progress().exercises["mse"] == "unattempted"
    assert len(record.read_events(directory)[0]) == 1


def test_the_record_is_found_from_a_subdirectory_and_after_chdir(directory, monkeypatch):
    (directory / "data").mkdir()
    monkeypatch.chdir("data")
    record_hint("mse")
    monkeypatch.setenv("JPY_SESSION_NAME", str(directory / "lesson.ipynb"))
    monkeypatch.chdir(directory.parent)
    record_hint("mse")
    assert len(record.read_events(directory)[0]) == 2


@pytest.mark.skipif(sys.platform == "win32", reason="simultaneous appends can lose one event")
def test_concurrent_and_killed_processes_lose_no_event(directory):
    code = """
import os, sys
from polylab.exercises.record import record_hint
print(flush=True), sys.stdin.read()
for _ in range(500):
    record_hint("mse")
os.kill(os.getpid(), 9)
"""
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    environment = os.environ | {"PYTHONPATH": str(Path(record.__file__).parents[2])}
    command = [sys.executable, "-c", code]
    with (
        subprocess.Popen(command, env=environment, **options) as first,
        subprocess.Popen(command, env=environment, **options) as second,
    ):
        first.stdout.readline(), second.stdout.readline()
        first.stdin.close(), second.stdin.close()
    assert (first.returncode, second.returncode) == (-9, -9)
    assert (progress().hints["mse"], progress().problems) == (1000, [])


@pytest.mark.parametrize(
    "damage",
    [
        b'{"format": 1, "time": "2027-',
        b"\x00" * 100,
        b"\xff\xfe\x80\n",
        b"[1]\n",
        b"[" * 200_000,
        json.dumps(record.create_event("check", exercise=["r2"], status="passed")).encode(),
        json.dumps(record.create_event("hint", exercise="r2") | {"format": 2}).encode(),
    ],
    ids=["truncated", "zeros", "binary", "list", "nested", "wrong type", "newer format"],
)
def test_damage_costs_only_the_damaged_line(directory, damage):
    record_check("mse", "passed")
    with (directory / RECORD_NAME).open("ab") as file:
        file.write(damage)
    record_check("r2", "failed")

    result = progress()

    assert (result.exercises["mse"], result.exercises["r2"]) == ("passed", "failed")
    assert "skipped 1 of 3 lines" in repr(result)


json_values = st.none() | st.integers() | st.lists(st.none()) | st.sampled_from(["mse", "01", ""])


@given(
    kind=st.sampled_from(list(record.EVENT_FIELDS)),
    changes=st.dictionaries(
        st.sampled_from(["time", "event", "exercise", "status", "lesson", "question"]), json_values
    ),
)
def test_no_edited_event_raises(tmp_path_factory, kind, changes):
    directory = tmp_path_factory.mktemp("edited")
    fields = {"exercise": "mse", "status": "passed", "lesson": "01", "question": "a"}
    record.append_events(directory, [record.create_event(kind, **fields, correct=True) | changes])
    assert load_progress(directory).exercises.keys() == EXERCISES.keys()


def test_a_read_only_directory_keeps_events_until_it_is_writable(
    directory, monkeypatch, restart_kernel
):
    def deny_writing(path, mode="r", *arguments, **options):
        if "a" in mode:
            raise PermissionError(errno.EACCES, "Permission denied")
        return open(path, mode, *arguments, **options)

    record_check("r2", "passed")
    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", deny_writing)  # root ignores permission bits
        record_check("mse", "passed")
        assert progress().exercises["mse"] == progress().exercises["r2"] == "passed"
        assert "not writable" in repr(progress())

    record_hint("mse")
    restart_kernel()
    assert (progress().exercises["mse"], progress().problems) == ("passed", [])


def test_a_directory_in_place_of_the_record_stops_nothing(directory):
    (directory / RECORD_NAME).mkdir()
    record_check("mse", "passed")
    assert progress().exercises["mse"] == "passed"
    assert "is not a file" in repr(progress())


def test_the_next_step_follows_the_learner_through_the_course(directory):
    first, second, *_ = EXERCISES_BY_LESSON["02"]
    assert "Next: exercise `centred` in lesson 0." in repr(progress())
    record_check(first.id, "passed")
    assert f"Next: exercise `{second.id}` in lesson 2." in repr(progress())
    for exercise in EXERCISES_BY_LESSON["02"]:
        record_check(exercise.id, "passed")
    assert "Next: the quiz in lesson 2." in repr(progress())
    complete_lesson("02")
    assert repr(progress()).endswith("in lesson 3.")
    record_quiz_answer("02", QUESTIONS_BY_LESSON["02"][0].id, False)
    assert "Next: the missed quiz questions in lesson 2." in repr(progress())
    for lesson in list(EXERCISES_BY_LESSON)[1:]:
        complete_lesson(lesson)
    assert repr(progress()).endswith("in lesson 0.")
    complete_lesson("00")
    assert repr(progress()).endswith("exercises passed. The course is complete.")


def test_the_display_covers_the_whole_course(directory):
    record_check("mse", "passed")
    record_check("r2", "failed")
    page, text = progress()._repr_html_(), repr(progress())

    assert all(f'href="{path.name}"' in page for path in list_lessons().values())
    assert page.count("○") == len(EXERCISES) - 2
    assert "✓&nbsp;mse" in page and "✗&nbsp;r2" in page
    assert f"1 of {len(EXERCISES)} exercises passed" in text
    assert "12. Likelihood and Bayes" in text and text.isascii()


def test_a_pass_after_the_solution_is_marked(directory):
    record_check("r2", "passed")
    for exercise_id in "r2", "mse":
        record_solution(exercise_id)
        record_check(exercise_id, "passed")

    assert "Passed after the solution was shown: mse\n" in repr(progress())
    page = progress()._repr_html_()
    assert "mse</b>&nbsp;<i>(solution&nbsp;shown)" in page and page.count("shown") == 1


def test_a_quiz_score_includes_the_first_try(directory):
    for index, question in enumerate(QUESTIONS_BY_LESSON["02"]):
        record_quiz_answer(2, question.id, index < 3)
    assert "3 of 5" in repr(progress()) and "first try" not in repr(progress())

    for question in QUESTIONS_BY_LESSON["02"][3:]:
        record_quiz_answer(2, question.id, True)
    assert "5 of 5 (3 at first try)" in repr(progress())
    assert "5 of 5 (3 at first try)" in progress()._repr_html_()
