"""Record the README's animation in a real browser: `python -m tools.make_readme_image`."""

import io
import math
from pathlib import Path

from PIL import Image, ImageOps
from playwright.sync_api import Page

from benchmarks.explorers import open_notebook

ROOT = Path(__file__).resolve().parents[1]
SOURCE = """import polylab as lab
explorer = lab.explore.curve_fit()
explorer.controls["degree"].value = 2
explorer"""
FRAME_COUNT = 20


def record_drag(page: Page) -> list[Image.Image]:
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    explorer = page.locator(".polylab-explorer[aria-busy=false]")
    handle = explorer.get_by_label("point 5").first
    handle.hover(force=True)
    box, frames = handle.bounding_box(), []
    page.mouse.down()
    for index in range(FRAME_COUNT):
        offset = 40 * (1 - math.cos(2 * math.pi * index / FRAME_COUNT))
        page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2 + offset)
        frames.append(Image.open(io.BytesIO(explorer.screenshot())))
    size = max(frame.size for frame in frames)  # the readout may wrap to another line
    return [ImageOps.pad(frame, size, color="white", centering=(0, 0)) for frame in frames]


def main() -> None:
    with open_notebook(SOURCE) as page:
        first, *rest = record_drag(page)
    first.save(ROOT / "docs" / "curve_fit.gif", append_images=rest, duration=120, loop=0)


if __name__ == "__main__":
    main()
