"""The controls of an explorer.

Each is an ipywidgets widget, which validates its value and notifies observers. The explorer draws
it as a native HTML control from `describe()`, and passes the user's input to `apply_input()`.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any

import ipywidgets as widgets
import traitlets

from polylab.explore.formatting import format_coordinate


class Control(widgets.Widget):
    """A widget that connects to the browser only if it is displayed outside its explorer."""

    is_visible = True

    def describe(self) -> dict[str, Any]:
        """The fields that static/controls.js needs for this kind of control."""
        raise NotImplementedError

    def apply_input(self, position: Any) -> None:
        """Take the value of the HTML control."""
        self.value = position

    def open(self) -> None:
        """Stay disconnected: a connected control would double the messages of a drag."""

    @property
    def model_id(self) -> str:
        super().open()
        return str(super().model_id)

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        super().open()
        return super()._repr_mimebundle_(**kwargs)


class Slider(Control):
    """A control with evenly spaced positions, which a handle in the picture can move too."""

    def get_position(self) -> float:
        return float(self.value)

    def format_position(self, position: float) -> str:
        return format_coordinate(position, self.step)

    def drag_to(self, value: float) -> None:
        """Move to the position nearest to `value`."""
        self.apply_input(round(value / self.step) * self.step)

    def move_by(self, step_count: int) -> None:
        self.apply_input((round(self.get_position() / self.step) + step_count) * self.step)

    def describe(self) -> dict[str, Any]:
        return {
            "kind": "slider",
            "min": self.min,
            "max": self.max,
            "step": self.step,
            "position": self.get_position(),
            "text": self.format_position(self.get_position()),
            "textLength": max(len(self.format_position(end)) for end in (self.min, self.max)),
        }


class IntegerSlider(Slider, widgets.IntSlider):
    """The integers from `low` to `high`."""

    def __init__(self, label: str, low: int, high: int, value: int) -> None:
        super().__init__(min(value, high), low, high, description=label)


class RealSlider(Slider, widgets.FloatSlider):
    """About the range from `low` to `high`, in at least `step_count` steps of a round size."""

    def __init__(
        self,
        label: str,
        low: float,
        high: float,
        value: float,
        step_count: int = 100,
        is_date: bool = False,
    ) -> None:
        step = round_down((high - low) / step_count)
        self.is_date, self.decimals = is_date, -math.floor(math.log10(step))
        low, high, value = (
            round(round(v / step) * step, self.decimals) for v in (low, high, value)
        )
        super().__init__(value, min=low, max=high, step=step, description=label)

    def apply_input(self, position: Any) -> None:
        self.value = round(position, self.decimals)

    def format_position(self, position: float) -> str:
        return format_coordinate(position, self.step, self.is_date)


class LogSlider(Slider, widgets.FloatLogSlider):
    """The range from `low` to `high`, in ten steps for each power of ten."""

    def __init__(self, label: str, low: float, high: float, value: float) -> None:
        super().__init__(
            value, min=math.log10(low), max=math.log10(high), step=0.1, description=label
        )

    def get_position(self) -> float:
        return math.log10(self.value)

    def apply_input(self, position: Any) -> None:
        self.value = 10.0 ** round(position, 1)

    def drag_to(self, value: float) -> None:
        self.apply_input(math.log10(value))

    def format_position(self, position: float) -> str:
        return f"{float(f'{10**position:.2g}'):,g}"


class Menu(Control, widgets.Dropdown):
    """A choice among `options`, which map texts to values. `.options` may be set again."""

    def __init__(self, label: str, options: Mapping[str, Any]) -> None:
        super().__init__(options=list(options.items()), description=label)

    def apply_input(self, position: Any) -> None:
        if 0 <= position < len(self.options):  # the options may have changed since the input
            self.index = position

    def describe(self) -> dict[str, Any]:
        texts = [text for text, _ in self.options]
        return {"kind": "menu", "options": texts, "position": self.index, "text": self.label}


class OptionSlider(Control, widgets.SelectionSlider):
    """A slider over ordered `options`, which map texts to values."""

    def __init__(self, label: str, options: Mapping[str, Any]) -> None:
        super().__init__(options=list(options.items()), description=label)

    def apply_input(self, position: Any) -> None:
        self.index = position

    def describe(self) -> dict[str, Any]:
        limits = {"min": 0, "max": len(self.options) - 1, "step": 1}
        texts = {"text": self.label, "textLength": max(len(text) for text, _ in self.options)}
        return {"kind": "slider", "position": self.index} | limits | texts


class Checkbox(Control, widgets.Checkbox):
    """A choice between True and False."""

    def __init__(self, label: str, value: bool = False) -> None:
        super().__init__(value, description=label)

    def describe(self) -> dict[str, Any]:
        return {"kind": "checkbox", "position": self.value, "text": "yes" if self.value else "no"}


class Button(Control, widgets.Button):
    """A button that calls `action`."""

    def __init__(self, label: str, action: Callable[[], object]) -> None:
        super().__init__(description=label)
        self._action = action

    def click(self) -> None:
        self._action()  # not through on_click, which would hide its exceptions
        super().click()

    def apply_input(self, position: Any) -> None:
        self.click()

    def describe(self) -> dict[str, Any]:
        return {"kind": "button"}


class SampleButton(Button):
    """A button whose value counts its clicks, for use as a seed."""

    value = traitlets.Int(0)

    def __init__(self) -> None:
        super().__init__("New sample", lambda: self.set_trait("value", self.value + 1))


class Player(Control, widgets.Play):
    """A Play and Pause button that advances `slider`."""

    def __init__(self, slider: IntegerSlider) -> None:
        super().__init__(min=slider.min, max=slider.max, interval=100, description="Play")
        traitlets.link((slider, "value"), (self, "value"))

    def apply_input(self, position: Any) -> None:
        """Start or stop for a bool. An int is a timer tick, sent while that value was shown."""
        if isinstance(position, bool):
            if position and self.value == self.max:
                self.value = self.min
            self.playing = position
        elif self.playing and position == self.value:  # a tick that arrives after Reset is stale
            self.value += 1
            self.playing = self.value < self.max

    def describe(self) -> dict[str, Any]:
        timing = {"isPlaying": self.playing, "interval": self.interval}
        return {"kind": "player", "position": self.value} | timing


class Variable(Control, widgets.ValueWidget):
    """A value with no HTML control, which gestures in the picture set and Reset restores."""

    is_visible = disabled = False

    def __init__(self, value: Any) -> None:
        super().__init__(value=value)


def round_down(value: float) -> float:
    """The greatest of 1, 2 and 5 times a power of ten that does not exceed `value`.

    >>> round_down(0.037), round_down(700)
    (0.02, 500.0)
    """
    mantissa, exponent = f"{value:e}".split("e")
    return float(f"{max(digit for digit in (1, 2, 5) if digit <= float(mantissa))}e{exponent}")
