"""`polylab start`, run for real."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from urllib.error import HTTPError

import nbformat
import psutil
import pytest

from polylab.exercises.registry import EXERCISES, get_exercise

expect = pytest.importorskip("playwright.sync_api").expect

TIMEOUT_MILLISECONDS = 120_000


def find_printed_urls(course):
    return set(re.findall(r"http://\S+token=\S+", course.read_log()))


def run_cell(page, cell, source=None):
    editor = cell.locator(".cm-content")
    editor.click()
    if source is not None:
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.insert_text(source)
    page.keyboard.press("Shift+Enter")


def wait_for_text(locator, text):
    expect(locator).to_contain_text(text, timeout=TIMEOUT_MILLISECONDS)


def saves_the_selected_tab(response):
    return '"current":"notebook:a.ipynb"' in (response.request.post_data or "")


def test_the_printed_address_opens_the_first_lesson(course, open_url):
    printed = find_printed_urls(course)
    assert printed == {f"{course.url}/lab/tree/00_start_here.ipynb?token={course.token}"}

    page = open_url(printed.pop())

    assert page.evaluate("jupyterapp.shell.currentWidget.context.path") == "00_start_here.ipynb"
    plugins = page.evaluate("jupyterapp.listPlugins()")
    assert "@jupyterlab/notebook-extension:tracker" in plugins
    assert [name for name in plugins if re.search("announcements|extensionmanager", name)] == []


def test_a_learner_leaves_and_resumes(start_course, tmp_path, open_url):
    lesson, exercise = "02_normal_equation.ipynb", get_exercise("design_matrix")
    with start_course(tmp_path) as course:
        page = open_url(f"{course.url}/lab/tree/{lesson}?token={course.token}")
        run_cell(page, page.locator(".jp-CodeCell").first)
        cell = page.locator(".jp-CodeCell", has_text='lab.check("design_matrix"')
        run_cell(page, cell, exercise.solved_cell)
        wait_for_text(cell, "Correct.")
        page.evaluate("jupyterapp.shell.currentWidget.context.save()")
        cells = nbformat.read(course.directory / lesson, as_version=4).cells
        (cell_id,) = [each.id for each in cells if each.source == exercise.solved_cell]
        # The learner leaves with another notebook's tab selected.
        course.write_notebook("a.ipynb")
        with page.expect_response(saves_the_selected_tab):
            page.evaluate("void jupyterapp.commands.execute('docmanager:open', {path: 'a.ipynb'})")
        page.close()

    with start_course(tmp_path) as course:
        (url,) = find_printed_urls(course)
        assert url == f"{course.url}/lab/tree/{lesson}?token={course.token}#cell-id={cell_id}"
        page = open_url(url, viewport=(1366, 768))
        cell = page.locator(".jp-CodeCell", has_text='lab.check("design_matrix"')
        expect(cell).to_be_in_viewport(timeout=TIMEOUT_MILLISECONDS)
        wait_for_text(cell, "Correct.")

        run_cell(page, cell)
        wait_for_text(cell, "Run All Above Selected Cell")
        assert "Traceback" not in cell.inner_text()
        cell.get_by_role("button", name="Run the cells above").click()
        wait_for_text(cell, "Correct.")

        run_cell(page, cell, 'lab.progress()  # was lab.check("design_matrix")')
        wait_for_text(cell, f"1 of {len(EXERCISES)} exercises passed")
        # The URL that the JupyterHub recipe uses.
        response = page.request.get(f"{course.url}/polylab/resume", max_redirects=0)
        assert response.headers["location"] == f"/lab/tree/{lesson}#cell-id={cell_id}"

        # The same address, while the first browser tab is still open.
        second_page = page.context.new_page()
        second_page.goto(url)
        cell = second_page.locator(".jp-CodeCell", has_text='lab.check("design_matrix"')
        expect(cell).to_be_in_viewport(timeout=TIMEOUT_MILLISECONDS)
        assert "/workspaces/auto-" in second_page.url
        page.close()


def test_resuming_names_a_failing_cell_above(course, open_notebook):
    course.write_notebook("broken.ipynb", "1 / 0", "z = 6 * 7", "print(z)")
    page = open_notebook("broken.ipynb")
    first, _, last = page.locator(".jp-CodeCell").all()
    button = last.get_by_role("button", name="Run the cells above")

    run_cell(page, last)
    button.click()
    wait_for_text(last, "Cell [2] raised ZeroDivisionError")

    run_cell(page, first, "1 / 1")
    button.click()
    wait_for_text(last, "42")


def test_resuming_a_lesson_continues_past_a_broken_answer(course, open_notebook):
    course.write_notebook(
        "03_gradient_descent.ipynb",
        "import polylab as lab",
        'one_step = 0.006*10^4\nlab.check("one_step", one_step)',
        "a syntax ( error",
        "print(6 * 7)",
        'lab.check("stable_rate", 2 / 50)',
    )
    page = open_notebook("03_gradient_descent.ipynb")
    _, broken, _, between, last = page.locator(".jp-CodeCell").all()

    run_cell(page, last)
    last.get_by_role("button", name="Run the cells above").click()

    wait_for_text(last, "Exercise one_step, in cell [3], raised TypeError")
    wait_for_text(last, "Cell [4] raised SyntaxError")
    wait_for_text(last, "Correct.")
    wait_for_text(between, "42")
    wait_for_text(broken, "a power is written **")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no signals to send")
def test_ctrl_c_waits_for_the_last_answer_to_be_saved(start_course, tmp_path, open_url):
    lesson, answer = "03_gradient_descent.ipynb", 'lab.check("stable_rate", 2 / 50)'
    with start_course(tmp_path) as course:
        # Restore the course's own autosave setting, which the other tests turn off.
        (tmp_path / "settings/@jupyterlab/docmanager-extension/plugin.jupyterlab-settings").unlink()
        course.write_notebook(lesson, "")
        page = open_url(f"{course.url}/lab/tree/{lesson}?token={course.token}")
        cell = page.locator(".jp-CodeCell").first
        run_cell(page, cell, "import polylab as lab; lab.hint('stable_rate')")
        wait_for_text(cell, "Hint 1")

        run_cell(page, cell, answer)
        course.process.send_signal(signal.SIGINT)
        course.process.wait(timeout=120)

        saved = nbformat.read(course.directory / lesson, as_version=4).cells[0]
        assert saved.source == answer
        assert "Correct." in saved.outputs[0].data["text/plain"]
        assert course.read_log().splitlines()[2:] == [
            "",
            "JupyterLab is running. In a browser, go to",
            "",
            f"    {course.url}/lab/tree/00_start_here.ipynb?token={course.token}",
            "",
            "Keep this terminal open while you work. Press Ctrl-C here to stop.",
            "",
            "Waiting a few seconds for JupyterLab to save your work.",
            "",
            "JupyterLab has stopped.",
        ]


def test_a_second_start_prints_the_running_servers_url(course):
    environment = psutil.Process(course.process.pid).environ()
    command = [sys.executable, "-m", "polylab", "start", str(course.directory), "--no-browser"]

    output = subprocess.check_output(command, env=environment, text=True, timeout=120)

    assert "already running" in output
    assert f"{sys.executable} -m jupyter_server stop" in output
    assert re.search(rf"{course.url}/lab/tree/\w+\.ipynb\?token={course.token}", output)


def test_a_long_notebook_runs_to_its_end_with_polylab(course, open_notebook, run_all):
    sources = ["import polylab, time; time.sleep(0.5)", *(f"print({n})" for n in range(60))]
    course.write_notebook("long.ipynb", *sources)
    page = open_notebook("long.ipynb")

    run_all(page)

    outputs = page.locator(".jp-OutputArea-output").all_inner_texts()
    assert [text.strip() for text in outputs] == [str(n) for n in range(60)]
    assert "without encryption" not in course.read_log()


def test_the_token_is_required(course, monkeypatch):
    monkeypatch.setattr(course, "token", "wrong")
    with pytest.raises(HTTPError, match="403"):
        course.call_api("contents")


def test_the_users_jupyter_setup_does_not_change_the_course(start_course, tmp_path):
    other_kernel = tmp_path / "data" / "kernels" / "python3" / "kernel.json"
    other_kernel.parent.mkdir(parents=True)
    other_kernel.write_text(json.dumps({"argv": ["another-python"], "display_name": "Another"}))
    (tmp_path / "config").mkdir()
    settings = {
        "ServerApp": {"ip": "127.0.0.2", "root_dir": str(tmp_path)},
        "FileContentsManager": {"root_dir": str(tmp_path), "preferred_dir": str(tmp_path)},
        "IdentityProvider": {"token": ""},
        "LabApp": {"default_url": "/lab", "extension_manager": "pypi"},
    }
    for app in ("server", "lab"):
        (tmp_path / "config" / f"jupyter_{app}_config.json").write_text(json.dumps(settings))

    with start_course(tmp_path, "--debug") as course:
        kernel = course.call_api("kernelspecs")["kernelspecs"]["python3"]
        assert os.path.samefile(kernel["spec"]["argv"][0], sys.executable)
        assert course.url.startswith("http://127.0.0.1:")
        assert course.call_api("contents/00_start_here.ipynb?content=0")["type"] == "notebook"
        log = course.read_log()
        assert "/lab/tree/00_start_here.ipynb" in log
        assert "Extension Manager is 'readonly'" in log
        assert "twice" not in log  # Jupyter's own advice on Ctrl-C
        course.token = ""
        with pytest.raises(HTTPError, match="403"):
            course.call_api("contents")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no signals to send")
@pytest.mark.parametrize("stop_signal", [signal.SIGINT, signal.SIGTERM], ids=["Ctrl-C", "SIGTERM"])
def test_a_signal_stops_the_server_and_its_kernels(start_course, tmp_path, stop_signal):
    # On a terminal, Jupyter's own answer to Ctrl-C is a question.
    controller, terminal = os.openpty()
    server = start_course(tmp_path, "--log-level=INFO", stdin=terminal)
    with open(controller), open(terminal), server as course:
        course.call_api("kernels", "POST", {"name": "python3"})
        kernels = psutil.Process(course.process.pid).children()
        assert kernels

        for _ in range(2):  # a repeated Ctrl-C
            course.process.send_signal(stop_signal)
            time.sleep(0.05)

        assert course.process.wait(timeout=120) == 0
        assert not any(kernel.is_running() for kernel in kernels)
        assert len(re.findall(r"Shutting down \d+ extension", course.read_log())) == 1
