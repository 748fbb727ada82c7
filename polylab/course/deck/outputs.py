"""A code cell's outputs as HTML."""

import html
import re
from base64 import b64encode

from nbformat import NotebookNode

from polylab.course.deck.markup import format_data_url, render_code, render_markdown

IMAGE_MIME_TYPES = ("image/svg+xml", "image/png", "image/jpeg", "image/gif")
MAX_LINE_COUNT = 200


def merge_streams(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Join consecutive printed text, and drop stderr, which holds warnings and progress bars."""
    merged: list[NotebookNode] = []
    for output in outputs:
        if output.output_type != "stream":
            merged.append(output)
        elif output.name == "stdout":
            previous_text = merged.pop().text if merged and "text" in merged[-1] else ""
            merged.append(NotebookNode(output, text=previous_text + output.text))
    return merged


def render_output(output: NotebookNode, alt_text: str) -> str:
    """Return the richest form of `output` that needs no kernel. It may be empty."""
    if output.output_type == "stream":
        return render_text(output.text)
    if output.output_type == "error":
        return f'<div class="error">{render_text(f"{output.ename}: {output.evalue}")}</div>'
    data = output.data
    if mime_type := next((each for each in IMAGE_MIME_TYPES if each in data), None):
        content = data[mime_type]
        if mime_type == "image/svg+xml":
            content = b64encode(content.encode()).decode()
        metadata = output.metadata.get(mime_type, {})
        width = f' width="{int(metadata["width"])}"' if "width" in metadata else ""
        alt = html.escape(metadata.get("alt") or alt_text or data.get("text/plain", ""))
        return f'<img src="{format_data_url(mime_type, content)}" alt="{alt}"{width}>'
    if "text/html" in data:
        return f"<div>{data['text/html']}</div>"
    if markdown := data.get("text/markdown") or data.get("text/latex"):
        return f"<div>{render_markdown(markdown)}</div>"
    return render_text(data.get("text/plain", ""))


def render_text(text: str) -> str:
    # A carriage return overwrites its line, as in a terminal.
    lines = [line.rstrip("\r").rpartition("\r")[2] for line in strip_ansi_codes(text).split("\n")]
    if len(lines) > MAX_LINE_COUNT + 1:
        omitted_count = len(lines) - MAX_LINE_COUNT - (lines[-1] == "")
        lines[MAX_LINE_COUNT:] = [f"... and {omitted_count} more lines"]
    return render_code("\n".join(lines), "text") if text.strip() else ""


def strip_ansi_codes(text: str) -> str:
    return re.sub(r"\x1b\[[0-9;]*[A-Za-z]", "", text)
