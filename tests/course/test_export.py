"""`polylab export`, with a real kernel."""

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from polylab import cli

CELLS = [
    "import json, ipykernel, ipywidgets, polylab as lab",
    'print(open("data.txt").read())',
    'print("encrypted:", "curve_secretkey" in json.loads(ipykernel.get_connection_info()))',
    'lab.check("one_step", 4), lab.hint("one_step");',
    "ipywidgets.interact(lambda k=3: print('cube', k**3));",
    "bar = ipywidgets.IntProgress(); display(bar); bar.close()",
]


def write_notebook(path, *cells):
    nbformat.write(new_notebook(cells=list(cells)), path)
    return path


def run_export(notebook, output):
    return cli.main(["export", str(notebook), "--to", "handout", "--output", str(output)])


def read_directory(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def test_an_export_runs_the_notebook_and_leaves_its_directory_unchanged(tmp_path):
    directory = tmp_path / "course"
    directory.mkdir()
    (directory / ".polylab.json").write_text('{"format": 1, "edition": "exercises", "files": {}}')
    (directory / "data.txt").write_text("beside the notebook")
    notebook = write_notebook(
        directory / "mine.ipynb",
        *map(new_code_cell, CELLS),
        new_code_cell("print(6 * 7)", outputs=[new_output("stream", text="stale")]),
        new_code_cell("def unfinished(", metadata={"polylab": {"exercise": "mse"}}),
        new_code_cell("[][0]", metadata={"tags": ["raises-exception"]}),
    )
    files_before = read_directory(directory)

    assert run_export(notebook, tmp_path / "new" / "mine.html") == 0

    assert read_directory(directory) == files_before
    page = BeautifulSoup((tmp_path / "new" / "mine.html").read_bytes(), "html.parser")
    assert [output.text.strip() for output in page.select(".output, .figure")] == [
        "beside the notebook",
        "encrypted: True",
        "cube 27",
        "42",
        "IndexError: list index out of range",
    ]


@pytest.mark.parametrize(
    ("source", "reason"),
    [("ratio = 1 / 0", "ZeroDivisionError"), ("import os; os._exit(1)", "The kernel died")],
)
def test_a_failing_cell_is_named_and_nothing_is_written(source, reason, tmp_path, capsys):
    notebook = write_notebook(tmp_path / "a.ipynb", new_markdown_cell("# A"), new_code_cell(source))
    (tmp_path / "a.html").write_text("last week's")
    assert run_export(notebook, tmp_path / "a.html") == 1
    message = capsys.readouterr().err
    assert f"Cell 2 failed. {reason}" in message
    assert source in message
    assert (tmp_path / "a.html").read_text() == "last week's"


@pytest.mark.parametrize(
    "name", ["a.ipynb", "other.IPYNB", "symbolic.html", "hard.html", "a.pdf", "."]
)
def test_an_export_overwrites_only_a_web_page(name, tmp_path, capsys):
    notebook = write_notebook(tmp_path / "a.ipynb", new_markdown_cell("# A"))
    if name == "symbolic.html":
        (tmp_path / name).symlink_to(write_notebook(tmp_path / "b.ipynb"))
    elif name == "hard.html":
        (tmp_path / name).hardlink_to(notebook)
    files_before = read_directory(tmp_path)
    assert run_export(notebook, tmp_path / name) == 1
    assert ".html" in capsys.readouterr().err
    assert read_directory(tmp_path) == files_before
