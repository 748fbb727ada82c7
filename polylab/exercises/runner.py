"""Running an answer under limits of time and memory, and recording what it does."""

import contextlib
import copy
import io
import itertools
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from types import CodeType, FrameType
from typing import Any

import numpy as np
import psutil

from polylab.exercises.source import is_learner_file

CPU_TIMEOUT_SECONDS = 2.0
WALL_TIMEOUT_SECONDS = 4.0  # for a loop that sleeps, or a busy machine
MEMORY_LIMIT_BYTES = 200_000_000
POLL_INTERVAL_SECONDS = 0.002
MAX_PRINTED_CHARACTERS = 600
MAX_PRINTED_LINES = 12
MAX_ITERATOR_LENGTH = 100_000
TOOL_ID = 4  # sys.monitoring reserves 0, 1, 2 and 5 for debuggers and the like

type Stack = tuple[tuple[CodeType, int], ...]


class LimitExceeded(BaseException):
    """Stops an answer. It is not an Exception, so that `except Exception` lets it through."""


@dataclass
class Run:
    """The outcome of one call of an answer."""

    result: Any = None
    error: BaseException | None = None
    printed: str = ""
    changed_argument: str | None = None
    # Each function of the learner's that was called, in order, with its latest return value.
    return_values: dict[CodeType, Any] = field(default_factory=dict)
    # The learner's lines that led to a call of one of the exercise's shortcuts.
    shortcut_calls: dict[Stack, str] = field(default_factory=dict)


def run_answer(
    call: Callable[..., Any],
    answer: Any,
    case: dict[str, Any],
    shortcuts: Collection[str] = (),
    cpu_timeout: float = CPU_TIMEOUT_SECONDS,
) -> Run:
    """Run `call(answer, *arguments)` on a copy of the arguments in `case`."""
    run, arguments, output = Run(), copy.deepcopy(case), _BoundedOutput()
    with (
        contextlib.redirect_stdout(output),
        warnings.catch_warnings(action="ignore"),
        _Monitor(run, shortcuts, cpu_timeout).activate(),
    ):
        try:
            run.result = call(answer, *arguments.values())
            if isinstance(run.result, Iterator):
                run.result = list(itertools.islice(run.result, MAX_ITERATOR_LENGTH))
        except (Exception, SystemExit, LimitExceeded) as error:
            run.error = error
    if isinstance(run.error, LimitExceeded):
        traceback.clear_frames(run.error.__traceback__)  # frees what the loop accumulated
    lines = output.getvalue().splitlines()
    run.printed = "\n".join(lines[:MAX_PRINTED_LINES] + ["…"] * (len(lines) > MAX_PRINTED_LINES))
    for name, original in case.items():
        if isinstance(original, np.ndarray) and not np.array_equal(original, arguments[name]):
            run.changed_argument = name
    return run


class _BoundedOutput(io.StringIO):
    def write(self, text: str) -> int:
        remaining = MAX_PRINTED_CHARACTERS - self.tell()
        if remaining >= 0:
            super().write(text if len(text) <= remaining else f"{text[:remaining]}\n…")
        return len(text)


class _Monitor:
    """Callbacks for `sys.monitoring`, which needs no signals and so works on Windows too.

    Limits are enforced between the learner's own instructions, never inside a library, whose
    state an interruption could corrupt.
    """

    def __init__(self, run: Run, shortcuts: Collection[str], cpu_timeout: float) -> None:
        self.run, self.shortcuts, self.cpu_timeout = run, shortcuts, cpu_timeout
        self.thread_id = threading.get_ident()
        self.reset_limits()

    @contextlib.contextmanager
    def activate(self) -> Iterator[None]:
        events = sys.monitoring.events
        callbacks: dict[int, Callable[..., Any]] = {
            events.PY_START: self.handle_start,
            events.PY_RETURN: self.handle_return,
            events.JUMP: self.handle_jump,
        }
        sys.monitoring.use_tool_id(TOOL_ID, "polylab")
        try:
            for event, callback in callbacks.items():
                sys.monitoring.register_callback(TOOL_ID, event, callback)
            sys.monitoring.set_events(TOOL_ID, sum(callbacks))
            yield
        finally:
            sys.monitoring.free_tool_id(TOOL_ID)

    def handle_start(self, code: CodeType, _offset: int) -> None:
        if threading.get_ident() != self.thread_id:
            return
        if is_learner_file(code.co_filename):
            self.run.return_values.setdefault(code, NotImplemented)
            self.enforce_limits()
        elif self.shortcuts:
            self.record_shortcut(sys._getframe(1))

    def handle_return(self, code: CodeType, _offset: int, value: Any) -> Any:
        if not is_learner_file(code.co_filename):
            return sys.monitoring.DISABLE
        if code in self.run.return_values:
            self.run.return_values[code] = value

    def handle_jump(self, code: CodeType, _source: int, _destination: int) -> Any:
        if not is_learner_file(code.co_filename):
            return sys.monitoring.DISABLE
        if threading.get_ident() == self.thread_id:
            self.enforce_limits()

    def record_shortcut(self, frame: FrameType) -> None:
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        name = f"{package}.{frame.f_code.co_qualname.partition('.')[0]}"
        if name not in self.shortcuts and package not in self.shortcuts:
            return
        if name.endswith((".lstsq", ".pinv")):
            shape: Any = getattr(frame.f_locals.get("a"), "shape", ())
            if len(shape) == 2 and shape[0] == shape[1]:
                return  # on a square matrix these only stand in for solve and inv
        lines = [(caller.f_code, number) for caller, number in traceback.walk_stack(frame)]
        stack = tuple(line for line in lines if line[0] in self.run.return_values)
        self.run.shortcut_calls.setdefault(stack, name if name in self.shortcuts else package)

    def reset_limits(self) -> None:
        self.module_count = len(sys.modules)
        self.start_time = self.poll_time = time.perf_counter()
        self.start_cpu_time = time.thread_time()
        self.start_memory: int | None = None  # read at the first poll, which most runs never reach

    def enforce_limits(self) -> None:
        now = time.perf_counter()
        if now - self.poll_time < POLL_INTERVAL_SECONDS:
            return
        if len(sys.modules) > self.module_count:
            self.reset_limits()  # the time and memory of an import are not the answer's
        elapsed, memory = now - self.start_time, psutil.Process().memory_info().rss
        self.start_memory = self.start_memory or memory
        if memory - self.start_memory > MEMORY_LIMIT_BYTES:
            raise LimitExceeded(f"had used over {MEMORY_LIMIT_BYTES // 10**6} MB of memory")
        cpu_time = time.thread_time() - self.start_cpu_time
        if cpu_time > self.cpu_timeout or elapsed > WALL_TIMEOUT_SECONDS:
            raise LimitExceeded(f"was still running after {elapsed:.0f} seconds")
        self.poll_time = now  # left stale after a raise, so a bare `except` meets it again at once
