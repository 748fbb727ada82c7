"""The kernel extension, in a real kernel. tests/browser/test_start.py covers the server's part."""

import nbformat
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook


def test_only_names_that_the_notebook_defines_get_the_resume_message(tmp_path, monkeypatch):
    saved_sources = [
        "%matplotlib inline\nimport polylab as lab",
        "def helper():\n    local_name = 1",
        "an unfinished ( answer",
        "first, second = 1, 2",
    ]
    expected = {"lab": True, "helper": True, "second": True, "local_name": False, "tpyo": False}
    path = tmp_path / "lesson.ipynb"
    nbformat.write(new_notebook(cells=list(map(new_code_cell, saved_sources))), path)
    monkeypatch.setenv("JPY_SESSION_NAME", str(path))
    notebook = new_notebook(cells=list(map(new_code_cell, expected)))

    arguments = ["--ext=polylab.course.resume", "--HistoryManager.hist_file=:memory:"]
    NotebookClient(notebook, allow_errors=True, extra_arguments=arguments).execute()

    for cell in notebook.cells:
        error = cell.outputs[0]
        text = "\n".join(error.traceback)
        assert error.ename == "NameError"
        assert ("Run All Above" in text) == expected[cell.source]
        assert ("Traceback" in text) != expected[cell.source]
