"""The conventions that give a notebook's cell its role in a deck."""

import ast
import re

from nbformat import NotebookNode

from polylab.course.editions import get_exercise_id
from polylab.exercises import registry
from polylab.exercises.declaration import Exercise, Question

PLOTTING_STATEMENT = re.compile(r"([\w, ()]+ = )?(lab|polylab)\.(plot|explore)\.|alt = f?['\"]")


def get_tags(cell: NotebookNode) -> list[str]:
    return cell.metadata.get("tags", [])


def get_exercise(cell: NotebookNode) -> Exercise | None:
    return registry.EXERCISES.get(get_exercise_id(cell) or "")


def get_questions(cell: NotebookNode) -> list[Question]:
    """Return the questions of a cell that ends in `lab.quiz(...)`, or else an empty list."""
    match parse_statements(cell):
        case [*_, ast.Expr(ast.Call(ast.Attribute(attr="quiz") | ast.Name("quiz")) as call)]:
            match [*call.args, *(keyword.value for keyword in call.keywords)]:
                case [ast.Constant(int() | str() as lesson)]:
                    try:
                        return list(registry.get_questions(lesson))
                    except ValueError:
                        pass  # running the cell reports the unknown lesson
    return []


def is_answer(cell: NotebookNode) -> bool:
    """Return whether a cell has the tag `answer`, or shows the solution to an exercise."""
    return "answer" in get_tags(cell) or any(
        line.startswith("lab.solution(") for line in list_statements(cell)
    )


def is_progress_report(cell: NotebookNode) -> bool:
    statements = [each for each in list_statements(cell) if not each.startswith("import ")]
    return statements == ["lab.progress()"]


def remove_plotting(cell: NotebookNode) -> str:
    """Return a cell's source without its calls to `lab.plot` and `lab.explore`, or its alt text."""
    plotting_lines: set[int] = set()
    other_lines: set[int] = set()
    for statement in parse_statements(cell):
        is_plotting = PLOTTING_STATEMENT.match(ast.unparse(statement))
        line_numbers = range(statement.lineno, (statement.end_lineno or statement.lineno) + 1)
        (plotting_lines if is_plotting else other_lines).update(line_numbers)
    removed_lines = plotting_lines - other_lines
    numbered_lines = enumerate(cell.source.split("\n"), 1)
    return "\n".join(line for number, line in numbered_lines if number not in removed_lines).strip()


def is_input_hidden(cell: NotebookNode) -> bool:
    is_collapsed = cell.metadata.get("jupyter", {}).get("source_hidden", False)
    return is_collapsed or not {"hide-input", "remove-input"}.isdisjoint(get_tags(cell))


def list_statements(cell: NotebookNode) -> list[str]:
    return [ast.unparse(statement) for statement in parse_statements(cell)]


def parse_statements(cell: NotebookNode) -> list[ast.stmt]:
    try:
        return ast.parse(cell.source).body if cell.cell_type == "code" else []
    except SyntaxError:  # such as an IPython magic
        return []
