"""An IPython extension that the course's server loads into each kernel.

It saves the learner's position, explains the NameError that follows from running a cell in the
middle of a reopened lesson, and keeps one failing cell from aborting the rest of a lesson.
"""

import json
import os
import re
import symtable
from contextlib import suppress
from pathlib import Path
from types import TracebackType
from typing import Any

from IPython.core.interactiveshell import ExecutionInfo, ExecutionResult, InteractiveShell
from IPython.display import display

from polylab._utils.paths import get_originals_directory
from polylab.course.manifest import JSON_ERRORS
from polylab.course.position import save_position
lazy from polylab.exercises.diagnosis.errors import find_advice
lazy from polylab.exercises.display import ORANGE, Note

RESUME_MESSAGE = """\
`{name}` is defined in a cell above, which has not run since this notebook was opened or restarted.
To resume, use the button, or click this cell and choose Run > Run All Above Selected Cell.
Your answers and your progress are kept."""
CHECK_PATTERN = re.compile(r"""lab\.check\(\s*["'](\w+)""")
RESUME_BUTTON = """\
<button class="jp-mod-styled jp-mod-accept" style="cursor: pointer; margin-top: 0.5em"
  data-commandlinker-command="apputils:run-all-enabled"
  data-commandlinker-args='{"commands": ["notebook:run-all-above", "notebook:run-cell"]}'
>Run the cells above, then this one</button>"""


class ResumeExtension:
    """The kernel's hooks. `notebook` is the path of the notebook that the kernel serves."""

    def __init__(self, notebook: Path) -> None:
        self.notebook = notebook
        self.is_lesson = (get_originals_directory() / notebook.name).is_file()
        self.cell_id: str | None = None
        self.exercise_id = ""  # empty unless the running cell is an exercise's
        self.failures: dict[str | None, str] = {}  # by id, the cells whose last run failed
        self.resuming_cell_ids: set[str | None] = set()  # the cells that show RESUME_BUTTON

    def track_cell(self, info: ExecutionInfo) -> None:
        self.cell_id = info.cell_id
        match = CHECK_PATTERN.search(info.raw_cell or "")
        self.exercise_id = match[1] if match else ""
        if info.cell_id:
            save_position(self.notebook, info.cell_id)

    def handle_result(self, result: ExecutionResult | None) -> None:
        if result is None:
            return
        error = result.error_before_exec or result.error_in_exec
        self.failures.pop(self.cell_id, None)
        if not hasattr(error, "_render_traceback_"):  # set if the cell shows RESUME_MESSAGE
            if isinstance(error, Exception):
                self.report_error(error, result.execution_count)
            if self.cell_id in self.resuming_cell_ids:
                self.resuming_cell_ids.remove(self.cell_id)
                if failures := self.list_failures_above():
                    display(Note("Resumed, but not every cell above ran.", failures, colour=ORANGE))
        if self.is_lesson and isinstance(error, Exception):  # KeyboardInterrupt still aborts
            # JupyterLab clears a cell's output when it queues the cell, and an "error" reply
            # aborts the queue, which would erase the later figures. The traceback is already sent.
            result.error_before_exec = result.error_in_exec = None

    def report_error(self, error: Exception, execution_count: int | None) -> None:
        subject = f"Cell [{execution_count}]"
        if self.exercise_id:
            subject = f"Exercise `{self.exercise_id}`, in cell [{execution_count}],"
            if advice := find_advice(error):
                display(Note("✗ Your code stopped before the check.", [advice], colour=ORANGE))
        self.failures[self.cell_id] = f"{subject} raised {type(error).__name__} and needs a fix."

    def list_failures_above(self) -> list[str]:
        return [self.failures[key] for key in self.read_sources_above() if key in self.failures]

    def handle_name_error(
        self, shell: InteractiveShell, error_type: type, error: Any, traceback: TracebackType
    ) -> None:
        is_resumable = error_type is NameError and any(
            error.name in _find_bound_names(shell.transform_cell(source))
            for source in self.read_sources_above().values()
        )
        if is_resumable:
            # IPython shows these lines in place of the traceback.
            lines = RESUME_MESSAGE.format(name=error.name).splitlines()
            lines += self.list_failures_above()
            self.resuming_cell_ids.add(self.cell_id)
            error._render_traceback_ = lambda: lines
        shell.showtraceback((error_type, error, traceback), running_compiled_code=True)
        if is_resumable:
            display({"text/html": RESUME_BUTTON}, raw=True)

    def read_sources_above(self) -> dict[str, str]:
        """Return the saved notebook's code cells above the running one, by cell id."""
        sources = {}
        with suppress(*JSON_ERRORS):
            for index, cell in enumerate(json.loads(self.notebook.read_bytes())["cells"]):
                cell_id = cell.get("id", str(index))
                if cell_id == self.cell_id:
                    break
                if cell["cell_type"] == "code":
                    sources[cell_id] = "".join(cell["source"])
        return sources


def _find_bound_names(source: str) -> set[str]:
    try:
        symbols = symtable.symtable(source, "<cell>", "exec").get_symbols()
    except SyntaxError:
        return set()
    return {each.get_name() for each in symbols if each.is_assigned() or each.is_imported()}


def load_ipython_extension(shell: InteractiveShell) -> None:
    """Install the hooks. IPython calls this."""
    extension = ResumeExtension(Path(os.environ.get("JPY_SESSION_NAME", "")))
    shell.events.register("pre_run_cell", extension.track_cell)
    shell.events.register("post_run_cell", extension.handle_result)
    shell.set_custom_exc(
        (NameError,), lambda *arguments, tb_offset: extension.handle_name_error(*arguments)
    )
