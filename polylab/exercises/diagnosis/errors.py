"""Explanations of an exception, or of a run that exceeded a limit."""

import ast
import difflib
import linecache
import traceback
from types import CodeType, FrameType

import numpy as np

from polylab.exercises.comparison import convert_to_array
from polylab.exercises.display import describe_value
from polylab.exercises.registry import EXERCISES_BY_NAME
from polylab.exercises.runner import run_answer
from polylab.exercises.source import is_learner_file, parse_file

# Advice by fragments of the exception's type and message. The first match applies.
ADVICE = {
    ("'ellipsis'",): "A `...` is still waiting to be filled in.",
    ("is already in use",): "`lab.check` is indented inside your function. Remove its indent.",
    ("RecursionError",): "A function calls itself without end.",
    ("must be of integer", "valid indices", "indices must be"): "An index must be an integer, an "
    "array of integers or a mask, and never a float. `range(len(x))` and `.argmin()` give indices.",
    ("out of bounds", "out of range"): "An index is past the end. Indices run from 0 to one less "
    "than the length. Does your code assume one degree or size?",
    ("not iterable",): "A single number is used where a sequence is needed. To repeat something "
    "a number of times, loop over `range(...)` of it.",
    ("bitwise_xor", "for ^"): "In Python a power is written `**`, not `^`.",
    ("bitwise_", "for &", "for |"): "`&` and `|` bind more tightly than `<`. Put each comparison "
    "in brackets, as in `(a < b) & (b < c)`.",
    ("NoneType",): "A value here is None. Methods such as `.append`, `.sort` and `rng.shuffle` "
    "work in place and return None, as does a function with no `return`.",
    ("'builtin_function_or_method'", "'method'", "'function'", "ArrayFunctionDispatcher"): "A "
    "function is used as a value. Call it with round brackets, as in `x.mean()`.",
    ("not callable",): "Round brackets call a function. An index needs `[ ]`, a product needs "
    "`*`, and an attribute such as `.shape` or `.T` needs no brackets.",
    ("matmul", "not aligned"): "The shapes do not fit for `@`: the left side needs as many columns "
    "as the right has rows. Look for a missing `.T`, or a column too many or too few.",
    ("solve1:", "solve:", "must be square", "two-dimensional"): "`solve` and `inv` need a square "
    "matrix, and `solve` a right-hand side with one entry for each of its rows.",
    ("concatenation axis", "number of dimensions", "the same shape", "inhomogeneous"): "The pieces "
    "that you join differ in shape. A column of ones is `np.ones(len(x))`, and `np.concatenate` "
    "joins arrays of different lengths end to end.",
    ("Singular matrix",): "The matrix has no inverse: some of its columns repeat the others.",
    ("broadcast", "boolean index did not match"): "Two arrays have shapes that do not match. Check "
    "the lengths, and `*` (entry by entry) against `@` (the matrix product).",
    ("truth value",): "`and`, `or`, `not`, `if` and `a < b < c` work on single values. To combine "
    "arrays of True and False, write `(a < b) & (b < c)`. To choose for each entry, write "
    "`np.where(condition, a, b)`.",
    ("with a sequence", "to Python scalars", "to a scalar index"): "An array is used where one "
    "number is needed. The `math` functions and `float` take one number; NumPy's take arrays.",
    ("interpreted as an integer",): "A count must be an integer, such as `len(x)`.",
    ("as a data type", "data type not understood"): "A shape or a list of entries is one "
    "argument, as in `np.zeros((n, k))` and `np.array([a, b])`.",
    ("Cannot cast ufunc",): "An array of integers cannot hold floats. Start from `np.zeros`.",
    ("'list'", '"list"', "multiply sequence", "concatenate list"): "A list does not have an "
    "array's arithmetic or methods. Convert it with `np.array`.",
    ("'Fit'",): "A fit is a function, not an array. Call it to get predictions: `model(x)`.",
    ("'reversed'", "'generator'", "'zip'", "'map'"): "An iterator is not an array. Convert it with "
    "`np.array(list(...))`.",
    ("values to unpack", "cannot unpack"): "The number of names to the left of `=` or `in` differs "
    "from the number of values on the right.",
    ("positional argument", "keyword argument"): "A call has the wrong arguments. Shift-Tab shows "
    "a function's signature. A method takes `self` first, and is called through `self.`.",
}  # fmt: skip


def list_learner_frames(error: BaseException) -> list[tuple[FrameType, int]]:
    """Return the traceback's frames in the learner's code, with line numbers, innermost last."""
    frames = traceback.walk_tb(error.__traceback__)
    return [entry for entry in frames if is_learner_file(entry[0].f_code.co_filename)]


def is_not_implemented(error: BaseException | None, code: CodeType) -> bool:
    """Return whether `error` is a NotImplementedError raised by `code`."""
    frames = list_learner_frames(error) if isinstance(error, NotImplementedError) else []
    return bool(frames) and frames[-1][0].f_code is code


def format_line(code: CodeType, line_number: int) -> str:
    source = linecache.getline(code.co_filename, line_number).strip()
    return f"line {line_number}, in {code.co_name}: {source}".removesuffix(": ")


def explain_limit(error: BaseException) -> tuple[str, str]:
    """Return what happened, and the line of the loop that was running."""
    summary = f"Your code {error}, so the check stopped it."
    frames = list_learner_frames(error)
    for frame, line_number in reversed(frames):
        for node in ast.walk(parse_file(frame.f_code.co_filename)):
            if isinstance(node, ast.While) and node.lineno <= line_number <= (node.end_lineno or 0):
                summary += (
                    f" The loop `while {ast.unparse(node.test)}` in `{frame.f_code.co_name}` does "
                    "not end. Each pass must change something that makes its condition false."
                )
                return summary, format_line(frame.f_code, node.lineno)
    summary += " Look for an endless loop, such as one that appends to the list it loops over."
    return summary, format_line(frames[-1][0].f_code, frames[-1][1]) if frames else ""


def find_advice(error: BaseException) -> str:
    """Return the entry of `ADVICE` that matches `error`, or an empty string."""
    report = f"{type(error).__name__}: {error}"
    matches = (text for fragments, text in ADVICE.items() if any(f in report for f in fragments))
    return next(matches, "")


def explain_error(error: BaseException) -> tuple[str, str]:
    """Return advice, which may be empty, and the failing line with the exception."""
    advice, report = find_advice(error), f"{type(error).__name__}: {error}"
    *_, (raising_frame, _) = traceback.walk_tb(error.__traceback__)
    module_name = raising_frame.f_globals.get("__name__", "")
    if module_name.startswith(("polylab.fitting", "polylab._utils")):
        advice = f"polylab refused a call's arguments: {error}"
    if frames := list_learner_frames(error):
        frame, line_number = frames[-1]
        expression = _find_failing_expression(error)
        advice = _explain_name(error, frame) or _explain_builtin(error, expression) or advice
        operands = _describe_operands(expression, frame)
        report = "\n".join([format_line(frame.f_code, line_number), report, *operands])
    return advice, report


def _explain_name(error: BaseException, frame: FrameType) -> str:
    name = getattr(error, "name", None)
    if isinstance(error, UnboundLocalError):
        return "A variable is read before it has a value. Give it a starting value above the loop."
    if isinstance(error, AttributeError) and name and not isinstance(error.obj, list | None):
        owner = getattr(error.obj, "__name__", type(error.obj).__name__)
        if error.obj is frame.f_locals.get("self"):
            return f"`self.{name}` has not been set. Check its spelling, and where it is assigned."
        if callable(error.obj):
            return f"`{owner}` is a function, and has no `{name}`. Call it first, with brackets."
        if hasattr(np, name) or hasattr(np.linalg, name):
            module = "np" if hasattr(np, name) else "np.linalg"
            return f"`{owner}` has no `{name}`. It is the function `{module}.{name}(...)`."
        return f"`{owner}` has no `{name}`.{_suggest_name(name, dir(error.obj))}"
    if not (isinstance(error, NameError) and name):
        return ""
    if hasattr(frame.f_locals.get("self"), name):
        return f"`{name}` belongs to the object. Write `self.{name}`."
    if name in ("np", "lab"):
        return f"`{name}` is not defined in this kernel. Run the lesson's first code cell."
    if exercise := EXERCISES_BY_NAME.get(name):
        text = (
            f"Your code calls `{name}`, which is not defined in this kernel. Run the cell in which "
            "you wrote it, or copy it here if it is from another lesson."
        )
        if callable(exercise.solution):
            text += f" Or import `{exercise.answer_name}` from `polylab.reference`."
        return text
    if name in dir(np):
        return f"`{name}` is not defined. NumPy's is `np.{name}`."
    if name.isupper() and name.lower() in frame.f_locals:
        return (
            f"`{name}` is not defined, and differs from `{name.lower()}`. Build it, or rename it."
        )
    suggestion = _suggest_name(name, [*frame.f_locals, *frame.f_globals])
    return f"`{name}` is not defined.{suggestion or ' Give it a value before this line.'}"


def _suggest_name(name: str, names: list[str]) -> str:
    matches = difflib.get_close_matches(name, names, n=1, cutoff=0.75)
    return f" Did you mean `{matches[0]}`?" if matches else ""


def _find_failing_expression(error: BaseException) -> ast.expr | None:
    """Return the innermost expression of the learner's that raised `error`."""
    entries = traceback.TracebackException.from_exception(error).stack
    entry = [entry for entry in entries if is_learner_file(entry.filename)][-1]
    position = (entry.lineno, entry.colno, entry.end_lineno, entry.end_colno)
    for node in ast.walk(parse_file(entry.filename)):
        if not isinstance(node, ast.expr):
            continue
        if (node.lineno, node.col_offset, node.end_lineno, node.end_col_offset) == position:
            return node
    return None


def _explain_builtin(error: BaseException, expression: ast.expr | None) -> str:
    """Return advice on a built-in function that was given arrays, where NumPy's is needed."""
    match expression:
        case ast.Call(func=ast.Name(id="min" | "max" as name)) if "truth value" in str(error):
            return (
                f"Python's `{name}` compares single values. `np.{name}imum(a, b)` compares arrays "
                f"entry by entry, and `a.{name}()` finds one array's {name}imum."
            )
    return ""


def _describe_operands(expression: ast.expr | None, frame: FrameType) -> list[str]:
    """Return the type and shape of each operand of `expression`."""
    match expression:
        case ast.BinOp(left=first, right=second) | ast.Subscript(value=first, slice=second):
            operands = [first, second]
        case ast.Call():
            operands = expression.args
        case _:
            return []
    namespace, lines = {**frame.f_globals, **frame.f_locals}, []
    for operand in operands:
        run = run_answer(lambda code: eval(code, namespace), ast.unparse(operand), {})
        if not (run.error or isinstance(operand, ast.Constant)):
            array = convert_to_array(run.result)
            is_number = array is not None and array.ndim == 0
            description = str(run.result) if is_number else describe_value(run.result)
            lines.append(f"  {ast.unparse(operand)} is {description}")
    return lines
