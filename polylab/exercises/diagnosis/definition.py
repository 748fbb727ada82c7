"""Explanations drawn from the function's signature and the names that it reads."""

import ast
import inspect
from typing import Any

import numpy as np

from polylab.data.dataset import Dataset
from polylab.exercises.source import find_definition, is_learner_function, list_loaded_names

DATA_TYPES = (np.ndarray, Dataset, np.random.Generator, int, float, list)


def explain_signature(answer: Any, stub: Any) -> str:
    """Return how the parameters of `answer` conflict with the check's call, if they do."""
    if not (is_learner_function(answer) and inspect.isfunction(stub)):
        return ""
    expected, actual = list_parameters(stub), list_parameters(answer)
    call = f"The check calls `{answer.__name__}({', '.join(expected)})`"
    if actual != expected and sorted(actual) == sorted(expected):
        return f"{call}. Your parameters are in another order."
    is_variadic = answer.__code__.co_flags & inspect.CO_VARARGS
    required_count = len(actual) - len(answer.__defaults__ or ())
    if required_count > len(expected) or (len(actual) < len(expected) and not is_variadic):
        return f"{call}, but yours takes `({', '.join(actual)})`. Keep the starting code's."
    return ""


def explain_global_data(answer: Any) -> str:
    """Return a warning if `answer` reads the notebook's data in place of its arguments."""
    if not is_learner_function(answer):
        return ""
    for name, value in inspect.getclosurevars(answer).globals.items():
        is_constant = len(name) > 1 and name.isupper()  # such as TOLERANCE, but not X
        if isinstance(value, DATA_TYPES) and not is_constant:
            parameters = ", ".join(f"`{each}`" for each in list_parameters(answer))
            return (
                f"Your function uses `{name}` from elsewhere in the notebook, but the check calls "
                f"it with other data. Use only its own arguments: {parameters}."
            )
    return ""


def explain_unused_names(answer: Any) -> str:
    """Return a remark on the first parameter that `answer` never reads, or else on a `...`."""
    definition = is_learner_function(answer) and find_definition(answer.__code__)
    if not definition:
        return ""
    for node in ast.walk(definition):
        match node:
            case ast.Assign(value=ast.Constant(value=value)) if value is ...:
                return f"The `...` in line {node.lineno} is still waiting to be filled in."
    loaded = list_loaded_names(definition)
    unused = [name for name in list_parameters(answer) if name not in loaded]
    return f"Your code never uses `{unused[0]}`, and the result depends on it." if unused else ""


def list_parameters(function: Any) -> list[str]:
    return list(function.__code__.co_varnames[: function.__code__.co_argcount])


def has_same_parameters(function: Any, other: Any) -> bool:
    return inspect.isfunction(other) and list_parameters(function) == list_parameters(other)
