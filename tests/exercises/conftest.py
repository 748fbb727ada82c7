import ast
import uuid
from collections import defaultdict
from textwrap import dedent

import numpy as np
import pytest

import polylab as lab
from polylab.exercises import record


@pytest.fixture(autouse=True)
def restart_kernel(monkeypatch):
    """Start with no events in memory. Calling the fixture's value discards them again."""
    unsaved_events = defaultdict(list)
    monkeypatch.setattr(record, "_unsaved_events", unsaved_events)
    monkeypatch.delenv("JPY_SESSION_NAME", raising=False)
    return unsaved_events.clear


@pytest.fixture
def run_cells(tmp_path):
    """`run_cells(*sources)` runs cells in one namespace, and returns the last expression."""

    def run_sources(*sources, keep_source=True):
        namespace = {"np": np, "lab": lab, "__name__": "__main__"}
        for source in map(dedent, sources):
            path = tmp_path / f"{uuid.uuid4().hex}.py"
            if keep_source:
                path.write_text(source, encoding="utf-8")
            tree = ast.parse(source)
            last = tree.body.pop() if isinstance(tree.body[-1], ast.Expr) else None
            exec(compile(tree, path, "exec"), namespace)
            result = last and eval(compile(ast.Expression(last.value), path, "eval"), namespace)
        return result

    return run_sources


@pytest.fixture
def check_code(run_cells):
    """`check_code(id, source)` checks the last function or class that `source` defines."""

    def check_source(exercise_id, source):
        name = ast.parse(dedent(source)).body[-1].name
        return run_cells(source, f"lab.check({exercise_id!r}, {name})")

    return check_source
