"""Recompute the slide numbers in docs/teaching.md from the slide titles beside them.

A plan's row starts `| time | lesson | slides | first slide's title | last slide's title |`.
The title "Quiz" stands for the quiz's last question.
"""

import re
import sys
from functools import cache
from pathlib import Path

from polylab._utils.paths import list_lessons
from polylab.course.deck.execution import read_notebook
from polylab.course.deck.markup import extract_text
from polylab.course.deck.model import build_deck

PAGE = Path(__file__).parents[1] / "docs" / "teaching.md"
PLAN_ROW = re.compile(
    r"^(?P<start>\| [\d:–]+ \| (?P<lesson>\d+) \| )[\d–]*"
    r"(?P<end> \| (?P<first>[^|]+) \| (?P<last>[^|]+) \|)",
    re.MULTILINE,
)


@cache
def list_titles(lesson: str) -> list[str]:
    path = list_lessons()[lesson.zfill(2)]
    titles = [extract_text(slide.title) for slide in build_deck(read_notebook(path), path).slides]
    return [re.sub(r"Quiz: question (\d+) of \1", "Quiz", title) for title in titles]


def find_slide_number(lesson: str, title: str, first_number: int = 1) -> int:
    """Return the number of the first slide with `title`, from `first_number` on."""
    titles = list_titles(lesson)
    if title not in titles[first_number - 1 :]:
        raise LookupError(
            f"Lesson {lesson} has no slide {title!r} from slide {first_number} on. "
            f"Put one of these in {PAGE.name}: {titles[first_number - 1 :]}"
        )
    return titles.index(title, first_number - 1) + 1


def refresh_row(row: re.Match[str]) -> str:
    first_number = find_slide_number(row["lesson"], row["first"])
    last_number = find_slide_number(row["lesson"], row["last"], first_number)
    numbers = f"{first_number}–{last_number}" if last_number > first_number else first_number
    return f"{row['start']}{numbers}{row['end']}"


def refresh_plans(text: str) -> str:
    return PLAN_ROW.sub(refresh_row, text)


if __name__ == "__main__":
    try:
        refreshed_text = refresh_plans(PAGE.read_text(encoding="utf-8"))
    except LookupError as error:
        sys.exit(str(error))
    PAGE.write_text(refreshed_text, encoding="utf-8", newline="\n")
