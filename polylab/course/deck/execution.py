"""Reading a notebook, and running it in memory."""

import asyncio
import os
import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager
from nbclient import NotebookClient
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from polylab._utils.formatting import WIDGET_MIME_TYPE
from polylab.course import CourseError
from polylab.course.deck.cells import get_exercise, get_tags
from polylab.course.deck.outputs import strip_ansi_codes

type WidgetState = dict[str, dict[str, Any]]

KERNEL_ARGUMENTS = [
    "--HistoryManager.enabled=False",
    "--InlineBackend.figure_formats=retina",  # slides enlarge the figures
]
KERNEL_ENVIRONMENT = {
    "POLYLAB_PROGRESS": "off",  # the progress record is not written
    "POLYLAB_RUN_HINT": "off",  # a still's caption omits "Run the cell"
}


class WidgetTrackingClient(NotebookClient):
    """A client whose `widget_state` holds only the widgets that are still open."""

    def handle_comm_msg(self, outs: list[NotebookNode], msg: Any, cell_index: int) -> None:
        super().handle_comm_msg(outs, msg, cell_index)
        if msg["msg_type"] == "comm_close":
            self.widget_state.pop(msg["content"]["comm_id"], None)


def read_notebook(path: Path) -> NotebookNode:
    """Return the notebook at `path`, or raise CourseError if it cannot be read."""
    try:
        notebook = nbformat.convert(nbformat.reader.reads(path.read_bytes()), 4)
        # Other editors depart from the schema in ids and outputs, which do not matter here.
        for cell in notebook.cells:
            nbformat.v4.new_raw_cell(cell.source, metadata=cell.metadata)  # validates these two
            if cell.cell_type == "code":
                cell.setdefault("outputs", [])
    except OSError as error:
        raise CourseError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, TypeError, LookupError, AttributeError, nbformat.ValidationError) as error:
        reason = textwrap.shorten(str(error).partition("\n")[0], 120)
        raise CourseError(
            f"{path} is not a valid notebook ({reason}). Give a lesson number or an .ipynb file."
        ) from error
    language = notebook.metadata.get("kernelspec", {}).get("language", "python")
    if language.lower() != "python":
        raise CourseError(f"{path} is written in {language}. Give a Python notebook.")
    return notebook


def create_kernel_spec_manager() -> KernelSpecManager:
    """With no kernel directories, Jupyter uses this interpreter, which is sure to have polylab."""
    return KernelSpecManager(kernel_dirs=[])


def get_kernel_options() -> dict[str, Any]:
    """Return the arguments for `start_kernel`."""
    return {"env": os.environ | KERNEL_ENVIRONMENT, "extra_arguments": KERNEL_ARGUMENTS}


async def execute_notebook(
    notebook: NotebookNode,
    kernel_manager: KernelManager,
    report_progress: Callable[[int], object],
) -> list[str]:
    """Replace the outputs of `notebook`, and return a message for each cell that failed.

    The kernel must be running, and is left running. `report_progress` is called with each
    cell's number before that cell runs.
    """
    client = WidgetTrackingClient(
        notebook, km=kernel_manager, allow_errors=True, record_timing=False
    )
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = []
    failures: list[str] = []
    kernel_client = await client.async_start_new_kernel_client()
    try:
        for index, cell in enumerate(notebook.cells):
            report_progress(index + 1)
            try:
                await client.async_execute_cell(cell, index)
            except DeadKernelError:
                if (task := asyncio.current_task()) and task.cancelling():
                    raise asyncio.CancelledError from None  # nbclient reports Ctrl-C this way too
                return [*failures, describe_failure(index, cell, "The kernel died.")]
            errors = [output for output in cell.get("outputs", []) if output.output_type == "error"]
            # An exercise cell may hold an unfinished answer, which the deck does not show.
            if errors and not get_exercise(cell) and "raises-exception" not in get_tags(cell):
                reason = strip_ansi_codes(f"{errors[0].ename}: {errors[0].evalue}")
                failures.append(describe_failure(index, cell, reason))
    finally:
        kernel_client.stop_channels()
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            if WIDGET_MIME_TYPE in output.get("data", {}):
                update_widget_output(output, client.widget_state)
    return failures


def describe_failure(index: int, cell: NotebookNode, reason: str) -> str:
    """Name a cell by its number, counting Markdown cells too, and by its first lines."""
    lines = cell.source.strip().splitlines()
    excerpt = "\n".join(lines if len(lines) <= 6 else [*lines[:5], "..."])
    return f"Cell {index + 1} failed. {reason}\n{textwrap.indent(excerpt, '    ')}"


def update_widget_output(output: NotebookNode, widget_state: WidgetState) -> None:
    """Give a widget such as `@interact` a still. Of a closed widget, keep only a picture."""
    model_id = output.data[WIDGET_MIME_TYPE]["model_id"]
    if model_id not in widget_state:  # such as a finished progress bar
        output.data = {key: value for key, value in output.data.items() if key.startswith("image/")}
    for inner in collect_outputs(model_id, widget_state):
        is_stream = inner["output_type"] == "stream"
        output.data.update({"text/plain": inner["text"]} if is_stream else inner.get("data", {}))
        output.metadata.update(inner.get("metadata", {}))


def collect_outputs(model_id: str, widget_state: WidgetState) -> Iterator[dict[str, Any]]:
    """Yield what the Output widgets within a widget have captured."""
    state = widget_state.get(model_id, {})
    yield from state.get("outputs", [])
    for child in state.get("children", []):
        yield from collect_outputs(child.removeprefix("IPY_MODEL_"), widget_state)
