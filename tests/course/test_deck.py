"""How cells become slides, and what each edition of a deck shows."""

import json
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from nbformat import from_dict, reads
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from polylab._utils.paths import list_lessons
from polylab.course import CourseError
from polylab.course.deck.execution import read_notebook
from polylab.course.deck.markup import extract_text, render_markdown
from polylab.course.deck.model import build_deck
from polylab.course.deck.pages import render_document, render_slides
from polylab.course.editions import build_file
from polylab.exercises.registry import EXERCISES_BY_LESSON, get_exercise, get_questions

LESSONS = list_lessons()


def make_text(source, slide_type="", **metadata):
    return new_markdown_cell(source, metadata={"slideshow": {"slide_type": slide_type}, **metadata})


def make_code(source, slide_type="", printed="", **metadata):
    outputs = [new_output("stream", name="stdout", text=printed)] if printed else []
    metadata["slideshow"] = {"slide_type": slide_type}
    return new_code_cell(source, outputs=outputs, metadata=metadata)


def make_deck(*cells, path=Path("lecture.ipynb")):
    return build_deck(new_notebook(cells=list(cells)), path)


def outline_deck(deck):
    """Return each slide as its title and the text of its blocks, with "+" before a step."""
    return [
        [
            extract_text(slide.title),
            *(
                "+" * block.starts_step + extract_text(block.slide_html or block.html)
                for block in slide.select_blocks("slide")
            ),
        ]
        for slide in deck.slides
    ]


def parse_page(page):
    return BeautifulSoup(page, "html.parser")


def test_slide_types_group_the_cells():
    deck = make_deck(
        make_code("import numpy", "skip"),
        make_text("# One\n\na", "slide"),
        make_text("b", "-"),
        make_text("c", "fragment"),
        make_text("note", "notes"),
        make_text("prose", "skip"),
        make_text("d"),
        make_text("## Two", "subslide"),
    )
    assert outline_deck(deck) == [["One", "a", "b", "+c", "d"], ["Two"]]
    assert deck.title == "One"


def test_a_title_is_the_heading_or_the_metadata_or_the_last_heading():
    deck = make_deck(
        make_text("a", "slide"),
        make_text("## Heading\n\nb", "slide", polylab={"title": "Unused"}),
        make_text("c", "slide", polylab={"title": "From *metadata*"}),
        make_text("## In a note", "notes"),
        make_text("d", "slide"),
    )
    titles = [slide[0] for slide in outline_deck(deck)]
    assert titles == ["lecture", "Heading", "From metadata", "Heading"]


def test_a_notebook_without_slide_types_is_divided_at_headings_and_results():
    deck = make_deck(
        new_markdown_cell("# One\n\na\n\n## Two\n\nb"),
        make_code("print(1)", printed="1\n"),
        new_markdown_cell("c"),
    )
    assert outline_deck(deck) == [["One", "a"], ["Two", "b", "print(1)", "1"], ["Two", "c"]]


def test_a_cell_with_nothing_to_show_makes_no_slide_and_no_step():
    deck = make_deck(
        make_text("# One", "slide"),
        make_text("<!-- comment -->", "fragment"),
        make_code("", "slide"),
        make_code("setup = 1", "slide", tags=["hide-input"]),
        make_code("lab.progress()", "slide", printed="3 passed"),
    )
    assert outline_deck(deck) == [["One"]]
    assert outline_deck(make_deck()) == [["lecture"]]


def test_plotting_calls_are_left_off_the_slide_but_kept_in_the_handout():
    source = 'fit = 1\nalt = "A curve."\nleft, right = lab.plot.panels(2)\nlab.plot.fit(\n  fit\n);'
    deck = make_deck(
        make_text("# One", "slide"), make_code(source), make_code("lab.explore.data()")
    )
    assert outline_deck(deck) == [["One", "fit = 1"]]
    handout_text = parse_page(render_document(deck, for_instructor=False)).body.get_text()
    assert source in handout_text
    assert "lab.explore.data()" in handout_text


@pytest.mark.parametrize(
    "cell",
    [
        make_text("SECRET", tags=["answer"]),
        make_code("print(1)", printed="SECRET", tags=["answer"]),
        make_code('lab.solution("mse")', printed="SECRET"),
        make_text("<details><summary>Show the answer</summary>\n\nSECRET\n\n</details>"),
    ],
)
def test_an_answer_is_a_step_and_is_left_out_of_the_handout(cell):
    deck = make_deck(make_text("# One\n\nquestion", "slide"), cell, make_text("afterwards"))
    (slide,) = outline_deck(deck)
    assert [text[0] == "+" for text in (slide[1], slide[2], slide[-1])] == [False, True, True]
    handout = render_document(deck, for_instructor=False)
    assert "SECRET" not in handout
    assert "afterwards" in handout
    answer = parse_page(render_document(deck, for_instructor=True)).select_one("aside.answer")
    assert answer.select_one(".label").text == "Answer"
    assert "SECRET" in answer.text


def test_the_handout_has_one_placeholder_for_each_run_of_answers():
    figure_cell = make_code("draw()", tags=["answer"])
    figure_cell.outputs = [new_output("display_data", {"image/png": "YQ=="})]
    deck = make_deck(
        make_text("first", "slide"),
        make_code("f()", printed="1", tags=["answer"]),
        make_text("note", "notes"),
        make_text("explanation", "slide", tags=["answer"]),
        make_text("second"),
        figure_cell,
        make_text("third"),
        make_text("explanation", "skip", tags=["answer"]),
        make_code("", polylab={"exercise": "mse"}),
        make_code("lab.quiz(2)"),
    )
    handout = parse_page(render_document(deck, for_instructor=False))
    placeholders = [
        (each.parent.find_previous_sibling().text.strip(), each.text)
        for each in handout.select(".placeholder")
    ]
    assert placeholders == [
        ("first", "Result, to fill in during the lecture"),
        ("second", "Figure, to fill in during the lecture"),
        ("third", "Answer, to fill in during the lecture"),
    ]
    assert not parse_page(render_document(deck, for_instructor=True)).select(".placeholder")


def test_notes_reach_only_the_speaker_and_the_instructor():
    note = make_text("<details><summary>Teaching note</summary>\n\nSECRET\n\n</details>", "notes")
    deck = make_deck(make_text("# One", "slide"), note)
    assert "SECRET" not in render_document(deck, for_instructor=False)
    assert "SECRET" not in render_slides(deck, include_notes=False)
    slides = parse_page(render_slides(deck, include_notes=True))
    assert "SECRET" in json.loads(slides.select_one("#notes").extract().string)[0]
    assert "SECRET" not in str(slides)
    aside = parse_page(render_document(deck, for_instructor=True)).select_one("aside.note")
    assert aside.text.split() == ["Teaching", "note", "SECRET"]


def test_an_exercise_shows_its_stub_whatever_the_cell_holds():
    exercise = get_exercise("mse")
    cell = make_code("my_attempt = 1", printed="Not yet", polylab={"exercise": "mse"})
    ((_, stub, solution, _),) = outline_deck(make_deck(make_text("# One", "slide"), cell))
    assert stub == exercise.stub_code
    assert solution == f"+{exercise.solution_code}"


@pytest.mark.parametrize("source", ['lab.quiz("02")', "lab.quiz(2)", "quiz(lesson=2)"])
def test_each_quiz_question_has_a_slide_with_lettered_options(source):
    deck = make_deck(make_text("## Quiz", "slide"), make_code(source), make_text("afterwards"))
    *question_slides, last_slide = outline_deck(deck)
    questions = get_questions(2)
    assert last_slide == ["Quiz", "afterwards"]
    for slide, question in zip(question_slides, questions, strict=True):
        _, text, options, answer = slide
        assert text == question.text.replace("`", "")
        for letter, option in zip("ABCDEF", question.displayed_options):
            option_text = option.text.replace("`", "")
            assert f"{letter} {option_text}" in options
            assert answer.startswith(f"+{letter}: {option_text}") == option.is_correct
            assert (option.explanation.replace("`", "") in answer) == option.is_correct


def test_printed_text_stays_text_and_warnings_are_dropped():
    cell = make_code("f()", printed="<b>1%\r\x1b[1m<b>100%\n")
    cell.outputs += [
        new_output("stream", name="stderr", text="/home/me/f.py: warning\n"),
        new_output("stream", name="stdout", text="line\n" * 299),
    ]
    ((_, _, text),) = outline_deck(make_deck(cell))
    assert text.split("\n") == ["<b>100%", *["line"] * 199, "... and 100 more lines"]


def test_pictures_are_embedded_and_remote_ones_become_links(tmp_path):
    (tmp_path / "my picture.png").write_bytes(b"local")
    (tmp_path / "private.txt").write_bytes(b"private")
    cell = make_text(
        "![a](my%20picture.png) ![b](attachment:b.png) ![c](https://example.org/c.png) "
        '<img src="private.txt"> ![d](missing.png) [next](02_next.ipynb)'
    )
    cell.attachments = from_dict({"b.png": {"image/png": "YQ=="}})
    deck = make_deck(cell, path=tmp_path / "lecture.ipynb")
    body = parse_page(render_document(deck, for_instructor=False)).body
    sources = [element["src"] for element in body.select("[src]")]
    assert sources == ["data:image/png;base64,bG9jYWw=", "data:image/png;base64,YQ=="]
    assert [link["href"] for link in body.select("[href]")] == ["https://example.org/c.png"]
    assert "missing.png" in body.text


@pytest.mark.parametrize(
    ("source", "tag", "expected_text"),
    [
        ("$a_1 < b_2$", "msub", "a1<b2"),
        (r"$$\frac{\theta}{2}$$", "mfrac", "θ2"),
        ("$$\n\\begin{aligned} a &= 1 \\\\ b &= 2 \\end{aligned}\n$$", "mtable", "a=1b=2"),
        (r"\begin{equation}\sqrt{x}\end{equation}", "msqrt", "x"),
        (r"$\text{<b>}$", "mtext", "<b>"),
        (r"$\left( x$", "code", r"\left( x"),
        (r"`$x$` costs \$5", "code", "$x$ costs $5"),
    ],
)
def test_mathematics_needs_no_script(source, tag, expected_text):
    page = parse_page(render_markdown(source))
    assert page.find(tag)
    assert page.get_text().strip() == expected_text


@pytest.mark.parametrize("content", [b"", b"[1]", b"{}", b"\xff\xfe\x00", b'{"nbformat": 4}'])
def test_a_damaged_notebook_is_named(content, tmp_path):
    (tmp_path / "bad.ipynb").write_bytes(content)
    with pytest.raises(CourseError, match=r"bad\.ipynb is not a valid notebook"):
        read_notebook(tmp_path / "bad.ipynb")


@pytest.mark.parametrize("minor_version", [2, 5])
def test_a_notebook_from_another_editor_is_read(minor_version, tmp_path):
    cells = [
        {"cell_type": "markdown", "metadata": {}, "source": ["# One"], "id": "same"},
        {"cell_type": "markdown", "metadata": {}, "source": ["two"], "id": "same"},
        {"cell_type": "code", "metadata": {}, "source": ["x = 1"], "outputs": []},
    ]
    content = {"nbformat": 4, "nbformat_minor": minor_version, "metadata": {}, "cells": cells}
    path = tmp_path / "lecture.ipynb"
    path.write_text(json.dumps(content), encoding="utf-8-sig")
    assert outline_deck(build_deck(read_notebook(path), path)) == [["One", "two", "x = 1"]]


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_lessons_handout_has_questions_but_no_answers_even_from_the_solved_edition(lesson):
    path = LESSONS[lesson]
    deck = build_deck(read_notebook(path), path)
    solved_deck = build_deck(reads(build_file(path.name, "solutions").decode(), 4), path)
    handout = render_document(deck, for_instructor=False)
    assert render_document(solved_deck, for_instructor=False) == handout

    instructor_page = parse_page(render_document(deck, for_instructor=True))
    handout_text, instructor_text = parse_page(handout).body.text, instructor_page.body.text
    answers = [exercise.explanation for exercise in EXERCISES_BY_LESSON[lesson]]
    for question in get_questions(lesson):
        assert question.text.replace("`", "") in handout_text
        answers += [option.explanation for option in question.displayed_options]
    for answer in (each.replace("`", "") for each in answers):
        # A short reason may also be a sentence of the lesson, which both copies have.
        assert instructor_text.count(answer) > handout_text.count(answer)
    assert not instructor_page.select(".invalid-tex")
    assert not [math.text for math in instructor_page.select("math") if "\\" in math.text]
