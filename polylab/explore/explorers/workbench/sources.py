"""Data that is already a Dataset, and the code that creates it again in a new kernel."""

import io
import textwrap
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from polylab.data.dataset import Dataset
from polylab.data.reading import Selection
from polylab.explore.explorers.workbench.analysis import FitSettings
from polylab.explore.explorers.workbench.storage import StoredFile

MAX_INLINE_VALUE_COUNT = 500

type Rows = list[tuple[int, list[str]]]  # the line number and the cells of each


class Source(Protocol):
    """Where the rows come from."""

    row_noun: str  # what `Selection.line_numbers` count
    byte_count: int
    is_code_deferred: bool  # whether `write_code` would create a file that nobody has requested

    def select_rows(self) -> Selection: ...
    def list_names(self) -> list[str]: ...
    def list_rows(self, max_count: int) -> Rows: ...
    def list_notes(self) -> list[str]: ...
    def has_decimal_commas(self) -> bool: ...
    def write_code(self) -> str: ...


class DatasetSource:
    """A Dataset. `code` assigns it to `data`; by default, from its values."""

    row_noun = "row"

    def __init__(self, data: Dataset, code: str = "") -> None:
        self._data, self._code = data, code
        self.fits: dict[str, FitSettings] = {}  # as in FileState, with "" for its one y column
        arrays = {"x": data.x, "y": data.y, "sigma": data.sigma}
        self._arrays: dict[str, Any] = {key: a for key, a in arrays.items() if a is not None}
        self._is_large = sum(a.size for a in self._arrays.values()) > MAX_INLINE_VALUE_COUNT
        self.byte_count = sum(array.nbytes for array in self._arrays.values())
        self.is_code_deferred = self._is_large and not code

    def select_rows(self) -> Selection:
        return Selection(self._data, np.arange(1, len(self._data) + 1, dtype=np.int32))

    def list_names(self) -> list[str]:
        return list(map(str, self._data.take([0]).to_frame().columns))

    def list_rows(self, max_count: int) -> Rows:
        frame = self._data.take(slice(max_count)).to_frame()
        return list(enumerate(frame.astype(str).to_numpy().tolist(), 1))

    def list_notes(self) -> list[str]:
        return []

    def has_decimal_commas(self) -> bool:
        return False

    def write_code(self) -> str:
        if self._code:
            return self._code
        lines, self.is_code_deferred = [], False
        if self._is_large:
            lines.append(f"arrays = np.load({self._file.store()!r})")
        lines.append("data = lab.Dataset(")
        for key, array in self._arrays.items():
            value = f"arrays[{key!r}]" if self._is_large else _write_array(array)
            lines += textwrap.wrap(
                f"{key}={value},",
                88,
                initial_indent=" " * 4,
                subsequent_indent=" " * 8,
                break_on_hyphens=False,
            )
        x_label = self._data.x_label if self._data.x.ndim == 2 else str(self._data.x_label)
        lines += [f"    x_label={x_label!r},", f"    y_label={str(self._data.y_label)!r},", ")"]
        return "\n".join(lines)

    @cached_property
    def _file(self) -> StoredFile:
        np.savez(buffer := io.BytesIO(), version=1, **self._arrays)
        return StoredFile("workbench-data.npz", buffer.getvalue())


def _write_array(array: np.ndarray) -> str:
    if array.dtype.kind == "M":
        return f"np.array({array.astype(str).tolist()}, dtype={str(array.dtype)!r})"
    return repr(array.tolist())
