"""Operations on whole columns of cells, which Polars holds."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from polylab.data.reading.cells import Row

MIN_LONG_ROW_COUNT = 10_000
CELL = pl.first()  # in an expression, the column that `evaluate` is given


def evaluate(column: pl.Series, expression: pl.Expr) -> pl.Series:
    """Evaluate an expression of CELL. The streaming engine is parallel, but slower to start."""
    if len(column) < MIN_LONG_ROW_COUNT:
        return column.to_frame().select_seq(expression).to_series()
    return column.to_frame().lazy().select(expression).collect(engine="streaming").to_series()


def copy_to_numpy(column: pl.Series) -> NDArray[Any]:
    """Join the chunks in NumPy, whose huge memory pages are faster to fill than Polars' pages."""
    return np.concatenate([chunk.to_numpy() for chunk in column.get_chunks()])


def find_rows(mask: pl.Series) -> list[int]:
    """Return the indices at which `mask` is true. Testing for none first is faster."""
    return mask.arg_true().to_list() if mask.any() else []


def strip_cells(column: pl.Series) -> pl.Series:
    """Strip a column of text, and replace its blank cells with null."""
    if column.dtype != pl.String or not _may_be_padded(column):
        return column
    text = CELL.str.strip_chars()
    return evaluate(column, pl.when(text != "").then(text))


def _may_be_padded(column: pl.Series) -> bool:
    """Whether a cell may be blank or padded. This test is faster than stripping."""
    head = column.head(1000)  # for the rarer kinds of space
    return bool(
        len(column) < MIN_LONG_ROW_COUNT
        or (head != head.str.strip_chars()).any()
        or (column < "!").any()
        or column.str.ends_with(" ").any()
    )


class Cells(NamedTuple):
    """A column of text to convert."""

    text: pl.Series  # null where a value is missing
    sample: Row  # some of the cells that are not missing
    describe: Callable[[int], str]  # a row's location and text, as the subject of an error

    def describe_first(self, cell: str) -> str:
        """Describe the first row that holds `cell`."""
        return self.describe((self.text == cell).arg_true()[0])

    def map_distinct(self, convert: Callable[[Cells], pl.Series]) -> pl.Series:
        """Apply `convert` to each distinct text once. Its `sample` holds all of them."""
        distinct = self.text.unique(maintain_order=True).drop_nulls()
        values = convert(
            Cells(distinct, distinct.to_list(), lambda index: self.describe_first(distinct[index]))
        )
        return evaluate(self.text, CELL.replace_strict(distinct, values, return_dtype=values.dtype))

    def reject(self, is_invalid: pl.Series | NDArray[Any] | list[bool], problem: str) -> None:
        """Raise a ValueError for the first row that is invalid and not missing."""
        mask = pl.Series(is_invalid)
        if mask.any() and len(rows := (mask & self.text.is_not_null()).arg_true()):
            raise ValueError(f"{self.describe(rows[0])} {problem}")
