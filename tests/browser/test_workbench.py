"""The workbench in JupyterLab: uploads, a paste, and leaving out rows by mouse and keyboard."""

import json
import re
import uuid
from pathlib import Path

import numpy as np
import pytest

import polylab as lab
from polylab._utils.formatting import typeset
from polylab.data.reading.source import MAX_BYTES

expect = pytest.importorskip("playwright.sync_api").expect

expect.set_options(timeout=60_000)  # milliseconds; only a hang should reach it

RAIN_BARREL = Path(__file__).parents[2] / "notebooks" / "rain_barrel.csv"
READ_CANVASES = "canvases => canvases.map(canvas => canvas.toDataURL()).join()"


@pytest.fixture
def open_workbench(course, open_notebook, run_all):
    """`open_workbench(argument)` runs a workbench in a new notebook, and gives its root element."""

    def run_notebook(argument=""):
        name = f"{uuid.uuid4().hex}.ipynb"
        course.write_notebook(name, f"import polylab as lab\nlab.explore.workbench({argument})")
        page = open_notebook(name, (1366, 768))
        page.on("pageerror", lambda error: errors.append(error.stack))
        run_all(page)
        explorer = page.get_by_role("group", name="Explorer: workbench")
        expect(explorer.get_by_role("status")).to_contain_text("Cross-validation suggests")
        return explorer

    errors = []
    yield run_notebook
    assert not [stack for stack in errors if "blob:" in stack]  # the explorers' modules


def upload_file(explorer, path):
    with explorer.page.expect_file_chooser() as chooser:
        explorer.get_by_role("button", name="Upload a file").click()
    chooser.value.set_files(path)


def choose_option(explorer, name, label):
    explorer.get_by_role("combobox", name=name, exact=True).select_option(label=label)


def find_code(explorer):
    return explorer.locator("pre").last


def test_the_workbench_takes_a_real_file(open_workbench, shared_data):
    file = shared_data / "wild" / "data1_avimeca3.txt"
    facts = json.loads(file.with_name("manifest.json").read_text("utf-8"))[file.name]
    data = lab.read_xy(file, facts["x"], facts["y"])
    model = lab.compare_degrees(data.x, data.y, range(16)).fit

    explorer = open_workbench()
    readout, canvases = explorer.get_by_role("status"), explorer.locator(".polylab-plot > canvas")
    initial_pixels = canvases.evaluate_all(READ_CANVASES)
    upload_file(explorer, file)
    expect(readout).to_contain_text(f"{facts['n_rows']} rows")
    assert canvases.evaluate_all(READ_CANVASES) != initial_pixels
    choose_option(explorer, "y column", facts["y"])
    expect(find_code(explorer)).to_contain_text(f"lab.read_xy('{file.name}', x='t', y='y')")
    expect(readout).to_contain_text(typeset(model.formula()))


def test_bad_files_are_rejected_and_a_large_one_is_sent_in_chunks(open_workbench, course, tmp_path):
    explorer = open_workbench()
    readout = explorer.locator(".polylab-readout")
    with (oversized := tmp_path / "oversized.csv").open("wb") as file:
        file.truncate(MAX_BYTES + 10**6)
    upload_file(explorer, oversized)
    expect(explorer).to_contain_text("oversized.csv has 101.0 MB, over the limit of 100 MB")
    expect(readout).to_contain_text("392 rows")

    (bad := tmp_path / "empty.csv").write_bytes(b" \n")
    upload_file(explorer, bad)
    expect(readout).to_contain_text("empty")
    rows = "".join(f"{t};{t * t},5\r\n" for t in range(12))
    (good := tmp_path / "fall.csv").write_text(f"durée;cost $ <b>\r\n{rows}", "cp1252", newline="")
    upload_file(explorer, good)
    expect(readout).to_contain_text("12 rows of cost $ <b> against dur")
    expect(readout).to_contain_text("suggests degree 2")
    expect(find_code(explorer)).to_contain_text("lab.read_xy('fall.csv'")
    expect(explorer.get_by_role("columnheader", name="cost $ <b>")).to_be_visible()
    explorer.get_by_text("Coefficients and equations").click()
    expect(explorer.get_by_role("button", name="equation with decimal commas")).to_be_visible()

    np.savetxt(large := tmp_path / "large.txt", np.random.default_rng(0).random((230_000, 2)))
    assert large.stat().st_size > 11e6
    upload_file(explorer, large)
    expect(explorer.get_by_role("progressbar", name="Upload progress")).to_be_visible()
    expect(readout).to_contain_text("230,000 rows")
    assert (course.directory / large.name).read_bytes() == large.read_bytes()


def test_the_rain_barrel_by_mouse_and_keyboard_and_its_code_after_a_restart(
    open_workbench, run_all
):
    explorer = open_workbench()
    page, readout = explorer.page, explorer.locator(".polylab-readout")
    upload_file(explorer, RAIN_BARREL)
    expect(explorer.get_by_role("alert")).to_contain_text("'spilled' in column 'Volume'")
    choose_option(explorer, "missing values", "'spilled' is a missing value: drop its rows")
    expect(readout).to_contain_text("51 rows of Volume (L) against Depth (cm)")
    initial_text = readout.text_content()

    plot = explorer.get_by_role("group", name="Volume (L) against Depth (cm)")
    plot.focus()
    for key in ["ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight", *["ArrowRight"] * 4]:
        page.keyboard.press(key)
    marker = plot.locator(".polylab-tooltip")
    expect(marker).to_contain_text("7.79")
    box = marker.bounding_box()
    page.keyboard.press("Enter")
    expect(readout).to_contain_text("Left out: line 51; 50 rows fitted")
    expect(plot).to_be_focused()
    checkbox = explorer.get_by_role("checkbox", name="Fit line 51")
    expect(checkbox).not_to_be_checked()
    plot_top = plot.bounding_box()["y"]
    checkbox.press("Space")
    expect(readout).to_have_text(initial_text)
    plot.scroll_into_view_if_needed()
    page.mouse.click(box["x"] + 5, box["y"] + 5 + plot.bounding_box()["y"] - plot_top)
    expect(readout).to_contain_text("Left out: line 51;")

    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    explorer.get_by_text("Python code", exact=True).click()
    explorer.get_by_role("button", name="Copy Code").click()
    expect(explorer.get_by_text("Copied")).to_be_visible()
    code = page.evaluate("navigator.clipboard.readText()")
    formula = readout.text_content().splitlines()[1]
    page.evaluate(
        """async source => {
            const panel = jupyterapp.shell.currentWidget;
            await panel.sessionContext.session.kernel.restart();
            panel.content.activeCell.model.sharedModel.setSource(source);
        }""",
        f"{code}\nfrom polylab._utils.formatting import typeset\n"
        "print('reproduced:', typeset(model.formula()))",
    )
    run_all(page)
    expect(page.locator(".jp-OutputArea")).to_contain_text(f"reproduced: {formula}")


def test_a_paste_with_sigma_and_several_predictors(open_workbench, course):
    explorer = open_workbench("lab.make_data(n=600, rng=0)")
    page, readout = explorer.page, explorer.locator(".polylab-readout")
    assert explorer.bounding_box()["height"] < 500
    assert not list(course.directory.glob("*.npz"))
    explorer.get_by_text("Python code", exact=True).click()
    expect(find_code(explorer)).to_contain_text("np.load('workbench-data.npz')")

    rows = "".join(f"{t}\t{2 * t + t % 3}\t0,5\t{t % 3}\n" for t in range(12))
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("text => navigator.clipboard.writeText(text)", f"t\th\terror\tload\n{rows}")
    explorer.get_by_role("button", name="Paste").click()
    page.keyboard.press("ControlOrMeta+V")
    explorer.get_by_role("button", name="Use this table").click()
    expect(readout).to_contain_text("12 rows of h against t.")
    choose_option(explorer, "σ column", "error")
    expect(readout).to_contain_text("χ² = ")
    choose_option(explorer, "second x", "load")
    expect(readout).to_contain_text("y = 2 t + ")
    expect(explorer.get_by_role("group", name="h against predicted h")).to_be_visible()
    explorer.get_by_role("row", name="Fit line 3").get_by_role("cell").first.click()
    expect(readout).to_contain_text("Left out: line 3;")
    explorer.get_by_role("button", name="Restore rows").click()
    expect(readout).not_to_contain_text("Left out")
    explorer.get_by_text("Coefficients and equations").click()
    expect(explorer.locator("pre").first).to_contain_text("2*A2")
    expect(explorer.get_by_role("button", name="Copy Python equation")).to_be_visible()

    explorer.get_by_role("checkbox", name="reading options").check()
    expect(explorer.get_by_role("combobox", name="encoding")).to_be_visible()
    explorer.get_by_role("button", name="Paste").click()
    for control in explorer.locator("input, select, button, textarea").filter(visible=True).all():
        expect(control).to_have_accessible_name(re.compile(r"\w"))
    page.set_viewport_size({"width": 800, "height": 900})
    page.wait_for_function(
        "root => root.scrollWidth <= root.clientWidth", arg=explorer.element_handle()
    )
