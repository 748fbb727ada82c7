"""Receiving a file in chunks, because one message over 10 MB closes the kernel's connection."""

import datetime
from typing import Any

import ipywidgets as widgets

from polylab.data.reading.source import FORMAT_ADVICE, MAX_BYTES, OTHER_FORMATS
from polylab.explore.controls import Control
from polylab.explore.widget import InvalidSettingsError, Message


class Upload(Control, widgets.FileUpload):
    """The latest complete file. static/workbench-upload.js draws it, and sends the messages."""

    is_visible = False

    def __init__(self) -> None:
        super().__init__(description="Upload a file")
        self._header: Message = {}
        self._chunks: list[bytes] = []

    def start_transfer(self, message: Message, buffers: list[Any]) -> str:
        """Check a file's size and its first bytes, before the rest is sent. Return an upload id."""
        check_file(message["name"], message["size"], bytes(buffers[0]) if buffers else b"")
        self._header, self._chunks = message, []
        return str(message["id"])

    def receive_chunk(self, message: Message, buffers: list[Any]) -> None:
        self._check_transfer(message, message["offset"])
        self._chunks.append(bytes(buffers[0]))

    def finish_transfer(self, message: Message, _: list[Any]) -> None:
        self._check_transfer(message, self._header.get("size"))
        name, content = self._header["name"], b"".join(self._chunks)
        self._header, self._chunks = {}, []
        details = {"type": "", "size": len(content), "last_modified": datetime.datetime.now()}
        self.value = ()  # so that the same file, sent again, is a change too
        self.value = ({"name": name, "content": content} | details,)

    def _check_transfer(self, message: Message, expected_size: int | None) -> None:
        is_current = message["uploadId"] == self._header.get("id")
        if not is_current or sum(map(len, self._chunks)) != expected_size:
            raise InvalidSettingsError("The upload was interrupted. Upload the file again.")


def check_file(name: str, size: int, head: bytes) -> None:
    """Reject a file whose `size` or first bytes show that `read_xy` would."""
    if size == 0:
        raise InvalidSettingsError(f"{name} is empty.")
    if size > MAX_BYTES:
        raise InvalidSettingsError(
            f"{name} has {size / 1e6:,.1f} MB, over the limit of {MAX_BYTES / 1e6:g} MB. "
            "Save just the rows and columns you need, and upload that file."
        )
    for signature, format_name in OTHER_FORMATS.items():
        if head.startswith(signature):
            raise InvalidSettingsError(f"{name} is {format_name}. {FORMAT_ADVICE}")
