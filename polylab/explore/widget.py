"""The widget that every explorer is: controls, a picture and a readout."""

import base64
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets as widgets
import traitlets

from polylab.explore import notebook
from polylab.explore.controls import Button, Control, Player
from polylab.explore.encoding import encode_background, encode_foreground, serialize_message
from polylab.explore.export import render_csv, render_png
from polylab.explore.formatting import typeset_minus_signs
from polylab.explore.picture import Picture
from polylab.plot.alt_text import build_image_html

STATIC_DIRECTORY = Path(__file__).parent / "static"
STILL_WIDTH = 800  # CSS pixels; the image has more, to stay sharp

type Message = dict[str, Any]


class InvalidSettingsError(ValueError):
    """The controls' values have no picture. The readout shows the message."""


@contextmanager
def convert_value_errors() -> Iterator[None]:
    """Wrap a call that may reject the settings, such as a fit of too high a degree."""
    try:
        yield
    except ValueError as error:
        raise InvalidSettingsError(str(error)) from error


@cache
def read_static_files() -> dict[str, str]:
    paths = [*STATIC_DIRECTORY.glob("*.js"), *STATIC_DIRECTORY.glob("*.css")]
    return {path.name: path.read_text(encoding="utf-8") for path in sorted(paths)}


class Channel(widgets.Widget):
    """Carries frames to the browser, and input back.

    It is a separate model because anywidget drops every message to a model whose module took over
    two seconds to load, which happens while a slow computer runs a whole notebook.
    """

    background = traitlets.Dict().tag(sync=True, to_json=serialize_message)
    frame = traitlets.Dict().tag(sync=True, to_json=serialize_message)


class Explorer(anywidget.AnyWidget):
    """Controls, a picture and a readout.

    Parameters
    ----------
    name : str
        The name of the explorer's function.
    picture : Picture
        The panels, with their background marks already added.
    draw : callable
        Called with each control's value by name, whenever one changes. It adds the frame's marks
        and handles to the panels, and returns the readout.
    hint : str
        One line that tells the user what can be dragged.
    module : str
        The name of an ES module in static/ that exports ``mount(view)``.
    **controls : Control
        The controls, in the order in which they are shown. A Reset button is added.

    Attributes
    ----------
    controls : dict
        The controls by name. Setting a ``.value`` updates the explorer before it returns.
    readout : str
        The text beneath the picture.
    has_error : bool
        Whether the readout is an error message.
    state : dict
        JSON data that is sent to `module` with each frame.
    commands, queries : dict
        Handlers of the browser's messages by type, called with the message and its buffers. A
        command is answered with a frame, and a query with the handler's JSON data or bytes.
    """

    _esm = read_static_files()["loader.js"]
    _css = "\n".join(text for name, text in read_static_files().items() if name.endswith(".css"))
    _options = traitlets.Dict().tag(sync=True)

    def __init__(
        self,
        name: str,
        picture: Picture,
        draw: Callable[..., str],
        /,
        *,
        hint: str = "",
        module: str = "",
        **controls: Control,
    ) -> None:
        self._channel = Channel()
        sources = {key: text for key, text in read_static_files().items() if key.endswith(".js")}
        options = {"name": name, "hint": hint, "module": module, "sources": sources}
        super().__init__(_options=options | {"channelId": self._channel.model_id})
        self.name, self.picture, self._draw = name, picture, draw
        self.controls: dict[str, Any] = controls | {"reset": Button("Reset", self.reset)}
        self.readout, self.has_error = "", False
        self.state: dict[str, Any] = {}
        self.commands: dict[str, Callable[[Message, list[Any]], object]] = {
            "input": lambda message, _: self.controls[message["name"]].apply_input(
                message["value"]
            ),
            "gesture": lambda message, _: self._apply_gesture(message),
        }
        self.queries: dict[str, Callable[[Message, list[Any]], object]] = {
            "png": lambda *_: render_png(self.picture, self._format_caption()),
            "csv": lambda *_: render_csv(self.picture),
            "store_still": lambda *_: self._store_still(),
        }
        self._inputs = {
            key: control
            for key, control in controls.items()
            if control.has_trait("value") and not isinstance(control, Player)
        }
        self.defaults = {key: control.value for key, control in self._inputs.items()}
        # A front end may send widget messages to a subshell, whose thread runs beside a cell's.
        self._lock = threading.RLock()
        self._is_suspended = False
        self._png: bytes | None = None
        self._still_outputs: list[notebook.StillOutput] = []
        notebook.register_explorer(self, name)
        for control in controls.values():
            control.observe(lambda _: self.refresh(), ["value", "playing"])
        self._channel.on_msg(lambda _, message, buffers: self.handle_message(message, buffers))
        picture.hold()
        self.refresh()

    @property
    def png(self) -> bytes:
        """The current picture as a PNG image, drawn on demand."""
        with self._lock:
            self._png = self._png or render_png(self.picture)
            return self._png

    def refresh(self) -> None:
        """Draw a frame from the controls' values, and send it to the browser."""
        with self.batch_changes():
            pass

    def reset(self) -> None:
        """Stop any animation, and give each control its value in `defaults`."""
        with self.batch_changes():
            for control in self.controls.values():
                if isinstance(control, Player):
                    control.playing = False
            for key, value in self.defaults.items():
                self.controls[key].value = value

    @contextmanager
    def batch_changes(self, request_id: str | None = None) -> Iterator[None]:
        """Draw one frame at the end of the block, however many controls change in it."""
        with self._lock:
            if self._is_suspended:
                yield
                return
            self._is_suspended = True
            try:
                yield
                self.picture.start_frame()
                values = {key: control.value for key, control in self._inputs.items()}
                self.readout, self.has_error = typeset_minus_signs(self._draw(**values)), False
            except InvalidSettingsError as error:
                self.readout, self.has_error = str(error), True
            except Exception as error:
                self.readout = f"Something went wrong. {type(error).__name__}: {error}"
                self.has_error = True
                raise  # to the code that set the control, or else to JupyterLab's log
            finally:
                self._is_suspended = False
                self._send_frame(request_id)

    def handle_message(self, message: Message, buffers: list[Any]) -> None:
        """Answer a command or a query from the browser."""
        if message["type"] in self.commands:
            with self.batch_changes(message.get("id")):
                self.commands[message["type"]](message, buffers)
            return
        try:
            with self._lock:
                result = self.queries[message["type"]](message, buffers)
        except Exception as error:
            self._channel.send({"id": message["id"], "error": str(error)})
            if not isinstance(error, InvalidSettingsError):
                raise
        else:
            if isinstance(result, bytes):
                self._channel.send({"id": message["id"]}, [result])
            else:
                self._channel.send({"id": message["id"], "result": result})

    def _apply_gesture(self, message: Message) -> None:
        if message["panel"] >= len(self.picture.panels):
            return
        panel = self.picture.panels[message["panel"]]
        handle = panel.handles.get(message.get("handle", ""))  # None if it was just removed
        match message["action"]:
            case "click" if panel.on_click:
                panel.on_click(message["x"], message["y"])
            case "drag" if handle:
                handle.drag_to(message["x"], message["y"])
            case "move" if handle:
                handle.move_by(message["steps"], (panel.x_axis, panel.y_axis))
            case "remove" if handle and handle.on_remove:
                handle.on_remove()

    def _describe_controls(self) -> list[dict[str, Any]]:
        return [
            {"name": name, "label": control.description, "isDisabled": control.disabled}
            | control.describe()
            for name, control in self.controls.items()
            if control.is_visible
        ]

    def _send_frame(self, request_id: str | None) -> None:
        self._png = None
        if self._channel.background.get("version") != self.picture.background_version:
            self._channel.background = encode_background(self.picture)
        self._channel.frame = encode_foreground(self.picture) | {
            "requestId": request_id,
            "controls": self._describe_controls(),
            "readout": self.readout,
            "hasError": self.has_error,
            "state": dict(self.state),
        }

    def _format_caption(self) -> str:
        settings = [
            f"{control['label']} = {control['text']}"
            for control in self._describe_controls()
            if control.get("text")
        ]
        return f"{self.readout}\nShown with {', '.join(settings)}."

    def _create_still(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The data and the metadata of the picture that stands in where there is no kernel."""
        caption = self._format_caption()
        if os.environ.get("POLYLAB_RUN_HINT") != "off":  # slides and handouts have no cell to run
            caption += " Run the cell to use the controls."
        png = render_png(self.picture, caption)
        encoded = base64.b64encode(png).decode()
        alt = " ".join([self.picture.description, *self.readout.split()])
        data = {"image/png": encoded, "text/html": build_image_html(encoded, alt, STILL_WIDTH)}
        return data, {"image/png": {"width": STILL_WIDTH, "alt": alt}}

    def _store_still(self) -> None:
        data, metadata = self._create_still()
        for output in self._still_outputs:
            output.publish({"model_id": self.model_id, "data": data, "metadata": metadata})

    def close(self) -> None:
        """Disconnect from the browser. The controls still answer to Python."""
        if self.comm is not None:
            self.layout.close()
        super().close()
        self._channel.close()

    def __repr__(self) -> str:
        return f"Explorer: {self.name} (run this cell to use its controls)"

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        with self._lock:
            data, metadata = self._create_still()
            self._still_outputs.append(notebook.StillOutput())
        widget_data, widget_metadata = super()._repr_mimebundle_(**kwargs) or ({}, {})
        return widget_data | data, widget_metadata | metadata
