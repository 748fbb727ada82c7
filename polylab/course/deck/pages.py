"""A deck as a web page, with its styles and scripts inside it."""

from base64 import b64encode
from itertools import groupby
from pathlib import Path
from typing import Any

import jinja2
from pygments.formatters import HtmlFormatter

from polylab._utils.formatting import WIDGET_MIME_TYPE
from polylab.course.deck.markup import format_data_url
from polylab.course.deck.model import Block, Deck, Slide

STATIC_DIRECTORY = Path(__file__).with_name("static")
TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader([Path(__file__).with_name("templates"), STATIC_DIRECTORY]),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.globals["highlight_css"] = "\n".join(HtmlFormatter().get_token_style_defs(".listing"))


def render_slides(
    deck: Deck, *, include_notes: bool, voila_config: dict[str, Any] | None = None
) -> str:
    """Return the slide show. With `voila_config`, widgets connect to the kernel that it names."""
    notes = [render_notes(slide) if include_notes else "" for slide in deck.slides]
    widget_outputs = [
        {"data": {WIDGET_MIME_TYPE: {"model_id": block.widget_id}}, "metadata": {}}
        for slide in deck.slides
        for block in slide.select_blocks("slide")
        if block.widget_id
    ]
    return TEMPLATES.get_template("slides.html").render(
        deck=deck,
        notes=notes,
        widget_outputs=widget_outputs,
        voila_config=voila_config,
        import_map=build_import_map(),
    )


def render_document(deck: Deck, *, for_instructor: bool) -> str:
    """Return the lesson as continuous text. Only the instructor's has notes and answers."""
    if for_instructor:
        sections = [
            [(label, list(blocks)) for label, blocks in groupby(slide.blocks, get_label)]
            for slide in deck.slides
        ]
    else:
        sections = [[("", list_handout_blocks(deck))]]
    return TEMPLATES.get_template("document.html").render(
        deck=deck, sections=sections, for_instructor=for_instructor
    )


def list_handout_blocks(deck: Deck) -> list[Block]:
    """Return the blocks without notes, and with one placeholder for each run of answers.

    Exercises and quiz questions get none: a stub or a list of options has room for the answer.
    """
    blocks = [block for slide in deck.slides for block in slide.blocks if block.scope != "notes"]
    handout_blocks: list[Block] = []
    for is_answer, group in groupby(blocks, lambda block: block.is_answer):
        if not is_answer:
            handout_blocks += group
        elif kinds := {block.kind for block in group if block.has_placeholder}:
            name = "Figure" if "figure" in kinds else "Result" if "output" in kinds else "Answer"
            label = f'<div class="label">{name}, to fill in during the lecture</div>'
            handout_blocks.append(
                Block(f'<div class="placeholder for-{name.lower()}">{label}</div>')
            )
    return handout_blocks


def render_progress(title: str) -> str:
    """Return the page that is shown while the notebook runs."""
    return TEMPLATES.get_template("progress.html").render(
        title=title, import_map=build_import_map()
    )


def render_notes(slide: Slide) -> str:
    """Return a slide's teaching notes, then the prose that the slide leaves out."""
    notes = "".join(block.html for block in slide.select_blocks("notes"))
    prose = "".join(block.html for block in slide.select_blocks("document") if block.kind == "text")
    return notes + (f'<div class="prose"><h4>From the lesson</h4>{prose}</div>' if prose else "")


def get_label(block: Block) -> str:
    if block.scope == "notes":
        return "Teaching note"
    return "Answer" if block.is_answer else ""


def build_import_map() -> dict[str, Any]:
    """Return the ES modules as data URLs, so that a single file holds them all."""
    imports = {}
    for path in sorted(STATIC_DIRECTORY.glob("*.js")):
        # A data URL has no directory for a relative specifier to start from.
        source = path.read_bytes().replace(b'from "./', b'from "deck/')
        imports[f"deck/{path.name}"] = format_data_url(
            "text/javascript", b64encode(source).decode()
        )
    return {"imports": imports}
