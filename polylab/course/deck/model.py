"""Grouping a notebook's cells into slides."""

import html
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from string import ascii_uppercase
from typing import Literal

from bs4 import Tag
from nbformat import NotebookNode

from polylab._utils.formatting import WIDGET_MIME_TYPE
from polylab.course.deck import cells, markup, outputs
from polylab.course.editions import SOLVED_NOTICE, get_slide_type
from polylab.exercises.declaration import Exercise, Question
from polylab.exercises.display import format_inline

HEADING_TAGS = ("h1", "h2", "h3", "h4", "h5", "h6")
ANSWER_SUMMARY = re.compile(r"answer|solution", re.IGNORECASE)


@dataclass(frozen=True)
class Block:
    """A paragraph, table, listing or figure: the unit that slides are laid out in."""

    html: str
    kind: Literal["text", "heading", "code", "output", "figure", "picture"] = "text"
    # "document" blocks are in the handout and the instructor's copy, but not on the slide.
    scope: Literal["slide", "document", "notes"] = "slide"
    is_answer: bool = False
    has_placeholder: bool = False  # an answer that the handout replaces with a labelled space
    starts_step: bool = False  # hidden, with all that follows it, until the next key press
    widget_id: str | None = None  # the live widget of which `html` is a still
    slide_html: str = ""  # a shorter form of `html`, for the slide


@dataclass
class Slide:
    """A title, as HTML, and the blocks from the slide's first cell to the next slide."""

    title: str
    blocks: list[Block] = field(default_factory=list)

    def select_blocks(self, scope: str) -> list[Block]:
        return [block for block in self.blocks if block.scope == scope]


@dataclass
class Deck:
    """A title, as plain text, and slides that hold all of a notebook in reading order."""

    title: str
    slides: list[Slide]


def build_deck(notebook: NotebookNode, path: Path) -> Deck:
    """Return the deck of `notebook`, with its current outputs. `path` locates its pictures."""
    has_slide_types = any(get_slide_type(cell) in ("slide", "subslide") for cell in notebook.cells)
    builder = DeckBuilder(path, infer_slides=not has_slide_types)
    for cell in notebook.cells:
        builder.add_cell(cell)
    return builder.build()


class DeckBuilder:
    """Takes cells in order. A slide begins only once it has something to show."""

    def __init__(self, path: Path, *, infer_slides: bool) -> None:
        self.path = path
        self.infer_slides = infer_slides
        self.slides: list[Slide] = []
        self.blocks: list[Block] = []  # of the last slide, or of the pending one
        self.last_heading = html.escape(path.stem)
        self.metadata_title = ""
        self.is_slide_pending = True
        self.is_step_pending = False

    def build(self) -> Deck:
        if not self.slides:
            self.start_slide(self.last_heading)
        elif self.blocks is not self.slides[-1].blocks:
            self.slides[-1].blocks += self.blocks
        return Deck(markup.extract_text(self.slides[0].title), self.slides)

    def add_cell(self, cell: NotebookNode) -> None:
        slide_type = get_slide_type(cell)
        if slide_type in ("slide", "subslide"):
            self.is_slide_pending = True
            self.detach_blocks()
        if self.is_slide_pending and (title := cell.metadata.get("polylab", {}).get("title")):
            self.metadata_title = markup.render_markdown(f"# {title}").strip()[4:-5]
        if slide_type == "fragment" or cells.is_answer(cell):
            self.is_step_pending |= slide_type not in ("skip", "notes")

        questions = cells.get_questions(cell)
        if questions and slide_type not in ("skip", "notes"):
            self.add_quiz(questions)
            return
        for block in convert_cell(cell, self.path.parent):
            if cells.is_answer(cell):
                block = replace(block, is_answer=True, has_placeholder=True)
            if slide_type in ("skip", "notes"):
                block = replace(block, scope="document" if slide_type == "skip" else "notes")
            self.add_block(block)

    def add_quiz(self, questions: list[Question]) -> None:
        for number, question in enumerate(questions, 1):
            title = f"Quiz: question {number} of {len(questions)}"
            if not (self.is_slide_pending or self.slides[-1].select_blocks("slide")):
                self.slides[-1].title = title  # in place of a slide that holds a heading alone
            else:
                self.start_slide(title)
            for block in convert_question(question, number):
                self.add_block(block)
        self.is_slide_pending = True

    def add_block(self, block: Block) -> None:
        is_heading = block.kind == "heading" and block.scope != "notes"
        heading = block.html[block.html.find(">") + 1 : -len("</h1>")] if is_heading else ""
        if heading and not block.is_answer:
            self.last_heading = heading
        if block.scope == "slide":
            if self.is_slide_pending or (self.infer_slides and self.is_new_topic(block)):
                self.start_slide(heading or self.metadata_title or self.last_heading)
                block = replace(block, starts_step=False, scope="document" if heading else "slide")
            elif self.is_step_pending or self.follows_answer(block):
                block = replace(block, starts_step=True)
                self.is_step_pending = False
        self.blocks.append(block)

    def detach_blocks(self) -> None:
        """Collect further blocks for the next slide."""
        if self.slides and self.blocks is self.slides[-1].blocks:
            self.blocks = []

    def start_slide(self, title: str) -> None:
        self.detach_blocks()
        self.slides.append(Slide(title, self.blocks))
        self.metadata_title = ""
        self.is_slide_pending = self.is_step_pending = False

    def is_new_topic(self, block: Block) -> bool:
        """With no slide types, a heading starts a slide, as does prose after a result."""
        previous = self.slides[-1].select_blocks("slide")[-1:]
        follows_result = any(each.kind in ("output", "figure") for each in previous)
        is_prose = block.kind == "text" and not block.is_answer
        return block.kind == "heading" or (is_prose and follows_result)

    def follows_answer(self, block: Block) -> bool:
        previous = self.slides[-1].select_blocks("slide")[-1:]
        return not block.is_answer and any(each.is_answer for each in previous)


def convert_cell(cell: NotebookNode, directory: Path) -> list[Block]:
    if cell.source == SOLVED_NOTICE:  # it describes the notebook, not what is made from it
        return []
    if cell.cell_type == "markdown":
        source = markup.render_markdown(cell.source)
        elements = markup.parse_fragment(source, directory, cell.get("attachments", {}))
        is_note = get_slide_type(cell) == "notes"
        return [block for each in elements for block in convert_element(each, is_note=is_note)]
    if cell.cell_type != "code" or cells.is_progress_report(cell):
        return []
    if exercise := cells.get_exercise(cell):
        return convert_exercise(exercise)
    if questions := cells.get_questions(cell):
        numbered = enumerate(questions, 1)
        return [block for number, each in numbered for block in convert_question(each, number)]

    blocks = []
    if cell.source.strip() and not cells.is_input_hidden(cell):
        code = Block(markup.render_code(cell.source), "code", scope="document")
        if computation := cells.remove_plotting(cell):
            code = replace(code, scope="slide", slide_html=markup.render_code(computation))
        blocks.append(code)
    for output in outputs.merge_streams(cell.outputs):
        source = outputs.render_output(output, cell.metadata.get("alt", ""))
        widget_id = output.get("data", {}).get(WIDGET_MIME_TYPE, {}).get("model_id")
        if widget_id or source.startswith("<img"):
            blocks.append(Block(source, "figure", widget_id=widget_id))
        else:
            elements = markup.parse_fragment(source, directory, {})
            blocks += [Block(str(each), "output") for each in elements if has_content(each)]
    return blocks


def convert_element(element: Tag, *, is_note: bool) -> list[Block]:
    """Convert a top-level element of a Markdown cell. A folded section becomes a step."""
    if element.name == "details":
        summary = element.summary.extract() if element.summary else Tag(name="summary")
        is_answer = bool(ANSWER_SUMMARY.search(summary.get_text()))
        label = "" if is_note else f"<p><b>{summary.decode_contents()}</b></p>"
        content = f"<div>{label}{element.decode_contents()}</div>"
        return [Block(content, is_answer=is_answer, has_placeholder=is_answer, starts_step=True)]
    if not has_content(element):
        return []
    if element.name in HEADING_TAGS:
        return [Block(str(element), "heading")]
    pictures = [element] if element.name == "img" else element.select("img")
    if len(pictures) == 1 and not element.get_text().strip():
        return [Block(str(pictures[0]), "picture")]
    return [Block(str(element), "code" if element.name == "pre" else "text")]


def has_content(element: Tag) -> bool:
    if element.name in ("style", "script"):
        return False
    has_media = element.name in ("img", "svg") or element.select_one("img, svg, video, audio")
    return bool(element.get_text().strip() or has_media)


def convert_exercise(exercise: Exercise) -> list[Block]:
    """Use the registry's stub, since the cell of a solved or worked copy holds the answer."""
    stub = exercise.stub_cell.rpartition("lab.check(")[0].strip()
    solution = markup.render_code(exercise.solution_code)
    return [
        Block(f'<div class="stub">{markup.render_code(stub)}</div>', "code"),
        Block(solution, "code", is_answer=True, starts_step=True),
        Block(f"<p>{format_inline(exercise.explanation)}</p>", is_answer=True),
    ]


def convert_question(question: Question, number: int) -> list[Block]:
    options = list(zip(ascii_uppercase, question.displayed_options))
    items = "".join(
        f"<li><b>{letter}</b> <span>{format_inline(option.text)}</span></li>"
        for letter, option in options
    )
    blocks = [
        Block(f'<p class="question" data-number="{number}">{format_inline(question.text)}</p>'),
        Block(f'<ul class="options">{items}</ul>'),
    ]
    for letter, option in sorted(options, key=lambda pair: not pair[1].is_correct):
        reason = format_inline(option.explanation)
        if option.is_correct:
            answer = f"<p><b>{letter}: {format_inline(option.text)}</b><br>{reason}</p>"
            blocks.append(Block(answer, is_answer=True, starts_step=True))
        else:
            blocks.append(Block(f"<p><b>Not {letter}.</b> {reason}</p>", scope="notes"))
    return blocks
