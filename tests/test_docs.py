"""Every Python example in the README and the manual runs, and shows what it says it shows."""

import doctest
import re
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
from traitlets.config import Config

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^( *)```(pycon|python)\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
PAGES = [
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if BLOCK.search(page.read_text(encoding="utf-8"))
]


def run_examples(text, name):
    """Run a page's blocks in order. Later ones see the names that earlier ones made."""
    names = {"__name__": "__main__", "get_config": Config}  # as in Jupyter's configuration files
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.NORMALIZE_WHITESPACE)
    for block in BLOCK.finditer(text):
        indent, language, code = block.groups()
        code, line = re.sub(f"(?m)^{indent}", "", code), text.count("\n", 0, block.start(3))
        if language == "python":
            exec(compile("\n" * line + code, name, "exec"), names)
            continue
        session, report = doctest.DocTestParser().get_doctest(code, names, name, name, line), []
        result = runner.run(session, out=report.append, clear_globs=False)
        assert result.attempted, f"{name}, line {line}: a pycon block has no >>>"
        assert not result.failed, "".join(report)
        names = session.globs


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    try:
        run_examples(page.read_text(encoding="utf-8"), str(page))
    finally:
        plt.close("all")


def test_a_wrong_example_fails():
    with pytest.raises(AssertionError, match=r"Got:\s+2"):
        run_examples("```python\na = 1\n```\n\n  ```pycon\n  >>> a + 1\n  3\n  ```\n", "page")
