"""The notebook cell that made an explorer: running it again, and updating its stored picture."""

from typing import Any
from uuid import uuid4

import ipywidgets as widgets
from IPython import get_ipython

STILL_MIME_TYPE = "application/vnd.polylab.still+json"

# For each cell: its latest execution, and the explorers that this made.
_explorers_by_cell: dict[str, tuple[Any, list[widgets.Widget]]] = {}


def get_current_request() -> dict[str, Any]:
    """The message that the kernel is handling, which is empty outside a kernel."""
    return getattr(get_ipython(), "parent_header", None) or {}


def register_explorer(explorer: widgets.Widget, name: str) -> None:
    """Close the explorers of this cell's previous execution, which Jupyter would keep for ever."""
    request = get_current_request()
    # Not every front end names its cells, and a script has none.
    cell = request.get("metadata", {}).get("cellId") or request.get("content", {}).get("code", name)
    execution = request.get("header", {}).get("msg_id", object())
    previous_execution, explorers = _explorers_by_cell.get(cell, (execution, []))
    if previous_execution != execution:
        while explorers:
            explorers.pop().close()
    _explorers_by_cell[cell] = execution, [*explorers, explorer]


class StillOutput:
    """An invisible output of the current cell that holds an explorer's latest still picture.

    Updating the explorer's own output would rebuild its view in the middle of a gesture. The
    server's pre-save hook moves the picture from this output into that one.
    """

    def __init__(self) -> None:
        self._request = get_current_request()
        self._display_id: str | None = None

    def publish(self, still: dict[str, Any]) -> None:
        if not self._request:
            return
        message_type = "update_display_data" if self._display_id else "display_data"
        self._display_id = self._display_id or uuid4().hex
        content = {
            "data": {STILL_MIME_TYPE: {"version": 1} | still},
            "metadata": {},
            "transient": {"display_id": self._display_id},
        }
        # display() would attach the output to the browser's message, not to the cell.
        kernel = get_ipython().kernel
        kernel.session.send(kernel.iopub_socket, message_type, content, parent=self._request)
