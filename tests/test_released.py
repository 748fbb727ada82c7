"""What users of release 0.1 have still works: its lessons, its docs' examples, its directories."""

import io
import os
import runpy
import subprocess
import sys
import tarfile
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import pytest
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbclient import NotebookClient

from polylab import cli
from polylab._utils.paths import list_lessons
from polylab.course.copy import CopyReport, copy_course
from polylab.course.editions import get_exercise_id
from polylab.course.position import build_resume_url
from polylab.exercises.progress import load_progress

ROOT = Path(__file__).parents[1]
RELEASE_COMMIT = "7a6bec1"
NOTEBOOK_PREFIXES = [*(f"{number:02}_" for number in range(10)), "playground"]


@pytest.fixture(scope="session")
def release(tmp_path_factory, unavailable):
    """The source tree of the release."""
    try:
        command = ["git", "archive", RELEASE_COMMIT]
        archive = subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout
    except OSError, subprocess.CalledProcessError:
        unavailable(f"git cannot read commit {RELEASE_COMMIT}")
    directory = tmp_path_factory.mktemp("release")
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(directory)
    return directory


def copy_released_course(release, directory, solutions):
    """Create a course directory with the released code."""
    code = (
        "import pathlib, sys; from polylab.course import copy_course; "
        f"copy_course(pathlib.Path(sys.argv[1]), {solutions})"
    )
    subprocess.run([sys.executable, "-c", code, directory], cwd=release, check=True)
    return directory


@pytest.fixture(scope="session")
def solved_directory(release, tmp_path_factory):
    return copy_released_course(release, tmp_path_factory.mktemp("solved"), solutions=True)


@pytest.fixture(scope="module")
def kernel_manager(release):
    """One kernel for all the notebooks, which saves importing the libraries for each."""
    manager = AsyncKernelManager()
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    run_sync(manager.start_kernel)(cwd=release / "notebooks", env=environment)
    yield manager
    run_sync(manager.shutdown_kernel)(now=True)


@pytest.mark.parametrize("prefix", NOTEBOOK_PREFIXES)
def test_a_released_notebook_runs_to_its_end(prefix, release, solved_directory, kernel_manager):
    (path,) = (release / "notebooks").glob(f"{prefix}*.ipynb")
    notebook, solved = (nbformat.read(each, 4) for each in (path, solved_directory / path.name))
    # One run covers both editions: the unsolved lesson, then its exercises with their solutions.
    stubs = [cell for cell in notebook.cells if get_exercise_id(cell)]
    answers = [cell for cell in solved.cells if get_exercise_id(cell)]
    notebook.cells = [nbformat.v4.new_code_cell("%reset -f"), *notebook.cells, *answers]

    client = NotebookClient(notebook, km=kernel_manager, timeout=600, store_widget_state=False)
    try:
        client.execute()
    finally:
        client.kc.stop_channels()

    for cells, expected in (stubs, "Not attempted yet"), (answers, "Correct."):
        for cell in cells:
            assert expected in cell.outputs[-1].data["text/plain"], cell.source


def test_the_examples_of_the_released_docs_run(release, tmp_path, monkeypatch, subtests):
    released_tests = runpy.run_path(str(release / "tests" / "test_docs.py"))
    # contributing.md describes the package's internals, which are not released.
    pages = [page for page in released_tests["PAGES"] if page.name != "contributing.md"]
    assert pages
    monkeypatch.chdir(tmp_path)
    for page in pages:
        with subtests.test(page=page.name):
            released_tests["run_examples"](page.read_text(encoding="utf-8"), page.name)
        plt.close("all")


def test_a_released_directory_opens_and_updates_without_loss(release, tmp_path, capsys):
    directory = copy_released_course(release, tmp_path / "course", solutions=False)
    (run_path,), (edited_path,) = directory.glob("01_*"), directory.glob("02_*")
    notebook = nbformat.read(run_path, 4)
    notebook.cells[1].execution_count = 99
    nbformat.write(notebook, run_path)
    notebook = nbformat.read(edited_path, 4)
    cell = next(filter(get_exercise_id, notebook.cells))
    cell.source, cell.outputs[0].data = "# my answer", {"text/plain": "✓ Correct.\nBecause."}
    nbformat.write(notebook, edited_path)
    before = {path.name: path.read_bytes() for path in directory.glob("[!.]*")}

    assert cli.main(["start", str(directory), "--no-open"]) == 0

    output = capsys.readouterr().out
    assert f"Kept your work in {edited_path.name}.\n" in output
    assert f"{run_path.name} (your copy is unchanged)" in output
    assert "polylab reset outdated" in output
    assert all((directory / name).read_bytes() == content for name, content in before.items())
    assert all((directory / path.name).is_file() for path in list_lessons().values())
    assert build_resume_url(directory).endswith(edited_path.name)

    assert cli.main(["reset", "outdated", str(directory)]) == 0

    assert copy_course(directory) == CopyReport()
    assert set(before.values()) <= {path.read_bytes() for path in directory.iterdir()}
    assert load_progress(directory).exercises["design_matrix"] == "passed"


def test_a_released_solved_lesson_that_was_only_run_is_not_edited(release, tmp_path):
    directory = copy_released_course(release, tmp_path / "answers", solutions=True)
    for path in directory.glob("*.ipynb"):
        path.write_bytes(path.read_bytes() + b"\n")
    report = copy_course(directory, solutions=True)
    assert report.edited == report.unrecorded == []
    assert len(report.outdated) >= len(NOTEBOOK_PREFIXES)
