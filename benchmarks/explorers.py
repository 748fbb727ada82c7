"""The frame rate of a drag in a real browser, against the same picture under @interact."""

import runpy
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import ipywidgets as widgets
import numpy as np
lazy import matplotlib.pyplot as plt
lazy from playwright.sync_api import sync_playwright

import polylab as lab
from benchmarks.timing import format_table
from polylab.explore.controls import Slider
from polylab.explore.export import HEIGHT, WIDTH, draw_figure

ROOT = Path(__file__).resolve().parents[1]
LARGE_ROW_COUNT = 100_000
PREDICTOR_COUNTS = {"surface": 2}  # the other explorers take one
ROUND_COUNT = 2  # as in the other benchmarks, each contender's best round counts
DRAG_SECONDS, INTERACT_SECONDS = 0.9, 1.4
# The pointer's path, as fractions of a track or a panel. Every move changes even a coarse slider.
PATH = [0.15, 0.32, 0.5, 0.68, 0.85, 0.68, 0.5, 0.32]

# Records when each new picture is on the page. A frame with unchanged marks does not count.
RECORD_FRAMES = """() => {
    let previous = [];
    addEventListener("polylab-frame", ({detail: {buffer}}) => {
        const bytes = new Uint8Array(buffer.buffer, buffer.byteOffset, buffer.byteLength);
        if (bytes.some((byte, index) => byte !== previous[index])) {
            frameTimes.push(performance.now());
        }
        previous = bytes;
    });
    document.addEventListener("load", ({target}) => {
        if (target.matches(".widget-interact img")) frameTimes.push(performance.now());
    }, true);
    window.frameTimes = [];
}"""
RUN_CELL = """async source => {
    const cell = jupyterapp.shell.currentWidget.content.activeCell.model.sharedModel;
    cell.setSource(source);
    await jupyterapp.commands.execute("notebook:run-cell");
    const error = cell.getOutputs().find(output => output.output_type === "error");
    if (error) throw new Error(`${source} raised ${error.ename}: ${error.evalue}`);
}"""


def create_explorer(name: str, is_large: bool) -> Any:
    if not is_large:
        return getattr(lab.explore, name)()
    rng = np.random.default_rng(0)
    x = rng.uniform(-2, 2, (LARGE_ROW_COUNT, PREDICTOR_COUNTS.get(name, 1)))
    y = (1 - 2 * x + 0.5 * x**2 + x**3).sum(axis=1) + rng.normal(0, 0.5, LARGE_ROW_COUNT)
    return getattr(lab.explore, name)(lab.Dataset(x.squeeze(), y))


def show_under_interact(explorer: Any) -> None:
    """Show the explorer's picture as a new matplotlib figure at each move of its first slider."""
    explorer.close()  # so that it sends no frames of its own
    slider = next(c for c in explorer.controls.values() if isinstance(c, Slider) and c.is_visible)

    @widgets.interact(fraction=(0.0, 1.0, 0.01))
    def draw(fraction: float) -> None:
        slider.apply_input(slider.min + fraction * (slider.max - slider.min))
        figure = plt.figure(figsize=(WIDTH, HEIGHT))
        draw_figure(explorer.picture, figure)
        figure.set_layout_engine("none")  # the default, and faster
        plt.show()


def measure_drag(page: Any, grip: Any, area: Any, seconds: float) -> float:
    """Frames a second while the mouse holds `grip` and moves to and fro across `area`."""
    grip.hover(force=True)
    box, session = area.bounding_box(), page.context.new_cdp_session(page)

    def move_mouse(fraction: float) -> None:
        # Not page.mouse.move, which makes several round trips to the page at each move of a drag.
        x, y = box["x"] + fraction * box["width"], box["y"] + fraction * box["height"]
        event = {"type": "mouseMoved", "button": "left", "x": x, "y": y}
        session.send("Input.dispatchMouseEvent", event)

    def changes_picture(fraction: float) -> bool:
        page.evaluate("frameTimes.length = 0")
        move_mouse(fraction)
        page.wait_for_function("!document.querySelector('.polylab-explorer[aria-busy=true]')")
        return bool(page.evaluate("frameTimes.length"))

    page.mouse.down()
    path = PATH
    if page.locator(".polylab-explorer").count():
        # Past the limit of a handle's value there is no new picture to draw, so stay short of it.
        move_mouse(PATH[-1])
        path = [fraction for fraction in PATH if changes_picture(fraction)]

    def measure_rate() -> float:
        page.evaluate("frameTimes.length = 0")
        deadline = time.monotonic() + seconds
        for fraction in cycle(path):
            move_mouse(fraction)
            if time.monotonic() > deadline and len(times := page.evaluate("frameTimes")) > 2:
                break
            if time.monotonic() > deadline + 30:
                raise TimeoutError("The drag drew fewer than 3 frames in 30 seconds.")
        return 1000 * (len(times) - 1) / (times[-1] - times[0])

    rate = max(measure_rate() for _ in range(ROUND_COUNT))
    page.mouse.up()
    session.detach()
    return rate


def measure_explorer(page: Any, name: str, is_large: bool) -> tuple[float, float | None, float]:
    """The frame rates of the first slider, of the first handle if any, and of @interact."""
    page.evaluate(RUN_CELL, f"explorer = create_explorer({name!r}, {is_large}); explorer")
    slider = page.locator(".polylab-explorer input[type=range]").first
    slider_rate, handle_rate = measure_drag(page, slider, slider, DRAG_SECONDS), None
    page.get_by_role("button", name="Reset", exact=True).click()
    page.locator(".polylab-explorer[aria-busy=false]").wait_for()
    if (handle := page.locator(".polylab-handle").first).count():
        handle_rate = measure_drag(page, handle, handle.locator(".."), DRAG_SECONDS)
    page.evaluate(RUN_CELL, "explorer.reset(); show_under_interact(explorer)")
    page.locator(".widget-interact img").wait_for()
    grip, track = page.locator(".noUi-handle"), page.locator(".noUi-base")
    return slider_rate, handle_rate, measure_drag(page, grip, track, INTERACT_SECONDS)


@contextmanager
def open_notebook(source: str) -> Iterator[Any]:
    """A page that shows a notebook of one cell, not yet run, on a course server of its own."""
    fixtures = SimpleNamespace(**runpy.run_path(str(ROOT / "tests" / "browser" / "conftest.py")))
    with (
        tempfile.TemporaryDirectory() as home,
        fixtures.run_course_server(Path(home)) as course,
        sync_playwright() as playwright,
    ):
        course.write_notebook("benchmark.ipynb", source)
        flags = fixtures.OFFLINE_FLAGS
        browser = playwright.chromium.launch(executable_path=fixtures.CHROMIUM, args=flags)
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(1000 * fixtures.TIMEOUT_SECONDS)
        page.goto(f"{course.url}/lab/tree/benchmark.ipynb?token={course.token}")
        page.wait_for_function(fixtures.KERNEL_IS_IDLE)
        page.locator("#jupyterlab-splash").wait_for(state="detached")
        yield page


def measure_explorers(names: list[str]) -> dict[tuple[str, bool], tuple[float, Any, float]]:
    if not (shutil.which("chromium") or shutil.which("chromium-browser")):
        return {}
    with open_notebook("") as page:
        page.evaluate(RECORD_FRAMES)
        page.evaluate(RUN_CELL, "from benchmarks.explorers import *")
        return {
            (name, is_large): measure_explorer(page, name, is_large)
            for name in names
            for is_large in (False, True)
        }


def build_report(names: list[str] | None = None) -> str:
    results = measure_explorers(names or lab.explore.__all__)
    if not results:
        return "Not measured: Chromium is not on PATH."
    rows, rates, ratios = [], [], []
    for (name, is_large), (slider_rate, handle_rate, interact_rate) in results.items():
        rates.append(min(slider_rate, handle_rate or slider_rate))
        ratios.append(rates[-1] / interact_rate)
        rows.append(
            [
                f"`{name}`",
                f"{LARGE_ROW_COUNT:,} points" if is_large else "its example",
                f"{slider_rate:.0f}",
                f"{handle_rate:.0f}" if handle_rate else "none",
                f"{interact_rate:.1f}",
                f"{ratios[-1]:.1f}×",
            ]
        )
    return "\n\n".join(
        [
            "Frames a second while the mouse drags an explorer's first slider, and its first "
            "handle, in JupyterLab and headless Chromium at 1366 × 768 with the kernel on the same "
            "machine. Each rate is the better of two drags. Only new pictures count, and the "
            "display's limit is 60. Under `@interact`, "
            "the same slider runs the same computation, and matplotlib draws the same marks "
            "(with large data thinned in the same way) as a new figure. The ratio uses the slower "
            "of the explorer's two drags.",
            format_table(["Explorer", "Data", "Slider", "Handle", "`@interact`", "Ratio"], rows),
            f"The median is {statistics.median(rates):.0f} frames a second, and "
            f"{statistics.median(ratios):.1f}× `@interact`. The least is {min(rates):.0f} frames "
            f"a second, and the least ratio {min(ratios):.1f}×.",
        ]
    )


if __name__ == "__main__":
    print(build_report(sys.argv[1:]))
