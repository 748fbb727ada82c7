"""A quiz's static forms, and the kernel's half of the live one."""

import pytest

import polylab as lab
from polylab.exercises.quiz_widget import QuizWidget


def test_a_quiz_is_found_by_number_or_name_and_does_not_lead_with_the_answer():
    assert repr(lab.quiz(1)) == repr(lab.quiz("01")) == repr(lab.quiz("01_data_generation"))
    options = lab.quiz(4)._repr_html_().split("<details")[1:]
    assert len({index % 3 for index, option in enumerate(options) if "Right." in option}) > 1
    with pytest.raises(ValueError, match="no quiz"):
        lab.quiz(42)


def test_answers_are_recorded_for_the_next_widget_and_leave_the_stored_output_alone():
    quiz = lab.quiz(2)
    html_before = quiz._repr_mimebundle_()["text/html"]
    widget = QuizWidget(quiz.lesson, quiz.questions)
    correct_index = [o.is_correct for o in quiz.questions[1].displayed_options].index(True)
    for option_index in (correct_index + 1) % 3, correct_index:
        widget._handle_custom_msg({"question": 1, "option": option_index}, [])
    assert lab.progress().quiz_answers == {("02", "gram_shape"): [False, True]}
    assert QuizWidget(quiz.lesson, quiz.questions).history == [[], [False, True], [], [], []]
    assert quiz._repr_mimebundle_()["text/html"] == html_before
