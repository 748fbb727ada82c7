"""Quizzes, the checker and figures' alt text, as a learner meets them in JupyterLab."""

import pytest

from polylab.exercises.progress import load_progress
from polylab.exercises.registry import get_questions

expect = pytest.importorskip("playwright.sync_api").expect
TIMEOUT = {"timeout": 120_000}
ALT = 'A "quoted" <b>cost</b> & $ more'


def find_option(page, index, is_correct):
    options = get_questions(2)[index].displayed_options
    buttons = page.locator(".polylab-question").nth(index).get_by_role("button")
    return buttons.nth([option.is_correct for option in options].index(is_correct))


def test_a_quiz_is_scored_retried_and_readable_after_a_restart(course, open_notebook, run_all):
    course.write_notebook("quiz.ipynb", "import polylab as lab\nlab.quiz(2)", "'done'")
    page = open_notebook("quiz.ipynb", (1366, 768))
    run_all(page)
    score = page.locator(".polylab-score")
    for index in range(5):
        find_option(page, index, is_correct=index not in (1, 3)).click()
    find_option(page, 1, is_correct=True).click(force=True)  # one answer in each round
    expect(score).to_have_text("Score: 3 of 5.", **TIMEOUT)

    page.get_by_role("button", name="Try the 2 missed questions again").press("Enter")
    for option in get_questions(2)[1].displayed_options:
        if option.is_correct:
            break
        page.keyboard.press("Tab")
    page.keyboard.press("Space")
    expect(score).to_have_text("Score: 4 of 5 (3 at the first try), with 1 to answer.", **TIMEOUT)

    page.keyboard.press("Shift+Enter")  # JupyterLab's own shortcut still runs the cell
    expect(page.locator(".jp-InputPrompt").first).to_have_text("[3]:", **TIMEOUT)
    expect(page.locator(".polylab-question").nth(3)).to_contain_text("missed this one", **TIMEOUT)
    assert load_progress(course.directory).quiz_answers["02", "gram_shape"] == [False, True]
    page.evaluate("() => window.jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    notice = page.locator(".polylab-live-quiz > :first-child")
    expect(notice).to_contain_text("Run this cell again", **TIMEOUT)
    assert page.locator(".polylab-live-quiz button:enabled").count() == 0
    page.evaluate("() => window.jupyterapp.commands.execute('docmanager:save')")

    page = open_notebook("quiz.ipynb", (1366, 768))
    verdict = page.locator(".polylab-quiz details").first.locator("div")
    page.locator(".polylab-quiz summary").first.wait_for()
    assert not verdict.is_visible()
    page.locator(".polylab-quiz summary").first.click()
    expect(verdict).to_be_visible(**TIMEOUT)
    assert "model not found" not in page.content()

    run_all(page)
    expect(page.locator(".polylab-score")).to_contain_text("4 of 5", **TIMEOUT)
    expect(find_option(page, 3, is_correct=True)).to_be_enabled()
    page.evaluate("() => window.jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    expect(find_option(page, 3, is_correct=True)).to_be_disabled(**TIMEOUT)


def test_an_endless_loop_replaces_an_earlier_pass(course, open_notebook, run_all):
    correct = "def f(x):\n    return x - x.mean()\nlab.check('centred', f)"
    endless = correct.replace("return", "while len(x):\n        print('working')\n    return")
    course.write_notebook("loop.ipynb", "import polylab as lab", correct)
    page = open_notebook("loop.ipynb", (1366, 768))
    run_all(page)
    output = page.locator(".jp-OutputArea-output")
    expect(output).to_contain_text("Correct", **TIMEOUT)
    page.locator(".jp-Cell .cm-content").nth(1).fill(endless)
    page.keyboard.press("Control+Enter")
    expect(output).to_contain_text("The loop while len(x) in f does not end", **TIMEOUT)
    assert "working" in output.inner_text() and "Correct" not in output.inner_text()


def get_alt_texts(page):
    images = page.locator(".jp-OutputArea-output img")
    return [image.get_attribute("alt") for image in images.all()]


def test_generated_and_given_alt_text_reach_the_image(course, open_notebook, run_all):
    course.write_notebook(
        "alt_text.ipynb",
        "import polylab as lab\ncars = lab.datasets.stopping_distance()\nlab.plot.data(cars);",
        "%config InlineBackend.figure_formats = ['retina']",
        f"lab.plot.data(cars, alt={ALT!r});",
    )
    page = open_notebook("alt_text.ipynb")
    run_all(page)
    generated, given = get_alt_texts(page)
    assert generated.startswith("Scatter plot of 50 points of stopping distance (ft)")
    assert given == ALT


def test_a_stored_lesson_has_alt_text_before_it_is_run(open_notebook):
    page = open_notebook("00_start_here.ipynb")
    page.locator(".jp-OutputArea-output img").first.wait_for()
    assert get_alt_texts(page)[0].startswith("Fuel economy falls")
