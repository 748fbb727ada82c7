"""Rebuild docs/api.md from the docstrings: `python tools/build_api_reference.py`."""

import inspect
import re
from annotationlib import Format
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from numpydoc.docscrape import NumpyDocString

import polylab as lab

PAGE = Path(__file__).parents[1] / "docs" / "api.md"
MARKER = "<!-- Generated from the docstrings by tools/build_api_reference.py. Edit those. -->"
TOPICS = {
    "Data": "Dataset make_data split read_xy datasets",
    "Fitting": "fit Fit MultivariateFit Estimate compare_fits FTest save_fit load_fit",
    "Many curves": "fit_columns FitCollection",
    "Scores": "mse rse r2",
    "Gradient descent": "gradient_descent Descent",
    "Choosing a degree": "compare_degrees Comparison",
    "The class": "PolynomialRegression",
    "Figures": "plot",
    "Explorers": "explore",
    "Exercises": "check hint solution quiz progress",
    "The plain methods": "reference",
}


def list_members(owner: Any) -> dict[str, Any]:
    """The public functions of a module, or the public methods and properties of a class."""
    if inspect.ismodule(owner):
        own = [name for name, value in vars(owner).items() if inspect.getmodule(value) is owner]
        return {name: getattr(owner, name) for name in getattr(owner, "__all__", own)}
    return {
        name: getattr(owner, name)
        for base in reversed(owner.__mro__)
        for name, value in vars(base).items()
        if not name.startswith("_")
        and (inspect.isfunction(value) or isinstance(value, property | cached_property))
    }


def parse_docstring(item: Any) -> NumpyDocString:
    return NumpyDocString(inspect.getdoc(item) or "")


def join_lines(lines: list[str]) -> str:
    return " ".join(line.strip() for line in lines).strip().replace("|", r"\|")


def format_call(name: str, item: Any) -> str:
    if not callable(item):
        return f"`{name}`"
    parameters = [
        parameter.replace(annotation=inspect.Parameter.empty)
        for parameter in inspect.signature(
            item, annotation_format=Format.STRING
        ).parameters.values()
        if parameter.name != "self"
    ]
    return f"`{name}{inspect.Signature(parameters)}`"


def format_table(heading: str, rows: list[tuple[str, str]]) -> Iterator[str]:
    if rows:
        yield "\n".join(
            [f"| {heading} | Meaning |", "|---|---|", *(f"| {a} | {b} |" for a, b in rows)]
        )


def format_entries(entries: list[Any], prefix: str = "") -> list[tuple[str, str]]:
    rows = []
    for entry in entries:
        names = re.sub(r"[\w*]+", rf"`{prefix}\g<0>`", entry.name or entry.type)
        choices = [f"One of {choices}." for choices in re.findall(r"^\{(.+)\}", entry.type)]
        rows.append((names, join_lines(choices + entry.desc)))
    return rows


def format_item(name: str, item: Any) -> Iterator[str]:
    docstring = parse_docstring(item)
    yield f"### `{name}`"
    if inspect.isfunction(item) or docstring["Parameters"]:  # users do not construct a result
        yield format_call(name, item)
    yield join_lines([*docstring["Summary"], *docstring["Extended Summary"]])
    parameters = docstring["Parameters"] + docstring["Other Parameters"]
    yield from format_table("Parameter", format_entries(parameters))
    if inspect.isfunction(item):
        for entry in docstring["Returns"]:
            yield f"Returns `{entry.type}`. {join_lines(entry.desc)}".strip()
        return
    prefix = f"{name}." if inspect.ismodule(item) else "."
    members = list_members(item)
    if item is lab.MultivariateFit:  # the rest are listed under Fit
        members = {key: value for key, value in members.items() if key in vars(item)}
    rows = [
        (format_call(prefix + key, value), join_lines(parse_docstring(value)["Summary"]))
        for key, value in members.items()
    ]
    yield from format_table("Member", format_entries(docstring["Attributes"], ".") + rows)


def build_page() -> str:
    parts = [PAGE.read_text(encoding="utf-8").partition(MARKER)[0] + MARKER]
    for topic, names in TOPICS.items():
        parts.append(f"## {topic}")
        for name in names.split():
            parts += format_item(name, getattr(lab, name))
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(build_page(), encoding="utf-8", newline="\n")
