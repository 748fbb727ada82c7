"""The notebooks as a course. Each is executed in one kernel; the other tests read its source."""

import ast
import builtins
import html
import re
import symtable
from collections import defaultdict
from copy import deepcopy
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat.v4 import new_code_cell

import polylab as lab
from polylab.course.copy import copy_course
from polylab.exercises.registry import EXERCISES, EXERCISES_BY_LESSON

DIRECTORY = Path(__file__).parents[1] / "notebooks"
NOTEBOOKS = sorted(DIRECTORY.glob("*.ipynb"))
LESSONS = sorted(DIRECTORY.glob("[0-9][0-9]_*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
each_lesson = pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)

# Names that a learner is likely to set, besides those in the lesson's stubs and solutions.
COMMON_NAMES = {
    *"abcdhijknprstuvwxyzABCDHQRSWXYZ",
    *("coef", "data", "degree", "error", "errors", "fit", "fold", "line", "loss", "losses", "mean"),
    *("model", "noise", "penalty", "predicted", "rate", "residuals", "result", "rng", "sigma"),
    *("steps", "test", "theta", "total", "train", "weights", "xs", "ys", "w0", "w1"),
}
MIN_OPERATION_COUNT = 3  # an expression with fewer is too general to give a solution away

# Changes every fit by one part in a thousand, which no figure would show.
WRONG_FIT = """
import polylab
correct_fit = polylab.fit
polylab.fit = lambda x, y, *args, **kwargs: correct_fit(x, 1.001 * y, *args, **kwargs)
"""


def read_notebook(path):
    return nbformat.read(path, as_version=4)


def list_code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def list_lesson_cells(notebook):
    """The code cells other than exercises."""
    return [cell for cell in list_code_cells(notebook) if not get_exercise_id(cell)]


def get_exercise_id(cell):
    return cell.metadata.get("polylab", {}).get("exercise")


def get_slide_type(cell):
    return cell.metadata.slideshow.slide_type


def get_output_text(cell):
    return "".join(
        output.get("text") or output.get("data", {}).get("text/plain", "")
        for output in cell.outputs
    )


def list_images(cell):
    return [out.data["image/png"] for out in cell.outputs if "image/png" in out.get("data", {})]


def list_comprehension_names(source):
    loops = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.comprehension))
    return {name for loop in loops for name in re.findall(r"\w+", ast.unparse(loop.target))}


def list_assigned_names(source):
    symbols = symtable.symtable(source, "<cell>", "exec").get_symbols()
    return {s.get_name() for s in symbols if s.is_assigned()} - list_comprehension_names(source)


def list_free_names(source):
    """The global names that `source` reads and does not assign."""

    def list_global_reads(table):
        names = {s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced()}
        return names.union(*map(list_global_reads, table.get_children()))

    reads = list_global_reads(symtable.symtable(source, "<cell>", "exec"))
    return reads - list_assigned_names(source) - list_comprehension_names(source)


def list_learner_names(lesson):
    nodes = [
        node
        for exercise in EXERCISES_BY_LESSON.get(lesson, [])
        for node in ast.walk(ast.parse(f"{exercise.stub_code}\n{exercise.solution_code}"))
    ]
    return (
        COMMON_NAMES
        | {
            node.id
            for node in nodes
            if isinstance(getattr(node, "ctx", None), ast.Store) and isinstance(node, ast.Name)
        }
        | {node.arg for node in nodes if isinstance(node, ast.arg)}
    )


def matches_pattern(pattern, node, bindings):
    """Whether `node` is `pattern` with each variable consistently replaced by an expression."""
    if isinstance(pattern, ast.Name) and pattern.id not in ("np", "lab", *dir(builtins)):
        if isinstance(node, ast.Constant) and isinstance(node.value, int):
            return False  # a worked example for one degree is not the general function
        return bindings.setdefault(pattern.id, ast.unparse(node)) == ast.unparse(node)
    if type(pattern) is not type(node):
        return False
    if isinstance(pattern, list):
        pairs = zip(pattern, node)
        return len(pattern) == len(node) and all(matches_pattern(*pair, bindings) for pair in pairs)
    if isinstance(pattern, ast.AST):
        return all(
            matches_pattern(value, getattr(node, field), bindings)
            for field, value in ast.iter_fields(pattern)
        )
    return pattern == node


def contains_pattern(source, pattern):
    nodes = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.expr))
    return any(matches_pattern(pattern, node, {}) for node in nodes)


def count_operations(expression):
    return sum(
        isinstance(node, ast.Call | ast.BinOp | ast.Compare | ast.Subscript)
        or getattr(node, "attr", None) == "T"
        for node in ast.walk(expression)
    )


def find_leaks(exercise, source):
    """The expressions of a function's solution that are in `source` and new to the learner."""
    # The stub is on the page already, and every lesson uses lesson 1's mean squared error.
    known_code = exercise.stub_code
    if exercise.id != "mse":
        known_code += f"\n{EXERCISES['mse'].solution_code}"
    patterns = [
        node
        for definition in ast.parse(exercise.solution_code).body
        if isinstance(definition, ast.FunctionDef | ast.ClassDef)
        for node in ast.walk(definition)
        if isinstance(node, ast.expr) and count_operations(node) >= MIN_OPERATION_COUNT
    ]
    return [
        ast.unparse(pattern)
        for pattern in patterns
        if contains_pattern(source, pattern) and not contains_pattern(known_code, pattern)
    ]


def test_every_lesson_has_its_declarations():
    assert [path.name[:2] for path in LESSONS] == list(EXERCISES_BY_LESSON)


@each_notebook
def test_a_notebook_is_stored_ready_to_read(path):
    notebook = read_notebook(path)
    nbformat.validate(notebook)
    assert path.stat().st_size < 600_000
    assert notebook.metadata.kernelspec.name == "python3"
    assert "widgets" not in notebook.metadata
    for cell in list_code_cells(notebook):
        for output in cell.outputs:
            assert output.output_type != "error"
            assert output.get("name") != "stderr"
            assert not any("widget" in kind for kind in output.get("data", {}))
        if "lab.explore." in cell.source or re.search(r"^lab\.plot\.", cell.source, re.M):
            assert any("image/png" in output.get("data", {}) for output in cell.outputs)


@each_notebook
def test_every_image_has_alt_text(path):
    notebook = read_notebook(path)
    for cell in list_code_cells(notebook):
        if "lab.plot." in re.sub("#.*", "", cell.source):
            assert "alt=" in cell.source, f"{cell.id} has only generated alt text"
        for output in cell.outputs:
            if "image/png" in output.get("data", {}):
                alt = output.metadata["image/png"]["alt"]
                assert len(alt) > 30, cell.id
                if path in LESSONS:  # the playground is too large to store each image twice
                    assert f'<img alt="{html.escape(alt)}"' in output.data["text/html"]
    assert not any("![](" in cell.source for cell in notebook.cells)


@each_notebook
def test_every_slide_has_a_title(path):
    cells = read_notebook(path).cells
    assert get_slide_type(cells[0]) == "slide"
    assert set(map(get_slide_type, cells)) <= {"slide", "", "fragment", "skip", "notes"}
    for cell in cells:
        has_heading = cell.cell_type == "markdown" and cell.source.startswith("#")
        if get_slide_type(cell) == "slide":
            assert has_heading or cell.metadata.get("polylab", {}).get("title"), cell.id
        assert ("Teaching note" in cell.source) == (get_slide_type(cell) == "notes"), cell.id


@each_lesson
def test_a_prediction_starts_a_slide_and_its_answer_is_tagged(path):
    cells = [cell for cell in read_notebook(path).cells if get_slide_type(cell) != "skip"]
    for cell, *following in (cells[index:] for index in range(len(cells))):
        if "**Predict:**" in cell.source:
            assert get_slide_type(cell) == "slide", cell.id
            result = next(cell for cell in following if cell.get("outputs"))
            assert "answer" in result.metadata.get("tags", []), result.id


@each_notebook
def test_link_targets_exist(path):
    prose = "\n".join(
        cell.source for cell in read_notebook(path).cells if cell.cell_type == "markdown"
    )
    targets = re.findall(r"\]\(([^)#]+)", prose)
    assert targets
    assert [target for target in targets if not (DIRECTORY / target).is_file()] == []


@each_lesson
def test_exercise_cells_agree_with_their_declarations(path):
    cells = [cell for cell in list_code_cells(read_notebook(path)) if "lab.check(" in cell.source]
    declared = EXERCISES_BY_LESSON[path.name[:2]]
    assert [get_exercise_id(cell) for cell in cells] == [exercise.id for exercise in declared]
    for cell, exercise in zip(cells, declared):
        assert cell.source == exercise.stub_cell
        assert "Not attempted" in get_output_text(cell)


@each_lesson
def test_the_lesson_never_uses_or_overwrites_an_answer(path):
    names = {
        getattr(node, "id", None) or getattr(node, "name", None)
        for cell in list_lesson_cells(read_notebook(path))
        for node in ast.walk(ast.parse(cell.source))
    }
    assert not names & {exercise.answer_name for exercise in EXERCISES_BY_LESSON[path.name[:2]]}


@each_lesson
def test_no_cell_shows_the_solution_of_an_exercise(path):
    leaks = [
        (cell.id, exercise.id, leak)
        for cell in list_code_cells(read_notebook(path))
        for exercise in EXERCISES_BY_LESSON[path.name[:2]]
        for leak in find_leaks(exercise, cell.source)
    ]
    assert leaks == []


@pytest.mark.parametrize(
    ("exercise_id", "source"),
    [
        ("design_matrix", "A = np.column_stack([data.x**k for k in range(d + 1)])"),
        ("normal_equation", "print(np.linalg.solve(S.T @ S, S.T @ cars.y))"),
        ("descend", "theta = theta - 0.1 * slope(theta, z, y)"),
        ("heavy_ball", "v = 0.8 * v - 0.1 * (Z.T @ r)"),
        ("qr_weights", "digits(np.linalg.solve(R, Q.T @ cars.y), X)"),
        ("cross_validate", "lab.reference.solve_normal_equation(u[~test], v[~test], d)"),
        ("standard_errors", "sigma_hat * np.sqrt(np.diag(np.linalg.inv(S.T @ S)))"),
        ("coverage", "rows.append((low <= truth[-1]) & (truth[-1] <= high))"),
    ],
)
def test_a_solution_is_recognised_under_other_names(exercise_id, source):
    assert find_leaks(EXERCISES[exercise_id], source)


@each_notebook
def test_a_name_shared_by_cells_is_assigned_once_and_is_not_a_learners(path):
    cells = list_lesson_cells(read_notebook(path))
    assigning_cells = defaultdict(list)
    for cell in cells:
        for name in list_assigned_names(cell.source):
            assigning_cells[name].append(cell.id)
    shared_names = set().union(*(list_free_names(cell.source) for cell in cells))
    assert shared_names & list_learner_names(path.name[:2]) == set()
    assert {name: assigning_cells[name] for name in shared_names if assigning_cells[name][1:]} == {}


@each_lesson
def test_the_stored_quiz_is_the_declared_one(path):
    (cell,) = [
        cell for cell in list_code_cells(read_notebook(path)) if cell.source.startswith("lab.quiz(")
    ]
    assert cell.outputs[0].data["text/html"] == lab.quiz(path.name[:2])._repr_html_()


def test_every_explorer_is_in_a_lesson_and_in_the_playground():
    def find_explorers(paths):
        code = "\n".join(
            cell.source for path in paths for cell in list_code_cells(read_notebook(path))
        )
        return set(re.findall(r"lab\.explore\.(\w+)\(", code))

    assert (
        find_explorers(LESSONS)
        == find_explorers([DIRECTORY / "playground.ipynb"])
        == {*lab.explore.__all__}
    )


@pytest.fixture(scope="module")
def solved_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("solved")
    copy_course(directory, solutions=True)
    return directory


@each_lesson
def test_a_lesson_runs_solved_and_then_in_reverse_with_the_same_output(path, solved_directory):
    stored = list_code_cells(read_notebook(path))
    notebook = read_notebook(solved_directory / path.name)
    first_run = list_code_cells(notebook)
    repeatable = [
        index
        for index, cell in enumerate(stored)
        if not get_exercise_id(cell) and not re.search(r"lab\.(progress|hint|quiz)\(", cell.source)
    ]
    # Explorers are slow to build, and one without arguments depends on no name.
    second_run = {
        index: deepcopy(first_run[index])
        for index in reversed(repeatable)
        if not re.fullmatch(r"lab\.explore\.\w+\(\)", stored[index].source)
    }
    stubs = [new_code_cell(cell.source) for cell in stored if get_exercise_id(cell)]
    clobber_source = " = ".join([*sorted(list_learner_names(path.name[:2])), "None"])
    notebook.cells = [*first_run, *stubs]
    for cell in second_run.values():
        notebook.cells += [new_code_cell(clobber_source), cell]
    NotebookClient(notebook, coalesce_streams=True).execute(cwd=solved_directory)

    verdicts = [
        get_output_text(cell).splitlines()[0] for cell in first_run if get_exercise_id(cell)
    ]
    assert verdicts == ["✓ Correct."] * len(stubs)
    progress_row = rf"^ *{int(path.name[:2])}\. .* {len(stubs)} of {len(stubs)}\b"
    assert re.search(progress_row, get_output_text(first_run[-1]), re.MULTILINE)
    for index in repeatable:
        assert get_output_text(first_run[index]) == get_output_text(stored[index]), stored[index].id
    for index, cell in second_run.items():
        assert get_output_text(cell) == get_output_text(first_run[index]), cell.id
        assert list_images(cell) == list_images(first_run[index]), cell.id


def test_a_wrong_fit_makes_a_lesson_fail():
    notebook = read_notebook(DIRECTORY / "02_normal_equation.ipynb")
    notebook.cells.insert(0, new_code_cell(WRONG_FIT))
    with pytest.raises(CellExecutionError, match="AssertionError"):
        NotebookClient(notebook).execute(cwd=DIRECTORY)
