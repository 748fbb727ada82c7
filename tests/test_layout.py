"""Imports point one way, and the README's commands are the ones that get run."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = ["course", "exercises", "explore", "plot", "fitting", "data", "_utils"]


def list_imported_modules(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("package", LAYERS)
def test_imports_point_one_way(package):
    files = (ROOT / "polylab" / package).rglob("*.py")
    modules = {module for path in files for module in list_imported_modules(path)}
    ours = {module.split(".")[1] for module in modules if module.startswith("polylab.")}
    assert ours <= set(LAYERS[LAYERS.index(package) :]) | {"reference"}


def test_fitting_loads_numpy_alone():
    code = "import sys, polylab; polylab.fit([0, 1, 2], [1, 2, 4], 1).coef; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    heavy = {"matplotlib", "ipywidgets", "pandas", "scipy", "sklearn"}
    assert not heavy & set(loaded.stdout.split())


def test_ci_runs_the_readmes_test_command():
    lines = (ROOT / "README.md").read_text(encoding="utf-8").splitlines()
    command = next(line for line in lines if line.endswith("-m pytest"))
    assert command in (ROOT / ".ci" / "run").read_text(encoding="utf-8")
