"""The live quiz. static/quiz.js draws it and marks answers, so a busy kernel delays nothing."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from polylab.exercises.declaration import Question
from polylab.exercises.display import format_inline
from polylab.exercises.progress import load_progress
from polylab.exercises.record import record_quiz_answer

STATIC_DIRECTORY = Path(__file__).parent / "static"


class QuizWidget(anywidget.AnyWidget):
    """Sends a lesson's questions and earlier results to the browser, and records each answer."""

    _esm = (STATIC_DIRECTORY / "quiz.js").read_text(encoding="utf-8")
    _css = (STATIC_DIRECTORY / "quiz.css").read_text(encoding="utf-8")
    questions = traitlets.List[Any]().tag(sync=True)
    # For each question, whether each of its answers so far was correct, oldest first.
    history = traitlets.List[Any]().tag(sync=True)

    def __init__(self, lesson: str, questions: Sequence[Question]) -> None:
        answers = load_progress().quiz_answers
        super().__init__(
            questions=[_serialise_question(question) for question in questions],
            history=[answers.get((lesson, question.id), []) for question in questions],
        )
        self._lesson, self._declarations = lesson, questions
        self.on_msg(self._record_answer)

    def _record_answer(self, _widget: Any, message: dict[str, int], _buffers: Any) -> None:
        question = self._declarations[message["question"]]
        option = question.displayed_options[message["option"]]
        record_quiz_answer(self._lesson, question.id, option.is_correct)


def _serialise_question(question: Question) -> dict[str, Any]:
    options = [
        {"html": format_inline(text), "explanation": format_inline(reason), "isCorrect": is_correct}
        for text, reason, is_correct in question.displayed_options
    ]
    return {"html": format_inline(question.text), "options": options}
