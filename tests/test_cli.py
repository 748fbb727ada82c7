import io
import os
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from polylab import cli
from polylab._utils.paths import FIRST_LESSON_NAME, get_originals_directory


@pytest.fixture(autouse=True)
def launches(tmp_path, monkeypatch):
    """Work in an empty directory, and record the calls that would start JupyterLab."""
    calls = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cli, "run_jupyterlab", lambda *arguments: calls.append(arguments))
    return calls


@pytest.mark.parametrize(
    ("command_line", "directory", "options"),
    [
        ("", "polylab-course", []),
        ("old/../mine", "mine", []),
        ("--port 9000", "polylab-course", ["--port=9000"]),
        ("--port 9000 mine", "mine", ["--port=9000"]),
        ("--port=9000 mine", "mine", ["--port=9000"]),
        ("--no-browser mine --port 9000", "mine", ["--no-browser", "--port=9000"]),
        ("--custom-css mine", "mine", ["--custom-css"]),
        ("--ServerApp.base_url /class mine", "mine", ["--ServerApp.base_url=/class"]),
        ("-y -- -mine", "-mine", ["-y"]),
    ],
)
def test_start_copies_and_passes_options_on(command_line, directory, options, launches, tmp_path):
    assert cli.main(["start", *command_line.split()]) == 0
    assert launches == [(tmp_path / directory, options)]
    assert (tmp_path / directory / FIRST_LESSON_NAME).is_file()


def test_no_open_only_copies(launches, tmp_path, capsys):
    assert cli.main(["start", "--no-open"]) == 0
    assert launches == []
    assert (tmp_path / "polylab-course" / FIRST_LESSON_NAME).is_file()
    assert str(tmp_path / "polylab-course") in capsys.readouterr().out


@pytest.mark.parametrize(
    ("command_line", "expected_message"),
    [
        ("", "required: command"),
        ("start --port", "--port needs a value"),
        ("start --port --no-browser", "--port needs a value"),
        ("start --solution mine", "has the option --solution"),
        ("present 2 --port 70000", "from 0 to 65535"),
        ("start mine yours", "unrecognized arguments: yours"),
    ],
)
def test_a_mistyped_command_writes_nothing(command_line, expected_message, tmp_path, capsys):
    with pytest.raises(SystemExit, match="2"):
        cli.main(command_line.split())
    assert expected_message in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("directory", "expected_message"),
    [("notes", "is a file"), ("notes/course", "Cannot copy the course")],
)
def test_a_bad_directory_gets_one_plain_line(
    directory, expected_message, launches, tmp_path, capsys
):
    (tmp_path / "notes").write_text("mine")
    assert cli.main(["start", directory]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert expected_message in line
    assert launches == []


def test_solutions_refuses_the_learners_directory(launches, capsys):
    cli.main(["start", "--no-open"])
    assert cli.main(["start", "--solutions"]) == 1
    assert "already holds the unsolved edition" in capsys.readouterr().err
    assert launches == []


@pytest.mark.parametrize(
    ("lesson", "expected"),
    [
        ("2", get_originals_directory() / "02_normal_equation.ipynb"),
        ("02", get_originals_directory() / "02_normal_equation.ipynb"),
        ("playground", get_originals_directory() / "playground.ipynb"),
        ("mine.ipynb", "mine.ipynb"),
    ],
)
def test_present_and_export_receive_the_lesson(lesson, expected, tmp_path, monkeypatch):
    calls = []
    (tmp_path / "mine.ipynb").touch()
    for name in "present_lesson", "export_lesson":
        monkeypatch.setitem(vars(cli), name, lambda *args, **kwargs: calls.append((args, kwargs)))

    assert cli.main(["present", lesson, "--no-browser", "--port", "9000"]) == 0
    assert cli.main(["export", lesson, "--to", "handout", "--output", "a.html"]) == 0

    assert calls == [
        ((tmp_path / expected,), {"open_browser": False, "port": 9000}),
        ((tmp_path / expected, "handout", tmp_path / "a.html"), {}),
    ]


def test_an_unknown_lesson_lists_the_lessons(capsys):
    assert cli.main(["present", "99"]) == 1
    assert "The lessons: 00, 01, 02" in capsys.readouterr().err


def test_a_missing_slides_extra_is_explained():
    code = (
        "import sys; from polylab.cli import main; sys.modules['polylab.course.present'] = None; "
        "sys.exit(main(['present', '2']))"
    )
    environment = os.environ | {"PYTHONPATH": str(Path(cli.__file__).parents[1])}
    result = subprocess.run(
        [sys.executable, "-c", code], env=environment, capture_output=True, text=True
    )
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
    expected = project["project"]["optional-dependencies"]["slides"]
    assert shlex.split(line.partition("-m pip install")[2]) == expected


def test_the_version_is_printed(capsys):
    with pytest.raises(SystemExit, match="0"):
        cli.main(["--version"])
    assert re.fullmatch(r"\d+\.\d+\.\d+\n", capsys.readouterr().out)


@pytest.mark.parametrize(
    "command_line", ["start --no-open θ", "status θ", "reset 2 θ", "report θ --output θ.csv"]
)
def test_output_prints_on_a_windows_1252_stream(command_line, tmp_path, monkeypatch):
    cli.main(["start", "--no-open", "θ"])
    stream = io.TextIOWrapper(io.BytesIO(), encoding="cp1252", write_through=True)
    monkeypatch.setattr(sys, "stdout", stream)
    assert cli.main(command_line.split()) == 0
    assert stream.buffer.getvalue()
