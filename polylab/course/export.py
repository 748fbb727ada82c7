"""`polylab export`: a lesson as one self-contained HTML file."""

import asyncio
from pathlib import Path

from jupyter_client.manager import AsyncKernelManager
from nbformat import NotebookNode
from tqdm import tqdm

from polylab._utils.files import replace_file
from polylab.course import CourseError
from polylab.course.deck.execution import (
    create_kernel_spec_manager,
    execute_notebook,
    get_kernel_options,
    read_notebook,
)
from polylab.course.deck.model import build_deck
from polylab.course.deck.pages import render_document, render_slides


def export_lesson(lesson: Path, target: str, output: Path) -> None:
    """Run a notebook and write it as one HTML file that needs no network.

    Parameters
    ----------
    lesson : Path
        The notebook, which is not changed.
    target : {"handout", "instructor", "slides"}
        The handout omits teaching notes and answers, and the instructor's copy labels them.
        The slides are the deck with still pictures.
    output : Path
        The file to write or replace. Its name must end in .html or .htm.

    Raises
    ------
    CourseError
        If `lesson` cannot be read, one of its cells fails, or `output` cannot be written.
    """
    notebook = read_notebook(lesson)
    validate_output(output, lesson)
    if failures := asyncio.run(execute_in_new_kernel(notebook, lesson.parent)):
        raise CourseError(
            f"{lesson.name} was not exported. {failures[0]}\n"
            "Correct the cell, or tag it raises-exception if the error is intended."
        )
    deck = build_deck(notebook, lesson)
    if target == "slides":
        page = render_slides(deck, include_notes=True)
    else:
        page = render_document(deck, for_instructor=target == "instructor")
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        replace_file(output.resolve(), page.encode(errors="replace"))
    except OSError as error:
        raise CourseError(f"Cannot write {output}: {error.strerror}. Name another file.") from error
    print(f"Wrote {output}")


def validate_output(output: Path, lesson: Path) -> None:
    """Refuse a path, or the target of a link, that could be a notebook or other work."""
    if output.is_dir():
        raise CourseError(f"{output} is a directory. Name a file, such as lesson.html.")
    if output.exists() and output.samefile(lesson):
        raise CourseError(f"{output} is the notebook itself. Name a new file that ends in .html.")
    if output.resolve().suffix.lower() not in (".html", ".htm"):
        raise CourseError(
            f"The export is a web page, so --output must end in .html, unlike "
            f"{output.resolve().name}. For a PDF, print the page from a browser."
        )


async def execute_in_new_kernel(notebook: NotebookNode, directory: Path) -> list[str]:
    kernel_manager = AsyncKernelManager(
        kernel_spec_manager=create_kernel_spec_manager(), transport_encryption="auto"
    )
    await kernel_manager.start_kernel(cwd=str(directory), **get_kernel_options())
    try:
        with tqdm(total=len(notebook.cells), unit="cell", leave=False, disable=None) as bar:
            return await execute_notebook(notebook, kernel_manager, lambda _: bar.update())
    finally:
        await kernel_manager.shutdown_kernel(now=True)
