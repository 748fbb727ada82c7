"""Every public callable is documented well enough to use from Shift-Tab, and its example runs."""

import doctest
import inspect
from annotationlib import Format

import matplotlib.pyplot as plt
import pytest

import polylab as lab
from tools.build_api_reference import PAGE, TOPICS, build_page, list_members, parse_docstring

PUBLIC = {name: getattr(lab, name) for name in lab.__all__ if name != "reference"}
CALLABLES = {name: item for name, item in PUBLIC.items() if callable(item)} | {
    f"{name}.{key}": member
    for name, item in PUBLIC.items()
    if not inspect.isfunction(item)
    for key, member in list_members(item).items()
    if callable(member)
}


@pytest.mark.parametrize("name", CALLABLES)
def test_a_docstring_has_its_sections(name):
    item, docstring = CALLABLES[name], parse_docstring(CALLABLES[name])
    assert docstring["Summary"]
    assert any(">>>" in line for line in docstring["Examples"])
    if inspect.isclass(item) and not docstring["Parameters"]:
        return  # a result, which users do not construct
    signature = inspect.signature(item, annotation_format=Format.STRING)
    entries = [entry.name or entry.type for entry in docstring["Parameters"]]
    documented = {word.strip(" *") for entry in entries for word in entry.split(",")}
    assert documented == set(signature.parameters) - {"self"}
    if inspect.isfunction(item) and signature.return_annotation != "None":
        assert docstring["Returns"]
    if documented - {"deep"} and not inspect.isclass(item):
        assert docstring["Raises"]


@pytest.mark.parametrize("name", CALLABLES)
def test_an_example_runs_on_its_own(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(
        inspect.getdoc(CALLABLES[name]), {}, name, name, 0
    )
    runner, report = doctest.DocTestRunner(verbose=False), []
    runner.run(example, out=report.append)
    plt.close("all")
    assert runner.tries
    assert not runner.failures, "".join(report)


def test_the_api_reference_is_current():
    assert sorted(" ".join(TOPICS.values()).split()) == sorted(lab.__all__)
    assert PAGE.read_text(encoding="utf-8") == build_page(), "run tools/build_api_reference.py"
