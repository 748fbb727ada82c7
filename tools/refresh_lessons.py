"""Run lessons and store their outputs: `python tools/refresh_lessons.py [NOTEBOOK ...]`.

Each exercise cell's source is first copied from the exercise's declaration.
"""

import base64
import io
import sys
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from PIL import Image
from traitlets.config import Config

from polylab._utils.formatting import WIDGET_MIME_TYPE
from polylab.exercises.registry import get_exercise
from polylab.plot.alt_text import build_image_html

MAX_NOTEBOOK_BYTES = 600_000
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def refresh_notebook(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    for cell in notebook.cells:
        if exercise_id := cell.metadata.get("polylab", {}).get("exercise"):
            cell.source = get_exercise(exercise_id).stub_cell
    start = time.perf_counter()
    config = Config(KernelManager={"transport_encryption": "auto"})
    client = NotebookClient(notebook, config=config, record_timing=False, coalesce_streams=True)
    client.execute(cwd=path.parent)
    seconds = time.perf_counter() - start
    notebook.metadata = nbformat.from_dict(METADATA)
    outputs = [out for cell in notebook.cells for out in cell.get("outputs", []) if "data" in out]
    for output in outputs:
        output.data.pop(WIDGET_MIME_TYPE, None)  # without a kernel, only the fallback can show
    images = [output for output in outputs if "image/png" in output.data]
    for output in images:
        compress_image(output)
    if len(nbformat.writes(notebook).encode()) >= MAX_NOTEBOOK_BYTES:
        for output in images:
            shrink_image(output)
    path.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")
    print(f"{path.name}: {seconds:.1f} s, {path.stat().st_size / 1000:.0f} kB")


def compress_image(output: nbformat.NotebookNode, width: int | None = None) -> None:
    """Reduce the PNG to 256 colours and to `width`, and rebuild the HTML with its alt text."""
    image, buffer = Image.open(io.BytesIO(base64.b64decode(output.data["image/png"]))), io.BytesIO()
    if width:
        image = image.convert("RGB")
        image.thumbnail((width, image.height), Image.Resampling.BOX)
    if image.mode != "P":
        image = image.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE)
    image.save(buffer, "PNG", optimize=True)
    png = output.data["image/png"] = base64.b64encode(buffer.getvalue()).decode()
    metadata = output.metadata.get("image/png", {})
    if "alt" in metadata:
        output.data["text/html"] = build_image_html(png, metadata["alt"], metadata.get("width"))


def shrink_image(output: nbformat.NotebookNode) -> None:
    """Store the image once, at its displayed width. Its alt text stays in the metadata."""
    compress_image(output, output.metadata.get("image/png", {}).get("width"))
    output.data.pop("text/html", None)


if __name__ == "__main__":
    all_paths = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
    for notebook_path in map(Path, sys.argv[1:] or all_paths):
        refresh_notebook(notebook_path)
