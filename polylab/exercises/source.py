"""The learner's source code, read as syntax trees."""

import ast
import copy
import inspect
import linecache
import os
import sysconfig
from functools import cache, lru_cache
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

type Definition = ast.FunctionDef | ast.Lambda

LIBRARY_PREFIXES = (
    "<frozen",
    sysconfig.get_path("stdlib") + os.sep,
    str(Path(__file__).parents[1]) + os.sep,
)


@cache
def is_learner_file(filename: str) -> bool:
    """Return whether `filename` is outside Python, polylab and every installed package."""
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(Path(filename).parts)
    return not (is_installed or filename.startswith(LIBRARY_PREFIXES))


def is_learner_function(value: Any) -> bool:
    return inspect.isfunction(value) and is_learner_file(value.__code__.co_filename)


def list_functions(answer: Any) -> list[FunctionType]:
    """Return the methods of a class, or else `answer` itself, where the learner wrote them."""
    values = vars(answer).values() if inspect.isclass(answer) else [answer]
    return [value for value in values if is_learner_function(value)]


def find_definition(code: CodeType) -> Definition | None:
    """Return the `def` or `lambda` that compiled to `code`, or None if there is no source."""
    matches = [
        node
        for node in ast.walk(parse_file(code.co_filename))
        if isinstance(node, ast.FunctionDef | ast.Lambda)
        and (node.lineno, getattr(node, "name", "<lambda>")) == (code.co_firstlineno, code.co_name)
    ]
    return matches[0] if len(matches) == 1 else None


def parse_file(filename: str) -> ast.Module:
    """Return the tree of a file or notebook cell. It is shared, so copy it before a change."""
    return _parse_text("".join(linecache.getlines(filename)))


@lru_cache(maxsize=16)
def _parse_text(text: str) -> ast.Module:
    try:
        return ast.parse(text)
    except SyntaxError:
        return ast.Module([], [])


def list_loaded_names(node: ast.AST) -> list[str]:
    return [n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)]


def is_untouched(answer: Any, stub: Any) -> bool:
    """Return whether the source of `answer` is the starting code, or has an empty body."""
    if answer is ... or answer is None:
        return True
    starting_bodies = {_normalise_body(function) for function in list_functions(stub)}
    bodies = {_normalise_body(function) for function in list_functions(answer)}
    return bool(bodies) and bodies <= starting_bodies | {"", "return ..."}


def _normalise_body(function: FunctionType) -> str | None:
    """Return the body's code with no comments, docstring, `pass` or choice of local names."""
    definition = copy.deepcopy(find_definition(function.__code__))
    if not isinstance(definition, ast.FunctionDef):
        return None
    local_names = function.__code__.co_varnames
    for node in ast.walk(definition):
        if isinstance(node, ast.Name) and node.id in local_names:
            node.id = f"local_{local_names.index(node.id)}"
    return "\n".join(ast.unparse(s) for s in definition.body if not _is_placeholder(s))


def _is_placeholder(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Expr(value=ast.Constant()):
            return True
    return False


def is_self_check(code: CodeType, line_number: int) -> bool:
    """Return whether a line's value only reaches `print` or an assertion, and so not the result."""
    definition = find_definition(code)
    statements = [n for n in ast.walk(definition or ast.Pass()) if isinstance(n, ast.stmt)]
    checks = [statement for statement in statements if _is_check(statement)]
    on_line = [s for s in statements if s.lineno <= line_number <= (s.end_lineno or s.lineno)]
    match on_line:  # ast.walk is breadth-first, so the innermost statement is last
        case [*_, ast.Assign(targets=[ast.Name(id=name)])] if definition:
            checked_nodes = {node for check in checks for node in ast.walk(check)}
            names = [node for node in ast.walk(definition) if isinstance(node, ast.Name)]
            uses = [node for node in names if node.id == name and isinstance(node.ctx, ast.Load)]
            return all(use in checked_nodes for use in uses)
        case [*_, statement]:
            return statement in checks
    return False


def _is_check(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(value=ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name))):
            return name == "print" or name.startswith("assert")
        case ast.If(body=body, orelse=otherwise):
            return all(map(_is_check, body + otherwise))
    return isinstance(statement, ast.Assert | ast.Raise)
