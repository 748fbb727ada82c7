"""Locating a fault: search for one small change to the learner's code that makes it pass.

The message says where the fault is and of what kind, and leaves the repair to the learner.
"""

import ast
import copy
import inspect
import itertools
import linecache
import time
import warnings
from collections import Counter
from collections.abc import Callable
from types import CodeType, FunctionType
from typing import Any

from polylab.exercises.diagnosis.mutations import Generator, Mutation
from polylab.exercises.source import Definition, find_definition, is_learner_function

SEARCH_CPU_SECONDS = 1.5
# A mutant runs hundreds of times with altered arguments, so it must do nothing but compute.
PURE_PACKAGES = {"numpy", "scipy", "math", "statistics", "polylab"}
IMPURE_NAMES = {"open", "input", "display", "exec", "eval", "plot", "explore", "check", "tofile"}
IMPURE_PREFIXES = ("save", "write", "dump", "to_")


def locate_fault(
    functions: list[FunctionType], generators: list[Generator], passes: Callable[[], bool]
) -> str:
    """Describe the first mutation of one of `functions` after which `passes()` is true."""
    deadline = time.thread_time() + SEARCH_CPU_SECONDS
    trees = {f: tree for f in functions if (tree := find_definition(f.__code__))}
    for generate, (function, tree) in itertools.product(generators, trees.items()):
        for mutation in generate(tree):
            if time.thread_time() > deadline:
                return ""
            if _try_mutation(function, tree, mutation, passes):
                node = next(iter(mutation.replacements))
                owner = f" of `{function.__name__}`" if len(functions) > 1 else ""
                location = f"in line {node.lineno}{owner}"
                if isinstance(node, ast.Name | ast.Constant):  # too short to be found by itself
                    line = linecache.getline(function.__code__.co_filename, node.lineno)
                    location += f" (`{line.strip()}`)"
                return f"One change makes it right: {location}, {mutation.description}."
    return ""


def is_pure(function: FunctionType) -> bool:
    """Return whether `function` names nothing that could draw, prompt or write to a file."""
    modules, names = set(), set()
    for node in ast.walk(find_definition(function.__code__) or ast.Pass()):
        match node:
            case ast.Global():
                return False
            case ast.Import(names=aliases):
                modules |= {alias.name for alias in aliases}
            case ast.ImportFrom(module=module):
                modules.add(str(module))
            case ast.Name(id=name) | ast.Attribute(attr=name):
                names.add(name)
    for value in (function.__globals__.get(name) for name in names):
        if inspect.ismodule(value):
            modules.add(value.__name__)
        elif callable(value) and not is_learner_function(value):
            modules.add(str(getattr(value, "__module__", None)))
    packages = {module.partition(".")[0] for module in modules} - {"__main__"}
    has_impure_name = any(n in IMPURE_NAMES or n.startswith(IMPURE_PREFIXES) for n in names)
    return packages <= PURE_PACKAGES and not has_impure_name


def _try_mutation(
    function: FunctionType, tree: Definition, mutation: Mutation, passes: Callable[[], bool]
) -> bool:
    original_code = function.__code__
    try:
        mutant = _substitute(tree, mutation.replacements)
        # `rows.append(rows)` makes a list contain itself, on which NumPy exhausts memory in a
        # single call, where the runner cannot stop it. So no list may gain a use.
        if _count_list_uses(mutant) - _count_list_uses(tree):
            return False
        with warnings.catch_warnings(action="ignore"):
            module = compile(ast.unparse(mutant), "<mutant>", "exec")
        codes = [constant for constant in module.co_consts if isinstance(constant, CodeType)]
        function.__code__ = next(code for code in codes if code.co_name == original_code.co_name)
        return passes()
    except SyntaxError, ValueError:
        return False  # not valid Python, or a closure, which cannot be compiled alone
    finally:
        function.__code__ = original_code


def _substitute(node: Any, replacements: dict[Any, Any]) -> Any:
    """Return a copy of the tree at `node`, with `replacements` made."""
    if isinstance(node, list):
        items = [_substitute(item, replacements) for item in node]
        return [part for item in items for part in (item if isinstance(item, list) else [item])]
    if not isinstance(node, ast.AST):
        return node
    if node in replacements:
        new = replacements[node]
        return ast.parse(new, mode="eval").body if isinstance(new, str) else new
    result = copy.copy(node)
    for field, value in ast.iter_fields(node):
        setattr(result, field, _substitute(value, replacements))
    return result


def _count_list_uses(tree: Definition) -> Counter[tuple[str, bool]]:
    """Count each list's uses as a container that may be changed (True) and as a value (False)."""
    list_names, uses = set(), []
    for node in ast.walk(tree):
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if _is_list(value):
                list_names.add(name)
            case ast.Attribute(value=ast.Name(id=name), attr="append" | "extend" | "insert"):
                list_names.add(name)
        if isinstance(node, ast.Return) or (
            isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load)
        ):
            continue
        names = [child.id for child in ast.iter_child_nodes(node) if isinstance(child, ast.Name)]
        uses += [(name, isinstance(node, ast.Attribute | ast.Subscript)) for name in names]
    return Counter(use for use in uses if use[0] in list_names)


def _is_list(node: ast.expr) -> bool:
    match node:
        case ast.BinOp(left=left, right=right):
            return _is_list(left) or _is_list(right)
        case ast.List() | ast.ListComp() | ast.Call(func=ast.Name(id="list")):
            return True
    return False
