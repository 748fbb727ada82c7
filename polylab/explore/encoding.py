"""A picture as JSON and one buffer of float64, in the form that static/types.js declares."""

import json
from typing import Any

import numpy as np

from polylab.explore.marks import Handle, Mark
from polylab.explore.picture import Panel, Picture
from polylab.plot import style

STYLE_FIELDS = ("kind", "label", "width", "dash", "shape", "size", "opacity")


def encode_background(picture: Picture) -> dict[str, Any]:
    """The axes and the marks that stay from frame to frame."""
    buffer = bytearray()
    panels = []
    for panel in picture.panels:
        x_axis, y_axis = (
            {
                "label": label,
                "ticks": ticks,
                "scale": axis.scale,
                "limits": [*map(float, axis.limits)],
            }
            for axis, (ticks, label) in zip((panel.x_axis, panel.y_axis), panel.compute_ticks())
        )
        marks = [_encode_mark(mark, panel, buffer) for mark in panel.background]
        panels.append(
            {
                "xAxis": x_axis,
                "yAxis": y_axis,
                "aspect": panel.aspect,
                "isClickable": panel.on_click is not None,
                "marks": marks,
            }
        )
    return {
        "version": picture.background_version,
        "description": picture.description,
        "panels": panels,
        "buffer": bytes(buffer),
    }


def encode_foreground(picture: Picture) -> dict[str, Any]:
    """The marks and the handles of the current frame."""
    buffer = bytearray()
    panels = [
        {
            "marks": [_encode_mark(mark, panel, buffer) for mark in panel.marks],
            "handles": [_encode_handle(handle) for handle in panel.handles.values()],
        }
        for panel in picture.panels
    ]
    return {"version": picture.background_version, "panels": panels, "buffer": bytes(buffer)}


def serialize_message(message: dict[str, Any], _: object) -> dict[str, bytes]:
    """Two buffers, since ipywidgets would search and compare nested JSON in both processes."""
    text = json.dumps(message | {"buffer": None}, allow_nan=False, default=float)
    return {"json": text.encode(), "buffer": message.get("buffer", b"")}


def _encode_mark(mark: Mark, panel: Panel, buffer: bytearray) -> dict[str, Any]:
    """Append the mark's columns to `buffer`, and return its style and its location there."""
    rows = mark.select_visible_rows(panel.x_axis, panel.y_axis, panel.aspect)
    columns = [column[rows] for column in (mark.x, mark.y, mark.y_end) if column is not None]
    encoded = {name: getattr(mark, name) for name in STYLE_FIELDS} | {
        "colour": None if mark.colour == style.BLACK else mark.colour,  # None: the text colour
        "isData": mark.is_data,
        "offset": len(buffer) // 8,
        "count": len(columns[0]),
    }
    buffer += np.concatenate(columns).tobytes()
    return encoded


def _encode_handle(handle: Handle) -> dict[str, Any]:
    x, y = handle.get_position()
    return {
        "label": handle.label,
        "x": x,
        "y": y,
        "direction": handle.direction,
        "isRemovable": handle.on_remove is not None,
        "isTabStop": handle.is_tab_stop,
        "hasRing": handle.has_ring,
    }
