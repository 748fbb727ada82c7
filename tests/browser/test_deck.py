"""Decks in a browser: every lesson with still pictures, and one live presentation."""

import json
import socket
import subprocess
import sys
from urllib.parse import urlsplit

import nbformat
import psutil
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from pandas import DataFrame

from polylab._utils.formatting import WIDGET_MIME_TYPE
from polylab._utils.paths import get_originals_directory, list_lessons
from polylab.course.deck.execution import read_notebook
from polylab.course.deck.model import build_deck
from polylab.course.deck.pages import render_document, render_slides

expect = pytest.importorskip("playwright.sync_api").expect

NOTEBOOKS = sorted(get_originals_directory().glob("*.ipynb"))
SCREENS = [(1920, 1080), (1280, 720), (1024, 768)]
TIMEOUT_MS = 120_000
MIN_FONT_FRACTION = 18 / 720  # of the screen's height
# What the audience sees, measured from the text and pictures themselves.
INSPECT_SCREEN = """() => {
    const page = document.querySelector(".page.current");
    const scale = page.getBoundingClientRect().height / page.offsetHeight;
    const footerTop = page.querySelector(":scope > footer").getBoundingClientRect().top;
    const content = [], faults = [];
    let minFontSize = Infinity;
    const walker = document.createTreeWalker(page);
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
        const isText = node instanceof Text && node.data.trim() !== "";
        if (!isText && !(node instanceof HTMLImageElement)) continue;
        const element = isText ? node.parentElement : node;
        if (!element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) continue;
        const label = isText ? node.data : node.src.slice(-200);
        const range = document.createRange();
        range.selectNode(node);
        const box = range.getBoundingClientRect();
        const bottom = element.closest(".body") ? footerTop + 2 : innerHeight;
        if (box.left < 0 || box.top < 0 || box.right > innerWidth || box.bottom > bottom) {
            faults.push(`overflow: ${label}`);
        }
        content.push(label);
        if (isText && !element.closest("sub, sup, .widget")) {
            const sized = element.closest("math") ?? element;
            const fontSize = parseFloat(getComputedStyle(sized).fontSize) * sized.currentCSSZoom;
            minFontSize = Math.min(minFontSize, fontSize * scale);
        }
    }
    if (!page.contains(document.elementFromPoint(innerWidth / 2, innerHeight / 2))) {
        faults.push("the slide is covered");
    }
    if (!page.querySelector(".title").textContent.trim()) faults.push("no title");
    return { position: location.hash, content: content.join(" "), faults, minFontSize };
}"""
WAIT_FOR_FRAMES = """async () => {
    for (let count = 0; count < 4; count += 1) await new Promise(requestAnimationFrame);
}"""
STEP_THROUGH = f"""() => {{
    const inspectScreen = {INSPECT_SCREEN};
    const press = (key) => document.body.dispatchEvent(
        new KeyboardEvent("keydown", {{ key, bubbles: true }}));
    const screens = [];
    press("Home");
    while (!document.querySelector("#message").textContent && screens.length < 1000) {{
        screens.push(inspectScreen());
        press("PageDown");
    }}
    return screens;
}}"""


def resize_page(page, screen):
    page.set_viewport_size({"width": screen[0], "height": screen[1]})
    page.wait_for_function(
        """([width, height]) => {
            const box = document.querySelector(".page.current")?.getBoundingClientRect();
            return Math.abs(box?.width - width) + Math.abs(box?.height - height) < 1;
        }""",
        arg=list(screen),
    )


def check_every_press(page, screen):
    """Step through the deck, and return the text that each press leaves on the screen."""
    resize_page(page, screen)
    views = page.evaluate(STEP_THROUGH)
    assert page.inner_text("#message") == "End of the deck"
    for view, previous in zip(views, [None, *views]):
        location = f"{view['position']} at {screen}"
        assert not view["faults"], location
        assert view["minFontSize"] >= MIN_FONT_FRACTION * screen[1] - 0.01, location
        assert previous is None or view["content"] != previous["content"], f"no change: {location}"
    return [view["content"] for view in views]


def make_cell(create_cell, source, slide_type, **metadata):
    return create_cell(source, metadata={"slideshow": {"slide_type": slide_type}, **metadata})


def make_lecture():
    return [
        make_cell(new_markdown_cell, "# First\n\nPredict $x^2$.", "slide"),
        make_cell(new_markdown_cell, "It is four.", "", tags=["answer"]),
        make_cell(new_markdown_cell, "Let them vote.", "notes"),
        make_cell(new_markdown_cell, "## Second", "slide"),
        make_cell(new_code_cell, "import polylab as lab", "skip"),
        make_cell(new_code_cell, "lab.explore.least_squares()", ""),
        make_cell(new_markdown_cell, "## Third\n\nThe end.", "slide"),
    ]


@pytest.fixture
def open_still_deck(new_page, tmp_path):
    """`open_still_deck(notebook)` opens the exported slides, with the stored outputs."""
    errors = []

    def open_deck(notebook, path=tmp_path / "lecture.ipynb"):
        slides = render_slides(build_deck(notebook, path), include_notes=True)
        (tmp_path / "slides.html").write_text(slides, encoding="utf-8")
        page = new_page(SCREENS[0])
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: errors.append(message.text))  # such as a blocked URL
        page.goto((tmp_path / "slides.html").as_uri())
        page.locator(".page.current").wait_for()
        return page

    yield open_deck
    assert not errors


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_every_press_of_a_lesson_shows_something_that_fits(path, open_still_deck):
    page = open_still_deck(read_notebook(path), path)
    for screen in SCREENS:
        check_every_press(page, screen)


@pytest.mark.parametrize("path", list_lessons().values(), ids=lambda path: path.stem)
def test_an_explorer_shares_a_page_with_its_question(path, open_still_deck):
    notebook = read_notebook(path)
    notebook.cells = [
        cell for cell in notebook.cells if cell.source.startswith(("## Explore", "lab.explore."))
    ]
    explorer_cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for cell in explorer_cells:  # stored outputs have no widget, which needs more height
        cell.outputs[0].data[WIDGET_MIME_TYPE] = {"model_id": cell.id}
    page = open_still_deck(notebook, path)
    resize_page(page, SCREENS[-1])
    assert page.locator("#stage .page.first [data-widget]").count() == len(explorer_cells) > 0


def test_oversized_cells_are_divided_and_nothing_is_lost(open_still_deck):
    words = [f"w{number}w" for number in range(1100)]
    table = DataFrame([words[start : start + 15] for start in range(800, 1100, 15)])
    outputs = [
        new_output("stream", text="\n".join(f"{word} {'-' * 110}" for word in words[760:800])),
        new_output("display_data", {"text/html": table.to_html()}),
    ]
    cells = [
        new_markdown_cell(f"# {'A long title ' * 12}\n\n{' '.join(words[:600])}"),
        new_markdown_cell("## List\n\n" + "\n".join(f"1. {word}" for word in words[600:660])),
        new_markdown_cell("$$y = " + " + ".join(rf"\text{{{w}}}" for w in words[660:700]) + "$$"),
        new_code_cell("\n".join(words[700:760]), outputs=outputs),
    ]
    page = open_still_deck(new_notebook(cells=cells))
    for screen in SCREENS:
        shown_words = " ".join(check_every_press(page, screen)).split()
        assert sorted(word for word in shown_words if word in words) == sorted(words)


def test_the_inspection_notices_overflow_and_small_text(open_still_deck):
    source = '<p style="position: fixed; top: 700px; font-size: 10px">Too low</p>'
    view = open_still_deck(new_notebook(cells=[new_markdown_cell(source)])).evaluate(INSPECT_SCREEN)
    assert view["faults"] == ["overflow: Too low"]
    assert view["minFontSize"] == pytest.approx(15)


def test_keys_step_jump_blank_and_survive_a_reload(open_still_deck):
    page = open_still_deck(new_notebook(cells=make_lecture()))
    footer, answer = page.locator(".current > footer"), page.locator("#stage >> text=It is four")
    expect(answer).to_be_hidden()
    resize_page(page, SCREENS[2])
    expect(answer).to_be_hidden()
    page.keyboard.press("ArrowRight")
    expect(answer).to_be_visible()
    page.reload()
    expect(answer).to_be_visible(timeout=TIMEOUT_MS)

    page.keyboard.press("B")
    assert page.evaluate("document.elementFromPoint(500, 300).id") == "blank"
    page.keyboard.press("PageDown")  # brings the slide back, and does not leave it unseen
    expect(page.locator("#blank")).to_be_hidden()
    expect(footer).to_have_text("1 / 3")

    page.keyboard.type("3\n")
    expect(footer).to_have_text("3 / 3")
    page.keyboard.type("12\n")
    expect(page.locator("#message")).to_contain_text("There is no slide 12")
    page.keyboard.press("o")
    expect(page.locator(".page:visible")).to_have_count(3)
    expect(answer).to_be_hidden()
    page.locator(".page").nth(1).click()
    expect(page.locator(".page:visible > footer")).to_have_text("2 / 3")


def test_the_speaker_view_follows_and_drives_the_deck(open_still_deck):
    page = open_still_deck(new_notebook(cells=make_lecture()))
    with page.expect_popup() as popup:
        page.keyboard.press("s")
    speaker = popup.value
    expect(speaker.locator("#speaker-notes")).to_have_text("Let them vote.", timeout=TIMEOUT_MS)
    expect(speaker.locator("#current >> text=It is four")).to_be_hidden()
    expect(speaker.locator("#next >> text=It is four")).to_be_visible()
    expect(speaker.locator("#timer")).not_to_have_text("00:00", timeout=TIMEOUT_MS)
    assert "Let them vote" not in page.inner_text("body")

    page.reload()
    page.locator(".page.current").wait_for()
    speaker.keyboard.press("End")
    expect(page.locator(".current > footer")).to_have_text("3 / 3", timeout=TIMEOUT_MS)
    expect(speaker.locator("#position")).to_have_text("Slide 3 of 3", timeout=TIMEOUT_MS)


def test_documents_load_offline_and_fit_the_printed_width(new_page, tmp_path):
    page = new_page((657, 900))  # A4, less its margins
    page.emulate_media(media="print")
    for path in NOTEBOOKS:
        document = render_document(build_deck(read_notebook(path), path), for_instructor=True)
        (tmp_path / "document.html").write_text(document, encoding="utf-8")
        page.goto((tmp_path / "document.html").as_uri())
        assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), path.name


@pytest.fixture
def start_presenter(tmp_path, monkeypatch):
    """`start_presenter(cells, port)` runs `polylab present` in a course directory."""
    processes = []
    # A configuration that would expose the server, were it read.
    insecure = {"ServerApp": {"base_url": "/other/"}, "IdentityProvider": {"token": ""}}
    (tmp_path / "jupyter_server_config.json").write_text(json.dumps(insecure))
    for name in "JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR":
        monkeypatch.setenv(name, str(tmp_path))

    def start(cells, port=0):
        path = tmp_path / "course" / "lecture.ipynb"
        path.parent.mkdir()
        (path.parent / ".polylab.json").write_text("{}")
        nbformat.write(new_notebook(cells=cells), path)
        command = [sys.executable, "-m", "polylab", "present", str(path), "--no-browser"]
        process = subprocess.Popen(
            [*command, "--port", str(port)],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        processes.append(process)
        return process

    yield start
    for process in processes:
        process.terminate()
        process.communicate(timeout=TIMEOUT_MS / 1000)


def read_url(process):
    return next(line.strip() for line in process.stdout if "http://" in line)


def test_a_live_deck_has_a_working_explorer_and_clicker(start_presenter, new_page, tmp_path):
    probe = 'print(ipykernel.get_connection_info().count("curve_secretkey"), "secret key")'
    check = 'import ipykernel\nlab.check("one_step", 4)'
    process = start_presenter([*make_lecture(), new_code_cell(f"{check}\n{probe}")])
    files_before = {path: path.read_bytes() for path in (tmp_path / "course").iterdir()}
    url = read_url(process)
    page = new_page(SCREENS[1])
    for route in "/deck", "/deck?speaker", "/deck/status", "/api/kernels":
        response = page.request.get(f"http://{urlsplit(url).netloc}{route}", max_redirects=0)
        assert response.status in (302, 403)
    connections = psutil.Process(process.pid).net_connections()
    assert {each.laddr.ip for each in connections if each.status == "LISTEN"} == {"127.0.0.1"}

    page.goto(url)
    footer = page.locator(".current > footer")
    expect(footer).to_have_text("1 / 3", timeout=TIMEOUT_MS)
    assert "token" not in page.url
    assert "Let them vote" not in page.content()
    page.keyboard.type("2\n")
    readout = page.locator(".widget.ready .polylab-readout")
    expect(readout).to_contain_text("MSE", timeout=TIMEOUT_MS)
    for screen, key in zip(SCREENS, ["PageDown", "ArrowRight", " "]):
        resize_page(page, screen)
        page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        previous_text = readout.text_content()
        slider = page.get_by_role("slider").first
        slider.click(position={"x": 10 + 30 * SCREENS.index(screen), "y": 10})
        expect(readout).not_to_have_text(previous_text, timeout=TIMEOUT_MS)
        page.wait_for_function(f"({INSPECT_SCREEN})().faults.length === 0")
        page.keyboard.press(key)
        expect(footer).to_have_text("3 / 3")
        expect(page.locator(".current .output")).to_have_text("1 secret key")
        page.keyboard.press("PageUp")

    # A control that is reached with Tab keeps the arrows.
    page.get_by_role("slider").first.focus()
    page.keyboard.press("Tab")
    previous_text = readout.text_content()
    page.keyboard.press("ArrowRight")
    expect(readout).not_to_have_text(previous_text, timeout=TIMEOUT_MS)

    moved_text = readout.text_content()
    page.reload()
    expect(readout).to_have_text(moved_text, timeout=TIMEOUT_MS)
    expect(footer).to_have_text("2 / 3")
    with page.expect_popup() as popup:
        page.keyboard.press("s")
    popup.value.locator("#current img").wait_for()
    popup.value.keyboard.press("Home")
    expect(popup.value.locator("#speaker-notes")).to_have_text("Let them vote.", timeout=TIMEOUT_MS)

    (kernel,) = psutil.Process(process.pid).children()
    process.terminate()
    process.wait(TIMEOUT_MS / 1000)
    assert "JupyterLab" not in process.stdout.read()  # a deck has no autosave to wait for
    kernel.wait(TIMEOUT_MS / 1000)
    assert {path: path.read_bytes() for path in (tmp_path / "course").iterdir()} == files_before


def test_the_overview_does_not_resize_an_explorer(start_presenter, new_page):
    cells = make_lecture()
    cells[3].source += "\n\n" + "**A question that takes two lines.** " * 3
    cells[5].source = "lab.explore.descent()"
    page = new_page(SCREENS[1])
    page.goto(read_url(start_presenter(cells)))
    expect(page.locator(".current > footer")).to_have_text("1 / 3", timeout=TIMEOUT_MS)
    page.keyboard.type("2\n")
    page.locator(".widget.ready canvas").first.wait_for(timeout=TIMEOUT_MS)
    widget_styles = []
    for _ in range(3):
        page.evaluate(WAIT_FOR_FRAMES)
        widget_styles.append(page.locator(".widget").get_attribute("style"))
        page.keyboard.press("o")
    assert widget_styles == [widget_styles[0]] * 3


def test_progress_is_shown_and_a_failing_cell_is_named(start_presenter, new_page, tmp_path):
    wait_for_file = "import os, time\nwhile not os.path.exists('go'): time.sleep(0.05)"
    cells = [new_markdown_cell("# One"), *map(new_code_cell, [wait_for_file, "ratio = 1 / 0"])]
    process = start_presenter(cells)
    page = new_page(SCREENS[1])
    page.goto(read_url(process))
    expect(page.get_by_role("status")).to_contain_text("Running cell 2 of 3", timeout=TIMEOUT_MS)
    (tmp_path / "course" / "go").touch()

    message = "Cell 3 failed. ZeroDivisionError: division by zero"
    expect(page.get_by_role("alert")).to_contain_text(message, timeout=TIMEOUT_MS)
    assert any(message in line for line in process.stderr)
    page.get_by_role("link", name="Present anyway").click()
    expect(page.locator(".current .error")).to_contain_text("division by", timeout=TIMEOUT_MS)


def test_a_port_in_use_is_reported(start_presenter):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        process = start_presenter([new_markdown_cell("# One")], port)
        assert process.wait(TIMEOUT_MS / 1000) == 1
    assert f"polylab: Cannot listen on port {port}" in process.stderr.read()
