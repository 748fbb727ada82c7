"""The plans in docs/teaching.md name slides and exercises that exist."""

import re

import pytest

from polylab.exercises.registry import EXERCISES_BY_LESSON
from tools.refresh_teaching_plans import PAGE, PLAN_ROW, refresh_plans

TEXT = PAGE.read_text(encoding="utf-8")


def test_the_slide_numbers_are_current():
    assert refresh_plans(TEXT) == TEXT, "Run: python tools/refresh_teaching_plans.py"


def test_every_timed_row_is_checked_and_names_its_lessons_exercises():
    rows = re.findall(r"(?m)^\| [\d:]+–[\d:]+ \| \d.*", TEXT)
    assert rows
    for row in rows:
        exercises = EXERCISES_BY_LESSON[PLAN_ROW.match(row)["lesson"].zfill(2)]
        assert set(re.findall(r"`(\w+)`", row)) <= {exercise.id for exercise in exercises}


def test_a_stale_number_is_corrected_and_a_missing_title_is_reported():
    row = "| 0–5 | 2 | {} | 2. What is the best curve? | {} |"
    assert refresh_plans(row.format("7", "Objectives")) == row.format("1–2", "Objectives")
    with pytest.raises(LookupError, match="no slide 'Renamed'"):
        refresh_plans(row.format("1", "Renamed"))
