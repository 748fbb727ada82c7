"""Notes, feedback and quizzes: plain text in a terminal, and HTML that needs no kernel."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from polylab._utils.formatting import WIDGET_MIME_TYPE
from polylab._utils.pickling import MIGRATIONS, VersionedState
from polylab.exercises.comparison import convert_to_array
from polylab.exercises.declaration import Question
lazy from polylab.exercises.quiz_widget import QuizWidget

GREY, BLUE, GREEN, ORANGE = "#8c8c8c", "#0072b2", "#009e73", "#d55e00"
STATUS_STYLES = {
    "passed": ("✓ Correct.", GREEN),
    "failed": ("✗ Not yet.", ORANGE),
    "unattempted": ("○ Not attempted yet.", GREY),
}


@dataclass(frozen=True, repr=False)
class Note(VersionedState):
    """A heading, some lines in which `backticks` mark code, and a preformatted block."""

    heading: str
    lines: Sequence[str]
    block: str = ""
    colour: str = BLUE

    def __repr__(self) -> str:
        return "\n".join(filter(None, [self.heading, *self.lines, self.block]))

    def _repr_html_(self) -> str:
        separator = "<br>" if len(self.lines) > 1 else " "
        heading = f"<b>{format_inline(self.heading)}</b>"
        body = separator.join([heading, *map(format_inline, self.lines)])
        if self.block:
            body += f'<pre style="margin-top: 0.6em">{html.escape(self.block)}</pre>'
        return _format_box(body, self.colour)


@dataclass(frozen=True, repr=False)
class Feedback(VersionedState):
    """The result of `check`.

    Attributes
    ----------
    status : {"passed", "failed", "unattempted"}
        The grade of this answer.
    summary : str
        Why it is right, or what is wrong with it.
    detail : str
        The failing line and input, and what the answer printed.
    heading : str
        Replaces the usual heading for `status`.
    """

    status: str
    summary: str
    detail: str = ""
    heading: str = ""

    @property
    def message(self) -> str:
        """The summary and the detail, as one text."""
        return f"{self.summary}\n{self.detail}".strip()

    def _build_note(self) -> Note:
        heading, colour = STATUS_STYLES[self.status]
        return Note(self.heading or heading, [self.summary], self.detail, colour)

    def __repr__(self) -> str:
        return repr(self._build_note())

    def _repr_html_(self) -> str:
        return self._build_note()._repr_html_()


@dataclass(frozen=True, repr=False)
class Quiz(VersionedState):
    """A lesson's questions: a widget in a running notebook, and static HTML or text elsewhere."""

    questions: Sequence[Question]
    lesson: str = ""

    def __repr__(self) -> str:
        lines = []
        for number, question in enumerate(self.questions, 1):
            lines.append(f"{number}. {question.text}")
            lines += [f"   - {option.text}" for option in question.displayed_options]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        parts = [_format_question(*entry) for entry in enumerate(self.questions, 1)]
        parts.append("<p><i>Click an option to check it. Run this cell to keep a score.</i></p>")
        return '<div class="polylab-quiz">' + "\n".join(parts) + "</div>"

    def _repr_mimebundle_(self, **_options: Any) -> dict[str, Any]:
        widget = QuizWidget(self.lesson, self.questions)
        view = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
        return {WIDGET_MIME_TYPE: view, "text/html": self._repr_html_(), "text/plain": repr(self)}


MIGRATIONS[Feedback] = lambda state: {"summary": state.pop("words"), **state}


def _format_question(number: int, question: Question) -> str:
    parts = [f"<b>{number}. {format_inline(question.text)}</b>"]
    for option in question.displayed_options:
        verdict, colour = ("Right.", GREEN) if option.is_correct else ("Not this one.", ORANGE)
        explanation = _format_box(f"<b>{verdict}</b> {format_inline(option.explanation)}", colour)
        parts.append(
            '<details class="polylab-option" style="margin: 0.2em 0 0.2em 1em">'
            f'<summary style="cursor: pointer">{format_inline(option.text)}</summary>'
            f"{explanation}</details>"
        )
    return '<div style="padding-bottom: 0.8em">' + "\n".join(parts) + "</div>"


def format_inline(text: str) -> str:
    """Return `text` as escaped HTML, with `backticks` turned into code elements."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(text, quote=False))


def _format_box(body: str, colour: str) -> str:
    style = f"border-left: 4px solid {colour}; padding: 0.4em 0.8em; margin: 0.3em 0"
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{body}</div>'


def format_case(values: dict[str, Any]) -> str:
    """Return one `name = value` line for each item, aligned at the equals signs."""
    width = max(map(len, values), default=0)
    indent = "\n" + " " * (width + 3)
    return "\n".join(
        f"{name:>{width}} = " + format_value(value).replace("\n", indent)
        for name, value in values.items()
    )


def format_value(value: Any) -> str:
    if isinstance(value, tuple) and 0 < len(value) < 10:
        return ", ".join(map(format_value, value))
    if isinstance(value, np.random.Generator):
        return "a random generator"
    array = convert_to_array(value)
    if array is None:
        return f"{value!r:.200}"
    formatter: Any = {"float_kind": "{:.7g}".format}
    return np.array2string(array, separator=", ", threshold=24, formatter=formatter)


def describe_value(value: Any) -> str:
    """Return the shape of an array or number in words, or else the type of `value`."""
    array = convert_to_array(value)
    if array is None or isinstance(value, list | tuple):
        return "None" if value is None else f"of type {type(value).__name__}"
    if array.ndim == 0:
        return "a single number"
    if array.ndim == 1:
        return f"a flat array of length {len(array)}"
    return f"an array of shape {array.shape}"
