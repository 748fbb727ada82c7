"""The explorers in JupyterLab, used with a mouse, a finger and a keyboard."""

import base64
import csv
import io
import re
import uuid

import pytest
from PIL import Image

from polylab import Dataset, explore

expect = pytest.importorskip("playwright.sync_api").expect

expect.set_options(timeout=60_000)  # milliseconds; only a hang should reach it

READ_CANVASES = "canvases => canvases.map(canvas => canvas.toDataURL()).join()"
NAMES = explore.__all__
NAMED_CONTROL = re.compile(r'(slider|combobox|checkbox|button|group) "[^"]*\w')


@pytest.fixture
def run_cells(course, open_notebook, run_all):
    """`run_cells(*sources)` runs a new notebook of one explorer a cell, and gives its page."""

    def run_notebook(*sources, name=None, viewport=(1366, 768)):
        name = name or f"{uuid.uuid4().hex}.ipynb"
        course.write_notebook(name, *(f"import polylab as lab\n{source}" for source in sources))
        page = open_notebook(name, viewport)
        page.on("pageerror", lambda error: errors.append(error.stack))
        run_all(page)
        expect(page.locator(".polylab-readout")).to_have_count(len(sources))
        return page

    errors = []
    yield run_notebook
    assert not [stack for stack in errors if "blob:" in stack]  # the explorers' modules


def find_explorer(page, name):
    explorer = page.get_by_role("group", name=f"Explorer: {name.replace('_', ' ')}", exact=True)
    explorer.evaluate("element => element.scrollIntoView({block: 'center'})")
    return explorer


def get_centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def locate_values(explorer, reference, x, y):
    """The pixel of (x, y) in the first panel, whose axes are those of the explorer `reference`."""
    box, panel = explorer.locator(".polylab-plot").first.bounding_box(), reference.picture.panels[0]
    return (
        box["x"] + box["width"] * float(panel.x_axis.convert_to_fraction(x)),
        box["y"] + box["height"] * (1 - float(panel.y_axis.convert_to_fraction(y))),
    )


def drag_mouse(page, start, *targets):
    page.mouse.move(*start)
    page.mouse.down()
    for target in targets:
        page.mouse.move(*target, steps=15)
    page.mouse.up()


def drag_finger(page, start, end):
    session = page.context.new_cdp_session(page)
    for kind, share in [("touchStart", 0), *[("touchMove", step / 5) for step in range(1, 6)]]:
        point = {axis: a + share * (b - a) for axis, a, b in zip("xy", start, end)}
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def expect_readout(explorer, reference, **settings):
    """Wait for the readout that the explorer `reference` gives for `settings`."""
    for key, value in settings.items():
        reference.controls[key].value = value
    expect(explorer.locator(".polylab-readout")).to_have_text(reference.readout)
    expect(explorer).to_have_attribute("aria-busy", "false")


def run_command(page, command, arguments=None):
    page.evaluate("([c, a]) => { jupyterapp.commands.execute(c, a); }", [command, arguments or {}])


def list_clipped_parts(explorer):
    return explorer.evaluate("""root => {
        const limit = root.getBoundingClientRect().right + 1;
        const parts = root.querySelectorAll("label, button, .polylab-panel span, .polylab-readout");
        const clipped = [...parts].filter(part => part.getBoundingClientRect().right > limit);
        const ticks = [...root.querySelectorAll(".polylab-x-ticks > span + span")].filter(tick =>
            tick.getBoundingClientRect().left < tick.previousSibling.getBoundingClientRect().right);
        return [...clipped, ...ticks].map(part => part.textContent);
    }""")


def test_every_explorer_is_live_named_compact_and_follows_the_theme(run_cells):
    page = run_cells(*(f"lab.explore.{name}()" for name in NAMES))
    for name in NAMES:
        explorer = find_explorer(page, name)
        canvases = explorer.locator(".polylab-plot > canvas")
        initial_pixels = canvases.evaluate_all(READ_CANVASES)
        explorer.locator("input[type=range]").first.press("End")
        expect(explorer.get_by_role("status")).not_to_have_text(getattr(explore, name)().readout)
        assert canvases.evaluate_all(READ_CANVASES) != initial_pixels, name
        assert explorer.bounding_box()["height"] < 560, name
        # One snapshot, since a query for each of the 200 controls would take seconds.
        named_count = len(NAMED_CONTROL.findall(explorer.aria_snapshot()))
        controls = explorer.locator("input, select, button, [tabindex='0']").filter(visible=True)
        assert named_count == controls.count() + 1, name  # the root is a group too

    page.set_viewport_size({"width": 800, "height": 900})
    for name in NAMES:
        explorer = find_explorer(page, name)
        assert list_clipped_parts(explorer) == [], name
        assert explorer.locator(".polylab-plot").first.bounding_box()["height"] > 130, name

    run_command(page, "apputils:change-theme", {"theme": "JupyterLab Dark"})
    try:  # the true curve is black in the light theme
        page.wait_for_function(
            """canvas => new Uint32Array(canvas.getContext("2d")
                .getImageData(0, 0, canvas.width, canvas.height).data.buffer
            ).includes(0xffffffff)""",
            arg=find_explorer(page, "degree").locator("canvas").first.element_handle(),
        )
    finally:
        run_command(page, "apputils:change-theme", {"theme": "JupyterLab Light"})
        expect(page.locator("body")).to_have_attribute("data-jp-theme-light", "true")


def test_dragging_by_mouse_finger_and_keyboard(run_cells):
    names = ("least_squares", "by_hand", "momentum", "degree")
    page = run_cells(*(f"lab.explore.{name}()" for name in names))

    explorer, reference = find_explorer(page, "least_squares"), explore.least_squares()
    outlier = explorer.get_by_role("slider", name="outlier", exact=True)
    drag_mouse(page, get_centre(outlier), locate_values(explorer, reference, 2, 15))
    expect_readout(explorer, reference, outlier_x=2, outlier_y=15)
    expect(explorer.get_by_role("slider", name="outlier's y")).to_have_value("15")
    page.keyboard.press("ArrowUp")  # the drag gave it the focus
    page.keyboard.press("Shift+ArrowRight")
    expect_readout(explorer, reference, outlier_x=3, outlier_y=15.2)
    drag_finger(page, get_centre(outlier), locate_values(explorer, reference, 11, -2))
    expect_readout(explorer, reference, outlier_x=11, outlier_y=-2)
    explorer.evaluate("element => { element.style.scale = 0.7; }")  # as on a slide
    drag_mouse(page, get_centre(outlier), locate_values(explorer, reference, -1, 10))
    expect_readout(explorer, reference, outlier_x=-1, outlier_y=10)

    explorer, reference = find_explorer(page, "by_hand"), explore.by_hand()
    first, middle = (explorer.get_by_role("slider", name=f"curve point {n}") for n in (1, 2))
    (x, y), first_centre = get_centre(middle), get_centre(first)
    drag_mouse(page, (x, y), (x + 30, y - 50))
    expect(explorer.get_by_role("status")).to_contain_text(re.compile("− [0-9.]+ x²"))
    expect(explorer).to_have_attribute("aria-busy", "false")
    assert get_centre(middle) == pytest.approx((x, y - 50), abs=1.5)
    assert get_centre(first) == pytest.approx(first_centre, abs=1.5)

    explorer, reference = find_explorer(page, "momentum"), explore.momentum()
    target = locate_values(explorer, reference, 3, 1)
    page.mouse.click(*target)
    start = explorer.get_by_role("slider", name="start")
    expect(start).to_have_attribute("aria-valuetext", re.compile(r"w₀ = (3|2\.9).*= (1|0\.9)"))

    explorer, reference = find_explorer(page, "degree"), explore.degree()
    x, y = get_centre(explorer.locator(".polylab-handle"))
    drag_mouse(page, (x, y), (1360, y))
    expect_readout(explorer, reference, degree=17)
    page.keyboard.press("ArrowLeft")
    expect_readout(explorer, reference, degree=16)


def test_curve_fit_adds_removes_and_stretches_and_shows_and_saves_values(run_cells):
    page = run_cells("lab.explore.curve_fit()")
    explorer, reference = find_explorer(page, "curve_fit"), explore.curve_fit()
    readout, tooltip = explorer.get_by_role("status"), explorer.locator(".polylab-tooltip").first

    page.mouse.move(*locate_values(explorer, reference, 5, 8.4))
    expect(tooltip).to_have_text("points x: 5 y: 8.4")
    explorer.get_by_role("group", name="residual / σ against x").press("ArrowRight")
    expect(explorer.locator(".polylab-tooltip").nth(1)).to_contain_text("residuals x: 1 ")

    page.mouse.dblclick(*locate_values(explorer, reference, 5, 2), delay=30)
    expect(readout).to_contain_text("with 8 degrees")
    explorer.get_by_role("slider", name="point 10").dblclick()
    expect_readout(explorer, reference)
    explorer.get_by_role("slider", name="point 9").press("Delete")
    expect_readout(explorer, reference, points=reference.controls["points"].value[:8])
    explorer.get_by_role("button", name="Add point").press("Enter")
    expect(readout).to_contain_text("with 7 degrees")
    explorer.get_by_role("button", name="Reset").click()

    bar = explorer.get_by_role("slider", name="error bar 1")
    expect(explorer).to_have_attribute("aria-busy", "false")
    drag_mouse(page, get_centre(bar), locate_values(explorer, reference, 1, 2.2 + 3))
    with page.expect_download() as download:
        explorer.get_by_role("button", name="Save data").click()
    rows = csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig")))
    first_bar = next(row for row in rows if row["series"] == "±σ")
    assert [float(first_bar[end]) for end in ("y", "y_end")] == pytest.approx([-0.8, 5.2], abs=0.1)
    with page.expect_download() as download:
        explorer.get_by_role("button", name="Save picture").click()
    assert download.value.suggested_filename == "curve_fit.png"
    assert Image.open(download.value.path()).width == 1400


def test_play_reset_fast_drags_and_keys(run_cells):
    markup = "<img src=x>"
    page = run_cells(
        "lab.explore.descent()",
        "lab.explore.conditioning()",
        f"lab.explore.degree(lab.Dataset(range(9), [n % 3 for n in range(9)], y_label={markup!r}))",
    )
    explorer, reference = find_explorer(page, "descent"), explore.descent()
    readout, step = explorer.get_by_role("status"), explorer.get_by_role("slider", name="step")
    for _ in range(12):
        explorer.get_by_role("button", name="Play").click()
        expect(readout).not_to_contain_text("Step 20:")
        explorer.get_by_role("button", name="Reset").click()
        expect_readout(explorer, reference)
    step.fill("95")
    explorer.get_by_role("button", name="Play").click()
    expect_readout(explorer, reference, step=100)
    expect(explorer.get_by_role("button", name="Play")).to_be_visible()

    rate = explorer.get_by_role("slider", name="rate η")
    x, y = get_centre(rate)
    drag_mouse(page, (x, y), (x - 300, y), (x + 300, y))
    expect_readout(explorer, reference, rate=reference.controls["rate"].max)
    expect(readout).to_contain_text("Diverged")

    page.evaluate("addEventListener('keydown', event => { window.lastKey = event.key; })")
    step.press("PageDown")
    assert page.evaluate("window.lastKey") == "PageDown" and step.input_value() == "100"

    explorer, reference = find_explorer(page, "conditioning"), explore.conditioning()
    menu = explorer.get_by_role("combobox", name="basis")
    menu.focus()
    for value in ("standard", "chebyshev"):
        page.keyboard.press("ArrowDown")
        expect_readout(explorer, reference, basis=value)
    expect(menu).to_be_focused()

    expect(find_explorer(page, "degree").locator(".polylab-y-label").first).to_have_text(markup)


def test_dense_points_are_drawn_in_place_and_a_save_does_not_stall_their_drag(run_cells):
    page = run_cells("lab.explore.least_squares(lab.Dataset(range(5000), range(5000)))")
    explorer = find_explorer(page, "least_squares")
    panel = explore.least_squares(Dataset(range(5000), range(5000))).picture.panels[0]
    read_pixel = """(canvas, [x, y]) => [...canvas.getContext("2d")
        .getImageData(x * canvas.width, (1 - y) * canvas.height, 1, 1).data]"""
    on_line, off_line = (
        explorer.locator("canvas").first.evaluate(
            read_pixel,
            [panel.x_axis.convert_to_fraction(1000), panel.y_axis.convert_to_fraction(y)],
        )
        for y in (1000, 4000)
    )
    assert on_line[:3] == pytest.approx([0x00, 0x72, 0xB2], abs=3) and on_line[3] > 180
    assert off_line == [0, 0, 0, 0]

    count_outputs = "jupyterapp.shell.currentWidget.model.cells.get(0).outputs.length"
    x, y = get_centre(explorer.locator(".polylab-handle"))
    page.mouse.move(x, y)
    page.mouse.down()
    for distance in (40, 80):  # the second frame follows any still that the first save requested
        page.mouse.move(x, y - distance)
        expect(explorer).to_have_attribute("aria-busy", "false")
        page.evaluate("jupyterapp.shell.currentWidget.context.save()")
    assert page.evaluate(count_outputs) == 1
    page.mouse.up()
    page.mouse.move(0, 0)
    page.wait_for_function(f"{count_outputs} === 2")


def test_running_a_cell_again_closes_its_old_widgets_and_a_restart_says_so(run_cells, run_all):
    count = "print(len(__import__('ipywidgets').Widget.get_manager_state()['state']), 'widgets')"
    page = run_cells(f"explorer = lab.explore.descent()\n{count}\nexplorer")
    printed = page.locator("[data-mime-type='application/vnd.jupyter.stdout']")
    initial_text = printed.inner_text()
    for _ in range(3):
        run_all(page)
    assert printed.inner_text() == initial_text
    explorer = find_explorer(page, "descent")
    step = explorer.get_by_role("slider", name="step")
    step.press("ArrowLeft")
    expect_readout(explorer, explore.descent(), step=19)

    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.session.kernel.restart()")
    expect(explorer).to_contain_text("has stopped. Run this cell again")
    expect(step).to_be_disabled()
    run_all(page)
    step.press("ArrowLeft")
    expect_readout(explorer, explore.descent(), step=19)
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    expect(explorer).to_contain_text("has stopped. Run this cell again")


def test_a_saved_notebook_shows_the_last_picture_with_its_kernel_gone(
    run_cells, course, open_notebook
):
    page = run_cells("lab.explore.degree()", name="saved.ipynb")
    slider, reference = page.get_by_role("slider", name="degree d"), explore.degree()
    slider.fill("5")
    reference.controls["degree"].value = 5
    page.wait_for_function(  # a pause stores the picture
        "text => JSON.stringify(jupyterapp.shell.currentWidget.model.toJSON()).includes(text)",
        arg=" ".join(reference.readout.split()),
    )
    expect(slider).to_be_focused()  # which did not rebuild the view
    reference.controls["degree"].value = 6
    scores = reference.readout.split("  ")[0]
    with page.expect_response(lambda response: scores in (response.request.post_data or "")):
        page.keyboard.press("ArrowRight")
        page.keyboard.press("ControlOrMeta+s")  # with no pause
    page.close()
    for session in course.call_api("sessions"):
        course.call_api(f"sessions/{session['id']}", "DELETE")

    (cell,) = course.call_api("contents/saved.ipynb")["content"]["cells"]
    (output,) = cell["outputs"]
    assert cell["metadata"]["trusted"]
    expected = reference._repr_mimebundle_()[0]["image/png"]
    assert base64.b64decode(output["data"]["image/png"]) == base64.b64decode(expected)
    page = open_notebook("saved.ipynb")
    expect(page.get_by_role("img", name=scores)).to_be_visible()
    expect(page.get_by_text("model not found")).to_have_count(0)


def test_the_playground_shows_its_pictures_before_it_is_run_and_then_runs(open_notebook, run_all):
    page = open_notebook("playground.ipynb")
    cells = page.locator(".jp-CodeCell", has=page.locator(".cm-content", has_text="lab.explore."))
    expect(cells.first).to_be_visible()
    for cell in cells.all():
        expect(cell.locator(".jp-OutputArea img")).to_be_visible()
    run_all(page)
    expect(page.locator(".polylab-readout[role=status]")).to_have_count(cells.count())
